//! Named drawings, and what can be asked of them.

use std::sync::Arc;

use flyby_animation::{Value, show_number};
use flyby_base::{Located, Result, fail, quoted};
use flyby_drawing::{Bucket, Cel, Drawing, Paint, Stroke, line, refill, reshape};
use flyby_film::{Arguments, Stage, Step, Thing};
use flyby_formats::export;
use glam::DVec2;

use super::spelling;
use super::strokes::{XY, point};
use crate::declare::{Action, Command, Home, Parameter, Type, number, parameter};
use crate::session::Body;
use crate::{Answer, Session};

pub(super) const NAME: Parameter = parameter("name", Type::Thing);

fn defined(arguments: &Arguments) -> Vec<String> {
    vec![format!("thing {}", arguments.name("name"))]
}

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("cel", Action::Block(|session, arguments, body| record(session, arguments, body, None)))
            .takes(&[parameter("name", Type::NewName)])
            .sets(Home::Definition, defined)
            .help(
                "Defines a drawing from the strokes, shapes, text and cels that its lines draw. They run once, with their \
                 transforms and loops. What has no colour of its own takes the one that the cel is drawn in. Slashes in \
                 its name file it in the library's lists.",
            )
            .example("cel roof\n  stroke -200 0  0 150  200 0 closed fill firebrick\nend\ndraw roof"),
        Command::new("into", Action::Block(into))
            .takes(&[NAME])
            .sets(Home::Definition, defined)
            .help(
                "Goes on with a cel, or starts one. At the console it rewrites that cel's own strokes, and gives a new cel \
                 a file in cels/.",
            )
            .example("cel face\n  circle 0 0 200\nend\ninto face\n  stroke -90 -50  0 -100  90 -50 smooth\nend\ndraw face"),
        Command::new("bucket", Action::Step(bucket))
            .takes(&XY)
            .may_take(&[parameter("color", Type::Color)])
            .help(
                "Fills the area that a cel's strokes enclose around a point, beneath them. It follows them through edits and \
                 inbetweens, and fills both parts if they divide it. Gaps narrower than the lines do not leak. Poured by into \
                 onto a filled shape, it recolours that.",
            )
            .example("cel tent\n  stroke -250 -100  50 200\n  stroke 250 -100  -50 200\n  stroke -300 -80  300 -80\n  bucket 0 0 teal\nend\ndraw tent"),
        Command::new("distort-by", Action::Run(distort_by))
            .takes(&[NAME, parameter("procedure", Type::Procedure)])
            .home(Home::Shot)
            .help("Moves every point of a cel by a Scheme procedure, which takes x and y and gives a list of two numbers.")
            .example("cel ring\n  circle 0 0 200\nend\n(distort-by 'ring (lambda (x y) (list (+ x (* 0.002 y y)) y)))\ndraw ring"),
        Command::new("strokes", Action::Query(strokes))
            .takes(&[NAME])
            .may_take(&[number("frame").or(0.0)])
            .help("Prints a cel, or a sequence at a frame, as JSON: a list of strokes, each a list of x and y. A closed one repeats its first point.")
            .example("cel bar\n  stroke 0 0  100 0\nend\nstrokes bar"),
        Command::new("svg", Action::Query(svg))
            .takes(&[NAME])
            .may_take(&[number("frame").or(0.0)])
            .help("Prints a cel, or a sequence at a frame, as an SVG file.")
            .example("cel bar\n  stroke 0 0  100 0\nend\nsvg bar"),
        Command::new("cel-text", Action::Query(cel_text))
            .takes(&[NAME])
            .may_take(&[number("frame").or(0.0)])
            .help("Prints a cel, or a sequence at a frame, as a cel of plain strokes, to keep in a file or paste into another film.")
            .example("cel pointer\n  arrow 0 0 100 0\nend\ncel-text pointer"),
        Command::new("cels", Action::Query(cels))
            .may_take(&[parameter("word", Type::NewName)])
            .help("Prints the names of the cels, or of those with this word in them.")
            .example("cel props/tree\nend\ncels props"),
    ]
}

fn record(session: &mut Session, arguments: &Arguments, body: Body, earlier: Option<Arc<Drawing>>) -> Result<()> {
    let (outer, mut start) = (
        std::mem::replace(&mut session.in_cel, true),
        earlier.as_ref().map(|it| it.source.clone()).unwrap_or_default(),
    );
    start.strokes.iter_mut().enumerate().for_each(|(index, stroke)| stroke.written = Some(index));
    let steps = session.collect(body, &[]);
    session.in_cel = outer;
    let (cel, work) = session.film.record(&steps?, start, session.film.cursor.shot.unwrap_or(0))?;
    session.spend((work + cel.points()) / 32)?;
    define(session, arguments, Drawing::edited(cel, earlier.as_deref())?)
}

fn define(session: &mut Session, arguments: &Arguments, drawing: Drawing) -> Result<()> {
    session.spend(drawing.work / 32)?;
    let name = arguments.name("name");
    if let Some(DVec2 { x, y }) = drawing.leak() {
        let [x, y] = [x, y].map(|it| show_number(it, 5));
        session.warn(
            format!("in cel {}, nothing encloses the bucket at {x} {y}; close the gap, or move it", quoted(name)),
            &arguments.span,
        );
    }
    session.film.things.insert(name.clone(), Thing::Cel(Arc::new(drawing)));
    Ok(())
}

fn into(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let exists = session.film.things.contains_key(arguments.name("name"));
    let earlier = exists.then(|| session.film.cel(&arguments["name"])).transpose()?;
    record(session, arguments, body, earlier)
}

fn bucket(stage: &mut Stage, step: &Step) -> Result<()> {
    super::reshaping::sheet(stage, step)?;
    let bucket = Bucket {
        seed: point(stage, step, ["x", "y"])?,
        paint: stage.color(step, "color")?.map_or(Paint::PEN, Paint::own),
    };
    stage.draw_cel(Cel { strokes: Vec::new(), buckets: vec![bucket] }, &stage.projection(), &[])
}

fn distort_by(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (mut cel, kept) =
        (session.film.cel(&arguments["name"])?.source.clone(), session.procedure(&arguments["procedure"])?);
    let [min, max] = line::extent(&cel.strokes);
    let rule = |point: DVec2| {
        let procedure = session.machine().kept(kept);
        let result = session.call(procedure, &[point.x.into(), point.y.into()])?;
        let machine = session.machine();
        let items = machine.items(result).ok().or(machine.vector_items(result).map(<[_]>::to_vec)).unwrap_or_default();
        match items.iter().map(|it| it.as_number().map(|it| it.real()).filter(|it| it.is_finite())).collect::<Vec<_>>()
            [..]
        {
            [Some(x), Some(y)] => Ok(DVec2::new(x, y)),
            _ => {
                fail!(at arguments["procedure"].span, "this gives {}, and a list of two finite numbers is needed", machine.brief(result))
            }
        }
    };
    refill::reshaping(&mut cel, |cel| reshape::warp(cel, min.distance(max) / 150.0, rule))?;
    define(session, arguments, Drawing::new(cel)?)
}

fn asked(session: &mut Session, arguments: &Arguments) -> Result<Vec<Stroke>> {
    let frame = session.at_frame(session.playhead, |scope| scope.number(&arguments["frame"]))?;
    let all: Vec<Stroke> = session.film.inbetween(&arguments["name"], frame)?.into_iter().flat_map(|it| it.1).collect();
    session.spend(all.iter().map(|it| it.points.len()).sum::<usize>() / 16).at(&arguments.span)?;
    Ok(all)
}

fn strokes(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let number = |value: f64| Answer::Value(Value::Number(spelling::number(value, 7).parse().unwrap_or(value)));
    let stroke = |stroke: &Stroke| {
        Answer::List(stroke.unrolled().iter().map(|it| Answer::List(vec![number(it.x), number(it.y)])).collect())
    };
    Ok(Answer::Json(asked(session, arguments)?.iter().filter(|it| !it.poured).map(stroke).collect()))
}

fn svg(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    Ok(Answer::Value(export::svg::write(&asked(session, arguments)?).as_str().into()))
}

fn cel_text(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let cel = session
        .film
        .cel(&arguments["name"])
        .map(|it| it.source.clone())
        .or_else(|_| asked(session, arguments).map(Cel::of_painted))?;
    let lines: String = spelling::lines(&cel).iter().map(|line| format!("  {line}\n")).collect();
    Ok(Answer::Value(format!("cel {}\n{lines}end", spelling::name(arguments.name("name"))).as_str().into()))
}

fn cels(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let word = arguments.word("word").map_or(String::new(), |word| word.to_lowercase());
    let found = session
        .film
        .things
        .iter()
        .filter(|(name, thing)| matches!(thing, Thing::Cel(_)) && name.to_lowercase().contains(&word));
    Ok(Answer::List(found.map(|(name, _)| Answer::Name(name.clone())).collect()))
}
