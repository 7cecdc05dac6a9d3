//! Operations on all that a layer or a picture holds so far.

use std::ops::RangeInclusive;

use flyby_animation::show_number;
use flyby_base::asset::AssetId;
use flyby_base::{Result, fail};
use flyby_film::{Stage, Step};
use flyby_passes::{Blend, Effect, FLAT_HEIGHT, Photograph};
use glam::{Affine2, Vec2, Vec4};

use crate::declare::{Action, Command, Parameter, Type, number, parameter};

pub(super) const LENGTH: RangeInclusive<f64> = 1e-3..=1e6;
pub(super) const ANY: RangeInclusive<f64> = -1e6..=1e6;
pub(super) const SHARE: RangeInclusive<f64> = 0.0..=1.0;
pub(super) const SEED: Parameter = number("seed").or(1.0);
const IMAGE: Parameter = parameter("image", Type::Thing);

pub fn commands() -> Vec<Command> {
    let step = |name, apply| Command::new(name, Action::Step(apply));
    vec![
        step("flood", flood).may_take(&[parameter("color", Type::Color)]).help("Covers the layer or the picture with this colour or the present one, at the present opacity.").example("flood navy"),
        step("noise", noise)
            .may_take(&[number("size").or(200.0)])
            .option("amount", &[number("amount").or(0.5)])
            .option("octaves", &[number("octaves").or(5.0)])
            .option("rough", &[number("rough").or(0.5)])
            .option("seed", &[SEED])
            .help("Adds cloudy noise to the levels, by up to the amount either way. What is clear counts as mid-grey. Each octave is twice as fine as the last, and rough times as strong.")
            .example("noise 300 seed 7"),
        step("blur", |stage, step| blurred(stage, step, |_| [0.0, 1.0]))
            .takes(&[number("radius")])
            .help("Blurs the layer or the picture so far. The radius is a Gaussian's standard deviation.")
            .example("text \"Soft\" size 300\nblur 12"),
        step("sharpen", |stage, step| blurred(stage, step, |amount| [1.0 + amount, -amount]))
            .takes(&[number("radius")])
            .option("amount", &[number("amount").or(1.0)])
            .help("Strengthens the detail that is finer than this radius.")
            .example("lay moon\nsharpen 4"),
        step("bloom", |stage, step| blurred(stage, step, |amount| [1.0, amount]))
            .takes(&[number("radius")])
            .option("amount", &[number("amount").or(0.6)])
            .help("Makes the layer or the picture so far glow, by adding its blur to it.")
            .example("color cyan\ntext \"Neon\" size 300\nbloom 25"),
        step("levels", levels)
            .takes(&[number("black"), number("white")])
            .option("gamma", &[number("gamma").or(1.0)])
            .option("to", &[number("low").or(0.0), number("high").or(1.0)])
            .help("Stretches the levels between black and white to those from low to high, all from 0 to 1. A gamma above 1 brightens the middle. Levels 1 0 inverts.")
            .example("noise\nlevels 0.4 0.6"),
        step("crop", crop)
            .takes(&[number("left"), number("bottom"), number("right"), number("top")])
            .help("Enlarges a rectangle of the layer or the picture so far to fill it.")
            .example("lay earth\ncrop -200 100 440 460"),
        step("turn", turn).takes(&[number("angle")]).help("Turns the layer or the picture so far anticlockwise about its middle.").example("lay earth\nturn 20"),
        step("stretch", stretch)
            .takes(&[number("x"), number("y")])
            .option("shift", &[number("shift-x").or(0.0), number("shift-y").or(0.0)])
            .help("Stretches the layer or the picture so far about its middle, and then shifts it. A negative factor mirrors it.")
            .example("noise 40\nstretch 12 1"),
        step("lay", lay)
            .takes(&[IMAGE])
            .may_take(&[parameter("blend", Type::Choice(Blend::NAMES))])
            .help(
                "Lays an image or a picture edge to edge on the layer or the picture so far, at the present opacity. It goes over that, or \
                 their levels are combined: add, subtract, multiply, screen, lighten, darken, difference or mask.",
            )
            .example("noise\nlay earth multiply"),
        step("unproject", unproject)
            .takes(&[IMAGE])
            .needs("from", &[number("latitude"), number("longitude")])
            .needs("radius", &[number("radius")])
            .option("at", &[number("at-x").or(0.0), number("at-y").or(0.0)])
            .option("roll", &[number("roll").or(0.0)])
            .option("distance", &[number("distance")])
            .option("sun", &[number("sun-latitude"), number("sun-longitude")])
            .option("dust", &[number("dust").or(0.0)])
            .help(
                "Turns a photograph of a globe into its map. The camera is over a place, far off or so many radii from the centre. The \
                 disc has this radius and centre in a photograph 1080 high, and its north is rolled anticlockwise. With sun, the light \
                 is divided out, by the law of a planet with this dust. Several in a row are blended.",
            )
            .example("picture photo 300 300\n  scale 500\n  texture moon\n  planet\nend\nunproject photo from 0 0 radius 500 sun 24 -27"),
    ]
}

pub(super) fn within(stage: &mut Stage, step: &Step, field: &str, range: RangeInclusive<f64>) -> Result<f32> {
    let number = stage.number(step, field)?;
    if !range.contains(&number) {
        let [number, least, most] = [number, *range.start(), *range.end()].map(|it| show_number(it, 7));
        fail!(at step.arguments.place(field), "the {field} of {} cannot be {number}; keep it from {least} to {most}", step.command);
    }
    Ok(number as f32)
}

fn pair(stage: &mut Stage, step: &Step, [x, y]: [&str; 2]) -> Result<Vec2> {
    Ok(Vec2::new(within(stage, step, x, ANY)?, within(stage, step, y, ANY)?))
}

/// The step's own colour and opacity, or else the pen's, as levels.
pub(super) fn paint_color(stage: &mut Stage, step: &Step) -> Result<Vec4> {
    let opacity = stage.optional_number(step, "opacity")?.unwrap_or(stage.pen.opacity).clamp(0.0, 1.0);
    let color = glam::DVec4::from(stage.color(step, "color")?.unwrap_or(stage.pen.color).0)
        .clamp(glam::DVec4::ZERO, glam::DVec4::ONE);
    Ok(color.with_w(color.w * opacity).as_vec4())
}

pub(super) fn seed(stage: &mut Stage, step: &Step) -> Result<u32> {
    Ok(stage.number(step, "seed")? as i64 as u32)
}

pub(super) fn flood(stage: &mut Stage, step: &Step) -> Result<()> {
    paint_color(stage, step).and_then(|color| stage.operate(Effect::Flood { color }))
}

fn noise(stage: &mut Stage, step: &Step) -> Result<()> {
    let (size, amount, rough) = (
        within(stage, step, "size", LENGTH)?,
        within(stage, step, "amount", -100.0..=100.0)?,
        within(stage, step, "rough", SHARE)?,
    );
    let (octaves, seed) = (within(stage, step, "octaves", 1.0..=12.0)? as u32, seed(stage, step)?);
    stage.operate(Effect::Noise { size, amount, octaves, rough, seed })
}

fn blurred(stage: &mut Stage, step: &Step, shares: fn(f32) -> [f32; 2]) -> Result<()> {
    let amount = if step.arguments.get("amount").is_some() { within(stage, step, "amount", 0.0..=100.0)? } else { 1.0 };
    let (radius, [sharp, blurred]) = (within(stage, step, "radius", 0.0..=1e4)?, shares(amount));
    stage.operate(Effect::Blur { radius, sharp, blurred })
}

fn levels(stage: &mut Stage, step: &Step) -> Result<()> {
    let [black, white, low, high] =
        ["black", "white", "low", "high"].map(|field| within(stage, step, field, -10.0..=10.0));
    let (from, gamma) = ([black?, white?], within(stage, step, "gamma", 0.01..=100.0)?);
    if from[0] == from[1] {
        fail!(at step.arguments.place("white"), "black and white are the same level; part them a little");
    }
    stage.operate(Effect::Levels { from, gamma, to: [low?, high?] })
}

fn warp(stage: &mut Stage, step: &Step, source: Affine2) -> Result<()> {
    if !source.is_finite() || source.matrix2.determinant() == 0.0 {
        fail!("this {} leaves no area; give it a width and a height", step.command);
    }
    stage.operate(Effect::Warp { source })
}

fn crop(stage: &mut Stage, step: &Step) -> Result<()> {
    let (low, high) = (pair(stage, step, ["left", "bottom"])?, pair(stage, step, ["right", "top"])?);
    let whole = Vec2::new(stage.aspect() as f32, 1.0) * FLAT_HEIGHT as f32;
    warp(stage, step, Affine2::from_scale_angle_translation((high - low) / whole, 0.0, low.midpoint(high)))
}

fn turn(stage: &mut Stage, step: &Step) -> Result<()> {
    let angle = (stage.number(step, "angle")? % 360.0).to_radians() as f32;
    warp(stage, step, Affine2::from_angle(-angle))
}

fn stretch(stage: &mut Stage, step: &Step) -> Result<()> {
    let (factors, shift) = (pair(stage, step, ["x", "y"])?, pair(stage, step, ["shift-x", "shift-y"])?);
    warp(stage, step, Affine2::from_scale(factors.recip()) * Affine2::from_translation(-shift))
}

pub(super) fn needed_image(stage: &mut Stage, step: &Step) -> Result<AssetId> {
    super::surface::image(stage, step, "image")?
        .map_or_else(|| fail!("{} needs an image; bring one in with use", step.command), Ok)
}

pub(super) fn lay(stage: &mut Stage, step: &Step) -> Result<()> {
    let (image, blend) =
        (needed_image(stage, step)?, Blend::named(step.arguments.word("blend").map_or("over", |it| it)));
    stage.operate(Effect::Lay { image, blend, opacity: stage.pen.opacity as f32 })
}

fn unproject(stage: &mut Stage, step: &Step) -> Result<()> {
    let mut place = |prefix: &str| {
        let latitude = within(stage, step, &format!("{prefix}latitude"), -90.0..=90.0)?;
        Result::Ok(Vec2::new(within(stage, step, &format!("{prefix}longitude"), ANY)?, latitude))
    };
    let (from, sun) = (place("")?, step.arguments.get("sun-latitude").map(|_| place("sun-")).transpose()?);
    let nearness = step
        .arguments
        .get("distance")
        .map_or(Ok(0.0), |_| within(stage, step, "distance", 1.001..=1e15).map(f32::recip))?;
    let (centre, radius, roll) = (
        pair(stage, step, ["at-x", "at-y"])?,
        within(stage, step, "radius", LENGTH)?,
        within(stage, step, "roll", ANY)?,
    );
    let photograph = Photograph {
        image: needed_image(stage, step)?,
        from,
        sun,
        nearness,
        centre,
        radius,
        roll,
        dust: within(stage, step, "dust", SHARE)?,
    };
    stage.operate(Effect::Unproject { photographs: vec![photograph] })
}
