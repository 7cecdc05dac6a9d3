//! Strokes as a pass.

use flyby_mesh::clip_polygon;
use flyby_passes::{FLAT_HEIGHT, Ink, InkPath, Lens};
use flyby_picture::Color;
use glam::{DAffine3, DVec2, DVec4, Vec2, Vec4, Vec4Swizzles};

use super::{Stroke, line};

/// How strokes reach the screen.
pub struct Projection {
    pub pose: DAffine3,
    pub lens: Lens,
    /// In a flat layer, how far in front of it the eye is.
    pub eye: Option<f64>,
}

impl Projection {
    /// Flat units times the depth, the pressure, and the depth.
    fn of(&self, point: DVec4) -> DVec4 {
        let placed = self.pose.transform_point3(point.xyz());
        let depth = match self.eye {
            Some(eye) if self.lens == Lens::Flat => 1.0 - placed.z / eye,
            _ => self.lens.depth(placed) / self.lens.focal(FLAT_HEIGHT),
        };
        placed.truncate().extend(point.w).extend(depth)
    }
}

/// To a hundredth of a unit, which is short to write.
fn short(number: f64) -> f32 {
    ((number.clamp(-1e7, 1e7) * 100.0).round() / 100.0) as f32
}

fn on_screen(point: &DVec4) -> Vec2 {
    let DVec2 { x, y } = point.xy() / point.w;
    Vec2::new(short(x), short(y))
}

/// With `solid`, every closed stroke is filled and all is white, as for a matte.
pub fn ink(strokes: &[Stroke], projection: &Projection, pen: Color, opacity: f64, solid: bool) -> Ink {
    let mut marks = Vec::new();
    let widening = line::magnification(&projection.pose);
    let color = |paint: super::Paint| {
        if solid { Vec4::splat(paint.color.0[3] as f32) } else { paint.resolved(pen).linear(opacity) }
    };
    for shape in strokes.chunk_by(|_, next| next.hole) {
        let projected: Vec<Vec<DVec4>> = shape
            .iter()
            .map(|stroke| stroke.unrolled().into_iter().map(|point| projection.of(point)).collect())
            .collect();
        let near = projected.iter().flatten().map(|point| point.w).fold(0.0, f64::max) * 1e-4;
        let style = &shape[0].style;
        let fill = if solid && shape[0].closed && !style.fill.shows() { Vec4::ONE } else { color(style.fill) };
        if near > 0.0 && (fill.w > 0.0 || style.hides) {
            let outline = |(points, stroke): (&Vec<DVec4>, &Stroke)| {
                let mut outline: Vec<Vec2> =
                    clip_polygon(points, |point| point.w - near, DVec4::lerp).iter().map(on_screen).collect();
                if (line::area(&stroke.points) < 0.0) != stroke.hole {
                    outline.reverse();
                }
                outline
            };
            let outlines = projected.iter().zip(shape).map(outline).collect();
            marks.push(InkPath::Area { outlines, color: fill, even_odd: style.even_odd, hides: style.hides });
        }
        for (points, stroke) in
            projected.iter().zip(shape).filter(|(_, stroke)| stroke.style.inked() > 0.0 && near > 0.0)
        {
            for run in points.split(|point| point.w < near).filter(|run| !run.is_empty()) {
                let mut widths: Vec<f32> =
                    run.iter().map(|point| short(stroke.style.width * widening * point.z / point.w)).collect();
                widths.truncate(if widths.iter().all(|width| *width == widths[0]) { 1 } else { widths.len() });
                marks.push(InkPath::Line {
                    points: run.iter().map(on_screen).collect(),
                    widths,
                    color: color(stroke.style.line),
                });
            }
        }
    }
    Ink { marks }
}
