//! Notes where the lines that a modeller can change are in the picture.

use flyby_animation::{Formula, Name};
use flyby_base::Span;
use flyby_passes::Lens;
use glam::DAffine3;

use crate::{Argument, Call, Stage, Step};

const MOST_HANDLES: usize = 2000;

/// The arguments of a step that a modeller can change.
pub struct Grip<'a> {
    pub kind: GripKind,
    pub numbers: Vec<&'a Formula>,
    /// Its axis or its image.
    pub word: Option<&'a Name>,
}

impl<'a> Grip<'a> {
    /// All of a call's numbers, and its word if it has one.
    pub fn of_all(kind: GripKind, call: &'a Call) -> Self {
        let formulas = || call.fields.iter().map(|(_, formula)| formula);
        let numbers = formulas().filter(|formula| formula.word().is_none()).collect();
        Self { kind, numbers, word: formulas().find_map(Formula::word) }
    }

    /// Points whose coordinates are given column by column.
    pub fn of_points(kind: GripKind, columns: &[Vec<Argument<'a>>]) -> Self {
        let rows = columns.iter().map(Vec::len).min().unwrap_or(0);
        let numbers = (0..rows).flat_map(|row| columns.iter().map(move |column| column[row].formula)).collect();
        Self { kind, numbers, word: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum GripKind {
    /// The points of an outline, each of so many numbers.
    Points(usize),
    /// The control points of a patch, which its neighbours may share.
    Patch,
    /// Numbers that a drag adds to.
    Terms,
    /// Numbers that a drag multiplies.
    Factors,
}

impl GripKind {
    /// How many numbers make a point, if its numbers are points.
    pub fn point_size(self) -> Option<usize> {
        match self {
            Self::Points(size) => Some(size),
            Self::Patch => Some(3),
            Self::Terms | Self::Factors => None,
        }
    }
}

/// A line that has a grip, the first time that a frame runs it.
pub struct ModellingHandle {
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
    /// What a modeller can change of it, if it is a line of a user's script.
    pub fn grip(&self) -> Option<Grip<'_>> {
        let grip = self.traits.grip?;
        let is_editable = !self.call.is_from_scheme() && !self.call.span.source.name.starts_with("builtin:");
        is_editable.then(|| grip(&self.call))
    }
}

impl Stage<'_, '_> {
    pub(crate) fn note_handle(&mut self, step: &Step) {
        let pose = self.pose();
        let span = &step.call.span;
        let Some(handles) = self.frame.handles.as_mut().filter(|handles| handles.len() < MOST_HANDLES) else { return };
        let Some(grip) = step.grip() else { return };
        if !handles.iter().any(|handle| handle.span.has_start_of(span)) {
            handles.push(ModellingHandle {
                command: step.call.command,
                span: span.clone(),
                owners: self.owners.clone(),
                pose,
                lens: self.camera.lens,
                numbers: grip.numbers.iter().map(|formula| self.scope.number(formula).unwrap_or(0.0)).collect(),
                word: grip.word.cloned(),
            });
        }
    }
}
