//! Operations on all that a target holds so far: filters, arithmetic and paint.
//!
//! They need the whole picture, so the passes up to the last of them are painted once, while the frame is prepared.

mod chart;
mod combine;
mod paint;
mod unproject;

use std::sync::Arc;

use chart::Chart;
use flyby_base::asset::AssetId;
use flyby_base::{Budget, Cost, Result, fail, fingerprint, limits};
use flyby_passes::{Asset, Blend, Effect, FLAT_HEIGHT, Lens, Need, Operation, Pass};
use flyby_picture::lanes::{LANES, ZERO};
use flyby_picture::{BAND_ROWS, Band, Quad, Raster, noise};
use glam::{Affine2, Vec2, Vec4};

use crate::draw::{PreparedPass, Setup};

/// What a budget's message calls them.
const WHAT: &str = "operations";

fn light_of(image: &AssetId, setup: &Setup) -> Result<Arc<Raster>> {
    let Asset::Pixels(raster) = setup.asset(&Need::pixels(image))? else { fail!("{image} is no picture") };
    Ok(raster.clone())
}

fn apply(operation: &Operation, raster: &mut Raster, setup: &Setup, budget: &mut Budget) -> Result<()> {
    let chart = Chart::new(raster, operation.globe);
    let per_unit = raster.height as f32 / FLAT_HEIGHT as f32;
    match &operation.effect {
        Effect::Flood { color } => {
            raster.levels().pixels.iter_mut().for_each(|pixel| *pixel = Blend::Over.of(*pixel, *color));
        }
        &Effect::Noise { size, amount, octaves, rough, seed } => {
            let octaves = octaves.min(12);
            let scale = chart.units() / size;
            let strength = amount / noise::octaves(octaves, rough, |_, _| 1.0);
            for (pixel, point) in raster.levels().pixels.iter_mut().zip(chart.points()) {
                let level = strength
                    * noise::octaves(octaves, rough, |frequency, octave| {
                        noise::solid(
                            (point * scale * frequency + 0.37 * octave as f32).clamp_length_max(1e9),
                            seed.wrapping_mul(16).wrapping_add(octave),
                        )
                    });
                *pixel = (pixel.truncate() * pixel.w + 0.5 * (1.0 - pixel.w) + level).extend(1.0);
            }
        }
        &Effect::Blur { radius, sharp, blurred } => {
            let before = (sharp != 0.0).then(|| raster.light().pixels.clone());
            raster.light().blur(radius.max(0.0) * per_unit, operation.globe);
            for (pixel, before) in raster.pixels.iter_mut().zip(before.iter().flatten()) {
                let sum = (*before * sharp + *pixel * blurred).max(Vec4::ZERO);
                *pixel = sum.with_w(sum.w.min(1.0));
            }
        }
        &Effect::Levels { from: [black, white], gamma, to: [low, high] } => {
            let bent = |share: f32| if gamma == 1.0 { share } else { libm::powf(share, 1.0 / gamma) };
            let level = |value: f32| low + (high - low) * bent(((value - black) / (white - black)).clamp(0.0, 1.0));
            raster.levels().pixels.iter_mut().for_each(|pixel| *pixel = pixel.truncate().map(level).extend(pixel.w));
        }
        Effect::Warp { source } => {
            let to_pixels =
                Affine2::from_scale_angle_translation(Vec2::new(per_unit, -per_unit), 0.0, raster.size() / 2.0);
            *raster = combine::warped(raster.light(), to_pixels * *source * to_pixels.inverse(), &chart, budget)?;
        }
        Effect::Lay { image, blend, opacity } => {
            let image = light_of(image, setup)?;
            let mut top = combine::warped(&image, Affine2::from_scale(image.size() / raster.size()), &chart, budget)?;
            for (pixel, top) in raster.levels().pixels.iter_mut().zip(&top.levels().pixels) {
                *pixel = blend.of(*pixel, top.with_w(top.w * opacity));
            }
        }
        Effect::Stroke { points, radius, tip } => {
            paint::stroke(raster.levels(), &chart, points, *radius, tip, budget)?;
        }
        Effect::Spots { count, radii, seed, tip } => {
            paint::spots(raster.levels(), &chart, *count, *radii, *seed, tip, budget)?;
        }
        Effect::Unproject { photographs } => {
            let images =
                photographs.iter().map(|photograph| light_of(&photograph.image, setup)).collect::<Result<Vec<_>>>()?;
            unproject::onto(raster.light(), photographs, &images);
        }
    }
    Ok(())
}

/// Up to four pixels, of which any that is not a number is clear.
fn quad_of(pixels: &[Vec4]) -> Quad {
    let pixel = |lane: usize| pixels.get(lane).filter(|pixel| pixel.is_finite()).unwrap_or(&Vec4::ZERO).to_array();
    Quad::from_pixels([0, 1, 2, 3].map(|lane| pixel(lane).into()))
}

fn paint_over(raster: &mut Raster, painter: &dyn PreparedPass) {
    let width = raster.width;
    let height = raster.height;
    let mut band = Band::new(raster.width, Vec4::ZERO);
    for (top, rows) in (0..height).step_by(BAND_ROWS).zip(raster.light().pixels.chunks_mut(width * BAND_ROWS)) {
        band.start(top..height.min(top + BAND_ROWS));
        for (row, y) in rows.chunks(width).zip(top..) {
            band.span(y, 0..width).1.iter_mut().zip(row.chunks(LANES)).for_each(|(quad, four)| *quad = quad_of(four));
        }
        painter.paint(&mut band);
        for (row, y) in rows.chunks_mut(width).zip(top..) {
            for (pixel, painted) in row.iter_mut().zip(band.light(y).flat_map(Quad::pixels)) {
                *pixel = Vec4::from(painted.to_array());
            }
        }
    }
}

/// Whether a pass makes its picture one of light: a lit thing does, and so does a bloom.
pub fn gives_light(pass: &Pass) -> bool {
    match pass {
        Pass::Operation(Operation { effect: Effect::Blur { sharp, blurred, .. }, .. }) => {
            *sharp > 0.0 && *blurred > 0.0
        }
        Pass::Card(card) => card.lens != Lens::Flat,
        Pass::Operation(_) | Pass::Paths(_) | Pass::Composite(_) | Pass::Mix(_) | Pass::Made(_) => false,
        _ => true,
    }
}

/// The finished picture, which blends with its target as light or as any flat image does.
struct Flattened {
    raster: Arc<Raster>,
    is_light: bool,
}

impl PreparedPass for Flattened {
    fn only_covers(&self) -> bool {
        true
    }

    fn paint(&self, band: &mut Band) {
        let width = self.raster.width;
        for y in band.rows.clone() {
            let quads = self.raster.pixels[y * width..][..width].chunks(LANES).map(quad_of);
            if self.is_light {
                band.span(y, 0..width).1.iter_mut().zip(quads).for_each(|(below, quad)| below.paint(quad));
                continue;
            }
            let mut row = band.flat_span(y, 0..quads.len());
            for (index, quad) in quads.enumerate().filter(|(_, quad)| quad.alpha.simd_gt(ZERO).any()) {
                row.paint(index, quad.to_levels());
            }
        }
    }
}

/// Paints passes that end with an operation. The result is remembered, and so is the picture before a last stroke, so
/// that painting costs only the new stroke.
pub(crate) fn flatten(passes: &[Pass], setup: &Setup) -> Result<Box<dyn PreparedPass>> {
    let width = setup.size.x as usize;
    let height = setup.size.y as usize;
    let mut budget = Budget::of_frame();
    if width * height > limits::PICTURE_PIXELS {
        fail!("a filtered frame has at most {} pixels; use a smaller size", limits::PICTURE_PIXELS);
    }
    // Painting other passes between operations counts as one.
    let cost = |run: &[Pass]| if let [Pass::Operation(operation)] = run { operation.passes_over() } else { 8 };
    let runs = || passes.chunk_by(|a, b| !matches!(a, Pass::Operation(_)) && !matches!(b, Pass::Operation(_)));
    runs().try_for_each(|run| budget.spend(Cost::steps(width * height).times(cost(run)), WHAT))?;

    // A target's name does not tell what is on it.
    let is_plain = passes.iter().all(|pass| pass.sources().is_empty());
    let start = fingerprint(&(width, height, setup.sample.map(|sample| [sample.index, sample.count])));
    let keys: Vec<u128> = runs()
        .scan(start, |key, run| {
            *key = fingerprint(&(*key, run));
            Some(*key)
        })
        .collect();
    let known = keys
        .iter()
        .enumerate()
        .rev()
        .filter(|_| is_plain)
        .find_map(|(index, key)| Some((index + 1, setup.cache.get(key)?)));
    let (done, mut raster) =
        known.unwrap_or_else(|| (0, Arc::new(Raster::of_light(width, height, vec![Vec4::ZERO; width * height]))));
    let keep = |index: usize, raster: Arc<Raster>| {
        if is_plain { setup.cache.get_or_build(&keys[index], || Ok(Arc::unwrap_or_clone(raster))) } else { Ok(raster) }
    };

    for (index, run) in runs().enumerate().skip(done) {
        match run {
            [Pass::Operation(operation)] => {
                if index > 0 && index + 1 == keys.len() && matches!(operation.effect, Effect::Stroke { .. }) {
                    raster = keep(index - 1, raster)?;
                }
                apply(operation, Arc::make_mut(&mut raster), setup, &mut budget)?;
            }
            _ => paint_over(Arc::make_mut(&mut raster), &setup.stack(run)?),
        }
    }
    // Light and levels do not convert exactly, so what is remembered stays as the last operation left it.
    let mut raster = keep(keys.len() - 1, raster)?;
    if raster.is_levels() {
        Arc::make_mut(&mut raster).light();
    }
    Ok(Box::new(Flattened { raster, is_light: passes.iter().any(gives_light) }))
}
