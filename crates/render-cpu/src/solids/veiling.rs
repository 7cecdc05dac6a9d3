//! Puts a tile's fragments in the depth order that the band shares with planets, rings and other passes.

use std::ops::Range;

use flyby_picture::lanes::{LANES, Lanes, ZERO, splat};
use flyby_picture::{Depth, Quad, Veils};

use super::PreparedSolids;
use super::samples::{COLUMNS, PIXELS, Samples};
use super::tile::{Fragment, lanes_of};

pub(super) struct Veiling {
    pub veils: Veils,
    unit: f32,
    pixel: f32,
    /// Each pixel's own colour, and the greatest nearness in it, for the passes that come later.
    colors: Vec<Lanes>,
    nearnesses: Vec<f32>,
}

impl Veiling {
    pub fn new(veils: Veils, scene: &PreparedSolids) -> Self {
        let pixel = (1.0 / scene.view.focal) as f32;
        Self { veils, unit: scene.unit, pixel, colors: vec![ZERO; PIXELS], nearnesses: vec![0.0; PIXELS] }
    }

    /// A fragment's colour as it shows through all that is nearer.
    pub fn seen(&mut self, samples: &Samples, fragment: &Fragment, color: Lanes) -> Lanes {
        let at = usize::from(fragment.pixel);
        self.colors[at] += color;
        self.nearnesses[at] = self.nearnesses[at].max(fragment.nearness);

        let [low, high] = lanes_of(fragment.mask);
        let nearnesses = (samples.pixels[at].nearnesses[0] & low) + (samples.pixels[at].nearnesses[1] & high);
        let mean_nearness = nearnesses.to_array().iter().sum::<f32>() / fragment.mask.count_ones() as f32;
        let depth = Depth { along_axis: splat(self.unit / mean_nearness), pixel: self.pixel };
        let column = samples.left + at % COLUMNS;
        let nearer = self.veils.before(column, samples.top + at / COLUMNS, depth).pixels()[column % LANES];
        color * (1.0 - nearer.to_array()[3]).max(0.0) + nearer * color.to_array()[3]
    }

    /// Leaves a finished tile among the veils.
    pub fn keep(&mut self, left: usize, rows: Range<usize>, columns: Range<usize>) {
        let quads = columns.start / LANES..columns.end.div_ceil(LANES);
        for (row, y) in rows.enumerate() {
            for quad in quads.clone() {
                let index = row * COLUMNS / LANES + quad;
                let color = Quad::from_pixels(std::mem::take(&mut self.colors.as_chunks_mut().0[index]));
                let nearnesses = Lanes::from_array(std::mem::take(&mut self.nearnesses.as_chunks_mut().0[index]));
                let depth = Depth { along_axis: self.unit / (nearnesses + 1e-30), pixel: self.pixel };
                self.veils.add(left + quad * LANES, y, color, depth);
            }
        }
    }
}
