//! What the page shows of a project.

use serde::Serialize;
use tsify::Tsify;

use super::delivery::{SoundOutline, sounds};
use super::sheet::{PoseTrack, pose_tracks};
use super::tracks::ShotOutline;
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
    /// The first frame and the length of each overlay and underlay.
    overlays: Vec<(u32, u32)>,
    scripts: Vec<Script>,
    /// The path and the hash of each file that is not a script.
    others: Vec<(String, String)>,
    /// The number of the oldest step of the history, and of the present one.
    history: (usize, usize),
    can_redo: bool,
    /// The text is a gesture's, which is still under way.
    previewing: bool,
    pending: bool,
    line_test: bool,
    error: Option<Problem>,
    warnings: Vec<Problem>,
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
            match is_script.then(|| file.source()) {
                Some(Ok(source)) => scripts.push(Script { path: path.clone(), text: source.text.clone() }),
                _ => others.push((path.clone(), file.id().to_string())),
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
            sequences: pose_tracks(film),
            sounds: sounds(film),
            overlays: film
                .overlays
                .iter()
                .map(|it| (it.shot.start, it.shot.length.unwrap_or(film.frames().saturating_sub(it.shot.start))))
                .collect(),
            scripts,
            others,
            history: (project.history.dropped, project.history.dropped + project.history.at),
            can_redo: project.history.can_redo(),
            previewing: project.is_previewing(),
            pending: !project.pending.is_empty(),
            line_test: project.line_test,
            error: project.error().map(Into::into),
            warnings: project.warnings().iter().map(Into::into).collect(),
        }
    }
}
