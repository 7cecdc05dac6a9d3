//! Code as the expander sees it: a tree with a span at every node, whose names remember the macro that wrote them.

use std::rc::Rc;

use flyby_base::{Result, Span, fail, limits};

use super::{Expander, Identifier};
use crate::data::Labels;
use crate::{Datum, Syntax, Value};

#[derive(Clone)]
pub(super) struct Form {
    pub shape: FormKind,
    pub span: Span,
}

#[derive(Clone)]
pub(super) enum FormKind {
    Name(Identifier),
    Constant(Value),
    List(Rc<Items>),
    Vector(Rc<Items>),
}

pub(super) struct Items {
    pub items: Vec<Form>,
    /// What follows the dot. Never a list.
    pub tail: Option<Form>,
    depth: usize,
}

impl Items {
    /// Depth is limited here, where trees are made, so that all that walks them may recurse.
    fn new(items: Vec<Form>, tail: Option<Form>, span: &Span) -> Result<Rc<Self>> {
        let depth = 1 + items.iter().chain(&tail).filter_map(Form::inside).map(|inner| inner.depth).max().unwrap_or(0);
        if depth > limits::CODE_DEPTH {
            fail!(at span, "this code is nested more than {} deep; does a macro never end?", limits::CODE_DEPTH);
        }
        Ok(Rc::new(Self { items, tail, depth }))
    }
}

impl Form {
    pub fn list(mut items: Vec<Form>, mut tail: Option<Form>, span: &Span) -> Result<Self> {
        match tail.clone() {
            Some(only) if items.is_empty() => return Ok(only),
            Some(Form { shape: FormKind::List(more), .. }) => {
                items.extend(more.items.iter().cloned());
                tail = more.tail.clone();
            }
            _ => {}
        }
        Ok(Self { shape: FormKind::List(Items::new(items, tail, span)?), span: span.clone() })
    }

    pub fn vector(items: Vec<Form>, span: &Span) -> Result<Self> {
        Ok(Self { shape: FormKind::Vector(Items::new(items, None, span)?), span: span.clone() })
    }

    pub fn name(&self) -> Option<Identifier> {
        if let FormKind::Name(name) = self.shape { Some(name) } else { None }
    }

    /// The items of a list or a vector.
    pub fn inside(&self) -> Option<&Items> {
        if let FormKind::List(items) | FormKind::Vector(items) = &self.shape { Some(items) } else { None }
    }

    /// The items of a list that has no dot.
    pub fn items(&self) -> Option<&[Form]> {
        match &self.shape {
            FormKind::List(list) if list.tail.is_none() => Some(&list.items),
            _ => None,
        }
    }

    /// The items of a list and what follows its dot. Anything else is a tail with no items.
    pub fn dotted(&self) -> (&[Form], Option<&Form>) {
        if let FormKind::List(list) = &self.shape { (&list.items, list.tail.as_ref()) } else { (&[], Some(self)) }
    }
}

impl Expander<'_> {
    pub(super) fn form_of_syntax(&mut self, syntax: &Syntax, labels: &mut Labels) -> Result<Form> {
        let span = &syntax.span;
        let mut all =
            |items: &[Syntax]| items.iter().map(|item| self.form_of_syntax(item, labels)).collect::<Result<_>>();
        let shape = match &syntax.datum {
            Datum::List(items, tail) => {
                let items = all(items)?;
                return Form::list(
                    items,
                    tail.as_ref().map(|last| self.form_of_syntax(last, labels)).transpose()?,
                    span,
                );
            }
            Datum::Vector(items) => return Form::vector(all(items)?, span),
            Datum::Symbol(name) => FormKind::Name(Identifier::Symbol(self.machine.heap.symbol(name))),
            _ => FormKind::Constant(self.machine.build(syntax, labels)?),
        };
        Ok(Form { shape, span: span.clone() })
    }

    /// Turns a value into code, for `eval`. Quoted data that is too deep or circular to be code stays as it is.
    pub(super) fn form_of_value(&mut self, value: Value, span: &Span, depth: usize) -> Result<Form> {
        self.spend(1, span)?;
        let shape = match value {
            Value::Symbol(symbol) => FormKind::Name(Identifier::Symbol(symbol)),
            Value::Pair(_) | Value::Nil => {
                let (items, tail) = self.machine.unroll(value);
                if depth >= limits::LIST_DEPTH || matches!(tail, Value::Pair(_)) {
                    fail!(at span, "eval needs code that has no cycle and is at most {} deep", limits::LIST_DEPTH);
                }
                let quoted =
                    items.first().is_some_and(|&head| self.machine.name(head).is_ok_and(|name| name == "quote"));
                let mut convert = |item: Value| match self.form_of_value(item, span, depth + 1) {
                    Err(_) if quoted => Ok(Form { shape: FormKind::Constant(item), span: span.clone() }),
                    result => result,
                };
                let items = items.into_iter().map(&mut convert).collect::<Result<_>>()?;
                return Form::list(items, (tail != Value::Nil).then(|| convert(tail)).transpose()?, span);
            }
            _ if let Some(items) = self.machine.vector_items(value).filter(|_| depth < limits::LIST_DEPTH) => {
                let items = items.to_vec();
                let items = items.into_iter().map(|item| self.form_of_value(item, span, depth + 1));
                return Form::vector(items.collect::<Result<_>>()?, span);
            }
            _ => FormKind::Constant(value),
        };
        Ok(Form { shape, span: span.clone() })
    }

    /// What `quote` gives.
    pub(super) fn value_of(&mut self, form: &Form) -> Result<Value> {
        self.spend(1, &form.span)?;
        let mut all = |items: &[Form]| items.iter().map(|item| self.value_of(item)).collect::<Result<Vec<_>>>();
        Ok(match &form.shape {
            FormKind::Name(name) => Value::Symbol(self.symbol(*name)),
            FormKind::Constant(value) => *value,
            FormKind::Vector(vector) => {
                let items = all(&vector.items)?;
                self.machine.new_vector(items)
            }
            FormKind::List(list) => {
                let items = all(&list.items)?;
                let tail = list.tail.as_ref().map_or(Ok(Value::Nil), |tail| self.value_of(tail))?;
                self.machine.prepend(&items, tail)
            }
        })
    }
}
