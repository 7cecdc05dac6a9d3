//! A project: its text, the film that the text makes, and the edits that commands make to the text.

mod console;
mod debugging;
mod edit;
mod frame;
mod insertion;
mod renderer;
mod show;
mod trial;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

pub use console::Reply;
pub use debugging::Observation;
pub use edit::Edit;
pub use frame::Frame;
pub use renderer::{Image, Renderer};

use crate::asset::{Files, Folder, resolve};
use crate::command::{self, Session};
use crate::film::{Film, Place};
use crate::source::{Error, Result, fail, limits};

/// A film and the files that it is made from. Edits stay in memory; [`Project::script`] gives their result.
pub struct Project {
    files: Rc<Files>,
    /// The path of the first script.
    entry: String,
    /// The last run of the text that had no error.
    session: Session,
    /// What is wrong with the text as it now stands.
    error: Option<Error>,
    output: String,
    playhead: u32,
    /// The layer that console entries go to, while the playhead is in its shot.
    chosen: Option<Place>,
    size: Option<(u32, u32)>,
    /// Whether callbacks run, if that has been set from outside the script.
    debug: Option<bool>,
    /// The copy of the session that callbacks run in.
    observer: Option<Session>,
    scheme_steps: u64,
}

impl Project {
    /// Runs the script at the path `entry` of a folder. A mistake in it leaves an empty film, and is told by
    /// [`Project::error`].
    pub fn new(folder: impl Folder + 'static, entry: &str) -> Self {
        let files = Rc::new(Files::new(folder));
        let (session, output) = (Session::new(files.clone()), String::new());
        let mut project = Self {
            files,
            entry: entry.into(),
            session,
            error: None,
            output,
            playhead: 0,
            chosen: None,
            size: None,
            debug: None,
            observer: None,
            scheme_steps: 0,
        };
        project.refresh();
        project
    }

    /// Like [`Project::new`], but a mistake in the script is an error.
    pub fn open(folder: impl Folder + 'static, entry: &str) -> Result<Self> {
        let project = Self::new(folder, entry);
        project.error.clone().map_or(Ok(project), Err)
    }

    /// A project of one script, `film.fly`.
    pub fn from_script(script: &str) -> Result<Self> {
        Self::open(BTreeMap::from([("film.fly".to_owned(), script.into())]), "film.fly")
    }

    /// Runs the text again. After a mistake, the last good film stays.
    fn rebuild(&mut self) -> Result<()> {
        let mut session = Session::new(self.files.clone());
        let result = self.files.get(&self.entry).and_then(|file| session.run_film(&file));
        self.output = std::mem::take(&mut session.output);
        self.scheme_steps += session.scheme_steps();
        (session.film.width, session.film.height) = self.size.unwrap_or((session.film.width, session.film.height));
        let warnings = result.and_then(|()| session.film.check(&session.queried));
        let warnings = warnings.map_err(|error| session.with_hint(error))?;
        session.warnings.extend(warnings);
        (self.session, self.observer) = (session, None);
        self.set_playhead(self.playhead);
        Ok(())
    }

    pub(crate) fn refresh(&mut self) {
        self.error = self.rebuild().err();
    }

    pub(crate) fn film(&self) -> &Film {
        &self.session.film
    }

    /// The mistake in the text as it now stands, if there is one.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// What looks like a mistake but does not stop the film, such as keys that nothing reads.
    pub fn warnings(&self) -> &[Error] {
        &self.session.warnings
    }

    /// What the script printed when it last ran.
    pub fn output(&self) -> &str {
        &self.output
    }

    /// The text of one of the project's scripts, with any edits.
    pub fn script(&self, path: &str) -> Result<String> {
        Ok(self.files.get(&resolve("", path)?)?.source()?.text.clone())
    }

    /// Adds or replaces a file and runs the film again. The file is kept even if the film then has a mistake.
    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.files.put(&resolve("", path)?, bytes)?;
        self.refresh();
        self.error.clone().map_or(Ok(()), Err)
    }

    /// The number of frames.
    pub fn frames(&self) -> u32 {
        self.film().frames()
    }

    /// The frames that playback is narrowed to: all of them, unless the script has a `play` line.
    pub fn playback(&self) -> RangeInclusive<u32> {
        self.film().playback.clone().unwrap_or(0..=self.frames() - 1)
    }

    /// The frames of the shot with this name.
    pub fn shot(&self, name: &str) -> Result<RangeInclusive<u32>> {
        let shot = &self.film().shots()[self.film().shot_index(name)?];
        Ok(shot.start..=shot.start + shot.frames() - 1)
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.film().fps
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.film().width, self.film().height)
    }

    /// Gives frames this size, whatever the script says.
    pub fn set_size(&mut self, width: u32, height: u32) -> Result<()> {
        if ![width, height].iter().all(|side| (1..=limits::SIDE).contains(side)) {
            fail!("frames cannot be {width} by {height}; use 1 to {} pixels a side", limits::SIDE);
        }
        self.size = Some((width, height));
        (self.session.film.width, self.session.film.height) = (width, height);
        Ok(())
    }

    /// The frame at which commands act.
    pub fn playhead(&self) -> u32 {
        self.playhead
    }

    /// Moves the playhead, no further than the last frame.
    pub fn set_playhead(&mut self, frame: u32) {
        self.playhead = frame.min(self.frames() - 1);
    }

    /// Evaluates a frame, counted from 0.
    pub fn frame(&self, number: u32) -> Result<Frame> {
        Frame::of(self.film(), number)
    }

    /// The words that could finish the last one of `line`.
    pub fn completions(&mut self, line: &str) -> Vec<String> {
        self.complete(line).choices.into_iter().map(|choice| choice.text).collect()
    }

    pub(crate) fn complete(&mut self, line: &str) -> command::Completion {
        self.session.playhead = self.playhead;
        command::complete(&mut self.session, line)
    }
}

#[cfg(target_arch = "wasm32")]
impl Project {
    pub(crate) fn files(&self) -> &Files {
        &self.files
    }

    pub(crate) fn choose_layer(&mut self, layer: usize) {
        self.chosen = Some(Place { layer, ..self.place() });
    }
}
