//! Lines on a graph: functions, data and parametric curves, with their areas and tangents.

use flyby_animation::{Formula, Name};
use flyby_base::{Ordered, Result, fail, quoted};
use flyby_drawing::{Paint, Stroke, Style};
use flyby_film::{Axes, Call, Optional, Scale, ScaleKind, Series, Stage, Swatch};
use glam::DVec2;

use super::data::{self, Data, Foresight};
use super::sampling::{GAP, between, clipped, clipped_area, sampled, stretches, thinned, value_at};
use super::{axes_of, paint_of};
use crate::library::captions::Caption;
use crate::library::shapes::dot_at;
use crate::library::solids::length;
use crate::library::strokes::{FillOptions, InkOptions};
use crate::{Command, Declared};

const LINE_WIDTH: f64 = 5.0;
/// How many places of a function are tried, to find the range of its values.
const TRIALS: u32 = 200;

pub(super) fn commands() -> Vec<Command> {
    vec![
        PlotCommand::declaration(),
        ParametricCommand::declaration(),
        AreaCommand::declaration(),
        TangentCommand::declaration(),
    ]
}

command! {
    struct PlotCommand {
        takes { source: Number }
        list "columns" { column: NewName }
        option "from" { from: Number }
        option "to" { to: Number }
        option "until" { until: Number }
        flag "dot" { dot: Flag }
        option "label" { label: Text }
        with { ink: InkOptions }
        option "fill" { fill: Color }
        with { naming: Naming }
    }
    step("plot", plot)
        .plotted()
        .help(
            "Draws a line on the last axes: a formula of x, a curve, or a table. A table's first column is x and the \
             others are lines, unless columns names them. It runs from one x to another, and is drawn only until a third, \
             which may be a symbol. A dot rides its end, and is the thing NAME.dot. Fill colours it down to y = 0. \
             The label is for the legend.",
        )
        .example("key now 0 0\nkey now 2s 10 linear\naxes x 0 10 y -1 1\nplot (sin x) until now dot")
}

fn function_point(stage: &mut Stage, formula: &Formula, x: f64) -> Result<DVec2> {
    Ok(value_at(stage, formula, &[(&Name::from("x"), x)])?.map_or(GAP, |y| DVec2::new(x, y)))
}

/// The range of x between two options, or else the ends of a scale.
fn domain(stage: &mut Stage, ends: [Optional; 2], usual: [f64; 2]) -> Result<[f64; 2]> {
    let from = stage.optional_number(ends[0])?.unwrap_or(usual[0].min(usual[1]));
    let to = stage.optional_number(ends[1])?.unwrap_or(usual[0].max(usual[1]));
    Ok([from.min(to), from.max(to)])
}

/// What a call will plot, if it is a line.
pub(super) fn foreseen(stage: &mut Stage, call: &Call, foresight: Foresight) -> Result<Option<Data>> {
    let trials = || (0..=TRIALS).map(|step| f64::from(step) / f64::from(TRIALS));
    if let Some(args) = ParametricCommand::of(call).filter(|_| matches!(foresight, Foresight::All(_))) {
        let [from, to] = [stage.number(args.from)?, stage.number(args.to)?];
        let points = trials().map(|share| args.point(stage, from + (to - from) * share)).collect::<Result<_>>()?;
        return Ok(Some(Data { is_scattered: true, is_computed: true, ..Data::of(points) }));
    }
    let Some(args) = PlotCommand::of(call) else { return Ok(None) };
    if let Some(mut data) = data::named(stage, &args.source, &args.column, &[])? {
        let [from, to] = domain(stage, [args.from, args.to], [f64::NEG_INFINITY, f64::INFINITY])?;
        data.series.iter_mut().for_each(|(_, points)| points.retain(|point| (from..=to).contains(&point.x)));
        return Ok(Some(Data { needs_zero: args.fill.is_given(), ..data }));
    }
    let Foresight::All(x) = foresight else { return Ok(None) };
    let usual = x.unwrap_or(Scale { kind: ScaleKind::Linear, from: -5.0, to: 5.0 });
    let [from, to] = domain(stage, [args.from, args.to], [usual.from, usual.to])?;
    let scale = Scale { from, to, ..usual };
    let mut points: Vec<DVec2> =
        trials().map(|share| function_point(stage, &args.source, scale.value(share))).collect::<Result<_>>()?;
    // The few values near a pole would flatten all the rest.
    let mut values: Vec<f64> = points.iter().map(|point| point.y).filter(|y| y.is_finite()).collect();
    values.order_by(f64::total_cmp);
    if values.len() > 20 {
        let [low, high] = [values.len() / 20, values.len() - 1 - values.len() / 20].map(|index| values[index]);
        let is_wild = |y: f64| high > low && (y - y.clamp(low, high)).abs() > 3.0 * (high - low);
        let is_pole = |[a, b, c]: &[DVec2; 3]| is_wild(b.y) && (b.y - a.y.midpoint(c.y)).abs() > 0.3 * b.y.abs();
        if points.array_windows().any(|own| is_pole(own) || (is_wild(own[1].y) && !own[0].midpoint(own[2]).is_finite()))
        {
            points.iter_mut().filter(|point| point.is_finite()).for_each(|point| point.y = point.y.clamp(low, high));
        }
    }
    let ends =
        [from, to].map(|x| DVec2::new(x, points.iter().find(|point| point.is_finite()).map_or(0.0, |point| point.y)));
    Ok(Some(Data { needs_zero: args.fill.is_given(), is_computed: true, ..Data::of([&points[..], &ends].concat()) }))
}

/// The areas between the stretches of a line and y = 0.
fn areas(axes: &Axes, points: &[DVec2], fill: Paint) -> Vec<Stroke> {
    let area = |stretch: &[DVec2]| {
        let feet = [stretch[stretch.len() - 1], stretch[0]].map(|end| end.with_y(0.0));
        clipped_area(axes, stretch.iter().copied().chain(feet), Style::filled(fill))
    };
    stretches(points).filter_map(area).collect()
}

fn draw_all(stage: &mut Stage, strokes: &[Stroke]) -> Result<()> {
    strokes.chunks(flyby_base::limits::STROKES).try_for_each(|chunk| stage.draw_in_pen_space(chunk.to_vec()))
}

fn plot(stage: &mut Stage, args: PlotCommand) -> Result<()> {
    let axes = axes_of(stage)?;
    let scale = axes.scales[0];
    let [from, to] = domain(stage, [args.from, args.to], [scale.from, scale.to])?;
    let named = data::named(stage, &args.source, &args.column, &[])?;
    let formula = named.is_none().then_some(args.source.formula);
    let all = match named {
        Some(data) => data.series,
        None => {
            let shares = [from, to].map(|x| scale.share(x).clamp(0.0, 1.0));
            let points = sampled(
                &mut |share| function_point(stage, &args.source, scale.value(share)),
                &|point| axes.place(point),
                shares,
            )?;
            if !points.iter().any(|point| point.is_finite()) {
                stage.warn("this formula has no value anywhere on its axes; check its range".into(), &args.source.span);
            }
            vec![(Name::default(), points)]
        }
    };
    // A plot is drawn on from left to right, so that its dot keeps in step with x.
    let reveal = std::mem::replace(&mut stage.pen.reveal, 1.0);
    let until = stage.optional_number(args.until)?.unwrap_or(to).min(to);
    let until = if reveal < 1.0 {
        scale.value(scale.share(from) + (scale.share(until) - scale.share(from)) * reveal)
    } else {
        until
    };
    let is_alone = all.len() == 1;
    for (heading, points) in all {
        let points = thinned(between(&axes, &points, [from - 1e-9 * (to - from), to + 1e-9 * (to - from)]));
        let line = paint_of(stage, &axes, args.ink.color, is_alone)?;
        let style = args.ink.applied(stage, Style { line, width: LINE_WIDTH, ..Style::default() })?;
        let label = Caption::given(stage, args.label)?.filter(|_| is_alone).unwrap_or(Caption::plain(&*heading));
        let mut shown = between(&axes, &points, [f64::NEG_INFINITY, until + 1e-9 * (to - from)]);
        if shown.iter().all(|point| !point.is_finite()) && args.dot.is_some() {
            shown = Vec::from_iter(points.iter().copied().find(|point| point.is_finite()));
        }
        let fill = stage.color(args.fill)?.map_or(Vec::new(), |fill| areas(&axes, &shown, Paint::own(fill)));
        let tip = shown.iter().rfind(|point| point.is_finite()).copied().filter(|_| args.dot.is_some());
        let is_within = |tip: &DVec2| (axes.shares(*tip) - 0.5).abs().max_element() <= 0.5 + 1e-6;
        let dot = Vec::from_iter(
            tip.filter(is_within).map(|tip| dot_at(axes.place(tip), 2.2 * style.width.max(4.0), style.line)),
        );
        // A value between two gaps has no line, and would be lost.
        let lone = stretches(&points).filter(|own| own.len() == 1 && own[0].x <= until && is_within(&own[0]));
        let lone: Vec<Stroke> = lone.map(|own| dot_at(axes.place(own[0]), 1.4 * style.width, style.line)).collect();
        stage.piece(&mut |stage| {
            draw_all(stage, &[fill.clone(), clipped(&axes, &shown, style), lone.clone()].concat())?;
            match args.naming.filter(|_| args.dot.is_some()) {
                Some(name) => stage.member(&format!("{}.dot", name.text).into(), &mut |stage| {
                    let own = stage.overriding(&format!("{}.dot.color", name.text))?.is_some();
                    let recolored = dot.iter().map(|dot| Stroke {
                        style: if own { Style::filled(Paint::PEN) } else { dot.style },
                        ..dot.clone()
                    });
                    draw_all(stage, &recolored.collect::<Vec<_>>())
                })?,
                None => draw_all(stage, &dot)?,
            }
            let series = Series {
                axes: axes.id,
                label: label.text.clone(),
                is_styled: label.is_styled,
                swatch: Swatch::Line,
                style,
                points: points.clone(),
                formula: formula.cloned(),
            };
            stage.note_series(args.naming.map(|name| name.text), series);
            Ok(())
        })?;
    }
    stage.pen.reveal = reveal;
    Ok(())
}

command! {
    struct ParametricCommand {
        takes { x_formula: Number, y_formula: Number }
        option "from" { from: Number = 0.0 }
        option "to" { to: Number = 1.0 }
        with { ink: InkOptions }
        with { filling: FillOptions }
        option "head" { head: Number = 0.0 }
        with { naming: Naming }
    }
    step("parametric", parametric)
        .help(
            "Draws the curve that two formulas of t give, as t runs from one number to another. It is closed if its ends \
             meet, and has the options of stroke. With in, it is in the units of some axes.",
        )
        .example("parametric (* 400 (sind (* 3 t))) (* 300 (sind (* 2 t))) to 360 color gold")
}

impl ParametricCommand<'_> {
    fn point(&self, stage: &mut Stage, t: f64) -> Result<DVec2> {
        let name = Name::from("t");
        let x = value_at(stage, &self.x_formula, &[(&name, t)])?;
        Ok(x.zip(value_at(stage, &self.y_formula, &[(&name, t)])?).map_or(GAP, DVec2::from))
    }
}

fn parametric(stage: &mut Stage, args: ParametricCommand) -> Result<()> {
    let axes = stage.units();
    let range = [stage.number(args.from)?, stage.number(args.to)?];
    let magnification = stage.projection().magnification_at(glam::DVec4::W);
    let place = |point: DVec2| axes.as_ref().map_or(point, |axes| axes.place(point));
    let points = sampled(&mut |t| args.point(stage, t), &|point| place(point) * magnification, range)?;
    let closed = points.iter().all(|point| point.is_finite())
        && place(points[0]).distance(place(points[points.len() - 1])) * magnification < 0.5;
    let head = length(stage, args.head)?;
    let style = args.ink.applied(stage, Style { head, ..Style::default() })?;
    let style = args.filling.applied(stage, style, closed)?;
    let is_within =
        |axes: &Axes| points.iter().all(|point| (axes.shares(*point) - 0.5).abs().max_element() <= 0.5 + 1e-6);
    let mut strokes: Vec<Stroke> = match axes.as_deref().filter(|axes| !is_within(axes)) {
        Some(axes) => {
            let inside = stretches(&points)
                .filter(|_| style.fill.shows())
                .filter_map(|own| clipped_area(axes, own.iter().copied(), Style { width: 0.0, ..style }));
            inside.chain(clipped(axes, &points, Style { fill: Paint::NONE, ..style })).collect()
        }
        None => stretches(&points)
            .map(|own| {
                Stroke::through(own[..own.len() - usize::from(closed)].iter().copied().map(place), closed, style)
            })
            .collect(),
    };
    strokes.iter_mut().for_each(|stroke| args.filling.shading.aim(stroke));
    strokes.iter_mut().rev().skip(1).for_each(|stroke| stroke.style.head = 0.0);
    draw_all(stage, &strokes)
}

command! {
    struct AreaCommand {
        takes { plot: Drawn }
        option "from" { from: Number }
        option "to" { to: Number }
        option "against" { against: Drawn }
        option "strips" { strips: Number }
        option "fill" { fill: Color }
        with { naming: Naming }
    }
    step("area", area)
        .help(
            "Shades the area between a plot and y = 0, or against another plot, from one x to another. With strips, it is \
             so many rectangles, each as high as the plot at its middle. It has a tint of the plot's colour until set.",
        )
        .example("axes x 0 3 y 0 9\nplot (* x x) as parabola\narea parabola from 1 to 2.5")
}

/// A plotted line's y at an x, where it has one.
fn height(stage: &mut Stage, series: &Series, axes: &Axes, x: f64) -> Result<Option<f64>> {
    match &series.formula {
        Some(formula) => value_at(stage, formula, &[(&Name::from("x"), x)]),
        None => Ok(between(axes, &series.points, [x, x]).first().map(|point| point.y)),
    }
}

fn area(stage: &mut Stage, args: AreaCommand) -> Result<()> {
    let (series, axes, presence) = stage.series(args.plot)?;
    stage.pen.opacity *= presence;
    let [from, to] = domain(stage, [args.from, args.to], [axes.scales[0].from, axes.scales[0].to])?;
    let color = stage.color(Optional { field: "color", formula: args.call.get("color"), call: args.call })?;
    let tint = color.map_or(series.style.line, Paint::own).faded(0.35);
    let fill = stage.color(args.fill)?.map_or(tint, Paint::own);
    let other = args.against.map(|other| stage.series(other)).transpose()?.map(|(other, ..)| other);
    let reveal = std::mem::replace(&mut stage.pen.reveal, 1.0);
    let reached = from + (to - from) * reveal;
    let own = between(&axes, &series.points, [from, reached]);
    let strokes = match (stage.optional_number(args.strips)?.map(f64::round), other) {
        (Some(count), _) if !(1.0..=2000.0).contains(&count) => {
            fail!(at args.strips.place(), "an area has 1 to 2000 strips")
        }
        (Some(count), other) => {
            let width = (to - from) / count;
            let style = Style {
                line: Paint::own(fill.color).faded(2.0_f64.min(1.0 / fill.color.0[3].max(1e-9))),
                width: (40.0 / count).clamp(0.5, 2.0),
                fill,
                ..Style::default()
            };
            let mut strips = Vec::new();
            for left in (0..(count * reveal).round() as u32).map(|index| from + width * f64::from(index)) {
                let base =
                    other.as_ref().map_or(Ok(Some(0.0)), |other| height(stage, other, &axes, left + width / 2.0))?;
                let Some((base, top)) = base.zip(height(stage, &series, &axes, left + width / 2.0)?) else { continue };
                let corners = [(left, base), (left + width, base), (left + width, top), (left, top)];
                strips.extend(clipped_area(&axes, corners.into_iter().map(DVec2::from), style));
            }
            strips
        }
        (None, Some(other)) => {
            let back = between(&axes, &other.points, [from, reached]).into_iter().rev();
            Vec::from_iter(clipped_area(
                &axes,
                own.into_iter().chain(back).filter(|point| point.is_finite()),
                Style::filled(fill),
            ))
        }
        (None, None) => areas(&axes, &own, fill),
    };
    if stage.parting().is_some() {
        strokes.chunks(1).try_for_each(|strip| stage.piece(&mut |stage| draw_all(stage, strip)))?;
    } else {
        draw_all(stage, &strokes)?;
    }
    stage.pen.reveal = reveal;
    Ok(())
}

command! {
    struct TangentCommand {
        takes { plot: Drawn, x: Number }
        option "length" { length: Number = 400.0 }
        with { ink: InkOptions }
        with { naming: Naming }
    }
    step("tangent", tangent)
        .help("Draws the line that touches a plot at an x, with a dot there, which is the thing NAME.dot. Its length is in the layer's units.")
        .example("key a 0 -2\nkey a 2s 2\naxes x -3 3 y -1 9\nplot (* x x) as parabola\ntangent parabola a color gold")
}

fn tangent(stage: &mut Stage, args: TangentCommand) -> Result<()> {
    let (series, axes, presence) = stage.series(args.plot)?;
    if series.swatch != Swatch::Line {
        fail!(at args.plot.span, "{} is no line, so it has no tangent; name a plot", quoted(args.plot.text));
    }
    stage.pen.opacity *= presence;
    let scale = axes.scales[0];
    let share = scale.share(stage.number(args.x)?);
    let step = if series.formula.is_some() { 1e-5 } else { 4e-3 };
    let mut point = |share: f64| {
        Ok(height(stage, &series, &axes, scale.value(share))?.map(|y| axes.place(DVec2::new(scale.value(share), y))))
    };
    let [before, touch, after]: [Result<Option<DVec2>>; 3] = [point(share - step), point(share), point(share + step)];
    let Some(touch) = touch? else { return Ok(()) };
    let along =
        (after?.unwrap_or(touch) - before?.unwrap_or(touch)).normalize_or(DVec2::X) * length(stage, args.length)? / 2.0;
    let style = args.ink.applied(stage, Style::default())?;
    draw_all(stage, &[Stroke::through([touch - along, touch + along], false, style)])?;
    let mut dot = |stage: &mut Stage| draw_all(stage, &[dot_at(touch, 2.4 * style.width.max(3.5), style.line)]);
    match args.naming {
        Some(name) => stage.member(&format!("{}.dot", name.text).into(), &mut dot),
        None => dot(stage),
    }
}
