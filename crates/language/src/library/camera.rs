//! The camera of a layer.

use flyby_base::Result;
use flyby_film::{Arguments, Viewpoint};

use crate::Session;
use crate::declare::{Action, Command, Home, POINT, number};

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
        Command::new("aperture", Action::Run(aperture))
            .takes(&[number("aperture")])
            .option("focus", &[number("focus")])
            .sets(Home::Layer, |_| vec!["aperture".into()])
            .help(
                "Gives the layer's solids depth of field, through a lens this many units wide. They are sharp at the \
                 distance of focus, or else of the point that the camera looks at. Its symbols are aperture and focus.",
            )
            .example("camera 0 1 5\naperture 0.3\nsphere 0.5\ntranslate 1.5 0 -4\nsphere 0.5"),
        Command::new("shutter", Action::Run(set_each))
            .takes(&[number("shutter")])
            .sets(Home::Layer, |_| vec!["shutter".into()])
            .help("Blurs the layer's motion over this share of the time to the next frame. A film camera's is 0.5.")
            .example("key x 0 -800\nkey x 8 800\nshutter 0.5\ntranslate x 0 0\ndisc 60"),
        Command::new("samples", Action::Run(set_each))
            .takes(&[number("samples")])
            .sets(Home::Layer, |_| vec!["samples".into()])
            .help(
                "Sets how many jittered pictures are averaged into each frame. It is 32 if the layer has an aperture, a \
                 shutter or a light with a size, and otherwise 1. With more than one, a sky light casts shadows too.",
            )
            .example("camera 0 2 5\nsamples 16\nsphere 0.6\ntranslate 0 -0.7 0\nbox 8 0.2 8"),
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

/// Each parameter becomes the setting of its own name.
fn set_each(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let settings = arguments.fields.iter().map(|(field, formula)| ((*field).into(), formula.clone()));
    session.film.open_layer().settings.extend(settings);
    Ok(())
}

fn aperture(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().settings.remove("focus");
    set_each(session, arguments)
}
