//! The inner loop.

use flyby_base::{Result, fail};

use super::{CallFrame, Machine, Pause, Thread};
use crate::Value;
use crate::data::HeapObject;
use crate::primitives::{
    PrimitiveBody, {self},
};
use crate::program::Op;

/// Calls deeper than this leave the fast path, for the one that checks the limits.
const CAREFREE_STACK: usize = 1 << 16;

impl Machine {
    pub(super) fn execute(&mut self, thread: &mut Thread, fuel: &mut i64) -> Result<Pause> {
        loop {
            if let Some(count) = thread.due.take() {
                let tail = thread.next > 0 && matches!(self.program.ops[thread.next - 1], Op::TailCall(_));
                let request = self.call(thread, count, tail);
                *fuel -= 8 + self.heap.work.take() as i64;
                if let Some(request) = request? {
                    return Ok(request);
                }
            }
            // In locals, the compiler can keep these in registers.
            let mut next = thread.next;
            let mut base = thread.base;
            let mut left = *fuel;
            let stop = self.straight(thread, &mut next, &mut base, &mut left);
            thread.next = next;
            thread.base = base;
            *fuel = left;
            if let Some(stop) = stop? {
                return Ok(stop);
            }
        }
    }

    /// Runs until it stops, or comes to a call that is not of the commonest kinds, which it leaves due.
    #[inline(always)]
    fn straight(
        &mut self,
        thread: &mut Thread,
        next: &mut usize,
        base: &mut usize,
        fuel: &mut i64,
    ) -> Result<Option<Pause>> {
        let stack = &mut thread.stack;
        let primitives = &primitives::ALL[..];
        let pop = |stack: &mut Vec<Value>| stack.pop().unwrap_or(Value::Unspecified);
        while *fuel > 0 {
            let op = self.program.ops[*next];
            *next += 1;
            *fuel -= 1;
            match op {
                Op::Halt => return Ok(Some(Pause::Done(pop(stack)))),
                Op::Constant(index) => stack.push(self.program.constants[index as usize]),
                Op::Integer(whole) => stack.push(Value::Exact(whole.into())),
                Op::Local(slot) => stack.push(stack[*base + slot as usize]),
                Op::Captured(index) => {
                    let Some(HeapObject::Closure { captured, .. }) = self.heap.object(stack[*base - 1]) else {
                        unreachable!("a frame starts with its closure")
                    };
                    stack.push(captured[index as usize]);
                }
                Op::Global(cell) => match self.globals[cell as usize] {
                    Value::Undefined => return Err(self.unbound(cell)),
                    value => stack.push(value),
                },
                Op::MakeCell(slot) => {
                    let variable = &mut stack[*base + slot as usize];
                    *variable = self.heap.add(HeapObject::Cell(*variable));
                }
                Op::ReadCell(name) => match self.heap.object(pop(stack)) {
                    Some(&HeapObject::Cell(value)) if !matches!(value, Value::Undefined) => stack.push(value),
                    _ => fail!("{} is used before its definition has run; define it earlier", self.heap.name(name)),
                },
                Op::WriteCell => {
                    let cell = pop(stack);
                    let value = pop(stack);
                    if let Some(HeapObject::Cell(held)) = self.heap.object_mut(cell) {
                        *held = value;
                    }
                    stack.push(Value::Unspecified);
                }
                Op::SetGlobal(cell) if self.globals[cell as usize] == Value::Undefined => {
                    return Err(self.unbound(cell));
                }
                Op::SetGlobal(cell) | Op::DefineGlobal(cell) => {
                    self.globals[cell as usize] = pop(stack);
                    stack.push(Value::Unspecified);
                }
                Op::Closure(lambda) => {
                    let captured =
                        stack.drain(stack.len() - self.program.lambdas[lambda as usize].captures..).collect();
                    stack.push(self.heap.add(HeapObject::Closure { lambda, captured }));
                    *fuel -= 8;
                }
                Op::Jump(distance) => *next += distance as usize,
                Op::JumpUnless(distance) => *next += if pop(stack).is_true() { 0 } else { distance as usize },
                Op::Pop => drop(stack.pop()),
                Op::Slide(count) => leave(stack, stack.len() - 1 - count as usize),
                Op::Return => {
                    leave(stack, *base - 1);
                    let Some(frame) = thread.frames.pop() else { unreachable!("every call has a frame") };
                    *next = frame.next as usize;
                    *base = frame.base as usize;
                }
                Op::Call(count) | Op::TailCall(count) => {
                    let count = count as usize;
                    let first = stack.len() - count;
                    let roomy = self.heap.used < self.heap.next_collection;
                    match stack[first - 1] {
                        Value::Primitive(index) => {
                            let primitive = &primitives[index as usize];
                            if let Some(result) = primitive.shortcut.of(&stack[first..]) {
                                stack.truncate(first);
                                stack[first - 1] = result;
                                continue;
                            }
                            if let (PrimitiveBody::Plain(rule), true) =
                                (primitive.rule, roomy && primitive.arity.contains(&count))
                            {
                                let result = rule(self, &stack[first..]);
                                *fuel -= 2 + self.heap.work.take() as i64;
                                stack[first - 1] = result.map_err(|error| self.blame(primitive.name, error))?;
                                stack.truncate(first);
                                continue;
                            }
                        }
                        Value::Object(index) if roomy && first < CAREFREE_STACK => {
                            if let HeapObject::Closure { lambda, .. } = self.heap.objects[index as usize]
                                && let lambda = &self.program.lambdas[lambda as usize]
                                && lambda.required == count
                                && !lambda.has_rest
                            {
                                let keeps_frame = lambda.keeps_caller && *next > self.program.library_end;
                                if matches!(op, Op::TailCall(_)) && !keeps_frame {
                                    replace_frame(stack, *base, count);
                                } else {
                                    thread.frames.push(CallFrame { next: *next as u32, base: *base as u32 });
                                    *base = first;
                                }
                                *next = lambda.entry as usize;
                                continue;
                            }
                        }
                        _ => {}
                    }
                    thread.due = Some(count);
                    return Ok(None);
                }
            }
        }
        Ok(Some(Pause::Paused))
    }
}

/// Moves the top value down to `place`, and drops all above it.
#[inline(always)]
fn leave(stack: &mut Vec<Value>, place: usize) {
    stack[place] = stack[stack.len() - 1];
    stack.truncate(place + 1);
}

/// Moves a callee and its `count` arguments down over the frame at `base`.
#[inline(always)]
pub(super) fn replace_frame(stack: &mut Vec<Value>, base: usize, count: usize) {
    let from = stack.len() - count - 1;
    // A loop, since in wasm a block copy leaves the module and costs more than a few values do.
    for index in 0..=count {
        stack[base - 1 + index] = stack[from + index];
    }
    stack.truncate(base + count);
}
