//! Shares frames among threads, and shows how far they have got.

use std::sync::mpsc::{
    RecvTimeoutError, {self},
};
use std::time::Duration;

use flyby::{Frame, Project, Renderer};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::ThreadPool;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::{Result, report};

/// Where there is no terminal to draw a bar on, a line is printed after this long, and then ever less often.
const FIRST_LINE: Duration = Duration::from_secs(5);

/// Shows how many frames `work` has done, and how far `renderer` is through the samples of those in hand.
pub fn with_progress<T>(frames: usize, renderer: &Renderer, work: impl FnOnce(&ProgressBar) -> Result<T>) -> Result<T> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames{msg}, {per_sec:1}, {eta} left")?;
    let bar = &ProgressBar::new(frames as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut next_line = FIRST_LINE;
            while ended.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                let samples = match renderer.samples_in_hand() {
                    (_, 0) => String::new(),
                    (done, all) => format!(", {done}/{all} samples"),
                };
                if bar.is_hidden() && bar.elapsed() > next_line {
                    report(format_args!("{}/{} frames{samples}", bar.position(), bar.length().unwrap_or(0)));
                    next_line += next_line.min(Duration::from_secs(60));
                }
                bar.set_message(samples);
            }
        });
        let result = work(bar);
        drop(working);
        result
    })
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
            let job = job?;
            let (sender, receiver) = mpsc::channel();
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
