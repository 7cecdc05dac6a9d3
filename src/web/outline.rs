//! What the page shows of a project.

use serde::Serialize;
use tsify::Tsify;

use crate::anim::{Law, Origin};
use crate::film::Shot;
use crate::{Error, Project};

#[derive(Serialize, Tsify)]
pub struct Outline {
    width: u32,
    height: u32,
    fps: f64,
    frames: u32,
    /// The first and last frame that play.
    playback: (u32, u32),
    /// Whether the callbacks are on, if the film has any.
    debugging: Option<bool>,
    /// What the script printed.
    output: String,
    shots: Vec<ShotOutline>,
    scripts: Vec<Script>,
    /// The paths of the files that are not scripts.
    others: Vec<String>,
    error: Option<Problem>,
    warnings: Vec<Problem>,
}

#[derive(Serialize, Tsify)]
struct ShotOutline {
    name: String,
    start: u32,
    frames: u32,
    layers: usize,
    tracks: Vec<TrackOutline>,
}

#[derive(Serialize, Tsify)]
struct TrackOutline {
    name: String,
    /// A procedure gives its value on every frame, so it has no keys to show.
    driven: bool,
    keys: Vec<KeyOutline>,
}

#[derive(Serialize, Tsify)]
struct KeyOutline {
    /// Within the shot.
    frame: u32,
    /// As it was written.
    value: String,
    law: String,
}

#[derive(Serialize, Tsify)]
struct Script {
    path: String,
    text: String,
}

#[derive(Serialize, Tsify)]
pub struct Problem {
    /// With its place, its line and how it was reached.
    full: String,
    message: String,
    place: Option<Place>,
}

/// Lines count from 1. Columns count from 0, in the UTF-16 units of JavaScript's strings.
#[derive(Serialize, Tsify)]
struct Place {
    file: String,
    line: usize,
    from: usize,
    to: usize,
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        let place = error.span().map(|span| {
            let line = span.source.line_around(span.start);
            let column = |end: usize| span.source.text[line.start..end.min(line.end)].encode_utf16().count();
            Place { file: span.source.name.clone(), line: span.line(), from: column(span.start), to: column(span.end) }
        });
        Self { full: format!("{error:#}"), message: error.message().into(), place }
    }
}

impl From<&Shot> for ShotOutline {
    fn from(shot: &Shot) -> Self {
        let tracks = shot.symbols.tracks.iter().map(|(name, track)| {
            let driven = !matches!(track.origin, Origin::Keys);
            let keys = track.keys.iter().filter(|_| !driven).map(|key| KeyOutline {
                frame: key.frame,
                value: key.value.span.text().into(),
                law: Law::NAMES[key.law as usize].into(),
            });
            TrackOutline { name: name.to_string(), driven, keys: keys.collect() }
        });
        let (name, layers) = (shot.name.to_string(), shot.layers.len());
        Self { name, start: shot.start, frames: shot.frames(), layers, tracks: tracks.collect() }
    }
}

impl From<&Project> for Outline {
    fn from(project: &Project) -> Self {
        let (mut scripts, mut others) = (Vec::new(), Vec::new());
        for (path, file) in project.files().open.borrow().iter() {
            let is_script = [".fly", ".scm"].iter().any(|ending| path.to_lowercase().ends_with(ending));
            match is_script.then(|| file.source()) {
                Some(Ok(source)) => scripts.push(Script { path: path.clone(), text: source.text.clone() }),
                _ => others.push(path.clone()),
            }
        }
        let film = project.film();
        Self {
            width: film.width,
            height: film.height,
            fps: film.fps,
            frames: film.frames(),
            playback: project.playback().into_inner(),
            debugging: project.has_callbacks().then(|| project.is_debugging()),
            output: project.output().chars().take(20_000).collect(),
            shots: film.shots().iter().map(Into::into).collect(),
            scripts,
            others,
            error: project.error().map(Into::into),
            warnings: project.warnings().iter().map(Into::into).collect(),
        }
    }
}
