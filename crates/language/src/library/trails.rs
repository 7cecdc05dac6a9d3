//! The way that a moving thing has come, and the area that it has swept.

use flyby_base::{Result, fail};
use flyby_drawing::picture::Projection;
use flyby_drawing::{Cel, Paint, Stroke, Style};
use flyby_film::Stage;
use glam::{DVec2, DVec3};

use super::strokes::{FillOptions, InkOptions};
use crate::Command;

/// A trail is followed at every half frame, or more coarsely if that would take more places than this.
const MOST_PLACES: f64 = 512.0;

pub(crate) fn commands() -> Vec<Command> {
    vec![TrailCommand::declaration()]
}

command! {
    pub struct TrailCommand {
        takes { thing: Drawn }
        option "from" { from: Number = 0.0 }
        option "to" { to: Number }
        option "last" { last: Number }
        option "swept" { swept: Drawn }
        with { ink: InkOptions }
        with { filling: FillOptions }
        with { naming: Naming }
    }
    step("trail", trail)
        .stays("it is the path that another thing has taken")
        .help(
            "Draws the way that the middle of a thing of this layer has come, between two times of the shot, or in the \
             last so many frames. It grows as the thing moves, and may stand above the thing's own line. With swept, it \
             is the area that a line from another thing to this one has swept, in a faint fill until set.",
        )
        .example(
            "shot round 4s\ndot 0 0 as sun\ntrail moon from 1s to 2s swept sun color gold\ndot (* 400 (cosd (* 3 frame))) (* 250 \
             (sind (* 3 frame))) as moon",
        )
}

/// The frames at which a thing is found. Those between the ends stay the same as the trail grows, so it does not shake.
fn moments(from: f64, to: f64) -> Vec<f64> {
    let step = libm::exp2(libm::log2((to - from) / MOST_PLACES).ceil()).max(0.5);
    let between = (1..).map(|index| ((from / step).floor() + f64::from(index)) * step).take_while(|frame| *frame < to);
    [from].into_iter().chain(between).chain([to]).collect()
}

fn trail(stage: &mut Stage, args: TrailCommand) -> Result<()> {
    if stage.is_recording {
        fail!("a trail needs time, which a cel has none of; move it after the end");
    }
    let to = stage.optional_number(args.to)?.unwrap_or(f64::INFINITY).min(stage.scope.frame());
    let from = stage.number(args.from)?.max(to - stage.optional_number(args.last)?.unwrap_or(f64::INFINITY)).max(0.0);
    let style = args.ink.applied(stage, Style { width: 3.0, ..Style::default() })?;
    let usual_fill = if args.swept.is_some() { style.line.faded(0.35) } else { Paint::NONE };
    let style = args.filling.applied(stage, Style { fill: usual_fill, ..style }, args.swept.is_some())?;
    if stage.is_seeking() {
        return Ok(());
    }
    // It is looked for even before the trail begins, so that a wrong name is told of at once.
    let mut path = stage.path_of(args.thing, &if from < to { moments(from, to) } else { Vec::new() })?;
    path.dedup();
    let centre = args.swept.map(|centre| stage.path_of(centre, &[to.max(0.0)])).transpose()?.unwrap_or_default();
    if path.len() < 2 {
        return Ok(());
    }
    let point = |point: &DVec3| point.extend(1.0);
    let mut stroke = Stroke::through(Vec::<DVec2>::new(), args.swept.is_some(), style);
    stroke.points = centre.iter().chain(&path).map(point).collect();
    args.filling.shading.aim(&mut stroke);
    let projection = Projection { pose: stage.camera.from_world, lens: stage.camera.lens, eye: None };
    // Under a camera, its width is still that of a flat layer where the thing now is.
    stroke.style = stroke.style.scaled(1.0 / projection.magnification_at(point(&path[path.len() - 1])).max(1e-12));
    stage.draw_cel(Cel::of(vec![stroke]), &projection, &[], &[])
}
