//! Solids that a list of points describes.

use flyby_animation::show_number;
use flyby_base::{Result, fail, limits};
use flyby_film::{Argument, Call, Grip, GripKind, Stage};
use flyby_passes::solids::{Material, Shape, Solid};
use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::solids::{draw_scaled, length};
use crate::Command;

pub(crate) fn commands() -> Vec<Command> {
    vec![
        PolygonCommand::declaration(),
        PatchCommand::declaration(),
        RevolveCommand::declaration(),
        ExtrudeCommand::declaration(),
        LineCommand::declaration(),
    ]
}

/// The points whose coordinates are given column by column, of which there must be at least `least`.
fn points<const N: usize>(
    stage: &mut Stage,
    call: &Call,
    columns: [&[Argument]; N],
    least: usize,
) -> Result<Vec<[f32; N]>> {
    let count = columns.iter().map(|column| column.len()).min().unwrap_or(0);
    let mut points = vec![[0.0; N]; count];
    for (row, point) in points.iter_mut().enumerate() {
        for (coordinate, column) in point.iter_mut().zip(columns) {
            let number = stage.scope.number(&column[row])?;
            if number.abs() > 1e15 {
                fail!(at column[row].span, "a coordinate cannot be {}; keep it within 1e15", show_number(number, 6));
            }
            *coordinate = number as f32;
        }
    }
    if !(least..=limits::POINTS).contains(&count) {
        fail!("{} takes {least} to {} points of {N} numbers each, not {count}", call.command, limits::POINTS);
    }
    Ok(points)
}

fn points_in_space(stage: &mut Stage, call: &Call, columns: [&[Argument]; 3], least: usize) -> Result<Vec<Vec3>> {
    Ok(points(stage, call, columns, least)?.into_iter().map(Vec3::from).collect())
}

pub(super) fn flat_points(
    stage: &mut Stage,
    call: &Call,
    columns: [&[Argument]; 2],
    least: usize,
) -> Result<Vec<Vec2>> {
    Ok(points(stage, call, columns, least)?.into_iter().map(Vec2::from).collect())
}

command! {
    struct PolygonCommand {
        takes_many { x: Number, y: Number, z: Number }
        with { naming: Naming }
    }
    step("polygon", polygon)
        .grip(|call| {
            let args = Self::read(call);
            Grip::of_points(GripKind::Points(3), &[args.x, args.y, args.z])
        })
        .help("Draws a flat face through three or more points. It may be concave, and is lit on both sides.")
        .example("camera 0 0 5\npolygon -1 -1 0  1 -1 0  1 0 0  0 0 0  0 1 0  -1 1 0")
}

fn polygon(stage: &mut Stage, args: PolygonCommand) -> Result<()> {
    let corners = points_in_space(stage, args.call, [&args.x, &args.y, &args.z], 3)?;
    draw_scaled(stage, args.call, Shape::Polygon(corners), DVec3::ONE)
}

command! {
    struct PatchCommand {
        takes_many { x: Number, y: Number, z: Number }
        with { naming: Naming }
    }
    step("patch", patch)
        .grip(|call| {
            let args = Self::read(call);
            Grip::of_points(GripKind::Patch, &[args.x, args.y, args.z])
        })
        .help(
            "Draws a bicubic Bézier patch from 16 points, in four rows of four. Patches that share an edge meet \
             without a crack.",
        )
        .example(
            "camera 4 4 7 at 1.5 0 1.5\npatch 0 0 0  1 0 0  2 0 0  3 0 0  0 0 1  1 2 1  2 2 1  3 0 1  0 0 2  1 2 2  \
             2 2 2  3 0 2  0 0 3  1 0 3  2 0 3  3 0 3",
        )
}

fn patch(stage: &mut Stage, args: PatchCommand) -> Result<()> {
    let Ok(net) = points_in_space(stage, args.call, [&args.x, &args.y, &args.z], 0)?.try_into() else {
        fail!("a patch takes 16 points of 3 numbers each, not {}", args.x.len());
    };
    draw_scaled(stage, args.call, Shape::Patches(vec![net]), DVec3::ONE)
}

command! {
    struct RevolveCommand {
        takes_many { radius: Number, y: Number }
        flag "smooth" { smooth: Flag }
        with { naming: Naming }
    }
    step("revolve", revolve)
        .grip(|call| {
            let args = Self::read(call);
            Grip::of_points(GripKind::Points(2), &[args.radius, args.y])
        })
        .help(
            "Draws the surface that a profile sweeps about the y axis. With smooth, the profile curves through its \
             points; if it ends where it starts, it is a ring.",
        )
        .example("camera 0 2 5\nrevolve 0 -1  0.7 -0.8  0.8 0  0.3 0.7  0.45 1.1 smooth")
}

fn revolve(stage: &mut Stage, args: RevolveCommand) -> Result<()> {
    let profile = flat_points(stage, args.call, [&args.radius, &args.y], 2)?;
    if let Some((_, radius)) = profile.iter().zip(&args.radius).find(|(point, _)| point.x < 0.0) {
        fail!(at radius.span, "a radius cannot be negative; each point of a profile is a radius, then a height");
    }
    draw_scaled(stage, args.call, Shape::Revolve { profile, smooth: args.smooth.is_some() }, DVec3::ONE)
}

command! {
    struct ExtrudeCommand {
        takes { depth: Number }
        takes_many { x: Number, y: Number }
        with { naming: Naming }
    }
    step("extrude", extrude)
        .grip(|call| {
            let args = Self::read(call);
            Grip::of_points(GripKind::Points(2), &[args.x, args.y])
        })
        .help("Draws an outline in the x-y plane as a slab of this depth, centred on z = 0. It may be concave.")
        .example("camera 2 1 5\nextrude 0.4  -1 -0.3  0.2 -0.3  0.2 -0.8  1.2 0  0.2 0.8  0.2 0.3  -1 0.3")
}

fn extrude(stage: &mut Stage, args: ExtrudeCommand) -> Result<()> {
    let outline = flat_points(stage, args.call, [&args.x, &args.y], 3)?;
    let depth = length(stage, args.depth)?;
    draw_scaled(stage, args.call, Shape::Extrude(outline), DVec3::ONE.with_z(depth))
}

command! {
    struct LineCommand {
        takes_many { x: Number, y: Number, z: Number }
        option "width" { width: Number = 3.0 }
        with { naming: Naming }
    }
    step("line", line)
        .grip(|call| {
            let args = Self::read(call);
            Grip::of_points(GripKind::Points(3), &[args.x, args.y, args.z])
        })
        .help("Draws an unlit line through two or more points. Its width is on a screen 1080 high, and solids hide it.")
        .example("camera 2 1 5\nsphere 0.8\nline -2 0 0  2 0 0  2 1 0")
}

fn line(stage: &mut Stage, args: LineCommand) -> Result<()> {
    let points = points_in_space(stage, args.call, [&args.x, &args.y, &args.z], 2)?;
    let shape = Shape::Line { points, width: length(stage, args.width)? as f32 };
    stage.draw_solid(Solid::new(shape, Material::ink(stage.ink()), DAffine3::IDENTITY))
}
