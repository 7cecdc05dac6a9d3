//! Scheme in a script: runs its forms, and carries out the commands that they call.

mod callbacks;
mod convert;
mod custom;
mod drive;
mod explain;
mod hints;
mod parts;
mod tree;
mod walk;

use std::rc::Rc;
use std::sync::Arc;

pub(crate) use callbacks::{Callback, Callbacks};
pub(crate) use convert::plain_value;
use flyby_animation::{Expression, FUNCTIONS, Formula, Function};
use flyby_base::{Cost, Error, Located, Result, Source, Span, fail, limits};
use flyby_scheme::{Datum, Machine, Number, Pause, PrintStyle, Reader, Syntax, Value};

use super::declare::{Action, Command, Home, Type};
use super::formula::{self, Context};
use super::parse::{Lexeme, Token};
use crate::build::Environment;
use crate::interpreter::Block;
use crate::shared::Shared;
use crate::{BlockBody, Interpreter, Registry};

/// What a request and a failed request cost, in instructions.
const REQUEST_STEPS: u64 = 300;
const FAILURE_STEPS: u64 = 30_000;
/// The instructions in one step of the script's budget.
const PER_STEP: u64 = limits::SCHEME_STEPS / limits::SCRIPT_STEPS;

/// A procedure that only Scheme has, since it takes or gives what a command line cannot write.
pub(crate) struct Procedure {
    usage: &'static str,
    help: &'static str,
    arity: std::ops::RangeInclusive<usize>,
    run: fn(&mut Interpreter, &[Value], &Span) -> Result<Value>,
}

/// What Scheme can ask its host to carry out.
#[derive(Clone)]
pub(crate) enum Request {
    Command(Rc<Command>),
    Procedure(&'static Procedure),
    Function(&'static Function),
}

impl Request {
    /// Every command is a request, so none needs a binding of its own.
    pub fn all(commands: Vec<Rc<Command>>) -> Vec<Self> {
        let procedures = walk::PROCEDURES.iter().chain([&custom::DEFINE]).map(Self::Procedure);
        let is_own = |function: &&Function| commands.iter().all(|command| command.name != function.name);
        let functions = FUNCTIONS.iter().filter(is_own).map(Self::Function);
        commands.iter().cloned().map(Self::Command).chain(procedures).chain(functions).collect()
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Command(command) => command.name,
            Self::Procedure(procedure) => procedure.usage.split(' ').next().unwrap_or_default(),
            Self::Function(function) => function.name,
        }
    }
}

/// Where Scheme's random numbers have got to.
#[derive(Clone)]
pub struct RandomState(fastrand::Rng);

impl RandomState {
    pub(crate) fn of(machine: &Machine) -> Self {
        Self(machine.random.clone())
    }

    pub(crate) fn restore(&self, machine: &mut Machine) {
        machine.random = self.0.clone();
    }
}

impl Registry {
    fn machine(&self) -> Machine {
        let names = || self.requests.iter().map(Request::name).collect();
        self.new_machine.get_or_init(|| Machine::new(names(), ("Flyby", include_str!("library.scm")))).clone()
    }
}

impl Environment {
    pub fn written_value(&self, name: &str) -> Option<String> {
        let machine = self.machine.as_ref()?;
        machine.global(name).map(|value| machine.shortened(value, PrintStyle::Simple, 100_000))
    }

    /// Whether Scheme has defined or changed anything that lasts, since this was cloned from `earlier`.
    pub fn has_other_scheme_than(&self, earlier: &Self) -> bool {
        let Some(later) = &self.machine else { return false };
        let mut earlier = match &earlier.machine {
            Some(machine) if machine.is_same(later) => return false,
            Some(machine) => Machine::clone(machine),
            None => self.vocabulary.registry.machine(),
        };
        earlier.checkpoint();
        earlier.differs_in(later)
    }
}

/// Where a top-level form belongs, and what it defines.
pub fn definition(form: &Syntax) -> (Home, Option<String>) {
    fn head(form: &Syntax) -> Option<&str> {
        match &form.datum {
            Datum::Symbol(name) => Some(name),
            Datum::List(items, _) => head(items.first()?),
            _ => None,
        }
    }
    match &form.datum {
        Datum::List(items, None) if head(form).is_some_and(|word| word.starts_with("define") || word == "import") => {
            let rewritable = ["define", "define-syntax", "define-record-type", "define-command"].map(Some);
            let name = items.get(1).and_then(head).filter(|_| rewritable.contains(&head(form)));
            (Home::Definition, name.map(|name| format!("define {name}")))
        }
        _ => (Home::Drawing, None),
    }
}

impl Interpreter {
    pub(crate) fn machine(&mut self) -> &mut Machine {
        let Environment { machine, vocabulary, .. } = &mut self.environment;
        machine.get_or_insert_with(|| Shared::new(vocabulary.registry.machine()))
    }

    pub(crate) fn run_scheme_file(&mut self, source: &Arc<Source>) -> Result<()> {
        let mut reader = Reader::new(source, 0);
        while let Some(form) = reader.next_datum()? {
            self.run_form(&form)?;
        }
        Ok(())
    }

    /// Runs a form that stands on its own in a script.
    pub(crate) fn run_form(&mut self, form: &Syntax) -> Result<Value> {
        self.running = form.span.clone();
        let value = self.evaluate(form)?;
        let (home, sets) = definition(form);
        self.mark(&form.span, None, home, sets.into_iter().collect());
        Ok(value)
    }

    fn evaluate(&mut self, form: &Syntax) -> Result<Value> {
        let in_frames = self.with_frames_for_seconds(form);
        let procedure = self.machine().compile(in_frames.as_ref().unwrap_or(form))?;
        self.call(procedure, &[]).at(&form.span)
    }

    /// The form with each unquoted time in seconds as its number of frames, if it has any.
    fn with_frames_for_seconds(&mut self, form: &Syntax) -> Option<Syntax> {
        let datum = match &form.datum {
            Datum::Symbol(word) => {
                let frames = formula::frames_in(formula::seconds(word)?, self.film.fps);
                self.film.note_seconds();
                self.has_seconds_in_scheme = true;
                Datum::Number(
                    Number::exactly(frames).filter(|_| frames.fract() == 0.0).unwrap_or(Number::Inexact(frames)),
                )
            }
            Datum::List(items, tail) if !matches!(&items.first()?.datum, Datum::Symbol(head) if head == "quote") => {
                let changed: Vec<_> = items.iter().map(|item| self.with_frames_for_seconds(item)).collect();
                changed.iter().any(Option::is_some).then_some(())?;
                let items = changed.into_iter().zip(items.iter()).map(|(new, old)| new.unwrap_or_else(|| old.clone()));
                Datum::List(items.collect(), tail.clone())
            }
            _ => return None,
        };
        Some(Syntax { datum, span: form.span.clone() })
    }

    /// Runs a console entry, and prints its values.
    pub(crate) fn run_and_print(&mut self, form: &Syntax) -> Result<()> {
        let result = self.run_form(form)?;
        for value in self.machine().values(result).into_iter().filter(|&value| value != Value::Unspecified) {
            let text = self.machine().shortened(value, PrintStyle::Write, 10_000);
            let fresh_line =
                if self.transcript.output.is_empty() || self.transcript.output.ends_with('\n') { "" } else { "\n" };
            self.write(&format!("{fresh_line}{text}\n"))?;
        }
        Ok(())
    }

    /// Calls a procedure, and carries out its requests until it is done.
    pub(crate) fn call(&mut self, procedure: Value, arguments: &[Value]) -> Result<Value> {
        self.inside(Block::Lines { nested: true }, |this| {
            this.machine().start(procedure, arguments);
            loop {
                let stop = this.run_machine()?;
                let output = std::mem::take(&mut this.machine().output);
                let written = this.write(&output);
                let (index, arguments, span) = match (stop?, written) {
                    (Pause::Done(value), written) => return written.map(|()| value),
                    (_, Err(error)) => return Err(this.machine().abandon(error)),
                    (Pause::Paused, _) => {
                        let message = "this runs past its budget of Scheme instructions; does a loop never end?";
                        return Err(this.machine().abandon(Error::new(message)));
                    }
                    (Pause::Request { index, arguments, span }, _) => (index, arguments, span),
                };
                let span = span.unwrap_or_else(|| this.running.clone());
                let request = this.environment.vocabulary.registry.requests[index].clone();
                let outcome = this.serve(&request, &arguments, &span);
                this.transcript.scheme_steps += if outcome.is_ok() { REQUEST_STEPS } else { FAILURE_STEPS };
                this.machine().answer(outcome)?;
            }
        })
    }

    /// Runs Scheme until it stops, with what is left of the budget. The outer error is that of an overdrawn budget.
    fn run_machine(&mut self) -> Result<Result<Pause>> {
        let allowed = self.scheme_limit.saturating_sub(self.transcript.scheme_steps);
        let fuel = allowed.min(self.budget.steps_left() * PER_STEP);
        let before = self.machine().steps;
        let stop = self.machine().run(fuel);
        let instructions = self.machine().steps - before;
        self.transcript.scheme_steps += instructions;
        let steps = (instructions / PER_STEP).min(self.budget.steps_left());
        self.budget.spend(Cost { steps, bytes: 0 }, "instructions").map(|()| stop)
    }

    /// Calls a procedure with as many of the arguments as it takes, so that one that needs none can leave them out.
    pub(crate) fn call_back(&mut self, procedure: Value, arguments: &[Value]) -> Result<Value> {
        let most = self.machine().arity(procedure).map_or(0, |arity| *arity.end());
        self.call(procedure, &arguments[..arguments.len().min(most)])
    }

    /// Calls a block's body with its parameters or its counter.
    pub(crate) fn call_body(&mut self, procedure: Value, arguments: &[Formula]) -> Result<()> {
        let values =
            arguments.iter().map(|argument| self.formula_value(argument, Type::Symbol)).collect::<Result<Vec<_>>>()?;
        self.call_back(procedure, &values).map(drop)
    }

    fn serve(&mut self, request: &Request, values: &[Value], span: &Span) -> Result<Value> {
        let named = |error: Error| match error.message().starts_with("needs ") {
            true => error.reworded(|message| format!("{} {message}", request.name())),
            false => error,
        };
        match request {
            Request::Command(command) => self.serve_command(command, values, span),
            Request::Procedure(procedure) if procedure.arity.contains(&values.len()) => {
                (procedure.run)(self, values, span)
            }
            Request::Procedure(procedure) => {
                fail!("{} cannot take {} values; it is called as ({})", request.name(), values.len(), procedure.usage)
            }
            Request::Function(function) => self.serve_function(function, values, span),
        }
        .map_err(named)
    }

    fn serve_command(&mut self, command: &Command, mut values: &[Value], span: &Span) -> Result<Value> {
        let mut body = BlockBody::Lines(&[]);
        if let Action::Block(_) = command.action {
            match values.split_last() {
                Some((&last, rest)) if self.machine().is_procedure(last) => {
                    values = rest;
                    body = BlockBody::Procedure(last);
                }
                _ => fail!("needs its body as a procedure; write {}", command.scheme_usage()),
            }
        }
        // A last parameter that is Scheme's own takes its value as it is.
        let last = command.parameters().last().filter(|last| matches!(last.kind, Type::Scheme | Type::Procedure));
        let plain = last.map_or(values.len(), |_| (command.parameters().count() - 1).min(values.len()));
        let mut atoms = self.atoms(&values[..plain], span)?;
        atoms.extend(values[plain..].iter().map(|&value| self.kept_atom(value, span)));
        let answer = self.execute(command, &atoms, body, span, span)?;
        Ok(self.answer_value(&answer))
    }

    /// With a symbol among its arguments, the result is a formula, which stays live.
    fn serve_function(&mut self, function: &Function, values: &[Value], span: &Span) -> Result<Value> {
        let name = self.machine().new_symbol(function.name);
        let call = self.machine().new_list(&[&[name], values].concat());
        let call = self.machine().to_syntax(call, span)?;
        let formula = formula::from_syntax(&call, Type::Any, Context { counters: &self.counters, film: &self.film })?;
        self.formula_value(&formula, Type::Any)
    }

    fn kept_atom(&mut self, value: Value, span: &Span) -> Lexeme {
        Lexeme { token: Token::Kept(self.machine().keep(value)), span: span.clone() }
    }

    /// The value of a `Type::Scheme` or `Type::Procedure` parameter. A bare word is that symbol.
    pub(crate) fn scheme_value(&mut self, parameter: &Formula) -> Result<Value> {
        if let Expression::Constant(flyby_animation::Value::Number(index)) = parameter.expression {
            return Ok(self.machine().kept(index as usize));
        }
        let word = parameter.word().map_or("", |word| word);
        let value = match Reader::new(&parameter.span.source, parameter.span.start).next_datum()? {
            Some(form) if parameter.span.text().starts_with('(') => self.evaluate(&form)?,
            _ => self.machine().new_symbol(word.trim_start_matches('\'')),
        };
        self.machine().keep(value);
        Ok(value)
    }

    /// The procedure that a parameter gives or names, under the number by which it is kept.
    pub(crate) fn procedure(&mut self, parameter: &Formula) -> Result<usize> {
        let value = self.scheme_value(parameter)?;
        let machine = self.machine();
        let value = machine.name(value).ok().and_then(|name| machine.global(name)).unwrap_or(value);
        if !machine.is_procedure(value) {
            fail!(at parameter.span, "{} is not a procedure; write one like (lambda (frame) …)", machine.brief(value));
        }
        Ok(machine.keep(value))
    }
}
