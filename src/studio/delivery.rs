//! Requests for frames: those of the viewer, and those that a download asks of its own copy of the project.

use flyby_base::Result;
use flyby_base::asset::AssetId;
use flyby_film::Film;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Studio;
use super::problem::Problem;
use crate::{Frame, Sound, binary_order, frame_size, gif_timing};

/// As `Sound`, without the bytes, which the page has.
#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SoundOutline {
    path: String,
    start: f64,
    end: f64,
    skip: f64,
    fade: f64,
    volume: f64,
    envelope: Vec<(f64, f64)>,
}

pub(super) fn sounds(film: &Film) -> Vec<SoundOutline> {
    let outline = |Sound { path, start, end, skip, fade, volume, envelope, .. }| SoundOutline {
        path,
        start,
        end,
        skip,
        fade,
        volume,
        envelope,
    };
    Sound::all(film, &|_| Default::default()).into_iter().map(outline).collect()
}

/// What a download changes about the film. Each request carries it, so that a worker that is replaced has it too.
#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Version {
    sets: Vec<(String, String)>,
    burns_subtitles: bool,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Plan {
    width: u32,
    height: u32,
    fps: f64,
    order: Vec<u32>,
    gif: Vec<(u32, u16)>,
    sounds: Vec<SoundOutline>,
    /// The ending of the name of each file of subtitles, and its text.
    subtitles: Vec<(String, String)>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PlannedFrame {
    passes: String,
    hash: String,
}

impl Studio {
    /// A frame's passes, for a render worker.
    pub(super) fn passes(&self, frame: u32) -> Result<String> {
        Ok(self.project.frame(frame.min(self.project.frames() - 1))?.passes.to_json())
    }

    /// Why a frame cannot be evaluated, if it cannot.
    pub(super) fn trouble(&self, frame: u32) -> Result<Option<Problem>> {
        Ok(self.project.frame(frame).err().as_ref().map(Problem::from))
    }

    /// The bytes of an image or a mesh that passes name.
    pub(super) fn asset(&self, id: String) -> Result<Option<ByteBuf>> {
        Ok(self.project.film().assets.get(&AssetId::from(&*id)).map(|stored| stored.bytes.to_vec().into()))
    }

    /// Plans some frames at a named size or the film's own, and no wider than `widest`.
    pub(super) fn plan(&mut self, size: String, widest: u32, first: u32, last: u32, version: Version) -> Result<Plan> {
        let runs_to_end = last + 1 >= self.project.frames();
        self.project.set_version(&version.sets, version.burns_subtitles)?;
        // Another version may have another length.
        let end = self.project.frames() - 1;
        let last = if runs_to_end { end } else { last.min(end) };
        let first = first.min(last);
        let film = self.project.film();
        let (full_width, full_height) = frame_size(&size).unwrap_or((film.width, film.height));
        let width = full_width.min(widest);
        let height = (full_height * width / full_width).max(1);
        let order = binary_order(first..=last);
        let gif = gif_timing(first..=last, film.fps);
        Ok(Plan {
            width,
            height,
            fps: film.fps,
            order,
            gif,
            sounds: sounds(film),
            subtitles: self.project.subtitle_files(first..=last),
        })
    }

    /// A frame in full colour, with its pending values.
    pub(super) fn planned_frame(
        &mut self,
        number: u32,
        width: u32,
        height: u32,
        numbered: bool,
        version: Version,
    ) -> Result<PlannedFrame> {
        self.project.set_version(&version.sets, version.burns_subtitles)?;
        self.project.set_size(width, height)?;
        let frame = Frame::of(self.project.film(), number, &self.project.editor.pending)?;
        let frame = if numbered { frame.numbered() } else { frame };
        Ok(PlannedFrame { passes: frame.passes.to_json(), hash: format!("{:x}", frame.hash()) })
    }
}
