//! Console entries. A query is answered; anything else is written into the script, which then runs again.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use flyby_base::{Error, Result, Source, Span, fail, limits, quoted};
use flyby_film::Call;
use flyby_language::arguments::Arguments;
use flyby_language::library::cels::IntoCommand;
use flyby_language::library::pictures::PaintCommand;
use flyby_language::library::symbols::KeyCommand;
use flyby_language::library::views::ShowCommand;
use flyby_language::{Action, Command, Entering, Home, Parser, Statement, bind};

use crate::document::{Anchor, Splice};
use crate::editor::Editor;
use crate::tools::Owner;
use crate::{Edit, Project};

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
    /// The last statement has moved the overlays itself.
    pub(crate) has_moved_ranges: bool,
    /// What it asks of the studio.
    pub(crate) playing: Option<bool>,
    pub(crate) presenting: Option<bool>,
    pub(crate) renderer: Option<BackEnd>,
    /// The addresses of the things to select.
    pub(crate) selection: Option<Vec<String>>,
}

/// What a viewer is asked to paint with.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum BackEnd {
    Auto,
    Gpu,
    Cpu,
}

/// The text of an entry, unless it is too long.
pub(crate) fn entry_source(entry: &str) -> Result<Arc<Source>> {
    if entry.len() > limits::SCRIPT_BYTES {
        fail!("an entry is at most {} MB; put the rest in a file and load it", limits::SCRIPT_BYTES >> 20);
    }
    Ok(Source::new("console", entry))
}

impl Project {
    /// Runs what was typed at a console: one or more commands. If any of them fails, nothing changes.
    pub fn command(&mut self, entry: &str) -> Result<Reply> {
        self.as_one_step(&mut |project, reply| project.enter_all(entry, reply))
    }

    /// Shows what an entry would do, in place of the last preview. It is no step of the history, and the next edit
    /// takes it back. If the entry fails, the last preview stays.
    pub fn preview(&mut self, entry: &str) -> Result<()> {
        self.editor.finish_check();
        let shown = self.editor.checkpoint();
        let start = self.editor.before_gesture.take().unwrap_or_else(|| shown.clone());
        self.editor.restore(start.clone());
        let result = self.enter_all(entry, &mut Reply::default()).inspect_err(|_| self.editor.restore(shown));
        self.editor.before_gesture = Some(start);
        result
    }

    /// Runs something as one step of undo. If it fails, nothing changes.
    pub(crate) fn as_one_step(&mut self, run: &mut dyn FnMut(&mut Self, &mut Reply) -> Result<()>) -> Result<Reply> {
        self.as_step(false, run)
    }

    /// The same, or with `merge`, as part of the last step.
    pub(crate) fn as_step(
        &mut self,
        merge: bool,
        run: &mut dyn FnMut(&mut Self, &mut Reply) -> Result<()>,
    ) -> Result<Reply> {
        self.editor.end_preview();
        self.editor.finish_check();
        let before = self.editor.checkpoint();
        let mut reply = Reply::default();
        if let Err(error) = run(self, &mut reply) {
            self.editor.restore(before);
            return Err(error.after_output(&reply.output));
        }
        let warned: HashSet<&str> = before.result.warnings.iter().map(Error::message).collect();
        let fresh = self.warnings().iter().filter(|warning| !warned.contains(warning.message()));
        reply.notes.extend(fresh.map(Error::to_string));
        reply.notes.extend(self.editor.trials.notes_since(before.trials.set_aside()));
        if !reply.edits.is_empty() {
            self.editor.document.remember(merge);
        }
        Ok(reply)
    }

    pub(crate) fn enter_all(&mut self, entry: &str, reply: &mut Reply) -> Result<()> {
        for statement in Parser::new(&entry_source(entry)?).statements(self.document().vocabulary())? {
            let layout = self.editor.layout();
            let edits = reply.edits.len();
            self.enter(&statement, reply)?;
            // An undo makes no edits of its own, and brings back the ranges with the shots.
            let has_moved_ranges = std::mem::take(&mut reply.has_moved_ranges);
            if let Some(layout) = layout.filter(|_| reply.edits.len() > edits && !has_moved_ranges) {
                self.editor.follow_shots(&layout, &statement.span, reply)?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, statement: &Statement, reply: &mut Reply) -> Result<()> {
        if self.editor.console().as_scheme(statement).is_some() {
            return self.try_out(statement, reply);
        }
        let command = match self.document().vocabulary().find(&statement.head) {
            Ok(command) => command,
            Err(_) if self.tools.defines(&statement.head) => {
                return self.run_beside_film(Owner::Tools, reply, &mut |console| console.run(statement));
            }
            Err(error) => return Err(self.document().build().with_hint(error)),
        };
        let call = bind(&command, &statement.atoms, &statement.span, self.film())?;
        match command.action {
            Action::Query(_) | Action::Custom(_) => self.try_out(statement, reply),
            Action::Edit(number) => self.edit(number, &call, reply),
            Action::Run(_) | Action::Step(_) | Action::Block(_) => {
                self.editor.write_entry(&command, statement, &call, reply)
            }
        }
    }
}

impl Editor {
    /// Writes a command into the script, in the way that it declares.
    fn write_entry(&mut self, command: &Command, statement: &Statement, call: &Call, reply: &mut Reply) -> Result<()> {
        let typed = &statement.span;
        self.require_sound_script(typed)?;
        let new_name = call
            .fields
            .first()
            .and_then(|(_, name)| name.word())
            .filter(|name| !self.film().things.contains_key(*name));
        match (command.entering, command.home) {
            (Entering::AsView, _) => self.show(&ShowCommand::read(call), reply),
            (Entering::AsKey, _) => self.add_key(command, &KeyCommand::read(call), reply),
            (Entering::IntoCel, _) => self.edit_cel(statement, &IntoCommand::read(call), reply),
            (Entering::IntoPicture, _) => self.paint(statement, &PaintCommand::read(call), reply),
            (Entering::AsFile(folder), _) if let Some(name) = new_name => {
                self.define_in_file(folder, name, typed.text(), typed, reply)
            }
            (Entering::AsPlaybackRange, _) if call.fields.is_empty() => {
                reply.notes.push("play sets which frames play; to start, type playback on, or press Space".into());
                self.add_statement(command, call, reply)
            }
            (_, Home::NewShot) => self.add_shot(typed, reply),
            (_, Home::NewLayer) => {
                self.add_line(Home::NewLayer, None, typed.text(), typed, reply)?;
                self.choose_layer(self.current_shot().1.layers.len() - 1);
                Ok(())
            }
            _ => self.add_statement(command, call, reply),
        }
    }

    fn add_statement(&mut self, command: &Command, call: &Call, reply: &mut Reply) -> Result<()> {
        let setting = (command.settings)(call).pop();
        self.add_line(command.home, setting.as_deref(), call.span.text(), &call.span, reply)?;
        let (_, shot) = self.current_shot();
        if let Some(name) = setting.filter(|name| shot.symbols.tracks.contains_key(name.as_str())) {
            reply.notes.push(format!("{name} has keys in shot {}, and they win over this line", quoted(&shot.name)));
        }
        Ok(())
    }

    fn add_key(&mut self, command: &Command, args: &KeyCommand, reply: &mut Reply) -> Result<()> {
        let typed = &args.call.span;
        match self.place_for_key(args) {
            Some(anchor) => self.apply(&[Splice::insert(&anchor, typed.text(), false)], typed, reply)?,
            None => self.add_statement(command, args.call, reply)?,
        }
        let (_, shot) = self.current_shot();
        let last_key = shot.symbols.tracks.get(args.name.text).and_then(|track| track.keys().last());
        if last_key.is_some_and(|key| key.frame >= shot.frames()) {
            reply.notes.push(format!(
                "shot {} ends on its frame {}, before the last key",
                quoted(&shot.name),
                shot.frames() - 1
            ));
        }
        Ok(())
    }

    /// A new key joins the other keys that its symbol has in the shot.
    fn place_for_key(&self, args: &KeyCommand) -> Option<Anchor> {
        let frame = self.console().values().fixed_number(&args.frame).ok()?.round() as u32;
        let (index, shot) = self.current_shot();
        let track = shot.symbols.tracks.get(args.name.text)?;
        let is_new = !track.inherited && track.keys().iter().all(|key| key.frame != frame);
        self.anchor_among_keys(index, args.name.text, frame).filter(|_| is_new)
    }

    /// Rewrites the line that made `setting`, or else adds one. `typed` is the entry that asked for it.
    pub(crate) fn add_line(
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

    pub(crate) fn add_shot(&mut self, typed: &Span, reply: &mut Reply) -> Result<()> {
        let mut splices = vec![Splice::insert(&self.document.end()?, typed.text(), true)];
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
}
