//! Changes to the strokes that a cel has so far. Each of the studio's tools is one of these, inside `into`.

use std::f64::consts::TAU;

use flyby_animation::show_number;
use flyby_base::{Result, counted, fail};
use flyby_drawing::{Cel, line, pull, refill, reshape, splice};
use flyby_film::{Apply, Stage, Step};
use glam::{DAffine3, DVec2, DVec3};

use super::drawing::radius;
use super::strokes::{ENDS, XY, numbers, point, points, restyled, styled};
use crate::declare::{Action, Command, Type, number, parameter};

macro_rules! example {
    ($line:literal) => {
        concat!(
            "cel house\n  stroke -150 -150  150 -150  150 100  -150 100 closed\n  stroke -190 100  0 260  190 100\n  ",
            $line,
            "\nend\ndraw house"
        )
    };
}

fn of_strokes(name: &'static str, apply: Apply) -> Command {
    Command::new(name, Action::Step(apply)).takes_many(&[number("number")])
}

pub fn commands() -> Vec<Command> {
    vec![
        of_strokes("move-strokes", |stage, step| point(stage, step, ["x", "y"]).and_then(|by| transform(stage, step, DAffine3::from_translation(by.extend(0.0)))))
            .needs("by", &XY)
            .help("Moves strokes of a cel, with their holes. Strokes are numbered from 1 in their order; with no number, it is all of them.")
            .example(example!("move-strokes 2 by 0 40")),
        of_strokes("turn-strokes", |stage, step| stage.number(step, "by").and_then(|by| transform(stage, step, DAffine3::from_rotation_z(by.to_radians()))))
            .needs("by", &[number("by")])
            .option("about", &[number("about-x"), number("about-y")])
            .help("Turns strokes anticlockwise by degrees, about a point or else their middle.")
            .example(example!("turn-strokes 2 by 20 about -190 100")),
        of_strokes("scale-strokes", |stage, step| stage.number(step, "by").and_then(|by| transform(stage, step, DAffine3::from_scale(DVec3::splat(by)))))
            .needs("by", &[number("by")])
            .option("about", &[number("about-x"), number("about-y")])
            .help("Enlarges strokes and their widths by a factor, about a point or else their middle.")
            .example(example!("scale-strokes by 1.5")),
        of_strokes("erase-strokes", erase).help("Removes strokes, with their holes.").example(example!("erase-strokes 2")),
        of_strokes("reverse-strokes", reverse)
            .help("Reverses the direction of strokes, which classic sequences and reveal heed.")
            .example(example!("reverse-strokes 2")),
        styled(of_strokes("style-strokes", restyle))
            .option("name", &[parameter("label", Type::NewName)])
            .help("Gives strokes another colour, width, fill or name.")
            .example(example!("style-strokes 2 fill firebrick")),
        Command::new("cut-stroke", Action::Step(cut))
            .takes(&[number("number")])
            .takes(&XY)
            .help("Cuts a stroke in two where it is nearest to a point, or opens a closed one there. The second part gets the next number.")
            .example(example!("cut-stroke 2 0 260\n  move-strokes 3 by 40 0")),
        of_strokes("join-strokes", join)
            .help("Joins strokes by their nearest ends into one, which has the style and the number of the first. A single stroke is closed.")
            .example(example!("join-strokes 2")),
        Command::new("pull-point", Action::Step(pull))
            .takes(&ENDS)
            .option("reach", &[number("radius")])
            .option("within", &[number("within")])
            .help(
                "Moves the point nearest to the first place onto the second. On a curve, the points beside it follow a long pull, \
                 and make a spike. Within says how near the point must be: where only a line is that near, the line bends there. \
                 With a reach, all inside that follows, less with distance.",
            )
            .example(example!("pull-point 0 260 60 320")),
        Command::new("push-with", Action::Step(push))
            .takes(&[parameter("tool", Type::Choice(&["circle", "square"])), number("radius")])
            .takes_many(&XY)
            .help("Slides a circle or a square through points. The strokes that it meets take its shape.")
            .example(example!("push-with circle 60  -260 0  -150 0")),
        Command::new("distort", Action::Step(distort))
            .takes(&[parameter("rule", Type::Choice(&["sine", "inverse", "square"])), number("amount")])
            .option("scale", &[number("radius").or(200.0)])
            .option("about", &[number("about-x"), number("about-y")])
            .help(
                "Distorts a cel about a point, or else its middle. Sine moves points up and down by the amount, in waves as long \
                 as the scale. The others move them outwards: at the scale's distance by the amount, and elsewhere by the \
                 inverse or the square of the distance.",
            )
            .example(example!("distort sine 20")),
    ]
}

pub(super) fn sheet<'a>(stage: &'a mut Stage, step: &Step) -> Result<&'a mut Cel> {
    stage.scope.spend_on(stage.sheet.as_ref().map_or(0, |cel| cel.strokes.len()))?;
    let Some(cel) = &mut stage.sheet else {
        fail!("{} works on a cel; put it inside cel NAME or into NAME", step.command)
    };
    Ok(cel)
}

/// The indices of the strokes that a step numbers, in order. With `holes`, each brings its own.
fn chosen(stage: &mut Stage, step: &Step, holes: bool) -> Result<Vec<usize>> {
    let (given, strokes) = (numbers(stage, step, "number")?, &sheet(stage, step)?.strokes);
    let mut is_chosen = vec![given.is_empty(); strokes.len()];
    for (&number, formula) in given.iter().zip(step.arguments.all("number")) {
        if number.fract() != 0.0 || !(1.0..=strokes.len() as f64).contains(&number) {
            fail!(at formula.span, "the cel has {} here, and no stroke {}; count from 1", counted(strokes.len(), "stroke"), show_number(number, 6));
        }
        let first = number as usize - 1;
        let own = strokes[first + 1..].iter().take_while(|it| holes && it.hole && !strokes[first].hole).count();
        is_chosen[first..=first + own].fill(true);
    }
    let work = strokes.iter().map(|it| it.points.len()).sum();
    stage.scope.spend_on(work)?;
    Ok((0..is_chosen.len()).filter(|&it| is_chosen[it]).collect())
}

fn centre(stage: &mut Stage, step: &Step, chosen: &[usize]) -> Result<DVec2> {
    if step.arguments.get("about-x").is_some() {
        return point(stage, step, ["about-x", "about-y"]);
    }
    let strokes = &sheet(stage, step)?.strokes;
    let [min, max] = line::bounds(chosen.iter().flat_map(|&it| &strokes[it].points));
    Ok(min.midpoint(max))
}

fn transform(stage: &mut Stage, step: &Step, by: DAffine3) -> Result<()> {
    let chosen = chosen(stage, step, true)?;
    let centre = DAffine3::from_translation(centre(stage, step, &chosen)?.extend(0.0));
    let by = if by.translation == DVec3::ZERO { centre * by * centre.inverse() } else { by };
    reshaping(stage, step, |cel| {
        reshape::transform(cel, &chosen, &by);
        Ok(())
    })
}

/// Changes the shape of the cel. Its fills follow.
fn reshaping(stage: &mut Stage, step: &Step, change: impl FnOnce(&mut Cel) -> Result<()>) -> Result<()> {
    let cel = sheet(stage, step)?;
    let work = refill::reshaping(cel, change)?;
    cel.check()?;
    stage.scope.spend_on(work)
}

fn cut(stage: &mut Stage, step: &Step) -> Result<()> {
    let chosen = chosen(stage, step, false)?;
    let place = point(stage, step, ["x", "y"])?;
    let cel = sheet(stage, step)?;
    splice::cut(cel, chosen[0], place)?;
    cel.check()
}

fn join(stage: &mut Stage, step: &Step) -> Result<()> {
    let chosen = chosen(stage, step, false)?;
    stage.scope.spend_on(chosen.len().pow(2) / 8)?;
    splice::join(sheet(stage, step)?, &chosen)
}

fn erase(stage: &mut Stage, step: &Step) -> Result<()> {
    let (chosen, mut indices) = (chosen(stage, step, true)?, 0..);
    let cel = sheet(stage, step)?;
    cel.strokes.retain(|_| indices.next().is_some_and(|index| chosen.binary_search(&index).is_err()));
    cel.buckets.retain(|_| !cel.strokes.is_empty());
    Ok(())
}

fn reverse(stage: &mut Stage, step: &Step) -> Result<()> {
    let (chosen, cel) = (chosen(stage, step, false)?, sheet(stage, step)?);
    chosen.into_iter().for_each(|index| cel.strokes[index].points.reverse());
    Ok(())
}

fn restyle(stage: &mut Stage, step: &Step) -> Result<()> {
    for index in chosen(stage, step, true)? {
        let style = stage.sheet.as_ref().map(|cel| cel.strokes[index].style).unwrap_or_default();
        let style = restyled(stage, step, style)?;
        if let Some(stroke) = stage.sheet.as_mut().map(|cel| &mut cel.strokes[index]) {
            (stroke.style, stroke.name) = (style, step.arguments.word("label").cloned().or(stroke.name.take()));
        }
    }
    Ok(())
}

/// The parameter `radius`, for a tool that goes over every point so many times.
fn size(stage: &mut Stage, step: &Step, rounds: impl Fn(f64) -> f64) -> Result<f64> {
    let radius = radius(stage, step)?;
    if radius == 0.0 {
        fail!(at step.arguments.place("radius"), "{} needs a size above 0", step.command);
    }
    let cel = sheet(stage, step)?;
    let work = (cel.points() + 300 * cel.strokes.len()) as f64 * rounds(radius);
    stage.scope.spend_on(work as usize).map(|()| radius)
}

fn pull(stage: &mut Stage, step: &Step) -> Result<()> {
    let (from, to) = (point(stage, step, ["x1", "y1"])?, point(stage, step, ["x2", "y2"])?);
    if step.arguments.get("radius").is_some() {
        let reach = size(stage, step, |_| 1.0)?;
        return reshaping(stage, step, |cel| reshape::pull(cel, from, to, reach));
    }
    let within = stage.optional_number(step, "within")?;
    let work = 4 * sheet(stage, step)?.points();
    stage.scope.spend_on(work)?;
    reshaping(stage, step, |cel| {
        pull::pull_point(cel, from, to, within);
        Ok(())
    })
}

fn push(stage: &mut Stage, step: &Step) -> Result<()> {
    let way = points(stage, step)?;
    let length: f64 = way.array_windows().map(|[a, b]| a.distance(*b)).sum();
    let radius = size(stage, step, |radius| ((6.0 * length / radius).min(2000.0) + way.len() as f64) / 16.0)?;
    reshaping(stage, step, |cel| reshape::push(cel, &way, radius, &**step.arguments.name("tool") == "square"))
}

fn distort(stage: &mut Stage, step: &Step) -> Result<()> {
    let (all, amount, scale) =
        (chosen(stage, step, false)?, stage.number(step, "amount")?, size(stage, step, |_| 1.0)?);
    let (centre, rule) = (centre(stage, step, &all)?, step.arguments.name("rule"));
    let moved = |point: DVec2| {
        let offset = (point - centre) / scale;
        Ok(match &**rule {
            "sine" => point + DVec2::Y * amount * libm::sin(TAU * offset.x),
            // Eased near the centre, where it would have no bound.
            "inverse" => point + offset * (amount * 1.04 / (offset.length_squared() + 0.04)),
            _ => point + offset * (amount * offset.length()),
        })
    };
    reshaping(stage, step, |cel| reshape::warp(cel, scale / 32.0, moved))
}
