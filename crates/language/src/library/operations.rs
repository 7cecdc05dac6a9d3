//! Operations on all that a layer or a picture holds so far.

use std::ops::RangeInclusive;

use flyby_animation::show_number;
use flyby_base::{Result, fail};
use flyby_film::{Argument, Call, Optional, Stage, all_given};
use flyby_passes::{Blend, Effect, FLAT_HEIGHT, Photograph};
use glam::{Affine2, DVec4, Vec2, Vec4};

use super::surface::needed_image;
use crate::Command;

pub(super) const LENGTH: RangeInclusive<f64> = 1e-3..=1e6;
pub(super) const SHARE: RangeInclusive<f64> = 0.0..=1.0;
const COORDINATE: RangeInclusive<f64> = -1e6..=1e6;

pub(crate) fn commands() -> Vec<Command> {
    vec![
        FloodCommand::declaration(),
        NoiseCommand::declaration(),
        BlurCommand::declaration(),
        SharpenCommand::declaration(),
        BloomCommand::declaration(),
        LevelsCommand::declaration(),
        CropCommand::declaration(),
        TurnCommand::declaration(),
        StretchCommand::declaration(),
        LayCommand::declaration(),
        UnprojectCommand::declaration(),
    ]
}

pub(super) fn within(stage: &mut Stage, argument: Argument, range: RangeInclusive<f64>) -> Result<f32> {
    let number = stage.number(argument)?;
    if !range.contains(&number) {
        let Argument { field, call, .. } = argument;
        let [number, least, most] = [number, *range.start(), *range.end()].map(|number| show_number(number, 7));
        fail!(at argument.span, "the {field} of {} cannot be {number}; keep it from {least} to {most}", call.command);
    }
    Ok(number as f32)
}

fn point(stage: &mut Stage, x: Argument, y: Argument) -> Result<Vec2> {
    Ok(Vec2::new(within(stage, x, COORDINATE)?, within(stage, y, COORDINATE)?))
}

/// The colour that is given, or else the pen's, as levels with an opacity.
pub(super) fn paint_color(stage: &mut Stage, color: Optional, opacity: f64) -> Result<Vec4> {
    let color = DVec4::from(stage.color(color)?.unwrap_or(stage.pen.color).0).clamp(DVec4::ZERO, DVec4::ONE);
    Ok(color.with_w(color.w * opacity.clamp(0.0, 1.0)).as_vec4())
}

pub(super) fn seed(stage: &mut Stage, seed: Argument) -> Result<u32> {
    Ok(stage.number(seed)? as i64 as u32)
}

command! {
    pub(super) struct FloodCommand {
        may_take { color: Color }
    }
    step("flood", flood)
        .help("Covers the layer or the picture with this colour or the present one, at the present opacity.")
        .example("flood navy")
}

fn flood(stage: &mut Stage, args: FloodCommand) -> Result<()> {
    let color = paint_color(stage, args.color, stage.pen.opacity)?;
    stage.operate(Effect::Flood { color })
}

command! {
    struct NoiseCommand {
        may_take { size: Number = 200.0 }
        option "amount" { amount: Number = 0.5 }
        option "octaves" { octaves: Number = 5.0 }
        option "rough" { rough: Number = 0.5 }
        option "seed" { seed: Number = 1.0 }
    }
    step("noise", noise)
        .help(
            "Adds cloudy noise to the levels, by up to the amount either way. What is clear counts as mid-grey. Each \
             octave is twice as fine as the last, and rough times as strong.",
        )
        .example("noise 300 seed 7")
}

fn noise(stage: &mut Stage, args: NoiseCommand) -> Result<()> {
    let size = within(stage, args.size, LENGTH)?;
    let amount = within(stage, args.amount, -100.0..=100.0)?;
    let rough = within(stage, args.rough, SHARE)?;
    let octaves = within(stage, args.octaves, 1.0..=12.0)? as u32;
    let seed = seed(stage, args.seed)?;
    stage.operate(Effect::Noise { size, amount, octaves, rough, seed })
}

/// Keeps these shares of the picture and of its blur.
fn mix_with_blur(stage: &mut Stage, radius: Argument, sharp: f32, blurred: f32) -> Result<()> {
    let radius = within(stage, radius, 0.0..=1e4)?;
    stage.operate(Effect::Blur { radius, sharp, blurred })
}

command! {
    struct BlurCommand {
        takes { radius: Number }
    }
    step("blur", blur)
        .help("Blurs the layer or the picture so far. The radius is a Gaussian's standard deviation.")
        .example("text \"Soft\" size 300\nblur 12")
}

fn blur(stage: &mut Stage, args: BlurCommand) -> Result<()> {
    mix_with_blur(stage, args.radius, 0.0, 1.0)
}

command! {
    struct SharpenCommand {
        takes { radius: Number }
        option "amount" { amount: Number = 1.0 }
    }
    step("sharpen", sharpen)
        .help("Strengthens the detail that is finer than this radius.")
        .example("lay moon\nsharpen 4")
}

fn sharpen(stage: &mut Stage, args: SharpenCommand) -> Result<()> {
    let amount = within(stage, args.amount, 0.0..=100.0)?;
    mix_with_blur(stage, args.radius, 1.0 + amount, -amount)
}

command! {
    struct BloomCommand {
        takes { radius: Number }
        option "amount" { amount: Number = 0.6 }
    }
    step("bloom", bloom)
        .help("Makes the layer or the picture so far glow, by adding its blur to it.")
        .example("color cyan\ntext \"Neon\" size 300\nbloom 25")
}

fn bloom(stage: &mut Stage, args: BloomCommand) -> Result<()> {
    let amount = within(stage, args.amount, 0.0..=100.0)?;
    mix_with_blur(stage, args.radius, 1.0, amount)
}

command! {
    struct LevelsCommand {
        takes { black: Number, white: Number }
        option "gamma" { gamma: Number = 1.0 }
        option "to" { low: Number = 0.0, high: Number = 1.0 }
    }
    step("levels", levels)
        .help(
            "Stretches the levels between black and white to those from low to high, all from 0 to 1. A gamma above \
             1 brightens the middle. Levels 1 0 inverts.",
        )
        .example("noise\nlevels 0.4 0.6")
}

fn levels(stage: &mut Stage, args: LevelsCommand) -> Result<()> {
    let mut level = |argument| within(stage, argument, -10.0..=10.0);
    let from = [level(args.black)?, level(args.white)?];
    let to = [level(args.low)?, level(args.high)?];
    let gamma = within(stage, args.gamma, 0.01..=100.0)?;
    if from[0] == from[1] {
        fail!(at args.white.span, "black and white are the same level; part them a little");
    }
    stage.operate(Effect::Levels { from, gamma, to })
}

/// `source` goes from each point to the one that it is to show.
fn warp(stage: &mut Stage, call: &Call, source: Affine2) -> Result<()> {
    if !source.is_finite() || source.matrix2.determinant() == 0.0 {
        fail!("this {} leaves no area; give it a width and a height", call.command);
    }
    stage.operate(Effect::Warp { source })
}

command! {
    struct CropCommand {
        takes { left: Number, bottom: Number, right: Number, top: Number }
    }
    step("crop", crop)
        .help("Enlarges a rectangle of the layer or the picture so far to fill it.")
        .example("lay earth\ncrop -200 100 440 460")
}

fn crop(stage: &mut Stage, args: CropCommand) -> Result<()> {
    let low = point(stage, args.left, args.bottom)?;
    let high = point(stage, args.right, args.top)?;
    let whole = Vec2::new(stage.aspect() as f32, 1.0) * FLAT_HEIGHT as f32;
    warp(stage, args.call, Affine2::from_scale_angle_translation((high - low) / whole, 0.0, low.midpoint(high)))
}

command! {
    struct TurnCommand {
        takes { angle: Number }
    }
    step("turn", turn)
        .help("Turns the layer or the picture so far anticlockwise about its middle.")
        .example("lay earth\nturn 20")
}

fn turn(stage: &mut Stage, args: TurnCommand) -> Result<()> {
    let angle = (stage.number(args.angle)? % 360.0).to_radians() as f32;
    warp(stage, args.call, Affine2::from_angle(-angle))
}

command! {
    struct StretchCommand {
        takes { x: Number, y: Number }
        option "shift" { shift_x: Number = 0.0, shift_y: Number = 0.0 }
    }
    step("stretch", stretch)
        .help(
            "Stretches the layer or the picture so far about its middle, and then shifts it. A negative factor \
             mirrors it.",
        )
        .example("noise 40\nstretch 12 1")
}

fn stretch(stage: &mut Stage, args: StretchCommand) -> Result<()> {
    let factors = point(stage, args.x, args.y)?;
    let shift = point(stage, args.shift_x, args.shift_y)?;
    warp(stage, args.call, Affine2::from_scale(factors.recip()) * Affine2::from_translation(-shift))
}

choice!(impl Blend);

command! {
    pub(super) struct LayCommand {
        takes { image: Thing }
        may_take { blend: Blend }
    }
    step("lay", lay)
        .help(
            "Lays an image or a picture edge to edge on the layer or the picture so far, at the present opacity. It \
             goes over that, or their levels are combined: add, subtract, multiply, screen, lighten, darken, \
             difference or mask.",
        )
        .example("noise\nlay earth multiply")
}

fn lay(stage: &mut Stage, args: LayCommand) -> Result<()> {
    let image = needed_image(stage, args.image, args.call)?;
    let blend = args.blend.map_or(Blend::Over, |blend| blend.value);
    stage.operate(Effect::Lay { image, blend, opacity: stage.pen.opacity as f32 })
}

command! {
    struct UnprojectCommand {
        takes { image: Thing }
        needs "from" { latitude: Number, longitude: Number }
        needs "radius" { radius: Number }
        option "at" { at_x: Number = 0.0, at_y: Number = 0.0 }
        option "roll" { roll: Number = 0.0 }
        option "distance" { distance: Number }
        option "sun" { sun_latitude: Number, sun_longitude: Number }
        option "dust" { dust: Number = 0.0 }
    }
    step("unproject", unproject)
        .help(
            "Turns a photograph of a globe into its map. The camera is over a place, far off or so many radii from \
             the centre. The disc has this radius and centre in a photograph 1080 high, and its north is rolled \
             anticlockwise. With sun, the light is divided out, by the law of a planet with this dust. Several in a \
             row are blended.",
        )
        .example(
            "picture photo 300 300\n  scale 500\n  texture moon\n  planet\nend\nunproject photo from 0 0 radius 500 \
             sun 24 -27",
        )
}

/// A place on a globe, with its longitude first.
fn place(stage: &mut Stage, [latitude, longitude]: [Argument; 2]) -> Result<Vec2> {
    let latitude = within(stage, latitude, -90.0..=90.0)?;
    Ok(Vec2::new(within(stage, longitude, COORDINATE)?, latitude))
}

fn unproject(stage: &mut Stage, args: UnprojectCommand) -> Result<()> {
    let photograph = Photograph {
        from: place(stage, [args.latitude, args.longitude])?,
        sun: all_given([args.sun_latitude, args.sun_longitude]).map(|sun| place(stage, sun)).transpose()?,
        nearness: args
            .distance
            .given()
            .map_or(Ok(0.0), |distance| within(stage, distance, 1.001..=1e15).map(f32::recip))?,
        centre: point(stage, args.at_x, args.at_y)?,
        radius: within(stage, args.radius, LENGTH)?,
        roll: within(stage, args.roll, COORDINATE)?,
        image: needed_image(stage, args.image, args.call)?,
        dust: within(stage, args.dust, SHARE)?,
    };
    stage.operate(Effect::Unproject { photographs: vec![photograph] })
}
