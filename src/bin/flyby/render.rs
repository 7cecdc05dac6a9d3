//! `flyby render`: chooses what to make from the name of the output.

use flyby::Image;

use crate::draft::Draft;
use crate::options::Render;
use crate::video::{Format, Video};
use crate::work::{in_order, with_progress};
use crate::{Result, frames, report};

/// The width of a contact sheet's frames, unless a size is given.
const TILE_WIDTH: u32 = 480;

pub fn run(options: &Render) -> Result<()> {
    let out = &options.out;
    let ending = out.extension().filter(|_| !out.is_dir()).unwrap_or_default().to_string_lossy().to_lowercase();
    if options.contact_sheet.is_some() && ending != "png" {
        return Err("a contact sheet is one picture; try --out sheet.png".into());
    }
    match &*ending {
        "png" | "mp4" | "webm" | "gif" if options.shard.is_some() => {
            Err("shards write frames to a folder; give --out one, and then run flyby assemble on it".into())
        }
        "png" if options.job.look.writes_subtitles() => {
            Err("subtitles are written beside a video; give --out one, or a folder to assemble".into())
        }
        "png" => picture(options),
        "mp4" | "webm" | "gif" => video(options),
        "mov" | "avi" | "mkv" | "zip" | "jpg" | "jpeg" | "webp" | "exr" | "tif" | "tiff" => {
            Err(format!("Flyby does not write .{ending} files; give --out a folder, or a .mp4, .webm, .gif or .png")
                .into())
        }
        _ => frames::render(options),
    }
}

fn video(options: &Render) -> Result<()> {
    let (project, frames, pool) = options.job.start()?;
    let renderer = &options.job.look.renderer()?;
    let video = Video {
        project: &project,
        frames,
        format: Format::of(&options.out)?,
        out: &options.out,
        has_subtitle_files: options.job.look.writes_subtitles(),
    };
    video.encode(&pool, renderer, |number| {
        Ok(project.frame(number).map(|frame| move || Ok(renderer.render(&frame)?))?)
    })
}

fn picture(options: &Render) -> Result<()> {
    let (mut project, frames, pool) = options.job.start()?;
    let renderer = &options.job.look.renderer()?;
    let first = *frames.start();
    let span = frames.end() - frames.start();
    let draft = Draft::of(&options.out)?;
    let file = match options.contact_sheet.map(|count| count.min(span + 1)) {
        None if span > 0 => {
            return Err("a .png holds one frame; choose it with --frames N, or add --contact-sheet".into());
        }
        None => with_progress(1, renderer, |_| Ok(renderer.png(&project.frame(first)?, options.storage.png())?))?,
        Some(count) => {
            let (width, height) = project.size();
            let mut tiles = Vec::new();
            if options.job.look.size.is_none() && width > TILE_WIDTH {
                project.set_size(TILE_WIDTH, (height * TILE_WIDTH / width).max(1))?;
            }
            let (width, height) = project.size();
            if u64::from(count * width) * u64::from(height) > 1 << 26 {
                return Err("this contact sheet would be over 8192 pixels a side; use fewer or smaller frames".into());
            }
            let chosen = (0..count).map(|index| project.frame(first + index * span / (count - 1).max(1)));
            let jobs = chosen.map(|frame| Ok(frame.map(|frame| move || Ok(renderer.render(&frame.numbered())?))?));
            with_progress(count as usize, renderer, |bar| {
                in_order(&pool, jobs, |tile| {
                    tiles.push(tile);
                    bar.inc(1);
                    Ok(())
                })
            })?;
            Image::contact_sheet(tiles)?.to_png()
        }
    };
    draft.finish_with(&file).map(|()| report(options.out.display()))
}
