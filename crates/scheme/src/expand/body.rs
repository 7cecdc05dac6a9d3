//! Bodies and top levels, where definitions may stand.
//!
//! All definitions are found before any expression is expanded, so that they can refer to each other.

use flyby_base::{Result, Span, fail};

use super::{Binding, CoreExpression, Expander, Form, Identifier, LexicalScope, Variable, sequence};
use crate::Value;

enum BodyItem {
    Expression(Form),
    /// The name, the variable or global, and the whole `define`.
    Definition(Identifier, Binding, Form),
    Expanded(CoreExpression),
}

impl Expander<'_> {
    pub(super) fn local_body(&mut self, forms: &[Form], scope: LexicalScope, span: &Span) -> Result<CoreExpression> {
        let inner = self.inner_scope(scope);
        self.body(forms, inner, span)
    }

    pub(super) fn body(&mut self, forms: &[Form], scope: LexicalScope, span: &Span) -> Result<CoreExpression> {
        let (items, variables) = self.scan(forms, scope)?;
        if items.is_empty() && matches!(scope, LexicalScope::Local(_)) {
            fail!(at span, "this has no body; add an expression for it to give");
        }
        let mut steps = Vec::new();
        for item in items {
            steps.push(match item {
                BodyItem::Expression(form) => self.expression(&form, scope)?,
                BodyItem::Expanded(expression) => expression,
                BodyItem::Definition(name, binding, form) => {
                    let value = Box::new(self.deeper(&form.span, |this| this.defined_value(name, &form, scope))?);
                    match binding {
                        Binding::Global(cell) => CoreExpression::Define(cell, value),
                        Binding::Local(variable) => CoreExpression::SetLocal(variable, value),
                        _ => unreachable!("define binds a variable"),
                    }
                }
            });
        }
        Ok(with_undefined(variables, sequence(steps)))
    }

    fn scan(&mut self, forms: &[Form], scope: LexicalScope) -> Result<(Vec<BodyItem>, Vec<Variable>)> {
        let mut items = Vec::new();
        let mut variables = Vec::new();
        let mut pending: Vec<Form> = forms.iter().rev().cloned().collect();
        while let Some(form) = pending.pop() {
            self.spend(1, &form.span)?;
            let (form, special) = self.head(&form, scope)?;
            let (Some(special), Some([_, rest @ ..])) = (special, form.items()) else {
                items.push(BodyItem::Expression(form));
                continue;
            };
            match (special.name(), rest, scope) {
                ("begin", ..) => pending.extend(rest.iter().rev().cloned()),
                ("cond-expand", ..) => pending.extend(self.chosen_by_features(rest)?.iter().rev().cloned()),
                ("define", [target, ..], _) => {
                    let target = target.dotted().0.first().unwrap_or(target);
                    let name = self.variable_name(target)?;
                    let binding = match scope {
                        LexicalScope::Top(top) => {
                            Binding::Global(self.machine.own_global(top, name, self.symbol(name)))
                        }
                        LexicalScope::Local(_) => {
                            Binding::Local(*variables.push_mut(self.declare(target, scope, true)?))
                        }
                    };
                    items.push(BodyItem::Definition(name, binding, form.clone()));
                }
                ("define-syntax", [name, rules], _) => {
                    let transformer = self.transformer(rules, scope)?;
                    self.bind(self.variable_name(name)?, scope, transformer);
                }
                ("import", _, LexicalScope::Top(_)) => self.import(rest, scope)?,
                ("define-library", [name, declarations @ ..], LexicalScope::Top(_)) => {
                    items.push(BodyItem::Expanded(self.deeper(&form.span, |this| this.library(name, declarations))?));
                }
                ("define" | "define-syntax", ..) => return Err(special.misused(&form)),
                _ => items.push(BodyItem::Expression(form)),
            }
        }
        Ok((items, variables))
    }

    fn defined_value(&mut self, name: Identifier, form: &Form, scope: LexicalScope) -> Result<CoreExpression> {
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
pub(super) fn with_undefined(variables: Vec<Variable>, body: CoreExpression) -> CoreExpression {
    if variables.is_empty() {
        return body;
    }
    let bindings = variables.into_iter().map(|variable| (variable, CoreExpression::Constant(Value::Undefined)));
    CoreExpression::Let(bindings.collect(), Box::new(body))
}
