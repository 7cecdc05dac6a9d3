//! Text and flat shapes.

use flyby_animation::{Expression, Value, show_number};
use flyby_base::{Result, fail, quoted};
use flyby_drawing::picture::Projection;
use flyby_drawing::{Cel, Paint, Stroke, Style, shapes};
use flyby_film::{Argument, Stage};
use flyby_passes::{Card, FLAT_HEIGHT, Lens, Text};
use flyby_text::{Align, lettering, missing_character};
use glam::{DAffine2, DAffine3, DMat2, DVec2, DVec3};

use crate::Command;
use crate::arguments::Chosen;

pub(crate) fn commands() -> Vec<Command> {
    vec![TextCommand::declaration(), DiscCommand::declaration()]
}

choice!(impl Align { "left" => Self::Left, "center" => Self::Center, "right" => Self::Right });

pub(super) fn alignment(align: Option<Chosen<Align>>) -> Align {
    align.map_or(Align::Center, |align| align.value)
}

/// An argument as the text that is drawn for it.
pub(super) fn spelt(stage: &mut Stage, argument: Argument) -> Result<String> {
    let value = stage.value(argument).map_err(|error| match &argument.expression {
        Expression::Symbol(word) if error.is_at(&argument.span) => error.reworded(|_| {
            format!("no symbol is called {0}; put text in double quotes: {1} {0}", quoted(word), argument.call.command)
        }),
        _ => error,
    });
    let text = match value? {
        Value::Number(number) => show_number(number, 10),
        value => value.to_string(),
    };
    if let Some(missing) = missing_character(&text) {
        let message = format!("the font has no {}, so a box stands in for it", quoted(&missing.to_string()));
        stage.warn(message, &argument.span);
    }
    Ok(text)
}

pub(super) fn text_size(stage: &mut Stage, argument: Argument) -> Result<f64> {
    let size = stage.number(argument)?;
    if size < 0.0 {
        fail!(at argument.span, "the size of text cannot be negative; use 0 or more");
    }
    Ok(size)
}

command! {
    struct TextCommand {
        takes { text: Text }
        option "at" { x: Number = 0.0, y: Number = 0.0 }
        option "size" { size: Number = 56.0 }
        option "align" { align: Align }
        option "spacing" { spacing: Number = 0.0 }
        with { naming: Naming }
    }
    step("text", text)
        .help(
            "Draws text, in units of a screen 1080 high. \\n starts a new line, and spacing adds to the room between \
             letters, as a share of the size. In a layer with a camera it faces the viewer, and follows the origin.",
        )
        .example("text \"Voyager 2 at Saturn\" at 0 440 size 72")
}

fn text(stage: &mut Stage, args: TextCommand) -> Result<()> {
    let text = spelt(stage, args.text)?;
    let align = alignment(args.align);
    let at = stage.flat_point([args.x, args.y])?;
    let size = text_size(stage, args.size)?;
    let spacing = stage.number(args.spacing)?;

    let lens = stage.camera.lens;
    let DAffine3 { matrix3, translation } = stage.pose();
    let turn = if lens == Lens::Flat { DMat2::from_mat3(matrix3) } else { DMat2::IDENTITY };
    let origin = translation.truncate() * lens.focal(FLAT_HEIGHT) / lens.depth(translation);
    let pose = DAffine2::from_mat2_translation(turn, origin)
        * DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, at);
    if lens.depth(translation) <= 0.0 || !pose.is_finite() || stage.ink().w == 0.0 {
        return Ok(());
    }
    if stage.needs_strokes() {
        return draw_as_strokes(stage, lettering(&text, align, spacing), pose);
    }
    stage.draw(Text { text, pose, align, spacing, tabular: !args.text.is_constant(), color: stage.ink() })
}

/// Each letter is a list of outlines.
fn draw_as_strokes(stage: &mut Stage, letters: Vec<Vec<Vec<DVec2>>>, pose: DAffine2) -> Result<()> {
    let stroke = |points| Stroke::through(points, true, Style::filled(Paint::PEN));
    let strokes =
        letters.into_iter().flat_map(|outlines| shapes::with_holes(outlines.into_iter().map(stroke).collect()));
    let DMat2 { x_axis, y_axis } = pose.matrix2;
    let pose = DAffine3::from_cols(x_axis.extend(0.0), y_axis.extend(0.0), DVec3::Z, pose.translation.extend(0.0));
    stage.draw_cel(Cel::of(strokes.collect()), &Projection { pose, lens: Lens::Flat, eye: None }, &[])
}

pub(super) fn radius(stage: &mut Stage, argument: Argument) -> Result<f64> {
    let radius = stage.number(argument)?;
    if !(0.0..=1e15).contains(&radius) {
        fail!(at argument.span, "a radius cannot be {}; use 0 to 1e15", show_number(radius, 6));
    }
    Ok(radius)
}

command! {
    struct DiscCommand {
        takes { radius: Number }
        with { naming: Naming }
    }
    step("disc", disc)
        .help("Draws an unlit disc in the x-y plane.")
        .example("color red\ndisc 200")
}

fn disc(stage: &mut Stage, args: DiscCommand) -> Result<()> {
    let pose = stage.pose() * DAffine3::from_scale(DVec3::splat(radius(stage, args.radius)?));
    stage.draw(Card {
        lens: stage.camera.lens,
        pose,
        color: stage.ink(),
        picture: stage.pen.texture.clone(),
        round: true,
    })
}
