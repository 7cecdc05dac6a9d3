//! How much of each pixel an outline covers.

use std::ops::Range;

use flyby_art::{Ends, Joins, Line, Polyline};
use flyby_mesh::clip_polygon;
use flyby_picture::lanes::{LANES, Lanes};
use glam::{DMat3, DVec2, DVec3, UVec2, Vec3Swizzles};
use kurbo::{Affine, Cap, Join, PathEl, Point, StrokeCtx, StrokeOpts};
use vello_common::fearless_simd::Level;
use vello_common::peniko::Fill;
use vello_common::strip_generator::{GenerationMode, StripGenerator, StripStorage};

use super::items::Bounds;

/// The rows of a strip. It is made of tiles that are one quad wide.
const STRIP_ROWS: usize = 4;
const TILE: usize = STRIP_ROWS * LANES;
/// A line of more dashes than this is drawn whole, and fainter.
const MOST_DASHES: f64 = 200_000.0;

pub(super) struct Rasteriser {
    generator: StripGenerator,
    pub storage: StripStorage,
    size: DVec2,
    steps: Vec<PathEl>,
    stroker: StrokeCtx,
}

/// The strips of one outline.
pub(super) struct Coverage {
    strips: Range<usize>,
    pub bounds: Bounds,
    /// The number of quads that it touches.
    pub quads: usize,
}

impl Rasteriser {
    pub fn new(size: UVec2) -> Self {
        Self {
            // A higher level would fuse multiplications on some processors and not on others.
            generator: StripGenerator::new(size.x as u16, size.y as u16, Level::baseline()),
            storage: StripStorage::new(GenerationMode::Append),
            size: size.as_dvec2(),
            steps: Vec::new(),
            stroker: StrokeCtx::default(),
        }
    }

    /// Gives nothing if no pixel is touched.
    pub fn fill(&mut self, polygons: &[Polyline], to_pixels: &DMat3, even_odd: bool, crisp: bool) -> Option<Coverage> {
        self.steps.clear();
        polygons.iter().for_each(|polygon| self.add(&polygon.points, to_pixels));
        let first = self.storage.strips.len();
        let rule = if even_odd { Fill::EvenOdd } else { Fill::NonZero };
        let steps = self.steps.iter().copied();
        self.generator.generate_filled_path(
            steps,
            rule,
            Affine::IDENTITY,
            crisp.then_some(127),
            &mut self.storage,
            None,
        );

        let mut coverage = Coverage { strips: first..self.storage.strips.len(), bounds: Bounds::EMPTY, quads: 0 };
        for [strip, next] in self.storage.strips[first..].array_windows() {
            let left = usize::from(strip.x) / LANES;
            let right = left + usize::from(strip.width_to(next)) / LANES;
            let right = if next.fill_gap() && next.y == strip.y { usize::from(next.x) / LANES } else { right };
            let top = usize::from(strip.y);
            coverage.bounds = coverage.bounds.union(Bounds { left, right, top, bottom: top + STRIP_ROWS });
            coverage.quads += right.saturating_sub(left) * STRIP_ROWS;
        }
        coverage.bounds = coverage.bounds.intersection(Bounds::of_size(self.size.as_uvec2()));
        (!coverage.bounds.is_empty()).then_some(coverage)
    }

    fn add(&mut self, polygon: &[DVec2], to_pixels: &DMat3) {
        let mut corners: Vec<DVec3> = polygon.iter().map(|point| *to_pixels * point.extend(1.0)).collect();
        // The rasteriser works in single precision, so what lies far off or behind the eye is cut away first.
        let sides = [DVec3::X, DVec3::Y, DVec3::new(-1.0, 0.0, self.size.x), DVec3::new(0.0, -1.0, self.size.y)];
        for side in sides.map(|side| side + DVec3::Z * 64.0) {
            if corners.iter().any(|corner| corner.dot(side) < 0.0) {
                corners = clip_polygon(&corners, |corner| corner.dot(side), DVec3::lerp);
            }
        }
        let first = self.steps.len();
        for place in corners.iter().map(|corner| corner.xy() / corner.z).filter(|place| place.is_finite()) {
            let place = place.clamp(DVec2::splat(-100.0), self.size + 100.0);
            let step = if self.steps.len() == first { PathEl::MoveTo } else { PathEl::LineTo };
            self.steps.push(step(Point::new(place.x, place.y)));
        }
        self.steps.extend((self.steps.len() > first).then_some(PathEl::ClosePath));
    }

    /// The outline of a line along a path, and the share of its paint that it should have.
    pub fn expand(&mut self, path: &[PathEl], line: &Line, tolerance: f64) -> (Vec<Polyline>, f32) {
        let cap = match line.ends {
            Ends::Round => Cap::Round,
            Ends::Butt => Cap::Butt,
            Ends::Square => Cap::Square,
        };
        let join = match line.joins {
            Joins::Round => Join::Round,
            Joins::Miter => Join::Miter,
            Joins::Bevel => Join::Bevel,
        };
        let mut style = kurbo::Stroke::new(line.width.into()).with_caps(cap).with_join(join);
        style.miter_limit = line.miter_limit.into();
        let period: f32 = line.dashes.iter().sum();
        let mut share = 1.0;
        if period.is_normal() && line.dashes.iter().all(|length| *length >= 0.0) && line.dash_offset.is_finite() {
            let ends: Vec<Point> = path.iter().flat_map(points_of).collect();
            let length: f64 = ends.array_windows().map(|[from, to]| from.distance(*to)).sum();
            if length / f64::from(period) * line.dashes.len() as f64 <= MOST_DASHES {
                let offset = line.dash_offset.rem_euclid(2.0 * period);
                style = style.with_dashes(offset.into(), line.dashes.iter().map(|length| f64::from(*length)));
            } else {
                share = line.dashes.iter().step_by(2).sum::<f32>() / period;
            }
        }
        kurbo::stroke_with(tidied(path), &style, &StrokeOpts::default(), tolerance, &mut self.stroker);
        (flyby_art::flatten(&mut self.stroker.output().iter(), tolerance), share)
    }
}

/// A control point that all but lies on an end gives a curve a hook too small to see, which a wide line would magnify.
fn tidied(path: &[PathEl]) -> impl Iterator<Item = PathEl> {
    path.iter().scan(None, |last: &mut Option<Point>, step| {
        let tidy = match (*last, *step) {
            (Some(from), PathEl::CurveTo(first, second, to)) => {
                let near = 1e-3 * from.distance(to);
                let snapped = |control: Point, end: Point| if control.distance(end) < near { end } else { control };
                PathEl::CurveTo(snapped(first, from), snapped(second, to), to)
            }
            _ => *step,
        };
        *last = step.end_point();
        Some(tidy)
    })
}

fn points_of(step: &PathEl) -> impl Iterator<Item = Point> {
    let controls = match *step {
        PathEl::QuadTo(control, _) => [Some(control), None],
        PathEl::CurveTo(first, second, _) => [Some(first), Some(second)],
        _ => [None; 2],
    };
    controls.into_iter().flatten().chain(step.end_point())
}

/// A stretch of one row, in quads.
pub(super) enum Run<'a> {
    Full(Range<usize>),
    /// The coverage of each of its tiles, and which row of them it is.
    Partial(Range<usize>, &'a [[u8; TILE]], usize),
}

/// The coverage of one row of a tile, which is stored column by column.
#[inline(always)]
pub(super) fn cover_of(tile: &[u8; TILE], row: usize) -> Option<Lanes> {
    let columns: wide::i32x4 = bytemuck::cast(*tile);
    let levels = columns >> (8 * row as i32) & wide::i32x4::splat(0xff);
    (!levels.simd_eq(wide::i32x4::ZERO).all()).then(|| levels.round_float() / 255.0)
}

impl Coverage {
    /// Calls `take` with a row and a run of it, for all that is covered of some rows that are `stride` quads long.
    #[inline(always)]
    pub fn each_run(
        &self,
        storage: &StripStorage,
        rows: Range<usize>,
        stride: usize,
        mut take: impl FnMut(usize, Run),
    ) {
        let strips = &storage.strips[self.strips.clone()];
        let first = strips[..strips.len() - 1].partition_point(|strip| usize::from(strip.y) < rows.start);
        for [strip, next] in strips[first..].array_windows().take_while(|[strip, _]| usize::from(strip.y) < rows.end) {
            let top = usize::from(strip.y);
            let left = (usize::from(strip.x) / LANES).min(stride);
            let tiles = storage.alphas[strip.alpha_idx() as usize..next.alpha_idx() as usize].as_chunks().0;
            let right = (left + tiles.len()).min(stride);
            let gap_end =
                if next.fill_gap() && next.y == strip.y { (usize::from(next.x) / LANES).min(stride) } else { 0 };
            for y in top..rows.end.min(top + STRIP_ROWS) {
                take(y, Run::Partial(left..right, tiles, y - top));
                if right < gap_end {
                    take(y, Run::Full(right..gap_end));
                }
            }
        }
    }
}
