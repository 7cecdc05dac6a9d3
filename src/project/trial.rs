//! Entries whose effect is known only by running them: queries, Scheme, and a script's own commands.
//!
//! Each runs first in a copy of the session. If it changed nothing that lasts, that is all. Otherwise it is written into
//! the script like any other command.

use super::edit::Splice;
use super::{Project, Reply};
use crate::command::{Home, Session, Statement, Token, definition};
use crate::scheme::{Reader, Syntax};
use crate::source::{Error, Result, fail};

impl Project {
    /// What a statement is as Scheme: a form in parentheses, or at the console a bare value or variable.
    pub(super) fn as_scheme(&self, statement: &Statement) -> Option<Syntax> {
        let is_variable = |word| self.session.machine.as_ref().is_some_and(|machine| machine.global(word).is_some());
        let bare = match &statement.head.token {
            Token::List(form) => return Some(form.clone()),
            _ if self.session.find(&statement.head).is_ok() => false,
            Token::Word(word) => {
                word.starts_with(|c: char| "'`".contains(c) || c.is_ascii_digit()) || is_variable(word)
            }
            _ => true,
        };
        let form = Reader::new(&statement.span.source, statement.span.start).next_datum().ok()??;
        (bare && form.span.end == statement.span.end).then_some(form)
    }

    /// Runs something in a copy of the session. Returns the copy if the film or Scheme is different there.
    fn rehearse(&mut self, reply: &mut Reply, run: impl FnOnce(&mut Session) -> Result<()>) -> Result<Option<Session>> {
        self.session.machine().checkpoint();
        let mut copy = self.session.clone();
        let result = run(&mut copy).map_err(|error| copy.with_hint(error));
        self.scheme_steps += copy.scheme_steps() - self.session.scheme_steps();
        let start = reply.output.len();
        reply.trees.extend(copy.trees.iter().map(|tree| start + tree.start..start + tree.end));
        reply.output += &copy.output;
        result?;

        if copy.changed || self.session.machine().differs_in(copy.machine()) {
            return Ok(Some(copy));
        }
        if copy.playhead >= self.frames() {
            fail!("there is no frame {}; the film runs from 0 to {}", copy.playhead, self.frames() - 1);
        }
        reply.notes.extend(copy.warnings[self.session.warnings.len()..].iter().map(|it| it.message().to_owned()));
        // These are no part of the film, so they may carry on from one entry to the next.
        (self.playhead, self.session.machine().random) = (copy.playhead, copy.machine().random.clone());
        self.debug = copy.probes.switch.or(self.debug);
        Ok(None)
    }

    pub(super) fn try_out(&mut self, statement: &Statement, form: Option<&Syntax>, reply: &mut Reply) -> Result<()> {
        let typed = &statement.span;
        let run = |copy: &mut Session| {
            copy.probes.switch = None;
            if let Some(form) = form { copy.run_and_print(form) } else { copy.run(statement) }
        };
        let Some(changed) = self.rehearse(reply, run).map_err(|error| error.at(typed))? else { return Ok(()) };
        self.require_sound_script(typed)?;

        let (home, setting) = form.map_or((Home::Drawing, None), definition);
        if setting.as_ref().is_some_and(|setting| self.line_that_sets(setting, home).is_some()) {
            return self.add_line(home, setting.as_deref(), typed.text(), typed, reply);
        }
        if changed.film.shots.len() > self.film().shots.len() {
            return self.add_shot(typed, reply);
        }
        // What an entry uses may be defined further on, so later places are tried in turn.
        let mut places = vec![Home::Definition, Home::Drawing, Home::End];
        places.drain(..if changed.needs_whole_film { 2 } else { usize::from(home != Home::Definition) });
        let mut failure: Option<Error> = None;
        for place in places {
            let splice = match place {
                Home::Definition => Splice::insert(&self.anchor_among_definitions()?, typed.text(), false),
                _ => self.insertion(place, typed.text())?,
            };
            match self.attempt(reply, |this, reply| this.apply(&[splice], typed, reply)) {
                Ok(()) => return Ok(()),
                Err(error) => failure = failure.or(Some(error)),
            }
            if place == Home::Drawing && changed.changed {
                return self
                    .attempt(reply, |this, reply| this.apply(&[this.reopening(typed.text())?], typed, reply))
                    .map_err(|it| failure.unwrap_or(it));
            }
        }
        failure.map_or(Ok(()), Err)
    }
}
