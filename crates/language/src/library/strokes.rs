//! Strokes, and the shapes that are made of them. Each is drawn where it stands, or goes into the cel around it.

use flyby_animation::show_number;
use flyby_art::{Ends, Joins};
use flyby_base::{Located, Result, fail, limits};
use flyby_drawing::{Paint, Shade, Stroke, Style, shapes};
use flyby_film::{Argument, Call, Stage, StepEffect, Word};
use glam::DVec2;

use super::text::radius;
use crate::Command;

pub(crate) fn commands() -> Vec<Command> {
    vec![StrokeCommand::declaration(), CircleCommand::declaration(), RevealCommand::declaration()]
}

arguments! {
    /// The colour, the width and the form of a line.
    pub struct InkOptions {
        option "color" { color: Color }
        option "width" { width: Number }
        flag "dashed" { dashed: Flag }
        flag "dotted" { dotted: Flag }
        option "dashes" { dash: Number, gap: Number }
        option "ends" { ends: Ends }
        option "joins" { joins: Joins }
    }
}

choice!(impl Ends { "round" => Self::Round, "butt" => Self::Butt, "square" => Self::Square });
choice!(impl Joins { "round" => Self::Round, "miter" => Self::Miter, "bevel" => Self::Bevel });

impl InkOptions<'_> {
    /// `style`, with what these options change.
    pub(super) fn applied(&self, stage: &mut Stage, style: Style) -> Result<Style> {
        let line = stage.color(self.color)?.map_or(style.line, Paint::own);
        let width = stage.optional_number(self.width)?.unwrap_or(style.width);
        if width < 0.0 {
            fail!(at self.width.place(), "a width cannot be {}; use 0 or more", show_number(width, 6));
        }
        let usual = self.dashed.map(|_| [4.0, 2.5].map(|widths| widths * width.max(3.0)));
        let usual = usual.or(self.dotted.map(|_| [0.0, 2.2 * width.max(3.0)]));
        let dashes = match (stage.optional_number(self.dash)?, stage.optional_number(self.gap)?) {
            (Some(dash), Some(gap)) if dash < 0.0 || gap < 0.0 => {
                fail!(at self.dash.place(), "a dash or a gap cannot be negative; use 0 or more")
            }
            (Some(dash), Some(gap)) => Some([dash, gap]).filter(|_| gap > 0.0),
            _ => usual.or(style.dashes),
        };
        let shade = style.shade.filter(|shade| !shade.is_line || !self.color.is_given());
        let changed = Style { line, width, dashes, shade, ..style };
        let usual_ends = if dashes == style.dashes { style.ends } else { changed.usual_ends() };
        let ends = self.ends.map_or(usual_ends, |ends| ends.value);
        // A dot is all ends, so with butt ones it needs a length to show.
        let is_squared = |[dash, _]: [f64; 2]| dash == 0.0 && ends == Ends::Butt;
        let dashes = dashes.map(|own| if is_squared(own) { [width, (own[1] - width).max(0.0)] } else { own });
        Ok(Style { ends, dashes, joins: self.joins.map_or(style.joins, |joins| joins.value), ..changed })
    }
}

arguments! {
    /// Colours that follow each other across a stroke.
    pub struct GradientOptions {
        list "gradient" { gradient: Color }
        option "toward" { toward: Number }
        flag "radial" { radial: Flag }
    }
}

impl GradientOptions<'_> {
    /// `style`, with the gradient on its inside if it `has_inside`, and otherwise on its line.
    pub(super) fn applied(&self, stage: &mut Stage, style: Style, has_inside: bool) -> Result<Style> {
        let toward = stage.optional_number(self.toward)?;
        let Some(first) = self.gradient.first() else {
            if self.toward.is_given() || self.radial.is_some() {
                fail!("toward and radial belong to a gradient; add gradient and two colours");
            }
            return Ok(style);
        };
        if !(2..=Shade::MOST_COLORS).contains(&self.gradient.len()) {
            fail!(at first.span, "a gradient has 2 to {} colours, not {}", Shade::MOST_COLORS, self.gradient.len());
        }
        if self.toward.is_given() && self.radial.is_some() {
            fail!(at self.toward.place(), "a radial gradient runs out from the middle, and not toward an angle; remove one");
        }
        let colors = self.gradient.iter().map(|color| stage.scope.evaluate(color)?.color().at(&color.span));
        let colors = colors.collect::<Result<Vec<_>>>()?;
        Ok(style.shaded(Shade::new(&colors, toward.unwrap_or(0.0), self.radial.is_some(), !has_inside)))
    }

    /// Makes a new gradient on an open line run from its start to its end, unless it is given a direction.
    pub(super) fn aim(&self, stroke: &mut Stroke) {
        let is_unaimed = !self.gradient.is_empty() && !self.toward.is_given() && !stroke.closed;
        if let (Some(shade), [first, .., last]) = (&mut stroke.style.shade, &stroke.points[..])
            && shade.is_line
            && is_unaimed
        {
            shade.toward = libm::atan2(last.y - first.y, last.x - first.x).to_degrees();
        }
    }
}

arguments! {
    /// What becomes of the inside of a stroke.
    pub struct FillOptions {
        option "fill" { fill: Color }
        flag "filled" { filled: Flag }
        flag "hides" { hides: Flag }
        with { shading: GradientOptions }
    }
}

impl FillOptions<'_> {
    /// `style`, with what these options change.
    pub(super) fn applied(&self, stage: &mut Stage, style: Style, closed: bool) -> Result<Style> {
        let otherwise = if self.filled.is_some() { Paint::PEN } else { style.fill };
        let fill = stage.color(self.fill)?.map_or(otherwise, Paint::own);
        let is_refilled = self.fill.is_given() || self.filled.is_some();
        let shade = style.shade.filter(|shade| shade.is_line || !is_refilled);
        let style = Style { fill, shade, hides: style.hides || self.hides.is_some(), ..style };
        self.shading.applied(stage, style, fill.shows() || (closed && !self.fill.is_given()))
    }
}

/// One or more points, from their coordinates.
pub(super) fn points(stage: &mut Stage, call: &Call, xs: &[Argument], ys: &[Argument]) -> Result<Vec<DVec2>> {
    let xs = stage.numbers(xs)?;
    let ys = stage.numbers(ys)?;
    if !(1..=limits::CEL_POINTS).contains(&xs.len()) {
        fail!("{} takes 1 to {} points, each an X and a Y, not {}", call.command, limits::CEL_POINTS, xs.len());
    }
    Ok(xs.into_iter().zip(ys).map(DVec2::from).collect())
}

pub(super) fn draw_one(stage: &mut Stage, stroke: Stroke, hole: Option<Word>, name: Option<Word>) -> Result<()> {
    if let Some(hole) = hole.filter(|_| stage.sheet.as_ref().is_none_or(|cel| cel.strokes.is_empty())) {
        fail!(at hole.span, "a hole is cut from the stroke before it in a cel, and there is none; put one there");
    }
    stage.draw_strokes(vec![Stroke { hole: hole.is_some(), name: name.map(|name| name.text.clone()), ..stroke }])
}

command! {
    pub struct StrokeCommand {
        takes_many { x: Number, y: Number }
        flag "closed" { closed: Flag }
        flag "smooth" { smooth: Flag }
        with { ink: InkOptions }
        with { filling: FillOptions }
        flag "hole" { hole: Flag }
        flag "even-odd" { even_odd: Flag }
        option "head" { head: Number }
        list "depth" { z: Number }
        list "pressure" { share: Number }
        with { naming: Naming }
    }
    step("stroke", stroke)
        .help(
            "Draws a line through points, 4 units wide until set, with round ends. Smooth curves it, but keeps sharp \
             corners. Fill colours its inside, and filled does so in the present colour; with hides, the inside \
             covers the cel's earlier strokes even if it is clear. A hole is cut from the stroke before, and head is \
             the length of an arrowhead at its end. Depth and pressure each take a number for every point, or one \
             for all; pressure multiplies the width. Dashed and dotted suit its width, and dashes gives \
             other lengths. A gradient runs through its colours toward an angle, or out from the middle: on the inside \
             of a closed or filled stroke, or with fill none, on its line. In cels, strokes of one name always pair.",
        )
        .example("stroke -300 0  -100 120  100 -120  300 0 smooth width 16 pressure 0.2 1 1 0.2")
}

fn stroke(stage: &mut Stage, args: StrokeCommand) -> Result<()> {
    let points = points(stage, args.call, &args.x, &args.y)?;
    let count = points.len();
    let mut style = args.ink.applied(stage, Style::default())?;
    style.head = stage.optional_number(args.head)?.unwrap_or(style.head).max(0.0);
    style.even_odd = args.even_odd.is_some();
    let mut stroke =
        Stroke::through(points, args.closed.is_some(), args.filling.applied(stage, style, args.closed.is_some())?);

    args.filling.shading.aim(&mut stroke);
    let depths = stage.numbers(&args.z)?;
    if depths.len() > 1 && depths.len() != count {
        fail!(at args.z[0].span, "depth takes one number, or one for each of the {count} points");
    }
    let pressures = stage.numbers(&args.share)?;
    if (pressures.len() > 1 && pressures.len() != count) || pressures.iter().any(|pressure| *pressure < 0.0) {
        fail!(at args.share[0].span, "pressure takes one number, or one for each of the {count} points, none below 0");
    }
    for (point, depth) in stroke.points.iter_mut().zip(depths.iter().cycle()) {
        point.z = *depth;
    }
    for (point, pressure) in stroke.points.iter_mut().zip(pressures.iter().cycle()) {
        point.w = *pressure;
    }
    draw_one(stage, Stroke { smooth: args.smooth.is_some(), ..stroke }, args.hole, args.naming)
}

command! {
    pub struct CircleCommand {
        takes { x: Number, y: Number }
        takes { radius: Number }
        with { ink: InkOptions }
        with { filling: FillOptions }
        flag "hole" { hole: Flag }
        with { naming: Naming }
    }
    step("circle", circle)
        .sized_by(&["radius"])
        .help("Draws a circle as one closed stroke, with the same options.")
        .example("cel ring\n  circle 0 0 200 fill tomato\n  circle 0 0 80 hole\nend\ndraw ring")
}

fn circle(stage: &mut Stage, args: CircleCommand) -> Result<()> {
    let centre = stage.flat_point([args.x, args.y])?;
    let radius = radius(stage, args.radius)?;
    let style = args.ink.applied(stage, Style::default())?;
    let style = args.filling.applied(stage, style, true)?;
    draw_one(stage, shapes::circle(centre, radius, style), args.hole, args.naming)
}

command! {
    struct RevealCommand {
        takes { share: Number }
    }
    step("reveal", reveal)
        .effect(StepEffect::SetsPen)
        .help(
            "Makes the drawings, text and formulas after it draw themselves on, stroke by stroke, as the share goes \
             from 0 to 1.",
        )
        .example("key done 0 0\nkey done 48 1\nreveal done\nmath \"E = mc^2\"")
}

fn reveal(stage: &mut Stage, args: RevealCommand) -> Result<()> {
    stage.pen.reveal = stage.number(args.share)?.clamp(0.0, 1.0);
    Ok(())
}
