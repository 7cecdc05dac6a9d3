//! Makes sure that a folder of frames is this film's to write to, and that the frames in it will go together.

use std::collections::HashSet;
use std::fs::{
    File, {self},
};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::log::{
    Ledger, LogEntry, LoggedRun, Writer, hash, {self},
};
use crate::options::{Job, Storage};
use crate::work::counted;

/// The names of the frames in a folder.
pub fn listed(folder: &Path, storage: &Storage) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    Ok(names.filter(|name| storage.frame(name).is_some()).collect())
}

pub struct Claim {
    folder: PathBuf,
    pub run: LoggedRun,
    /// The earlier runs with the same prefix, the latest last.
    runs: Vec<(LoggedRun, Vec<LogEntry>)>,
    /// The frames that are not this film's.
    taken: Vec<String>,
    /// Renders that start together claim the folder in turn, so that each sees the other's run.
    _turn: File,
}

impl Claim {
    /// Makes the folder. Frames in it that are not this film's are an error, without `overwrite`.
    pub fn of(job: &Job, folder: &Path, storage: &Storage, overwrite: bool) -> Result<Self> {
        fs::create_dir_all(folder).map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
        let turn = fs::create_dir_all(folder.join(log::FOLDER))
            .and_then(|()| File::create(folder.join(log::FOLDER).join("claim.lock")));
        let turn = turn.map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
        // A file system without locks is no reason to stop.
        turn.lock().ok();
        let run = LoggedRun::new(&job.film, folder, &job.look, storage)?;

        // They are listed before the log is read, since another shard logs a frame before it appears.
        let mut taken = listed(folder, storage)?;
        let mut runs = log::read(folder)?;
        runs.retain(|(other, _)| other.storage.prefix == storage.prefix);
        let (own, others): (Vec<_>, Vec<_>) = runs.iter().partition(|(other, _)| other.is_of_same_film(&run));
        let logged: HashSet<&String> = own.iter().flat_map(|(_, entries)| entries).map(|entry| &entry.file).collect();
        let ours = Ledger::of(own.iter().copied());
        let theirs = Ledger::of(others.iter().copied());
        let is_theirs = |name: &String| {
            fs::read(folder.join(name))
                .map(|bytes| hash(&bytes))
                .is_ok_and(|digest| theirs.knows(&digest) && !ours.knows(&digest))
        };
        taken.retain(|name| !logged.contains(name) || (!others.is_empty() && is_theirs(name)));
        if !taken.is_empty() && !overwrite {
            let whose = others.last().map_or("that this film's log does not know".into(), |(other, _)| {
                format!("of another film, {}", other.film.display())
            });
            let advice = "choose another folder or --prefix, or render with --overwrite";
            return Err(format!("{} holds {} {whose}; {advice}", folder.display(), counted(taken.len())).into());
        }

        let claim = Self { folder: folder.into(), run, runs, taken, _turn: turn };
        claim.refuse_rivals().map(|()| claim)
    }

    fn last_run_in(&self, log: &Path) -> Option<&LoggedRun> {
        self.runs.iter().map(|(run, _)| run).rfind(|run| run.log == log)
    }

    /// Fails if a render of another film, or with other options, is at work on the folder.
    fn refuse_rivals(&self) -> Result<()> {
        let logs: HashSet<&Path> = self.runs.iter().map(|(run, _)| &*run.log).collect();
        let mut live = logs.into_iter().filter(|log| log::is_live(log)).filter_map(|log| self.last_run_in(log));
        match live.find(|other| !other.is_of_same_film(&self.run) || !other.is_like(&self.run)) {
            Some(other) => Err(format!(
                "a render of {} is at work on {}; wait for that, or choose another folder or --prefix",
                if other.is_like(&self.run) { "another film" } else { "another size or kind" },
                self.folder.display()
            )
            .into()),
            None => Ok(()),
        }
    }

    /// Fails if this part of a film of so many frames would not go with the rest of the folder.
    pub fn refuse_mixture(&self, range: &RangeInclusive<u32>, frames: u32, shard: (usize, usize)) -> Result<()> {
        let storage = &self.run.storage;
        let Some((last, _)) = self.runs.last().filter(|(last, _)| !last.is_like(&self.run)) else { return Ok(()) };
        let mut others = listed(&self.folder, storage)?.into_iter().filter_map(|name| storage.frame(&name));
        // One machine that lacks the flag must not put all that the others have made out of date.
        let switches_alone = shard.1 > 1 && last.look.gpu != self.run.look.gpu;
        let leaves_others = others.any(|frame| frame < frames && (switches_alone || !range.contains(&frame)));

        // A shard may start a new round, but not join one that its fellows have begun with other options.
        let log = |index: usize| log::path(&self.folder, &storage.prefix, (index, shard.1));
        let is_fellow = (1..=shard.1).any(|index| index != shard.0 && log(index) == last.log);
        let has_done_its_part = self.last_run_in(&log(shard.0)).is_some_and(|own| own.is_like(last));
        if leaves_others || (is_fellow && !has_done_its_part) {
            let (how, advice) = match (last.rendition == self.run.rendition, last.look.gpu, self.run.look.gpu) {
                (false, ..) => ("by another version of Flyby", "render the whole film"),
                (_, true, false) => ("on a graphics card", "add --gpu, render the whole film"),
                (_, false, true) => ("on the processor", "leave out --gpu, render the whole film"),
                _ => ("with other options", "give the same options, render the whole film"),
            };
            let folder = self.folder.display();
            return Err(
                format!("the other frames in {folder} were rendered {how}; {advice}, or add --overwrite").into()
            );
        }
        Ok(())
    }

    /// Logs the run, and the frames that it takes over. Returns its log, and all that is known of the folder's files.
    pub fn start(self, shard: (usize, usize)) -> Result<(Writer, Ledger)> {
        let unwritable = |error| format!("cannot write to {}: {error}", self.folder.display());
        let writer = Writer::open(&self.folder, &self.run, shard).map_err(unwritable)?;
        let mut ledger = Ledger::of(&self.runs);
        for file in self.taken {
            let bytes = hash(&fs::read(self.folder.join(&file)).unwrap_or_default());
            let entry = LogEntry { file, passes: String::new(), bytes };
            writer.append(&entry).map_err(unwritable)?;
            ledger.add(&entry);
        }
        Ok((writer, ledger))
    }
}
