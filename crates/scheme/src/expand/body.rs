//! Bodies and top levels, where definitions may stand.
//!
//! All definitions are found before any expression is expanded, so that they can refer to each other.

use flyby_base::{Result, Span, fail};

use super::{Binding, Expander, Expression, Form, Name, Scope, Variable, sequence};
use crate::Value;

enum Item {
    Expression(Form),
    /// The name, the variable or global, and the whole `define`.
    Definition(Name, Binding, Form),
    Expanded(Expression),
}

impl Expander<'_> {
    pub(super) fn local_body(&mut self, forms: &[Form], scope: Scope, span: &Span) -> Result<Expression> {
        let inner = self.inner_scope(scope);
        self.body(forms, inner, span)
    }

    pub(super) fn body(&mut self, forms: &[Form], scope: Scope, span: &Span) -> Result<Expression> {
        let (items, variables) = self.scan(forms, scope)?;
        if items.is_empty() && matches!(scope, Scope::Local(_)) {
            fail!(at span, "this has no body; add an expression for it to give");
        }
        let mut steps = Vec::new();
        for item in items {
            steps.push(match item {
                Item::Expression(form) => self.expression(&form, scope)?,
                Item::Expanded(expression) => expression,
                Item::Definition(name, binding, form) => {
                    let value = Box::new(self.deeper(&form.span, |this| this.defined_value(name, &form, scope))?);
                    match binding {
                        Binding::Global(cell) => Expression::Define(cell, value),
                        Binding::Local(variable) => Expression::SetLocal(variable, value),
                        _ => unreachable!("define binds a variable"),
                    }
                }
            });
        }
        Ok(with_undefined(variables, sequence(steps)))
    }

    fn scan(&mut self, forms: &[Form], scope: Scope) -> Result<(Vec<Item>, Vec<Variable>)> {
        let (mut items, mut variables) = (Vec::new(), Vec::new());
        let mut pending: Vec<Form> = forms.iter().rev().cloned().collect();
        while let Some(form) = pending.pop() {
            self.spend(1, &form.span)?;
            let (form, special) = self.head(&form, scope)?;
            let (Some(special), Some([_, rest @ ..])) = (special, form.items()) else {
                items.push(Item::Expression(form));
                continue;
            };
            match (special.name(), rest, scope) {
                ("begin", ..) => pending.extend(rest.iter().rev().cloned()),
                ("cond-expand", ..) => pending.extend(self.chosen_by_features(rest)?.iter().rev().cloned()),
                ("define", [target, ..], _) => {
                    let target = target.dotted().0.first().unwrap_or(target);
                    let name = self.variable_name(target)?;
                    let binding = match scope {
                        Scope::Top(top) => Binding::Global(self.machine.own_global(top, name, self.symbol(name))),
                        Scope::Local(_) => Binding::Local(*variables.push_mut(self.declare(target, scope, true)?)),
                    };
                    items.push(Item::Definition(name, binding, form.clone()));
                }
                ("define-syntax", [name, rules], _) => {
                    let transformer = self.transformer(rules, scope)?;
                    self.bind(self.variable_name(name)?, scope, transformer);
                }
                ("import", _, Scope::Top(_)) => self.import(rest, scope)?,
                ("define-library", [name, declarations @ ..], Scope::Top(_)) => {
                    items.push(Item::Expanded(self.deeper(&form.span, |this| this.library(name, declarations))?));
                }
                ("define" | "define-syntax", ..) => return Err(special.misused(&form)),
                _ => items.push(Item::Expression(form)),
            }
        }
        Ok((items, variables))
    }

    fn defined_value(&mut self, name: Name, form: &Form, scope: Scope) -> Result<Expression> {
        match form.dotted().0 {
            [_, target, value] if target.name().is_some() => self.named(value, name, scope),
            [_, target, body @ ..] if let ([_, required @ ..], rest) = target.dotted() => {
                let formals = Form::list(required.to_vec(), rest.cloned(), &target.span)?;
                self.lambda(Some(name), &formals, body, scope, &form.span)
            }
            _ => fail!(at form.span, "write (define NAME VALUE), or (define (NAME PARAMETER …) BODY …)"),
        }
    }
}

/// `body`, inside variables that it will give their values.
pub(super) fn with_undefined(variables: Vec<Variable>, body: Expression) -> Expression {
    if variables.is_empty() {
        return body;
    }
    let bindings = variables.into_iter().map(|variable| (variable, Expression::Constant(Value::Undefined)));
    Expression::Let(bindings.collect(), Box::new(body))
}
