//! Lines of varying width, with round ends.
//!
//! A line's cover is its distance from the nearest segment, so joints are never painted twice and no outline is built.

use std::ops::Range;

use flyby_picture::lanes::{INDEX, LANES, Lanes, ONE, ZERO, saturate, splat};
use flyby_picture::{BAND_ROWS, Band, Quad};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::items::Bounds;

pub(super) struct PreparedBrush {
    /// Each is x, y and radius, in pixels. There are at least two.
    points: Vec<Vec3>,
    /// A band, and a run of the segments that may touch it. They are in order of band.
    runs: Vec<(usize, Range<usize>)>,
    pub color: Quad,
    pub bounds: Bounds,
}

impl PreparedBrush {
    /// Gives nothing if no pixel is touched.
    pub fn new(mut points: Vec<Vec3>, color: Quad, size: UVec2) -> Option<Self> {
        points.resize(points.len().max(2), *points.first()?);
        let reach = |[a, b]: &[Vec3; 2]| {
            let margin = a.z.max(b.z) + 1.0;
            Bounds::around(a.xy().min(b.xy()) - margin, a.xy().max(b.xy()) + margin).intersection(Bounds::of_size(size))
        };
        let low = points.iter().fold(Vec2::INFINITY, |low, point| low.min(point.xy() - point.z));
        let high = points.iter().fold(Vec3::NEG_INFINITY, |high, point| high.max(*point));
        let bounds = reach(&[low.extend(high.z), high]);
        let bands = bounds.bands();
        let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
        // The last run of each band.
        let mut last: Vec<Option<usize>> = vec![None; bands.len()];
        for (index, segment) in points.array_windows().enumerate() {
            for band in reach(segment).intersection(bounds).bands() {
                match last[band - bands.start].map(|run| &mut runs[run].1) {
                    Some(run) if run.end == index => run.end += 1,
                    _ => {
                        last[band - bands.start] = Some(runs.len());
                        runs.push((band, index..index + 1));
                    }
                }
            }
        }
        runs.sort_unstable_by_key(|(band, _)| *band);
        (!runs.is_empty()).then_some(Self { points, runs, color, bounds })
    }

    /// About how many quads it touches.
    pub fn quads(&self) -> usize {
        let area = |[a, b]: &[Vec3; 2]| {
            let width = 2.0 * a.z.max(b.z) + 2.0;
            ((width * (a.xy().distance(b.xy()) + width)) as usize / LANES).min(self.bounds.quads())
        };
        self.points.array_windows().map(area).fold(0, usize::saturating_add)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.points[..]) + size_of_val(&self.runs[..])
    }

    /// `cover` has room for the band, and is left clear.
    pub fn paint(&self, cover: &mut [Lanes], band: &mut Band) {
        let stride = band.stride();
        let rows = band.rows.clone();
        let own_band = rows.start / BAND_ROWS;
        let runs = self.runs[self.runs.partition_point(|run| run.0 < own_band)..].iter();
        let runs = runs.take_while(|run| run.0 == own_band).map(|(_, run)| &self.points[run.start..=run.end]);
        let mut touched: [Range<usize>; BAND_ROWS] = std::array::from_fn(|_| stride..0);
        for segment @ [a, b] in runs.flat_map(<[Vec3]>::array_windows) {
            let along = *b - *a;
            let per_length = 1.0 / (along.xy().length_squared() + 1e-12);
            for (y, quads) in spans(segment, &rows, stride).filter(|(_, quads)| !quads.is_empty()) {
                let row = y - rows.start;
                let down = y as f32 + 0.5 - a.y;
                touched[row] = touched[row].start.min(quads.start)..touched[row].end.max(quads.end);
                for (index, cover) in quads.clone().zip(&mut cover[row * stride..][quads]) {
                    let right = INDEX + ((index * LANES) as f32 + 0.5 - a.x);
                    let share = saturate((right * along.x + down * along.y) * per_length);
                    let x = right - share * along.x;
                    let y = down - share * along.y;
                    let radius = share * along.z + a.z;
                    // A line thinner than a pixel is a pixel wide, and fainter.
                    let own = saturate(radius.fast_max(splat(0.5)) + 0.5 - (x * x + y * y).sqrt());
                    *cover = cover.fast_max(own * (radius * 2.0).fast_min(ONE));
                }
            }
        }
        for (row, quads) in touched.into_iter().enumerate().filter(|(_, quads)| !quads.is_empty()) {
            let mut span = band.flat_span(rows.start + row, quads.clone());
            for (index, cover) in quads.clone().zip(&mut cover[row * stride..][quads]) {
                if cover.simd_gt(ZERO).any() {
                    span.paint(index, self.color * std::mem::take(cover));
                }
            }
        }
    }
}

/// The rows of a band and the quads of each that a segment may cover.
fn spans([a, b]: &[Vec3; 2], rows: &Range<usize>, stride: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let margin = a.z.max(b.z).max(0.5) + 0.5;
    let along = b.xy() - a.xy();
    let a = a.xy();
    let own = rows.start.max((a.y + along.y.min(0.0) - margin + 0.5) as usize)
        ..rows.end.min((a.y + along.y.max(0.0) + margin + 0.5) as usize);
    let per_row = 1.0 / (along.y.abs() + 1e-6).copysign(along.y);
    own.map(move |y| {
        let [from, to] =
            [-margin, margin].map(|by| a.x + along.x * ((y as f32 + 0.5 + by - a.y) * per_row).clamp(0.0, 1.0));
        (y, (from.min(to) - margin) as usize / LANES..((from.max(to) + margin) as usize / LANES + 1).min(stride))
    })
}
