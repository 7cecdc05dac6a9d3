//! Small craters, to give airless moons a surface finer than their maps. They are invented.

use std::f32::consts::{PI, TAU};

use flyby_picture::Heights;
use glam::Vec3;

pub const NAME: &str = "craters";
/// How far white stands above black, as a share of the map's width.
pub(crate) const DEPTH: f32 = 0.002;
const HEIGHT: usize = 1024;
const COUNT: usize = 9000;

pub fn generate() -> Heights {
    let width = 2 * HEIGHT;
    let mut random = fastrand::Rng::with_seed(1981);
    let turn = |index: usize| libm::sincosf((index as f32 + 0.5) * PI / HEIGHT as f32);
    let turns: Vec<_> = (0..width).map(turn).collect();
    let mut heights = vec![0.0f32; width * HEIGHT];
    for _ in 0..COUNT {
        let column = random.usize(..width);
        let row = ((libm::acosf(2.0 * random.f32() - 1.0) / PI * HEIGHT as f32) as usize).min(HEIGHT - 1);
        // Twice as large is a quarter as common.
        let radius = 0.007 / (random.f32() + 0.02).sqrt();
        let freshness = 0.25 + 0.75 * random.f32() * random.f32();
        let point = |x: usize, y: usize| Vec3::new(turns[y].0 * turns[x].1, turns[y].1, turns[y].0 * turns[x].0);
        let centre = point(column, row);
        let rows = (1.8 * radius / PI * HEIGHT as f32) as usize + 1;
        for y in row.saturating_sub(rows)..(row + rows + 1).min(HEIGHT) {
            let columns = ((rows as f32 / turns[y].0.min(turns[row].0)) as usize).min(HEIGHT - 1);
            for x in (column + width - columns..=column + width + columns).map(|x| x % width) {
                let away = point(x, y).distance(centre) / radius;
                // A bowl, inside a rim that slopes away.
                let shape =
                    if away < 1.0 { 1.25 * away * away - 1.0 } else { 0.25 * ((1.8 - away).max(0.0) / 0.8).powi(3) };
                heights[y * width + x] += shape * radius * 0.17 * freshness;
            }
        }
    }
    Heights {
        width,
        height: HEIGHT,
        levels: heights.iter().map(|height| ((height / (TAU * DEPTH) + 0.75) * 65535.0) as u16).collect(),
    }
}
