//! Finds the few strong lights of a panorama, such as its sun or a window.
//!
//! Rays in random directions would seldom meet them. Taken out and used as lamps, they cast clean shadows.

use glam::Vec3;

use super::Radiance;

const MOST_KEYS: usize = 3;
/// Only light above this many times the mean is taken out.
const THRESHOLD: f32 = 4.0;
/// A lamp has at least this share of all the light.
const LEAST_SHARE: f32 = 0.06;
/// The cosine of 22 degrees. A lamp takes in what lies this near to its brightest part.
const GATHERING: f32 = 0.927;
/// The tangent of the angular radius below which a lamp's picture would sparkle in a mirror.
const NARROW: f32 = 0.04;
const COLUMNS: usize = 128;
const ROWS: usize = 64;

/// A strong light of a panorama.
#[derive(Clone, Copy)]
pub struct KeyLight {
    pub toward: Vec3,
    /// The tangent of its angular radius.
    pub radius: f32,
    /// What a white surface that faces it shows.
    pub color: Vec3,
}

impl KeyLight {
    /// Whether a smooth surface mirrors its picture, in place of a highlight.
    pub fn is_mirrored(&self) -> bool {
        self.radius >= NARROW
    }
}

/// A panorama without its lamps.
pub(super) struct Parted {
    /// The one that gives a floor most light comes first.
    pub keys: Vec<KeyLight>,
    /// It keeps the lamps that are mirrored.
    pub mirrored: Radiance,
    pub soft: Radiance,
}

/// The excess of light in a patch of the sky.
#[derive(Clone, Copy, Default)]
struct Cell {
    light: Vec3,
    /// The sum of its directions, each weighted by its brightness.
    moment: Vec3,
    key: Option<usize>,
}

pub(super) fn part(whole: Radiance) -> Parted {
    let width = whole.0.width;
    let height = whole.0.height;
    let mut total = 0.0;
    whole.each_texel(|_, _, light, share| total += f64::from(light.element_sum() * share));
    let total = total as f32;
    let capped = |light: Vec3| light * (THRESHOLD * total / (light.element_sum() + 1e-20)).min(1.0);
    let cell_of = |index: usize| index / width * ROWS / height * COLUMNS + index % width * COLUMNS / width;

    let mut cells = vec![Cell::default(); COLUMNS * ROWS];
    whole.each_texel(|index, direction, light, share| {
        if light.element_sum() > THRESHOLD * total {
            let excess = (light - capped(light)) * share;
            let cell = &mut cells[cell_of(index)];
            cell.light += excess;
            cell.moment += direction * excess.element_sum();
        }
    });
    let mut keys = gather(&mut cells, total);

    let without = |is_taken: &dyn Fn(&KeyLight) -> bool| {
        let mut rest = whole.clone();
        for (index, texel) in rest.0.packed.iter_mut().enumerate().filter(|_| !keys.is_empty()) {
            if cells[cell_of(index)].key.is_some_and(|key| is_taken(&keys[key])) {
                *texel = Radiance::pack(capped(Radiance::unpack(*texel)));
            }
        }
        rest
    };
    let mirrored = without(&|key| !key.is_mirrored());
    let soft = without(&|_| true);
    let on_floor = |key: &KeyLight| key.color.element_sum() * key.toward.y.max(0.1);
    keys.sort_by(|a, b| on_floor(b).total_cmp(&on_floor(a)));
    Parted { mirrored, soft, keys }
}

/// Makes lamps of the brightest cells and their neighbours, the strongest first, and marks those cells.
fn gather(cells: &mut [Cell], total: f32) -> Vec<KeyLight> {
    let mut keys = Vec::new();
    while keys.len() < MOST_KEYS {
        let free = || cells.iter().filter(|cell| cell.key.is_none() && cell.light != Vec3::ZERO);
        let brightest = free().max_by(|a, b| a.light.element_sum().total_cmp(&b.light.element_sum()));
        let Some(mut toward) = brightest.and_then(|cell| cell.moment.try_normalize()) else { break };
        let is_near = |cell: &Cell, toward: Vec3| cell.moment.normalize_or_zero().dot(toward) > GATHERING;
        // The brightest cell of a window may be in its corner, so the middle is found in a few steps.
        for _ in 0..3 {
            let moment: Vec3 = free().filter(|cell| is_near(cell, toward)).map(|cell| cell.moment).sum();
            toward = moment.normalize_or(toward);
        }
        let light: Vec3 = free().filter(|cell| is_near(cell, toward)).map(|cell| cell.light).sum();
        let moment: Vec3 = free().filter(|cell| is_near(cell, toward)).map(|cell| cell.moment).sum();
        if light.element_sum() <= LEAST_SHARE * total {
            break;
        }
        for cell in cells.iter_mut().filter(|cell| cell.key.is_none() && is_near(cell, toward)) {
            cell.key = Some(keys.len());
        }
        // Over a disc, the mean cosine from its middle falls short of 1 by a quarter of its radius squared.
        let radius = 2.0 * (1.0 - moment.length() / light.element_sum()).max(0.0).sqrt();
        // A share of the sphere is 4 pi steradians, and a white surface returns one part in pi of what it gets.
        keys.push(KeyLight { toward: moment.normalize_or(toward), radius: radius.max(0.005), color: light * 4.0 });
    }
    keys
}
