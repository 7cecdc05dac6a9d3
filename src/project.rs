//! A project: its text, the film that the text makes, and the edits that commands make to the text.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use flyby_base::asset::{ENTRY, Folder, resolve};
use flyby_base::{Error, Result, fail, limits, quoted};
use flyby_film::Film;
use flyby_formats::{bundle, export};
use flyby_language::{Overrides, is_scheme_file, quote, symbol_name};

use crate::document::Document;
use crate::editor::{Editor, registry};
use crate::tools::Tools;
use crate::{Frame, Steering};

/// A film and the files that it is made from. Edits stay in memory; [`Project::script`] gives their result.
pub struct Project {
    pub(crate) editor: Editor,
    pub(crate) tools: Tools,
}

impl Project {
    /// Runs the script at the path `entry` of a folder. A mistake in it leaves an empty film, and is told by
    /// [`Project::error`].
    pub fn new(folder: impl Folder + 'static, entry: &str) -> Self {
        let mut project = Self::unread(folder, entry);
        project.editor.refresh();
        project.editor.document.remember(false);
        project
    }

    /// A project whose script has not run yet.
    pub(crate) fn unread(folder: impl Folder + 'static, entry: &str) -> Self {
        Self { editor: Editor::new(Document::new(folder, entry, registry())), tools: Tools::default() }
    }

    /// Opens the bytes of a `.flyby` file. As with [`Project::new`], its script may have a mistake.
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        let mut project = Self::unread(BTreeMap::new(), ENTRY);
        for (path, contents) in bundle::unpack(bytes)? {
            project.document().files.put(&path, contents)?;
        }
        project.editor.refresh();
        project.editor.document.remember(false);
        Ok(project)
    }

    /// The project as a `.flyby` file: all that it has read or been given, its first script as `film.fly`.
    pub fn pack(&self) -> Result<Vec<u8>> {
        let Document { files, entry, .. } = self.document();
        self.film().unread.iter().try_for_each(|path| files.get(path).map(drop))?;
        let files = files.all()?;
        if entry != ENTRY && files.contains_key(ENTRY) {
            fail!("{entry} loads a {ENTRY}, and a .flyby file needs that name for its first script; rename it");
        }
        // A first script in Scheme keeps its name, and a new one loads it.
        let loader = is_scheme_file(entry).then(|| format!("load {}\n", quote(entry)));
        let named = files
            .iter()
            .map(|(path, file)| (if loader.is_none() && path == entry { ENTRY } else { path }, &*file.bytes));
        export::bundle::pack(named.chain(loader.as_ref().map(|loader| (ENTRY, loader.as_bytes()))))
    }

    /// Like [`Project::new`], but a mistake in the script is an error.
    pub fn open(folder: impl Folder + 'static, entry: &str) -> Result<Self> {
        let project = Self::new(folder, entry);
        project.error().cloned().map_or(Ok(project), Err)
    }

    /// A project of one script, `film.fly`.
    pub fn from_script(script: &str) -> Result<Self> {
        Self::open(BTreeMap::from([(ENTRY.to_owned(), script.into())]), ENTRY)
    }

    pub(crate) fn document(&self) -> &Document {
        &self.editor.document
    }

    pub(crate) fn film(&self) -> &Film {
        self.editor.film()
    }

    /// The mistake in the text as it now stands, if there is one.
    pub fn error(&self) -> Option<&Error> {
        self.document().result.error.as_ref()
    }

    /// What looks like a mistake but does not stop the film, such as keys that nothing reads.
    pub fn warnings(&self) -> &[Error] {
        &self.document().result.warnings
    }

    /// What the script printed when it last ran.
    pub fn output(&self) -> &str {
        &self.document().result.output
    }

    /// The text of one of the project's scripts, with any edits.
    pub fn script(&self, path: &str) -> Result<String> {
        Ok(self.document().files.get(&resolve("", path)?)?.source()?.text.clone())
    }

    /// Adds or replaces a file and runs the film again. The file is kept even if the film then has a mistake.
    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.end_preview();
        self.document().files.put(&resolve("", path)?, bytes)?;
        self.editor.refresh();
        self.editor.document.remember(false);
        self.error().cloned().map_or(Ok(()), Err)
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
        self.editor.document.set_size(width, height);
        Ok(())
    }

    /// Runs the film again as another version of itself. Each of `sets` is a symbol with a value as it would be typed,
    /// which wins over the script's `set`. Unless it `burns_subtitles`, they are left off the picture.
    pub fn set_version(&mut self, sets: &[(String, String)], burns_subtitles: bool) -> Result<()> {
        let mut overrides = Overrides::default();
        overrides.sets = sets.iter().map(|(name, value)| (symbol_name(name), value.clone())).collect();
        overrides.hides_subtitles = !burns_subtitles;
        if std::mem::replace(&mut self.editor.document.overrides, overrides.clone()) != overrides {
            self.editor.refresh();
        }
        self.error().cloned().map_or(Ok(()), Err)
    }

    /// The frame at which commands act.
    pub fn playhead(&self) -> u32 {
        self.editor.playhead
    }

    /// Moves the playhead, no further than the last frame.
    pub fn set_playhead(&mut self, frame: u32) {
        self.editor.set_playhead(frame);
    }

    /// Evaluates a frame, counted from 0, as a viewer should show it: with pending values, and as a line test if that
    /// is on.
    pub fn frame(&self, number: u32) -> Result<Frame> {
        Frame::of(self.film(), number, &self.editor.pending)
            .map(|frame| if self.editor.line_test { frame.line_test() } else { frame })
    }

    /// The words that could finish the last one of `line`.
    pub fn completions(&mut self, line: &str) -> Vec<String> {
        self.editor.console().complete(line).choices.into_iter().map(|choice| choice.text).collect()
    }

    /// Tries a number for a symbol, as the command `adjust` does, without running the script or any Scheme.
    pub fn adjust(&mut self, name: &str, value: f64) -> Result<()> {
        if !value.is_finite() {
            fail!("{} cannot be {value}; use a finite number", quoted(name));
        }
        self.editor.set_all_pending(vec![(name.into(), value.into())])
    }

    /// Moves the camera of the shot under the playhead. The change is pending until `commit`.
    pub fn steer(&mut self, steering: Steering) -> Result<()> {
        self.editor.steer(steering)
    }

    /// Takes back a preview.
    pub fn end_preview(&mut self) {
        self.editor.end_preview();
    }
}
