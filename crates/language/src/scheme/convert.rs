//! Between Scheme's values and a command's words, answers and formulas.

use std::collections::HashSet;

use flyby_animation::{Expression, Formula};
use flyby_base::{Result, Span, fail};
use flyby_scheme::{Machine, Number, Value};

use crate::declare::Type;
use crate::parse::{Lexeme, Token};
use crate::{Interpreter, QueryAnswer, formula};

/// The most words that one call may spread into.
const MOST_WORDS: usize = 1_000_000;

/// Whole numbers are exact, so that they can count and index.
fn number(real: f64) -> Value {
    Number::exactly(real).filter(|_| real.abs() < 1e15).map_or(real.into(), Value::from)
}

/// A shot may be called 4 as well as 4a.
pub(super) fn name_value(machine: &mut Machine, name: &str) -> Value {
    let number = Number::parse(name, 10).filter(|number| number.to_string() == name);
    number.map_or_else(|| machine.new_symbol(name), Value::from)
}

pub(crate) fn plain_value(machine: &mut Machine, value: &flyby_animation::Value) -> Value {
    match value {
        flyby_animation::Value::Number(real) => number(*real),
        flyby_animation::Value::Boolean(truth) => (*truth).into(),
        _ => machine.new_text(&value.to_string()),
    }
}

impl Interpreter {
    /// A call's arguments as the words of a command line.
    pub(super) fn atoms(&mut self, values: &[Value], span: &Span) -> Result<Vec<Lexeme>> {
        let mut atoms = Vec::new();
        values.iter().try_for_each(|&value| self.spread(value, span, 0, &mut atoms)).map(|()| atoms)
    }

    /// A list that starts with a symbol is a formula. Other lists and vectors are spread, and so are a table's rows.
    fn spread(&mut self, value: Value, span: &Span, depth: usize, atoms: &mut Vec<Lexeme>) -> Result<()> {
        if depth > 8 || atoms.len() > MOST_WORDS {
            fail!("needs data that is not so large or so deep");
        }
        self.transcript.scheme_steps += 40;
        let machine = self.machine();
        let token = match value {
            Value::Symbol(_) => Token::Word(machine.name(value)?.into()),
            Value::Boolean(_) => Token::Word(machine.brief(value)),
            Value::Character(character) => Token::Quoted(character.into()),
            Value::Pair(_) | Value::Nil => {
                let items = machine.items(value)?;
                if let Some(Value::Symbol(_)) = items.first() {
                    Token::List(machine.to_syntax(value, span)?)
                } else {
                    let is_table = items.iter().all(|item| matches!(item, Value::Pair(_)));
                    for item in items {
                        let row = if is_table { self.machine().items(item)? } else { vec![item] };
                        row.into_iter().try_for_each(|cell| self.spread(cell, span, depth + 1, atoms))?;
                    }
                    return Ok(());
                }
            }
            _ if let Some(number) = value.as_number() => Token::Word(number.to_string()),
            _ if let Some(items) = machine.vector_items(value) => {
                let items = items.to_vec();
                return items.into_iter().try_for_each(|item| self.spread(item, span, depth + 1, atoms));
            }
            _ if machine.is_procedure(value) => Token::Kept(machine.keep(value)),
            _ => Token::Quoted(
                machine.text(value).map_err(|_| machine.wrong("numbers, strings, symbols or formulas", value))?,
            ),
        };
        atoms.push(Lexeme { token, span: span.clone() });
        Ok(())
    }

    pub(super) fn answer_value(&mut self, answer: &QueryAnswer) -> Value {
        match answer {
            QueryAnswer::Nothing => Value::Unspecified,
            QueryAnswer::Value(value) => plain_value(self.machine(), value),
            QueryAnswer::Name(name) => name_value(self.machine(), name),
            QueryAnswer::Point(point) => self.machine().new_vector(point.to_array().map(Value::from).into()),
            QueryAnswer::List(items) | QueryAnswer::Json(items) => {
                let items: Vec<Value> = items.iter().map(|item| self.answer_value(item)).collect();
                self.machine().new_list(&items)
            }
        }
    }

    /// A parameter as Scheme would write it. A formula with no symbol in it is worked out.
    pub(super) fn formula_value(&mut self, formula: &Formula, kind: Type) -> Result<Value> {
        let is_name = matches!(
            kind,
            Type::Symbol | Type::Body | Type::Thing | Type::Drawn | Type::Shot | Type::NewName | Type::Choice(_)
        );
        match &formula.expression {
            Expression::Constant(flyby_animation::Value::Text(name)) if is_name => Ok(name_value(self.machine(), name)),
            Expression::Constant(value) => Ok(plain_value(self.machine(), value)),
            Expression::Seconds { frames, .. } => {
                self.has_seconds_in_scheme = true;
                Ok(number(*frames))
            }
            Expression::Symbol(name) => Ok(self.machine().new_symbol(name)),
            Expression::Call(function, arguments) => {
                let mut symbols = HashSet::new();
                formula.mentions(&mut symbols);
                if symbols.is_empty() {
                    let value = self.at_frame(0, &|scope| scope.evaluate(formula))?;
                    return Ok(plain_value(self.machine(), &value));
                }
                let mut items = vec![self.machine().new_symbol(function.name)];
                for argument in arguments.iter() {
                    items.push(self.formula_value(argument, Type::Any)?);
                }
                Ok(self.machine().new_list(&items))
            }
        }
    }

    /// A value as a parameter of any type.
    pub(super) fn value_formula(&mut self, value: Value, span: &Span) -> Result<Formula> {
        let syntax = self.machine().to_syntax(value, span)?;
        formula::from_syntax(&syntax, Type::Any, formula::Context::of(&self.film))
    }
}
