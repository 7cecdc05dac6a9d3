//! The special forms. Other syntax is defined from these, in `library/syntax.scm`.

use flyby_base::{Error, Result, Span, fail};

use super::body::with_undefined;
use super::{Binding, CondClause, CoreExpression, Expander, Form, LexicalScope, NOTHING, sequence};
use crate::Value;

/// Gets what follows the keyword. `None` if that has the wrong shape.
type Expand = fn(&mut Expander, &[Form], LexicalScope, &Span) -> Result<Option<CoreExpression>>;

pub(crate) struct Special {
    pub usage: &'static str,
    expand: Expand,
}

const fn special(usage: &'static str, expand: Expand) -> Special {
    Special { usage, expand }
}

pub(crate) static SPECIALS: &[Special] = &[
    special("quote DATUM", |expander, forms, _, _| match forms {
        [datum] => Ok(Some(CoreExpression::Constant(expander.value_of(datum)?))),
        _ => Ok(None),
    }),
    special("quasiquote TEMPLATE", |expander, forms, scope, _| match forms {
        [template] => expander.quasiquote(template, 1, scope).map(Some),
        _ => Ok(None),
    }),
    special("lambda (PARAMETER …) BODY …", |expander, forms, scope, span| {
        forms.split_first().map(|(formals, body)| expander.lambda(None, formals, body, scope, span)).transpose()
    }),
    special("set! NAME VALUE", assign),
    special("begin EXPRESSION …", |expander, forms, scope, _| {
        Ok(Some(sequence(expander.expressions(forms, scope)?)))
    }),
    special("if TEST THEN [ELSE]", |expander, forms, scope, _| {
        let ([test, then] | [test, then, _]) = forms else { return Ok(None) };
        let clause = (expander.expression(test, scope)?, CondClause::Then(expander.expression(then, scope)?));
        let otherwise = forms.get(2).map_or(Ok(NOTHING), |otherwise| expander.expression(otherwise, scope))?;
        Ok(Some(CoreExpression::Cond(vec![clause], Box::new(otherwise))))
    }),
    special("cond (TEST EXPRESSION …) … [(else EXPRESSION …)]", cond),
    special("and TEST …", |expander, forms, scope, _| chain(expander, forms, scope, true)),
    special("or TEST …", |expander, forms, scope, _| chain(expander, forms, scope, false)),
    special("let [NAME] ((VARIABLE VALUE) …) BODY …", |expander, forms, scope, span| match forms {
        [name, bindings, body @ ..] if name.name().is_some() => named_let(expander, name, bindings, body, scope, span),
        _ => bind(expander, forms, scope, span, false),
    }),
    special("let* ((VARIABLE VALUE) …) BODY …", |expander, forms, scope, span| {
        bind(expander, forms, scope, span, true)
    }),
    special("letrec ((VARIABLE VALUE) …) BODY …", letrec),
    special("letrec* ((VARIABLE VALUE) …) BODY …", letrec),
    special("let-syntax ((KEYWORD (syntax-rules …)) …) BODY …", |expander, forms, scope, span| {
        let_syntax(expander, forms, scope, span, false)
    }),
    special("letrec-syntax ((KEYWORD (syntax-rules …)) …) BODY …", |expander, forms, scope, span| {
        let_syntax(expander, forms, scope, span, true)
    }),
    special("cond-expand (FEATURE BODY …) …", |expander, forms, scope, _| {
        let chosen = expander.chosen_by_features(forms)?;
        Ok(Some(sequence(expander.expressions(chosen, scope)?)))
    }),
    special("syntax-error MESSAGE FORM …", |expander, forms, _, span| {
        let parts = forms.iter().map(|form| expander.value_of(form)).collect::<Result<Vec<_>>>()?;
        let Some((&message, irritants)) = parts.split_first() else { return Ok(None) };
        fail!(at span, "{}", expander.machine.complaint(message, irritants))
    }),
    special("define NAME VALUE", misplaced),
    special("define-syntax KEYWORD (syntax-rules …)", misplaced),
    special("define-library (NAME …) DECLARATION …", misplaced),
    special("import LIBRARY …", misplaced),
    special(
        "syntax-rules [ELLIPSIS] (LITERAL …) (PATTERN TEMPLATE) …",
        |_, _, _, span| fail!(at span, "syntax-rules makes a macro; give it a name with define-syntax"),
    ),
    special("unquote EXPRESSION", stray_comma),
    special("unquote-splicing EXPRESSION", stray_comma),
];

impl Special {
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }

    pub(super) fn misused(&self, form: &Form) -> Error {
        Error::new(format!("this {} has the wrong shape; write ({})", self.name(), self.usage)).at(&form.span)
    }

    pub(super) fn expand(&self, expander: &mut Expander, form: &Form, scope: LexicalScope) -> Result<CoreExpression> {
        let expanded = form.items().map(|items| (self.expand)(expander, &items[1..], scope, &form.span));
        expanded.transpose()?.flatten().ok_or_else(|| self.misused(form))
    }
}

fn misplaced(_: &mut Expander, _: &[Form], _: LexicalScope, span: &Span) -> Result<Option<CoreExpression>> {
    fail!(at span, "a definition cannot stand inside an expression; move it to the top level, or use let")
}

fn stray_comma(_: &mut Expander, _: &[Form], _: LexicalScope, span: &Span) -> Result<Option<CoreExpression>> {
    fail!(at span, "a comma belongs inside a quasiquote; part values with spaces, and write decimals with a point")
}

fn assign(expander: &mut Expander, forms: &[Form], scope: LexicalScope, _: &Span) -> Result<Option<CoreExpression>> {
    let [target, value] = forms else { return Ok(None) };
    let name = expander.variable_name(target)?;
    let value = Box::new(expander.named(value, name, scope)?);
    Ok(Some(match expander.meaning(name, scope) {
        Binding::Global(cell) => CoreExpression::SetGlobal(cell, value, target.span.clone()),
        Binding::Local(variable) => {
            expander.variables[variable].assigned = true;
            CoreExpression::SetLocal(variable, value)
        }
        _ => fail!(at target.span, "{} is syntax, and cannot be set; choose another name", expander.spelling(name)),
    }))
}

fn cond(expander: &mut Expander, forms: &[Form], scope: LexicalScope, _: &Span) -> Result<Option<CoreExpression>> {
    let mut clauses = Vec::new();
    let mut otherwise = NOTHING;
    for (index, form) in forms.iter().enumerate() {
        let Some([test, rest @ ..]) = form.items() else { return Ok(None) };
        if expander.is_word(test, "else", scope) {
            if index + 1 < forms.len() {
                fail!(at test.span, "else must be the last clause; move it to the end");
            }
            otherwise = sequence(expander.expressions(rest, scope)?);
            break;
        }
        let test = expander.expression(test, scope)?;
        let clause = match rest {
            [] => CondClause::Keep,
            [arrow, receiver] if expander.is_word(arrow, "=>", scope) => {
                CondClause::Pass(expander.expression(receiver, scope)?, form.span.clone())
            }
            _ => CondClause::Then(sequence(expander.expressions(rest, scope)?)),
        };
        clauses.push((test, clause));
    }
    Ok(Some(CoreExpression::Cond(clauses, Box::new(otherwise))))
}

fn chain(expander: &mut Expander, forms: &[Form], scope: LexicalScope, is_and: bool) -> Result<Option<CoreExpression>> {
    let mut tests = expander.expressions(forms, scope)?;
    let last = tests.pop().unwrap_or(CoreExpression::Constant(Value::Boolean(is_and)));
    let clauses = tests.into_iter().map(|test| (test, if is_and { CondClause::Require } else { CondClause::Keep }));
    Ok(Some(CoreExpression::Cond(clauses.collect(), Box::new(last))))
}

/// The two sides of each of `((NAME VALUE) …)`.
fn pairs(bindings: &Form) -> Option<Vec<&[Form; 2]>> {
    bindings.items()?.iter().map(|binding| binding.items()?.try_into().ok()).collect()
}

fn pairs_and_body(forms: &[Form]) -> Option<(Vec<&[Form; 2]>, &[Form])> {
    Some((pairs(forms.first()?)?, &forms[1..]))
}

fn bind(
    expander: &mut Expander,
    forms: &[Form],
    scope: LexicalScope,
    span: &Span,
    in_turn: bool,
) -> Result<Option<CoreExpression>> {
    let Some((pairs, body)) = pairs_and_body(forms) else { return Ok(None) };
    let mut bindings = Vec::new();
    let mut inner = expander.inner_scope(scope);
    for [name, value] in pairs {
        let value = expander.named(value, expander.variable_name(name)?, if in_turn { inner } else { scope })?;
        if in_turn {
            inner = expander.inner_scope(inner);
        }
        bindings.push((expander.declare(name, inner, false)?, value));
    }
    Ok(Some(CoreExpression::Let(bindings, Box::new(expander.local_body(body, inner, span)?))))
}

fn named_let(
    expander: &mut Expander,
    name: &Form,
    bindings: &Form,
    body: &[Form],
    scope: LexicalScope,
    span: &Span,
) -> Result<Option<CoreExpression>> {
    let Some(pairs) = pairs(bindings) else { return Ok(None) };
    let inner = expander.inner_scope(scope);
    let variable = expander.declare(name, inner, true)?;
    let mut call = vec![CoreExpression::Local(variable, span.clone())];
    for [_, value] in &pairs {
        call.push(expander.expression(value, scope)?);
    }
    let formals = Form::list(pairs.iter().map(|[name, _]| name.clone()).collect(), None, span)?;
    let procedure = Box::new(expander.lambda(name.name(), &formals, body, inner, span)?);
    let steps = vec![CoreExpression::SetLocal(variable, procedure), CoreExpression::Call(call, span.clone())];
    Ok(Some(with_undefined(vec![variable], sequence(steps))))
}

fn letrec(expander: &mut Expander, forms: &[Form], scope: LexicalScope, span: &Span) -> Result<Option<CoreExpression>> {
    let Some((pairs, body)) = pairs_and_body(forms) else { return Ok(None) };
    let inner = expander.inner_scope(scope);
    let variables = pairs.iter().map(|[name, _]| expander.declare(name, inner, true)).collect::<Result<Vec<_>>>()?;
    let mut steps = Vec::new();
    for (&variable, [name, value]) in variables.iter().zip(pairs) {
        steps.push(CoreExpression::SetLocal(
            variable,
            Box::new(expander.named(value, expander.variable_name(name)?, inner)?),
        ));
    }
    steps.push(expander.local_body(body, inner, span)?);
    Ok(Some(with_undefined(variables, sequence(steps))))
}

fn let_syntax(
    expander: &mut Expander,
    forms: &[Form],
    scope: LexicalScope,
    span: &Span,
    mutual: bool,
) -> Result<Option<CoreExpression>> {
    let Some((pairs, body)) = pairs_and_body(forms) else { return Ok(None) };
    let inner = expander.inner_scope(scope);
    for [name, rules] in pairs {
        let transformer = expander.transformer(rules, if mutual { inner } else { scope })?;
        expander.bind(expander.variable_name(name)?, inner, transformer);
    }
    expander.local_body(body, inner, span).map(Some)
}
