//! The transformation stack.

use flyby_base::{Result, fail, limits};
use flyby_film::{Grip, GripKind, Stage, StepEffect, all_given};
use flyby_mesh::{Warp, WarpKind};
use glam::{DAffine3, DVec3};

use crate::{Ability, Command};

const SPACE_STAYS: &str = "space does not move with it, so drag the picture, or change fov";

pub(crate) fn commands() -> Vec<Command> {
    vec![
        PushCommand::declaration(),
        PopCommand::declaration(),
        TranslateCommand::declaration(),
        RotateCommand::declaration(),
        ScaleCommand::declaration(),
        BendCommand::declaration(),
        TwistCommand::declaration(),
    ]
}

command! {
    struct PushCommand {}
    step("push", push)
        .effect(StepEffect::StacksPen)
        .help("Saves the transform, for pop to bring back.")
        .example("push\ntranslate -300 0 0\ndisc 100\npop\ndisc 50")
}

fn push(stage: &mut Stage, _: PushCommand) -> Result<()> {
    if stage.pen.saved.len() >= limits::PUSHES {
        fail!("more than {} transforms are saved; give each push its pop", limits::PUSHES);
    }
    stage.pen.saved.push((stage.pen.world_from_object, stage.pen.is_transformed, stage.pen.warps.len()));
    Ok(())
}

command! {
    struct PopCommand {}
    step("pop", pop)
        .effect(StepEffect::StacksPen)
        .changes_space()
        .help("Brings back the transform that the last push saved. Colour, opacity and texture stay as they are.")
        .example("push\nscale 2\ntext \"Large\" at 0 100\npop\ntext \"Small\"")
}

fn pop(stage: &mut Stage, _: PopCommand) -> Result<()> {
    let Some((saved, is_transformed, warps)) = stage.pen.saved.pop() else {
        fail!("this pop has no push before it in its layer or object; add one, or remove the pop");
    };
    stage.pen.world_from_object = saved;
    stage.pen.is_transformed = is_transformed;
    stage.pen.warps.truncate(warps);
    Ok(())
}

command! {
    struct TranslateCommand {
        takes { x: Number, y: Number, z: Number }
    }
    step("translate", translate)
        .effect(StepEffect::SetsPen)
        .changes_space()
        .advice_for_space(SPACE_STAYS)
        .grip(|call| Grip::of_all(GripKind::Terms, call))
        .help("Moves what is drawn after it.")
        .example("translate 200 100 0\ndisc 50")
}

fn translate(stage: &mut Stage, args: TranslateCommand) -> Result<()> {
    let offset = stage.point([args.x, args.y, args.z])?;
    stage.transform(DAffine3::from_translation(offset))
}

choice! {
    enum Axis { "x" => X, "y" => Y, "z" => Z }
}

command! {
    struct RotateCommand {
        takes { angle: Number, axis: Axis }
    }
    step("rotate", rotate)
        .effect(StepEffect::SetsPen)
        .changes_space()
        .advice_for_space("the bodies of space turn with time, so key time, or key view.tilt to roll the picture")
        .grip(|call| Grip::of_all(GripKind::Terms, call))
        .help("Turns what is drawn after it, in degrees, anticlockwise as seen from the tip of the axis.")
        .example("rotate 15 z\ntext \"Uphill\"")
}

fn rotate(stage: &mut Stage, args: RotateCommand) -> Result<()> {
    let angle = (stage.number(args.angle)? % 360.0).to_radians();
    stage.transform(match args.axis.value {
        Axis::X => DAffine3::from_rotation_x(angle),
        Axis::Y => DAffine3::from_rotation_y(angle),
        Axis::Z => DAffine3::from_rotation_z(angle),
    })
}

command! {
    struct ScaleCommand {
        takes { x: Number }
        may_take { y: Number, z: Number }
    }
    step("scale", scale)
        .abilities(&[Ability::TakesPercentages])
        .effect(StepEffect::SetsPen)
        .changes_space()
        .advice_for_space(SPACE_STAYS)
        .grip(|call| Grip::of_all(GripKind::Factors, call))
        .help("Enlarges what is drawn after it, by one factor or by one for each axis.")
        .example("scale 300 270 300\nplanet")
}

fn scale(stage: &mut Stage, args: ScaleCommand) -> Result<()> {
    let factors = match all_given([args.x.into(), args.y, args.z]) {
        Some(factors) => stage.point(factors)?,
        None => DVec3::splat(stage.number(args.x)?),
    };
    stage.transform(DAffine3::from_scale(factors))
}

arguments! {
    /// The angle of a bend or a twist, and the heights between which it acts.
    struct WarpExtent {
        takes { angle: Number }
        option "between" { from: Number = -1.0, to: Number = 1.0 }
    }
}

command! {
    struct BendCommand {
        with { extent: WarpExtent }
    }
    step("bend", bend)
        .effect(StepEffect::SetsPen)
        .changes_space()
        .help(
            "Curls the solids after it from the y axis towards +x, by this angle between two heights. What is below \
             stays, and what is above is carried along. Pop takes it off.",
        )
        .example("camera 0 0 6\nbend 90\ncylinder 0.25 3")
}

fn bend(stage: &mut Stage, args: BendCommand) -> Result<()> {
    warp(stage, args.extent, WarpKind::Bend)
}

command! {
    struct TwistCommand {
        with { extent: WarpExtent }
    }
    step("twist", twist)
        .effect(StepEffect::SetsPen)
        .changes_space()
        .help("Wrings the solids after it about the y axis, by this angle between two heights. Pop takes it off.")
        .example("camera 0 1 5\ntwist 120\nbox 0.8 2 0.8 round 0.05")
}

fn twist(stage: &mut Stage, args: TwistCommand) -> Result<()> {
    warp(stage, args.extent, WarpKind::Twist)
}

fn warp(stage: &mut Stage, extent: WarpExtent, kind: WarpKind) -> Result<()> {
    let mut number = |argument| stage.number(argument).map(|number| number.clamp(-1e15, 1e15) as f32);
    let degrees = number(extent.angle)?;
    let from = number(extent.from)?;
    let to = number(extent.to)?;
    if to <= from {
        fail!(at extent.from.span, "a {} goes from a lower height to a higher; swap them, or part them", extent.call.command);
    }
    if stage.pen.warps.len() >= limits::WARPS {
        fail!("more than {} bends and twists act at once; take some off with push and pop", limits::WARPS);
    }
    // What is scaled to nothing has nothing to bend.
    let space = stage.pen.world_from_object.inverse();
    stage.pen.warps.extend(space.is_finite().then_some(Warp { kind, degrees, from, to, space }));
    Ok(())
}
