//! Operations on all that a target holds so far: filters, arithmetic and paint.
//!
//! They need the whole picture, so the passes up to the last of them are painted once, while the frame is prepared.
//! Lengths are in the units of a flat layer; on a globe, brushes take degrees.

mod chart;
mod combine;
mod paint;
mod unproject;

use std::sync::{Arc, LazyLock};

use chart::Chart;
pub(crate) use combine::Blend;
use glam::{Affine2, Vec2, Vec4};
pub(crate) use paint::Tip;
use serde::{Deserialize, Serialize};
pub(crate) use unproject::Photograph;

use super::pass::Draw;
use super::scene::{Asset, Form, Need, Painter, Setup};
use super::{FLAT_HEIGHT, Pass};
use crate::asset::{AssetId, Memo, fingerprint};
use crate::picture::lanes::LANES;
use crate::picture::{BAND_ROWS, Band, Quad, Raster, noise};
use crate::source::{Budget, Cost, Result, fail, limits};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Operation {
    /// The picture is a map of a sphere, with longitude 0 in its middle.
    pub globe: bool,
    pub effect: Effect,
}

/// Colours are sRGB levels with straight alpha.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Effect {
    Flood {
        color: Vec4,
    },
    Noise {
        size: f32,
        amount: f32,
        octaves: u32,
        rough: f32,
        seed: u32,
    },
    /// Keeps shares of the picture and of its blur.
    Blur {
        radius: f32,
        sharp: f32,
        blurred: f32,
    },
    Levels {
        from: [f32; 2],
        gamma: f32,
        to: [f32; 2],
    },
    /// From each point to the one that it shows.
    Warp {
        source: Affine2,
    },
    Lay {
        image: AssetId,
        blend: Blend,
        opacity: f32,
    },
    Stroke {
        points: Vec<Vec2>,
        radius: f32,
        tip: Tip,
    },
    Spots {
        count: u32,
        radii: [f32; 2],
        seed: u32,
        tip: Tip,
    },
    Unproject {
        photographs: Vec<Photograph>,
    },
}

/// What a budget's message calls them.
const WHAT: &str = "operations";

fn pixels_of(image: &AssetId) -> Need {
    Need { id: image.clone(), form: Form::Pixels }
}

fn light_of(image: &AssetId, setup: &Setup) -> Result<Arc<Raster>> {
    let Asset::Pixels(raster) = setup.asset(&pixels_of(image))? else { fail!("{image} is no picture") };
    Ok(raster.clone())
}

impl Draw for Operation {
    fn needs(&self, needs: &mut Vec<Need>) {
        match &self.effect {
            Effect::Lay { image, .. } => needs.push(pixels_of(image)),
            Effect::Unproject { photographs } => needs.extend(photographs.iter().map(|it| pixels_of(&it.image))),
            _ => {}
        }
    }

    fn prepare(&self, _: &Setup) -> Result<Option<Box<dyn Painter>>> {
        Ok(None)
    }
}

impl Operation {
    /// The pixels that it touches in a picture of this size, as far as that can be told beforehand.
    pub fn cost(&self, width: usize, height: usize) -> Cost {
        let pixels = width * height;
        match &self.effect {
            Effect::Spots { count, radii: [small, large], tip, .. } => {
                let per_unit = height as f32 / if self.globe { 180.0 } else { FLAT_HEIGHT as f32 };
                // The sizes follow an inverse cube, so this is the mean of their squares.
                let ratio = (large / small).max(1.001);
                let mean_square = small * small * 2.0 * libm::logf(ratio) / (1.0 - ratio.powi(-2));
                let side = 2.0 * mean_square.sqrt() * tip.reach() * per_unit + 2.0;
                // A large spot mostly lies partly off the picture.
                let across = |length: usize| side * length as f32 / (side / 4.0 + length as f32).max(side);
                Cost::steps((across(width) * across(height)) as usize + 100).times(*count as usize)
            }
            _ => Cost::steps(pixels).times(self.passes_over()),
        }
    }

    /// About how many times it touches each pixel, unless it counts for itself.
    fn passes_over(&self) -> usize {
        match &self.effect {
            Effect::Stroke { .. } | Effect::Spots { .. } => 0,
            Effect::Noise { octaves, .. } => 2 * (*octaves).min(12) as usize,
            Effect::Unproject { photographs } => 8 * photographs.len(),
            _ => 8,
        }
    }

    fn apply(&self, raster: &mut Raster, setup: &Setup, budget: &mut Budget) -> Result<()> {
        let (chart, per_unit) = (Chart::new(raster, self.globe), raster.height as f32 / FLAT_HEIGHT as f32);
        match &self.effect {
            Effect::Flood { color } => {
                raster.levels().pixels.iter_mut().for_each(|it| *it = Blend::Over.of(*it, *color));
            }
            &Effect::Noise { size, amount, octaves, rough, seed } => {
                let octaves = octaves.min(12);
                let (scale, strength) = (chart.units() / size, amount / noise::octaves(octaves, rough, |_, _| 1.0));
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
                raster.light().blur(radius.max(0.0) * per_unit, self.globe);
                for (pixel, before) in raster.pixels.iter_mut().zip(before.iter().flatten()) {
                    let sum = (*before * sharp + *pixel * blurred).max(Vec4::ZERO);
                    *pixel = sum.with_w(sum.w.min(1.0));
                }
            }
            &Effect::Levels { from: [black, white], gamma, to: [low, high] } => {
                let bent = |share: f32| if gamma == 1.0 { share } else { libm::powf(share, 1.0 / gamma) };
                let level = |it: f32| low + (high - low) * bent(((it - black) / (white - black)).clamp(0.0, 1.0));
                raster.levels().pixels.iter_mut().for_each(|it| *it = it.truncate().map(level).extend(it.w));
            }
            Effect::Warp { source } => {
                let to_pixels =
                    Affine2::from_scale_angle_translation(Vec2::new(per_unit, -per_unit), 0.0, raster.size() / 2.0);
                *raster = combine::warped(raster.light(), to_pixels * *source * to_pixels.inverse(), &chart, budget)?;
            }
            Effect::Lay { image, blend, opacity } => {
                let image = light_of(image, setup)?;
                let mut top =
                    combine::warped(&image, Affine2::from_scale(image.size() / raster.size()), &chart, budget)?;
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
                let images = photographs.iter().map(|it| light_of(&it.image, setup)).collect::<Result<Vec<_>>>()?;
                unproject::onto(raster.light(), photographs, &images);
            }
        }
        Ok(())
    }
}

fn paint_over(raster: &mut Raster, painter: &dyn Painter) {
    let (width, height, mut band) = (raster.width, raster.height, Band::new(raster.width, Vec4::ZERO));
    for (top, rows) in (0..height).step_by(BAND_ROWS).zip(raster.light().pixels.chunks_mut(width * BAND_ROWS)) {
        band.start(top..height.min(top + BAND_ROWS));
        painter.paint(&mut band);
        for (row, y) in rows.chunks_mut(width).zip(top..) {
            for (pixel, top) in row.iter_mut().zip(band.row(y).iter().flat_map(|quad| quad.pixels())) {
                let top = Vec4::from(top.to_array());
                *pixel = top + *pixel * (1.0 - top.w);
            }
        }
    }
}

struct Flattened(Arc<Raster>);

impl Painter for Flattened {
    fn paint(&self, band: &mut Band) {
        for y in band.rows.clone() {
            let row = self.0.pixels[y * self.0.width..][..self.0.width].chunks(LANES);
            for (quad, four) in band.span(y, 0..self.0.width).1.iter_mut().zip(row) {
                let pixel =
                    |lane: usize| four.get(lane).filter(|it| it.is_finite()).unwrap_or(&Vec4::ZERO).to_array().into();
                quad.paint(Quad::from_pixels([0, 1, 2, 3].map(pixel)));
            }
        }
    }
}

/// Paints passes that end with an operation. The result is remembered, and so is the picture before a last stroke, so
/// that painting costs only the new stroke.
pub(super) fn flatten(passes: &[Pass], setup: &Setup) -> Result<Box<dyn Painter>> {
    static KNOWN: LazyLock<Memo<Raster>> = LazyLock::new(|| Memo::new(128 << 20, |it| size_of_val(&it.pixels[..])));
    let (width, height, mut budget) = (setup.size.x as usize, setup.size.y as usize, Budget::of_frame());
    if width * height > limits::PICTURE_PIXELS {
        fail!("a filtered frame has at most {} pixels; use a smaller size", limits::PICTURE_PIXELS);
    }
    // Painting other passes between operations counts as one.
    let cost = |run: &[Pass]| if let [Pass::Operation(it)] = run { it.passes_over() } else { 8 };
    let runs = || passes.chunk_by(|a, b| !matches!(a, Pass::Operation(_)) && !matches!(b, Pass::Operation(_)));
    runs().try_for_each(|run| budget.spend(Cost::steps(width * height).times(cost(run)), WHAT))?;

    // A target's name does not tell what is on it.
    let is_plain = passes.iter().all(|pass| pass.sources().is_empty());
    let start = fingerprint(&(width, height, setup.sample.map(|it| [it.index, it.count])));
    let keys: Vec<u128> = runs()
        .scan(start, |key, run| {
            *key = fingerprint(&(*key, run));
            Some(*key)
        })
        .collect();
    let known =
        keys.iter().enumerate().rev().filter(|_| is_plain).find_map(|(index, key)| Some((index + 1, KNOWN.peek(key)?)));
    let (done, mut raster) =
        known.unwrap_or_else(|| (0, Arc::new(Raster::of_light(width, height, vec![Vec4::ZERO; width * height]))));
    let keep = |index: usize, raster: Arc<Raster>| {
        if is_plain { KNOWN.get(&keys[index], || Ok(Arc::unwrap_or_clone(raster))) } else { Ok(raster) }
    };

    for (index, run) in runs().enumerate().skip(done) {
        match run {
            [Pass::Operation(operation)] => {
                if index > 0 && index + 1 == keys.len() && matches!(operation.effect, Effect::Stroke { .. }) {
                    raster = keep(index - 1, raster)?;
                }
                operation.apply(Arc::make_mut(&mut raster), setup, &mut budget)?;
            }
            _ => paint_over(Arc::make_mut(&mut raster), &setup.stack(run)?),
        }
    }
    // Light and levels do not convert exactly, so what is remembered stays as the last operation left it.
    let mut raster = keep(keys.len() - 1, raster)?;
    if raster.is_levels() {
        Arc::make_mut(&mut raster).light();
    }
    Ok(Box::new(Flattened(raster)))
}
