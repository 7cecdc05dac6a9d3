//! Surfaces z = f(x, y), as solids.

use flyby_animation::{Name, show_number};
use flyby_art::{Outline, Paint, Ramp, Shading};
use flyby_base::asset::AssetId;
use flyby_base::{Result, fail, limits};
use flyby_drawing::Shade;
use flyby_film::{Bounds, Stage, all_given};
use flyby_passes::solids::{Edge, Map, MapRole, Material, Shape, Solid};
use flyby_passes::{FLAT_HEIGHT, Lens, Made, Passes, Paths, Role};
use flyby_picture::Color;
use glam::{DAffine2, DAffine3, DVec2, DVec3};

use super::sampling::value_at;
use super::{ramp, ticks};
use crate::Command;
use crate::library::captions::{Caption, Captions};
use crate::library::solids::length;

/// The pixels of the picture that colours a surface by its height.
const RAMP_SIZE: [u32; 2] = [512, 8];

pub(super) fn commands() -> Vec<Command> {
    vec![SurfaceCommand::declaration()]
}

command! {
    struct SurfaceCommand {
        takes { formula: Number }
        option "x" { x_from: Number = -1.0, x_to: Number = 1.0 }
        option "y" { y_from: Number = -1.0, y_to: Number = 1.0 }
        option "z" { z_from: Number, z_to: Number }
        option "height" { height: Number = 1.0 }
        option "cells" { cells: Number = 96.0 }
        option "lines" { lines: Number = 16.0 }
        list "gradient" { gradient: Color }
        option "color" { color: Color }
        flag "axes" { axes: Flag }
        with { naming: Naming }
    }
    step("surface", surface)
        .help(
            "Draws z as a formula of x and y, as a solid 2 units square and this high, about the origin. Its z is up. Its \
             range of z is that of its values until set; give it if the surface changes. It is coloured by height, and has so \
             many lines each way. Axes adds the three axes with their ends.",
        )
        .example("orbit distance 5 azimuth 30 elevation 30\nsurface (- (* x x) (* y y)) axes")
}

/// A picture that runs through some colours from left to right.
fn ramp_picture(stage: &mut Stage, colors: &[Color]) -> Result<AssetId> {
    let [width, height] = RAMP_SIZE;
    let half = DVec2::new(f64::from(width) / f64::from(height), 1.0) * FLAT_HEIGHT / 2.0;
    let gradient = Shading::Gradient(Shade::new(colors, 0.0, false, false).gradient());
    let paint = Paint::shading(gradient, Ramp::between(DVec2::NEG_X * half.x, DVec2::X * half.x), 1.0);
    let marks =
        vec![flyby_art::Shape::filled(Outline::rectangle(-2.0 * half, 2.0 * half), DAffine2::IDENTITY, paint).into()];
    let passes = Passes {
        background: [0; 4],
        samples: 1,
        targets: Vec::new(),
        frame: vec![Paths::new(Role::Label, marks).into()],
    };
    stage.keep(Made::Picture { width, height, passes })
}

fn surface(stage: &mut Stage, args: SurfaceCommand) -> Result<()> {
    if stage.camera.lens == Lens::Flat {
        fail!("a surface is seen through a camera; add one, such as orbit distance 5 azimuth 30 elevation 30");
    }
    let from = stage.flat_point([args.x_from, args.y_from])?;
    let to = stage.flat_point([args.x_to, args.y_to])?;
    let lines = stage.number(args.lines)?.round().clamp(0.0, 100.0) as u32;
    let cells = stage.number(args.cells)?.round();
    if !(1.0..=limits::SURFACE_CELLS.into()).contains(&cells) {
        fail!(at args.cells.span, "a surface has 1 to {} cells a side, not {}", limits::SURFACE_CELLS, show_number(cells, 6));
    }
    // Each line runs along a row of the grid, so that it lies on the facets.
    let columns = (cells as u32).next_multiple_of(lines.max(1)) + 1;
    let names = ["x", "y"].map(Name::from);
    let mut values = Vec::new();
    for index in 0..columns * columns {
        let share =
            DVec2::new((index % columns).into(), (columns - 1 - index / columns).into()) / f64::from(columns - 1);
        let point = from + (to - from) * share;
        values.push(value_at(stage, &args.formula, &[(&names[0], point.x), (&names[1], point.y)])?);
    }
    let [low, high] = match all_given([args.z_from, args.z_to]) {
        Some(ends) => stage.flat_point(ends)?.into(),
        None => values
            .iter()
            .flatten()
            .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], z| [low.min(*z), high.max(*z)]),
    };
    if low > high {
        fail!(at args.formula.span, "this surface has no value between its ends of x, y and z; check them");
    }
    let share = |z: f64| if high > low { (z - low) / (high - low) } else { 0.5 };
    let heights: Vec<Option<f32>> = values
        .into_iter()
        .map(|z| z.map(share).filter(|own| (-0.001..=1.001).contains(own)).map(|own| own as f32))
        .collect();
    let height = length(stage, args.height)?.max(1e-6);
    let pose =
        DAffine3::from_translation(DVec3::NEG_Y * height / 2.0) * DAffine3::from_scale(DVec3::ONE.with_y(height));
    draw_lines(stage, &heights, columns, lines, pose)?;
    let shape = Shape::Surface { columns, heights };
    let mut material = Material { casts: false, ..stage.pen.material(&shape) };
    material.finish.shine *= 0.3;
    material.finish.unlit = material.finish.unlit.max(0.3);
    if stage.color(args.color)?.is_none() && stage.pen.texture.is_none() {
        let colors = ramp(stage, &args.gradient)?;
        material.maps.push(Map { edges: [Edge::Clamp; 2], ..Map::new(MapRole::Color, ramp_picture(stage, &colors)?) });
        material.color = Color::WHITE.linear(stage.pen.opacity);
    }
    stage.draw_solid(Solid::new(shape, material, pose))?;
    if args.axes.is_some() {
        draw_axes(stage, [from.extend(low), to.extend(high)], height, &args.call.span)
    } else {
        Ok(())
    }
}

fn draw_line(stage: &mut Stage, points: Vec<glam::Vec3>, width: f32, color: glam::Vec4, pose: DAffine3) -> Result<()> {
    stage.draw_solid(Solid::new(Shape::Line { points, width }, Material::ink(color), pose))
}

/// Draws so many lines each way on a grid of heights.
fn draw_lines(stage: &mut Stage, heights: &[Option<f32>], columns: u32, count: u32, pose: DAffine3) -> Result<()> {
    let color = Color([0.03, 0.05, 0.12, 0.55]).linear(stage.pen.opacity);
    let along = |step: u32| 2.0 * step as f32 / (columns - 1) as f32 - 1.0;
    let point = |x: u32, z: u32| heights[(z * columns + x) as usize].map(|y| glam::Vec3::new(along(x), y, along(z)));
    for row in (0..=count).filter(|_| count > 0).map(|line| line * (columns - 1) / count) {
        for line in
            [(0..columns).map(|x| point(x, row)).collect::<Vec<_>>(), (0..columns).map(|z| point(row, z)).collect()]
        {
            for stretch in line.split(Option::is_none).filter(|stretch| stretch.len() > 1) {
                draw_line(stage, stretch.iter().flatten().copied().collect(), 1.2, color, pose)?;
            }
        }
    }
    Ok(())
}

/// Draws three edges of the surface's box, each with its name and the values at its ends.
fn draw_axes(stage: &mut Stage, [from, to]: [DVec3; 2], height: f64, span: &flyby_base::Span) -> Result<()> {
    let pose = stage.pose();
    let lens = stage.camera.lens;
    let in_pen_space =
        |share: DVec3| DVec3::new(2.12 * share.x - 1.06, height * (share.z - 0.5), 1.06 - 2.12 * share.y);
    let on_screen =
        |share: DVec3| Bounds::of_points(lens, [pose.transform_point3(in_pen_space(share))]).map(|bounds| bounds.min);
    // They keep to the same edges as the camera goes round, so that they never jump.
    let starts = [DVec3::ZERO, DVec3::X, DVec3::ZERO];
    let mut captions = Captions::default();
    for (axis, (name, start)) in ["$x$", "$y$", "$z$"].into_iter().zip(starts).enumerate() {
        let along = |share: f64| start + DVec3::AXES[axis] * share;
        draw_line(
            stage,
            [0.0, 1.0].map(|share| in_pen_space(along(share)).as_vec3()).into(),
            2.5,
            stage.ink(),
            DAffine3::IDENTITY,
        )?;
        let out = [DVec3::NEG_Y, DVec3::X, DVec3::new(-0.7, -0.7, 0.0)][axis] * 0.07;
        let value = |value: f64| Caption::plain(show_number(value, 3).replace('-', "−"));
        let is_tidy = |value: f64| ticks::decimals_of(value) < 3;
        let [low, high] =
            [from[axis], to[axis]].map(|end| if is_tidy(end) { end } else { (end * 100.0).round() / 100.0 + 0.0 });
        let inset = if axis == 2 { 0.0 } else { 0.03 };
        for (share, caption, size) in [
            (inset, value(low), 26.0),
            (0.5, Caption { text: name.into(), is_styled: true }, 38.0),
            (1.0 - inset, value(high), 26.0),
        ] {
            let Some((foot, point)) = on_screen(along(share)).zip(on_screen(along(share) + out)) else { continue };
            captions.add(caption.set(stage, f64::INFINITY, span)?, size, point, point - foot);
        }
    }
    stage.on_screen(|stage| captions.draw(stage, 0.9))
}
