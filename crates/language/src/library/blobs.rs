//! Blobs, and the shading that they share with molecules.

use std::sync::Arc;

use flyby_animation::show_number;
use flyby_base::{Result, fail, limits};
use flyby_film::{Argument, Stage, StepEffect};
use flyby_passes::solids::{Atoms, Balls, BlobStyle, DepthCue, Material, Shape, Solid};
use flyby_picture::Color;
use glam::{DAffine3, DMat3, DVec3, Vec4};

use super::text::radius;
use crate::Command;

pub(crate) fn commands() -> Vec<Command> {
    vec![
        BlobCommand::declaration(),
        BlobbinessCommand::declaration(),
        OcclusionCommand::declaration(),
        DepthCueCommand::declaration(),
    ]
}

command! {
    struct BlobCommand {
        takes { x: Number, y: Number, z: Number }
        takes { radius: Number }
        with { naming: Naming }
    }
    step("blob", blob)
        .sized_by(&["radius"])
        .help(
            "Draws a blob, which alone is a sphere of this radius, and near others flows into them. Their colours \
             blend.",
        )
        .example("camera 0 0 6\ncolor tomato\nblob -0.9 0 0 0.8\ncolor gold\nblob 0.9 0 0 0.8")
}

fn keeps_spheres(map: DMat3) -> bool {
    let square = map.transpose() * map;
    square.abs_diff_eq(DMat3::IDENTITY * square.x_axis.x, 1e-6 * square.x_axis.x)
}

/// Blobs in a row go into one list, in the space of the first, for as long as they are round there.
fn blob(stage: &mut Stage, args: BlobCommand) -> Result<()> {
    let centre = stage.point([args.x, args.y, args.z])?;
    let radius = radius(stage, args.radius)?;
    let pose = stage.pose();
    let color = stage.pen.color.linear(1.0);
    let style = BlobStyle { size: 1.0, ..stage.pen.blobs };
    let material = Material {
        color: Vec4::splat(color.w * stage.pen.opacity as f32),
        finish: stage.pen.finish,
        ..Material::default()
    };
    let ball = |centre: DVec3, radius: f64| {
        let [x, y, z] = centre.as_vec3().to_array();
        let [red, green, blue] = (color.truncate() / color.w).to_array();
        let ball = [x, y, z, radius as f32, red, green, blue];
        (ball[3] > 1e-15 && ball.iter().all(|part| part.abs() < 1e15)).then_some(ball)
    };
    if let Some(last) = stage.last_solid()
        && let Shape::Blobs { atoms: Atoms::Listed(list), style: last_style } = &mut last.shape
        && *last_style == style
        && last.material == material
        && let Some(list) = Arc::get_mut(list).filter(|list| list.balls.len() < limits::ATOMS)
        && let list_from_blob = (if last.pose == pose { DAffine3::IDENTITY } else { last.pose.inverse() * pose })
        && keeps_spheres(list_from_blob.matrix3)
    {
        let scale = libm::cbrt(list_from_blob.matrix3.determinant().abs());
        list.balls.extend(ball(list_from_blob.transform_point3(centre), radius * scale));
        stage.note_joined(pose.transform_point3(centre), radius * flyby_passes::reach(&pose));
        return Ok(());
    }
    let Some(ball) = ball(centre, radius).filter(|_| pose.matrix3.determinant().is_normal()) else { return Ok(()) };
    stage.warn_if_lost(radius, &args.call.span);
    let atoms = Atoms::Listed(Arc::new(Balls { balls: vec![ball], ..Balls::default() }));
    stage.draw_solid(Solid::new(Shape::Blobs { atoms, style }, material, DAffine3::IDENTITY))
}

/// A number from 0 up to `most`.
pub(super) fn up_to(stage: &mut Stage, argument: Argument, most: f32) -> Result<f32> {
    let number = stage.number(argument)?;
    if !(0.0..=most.into()).contains(&number) {
        fail!(at argument.span, "{} runs from 0 to {most}, not to {}", argument.call.command, show_number(number, 6));
    }
    Ok(number as f32)
}

command! {
    struct BlobbinessCommand {
        takes { blobbiness: Number }
    }
    step("blobbiness", blobbiness)
        .effect(StepEffect::SetsPen)
        .help(
            "Sets how far the blobs and molecules after it flow together, from 0 for hard spheres to 2. It is 0.5 \
             until set. Only those of one blobbiness, finish and opacity blend.",
        )
        .example("camera 0 0 6\nblobbiness 1.2\nblob -1 0 0 0.7\nblob 1 0 0 0.7")
}

fn blobbiness(stage: &mut Stage, args: BlobbinessCommand) -> Result<()> {
    stage.pen.blobs.blobbiness = up_to(stage, args.blobbiness, BlobStyle::MOST_BLOBBY)?;
    Ok(())
}

command! {
    struct OcclusionCommand {
        takes { strength: Number }
    }
    step("occlusion", occlusion)
        .effect(StepEffect::SetsPen)
        .help("Sets how dark the crevices of the blobs and spheres of atoms after it are, from 0. It is 1 until set.")
        .example("dna helix \"GATTACAGATTACA\"\ncamera 0 0 90\nocclusion 2\ndraw helix")
}

fn occlusion(stage: &mut Stage, args: OcclusionCommand) -> Result<()> {
    stage.pen.blobs.occlusion = up_to(stage, args.strength, 10.0)?;
    Ok(())
}

command! {
    struct DepthCueCommand {
        takes { share: Number }
        option "between" { near: Number, far: Number }
    }
    step("depth-cue", depth_cue)
        .effect(StepEffect::SetsPen)
        .help(
            "Fades the far parts of the blobs and molecules after it into the background, by a share from 0 to 1. It \
             grows between two distances from the camera, or else across them.",
        )
        .example("dna helix \"GATTACAGATTACA\"\ncamera 0 0 90\ndepth-cue 0.8\ndraw helix")
}

fn depth_cue(stage: &mut Stage, args: DepthCueCommand) -> Result<()> {
    let share = up_to(stage, args.share, 1.0)?;
    let between = stage.optional_number(args.near)?.zip(stage.optional_number(args.far)?);
    if between.is_some_and(|(near, far)| far <= near) {
        fail!(at args.near.place(), "a depth cue goes from a nearer distance to a farther; swap them, or part them");
    }
    let background = stage.scope.symbol("background")?.map_or(Ok(Color::BLACK), |value| value.color())?;
    let cue = DepthCue { share, color: background.linear(1.0).truncate(), between: between.map(Into::into) };
    stage.pen.blobs.cue = (share > 0.0).then_some(cue);
    Ok(())
}
