//! Marks that measure a figure: angles, braces and dimension lines.

use flyby_animation::show_number;
use flyby_base::{Result, fail};
use flyby_drawing::{Stroke, Style, outlines};
use flyby_film::{Argument, Stage, all_given};
use glam::DVec2;

use super::acts::Side;
use super::captions::{Caption, Captions};
use super::fonts::text_size;
use super::solids::length;
use super::strokes::{FillOptions, InkOptions};
use crate::Command;

pub(crate) fn commands() -> Vec<Command> {
    vec![AngleMarkCommand::declaration(), BraceCommand::declaration(), DimensionCommand::declaration()]
}

arguments! {
    /// The text of a mark.
    struct LabelOptions {
        option "label" { label: Text }
        option "size" { size: Number = 40.0 }
    }
}

impl LabelOptions<'_> {
    /// Draws the label, or else the `usual` text, a little beyond a point.
    fn draw(&self, stage: &mut Stage, usual: Option<String>, point: DVec2, way: DVec2) -> Result<()> {
        let Some(caption) = Caption::given(stage, self.label)?.or(usual.map(Caption::plain)) else { return Ok(()) };
        let size = text_size(stage, self.size)?;
        let mut captions = Captions::default();
        captions.add(caption.set(stage, f64::INFINITY, self.label.place())?, size, point + way * 0.4 * size, way);
        captions.draw(stage, 1.0)
    }
}

fn placed(stage: &mut Stage, point: [Argument; 2]) -> Result<DVec2> {
    let point = stage.flat_point(point)?;
    Ok(stage.place(point))
}

command! {
    struct AngleMarkCommand {
        takes { x1: Number, y1: Number, x2: Number, y2: Number, x3: Number, y3: Number }
        option "radius" { radius: Number = 60.0 }
        flag "reflex" { reflex: Flag }
        with { labelling: LabelOptions }
        with { ink: InkOptions }
        with { filling: FillOptions }
        with { naming: Naming }
    }
    step("angle-mark", angle_mark)
        .help(
            "Marks the angle at the second of three points with an arc, or with a square if it is a right angle. With \
             reflex, it marks the larger one. A label is styled text.",
        )
        .example("stroke 400 0  0 0  300 300\nangle-mark 400 0  0 0  300 300 radius 120 label \"$\\theta$\" color gold")
}

fn angle_mark(stage: &mut Stage, args: AngleMarkCommand) -> Result<()> {
    let corner = placed(stage, [args.x2, args.y2])?;
    let [first, second] =
        [[args.x1, args.y1], [args.x3, args.y3]].map(|end| Ok((placed(stage, end)? - corner).normalize_or(DVec2::X)));
    let [first, second]: [Result<DVec2>; 2] = [first, second];
    let [first, second] = [first?, second?];
    let radius = length(stage, args.radius)?;
    let from = libm::atan2(first.y, first.x).to_degrees();
    let mut sweep = libm::atan2(first.perp_dot(second), first.dot(second)).to_degrees();
    if args.reflex.is_some() {
        sweep -= 360.0_f64.copysign(sweep);
    }
    let is_right = (sweep.abs() - 90.0).abs() < 0.05;
    let rim = match is_right {
        true => [first, first + second, second].map(|step| corner + step * radius * 0.6).into(),
        false => outlines::arc(corner, DVec2::splat(radius), from, from + sweep),
    };
    let style = args.ink.applied(stage, Style { width: 3.0, ..Style::default() })?;
    let inside = args.filling.applied(stage, Style { width: 0.0, ..style }, true)?;
    let wedge = inside.fill.shows().then(|| Stroke::through([&[corner], &rim[..]].concat(), true, inside));
    stage.draw_in_pen_space(wedge.into_iter().chain([Stroke::through(rim, false, style)]).collect())?;
    let way = DVec2::from_angle((from + sweep / 2.0).to_radians());
    args.labelling.draw(stage, None, corner + way * radius * if is_right { 0.85 } else { 1.0 }, way)
}

command! {
    struct BraceCommand {
        may_take { x1: Number, y1: Number, x2: Number, y2: Number }
        option "of" { of: Drawn }
        option "side" { side: Side }
        option "depth" { depth: Number = 28.0 }
        with { labelling: LabelOptions }
        with { naming: Naming }
    }
    step("brace", brace)
        .help(
            "Draws a curly brace from one point to another, with its tip on the right of the way. With of, it spans the \
             bottom of a thing or another side, and follows it. A label is styled text.",
        )
        .example("math \"\\term{sum}{1 + 2 + 3} = 6\" as all\nbrace of all.sum label \"three terms\" color gold")
}

fn brace(stage: &mut Stage, args: BraceCommand) -> Result<()> {
    let [from, to] = match (all_given([args.x1, args.y1, args.x2, args.y2]), args.of) {
        (Some([x1, y1, x2, y2]), None) if args.side.is_none() => [placed(stage, [x1, y1])?, placed(stage, [x2, y2])?],
        (None, Some(thing)) => {
            let located = stage.locate(thing)?;
            let Some(bounds) = located.bounds() else { return Ok(()) };
            stage.pen.opacity *= located.presence;
            let side = args.side.map_or(Side::Bottom, |side| side.value) as usize;
            let out = DVec2::from_angle((90.0 * side as f64).to_radians()) * 14.0;
            let ends = [1, 2].map(|step| bounds.corners()[(side + step) % 4] + out);
            return stage.on_screen(|stage| draw_brace(stage, &args, ends));
        }
        _ => fail!("a brace has two points, or else of THING and a side"),
    };
    draw_brace(stage, &args, [from, to])
}

fn draw_brace(stage: &mut Stage, args: &BraceCommand, [from, to]: [DVec2; 2]) -> Result<()> {
    let Some(along) = (to - from).try_normalize() else { return Ok(()) };
    let depth = length(stage, args.depth)?;
    let style = Style { width: 1.2, fill: flyby_drawing::Paint::PEN, ..Style::default() };
    stage.draw_in_pen_space(vec![Stroke::through(outlines::brace(from, to, depth, 0.13 * depth), true, style)])?;
    args.labelling.draw(stage, None, from.midpoint(to) - along.perp() * depth, -along.perp())
}

command! {
    struct DimensionCommand {
        takes { x1: Number, y1: Number, x2: Number, y2: Number }
        option "offset" { offset: Number = 0.0 }
        with { labelling: LabelOptions }
        with { ink: InkOptions }
        with { naming: Naming }
    }
    step("dimension", dimension)
        .help(
            "Draws a dimension line between two points, with a head at each end. It stands off to the left of the way by \
             the offset, or to the right if that is negative. Its label is styled text, and is the distance until set.",
        )
        .example("rectangle 0 0 600 300\ndimension -300 150  300 150 offset 50 label \"6 m\"")
}

fn dimension(stage: &mut Stage, args: DimensionCommand) -> Result<()> {
    let written = [stage.flat_point([args.x1, args.y1])?, stage.flat_point([args.x2, args.y2])?];
    let [from, to] = written.map(|point| stage.place(point));
    let Some(along) = (to - from).try_normalize() else { return Ok(()) };
    let offset = stage.number(args.offset)?;
    let out = along.perp() * 1.0_f64.copysign(offset);
    let style = args.ink.applied(stage, Style { width: 3.0, ..Style::default() })?;
    let middle = from.midpoint(to) + out * offset.abs();
    let shaft = |end: DVec2| {
        Stroke::through([middle, end + out * offset.abs()], false, Style { head: 11.0 + 3.0 * style.width, ..style })
    };
    let reach = [if offset.abs() > 20.0 { 8.0 } else { offset.abs() - 12.0 }, offset.abs() + 12.0];
    let thin = Style { width: 0.7 * style.width, dashes: None, ..style };
    let extension = |end: DVec2| Stroke::through(reach.map(|distance| end + out * distance), false, thin);
    stage.draw_in_pen_space(vec![extension(from), extension(to), shaft(from), shaft(to)])?;
    args.labelling.draw(stage, Some(show_number(written[0].distance(written[1]), 3)), middle, out)
}
