//! Console entries. A query is answered; anything else is written into the script, which then runs again.

use std::collections::HashSet;
use std::ops::Range;

use flyby_base::{Error, Result, Source, Span, fail, limits, quoted};
use flyby_film::{Arguments, Place};
use flyby_language::{Action, Command, Home, Parser, Statement};

use super::desks::Owner;
use super::edit::{Anchor, Splice};
use super::history::same;
use super::{Edit, Project};

/// What came of a console entry.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reply {
    /// What it printed.
    pub output: String,
    /// How it changed the scripts.
    pub edits: Vec<Edit>,
    /// What the user should know, such as new warnings.
    pub notes: Vec<String>,
    /// The stretches of `output` that are trees, indented two spaces a level.
    pub(crate) trees: Vec<Range<usize>>,
    /// What it asks of the studio.
    pub(crate) playing: Option<bool>,
    pub(crate) presenting: Option<bool>,
}

impl Project {
    /// Runs what was typed at a console: one or more commands. If any of them fails, nothing changes.
    pub fn command(&mut self, entry: &str) -> Result<Reply> {
        self.as_one_step(|this, reply| this.enter_all(entry, reply))
    }

    /// Runs something as one step of undo. If it fails, nothing changes.
    pub(crate) fn as_one_step(&mut self, run: impl FnOnce(&mut Self, &mut Reply) -> Result<()>) -> Result<Reply> {
        self.end_preview();
        let warned: HashSet<String> = self.warnings().iter().map(|warning| warning.message().to_owned()).collect();
        let mut reply = Reply::default();
        let set_aside = self.trials.set_aside();
        self.attempt(&mut reply, run).map_err(|error| error.after_output(&reply.output))?;
        let fresh = self.warnings().iter().filter(|warning| !warned.contains(warning.message()));
        reply.notes.extend(fresh.map(Error::to_string));
        reply.notes.extend(self.trials.notes_since(set_aside));
        if !reply.edits.is_empty() {
            self.remember(false);
        }
        Ok(reply)
    }

    pub(super) fn enter_all(&mut self, entry: &str, reply: &mut Reply) -> Result<()> {
        if entry.len() > limits::SCRIPT_BYTES {
            fail!("an entry is at most {} MB; put the rest in a file and load it", limits::SCRIPT_BYTES >> 20);
        }
        let source = Source::new("console", entry);
        let mut parser = Parser::new(&source);
        let statements = std::iter::from_fn(|| parser.statement(&self.session.customs).transpose());
        for statement in statements.collect::<Result<Vec<_>>>()? {
            let layout = self.layout();
            let edits = reply.edits.len();
            self.enter(&statement, reply)?;
            // An undo makes no edits of its own, and brings back the ranges with the shots.
            if let Some(layout) = layout.filter(|_| reply.edits.len() > edits) {
                self.follow_shots(&layout, &statement.span, reply)?;
            }
        }
        Ok(())
    }

    /// Runs something that edits the project, and takes its edits back if it fails.
    pub(super) fn attempt(
        &mut self,
        reply: &mut Reply,
        run: impl FnOnce(&mut Self, &mut Reply) -> Result<()>,
    ) -> Result<()> {
        let (files, edits) = (self.files.open.borrow().clone(), reply.edits.len());
        let before =
            (self.playhead, self.chosen, self.debug, self.history.at, self.pending.clone(), self.trials.clone());
        run(self, reply).inspect_err(|_| {
            reply.edits.truncate(edits);
            let left = self.files.open.replace(files);
            if !same(&left, &self.files.open.borrow()) {
                self.refresh();
            }
            (self.playhead, self.chosen, self.debug, self.history.at, self.pending, self.trials) = before;
        })
    }

    pub(super) fn require_sound_script(&self, typed: &Span) -> Result<()> {
        self.error.as_ref().map_or(Ok(()), |error| fail!(at typed, "the script has a mistake; mend it first: {error}"))
    }

    fn enter(&mut self, statement: &Statement, reply: &mut Reply) -> Result<()> {
        self.session.resume(self.playhead, self.place(), 1);
        if let Some(form) = super::trial::as_scheme(&self.session, statement) {
            return self.try_out(statement, Some(&form), reply);
        }
        if self.session.find(&statement.head).is_err() && self.is_tool_command(&statement.head) {
            return self.at_desk(Owner::Tools, reply, |session| session.run(statement));
        }
        let command = self.session.find(&statement.head).map_err(|error| self.session.with_hint(error))?;
        let arguments = flyby_language::bind(&command, &statement.atoms, &statement.span, &[], self.film())?;
        if let Action::Query(_) | Action::Custom(_) = command.action {
            return self.try_out(statement, None, reply);
        }
        if let Action::Edit = command.action {
            return self.edit(command.name, &arguments, reply);
        }
        self.require_sound_script(&statement.span)?;
        match (command.name, command.home) {
            ("show", _) => self.show(&arguments, reply),
            ("into", _) => self.edit_cel(statement, &arguments, reply),
            ("cel", _) if !self.film().things.contains_key(arguments.name("name")) => {
                self.add_file("cels", arguments.name("name"), statement.span.text(), &statement.span, reply)
            }
            ("paint", _) => self.paint(statement, &arguments, reply),
            ("picture", _) if !self.film().things.contains_key(arguments.name("name")) => {
                self.add_file("pictures", arguments.name("name"), statement.span.text(), &statement.span, reply)
            }
            (_, Home::NewShot) => self.add_shot(&statement.span, reply),
            (_, Home::NewLayer) => {
                self.add_line(Home::NewLayer, None, statement.span.text(), &statement.span, reply)?;
                let layers = self.film().shots()[self.film().shot_at(self.playhead)].layers.len();
                self.chosen = Some(Place { layer: layers - 1, ..self.place() });
                Ok(())
            }
            _ => self.add_statement(&command, &arguments, reply),
        }
    }

    fn add_statement(&mut self, command: &Command, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (setting, typed) = ((command.sets)(arguments).pop(), &arguments.span);
        match self.place_for_key(command, arguments) {
            Some(anchor) => self.apply(&[Splice::insert(&anchor, typed.text(), false)], typed, reply)?,
            None => self.add_line(command.home, setting.as_deref(), typed.text(), typed, reply)?,
        }

        if command.name == "play" && typed.text().split_whitespace().count() == 1 {
            reply.notes.push("play sets which frames play; to start, type playback on, or press Space".into());
        }
        let shot = &self.film().shots()[self.film().shot_at(self.playhead)];
        if let Some(name) = setting.filter(|name| shot.symbols.tracks.contains_key(name.as_str())) {
            reply.notes.push(format!("{name} has keys in shot {}, and they win over this line", quoted(&shot.name)));
        }
        let keyed =
            arguments.word("name").filter(|_| command.name == "key").and_then(|name| shot.symbols.tracks.get(name));
        if keyed.and_then(|track| track.keys().last()).is_some_and(|key| key.frame >= shot.frames()) {
            reply.notes.push(format!(
                "shot {} ends on its frame {}, before the last key",
                quoted(&shot.name),
                shot.frames() - 1
            ));
        }
        Ok(())
    }

    /// A new key joins the other keys that its symbol has in the shot.
    fn place_for_key(&mut self, command: &Command, arguments: &Arguments) -> Option<Anchor> {
        let frame = self.session.fixed(arguments.get("frame").filter(|_| command.name == "key")?).ok()? as u32;
        let (shot, name) = (self.film().shot_at(self.playhead), arguments.name("name"));
        let track = self.film().shots()[shot].symbols.tracks.get(name)?;
        let is_new = !track.inherited && track.keys().iter().all(|key| key.frame != frame);
        self.anchor_among_keys(shot, name, frame).filter(|_| is_new)
    }

    /// Rewrites the line that made `setting`, or else adds one. `typed` is the entry that asked for it.
    pub(super) fn add_line(
        &mut self,
        home: Home,
        setting: Option<&str>,
        text: &str,
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<()> {
        let splice = match setting.and_then(|setting| self.line_that_sets(setting, home)) {
            Some(mark) if mark.span.text() == text => return Ok(()),
            Some(mark) => Splice::replace(&mark.span, text),
            None => self.insertion(home, text)?,
        };
        self.apply(&[splice], typed, reply)
    }

    pub(super) fn add_shot(&mut self, typed: &Span, reply: &mut Reply) -> Result<()> {
        let mut splices = vec![Splice::insert(&self.end()?, typed.text(), true)];
        // A film with no `shot` is one shot, which needs a name to stay one.
        let opening = &self.film().opening;
        if self.film().shots.is_empty() && opening.layers.iter().any(|layer| !layer.steps.is_empty()) {
            let taken = typed.text().split_whitespace().nth(1) == Some("main");
            splices.push(self.naming(if taken { "shot first" } else { "shot main" })?);
        }
        self.apply(&splices, typed, reply)?;
        self.playhead = self.film().shots().last().map_or(0, |shot| shot.start);
        Ok(())
    }

    /// Makes edits that do not overlap, and runs the film again.
    pub(super) fn apply(&mut self, splices: &[Splice], typed: &Span, reply: &mut Reply) -> Result<()> {
        let mut ordered: Vec<&Splice> = splices.iter().filter(|splice| splice.span.text() != splice.text).collect();
        ordered.sort_by_key(|splice| (splice.span.start, splice.span.end, splice.is_line()));
        let mut written = Vec::new();
        for splice in ordered {
            // Each edit moves the later ones of its script along.
            let source = self.files.get(&splice.span.source.name)?.source()?;
            let moved = |offset: usize| offset + source.text.len() - splice.span.source.text.len();
            let (script, bytes, edit) =
                splice.moved_to(source.span(moved(splice.span.start)..moved(splice.span.end))).applied();
            self.files.put(&source.name, script.as_bytes())?;
            written.push((source.name.clone(), bytes, edit.after == typed.text()));
            reply.edits.push(edit);
        }
        let result = self.rebuild().and_then(|()| self.film().evaluate(self.playhead, &[]).map(drop));
        result.map_err(|error| {
            // The line is about to be taken out again, so a mistake in it is shown where it was typed.
            let Some(span) = error.span().cloned() else { return error.at(typed) };
            match written
                .iter()
                .find(|(file, bytes, _)| *file == span.source.name && (bytes.start..=bytes.end).contains(&span.start))
            {
                Some((_, bytes, true)) => {
                    let within = |offset: usize| typed.start + offset.min(bytes.end) - bytes.start;
                    error.moved_to(typed.source.span(within(span.start)..within(span.end)))
                }
                Some(_) => error.moved_to(typed.clone()),
                None => error,
            }
        })
    }
}
