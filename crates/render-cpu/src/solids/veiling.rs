//! Puts a tile's fragments in the depth order that the band shares with planets, rings and other passes.

use flyby_picture::lanes::{LANES, Lanes, ZERO, splat};
use flyby_picture::{Depth, Quad, Veils};

use super::PreparedSolids;
use super::fragment::{Batch, lanes_of};
use super::samples::Samples;
use super::stencil::PIXELS;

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
    pub fn seen(&mut self, samples: &Samples, corner: [usize; 2], batch: &Batch, lane: usize, color: Lanes) -> Lanes {
        let at = usize::from(batch.pixels[lane]);
        self.colors[at] += color;
        self.nearnesses[at] = self.nearnesses[at].max(batch.nearness.as_array()[lane]);

        let [low, high] = lanes_of(batch.masks[lane]);
        let nearnesses = (samples.pixels[at].nearnesses[0] & low) + (samples.pixels[at].nearnesses[1] & high);
        let mean_nearness = nearnesses.to_array().iter().sum::<f32>() / batch.masks[lane].count_ones() as f32;
        let depth = Depth { along_axis: splat(self.unit / mean_nearness), pixel: self.pixel };
        let [column, row] = batch.pixels_in_frame(corner)[lane];
        let nearer = self.veils.before(column, row, depth).pixels()[column % LANES];
        color * (1.0 - nearer.to_array()[3]).max(0.0) + nearer * color.to_array()[3]
    }

    /// Leaves a finished quad among the veils. It starts at the tile's pixel `at`, and at this place in the frame.
    pub fn keep(&mut self, at: usize, [column, row]: [usize; 2]) {
        let color = Quad::from_pixels(std::mem::take(&mut self.colors.as_chunks_mut().0[at / LANES]));
        let nearnesses = Lanes::from_array(std::mem::take(&mut self.nearnesses.as_chunks_mut().0[at / LANES]));
        let depth = Depth { along_axis: self.unit / (nearnesses + 1e-30), pixel: self.pixel };
        self.veils.add(column, row, color, depth);
    }
}
