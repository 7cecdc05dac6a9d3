//! Vector fields.

use flyby_animation::Name;
use flyby_base::{Ordered, Result, fail};
use flyby_drawing::{Paint, Stroke, Style};
use flyby_film::{Call, Stage};
use flyby_picture::Color;
use glam::{DVec2, DVec4};

use super::data::{Data, Foresight};
use super::sampling::value_at;
use super::{axes_of, ramp};
use crate::library::strokes::InkOptions;
use crate::{Command, Declared};

pub(super) fn commands() -> Vec<Command> {
    vec![VectorFieldCommand::declaration()]
}

command! {
    struct VectorFieldCommand {
        takes { u: Number, v: Number }
        option "count" { count: Number = 21.0 }
        option "longest" { longest: Number }
        with { ink: InkOptions }
        list "gradient" { gradient: Color }
        with { naming: Naming }
    }
    step("vector-field", vector_field)
        .plotted()
        .help(
            "Covers the last axes with arrows, so many across, from two formulas of x and y. Length and colour show \
             strength. An arrow fills its cell at the longest strength, which until set is one that few exceed; give it if \
             the field changes.",
        )
        .example("axes x -4 4 y -2 2 equal\nvector-field (- y) x")
}

/// A field has no numbers for its axes, but it fills them, so they keep to the edges as they do for data.
pub(super) fn foreseen(_: &mut Stage, call: &Call, _: Foresight) -> Result<Option<Data>> {
    Ok(VectorFieldCommand::of(call).map(|_| Data::default()))
}

fn color_at(colors: &[Color], share: f64) -> Color {
    let place = share * (colors.len() - 1) as f64;
    let first = (place as usize).min(colors.len() - 2);
    Color(DVec4::from(colors[first].0).lerp(colors[first + 1].0.into(), place - first as f64).into())
}

fn vector_field(stage: &mut Stage, args: VectorFieldCommand) -> Result<()> {
    let axes = axes_of(stage)?;
    let size = DVec2::new(axes.placing.matrix2.x_axis.length(), axes.placing.matrix2.y_axis.length());
    let across = stage.number(args.count)?.round();
    let counts = DVec2::new(across, (across * size.y / size.x).round().max(1.0));
    if across < 1.0 || counts.element_product() > 4000.0 {
        fail!(at args.count.span, "a field has 1 to 4000 arrows in all; change the count");
    }
    let names = ["x", "y"].map(Name::from);
    let mut arrows = Vec::new();
    for index in 0..counts.element_product() as u32 {
        let share = (DVec2::new(f64::from(index) / counts.y, f64::from(index) % counts.y).floor() + 0.5) / counts;
        let point = DVec2::new(axes.scales[0].value(share.x), axes.scales[1].value(share.y));
        let locals = [(&names[0], point.x), (&names[1], point.y)];
        let vector =
            value_at(stage, &args.u, &locals)?.zip(value_at(stage, &args.v, &locals)?).map_or(DVec2::ZERO, DVec2::from);
        // It points the way that a short step along the vector goes on these axes.
        let step =
            1e-6 * (axes.scales[0].to - axes.scales[0].from).abs().min((axes.scales[1].to - axes.scales[1].from).abs());
        let way = (axes.place(point + vector.normalize_or_zero() * step) - axes.place(point)).try_normalize();
        arrows.extend(way.map(|way| (axes.place(point), way, vector.length())));
    }
    let mut strengths: Vec<f64> = arrows.iter().map(|(.., strength)| *strength).collect();
    strengths.order_by(f64::total_cmp);
    let usual = strengths.get(strengths.len() * 9 / 10).copied().unwrap_or(1.0);
    let longest = stage.optional_number(args.longest)?.unwrap_or(usual).max(1e-300);
    let colors = ramp(stage, &args.gradient)?;
    let is_colored = stage.color(args.ink.color)?.is_some();
    let cell = (size / counts).min_element();
    let style = args.ink.applied(stage, Style { width: (cell / 18.0).clamp(1.5, 4.0), ..Style::default() })?;
    let arrow = |&(centre, way, strength): &(DVec2, DVec2, f64)| {
        let share = (strength / longest).min(1.0);
        let half = way * 0.43 * cell * share;
        let line = if is_colored { style.line } else { Paint::own(color_at(&colors, share)) };
        Stroke::through([centre - half, centre + half], false, Style { line, head: 5.0 + 3.0 * style.width, ..style })
    };
    stage.draw_in_pen_space(arrows.iter().map(arrow).collect())
}
