//! What a script or a tool offers to be worked by hand. The page shows these, and the command line shows nothing.

use flyby_animation::{Name, Value};
use flyby_base::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum ControlKind {
    Panel,
    Menu,
    Slider,
    ColorPicker,
    Toggle,
    Button,
    Caption,
    /// An input of the viewer, which its label names.
    Connection,
}

/// The inputs that are no key.
pub const POINTER_INPUTS: [&str; 6] = ["drag-x", "drag-y", "mouse-x", "mouse-y", "wheel", "click"];
/// The keys that are no single character.
pub const NAMED_KEYS: [&str; 8] = ["left", "right", "up", "down", "space", "enter", "page-up", "page-down"];

#[derive(Clone)]
pub struct Control {
    pub kind: ControlKind,
    pub label: Name,
    pub symbol: Option<Name>,
    pub range: Option<(f64, f64)>,
    /// A slider's step, or what a connection adds.
    pub step: Option<f64>,
    /// What a button or a connection gives to symbols.
    pub gives: Vec<(Name, Value)>,
    /// The shot that it moves the playhead to.
    pub goes_to: Option<Name>,
    /// Its callback, or a live panel's body, by the number under which Scheme keeps it.
    pub procedure: Option<usize>,
    pub children: Vec<Control>,
    /// A control with no shot belongs to every shot.
    pub shot: Option<usize>,
    pub span: Span,
}

impl Control {
    pub fn is_live_panel(&self) -> bool {
        self.kind == ControlKind::Panel && self.procedure.is_some()
    }

    /// Itself and all inside it.
    pub fn family(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::family)).collect()
    }
}
