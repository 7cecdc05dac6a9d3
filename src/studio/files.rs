//! Requests that give the project its files, or take them out.

use std::collections::HashMap;
use std::rc::Rc;

use flyby_base::asset::{AssetId, File, FileVersion, Shelved, refuse_if_large, resolve};
use flyby_base::{Error, Result, fail};
use flyby_formats::{bundle, guard};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::Studio;
use super::journal::Journal;
use super::outline::Tried;

/// A slice of a check does about this much work, so that a key that is typed meanwhile hardly waits.
const CHECK_SLICE_STEPS: u64 = 200;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum GivenFile {
    Held(ByteBuf),
    /// The host keeps it until a film reads it.
    Shelved {
        id: String,
        size: f64,
    },
}

/// A path and its new file. With none, the file is removed.
#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Change(String, Option<GivenFile>);

/// How the text is run after it has been written.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Running {
    Whole,
    /// The picture comes first, and the request `check` does the rest.
    Quickly,
    /// The text is what an earlier worker was stopped in.
    Never,
}

/// All that a new worker needs.
#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Opening {
    /// The journal of an earlier worker, if there was one.
    journal: Vec<Change>,
    /// The files of a project that has no journal yet.
    files: Vec<Change>,
    run: Running,
    tried: Vec<Tried>,
    /// The hash of each file that has made a reader fail, and what the reader said.
    refused: Vec<(String, String)>,
    /// A value that is tried holds in every shot that has its symbol, as a film in a page needs.
    adjusts_everywhere: bool,
}

impl Studio {
    pub(super) fn start(&mut self, opening: Opening) -> Result<()> {
        for (id, cause) in &opening.refused {
            guard::refuse(AssetId::from(&**id), cause);
        }
        self.project.editor.adjusts_everywhere = opening.adjusts_everywhere;
        if opening.journal.is_empty() {
            self.write(opening.files, false, opening.run)?;
        } else {
            self.read_journal(opening.journal)?;
            self.run(opening.run);
        }
        self.try_values(opening.tried);
        Ok(())
    }

    fn read_journal(&mut self, records: Vec<Change>) -> Result<()> {
        let mut records: HashMap<_, _> = records.into_iter().map(|Change(key, file)| (key, file)).collect();
        let (journal, history) = Journal::read(&mut |path, key| {
            let Some(file) = records.remove(key).flatten() else { fail!("the page has lost a version of {path}") };
            self.version(path, file)
        })?;
        self.journal = journal;
        self.project.editor.document.history = history;
        self.project.editor.document.recall();
        Ok(())
    }

    fn version(&self, path: &str, file: GivenFile) -> Result<FileVersion> {
        Ok(match file {
            GivenFile::Held(bytes) => {
                refuse_if_large(path, bytes.len() as u64)?;
                FileVersion::Held(File::new(path, bytes.into_vec()))
            }
            GivenFile::Shelved { id, size } => {
                let read_shelved = self.read_shelved.clone();
                let own_id = id.clone();
                let read = Box::new(move |count| read_shelved(&own_id, count));
                FileVersion::Shelved(Rc::new(Shelved { id, size: size as u64, read }))
            }
        })
    }

    /// Adds, replaces and removes files, without running anything. If one of them is refused, nothing changes.
    fn put(&mut self, changes: Vec<Change>) -> Result<Vec<(Rc<str>, Option<FileVersion>)>> {
        let mut versions = Vec::new();
        let mut given_paths = Vec::new();
        for Change(given_path, file) in changes {
            let path = resolve("", &given_path)?;
            let version = file.map(|file| self.version(&path, file)).transpose()?;
            versions.push((Rc::from(&*path), version));
            given_paths.push((path, given_path));
        }
        self.given_paths = given_paths.into_iter().collect();
        self.project.end_preview();
        let mut open = self.project.document().files.open.borrow_mut();
        for (path, version) in versions.iter().cloned() {
            match version {
                Some(version) => open.insert(path, version),
                None => open.remove(&path),
            };
        }
        Ok(versions)
    }

    /// A mistake in the film shows in the outline.
    fn run(&mut self, running: Running) {
        let editor = &mut self.project.editor;
        match running {
            Running::Whole => editor.refresh(),
            Running::Quickly => editor.refresh_quickly(),
            Running::Never => {
                editor.document.result.error =
                    Some(Error::new("the script was stopped before its end; edit it to run it again"));
                editor.revision += 1;
            }
        }
    }

    /// Changes files as one step of the history, or with `merge`, as part of the last step.
    pub(super) fn write(&mut self, changes: Vec<Change>, merge: bool, run: Running) -> Result<()> {
        self.put(changes)?;
        self.project.editor.document.remember(merge);
        self.run(run);
        Ok(())
    }

    /// Changes files as if they had always been so, which no undo takes back.
    pub(super) fn settle(&mut self, changes: Vec<Change>) -> Result<()> {
        let versions = self.put(changes)?;
        self.project.editor.document.history.put_throughout(&versions);
        self.run(Running::Whole);
        Ok(())
    }

    /// Goes on with the check that a quick run has left.
    pub(super) fn check(&mut self, to_end: bool) -> Result<()> {
        self.project.editor.go_on_checking(if to_end { u64::MAX } else { CHECK_SLICE_STEPS });
        Ok(())
    }

    /// Fails if a file of this size could not be read.
    pub(super) fn check_size(&self, path: String, size: f64) -> Result<()> {
        refuse_if_large(&path, size as u64)
    }

    pub(super) fn file(&self, path: String) -> Result<ByteBuf> {
        Ok(self.project.document().files.get(&path)?.bytes.to_vec().into())
    }

    pub(super) fn pack(&self) -> Result<ByteBuf> {
        self.project.pack().map(ByteBuf::from)
    }

    /// The files of a `.flyby`. This project is left alone.
    pub(super) fn unpack(&self, bytes: ByteBuf) -> Result<Vec<(String, ByteBuf)>> {
        Ok(bundle::unpack(&bytes)?.into_iter().map(|(path, contents)| (path, contents.into())).collect())
    }
}
