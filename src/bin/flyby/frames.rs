//! A folder of frames: rendering what it lacks, verifying it, and assembling it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use flyby::{Frame, Image, Project, Renderer, binary_order};
use rayon::ThreadPool;

use crate::disk::save_through;
use crate::log::{self, Entry, Ledger, Run, Writer, hash};
use crate::options::{Job, Render, Rendered, Storage};
use crate::video::{Format, Video};
use crate::work::{counted, for_each_frame, progress};
use crate::{Result, print, report};

/// Of all that decides a frame's file.
fn recipe(frame: &Frame, storage: &Storage) -> String {
    hash(format!("{:x} {} {:?}", frame.hash(), storage.depth, storage.alpha).as_bytes())
}

fn listed(folder: &Path, storage: &Storage) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    Ok(names.filter(|name| storage.frame(name).is_some()).collect())
}

/// Makes the folder, and finds the frames in it that are not this film's. Those are an error, without `overwrite`.
pub fn claim(job: &Job, folder: &Path, storage: &Storage, overwrite: bool) -> Result<(Run, Ledger, Vec<String>)> {
    fs::create_dir_all(folder).map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
    let run = Run::new(&job.film, folder, &job.look, storage)?;
    // Listed before the log is read, since another shard logs a frame before it appears.
    let (mut names, runs) = (listed(folder, storage)?, log::read(folder)?);
    let (own, others): (Vec<_>, Vec<_>) =
        runs.iter().filter(|it| it.0.storage.prefix == storage.prefix).partition(|it| it.0.is_of_same_film(&run));
    let logged: HashSet<&String> = own.iter().flat_map(|it| &it.1).map(|entry| &entry.file).collect();
    let (ours, theirs) = (Ledger::of(own.iter().copied()), Ledger::of(others.iter().copied()));
    let is_theirs = |name: &String| {
        fs::read(folder.join(name)).map(|it| hash(&it)).is_ok_and(|it| theirs.knows(&it) && !ours.knows(&it))
    };
    names.retain(|name| !logged.contains(name) || (!others.is_empty() && is_theirs(name)));
    if !names.is_empty() && !overwrite {
        let whose = others.last().map_or("that this film's log does not know".into(), |it| {
            format!("of another film, {}", it.0.film.display())
        });
        return Err(format!(
            "{} holds {} {whose}; choose another folder or --prefix, or render with --overwrite",
            folder.display(),
            counted(names.len())
        )
        .into());
    }
    Ok((run, Ledger::of(&runs), names))
}

/// A part of the film at another size or depth would leave a folder whose frames do not go together.
fn refuse_mixture(folder: &Path, run: &Run, range: &RangeInclusive<u32>, frames: u32) -> Result<()> {
    let (runs, storage) = (log::read(folder)?, &run.storage);
    let last = runs.iter().rfind(|it| it.0.storage.prefix == storage.prefix);
    let differs = last.is_some_and(|(last, _)| (&last.look, &last.storage) != (&run.look, storage));
    let mut others = listed(folder, storage)?.into_iter().filter_map(|name| storage.frame(&name));
    if differs && others.any(|frame| frame < frames && !range.contains(&frame)) {
        let advice = "give the same options, render the whole film, or add --overwrite";
        return Err(
            format!("the other frames in {} were rendered with other options; {advice}", folder.display()).into()
        );
    }
    Ok(())
}

pub fn render(options: &Render) -> Result<()> {
    let (Render { job, out, storage, .. }, shard) = (options, options.shard.unwrap_or((1, 1)));
    let (project, range, pool) = job.start()?;
    let mut frames = binary_order(range.clone());
    frames.retain(|frame| (frame - range.start()) as usize % shard.1 == shard.0 - 1);

    let (run, ledger, taken) = claim(job, out, storage, options.overwrite)?;
    if !options.overwrite {
        refuse_mixture(out, &run, &range, project.frames())?;
    }
    let unwritable = |error| format!("cannot write to {}: {error}", out.display());
    let writer = Writer::open(out, &run, shard).map_err(unwritable)?;
    for file in taken {
        let bytes = hash(&fs::read(out.join(&file)).unwrap_or_default());
        writer.append(&Entry { file, passes: String::new(), bytes }).map_err(unwritable)?;
    }

    let ledger = Mutex::new(if options.redo { Ledger::default() } else { ledger });
    let ledger = || ledger.lock().unwrap_or_else(PoisonError::into_inner);
    let (renderer, started, bar, kept) =
        (Renderer::new(), Instant::now(), progress(frames.len())?, AtomicUsize::new(0));
    for_each_frame(&project, &frames, &pool, |frame| {
        let (file, passes) = (storage.name(frame.number()), recipe(&frame, storage));
        let sound = |name: &String| {
            fs::read(out.join(name))
                .ok()
                .map(|it| (hash(&it), it))
                .filter(|it| ledger().vouches(&passes, &it.0))
                .map(|it| it.1)
        };
        if sound(&file).is_some() {
            kept.fetch_add(1, Ordering::Relaxed);
            bar.dec_length(1);
            return Ok(());
        }
        let twin = ledger().file_of(&passes).filter(|name| storage.frame(name).is_some());
        let png = twin.as_ref().and_then(sound).map_or_else(|| renderer.png(&frame, storage.png()), Ok)?;
        let entry = Entry { bytes: hash(&png), file, passes };
        writer.append(&entry).map_err(unwritable)?;
        let partial = writer.stem.with_added_extension(format!("{}.part", rayon::current_thread_index().unwrap_or(0)));
        save_through(&partial, &out.join(&entry.file), &png)?;
        ledger().add(&entry);
        bar.inc(1);
        Ok(())
    })?;
    drop(bar);

    let (kept, seconds) = (kept.into_inner(), started.elapsed().as_secs_f64());
    report(format_args!(
        "{} in {}: {} rendered, {kept} up to date, {seconds:.1} s",
        counted(frames.len()),
        out.display(),
        frames.len() - kept
    ));
    let stale = listed(out, storage)?.iter().filter(|name| storage.frame(name) >= Some(project.frames())).count();
    if stale > 0 {
        report(format_args!(
            "warning: {} also holds {} past this film's end, from an earlier render",
            out.display(),
            counted(stale)
        ));
    }
    Ok(())
}

/// A rendered folder, compared with its film as that now stands.
struct Survey {
    project: Project,
    frames: RangeInclusive<u32>,
    pool: ThreadPool,
    storage: Storage,
    faults: BTreeMap<u32, &'static str>,
}

fn survey(Rendered { dir, prefix, part }: &Rendered) -> Result<Survey> {
    let runs = log::read(dir)?;
    let Some((run, _)) = runs.iter().rfind(|it| prefix.as_ref().is_none_or(|prefix| *prefix == it.0.storage.prefix))
    else {
        return Err(
            format!("{} has no render log; name a folder that flyby render wrote frames to", dir.display()).into()
        );
    };
    if run.film == Path::new("-") {
        return Err("these frames came from standard input; render them again from a file".into());
    }
    if !dir.join(&run.film).exists() {
        let (dir, film) = (dir.display(), run.film.display());
        return Err(format!("the film of these frames is no longer at {film}, seen from {dir}; run flyby render on it and {dir} again, which keeps what is done").into());
    }
    let (project, frames, pool) =
        Job { film: dir.join(&run.film), part: part.clone(), look: run.look.clone() }.start()?;
    let (ledger, faults) = (Ledger::of(&runs), Mutex::new(BTreeMap::new()));
    for_each_frame(&project, &frames.clone().collect::<Vec<_>>(), &pool, |frame| {
        let fault = match fs::read(dir.join(run.storage.name(frame.number()))).map(|it| hash(&it)) {
            Ok(bytes) if ledger.vouches(&recipe(&frame, &run.storage), &bytes) => return Ok(()),
            Ok(bytes) if ledger.knows(&bytes) => "out of date",
            Ok(_) => "damaged",
            Err(_) => "missing",
        };
        faults.lock().unwrap_or_else(PoisonError::into_inner).insert(frame.number(), fault);
        Ok(())
    })?;
    Ok(Survey { project, frames, pool, storage: run.storage.clone(), faults: faults.into_inner()? })
}

pub fn verify(rendered: &Rendered) -> Result<()> {
    let (Survey { frames, faults, .. }, dir) = (survey(rendered)?, rendered.dir.display());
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
    let (format, dir) = (Format::of(out)?, &rendered.dir);
    let Survey { project, frames, pool, storage, faults } = survey(rendered)?;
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
    Video { project: &project, frames, format, out }.encode(&pool, |number| {
        let path = dir.join(storage.name(sound[sound.partition_point(|&it| it <= number).saturating_sub(1)]));
        Ok(move || {
            Ok(Image::from_png(&fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)?)
        })
    })
}
