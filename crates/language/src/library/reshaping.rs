//! Changes to the strokes that a cel has so far. Each of the studio's tools is one of these, inside `into`.

use std::f64::consts::TAU;

use flyby_animation::show_number;
use flyby_base::{Result, counted, fail};
use flyby_drawing::{Cel, line, pull, refill, reshape, splice};
use flyby_film::{Argument, Call, Stage, all_given};
use glam::{DAffine3, DVec2, DVec3};

use super::strokes::{FillOptions, InkOptions, points};
use super::text::radius;
use crate::Command;

macro_rules! example {
    ($line:literal) => {
        concat!(
            "cel house\n  stroke -150 -150  150 -150  150 100  -150 100 closed\n  stroke -190 100  0 260  190 100\n  ",
            $line,
            "\nend\ndraw house"
        )
    };
}

pub(crate) fn commands() -> Vec<Command> {
    vec![
        MoveStrokesCommand::declaration(),
        TurnStrokesCommand::declaration(),
        ScaleStrokesCommand::declaration(),
        EraseStrokesCommand::declaration(),
        ReverseStrokesCommand::declaration(),
        StyleStrokesCommand::declaration(),
        CutStrokeCommand::declaration(),
        JoinStrokesCommand::declaration(),
        PullPointCommand::declaration(),
        PushWithCommand::declaration(),
        DistortCommand::declaration(),
    ]
}

/// The cel that a step stands in.
pub(super) fn open_cel<'a>(stage: &'a mut Stage, call: &Call) -> Result<&'a mut Cel> {
    stage.scope.spend_on(stage.sheet.as_ref().map_or(0, |cel| cel.strokes.len()))?;
    let Some(cel) = &mut stage.sheet else {
        fail!("{} works on a cel; put it inside cel NAME or into NAME", call.command)
    };
    Ok(cel)
}

/// The indices of the strokes that are numbered, in order, or of all if none is. With `holes`, each brings its own.
fn chosen(stage: &mut Stage, call: &Call, numbers: &[Argument], holes: bool) -> Result<Vec<usize>> {
    let given = stage.numbers(numbers)?;
    let strokes = &open_cel(stage, call)?.strokes;
    let mut is_chosen = vec![given.is_empty(); strokes.len()];
    for (&number, argument) in given.iter().zip(numbers) {
        if number.fract() != 0.0 || !(1.0..=strokes.len() as f64).contains(&number) {
            let count = counted(strokes.len(), "stroke");
            fail!(at argument.span, "the cel has {count} here, and no stroke {}; count from 1", show_number(number, 6));
        }
        let first = number as usize - 1;
        let own_holes =
            strokes[first + 1..].iter().take_while(|next| holes && next.hole && !strokes[first].hole).count();
        is_chosen[first..=first + own_holes].fill(true);
    }
    let work = strokes.iter().map(|stroke| stroke.points.len()).sum();
    stage.scope.spend_on(work)?;
    Ok((0..is_chosen.len()).filter(|&index| is_chosen[index]).collect())
}

/// Changes the shape of the cel. Its fills follow.
fn reshaping(stage: &mut Stage, call: &Call, change: impl FnOnce(&mut Cel) -> Result<()>) -> Result<()> {
    let cel = open_cel(stage, call)?;
    let work = refill::reshaping(cel, change)?;
    cel.check()?;
    stage.scope.spend_on(work)
}

fn transform(stage: &mut Stage, call: &Call, chosen: &[usize], by: DAffine3) -> Result<()> {
    reshaping(stage, call, |cel| {
        reshape::transform(cel, chosen, &by);
        Ok(())
    })
}

arguments! {
    /// The point about which strokes change.
    struct Pivot {
        option "about" { about_x: Number, about_y: Number }
    }
}

impl Pivot<'_> {
    /// The point that is given, or else the middle of the chosen strokes.
    fn point(&self, stage: &mut Stage, chosen: &[usize]) -> Result<DVec2> {
        if let Some(point) = all_given([self.about_x, self.about_y]) {
            return stage.flat_point(point);
        }
        let strokes = &open_cel(stage, self.call)?.strokes;
        let [min, max] = line::bounds(chosen.iter().flat_map(|&index| &strokes[index].points));
        Ok(min.midpoint(max))
    }

    /// Turns or scales the numbered strokes about it.
    fn transform(&self, stage: &mut Stage, numbers: &[Argument], by: DAffine3) -> Result<()> {
        let chosen = chosen(stage, self.call, numbers, true)?;
        let centre = DAffine3::from_translation(self.point(stage, &chosen)?.extend(0.0));
        transform(stage, self.call, &chosen, centre * by * centre.inverse())
    }
}

command! {
    struct MoveStrokesCommand {
        takes_many { number: Number }
        needs "by" { x: Number, y: Number }
    }
    step("move-strokes", move_strokes)
        .help(
            "Moves strokes of a cel, with their holes. Strokes are numbered from 1 in their order; with no number, \
             it is all of them.",
        )
        .example(example!("move-strokes 2 by 0 40"))
}

fn move_strokes(stage: &mut Stage, args: MoveStrokesCommand) -> Result<()> {
    let shift = stage.flat_point([args.x, args.y])?;
    let chosen = chosen(stage, args.call, &args.number, true)?;
    transform(stage, args.call, &chosen, DAffine3::from_translation(shift.extend(0.0)))
}

command! {
    struct TurnStrokesCommand {
        takes_many { number: Number }
        needs "by" { by: Number }
        with { pivot: Pivot }
    }
    step("turn-strokes", turn_strokes)
        .help("Turns strokes anticlockwise by degrees, about a point or else their middle.")
        .example(example!("turn-strokes 2 by 20 about -190 100"))
}

fn turn_strokes(stage: &mut Stage, args: TurnStrokesCommand) -> Result<()> {
    let turn = DAffine3::from_rotation_z(stage.number(args.by)?.to_radians());
    args.pivot.transform(stage, &args.number, turn)
}

command! {
    struct ScaleStrokesCommand {
        takes_many { number: Number }
        needs "by" { by: Number }
        with { pivot: Pivot }
    }
    step("scale-strokes", scale_strokes)
        .help("Enlarges strokes and their widths by a factor, about a point or else their middle.")
        .example(example!("scale-strokes by 1.5"))
}

fn scale_strokes(stage: &mut Stage, args: ScaleStrokesCommand) -> Result<()> {
    let scaling = DAffine3::from_scale(DVec3::splat(stage.number(args.by)?));
    args.pivot.transform(stage, &args.number, scaling)
}

command! {
    struct EraseStrokesCommand {
        takes_many { number: Number }
    }
    step("erase-strokes", erase)
        .help("Removes strokes, with their holes.")
        .example(example!("erase-strokes 2"))
}

fn erase(stage: &mut Stage, args: EraseStrokesCommand) -> Result<()> {
    let chosen = chosen(stage, args.call, &args.number, true)?;
    let cel = open_cel(stage, args.call)?;
    let mut indices = 0..;
    cel.strokes.retain(|_| indices.next().is_some_and(|index| chosen.binary_search(&index).is_err()));
    cel.buckets.retain(|_| !cel.strokes.is_empty());
    Ok(())
}

command! {
    struct ReverseStrokesCommand {
        takes_many { number: Number }
    }
    step("reverse-strokes", reverse)
        .help("Reverses the direction of strokes, which classic sequences and reveal heed.")
        .example(example!("reverse-strokes 2"))
}

fn reverse(stage: &mut Stage, args: ReverseStrokesCommand) -> Result<()> {
    let chosen = chosen(stage, args.call, &args.number, false)?;
    let cel = open_cel(stage, args.call)?;
    for index in chosen {
        cel.strokes[index].points.reverse();
    }
    Ok(())
}

command! {
    struct StyleStrokesCommand {
        takes_many { number: Number }
        with { ink: InkOptions }
        with { filling: FillOptions }
        option "name" { label: NewName }
    }
    step("style-strokes", restyle)
        .help("Gives strokes other options of stroke, or a name. With dashes 0 0 they are solid again.")
        .example(example!("style-strokes 2 fill firebrick"))
}

fn restyle(stage: &mut Stage, args: StyleStrokesCommand) -> Result<()> {
    for index in chosen(stage, args.call, &args.number, true)? {
        let own = stage.sheet.as_ref().map(|cel| &cel.strokes[index]);
        let (style, closed) = own.map(|stroke| (stroke.style, stroke.closed)).unwrap_or_default();
        let style = args.ink.applied(stage, style)?;
        let style = args.filling.applied(stage, style, closed)?;
        if let Some(stroke) = stage.sheet.as_mut().map(|cel| &mut cel.strokes[index]) {
            stroke.style = style;
            args.filling.shading.aim(stroke);
            stroke.name = args.label.map(|label| label.text.clone()).or(stroke.name.take());
        }
    }
    Ok(())
}

command! {
    struct CutStrokeCommand {
        takes { number: Number }
        takes { x: Number, y: Number }
    }
    step("cut-stroke", cut)
        .help(
            "Cuts a stroke in two where it is nearest to a point, or opens a closed one there. The second part gets \
             the next number.",
        )
        .example(example!("cut-stroke 2 0 260\n  move-strokes 3 by 40 0"))
}

fn cut(stage: &mut Stage, args: CutStrokeCommand) -> Result<()> {
    let chosen = chosen(stage, args.call, &[args.number], false)?;
    let place = stage.flat_point([args.x, args.y])?;
    let cel = open_cel(stage, args.call)?;
    splice::cut(cel, chosen[0], place)?;
    cel.check()
}

command! {
    struct JoinStrokesCommand {
        takes_many { number: Number }
    }
    step("join-strokes", join)
        .help(
            "Joins strokes by their nearest ends into one, which has the style and the number of the first. A single \
             stroke is closed.",
        )
        .example(example!("join-strokes 2"))
}

fn join(stage: &mut Stage, args: JoinStrokesCommand) -> Result<()> {
    let chosen = chosen(stage, args.call, &args.number, false)?;
    stage.scope.spend_on(chosen.len().pow(2) / 8)?;
    splice::join(open_cel(stage, args.call)?, &chosen)
}

/// The radius of a tool. `rounds` tells from it how many times the tool goes over every point.
fn tool_radius(stage: &mut Stage, argument: Argument, rounds: impl Fn(f64) -> f64) -> Result<f64> {
    let radius = radius(stage, argument)?;
    if radius == 0.0 {
        fail!(at argument.span, "{} needs a size above 0", argument.call.command);
    }
    let cel = open_cel(stage, argument.call)?;
    let work = (cel.points() + 300 * cel.strokes.len()) as f64 * rounds(radius);
    stage.scope.spend_on(work as usize).map(|()| radius)
}

command! {
    struct PullPointCommand {
        takes { x1: Number, y1: Number, x2: Number, y2: Number }
        option "reach" { radius: Number }
        option "within" { within: Number }
    }
    step("pull-point", pull)
        .help(
            "Moves the point nearest to the first place onto the second. On a curve, the points beside it follow a \
             long pull, and make a spike. Within says how near the point must be: where only a line is that near, \
             the line bends there. With a reach, all inside that follows, less with distance.",
        )
        .example(example!("pull-point 0 260 60 320"))
}

fn pull(stage: &mut Stage, args: PullPointCommand) -> Result<()> {
    let from = stage.flat_point([args.x1, args.y1])?;
    let to = stage.flat_point([args.x2, args.y2])?;
    if let Some(reach) = args.radius.given() {
        let reach = tool_radius(stage, reach, |_| 1.0)?;
        return reshaping(stage, args.call, |cel| reshape::pull(cel, from, to, reach));
    }
    let within = stage.optional_number(args.within)?;
    let work = 4 * open_cel(stage, args.call)?.points();
    stage.scope.spend_on(work)?;
    reshaping(stage, args.call, |cel| {
        pull::pull_point(cel, from, to, within);
        Ok(())
    })
}

choice! {
    enum PushTool { "circle" => Circle, "square" => Square }
}

command! {
    struct PushWithCommand {
        takes { tool: PushTool, radius: Number }
        takes_many { x: Number, y: Number }
    }
    step("push-with", push)
        .help("Slides a circle or a square through points. The strokes that it meets take its shape.")
        .example(example!("push-with circle 60  -260 0  -150 0"))
}

fn push(stage: &mut Stage, args: PushWithCommand) -> Result<()> {
    let way = points(stage, args.call, &args.x, &args.y)?;
    let length: f64 = way.array_windows().map(|[from, to]| from.distance(*to)).sum();
    let radius =
        tool_radius(stage, args.radius, |radius| ((6.0 * length / radius).min(2000.0) + way.len() as f64) / 16.0)?;
    reshaping(stage, args.call, |cel| reshape::push(cel, &way, radius, args.tool.value == PushTool::Square))
}

choice! {
    enum Distortion { "sine" => Sine, "inverse" => Inverse, "square" => Square }
}

command! {
    struct DistortCommand {
        takes { rule: Distortion, amount: Number }
        option "scale" { radius: Number = 200.0 }
        with { pivot: Pivot }
    }
    step("distort", distort)
        .help(
            "Distorts a cel about a point, or else its middle. Sine moves points up and down by the amount, in waves \
             as long as the scale. The others move them outwards: at the scale's distance by the amount, and \
             elsewhere by the inverse or the square of the distance.",
        )
        .example(example!("distort sine 20"))
}

fn distort(stage: &mut Stage, args: DistortCommand) -> Result<()> {
    let all = chosen(stage, args.call, &[], false)?;
    let amount = stage.number(args.amount)?;
    let scale = tool_radius(stage, args.radius, |_| 1.0)?;
    let centre = args.pivot.point(stage, &all)?;
    let moved = |point: DVec2| {
        let offset = (point - centre) / scale;
        Ok(match args.rule.value {
            Distortion::Sine => point + DVec2::Y * amount * libm::sin(TAU * offset.x),
            // It is eased near the centre, where it would have no bound.
            Distortion::Inverse => point + offset * (amount * 1.04 / (offset.length_squared() + 0.04)),
            Distortion::Square => point + offset * (amount * offset.length()),
        })
    };
    reshaping(stage, args.call, |cel| reshape::warp(cel, scale / 32.0, moved))
}
