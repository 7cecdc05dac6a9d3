//! Entries whose effect is known only by running them: queries, Scheme, and a script's own commands.
//!
//! Each runs first in a copy of the session. If it changed nothing that lasts, that is all. Otherwise it is written into
//! the script like any other command.

use flyby_base::{Error, Result, fail};
use flyby_film::Place;
use flyby_language::{Home, Session, Statement, Token, definition};
use flyby_scheme::{Reader, Syntax};

use super::edit::Splice;
use super::{Project, Reply};

/// What a statement is as Scheme: a form in parentheses, or at the console a bare value or variable.
pub(super) fn as_scheme(session: &Session, statement: &Statement) -> Option<Syntax> {
    let machine = session.machine.as_ref();
    let is_variable = |word| machine.is_some_and(|machine| machine.global(word).is_some());
    let is_data =
        |word| machine.is_some_and(|machine| machine.global(word).is_some_and(|it| !machine.is_procedure(it)));
    let bare = match &statement.head.token {
        Token::List(form) => return Some(form.clone()),
        Token::Word(word) if is_data(word) => true,
        _ if session.find(&statement.head).is_ok() => false,
        Token::Word(word) => word.starts_with(|c: char| "'`".contains(c) || c.is_ascii_digit()) || is_variable(word),
        _ => true,
    };
    let form = Reader::new(&statement.span.source, statement.span.start).next_datum().ok()??;
    (bare && form.span.end == statement.span.end).then_some(form)
}

impl Project {
    /// Runs something in a copy of the session. Returns the copy if the film or Scheme is different there.
    fn rehearse(&mut self, reply: &mut Reply, run: impl FnOnce(&mut Session) -> Result<()>) -> Result<Option<Session>> {
        self.session.machine().checkpoint();
        let mut copy = self.session.clone();
        (copy.edits, copy.pending) = (Some(Vec::new()), self.pending.clone());
        let result = run(&mut copy).map_err(|error| copy.with_hint(error));
        self.scheme_steps += copy.scheme_steps() - self.session.scheme_steps();
        let start = reply.output.len();
        reply.trees.extend(copy.trees.iter().map(|tree| start + tree.start..start + tree.end));
        reply.output += &copy.output;
        result?;

        let edits = copy.edits.take().unwrap_or_default();
        if copy.changed || self.session.machine().differs_in(copy.machine()) {
            if let Some((name, _)) = edits.first() {
                fail!("{name} cannot share an entry with what changes the film or defines something; enter them apart");
            }
            return Ok(Some(copy));
        }
        if copy.playhead >= self.frames() {
            fail!("there is no frame {}; the film runs from 0 to {}", copy.playhead, self.frames() - 1);
        }
        reply.notes.extend(copy.warnings[self.session.warnings.len()..].iter().map(|it| it.message().to_owned()));
        // These are no part of the film, so they may carry on from one entry to the next.
        (self.playhead, self.session.machine().random) = (copy.playhead, copy.machine().random.clone());
        if copy.probes.switch.is_some() {
            (self.debug, self.revision) = (copy.probes.switch, self.revision + 1);
        }
        edits.iter().try_for_each(|(name, arguments)| self.edit(name, arguments, reply)).map(|()| None)
    }

    pub(super) fn try_out(&mut self, statement: &Statement, form: Option<&Syntax>, reply: &mut Reply) -> Result<()> {
        let typed = &statement.span;
        let run = |copy: &mut Session| {
            copy.probes.switch = None;
            if let Some(form) = form { copy.run_and_print(form) } else { copy.run(statement) }
        };
        let Some(changed) = self.rehearse(reply, run).map_err(|error| error.at(typed))? else { return Ok(()) };
        self.require_sound_script(typed)?;

        if changed.film.shots.len() > self.film().shots.len() {
            return self.add_shot(typed, reply);
        }
        let (home, setting) = form.map_or((Home::Drawing, None), definition);
        let variable = setting.as_deref().and_then(|setting| setting.strip_prefix("define "));
        let wanted = variable.and_then(|name| changed.written_value(name));

        // The entry ran after the whole script. Further up, what it uses may be missing or different, so places are
        // tried in turn until one gives the same.
        let mut places = self.places(&changed, home, setting.as_deref(), typed.text())?.into_iter().peekable();
        let mut failure: Option<Error> = None;
        while let Some(splice) = places.next() {
            let is_last = places.peek().is_none();
            let result = self.attempt(reply, |this, reply| {
                this.apply(&[splice], typed, reply)?;
                if !is_last && variable.and_then(|name| this.session.written_value(name)) != wanted {
                    fail!("this would have another value there");
                }
                Ok(())
            });
            match result {
                Ok(()) => return Ok(()),
                Err(error) if home == Home::Definition => failure = Some(error),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(()), Err)
    }

    /// Where an entry could be written, the tidiest first.
    fn places(&self, changed: &Session, home: Home, setting: Option<&str>, text: &str) -> Result<Vec<Splice>> {
        let (Place { shot, layer }, end) = (self.place(), self.insertion(Home::End, text)?);
        if changed.needs_whole_film {
            return Ok(vec![end]);
        }
        let mut places = Vec::new();
        if home == Home::Definition {
            places.extend(
                setting.and_then(|it| self.line_that_sets(it, home)).map(|mark| Splice::replace(&mark.span, text)),
            );
            places.push(Splice::insert(&self.anchor_among_definitions()?, text, false));
        }
        places.extend(self.anchor(Home::Drawing)?.map(|anchor| Splice::insert(&anchor, text, false)));
        let draws = changed.changed && home != Home::Definition;
        places.push(if draws { self.reopening(shot.unwrap_or(0), layer, text)? } else { end });
        Ok(places)
    }
}
