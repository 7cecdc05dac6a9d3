//! The command line's grammar.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use serde::{Deserialize, Serialize};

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
    /// Render a film as DIR/frame00000.png and on, or as a video, a still or a contact sheet
    Render(Render),
    /// Find the frames of a rendered folder that are missing, damaged or out of date
    Verify(Rendered),
    /// Make a video of a rendered folder, even of one that is not finished
    Assemble {
        #[command(flatten)]
        rendered: Rendered,
        /// The .mp4, .webm or .gif file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Render on a Slurm cluster, as an array of shards and a job that verifies and assembles them
    Farm(Farm),
    /// Evaluate a film and show what it prints
    Run {
        /// A script, a .flyby file, a folder that holds film.fly, or - for standard input
        film: PathBuf,
        /// Then step through the frames that play, running on-shot, on-frame and watch
        #[arg(long)]
        debug: bool,
        #[command(flatten)]
        version: Version,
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
        /// Also put in the files that the film uses with this value, such as language=fr; may be repeated
        #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
        set: Vec<(String, String)>,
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
        /// An OBJ, PLY, STL, glTF, GLB, .bpt or .flym model, a molecule, or a PNG, JPEG or SVG picture
        file: PathBuf,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Turn a model, or the solids that a script draws, into a .flym file that loads faster
    Compile {
        /// A .fly or .scm script, or an OBJ, PLY, STL, glTF, GLB or .bpt model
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
    #[command(flatten)]
    pub part: FrameOptions,
    #[command(flatten)]
    pub look: PictureOptions,
}

/// Which frames to work on, and with how many threads.
#[derive(Args, Clone)]
pub struct FrameOptions {
    /// Only these frames, both ends included: 24..47, 24.., ..47 or 24
    #[arg(long, value_name = "A..B", value_parser = frames)]
    pub frames: Option<(u32, Option<u32>)>,
    /// Only this shot; --frames then counts within it
    #[arg(long, value_name = "NAME")]
    pub shot: Option<String>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

/// What changes the pixels. A render log keeps it.
#[derive(Args, Clone, Default, Serialize, Deserialize, PartialEq)]
#[serde(default)]
pub struct PictureOptions {
    /// Another size than the film's own: 1280x720, or 720p, 1080p, 1440p, 4k, square, upright, 4k-upright…
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<(u32, u32)>,
    /// Draw the frames as line drawings
    #[arg(long)]
    pub line_test: bool,
    /// Draw only this sequence or cel
    #[arg(long, value_name = "NAME")]
    pub separation: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub version: Version,
    /// Draw the subtitles on the picture, write them beside the video, or do both or neither [default: burn]
    #[arg(long, value_name = "burn|beside|both|none", hide_possible_values = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subtitles: Option<Subtitling>,
    /// Render on a graphics card, or on a software adapter if there is no other
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub gpu: bool,
}

#[derive(Args, Clone, Default, Serialize, Deserialize, PartialEq)]
#[serde(default)]
pub struct Version {
    /// A value that wins over the script's set of a symbol, such as language=fr; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set: Vec<(String, String)>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Subtitling {
    Burn,
    Beside,
    Both,
    None,
}

/// How frames are stored. A render log keeps it.
#[derive(Args, Clone, Serialize, Deserialize, PartialEq)]
pub struct Storage {
    /// What each frame's name starts with
    #[arg(long, value_name = "TEXT", default_value = "frame", value_parser = prefix)]
    pub prefix: String,
    /// Bits for each channel of a PNG
    #[arg(long, value_name = "8|16", default_value_t = 8, value_parser = depth)]
    pub depth: u8,
    /// Whether a PNG has an alpha channel [default: on unless the background is opaque]
    #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub alpha: Option<bool>,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub job: Job,
    /// A folder for PNG frames; or a .mp4, .webm or .gif video; or a .png for one frame
    #[arg(long, value_name = "DIR|FILE")]
    pub out: PathBuf,
    #[command(flatten)]
    pub storage: Storage,
    /// Make the .png a contact sheet of this many frames [default: 16]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "16", value_parser = clap::value_parser!(u32).range(1..=256))]
    pub contact_sheet: Option<u32>,
    /// Only the Kth of N even shares of the frames, K counted from 1
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    /// Render the frames again even where the log says that they are done
    #[arg(long)]
    pub redo: bool,
    /// Take over a folder that holds another film's frames
    #[arg(long)]
    pub overwrite: bool,
}

/// A folder of frames, whose log names the film and its options.
#[derive(Args)]
pub struct Rendered {
    /// A folder that flyby render wrote to
    pub dir: PathBuf,
    /// Which frames, if the folder holds several sets [default: the last rendered]
    #[arg(long, value_name = "TEXT")]
    pub prefix: Option<String>,
    #[command(flatten)]
    pub part: FrameOptions,
}

#[derive(Args)]
pub struct Farm {
    #[command(flatten)]
    pub job: Job,
    /// The folder for the frames, which every node can reach
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub storage: Storage,
    /// How many jobs share the frames
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub shards: u32,
    /// A .mp4, .webm or .gif file to assemble at the end
    #[arg(long, value_name = "FILE")]
    pub video: Option<PathBuf>,
    /// An option for sbatch, such as --sbatch=--partition=long; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    pub sbatch: Vec<String>,
    /// Write the job scripts, and print how to submit them
    #[arg(long)]
    pub dry_run: bool,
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
        let mut project = crate::disk::checked(crate::disk::load_version(
            &self.film,
            &self.look.version.set,
            self.look.burns_subtitles(),
        )?)?;
        if let Some((width, height)) = self.look.size {
            project.set_size(width, height)?;
        }
        if self.look.line_test {
            project.command("line-test on")?;
        }
        if let Some(name) = &self.look.separation {
            project.command(&format!("separation {}", serde_json::Value::from(&**name)))?;
        }
        if self.look.writes_subtitles() && project.subtitle_files(0..=0).is_empty() {
            return Err("this film has no subtitles to write; add a line like: subtitles \"talk.srt\"".into());
        }
        let whole = self.part.shot.as_ref().map_or(Ok(0..=project.frames() - 1), |name| project.shot(name))?;
        let start = *whole.start();
        let end = whole.end() - whole.start();
        let (first, last) = self.part.frames.map_or((0, end), |(first, last)| (first, last.unwrap_or(end)));
        if first.max(last) > end {
            let what = if self.part.shot.is_some() { "shot" } else { "film" };
            return Err(format!("there is no frame {}; the {what} runs from 0 to {end}", first.max(last)).into());
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.part.threads.map_or(cores, usize::from)).build()?;
        Ok((project, start + first..=start + last, pool))
    }
}

impl PictureOptions {
    /// The renderer that was asked for. It says which adapter it has.
    pub fn renderer(&self) -> crate::Result<flyby::Renderer> {
        let renderer = if self.gpu { flyby::Renderer::on_gpu()? } else { flyby::Renderer::new() };
        renderer.gpu_name().inspect(|name| crate::report(format_args!("rendering on {name}")));
        Ok(renderer)
    }

    fn burns_subtitles(&self) -> bool {
        !matches!(self.subtitles, Some(Subtitling::Beside | Subtitling::None))
    }

    pub fn writes_subtitles(&self) -> bool {
        matches!(self.subtitles, Some(Subtitling::Beside | Subtitling::Both))
    }
}

impl Storage {
    pub fn png(&self) -> flyby::Png {
        let mut kind = flyby::Png::default();
        kind.deep = self.depth == 16;
        kind.alpha = self.alpha;
        kind
    }

    pub fn name(&self, frame: u32) -> String {
        format!("{}{frame:05}.png", self.prefix)
    }

    /// The frame that a file of this name holds.
    pub fn frame(&self, name: &str) -> Option<u32> {
        name.strip_prefix(&self.prefix)?.strip_suffix(".png")?.parse().ok().filter(|&frame| self.name(frame) == name)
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

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    flyby::frame_size(text)
        .ok_or("write width and height in pixels, like 1280x720, or a preset, like 4k or 720p-upright")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    parts
        .map(|(name, value)| (name.trim().into(), value.into()))
        .ok_or("write a symbol and its value, like language=fr")
}

fn depth(text: &str) -> Result<u8, &'static str> {
    text.parse().ok().filter(|bits| [8, 16].contains(bits)).ok_or("write 8 or 16")
}

fn prefix(text: &str) -> Result<String, &'static str> {
    let is_plain = text.len() <= 100 && !text.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c));
    is_plain.then(|| text.into()).ok_or("write the start of a file's name, with no folder, like shot1_")
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let parts = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parts
        .filter(|&(index, count)| (1..=count).contains(&index))
        .ok_or_else(|| "write K/N with K from 1 to N, like 2/8".into())
}
