//! Text and flat shapes.

use flyby_animation::{Expression, Value, show_number};
use flyby_base::{Result, fail, quoted};
use flyby_drawing::picture::Projection;
use flyby_drawing::{Cel, Paint, Stroke, Style, shapes};
use flyby_film::{Stage, Step};
use flyby_passes::{Card, FLAT_HEIGHT, Lens, Text};
use flyby_text::{Align, lettering, missing_character};
use glam::{DAffine2, DAffine3, DMat2, DVec2, DVec3};

use crate::declare::{ALIGN, Action, Command, Type, number, parameter};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("text", Action::Step(text))
            .takes(&[parameter("text", Type::Text)])
            .option("at", &[number("x").or(0.0), number("y").or(0.0)])
            .option("size", &[number("size").or(56.0)])
            .option("align", &[ALIGN])
            .option("spacing", &[number("spacing").or(0.0)])
            .nameable()
            .help(
                "Draws text, in units of a screen 1080 high. \\n starts a new line, and spacing adds to the room \
                 between letters, as a share of the size. In a layer with a camera it faces the viewer, and \
                 follows the origin.",
            )
            .example("text \"Voyager 2 at Saturn\" at 0 440 size 72"),
        Command::new("disc", Action::Step(disc))
            .takes(&[number("radius")])
            .nameable()
            .help("Draws an unlit disc in the x-y plane.")
            .example("color red\ndisc 200"),
    ]
}

/// The parameter `radius`.
pub(super) fn radius(stage: &mut Stage, step: &Step) -> Result<f64> {
    let radius = stage.number(step, "radius")?;
    if !(0.0..=1e15).contains(&radius) {
        fail!(at step.arguments["radius"].span, "a radius cannot be {}; use 0 to 1e15", show_number(radius, 6));
    }
    Ok(radius)
}

fn disc(stage: &mut Stage, step: &Step) -> Result<()> {
    let pose = stage.pose() * DAffine3::from_scale(DVec3::splat(radius(stage, step)?));
    stage.draw(Card {
        lens: stage.camera.lens,
        pose,
        color: stage.ink(),
        picture: stage.pen.texture.clone(),
        round: true,
    })
}

/// The parameter `text`.
pub(super) fn written(stage: &mut Stage, step: &Step) -> Result<String> {
    let value = stage.value(step, "text").map_err(|error| match &step.arguments["text"].expression {
        Expression::Symbol(word) if error.is_at(&step.arguments["text"].span) => error.reworded(|_| {
            format!("no symbol is called {0}; put text in double quotes: {1} {0}", quoted(word), step.command)
        }),
        _ => error,
    });
    let text = match value? {
        Some(Value::Number(number)) => show_number(number, 10),
        value => value.map(|value| value.to_string()).unwrap_or_default(),
    };
    if let Some(missing) = missing_character(&text) {
        let message = format!("the font has no {}, so a box stands in for it", quoted(&missing.to_string()));
        stage.warn(message, &step.arguments["text"].span);
    }
    Ok(text)
}

pub(super) fn alignment(step: &Step) -> Align {
    match step.arguments.word("align").map(|align| &**align) {
        Some("left") => Align::Left,
        Some("right") => Align::Right,
        _ => Align::Center,
    }
}

pub(super) fn text_size(stage: &mut Stage, step: &Step) -> Result<f64> {
    let size = stage.number(step, "size")?;
    if size < 0.0 {
        fail!(at step.arguments["size"].span, "the size of text cannot be negative; use 0 or more");
    }
    Ok(size)
}

fn text(stage: &mut Stage, step: &Step) -> Result<()> {
    let (text, align) = (written(stage, step)?, alignment(step));
    let at = DVec2::new(stage.number(step, "x")?, stage.number(step, "y")?);
    let (size, spacing) = (text_size(stage, step)?, stage.number(step, "spacing")?);

    let (lens, DAffine3 { matrix3, translation }) = (stage.camera.lens, stage.pose());
    let turn = if lens == Lens::Flat { DMat2::from_mat3(matrix3) } else { DMat2::IDENTITY };
    let origin = translation.truncate() * lens.focal(FLAT_HEIGHT) / lens.depth(translation);
    let pose = DAffine2::from_mat2_translation(turn, origin)
        * DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, at);
    if lens.depth(translation) <= 0.0 || !pose.is_finite() || stage.ink().w == 0.0 {
        return Ok(());
    }
    if stage.needs_strokes() {
        let letter = |outlines: Vec<Vec<DVec2>>| {
            let stroke = |points| Stroke::through(points, true, Style::filled(Paint::PEN));
            shapes::with_holes(outlines.into_iter().map(stroke).collect())
        };
        let strokes = lettering(&text, align, spacing).into_iter().flat_map(letter).collect();
        let (x, y) = (pose.matrix2.x_axis.extend(0.0), pose.matrix2.y_axis.extend(0.0));
        let pose = DAffine3::from_cols(x, y, DVec3::Z, pose.translation.extend(0.0));
        return stage.draw_cel(Cel::of(strokes), &Projection { pose, lens: Lens::Flat, eye: None }, &[]);
    }
    let tabular = !matches!(step.arguments["text"].expression, Expression::Constant(_));
    stage.draw(Text { text, pose, align, spacing, tabular, color: stage.ink() })
}
