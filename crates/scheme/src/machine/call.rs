//! Calls of every kind, and the limits on them.

use flyby_base::{Error, Result, Source, fail, limits};

use super::run::replace_frame;
use super::{CallFrame, Machine, Pause, Thread};
use crate::Value;
use crate::data::{Continuation, HeapObject};
use crate::expand::USER;
use crate::primitives::{
    PrimitiveBody, {self},
};

impl Machine {
    /// Calls the procedure that lies under `count` arguments. Returns the request, if it is the host's.
    pub(super) fn call(&mut self, thread: &mut Thread, mut count: usize, tail: bool) -> Result<Option<Pause>> {
        self.check_limits(thread).inspect_err(|_| self.halted = true)?;
        loop {
            let first = thread.stack.len() - count;
            let callee = thread.stack[first - 1];
            let arguments = &thread.stack[first..];
            if !self.arity(callee).ok_or_else(|| self.uncallable(callee))?.contains(&count) {
                return Err(self.miscounted(callee, count));
            }
            let next_call = match (callee, self.heap.object(callee)) {
                (Value::Request(index), _) => {
                    let arguments = arguments.to_vec();
                    let span = self.nearest_span(thread);
                    thread.stack.push(count.into());
                    return Ok(Some(Pause::Request { index: index as usize, arguments, span }));
                }
                (Value::Primitive(index), _) => {
                    let primitive = &primitives::ALL[index as usize];
                    if let PrimitiveBody::Plain(rule) = primitive.rule {
                        let result = rule(self, arguments).map_err(|error| self.blame(primitive.name, error))?;
                        return Ok(finish(thread, count, result));
                    }
                    let arguments = thread.stack.split_off(first);
                    thread.stack.pop();
                    self.control(thread, primitive.rule, &arguments)?
                }
                (_, Some(&HeapObject::Closure { lambda, .. })) => {
                    self.enter(thread, lambda, count, tail);
                    return Ok(None);
                }
                (_, Some(HeapObject::Parameter(parts))) => return Ok(finish(thread, count, parts[0])),
                (_, Some(HeapObject::RecordProcedure(procedure))) => {
                    let procedure = (**procedure).clone();
                    let result = self.use_record(&procedure, arguments);
                    let result = result.map_err(|error| self.blame(self.heap.name(procedure.name), error))?;
                    return Ok(finish(thread, count, result));
                }
                _ => {
                    let value = self.new_values(arguments);
                    thread.stack.truncate(first - 1);
                    match self.resume(thread, callee, value)? {
                        Some(call) => call,
                        None => return Ok(None),
                    }
                }
            };
            count = next_call.len() - 1;
            thread.stack.extend(next_call);
        }
    }

    fn check_limits(&mut self, thread: &Thread) -> Result<()> {
        if thread.frames.len() > limits::SCHEME_CALLS || thread.stack.len() > 8 * limits::SCHEME_CALLS {
            fail!("calls are nested too deep (the limit is {}); does a recursion never end?", limits::SCHEME_CALLS);
        }
        if self.heap.used >= self.heap.next_collection {
            self.collect(thread);
            if self.heap.used > limits::SCHEME_BYTES {
                fail!("Scheme's data takes more than {} MB; does a list grow without end?", limits::SCHEME_BYTES >> 20);
            }
        }
        Ok(())
    }

    fn enter(&mut self, thread: &mut Thread, lambda: u32, mut count: usize, tail: bool) {
        let lambda = &self.program.lambdas[lambda as usize];
        let entry = lambda.entry;
        let keeps_frame = lambda.keeps_caller && thread.next > self.program.library_end;
        if lambda.has_rest {
            let from = thread.stack.len() - count + lambda.required;
            count = lambda.required + 1;
            let rest = self.new_list(&thread.stack[from..]);
            thread.stack.truncate(from);
            thread.stack.push(rest);
        }
        if tail && !keeps_frame {
            replace_frame(&mut thread.stack, thread.base, count);
        } else {
            thread.frames.push(CallFrame { next: thread.next as u32, base: thread.base as u32 });
            thread.base = thread.stack.len() - count;
        }
        thread.next = entry as usize;
    }

    /// Carries out a primitive that ends in another call, and returns that procedure and its arguments.
    fn control(&mut self, thread: &Thread, rule: PrimitiveBody, arguments: &[Value]) -> Result<Vec<Value>> {
        Ok(match (rule, arguments) {
            (PrimitiveBody::Apply, [leading @ .., list]) => {
                [leading, &self.items(*list).map_err(|error| self.blame("apply", error))?].concat()
            }
            (PrimitiveBody::ApplyValues, [consumer, values]) => [vec![*consumer], self.values(*values)].concat(),
            (PrimitiveBody::Capture, [receiver]) => {
                let continuation =
                    Continuation { thread: thread.clone(), winders: self.winders, handlers: self.handlers };
                vec![*receiver, self.heap.add(HeapObject::Continuation(Box::new(continuation)))]
            }
            (PrimitiveBody::Eval, [code, environment @ ..]) => {
                let top = match environment {
                    [] => USER,
                    [Value::Environment(top)] => *top,
                    _ => return Err(self.blame("eval", self.wrong("an environment", environment[0]))),
                };
                let span = self.nearest_span(thread).unwrap_or_else(|| Source::new("eval", "").span(0..0));
                vec![self.compile_value(*code, top, &span)?]
            }
            _ => unreachable!("the arguments have been counted"),
        })
    }

    /// Hands a value to a continuation; or, if `dynamic-wind`s lie between, returns the call that will.
    fn resume(&mut self, thread: &mut Thread, continuation: Value, value: Value) -> Result<Option<Vec<Value>>> {
        let Some(HeapObject::Continuation(target)) = self.heap.object(continuation) else {
            unreachable!("it is callable")
        };
        if target.winders != self.winders {
            let winders = target.winders;
            return Ok(Some(vec![self.system("%rewind"), winders, continuation, value]));
        }
        if self.threads.iter().any(|waiting| waiting.id == target.thread.id) {
            // The host's own calls between here and there must end first.
            self.escape = Some([continuation, value]);
            self.halted = true;
            return Err(Error::new("a continuation left this block"));
        }
        self.heap.charge(target.thread.stack.len());
        *thread = Thread { id: thread.id, ..target.thread.clone() };
        thread.stack.push(value);
        self.handlers = target.handlers;
        Ok(None)
    }
}

/// Replaces a callee and its arguments by the result.
fn finish(thread: &mut Thread, count: usize, result: Value) -> Option<Pause> {
    thread.stack.truncate(thread.stack.len() - count - 1);
    thread.stack.push(result);
    None
}
