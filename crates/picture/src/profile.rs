//! Mip-mapped radial profiles of rings.
//!
//! Optical depth cannot be averaged: half gap and half dense ring is half clear from every angle, which no even sheet
//! is. So each level holds the share of the area that has matter, and the depth of that matter.

use super::lanes::{Lanes, ONE, mix, nearest, saturate};
use super::texture::mip_choice;

/// The ring at one radius.
#[derive(Clone, Copy)]
pub struct RingMatter {
    /// Normal optical depth.
    pub depth: f64,
    pub albedo: f64,
    /// This is 0 for neutral ice, 1 for the reddest.
    pub redness: f64,
}

pub struct RingSample {
    pub cover: Lanes,
    pub depth: Lanes,
    pub albedo: Lanes,
    pub redness: Lanes,
}

pub struct Profile {
    /// Cover, then depth, albedo and redness each times cover; or whatever `map` made. The end entries are repeated outwards.
    pub levels: Vec<Vec<Lanes>>,
}

impl Profile {
    /// `matter` runs outwards in even steps; its length is a power of two.
    pub fn new(matter: &[RingMatter]) -> Self {
        let level = |halvings: u32| bordered(matter.chunks(1 << halvings).map(summarise));
        Self { levels: (0..=matter.len().ilog2()).map(level).collect() }
    }

    /// A table of four numbers worked out from the depth and albedo at each radius, and only then averaged.
    pub fn map(&self, of: impl Fn(f32, f32) -> Lanes) -> Self {
        let inside = |level: &[Lanes]| 1..level.len() - 2;
        let finest = self.levels[0][inside(&self.levels[0])].iter().map(|entry| {
            let [cover, depth, albedo, _] = entry.to_array();
            of(depth / (cover + 1e-12), albedo)
        });
        let halved = |level: &Vec<Lanes>| {
            (level.len() > 4).then(|| bordered(level[inside(level)].as_chunks().0.iter().map(|&[a, b]| (a + b) * 0.5)))
        };
        Self { levels: std::iter::successors(Some(bordered(finest)), halved).collect() }
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&level[..])).sum()
    }

    /// The ring at `place`, averaged over `footprint`; both are shares of the profile's whole width.
    #[inline(always)]
    pub fn sample(&self, place: Lanes, footprint: Lanes) -> RingSample {
        let [cover, depth, albedo, redness] = self.read(place, footprint);
        let per_cover = ONE / (cover + 1e-12);
        RingSample { cover, depth: depth * per_cover, albedo: albedo * per_cover, redness: redness * per_cover }
    }

    /// The table's four numbers, as they stand.
    #[inline(always)]
    pub fn read(&self, place: Lanes, footprint: Lanes) -> [Lanes; 4] {
        let place = saturate(place);
        let (index, share) = mip_choice(footprint * (self.levels[0].len() - 3) as f32, self.levels.len());
        let fine = interpolate(&self.levels[index], place);
        let coarse = interpolate(&self.levels[(index + 1).min(self.levels.len() - 1)], place);
        std::array::from_fn(|part| mix(fine[part], coarse[part], share))
    }
}

fn bordered(entries: impl Iterator<Item = Lanes>) -> Vec<Lanes> {
    let mut level: Vec<Lanes> = [Lanes::ZERO].into_iter().chain(entries).collect();
    level[0] = level[1];
    level.extend([level[level.len() - 1]; 2]);
    level
}

#[inline(always)]
fn interpolate(level: &[Lanes], place: Lanes) -> [Lanes; 4] {
    let position = place * (level.len() - 3) as f32;
    let (whole, index) = nearest(position);
    let index = index.to_array();
    let share = (position - whole + 0.5).to_array();
    Lanes::transpose(std::array::from_fn(|lane| {
        let pair = &level[index[lane] as usize..][..2];
        mix(pair[0], pair[1], Lanes::splat(share[lane]))
    }))
}

/// The cover and depth that block as much light as `matter` does, at slants of 2 and of 4.
fn summarise(matter: &[RingMatter]) -> Lanes {
    let mut steep = 0.0;
    let mut shallow = 0.0;
    let mut albedo = 0.0;
    let mut redness = 0.0;
    for ring in matter {
        let passed = libm::exp(-2.0 * ring.depth);
        steep += 1.0 - passed;
        shallow += 1.0 - passed * passed;
        albedo += (1.0 - passed) * ring.albedo;
        redness += (1.0 - passed) * ring.redness;
    }
    if steep < 1e-9 {
        return Lanes::ZERO;
    }
    let passed = (shallow / steep - 1.0).clamp(1e-9, 1.0 - 1e-9);
    let cover = (steep / matter.len() as f64 / (1.0 - passed)).min(1.0);
    Lanes::from_array(
        [1.0, -libm::log(passed) / 2.0, albedo / steep, redness / steep].map(|part| (part * cover) as f32),
    )
}
