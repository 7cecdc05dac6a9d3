//! Console commands that a script defines.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::{LazyLock, Mutex, PoisonError};

use flyby_base::{Error, Result, Span, did_you_mean, fail, limits, one_of, quoted};
use flyby_film::Call;
use flyby_scheme::{Machine, Value};

use super::Procedure;
use crate::Interpreter;
use crate::declare::{Action, Clause, Command, Count, Parameter, Type};

pub(super) static DEFINE: Procedure = Procedure { usage: "%define-command", help: "", arity: 4..=4, run: define };

const TYPES: [(&str, Type); 10] = [
    ("any", Type::Any),
    ("number", Type::Number),
    ("color", Type::Color),
    ("date", Type::Date),
    ("text", Type::Text),
    ("name", Type::NewName),
    ("symbol", Type::Symbol),
    ("body", Type::Body),
    ("shot", Type::Shot),
    ("file", Type::File),
];

/// Declarations borrow their words for good. Each list is stored once, however often its script runs.
fn lasting(words: &[&str]) -> Result<&'static [&'static str]> {
    static STORED: LazyLock<Mutex<HashSet<&'static [&'static str]>>> = LazyLock::new(Mutex::default);
    if words.len() > 64 || words.iter().any(|word| word.len() > 64) {
        fail!("a command has at most 64 choices, and its words at most 64 letters");
    }
    let mut stored = STORED.lock().unwrap_or_else(PoisonError::into_inner);
    let copy: Vec<&'static str> = match stored.iter().find(|known| **known == words) {
        Some(known) => return Ok(known),
        None => words.iter().map(|word| &*String::from(*word).leak()).collect(),
    };
    let copy = &*copy.leak();
    stored.insert(copy);
    Ok(copy)
}

fn kind(machine: &Machine, declared: Value) -> Result<Type> {
    if let Ok(choices) = machine.items(declared) {
        let choices = choices.into_iter().map(|choice| machine.name(choice)).collect::<Result<Vec<_>>>()?;
        return lasting(&choices).map(Type::Choice);
    }
    let names = TYPES.map(|(name, _)| name);
    let name = machine.name(declared)?;
    match TYPES.iter().find(|(known, _)| *known == name) {
        Some((_, kind)) => Ok(*kind),
        None => {
            let hint = did_you_mean(name, names, &format!("use {}, or a list of choices", one_of(names)));
            fail!("no type of parameter is called {}{hint}", quoted(name))
        }
    }
}

fn declare(machine: &mut Machine, values: &[Value]) -> Result<Command> {
    let help = machine.describe(values[2]).help;
    let name = lasting(&[&machine.name(values[0])?.to_lowercase()])?[0];
    let mut command = Command::new(name, |_| {}, Action::Custom(machine.keep(values[3])));
    command.help = help.split_whitespace().take(2000).collect::<Vec<_>>().join(" ").into();
    let declarations = machine.items(values[1])?;
    let mut optional = false;
    if declarations.len() > 64 {
        fail!("needs at most 64 parameters");
    }
    for declared in declarations {
        let parts = machine.items(declared).unwrap_or(vec![declared]);
        let kind = parts.get(1).map_or(Ok(Type::Any), |&declared| kind(machine, declared))?;
        let parameter = Parameter { field: lasting(&[machine.name(parts[0])?])?[0], kind, default: None };
        if parts.len() > 3 || (optional && parts.len() < 3) {
            fail!("needs each parameter as NAME, (NAME TYPE) or (NAME TYPE DEFAULT), those with defaults last");
        }
        optional = parts.len() == 3;
        command.clauses.push(Clause::new(None, &[parameter], if optional { Count::Optional } else { Count::One }));
    }
    Ok(command)
}

fn define(interpreter: &mut Interpreter, values: &[Value], span: &Span) -> Result<Value> {
    let named = |error: Error| match error.message().starts_with("needs ") {
        true => error.reworded(|message| format!("define-command {message}")),
        false => error,
    };
    let command = declare(interpreter.machine(), values).map_err(named)?;
    interpreter.begin_change("define-command")?;
    interpreter.spend(limits::COMMANDS as usize / limits::CUSTOM_COMMANDS / 2)?;
    if interpreter.environment.vocabulary.customs.len() >= limits::CUSTOM_COMMANDS || command.name == "end" {
        fail!("a film defines at most {} commands, and none called end", limits::CUSTOM_COMMANDS);
    }
    if interpreter.environment.vocabulary.registry.named(command.name).is_some() {
        interpreter
            .transcript
            .warnings
            .push(Error::new(format!("this hides the built-in command {}", command.name)).at(span));
    }
    interpreter.environment.vocabulary.customs.insert(command.name, Rc::new(command));
    Ok(Value::Unspecified)
}

impl Interpreter {
    pub(crate) fn run_custom(&mut self, command: &Command, kept: usize, call: &Call) -> Result<()> {
        let given = command.parameters().zip(&call.fields);
        let values = given.map(|(parameter, (_, formula))| self.formula_value(formula, parameter.kind));
        let values = values.collect::<Result<Vec<_>>>()?;
        let procedure = self.machine().kept(kept);
        self.call(procedure, &values)
            .map(drop)
            .map_err(|error| error.via(format!("in {}, at", command.name), &call.span))
    }
}
