//! Errors: their wording, handing them to Scheme's handlers, and their backtraces.

use flyby_base::{Error, Result, Span, did_you_mean, quoted};

use super::{Machine, Thread};
use crate::data::{Condition, HeapObject};
use crate::program::CallSite;
use crate::{PrintStyle, Value};

/// How the errors of `read` begin.
const FROM_READER: &str = "read ";

impl Machine {
    /// Hands an error to the current handler, or else ends the thread with it.
    pub(super) fn raise(&mut self, thread: &mut Thread, error: Error) -> Result<()> {
        if self.halted || self.handlers == Value::Nil {
            return Err(self.give_up(thread, error));
        }
        let message = self.new_text(error.message());
        let from_reader = error.message().starts_with(FROM_READER);
        self.heap.charge(500);
        let condition = HeapObject::Condition(Box::new(Condition { message, irritants: Value::Nil, from_reader }));
        thread.stack.extend([self.system("raise"), self.heap.add(condition)]);
        thread.due = Some(1);
        Ok(())
    }

    pub(super) fn give_up(&mut self, thread: &Thread, mut error: Error) -> Error {
        // Threads that wait for this one must fail too, and after the last the machine is ready again.
        self.halted = !self.threads.is_empty();
        if !self.halted {
            self.winders = Value::Nil;
            self.handlers = Value::Nil;
            self.escape = None;
        }
        let mut inner: Option<&CallSite> = None;
        for site in self.sites(thread).take(100_000) {
            let how = match inner.replace(site) {
                Some(inner) if inner.at == site.at => continue,
                Some(CallSite { within: Some(name), .. }) => format!("in {}, called from", self.heap.name(*name)),
                Some(_) => "called from".into(),
                None if error.is_at(&site.span) => continue,
                None => "reached from".into(),
            };
            error = error.via(how, &site.span);
        }
        error
    }

    /// The user's calls that are under way, innermost first.
    fn sites<'a>(&'a self, thread: &'a Thread) -> impl Iterator<Item = &'a CallSite> {
        let places = [thread.next].into_iter().chain(thread.frames.iter().rev().map(|frame| frame.next as usize));
        places.filter_map(|next| self.program.site(next))
    }

    pub(super) fn nearest_span(&self, thread: &Thread) -> Option<Span> {
        self.sites(thread).next().map(|site| site.span.clone())
    }

    /// Puts a procedure's name before its message. The library's own helpers have no name that users know.
    #[cold]
    pub(super) fn blame(&self, name: &str, error: Error) -> Error {
        if name.starts_with('%') { error } else { error.reworded(|message| format!("{name} {message}")) }
    }

    #[cold]
    pub(super) fn unbound(&self, cell: u32) -> Error {
        let name = self.heap.name(self.names.globals[cell as usize].0);
        let known = self.visible_names();
        self.heap.charge(200 * known.len());
        let hint = did_you_mean(name, known, &format!("define it first, or write '{name} if you mean the word itself"));
        Error::new(format!("no variable is called {}{hint}", quoted(name)))
    }

    pub(super) fn uncallable(&self, callee: Value) -> Error {
        Error::new(format!(
            "{} is not a procedure, and cannot be called; is a quote missing before the list?",
            self.brief(callee)
        ))
    }

    pub(super) fn miscounted(&self, callee: Value, count: usize) -> Error {
        let name = self.procedure_name(callee).unwrap_or("this procedure");
        let values = if count == 1 { "value" } else { "values" };
        Error::new(format!("{name} cannot take {count} {values}; it is called as {}", self.usage(callee)))
    }

    /// The text of an `error`.
    pub(crate) fn complaint(&self, message: Value, irritants: &[Value]) -> String {
        let irritants =
            irritants.iter().take(20).map(|&irritant| format!(" {}", self.shortened(irritant, PrintStyle::Write, 200)));
        self.shortened(message, PrintStyle::Display, 2000) + &irritants.collect::<String>()
    }
}
