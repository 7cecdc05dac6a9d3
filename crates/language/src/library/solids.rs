//! Solids: lit, shadowed, and hidden by each other.

use flyby_animation::show_number;
use flyby_base::{Result, fail, limits};
use flyby_film::{Stage, Step};
use flyby_passes::solids::{Finish, Material, Shape, Solid};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec2, Vec3};

use super::drawing::{alignment, written};
use crate::declare::{ALIGN, Action, Command, POINT, Type, number, parameter};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("sphere", Action::Step(sphere))
            .may_take(&[number("radius").or(1.0)])
            .nameable()
            .help("Draws an exact sphere about the origin. A texture lies on it as on a planet.")
            .example("camera 0 1 5\ncolor tomato\nsphere 1"),
        Command::new("ellipsoid", Action::Step(ellipsoid))
            .takes(&POINT)
            .nameable()
            .help("Draws an exact ellipsoid with these three radii.")
            .example("camera 0 1 5\nellipsoid 1.4 0.6 0.8"),
        Command::new("cylinder", Action::Step(cylinder))
            .takes(&[number("radius"), number("height")])
            .nameable()
            .help("Draws an exact cylinder with closed ends, along y and centred on the origin.")
            .example("camera 0 2 5\ncylinder 0.6 2"),
        Command::new("cone", Action::Step(cylinder))
            .takes(&[number("radius"), number("height")])
            .option("top", &[number("top").or(0.0)])
            .nameable()
            .help("Draws an exact cone that points up y, centred on the origin. With top, its tip is cut off at that radius.")
            .example("camera 0 2 5\ncone 1 2 top 0.2"),
        Command::new("strut", Action::Step(strut))
            .takes(&[number("x1"), number("y1"), number("z1"), number("x2"), number("y2"), number("z2"), number("radius")])
            .nameable()
            .help("Draws a cylinder from one point to another.")
            .example("camera 0 1 5\nstrut -1 -1 0 0 1 0 0.08\nstrut 1 -1 0 0 1 0 0.08"),
        Command::new("box", Action::Step(cuboid))
            .takes(&[number("width")])
            .may_take(&[number("height"), number("depth")])
            .option("round", &[number("round").or(0.0)])
            .nameable()
            .help("Draws a box centred on the origin; with one size, a cube. With round, its edges have that radius.")
            .example("camera 3 2 4\nbox 2 1 1.4 round 0.1"),
        Command::new("polygon", Action::Step(polygon))
            .takes_many(&POINT)
            .nameable()
            .help("Draws a flat face through three or more points. It may be concave, and is lit on both sides.")
            .example("camera 0 0 5\npolygon -1 -1 0  1 -1 0  1 0 0  0 0 0  0 1 0  -1 1 0"),
        Command::new("patch", Action::Step(patch))
            .takes_many(&POINT)
            .nameable()
            .help("Draws a bicubic Bézier patch from 16 points, in four rows of four. Patches that share an edge meet without a crack.")
            .example(
                "camera 4 4 7 at 1.5 0 1.5\npatch 0 0 0  1 0 0  2 0 0  3 0 0  0 0 1  1 2 1  2 2 1  3 0 1  \
                 0 0 2  1 2 2  2 2 2  3 0 2  0 0 3  1 0 3  2 0 3  3 0 3",
            ),
        Command::new("revolve", Action::Step(revolve))
            .takes_many(&[number("radius"), number("y")])
            .option("smooth", &[])
            .nameable()
            .help(
                "Draws the surface that a profile sweeps about the y axis. With smooth, the profile curves through its \
                 points; if it ends where it starts, it is a ring.",
            )
            .example("camera 0 2 5\nrevolve 0 -1  0.7 -0.8  0.8 0  0.3 0.7  0.45 1.1 smooth"),
        Command::new("extrude", Action::Step(extrude))
            .takes(&[number("depth")])
            .takes_many(&[number("x"), number("y")])
            .nameable()
            .help("Draws an outline in the x-y plane as a slab of this depth, centred on z = 0. It may be concave.")
            .example("camera 2 1 5\nextrude 0.4  -1 -0.3  0.2 -0.3  0.2 -0.8  1.2 0  0.2 0.8  0.2 0.3  -1 0.3"),
        Command::new("letters", Action::Step(letters))
            .takes(&[parameter("text", Type::Text)])
            .option("size", &[number("size").or(1.0)])
            .option("depth", &[number("depth").or(0.25)])
            .option("align", &[ALIGN])
            .option("spacing", &[number("spacing").or(0.0)])
            .nameable()
            .help(
                "Draws solid text in the x-y plane, centred on the origin. Size is the height of a capital; depth and \
                 spacing are shares of it.",
            )
            .example("camera 2 1 6\ncolor gold\nletters \"Flyby\" depth 0.4"),
        Command::new("terrain", Action::Step(terrain))
            .takes(&[parameter("image", Type::Thing)])
            .option("height", &[number("height").or(0.2)])
            .option("cells", &[number("cells").or(400.0)])
            .nameable()
            .help(
                "Draws a landscape from a height image of 8 or 16 bits. Its longer side runs from -1 to 1 in this many \
                 cells, with its top at -z. Black is at y = 0, and white at the height.",
            )
            .example("camera 0 1 2\nlight sun -2 1 0\ntexture moon\nterrain moon height 0.05"),
        Command::new("card", Action::Step(card))
            .takes(&[number("width"), number("height")])
            .option("lit", &[])
            .nameable()
            .help(
                "Draws a rectangle in the x-y plane, with the texture as its picture and the matte as its holes. It casts \
                 a shadow, and takes light only with lit.",
            )
            .example("camera 2 1 4\ntexture earth\ncard 2 1"),
        Command::new("line", Action::Step(line))
            .takes_many(&POINT)
            .option("width", &[number("width").or(3.0)])
            .nameable()
            .help("Draws an unlit line through two or more points. Its width is on a screen 1080 high, and solids hide it.")
            .example("camera 2 1 5\nsphere 0.8\nline -2 0 0  2 0 0  2 1 0"),
    ]
}

/// A length, which cannot be negative.
fn size(stage: &mut Stage, step: &Step, field: &str) -> Result<f64> {
    let size = stage.number(step, field)?;
    if !(0.0..=1e15).contains(&size) {
        fail!(at step.arguments.place(field), "a {} cannot have a {field} of {}; use 0 to 1e15", step.command, show_number(size, 6));
    }
    Ok(size)
}

/// The points that a step gives as these fields, of which it needs at least `least`.
pub(super) fn points<const N: usize>(
    stage: &mut Stage,
    step: &Step,
    fields: [&str; N],
    least: usize,
) -> Result<Vec<[f32; N]>> {
    let mut numbers = Vec::new();
    for (_, formula) in step.arguments.fields.iter().filter(|(field, _)| fields.contains(field)) {
        let number = stage.scope.number(formula)?;
        if number.abs() > 1e15 {
            fail!(at formula.span, "a coordinate cannot be {}; keep it within 1e15", show_number(number, 6));
        }
        numbers.push(number as f32);
    }
    let points = numbers.as_chunks().0;
    if !(least..=limits::POINTS).contains(&points.len()) {
        fail!("{} takes {least} to {} points of {N} numbers each, not {}", step.command, limits::POINTS, points.len());
    }
    Ok(points.to_vec())
}

fn in_space(stage: &mut Stage, step: &Step, least: usize) -> Result<Vec<Vec3>> {
    Ok(points(stage, step, ["x", "y", "z"], least)?.into_iter().map(Vec3::from).collect())
}

fn scaled(stage: &mut Stage, step: &Step, shape: Shape, scale: DVec3) -> Result<()> {
    stage.draw_shape(shape, DAffine3::from_scale(scale), &step.arguments.span)
}

fn sphere(stage: &mut Stage, step: &Step) -> Result<()> {
    let radius = size(stage, step, "radius")?;
    scaled(stage, step, Shape::Sphere, DVec3::splat(radius))
}

fn ellipsoid(stage: &mut Stage, step: &Step) -> Result<()> {
    let radii = DVec3::new(size(stage, step, "x")?, size(stage, step, "y")?, size(stage, step, "z")?);
    scaled(stage, step, Shape::Sphere, radii)
}

fn cylinder(stage: &mut Stage, step: &Step) -> Result<()> {
    let (bottom, height) = (size(stage, step, "radius")?, size(stage, step, "height")?);
    let top = if step.arguments.get("top").is_some() { size(stage, step, "top")? } else { bottom };
    let widest = bottom.max(top).max(1e-300);
    let shape = Shape::Cone { bottom: (bottom / widest) as f32, top: (top / widest) as f32 };
    // With no height it is a disc, which a ray must still be able to meet.
    scaled(stage, step, shape, DVec3::new(widest, if height > 0.0 { height } else { widest * 1e-5 }, widest))
}

fn strut(stage: &mut Stage, step: &Step) -> Result<()> {
    let mut end = |[x, y, z]: [&str; 3]| -> Result<DVec3> {
        Ok(DVec3::new(stage.number(step, x)?, stage.number(step, y)?, stage.number(step, z)?))
    };
    let (from, to) = (end(["x1", "y1", "z1"])?, end(["x2", "y2", "z2"])?);
    let ((along, length), radius) = ((to - from).normalize_and_length(), size(stage, step, "radius")?);
    let axes = DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Y, along))
        * DMat3::from_diagonal(DVec3::new(radius, length, radius));
    let pose = DAffine3::from_mat3_translation(axes, from.midpoint(to));
    stage.draw_shape(Shape::Cone { bottom: 1.0, top: 1.0 }, pose, &step.arguments.span)
}

fn cuboid(stage: &mut Stage, step: &Step) -> Result<()> {
    let mut half = DVec3::splat(size(stage, step, "width")? / 2.0);
    if step.arguments.get("height").is_some() {
        (half.y, half.z) = (size(stage, step, "height")? / 2.0, size(stage, step, "depth")? / 2.0);
    }
    // All sharp boxes are one cube, scaled.
    let round = size(stage, step, "round")?.min(half.min_element());
    let scale = if round > 0.0 { DVec3::splat(half.max_element()) } else { half };
    let shape = match round > 0.0 {
        true => Shape::Box { half: (half / scale).as_vec3(), round: (round / scale.x) as f32 },
        false => Shape::Box { half: Vec3::ONE, round: 0.0 },
    };
    scaled(stage, step, shape, scale)
}

fn polygon(stage: &mut Stage, step: &Step) -> Result<()> {
    let shape = Shape::Polygon(in_space(stage, step, 3)?);
    scaled(stage, step, shape, DVec3::ONE)
}

fn patch(stage: &mut Stage, step: &Step) -> Result<()> {
    let Ok(points) = in_space(stage, step, 0)?.try_into() else {
        fail!("a patch takes 16 points of 3 numbers each, not {}", step.arguments.all("x").count());
    };
    scaled(stage, step, Shape::Patches(vec![points]), DVec3::ONE)
}

fn revolve(stage: &mut Stage, step: &Step) -> Result<()> {
    let profile: Vec<Vec2> = points(stage, step, ["radius", "y"], 2)?.into_iter().map(Vec2::from).collect();
    if let Some((_, radius)) = profile.iter().zip(step.arguments.all("radius")).find(|(point, _)| point.x < 0.0) {
        fail!(at radius.span, "a radius cannot be negative; each point of a profile is a radius, then a height");
    }
    scaled(stage, step, Shape::Revolve { profile, smooth: step.arguments.get("smooth").is_some() }, DVec3::ONE)
}

fn extrude(stage: &mut Stage, step: &Step) -> Result<()> {
    let (outline, depth) = (points(stage, step, ["x", "y"], 3)?, size(stage, step, "depth")?);
    scaled(stage, step, Shape::Extrude(outline.into_iter().map(Vec2::from).collect()), DVec3::ONE.with_z(depth))
}

fn letters(stage: &mut Stage, step: &Step) -> Result<()> {
    let (text, spacing) = (written(stage, step)?, stage.number(step, "spacing")?.clamp(-1e6, 1e6) as f32);
    let scale = DVec3::ONE.with_z(size(stage, step, "depth")?.max(1e-5)) * size(stage, step, "size")?;
    scaled(stage, step, Shape::Letters { text, align: alignment(step), spacing }, scale)
}

fn terrain(stage: &mut Stage, step: &Step) -> Result<()> {
    let Some(heights) = super::surface::image(stage, step, "image")? else {
        fail!("terrain needs an image; bring one in with use")
    };
    let (height, cells) = (stage.number(step, "height")?, stage.number(step, "cells")?.round());
    if !(1.0..=limits::TERRAIN_CELLS.into()).contains(&cells) {
        fail!(at step.arguments.place("cells"), "terrain has 1 to {} cells a side, not {}", limits::TERRAIN_CELLS, show_number(cells, 6));
    }
    scaled(stage, step, Shape::Terrain { heights, cells: cells as u32 }, DVec3::ONE.with_y(height))
}

fn card(stage: &mut Stage, step: &Step) -> Result<()> {
    let half = DVec3::new(size(stage, step, "width")?, size(stage, step, "height")?, 2.0) / 2.0;
    let mut material = stage.pen.material(&Shape::Square);
    if step.arguments.get("lit").is_none() {
        material.finish = Finish::UNLIT;
    }
    stage.draw_solid(Solid::new(Shape::Square, material, DAffine3::from_scale(half)))
}

fn line(stage: &mut Stage, step: &Step) -> Result<()> {
    let shape = Shape::Line { points: in_space(stage, step, 2)?, width: size(stage, step, "width")? as f32 };
    stage.draw_solid(Solid::new(shape, Material::ink(stage.ink()), DAffine3::IDENTITY))
}
