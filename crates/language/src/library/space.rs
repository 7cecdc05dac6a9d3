//! The solar system, and questions about it.

use std::sync::Arc;

use flyby_animation::{Formula, date, show_number};
use flyby_base::{Located, Result, Span};
use flyby_film::{Call, Camera, Film, Mode, Optional, Pen, Stage, StepEffect, Viewpoint, Word, orders, time_of};
use flyby_passes::Pass;
use flyby_passes::solids::{Light, LightSource};
use flyby_space::craft::Attitude;
use flyby_space::{Body, Observer, Passing, PlacedBody, Scheduled, events};
use glam::{DAffine3, DMat3, Vec3};

use super::objects::DrawCommand;
use crate::arguments::is_on;
use crate::{Command, Home, Interpreter, QueryAnswer};

const ROUGH: &str = "the orbits are fitted to 1950–2050; outside those years positions are only rough";

pub(crate) fn commands() -> Vec<Command> {
    vec![
        SpaceCommand::declaration(),
        TimeCommand::declaration(),
        LightTimeCommand::declaration(),
        WhereCommand::declaration(),
        NextApproachCommand::declaration(),
        NextEclipseCommand::declaration(),
        BodiesCommand::declaration(),
    ]
}

pub(super) fn body_named<'a>(film: &'a Film, name: Word) -> Result<&'a Arc<Body>> {
    film.bodies.named(name.text)
}

pub(super) fn optional_body<'a>(film: &'a Film, name: Option<Word>) -> Result<Option<&'a Arc<Body>>> {
    name.map(|name| body_named(film, name)).transpose()
}

/// The layer's observer. A flat layer has none, and gets a warning.
pub(super) fn observer<'a>(stage: &mut Stage<'a, '_>, call: &Call) -> Result<Option<Observer<'a>>> {
    let observer = stage.observer()?;
    if observer.is_none() {
        let message =
            format!("this layer has no view, so {} draws nothing; add one like: view from earth at moon", call.command);
        stage.warn(message, &call.span);
    }
    Ok(observer)
}

/// Puts `space` beneath what the layer draws, unless it has one.
pub(super) fn add_space(interpreter: &mut Interpreter, span: &Span) {
    let layer = interpreter.open_layer();
    if !layer.has_space() {
        layer.steps.insert(0, Arc::new(SpaceCommand::declaration().step(Vec::new(), span)));
    }
}

command! {
    pub struct SpaceCommand {
        option "stars" { stars: Number = 1.0 }
        option "exposure" { exposure: Number = 1.0 }
        option "spokes" { spokes: Number = 1.0 }
        option "eclipses" { eclipses: Switch }
        option "ring-shadows" { ring_shadows: Switch }
        with { naming: Naming }
    }
    step("space", space)
        .stays("it is all around; steer the camera to look another way")
        .effect(StepEffect::DrawsSpace)
        .help(
            "Draws the stars, Sun, planets, moons, rings and craft at the layer's time. The numbers multiply the \
             light of the stars, the light on the bodies, and the strength of Saturn's spokes. The switches leave \
             out the shadows that bodies cast on each other, and those between rings and bodies.",
        )
        .example("time 1979-03-04\nview from voyager1 at jupiter\nspace")
}

fn space(stage: &mut Stage, args: SpaceCommand) -> Result<()> {
    let span = &args.call.span;
    if !date::FITTED.contains(&time_of(&mut stage.scope)?) {
        let place = stage.scope.definition("time").map_or(span, |formula| &formula.span);
        stage.warn(ROUGH.into(), place);
    }
    let options = Passing {
        eclipses: stage.shadows && is_on(args.eclipses),
        ring_shadows: stage.shadows && is_on(args.ring_shadows),
        stars: stage.number(args.stars)?.clamp(0.0, 1e6),
        exposure: stage.number(args.exposure)?.clamp(0.0, 1e6) as f32,
        spokes: stage.number(args.spokes)?.clamp(0.0, 1e6),
    };
    let Some(observer) = observer(stage, args.call)? else { return Ok(()) };
    warn_of_station(stage, &observer, span);
    stage.work(20_000, "views of space")?;
    let first = stage.count();
    for scheduled in flyby_space::schedule(&observer, &options)? {
        match scheduled {
            Scheduled::Pass(mut pass) => {
                if let Pass::Planet(planet) = &mut pass {
                    for id in planet.map.iter_mut().chain(planet.bump.iter_mut().map(|bump| &mut bump.image)) {
                        *id = stage.realised(id.clone())?;
                    }
                }
                stage.draw(pass)?;
            }
            Scheduled::Craft { craft, mut lights, surroundings } => {
                if let Some(surroundings) = surroundings {
                    let source = LightSource::Panorama { image: stage.keep(surroundings)?, turn: DMat3::IDENTITY };
                    lights.push(Light::new(source, Vec3::ONE, true));
                }
                draw_craft(stage, span, &observer, &craft, lights)?;
            }
        }
    }
    stage.make_backdrop(first);
    Ok(())
}

/// Warns if the camera is inside a body, or at a time for which a body's path is only a guess.
fn warn_of_station(stage: &mut Stage, observer: &Observer, span: &Span) {
    let station = &observer.sight.station;
    let subject = stage.camera.viewing.as_ref().map(|viewing| viewing.view.subject().clone());
    for message in [&station.anchor].into_iter().chain(&subject).filter_map(|body| body.extrapolated(station.time)) {
        stage.warn(message, span);
    }
    if !observer.is_inside(&station.anchor) && station.offset.length() < station.anchor.radius() * 0.9 {
        let cause = if stage.camera.viewing.is_some() {
            "a view counts in km from its centre"
        } else {
            "with space it counts in km from there; use view instead"
        };
        let body = station.anchor.title().replace("Sun", "the Sun");
        stage.warn(format!("this camera is inside {body}, since {cause}"), span);
    }
}

/// A model is in metres, and an object with two parameters gets the platform's azimuth and elevation.
fn draw_craft(
    stage: &mut Stage,
    span: &Span,
    observer: &Observer,
    craft: &PlacedBody,
    lights: Vec<Light>,
) -> Result<()> {
    let layer = stage.layer;
    let mut orders = orders(layer, &mut stage.scope, &craft.body)?;
    if let Some((Viewpoint::View(Mode::Through { target, .. }), _)) = &layer.viewpoint {
        orders.target = orders.target.or(target.clone());
    }
    let attitude = Attitude::of(&craft.body, &orders, craft.seen.time, observer.sight.station.light_time)?;
    // The picture is the same at any scale, so the camera is put in the model's.
    let turn = observer.sight.camera_from_j2000 * attitude.j2000_from_craft;
    let from_world = DAffine3::from_mat3_translation(turn, craft.pose.translation * (1000.0 / craft.scale));
    let camera = Camera { lens: observer.lens, from_world, distance: from_world.translation.length(), viewing: None };

    let model = layer.cast.get(&craft.body.name).and_then(|casting| casting.model.clone());
    let model = model.unwrap_or_else(|| Formula::constant("voyager", span));
    let parameters = model.word().and_then(|name| stage.film.thing(name)).map_or(0, |thing| thing.parameters().len());
    let angles = [attitude.azimuth, attitude.elevation].map(|angle| Formula::constant(angle, &model.span));
    let values = [model.clone()].into_iter().chain(angles.into_iter().take(parameters));
    let drawing = Arc::new(DrawCommand::declaration().step(values.collect(), &model.span));
    let first = stage.count();
    stage.apart(camera, lights, Pen::default(), |stage| stage.nested(&[drawing]))?;
    stage.set_unit(first, craft.scale / 1000.0);
    Ok(())
}

command! {
    struct TimeCommand {
        takes { date: Date }
    }
    run("time", time)
        .sets(Home::Layer, |_| vec!["time".into()])
        .help(
            "Sets the layer's time: a date in UTC, or a Julian date in TDB. It is noon on 1 January 2000 until set, \
             and is the symbol time.",
        )
        .example(
            "key t 0 1981-08-25T16:00\nkey t 239 1981-08-25T23:00 linear\ntime t\nview from voyager2 at saturn\nspace",
        )
}

fn time(interpreter: &mut Interpreter, args: TimeCommand) -> Result<()> {
    interpreter.set_in_layer("time", &args.date);
    Ok(())
}

command! {
    struct LightTimeCommand {
        takes { state: Switch }
    }
    run("light-time", light_time)
        .sets(Home::Layer, |_| vec!["layer light-time".into()])
        .help("Sets whether each body is drawn as it was when its light left it. It is on until set.")
        .example("show jupiter from earth on 2026-01-10\nlight-time off")
}

fn light_time(interpreter: &mut Interpreter, args: LightTimeCommand) -> Result<()> {
    interpreter.open_layer().no_light_time = !args.state.value;
    Ok(())
}

/// The time that a query asks about, with a warning if the answer for these bodies will be rough.
fn asked_time(interpreter: &mut Interpreter, date: Optional, bodies: &[Word]) -> Result<f64> {
    if let Some(date) = date.formula {
        date.mentions(&mut interpreter.queried);
    }
    let time = interpreter.date(date)?;
    if !date::FITTED.contains(&time) {
        interpreter.warn(ROUGH.into(), date.place());
    }
    for name in bodies {
        if let Some(message) = body_named(&interpreter.film, *name)?.extrapolated(time) {
            interpreter.warn(message, &name.span);
        }
    }
    Ok(time)
}

command! {
    struct WhereCommand {
        takes { body: Body }
        needs "from" { from: Body }
        option "on" { date: Date }
    }
    query("where", position)
        .help(
            "Prints x, y and z of a body from another: km, J2000 equatorial, without light time. Without on, it uses \
             the time at the playhead.",
        )
        .example("where voyager2 from saturn on 1981-08-26T03:24")
}

fn position(interpreter: &mut Interpreter, args: WhereCommand) -> Result<QueryAnswer> {
    let time = asked_time(interpreter, args.date, &[args.body, args.from])?;
    let locate = |name: Word| body_named(&interpreter.film, name)?.position(time).at(&name.span);
    Ok(QueryAnswer::Point(((locate(args.body)? - locate(args.from)?) * 1e3).round() / 1e3))
}

/// A search costs as much as this many commands.
const SEARCH_COST: usize = 2000;

fn rounded(number: f64, digits: usize) -> QueryAnswer {
    QueryAnswer::number(show_number(number, digits).parse().unwrap_or(number))
}

command! {
    struct NextApproachCommand {
        takes { body: Body }
        needs "to" { to: Body }
        option "after" { date: Date }
    }
    query("next-approach", next_approach)
        .help(
            "Prints when two bodies next come closest, and the km between their centres. For a craft it is the \
             closest pass of the next 20 years. Without after, it searches from the time at the playhead.",
        )
        .example("next-approach voyager2 to saturn after 1981-01-01")
}

fn next_approach(interpreter: &mut Interpreter, args: NextApproachCommand) -> Result<QueryAnswer> {
    interpreter.spend(SEARCH_COST)?;
    let after = asked_time(interpreter, args.date, &[args.body, args.to])?;
    let film = &interpreter.film;
    let (time, distance) = events::closest_approach(body_named(film, args.body)?, body_named(film, args.to)?, after)?;
    Ok(QueryAnswer::List(vec![QueryAnswer::text(&date::show(time)), rounded(distance, 8)]))
}

command! {
    struct NextEclipseCommand {
        takes { body: Body }
        needs "by" { by: Body }
        option "after" { date: Date }
    }
    query("next-eclipse", next_eclipse)
        .help(
            "Prints when one body's shadow next lies deepest on another, its kind (such as total, annular, hybrid or \
             partial), and a latitude and longitude: of the shadow, or of the place on the planet that has the \
             eclipsed moon overhead. A solar eclipse is of earth by moon, and a lunar one of moon by earth.",
        )
        .example("next-eclipse earth by moon after 2017-06-01")
}

fn next_eclipse(interpreter: &mut Interpreter, args: NextEclipseCommand) -> Result<QueryAnswer> {
    interpreter.spend(SEARCH_COST)?;
    let after = asked_time(interpreter, args.date, &[args.body])?;
    let film = &interpreter.film;
    let found = events::eclipse(body_named(film, args.body)?, body_named(film, args.by)?, after)?;
    Ok(QueryAnswer::List(vec![
        QueryAnswer::text(&date::show(found.time)),
        QueryAnswer::Name(found.kind.into()),
        rounded(found.latitude, 4),
        rounded(found.longitude, 5),
    ]))
}

command! {
    struct BodiesCommand {}
    query("bodies", bodies)
        .help(
            "Prints the names of the bodies. emb is the centre of mass of Earth and Moon, and ssb that of the solar \
             system.",
        )
        .example("bodies")
}

fn bodies(interpreter: &mut Interpreter, _: BodiesCommand) -> Result<QueryAnswer> {
    Ok(QueryAnswer::List(
        interpreter.film.bodies.all().map(|body| QueryAnswer::Name(body.name.as_str().into())).collect(),
    ))
}
