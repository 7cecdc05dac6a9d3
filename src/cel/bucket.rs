//! Areas that several strokes enclose.
//!
//! An inbetween's areas are found afresh, since its strokes cross in other places. Probes that ride just inside the
//! key's area say which of them is meant.

use glam::{DVec2, DVec4, Vec4Swizzles};
use i_overlay::mesh::float::stroke::offset::StrokeOffset;
use i_overlay::mesh::float::style::{LineCap, LineJoin, StrokeStyle};

use super::pair::Pair;
use super::{Paint, Stroke, Style, line};

const PROBES: usize = 48;

/// Its outline, and then those of its islands.
#[derive(Clone, Debug)]
pub(super) struct Area(Vec<Vec<DVec4>>);

/// The width of the walls that strokes make. It closes the gaps that their ink hides, and lies beneath that ink.
fn wall(strokes: &[Stroke]) -> f64 {
    let [min, max] = line::extent(strokes);
    let thinnest =
        strokes.iter().map(|it| it.style.inked()).filter(|it| *it > 0.0).fold(min.distance(max) * 0.05, f64::min);
    (thinnest * 0.6).max(min.distance(max) * 1e-5)
}

/// The smallest first.
pub(super) fn enclosed(strokes: &[Stroke]) -> Vec<Area> {
    // Each end reaches on by the width of its line, so that a stroke which only touches another seals against it.
    let path = |stroke: &Stroke| {
        let mut points: Vec<DVec2> = stroke.unrolled().iter().map(|it| it.xy()).collect();
        points.dedup();
        if let ([first, second, ..], [.., before, last], false) = (&points[..], &points[..], stroke.closed) {
            let beyond = |end: DVec2, from: DVec2| end + (end - from).normalize_or_zero() * stroke.style.inked();
            points = [&[beyond(*first, *second)], &points[..], &[beyond(*last, *before)]].concat();
        }
        points.iter().map(DVec2::to_array).collect::<Vec<_>>()
    };
    let (paths, width): (Vec<_>, _) = (strokes.iter().map(path).filter(|it| it.len() > 1).collect(), wall(strokes));
    if paths.is_empty() || width <= 0.0 {
        return Vec::new();
    }
    let style = StrokeStyle::new(width).line_join(LineJoin::Bevel).start_cap(LineCap::Square).end_cap(LineCap::Square);
    let contour =
        |points: Vec<[f64; 2]>| points.into_iter().map(|[x, y]| DVec4::new(x, y, 0.0, 1.0)).collect::<Vec<_>>();
    let walls: Vec<Vec<Vec<DVec4>>> =
        paths.stroke(style, false).into_iter().map(|it| it.into_iter().map(contour).collect()).collect();
    let mut areas: Vec<(f64, Area)> =
        walls.iter().flat_map(|it| &it[1..]).map(|it| (line::area(it).abs(), Area(vec![it.clone()]))).collect();
    areas.sort_by(|a, b| a.0.total_cmp(&b.0));
    for island in walls.iter().map(|it| &it[0]) {
        let size = line::area(island).abs();
        let around = areas.iter_mut().find(|(own, area)| *own > size && line::winding(&area.0[0], island[0].xy()) != 0);
        around.into_iter().for_each(|(_, area)| area.0.push(island.clone()));
    }
    areas.into_iter().map(|it| it.1).collect()
}

impl Area {
    pub fn holds(&self, point: DVec2) -> bool {
        self.0.iter().enumerate().all(|(index, outline)| (line::winding(outline, point) != 0) == (index == 0))
    }

    /// A point deep inside whichever of `areas` has most of this one.
    pub fn heir(&self, areas: &[Self]) -> Option<DVec2> {
        let [min, max] = line::bounds(&self.0[0]);
        let grid =
            (0..400).map(|it| min + (max - min) * (DVec2::new(f64::from(it % 20), f64::from(it / 20)) + 0.5) / 20.0);
        let own: Vec<DVec2> = grid.filter(|&it| self.holds(it)).collect();
        let heir = areas.iter().max_by_key(|area| own.iter().filter(|&&it| area.holds(it)).count())?;
        let depth = |point: &DVec2| line::nearest(&heir.0[0], *point).1;
        own.into_iter().filter(|&it| heir.holds(it)).max_by(|a, b| depth(a).total_cmp(&depth(b)))
    }

    pub fn strokes(&self, paint: Paint) -> Vec<Stroke> {
        let plain = Stroke { closed: true, poured: true, style: Style::filled(paint), ..Stroke::default() };
        self.0
            .iter()
            .enumerate()
            .map(|(index, points)| Stroke { points: points.clone(), hole: index > 0, ..plain.clone() })
            .collect()
    }
}

/// A bucket of one key, on the way to or from the other.
pub(super) struct Carried {
    /// Each is a pair, an index of its points, and 1 for its left or -1 for its right.
    probes: Vec<(usize, f64, f64)>,
    pub paints: [Paint; 2],
}

fn heading(points: &[DVec4], index: f64) -> DVec2 {
    (line::at(points, index + 0.5).xy() - line::at(points, (index - 0.5).max(0.0)).xy()).normalize_or_zero()
}

impl Carried {
    pub fn new(area: &Area, pairs: &[Pair], side: usize, paints: [Paint; 2]) -> Self {
        let outline = [&area.0[0][..], &area.0[0][..1]].concat();
        let shares = line::shares(&outline);
        let probe = |step: usize| {
            let point = line::at(&outline, line::index_of(&shares, (step as f64 + 0.5) / PROBES as f64)).xy();
            let places =
                pairs.iter().enumerate().map(|(index, pair)| (index, line::nearest(&pair.points[side], point)));
            let (pair, (at, _)) = places.min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
            let points = &pairs[pair].points[side];
            Some((pair, at, heading(points, at).perp_dot(point - line::at(points, at).xy()).signum()))
        };
        Self { probes: (0..PROBES).filter_map(probe).collect(), paints }
    }

    fn places(&self, lines: &[Vec<DVec4>], inside: f64) -> Vec<DVec2> {
        let place = |&(pair, at, side): &(usize, f64, f64)| {
            line::at(&lines[pair], at).xy() + heading(&lines[pair], at).perp() * side * inside
        };
        self.probes.iter().map(place).collect()
    }

    /// The indices of the areas that hold a good many of its probes, when the pairs lie as `lines`.
    pub fn among(&self, areas: &[&Area], lines: &[Vec<DVec4>], strokes: &[Stroke]) -> Vec<usize> {
        let places = self.places(lines, wall(strokes));
        (0..areas.len())
            .filter(|&it| places.iter().filter(|&&place| areas[it].holds(place)).count() * 6 >= PROBES)
            .collect()
    }

    /// What it fills. If its walls have parted, that is the outline of its probes.
    pub fn strokes(&self, areas: &[Area], lines: &[Vec<DVec4>], strokes: &[Stroke], share: f64) -> Vec<Stroke> {
        let (paint, found) = (
            self.paints[0].blend(self.paints[1], share),
            self.among(&areas.iter().collect::<Vec<_>>(), lines, strokes),
        );
        if found.is_empty() {
            return Area(vec![self.places(lines, 0.0).into_iter().map(|it| it.extend(0.0).extend(1.0)).collect()])
                .strokes(paint);
        }
        found.into_iter().flat_map(|index| areas[index].strokes(paint)).collect()
    }
}
