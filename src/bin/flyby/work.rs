//! Shares frames among threads, and shows how far they have got.

use std::sync::mpsc;

use flyby::{Frame, Project};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::ThreadPool;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::Result;

pub fn progress(frames: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {per_sec:1}, {eta} left")?;
    Ok(ProgressBar::new(frames as u64).with_style(style).with_finish(ProgressFinish::AndClear))
}

pub fn counted(frames: usize) -> String {
    format!("{frames} frame{}", if frames == 1 { "" } else { "s" })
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

/// Starts each job on the pool, a few ahead of `take`, which gets their results in order.
pub fn in_order<T: Send, Job: FnOnce() -> Result<T> + Send>(
    pool: &ThreadPool,
    jobs: impl Iterator<Item = Result<Job>>,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    pool.in_place_scope_fifo(|scope| {
        let mut waiting = std::collections::VecDeque::new();
        for job in jobs {
            let (job, (sender, receiver)) = (job?, mpsc::channel());
            scope.spawn_fifo(move |_| drop(sender.send(job())));
            waiting.push_back(receiver);
            if let Some(first) = (waiting.len() > 2 * pool.current_num_threads()).then(|| waiting.pop_front()).flatten()
            {
                take(first.recv()??)?;
            }
        }
        waiting.into_iter().try_for_each(|receiver| take(receiver.recv()??))
    })
}
