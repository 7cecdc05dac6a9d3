//! A project: its text, the film that the text makes, and the edits that commands make to the text.

mod console;
mod debugging;
pub(crate) mod desks;
mod edit;
pub(crate) mod editing;
mod frame;
mod history;
mod image;
mod insertion;
mod models;
mod operating;
mod production;
mod renderer;
mod show;
mod tree;
mod trial;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

pub use console::Reply;
pub use debugging::Observation;
pub use edit::Edit;
pub use editing::Steering;
use flyby_base::asset::{ENTRY, Files, Folder, resolve};
use flyby_base::{Error, Result, fail, limits};
use flyby_film::{Film, Pending, Place};
use flyby_formats::export;
use flyby_language::Session;
pub use frame::Frame;
pub use models::{Compiled, Info};
pub use production::{Sound, binary_order, frame_size, gif_timing};
pub use renderer::Renderer;

pub use self::image::{Image, Png};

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
    desks: desks::Desks,
    /// Counts the runs of the text.
    builds: u64,
    pub(crate) history: history::History,
    gesture: Option<history::Gesture>,
    pub(crate) pending: Vec<Pending>,
    trials: editing::Trials,
    trees: tree::Trees,
    /// `adjust` reaches every shot that has the symbol, as a film in a page needs.
    pub(crate) adjusts_everywhere: bool,
    pub(crate) line_test: bool,
    /// Counts changes to anything that the viewer shows.
    pub(crate) revision: u64,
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
            desks: Default::default(),
            builds: 0,
            history: Default::default(),
            gesture: None,
            pending: Vec::new(),
            trials: Default::default(),
            trees: Default::default(),
            adjusts_everywhere: false,
            line_test: false,
            revision: 0,
        };
        project.refresh();
        project.remember(false);
        project
    }

    /// Opens the bytes of a `.flyby` file. As with [`Project::new`], its script may have a mistake.
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        let files = flyby_formats::bundle::unpack(bytes)?;
        let paths: Vec<String> = files.keys().cloned().collect();
        let mut project = Self::new(files, ENTRY);
        paths.iter().try_for_each(|path| project.files.get(path).map(drop))?;
        project.history = Default::default();
        project.remember(false);
        Ok(project)
    }

    /// The project as a `.flyby` file: all that it has read or been given, its first script as `film.fly`.
    pub fn pack(&self) -> Result<Vec<u8>> {
        self.film().unread.iter().try_for_each(|path| self.files.get(path).map(drop))?;
        let files = self.files.all()?;
        if self.entry != ENTRY && files.contains_key(ENTRY) {
            fail!("{} loads a {ENTRY}, and a .flyby file needs that name for its first script; rename it", self.entry);
        }
        let loader = format!("load {}\n", flyby_language::quote(&self.entry));
        let (renames, loads) =
            (!flyby_language::is_scheme_file(&self.entry), flyby_language::is_scheme_file(&self.entry));
        let named =
            files.iter().map(|(path, file)| (if renames && *path == self.entry { ENTRY } else { path }, &*file.bytes));
        export::bundle::pack(named.chain(loads.then_some((ENTRY, loader.as_bytes()))))
    }

    /// Like [`Project::new`], but a mistake in the script is an error.
    pub fn open(folder: impl Folder + 'static, entry: &str) -> Result<Self> {
        let project = Self::new(folder, entry);
        project.error.clone().map_or(Ok(project), Err)
    }

    /// A project of one script, `film.fly`.
    pub fn from_script(script: &str) -> Result<Self> {
        Self::open(BTreeMap::from([(ENTRY.to_owned(), script.into())]), ENTRY)
    }

    /// Runs the text again. After a mistake, the last good film stays.
    fn rebuild(&mut self) -> Result<()> {
        self.revision += 1;
        let mut session = Session::new(self.files.clone());
        let result = self.files.get(&self.entry).and_then(|file| session.run_film(&file));
        self.output = std::mem::take(&mut session.output);
        self.scheme_steps += session.scheme_steps();
        (session.film.width, session.film.height) = self.size.unwrap_or((session.film.width, session.film.height));
        let warnings = result.and_then(|()| session.film.check(&session.queried));
        let warnings = warnings.map_err(|error| session.with_hint(error))?;
        session.warnings.extend(warnings);
        let tried = self.take_pending();
        (self.session, self.observer, self.builds) = (session, None, self.builds + 1);
        self.desks.forget(desks::Owner::Film);
        self.set_playhead(self.playhead);
        self.carry_over(tried);
        self.check_controls();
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
        self.end_preview();
        self.files.put(&resolve("", path)?, bytes)?;
        self.refresh();
        self.remember(false);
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

    /// Evaluates a frame, counted from 0, as a viewer should show it: with pending values, and as a line test if that
    /// is on.
    pub fn frame(&self, number: u32) -> Result<Frame> {
        Frame::of(self.film(), number, &self.pending)
            .map(|frame| if self.line_test { frame.line_test() } else { frame })
    }

    /// The words that could finish the last one of `line`.
    pub fn completions(&mut self, line: &str) -> Vec<String> {
        self.complete(line).choices.into_iter().map(|choice| choice.text).collect()
    }

    pub(crate) fn complete(&mut self, line: &str) -> flyby_language::Completion {
        self.session.playhead = self.playhead;
        flyby_language::complete(&mut self.session, line)
    }
}

#[cfg(target_arch = "wasm32")]
impl Project {
    pub(crate) fn files(&self) -> &Files {
        &self.files
    }

    pub(crate) fn can_redo(&self) -> bool {
        self.history.can_redo() || self.trials.can_redo()
    }

    pub(crate) fn is_previewing(&self) -> bool {
        self.gesture.is_some()
    }

    pub(crate) fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    /// The text has not run, so the last good film stays.
    pub(crate) fn mark_stopped(&mut self) {
        self.error = Some(Error::new("the script was stopped before its end; edit it to run it again"));
    }

    pub(crate) fn choose_layer(&mut self, layer: usize) {
        self.chosen = Some(Place { layer, ..self.place() });
    }
}
