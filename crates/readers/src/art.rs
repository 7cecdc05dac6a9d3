//! Flat art as polylines, with y down.

use std::collections::BTreeSet;

use kurbo::{BezPath, PathEl};
use serde::Serialize;

/// More than this would be refused as a cel anyway.
const MOST_POINTS: usize = 2_000_000;

#[derive(Default, Serialize)]
pub struct ReadArt {
    pub size: [f64; 2],
    pub shapes: Vec<ReadShape>,
    pub skipped: BTreeSet<String>,
    #[serde(skip)]
    points: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct ReadPaint {
    /// sRGB. Without one it takes the colour that it is drawn in.
    pub color: Option<[f64; 3]>,
    pub opacity: f64,
}

#[derive(Default, Serialize)]
pub struct ReadShape {
    pub name: Option<String>,
    /// Each with whether it is closed.
    pub outlines: Vec<(Vec<[f64; 2]>, bool)>,
    pub fill: Option<ReadPaint>,
    pub even_odd: bool,
    pub line: Option<ReadPaint>,
    pub width: f64,
}

impl ReadArt {
    pub fn new(size: [f64; 2]) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn add(&mut self, path: &BezPath, tolerance: f64, mut shape: ReadShape) -> Result<(), String> {
        if !path.is_finite() || path.control_box().size().max_side() > tolerance * 1e9 {
            return Err("it has a shape far larger than its page; remove that".into());
        }
        kurbo::flatten(path, tolerance, |element| match (element, shape.outlines.last_mut()) {
            (PathEl::MoveTo(point), _) => shape.outlines.push((vec![[point.x, point.y]], false)),
            (PathEl::LineTo(point), Some((points, _))) => points.push([point.x, point.y]),
            (PathEl::ClosePath, Some((_, closed))) => *closed = true,
            _ => {}
        });
        shape.outlines.retain(|(points, closed)| points.len() > 1 || *closed);
        self.points += shape.outlines.iter().map(|(points, _)| points.len()).sum::<usize>();
        if self.points > MOST_POINTS {
            return Err(format!("it has more than {MOST_POINTS} points; simplify it"));
        }
        self.shapes.extend((!shape.outlines.is_empty()).then_some(shape));
        Ok(())
    }
}
