//! A film's own bodies, and what a layer changes of single ones.

use flyby_animation::{date, show_number};
use flyby_base::{Error, Located, Result, fail, quoted};
use flyby_film::{Argument, Casting, Word, all_given};
use flyby_formats::horizons;
use flyby_passes::solids::Bump;
use flyby_picture::Color;
use flyby_space::{AU, Appearance, Body, Conic, Ephemeris, Trajectory, craft, j2000_from_ecliptic, plain};
use glam::{DMat3, DVec3};

use super::space::{body_named, optional_body};
use super::surface::named_image;
use crate::{Command, Home, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        BodyCommand::declaration(),
        CraftCommand::declaration(),
        EnlargeCommand::declaration(),
        DressCommand::declaration(),
    ]
}

command! {
    struct BodyCommand {
        takes { name: NewName }
        option "table" { file: File }
        option "elements" {
            a: Number,
            e: Number,
            inclination: Number,
            node: Number,
            periapsis: Number,
            anomaly: Number,
        }
        option "epoch" { date: Date }
        option "around" { body: Body }
        flag "au" { au: Flag }
        flag "equator" { equator: Flag }
        option "radius" { radius: Number }
        option "color" { color: Color }
        option "day" { day: Number = 24.0 }
    }
    run("body", body)
        .sets(Home::Definition, |call| vec![format!("body {}", plain(Self::read(call).name.text))])
        .help(
            "Adds a body, by a vector table from JPL Horizons or by orbital elements. They are the semi-major axis \
             in km or au, the eccentricity, and in degrees the inclination, ascending node, argument of periapsis \
             and mean anomaly at the epoch. They are about the Sun unless it goes around another body, and on the \
             ecliptic of J2000 unless on that body's equator. Its day is in hours. Without a radius in km it is a \
             craft.",
        )
        .example("body ceres elements 2.767 0.0796 10.59 80.25 73.3 231.5 au epoch 2025-11-21 radius 470\nshow ceres")
}

fn body(interpreter: &mut Interpreter, args: BodyCommand) -> Result<()> {
    let elements = all_given([args.a, args.e, args.inclination, args.node, args.periapsis, args.anomaly]);
    let path = match (args.file, elements) {
        (Some(file), _) => tabled_path(interpreter, &args, file)?,
        (_, Some(elements)) => conic_path(interpreter, &args, elements)?,
        _ => fail!(at args.call.span.after(), "a body needs a path; add table FILE, or elements and an epoch"),
    };
    let radius = interpreter.optional_fixed(args.radius)?;
    if radius.is_some_and(|radius| !(1e-6..=1e9).contains(&radius)) {
        fail!(at args.radius.place(), "a body's radius is from 1e-6 to 1e9 km; for a craft, leave it out");
    }
    let day = interpreter.fixed_number(&args.day)?;
    if day.abs() < 1e-6 {
        fail!(at args.day.span, "a day cannot last 0 hours; for no spin, give a large number");
    }
    let color = interpreter.color_in_shot(0, args.color)?.unwrap_or(Color::from_levels([165, 158, 150, 255]));
    let appearance = Appearance { radius, color: color.linear(1.0).truncate(), day };
    interpreter.film.bodies.add(args.name.text, path, appearance).at(&args.name.span)
}

fn conic_path(interpreter: &mut Interpreter, args: &BodyCommand, elements: [Argument; 6]) -> Result<Trajectory> {
    let centre = optional_body(&interpreter.film, args.body)?.unwrap_or(Body::named("sun")?).clone();
    let mut values = [0.0; 6];
    for (value, element) in values.iter_mut().zip(elements) {
        *value = interpreter.fixed_number(&element)?;
    }
    let [a, e, i_deg, node_deg, arg_peri_deg, anomaly] = values;
    let size = a.abs() * if args.au.is_some() { AU } else { 1.0 };
    if !(0.0..1e6).contains(&e) || (e - 1.0).abs() < 1e-9 || a < 0.0 && e < 1.0 {
        fail!(at args.e.place(), "an eccentricity is from 0 to just under 1, or over 1 for a hyperbola, whose A alone may be negative");
    }
    if centre.gm().1 == 0.0 {
        let place = args.body.map_or(&args.call.span, |name| &name.formula.span);
        fail!(at place, "{} has no mass to go around; choose the Sun, a planet or a moon", centre.name);
    }
    if size > 1e14 || size < if e < 1.0 { centre.radius() / 2.0 } else { 1.0 } {
        let size = show_number(size, 6);
        fail!(at args.a.place(), "an orbit of {size} km does not fit {}; count from its centre, in km or with au", centre.name);
    }
    if !args.date.is_given() {
        fail!(at args.call.span.after(), "elements need the date of their mean anomaly; add epoch DATE");
    }
    let epoch_jd_tdb = interpreter.date(args.date)?;
    let mut turn = DMat3::IDENTITY;
    if args.equator.is_some() {
        // Nodes count from where the equator crosses Earth's, and Earth's own from the equinox.
        let pole = centre.axes(epoch_jd_tdb).z_axis;
        let node = if pole.z > 0.99 { DVec3::X.reject_from(pole) } else { DVec3::Z.cross(pole) }.normalize();
        turn = DMat3::from_cols(node, pole.cross(node), pole) * j2000_from_ecliptic().transpose();
    }
    let a_km = size.copysign(1.0 - e);
    Ok(Trajectory::Conic(centre, Conic { epoch_jd_tdb, a_km, e, i_deg, node_deg, arg_peri_deg, anomaly }, turn))
}

fn tabled_path(interpreter: &mut Interpreter, args: &BodyCommand, path: Word) -> Result<Trajectory> {
    let words = [args.body, args.au, args.equator].into_iter().flatten().map(|word| word.formula);
    if let Some(needless) = [args.a.formula, args.date.formula].into_iter().flatten().chain(words).next() {
        fail!(at needless.span, "a table has its own centre, dates and units; remove this");
    }
    let file = interpreter.file(path)?;
    interpreter.spend(file.bytes.len() / 256)?;
    let unread = |error: Error| error.reworded(|why| format!("{} cannot be read: {why}", quoted(&file.path)));
    let (centre, states) = horizons::read(&file.bytes).map_err(unread).at(&path.span)?;
    let centre = Body::named(&centre).map_err(unread).at(&path.span)?;
    let table = Ephemeris::new(&states, centre.pull());
    if let Some((time, km)) = table.roughest() {
        let day = date::format(time, "%-d %B %Y")?;
        let message = format!(
            "the rows of {} are far apart, so about {day} the body may be {} km off; ask Horizons for shorter steps, with velocities",
            quoted(&file.path),
            show_number(km, 1)
        );
        interpreter.warn(message, &path.span);
    }
    Ok(Trajectory::Table(centre.clone(), table))
}

/// What the open layer says of a body.
fn casting<'a>(interpreter: &'a mut Interpreter, body: Word) -> &'a mut Casting {
    interpreter.open_layer().cast.entry(body.text.to_string()).or_default()
}

command! {
    struct CraftCommand {
        takes { body: Body }
        option "star" { star: NewName }
        option "roll" { roll: Number }
        option "target" { target: Body }
        option "platform" { azimuth: Number, elevation: Number }
        option "model" { model: Thing }
    }
    run("craft", set_craft)
        .sets(Home::Layer, |call| vec![format!("craft {}", Self::read(call).body.text)])
        .help(
            "Sets how a craft holds itself in this layer. Its dish stays on Earth, and its roll on a guide star, at \
             first Canopus. Its scan platform follows a target, at first the planet that looks largest, or takes two \
             angles. Its model is an object or a file from use, in metres with the dish along y. Its symbols are \
             NAME.roll, NAME.azimuth and NAME.elevation.",
        )
        .example("show voyager2 on 1981-08-25\ncraft voyager2 star Vega target titan")
}

fn set_craft(interpreter: &mut Interpreter, args: CraftCommand) -> Result<()> {
    let name = args.body.text;
    if !body_named(&interpreter.film, args.body)?.is_craft() {
        fail!(at args.body.span, "{name} is not a craft; name voyager1, voyager2, or a body with no radius");
    }
    let star = args.star.map(|star| craft::star(star.text).at(&star.span)).transpose()?;
    let target = optional_body(&interpreter.film, args.target)?.cloned();
    let casting = casting(interpreter, args.body);
    casting.orders.star = star;
    casting.orders.target = target;
    casting.model = args.model.map(|model| model.formula.clone());
    for angle in [args.roll, args.azimuth, args.elevation] {
        interpreter.open_layer().settings.remove(&*format!("{name}.{}", angle.field));
    }
    interpreter.set_all_in_layer(name, args.call);
    Ok(())
}

command! {
    struct EnlargeCommand {
        takes { body: Body, factor: Number }
    }
    run("enlarge", enlarge)
        .sets(Home::Layer, |call| vec![format!("{}.scale", Self::read(call).body.text)])
        .help(
            "Draws a body, with its rings, so many times its size in this layer. Its eclipses stay true. The symbol \
             is NAME.scale.",
        )
        .example("show jupiter from earth on 2026-01-10\nfov 0.12\nenlarge io 8")
}

fn enlarge(interpreter: &mut Interpreter, args: EnlargeCommand) -> Result<()> {
    // Only the bodies in the layer's cast have their scales read.
    casting(interpreter, args.body);
    interpreter.set_in_layer(&format!("{}.scale", args.body.text), &args.factor);
    Ok(())
}

command! {
    struct DressCommand {
        takes { body: Body }
        option "texture" { texture: Thing }
        option "bump" { bump: Thing }
        option "depth" { depth: Number = 0.002 }
    }
    run("dress", dress)
        .sets(Home::Layer, |call| vec![format!("dress {}", Self::read(call).body.text)])
        .help(
            "Gives a body another map or a height map in this layer, as texture and bump would. Longitude 0 is in \
             the middle.",
        )
        .example("show mars\ndress mars bump craters")
}

fn dress(interpreter: &mut Interpreter, args: DressCommand) -> Result<()> {
    let body = body_named(&interpreter.film, args.body)?;
    if body.radius() == 0.0 || body.is_sun() {
        fail!(at args.body.span, "{} has no map; dress a planet or a moon", body.name);
    }
    let image = |name: Option<Word>| name.map(|name| named_image(&interpreter.film, name)).transpose();
    let map = image(args.texture)?;
    let heights = image(args.bump)?;
    let depth = interpreter.fixed_number(&args.depth)?.clamp(-1e3, 1e3) as f32;
    let style = &mut casting(interpreter, args.body).style;
    style.map = map;
    style.bump = heights.map(|image| image.map(|image| Bump { image, depth, normals: false }));
    Ok(())
}
