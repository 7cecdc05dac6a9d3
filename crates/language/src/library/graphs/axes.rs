//! Axes and number lines.

use flyby_animation::{Expression, Formula, date, show_number};
use flyby_base::{Located, Result, fail};
use flyby_drawing::{Paint, Stroke, Style};
use flyby_film::{Axes, Optional, Scale, ScaleKind, Stage, Step, all_given};
use flyby_passes::Lens;
use glam::{DAffine2, DVec2};

use super::data::{Data, Foresight};
use super::ruling::{LABEL_ROOM, OVERHANG, Ruling, TICK};
use super::ticks::{self, Tick};
use super::{bars, fields, lines, points};
use crate::Command;
use crate::library::captions::{Caption, Captions};
use crate::library::fonts::text_size;

pub(super) fn commands() -> Vec<Command> {
    vec![AxesCommand::declaration(), NumberLineCommand::declaration()]
}

choice!(impl ScaleKind { "linear" => Self::Linear, "log" => Self::Log, "date" => Self::Date });

command! {
    struct AxesCommand {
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
        .looks_ahead()
        .help(
            "Draws axes, for the plots on the lines after it. A range, a label or a scale that is left out comes from \
             those plots. The box is centred on X Y, and fills most of the frame until it has a size. Labels are styled \
             text. A step is the distance between ticks, in days for dates, and may be a share of pi. With equal, a unit is as \
             long on both axes.",
        )
        .example("axes x 0 (* 2 pi) x-step (/ pi 2) x-label \"$\\theta$\" grid\nplot (sin x)")
}

/// Whether a number was written as a date.
fn is_date(formula: &Formula) -> bool {
    matches!(formula.expression, Expression::Constant(_)) && date::parse(formula.span.text().trim_matches('"')).is_ok()
}

/// What the steps after some axes plot on them.
fn plotted(stage: &mut Stage, args: &AxesCommand, foresight: Foresight) -> Result<Vec<Data>> {
    let mut found = Vec::new();
    let mut are_last = true;
    let following = stage.following.clone();
    let mut waiting: Vec<&Step> = following.iter().rev().map(|step| &**step).collect();
    while let Some(step) = waiting.pop() {
        // What a loop plots depends on its counter, so it cannot be foreseen.
        waiting.extend(step.body.iter().rev().filter(|_| step.traits.is_thing).map(|inner| &**inner));
        are_last &= !step.traits.looks_ahead;
        let named = step.call.get("in").and_then(Formula::word);
        if named.map_or(are_last && step.traits.is_plotted, |name| args.naming.is_some_and(|own| own.text == name)) {
            let own = [bars::foreseen, points::foreseen, lines::foreseen, fields::foreseen]
                .into_iter()
                .find_map(|foresee| foresee(stage, &step.call, foresight).transpose());
            found.extend(own.transpose().at(&step.call.span)?);
        }
    }
    Ok(found)
}

/// The least and the most that some data reach along an axis.
fn reach(data: &[Data], axis: usize, is_log: bool, x: Option<Scale>) -> Option<[f64; 2]> {
    let mut ends: Option<[f64; 2]> = None;
    for own in data {
        let margin = |index: usize| own.margins.get(index).or(own.margins.last()).map_or(0.0, |margin| margin[axis]);
        let points = own.series.iter().flat_map(|(_, points)| points.iter().enumerate());
        let shows = |(_, point): &(usize, &DVec2)| {
            point.is_finite() && x.is_none_or(|x| (-1e-9..=1.0 + 1e-9).contains(&x.share(point.x)))
        };
        let values =
            points.filter(shows).flat_map(|(index, point)| [point[axis] - margin(index), point[axis] + margin(index)]);
        for value in values.chain((own.needs_zero && axis == 1).then_some(0.0)).filter(|value| !is_log || *value > 0.0)
        {
            ends = Some(ends.map_or([value; 2], |[low, high]| [low.min(value), high.max(value)]));
        }
    }
    ends
}

fn checked(kind: ScaleKind, [from, to]: [f64; 2], place: Optional) -> Result<Scale> {
    let [first, last] = [from, to].map(|end| show_number(end, 9));
    if kind == ScaleKind::Log && from.min(to) <= 0.0 {
        fail!(at place.place(), "a logarithmic axis cannot run from {first} to {last}; keep both ends above 0");
    }
    if (to - from).abs() <= 1e-13 * to.abs().max(1e-200) || from.abs().max(to.abs()) > 1e200 {
        fail!(at place.place(), "an axis cannot run from {first} to {last}; part its ends, and keep them within 1e200");
    }
    if kind == ScaleKind::Date {
        date::checked(from).and(date::checked(to)).at(place.place())?;
    }
    Ok(Scale { kind, from, to })
}

/// The scale that a range gives, if there is one.
fn given(stage: &mut Stage, ends: [Optional; 2], kind: Option<ScaleKind>) -> Result<Option<Scale>> {
    let Some([from, to]) = all_given(ends) else { return Ok(None) };
    let is_dated = |formula: &Formula| {
        let definition = formula.symbol().and_then(|name| stage.scope.definition(name));
        is_date(definition.unwrap_or(formula))
    };
    let kind = kind.unwrap_or(if is_dated(&from) { ScaleKind::Date } else { ScaleKind::Linear });
    checked(kind, [stage.number(from)?, stage.number(to)?], ends[0]).map(Some)
}

/// The scale that holds some data along an axis.
fn fitted(
    data: &[Data],
    axis: usize,
    kind: Option<ScaleKind>,
    room: f64,
    x: Option<Scale>,
    place: Optional,
) -> Result<Scale> {
    let has = |test: &dyn Fn(&Data) -> bool| data.iter().any(test);
    let kind = kind.unwrap_or(if has(&|own| own.is_date[axis]) { ScaleKind::Date } else { ScaleKind::Linear });
    let usual = if kind == ScaleKind::Log { [1.0, 100.0] } else { [-5.0, 5.0] };
    let [low, high] = reach(data, axis, kind == ScaleKind::Log, x).unwrap_or(usual);
    let ends = if axis == 0 && has(&|own| !own.categories.is_empty()) {
        [low.round().min(low.ceil()).max(1.0) - 0.6, high.floor() + 0.6]
    } else if axis == 0 && kind != ScaleKind::Log && low < high && !has(&|own| own.is_scattered) {
        // A line runs from edge to edge.
        [low, high]
    } else {
        let margin = if kind == ScaleKind::Log || !has(&|own| own.is_scattered) { 0.0 } else { 0.03 * (high - low) };
        let low = if low >= 0.0 { (low - margin).max(0.0) } else { low - margin };
        ticks::around(kind, [low, high + margin], room)
    };
    checked(kind, ends, place)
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
    let centre =
        DVec2::new(stage.optional_number(args.x)?.unwrap_or(usual_x), stage.optional_number(args.y)?.unwrap_or(0.0));
    let room = size / em / LABEL_ROOM;
    let [x_kind, y_kind] = [args.x_scale, args.y_scale].map(|kind| kind.map(|kind| kind.value));
    let x = given(stage, [args.x_from, args.x_to], x_kind)?;
    let y = given(stage, [args.y_from, args.y_to], y_kind)?;
    let mut data = plotted(stage, &args, Foresight::Data)?;
    // Data decide the range of x, and a function then spans that.
    let has_data = data.iter().any(|own| own.points().next().is_some());
    let x = if x.is_none() && has_data { Some(fitted(&data, 0, x_kind, room.x, None, args.x_from)?) } else { x };
    if x.is_none() || y.is_none() {
        let usual = x_kind.filter(|kind| *kind == ScaleKind::Log).map(|kind| Scale { kind, from: 1.0, to: 100.0 });
        data = plotted(stage, &args, Foresight::All(x.or(usual)))?;
    }
    let x = x.map_or_else(|| fitted(&data, 0, x_kind, room.x, None, args.x_from), Ok)?;
    let y = y.map_or_else(|| fitted(&data, 1, y_kind, room.y, Some(x), args.y_from), Ok)?;
    if args.equal.is_some() {
        let spans = DVec2::new(x.to - x.from, y.to - y.from).abs();
        size = spans * (size / spans).min_element();
    }
    let categories = data.iter().map(|own| &own.categories).find(|own| !own.is_empty()).cloned().unwrap_or_default();
    let placing = DAffine2::from_scale_angle_translation(size, 0.0, stage.place(centre) - size / 2.0);
    let axes = Axes { id: 0, scales: [x, y], placing, categories };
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
        &Axes { id: 0, scales: [scale, height], placing, categories: Vec::new() },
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
