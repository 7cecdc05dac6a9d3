//! Strokes, and the shapes that are made of them. Each is drawn where it stands, or goes into the cel around it.

use flyby_animation::{Expression, Value, show_number};
use flyby_base::{Located, Result, fail, limits};
use flyby_drawing::{Cel, Paint, Stroke, Style, shapes};
use flyby_film::{Stage, Step};
use flyby_formats::art;
use glam::{DAffine3, DVec2, DVec3};

use super::drawing::{radius, text_size, written};
use crate::declare::{ALIGN, Action, Command, Parameter, Type, number, parameter};

pub(super) const XY: [Parameter; 2] = [number("x"), number("y")];
pub(super) const ENDS: [Parameter; 4] = [number("x1"), number("y1"), number("x2"), number("y2")];

pub(super) fn inked(command: Command) -> Command {
    command.option("color", &[parameter("color", Type::Color)]).option("width", &[number("width")])
}

pub(super) fn styled(command: Command) -> Command {
    inked(command).option("fill", &[parameter("fill", Type::Color)]).option("filled", &[]).option("hides", &[])
}

pub fn commands() -> Vec<Command> {
    vec![
        styled(Command::new("stroke", Action::Step(stroke)).takes_many(&XY).option("closed", &[]).option("smooth", &[]))
            .option("hole", &[])
            .option("even-odd", &[])
            .option("head", &[number("head")])
            .list("depth", number("z"))
            .list("pressure", number("share"))
            .nameable()
            .help(
                "Draws a line through points, 4 units wide until set, with round ends. Smooth curves it, but keeps sharp \
                 corners. Fill colours its inside, and filled does so in the present colour; with hides, the inside covers \
                 the cel's earlier strokes even if it is clear. A hole is cut from the stroke before, and head is the length of an \
                 arrowhead at its end. Depth and pressure \
                 each take a number for every point, or one for all; pressure multiplies the width. In cels, strokes of one \
                 name always pair.",
            )
            .example("stroke -300 0  -100 120  100 -120  300 0 smooth width 16 pressure 0.2 1 1 0.2"),
        styled(Command::new("circle", Action::Step(circle)).takes(&XY).takes(&[number("radius")]))
            .option("hole", &[])
            .nameable()
            .help("Draws a circle as one closed stroke, with the same options.")
            .example("cel ring\n  circle 0 0 200 fill tomato\n  circle 0 0 80 hole\nend\ndraw ring"),
        inked(Command::new("arrow", Action::Step(arrow)).takes(&ENDS))
            .option("bend", &[number("bend").or(0.0)])
            .option("head", &[number("head")])
            .nameable()
            .help("Draws an arrow from one point to another. It bows to the left by a share of its length, at most 0.37, and its head is this long.")
            .example("arrow -300 -100 200 100 bend 0.15 width 8 color gold"),
        Command::new("math", Action::Step(math))
            .takes(&[parameter("text", Type::Text)])
            .option("at", &[number("x").or(0.0), number("y").or(0.0)])
            .option("size", &[number("size").or(100.0)])
            .option("align", &[ALIGN])
            .nameable()
            .help(
                "Draws a formula from TeX notation, as KaTeX has it. On a command line, its backslashes are typed as in TeX. \
                 In cels, each sign pairs with its like.",
            )
            .example("math \"T^2 = \\frac{4\\pi^2}{GM} a^3\""),
        Command::new("reveal", Action::Step(reveal))
            .takes(&[number("share")])
            .help("Makes the drawings, text and formulas after it draw themselves on, stroke by stroke, as the share goes from 0 to 1.")
            .example("key done 0 0\nkey done 48 1\nreveal done\nmath \"E = mc^2\""),
    ]
}

pub(super) fn numbers(stage: &mut Stage, step: &Step, field: &str) -> Result<Vec<f64>> {
    step.arguments.all(field).map(|formula| stage.scope.number(formula)).collect()
}

pub(super) fn point(stage: &mut Stage, step: &Step, [x, y]: [&str; 2]) -> Result<DVec2> {
    Ok(DVec2::new(stage.number(step, x)?, stage.number(step, y)?))
}

/// From `takes_many(&XY)`.
pub(super) fn points(stage: &mut Stage, step: &Step) -> Result<Vec<DVec2>> {
    let (xs, ys) = (numbers(stage, step, "x")?, numbers(stage, step, "y")?);
    if !(1..=limits::CEL_POINTS).contains(&xs.len()) {
        fail!("{} takes 1 to {} points, each an X and a Y, not {}", step.command, limits::CEL_POINTS, xs.len());
    }
    Ok(xs.into_iter().zip(ys).map(DVec2::from).collect())
}

/// `style`, with what a step's options change.
pub(super) fn restyled(stage: &mut Stage, step: &Step, mut style: Style) -> Result<Style> {
    style.line = stage.color(step, "color")?.map_or(style.line, Paint::own);
    style.width = stage.optional_number(step, "width")?.unwrap_or(style.width);
    if style.width < 0.0 {
        fail!(at step.arguments.place("width"), "a width cannot be {}; use 0 or more", show_number(style.width, 6));
    }
    style.head = stage.optional_number(step, "head")?.unwrap_or(style.head).max(0.0);
    let has = |flag| step.arguments.get(flag).is_some();
    style.fill = stage.color(step, "fill")?.map_or(if has("filled") { Paint::PEN } else { style.fill }, Paint::own);
    Ok(Style { hides: style.hides || has("hides"), even_odd: style.even_odd || has("even-odd"), ..style })
}

fn draw_one(stage: &mut Stage, step: &Step, stroke: Stroke) -> Result<()> {
    let hole = step.arguments.get("hole");
    if let Some(hole) = hole.filter(|_| stage.sheet.as_ref().is_none_or(|cel| cel.strokes.is_empty())) {
        fail!(at hole.span, "a hole is cut from the stroke before it in a cel, and there is none; put one there");
    }
    stage.draw_strokes(vec![Stroke { hole: hole.is_some(), name: step.name().cloned(), ..stroke }])
}

fn stroke(stage: &mut Stage, step: &Step) -> Result<()> {
    let (given, style) = (points(stage, step)?, restyled(stage, step, Style::default())?);
    let mut stroke = Stroke::through(given.iter().copied(), step.arguments.get("closed").is_some(), style);
    for (part, field, word) in [(2, "z", "depth"), (3, "share", "pressure")] {
        let values = numbers(stage, step, field)?;
        if values.len() > 1 && values.len() != given.len() || part == 3 && values.iter().any(|it| *it < 0.0) {
            let least = if part == 3 { ", none below 0" } else { "" };
            fail!(at step.arguments.place(field), "{word} takes one number, or one for each of the {} points{least}", given.len());
        }
        stroke.points.iter_mut().zip(values.iter().cycle()).for_each(|(point, value)| point[part] = *value);
    }
    draw_one(stage, step, Stroke { smooth: step.arguments.get("smooth").is_some(), ..stroke })
}

fn circle(stage: &mut Stage, step: &Step) -> Result<()> {
    let circle =
        shapes::circle(point(stage, step, ["x", "y"])?, radius(stage, step)?, restyled(stage, step, Style::default())?);
    draw_one(stage, step, circle)
}

fn arrow(stage: &mut Stage, step: &Step) -> Result<()> {
    let (from, to, style) = (
        point(stage, step, ["x1", "y1"])?,
        point(stage, step, ["x2", "y2"])?,
        restyled(stage, step, Style::default())?,
    );
    let head = stage.optional_number(step, "head")?.unwrap_or(14.0 + 3.5 * style.width).max(0.0);
    let arrow = shapes::arrow(from, to, stage.number(step, "bend")?, Style { head, ..style });
    draw_one(stage, step, arrow)
}

fn math(stage: &mut Stage, step: &Step) -> Result<()> {
    let formula = &step.arguments["text"];
    // To the parser, \nu and \\ have escapes in them.
    let typed = formula.span.text().strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    let tex = match (typed, &formula.expression, stage.overridden(step, "text")?) {
        (Some(typed), Expression::Constant(Value::Text(_)), None) => typed.to_owned(),
        _ => written(stage, step)?,
    };
    let art = art::math(&tex, &stage.film.cache)
        .map_err(|error| error.reworded(|why| format!("this formula cannot be set: {why}")))
        .at(&formula.span)?;
    let (size, side) = (text_size(stage, step)?, 1.0 - f64::from(super::drawing::alignment(step) as u8));
    let at = point(stage, step, ["x", "y"])? + DVec2::X * (side * art.page.x * size / 2.0);
    let mut cel: Cel = art.cel.clone();
    cel.transform(&(DAffine3::from_translation(at.extend(0.0)) * DAffine3::from_scale(DVec3::splat(size))));
    stage.draw_strokes(cel.strokes)
}

fn reveal(stage: &mut Stage, step: &Step) -> Result<()> {
    stage.pen.reveal = stage.number(step, "share")?.clamp(0.0, 1.0);
    Ok(())
}
