//! Output is made in a hidden folder beside its place and then renamed, so that it is there whole or not at all.

use std::fs::{
    File, {self},
};
use std::io::{
    ErrorKind, {self},
};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Result, disk};

const PREFIX: &str = ".flyby-draft-";
const LOCK: &str = "lock";
/// The name of the output inside the draft's folder.
pub const OUTPUT: &str = "output";

pub struct Draft {
    folder: TempDir,
    /// It is held for as long as the process lives, which tells a draft in use from one that a kill left behind.
    _lock: File,
    out: PathBuf,
}

/// Removes the drafts in a folder that no process holds any longer.
fn clear_abandoned(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

pub fn unwritable(out: &Path, cause: impl std::fmt::Display) -> String {
    format!("cannot write {}: {cause}", out.display())
}

impl Draft {
    pub fn of(out: &Path) -> Result<Self> {
        disk::refuse_source(out)?;
        let parent = out.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        clear_abandoned(parent);
        let make = || -> io::Result<Self> {
            let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
            // The lock gets its name only once it is held, so that no other run clears a draft that has just begun.
            let lock = File::create(folder.path().join("new"))?;
            lock.try_lock().ok();
            fs::rename(folder.path().join("new"), folder.path().join(LOCK))?;
            Ok(Self { folder, _lock: lock, out: out.into() })
        };
        Ok(make().map_err(|error| match error.kind() {
            ErrorKind::NotFound => unwritable(out, format!("there is no folder {}; make it first", parent.display())),
            kind => unwritable(out, kind),
        })?)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Puts the output in its place. Some file systems tell of a full disk only when it is flushed.
    pub fn finish(self) -> Result<()> {
        let output = self.folder().join(OUTPUT);
        let flushed = File::options().write(true).open(&output).and_then(|file| file.sync_all());
        Ok(flushed.and_then(|()| fs::rename(output, &self.out)).map_err(|error| unwritable(&self.out, error))?)
    }

    pub fn finish_with(self, bytes: &[u8]) -> Result<()> {
        fs::write(self.folder().join(OUTPUT), bytes).map_err(|error| unwritable(&self.out, error))?;
        self.finish()
    }
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    Draft::of(path)?.finish_with(bytes)
}

/// Like `save`, but a file that is there is replaced only if its name says that it is of the same kind.
pub fn save_as(ending: &str, path: &Path, bytes: &[u8]) -> Result<()> {
    if path.is_file() && path.extension().is_none_or(|own| !own.eq_ignore_ascii_case(ending)) {
        return Err(format!(
            "{} would be written over, and is no .{ending} file; give --out another name",
            path.display()
        )
        .into());
    }
    save(path, bytes)
}
