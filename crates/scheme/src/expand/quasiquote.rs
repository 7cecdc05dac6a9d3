//! Quasiquotation, as calls that build the list.

use flyby_base::{Result, fail};

use super::{Expander, Expression, Form, Scope, Shape};
use crate::{Value, primitives};

fn call(primitive: &str, arguments: Vec<Expression>, form: &Form) -> Expression {
    let procedure = Expression::Constant(primitives::named(primitive));
    Expression::Call([procedure].into_iter().chain(arguments).collect(), form.span.clone())
}

impl Expander<'_> {
    /// Which of the three marks `items` is a use of.
    fn mark(&mut self, items: &[Form], scope: Scope) -> Option<&'static str> {
        let [head, _] = items else { return None };
        ["unquote", "unquote-splicing", "quasiquote"].into_iter().find(|mark| self.is_word(head, mark, scope))
    }

    /// `level` counts the quasiquotes that are open.
    pub(super) fn quasiquote(&mut self, form: &Form, level: usize, scope: Scope) -> Result<Expression> {
        self.deeper(&form.span, |this| match &form.shape {
            Shape::Vector(vector) => {
                let list = this.quasi_items(&vector.items, Expression::Constant(Value::Nil), form, level, scope)?;
                Ok(call("list->vector", vec![list], form))
            }
            Shape::List(list) => {
                // `(a . ,b)` reads as `(a unquote b)`, so a mark may stand second to last in any list.
                let (before, last_two) = list.items.split_at(list.items.len().saturating_sub(2));
                let (items, tail) = match (&list.tail, this.mark(last_two, scope)) {
                    (Some(tail), _) => (&list.items[..], this.quasiquote(tail, level, scope)?),
                    (None, Some(mark)) => (before, this.marked(mark, last_two, form, level, scope)?),
                    (None, None) => (&list.items[..], Expression::Constant(Value::Nil)),
                };
                this.quasi_items(items, tail, form, level, scope)
            }
            _ => this.value_of(form).map(Expression::Constant),
        })
    }

    fn marked(&mut self, mark: &str, items: &[Form], form: &Form, level: usize, scope: Scope) -> Result<Expression> {
        match (mark, level) {
            ("unquote", 1) => self.expression(&items[1], scope),
            ("unquote-splicing", 1) => fail!(at form.span, ",@ splices into a list; put it inside one"),
            _ => {
                let level = if mark == "quasiquote" { level + 1 } else { level - 1 };
                self.quasi_items(items, Expression::Constant(Value::Nil), form, level, scope)
            }
        }
    }

    fn quasi_items(
        &mut self,
        items: &[Form],
        tail: Expression,
        form: &Form,
        level: usize,
        scope: Scope,
    ) -> Result<Expression> {
        if items.is_empty() {
            return Ok(tail);
        }
        let (mut lists, mut run) = (Vec::new(), Vec::new());
        for item in items {
            match item.items() {
                Some(spliced) if level == 1 && self.mark(spliced, scope) == Some("unquote-splicing") => {
                    lists.extend([call("list", std::mem::take(&mut run), form), self.expression(&spliced[1], scope)?]);
                }
                _ => run.push(self.quasiquote(item, level, scope)?),
            }
        }
        run.push(tail);
        lists.push(call("cons*", run, form));
        Ok(if lists.len() == 1 { lists.remove(0) } else { call("append", lists, form) })
    }
}
