//! Where the solar system is seen from.

use flyby_base::{Result, fail, limits};
use flyby_film::{Arguments, Film, Mode, Pending, Viewing, Viewpoint};
use flyby_passes::{FLAT_HEIGHT, Lens};
use flyby_space::craft;
use flyby_space::view::{Gaze, Stand, View};
use glam::{DVec2, DVec3};

use super::space::{BODY, DATE, FROM, add_space, time};
use crate::declare::{Action, Command, Home, Type, number, parameter};
use crate::{Answer, Session};

/// The parameters of `same-view` and `reframe`.
pub(super) fn switching(command: Command) -> Command {
    let modes = Type::Choice(&["centre", "offset", "distance", "surface"]);
    command.takes(&[parameter("mode", modes)]).option("from", &[FROM]).option("at", &[BODY])
}

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("show", Action::Run(show))
            .takes(&[BODY])
            .option("from", &[FROM])
            .option("on", &[DATE])
            .sets(Home::Layer, |_| vec!["layer viewpoint".into(), "fov".into(), "time".into()])
            .help(
                "Shows a body: sets the time, the view and a field of view that frames it, and adds space if the \
                 layer lacks it. Without from it picks a sunlit side; without on it keeps the date. In a script, the body \
                 stays framed as time runs, until a fov follows; the console writes a fixed fov.",
            )
            .example("show saturn from mimas on \"Aug 28 1981\""),
        Command::new("view", Action::Run(view))
            .option("from", &[FROM])
            .option("offset", &[number("offset-x"), number("offset-y"), number("offset-z")])
            .option("distance", &[number("distance")])
            .option("hold", &[number("hold-x").or(0.0), number("hold-y").or(0.0)])
            .option("surface", &[number("latitude"), number("longitude")])
            .option("altitude", &[number("altitude").or(0.0)])
            .option("through", &[parameter("through", Type::Choice(&["wide", "narrow"]))])
            .option("side", &[number("side-azimuth"), number("side-elevation")])
            .option("at", &[BODY])
            .option("aim", &[number("aim-x").or(0.0), number("aim-y").or(0.0)])
            .option("along", &[number("along-x"), number("along-y"), number("along-z")])
            .option("facing", &[number("azimuth"), number("elevation")])
            .option("tilt", &[number("tilt").or(0.0)])
            .sets(Home::Layer, |_| vec!["layer viewpoint".into()])
            .help(
                "Looks at the solar system from a body. The camera stands at its centre; or at an offset in km on J2000 \
                 axes; or at a distance, with the body held at a point of the screen; or on its surface; or it looks \
                 through a craft's camera. It looks at a body, which aim moves on the screen; or along a direction; or, \
                 on a surface, facing a bearing and a height. Without from it stands on a side of the body that it looks \
                 at: degrees east of noon, and north. Tilt turns the picture anticlockwise. Its symbols are \
                 view.distance, view.aim-x, view.latitude and so on.",
            )
            .example("time 1981-08-25T20:00\nview from voyager2 distance 0.03 hold -400 -200 at saturn aim 200 100\nspace"),
        switching(Command::new("same-view", Action::Query(same_view)))
            .option("frame", &[number("frame")])
            .help(
                "Gives the words of a view that has the present picture in another mode: centre, offset, distance or \
                 surface. It is from the same body unless one is named. Without at, it looks along a direction or faces \
                 one. The picture is that at the playhead, or at a frame of the film.",
            )
            .example(
                "shot far 24\n  show jupiter from io on 1979-03-05\n  fov 30\nshot near 24\n  time 1979-03-05\n  fov 30\n  \
                 (apply view (same-view 'distance 'from 'jupiter 'frame 23))\n  space",
            ),
    ]
}

/// What `same-view` and `reframe` are asked for, as words of `view`; and the field of view.
pub fn switched(
    film: &Film,
    arguments: &Arguments,
    frame: u32,
    layer: usize,
    pending: &[Pending],
) -> Result<(Answer, f64)> {
    let shot = film.shot_at(frame);
    let layers = &film.shots()[shot].layers;
    let has_view = |index: &usize| {
        matches!(layers.get(*index).and_then(|it| it.viewpoint.as_ref()), Some((Viewpoint::View(_), _)))
    };
    let camera =
        [layer].into_iter().chain(0..layers.len()).find(has_view).map(|it| film.camera(shot, it, frame, pending));
    let Some(Viewing { view, sight, fov, .. }) = camera.transpose()?.and_then(|it| it.viewing) else {
        fail!("frame {frame} has no view of the solar system to keep; add one, such as show saturn");
    };
    let stand = match &**arguments.name("mode") {
        "centre" => Stand::Centre,
        "offset" => Stand::Offset(DVec3::ZERO),
        "distance" => Stand::Distance { km: 0.0, hold: DVec2::ZERO },
        _ => Stand::Surface { latitude: 0.0, longitude: 0.0, altitude: 0.0 },
    };
    let gaze = match (film.body(arguments, "body")?, stand) {
        (Some(body), _) => Gaze::At(body.clone(), DVec2::ZERO),
        (None, Stand::Surface { .. }) => Gaze::Facing { azimuth: 0.0, elevation: 0.0 },
        (None, _) => Gaze::Along(DVec3::ZERO),
    };
    let wanted = View { from: film.body(arguments, "from")?.unwrap_or(&view.from).clone(), stand, gaze, tilt: 0.0 };
    check_pair(&wanted)?;
    let mut words = Vec::new();
    for clause in wanted.matching(&sight, Lens::Fov(fov).focal(FLAT_HEIGHT), &film.bodies)?.clauses() {
        if !["aim", "hold", "tilt", "altitude"].contains(&clause.word) || clause.numbers.iter().any(|it| it.1 != 0.0) {
            words.extend([clause.word].into_iter().chain(clause.body.as_deref()).map(|word| Answer::Name(word.into())));
            words.extend(clause.numbers.iter().map(|(_, number)| Answer::Value((*number).into())));
        }
    }
    Ok((Answer::List(words), fov))
}

fn check_pair(view: &View) -> Result<()> {
    if matches!(&view.gaze, Gaze::At(body, _) if *body == view.from) && !matches!(view.stand, Stand::Offset(_)) {
        let advice = if let Stand::Surface { .. } = view.stand {
            "to look down, write facing 0 -90"
        } else {
            "leave out at, or use an offset"
        };
        fail!("in this mode {} cannot be seen from itself; {advice}", view.from.name);
    }
    Ok(())
}

fn mode(film: &Film, arguments: &Arguments) -> Result<Mode> {
    let given = |field: &str| arguments.get(field).filter(|it| it.span.start < it.span.end);
    let only_one = |clauses: &[(&'static str, &str)]| {
        let mut present = clauses.iter().filter(|(_, field)| given(field).is_some());
        match (present.next(), present.next()) {
            (Some((one, _)), Some((other, field))) => {
                fail!(at arguments[*field].span, "a view has {one} or {other}, not both; remove one")
            }
            (first, _) => Ok(first.map(|(word, _)| *word)),
        }
    };
    let stand =
        only_one(&[("offset", "offset-x"), ("distance", "distance"), ("surface", "latitude"), ("through", "through")])?;
    let gaze = only_one(&[("at", "body"), ("along", "along-x"), ("facing", "azimuth")])?;
    let (from, at) = (film.body(arguments, "from")?, film.body(arguments, "body")?);
    let Some(body) = from.or(at).cloned() else {
        fail!(at arguments.span.after(), "view needs a body; write one like view from earth at moon");
    };
    let is_beside = matches!(stand, None | Some("distance"))
        && (from.is_none() || stand.is_some() && (gaze.is_none() || from == at));
    let needs = [
        (
            "hold-x",
            "hold",
            stand == Some("distance") && !is_beside,
            "from BODY, distance, and at another body or along",
        ),
        ("altitude", "altitude", stand == Some("surface"), "surface"),
        ("azimuth", "facing", stand == Some("surface"), "surface"),
        ("side-azimuth", "side", is_beside, "at BODY and no from"),
        (
            "aim-x",
            "aim",
            (is_beside || gaze == Some("at") || gaze.is_none() && stand == Some("offset")) && stand != Some("through"),
            "at BODY, and not through",
        ),
        ("along-x", "along", stand != Some("through"), "a view that is not through a craft's camera"),
        ("tilt", "tilt", stand != Some("through"), "a view that is not through a craft's camera"),
    ];
    if let Some((field, word, _, wanted)) = needs.iter().find(|(field, _, fits, _)| !fits && given(field).is_some()) {
        fail!(at arguments[*field].span, "{word} goes with {wanted}; change the view, or remove it");
    }
    if is_beside {
        return Ok(Mode::Beside { body, framed: false });
    }
    let stand = match stand {
        Some("through") if !body.is_craft() || from == at => {
            fail!("through needs a craft; write view from voyager2 through wide at saturn")
        }
        Some("through") => {
            let fov = if &**arguments.name("through") == "wide" { craft::WIDE } else { craft::NARROW };
            return Ok(Mode::Through { craft: body, target: at.cloned(), fov });
        }
        Some("offset") => Stand::Offset(DVec3::ZERO),
        Some("distance") => Stand::Distance { km: 0.0, hold: DVec2::ZERO },
        Some(_) => Stand::Surface { latitude: 0.0, longitude: 0.0, altitude: 0.0 },
        None => Stand::Centre,
    };
    let gaze = match (gaze, stand) {
        (Some("along"), _) => Gaze::Along(DVec3::ZERO),
        (Some("facing"), _) | (None, Stand::Surface { .. }) => Gaze::Facing { azimuth: 0.0, elevation: 0.0 },
        (None, Stand::Centre) => fail!(at arguments.span.after(), "view needs \"at BODY\" or \"along X Y Z\" here"),
        _ => Gaze::At(at.unwrap_or(&body).clone(), DVec2::ZERO),
    };
    let view = View { from: body, stand, gaze, tilt: 0.0 };
    check_pair(&view).map(|()| Mode::Solved { view, framed: false })
}

fn set_mode(session: &mut Session, mode: Mode, arguments: &Arguments) {
    let layer = session.film.open_layer();
    layer.viewpoint = Some((Viewpoint::View(mode), arguments.span.clone()));
    layer.settings.retain(|name, _| !name.starts_with("view."));
}

fn view(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let mode = mode(&session.film, arguments)?;
    // A default that the mode does not read would be a knob that does nothing.
    let unused = |field: &str| match &mode {
        Mode::Through { .. } => true,
        Mode::Beside { .. } => field.starts_with("hold") || field == "altitude",
        Mode::Solved { view, .. } => !view.clauses().iter().flat_map(|it| &it.numbers).any(|it| it.0 == field),
    };
    let mut own = arguments.clone();
    own.fields.retain(|(field, _)| !unused(field));
    set_mode(session, mode, arguments);
    super::set_fields(session, "view", &own);
    Ok(())
}

fn show(session: &mut Session, arguments: &Arguments) -> Result<()> {
    set_mode(session, session.film.shown(arguments)?, arguments);
    time(session, arguments)?;
    session.film.open_shot().symbols.sets.remove("fov");
    session.film.open_layer().settings.remove("fov");
    add_space(session, &arguments.span);
    Ok(())
}

fn same_view(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let frame =
        arguments.get("frame").map(|frame| session.whole(frame, "a frame", 0..=limits::FRAMES - 1)).transpose()?;
    Ok(switched(&session.film, arguments, frame.unwrap_or(session.playhead), session.film.cursor.layer, &[])?.0)
}
