//! How much of a light reaches each fragment of a tile.
//!
//! One ray goes from a corner of each pixel. Only where a pixel's corners disagree does each of its samples send one,
//! so that the edge of a shadow is as smooth as the edge of a solid.

use bytemuck::cast;
use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, extremes, splat};

use super::PreparedSolids;
use super::blobs::ShadowGaussian;
use super::fragment::{Batch, lanes_of};
use super::light::Spread;
use super::regions::{Regions, region_of};
use super::samples::{offset, offsets};
use super::stencil::{COLUMNS, ones};
use super::sun::SunRays;
use super::surface::Spot;

/// Rays start this many pixel widths farther off the surface than others, since they start beside their fragment.
pub const CLEARANCE: f32 = 0.25;
/// At a grazing angle a pixel's corner is far along the tangent plane. It is kept within this many widths.
pub const LONGEST_STEP: f32 = 4.0;
const CORNERS_ACROSS: usize = COLUMNS + 1;
const CORNERS: usize = CORNERS_ACROSS * (BAND_ROWS + 1);
/// Shares of light that differ by no more than this agree.
const AGREEMENT: f32 = 0.03;

/// A batch that shadows fall on.
pub(super) struct Receiver {
    /// Its place among the tile's batches.
    pub batch: usize,
    from_front: Option<u32>,
    /// The point just above each fragment's first sample.
    origin: Lanes3,
    /// The same above the top left corner of each whole pixel. A part of a pixel stays at its own sample.
    corner: Lanes3,
    /// The steps to the next column and the next row.
    steps: [Lanes3; 2],
    region: Option<usize>,
    is_whole: Lanes,
}

impl Receiver {
    #[inline(always)]
    pub fn new(index: usize, batch: &Batch, spot: &Spot, bulge: Lanes) -> Self {
        let Spot { point, face, width, .. } = *spot;
        let clearance = spot.clearance + width * CLEARANCE + bulge;
        let origin = point + face * clearance;
        let longest = width * LONGEST_STEP;
        let steps = spot.steps.each(|step| match step.dot(step).simd_gt(longest * longest).any() {
            true => step * (longest / (step.length() + 1e-30)).fast_min(ONE),
            false => step,
        });
        let is_whole: Lanes = cast(batch.masks.each(|mask| -i32::from(mask == u8::MAX)));
        let corner = origin - steps[0] * (is_whole & splat(offset(0).x)) - steps[1] * (is_whole & splat(offset(0).y));
        // The box of a region has room for a few pixels of clearance.
        let region = clearance.simd_lt(longest * 0.5).all().then(|| region_of(batch));
        let from_front = spot.is_front.all().then_some(batch.item);
        Self { batch: index, from_front, origin, corner, steps, region, is_whole }
    }

    /// Gives the points just above each half of the samples of one lane's pixel, whose first sample is this.
    #[inline(always)]
    fn above_samples(&self, lane: usize, first: usize) -> [Lanes3; 2] {
        let [origin, across, down] = [&self.origin, &self.steps[0], &self.steps[1]].each(|point| point.lane(lane));
        let first = offset(first);
        [0, 1].each(offsets).each(|[x, y]| origin + across * (x - first.x) + down * (y - first.y))
    }
}

/// The least and the most light that reaches any fragment at each corner of the tile's pixels.
#[derive(Default)]
struct Corners {
    least: Vec<f32>,
    most: Vec<f32>,
}

#[inline(always)]
fn corner_of(pixel: u16) -> usize {
    usize::from(pixel) + usize::from(pixel) / COLUMNS
}

/// The values at one corner of each pixel of a batch.
#[inline(always)]
fn at_corners(values: &[f32], batch: &Batch, by: usize) -> Lanes {
    match values[corner_of(batch.pixels[0]) + by..].first_chunk() {
        Some(four) if batch.is_quad => Lanes::from_array(*four),
        _ => Lanes::from_array(batch.pixels.each(|pixel| values[corner_of(pixel) + by])),
    }
}

impl Corners {
    fn reset(&mut self) {
        for (values, neutral) in [(&mut self.least, 1.0), (&mut self.most, 0.0)] {
            values.clear();
            values.resize(CORNERS, neutral);
        }
    }

    #[inline(always)]
    fn add(&mut self, batch: &Batch, by: usize, lanes: Lanes, shares: Lanes) {
        let least = lanes.bitselect(shares, ONE);
        let most = lanes & shares;
        if batch.is_quad {
            let least = least.fast_min(at_corners(&self.least, batch, by));
            let most = most.fast_max(at_corners(&self.most, batch, by));
            let first = corner_of(batch.pixels[0]) + by;
            self.least[first..first + LANES].copy_from_slice(least.as_array());
            self.most[first..first + LANES].copy_from_slice(most.as_array());
            return;
        }
        for ((pixel, least), most) in batch.pixels.into_iter().zip(least.to_array()).zip(most.to_array()) {
            let at = corner_of(pixel) + by;
            self.least[at] = if least < self.least[at] { least } else { self.least[at] };
            self.most[at] = if most > self.most[at] { most } else { self.most[at] };
        }
    }

    /// The lanes that have a corner with another share than their own.
    #[inline(always)]
    fn disagree(&self, batch: &Batch, shares: Lanes) -> Lanes {
        let around =
            |values: &[f32]| [0, 1, CORNERS_ACROSS, CORNERS_ACROSS + 1].each(|by| at_corners(values, batch, by));
        let least = around(&self.least).into_iter().fold(shares, Lanes::fast_min);
        let most = around(&self.most).into_iter().fold(shares, Lanes::fast_max);
        (shares - least).fast_max(most - shares).simd_gt(splat(AGREEMENT))
    }
}

#[derive(Default)]
pub(super) struct Shadows {
    pub receivers: Vec<Receiver>,
    /// The share of the light that was last asked about which reaches each.
    pub shares: Vec<Lanes>,
    /// The rays from the far sides of the tile: their batch, the step to their corner, their lanes and their shares.
    beyond: Vec<(usize, usize, Lanes, Lanes)>,
    corners: Corners,
    pub regions: Regions,
    bumps: Vec<ShadowGaussian>,
}

impl Shadows {
    /// Fills `shares` for the lamp with this number. `lit` gives the lanes of a receiver that face the light.
    #[inline(always)]
    pub fn find(
        &mut self,
        scene: &PreparedSolids,
        number: usize,
        (batches, corner): (&[Batch], [usize; 2]),
        lit: impl Fn(usize) -> Lanes,
    ) {
        let Self { receivers, shares, beyond, corners, regions, bumps } = self;
        let lamp = &scene.lamps[number];
        shares.clear();
        if let Some(spread) = &lamp.spread {
            // Many samples smooth the edges by themselves, since each shades another place in the pixel.
            shares.extend(receivers.iter().enumerate().map(|(index, receiver)| {
                let choices = batches[receiver.batch].pixels_in_frame(corner).each(Spread::choice);
                scene.passing(lamp.probe(receiver.origin, lit(index), Some(spread.at(choices))))
            }));
            return;
        }
        let mut passing = |receiver: &Receiver, origin: Lanes3, lanes: Lanes| match &lamp.sun {
            _ if !lanes.any() => ONE,
            Some(sun) => sun.passing(
                &scene.items,
                &SunRays { origin, lanes, from_front: receiver.from_front },
                receiver.region.map(|region| &regions.candidates[number][region]),
                bumps,
            ),
            None => scene.passing(lamp.probe(origin, lanes, None)),
        };

        beyond.clear();
        let mut least = ONE;
        let mut most = ZERO;
        for (index, receiver) in receivers.iter().enumerate() {
            let mut from = |origin: Lanes3, lanes: Lanes| {
                let share = passing(receiver, origin, lanes);
                least = least.fast_min(lanes.bitselect(share, ONE));
                most = most.fast_max(lanes & share);
                share
            };
            shares.push(from(receiver.corner, lit(index)));
            // The corners on the far sides of the tile are no pixel's first.
            let pixels = wide::i32x4::from_array(batches[receiver.batch].pixels.each(i32::from));
            for (axis, last, by) in [(0, COLUMNS - 1, 1), (1, (BAND_ROWS - 1) * COLUMNS, CORNERS_ACROSS)] {
                let last = wide::i32x4::splat(last as i32);
                let lanes = lit(index) & cast::<_, Lanes>((pixels & last).simd_eq(last));
                if lanes.any() {
                    let origin = receiver.corner + receiver.steps[axis].map(|part| part & receiver.is_whole);
                    beyond.push((receiver.batch, by, lanes, from(origin, lanes)));
                }
            }
        }
        if extremes(most)[1] - extremes(least)[0] <= AGREEMENT {
            return;
        }

        corners.reset();
        for (index, (receiver, &share)) in receivers.iter().zip(shares.iter()).enumerate() {
            corners.add(&batches[receiver.batch], 0, lit(index), share);
        }
        for &(batch, by, lanes, share) in beyond.iter() {
            corners.add(&batches[batch], by, lanes, share);
        }
        for (index, (receiver, shares)) in receivers.iter().zip(shares.iter_mut()).enumerate() {
            let batch = &batches[receiver.batch];
            let doubtful = (lit(index) & corners.disagree(batch, *shares)).to_bitmask() & ((1 << batch.count) - 1);
            for lane in ones(doubtful.into()).map(|lane| lane % LANES) {
                let mask = batch.masks[lane];
                let origins = receiver.above_samples(lane, mask.trailing_zeros() as usize % 8);
                let lanes = lanes_of(mask);
                let outer = lanes[1] & passing(receiver, origins[1], lanes[1]);
                // The outer samples surround the inner ones, so an edge that parts none of them misses those too.
                let [least, most] = extremes(outer);
                let is_even = mask == u8::MAX && least == most && most == shares.as_array()[lane];
                let sum = outer + if is_even { outer } else { lanes[0] & passing(receiver, origins[0], lanes[0]) };
                shares.as_mut_array()[lane] = sum.to_array().iter().sum::<f32>() / mask.count_ones() as f32;
            }
        }
    }
}
