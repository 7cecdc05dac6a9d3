//! How much of a light reaches each fragment of a tile.
//!
//! One ray goes from a corner of each pixel. Only where a pixel's corners disagree does each of its samples send one,
//! so that the edge of a shadow is as smooth as the edge of a solid.

use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, splat};

use super::PreparedSolids;
use super::light::{Lamp, Spread};
use super::samples::{COLUMNS, offset, offsets};
use super::surface::Spot;
use super::tile::{Fragment, lanes_of};

/// Rays start this many pixel widths farther off the surface than others, since they start beside their fragment.
const CLEARANCE: f32 = 0.25;
/// At a grazing angle a pixel's corner is far along the tangent plane. It is kept within this many widths.
const LONGEST_STEP: f32 = 4.0;
const CORNERS_ACROSS: usize = COLUMNS + 1;

/// Four fragments that shadows fall on.
#[derive(Clone, Copy)]
pub(super) struct Receiver {
    pixels: [u16; LANES],
    masks: [u8; LANES],
    /// Which of the light's spreads each takes.
    spreads: [u8; LANES],
    /// The point just above each fragment's first sample.
    origin: Lanes3,
    /// The steps to the next column and the next row.
    steps: [Lanes3; 2],
}

impl Receiver {
    #[inline(always)]
    pub fn new(four: &[Fragment; LANES], places: [[usize; 2]; LANES], spot: &Spot) -> Self {
        let Spot { point, face, width, .. } = *spot;
        let clearance = spot.clearance + width * CLEARANCE + spot.bulge.dot(face).fast_max(ZERO);
        Self {
            pixels: four.each(|fragment| fragment.pixel),
            masks: four.each(|fragment| fragment.mask),
            spreads: places.each(Spread::choice),
            origin: point + face * clearance,
            steps: spot.steps.each(|step| step * (width * LONGEST_STEP / (step.length() + 1e-30)).fast_min(ONE)),
        }
    }

    /// The lanes whose fragments cover their whole pixel.
    #[inline(always)]
    fn whole(&self) -> Lanes {
        bytemuck::cast(self.masks.each(|mask| -i32::from(mask == u8::MAX)))
    }

    /// Gives the point just above a place in each whole pixel, measured from its top left. A part of a pixel stays at
    /// its own sample.
    #[inline(always)]
    fn above(&self, x: Lanes, y: Lanes) -> Lanes3 {
        self.origin
            + self.steps[0] * (self.whole() & (x - offset(0).x))
            + self.steps[1] * (self.whole() & (y - offset(0).y))
    }

    /// Gives the points just above each half of the samples of one lane's pixel.
    fn above_samples(&self, lane: usize) -> [Lanes3; 2] {
        let [origin, across, down] =
            [self.origin, self.steps[0], self.steps[1]].each(|point| point.map(|part| splat(part.to_array()[lane])));
        let first = offset(self.masks[lane].trailing_zeros() as usize);
        [0, 1].each(offsets).each(|[x, y]| origin + across * (x - first.x) + down * (y - first.y))
    }
}

#[derive(Default)]
pub(super) struct Shadows {
    pub receivers: Vec<Receiver>,
    shares: Vec<Lanes>,
    /// The least and the most that reaches any fragment at each corner of the tile's pixels.
    corners: Vec<[f32; 2]>,
}

impl Shadows {
    /// A share for each receiver. `lit` gives the lanes of one that face the light.
    pub fn reaching(&mut self, scene: &PreparedSolids, lamp: &Lamp, lit: impl Fn(usize) -> Lanes) -> &[Lanes] {
        let passing = |origin: Lanes3, lit: Lanes| scene.passing(lamp.probe(origin, lit, None));
        self.shares.clear();
        if let Some(spread) = &lamp.spread {
            // Many samples smooth the edges by themselves, since each shades another place in the pixel.
            self.shares.extend(self.receivers.iter().enumerate().map(|(index, receiver)| {
                scene.passing(lamp.probe(receiver.origin, lit(index), Some(spread.at(receiver.spreads))))
            }));
            return &self.shares;
        }

        self.corners.clear();
        self.corners.resize(CORNERS_ACROSS * (BAND_ROWS + 1), [1.0, 0.0]);
        let corner = |pixel: u16| usize::from(pixel) + usize::from(pixel) / COLUMNS;
        for (index, receiver) in self.receivers.iter().enumerate() {
            let mut from_corner = |x: usize, y: usize, lanes: Lanes| {
                let share = passing(receiver.above(splat(x as f32), splat(y as f32)), lanes);
                for lane in (0..LANES).filter(|lane| lanes.to_bitmask() >> lane & 1 == 1) {
                    let [least, most] = &mut self.corners[corner(receiver.pixels[lane]) + x + y * CORNERS_ACROSS];
                    let share = share.to_array()[lane];
                    *least = least.min(share);
                    *most = most.max(share);
                }
                share
            };
            self.shares.push(from_corner(0, 0, lit(index)));
            // The corners on the far sides of the tile are no pixel's first.
            let last_column = receiver.pixels.each(|pixel| -i32::from(usize::from(pixel) % COLUMNS == COLUMNS - 1));
            let last_row = receiver.pixels.each(|pixel| -i32::from(usize::from(pixel) / COLUMNS == BAND_ROWS - 1));
            for (x, y, lanes) in [(1, 0, last_column), (0, 1, last_row)].into_iter().filter(|edge| edge.2 != [0; LANES])
            {
                from_corner(x, y, lit(index) & bytemuck::cast::<_, Lanes>(lanes));
            }
        }
        if self.corners.iter().all(|[least, _]| *least == 1.0) {
            return &self.shares;
        }

        for (index, (receiver, shares)) in self.receivers.iter().zip(&mut self.shares).enumerate() {
            let mut own = shares.to_array();
            let lit = lit(index).to_bitmask();
            for lane in (0..LANES).filter(|lane| lit >> lane & 1 == 1) {
                let around = [0, 1, CORNERS_ACROSS, CORNERS_ACROSS + 1]
                    .each(|by| self.corners[corner(receiver.pixels[lane]) + by]);
                if around.iter().any(|[least, most]| (own[lane] - least).max(most - own[lane]) > 0.03) {
                    let halves = receiver.above_samples(lane).into_iter().zip(lanes_of(receiver.masks[lane]));
                    let sum = halves.fold(ZERO, |sum, (origin, lanes)| sum + (lanes & passing(origin, lanes)));
                    own[lane] = sum.to_array().iter().sum::<f32>() / receiver.masks[lane].count_ones() as f32;
                }
            }
            *shares = Lanes::from_array(own);
        }
        &self.shares
    }
}
