//! The units of a graph, and what has been plotted in them.

use std::sync::Arc;

use flyby_animation::Name;
use flyby_drawing::Style;
use glam::{DAffine2, DVec2};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScaleKind {
    Linear,
    Log,
    /// Its numbers are Julian dates.
    Date,
}

/// The values from one end of an axis to the other.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub kind: ScaleKind,
    pub from: f64,
    pub to: f64,
}

impl Scale {
    /// How far along the axis a value is. On a logarithmic one, what is not above 0 lies far beyond the low end.
    pub fn share(&self, value: f64) -> f64 {
        let spread = |value: f64| if self.kind == ScaleKind::Log { libm::log(value.max(1e-300)) } else { value };
        (spread(value) - spread(self.from)) / (spread(self.to) - spread(self.from))
    }

    pub fn value(&self, share: f64) -> f64 {
        match self.kind {
            ScaleKind::Log => self.from * libm::pow(self.to / self.from, share),
            _ => self.from + (self.to - self.from) * share,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Axes {
    /// Tells it from the other axes of its frame.
    pub id: usize,
    pub scales: [Scale; 2],
    /// It takes the unit square to the box of the graph.
    pub placing: DAffine2,
    /// The names that stand at x = 1, 2, 3 and on, in place of numbers.
    pub categories: Vec<Name>,
    /// How many lines of bars with labels share each of those places.
    pub compared: usize,
}

impl Axes {
    /// A point's place in the unit square.
    pub fn shares(&self, point: DVec2) -> DVec2 {
        DVec2::new(self.scales[0].share(point.x), self.scales[1].share(point.y))
    }

    pub fn place(&self, point: DVec2) -> DVec2 {
        self.placing.transform_point2(self.shares(point).clamp(DVec2::splat(-1e6), DVec2::splat(1e6)))
    }
}

/// What a legend shows beside a label.
#[derive(Clone, Copy, PartialEq)]
pub enum Swatch {
    Line,
    Dot,
    Block,
}

/// One plotted line, or set of points or bars.
pub struct Series {
    pub axes: usize,
    pub label: String,
    /// Its label has the markup of styled text.
    pub is_styled: bool,
    pub swatch: Swatch,
    pub style: Style,
    /// For a line, all its points in the axes' units. One that is not finite parts it.
    pub points: Vec<DVec2>,
    /// For a function, the formula of `x`.
    pub formula: Option<flyby_animation::Formula>,
}

#[derive(Clone)]
pub enum Graph {
    /// Their placing leads to the screen.
    Axes(Arc<Axes>),
    Series(Arc<Series>),
    /// The lines that have been drawn for a thing, on the screen, each with whether it is closed.
    Outlines(Arc<[(Vec<DVec2>, bool)]>),
}
