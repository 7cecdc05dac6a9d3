//! Expands macros and resolves names, leaving a few kinds of expression for the compiler.

mod body;
mod form;
mod libraries;
mod names;
mod quasiquote;
mod rules;
mod special;

use std::collections::HashMap;
use std::rc::Rc;

use flyby_base::{Result, Span, fail, limits};
use form::{Form, FormKind};
pub(crate) use libraries::FEATURES;
use names::LexicalScope;
pub(crate) use names::{Binding, Identifier, Names, SYSTEM, USER};
pub(crate) use special::SPECIALS;

use super::compile::compile;
use super::data::{HeapObject, Symbol};
use super::program::About;
use super::{Machine, Syntax, Value};

/// An index into `Variables`.
pub(crate) type Variable = usize;
pub(crate) type Variables = Vec<Local>;

pub(crate) struct Local {
    pub name: Symbol,
    pub assigned: bool,
}

pub(crate) enum CoreExpression {
    Constant(Value),
    Local(Variable, Span),
    Global(u32, Span),
    SetLocal(Variable, Box<CoreExpression>),
    SetGlobal(u32, Box<CoreExpression>, Span),
    Define(u32, Box<CoreExpression>),
    /// Tests in turn, and what to do if none holds. `if`, `and` and `or` become this, so long ones stay flat.
    Cond(Vec<(CoreExpression, CondClause)>, Box<CoreExpression>),
    Sequence(Vec<CoreExpression>, Box<CoreExpression>),
    /// Binds in order.
    Let(Vec<(Variable, CoreExpression)>, Box<CoreExpression>),
    Lambda(Box<LambdaExpression>),
    /// The procedure, then its arguments.
    Call(Vec<CoreExpression>, Span),
}

/// What follows from a test.
pub(crate) enum CondClause {
    Then(CoreExpression),
    /// If it holds, it is the result.
    Keep,
    /// If it holds, this procedure receives it.
    Pass(CoreExpression, Span),
    /// If it fails, the result is false.
    Require,
}

pub(crate) struct LambdaExpression {
    pub parameters: Vec<Variable>,
    pub has_rest: bool,
    pub body: CoreExpression,
    pub about: Rc<About>,
}

const NOTHING: CoreExpression = CoreExpression::Constant(Value::Unspecified);

fn sequence(mut steps: Vec<CoreExpression>) -> CoreExpression {
    match steps.pop() {
        Some(last) if !steps.is_empty() => CoreExpression::Sequence(steps, Box::new(last)),
        last => last.unwrap_or(NOTHING),
    }
}

/// Expands one top-level form.
pub(crate) struct Expander<'a> {
    machine: &'a mut Machine,
    /// Each local scope's parent, and what it binds.
    locals: Vec<(LexicalScope, HashMap<Identifier, Binding>)>,
    variables: Variables,
    depth: usize,
    steps: usize,
}

impl Machine {
    /// A procedure of no arguments that evaluates what was read.
    pub(crate) fn compile_syntax(&mut self, syntax: &Syntax, top: u32) -> Result<Value> {
        // The form's own frame stays, so that a backtrace ends on it.
        self.compile_form(top, false, |expander| expander.form_of_syntax(syntax, &mut HashMap::new()))
    }

    /// A procedure of no arguments that evaluates data, as if it stood at `span`.
    pub(crate) fn compile_value(&mut self, value: Value, top: u32, span: &Span) -> Result<Value> {
        self.compile_form(top, true, |expander| expander.form_of_value(value, span, 0))
    }

    fn compile_form(
        &mut self,
        top: u32,
        tail: bool,
        form: impl FnOnce(&mut Expander) -> Result<Form>,
    ) -> Result<Value> {
        let mut expander = Expander { machine: self, locals: Vec::new(), variables: Vec::new(), depth: 0, steps: 0 };
        let expanded = form(&mut expander).and_then(|form| {
            let body = expander.body(std::slice::from_ref(&form), LexicalScope::Top(top), &form.span)?;
            Ok((body, form.span))
        });
        let Expander { variables, steps, .. } = expander;
        self.heap.charge(200 + 20 * steps);
        let (body, span) = expanded?;
        let about = Rc::new(About { name: None, parameters: Vec::new(), help: String::new(), span });
        let (lambda, _) =
            compile(self, &variables, &LambdaExpression { parameters: Vec::new(), has_rest: false, body, about }, tail);
        Ok(self.heap.add(HeapObject::Closure { lambda, captured: Box::new([]) }))
    }
}

impl Expander<'_> {
    fn spend(&mut self, steps: usize, span: &Span) -> Result<()> {
        self.steps += steps;
        if self.steps > limits::EXPANSION_STEPS {
            fail!(at span, "this form takes more than {} steps to expand; does a macro never end?", limits::EXPANSION_STEPS);
        }
        Ok(())
    }

    /// Runs `expand` one level further in.
    fn deeper<T>(&mut self, span: &Span, expand: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1, span)?;
        if self.depth >= limits::CODE_DEPTH {
            fail!(at span, "this code is nested more than {} deep; does a macro never end?", limits::CODE_DEPTH);
        }
        self.depth += 1;
        let result = expand(self);
        self.depth -= 1;
        result
    }

    /// Expands macros until the form is not a use of one. Also returns the special form that it then is, if any.
    fn head(&mut self, form: &Form, scope: LexicalScope) -> Result<(Form, Option<&'static special::Special>)> {
        let mut form = form.clone();
        loop {
            match form.dotted().0.first().and_then(Form::name).map(|name| self.meaning(name, scope)) {
                Some(Binding::Macro(transformer)) => form = self.transform(&transformer, &form, scope)?,
                Some(Binding::Special(special)) => return Ok((form, Some(special))),
                _ => return Ok((form, None)),
            }
        }
    }

    fn expression(&mut self, form: &Form, scope: LexicalScope) -> Result<CoreExpression> {
        self.deeper(&form.span, |this| {
            let (form, special) = this.head(form, scope)?;
            let span = form.span.clone();
            match (&form.shape, special) {
                (_, Some(special)) => special.expand(this, &form, scope),
                (FormKind::Name(name), _) => match this.meaning(*name, scope) {
                    Binding::Global(cell) => Ok(CoreExpression::Global(cell, span)),
                    Binding::Local(variable) => Ok(CoreExpression::Local(variable, span)),
                    _ => fail!(at span, "{0} is syntax, not a value; use it as ({0} …)", this.spelling(*name)),
                },
                (FormKind::List(_), _) => match form.items() {
                    Some([]) => fail!(at span, "() calls nothing; write '() for the empty list"),
                    Some(parts) => Ok(CoreExpression::Call(this.expressions(parts, scope)?, span)),
                    None => fail!(at span, "a call cannot have a dot; use apply, or quote the list"),
                },
                _ => this.value_of(&form).map(CoreExpression::Constant),
            }
        })
    }

    fn expressions(&mut self, forms: &[Form], scope: LexicalScope) -> Result<Vec<CoreExpression>> {
        forms.iter().map(|form| self.expression(form, scope)).collect()
    }

    /// An expression whose value will be called `name`, which a procedure then goes by.
    fn named(&mut self, form: &Form, name: Identifier, scope: LexicalScope) -> Result<CoreExpression> {
        let mut value = self.expression(form, scope)?;
        if let CoreExpression::Lambda(function) = &mut value
            && let Some(about) = Rc::get_mut(&mut function.about)
        {
            about.name.get_or_insert(self.symbol(name));
        }
        Ok(value)
    }

    fn variable_name(&self, form: &Form) -> Result<Identifier> {
        let Some(name) = form.name() else { fail!(at form.span, "a variable's name is needed here") };
        Ok(name)
    }

    /// Binds a new variable in a local scope.
    fn declare(&mut self, form: &Form, scope: LexicalScope, assigned: bool) -> Result<Variable> {
        let name = self.variable_name(form)?;
        if matches!(scope, LexicalScope::Local(index) if self.locals[index].1.contains_key(&name)) {
            fail!(at form.span, "{} is bound twice here; rename one", self.spelling(name));
        }
        self.variables.push(Local { name: self.symbol(name), assigned });
        self.bind(name, scope, Binding::Local(self.variables.len() - 1));
        Ok(self.variables.len() - 1)
    }

    fn lambda(
        &mut self,
        name: Option<Identifier>,
        formals: &Form,
        body: &[Form],
        scope: LexicalScope,
        span: &Span,
    ) -> Result<CoreExpression> {
        let inner = self.inner_scope(scope);
        let (required, rest) = formals.dotted();
        let parameters: Vec<Variable> = required
            .iter()
            .chain(rest)
            .map(|parameter| self.declare(parameter, inner, false))
            .collect::<Result<_>>()?;
        let help = match body {
            [Form { shape: FormKind::Constant(text), .. }, _, ..] => self.machine.text(*text).unwrap_or_default(),
            _ => String::new(),
        };
        let about = Rc::new(About {
            name: name.map(|name| self.symbol(name)),
            parameters: parameters.iter().map(|&parameter| self.variables[parameter].name).collect(),
            help: help.split_whitespace().collect::<Vec<_>>().join(" "),
            span: span.clone(),
        });
        let body = self.local_body(body, inner, span)?;
        Ok(CoreExpression::Lambda(Box::new(LambdaExpression { parameters, has_rest: rest.is_some(), body, about })))
    }
}
