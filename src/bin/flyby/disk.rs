//! Projects on disk.

use std::collections::BTreeSet;
use std::fs::{
    File, {self},
};
use std::io::{
    Read, {self},
};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flyby::{Folder, Project};

use crate::{Result, report};

/// One byte more than a project's file may have, so that the core sees that it is too large.
const MOST_BYTES: u64 = (256 << 20) + 1;
/// Room for the largest project and its index.
const MOST_BUNDLE_BYTES: u64 = 1100 << 20;
const STANDARD_INPUT: &str = "<stdin>";

/// Every file that has been read for the film, with no links in its path.
fn sources() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static SOURCES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    SOURCES.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Disk {
    /// This path has no links in it.
    root: PathBuf,
    /// The first script, which the user chose and which may be anywhere.
    entry: (String, Vec<u8>),
}

fn read_all(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Disk {
    /// A plain file inside the folder, and its size.
    fn open(&self, path: &str) -> io::Result<(File, u64)> {
        let real = self.root.join(path).canonicalize()?;
        if !real.starts_with(&self.root) {
            return Err(io::Error::other("it is a link that leads out of the film's folder; copy the file there"));
        }
        let about = fs::metadata(&real)?;
        if !about.is_file() {
            return Err(io::Error::other("it is not a plain file; name one that is"));
        }
        sources().insert(real.clone());
        Ok((File::open(real)?, about.len()))
    }
}

impl Folder for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        Ok(self.read_start(path, u64::MAX)?.0.to_vec())
    }

    fn read_start(&self, path: &str, count: u64) -> io::Result<(Arc<[u8]>, u64)> {
        if path == self.entry.0 {
            return Ok((self.entry.1[..].into(), self.entry.1.len() as u64));
        }
        let (mut file, size) = self.open(path)?;
        let mut bytes: Arc<[u8]> = std::iter::repeat_n(0, size.min(count) as usize).collect();
        file.read_exact(Arc::make_mut(&mut bytes))?;
        Ok((bytes, size))
    }

    fn neighbours(&self, path: &str) -> Vec<String> {
        let folder = path.rfind('/').map_or("", |at| &path[..=at]);
        let inside = self.root.join(folder).canonicalize().ok().filter(|real| real.starts_with(&self.root));
        let entries = inside.and_then(|real| fs::read_dir(real).ok()).into_iter().flatten().flatten();
        entries.take(10_000).map(|entry| format!("{folder}{}", entry.file_name().to_string_lossy())).collect()
    }
}

/// The project, whether or not its script has a mistake.
pub fn load(film: &Path) -> Result<Project> {
    if film.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("flyby")) && !film.is_dir() {
        let mut bytes = Vec::new();
        let read = File::open(film).and_then(|file| file.take(MOST_BUNDLE_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| format!("cannot read {}: {error}", film.display()))?;
        return Project::unpack(&bytes).map_err(|error| format!("{} cannot be opened: {error}", film.display()).into());
    }
    let script = if film.is_dir() { film.join("film.fly") } else { film.to_owned() };
    let (folder, entry) = around(&script)?;
    Ok(Project::new(folder, &entry))
}

/// The folder that a file is in, and its name there.
pub fn around(script: &Path) -> Result<(impl Folder + 'static, String)> {
    let read = || -> io::Result<Disk> {
        let entry = match script.file_name() {
            Some(name) if script != Path::new("-") => {
                (name.to_string_lossy().into_owned(), read_all(File::open(script)?)?)
            }
            _ => (STANDARD_INPUT.into(), read_all(io::stdin())?),
        };
        sources().extend(script.canonicalize());
        let folder = script.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Disk { root: folder.canonicalize()?, entry })
    };
    let longer = ["fly", "txt", "fly.txt"]
        .map(|ending| script.with_added_extension(ending))
        .into_iter()
        .find(|named| named.is_file());
    let hint = longer.map_or(String::new(), |path| format!("; did you mean {}?", path.display()));
    let disk = read().map_err(|error| format!("cannot read {}: {error}{hint}", script.display()))?;
    let entry = disk.entry.0.clone();
    Ok((disk, entry))
}

/// Shows the project's warnings, or fails with its mistake.
pub fn checked(project: Project) -> Result<Project> {
    if let Some(error) = project.error() {
        return Err(error.clone().into());
    }
    for warning in project.warnings() {
        let place = warning.place().map_or(String::new(), |(file, line, column)| format!("{file}:{line}:{column}: "));
        report(format_args!("{place}warning: {}", warning.message()));
    }
    Ok(project)
}

pub fn open(film: &Path) -> Result<Project> {
    checked(load(film)?)
}

/// A film with some symbols set from outside. Its mistake is left for `checked` to tell.
pub fn load_version(film: &Path, sets: &[(String, String)], burns_subtitles: bool) -> Result<Project> {
    let mut project = load(film)?;
    project.set_version(sets, burns_subtitles).ok();
    Ok(project)
}

/// Fails if a file is one that the film was read from.
pub fn refuse_source(out: &Path) -> Result<()> {
    if out.canonicalize().is_ok_and(|real| sources().contains(&real)) {
        return Err(format!(
            "{} would be written over, and the film is made from it; give --out another name",
            out.display()
        )
        .into());
    }
    Ok(())
}
