//! The command line's grammar.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

/// Renders and inspects Flyby films.
///
/// FILM is a script, a .flyby file, a folder that holds film.fly, or - for standard input.
#[derive(Parser)]
#[command(version)]
pub struct Options {
    #[command(subcommand)]
    pub task: Task,
}

#[derive(Subcommand)]
pub enum Task {
    /// Write a film's frames as DIR/frame00000.png and on
    Render(Render),
    /// Evaluate a film and show what it prints
    Run {
        /// A script, a .flyby file, a folder that holds film.fly, or - for standard input
        film: PathBuf,
        /// Then step through the frames that play, running on-shot, on-frame and watch
        #[arg(long)]
        debug: bool,
    },
    /// Print one frame as a script of passes, to be saved beside the film
    Dump {
        /// A script, a .flyby file, a folder that holds film.fly, or - for standard input
        film: PathBuf,
        /// The frame, counted from 0
        #[arg(long, value_name = "N", default_value_t = 0)]
        frame: u32,
    },
    /// Put a film and the files that it uses into one .flyby file
    Pack {
        /// A script, or a folder that holds film.fly
        film: PathBuf,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Print a cel, or an inbetween of a sequence, as SVG
    Svg {
        /// A script, a .flyby file, a folder that holds film.fly, or - for standard input
        film: PathBuf,
        /// The cel or the sequence
        name: String,
        /// The frame of the sequence
        #[arg(long, value_name = "N", default_value_t = 0)]
        frame: u32,
    },
    /// Print the figures of a model, a molecule, an image or an SVG
    Info {
        /// An OBJ, STL, glTF, GLB, .bpt or .flym model, a PDB or mmCIF molecule, or a PNG, JPEG or SVG picture
        file: PathBuf,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Turn a model, or the solids that a script draws, into a .flym file that loads faster
    Compile {
        /// A .fly or .scm script, or an OBJ, STL, glTF, GLB or .bpt model
        model: PathBuf,
        /// The file to write [default: MODEL with the ending .flym]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Time how long a frame takes to evaluate and render, warm, without encoding
    Bench(Bench),
    /// Print the reference of every command, in Markdown
    Reference,
}

/// What rendering and timing share.
#[derive(Args)]
pub struct Job {
    /// A script, a .flyby file, a folder that holds film.fly, or - for standard input
    pub film: PathBuf,
    /// Only these frames, both ends included: 24..47, 24.., ..47 or 24
    #[arg(long, value_name = "A..B", value_parser = frames)]
    pub frames: Option<(u32, Option<u32>)>,
    /// Only this shot; --frames then counts within it
    #[arg(long, value_name = "NAME")]
    pub shot: Option<String>,
    /// Another size than the film's own, such as 1280x720
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<(u32, u32)>,
    /// Draw the frames as line drawings
    #[arg(long)]
    pub line_test: bool,
    /// Draw only this sequence or cel
    #[arg(long, value_name = "NAME")]
    pub separation: Option<String>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub job: Job,
    /// The folder for the frames; it is made if it is missing
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Only the Kth of N even shares of the frames, K counted from 1
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
}

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    pub job: Job,
    /// Print the figures as JSON
    #[arg(long)]
    pub json: bool,
}

impl Job {
    /// The project, the frames asked for, and the threads to render them on.
    pub fn start(&self) -> crate::Result<(flyby::Project, RangeInclusive<u32>, rayon::ThreadPool)> {
        let mut project = crate::disk::open(&self.film)?;
        if let Some((width, height)) = self.size {
            project.set_size(width, height)?;
        }
        if self.line_test {
            project.command("line-test on")?;
        }
        if let Some(name) = &self.separation {
            project.command(&format!("separation {}", serde_json::Value::from(&**name)))?;
        }
        let whole = self.shot.as_ref().map_or(Ok(0..=project.frames() - 1), |name| project.shot(name))?;
        let (start, end) = (*whole.start(), whole.end() - whole.start());
        let (first, last) = self.frames.map_or((0, end), |(first, last)| (first, last.unwrap_or(end)));
        if first.max(last) > end {
            let what = if self.shot.is_some() { "shot" } else { "film" };
            return Err(format!("there is no frame {}; the {what} runs from 0 to {end}", first.max(last)).into());
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(cores, usize::from)).build()?;
        Ok((project, start + first..=start + last, pool))
    }
}

fn frames(text: &str) -> Result<(u32, Option<u32>), String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str| (!text.is_empty()).then(|| text.parse::<u32>()).transpose();
    match (end(first), end(last)) {
        (Ok(first), Ok(last)) if last.is_none() || first <= last => Ok((first.unwrap_or(0), last)),
        _ => Err("write the first frame and then the last, like 24..47".into()),
    }
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.ok_or_else(|| "write width and height in pixels, like 1280x720".into())
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let parts = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parts
        .filter(|&(index, count)| (1..=count).contains(&index))
        .ok_or_else(|| "write K/N with K from 1 to N, like 2/8".into())
}
