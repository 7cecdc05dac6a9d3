//! Notes where the lines that a modeller can change are in the picture.

use flyby_animation::Name;
use flyby_base::Span;
use flyby_passes::Lens;
use glam::DAffine3;

use super::{Stage, Step};

const MOST: usize = 2000;

/// The commands whose numbers are points, with how many make one.
pub fn point_size(command: &str) -> Option<usize> {
    match command {
        "patch" | "polygon" | "line" => Some(3),
        "extrude" | "revolve" => Some(2),
        _ => None,
    }
}

/// A line, the first time that a frame runs it.
pub struct Handle {
    pub command: &'static str,
    pub span: Span,
    /// The objects that it is drawn in, outermost first.
    pub owners: Vec<Name>,
    /// From the space in which it runs to the camera's.
    pub pose: DAffine3,
    pub lens: Lens,
    pub numbers: Vec<f64>,
    /// Its axis or its image.
    pub word: Option<Name>,
}

impl Step {
    /// Its numbers in order, without those of options, or the depth of an extrusion.
    pub fn coordinates(&self) -> impl Iterator<Item = &flyby_animation::Formula> {
        let is_own = |field: &str| {
            ["x", "y", "z", "radius", "angle"].contains(&field) || self.command == "blueprint" && field == "height"
        };
        self.arguments.fields.iter().filter(move |(field, _)| is_own(field)).map(|(_, formula)| formula)
    }

    /// Whether it is a line of a user's script that a modeller can change.
    pub fn has_handles(&self) -> bool {
        let span = &self.arguments.span;
        (point_size(self.command).is_some() || ["translate", "rotate", "scale", "blueprint"].contains(&self.command))
            && !span.text().starts_with(['(', '['])
            && !span.source.name.starts_with("builtin:")
    }
}

impl Stage<'_, '_> {
    pub(crate) fn note_handle(&mut self, step: &Step) {
        let (pose, span) = (self.pose(), &step.arguments.span);
        let Some(handles) = self.frame.handles.as_mut().filter(|it| it.len() < MOST && step.has_handles()) else {
            return;
        };
        if !handles.iter().any(|it| it.span.start == span.start && it.span.source.name == span.source.name) {
            let numbers = step.coordinates().map(|it| self.scope.number(it).unwrap_or(0.0)).collect();
            let word = step.arguments.word("axis").or(step.arguments.word("image")).cloned();
            handles.push(Handle {
                command: step.command,
                span: span.clone(),
                owners: self.owners.clone(),
                pose,
                lens: self.camera.lens,
                numbers,
                word,
            });
        }
    }
}
