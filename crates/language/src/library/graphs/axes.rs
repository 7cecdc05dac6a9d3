//! Axes and number lines.

use flyby_base::{Result, fail};
use flyby_drawing::{Paint, Stroke, Style};
use flyby_film::{Axes, Optional, Scale, ScaleKind, Stage};
use flyby_passes::Lens;
use glam::{DAffine2, DVec2};

use super::ranges::{self, given};
use super::ruling::{LABEL_ROOM, OVERHANG, Ruling, TICK};
use super::ticks::{self, Tick};
use crate::Command;
use crate::library::captions::{Caption, Captions};
use crate::library::fonts::text_size;

pub(super) fn commands() -> Vec<Command> {
    vec![AxesCommand::declaration(), NumberLineCommand::declaration()]
}

choice!(impl ScaleKind { "linear" => Self::Linear, "log" => Self::Log, "date" => Self::Date });

command! {
    pub(super) struct AxesCommand {
        option "x" { x_from: Number, x_to: Number }
        option "y" { y_from: Number, y_to: Number }
        option "at" { x: Number, y: Number }
        option "size" { width: Number, height: Number }
        option "x-label" { x_label: Text }
        option "y-label" { y_label: Text }
        option "x-scale" { x_scale: ScaleKind }
        option "y-scale" { y_scale: ScaleKind }
        option "x-step" { x_step: Number }
        option "y-step" { y_step: Number }
        option "text-size" { text_size: Number = 28.0 }
        flag "grid" { grid: Flag }
        flag "equal" { equal: Flag }
        with { naming: Naming }
    }
    step("axes", axes)
        .sized_by(&["width", "height"])
        .looks_ahead()
        .help(
            "Draws axes, for the plots on the lines after it. A range, a label or a scale that is left out comes from \
             those plots. The box is centred on X Y, and fills most of the frame until it has a size. Labels are styled \
             text. A step is the distance between ticks, in days for dates, and may be a share of pi. With equal, a unit is as \
             long on both axes.",
        )
        .example("axes x 0 (* 2 pi) x-step (/ pi 2) x-label \"$\\theta$\" grid\nplot (sin x)")
}

fn axes(stage: &mut Stage, args: AxesCommand) -> Result<()> {
    if stage.camera.lens != Lens::Flat {
        fail!("axes are flat; put the line layer before them");
    }
    let em = text_size(stage, args.text_size)?.max(1.0);
    let frame = stage.safe_area().size();
    let usual_size = DVec2::new(frame.x - 6.0 * em, (0.72 * frame.y).min(frame.x));
    let mut size = DVec2::new(
        stage.optional_number(args.width)?.unwrap_or(usual_size.x),
        stage.optional_number(args.height)?.unwrap_or(usual_size.y),
    );
    if size.min_element() <= 0.0 || size.max_element() > 1e6 {
        fail!(at args.width.place(), "the box of some axes is above 0 and at most 1e6 units a side");
    }
    let usual_x = if args.width.is_given() { 0.0 } else { 1.6 * em };
    let mut centre =
        DVec2::new(stage.optional_number(args.x)?.unwrap_or(usual_x), stage.optional_number(args.y)?.unwrap_or(0.0));
    let room = size / em / LABEL_ROOM;
    let (data, [x, y]) = ranges::steady(stage, &args, room)?;
    if !args.width.is_given() {
        // Long numbers need a wider margin.
        let labels = ticks::of(&y, room.y, None).into_iter().filter_map(|tick| tick.label);
        let longest = labels.filter(|label| !label.is_styled).map(|label| label.text.chars().count()).max();
        let margin = ((0.58 * longest.unwrap_or(0) as f64 - 2.4) * em).clamp(0.0, size.x / 2.0);
        size.x -= margin;
        centre.x += if args.x.is_given() { 0.0 } else { margin / 2.0 };
    }
    if args.equal.is_some() {
        let spans = DVec2::new(x.to - x.from, y.to - y.from).abs();
        size = spans * (size / spans).min_element();
    }
    let categories = data.iter().map(|own| &own.categories).find(|own| !own.is_empty()).cloned().unwrap_or_default();
    let compared = data.iter().filter(|own| own.is_compared).count();
    let placing = DAffine2::from_scale_angle_translation(size, 0.0, stage.place(centre) - size / 2.0);
    let axes = Axes { id: 0, scales: [x, y], placing, categories, compared };
    stage.note_axes(args.naming.map(|name| name.text), &axes);
    if stage.is_seeking() {
        return Ok(());
    }
    let tables = || data.iter().filter(|own| !own.is_computed);
    let x_heading = tables().find(|own| own.categories.is_empty()).map(|own| own.x_heading.clone());
    let mut y_headings =
        tables().flat_map(|own| &own.series).map(|(heading, _)| heading.clone()).filter(|heading| !heading.is_empty());
    let y_heading = y_headings.next().filter(|first| y_headings.all(|other| other == *first));
    let mut titles = [Caption::given(stage, args.x_label)?, Caption::given(stage, args.y_label)?];
    for (title, heading) in titles.iter_mut().zip([x_heading.filter(|_| x.kind != ScaleKind::Date), y_heading]) {
        *title =
            title.take().or(heading.map(|heading| Caption::plain(&*heading))).filter(|title| !title.text.is_empty());
    }
    let steps = [step(stage, args.x_step, &x)?, step(stage, args.y_step, &y)?];
    // The axes of a function cross at the origin, and those of data keep to the edges, clear of it.
    let is_inside = |scale: &Scale| scale.kind == ScaleKind::Linear && (0.02..0.98).contains(&scale.share(0.0));
    let crosses = tables().next().is_none() && (is_inside(&x) || is_inside(&y));
    Ruling { axes: &axes, em, steps, titles, crosses, has_grid: args.grid.is_some(), span: &args.call.span }.draw(stage)
}

fn step(stage: &mut Stage, argument: Optional, scale: &Scale) -> Result<Option<f64>> {
    let step = stage.optional_number(argument)?;
    if step.is_some_and(|step| step <= 0.0 || (scale.to - scale.from).abs() / step > 199.0) {
        fail!(at argument.place(), "a step is above 0, and gives at most 200 ticks; make it larger");
    }
    Ok(step)
}

command! {
    struct NumberLineCommand {
        takes { from: Number, to: Number }
        option "at" { x: Number = 0.0, y: Number = 0.0 }
        option "length" { length: Number }
        option "step" { step: Number }
        option "x-scale" { x_scale: ScaleKind }
        option "text-size" { text_size: Number = 32.0 }
        with { naming: Naming }
    }
    step("number-line", number_line)
        .help(
            "Draws a line of numbers or dates, centred on X Y. Its ticks are as for axes. For what is placed in it, x is \
             a number of the line, and y the height above it in the layer's units.",
        )
        .example("number-line -5 5 as line\ndot (sqrt 2) 0 in line color gold\nmath \"\\sqrt 2\" at (sqrt 2) 70 size 50 in line")
}

fn number_line(stage: &mut Stage, args: NumberLineCommand) -> Result<()> {
    let Some(scale) = given(stage, [args.from.into(), args.to.into()], args.x_scale.map(|kind| kind.value))? else {
        return Ok(());
    };
    let em = text_size(stage, args.text_size)?.max(1.0);
    let length = stage.optional_number(args.length)?.unwrap_or(stage.safe_area().size().x - 2.0 * OVERHANG - em);
    let centre = stage.flat_point([args.x, args.y])?;
    let placing = DAffine2::from_scale_angle_translation(
        DVec2::new(length, 1.0),
        0.0,
        stage.place(centre) - DVec2::X * length / 2.0,
    );
    let height = Scale { kind: ScaleKind::Linear, from: 0.0, to: 1.0 };
    stage.note_axes(
        args.naming.map(|name| name.text),
        &Axes { id: 0, scales: [scale, height], placing, categories: Vec::new(), compared: 0 },
    );
    let point = |value: f64| placing.transform_point2(DVec2::X * scale.share(value));
    let style = Style { width: 3.0, ..Style::default() };
    let ends = [point(scale.from) - DVec2::X * OVERHANG / 2.0, point(scale.to) + DVec2::X * OVERHANG];
    let mut strokes = vec![Stroke::through(ends, false, Style { head: 20.0, ..style })];
    let mut captions = Captions::default();
    for Tick { value, label } in ticks::of(&scale, length.abs() / em / 3.0, step(stage, args.step, &scale)?) {
        let reach = DVec2::Y * if label.is_some() { 1.3 * TICK } else { 0.7 * TICK };
        strokes.push(Stroke::through(
            [point(value) + reach, point(value) - reach],
            false,
            Style { line: Paint::PEN, ..style },
        ));
        if let Some(label) = label {
            captions.add(
                label.set(stage, f64::INFINITY, &args.call.span)?,
                em,
                point(value) - reach - DVec2::Y * em / 2.0,
                DVec2::NEG_Y,
            );
        }
    }
    stage.draw_in_pen_space(strokes)?;
    captions.draw(stage, 1.0)
}
