//! Drawings: lines of varying width with round ends, and filled areas, in order.
//!
//! A line's cover is its distance from the nearest segment, so joints are never painted twice and no outline is built.

use std::ops::Range;

use flyby_base::Result;
use flyby_mesh::clip_polygon;
use flyby_passes::{Ink, InkPath, Lens};
use flyby_picture::lanes::{INDEX, LANES, Lanes, ONE, ZERO, saturate, splat};
use flyby_picture::{BAND_ROWS, Band, Quad};
use glam::{Vec2, Vec3, Vec3Swizzles};
use zeno::{Command, Fill, Point};

use crate::draw::{Draw, PreparedPass, Setup};

enum InkShape {
    /// Each end is x, y and radius.
    Segments(Vec<[Vec3; 2]>),
    Area {
        outlines: Vec<Vec<Vec2>>,
        rule: Fill,
        hides: bool,
    },
}

struct PreparedInk {
    shapes: Vec<(InkShape, Quad)>,
    /// For each band, the shapes that may touch it, each with a run of its segments.
    bands: Vec<Vec<(usize, Range<usize>)>>,
    hides: bool,
}

impl Draw for Ink {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let size = setup.size.as_vec2();
        let scale = Lens::Flat.focal(setup.size.y) as f32;
        let pixel =
            |point: &Vec2| size / 2.0 + (*point * Vec2::new(scale, -scale)).clamp(Vec2::splat(-1e7), Vec2::splat(1e7));
        let mut prepared = PreparedInk {
            shapes: Vec::new(),
            bands: vec![Vec::new(); (size.y as usize).div_ceil(BAND_ROWS)],
            hides: false,
        };
        for (index, mark) in self.marks.iter().enumerate() {
            let mut list = |min: Vec2, max: Vec2, segment: usize| {
                let rows = min.y.max(0.0) as usize / BAND_ROWS..=max.y.min(size.y - 1.0) as usize / BAND_ROWS;
                for band in rows.filter(|_| max.cmpge(Vec2::ZERO).all() && min.cmplt(size).all()) {
                    match prepared.bands[band].last_mut() {
                        Some((last, run)) if *last == index && run.end == segment => run.end += 1,
                        _ => prepared.bands[band].push((index, segment..segment + 1)),
                    }
                }
            };
            let shape = match mark {
                InkPath::Line { points, widths, color } => {
                    let end = |at: usize| {
                        pixel(&points[at])
                            .extend((widths.get(at).or(widths.first()).unwrap_or(&0.0) * scale / 2.0).clamp(0.0, 1e6))
                    };
                    let segments: Vec<_> = (0..points.len())
                        .skip(usize::from(points.len() > 1))
                        .map(|at| [end(at.saturating_sub(1)), end(at)])
                        .collect();
                    for (at, [a, b]) in segments.iter().enumerate() {
                        list(a.xy().min(b.xy()) - a.z.max(b.z) - 1.0, a.xy().max(b.xy()) + a.z.max(b.z) + 1.0, at);
                    }
                    (InkShape::Segments(segments), Quad::from(*color))
                }
                InkPath::Area { outlines, color, even_odd, hides } => {
                    let framed = |outline: &Vec<Vec2>| {
                        let right =
                            clip_polygon(&outline.iter().map(pixel).collect::<Vec<_>>(), |point| point.x, Vec2::lerp);
                        clip_polygon(&right, |point| size.x - point.x, Vec2::lerp)
                    };
                    let outlines: Vec<Vec<Vec2>> = outlines.iter().map(framed).collect();
                    let all = outlines.iter().flatten().copied();
                    list(all.clone().fold(Vec2::INFINITY, Vec2::min), all.fold(Vec2::NEG_INFINITY, Vec2::max), 0);
                    prepared.hides |= hides;
                    (
                        InkShape::Area {
                            outlines,
                            rule: if *even_odd { Fill::EvenOdd } else { Fill::NonZero },
                            hides: *hides,
                        },
                        Quad::from(*color),
                    )
                }
            };
            prepared.shapes.push(shape);
        }
        Ok(Some(Box::new(prepared)))
    }
}

/// The rows of a band and the quads of each that a segment may cover.
fn reach([a, b]: &[Vec3; 2], rows: &Range<usize>, stride: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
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

fn paint_line<'a>(segments: impl Iterator<Item = &'a [Vec3; 2]>, color: Quad, cover: &mut [Lanes], band: &mut Band) {
    let stride = band.width.div_ceil(LANES);
    let rows = band.rows.clone();
    let mut touched: [Range<usize>; BAND_ROWS] = std::array::from_fn(|_| stride..0);
    for segment @ [a, b] in segments {
        let along = *b - *a;
        let per_length = 1.0 / (along.xy().length_squared() + 1e-12);
        for (y, quads) in reach(segment, &rows, stride).filter(|(_, quads)| !quads.is_empty()) {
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
                let own =
                    saturate(radius.fast_max(splat(0.5)) + 0.5 - (x * x + y * y).sqrt()) * (radius * 2.0).fast_min(ONE);
                *cover = cover.fast_max(own);
            }
        }
    }
    for (row, quads) in touched.into_iter().enumerate().filter(|(_, quads)| !quads.is_empty()) {
        let pixels = band.span(rows.start + row, quads.start * LANES..quads.end * LANES).1;
        for (quad, cover) in
            pixels.iter_mut().zip(&mut cover[row * stride..][quads]).filter(|(_, cover)| cover.simd_gt(ZERO).any())
        {
            quad.paint(color * std::mem::take(cover));
        }
    }
}

fn paint_area(outlines: &[Vec<Vec2>], rule: Fill, hides: bool, color: Quad, band: &mut Band) {
    let top = band.rows.start as f32;
    let bottom = band.rows.end as f32;
    let mut path = Vec::new();
    let mut left = f32::INFINITY;
    let mut right = 0f32;
    for outline in outlines {
        let inside = clip_polygon(
            &clip_polygon(outline, |point| point.y - top, Vec2::lerp),
            |point| bottom - point.y,
            Vec2::lerp,
        );
        for (index, point) in inside.iter().enumerate() {
            left = left.min(point.x);
            right = right.max(point.x);
            path.push(if index == 0 { Command::MoveTo } else { Command::LineTo }(Point::new(point.x, point.y - top)));
        }
        path.extend(inside.first().map(|_| Command::Close));
    }
    let left = left as usize / LANES * LANES;
    let right = right.ceil() as usize;
    if right <= left {
        return;
    }
    let width = (right - left).next_multiple_of(LANES);
    let mask = flyby_text::coverage(&path, rule, [left as f32, 0.0], width, band.rows.len());
    for (y, row) in band.rows.clone().zip(mask.chunks(width)) {
        for (quad, cover) in band
            .span(y, left..right)
            .1
            .iter_mut()
            .zip(row.as_chunks::<LANES>().0)
            .filter(|(_, cover)| **cover != [0; LANES])
        {
            let cover = Lanes::from_array(cover.map(f32::from)) / 255.0;
            if hides {
                *quad = *quad * (ONE - cover);
            }
            quad.paint(color * cover);
        }
    }
}

impl PreparedInk {
    fn paint_marks(&self, listed: &[(usize, Range<usize>)], band: &mut Band) {
        let mut cover = vec![ZERO; band.width.div_ceil(LANES) * BAND_ROWS];
        for runs in listed.chunk_by(|a, b| a.0 == b.0) {
            match &self.shapes[runs[0].0] {
                (InkShape::Segments(all), color) => {
                    paint_line(runs.iter().flat_map(|(_, run)| &all[run.clone()]), *color, &mut cover, band);
                }
                (InkShape::Area { outlines, rule, hides }, color) => paint_area(outlines, *rule, *hides, *color, band),
            }
        }
    }
}

impl PreparedPass for PreparedInk {
    fn paint(&self, band: &mut Band) {
        match &self.bands[band.rows.start / BAND_ROWS][..] {
            [] => {}
            listed if self.hides => {
                let own = band.apart(|own| self.paint_marks(listed, own));
                band.lay(&own, |_, _| ONE);
            }
            listed => self.paint_marks(listed, band),
        }
    }
}
