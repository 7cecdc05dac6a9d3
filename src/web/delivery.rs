//! The film as it was when a download began, so that later edits do not reach it.

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::send;
use super::studio::Studio;
use crate::film::Film;
use crate::{Frame, Sound, binary_order, frame_size, gif_timing};

/// As `Sound`, with its file's hash in place of the bytes.
#[derive(Serialize, Tsify)]
pub struct SoundOutline {
    path: String,
    id: String,
    start: f64,
    end: f64,
    skip: f64,
    fade: f64,
    volume: f64,
}

pub(super) fn sounds(film: &Film) -> Vec<SoundOutline> {
    let outline = |cue| {
        let Sound { path, start, end, skip, fade, volume, .. } = Sound::of(cue, film)?;
        Some(SoundOutline { path, id: cue.recording.id.to_string(), start, end, skip, fade, volume })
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
    /// Holds the film, at a named size or its own, and no wider than `widest`.
    pub fn hold(&mut self, size: &str, widest: u32, first: u32, last: u32) -> Result<Ts<Plan>, JsError> {
        let film = self.held.insert(self.project.film().clone());
        let (width, height) = frame_size(size).unwrap_or((film.width, film.height));
        (film.width, film.height) = (width.min(widest), (height * width.min(widest) / width).max(1));
        let (order, gif) = (binary_order(first..=last), gif_timing(first..=last, film.fps));
        send(&Plan { width: film.width, height: film.height, fps: film.fps, order, gif, sounds: sounds(film) })
    }

    pub fn release(&mut self) {
        self.held = None;
    }

    pub fn held_frame(&self, number: u32, numbered: bool) -> Result<Ts<Planned>, JsError> {
        let film = self.held.as_ref().ok_or_else(|| JsError::new("the film was lost with its worker; try again"))?;
        let frame = Frame::of(film, number, &[])?;
        let frame = if numbered { frame.numbered() } else { frame };
        send(&Planned { passes: serde_json::to_string(&frame.passes)?, hash: format!("{:x}", frame.hash()) })
    }
}
