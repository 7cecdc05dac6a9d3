//! The ranges of some axes: those that are given, or else those that hold what is plotted.

use std::collections::BTreeSet;
use std::sync::Arc;

use flyby_animation::{Expression, Formula, date, show_number};
use flyby_base::{Located, Result, fail};
use flyby_film::{Optional, Scale, ScaleKind, Stage, Step, all_given};
use glam::DVec2;

use super::axes::AxesCommand;
use super::data::{Data, Foresight};
use super::{bars, fields, lines, points, ticks};

/// A range is fitted to at most so many moments of its shot.
const MOST_MOMENTS: usize = 24;

/// Whether a number was written as a date.
fn is_date(formula: &Formula) -> bool {
    matches!(formula.expression, Expression::Constant(_)) && date::parse(formula.span.text().trim_matches('"')).is_ok()
}

/// The steps after some axes that plot on them.
fn plots<'a>(following: &'a [Arc<Step>], args: &AxesCommand) -> Vec<&'a Step> {
    let mut found = Vec::new();
    let mut are_last = true;
    let mut waiting: Vec<&Step> = following.iter().rev().map(|step| &**step).collect();
    while let Some(step) = waiting.pop() {
        // What a loop plots depends on its counter, so it cannot be foreseen.
        waiting.extend(step.body.iter().rev().filter(|_| step.traits.is_thing).map(|inner| &**inner));
        are_last &= !step.traits.looks_ahead;
        let named = step.call.get("in").and_then(Formula::word);
        if named.map_or(are_last && step.traits.is_plotted, |name| args.naming.is_some_and(|own| own.text == name)) {
            found.push(step);
        }
    }
    found
}

/// What those steps plot.
fn plotted(stage: &mut Stage, args: &AxesCommand, foresight: Foresight) -> Result<Vec<Data>> {
    let mut found = Vec::new();
    for step in plots(&stage.following.clone(), args) {
        let own = [bars::foreseen, points::foreseen, lines::foreseen, fields::foreseen]
            .into_iter()
            .find_map(|foresee| foresee(stage, &step.call, foresight).transpose());
        found.extend(own.transpose().at(&step.call.span)?);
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
pub(super) fn given(stage: &mut Stage, ends: [Optional; 2], kind: Option<ScaleKind>) -> Result<Option<Scale>> {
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

/// The data and the two scales at the stage's frame. `room` is how many labels fit along each axis.
fn present(stage: &mut Stage, args: &AxesCommand, room: DVec2) -> Result<(Vec<Data>, [Scale; 2])> {
    let [x_kind, y_kind] = [args.x_scale, args.y_scale].map(|kind| kind.map(|kind| kind.value));
    let x = given(stage, [args.x_from, args.x_to], x_kind)?;
    let y = given(stage, [args.y_from, args.y_to], y_kind)?;
    let mut data = plotted(stage, args, Foresight::Data)?;
    // Data decide the range of x, and a function then spans that.
    let has_data = data.iter().any(|own| own.points().next().is_some());
    let x = if x.is_none() && has_data { Some(fitted(&data, 0, x_kind, room.x, None, args.x_from)?) } else { x };
    if x.is_none() || y.is_none() {
        let usual = x_kind.filter(|kind| *kind == ScaleKind::Log).map(|kind| Scale { kind, from: 1.0, to: 100.0 });
        data = plotted(stage, args, Foresight::All(x.or(usual)))?;
    }
    let x = x.map_or_else(|| fitted(&data, 0, x_kind, room.x, None, args.x_from), Ok)?;
    let y = y.map_or_else(|| fitted(&data, 1, y_kind, room.y, Some(x), args.y_from), Ok)?;
    Ok((data, [x, y]))
}

/// The same, but a range that is left out holds the plots at every key of the shot, so that it does not jump as they move.
pub(super) fn steady(stage: &mut Stage, args: &AxesCommand, room: DVec2) -> Result<(Vec<Data>, [Scale; 2])> {
    let (data, mut scales) = present(stage, args, room)?;
    let are_given = [args.x_from.is_given(), args.y_from.is_given()];
    let film = stage.film;
    let varies = |own: &Expression| matches!(own, Expression::Symbol(name) if !["x", "y", "t", "pi"].contains(&&**name) && film.thing(name).is_none());
    let following = stage.following.clone();
    let calls = plots(&following, args).into_iter().map(|step| &step.call).chain([args.call]);
    let mut shaping =
        calls.flat_map(|call| &call.fields).filter(|(field, _)| !["until", "color", "fill"].contains(field));
    if are_given == [true; 2] || !shaping.any(|(_, formula)| formula.has(&varies)) {
        return Ok((data, scales));
    }
    let keys = stage.scope.symbols().tracks.values().flat_map(|track| track.keys());
    let frames: BTreeSet<u32> = keys.map(|key| key.frame).collect();
    for frame in frames.iter().step_by(frames.len().div_ceil(MOST_MOMENTS).max(1)) {
        let then = stage.scope.at_frame(f64::from(*frame));
        let now = std::mem::replace(&mut stage.scope, then);
        let found = present(stage, args, room);
        stage.scope.steps_left = std::mem::replace(&mut stage.scope, now).steps_left;
        // A mistake at another frame is reported there.
        let Ok((_, others)) = found else { continue };
        for axis in (0..2).filter(|axis| !are_given[*axis]) {
            scales[axis].from = scales[axis].from.min(others[axis].from);
            scales[axis].to = scales[axis].to.max(others[axis].to);
        }
    }
    Ok((data, scales))
}
