//! The transformation stack.

use flyby_base::{Result, fail, limits};
use flyby_film::{Stage, Step};
use flyby_mesh::{Warp, WarpKind};
use glam::{DAffine3, DVec3};

use crate::declare::{Action, Command, POINT, Type, number, parameter};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("push", Action::Step(push))
            .help("Saves the transform, for pop to bring back.")
            .example("push\ntranslate -300 0 0\ndisc 100\npop\ndisc 50"),
        Command::new("pop", Action::Step(pop))
            .help("Brings back the transform that the last push saved. Colour, opacity and texture stay as they are.")
            .example("push\nscale 2\ntext \"Large\" at 0 100\npop\ntext \"Small\""),
        Command::new("translate", Action::Step(translate))
            .takes(&POINT)
            .help("Moves what is drawn after it.")
            .example("translate 200 100 0\ndisc 50"),
        Command::new("rotate", Action::Step(rotate))
            .takes(&[number("angle"), parameter("axis", Type::Choice(&["x", "y", "z"]))])
            .help("Turns what is drawn after it, in degrees, anticlockwise as seen from the tip of the axis.")
            .example("rotate 15 z\ntext \"Uphill\""),
        Command::new("scale", Action::Step(scale))
            .takes(&[number("x")])
            .may_take(&[number("y"), number("z")])
            .help("Enlarges what is drawn after it, by one factor or by one for each axis.")
            .example("scale 300 270 300\nplanet"),
        Command::new("bend", Action::Step(|stage, step| warp(stage, step, WarpKind::Bend)))
            .takes(&[number("angle")])
            .option("between", &[number("from").or(-1.0), number("to").or(1.0)])
            .help(
                "Curls the solids after it from the y axis towards +x, by this angle between two heights. What is below \
                 stays, and what is above is carried along. Pop takes it off.",
            )
            .example("camera 0 0 6\nbend 90\ncylinder 0.25 3"),
        Command::new("twist", Action::Step(|stage, step| warp(stage, step, WarpKind::Twist)))
            .takes(&[number("angle")])
            .option("between", &[number("from").or(-1.0), number("to").or(1.0)])
            .help("Wrings the solids after it about the y axis, by this angle between two heights. Pop takes it off.")
            .example("camera 0 1 5\ntwist 120\nbox 0.8 2 0.8 round 0.05"),
    ]
}

fn push(stage: &mut Stage, _: &Step) -> Result<()> {
    if stage.pen.saved.len() >= limits::PUSHES {
        fail!("more than {} transforms are saved; give each push its pop", limits::PUSHES);
    }
    stage.pen.saved.push((stage.pen.world_from_object, stage.pen.warps.len()));
    Ok(())
}

fn pop(stage: &mut Stage, _: &Step) -> Result<()> {
    let Some((saved, warps)) = stage.pen.saved.pop() else {
        fail!("this pop has no push before it in its layer or object; add one, or remove the pop");
    };
    stage.pen.world_from_object = saved;
    stage.pen.warps.truncate(warps);
    Ok(())
}

fn translate(stage: &mut Stage, step: &Step) -> Result<()> {
    let offset = stage.point(step)?;
    stage.transform(DAffine3::from_translation(offset))
}

fn rotate(stage: &mut Stage, step: &Step) -> Result<()> {
    let angle = (stage.number(step, "angle")? % 360.0).to_radians();
    stage.transform(match &**step.arguments.name("axis") {
        "x" => DAffine3::from_rotation_x(angle),
        "y" => DAffine3::from_rotation_y(angle),
        _ => DAffine3::from_rotation_z(angle),
    })
}

fn scale(stage: &mut Stage, step: &Step) -> Result<()> {
    let factors = match step.arguments.get("y") {
        Some(_) => stage.point(step)?,
        None => DVec3::splat(stage.number(step, "x")?),
    };
    stage.transform(DAffine3::from_scale(factors))
}

fn warp(stage: &mut Stage, step: &Step, kind: WarpKind) -> Result<()> {
    let [degrees, from, to] =
        ["angle", "from", "to"].map(|field| stage.number(step, field).map(|it| it.clamp(-1e15, 1e15) as f32));
    let (degrees, from, to, space) = (degrees?, from?, to?, stage.pen.world_from_object.inverse());
    if to <= from {
        fail!(at step.arguments.place("from"), "a {} goes from a lower height to a higher; swap them, or part them", step.command);
    }
    if stage.pen.warps.len() >= limits::WARPS {
        fail!("more than {} bends and twists act at once; take some off with push and pop", limits::WARPS);
    }
    // What is scaled to nothing has nothing to bend.
    stage.pen.warps.extend(space.is_finite().then_some(Warp { kind, degrees, from, to, space }));
    Ok(())
}
