//! The render log: which files of a folder were made from which passes.
//!
//! Each process appends to a file of its own. An entry vouches for bytes, not for a moment, so logs need no merging and
//! their order does not matter. It is written before its frame appears, so a kill never leaves a frame unaccounted for.

use std::collections::{HashMap, HashSet};
use std::fs::{
    File, TryLockError, {self},
};
use std::io::{
    Write, {self},
};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use flyby::Frame;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::options::{PictureOptions, Storage};

pub const FOLDER: &str = ".flyby";
const FORMAT: u32 = 1;

pub fn hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

/// The line that starts a run.
#[derive(Clone, Serialize, Deserialize)]
pub struct LoggedRun {
    format: u32,
    /// The path is relative to the folder of frames.
    pub film: PathBuf,
    /// The hash of its first script, by which a film is known after a move.
    pub script: String,
    pub look: PictureOptions,
    pub storage: Storage,
    /// The version of the renderers that made its frames. The first release did not write it.
    #[serde(default = "first_rendition")]
    pub rendition: u32,
    /// The adapter that it rendered on, if `look` asked for a graphics card.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapter: Option<String>,
    /// The log that it stands in.
    #[serde(skip)]
    pub log: PathBuf,
}

fn first_rendition() -> u32 {
    1
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LogEntry {
    pub file: String,
    pub passes: String,
    pub bytes: String,
}

impl LoggedRun {
    pub fn new(film: &Path, folder: &Path, look: &PictureOptions, storage: &Storage) -> io::Result<Self> {
        let (film, script) = if film == Path::new("-") {
            (film.into(), String::new())
        } else {
            let script = if film.is_dir() { film.join("film.fly") } else { film.into() }.canonicalize()?;
            (
                pathdiff::diff_paths(&script, folder.canonicalize()?).unwrap_or_else(|| script.clone()),
                hash(&fs::read(&script)?),
            )
        };
        let film = film.to_string_lossy().into_owned().into();
        Ok(Self {
            format: FORMAT,
            film,
            script,
            look: look.clone(),
            storage: storage.clone(),
            rendition: Frame::RENDITION,
            adapter: None,
            log: PathBuf::new(),
        })
    }

    pub fn is_of_same_film(&self, other: &Self) -> bool {
        self.film == other.film || self.script == other.script
    }

    /// Whether its frames would go with another's.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.look, &self.storage, self.rendition) == (&other.look, &other.storage, other.rendition)
    }

    /// The hash of all that decides a frame's file.
    pub fn recipe(&self, frame: &Frame) -> String {
        let passes = frame.hash_in_rendition(self.rendition);
        let back_end = if self.look.gpu { " gpu" } else { "" };
        hash(format!("{passes:x} {} {:?}{back_end}", self.storage.depth, self.storage.alpha).as_bytes())
    }
}

/// The log of one shard.
pub fn path(folder: &Path, prefix: &str, (shard, shards): (usize, usize)) -> PathBuf {
    folder.join(FOLDER).join(format!("{prefix}-{shard}-of-{shards}.jsonl"))
}

/// Whether a process is writing to a log.
pub fn is_live(log: &Path) -> bool {
    File::open(log).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Removes the halves of frames that killed renders left.
fn clear_abandoned(folder: &Path) {
    for path in fs::read_dir(folder.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_file()
            && path.extension().is_some_and(|ending| ending == "part")
            && !is_live(&path.with_extension("").with_extension("jsonl"))
        {
            fs::remove_file(path).ok();
        }
    }
}

/// Every run on a folder with its entries, the latest last.
pub fn read(folder: &Path) -> Result<Vec<(LoggedRun, Vec<LogEntry>)>> {
    let paths = fs::read_dir(folder.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl")).collect();
    paths.sort_by_cached_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
    let mut runs: Vec<(LoggedRun, Vec<LogEntry>)> = Vec::new();
    for path in paths {
        let bytes = fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        // A line that a kill cut short vouches for nothing.
        for line in bytes.split(|&byte| byte == b'\n') {
            if let Ok(entry) = serde_json::from_slice(line) {
                runs.last_mut().into_iter().zip([entry]).for_each(|((_, entries), entry)| entries.push(entry));
            } else if let Ok(run) = serde_json::from_slice::<LoggedRun>(line) {
                if run.format > FORMAT {
                    return Err(format!("{} is from a later Flyby; use that one", path.display()).into());
                }
                runs.push((LoggedRun { log: path.clone(), ..run }, Vec::new()));
            }
        }
    }
    Ok(runs)
}

/// What the entries say, for looking up.
#[derive(Default)]
pub struct Ledger {
    /// Hashes of passes, and of bytes that they gave.
    made: HashSet<(String, String)>,
    known: HashSet<String>,
    /// The last file that each hash of passes went to.
    files: HashMap<String, String>,
}

impl Ledger {
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a (LoggedRun, Vec<LogEntry>)>) -> Self {
        let mut ledger = Self::default();
        runs.into_iter().flat_map(|(_, entries)| entries).for_each(|entry| ledger.add(entry));
        ledger
    }

    pub fn add(&mut self, LogEntry { file, passes, bytes }: &LogEntry) {
        self.made.insert((passes.clone(), bytes.clone()));
        self.known.insert(bytes.clone());
        self.files.insert(passes.clone(), file.clone());
    }

    pub fn vouches(&self, passes: &str, bytes: &str) -> bool {
        self.made.contains(&(passes.into(), bytes.into()))
    }

    pub fn knows(&self, bytes: &str) -> bool {
        self.known.contains(bytes)
    }

    pub fn file_of(&self, passes: &str) -> Option<String> {
        self.files.get(passes).cloned()
    }
}

pub struct Writer {
    file: Mutex<File>,
    log: PathBuf,
}

impl Writer {
    pub fn open(folder: &Path, run: &LoggedRun, shard: (usize, usize)) -> io::Result<Self> {
        clear_abandoned(folder);
        let log = path(folder, &run.storage.prefix, shard);
        let mut file = File::options().append(true).create(true).open(&log)?;
        // A file system without locks is no reason to stop.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other(
                "another render is at work on it; wait for that, or give each its own --shard",
            ));
        }
        file.write_all(b"\n")?;
        let writer = Self { file: Mutex::new(file), log };
        writer.append(run).map(|()| writer)
    }

    /// Writes a frame beside the log and then renames it, so that it is there whole or not at all.
    pub fn save(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let partial = self.log.with_extension(format!("{}.part", rayon::current_thread_index().unwrap_or(0)));
        fs::write(&partial, bytes)
            .and_then(|()| fs::rename(&partial, path))
            .inspect_err(|_| drop(fs::remove_file(&partial)))
    }

    pub fn append(&self, line: &impl Serialize) -> io::Result<()> {
        let text = serde_json::to_string(line)? + "\n";
        self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(text.as_bytes())
    }
}
