//! What the timeline and the curve editor show of a shot.

use flyby_animation::{Formula, Law, Origin, Track, Value};
use flyby_film::{Shot, Step};
use serde::Serialize;

use crate::document::Document;
use crate::editor::is_date;

/// A driven track is drawn through at most this many of its values.
const MOST_SAMPLES: usize = 240;
/// More keys than this in one track could not be told apart, so it is drawn as a driven one is.
const MOST_KEYS: usize = 2000;

#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ShotOutline {
    name: String,
    start: u32,
    frames: u32,
    /// It has no length of its own, and so grows with its keys.
    grows: bool,
    layers: usize,
    /// The frames of its dissolve, its fade in and its fade out.
    transitions: (u32, u32, u32),
    /// It draws nothing.
    empty: bool,
    tracks: Vec<TrackOutline>,
    cues: Vec<CueOutline>,
}

#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CueOutline {
    name: String,
    /// The frame is counted from the start of the shot.
    frame: u32,
    /// It has a line of its own, which a drag can rewrite.
    movable: bool,
}

#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct TrackOutline {
    name: String,
    /// The name of the thing whose field it is, if it is one's.
    thing: Option<String>,
    keys: Vec<KeyOutline>,
    /// The frames and values of a track that has no keys to show.
    samples: Option<Vec<(u32, f64)>>,
    loops: bool,
    is_date: bool,
}

#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct KeyOutline {
    /// That of its line, which lasts through edits. A key with no line of its own to rewrite has none.
    id: Option<u32>,
    /// The frame is counted from the start of the shot.
    frame: u32,
    /// As it was written.
    value: String,
    number: Option<f64>,
    law: String,
    /// The Bézier handles of the way to it, as shares of the time and of the change in value.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "[number, number, number, number]"))]
    handles: Vec<f64>,
    /// For a way that no handles can show, how far it has gone at even steps of its time.
    swings: Option<Vec<f64>>,
}

impl ShotOutline {
    pub(super) fn of(shot: &Shot, frames: u32, document: &Document) -> Self {
        let number = |formula: &Formula, frame: u32| {
            shot.scope(&shot.layers[0], f64::from(shot.start + frame)).number(formula).ok()
        };
        let drawn = std::cell::LazyCell::new(|| {
            let mut names = Vec::new();
            shot.layers
                .iter()
                .for_each(|layer| Step::walk(&layer.steps, &mut |step| names.extend(step.call.name().cloned())));
            names
        });
        let is_drawn = |owner: &str| drawn.iter().any(|name| **name == *owner);
        let track = |(name, track): (&flyby_animation::Name, &Track)| {
            let sampled = !matches!(track.origin, Origin::Keys) || track.keys().len() > MOST_KEYS;
            let keys = track.keys().iter().enumerate().filter(|_| !sampled).map(|(index, key)| KeyOutline {
                frame: key.frame,
                value: if key.written.is_some() { key.value.span.text().into() } else { key.value.to_string() },
                number: number(&key.value, key.frame),
                law: key.law.name().into(),
                handles: handles(track, index, &|formula| number(formula, key.frame)).into(),
                swings: (key.law == Law::Spring)
                    .then(|| (0..=64).map(|step| key.law.progress(f64::from(step) / 64.0)).collect()),
                id: key.written.as_ref().and_then(|written| document.identity(&written.line)),
            });
            let samples = track.keys().iter().step_by(track.keys().len().div_ceil(MOST_SAMPLES).max(1));
            TrackOutline {
                name: name.to_string(),
                thing: name.split_once('.').map(|(owner, _)| owner).filter(|owner| is_drawn(owner)).map(String::from),
                keys: keys.collect(),
                samples: sampled
                    .then(|| samples.filter_map(|key| Some((key.frame, number(&key.value, key.frame)?))).collect()),
                loops: shot.symbols.loops.contains_key(name),
                is_date: track.keys().first().is_some_and(|key| is_date(&key.value)),
            }
        };
        let name = shot.name.to_string();
        let layers = shot.layers.len();
        Self {
            empty: shot.layers.iter().all(|layer| layer.steps.is_empty()),
            name,
            transitions: (
                shot.treatment.dissolve.frames,
                shot.treatment.fades[0].frames,
                shot.treatment.fades[1].frames,
            ),
            start: shot.start,
            frames,
            grows: shot.length.is_none(),
            layers,
            tracks: shot.symbols.tracks.iter().map(track).collect(),
            cues: shot
                .symbols
                .cues
                .iter()
                .take(MOST_KEYS)
                .map(|(name, cue)| CueOutline {
                    name: name.to_string(),
                    frame: cue.frame.round() as u32,
                    movable: cue.is_written,
                })
                .collect(),
        }
    }
}

/// Every other law is a cubic in time, which its values at a third and two thirds of the way decide.
fn handles(track: &Track, index: usize, number: &dyn Fn(&Formula) -> Option<f64>) -> [f64; 4] {
    let from = &track.keys()[index.saturating_sub(1)];
    let to = &track.keys()[index];
    if let Law::Bezier(handles) = to.law {
        return handles;
    }
    let share = |time: f64| {
        let frame = f64::from(from.frame) + f64::from(to.frame - from.frame) * time;
        let value = track.at(frame, |formula| Ok(Value::Number(number(formula).unwrap_or(0.0)))).ok()?.number().ok()?;
        let start = number(&from.value)?;
        let end = number(&to.value)?;
        (start != end).then(|| (value - start) / (end - start))
    };
    let [a, b] = [1.0 / 3.0, 2.0 / 3.0].map(|time| share(time).unwrap_or(time));
    [1.0 / 3.0, 3.0 * a - 1.5 * b + 1.0 / 3.0, 2.0 / 3.0, 3.0 * b - 1.5 * a - 5.0 / 6.0]
}
