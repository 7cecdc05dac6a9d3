//! Quasiquotation, as calls that build the list.

use flyby_base::{Result, fail};

use super::{CoreExpression, Expander, Form, FormKind, LexicalScope};
use crate::{Value, primitives};

fn call(primitive: &str, arguments: Vec<CoreExpression>, form: &Form) -> CoreExpression {
    let procedure = CoreExpression::Constant(primitives::named(primitive));
    CoreExpression::Call([procedure].into_iter().chain(arguments).collect(), form.span.clone())
}

impl Expander<'_> {
    /// Which of the three marks `items` is a use of.
    fn mark(&mut self, items: &[Form], scope: LexicalScope) -> Option<&'static str> {
        let [head, _] = items else { return None };
        ["unquote", "unquote-splicing", "quasiquote"].into_iter().find(|mark| self.is_word(head, mark, scope))
    }

    /// `level` counts the quasiquotes that are open.
    pub(super) fn quasiquote(&mut self, form: &Form, level: usize, scope: LexicalScope) -> Result<CoreExpression> {
        self.deeper(&form.span, |this| match &form.shape {
            FormKind::Vector(vector) => {
                let list = this.quasi_items(&vector.items, CoreExpression::Constant(Value::Nil), form, level, scope)?;
                Ok(call("list->vector", vec![list], form))
            }
            FormKind::List(list) => {
                // `(a . ,b)` reads as `(a unquote b)`, so a mark may stand second to last in any list.
                let (before, last_two) = list.items.split_at(list.items.len().saturating_sub(2));
                let (items, tail) = match (&list.tail, this.mark(last_two, scope)) {
                    (Some(tail), _) => (&list.items[..], this.quasiquote(tail, level, scope)?),
                    (None, Some(mark)) => (before, this.marked(mark, last_two, form, level, scope)?),
                    (None, None) => (&list.items[..], CoreExpression::Constant(Value::Nil)),
                };
                this.quasi_items(items, tail, form, level, scope)
            }
            _ => this.value_of(form).map(CoreExpression::Constant),
        })
    }

    fn marked(
        &mut self,
        mark: &str,
        items: &[Form],
        form: &Form,
        level: usize,
        scope: LexicalScope,
    ) -> Result<CoreExpression> {
        match (mark, level) {
            ("unquote", 1) => self.expression(&items[1], scope),
            ("unquote-splicing", 1) => fail!(at form.span, ",@ splices into a list; put it inside one"),
            _ => {
                let level = if mark == "quasiquote" { level + 1 } else { level - 1 };
                self.quasi_items(items, CoreExpression::Constant(Value::Nil), form, level, scope)
            }
        }
    }

    fn quasi_items(
        &mut self,
        items: &[Form],
        tail: CoreExpression,
        form: &Form,
        level: usize,
        scope: LexicalScope,
    ) -> Result<CoreExpression> {
        if items.is_empty() {
            return Ok(tail);
        }
        let mut lists = Vec::new();
        let mut run = Vec::new();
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
