//! What the page shows of a project. After the first, an answer carries only the parts that have changed.

use flyby_animation::Value;
use flyby_film::{Film, Overlay, Pending};
use serde::{Deserialize, Serialize};

use super::delivery::{SoundOutline, sounds};
use super::journal::Journal;
use super::problem::Problem;
use super::sheet::{PoseTrack, pose_tracks};
use super::tracks::ShotOutline;
use crate::Project;
use crate::editor::spell;

/// The page shows no more than this many characters of what a script has printed.
const MOST_OUTPUT: usize = 20_000;
const MOST_SETTINGS: usize = 24;

/// Declares the outline, and the update that has each of its fields only if that has changed. In a long list, only the
/// items that have changed are sent, so that the page can leave the others as they are.
macro_rules! outline {
    (
        fields { $($(#[$doc:meta])* $field:ident: $type:ty,)* }
        lists { $($(#[$list_doc:meta])* $list:ident: $item:ty,)* }
    ) => {
        #[derive(Serialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        pub struct Outline {
            $($(#[$doc])* $field: $type,)*
            $($(#[$list_doc])* $list: Vec<$item>,)*
        }

        #[derive(Serialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        pub struct OutlineUpdate {
            $(#[serde(skip_serializing_if = "Option::is_none")] $field: Option<$type>,)*
            $(#[serde(skip_serializing_if = "Option::is_none")] $list: Option<Vec<Option<$item>>>,)*
        }

        impl Outline {
            pub(super) fn changes_since(&self, old: Option<&Self>) -> OutlineUpdate {
                OutlineUpdate {
                    $($field: if_changed(&self.$field, old.map(|old| &old.$field)),)*
                    $($list: changed_items(&self.$list, old.map(|old| &old.$list[..])),)*
                }
            }
        }
    };
}

outline! {
    fields {
        /// Grows with each change to what the viewer shows.
        revision: f64,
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
        sounds: Vec<SoundOutline>,
        has_subtitles: bool,
        /// The symbols that are set to a plain value for the whole film, which a download may override.
        settings: Vec<(String, String)>,
        /// The path of each file that is not a script, and its hash or the id under which the page keeps it.
        others: Vec<(String, String)>,
        /// The path of each file, and its key in the journal. A gesture that is under way is left out.
        files: Vec<(String, String)>,
        /// The files that an undo or a redo could change.
        edited: Vec<String>,
        /// The number of the present step of the history.
        step: usize,
        can_undo: bool,
        can_redo: bool,
        /// The text is a gesture's, which is still under way.
        previewing: bool,
        /// Other shots may yet turn out to have mistakes, and the warnings are those of an earlier text.
        checking: bool,
        pending: bool,
        tried: Vec<Tried>,
        line_test: bool,
        error: Option<Problem>,
        warnings: Vec<Problem>,
    }
    lists {
        shots: ShotOutline,
        /// The overlays and the underlays, in the order of the script.
        overlays: ShotOutline,
        sequences: PoseTrack,
        scripts: Script,
    }
}

fn if_changed<T: Clone + PartialEq>(new: &T, old: Option<&T>) -> Option<T> {
    (old != Some(new)).then(|| new.clone())
}

fn changed_items<T: Clone + PartialEq>(new: &[T], old: Option<&[T]>) -> Option<Vec<Option<T>>> {
    let change = |(index, item)| if_changed(item, old.and_then(|old| old.get::<usize>(index)));
    (old != Some(new)).then(|| new.iter().enumerate().map(change).collect())
}

/// A pending value, with the frame that it was set on.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Tried {
    pub(super) frame: u32,
    pub(super) name: String,
    /// As a command takes it.
    pub(super) value: String,
}

impl From<&Pending> for Tried {
    fn from(Pending { frame, name, value, .. }: &Pending) -> Self {
        let value = if let Value::Number(exact) = value { exact.to_string() } else { spell(value, None) };
        Self { frame: *frame, name: name.to_string(), value }
    }
}

#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct Script {
    path: String,
    text: String,
}

/// Texts come first, since another version is mostly one in another language.
fn settings(film: &Film) -> Vec<(String, String)> {
    let symbols = &film.opening.symbols;
    let is_own =
        |name: &str| name != "background" && !symbols.cues.contains_key(name) && !symbols.tracks.contains_key(name);
    let plain = || symbols.sets.iter().filter(|(name, value)| is_own(name) && value.is_constant());
    let texts = plain().filter_map(|(name, value)| Some((name.to_string(), value.word()?.to_string())));
    let others =
        plain().filter(|(_, value)| value.word().is_none()).map(|(name, value)| (name.to_string(), value.to_string()));
    texts.chain(others).take(MOST_SETTINGS).collect()
}

impl Outline {
    pub(super) fn of(project: &Project, journal: &Journal) -> Self {
        let editor = &project.editor;
        let document = project.document();
        let mut scripts = Vec::new();
        let mut others = Vec::new();
        for (path, file) in document.files.open.borrow().iter() {
            let is_script = [".fly", ".scm"].iter().any(|ending| path.to_lowercase().ends_with(ending));
            match is_script.then(|| file.text()).flatten() {
                Some(source) => scripts.push(Script { path: path.to_string(), text: source.text.clone() }),
                None => others.push((path.to_string(), file.id())),
            }
        }
        let film = project.film();
        let overlay = |Overlay { shot, .. }: &Overlay| {
            ShotOutline::of(shot, shot.length.unwrap_or(film.frames().saturating_sub(shot.start)), document)
        };
        Self {
            revision: editor.revision as f64,
            width: film.width,
            height: film.height,
            fps: film.fps,
            frames: film.frames(),
            playback: project.playback().into_inner(),
            debugging: document.build().has_callbacks().then(|| project.is_debugging()),
            output: project.output().chars().take(MOST_OUTPUT).collect(),
            sounds: sounds(film),
            has_subtitles: !film.subtitles.is_empty(),
            settings: settings(film),
            others,
            files: journal.files(),
            edited: journal.edited_paths(),
            step: document.history.position(),
            can_undo: document.history.can_undo() || !editor.pending.is_empty(),
            can_redo: editor.can_redo(),
            previewing: editor.is_previewing(),
            checking: editor.is_checking(),
            pending: !editor.pending.is_empty(),
            tried: editor.pending.iter().map(Into::into).collect(),
            line_test: editor.line_test,
            error: project.error().map(Into::into),
            warnings: project.warnings().iter().map(Into::into).collect(),
            shots: film.shots().iter().map(|shot| ShotOutline::of(shot, shot.frames(), document)).collect(),
            overlays: film.overlays.iter().map(overlay).collect(),
            sequences: pose_tracks(document),
            scripts,
        }
    }
}
