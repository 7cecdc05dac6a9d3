//! Draws a model from a file, posed by its clips and by the script's symbols.

use std::sync::Arc;

use flyby_animation::{Expression, Scope};
use flyby_base::{Result, did_you_mean, fail, one_of, quoted};
use flyby_film::{Bounds, Camera, Layer, Stage, Thing, Viewpoint};
use flyby_model::{Clip, Model, Posture};
use flyby_passes::solids::MapRole::{Color, Glow, Heights, Matte, Normals, Occlusion};
use flyby_passes::solids::{Map, Material};
use glam::{DAffine3, DQuat, DVec3};

use super::objects::DrawCommand;
use crate::arguments::is_on;
use crate::{Declared, Home, Interpreter};

/// How long the longest of some clips plays.
pub(super) fn seconds(clips: &[&Clip]) -> f64 {
    clips.iter().map(|clip| clip.seconds()).fold(0.0, f64::max)
}

/// The clips that play. `value` is that of the option `clip`.
fn clips<'a>(
    value: Result<Option<flyby_animation::Value>>,
    args: &DrawCommand,
    model: &'a Model,
) -> Result<Vec<&'a Clip>> {
    // A bare word is the clip of that name, unless it is a symbol's.
    let name = match (value, args.clip.formula.map(|formula| &formula.expression)) {
        (Err(_), Some(Expression::Symbol(word))) => word.to_string(),
        (value, _) if let Some(value) = value.clone()? => value.to_string(),
        _ => return Ok(model.usual_clips()),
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
    Ok(Vec::from_iter(model.clip(&name)))
}

/// The model's nodes, so many seconds into its clips.
fn played(model: &Model, clips: &[&Clip], args: &DrawCommand, elapsed: f64) -> Vec<Posture> {
    let mut postures = model.at_rest();
    let length = seconds(clips);
    let elapsed = if args.loops.is_some() && length > 0.0 { elapsed.rem_euclid(length) } else { elapsed };
    clips.iter().for_each(|clip| clip.apply(elapsed, &mut postures));
    postures
}

fn postures(stage: &mut Stage, args: &DrawCommand, model: &Model) -> Result<Vec<Posture>> {
    let clips = clips(stage.optional_value(args.clip), args, model)?;
    let mut postures = played(model, &clips, args, args.frame_now(stage)? / stage.film.fps);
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
    let placing = if args.fit.is_some() { model.fitting() } else { DAffine3::IDENTITY };
    let radius = model.figures.min.distance(model.figures.max) / 2.0 * placing.matrix3.x_axis.x;
    stage.warn_if_lost(radius, &args.call.span);
    stage.reach(|stage| {
        Bounds::of_box(stage.camera.lens, &(stage.pose() * placing), model.figures.min, model.figures.max)
    });
    let in_world = stage.pen.world_from_object * placing;
    stage.note_base(Bounds::of_box(flyby_passes::Lens::Flat, &in_world, model.figures.min, model.figures.max));
    let postures = postures(stage, args, model)?;
    if is_on(args.lights) && !model.lights.is_empty() {
        stage.work(model.lights.len() + model.nodes.len(), "lights")?;
        stage.lights.extend(model.lights(&model.poses(&postures), stage.pose() * placing));
    }
    for (mut solid, piece) in model.posed(&postures) {
        let tint = solid.material.color;
        if piece.plain {
            solid.material = stage.pen.material(&solid.shape);
        } else if stage.pen.refinishes {
            let Material { finish, volume, specular, .. } = stage.pen.material(&solid.shape);
            solid.material = Material { finish, volume, specular, ..solid.material };
            let is_kept = |map: &Map| matches!(map.role, Color | Matte | Heights | Normals | Glow | Occlusion);
            solid.material.maps.retain(is_kept);
        }
        solid.material.color = stage.ink() * tint;
        solid.pose = placing * solid.pose;
        stage.draw_solid(solid)?;
    }
    Ok(())
}

command! {
    pub struct ModelCameraCommand {
        takes { model: Thing }
        may_take { camera: Text }
    }
    run("model-camera", model_camera)
        .sets(Home::Layer, |_| vec!["layer viewpoint".into()])
        .help(
            "Looks through a camera of a glTF model: the one of this name, or else its first. It moves with the clip \
             that the layer draws the model with. Info lists a model's cameras.",
        )
        .example("use \"robot.glb\" as robot\nmodel-camera robot\ndraw robot")
}

fn model_camera(interpreter: &mut Interpreter, args: ModelCameraCommand) -> Result<()> {
    let name = args.model.text.clone();
    let Some(Thing::Model(model)) = interpreter.film.thing(&name).cloned() else {
        fail!(at args.model.span, "no model above this line is called {}; bring one in with use", quoted(&name));
    };
    let wanted =
        args.camera.formula.map(|formula| formula.word().map_or_else(|| formula.to_string(), |word| word.to_string()));
    let is_wanted = |own: &str| {
        wanted.as_ref().is_none_or(|wanted| Model::symbol(wanted).eq_ignore_ascii_case(&Model::symbol(own)))
    };
    let Some(index) = model.cameras.iter().position(|camera| is_wanted(&camera.name)) else {
        if model.cameras.is_empty() {
            fail!(at args.model.span, "{} has no camera; give the layer one with orbit", quoted(&name));
        }
        let names = one_of(model.cameras.iter().take(8).map(|camera| quoted(&camera.name)));
        fail!(at args.camera.place(), "{} has no camera of this name; choose {names}", quoted(&name));
    };
    let fps = interpreter.film.fps;
    let find = move |layer: &Layer, scope: &mut Scope| {
        let mut drawing = None;
        let mut waiting: Vec<_> = layer.steps.iter().rev().collect();
        while let Some(step) = waiting.pop().filter(|_| drawing.is_none()) {
            drawing = DrawCommand::of(&step.call).filter(|args| *args.name.text == name);
            waiting.extend(step.body.iter().rev());
        }
        let Some(args) = drawing else {
            fail!("this layer does not draw {}; add the line: draw {name}", quoted(&name))
        };
        let clips = clips(args.clip.formula.map(|formula| scope.evaluate(formula)).transpose(), &args, &model)?;
        let frame = args.frame.formula.map_or(Ok(scope.frame()), |formula| scope.number(formula))?;
        let frame = args.pauses.read_with(&mut |formula| scope.number(formula))?.clock(frame);
        let poses = model.poses(&played(&model, &clips, &args, frame / fps));
        let placing = if args.fit.is_some() { model.fitting() } else { DAffine3::IDENTITY };
        let Some((lens, from_world, distance)) = model.view(&model.cameras[index], &poses, placing) else {
            fail!("this camera is scaled to nothing; choose another, or use orbit");
        };
        Ok(Camera { lens, from_world, distance, viewing: None })
    };
    interpreter.open_layer().viewpoint = Some((Viewpoint::Model(Arc::new(find)), args.call.span.clone()));
    Ok(())
}
