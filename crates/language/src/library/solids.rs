//! Solids that a few lengths describe. All solids are lit, shadowed, and hidden by each other.

use flyby_animation::show_number;
use flyby_base::{Result, fail, limits};
use flyby_film::{Argument, Call, Stage, all_given};
use flyby_passes::solids::{Finish, Lettering, Shape, Solid};
use flyby_text::Block;
use glam::{DAffine2, DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3};

use super::fonts::TypeOptions;
use super::surface::needed_image;
use crate::Command;

pub(crate) fn commands() -> Vec<Command> {
    vec![
        SphereCommand::declaration(),
        EllipsoidCommand::declaration(),
        CylinderCommand::declaration(),
        ConeCommand::declaration(),
        StrutCommand::declaration(),
        BoxCommand::declaration(),
        LettersCommand::declaration(),
        TerrainCommand::declaration(),
        CardCommand::declaration(),
    ]
}

/// A length, which cannot be negative.
pub(super) fn length(stage: &mut Stage, argument: Argument) -> Result<f64> {
    let length = stage.number(argument)?;
    if !(0.0..=1e15).contains(&length) {
        let Argument { call, field, .. } = argument;
        fail!(at argument.span, "a {} cannot have a {field} of {}; use 0 to 1e15", call.command, show_number(length, 6));
    }
    Ok(length)
}

pub(super) fn draw_scaled(stage: &mut Stage, call: &Call, shape: Shape, scale: DVec3) -> Result<()> {
    stage.draw_shape(shape, DAffine3::from_scale(scale), &call.span)
}

command! {
    struct SphereCommand {
        may_take { radius: Number = 1.0 }
        with { naming: Naming }
    }
    step("sphere", sphere)
        .sized_by(&["radius"])
        .help("Draws an exact sphere about the origin. A texture lies on it as on a planet.")
        .example("camera 0 1 5\ncolor tomato\nsphere 1")
}

fn sphere(stage: &mut Stage, args: SphereCommand) -> Result<()> {
    let radius = length(stage, args.radius)?;
    draw_scaled(stage, args.call, Shape::Sphere, DVec3::splat(radius))
}

command! {
    struct EllipsoidCommand {
        takes { x: Number, y: Number, z: Number }
        with { naming: Naming }
    }
    step("ellipsoid", ellipsoid)
        .sized_by(&["x", "y", "z"])
        .help("Draws an exact ellipsoid with these three radii.")
        .example("camera 0 1 5\nellipsoid 1.4 0.6 0.8")
}

fn ellipsoid(stage: &mut Stage, args: EllipsoidCommand) -> Result<()> {
    let radii = DVec3::new(length(stage, args.x)?, length(stage, args.y)?, length(stage, args.z)?);
    draw_scaled(stage, args.call, Shape::Sphere, radii)
}

command! {
    struct CylinderCommand {
        takes { radius: Number, height: Number }
        with { naming: Naming }
    }
    step("cylinder", cylinder)
        .help("Draws an exact cylinder with closed ends, along y and centred on the origin.")
        .example("camera 0 2 5\ncylinder 0.6 2")
}

fn cylinder(stage: &mut Stage, args: CylinderCommand) -> Result<()> {
    draw_frustum(stage, args.radius, args.radius, args.height)
}

command! {
    struct ConeCommand {
        takes { radius: Number, height: Number }
        option "top" { top: Number = 0.0 }
        with { naming: Naming }
    }
    step("cone", cone)
        .help(
            "Draws an exact cone that points up y, centred on the origin. With top, its tip is cut off at that \
             radius.",
        )
        .example("camera 0 2 5\ncone 1 2 top 0.2")
}

fn cone(stage: &mut Stage, args: ConeCommand) -> Result<()> {
    draw_frustum(stage, args.radius, args.top, args.height)
}

fn draw_frustum(stage: &mut Stage, bottom: Argument, top: Argument, height: Argument) -> Result<()> {
    let call = height.call;
    let bottom = length(stage, bottom)?;
    let height = length(stage, height)?;
    let top = length(stage, top)?;
    let widest = bottom.max(top).max(1e-300);
    let shape = Shape::Cone { bottom: (bottom / widest) as f32, top: (top / widest) as f32 };
    // With no height it is a disc, which a ray must still be able to meet.
    let height = if height > 0.0 { height } else { widest * 1e-5 };
    draw_scaled(stage, call, shape, DVec3::new(widest, height, widest))
}

command! {
    struct StrutCommand {
        takes { x1: Number, y1: Number, z1: Number, x2: Number, y2: Number, z2: Number, radius: Number }
        with { naming: Naming }
    }
    step("strut", strut)
        .help("Draws a cylinder from one point to another.")
        .example("camera 0 1 5\nstrut -1 -1 0 0 1 0 0.08\nstrut 1 -1 0 0 1 0 0.08")
}

fn strut(stage: &mut Stage, args: StrutCommand) -> Result<()> {
    let from = stage.point([args.x1, args.y1, args.z1])?;
    let to = stage.point([args.x2, args.y2, args.z2])?;
    let radius = length(stage, args.radius)?;
    let (along, distance) = (to - from).normalize_and_length();
    let axes = DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Y, along))
        * DMat3::from_diagonal(DVec3::new(radius, distance, radius));
    let pose = DAffine3::from_mat3_translation(axes, from.midpoint(to));
    stage.draw_shape(Shape::Cone { bottom: 1.0, top: 1.0 }, pose, &args.call.span)
}

command! {
    struct BoxCommand {
        takes { width: Number }
        may_take { height: Number, depth: Number }
        option "round" { round: Number = 0.0 }
        with { naming: Naming }
    }
    step("box", cuboid)
        .help("Draws a box centred on the origin; with one size, a cube. With round, its edges have that radius.")
        .example("camera 3 2 4\nbox 2 1 1.4 round 0.1")
}

fn cuboid(stage: &mut Stage, args: BoxCommand) -> Result<()> {
    let mut half = DVec3::splat(length(stage, args.width)? / 2.0);
    if let Some([height, depth]) = all_given([args.height, args.depth]) {
        half.y = length(stage, height)? / 2.0;
        half.z = length(stage, depth)? / 2.0;
    }
    let round = length(stage, args.round)?.min(half.min_element());
    if round <= 0.0 {
        // All sharp boxes are one cube, scaled.
        return draw_scaled(stage, args.call, Shape::Box { half: Vec3::ONE, round: 0.0 }, half);
    }
    let scale = DVec3::splat(half.max_element());
    draw_scaled(stage, args.call, Shape::Box { half: (half / scale).as_vec3(), round: (round / scale.x) as f32 }, scale)
}

command! {
    struct LettersCommand {
        takes { text: Text }
        option "size" { size: Number = 1.0 }
        option "depth" { depth: Number = 0.25 }
        with { setting: TypeOptions }
        with { naming: Naming }
    }
    step("letters", letters)
        .help(
            "Draws solid text in the x-y plane, centred on the origin. Size is the height of a capital; depth and \
             spacing are shares of it. The other options are those of text, but it wraps only at a width that is given.",
        )
        .example("camera 2 1 6\ncolor gold\nletters \"Flyby\" depth 0.4")
}

fn letters(stage: &mut Stage, args: LettersCommand) -> Result<()> {
    let size = length(stage, args.size)?;
    let capital = args.setting.chosen_font(stage)?.face()?.capital();
    let block = args.setting.block(stage, args.text, size.max(1e-9) / capital, f64::INFINITY)?;
    let setting = stage.set(&Block { spacing: block.spacing * capital, ..block }, &args.text.span)?;
    let runs = Lettering::of(&setting.marks, DAffine2::from_scale(DVec2::splat(1.0 / capital)));
    let scale = DVec3::ONE.with_z(length(stage, args.depth)?.max(1e-5)) * size;
    draw_scaled(stage, args.call, Shape::Letters(runs), scale)
}

command! {
    struct TerrainCommand {
        takes { image: Thing }
        option "height" { height: Number = 0.2 }
        option "cells" { cells: Number = 400.0 }
        with { naming: Naming }
    }
    step("terrain", terrain)
        .help(
            "Draws a landscape from a height image of 8 or 16 bits. Its longer side runs from -1 to 1 in this many \
             cells, with its top at -z. Black is at y = 0, and white at the height.",
        )
        .example("camera 0 1 2\nlight sun -2 1 0\ntexture moon\nterrain moon height 0.05")
}

fn terrain(stage: &mut Stage, args: TerrainCommand) -> Result<()> {
    let heights = needed_image(stage, args.image, args.call)?;
    let height = stage.number(args.height)?;
    let cells = stage.number(args.cells)?.round();
    if !(1.0..=limits::TERRAIN_CELLS.into()).contains(&cells) {
        fail!(at args.cells.span, "terrain has 1 to {} cells a side, not {}", limits::TERRAIN_CELLS, show_number(cells, 6));
    }
    draw_scaled(stage, args.call, Shape::Terrain { heights, cells: cells as u32 }, DVec3::ONE.with_y(height))
}

command! {
    struct CardCommand {
        takes { width: Number, height: Number }
        flag "lit" { lit: Flag }
        with { naming: Naming }
    }
    step("card", card)
        .sized_by(&["width", "height"])
        .help(
            "Draws a rectangle in the x-y plane, with the texture as its picture and the matte as its holes. It \
             casts a shadow, and takes light only with lit.",
        )
        .example("camera 2 1 4\ntexture earth\ncard 2 1")
}

fn card(stage: &mut Stage, args: CardCommand) -> Result<()> {
    let half = DVec3::new(length(stage, args.width)?, length(stage, args.height)?, 2.0) / 2.0;
    let mut material = stage.pen.material(&Shape::Square);
    if args.lit.is_none() {
        material.finish = Finish::UNLIT;
    }
    stage.draw_solid(Solid::new(Shape::Square, material, DAffine3::from_scale(half)))
}
