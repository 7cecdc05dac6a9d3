//! What a download asks of its own copy of the project.

use flyby_film::Film;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::send;
use super::studio::Studio;
use crate::{Frame, Sound, binary_order, frame_size, gif_timing};

/// As `Sound`, without the bytes, which the page has.
#[derive(Serialize, Tsify)]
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
    let outline = |cue| {
        let Sound { path, start, end, skip, fade, volume, envelope, .. } =
            Sound::of(cue, film, |_| Default::default())?;
        Some(SoundOutline { path, start, end, skip, fade, volume, envelope })
    };
    film.cues.iter().filter_map(outline).collect()
}

#[derive(Serialize, Tsify)]
pub struct Plan {
    width: u32,
    height: u32,
    fps: f64,
    order: Vec<u32>,
    gif: Vec<(u32, u16)>,
    sounds: Vec<SoundOutline>,
}

#[derive(Serialize, Tsify)]
pub struct Planned {
    passes: String,
    hash: String,
}

#[wasm_bindgen]
impl Studio {
    /// Plans some frames at a named size or the film's own, and no wider than `widest`.
    pub fn plan(&self, size: &str, widest: u32, first: u32, last: u32) -> Result<Ts<Plan>, JsError> {
        let film = self.project.film();
        let (full_width, full_height) = frame_size(size).unwrap_or((film.width, film.height));
        let width = full_width.min(widest);
        let height = (full_height * width / full_width).max(1);
        let order = binary_order(first..=last);
        let gif = gif_timing(first..=last, film.fps);
        send(&Plan { width, height, fps: film.fps, order, gif, sounds: sounds(film) })
    }

    /// A frame in full colour, with its pending values.
    pub fn planned(&mut self, number: u32, width: u32, height: u32, numbered: bool) -> Result<Ts<Planned>, JsError> {
        self.project.set_size(width, height)?;
        let frame = Frame::of(self.project.film(), number, &self.project.pending)?;
        let frame = if numbered { frame.numbered() } else { frame };
        send(&Planned { passes: serde_json::to_string(&frame.passes)?, hash: format!("{:x}", frame.hash()) })
    }
}
