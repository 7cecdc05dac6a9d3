//! A camera that has been recorded is recorded whole, though only what moves gets keys.

use flyby_base::{Ordered, Result};
use flyby_language::Home;

use super::spell;
use crate::document::Splice;
use crate::editor::{Editor, Knob, KnobSource};

/// The starts of the names of the symbols that `record` keys for a camera, written or not.
pub(crate) const STEERED: [&str; 7] =
    ["orbit.azimuth", "orbit.elevation", "orbit.distance", "view.aim-", "view.side-", "view.azimuth", "view.elevation"];

/// For each kind of camera, symbols that `record` keys together.
const RECORDED_TOGETHER: [&[&str]; 5] = [
    &["orbit.azimuth", "orbit.elevation", "orbit.distance"],
    &["camera.x", "camera.y", "camera.z"],
    &["view.aim-x", "view.aim-y"],
    &["view.side-azimuth", "view.side-elevation"],
    &["view.azimuth", "view.elevation"],
];

impl Editor {
    /// The frames of the shot under the playhead on which its camera has been recorded.
    fn recorded_frames(&self) -> Vec<u32> {
        let shot = self.current_shot().0;
        let frames_of = |name: &&str| {
            self.track(shot, name).into_iter().flat_map(|track| track.keys()).map(|key| key.frame).collect::<Vec<_>>()
        };
        let common = |names: &&[&str]| {
            let all: Vec<Vec<u32>> = names.iter().map(frames_of).collect();
            all[0]
                .iter()
                .copied()
                .filter(|frame| all.iter().all(|own| own.binary_search(frame).is_ok()))
                .collect::<Vec<_>>()
        };
        RECORDED_TOGETHER.iter().map(common).find(|frames| !frames.is_empty()).unwrap_or_default()
    }

    /// Takes out the knobs of a recorded camera that have no keys yet. Each gets its new value at the playhead, and on
    /// the other recorded frames the value that it has had, so that those frames stay as they were.
    pub(crate) fn key_with_camera(&self, knobs: &mut Vec<Knob>) -> Result<Vec<Splice>> {
        let here = self.playhead - self.current_shot().1.start;
        let mut frames = self.recorded_frames();
        frames.retain(|frame| *frame != here);
        let is_unkeyed = |knob: &mut Knob| {
            let of_camera = &*knob.name == "fov"
                || ["orbit.", "camera.", "view."].iter().any(|prefix| knob.name.starts_with(prefix));
            of_camera && !frames.is_empty() && !matches!(knob.hold, KnobSource::Keys | KnobSource::Computed(_))
        };
        let mut lines = Vec::new();
        for Knob { name, value, model, .. } in knobs.extract_if(.., is_unkeyed) {
            let written = self.needed_knob(&name)?.value;
            let mut keys: Vec<_> = frames.iter().map(|frame| (*frame, &written)).chain([(here, &value)]).collect();
            keys.order_by_key(|(frame, _)| *frame);
            lines.extend(
                keys.into_iter().map(|(frame, value)| format!("key {name} {frame} {}", spell(value, model.as_ref()))),
            );
        }
        (!lines.is_empty()).then(|| self.insertion(Home::Shot, &lines.join("\n"))).into_iter().collect()
    }
}
