//! The solar system.

use std::sync::Arc;

use crate::anim::{Formula, date};
use crate::command::declare::{Action, Command, Home, Parameter, Type, number, parameter};
use crate::command::{Answer, Session};
use crate::film::{Arguments, Stage, Step, Viewpoint, time_of};
use crate::render::Lens;
use crate::source::{Error, Located, Result, fail};
use crate::space::{self, Body, Observer};

const ROUGH: &str = "the orbits are fitted to 1950–2050; outside those years positions are only rough";
const FROM: Parameter = parameter("from", Type::Body);
const DATE: Parameter = parameter("date", Type::Date);

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("show", Action::Run(show))
            .takes(&[parameter("body", Type::Body)])
            .option("from", &[FROM])
            .option("on", &[DATE])
            .sets(Home::Layer, |_| vec!["layer viewpoint".into(), "fov".into(), "time".into()])
            .help(
                "Shows a body: sets the time, the view and a field of view that frames it, and adds space if the \
                 layer lacks it. Without from it picks a sunlit side; without on it keeps the date. In a script, the body \
                 stays framed as time runs, until a fov follows; the console writes a fixed fov.",
            )
            .example("show saturn from mimas on \"Aug 28 1981\""),
        Command::new("space", Action::Step(draw_space))
            .option("stars", &[number("stars").or(1.0)])
            .nameable()
            .help("Draws the stars, Sun, planets, moons and rings at the layer's time. The stars can be brightened or dimmed.")
            .example("time 1979-03-04\nview from voyager1 at jupiter\nspace"),
        Command::new("time", Action::Run(time))
            .takes(&[DATE])
            .sets(Home::Layer, |_| vec!["time".into()])
            .help(
                "Sets the layer's time: a date in UTC, or a Julian date in TDB. It is noon on 1 January 2000 until \
                 set, and is the symbol time.",
            )
            .example("key t 0 1981-08-25T16:00\nkey t 239 1981-08-25T23:00 linear\ntime t\nview from voyager2 at saturn\nspace"),
        Command::new("view", Action::Run(view))
            .option("from", &[FROM])
            .needs("at", &[parameter("body", Type::Body)])
            .option("aim", &[number("aim-x").or(0.0), number("aim-y").or(0.0)])
            .option("tilt", &[number("tilt").or(0.0)])
            .sets(Home::Layer, |_| vec!["layer viewpoint".into()])
            .help(
                "Looks from the centre of one body at another, whose north is up. Without from it picks a sunlit side. \
                 With aim the body sits at that point of the screen, and tilt turns the picture anticlockwise. Its \
                 symbols are view.aim-x, view.aim-y and view.tilt.",
            )
            .example("time 1981-08-25T20:00\nview from voyager2 at saturn aim 200 0 tilt 15\nspace"),
        Command::new("where", Action::Query(position))
            .takes(&[parameter("body", Type::Body)])
            .needs("from", &[FROM])
            .option("on", &[DATE])
            .help(
                "Prints x, y and z of a body from another: km, J2000 equatorial, without light time. Without on, it \
                 uses the time at the playhead.",
            )
            .example("where voyager2 from saturn on 1981-08-26T03:24"),
        Command::new("bodies", Action::Query(bodies))
            .help("Prints the names of the bodies. emb is the centre of mass of Earth and Moon.")
            .example("bodies"),
    ]
}

/// What a `show` or a `view` looks at, and from where.
pub(crate) struct Shown {
    pub from: Option<&'static Body>,
    pub at: &'static Body,
}

impl Shown {
    pub fn of(arguments: &Arguments) -> Result<Self> {
        let from = arguments.word("from").map(|name| Body::named(name)).transpose()?;
        let at = Body::named(arguments.name("body"))?;
        if from.is_some_and(|from| std::ptr::eq(from, at)) {
            fail!(at arguments["from"].span, "{} cannot be seen from itself; choose another body", at.name);
        }
        Ok(Self { from, at })
    }

    fn set(self, session: &mut Session, arguments: &Arguments, framed: bool) {
        let layer = session.film.open_layer();
        layer.viewpoint = Some((Viewpoint::View { from: self.from, at: self.at, framed }, arguments.span.clone()));
        layer.settings.retain(|name, _| !name.starts_with("view."));
    }
}

fn view(session: &mut Session, arguments: &Arguments) -> Result<()> {
    Shown::of(arguments)?.set(session, arguments, false);
    super::set_fields(session, "view", arguments);
    Ok(())
}

fn time(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().settings.extend(arguments.get("date").map(|date| ("time".into(), date.clone())));
    Ok(())
}

fn show(session: &mut Session, arguments: &Arguments) -> Result<()> {
    Shown::of(arguments)?.set(session, arguments, true);
    time(session, arguments)?;
    session.film.open_shot().symbols.sets.remove("fov");
    let layer = session.film.open_layer();
    layer.settings.remove("fov");
    if !layer.has("space") {
        let fields = vec![("stars", Formula::constant(1.0, &arguments.span))];
        let arguments = Arguments { fields, span: arguments.span.clone() };
        layer.steps.insert(0, Arc::new(Step { command: "space", arguments, body: Vec::new(), apply: draw_space }));
    }
    Ok(())
}

fn draw_space(stage: &mut Stage, step: &Step) -> Result<()> {
    let time = time_of(&mut stage.scope)?;
    if !date::FITTED.contains(&time) {
        let place = stage.scope.definition("time").map_or(&step.arguments.span, |formula| &formula.span);
        stage.warn(ROUGH.into(), place);
    }
    let star_brightness = stage.number(step, "stars")?.clamp(0.0, 1e6);
    let (aspect, camera) = (stage.film.aspect(), &stage.camera);
    let observer = if camera.lens == Lens::Flat {
        stage.warn(
            "this layer has no view, so space is empty; add one like: view from earth at moon".into(),
            &step.arguments.span,
        );
        return Ok(());
    } else {
        let (position, camera_from_j2000, lens, inside) = (camera.position(), camera.sky(), camera.lens, camera.inside);
        Observer { position, camera_from_j2000, lens, aspect, inside, shadows: stage.shadows, star_brightness }
    };
    if observer.inside.is_none() && observer.position.length() < Body::named("sun")?.radius() {
        let message = "this camera is inside the Sun, since with space it counts in km from there; use view instead";
        stage.warn(message.into(), &step.arguments.span);
    }
    space::schedule(&observer, time)?.into_iter().try_for_each(|pass| stage.draw(pass))
}

impl Session {
    /// The parameter `date` at the playhead, or else the time there.
    pub fn date(&mut self, arguments: &Arguments) -> Result<f64> {
        self.at_frame(self.playhead, |scope| match arguments.get("date") {
            Some(given) => scope.number(given).and_then(date::checked).at(&given.span),
            None => time_of(scope),
        })
    }
}

fn bodies(_: &mut Session, _: &Arguments) -> Result<Answer> {
    Ok(Answer::List(Body::all().iter().map(|body| Answer::Name(body.name.as_str().into())).collect()))
}

fn position(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    arguments.all("date").for_each(|date| date.mentions(&mut session.queried));
    let time = session.date(arguments)?;
    let locate = |field: &str| Body::named(arguments.name(field))?.position(time).at(&arguments[field].span);
    let offset = locate("body")? - locate("from")?;
    if !date::FITTED.contains(&time) && session.warnings.iter().all(|it| it.message() != ROUGH) {
        session.warnings.push(Error::new(ROUGH).at(arguments.place("date")));
    }
    Ok(Answer::Point((offset * 1e3).round() / 1e3))
}
