//! The transformation stack.

use glam::{DAffine3, DVec3};

use crate::command::declare::{Action, Command, POINT, Type, number, parameter};
use crate::film::{Stage, Step};
use crate::source::{Result, fail, limits};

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
    ]
}

fn push(stage: &mut Stage, _: &Step) -> Result<()> {
    if stage.pen.saved.len() >= limits::PUSHES {
        fail!("more than {} transforms are saved; give each push its pop", limits::PUSHES);
    }
    stage.pen.saved.push(stage.pen.world_from_object);
    Ok(())
}

fn pop(stage: &mut Stage, _: &Step) -> Result<()> {
    let Some(saved) = stage.pen.saved.pop() else {
        fail!("this pop has no push before it in its layer or object; add one, or remove the pop");
    };
    stage.pen.world_from_object = saved;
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
