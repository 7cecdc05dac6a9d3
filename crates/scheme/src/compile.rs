//! Turns expanded expressions into bytecode.
//!
//! A closure copies the variables that it uses. One that is ever assigned lives in a cell, and the cell is copied.

use std::collections::HashMap;

use flyby_base::Span;

use super::data::Symbol;
use super::expand::{CondClause, CoreExpression, LambdaExpression, Variable, Variables};
use super::program::{CallSite, Lambda, Op};
use super::{Machine, Value};

/// R7RS promises that these make tail calls.
const TAIL_CALLERS: [&str; 3] = ["call-with-values", "force", "%case-lambda"];

/// Compiles one procedure.
struct Compiler<'a> {
    machine: &'a mut Machine,
    variables: &'a Variables,
    ops: Vec<Op>,
    sites: Vec<(usize, Span)>,
    slots: HashMap<Variable, u32>,
    captured: Vec<Variable>,
    /// The values in the frame at this point of the code.
    height: u32,
}

/// Adds a procedure to the program. Returns its lambda, and the variables that it captures.
pub(crate) fn compile(
    machine: &mut Machine,
    variables: &Variables,
    function: &LambdaExpression,
    tail: bool,
) -> (u32, Vec<Variable>) {
    let (ops, sites, slots, captured) = Default::default();
    let mut compiler = Compiler { machine, variables, ops, sites, slots, captured, height: 0 };
    for &parameter in &function.parameters {
        compiler.height += 1;
        compiler.bind(parameter);
    }
    compiler.expression(&function.body, tail);
    compiler.finish_if(!tail);

    let Compiler { machine, ops, sites, captured, .. } = compiler;
    let within: Option<Symbol> = function.about.name;
    machine.heap.add_lasting(200 + ops.len() * 24 + sites.len() * size_of::<CallSite>());
    let program = &mut machine.program;
    let heap = &machine.heap;
    let entry = program.ops.len();
    let in_library = entry < program.library_end;
    program.ops.extend(ops);
    if !in_library {
        program.sites.extend(sites.into_iter().map(|(at, span)| CallSite { at: (entry + at) as u32, span, within }));
    }
    program.lambdas.push(Lambda {
        entry: entry as u32,
        required: function.parameters.len() - usize::from(function.has_rest),
        has_rest: function.has_rest,
        captures: captured.len(),
        keeps_caller: in_library && within.is_some_and(|name| !TAIL_CALLERS.contains(&heap.name(name))),
        about: function.about.clone(),
    });
    (program.lambdas.len() as u32 - 1, captured)
}

impl Compiler<'_> {
    /// Makes the top of the stack a variable.
    fn bind(&mut self, variable: Variable) {
        self.slots.insert(variable, self.height - 1);
        if self.variables[variable].assigned {
            self.ops.push(Op::MakeCell(self.height - 1));
        }
    }

    /// Pushes a variable's value, or its cell if it has one.
    fn fetch(&mut self, variable: Variable) {
        let op = self.slots.get(&variable).map(|&slot| Op::Local(slot)).unwrap_or_else(|| {
            let known = self.captured.iter().position(|&other| other == variable);
            self.captured.extend(known.is_none().then_some(variable));
            Op::Captured(known.unwrap_or(self.captured.len() - 1) as u32)
        });
        self.ops.push(op);
    }

    fn fallible(&mut self, op: Op, span: &Span) {
        self.sites.push((self.ops.len(), span.clone()));
        self.ops.push(op);
    }

    fn finish_if(&mut self, tail: bool) {
        self.ops.extend(tail.then_some(Op::Return));
    }

    /// Adds a jump that `land` will aim.
    fn jump(&mut self, op: fn(u32) -> Op) -> usize {
        self.ops.push(op(0));
        self.ops.len() - 1
    }

    fn land(&mut self, jump: usize) {
        let here = self.ops.len();
        if let Op::Jump(distance) | Op::JumpUnless(distance) = &mut self.ops[jump] {
            *distance = (here - jump - 1) as u32;
        }
    }

    /// Compiles an expression whose value stays on the stack while more are compiled.
    fn operand(&mut self, expression: &CoreExpression) {
        self.expression(expression, false);
        self.height += 1;
    }

    fn call(&mut self, count: usize, span: &Span, tail: bool) {
        self.fallible(if tail { Op::TailCall(count as u32) } else { Op::Call(count as u32) }, span);
    }

    /// Pushes the expression's value; or, in tail position, returns it.
    fn expression(&mut self, expression: &CoreExpression, tail: bool) {
        let height = self.height;
        match expression {
            CoreExpression::Constant(value) => self.constant(*value),
            CoreExpression::Local(variable, span) => {
                self.fetch(*variable);
                if self.variables[*variable].assigned {
                    self.fallible(Op::ReadCell(self.variables[*variable].name), span);
                }
            }
            CoreExpression::Global(cell, span) => self.fallible(Op::Global(*cell), span),
            CoreExpression::SetLocal(variable, value) => {
                self.expression(value, false);
                self.fetch(*variable);
                self.ops.push(Op::WriteCell);
            }
            CoreExpression::SetGlobal(cell, value, span) => {
                self.expression(value, false);
                self.fallible(Op::SetGlobal(*cell), span);
            }
            CoreExpression::Define(cell, value) => {
                self.expression(value, false);
                self.ops.push(Op::DefineGlobal(*cell));
            }
            CoreExpression::Lambda(function) => {
                let (lambda, captured) = compile(self.machine, self.variables, function, true);
                captured.into_iter().for_each(|variable| self.fetch(variable));
                self.ops.push(Op::Closure(lambda));
            }
            CoreExpression::Call(parts, span) => {
                parts.iter().for_each(|part| self.operand(part));
                self.call(parts.len() - 1, span, tail);
            }
            CoreExpression::Sequence(before, last) => {
                for step in before {
                    self.expression(step, false);
                    self.ops.push(Op::Pop);
                }
                return self.expression(last, tail);
            }
            CoreExpression::Let(bindings, body) => {
                for (variable, value) in bindings {
                    self.operand(value);
                    self.bind(*variable);
                }
                self.expression(body, tail);
                self.ops.extend((!tail).then_some(Op::Slide(bindings.len() as u32)));
                self.height = height;
                return;
            }
            CoreExpression::Cond(clauses, otherwise) => return self.cond(clauses, otherwise, tail),
        }
        self.height = height;
        self.finish_if(tail);
    }

    fn constant(&mut self, value: Value) {
        let constants = &mut self.machine.program.constants;
        self.ops.push(match value {
            Value::Exact(whole) if let Ok(small) = whole.try_into() => Op::Integer(small),
            _ => {
                constants.push(value);
                Op::Constant(constants.len() as u32 - 1)
            }
        });
    }

    fn cond(&mut self, clauses: &[(CoreExpression, CondClause)], otherwise: &CoreExpression, tail: bool) {
        let slot = self.height;
        let mut exits = Vec::new();
        for (test, clause) in clauses {
            self.expression(test, false);
            let keeps_test = matches!(clause, CondClause::Keep | CondClause::Pass(..));
            self.ops.extend(keeps_test.then_some(Op::Local(slot)));
            let mut next = self.jump(Op::JumpUnless);
            match clause {
                CondClause::Then(then) => self.expression(then, tail),
                CondClause::Keep => self.finish_if(tail),
                CondClause::Require => {
                    let failed = std::mem::replace(&mut next, self.jump(Op::Jump));
                    self.land(failed);
                    self.expression(&CoreExpression::Constant(Value::FALSE), tail);
                }
                CondClause::Pass(receiver, span) => {
                    self.height += 1;
                    self.expression(receiver, false);
                    self.height = slot;
                    self.ops.push(Op::Local(slot));
                    self.call(1, span, tail);
                    self.ops.push(if tail { Op::Return } else { Op::Slide(1) });
                }
            }
            if !tail {
                exits.push(self.jump(Op::Jump));
            }
            self.land(next);
            self.ops.extend(keeps_test.then_some(Op::Pop));
        }
        self.expression(otherwise, tail);
        exits.into_iter().for_each(|exit| self.land(exit));
    }
}
