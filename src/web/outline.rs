//! What the page shows of a project.

use flyby_animation::Value;
use flyby_base::asset::Entry;
use flyby_film::{Overlay, Pending};
use serde::Serialize;
use tsify::Tsify;

use super::delivery::{SoundOutline, sounds};
use super::sheet::{PoseTrack, pose_tracks};
use super::tracks::ShotOutline;
use crate::project::editing::spell;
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
    sequences: Vec<PoseTrack>,
    sounds: Vec<SoundOutline>,
    /// With the underlays, in the order of the script.
    overlays: Vec<ShotOutline>,
    scripts: Vec<Script>,
    /// The path of each file that is not a script, and its hash or the id under which the page keeps it.
    others: Vec<(String, String)>,
    /// The number of the oldest step of the history, and of the present one.
    history: (usize, usize),
    /// The history has steps after the present one.
    has_later: bool,
    can_redo: bool,
    /// The text is a gesture's, which is still under way.
    previewing: bool,
    pending: bool,
    tried: Vec<Tried>,
    line_test: bool,
    error: Option<Problem>,
    warnings: Vec<Problem>,
}

/// A pending value, with the frame that it was set on.
#[derive(Serialize, Tsify)]
pub struct Tried {
    frame: u32,
    name: String,
    /// As a command takes it.
    value: String,
}

impl From<&Pending> for Tried {
    fn from(Pending { frame, name, value, .. }: &Pending) -> Self {
        let value = if let Value::Number(exact) = value { exact.to_string() } else { spell(value, None) };
        Self { frame: *frame, name: name.to_string(), value }
    }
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

impl From<&Project> for Outline {
    fn from(project: &Project) -> Self {
        let (mut scripts, mut others) = (Vec::new(), Vec::new());
        for (path, file) in project.files().open.borrow().iter() {
            let is_script = [".fly", ".scm"].iter().any(|ending| path.to_lowercase().ends_with(ending));
            match (is_script.then(|| file.text()).flatten(), file) {
                (Some(source), _) => scripts.push(Script { path: path.to_string(), text: source.text.clone() }),
                (None, Entry::Held(file)) => others.push((path.to_string(), file.id().to_string())),
                (None, Entry::Shelved(file)) => others.push((path.to_string(), file.id.clone())),
            }
        }
        let film = project.film();
        let overlay = |Overlay { shot, .. }: &Overlay| {
            ShotOutline::of(shot, shot.length.unwrap_or(film.frames().saturating_sub(shot.start)), project)
        };
        Self {
            width: film.width,
            height: film.height,
            fps: film.fps,
            frames: film.frames(),
            playback: project.playback().into_inner(),
            debugging: project.has_callbacks().then(|| project.is_debugging()),
            output: project.output().chars().take(20_000).collect(),
            shots: film.shots().iter().map(|shot| ShotOutline::of(shot, shot.frames(), project)).collect(),
            sequences: pose_tracks(project),
            sounds: sounds(film),
            overlays: film.overlays.iter().map(overlay).collect(),
            scripts,
            others,
            history: (project.history.dropped, project.history.dropped + project.history.at),
            has_later: project.history.can_redo(),
            can_redo: project.can_redo(),
            previewing: project.is_previewing(),
            pending: !project.pending.is_empty(),
            tried: project.pending.iter().map(Into::into).collect(),
            line_test: project.line_test,
            error: project.error().map(Into::into),
            warnings: project.warnings().iter().map(Into::into).collect(),
        }
    }
}
