//! The lights of a layer.

use flyby_animation::{Formula, Value};
use flyby_base::asset::{AssetId, builtin};
use flyby_base::{Result, did_you_mean, fail, limits, quoted};
use flyby_film::{DEFAULT_FOV, Optional, Stage, Step, Word, all_given};
use flyby_passes::solids::{Beam, Finish, Light, LightSource, Material, Shape, Solid};
use flyby_passes::{Backdrop, Lens};
use flyby_picture::Color;
use glam::{DAffine3, DMat3, DVec3, Vec4};

use super::surface::{image, named_image};
use crate::arguments::is_on;
use crate::{Command, Home, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![LightCommand::declaration(), ShadowsCommand::declaration(), ShadowFloorCommand::declaration()]
}

choice! {
    enum LightKind { "sun" => Sun, "point" => Point, "spot" => Spot, "sky" => Sky }
}

command! {
    struct LightCommand {
        takes { kind: LightKind }
        may_take { x: Number, y: Number, z: Number }
        option "at" { at_x: Number = 0.0, at_y: Number = 0.0, at_z: Number = 0.0 }
        option "color" { color: Color }
        option "intensity" { intensity: Number = 1.0 }
        option "size" { size: Number = 0.0 }
        option "reach" { reach: Number }
        option "angle" { angle: Number = 40.0 }
        option "edge" { edge: Number = 0.3 }
        option "shadows" { shadows: Switch }
        option "image" { image: Thing }
        flag "backdrop" { backdrop: Flag }
        option "blur" { blur: Number = 0.0 }
        with { naming: Naming }
    }
    step("light", light)
        .added_by(add_light)
        .help(
            "Adds a light to the whole layer: sun, point, spot or sky. A sun lies in the direction X Y Z, and \
             transforms do not move it. A point or a spot stands at X Y Z; at its reach, if given, it is half as \
             bright. A spot aims at a point, in a cone of this angle whose edge is that share soft. A sky takes no X \
             Y Z and shines from all around. Its image is a panorama: studio, outdoors, or an HDR, EXR or other image \
             from use. Turn swings that about the y axis, backdrop shows it behind the layer, and blur softens it there, \
             from 0 to 1. Size softens shadows: degrees for a sun, units for the others. A layer with no light is lit \
             like a studio.",
        )
        .example(
            "camera 0 2 6\nlight spot 2 4 2 color wheat\nlight sky intensity 0.1\nsphere 0.6\ntranslate 0 -0.7 \
             0\nbox 8 0.2 8",
        )
}

/// A named light has a colour among its fields even if its line gives none.
fn add_light(interpreter: &mut Interpreter, step: Step) {
    let white = Formula::constant(Value::Color(Color::WHITE), &step.call.span.after());
    interpreter.define_fields(&step.call, vec![("color", &white)]);
    interpreter.add(step);
}

fn light(stage: &mut Stage, args: LightCommand) -> Result<()> {
    refuse_idle_options(&args)?;
    let source = source(stage, &args)?;
    if stage.lights.iter().filter(|light| !light.is_of_model).count() >= limits::LIGHTS {
        fail!("a layer has at most {} lights; remove some", limits::LIGHTS);
    }
    let opacity = stage.overridden(args.call, "opacity")?.map_or(Ok(1.0), |opacity| opacity.number())?.clamp(0.0, 1.0);
    let intensity = stage.number(args.intensity)?.clamp(0.0, 1e6) * opacity;
    let color = stage.color(args.color)?.unwrap_or(Color::WHITE).linear(intensity).truncate();
    if let (LightSource::Panorama { image, turn }, Some(_)) = (&source, args.backdrop) {
        let lens = if stage.camera.lens == Lens::Flat { Lens::Fov(DEFAULT_FOV) } else { stage.camera.lens };
        let blur = stage.number(args.blur)?.clamp(0.0, 1.0) as f32;
        stage.draw(Backdrop { lens, image: image.clone(), turn: *turn, color: color.extend(1.0), blur })?;
    }
    stage.lights.push(Light::new(source, color, is_on(args.shadows)));
    Ok(())
}

/// A built-in panorama, unless the film has its own image of that name.
fn panorama(stage: &mut Stage, name: Word) -> Result<Option<AssetId>> {
    let lower = name.text.to_lowercase();
    match stage.film.things.get(name.text) {
        None if builtin::PANORAMAS.contains(&&*lower) => return Ok(Some(AssetId::builtin(&lower))),
        None if named_image(stage.film, name).is_err() => {
            let known = stage.film.things.keys().map(|name| &**name).chain(builtin::PANORAMAS);
            let hint =
                did_you_mean(name.text, known, "choose studio or outdoors, or bring one in with use FILE as NAME");
            fail!(at name.span, "no panorama is called {}{hint}", quoted(name.text));
        }
        _ => {}
    }
    image(stage, name)
}

/// Fails for an option that this kind of light would not read.
fn refuse_idle_options(args: &LightCommand) -> Result<()> {
    let kind = args.kind.value;
    let is_spot = kind == LightKind::Spot;
    if let Some(x) = args.x.given().filter(|_| kind == LightKind::Sky) {
        fail!(at x.span, "a sky light has no use for X Y Z; give its colour with color, and its strength with intensity");
    }
    let options = [
        ("at", Some(args.at_x), is_spot),
        ("size", Some(args.size), kind != LightKind::Sky),
        ("reach", args.reach.given(), is_spot || kind == LightKind::Point),
        ("angle", Some(args.angle), is_spot),
        ("edge", Some(args.edge), is_spot),
    ];
    if let Some(image) = args.image.filter(|_| kind != LightKind::Sky) {
        fail!(at image.span, "only a sky light has an image; write light sky image {}", image.text);
    }
    if let Some(backdrop) = args.backdrop.filter(|_| args.image.is_none()) {
        fail!(at backdrop.span, "a backdrop shows the image of a sky; write light sky image outdoors backdrop");
    }
    if args.blur.is_written() && args.backdrop.is_none() {
        fail!(at args.blur.span, "blur softens the backdrop of a sky; add backdrop, or remove blur");
    }
    for (word, argument, is_read) in options {
        if let Some(argument) = argument.filter(|argument| argument.is_written() && !is_read) {
            fail!(at argument.span, "a {} light has no use for {word}; remove it, or use a spot", args.kind.text);
        }
    }
    Ok(())
}

fn source(stage: &mut Stage, args: &LightCommand) -> Result<LightSource> {
    let turn = stage.camera.from_world.matrix3;
    if args.kind.value == LightKind::Sky {
        let Some(image) = args.image.map(|name| panorama(stage, name)).transpose()?.flatten() else {
            return Ok(LightSource::Sky { up: turn.y_axis });
        };
        let degrees = Optional { field: "turn", formula: args.call.get("turn"), call: args.call };
        let swing = DMat3::from_rotation_y((stage.optional_number(degrees)?.unwrap_or(0.0) % 360.0).to_radians());
        return Ok(LightSource::Panorama { image, turn: (turn * swing).transpose() });
    }
    let Some(coordinates) = all_given([args.x, args.y, args.z]) else {
        let kind = args.kind.text;
        fail!(at args.kind.span.after(), "a {kind} light needs X Y Z here; write light {kind} 2 3 4");
    };
    let point = stage.point(coordinates)?;
    let size = stage.number(args.size)?.max(0.0);
    if args.kind.value == LightKind::Sun {
        let Some(toward) = point.try_normalize() else {
            fail!(at args.x.place(), "a light needs a direction; make one of X, Y and Z other than 0");
        };
        return Ok(LightSource::Sun { toward: turn * toward, radius: libm::tan(size.min(120.0).to_radians() / 2.0) });
    }
    let position = stage.pose().transform_point3(point);
    let scale = stage.pose().matrix3.x_axis.length();
    if !(position.length() + size * scale).le(&1e60) {
        fail!("this light is too far off or too large to compute with; use smaller numbers");
    }
    let reach = stage.optional_number(args.reach)?.map(|reach| (reach * scale).clamp(1e-30, 1e60));
    let beam = (args.kind.value == LightKind::Spot).then(|| beam(stage, args, point)).transpose()?;
    Ok(LightSource::Point { position, radius: size * scale / 2.0, reach, range: None, beam })
}

fn beam(stage: &mut Stage, args: &LightCommand, from: DVec3) -> Result<Beam> {
    let at = stage.point([args.at_x, args.at_y, args.at_z])?;
    let Some(axis) = stage.pose().transform_vector3(at - from).try_normalize() else {
        fail!("this spot stands at the point that it aims at; move it, or aim it with at X Y Z");
    };
    let half = stage.number(args.angle)?.clamp(0.0, 360.0).to_radians() / 2.0;
    let edge = stage.number(args.edge)?.clamp(0.01, 1.0);
    Ok(Beam { axis, inner: libm::cos(half * (1.0 - edge)), outer: libm::cos(half) })
}

command! {
    struct ShadowsCommand {
        takes { state: Switch }
    }
    run("shadows", shadows)
        .sets(Home::Layer, |_| vec!["layer shadows".into()])
        .help("Sets whether the layer's objects shadow and eclipse each other. They do until it is set.")
        .example("show saturn\nshadows off")
}

fn shadows(interpreter: &mut Interpreter, args: ShadowsCommand) -> Result<()> {
    interpreter.open_layer().no_shadows = !args.state.value;
    Ok(())
}

command! {
    struct ShadowFloorCommand {
        may_take { height: Number }
        option "strength" { strength: Number = 1.0 }
    }
    step("shadow-floor", shadow_floor)
        .help(
            "Gives the layer's solids a floor of which only the shadows can be seen, over the background. It lies at \
             this height, or else under the lowest solid, wherever that is at each frame. Strength is how dark the \
             shadows are, from 0 to 1.",
        )
        .example("background whitesmoke\ncamera 0 2 6\nsphere color tomato\nshadow-floor")
}

fn shadow_floor(stage: &mut Stage, args: ShadowFloorCommand) -> Result<()> {
    let height = stage.optional_number(args.height)?;
    let material = Material {
        color: Vec4::splat(stage.number(args.strength)?.clamp(0.0, 1.0) as f32),
        finish: Finish { shine: 0.0, ..Finish::PAINT },
        one_sided: true,
        catches_shadows: true,
        casts: false,
        ..Material::default()
    };
    let pose = DAffine3::from_translation(DVec3::Y * height.unwrap_or(0.0));
    stage.draw_solid(Solid::new(Shape::Floor { rests: height.is_none() }, material, pose))
}
