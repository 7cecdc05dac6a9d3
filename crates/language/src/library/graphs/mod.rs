//! Graphs: axes, and what is plotted on them.

mod axes;
mod bars;
mod data;
mod fields;
mod legend;
mod lines;
mod points;
mod ranges;
mod ruling;
mod sampling;
mod surfaces;
mod ticks;

use std::sync::Arc;

use flyby_base::{Result, fail};
use flyby_drawing::Paint;
use flyby_film::{Axes, Optional, Stage};
use flyby_picture::Color;

use crate::Command;

/// Okabe and Ito's colours, which those who are colour-blind can tell apart, in an order that suits dark and light pages.
const PALETTE: [&str; 7] = ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#0072b2", "#f0e442"];
/// The colours from a low value to a high one.
const RAMP: [&str; 5] = ["#3f4bb8", "#2a8fc7", "#27b89b", "#a5d44c", "#ffe14d"];

pub(crate) fn commands() -> Vec<Command> {
    [
        axes::commands(),
        lines::commands(),
        points::commands(),
        bars::commands(),
        legend::commands(),
        fields::commands(),
        surfaces::commands(),
    ]
    .concat()
}

/// The axes that a step is plotted on.
fn axes_of(stage: &mut Stage) -> Result<Arc<Axes>> {
    stage.units().map_or_else(|| fail!("this is drawn on axes, and there are none above it; add the line: axes"), Ok)
}

/// The colour of the next series on some axes: its own, if it or the pen has been given one, or else the palette's next.
fn next_paint(stage: &Stage, axes: &Axes, is_alone: bool) -> Paint {
    let palette = Color::parse(PALETTE[stage.series_on(axes).len() % PALETTE.len()]).unwrap_or(Color::WHITE);
    // A pen that is black, white or grey is the ink of the axes, and no choice of colour.
    let [red, green, blue, _] = stage.pen.color.0;
    let has_hue = red.max(green).max(blue) - red.min(green).min(blue) > 0.2;
    Paint::own(if is_alone && has_hue { stage.pen.color } else { palette })
}

/// The same, unless the step's own line or keys give it a colour.
fn paint_of(stage: &mut Stage, axes: &Axes, color: Optional, is_alone: bool) -> Result<Paint> {
    Ok(stage.color(color)?.map_or_else(|| next_paint(stage, axes, is_alone), Paint::own))
}

/// The colours that are given, or else the usual ramp.
fn ramp(stage: &mut Stage, given: &[flyby_film::Argument]) -> Result<Vec<Color>> {
    use flyby_base::Located;
    if given.len() == 1 || given.len() > flyby_drawing::Shade::MOST_COLORS {
        fail!(at given[0].span, "a gradient has 2 to {} colours", flyby_drawing::Shade::MOST_COLORS);
    }
    let own =
        given.iter().map(|color| stage.scope.evaluate(color)?.color().at(&color.span)).collect::<Result<Vec<_>>>()?;
    Ok(if own.is_empty() { RAMP.into_iter().filter_map(Color::parse).collect() } else { own })
}
