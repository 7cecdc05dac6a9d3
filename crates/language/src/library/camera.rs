//! The camera of a layer.

use flyby_base::Result;
use flyby_film::Viewpoint;

use crate::{Command, Home, Interpreter};
pub(crate) fn commands() -> Vec<Command> {
    vec![
        CameraCommand::declaration(),
        OrbitCommand::declaration(),
        super::models::ModelCameraCommand::declaration(),
        FovCommand::declaration(),
        ApertureCommand::declaration(),
        ShutterCommand::declaration(),
        SamplesCommand::declaration(),
    ]
}

command! {
    struct CameraCommand {
        takes { x: Number, y: Number, z: Number }
        option "at" { at_x: Number = 0.0, at_y: Number = 0.0, at_z: Number = 0.0 }
        option "tilt" { tilt: Number = 0.0 }
    }
    run("camera", camera)
        .sets(Home::Layer, |_| vec!["layer viewpoint".into()])
        .help(
            "Puts the layer's camera at a point, looking at another, with y up. The tilt turns the picture \
             anticlockwise, in degrees. Passing straight overhead, it turns half round; orbit does not. Its symbols \
             are camera.x, camera.at-x, camera.tilt and so on.",
        )
        .example("camera 0 1 5 at 0 0 0\nplanet")
}

fn camera(interpreter: &mut Interpreter, args: CameraCommand) -> Result<()> {
    interpreter.open_layer().viewpoint = Some((Viewpoint::Camera, args.call.span.clone()));
    interpreter.set_all_in_layer("camera", args.call);
    Ok(())
}

command! {
    struct OrbitCommand {
        option "at" { at_x: Number = 0.0, at_y: Number = 0.0, at_z: Number = 0.0 }
        option "distance" { distance: Number = 5.0 }
        option "azimuth" { azimuth: Number = 0.0 }
        option "elevation" { elevation: Number = 0.0 }
        option "tilt" { tilt: Number = 0.0 }
    }
    run("orbit", orbit)
        .sets(Home::Layer, |_| vec!["layer viewpoint".into()])
        .help(
            "Gives the layer a camera that circles a point. Azimuth turns from +z towards +x, and elevation rises \
             towards +y, over the top if need be. Its symbols are orbit.distance, orbit.at-x and so on.",
        )
        .example(
            "orbit distance 4 elevation 20\nkey orbit.azimuth 0 0\nkey orbit.azimuth 95 360\ntexture earth\nplanet",
        )
}

fn orbit(interpreter: &mut Interpreter, args: OrbitCommand) -> Result<()> {
    interpreter.open_layer().viewpoint = Some((Viewpoint::Orbit, args.call.span.clone()));
    interpreter.set_all_in_layer("orbit", args.call);
    Ok(())
}

command! {
    struct FovCommand {
        takes { degrees: Number }
    }
    run("fov", fov)
        .sets(Home::Layer, |_| vec!["fov".into()])
        .help("Sets the layer's vertical field of view. It is 40 until set, and is the symbol fov.")
        .example("camera 0 0 5\nfov 30\nplanet")
}

fn fov(interpreter: &mut Interpreter, args: FovCommand) -> Result<()> {
    interpreter.set_in_layer("fov", &args.degrees);
    Ok(())
}

command! {
    struct ApertureCommand {
        takes { aperture: Number }
        option "focus" { focus: Number }
    }
    run("aperture", aperture)
        .sets(Home::Layer, |_| vec!["aperture".into()])
        .help(
            "Gives the layer's solids depth of field, through a lens this many units wide. They are sharp at the \
             distance of focus, or else of the point that the camera looks at. Its symbols are aperture and focus.",
        )
        .example("camera 0 1 5\naperture 0.3\nsphere 0.5\ntranslate 1.5 0 -4\nsphere 0.5")
}

fn aperture(interpreter: &mut Interpreter, args: ApertureCommand) -> Result<()> {
    interpreter.set_in_layer("aperture", &args.aperture);
    match args.focus.formula {
        Some(focus) => interpreter.set_in_layer("focus", focus),
        None => drop(interpreter.open_layer().settings.remove("focus")),
    }
    Ok(())
}

command! {
    struct ShutterCommand {
        takes { shutter: Number }
    }
    run("shutter", shutter)
        .sets(Home::Layer, |_| vec!["shutter".into()])
        .help("Blurs the layer's motion over this share of the time to the next frame. A film camera's is 0.5.")
        .example("key x 0 -800\nkey x 8 800\nshutter 0.5\ntranslate x 0 0\ndisc 60")
}

fn shutter(interpreter: &mut Interpreter, args: ShutterCommand) -> Result<()> {
    interpreter.set_in_layer("shutter", &args.shutter);
    Ok(())
}

command! {
    struct SamplesCommand {
        takes { samples: Number }
    }
    run("samples", samples)
        .sets(Home::Layer, |_| vec!["samples".into()])
        .help(
            "Sets how many jittered pictures are averaged into each frame. It is 32 if the layer has an aperture, a \
             shutter, a light with a size or solid glass, and otherwise 1. With more than one, solids mirror each other, \
             glass bends light, and light bounces once off whatever it falls on.",
        )
        .example("camera 0 2 5\nsamples 16\nsphere 0.6\ntranslate 0 -0.7 0\nbox 8 0.2 8")
}

fn samples(interpreter: &mut Interpreter, args: SamplesCommand) -> Result<()> {
    interpreter.set_in_layer("samples", &args.samples);
    Ok(())
}
