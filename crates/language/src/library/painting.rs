//! Brushes that colour and carve, and the blueprint that an outline is traced over.

use flyby_base::{Result, fail, limits};
use flyby_film::{Stage, Step};
use flyby_passes::{Effect, Tip};
use glam::Vec2;

use super::operations::{LENGTH, SEED, SHARE, paint_color, seed, within};
use crate::declare::{Action, Command, Type, number, parameter};

pub fn commands() -> Vec<Command> {
    let colouring = |command: Command| {
        command
            .option("soft", &[number("soft").or(0.3)])
            .option("color", &[parameter("color", Type::Color)])
            .option("opacity", &[number("opacity")])
    };
    let carving =
        |command: Command| command.option("rim", &[number("rim").or(0.0)]).option("flat", &[number("flat").or(0.0)]);
    let points = [number("x"), number("y")];
    vec![
        colouring(Command::new("brush", Action::Step(stroke)).takes(&[number("radius")]).takes_many(&points))
            .help(
                "Paints a stroke through some points, fading over the soft share of its radius. Transforms do not move it. On a globe the \
                 points are longitude and latitude and the radius is in degrees, and the brush stays round.",
            )
            .example("picture world 512 256 globe\n  flood navy\n  brush 12  -40 70  20 0 color olive\nend\ncamera 0 2 4\ntexture world\nplanet"),
        carving(Command::new("carve", Action::Step(stroke)).takes(&[number("radius"), number("depth")]).takes_many(&points))
            .help(
                "Lowers the levels along a stroke by a depth from 0 to 1, or raises them by a negative one. With a rim of some height \
                 it makes a crater. Flat is the share of the radius that is level. Its places are those of brush.",
            )
            .example("picture land 256 256\n  flood gray\n  carve 250 0.3  0 0 rim 0.1\nend\ncamera 0 2 2\nterrain land"),
        carving(colouring(Command::new("spots", Action::Step(spots)).takes(&[number("count"), number("small"), number("large")])).option("depth", &[number("depth")]))
            .option("seed", &[SEED])
            .help("Dabs the brush at random places, with radii from small to large, the small ones more often. With a depth they are carved, the largest so deep.")
            .example("flood gray\nspots 300 8 120 depth 0.3 rim 0.1"),
        Command::new("blueprint", Action::Step(|stage, step| within(stage, step, "height", 1e-9..=1e9).map(drop)))
            .takes(&[parameter("image", Type::Thing), number("height")])
            .option("at", &[number("x").or(0.0), number("y").or(0.0)])
            .help("Names the image that the outlines after it are traced over, with its height and its middle in their units. Only the digitiser shows it.")
            .example("use \"map.png\" as plan\ncamera 0 0 5\nblueprint plan 2\nextrude 0.2  -1 -1  1 -1  0 1"),
    ]
}

fn tip(stage: &mut Stage, step: &Step) -> Result<Tip> {
    if step.arguments.get("depth").is_none() {
        return Ok(Tip::Paint { color: paint_color(stage, step)?, soft: within(stage, step, "soft", SHARE)? });
    }
    let [depth, rim] = ["depth", "rim"].map(|field| within(stage, step, field, -10.0..=10.0));
    Ok(Tip::Carve { depth: depth?, rim: rim?, flat: within(stage, step, "flat", SHARE)? })
}

fn stroke(stage: &mut Stage, step: &Step) -> Result<()> {
    let points = super::solids::points(stage, step, ["x", "y"], 1)?.into_iter().map(Vec2::from).collect();
    let effect = Effect::Stroke { points, radius: within(stage, step, "radius", LENGTH)?, tip: tip(stage, step)? };
    stage.operate(effect)
}

fn spots(stage: &mut Stage, step: &Step) -> Result<()> {
    let (count, radii) = (
        within(stage, step, "count", 0.0..=limits::SPOTS.into())? as u32,
        [within(stage, step, "small", LENGTH)?, within(stage, step, "large", LENGTH)?],
    );
    if radii[0] > radii[1] {
        fail!(at step.arguments.place("small"), "the small radius comes first; swap them");
    }
    let effect = Effect::Spots { count, radii, seed: seed(stage, step)?, tip: tip(stage, step)? };
    stage.operate(effect)
}
