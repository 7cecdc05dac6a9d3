//! `inspect`: a value or a part of the film as an indented tree, which the console folds.

use flyby_base::{Result, Span, did_you_mean, fail, quoted};
use flyby_scheme::Value;

use super::parts::{FilmPart, PartPath};
use crate::Interpreter;

const MOST_LINES: usize = 3000;
const MOST_CHILDREN: usize = 200;
const MOST_DEPTH: usize = 12;

struct Inspection<'a> {
    text: String,
    /// The values that hold the one being written.
    above: Vec<Value>,
    span: &'a Span,
}

impl Interpreter {
    /// A symbol stands for what it names: a variable, or else a shot, an object, or a symbol's keys.
    pub(crate) fn inspect(&mut self, subject: Option<Value>, span: &Span) -> Result<()> {
        let value = match subject {
            Some(value) if let Ok(name) = self.machine().name(value).map(str::to_owned) => self.named(&name)?,
            Some(value) => value,
            None => self.machine().new_handle(FilmPart::FILM),
        };
        let mut tree = Inspection { text: String::new(), above: Vec::new(), span };
        self.branch(&mut tree, "", value, MOST_LINES)?;
        self.spend(tree.text.len() / 64)?;
        self.transcript.trees.push(self.transcript.output.len()..self.transcript.output.len() + tree.text.len());
        self.write(&tree.text)
    }

    fn named(&mut self, name: &str) -> Result<Value> {
        let machine = self.environment.machine.as_ref();
        let parts = FilmPart::FILM.children(&self.film)?;
        let variable = machine.and_then(|machine| Some((machine.global(name)?, machine.describe_name(name)?)));
        if let Some((value, _)) =
            variable.as_ref().filter(|(_, entry)| entry.kind != "procedure" || entry.place.is_some())
        {
            return Ok(*value);
        }
        if let Some(part) = parts.iter().find(|part| part.label == name) {
            return Ok(self.machine().new_handle(part.clone()));
        }
        let mut keys = parts[self.film.shot_at(self.position.playhead)].children(&self.film)?;
        keys.retain(|part| matches!(&part.path, PartPath::Key { symbol, .. } if **symbol == *name));
        if keys.is_empty() {
            let hint = did_you_mean(name, parts.iter().map(|part| &part.label), "inspect alone shows the whole film");
            return variable.map_or_else(
                || fail!("no variable, shot, object or keyed symbol is called {}{hint}", quoted(name)),
                |found| Ok(found.0),
            );
        }
        let keys: Vec<Value> = keys.into_iter().map(|key| self.machine().new_handle(key)).collect();
        Ok(self.machine().new_list(&keys))
    }

    /// Writes a value and what is in it, in about `room` lines.
    fn branch(&mut self, tree: &mut Inspection, label: &str, value: Value, room: usize) -> Result<()> {
        let (title, mut children, count) = match self.machine().handle::<FilmPart>(value).cloned() {
            Some(part) => {
                let fields = self.fields(&part, tree.span)?;
                let inside = part.children(&self.film)?;
                let count = fields.len() + inside.len();
                let inside = inside
                    .into_iter()
                    .take(MOST_CHILDREN)
                    .map(|value| (String::new(), self.machine().new_handle(value)));
                (part.to_string(), fields.into_iter().chain(inside).collect(), count)
            }
            None => {
                let (children, count) = self.machine().contents(value, MOST_CHILDREN);
                (self.machine().brief(value), children, count)
            }
        };
        let indent = "  ".repeat(tree.above.len());
        let again = tree.above.contains(&value);
        let line = format!("{label}{}{title}", if label.is_empty() { "" } else { ": " }).replace('\n', " ");
        tree.text += &format!("{indent}{line}{}\n", if again { "  (holds itself)" } else { "" });
        if again || count == 0 {
            return Ok(());
        }

        children.truncate(if tree.above.len() < MOST_DEPTH { room.min(MOST_CHILDREN) } else { 0 });
        let mut left = room - children.len();
        let shown = children.len();
        tree.above.push(value);
        for (index, (label, child)) in children.into_iter().enumerate() {
            // What one child leaves of its share goes to the later ones.
            let start = tree.text.len();
            self.branch(tree, &label, child, left / (shown - index))?;
            left = left.saturating_sub(tree.text[start..].lines().count() - 1);
        }
        tree.above.pop();
        if count > shown {
            tree.text += &format!("{indent}  … {} more\n", count - shown);
        }
        Ok(())
    }
}
