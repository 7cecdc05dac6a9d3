//! Projects on disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flyby::{Folder, Project};

use crate::{Result, report};

/// One byte more than a project's file may have, so that the core sees that it is too large.
const MOST_BYTES: u64 = (256 << 20) + 1;
/// Room for the largest project and its index.
const MOST_BUNDLE_BYTES: u64 = 1100 << 20;
const STANDARD_INPUT: &str = "<stdin>";

struct Disk {
    /// With no links in it.
    root: PathBuf,
    /// The first script, which the user chose and which may be anywhere.
    entry: (String, Vec<u8>),
}

fn read_all(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Folder for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path == self.entry.0 {
            return Ok(self.entry.1.clone());
        }
        let real = self.root.join(path).canonicalize()?;
        if !real.starts_with(&self.root) {
            return Err(io::Error::other("it is a link that leads out of the film's folder; copy the file there"));
        }
        match fs::metadata(&real)? {
            about if !about.is_file() => Err(io::Error::other("it is not a plain file; name one that is")),
            about if about.len() >= MOST_BYTES => Err(io::Error::other("it is larger than the limit of 256 MB")),
            _ => read_all(File::open(real)?),
        }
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
        let folder = script.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Disk { root: folder.canonicalize()?, entry })
    };
    let longer =
        ["fly", "txt", "fly.txt"].map(|ending| script.with_added_extension(ending)).into_iter().find(|it| it.is_file());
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

/// Writes beside the file and then renames, so that it is there whole or not at all.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    save_through(&path.with_extension(format!("{}.part", std::process::id())), path, bytes)
}

pub fn save_through(partial: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(partial, bytes).and_then(|()| fs::rename(partial, path)).map_err(|error| {
        fs::remove_file(partial).ok();
        format!("cannot write {}: {error}", path.display()).into()
    })
}
