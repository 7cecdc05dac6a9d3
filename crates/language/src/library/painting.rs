//! Brushes that colour and carve, and the blueprint that an outline is traced over.

use flyby_base::{Result, fail, limits};
use flyby_film::{Argument, Grip, GripKind, Stage};
use flyby_passes::{Effect, Tip};

use super::operations::{LENGTH, SHARE, paint_color, seed, within};
use super::outlines::flat_points;
use crate::Command;

pub(crate) fn commands() -> Vec<Command> {
    vec![
        BrushCommand::declaration(),
        CarveCommand::declaration(),
        SpotsCommand::declaration(),
        BlueprintCommand::declaration(),
    ]
}

arguments! {
    struct PaintOptions {
        option "soft" { soft: Number = 0.3 }
        option "color" { color: Color }
        option "opacity" { opacity: Number }
    }
}

impl PaintOptions<'_> {
    fn tip(&self, stage: &mut Stage) -> Result<Tip> {
        let opacity = stage.optional_number(self.opacity)?.unwrap_or(stage.pen.opacity);
        Ok(Tip::Paint { color: paint_color(stage, self.color, opacity)?, soft: within(stage, self.soft, SHARE)? })
    }
}

arguments! {
    struct CraterOptions {
        option "rim" { rim: Number = 0.0 }
        option "flat" { flat: Number = 0.0 }
    }
}

impl CraterOptions<'_> {
    fn tip(&self, stage: &mut Stage, depth: Argument) -> Result<Tip> {
        let depth = within(stage, depth, -10.0..=10.0)?;
        let rim = within(stage, self.rim, -10.0..=10.0)?;
        Ok(Tip::Carve { depth, rim, flat: within(stage, self.flat, SHARE)? })
    }
}

command! {
    struct BrushCommand {
        takes { radius: Number }
        takes_many { x: Number, y: Number }
        with { paint: PaintOptions }
    }
    step("brush", brush)
        .help(
            "Paints a stroke through some points, fading over the soft share of its radius. Transforms do not move \
             it. On a globe the points are longitude and latitude and the radius is in degrees, and the brush stays \
             round.",
        )
        .example(
            "picture world 512 256 globe\n  flood navy\n  brush 12  -40 70  20 0 color olive\nend\ncamera 0 2 \
             4\ntexture world\nplanet",
        )
}

fn brush(stage: &mut Stage, args: BrushCommand) -> Result<()> {
    let points = flat_points(stage, args.call, [&args.x, &args.y], 1)?;
    let radius = within(stage, args.radius, LENGTH)?;
    let tip = args.paint.tip(stage)?;
    stage.operate(Effect::Stroke { points, radius, tip })
}

command! {
    struct CarveCommand {
        takes { radius: Number, depth: Number }
        takes_many { x: Number, y: Number }
        with { crater: CraterOptions }
    }
    step("carve", carve)
        .help(
            "Lowers the levels along a stroke by a depth from 0 to 1, or raises them by a negative one. With a rim \
             of some height it makes a crater. Flat is the share of the radius that is level. Its places are those \
             of brush.",
        )
        .example("picture land 256 256\n  flood gray\n  carve 250 0.3  0 0 rim 0.1\nend\ncamera 0 2 2\nterrain land")
}

fn carve(stage: &mut Stage, args: CarveCommand) -> Result<()> {
    let points = flat_points(stage, args.call, [&args.x, &args.y], 1)?;
    let radius = within(stage, args.radius, LENGTH)?;
    let tip = args.crater.tip(stage, args.depth)?;
    stage.operate(Effect::Stroke { points, radius, tip })
}

command! {
    struct SpotsCommand {
        takes { count: Number, small: Number, large: Number }
        with { paint: PaintOptions }
        option "depth" { depth: Number }
        with { crater: CraterOptions }
        option "seed" { seed: Number = 1.0 }
    }
    step("spots", spots)
        .help(
            "Dabs the brush at random places, with radii from small to large, the small ones more often. With a \
             depth they are carved, the largest so deep.",
        )
        .example("flood gray\nspots 300 8 120 depth 0.3 rim 0.1")
}

fn spots(stage: &mut Stage, args: SpotsCommand) -> Result<()> {
    let count = within(stage, args.count, 0.0..=limits::SPOTS.into())? as u32;
    let radii = [within(stage, args.small, LENGTH)?, within(stage, args.large, LENGTH)?];
    if radii[0] > radii[1] {
        fail!(at args.small.span, "the small radius comes first; swap them");
    }
    let seed = seed(stage, args.seed)?;
    let tip = match args.depth.given() {
        Some(depth) => args.crater.tip(stage, depth)?,
        None => args.paint.tip(stage)?,
    };
    stage.operate(Effect::Spots { count, radii, seed, tip })
}

command! {
    struct BlueprintCommand {
        takes { image: Thing, height: Number }
        option "at" { x: Number = 0.0, y: Number = 0.0 }
    }
    step("blueprint", blueprint)
        .grip(|call| Grip::of_all(GripKind::Terms, call))
        .help(
            "Names the image that the outlines after it are traced over, with its height and its middle in their \
             units. Only the digitiser shows it.",
        )
        .example("use \"map.png\" as plan\ncamera 0 0 5\nblueprint plan 2\nextrude 0.2  -1 -1  1 -1  0 1")
}

fn blueprint(stage: &mut Stage, args: BlueprintCommand) -> Result<()> {
    within(stage, args.height, 1e-9..=1e9).map(drop)
}
