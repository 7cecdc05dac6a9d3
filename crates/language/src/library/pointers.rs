//! Arrows, which may stay attached to things.

use flyby_base::{Result, fail};
use flyby_drawing::{Style, shapes};
use flyby_film::{Bounds, Stage, Word, all_given};
use glam::DVec2;

use super::strokes::{GradientOptions, InkOptions, draw_one};
use crate::Command;

pub(crate) fn commands() -> Vec<Command> {
    vec![ArrowCommand::declaration()]
}

command! {
    pub struct ArrowCommand {
        may_take { x1: Number, y1: Number }
        may_take { x2: Number, y2: Number }
        option "from" { from: Drawn }
        option "to" { to: Drawn }
        option "clear" { clear: Number = 12.0 }
        with { ink: InkOptions }
        with { shading: GradientOptions }
        option "bend" { bend: Number = 0.0 }
        option "head" { head: Number }
        with { naming: Naming }
    }
    step("arrow", arrow)
        .help(
            "Draws an arrow from one point to another. In place of either point, from and to name a thing or a body, \
             which it follows, keeps so far clear of, and is hidden with. It bows to the left by a share of its \
             length, at most 0.37, and its head is this long.",
        )
        .example("circle 200 100 60 as ball\narrow -300 -100 to ball bend 0.15 width 8 color gold")
}

fn arrow(stage: &mut Stage, args: ArrowCommand) -> Result<()> {
    let given = [[args.x1, args.y1], [args.x2, args.y2]].into_iter().filter_map(all_given);
    let points = given.map(|point| stage.flat_point(point)).collect::<Result<Vec<_>>>()?;
    let mut points: Vec<DVec2> = points.into_iter().map(|point| stage.place(point)).collect();
    if points.len() + usize::from(args.from.is_some()) + usize::from(args.to.is_some()) != 2 {
        fail!("an arrow has two ends; write arrow X1 Y1 X2 Y2, or give from THING or to THING in place of a point");
    }
    let bend = stage.number(args.bend)?;
    if let [from, to] = points[..] {
        return draw(stage, &args, [from, to], bend);
    }
    let clear = stage.number(args.clear)?;
    let mut end = |thing: Option<Word>| -> Result<Option<Bounds>> {
        let Some(thing) = thing else {
            let point = points.pop().map(|point| stage.pose().transform_point3(point.extend(0.0)));
            return Ok(Bounds::of_points(stage.camera.lens, point));
        };
        let located = stage.locate(thing)?;
        stage.pen.opacity *= located.presence;
        Ok(located.bounds().map(|bounds| bounds.grown(clear)))
    };
    let Some((from, to)) = end(args.from)?.zip(end(args.to)?) else { return Ok(()) };
    let on_outline = |thing: Option<Word>, own: Bounds, other: DVec2| {
        let point = thing.and_then(|thing| stage.aim_at(thing, other, other));
        point.map_or(own, |point| Bounds::of_disc(point, clear, own.z))
    };
    let to = on_outline(args.to, to, from.centre());
    let from = on_outline(args.from, from, to.centre());
    let Some(way) = (to.centre() - from.centre()).try_normalize() else { return Ok(()) };
    // A bowed arrow leaves and arrives at a slant, so it is aimed along that.
    let slant = DVec2::from_angle(2.0 * libm::atan(2.0 * bend.clamp(-0.37, 0.37)));
    let ends = [from.edge(way.rotate(slant)), to.edge(-way.rotate(slant * DVec2::new(1.0, -1.0)))];
    // Between things that touch, there is no room for it.
    if (ends[1] - ends[0]).dot(way) <= 0.0 { Ok(()) } else { stage.on_screen(|stage| draw(stage, &args, ends, bend)) }
}

fn draw(stage: &mut Stage, args: &ArrowCommand, [from, to]: [DVec2; 2], bend: f64) -> Result<()> {
    let style = args.ink.applied(stage, Style::default())?;
    let style = args.shading.applied(stage, style, false)?;
    let head = stage.optional_number(args.head)?.unwrap_or(14.0 + 3.5 * style.width).max(0.0);
    let mut arrow = shapes::arrow(from, to, bend, Style { head, ..style });
    args.shading.aim(&mut arrow);
    // Its ends have been placed already.
    let units = stage.pen.units.take();
    let result = draw_one(stage, arrow, None, args.naming);
    stage.pen.units = units;
    result
}
