//! Groups of things, their rows and grids, and panes.

use std::sync::Arc;

use flyby_animation::Formula;
use flyby_base::{Result, fail, limits};
use flyby_drawing::{Paint, Stroke, Style, outlines};
use flyby_film::{Batch, Call, Edge, Layer, NAME_FIELD, PANE_FIELD, Picture, Stage, Step};
use flyby_passes::Lens;
use glam::{DAffine2, DVec2};

use super::solids::length;
use crate::arguments::Arguments;
use crate::interpreter::Block;
use crate::{BlockBody, Command, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![GroupCommand::declaration(), PaneCommand::declaration()]
}

choice!(impl Edge);

command! {
    struct GroupCommand {
        may_take { name: NewName }
        flag "row" { row: Flag }
        flag "column" { column: Flag }
        option "grid" { columns: Number }
        option "spacing" { spacing: Number = 40.0 }
        option "align" { align: Edge }
        with { naming: Naming }
    }
    block("group", group)
        .abilities(&[crate::Ability::WrapsSteps])
        .help(
            "Makes one thing of all that the lines up to end draw. Its transforms and colours do not leak out. With row, \
             column, or a grid of so many columns, it lays them out about its origin, so far apart. They line up by their \
             middles, or by their left, right, top or bottom.",
        )
        .example("group shapes row\n  circle 0 0 80\n  rectangle 0 0 160 160\n  star 0 0 90\nend\nappear shapes each part by grow")
}

fn group(interpreter: &mut Interpreter, args: GroupCommand, body: BlockBody) -> Result<()> {
    let layouts = [args.row.is_some(), args.column.is_some(), args.columns.is_given()]
        .into_iter()
        .filter(|is_given| *is_given)
        .count();
    if layouts > 1 || (layouts == 0 && (args.align.is_some() || args.spacing.is_written())) {
        fail!("a group is laid out as one of row, column and grid, to which spacing and align belong; choose one");
    }
    let mut call = args.call.clone();
    match (args.name, args.naming) {
        (Some(_), Some(second)) => fail!(at second.span, "this group has a name already; remove one"),
        (Some(_), None) => call.fields[0].0 = NAME_FIELD,
        _ => {}
    }
    let body = interpreter.inside(Block::Group, |interpreter| interpreter.collect_once(body))?;
    interpreter.add(Step { body, traits: GroupCommand::declaration().traits, ..Step::new(call, draw_group) });
    Ok(())
}

fn draw_group(stage: &mut Stage, step: &Step) -> Result<()> {
    let args = GroupCommand::read(&step.call);
    let mut members = stage.members(&step.body)?;
    members.retain(|member| member.bounds.is_some());
    let columns = match stage.optional_number(args.columns)? {
        Some(count) if count < 1.0 => fail!(at args.columns.place(), "a grid has 1 column or more"),
        Some(count) => Some((count as usize).min(members.len())),
        None => args.row.map(|_| members.len()).or(args.column.map(|_| 1)),
    };
    if let Some(columns) = columns.filter(|_| !members.is_empty()) {
        if stage.camera.lens != Lens::Flat {
            fail!("a row, a column or a grid is laid out in a flat layer; put the line layer before it");
        }
        let mut shares = DVec2::splat(0.5);
        args.align.iter().for_each(|edge| shares[edge.value.axis] = edge.value.share);
        let spacing = stage.number(args.spacing)?;
        lay_out(stage, &mut members, columns, spacing, shares);
    }
    members.iter().for_each(|member| stage.reach(|_| member.bounds));
    Ok(())
}

/// Each column is as wide as its widest member, and each row as high as its highest. `shares` say where a member
/// stands in its cell.
fn lay_out(stage: &mut Stage, members: &mut [Batch], columns: usize, spacing: f64, shares: DVec2) {
    // The layout is worked out in the pen's space, so that a transform before the group acts on all of it.
    let screen_from_pen = stage.screen_from_pen();
    let pen_from_screen = screen_from_pen.inverse();
    let Some(boxes) = members
        .iter()
        .map(|member| member.bounds.map(|own| own.moved(&pen_from_screen)))
        .collect::<Option<Vec<_>>>()
        .filter(|_| pen_from_screen.is_finite())
    else {
        return;
    };
    let widths: Vec<f64> = (0..columns)
        .map(|column| boxes[column..].iter().step_by(columns).map(|own| own.size().x).fold(0.0, f64::max))
        .collect();
    let heights: Vec<f64> =
        boxes.chunks(columns).map(|row| row.iter().map(|own| own.size().y).fold(0.0, f64::max)).collect();
    let total = |lengths: &[f64]| lengths.iter().map(|length| length + spacing).sum::<f64>() - spacing;
    let mut top = total(&heights) / 2.0;
    for ((row, boxes), height) in members.chunks_mut(columns).zip(boxes.chunks(columns)).zip(heights) {
        let mut left = -total(&widths) / 2.0;
        for ((member, own), width) in row.iter_mut().zip(boxes).zip(&widths) {
            let corner = DVec2::new(left, top - height) + (DVec2::new(*width, height) - own.size()) * shares;
            stage.move_batch(member, &DAffine2::from_translation(screen_from_pen.transform_vector2(corner - own.min)));
            left += width + spacing;
        }
        top -= height + spacing;
    }
}

command! {
    struct PaneCommand {
        takes { x: Number, y: Number, width: Number, height: Number }
        option "border" { border: Color }
        with { naming: Naming }
    }
    block("pane", pane)
        .sized_by(&["width", "height"])
        .help(
            "Shows the lines up to end in a box of the frame, centred on X Y, for a split screen or an inset. Inside, \
             they have a frame of their own, 1080 units high, with layers, cameras and views. It is clear until it has a background. Their \
             keys and symbols are the shot's.",
        )
        .example("show saturn\nlayer\npane 620 -300 520 340 border white\n  show titan\nend")
}

fn pane(interpreter: &mut Interpreter, args: PaneCommand, body: BlockBody) -> Result<()> {
    let index = interpreter.film.panes.len();
    if index >= limits::SHOTS {
        fail!("a film has at most {} panes; use fewer", limits::SHOTS);
    }
    let layers = vec![Layer { font: super::fonts::in_force(interpreter.open_layer()), ..Layer::default() }];
    let picture =
        super::pictures::filled(interpreter, body, Picture { width: 1, height: 1, globe: false, layers }, false)?;
    let mut call: Call = args.call.clone();
    call.fields.push((PANE_FIELD, Formula::constant(interpreter.film.panes.len() as f64, &call.span.after())));
    interpreter.film.panes.push(Arc::new(picture));
    interpreter.add(Step { traits: PaneCommand::declaration().traits, ..Step::new(call, draw_pane) });
    Ok(())
}

fn draw_pane(stage: &mut Stage, step: &Step) -> Result<()> {
    let args = PaneCommand::read(&step.call);
    if stage.camera.lens != Lens::Flat {
        fail!("a pane lies in a flat layer; put the line layer before it");
    }
    let centre = stage.flat_point([args.x, args.y])?;
    let size = DVec2::new(length(stage, args.width)?, length(stage, args.height)?);
    let film = stage.film;
    film.pane_of(step)
        .into_iter()
        .try_for_each(|pane| stage.draw_pane(&pane.layers, centre - size / 2.0, centre + size / 2.0))?;
    let Some(color) = stage.color(args.border)? else { return Ok(()) };
    let style = Style { line: Paint::own(color), width: 3.0, joins: flyby_art::Joins::Miter, ..Style::default() };
    stage.draw_in_pen_space(vec![Stroke::through(outlines::rectangle(centre, size, 0.0), true, style)])
}
