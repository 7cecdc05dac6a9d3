//! `flyby render`.

use std::fs;
use std::sync::mpsc;
use std::time::Instant;

use flyby::{Frame, Project, Renderer};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPool;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::disk::save;
use crate::options::Render;
use crate::{Result, report};

pub fn run(options: &Render) -> Result<()> {
    let (project, frames, pool) = options.job.start()?;
    let (shard, shards) = options.shard.unwrap_or((1, 1));
    let frames: Vec<u32> = frames.skip(shard - 1).step_by(shards).collect();
    let out = &options.out;
    if !out.is_dir()
        && out.extension().is_some_and(|ending| {
            ["mp4", "webm", "mov", "gif", "png", "zip"].iter().any(|it| ending.eq_ignore_ascii_case(it))
        })
    {
        return Err(format!(
            "--out names a folder for PNG frames, and {} looks like a file; try --out frames",
            out.display()
        )
        .into());
    }
    fs::create_dir_all(out).map_err(|error| format!("cannot make the folder {}: {error}", out.display()))?;

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")?;
    let progress = ProgressBar::new(frames.len() as u64).with_style(style);
    let (renderer, started) = (Renderer::new(), Instant::now());
    let result = for_each_frame(&project, &frames, &pool, |frame| {
        save(&out.join(format!("frame{:05}.png", frame.number())), &renderer.render(&frame)?.to_png())?;
        progress.inc(1);
        Ok(())
    });
    progress.finish_and_clear();
    result?;

    let (count, seconds) = (frames.len(), started.elapsed().as_secs_f64());
    report(format_args!("{count} frame{} in {}, {seconds:.1} s", if count == 1 { "" } else { "s" }, out.display()));
    let number = |name: &str| name.strip_prefix("frame")?.strip_suffix(".png")?.parse::<u32>().ok();
    let files = fs::read_dir(out)?.flatten().filter_map(|entry| number(entry.file_name().to_str()?));
    match files.filter(|&number| number >= project.frames()).count() {
        0 => {}
        stale => report(format_args!(
            "warning: {} also holds {stale} frames past this film's end, from an earlier render",
            out.display()
        )),
    }
    Ok(())
}

/// Evaluates frames on this thread while the pool works on them.
pub fn for_each_frame(
    project: &Project,
    frames: &[u32],
    pool: &ThreadPool,
    work: impl Fn(Frame) -> Result<()> + Sync,
) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel(2 * pool.current_num_threads());
    std::thread::scope(|scope| {
        let workers = scope.spawn(|| pool.install(|| receiver.into_iter().par_bridge().try_for_each(&work)));
        // Moved in here, so that an early return closes the channel and lets the workers finish.
        let sender = sender;
        for &number in frames {
            // The receiver is gone when a worker has failed.
            if sender.send(project.frame(number)?).is_err() {
                break;
            }
        }
        drop(sender);
        workers.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
