//! Entries whose effect is known only by running them: queries, Scheme, and a script's own commands.
//!
//! Each runs first in a console. If it has changed nothing that lasts, that is all. Otherwise it is written into the
//! script like any other command.

use flyby_base::{Error, Located, Result, Span, fail};
use flyby_film::{Call, LayerAddress};
use flyby_language::{Console, Home, Purpose, Statement, Transcript, definition};

use crate::document::Splice;
use crate::editor::Editor;
use crate::{Project, Reply};

impl Project {
    pub(super) fn try_out(&mut self, statement: &Statement, reply: &mut Reply) -> Result<()> {
        self.rehearse(statement, reply).at(&statement.span)
    }

    fn rehearse(&mut self, statement: &Statement, reply: &mut Reply) -> Result<()> {
        let editor = &mut self.editor;
        let mut console = Console::new(editor.document.build(), editor.position(), Purpose::Entry);
        if let Some(random) = &editor.random {
            console.set_random_state(random);
        }
        let form = console.as_scheme(statement);
        let result = console.enter(statement);
        let transcript = console.take_transcript();
        editor.document.scheme_steps += transcript.scheme_steps;
        let start = reply.output.len();
        reply.trees.extend(transcript.trees.iter().map(|tree| start + tree.start..start + tree.end));
        reply.output += &transcript.output;
        result?;

        if transcript.has_changed_film || console.has_changed_scheme(editor.document.build()) {
            if let Some((_, Call { command, .. })) = transcript.edits.first() {
                fail!(
                    "{command} cannot share an entry with what changes the film or defines something; enter them apart"
                );
            }
            let (home, setting) = form.as_ref().map_or((Home::Drawing, None), definition);
            return editor.write_rehearsed(&statement.span, home, setting.as_deref(), &console, &transcript, reply);
        }
        let frames = editor.film().frames();
        if console.playhead() >= frames {
            fail!("there is no frame {}; the film runs from 0 to {}", console.playhead(), frames - 1);
        }
        let is_new = |message: &&str| editor.document.result.warnings.iter().all(|known| known.message() != *message);
        reply.notes.extend(transcript.warnings.iter().map(Error::message).filter(is_new).map(String::from));
        editor.playhead = console.playhead();
        editor.random = console.random_state();
        if transcript.debug.is_some() {
            editor.debug = transcript.debug;
            editor.revision += 1;
        }
        transcript.edits.iter().try_for_each(|(number, call)| self.edit(*number, call, reply))
    }
}

impl Editor {
    /// Writes an entry where it does what it did in the `console`.
    fn write_rehearsed(
        &mut self,
        typed: &Span,
        home: Home,
        setting: Option<&str>,
        console: &Console,
        transcript: &Transcript,
        reply: &mut Reply,
    ) -> Result<()> {
        self.require_sound_script(typed)?;
        if console.film().shots.len() > self.film().shots.len() {
            return self.add_shot(typed, reply);
        }
        let variable = setting.and_then(|setting| setting.strip_prefix("define "));
        let wanted = variable.and_then(|name| console.written_value(name));

        // The entry ran after the whole script. Further up, what it uses may be missing or different, so places are
        // tried in turn until one gives the same.
        let mut places = self.places(transcript, home, setting, typed.text())?.into_iter().peekable();
        let mut failure: Option<Error> = None;
        while let Some(splice) = places.next() {
            let is_last = places.peek().is_none();
            let result = self.attempt(reply, |this, reply| {
                this.apply(&[splice], typed, reply)?;
                if !is_last && variable.and_then(|name| this.document.build().written_value(name)) != wanted {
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
    fn places(&self, changed: &Transcript, home: Home, setting: Option<&str>, text: &str) -> Result<Vec<Splice>> {
        let LayerAddress { shot, layer } = self.place();
        let end = self.insertion(Home::End, text)?;
        if changed.needs_whole_film {
            return Ok(vec![end]);
        }
        let mut places = Vec::new();
        if home == Home::Definition {
            places.extend(
                setting
                    .and_then(|setting| self.line_that_sets(setting, home))
                    .map(|mark| Splice::replace(&mark.span, text)),
            );
            places.push(Splice::insert(&self.anchor_among_definitions()?, text, false));
        }
        places.extend(self.anchor(Home::Drawing)?.map(|anchor| Splice::insert(&anchor, text, false)));
        let draws = changed.has_changed_film && home != Home::Definition;
        places.push(if draws { self.reopening(shot.unwrap_or(0), layer, text)? } else { end });
        Ok(places)
    }
}
