//! What the see-through layers of a tile have left to show, at each sample.

use flyby_picture::Quad;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, saturate, splat};

use super::fragment::{lanes_of, mask_of};
use super::stencil::PIXELS;

/// Each list is empty until a layer needs it.
#[derive(Default)]
pub(super) struct Layers {
    /// The mean share of the three channels.
    clear: Vec<[Lanes; 2]>,
    /// The share of each channel, once there is glass, which may colour what is behind it.
    filters: Vec<[Lanes3; 2]>,
    /// How faded the last solid was that is seen through only because it fades.
    fading: Vec<[Lanes; 2]>,
}

#[inline(always)]
fn total([low, high]: [Lanes; 2]) -> f32 {
    (low + high).to_array().iter().sum()
}

impl Layers {
    pub fn reset(&mut self) {
        self.clear.clear();
        self.filters.clear();
        self.fading.clear();
    }

    /// Makes ready for a layer that can be seen through.
    pub fn open(&mut self, has_glass: bool) {
        self.clear.resize(PIXELS, [ONE; 2]);
        if has_glass && self.filters.is_empty() {
            self.filters.extend(self.clear.iter().map(|clear| clear.each(Lanes3::even)));
        }
    }

    /// The samples of a pixel at which more may show.
    pub fn open_samples(&self, at: usize) -> [Lanes; 2] {
        self.clear[at].each(|half| half.simd_gt(splat(0.002)))
    }

    /// Takes from the mask of a fading solid's fragment the samples at which others of the same fade hide it.
    pub fn hide_faded(&mut self, at: usize, mask: &mut u8, faded: f32, hides: bool) {
        self.fading.resize(PIXELS, [ZERO; 2]);
        let fading = &mut self.fading[at];
        let hidden = mask_of(fading.each(|half| half.simd_eq(splat(faded))));
        if hides {
            *fading = [0, 1].each(|half| lanes_of(*mask)[half].bitselect(splat(faded), fading[half]));
        }
        *mask &= !hidden;
    }

    /// Puts a fragment behind the layers so far, and gives what it adds to its pixel.
    #[inline(always)]
    pub fn add(&mut self, at: usize, mask: u8, color: Lanes, through: Option<glam::Vec3>) -> Lanes {
        let Some(clear) = self.clear.get_mut(at) else { return color * (mask.count_ones() as f32 / 8.0) };
        let lanes = lanes_of(mask);
        let alpha = color.to_array()[3];
        let shown = [0, 1].each(|half| clear[half] & lanes[half]);
        let Some(filters) = self.filters.get_mut(at) else {
            *clear = [0, 1].each(|half| clear[half] - shown[half] * alpha);
            return color * (total(shown) / 8.0);
        };
        let [low, high] = [0, 1].each(|half| filters[half].map(|share| share & lanes[half]));
        let through = Lanes3::from(through.unwrap_or(glam::Vec3::splat(1.0 - alpha)));
        *filters = [0, 1].each(|half| (filters[half] * through).or(lanes[half], filters[half]));
        *clear = filters.each(Lanes3::mean);
        let covered = total(shown) - total([0, 1].each(|half| clear[half] & lanes[half]));
        let [red, green, blue] = [[low.x, high.x], [low.y, high.y], [low.z, high.z]].each(total);
        let [r, g, b, _] = color.to_array();
        Lanes::from_array([r * red, g * green, b * blue, covered]) * (1.0 / 8.0)
    }

    /// Paints four pixels of the tile, the first of which is `at`, over what lies behind the solids.
    #[inline(always)]
    pub fn paint(&self, at: usize, color: Quad, behind: &mut Quad) {
        let Some(filters) = self.filters.get(at..at + LANES) else { return behind.paint(color) };
        let share = |channel: fn(&Lanes3) -> Lanes| {
            Lanes::from_array([0, 1, 2, 3].each(|lane: usize| total(filters[lane].each_ref().each(channel)) / 8.0))
        };
        let through = Lanes3 { x: share(|all| all.x), y: share(|all| all.y), z: share(|all| all.z) };
        let tint = through.map(|share| share - through.mean());
        // Where nothing lies behind yet, the glass shows its own colour, as it would against a pale wall.
        let lit = behind.rgb + Lanes3::even((ONE - behind.alpha) * 0.5);
        let before = behind.alpha;
        behind.paint(color);
        behind.rgb = (behind.rgb + tint * lit).map(|part| part.fast_max(ZERO));
        // Light that is added must cover too, or a clear background would drop it.
        behind.alpha = behind.alpha.fast_max(saturate(behind.rgb.largest())).fast_max(before);
    }
}
