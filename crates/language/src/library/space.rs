//! The solar system, and questions about it.

use std::sync::Arc;

use flyby_animation::{Formula, Value, date, show_number};
use flyby_base::{Located, Result, Span};
use flyby_film::{Arguments, Camera, Mode, Pen, Stage, Step, Viewpoint, orders, time_of};
use flyby_passes::solids::Light;
use flyby_space::craft::Attitude;
use flyby_space::{Body, Observer, Passing, Placed, Scheduled, events};
use glam::{DAffine3, DMat3};

use super::objects::draw_thing;
use crate::declare::{Action, Command, Home, Parameter, SWITCH, Type, number, parameter};
use crate::{Answer, Session};

const ROUGH: &str = "the orbits are fitted to 1950–2050; outside those years positions are only rough";
pub(super) const BODY: Parameter = parameter("body", Type::Body);
pub(super) const FROM: Parameter = parameter("from", Type::Body);
pub(super) const DATE: Parameter = parameter("date", Type::Date);
const LEVELS: [Parameter; 3] = [number("stars").or(1.0), number("exposure").or(1.0), number("spokes").or(1.0)];

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("space", Action::Step(draw_space))
            .option("stars", &LEVELS[..1])
            .option("exposure", &LEVELS[1..2])
            .option("spokes", &LEVELS[2..])
            .option("eclipses", &[parameter("eclipses", SWITCH)])
            .option("ring-shadows", &[parameter("ring-shadows", SWITCH)])
            .nameable()
            .help(
                "Draws the stars, Sun, planets, moons, rings and craft at the layer's time. The numbers multiply the \
                 light of the stars, the light on the bodies, and the strength of Saturn's spokes. The switches leave \
                 out the shadows that bodies cast on each other, and those between rings and bodies.",
            )
            .example("time 1979-03-04\nview from voyager1 at jupiter\nspace"),
        Command::new("time", Action::Run(time))
            .takes(&[DATE])
            .sets(Home::Layer, |_| vec!["time".into()])
            .help(
                "Sets the layer's time: a date in UTC, or a Julian date in TDB. It is noon on 1 January 2000 until \
                 set, and is the symbol time.",
            )
            .example("key t 0 1981-08-25T16:00\nkey t 239 1981-08-25T23:00 linear\ntime t\nview from voyager2 at saturn\nspace"),
        Command::new("light-time", Action::Run(light_time))
            .takes(&[parameter("state", SWITCH)])
            .sets(Home::Layer, |_| vec!["layer light-time".into()])
            .help("Sets whether each body is drawn as it was when its light left it. It is on until set.")
            .example("show jupiter from earth on 2026-01-10\nlight-time off"),
        Command::new("where", Action::Query(position))
            .takes(&[BODY])
            .needs("from", &[FROM])
            .option("on", &[DATE])
            .help(
                "Prints x, y and z of a body from another: km, J2000 equatorial, without light time. Without on, it \
                 uses the time at the playhead.",
            )
            .example("where voyager2 from saturn on 1981-08-26T03:24"),
        Command::new("next-approach", Action::Query(next_approach))
            .takes(&[BODY])
            .needs("to", &[parameter("to", Type::Body)])
            .option("after", &[DATE])
            .help(
                "Prints when two bodies next come closest, and the km between their centres. For a craft it is the \
                 closest pass of the next 20 years. Without after, it searches from the time at the playhead.",
            )
            .example("next-approach voyager2 to saturn after 1981-01-01"),
        Command::new("next-eclipse", Action::Query(next_eclipse))
            .takes(&[BODY])
            .needs("by", &[parameter("by", Type::Body)])
            .option("after", &[DATE])
            .help(
                "Prints when one body's shadow next lies deepest on another, its kind (such as total, annular, hybrid or partial), and a latitude and longitude: \
                 of the shadow, or of the place on the planet that has the eclipsed moon overhead. A solar eclipse is of earth by moon, and a lunar one of moon by earth.",
            )
            .example("next-eclipse earth by moon after 2017-06-01"),
        Command::new("bodies", Action::Query(bodies))
            .help("Prints the names of the bodies. emb is the centre of mass of Earth and Moon, and ssb that of the solar system.")
            .example("bodies"),
    ]
}

pub(super) fn time(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().settings.extend(arguments.get("date").map(|date| ("time".into(), date.clone())));
    Ok(())
}

fn light_time(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().no_light_time = arguments.is_off("state");
    Ok(())
}

/// Puts `space` beneath what the layer draws, unless it has one.
pub(super) fn add_space(session: &mut Session, span: &Span) {
    let layer = session.film.open_layer();
    if !layer.has("space") {
        let fields = LEVELS.map(|level| (level.field, Formula::constant(1.0, span))).into();
        let arguments = Arguments { fields, span: span.clone() };
        layer.steps.insert(0, Arc::new(Step { command: "space", arguments, body: Vec::new(), apply: draw_space }));
    }
}

/// Warns, and gives nothing, in a flat layer.
pub(super) fn observer<'a>(stage: &mut Stage<'a, '_>, step: &Step) -> Result<Option<Observer<'a>>> {
    let observer = stage.observer()?;
    if observer.is_none() {
        let message =
            format!("this layer has no view, so {} draws nothing; add one like: view from earth at moon", step.command);
        stage.warn(message, &step.arguments.span);
    }
    Ok(observer)
}

fn draw_space(stage: &mut Stage, step: &Step) -> Result<()> {
    if !date::FITTED.contains(&time_of(&mut stage.scope)?) {
        let place = stage.scope.definition("time").map_or(&step.arguments.span, |formula| &formula.span);
        stage.warn(ROUGH.into(), place);
    }
    let [stars, exposure, spokes] = LEVELS.map(|level| stage.number(step, level.field).map(|it| it.clamp(0.0, 1e6)));
    let [eclipses, ring_shadows] =
        ["eclipses", "ring-shadows"].map(|field| stage.shadows && !step.arguments.is_off(field));
    let options = Passing { eclipses, ring_shadows, stars: stars?, exposure: exposure? as f32, spokes: spokes? };
    let Some(observer) = observer(stage, step)? else { return Ok(()) };

    let station = &observer.sight.station;
    let subject = stage.camera.viewing.as_ref().map(|viewing| viewing.view.subject().clone());
    for message in [&station.anchor].into_iter().chain(&subject).filter_map(|body| body.extrapolated(station.time)) {
        stage.warn(message, &step.arguments.span);
    }
    if !observer.is_inside(&station.anchor) && station.offset.length() < station.anchor.radius() * 0.9 {
        let advice = if stage.camera.viewing.is_some() {
            "a view counts in km from its centre"
        } else {
            "with space it counts in km from there; use view instead"
        };
        stage.warn(
            format!("this camera is inside {}, since {advice}", station.anchor.title().replace("Sun", "the Sun")),
            &step.arguments.span,
        );
    }
    stage.work(20_000, "views of space")?;
    let first = stage.count();
    flyby_space::schedule(&observer, &options)?.into_iter().try_for_each(|scheduled| match scheduled {
        Scheduled::Pass(mut pass) => {
            if let flyby_passes::Pass::Planet(planet) = &mut pass {
                for id in planet.map.iter_mut().chain(planet.bump.iter_mut().map(|bump| &mut bump.image)) {
                    *id = stage.realised(id.clone())?;
                }
            }
            stage.draw(pass)
        }
        Scheduled::Craft(craft, lights) => draw_craft(stage, step, &observer, &craft, lights),
    })?;
    stage.make_backdrop(first);
    Ok(())
}

/// A model is in metres, and an object with two parameters gets the platform's azimuth and elevation.
fn draw_craft(stage: &mut Stage, step: &Step, observer: &Observer, craft: &Placed, lights: Vec<Light>) -> Result<()> {
    let (body, layer) = (&craft.body, stage.layer);
    let mut orders = orders(layer, &mut stage.scope, body)?;
    if let Some((Viewpoint::View(Mode::Through { target, .. }), _)) = &layer.viewpoint {
        orders.target = orders.target.or(target.clone());
    }
    let attitude = Attitude::of(body, &orders, craft.seen.time, observer.sight.station.light_time)?;
    // The picture is the same at any scale, so the camera is put in the model's.
    let turn: DMat3 = observer.sight.camera_from_j2000 * attitude.j2000_from_craft;
    let from_world = DAffine3::from_mat3_translation(turn, craft.pose.translation * (1000.0 / craft.scale));
    let camera = Camera { lens: observer.lens, from_world, distance: from_world.translation.length(), viewing: None };

    let name = layer.cast.get(&body.name).and_then(|it| it.model.clone());
    let name = name.unwrap_or_else(|| Formula::constant("voyager", &step.arguments.span));
    let takes = name.word().and_then(|name| stage.film.thing(name)).map_or(0, |thing| thing.parameters().len());
    let values = [attitude.azimuth, attitude.elevation].map(|angle| ("value", Formula::constant(angle, &name.span)));
    let arguments = Arguments {
        span: name.span.clone(),
        fields: [("name", name)].into_iter().chain(values.into_iter().take(takes)).collect(),
    };
    let drawing = Arc::new(Step { command: "draw", arguments, body: Vec::new(), apply: draw_thing });
    let first = stage.count();
    stage.apart(camera, lights, Pen::default(), |stage| stage.nested(&[drawing]))?;
    stage.set_unit(first, craft.scale / 1000.0);
    Ok(())
}

impl Session {
    /// The parameter `date` at the playhead, or else the time there.
    pub fn date(&mut self, arguments: &Arguments) -> Result<f64> {
        self.at_frame(self.playhead, |scope| match arguments.get("date") {
            Some(given) => scope.number(given).and_then(date::checked).at(&given.span),
            None => time_of(scope),
        })
    }

    /// The same for a query, with a warning if the answer will be rough.
    fn asked_date(&mut self, arguments: &Arguments) -> Result<f64> {
        arguments.all("date").for_each(|date| date.mentions(&mut self.queried));
        let time = self.date(arguments)?;
        if !date::FITTED.contains(&time) {
            self.warn(ROUGH.into(), arguments.place("date"));
        }
        for field in ["body", "from", "to"] {
            if let Some(message) = self.film.body(arguments, field)?.and_then(|body| body.extrapolated(time)) {
                self.warn(message, arguments.place(field));
            }
        }
        Ok(time)
    }

    /// Two bodies, for a search that costs as much as many commands.
    fn searched(&mut self, arguments: &Arguments, other: &str) -> Result<(Arc<Body>, Arc<Body>, f64)> {
        self.spend(2000)?;
        let after = self.asked_date(arguments)?;
        Ok((self.film.needed_body(arguments, "body")?.clone(), self.film.needed_body(arguments, other)?.clone(), after))
    }
}

fn bodies(session: &mut Session, _: &Arguments) -> Result<Answer> {
    Ok(Answer::List(session.film.bodies.all().map(|body| Answer::Name(body.name.as_str().into())).collect()))
}

fn position(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let time = session.asked_date(arguments)?;
    let locate = |field: &str| session.film.needed_body(arguments, field)?.position(time).at(&arguments[field].span);
    Ok(Answer::Point(((locate("body")? - locate("from")?) * 1e3).round() / 1e3))
}

fn moment(time: f64) -> Answer {
    Answer::Value(date::show(time).as_str().into())
}

fn rounded(number: f64, digits: usize) -> Answer {
    Answer::Value(Value::Number(show_number(number, digits).parse().unwrap_or(number)))
}

fn next_approach(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let (body, other, after) = session.searched(arguments, "to")?;
    let (time, distance) = events::closest_approach(&body, &other, after)?;
    Ok(Answer::List(vec![moment(time), rounded(distance, 8)]))
}

fn next_eclipse(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let (on, by, after) = session.searched(arguments, "by")?;
    let found = events::eclipse(&on, &by, after)?;
    Ok(Answer::List(vec![
        moment(found.time),
        Answer::Name(found.kind.into()),
        rounded(found.latitude, 4),
        rounded(found.longitude, 5),
    ]))
}
