//! Renders the frames that a folder lacks.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;
use std::{fs, io};

use flyby::{Image, binary_order};

use crate::claim::{Claim, listed};
use crate::log::{LogEntry, hash};
use crate::options::{Render, Storage};
use crate::work::{counted, for_each_frame, with_progress};
use crate::{Result, disk, report};

/// Copies a frame that was changed by hand to a name that is free, and returns that.
fn keep_aside(folder: &Path, file: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let aside = folder.join("retouched");
    fs::create_dir_all(&aside)?;
    let numbered = (2..).map(|count| aside.join(file).with_extension(format!("{count}.png")));
    let path = [aside.join(file)].into_iter().chain(numbered).find(|path| !path.exists()).unwrap_or_default();
    fs::write(&path, bytes).map(|()| path)
}

pub fn warn_of_leftovers(folder: &Path, storage: &Storage, frames: u32) -> Result<()> {
    let count = listed(folder, storage)?.iter().filter(|name| storage.frame(name) >= Some(frames)).count();
    if count > 0 {
        let folder = folder.display();
        report(format_args!(
            "warning: {folder} also holds {} past this film's end, from an earlier render",
            counted(count)
        ));
    }
    Ok(())
}

pub fn render(options: &Render) -> Result<()> {
    let Render { job, out, storage, .. } = options;
    let shard = options.shard.unwrap_or((1, 1));
    let (project, range, pool) = job.start()?;
    let mut frames = binary_order(range.clone());
    frames.retain(|frame| (frame - range.start()) as usize % shard.1 == shard.0 - 1);
    frames.iter().try_for_each(|frame| disk::refuse_source(&out.join(storage.name(*frame))))?;

    let renderer = job.look.renderer()?;
    let mut claim = Claim::of(job, out, storage, options.overwrite)?;
    claim.run.adapter = renderer.gpu_name();
    if !options.overwrite {
        claim.refuse_mixture(&range, project.frames(), shard)?;
    }
    let run = claim.run.clone();
    let (writer, ledger) = claim.start(shard)?;
    let ledger = Mutex::new(ledger);
    let ledger = || ledger.lock().unwrap_or_else(PoisonError::into_inner);
    let unwritable = |error| format!("cannot write to {}: {error}", out.display());

    let started = Instant::now();
    let kept = AtomicUsize::new(0);
    with_progress(frames.len(), &renderer, |bar| {
        for_each_frame(&project, &frames, &pool, |frame| {
            let file = storage.name(frame.number());
            let passes = run.recipe(&frame);
            let is_done = |bytes: &Vec<u8>| !options.redo && ledger().vouches(&passes, &hash(bytes));
            let old = fs::read(out.join(&file)).ok();
            if old.as_ref().is_some_and(is_done) {
                kept.fetch_add(1, Ordering::Relaxed);
                bar.dec_length(1);
                return Ok(());
            }
            let twin = ledger().file_of(&passes).filter(|name| storage.frame(name).is_some());
            let twin = twin.and_then(|name| fs::read(out.join(name)).ok()).filter(is_done);
            let png = twin.map_or_else(|| renderer.png(&frame, storage.png()), Ok)?;

            // It is read again, since it may have been retouched while this frame was rendered.
            let old = fs::read(out.join(&file)).unwrap_or_default();
            let is_known = ledger().knows(&hash(&old));
            if old != png && !is_known && Image::from_png(&old).is_ok() {
                let aside = keep_aside(out, &file, &old).map_err(unwritable)?;
                bar.suspend(|| {
                    report(format_args!("warning: {file} was changed by hand; it is kept as {}", aside.display()));
                });
            }
            let entry = LogEntry { bytes: hash(&png), file, passes };
            writer.append(&entry).map_err(unwritable)?;
            if old != png || options.redo {
                writer.save(&out.join(&entry.file), &png).map_err(unwritable)?;
            }
            ledger().add(&entry);
            bar.inc(1);
            Ok(())
        })
    })?;

    let kept = kept.into_inner();
    let seconds = started.elapsed().as_secs_f64();
    report(format_args!(
        "{} in {}: {} rendered, {kept} up to date, {seconds:.1} s",
        counted(frames.len()),
        out.display(),
        frames.len() - kept
    ));
    warn_of_leftovers(out, storage, project.frames())
}
