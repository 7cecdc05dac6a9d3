//! Plain figures. Each is one stroke, so it draws itself on, morphs, and can go into a cel.

use flyby_animation::show_number;
use flyby_base::{Result, fail};
use flyby_drawing::{Paint, Stroke, Style, outlines};
use flyby_film::{Argument, Stage, Word};
use glam::DVec2;

use super::solids::length;
use super::strokes::{FillOptions, GradientOptions, InkOptions, draw_one};
use crate::Command;

/// A star whose sides run straight from tip to tip has this inner radius, if it has five.
const STAR_RATIO: f64 = 0.381_966;

pub(crate) fn commands() -> Vec<Command> {
    vec![
        RectangleCommand::declaration(),
        EllipseCommand::declaration(),
        ArcCommand::declaration(),
        SectorCommand::declaration(),
        RegularPolygonCommand::declaration(),
        StarCommand::declaration(),
        DotCommand::declaration(),
    ]
}

arguments! {
    /// The options of a closed figure.
    struct FigureOptions {
        with { ink: InkOptions }
        with { filling: FillOptions }
        flag "hole" { hole: Flag }
    }
}

impl FigureOptions<'_> {
    fn draw(&self, stage: &mut Stage, points: Vec<DVec2>, name: Option<Word>) -> Result<()> {
        let style = self.ink.applied(stage, Style::default())?;
        let style = self.filling.applied(stage, style, true)?;
        draw_one(stage, Stroke::through(points, true, style), self.hole, name)
    }
}

fn count(stage: &mut Stage, argument: Argument, least: f64) -> Result<u32> {
    let count = stage.number(argument)?.round();
    if !(least..=1000.0).contains(&count) {
        fail!(at argument.span, "a {} has {least} to 1000 {}, not {}", argument.call.command, argument.field, show_number(count, 6));
    }
    Ok(count as u32)
}

command! {
    struct RectangleCommand {
        takes { x: Number, y: Number, w: Number, h: Number }
        option "corner" { corner: Number = 0.0 }
        with { figure: FigureOptions }
        with { naming: Naming }
    }
    step("rectangle", rectangle)
        .sized_by(&["w", "h"])
        .help("Draws a rectangle centred on X Y, with the options of circle. Its corners are rounded to a radius.")
        .example("rectangle 0 0 500 300 corner 30 fill teal")
}

fn rectangle(stage: &mut Stage, args: RectangleCommand) -> Result<()> {
    let size = DVec2::new(length(stage, args.w)?, length(stage, args.h)?);
    let points = outlines::rectangle(stage.flat_point([args.x, args.y])?, size, length(stage, args.corner)?);
    args.figure.draw(stage, points, args.naming)
}

command! {
    struct EllipseCommand {
        takes { x: Number, y: Number, rx: Number, ry: Number }
        with { figure: FigureOptions }
        with { naming: Naming }
    }
    step("ellipse", ellipse)
        .sized_by(&["rx", "ry"])
        .help("Draws an ellipse centred on X Y, with these two radii and the options of circle.")
        .example("ellipse 0 0 400 250 color gold turn 20")
}

fn ellipse(stage: &mut Stage, args: EllipseCommand) -> Result<()> {
    let radii = DVec2::new(length(stage, args.rx)?, length(stage, args.ry)?);
    let points = outlines::ellipse(stage.flat_point([args.x, args.y])?, radii);
    args.figure.draw(stage, points, args.naming)
}

command! {
    struct ArcCommand {
        takes { x: Number, y: Number, radius: Number, from: Number, to: Number }
        with { ink: InkOptions }
        with { shading: GradientOptions }
        option "head" { head: Number = 0.0 }
        with { naming: Naming }
    }
    step("arc", arc)
        .sized_by(&["radius"])
        .help(
            "Draws part of a circle centred on X Y, between two angles that run anticlockwise from the right. It goes \
             clockwise if the second is less. Head is the length of an arrowhead at its end.",
        )
        .example("arc 0 0 300 20 160 head 30")
}

fn arc(stage: &mut Stage, args: ArcCommand) -> Result<()> {
    let radii = DVec2::splat(length(stage, args.radius)?);
    let points =
        outlines::arc(stage.flat_point([args.x, args.y])?, radii, stage.number(args.from)?, stage.number(args.to)?);
    let style = args.ink.applied(stage, Style::default())?;
    let style = Style { head: length(stage, args.head)?, ..args.shading.applied(stage, style, false)? };
    let mut arc = Stroke::through(points, false, style);
    args.shading.aim(&mut arc);
    draw_one(stage, arc, None, args.naming)
}

command! {
    struct SectorCommand {
        takes { x: Number, y: Number, radius: Number, from: Number, to: Number }
        with { figure: FigureOptions }
        with { naming: Naming }
    }
    step("sector", sector)
        .sized_by(&["radius"])
        .help("Draws a slice of a disc, between two angles as for arc, with the options of circle.")
        .example("sector 0 0 300 30 330 fill gold")
}

fn sector(stage: &mut Stage, args: SectorCommand) -> Result<()> {
    let centre = stage.flat_point([args.x, args.y])?;
    let points =
        outlines::sector(centre, length(stage, args.radius)?, stage.number(args.from)?, stage.number(args.to)?);
    args.figure.draw(stage, points, args.naming)
}

command! {
    struct RegularPolygonCommand {
        takes { x: Number, y: Number, radius: Number, sides: Number }
        with { figure: FigureOptions }
        with { naming: Naming }
    }
    step("regular-polygon", regular_polygon)
        .sized_by(&["radius"])
        .help("Draws a polygon of equal sides, standing on one, with its corners this far from X Y. It has the options of circle.")
        .example("regular-polygon 0 0 300 6 fill slateblue")
}

fn regular_polygon(stage: &mut Stage, args: RegularPolygonCommand) -> Result<()> {
    let centre = stage.flat_point([args.x, args.y])?;
    let points = outlines::regular_polygon(centre, length(stage, args.radius)?, count(stage, args.sides, 3.0)?);
    args.figure.draw(stage, points, args.naming)
}

command! {
    struct StarCommand {
        takes { x: Number, y: Number, radius: Number }
        option "points" { points: Number = 5.0 }
        option "inner" { inner: Number }
        with { figure: FigureOptions }
        with { naming: Naming }
    }
    step("star", star)
        .help("Draws a star with its tips this far from X Y, and its notches at the inner radius. It has the options of circle.")
        .example("star 0 0 300 points 6 inner 170 fill gold")
}

fn star(stage: &mut Stage, args: StarCommand) -> Result<()> {
    let radius = length(stage, args.radius)?;
    let inner = stage.optional_number(args.inner)?.unwrap_or(STAR_RATIO * radius);
    let points = outlines::star(stage.flat_point([args.x, args.y])?, [radius, inner], count(stage, args.points, 2.0)?);
    args.figure.draw(stage, points, args.naming)
}

command! {
    struct DotCommand {
        takes { x: Number, y: Number }
        may_take { radius: Number = 10.0 }
        with { naming: Naming }
    }
    step("dot", dot)
        .sized_by(&["radius"])
        .help("Draws a filled dot. In axes, only its place is in their units, so it stays round.")
        .example("axes x 0 4 y 0 4 as graph\ndot 3 2 in graph color gold")
}

pub(super) fn dot_at(centre: DVec2, radius: f64, paint: Paint) -> Stroke {
    flyby_drawing::shapes::circle(centre, radius, Style::filled(paint))
}

fn dot(stage: &mut Stage, args: DotCommand) -> Result<()> {
    let centre = stage.flat_point([args.x, args.y])?;
    let dot = dot_at(stage.place(centre), length(stage, args.radius)?, Paint::PEN);
    stage.draw_in_pen_space(vec![Stroke { name: args.naming.map(|name| name.text.clone()), ..dot }])
}
