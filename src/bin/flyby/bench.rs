//! `flyby bench`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::options::Bench;
use crate::work::for_each_frame;
use crate::{Result, print};

/// A long film is sampled evenly at this many frames.
const MOST_FRAMES: usize = 48;
const LEAST_TIME: Duration = Duration::from_secs(1);

pub fn run(options: &Bench) -> Result<()> {
    let (project, frames, pool) = options.job.start()?;
    let count = frames.clone().count();
    let threads = pool.current_num_threads();
    let sample = frames.step_by(count.div_ceil(MOST_FRAMES));
    // Whole rounds of the threads, so that none stands idle for the last frame.
    let round: Vec<u32> = sample.clone().cycle().take(sample.count().max(8).next_multiple_of(threads)).collect();

    let renderer = options.job.look.renderer()?;
    let instructions = project.scheme_instructions();
    let render = || for_each_frame(&project, &round, &pool, |frame| Ok(black_box(renderer.render(&frame)).map(drop)?));
    render()?;
    let warm = renderer.gpu_counters();
    let started = Instant::now();
    let mut rendered = 0;
    while started.elapsed() < LEAST_TIME {
        render()?;
        rendered += round.len();
    }
    let ms_per_frame = (started.elapsed().as_secs_f64() * 1e6 / rendered as f64).round() / 1e3;

    let (width, height) = project.size();
    let mut figures = serde_json::json!({
        "ms_per_frame": ms_per_frame, "frames": rendered, "threads": threads, "width": width, "height": height,
        "scheme_instructions": project.scheme_instructions() - instructions,
    });
    let mut words =
        format!("{ms_per_frame} ms a frame at {width}x{height}, over {rendered} frames on {threads} threads\n");
    if let Some((warm, last)) = warm.zip(renderer.gpu_counters()) {
        let uploaded = (last.uploaded - warm.uploaded) / rendered as u64;
        let compiled = last.compiled - warm.compiled;
        figures["adapter"] = renderer.gpu_name().into();
        figures["uploaded_bytes_per_frame"] = uploaded.into();
        figures["pipelines_compiled"] = compiled.into();
        words += &format!("{} kB uploaded a frame, and {compiled} pipelines compiled\n", uploaded.div_ceil(1000));
    }
    print(&if options.json { format!("{figures}\n") } else { words })
}
