//! Areas that several strokes enclose.

use flyby_base::{Ordered, Result, fail, limits};
use glam::{DVec2, DVec4, Vec4Swizzles};
use i_overlay::mesh::float::outline::offset::OutlineOffset;
use i_overlay::mesh::float::stroke::offset::StrokeOffset;
use i_overlay::mesh::float::style::{LineCap, LineJoin, OutlineStyle, StrokeStyle};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::nearby::Segments;
use super::{Paint, Stroke, Style, line};

/// An area is sampled along this many rows, and at this many places of each span of a row.
const SAMPLES: (usize, usize) = (12, 5);

/// Its outline, and then those of its islands.
#[derive(Clone, Debug)]
pub(crate) struct Area(pub Vec<Vec<DVec4>>);

impl Area {
    pub fn holds(&self, point: DVec2) -> bool {
        self.0.iter().enumerate().all(|(index, outline)| (line::winding(outline, point) != 0) == (index == 0))
    }

    /// The size of the area, with its islands counted in.
    pub fn size(&self) -> f64 {
        line::area(&self.0[0]).abs()
    }

    /// Points spread over it, each with how much of it that stands for.
    pub fn samples(&self) -> Vec<(DVec2, f64)> {
        let [min, max] = line::bounds(&self.0[0]);
        let (rows, columns) = SAMPLES;
        let height = (max.y - min.y) / rows as f64;
        let mut samples = Vec::new();
        for y in (0..rows).map(|row| min.y + (row as f64 + 0.5) * height) {
            let sides = self.0.iter().flat_map(|outline| outline.iter().zip(outline.iter().cycle().skip(1)));
            let crossed = sides.filter(|(a, b)| (a.y > y) != (b.y > y));
            let mut xs: Vec<f64> = crossed.map(|(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y)).collect();
            xs.order_by(f64::total_cmp);
            for &[left, right] in xs.as_chunks().0.iter().take(16) {
                let width = (right - left) / columns as f64;
                let sample = |column: usize| (DVec2::new(left + (column as f64 + 0.5) * width, y), width * height);
                samples.extend((0..columns).map(sample));
            }
        }
        samples
    }

    /// A point deep inside it.
    pub fn inside(&self) -> DVec2 {
        let depth = |point: DVec2| {
            let each = self.0.iter().map(|contour| line::nearest(&[&contour[..], &contour[..1]].concat(), point).1);
            each.fold(f64::INFINITY, f64::min)
        };
        let middles = self.samples().into_iter().skip(SAMPLES.1 / 2).step_by(SAMPLES.1);
        let deepest = middles.map(|(point, _)| (depth(point), point)).max_by(|a, b| a.0.total_cmp(&b.0));
        deepest.map_or(self.0[0][0].xy(), |found| found.1)
    }

    /// As it is painted. It reaches to the middle of its walls, since those stick out past the ink at each loose end.
    pub fn poured(&self, paint: Paint, wall: f64) -> Vec<Stroke> {
        let contour = |(index, points): (usize, &Vec<DVec4>)| {
            let mut contour: Vec<[f64; 2]> = points.iter().map(|point| [point.x, point.y]).collect();
            if (line::area(points) < 0.0) == (index == 0) {
                contour.reverse();
            }
            contour
        };
        let shape: Vec<Vec<[f64; 2]>> = self.0.iter().enumerate().map(contour).collect();
        let grown = shape.outline(&OutlineStyle::new(0.6 * wall).line_join(LineJoin::Miter(1.0)));
        grown
            .iter()
            .flat_map(|shape| Self(shape.iter().map(|contour| points_of(contour)).collect()).strokes(paint))
            .collect()
    }

    pub fn strokes(&self, paint: Paint) -> Vec<Stroke> {
        let plain = Stroke { closed: true, poured: true, style: Style::filled(paint), ..Stroke::default() };
        let stroke =
            |(index, points): (usize, &Vec<DVec4>)| Stroke { points: points.clone(), hole: index > 0, ..plain.clone() };
        self.0.iter().enumerate().map(stroke).collect()
    }
}

fn points_of(contour: &[[f64; 2]]) -> Vec<DVec4> {
    contour.iter().map(|&[x, y]| DVec4::new(x, y, 0.0, 1.0)).collect()
}

/// The width of the walls that strokes make. It closes the gaps that their ink hides, and lies beneath that ink.
pub(crate) fn wall(strokes: &[Stroke]) -> f64 {
    let [min, max] = line::extent(strokes);
    let thinnest = strokes
        .iter()
        .map(|stroke| stroke.style.inked())
        .filter(|width| *width > 0.0)
        .fold(min.distance(max) * 0.05, f64::min);
    (thinnest * 0.6).max(min.distance(max) * 1e-5)
}

/// Each end reaches on by the width of its line, so that a stroke which only touches another seals against it.
fn sealing(stroke: &Stroke) -> Vec<DVec4> {
    let mut points = stroke.unrolled();
    points.dedup_by_key(|point| point.xy());
    if let ([first, second, ..], [.., before, last], false) = (&points[..], &points[..], stroke.closed) {
        let beyond = |end: &DVec4, from: &DVec4| {
            end.with_xy(end.xy() + (end.xy() - from.xy()).normalize_or_zero() * stroke.style.inked())
        };
        points = [&[beyond(first, second)], &points[..], &[beyond(last, before)]].concat();
    }
    points
}

/// How often lines cross. The areas between them cost in proportion, so too many are refused before those are found.
fn crossings(lines: &[Vec<DVec4>]) -> Result<usize> {
    let mut count = 0;
    for (tried, crossing) in Segments::of(lines.iter().map(|line| &line[..]).enumerate()).crossings().enumerate() {
        count += usize::from(crossing.is_some());
        if count > limits::CROSSINGS || tried > 100 * limits::CROSSINGS {
            fail!(
                "the strokes of a drawing with buckets may cross {} times, and these cross more; move some to a cel of their own",
                limits::CROSSINGS
            );
        }
    }
    Ok(count)
}

/// All that a drawing's strokes enclose.
#[derive(Default)]
pub(crate) struct Areas {
    /// The smallest first.
    pub all: Vec<Area>,
    boxes: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
    /// What it cost to find them, in steps of a frame.
    pub work: usize,
}

impl Areas {
    /// The strokes are flattened.
    pub fn enclosed_by(strokes: &[Stroke]) -> Result<Self> {
        let lines: Vec<Vec<DVec4>> = strokes.iter().map(sealing).filter(|line| line.len() > 1).collect();
        let width = wall(strokes);
        if lines.is_empty() || width <= 0.0 {
            return Ok(Self::default());
        }
        let work = 128 * crossings(&lines)? + 8 * lines.iter().map(Vec::len).sum::<usize>();
        let paths: Vec<Vec<[f64; 2]>> =
            lines.iter().map(|line| line.iter().map(|point| [point.x, point.y]).collect()).collect();
        let style =
            StrokeStyle::new(width).line_join(LineJoin::Bevel).start_cap(LineCap::Square).end_cap(LineCap::Square);
        let walls = paths.stroke(style, false);
        let mut sized: Vec<(f64, Area)> = walls
            .iter()
            .flat_map(|shape| &shape[1..])
            .map(|contour| Area(vec![points_of(contour)]))
            .map(|area| (area.size(), area))
            .collect();
        sized.order_by(|a, b| a.0.total_cmp(&b.0));
        let boxed = |(index, (_, area)): (usize, &(f64, Area))| {
            let [min, max] = line::bounds(&area.0[0]);
            GeomWithData::new(Rectangle::from_corners(min.into(), max.into()), index)
        };
        let boxes = RTree::bulk_load(sized.iter().enumerate().map(boxed).collect());
        let mut areas = Self { all: sized.into_iter().map(|entry| entry.1).collect(), boxes, work };
        for island in walls.iter().map(|shape| points_of(&shape[0])) {
            let point = island[0].xy();
            let around =
                areas.near([point; 2]).filter(|&index| line::winding(&areas.all[index].0[0], point) != 0).min();
            around.into_iter().for_each(|index| areas.all[index].0.push(island.clone()));
        }
        Ok(areas)
    }

    /// Those whose boxes meet a box.
    pub fn near(&self, [min, max]: [DVec2; 2]) -> impl Iterator<Item = usize> {
        self.boxes.locate_in_envelope_intersecting(AABB::from_corners(min.into(), max.into())).map(|found| found.data)
    }

    /// The one that holds a point.
    pub fn at(&self, point: DVec2) -> Option<usize> {
        self.near([point; 2]).filter(|&index| self.all[index].holds(point)).min()
    }
}
