//! Named drawings, and what can be asked of them.

use std::sync::Arc;

use flyby_animation::show_number;
use flyby_base::{Result, fail, quoted};
use flyby_drawing::{Bucket, Cel, Drawing, Paint, Stroke, line, refill, reshape};
use flyby_film::{Call, Stage, Thing, Word};
use flyby_formats::export;
use glam::DVec2;

use super::{defines, fonts, spelling};
use crate::interpreter::Block;
use crate::{BlockBody, Command, Entering, Home, Interpreter, QueryAnswer};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        CelCommand::declaration(),
        IntoCommand::declaration(),
        BucketCommand::declaration(),
        DistortByCommand::declaration(),
        StrokesCommand::declaration(),
        SvgCommand::declaration(),
        CelTextCommand::declaration(),
        CelsCommand::declaration(),
    ]
}

command! {
    pub struct CelCommand {
        takes { name: NewName }
    }
    block("cel", cel)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .entered(Entering::AsFile("cels"))
        .help(
            "Defines a drawing from the strokes, shapes, text and cels that its lines draw. They run once, with \
             their transforms and loops. What has no colour of its own takes the one that the cel is drawn in. \
             Slashes in its name file it in the library's lists.",
        )
        .example("cel roof\n  stroke -200 0  0 150  200 0 closed fill firebrick\nend\ndraw roof")
}

fn cel(interpreter: &mut Interpreter, args: CelCommand, body: BlockBody) -> Result<()> {
    record(interpreter, args.name, args.call, body, None)
}

command! {
    pub struct IntoCommand {
        takes { name: Thing }
    }
    block("into", into)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .entered(Entering::IntoCel)
        .help(
            "Goes on with a cel, or starts one. At the console it rewrites that cel's own strokes, and gives a new \
             cel a file in cels/.",
        )
        .example("cel face\n  circle 0 0 200\nend\ninto face\n  stroke -90 -50  0 -100  90 -50 smooth\nend\ndraw face")
}

fn into(interpreter: &mut Interpreter, args: IntoCommand, body: BlockBody) -> Result<()> {
    let exists = interpreter.film.things.contains_key(args.name.text);
    let earlier = exists.then(|| interpreter.film.cel(&args.name)).transpose()?;
    record(interpreter, args.name, args.call, body, earlier)
}

/// Defines a cel as what some lines draw, on top of an `earlier` one if there is one.
fn record(
    interpreter: &mut Interpreter,
    name: Word,
    call: &Call,
    body: BlockBody,
    earlier: Option<Arc<Drawing>>,
) -> Result<()> {
    let mut start = earlier.as_ref().map(|drawing| drawing.source.clone()).unwrap_or_default();
    for (index, stroke) in start.strokes.iter_mut().enumerate() {
        stroke.written = Some(index);
    }
    let mut steps = Vec::from_iter(fonts::in_force(interpreter.open_layer()));
    steps.extend(interpreter.inside(Block::Cel, |interpreter| interpreter.collect(body, &[]))?);
    let (cel, work) = interpreter.film.record(&steps, start, interpreter.shot_index())?;
    interpreter.spend((work + cel.points()) / 32)?;
    define(interpreter, name, call, Drawing::edited(cel, earlier.as_deref())?)
}

fn define(interpreter: &mut Interpreter, name: Word, call: &Call, drawing: Drawing) -> Result<()> {
    interpreter.spend(drawing.work / 32)?;
    if let Some(leak) = drawing.leak() {
        let [x, y] = leak.to_array().map(|part| show_number(part, 5));
        let message =
            format!("in cel {}, nothing encloses the bucket at {x} {y}; close the gap, or move it", quoted(name.text));
        interpreter.warn(message, &call.span);
    }
    interpreter.define(name, Thing::Cel(Arc::new(drawing)));
    Ok(())
}

command! {
    pub struct BucketCommand {
        takes { x: Number, y: Number }
        may_take { color: Color }
    }
    step("bucket", bucket)
        .help(
            "Fills the area that a cel's strokes enclose around a point, beneath them. It follows them through edits \
             and inbetweens, and fills both parts if they divide it. Gaps narrower than the lines do not leak. \
             Poured by into onto a filled shape, it recolours that.",
        )
        .example(
            "cel tent\n  stroke -250 -100  50 200\n  stroke 250 -100  -50 200\n  stroke -300 -80  300 -80\n  bucket \
             0 0 teal\nend\ndraw tent",
        )
}

fn bucket(stage: &mut Stage, args: BucketCommand) -> Result<()> {
    super::reshaping::open_cel(stage, args.call)?;
    let seed = stage.flat_point([args.x, args.y])?;
    let paint = stage.color(args.color)?.map_or(Paint::PEN, Paint::own);
    stage.draw_cel(Cel { strokes: Vec::new(), buckets: vec![Bucket { seed, paint }] }, &stage.projection(), &[], &[])
}

command! {
    struct DistortByCommand {
        takes { name: Thing, procedure: Procedure }
    }
    run("distort-by", distort_by)
        .home(Home::Shot)
        .help("Moves every point of a cel by a Scheme procedure, which takes x and y and gives a list of two numbers.")
        .example(
            "cel ring\n  circle 0 0 200\nend\n(distort-by 'ring (lambda (x y) (list (+ x (* 0.002 y y)) y)))\ndraw \
             ring",
        )
}

fn distort_by(interpreter: &mut Interpreter, args: DistortByCommand) -> Result<()> {
    let mut cel = interpreter.film.cel(&args.name)?.source.clone();
    let kept = interpreter.procedure(&args.procedure)?;
    let [min, max] = line::extent(&cel.strokes);
    let rule = |point: DVec2| {
        let procedure = interpreter.machine().kept(kept);
        let result = interpreter.call(procedure, &[point.x.into(), point.y.into()])?;
        let machine = interpreter.machine();
        let items = machine.items(result).ok().or(machine.vector_items(result).map(<[_]>::to_vec)).unwrap_or_default();
        let numbers: Option<Vec<f64>> = items.iter().map(|item| Some(item.as_number()?.real())).collect();
        match numbers.as_deref() {
            Some(&[x, y]) if x.is_finite() && y.is_finite() => Ok(DVec2::new(x, y)),
            _ => {
                fail!(at args.procedure.span, "this gives {}, and a list of two finite numbers is needed", machine.brief(result))
            }
        }
    };
    refill::reshaping(&mut cel, |cel| reshape::warp(cel, min.distance(max) / 150.0, rule))?;
    define(interpreter, args.name, args.call, Drawing::new(cel)?)
}

arguments! {
    /// A cel, or a sequence at a frame.
    struct DrawingAtFrame {
        takes { name: Thing }
        may_take { frame: Number = 0.0 }
    }
}

impl DrawingAtFrame<'_> {
    fn strokes(&self, interpreter: &mut Interpreter) -> Result<Vec<Stroke>> {
        let frame = interpreter.number_at_playhead(&self.frame)?;
        let parts = interpreter.film.inbetween(&self.name, frame)?;
        let strokes: Vec<Stroke> = parts.into_iter().flat_map(|(_, strokes)| strokes).collect();
        interpreter.spend(strokes.iter().map(|stroke| stroke.points.len()).sum::<usize>() / 16)?;
        Ok(strokes)
    }
}

command! {
    struct StrokesCommand {
        with { drawing: DrawingAtFrame }
    }
    query("strokes", strokes)
        .help(
            "Prints a cel, or a sequence at a frame, as JSON: a list of strokes, each a list of x and y. A closed \
             one repeats its first point.",
        )
        .example("cel bar\n  stroke 0 0  100 0\nend\nstrokes bar")
}

fn strokes(interpreter: &mut Interpreter, args: StrokesCommand) -> Result<QueryAnswer> {
    let number = |value: f64| QueryAnswer::number(spelling::number(value, 7).parse().unwrap_or(value));
    let points = |stroke: &Stroke| {
        QueryAnswer::List(
            stroke.unrolled().iter().map(|point| QueryAnswer::List(vec![number(point.x), number(point.y)])).collect(),
        )
    };
    Ok(QueryAnswer::Json(
        args.drawing.strokes(interpreter)?.iter().filter(|stroke| !stroke.poured).map(points).collect(),
    ))
}

command! {
    struct SvgCommand {
        with { drawing: DrawingAtFrame }
    }
    query("svg", svg)
        .help("Prints a cel, or a sequence at a frame, as an SVG file.")
        .example("cel bar\n  stroke 0 0  100 0\nend\nsvg bar")
}

fn svg(interpreter: &mut Interpreter, args: SvgCommand) -> Result<QueryAnswer> {
    let strokes = args.drawing.strokes(interpreter)?;
    Ok(QueryAnswer::text(&export::svg::write(&strokes, &|id| {
        interpreter.film.assets.get(id).map(|stored| &*stored.bytes)
    })))
}

command! {
    struct CelTextCommand {
        with { drawing: DrawingAtFrame }
    }
    query("cel-text", cel_text)
        .help(
            "Prints a cel, or a sequence at a frame, as a cel of plain strokes, to keep in a file or paste into \
             another film.",
        )
        .example("cel pointer\n  arrow 0 0 100 0\nend\ncel-text pointer")
}

fn cel_text(interpreter: &mut Interpreter, args: CelTextCommand) -> Result<QueryAnswer> {
    let name = args.drawing.name;
    let cel = match interpreter.film.cel(&name) {
        Ok(drawing) => drawing.source.clone(),
        Err(_) => Cel::of_painted(args.drawing.strokes(interpreter)?),
    };
    Ok(QueryAnswer::text(&spelling::definition(name.text, &cel)))
}

command! {
    struct CelsCommand {
        may_take { word: NewName }
    }
    query("cels", cels)
        .help("Prints the names of the cels, or of those with this word in them.")
        .example("cel props/tree\nend\ncels props")
}

fn cels(interpreter: &mut Interpreter, args: CelsCommand) -> Result<QueryAnswer> {
    let word = args.word.map_or(String::new(), |word| word.text.to_lowercase());
    let cels = interpreter.film.things.iter().filter(|(_, thing)| matches!(thing, Thing::Cel(_)));
    let names = cels.map(|(name, _)| name).filter(|name| name.to_lowercase().contains(&word));
    Ok(QueryAnswer::List(names.cloned().map(QueryAnswer::Name).collect()))
}
