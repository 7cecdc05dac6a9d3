//! A film's own bodies, and what a layer changes of single ones.

use std::sync::Arc;

use flyby_animation::{date, show_number};
use flyby_base::{Located, Result, fail, quoted};
use flyby_film::{Arguments, Casting};
use flyby_formats::horizons;
use flyby_passes::solids::Bump;
use flyby_picture::Color;
use flyby_space::{AU, Appearance, Body, Conic, Ephemeris, Path, craft, j2000_from_ecliptic, plain};
use glam::{DMat3, DVec3};

use super::space::BODY;
use super::surface::named_image;
use crate::Session;
use crate::declare::{Action, Command, Home, Type, number, parameter};

const ELEMENTS: [&str; 6] = ["a", "e", "inclination", "node", "periapsis", "anomaly"];

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("body", Action::Run(body))
            .takes(&[parameter("name", Type::NewName)])
            .option("table", &[parameter("file", Type::File)])
            .option("elements", &ELEMENTS.map(number))
            .option("epoch", &[parameter("date", Type::Date)])
            .option("around", &[BODY])
            .option("au", &[])
            .option("equator", &[])
            .option("radius", &[number("radius")])
            .option("color", &[parameter("color", Type::Color)])
            .option("day", &[number("day").or(24.0)])
            .sets(Home::Definition, |arguments| vec![format!("body {}", plain(arguments.name("name")))])
            .help(
                "Adds a body, by a vector table from JPL Horizons or by orbital elements. They are the semi-major axis in \
                 km or au, the eccentricity, and in degrees the inclination, ascending node, argument of periapsis and \
                 mean anomaly at the epoch. They are about the Sun unless it goes around another body, and on the ecliptic \
                 of J2000 unless on that body's equator. Its day is in hours. Without a radius in km it is a craft.",
            )
            .example("body ceres elements 2.767 0.0796 10.59 80.25 73.3 231.5 au epoch 2025-11-21 radius 470\nshow ceres"),
        Command::new("craft", Action::Run(set_craft))
            .takes(&[BODY])
            .option("star", &[parameter("star", Type::NewName)])
            .option("roll", &[number("roll")])
            .option("target", &[parameter("target", Type::Body)])
            .option("platform", &[number("azimuth"), number("elevation")])
            .option("model", &[parameter("model", Type::Thing)])
            .sets(Home::Layer, |arguments| vec![format!("craft {}", arguments.name("body"))])
            .help(
                "Sets how a craft holds itself in this layer. Its dish stays on Earth, and its roll on a guide star, at first \
                 Canopus. Its scan platform follows a target, at first the planet that looks largest, or takes two angles. \
                 Its model is an object or a file from use, in metres with the dish along y. Its symbols are NAME.roll, \
                 NAME.azimuth and NAME.elevation.",
            )
            .example("show voyager2 on 1981-08-25\ncraft voyager2 star Vega target titan"),
        Command::new("enlarge", Action::Run(enlarge))
            .takes(&[BODY, number("factor")])
            .sets(Home::Layer, |arguments| vec![format!("{}.scale", arguments.name("body"))])
            .help("Draws a body, with its rings, so many times its size in this layer. Its eclipses stay true. The symbol is NAME.scale.")
            .example("show jupiter from earth on 2026-01-10\nfov 0.12\nenlarge io 8"),
        Command::new("dress", Action::Run(dress))
            .takes(&[BODY])
            .option("texture", &[parameter("texture", Type::Thing)])
            .option("bump", &[parameter("bump", Type::Thing)])
            .option("depth", &[number("depth").or(0.002)])
            .sets(Home::Layer, |arguments| vec![format!("dress {}", arguments.name("body"))])
            .help("Gives a body another map or a height map in this layer, as texture and bump would. Longitude 0 is in the middle.")
            .example("show mars\ndress mars bump craters"),
    ]
}

fn conic(session: &mut Session, arguments: &Arguments, centre: Arc<Body>) -> Result<Path> {
    let mut values = [0.0; 6];
    for (value, field) in values.iter_mut().zip(ELEMENTS) {
        *value = session.fixed(&arguments[field])?;
    }
    let [a, e, i_deg, node_deg, arg_peri_deg, anomaly] = values;
    let size = a.abs() * if arguments.get("au").is_some() { AU } else { 1.0 };
    if !(0.0..1e6).contains(&e) || (e - 1.0).abs() < 1e-9 || a < 0.0 && e < 1.0 {
        fail!(at arguments["e"].span, "an eccentricity is from 0 to just under 1, or over 1 for a hyperbola, whose A alone may be negative");
    }
    if centre.gm().1 == 0.0 {
        fail!(at arguments.place("body"), "{} has no mass to go around; choose the Sun, a planet or a moon", centre.name);
    }
    if size > 1e14 || size < if e < 1.0 { centre.radius() / 2.0 } else { 1.0 } {
        let size = show_number(size, 6);
        fail!(at arguments["a"].span, "an orbit of {size} km does not fit {}; count from its centre, in km or with au", centre.name);
    }
    if arguments.get("date").is_none() {
        fail!(at arguments.span.after(), "elements need the date of their mean anomaly; add epoch DATE");
    }
    let epoch_jd_tdb = session.date(arguments)?;
    let mut turn = DMat3::IDENTITY;
    if arguments.get("equator").is_some() {
        // Nodes count from where the equator crosses Earth's, and Earth's own from the equinox.
        let pole = centre.axes(epoch_jd_tdb).z_axis;
        let node = if pole.z > 0.99 { DVec3::X.reject_from(pole) } else { DVec3::Z.cross(pole) }.normalize();
        turn = DMat3::from_cols(node, pole.cross(node), pole) * j2000_from_ecliptic().transpose();
    }
    let a_km = size.copysign(1.0 - e);
    Ok(Path::Conic(centre, Conic { epoch_jd_tdb, a_km, e, i_deg, node_deg, arg_peri_deg, anomaly }, turn))
}

fn table(session: &mut Session, arguments: &Arguments) -> Result<Path> {
    if let Some(field) = ["a", "date", "body", "au", "equator"].into_iter().find_map(|field| arguments.get(field)) {
        fail!(at field.span, "a table has its own centre, dates and units; remove this");
    }
    let (file, place) = (session.file(&arguments["file"])?, &arguments["file"].span);
    session.spend(file.bytes.len() / 256)?;
    let unread =
        |error: flyby_base::Error| error.reworded(|why| format!("{} cannot be read: {why}", quoted(&file.path)));
    let (centre, states) = horizons::read(&file.bytes).map_err(unread).at(place)?;
    let centre = Body::named(&centre).map_err(unread).at(place)?;
    let table = Ephemeris::new(&states, centre.pull());
    if let Some((time, km)) = table.roughest() {
        let day = date::format(time, "%-d %B %Y")?;
        let message = format!(
            "the rows of {} are far apart, so about {day} the body may be {} km off; ask Horizons for shorter steps, with velocities",
            quoted(&file.path),
            show_number(km, 1)
        );
        session.warn(message, place);
    }
    Ok(Path::Table(centre.clone(), table))
}

fn body(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let path = match (arguments.get("file"), arguments.get("a")) {
        (Some(_), _) => table(session, arguments)?,
        (_, Some(_)) => {
            let centre = session.film.body(arguments, "body")?.unwrap_or(Body::named("sun")?).clone();
            conic(session, arguments, centre)?
        }
        _ => fail!(at arguments.span.after(), "a body needs a path; add table FILE, or elements and an epoch"),
    };
    let radius = arguments.get("radius").map(|radius| session.fixed(radius)).transpose()?;
    if radius.is_some_and(|radius| !(1e-6..=1e9).contains(&radius)) {
        fail!(at arguments["radius"].span, "a body's radius is from 1e-6 to 1e9 km; for a craft, leave it out");
    }
    let day = session.fixed(&arguments["day"])?;
    if day.abs() < 1e-6 {
        fail!(at arguments["day"].span, "a day cannot last 0 hours; for no spin, give a large number");
    }
    let color = arguments
        .get("color")
        .map(|color| session.in_shot(0, 0.0, |scope| scope.evaluate(color)?.color().at(&color.span)));
    let color = color.transpose()?.unwrap_or(Color::from_levels([165, 158, 150, 255])).linear(1.0).truncate();
    session.film.bodies.add(arguments.name("name"), path, Appearance { radius, color, day }).at(&arguments["name"].span)
}

fn casting<'a>(session: &'a mut Session, arguments: &Arguments) -> &'a mut Casting {
    session.film.open_layer().cast.entry(arguments.name("body").to_string()).or_default()
}

fn set_craft(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let name = arguments.name("body");
    if !session.film.needed_body(arguments, "body")?.is_craft() {
        fail!(at arguments["body"].span, "{name} is not a craft; name voyager1, voyager2, or a body with no radius");
    }
    let star = arguments.word("star").map(|star| craft::star(star).at(&arguments["star"].span)).transpose()?;
    let target = session.film.body(arguments, "target")?.cloned();
    let own = casting(session, arguments);
    (own.orders.star, own.orders.target, own.model) = (star, target, arguments.get("model").cloned());
    for field in ["roll", "azimuth", "elevation"] {
        session.film.open_layer().settings.remove(&*format!("{name}.{field}"));
    }
    super::set_fields(session, name, arguments);
    Ok(())
}

fn enlarge(session: &mut Session, arguments: &Arguments) -> Result<()> {
    casting(session, arguments);
    session
        .film
        .open_layer()
        .settings
        .insert(format!("{}.scale", arguments.name("body")).into(), arguments["factor"].clone());
    Ok(())
}

fn dress(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let body = session.film.needed_body(arguments, "body")?;
    if body.radius() == 0.0 || body.is_sun() {
        fail!(at arguments["body"].span, "{} has no map; dress a planet or a moon", body.name);
    }
    let image = |field| arguments.get(field).map(|_| named_image(&session.film, arguments, field)).transpose();
    let (map, heights) = (image("texture")?, image("bump")?);
    let depth = session.fixed(&arguments["depth"])?.clamp(-1e3, 1e3) as f32;
    let style = &mut casting(session, arguments).style;
    (style.map, style.bump) = (map, heights.map(|it| it.map(|image| Bump { image, depth, normals: false })));
    Ok(())
}
