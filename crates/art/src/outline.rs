//! Paths of lines and Bézier curves.

use glam::{DAffine2, DVec2, Vec2};
use kurbo::{Affine, PathEl, Point, Rect};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outline {
    /// A letter for each step, as in SVG: M, L, Q, C or Z.
    verbs: String,
    #[serde(with = "crate::packed")]
    points: Vec<Vec2>,
}

pub struct Polyline {
    pub points: Vec<DVec2>,
    pub closed: bool,
}

pub fn affine(transform: &DAffine2) -> Affine {
    Affine::new(transform.to_cols_array())
}

/// Cuts a path into straight lines, none further than `tolerance` from it.
pub fn flatten(path: &mut dyn Iterator<Item = PathEl>, tolerance: f64) -> Vec<Polyline> {
    let mut lines: Vec<Polyline> = Vec::new();
    kurbo::flatten(path, tolerance, |step| match (step, lines.last_mut()) {
        (PathEl::MoveTo(to), _) => lines.push(Polyline { points: vec![DVec2::new(to.x, to.y)], closed: false }),
        (PathEl::LineTo(to), Some(line)) => line.points.push(DVec2::new(to.x, to.y)),
        (PathEl::ClosePath, Some(line)) => line.closed = true,
        _ => {}
    });
    lines.retain(|line| line.points.len() > 1 || line.closed);
    lines
}

impl Outline {
    pub fn rectangle(min: DVec2, max: DVec2) -> Self {
        let mut outline = Self::default();
        outline.add_polyline([min, min.with_x(max.x), max, min.with_y(max.y)].map(|corner| corner.as_vec2()), true);
        outline
    }

    pub fn add_polyline(&mut self, points: impl IntoIterator<Item = Vec2>, closed: bool) {
        let start = self.points.len();
        self.points.extend(points);
        let count = self.points.len() - start;
        self.verbs.extend((0..count).map(|index| if index == 0 { 'M' } else { 'L' }));
        self.verbs.extend((closed && count > 0).then_some('Z'));
    }

    pub fn push(&mut self, step: PathEl) {
        let (verb, points): (char, &[Point]) = match step {
            PathEl::MoveTo(to) => ('M', &[to]),
            PathEl::LineTo(to) => ('L', &[to]),
            PathEl::QuadTo(control, to) => ('Q', &[control, to]),
            PathEl::CurveTo(first, second, to) => ('C', &[first, second, to]),
            PathEl::ClosePath => ('Z', &[]),
        };
        self.verbs.push(verb);
        self.points.extend(points.iter().map(|point| Vec2::new(point.x as f32, point.y as f32)));
    }

    /// Its ends and control points.
    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    /// Its steps, as far as they make sense.
    pub fn steps(&self) -> impl Iterator<Item = PathEl> {
        let mut points = self.points.iter().map(|point| Point::new(point.x.into(), point.y.into()));
        let verbs = if self.verbs.starts_with('M') { self.verbs.as_bytes() } else { &[] };
        verbs.iter().map_while(move |verb| match verb {
            b'M' => Some(PathEl::MoveTo(points.next()?)),
            b'L' => Some(PathEl::LineTo(points.next()?)),
            b'Q' => Some(PathEl::QuadTo(points.next()?, points.next()?)),
            b'C' => Some(PathEl::CurveTo(points.next()?, points.next()?, points.next()?)),
            b'Z' => Some(PathEl::ClosePath),
            _ => None,
        })
    }

    /// The box around its ends and control points.
    pub fn hull(&self) -> Rect {
        let min = self.points.iter().copied().reduce(Vec2::min).unwrap_or_default();
        let max = self.points.iter().copied().reduce(Vec2::max).unwrap_or_default();
        Rect::new(min.x.into(), min.y.into(), max.x.into(), max.y.into())
    }

    /// Moves every point outwards by a distance, as a bolder letter has them.
    pub fn thicken(&mut self, distance: f32) {
        let mut contours = Vec::new();
        let mut end = 0;
        for verb in self.verbs.bytes() {
            if verb == b'M' {
                contours.push(end..end);
            }
            end += [(b'Q', 2), (b'C', 3), (b'Z', 0)].iter().find(|known| known.0 == verb).map_or(1, |known| known.1);
            contours.last_mut().into_iter().for_each(|contour| contour.end = end);
        }
        let before = self.points.clone();
        let area = |points: &[Vec2]| {
            points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum::<f32>()
        };
        let outwards = -contours.iter().map(|contour| area(&before[contour.clone()])).sum::<f32>().signum();
        for contour in contours {
            let points = &before[contour.clone()];
            for (index, point) in self.points[contour].iter_mut().enumerate() {
                let heading = |step: usize| {
                    (1..points.len()).find_map(|count| {
                        (points[(index + step * count) % points.len()] - points[index]).try_normalize()
                    })
                };
                let (Some(ahead), Some(back)) = (heading(1), heading(points.len() - 1)) else { continue };
                // A corner moves along its bisector, far enough that both its sides move by the distance.
                *point += (ahead - back).perp() * (outwards * distance / (1.0 - ahead.dot(back)).max(0.4));
            }
        }
    }

    pub fn points_mut(&mut self) -> &mut [Vec2] {
        &mut self.points
    }
}

impl FromIterator<PathEl> for Outline {
    fn from_iter<Steps: IntoIterator<Item = PathEl>>(steps: Steps) -> Self {
        let mut outline = Self::default();
        steps.into_iter().for_each(|step| outline.push(step));
        outline
    }
}
