//! Finds the point of a thing's outline at which a pointer should end.

use std::sync::Arc;

use flyby_drawing::Stroke;
use flyby_drawing::picture::Projection;
use glam::{DVec2, Vec4Swizzles};

use crate::{Bounds, Graph, Located, Stage, Word};

/// A thing whose box is larger than that of its lines by more than this holds something else too, such as text.
const SLACK: f64 = 40.0;

fn nearest_on([start, end]: [DVec2; 2], point: DVec2) -> DVec2 {
    start.lerp(end, ((point - start).dot(end - start) / start.distance_squared(end).max(1e-18)).clamp(0.0, 1.0))
}

/// How far along a ray it crosses a segment, as a share of the ray.
fn crossing([from, to]: [DVec2; 2], [start, end]: [DVec2; 2]) -> Option<f64> {
    let determinant = (to - from).perp_dot(end - start);
    let along_ray = (start - from).perp_dot(end - start) / determinant;
    let along_segment = (start - from).perp_dot(to - from) / determinant;
    ((0.0..=1.0).contains(&along_ray) && (-1e-9..=1.0 + 1e-9).contains(&along_segment)).then_some(along_ray)
}

impl Stage<'_, '_> {
    /// Keeps the lines of strokes, if an arrow or a callout may point at what is being drawn.
    pub(crate) fn note_outlines(&mut self, strokes: &[Stroke], projection: &Projection) {
        if self.measured.is_none() || self.is_seeking() || strokes.len() > 64 {
            return;
        }
        let outline = |stroke: &Stroke| {
            let points = if stroke.smooth { &stroke.flattened().points } else { &stroke.points };
            let seen = |point: &glam::DVec4| {
                Bounds::of_points(projection.lens, [projection.pose.transform_point3(point.xyz())])
            };
            (points.iter().filter_map(seen).map(|seen| seen.min).collect(), stroke.closed)
        };
        let outlines: Arc<[_]> = strokes.iter().filter(|stroke| stroke.origin.is_none()).map(outline).collect();
        self.frame.located.push(Located { graph: Some(Graph::Outlines(outlines)), ..Located::new(None, None) });
    }

    /// Where the way from `outside` to the middle of a closed shape meets it, or else the point of its line that is
    /// nearest to `near`. A thing that is round, or is more than lines, has none; its bounds serve.
    pub fn aim_at(&self, name: Word, outside: DVec2, near: DVec2) -> Option<DVec2> {
        let all = &self.frame.located;
        let index = all.iter().rposition(|own| own.graph.is_none() && own.name.as_ref() == Some(name.text))?;
        let bounds = all[index].bounds().filter(|bounds| !bounds.is_round && !all[index].is_words)?;
        let mut segments = Vec::new();
        let mut is_open = false;
        for inner in &all[index.saturating_sub(all[index].inner)..index] {
            let Some(Graph::Outlines(outlines)) = &inner.graph else { continue };
            for (points, is_closed) in outlines.iter() {
                let closing =
                    points.last().zip(points.first()).filter(|_| *is_closed).map(|(last, first)| [*last, *first]);
                let own = points.array_windows().copied().chain(closing);
                segments.extend(own.map(|ends| ends.map(|end| inner.moved.transform_point2(end))));
                is_open |= !is_closed && points.len() > 1;
            }
        }
        let lines = Bounds::around(segments.iter().flatten().copied(), 0.0)?;
        if (bounds.size() - lines.size()).abs().max_element() > SLACK {
            return None;
        }
        let ray = [outside, bounds.centre()];
        let met = segments.iter().filter(|_| !is_open).filter_map(|segment| crossing(ray, *segment)).reduce(f64::min);
        met.map(|share| ray[0].lerp(ray[1], share)).or_else(|| {
            let points = segments.iter().map(|segment| nearest_on(*segment, near));
            points.min_by(|a, b| a.distance_squared(near).total_cmp(&b.distance_squared(near)))
        })
    }
}
