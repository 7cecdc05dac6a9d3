//! The camera and the lights of a layer.

use crate::command::Session;
use crate::command::declare::{Action, Command, Home, POINT, Type, number, parameter};
use crate::film::{Arguments, Stage, Step, Viewpoint};
use crate::picture::Color;
use crate::render::Sun;
use crate::source::{Result, fail, limits};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("camera", Action::Run(camera))
            .takes(&POINT)
            .option("at", &[number("at-x").or(0.0), number("at-y").or(0.0), number("at-z").or(0.0)])
            .option("tilt", &[number("tilt").or(0.0)])
            .sets(Home::Layer, |_| vec!["layer viewpoint".into()])
            .help(
                "Puts the layer's camera at a point, looking at another, with y up. The tilt turns the picture \
                 anticlockwise, in degrees. Passing straight overhead, it turns half round; orbit does not. Its \
                 symbols are camera.x, camera.at-x, camera.tilt and so on.",
            )
            .example("camera 0 1 5 at 0 0 0\nplanet"),
        Command::new("orbit", Action::Run(orbit))
            .option("at", &[number("at-x").or(0.0), number("at-y").or(0.0), number("at-z").or(0.0)])
            .option("distance", &[number("distance").or(5.0)])
            .option("azimuth", &[number("azimuth").or(0.0)])
            .option("elevation", &[number("elevation").or(0.0)])
            .option("tilt", &[number("tilt").or(0.0)])
            .sets(Home::Layer, |_| vec!["layer viewpoint".into()])
            .help(
                "Gives the layer a camera that circles a point. Azimuth turns from +z towards +x, and elevation rises \
                 towards +y, over the top if need be. Its symbols are orbit.distance, orbit.at-x and so on.",
            )
            .example("orbit distance 4 elevation 20\nkey orbit.azimuth 0 0\nkey orbit.azimuth 95 360\ntexture earth\nplanet"),
        Command::new("fov", Action::Run(fov))
            .takes(&[number("degrees")])
            .sets(Home::Layer, |_| vec!["fov".into()])
            .help("Sets the layer's vertical field of view. It is 40 until set, and is the symbol fov.")
            .example("camera 0 0 5\nfov 30\nplanet"),
        Command::new("light", Action::Step(light))
            .takes(&[parameter("kind", Type::Choice(&["sun"]))])
            .takes(&POINT)
            .option("color", &[parameter("color", Type::Color)])
            .option("intensity", &[number("intensity").or(1.0)])
            .nameable()
            .help(
                "Adds a distant light; X Y Z points towards it. It lights the whole layer, and transforms do not move it. \
                 A layer with no light has one over the viewer's left shoulder.",
            )
            .example("camera 0 0 5\nlight sun -1 0.3 0.5 color wheat\nplanet"),
        Command::new("shadows", Action::Run(shadows))
            .takes(&[parameter("state", Type::Choice(&["on", "off"]))])
            .sets(Home::Layer, |_| vec!["layer shadows".into()])
            .help("Sets whether the layer's objects shadow and eclipse each other. They do until it is set.")
            .example("show saturn\nshadows off"),
    ]
}

fn camera(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().viewpoint = Some((Viewpoint::Camera, arguments.span.clone()));
    super::set_fields(session, "camera", arguments);
    Ok(())
}

fn orbit(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().viewpoint = Some((Viewpoint::Orbit, arguments.span.clone()));
    super::set_fields(session, "orbit", arguments);
    Ok(())
}

fn fov(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().settings.insert("fov".into(), arguments["degrees"].clone());
    Ok(())
}

fn shadows(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().no_shadows = &**arguments.name("state") == "off";
    Ok(())
}

fn light(stage: &mut Stage, step: &Step) -> Result<()> {
    let Some(toward) = stage.point(step)?.try_normalize() else {
        fail!(at step.arguments["x"].span, "a light needs a direction; make one of X, Y and Z other than 0");
    };
    if stage.suns.len() >= limits::LIGHTS {
        fail!("a layer has at most {} lights; remove some", limits::LIGHTS);
    }
    let opacity = stage.optional_number(step, "opacity")?.unwrap_or(1.0).clamp(0.0, 1.0);
    let intensity = stage.number(step, "intensity")?.clamp(0.0, 1e6) * opacity;
    let color = stage.color(step, "color")?.unwrap_or(Color::WHITE).linear(intensity).truncate();
    stage.suns.push(Sun { toward: stage.camera.from_world.matrix3 * toward, color, radius: 0.0 });
    Ok(())
}
