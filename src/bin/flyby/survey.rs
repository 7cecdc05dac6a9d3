//! Compares a rendered folder with its film, to verify it or to assemble it.

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use flyby::{Image, Project, Renderer};
use rayon::ThreadPool;

use crate::frames::warn_of_leftovers;
use crate::log::{
    Ledger, hash, {self},
};
use crate::options::{Job, Rendered, Storage};
use crate::video::{Format, Video};
use crate::work::{counted, for_each_frame};
use crate::{Result, print, report};

const RETOUCHED: &str = "changed by hand";

/// A rendered folder, compared with its film as that now stands.
struct Survey {
    project: Project,
    frames: RangeInclusive<u32>,
    pool: ThreadPool,
    storage: Storage,
    has_subtitle_files: bool,
    faults: BTreeMap<u32, &'static str>,
}

fn survey(Rendered { dir, prefix, part }: &Rendered) -> Result<Survey> {
    let runs = log::read(dir)?;
    let Some((run, _)) = runs.iter().rfind(|run| prefix.as_ref().is_none_or(|prefix| *prefix == run.0.storage.prefix))
    else {
        return Err(
            format!("{} has no render log; name a folder that flyby render wrote frames to", dir.display()).into()
        );
    };
    if run.film == Path::new("-") {
        return Err("these frames came from standard input; render them again from a file".into());
    }
    if !dir.join(&run.film).exists() {
        let dir = dir.display();
        let film = run.film.display();
        return Err(format!("the film of these frames is no longer at {film}, seen from {dir}; run flyby render on it and {dir} again, which keeps what is done").into());
    }
    let (project, frames, pool) =
        Job { film: dir.join(&run.film), part: part.clone(), look: run.look.clone() }.start()?;
    let ledger = Ledger::of(&runs);
    // Where an earlier Flyby's passes cannot be worked out again, a frame is known by the script that it was made from.
    let script = hash(&fs::read(dir.join(&run.film)).unwrap_or_default());
    let of_script = Ledger::of(runs.iter().filter(|(other, _)| other.script == script && other.is_like(run)));
    let faults = Mutex::new(BTreeMap::new());
    let size = project.size();
    for_each_frame(&project, &frames.clone().collect::<Vec<_>>(), &pool, |frame| {
        let fault = match fs::read(dir.join(run.storage.name(frame.number()))).map(|file| (hash(&file), file)) {
            Ok((bytes, _)) if ledger.vouches(&run.recipe(&frame), &bytes) => return Ok(()),
            Ok((bytes, _)) if !frame.has_hash_in_rendition(run.rendition) && of_script.knows(&bytes) => return Ok(()),
            Ok((bytes, _)) if ledger.knows(&bytes) => "out of date",
            Ok((_, file)) if Image::from_png(&file).is_ok_and(|image| image.size() == size) => RETOUCHED,
            Ok(_) => "damaged",
            Err(_) => "missing",
        };
        faults.lock().unwrap_or_else(PoisonError::into_inner).insert(frame.number(), fault);
        Ok(())
    })?;
    Ok(Survey {
        project,
        frames,
        pool,
        storage: run.storage.clone(),
        has_subtitle_files: run.look.writes_subtitles(),
        faults: faults.into_inner()?,
    })
}

pub fn verify(rendered: &Rendered) -> Result<()> {
    let Survey { project, frames, storage, faults, .. } = survey(rendered)?;
    let dir = rendered.dir.display();
    warn_of_leftovers(&rendered.dir, &storage, project.frames())?;
    for stretch in Vec::from_iter(&faults).chunk_by(|a, b| a.0 + 1 == *b.0 && a.1 == b.1) {
        match stretch {
            [(first, fault), .., (last, _)] => print(&format!("frames {first}..{last} {fault}\n"))?,
            _ => print(&format!("frame {} {}\n", stretch[0].0, stretch[0].1))?,
        }
    }
    if !faults.is_empty() {
        return Err(format!(
            "{dir} lacks {} of {}; render to it again, and only those are made",
            faults.len(),
            counted(frames.count())
        )
        .into());
    }
    report(format_args!("{} in {dir}, all up to date", counted(frames.count())));
    Ok(())
}

pub fn assemble(rendered: &Rendered, out: &Path) -> Result<()> {
    let format = Format::of(out)?;
    let dir = &rendered.dir;
    let Survey { project, frames, pool, storage, mut faults, has_subtitle_files } = survey(rendered)?;
    let retouched = faults.extract_if(.., |_, fault| *fault == RETOUCHED).count();
    if retouched > 0 {
        report(format_args!("the video has {} as {RETOUCHED}", counted(retouched)));
    }
    let sound: Vec<u32> = frames.clone().filter(|frame| !faults.contains_key(frame)).collect();
    if sound.is_empty() {
        return Err(format!(
            "{} has no finished frame of the film as it now stands; render to it first",
            dir.display()
        )
        .into());
    }
    if !faults.is_empty() {
        report(format_args!(
            "warning: this is a draft; it holds the frame before in place of {} missing, damaged or out of date",
            counted(faults.len())
        ));
    }
    Video { project: &project, frames, format, out, has_subtitle_files }.encode(&pool, &Renderer::new(), |number| {
        let path = dir.join(storage.name(sound[sound.partition_point(|&known| known <= number).saturating_sub(1)]));
        Ok(move || {
            Ok(Image::from_png(&fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)?)
        })
    })
}
