//! Draws a model from a file, posed by its clips and by the script's symbols.

use flyby_base::{Result, did_you_mean, fail, one_of, quoted};
use flyby_film::{Bounds, Stage};
use flyby_model::{Clip, Model, Posture};
use glam::{DAffine3, DQuat, DVec3};

use super::objects::DrawCommand;

fn clip<'a>(stage: &mut Stage, args: &DrawCommand, model: &'a Model) -> Result<Option<&'a Clip>> {
    // A bare word is the clip of that name, unless it is a symbol's.
    let name = match (stage.optional_value(args.clip), args.clip.formula.map(|formula| &formula.expression)) {
        (Err(_), Some(flyby_animation::Expression::Symbol(word))) => word.to_string(),
        (value, _) if let Some(value) = value.clone()? => value.to_string(),
        _ => return Ok(model.clips.first()),
    };
    // `none` reads as a clear colour.
    if model.clip(&name).is_none() && !["none", "#00000000"].contains(&&*name) {
        let names = || model.clips.iter().map(|clip| &clip.name);
        let hint = did_you_mean(
            &name,
            names(),
            &format!("choose {}", one_of(names().take(8).map(|name| quoted(name)).chain(["none".into()]))),
        );
        fail!(at args.clip.place(), "this model has no clip called {}{hint}", quoted(&name));
    }
    Ok(model.clip(&name))
}

fn postures(stage: &mut Stage, args: &DrawCommand, model: &Model) -> Result<Vec<Posture>> {
    let mut postures = model.at_rest();
    if let Some(clip) = clip(stage, args, model)? {
        let seconds = args.frame_now(stage)? / stage.film.fps;
        let loops = args.loops.is_some() && clip.seconds() > 0.0;
        clip.apply(if loops { seconds.rem_euclid(clip.seconds()) } else { seconds }, &mut postures);
    }
    for (node, posture) in model.nodes.iter().zip(&mut postures) {
        stage.scope.spend()?;
        if args.naming.is_none() {
            continue;
        }
        let mut number = |field: String| stage.overridden(args.call, &field)?.map(|value| value.number()).transpose();
        for (target, weight) in node.targets.iter().zip(&mut posture.morphs) {
            *weight = number(Model::symbol(target))?.map_or(*weight, |number| number.clamp(-1e6, 1e6) as f32);
        }
        for (letter, axis) in [('x', DVec3::X), ('y', DVec3::Y), ('z', DVec3::Z)] {
            if let Some(degrees) = number(format!("{}.turn-{letter}", Model::symbol(&node.name)))? {
                posture.matrix *= DAffine3::from_quat(DQuat::from_axis_angle(axis, degrees.to_radians()));
            }
        }
    }
    Ok(postures)
}

pub(super) fn draw(stage: &mut Stage, args: &DrawCommand, model: &Model) -> Result<()> {
    let mut placing = DAffine3::IDENTITY;
    let mut radius = model.figures.min.distance(model.figures.max) / 2.0;
    if args.fit.is_some() && radius > 0.0 {
        let centre = model.figures.min.midpoint(model.figures.max);
        placing = DAffine3::from_scale(DVec3::splat(1.0 / radius)) * DAffine3::from_translation(-centre);
        radius = 1.0;
    }
    stage.warn_if_lost(radius, &args.call.span);
    stage.reach(|stage| {
        Bounds::of_box(stage.camera.lens, &(stage.pose() * placing), model.figures.min, model.figures.max)
    });
    let postures = postures(stage, args, model)?;
    for (mut solid, piece) in model.posed(&postures) {
        let tint = solid.material.color;
        if piece.plain {
            solid.material = stage.pen.material(&solid.shape);
        }
        solid.material.color = stage.ink() * tint;
        solid.pose = placing * solid.pose;
        stage.draw_solid(solid)?;
    }
    Ok(())
}
