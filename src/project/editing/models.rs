//! The modellers' edits. Each rewrites only the numbers that change, and leaves symbols in place.

use std::sync::Arc;

use flyby_animation::{Formula, show_number};
use flyby_base::asset::resolve;
use flyby_base::{Result, fail, quoted};
use flyby_film::{Arguments, Step, Thing, point_size};
use flyby_model::seams;
use glam::DVec3;

use crate::project::edit::Splice;
use crate::project::{Project, Reply};

/// The steps among which one stands on a line, and its place there.
fn find(steps: &[Arc<Step>], file: &str, line: usize) -> Option<(Vec<Arc<Step>>, usize)> {
    let is_there =
        |it: &Arc<Step>| it.has_handles() && it.arguments.span.source.name == file && it.arguments.span.line() == line;
    steps
        .iter()
        .position(is_there)
        .map(|at| (steps.to_vec(), at))
        .or_else(|| steps.iter().find_map(|it| find(&it.body, file, line)))
}

fn spelt(number: f64) -> String {
    show_number((number * 1e9).round() / 1e9 + 0.0, 9)
}

/// Adds to a parameter, or multiplies it. What is not a plain number goes inside a formula, which later changes reuse.
fn changed(formula: &Formula, by: f64, multiplies: bool) -> Option<Splice> {
    let (text, (sign, nothing)) = (formula.span.text(), if multiplies { ("(* ", 1.0) } else { ("(+ ", 0.0) });
    let combined = |old: f64| if multiplies { old * by } else { old + by };
    let inner = text.strip_prefix(sign).and_then(|it| it.strip_suffix(')')?.rsplit_once(' '));
    let new = match (text.parse(), inner.and_then(|(rest, last)| Some((rest, last.parse().ok()?)))) {
        _ if (by - nothing).abs() < 1e-9 => return None,
        (Ok(old), _) => spelt(combined(old)),
        (_, Some((rest, old))) => format!("{sign}{rest} {})", spelt(combined(old))),
        _ => format!("{sign}{text} {})", spelt(by)),
    };
    Some(Splice::verbatim(&formula.span, &new))
}

impl Project {
    fn step_on_line(&mut self, arguments: &Arguments) -> Result<(Vec<Arc<Step>>, usize)> {
        let line = self.session.whole(&arguments["line"], "the line", 1..=u32::MAX)? as usize;
        let (file, film) =
            (arguments.word("script").map_or(Ok(self.entry.clone()), |it| resolve("", it))?, self.film());
        let layers = film.shots().iter().chain(film.overlays.iter().map(|it| &it.shot)).flat_map(|shot| &shot.layers);
        let objects =
            film.things.values().filter_map(|it| if let Thing::Object(it) = it { Some(&it.steps) } else { None });
        let found = layers.map(|layer| &layer.steps).chain(objects).find_map(|steps| find(steps, &file, line));
        found.map_or_else(
            || fail!("line {line} of {} has no outline, patch or transform; name a line that has", quoted(&file)),
            Ok,
        )
    }

    fn numbers(&mut self, arguments: &Arguments, field: &str, count: usize) -> Result<Vec<f64>> {
        if arguments.all(field).count() != count {
            fail!("that line needs {field} with {count} number{}", if count == 1 { "" } else { "s" });
        }
        arguments.all(field).map(|it| self.session.fixed(it)).collect()
    }

    /// How many numbers make a point of a step, and the index of the one that is named.
    fn point_of(&mut self, step: &Step, arguments: &Arguments) -> Result<(usize, usize)> {
        let Some(size) = point_size(step.command) else {
            fail!("a {} has no points; change it with nudge", step.command)
        };
        let count = (step.coordinates().count() / size) as u32;
        Ok((size, self.session.whole(&arguments["point"], "the point", 1..=count)? as usize - 1))
    }

    pub(super) fn move_point(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (steps, at) = self.step_on_line(arguments)?;
        let (size, point) = self.point_of(&steps[at], arguments)?;
        let by = self.numbers(arguments, "by", size)?;

        // Only patches with no transform between them are in one space.
        let is_apart = |it: &&Arc<Step>| ["translate", "rotate", "scale", "pop", "bend", "twist"].contains(&it.command);
        let beside = steps[..at]
            .iter()
            .rev()
            .take_while(|it| !is_apart(it))
            .chain(steps[at + 1..].iter().take_while(|it| !is_apart(it)));
        let mut net = |step: &'_ Arc<Step>| {
            let numbers = self
                .session
                .at_frame(self.playhead, |scope| {
                    step.coordinates().map(|it| scope.number(it)).collect::<Result<Vec<_>>>()
                })
                .ok()?;
            let points: [DVec3; 16] =
                numbers.chunks_exact(3).map(DVec3::from_slice).collect::<Vec<_>>().try_into().ok()?;
            (step.command == "patch" && step.has_handles()).then(|| (step.clone(), points))
        };
        let splices: Vec<Splice> = match net(&steps[at]).filter(|_| arguments.get("alone").is_none()) {
            Some(own) => {
                let (lines, patches): (Vec<_>, Vec<_>) = [own].into_iter().chain(beside.filter_map(net)).unzip();
                let moves = seams::following(&patches, patches[0][point], DVec3::from_slice(&by));
                let numbers = lines
                    .iter()
                    .flat_map(|line| line.coordinates())
                    .zip(moves.iter().flatten().flat_map(DVec3::to_array));
                numbers.filter_map(|(formula, by)| changed(formula, by, false)).collect()
            }
            None => steps[at]
                .coordinates()
                .skip(point * size)
                .zip(by)
                .filter_map(|(formula, by)| changed(formula, by, false))
                .collect(),
        };
        self.rewrite(splices, arguments, reply)
    }

    pub(super) fn add_or_delete_point(&mut self, arguments: &Arguments, adds: bool, reply: &mut Reply) -> Result<()> {
        let (steps, at) = self.step_on_line(arguments)?;
        let ((size, point), numbers) =
            (self.point_of(&steps[at], arguments)?, steps[at].coordinates().collect::<Vec<_>>());
        let own = numbers[point * size].span.to(&numbers[point * size + size - 1].span);
        let splice = if adds {
            Splice::verbatim(
                &own.after(),
                &format!(
                    "  {}",
                    self.numbers(arguments, "at", size)?.into_iter().map(spelt).collect::<Vec<_>>().join(" ")
                ),
            )
        } else {
            Splice::verbatim(
                &own.source.span(own.source.text[..own.start].trim_end_matches([' ', '\t']).len()..own.end),
                "",
            )
        };
        self.apply(&[splice], &arguments.span, reply)
    }

    pub(super) fn nudge(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (steps, at) = self.step_on_line(arguments)?;
        let step = &steps[at];
        if point_size(step.command).is_some() {
            fail!("a {} is changed with move-point", step.command);
        }
        let by = self.numbers(arguments, "by", step.coordinates().count())?;
        let is_written = |(formula, _): &(&Formula, f64)| !formula.span.text().is_empty();
        let splices = step
            .coordinates()
            .zip(by)
            .filter(is_written)
            .filter_map(|(formula, by)| changed(formula, by, step.command == "scale"));
        self.rewrite(splices.collect(), arguments, reply)
    }

    /// Makes one edit of each line, which an unrolled loop may have given more than once.
    fn rewrite(&mut self, mut splices: Vec<Splice>, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        splices.sort_by_key(|it| (it.span.source.name.clone(), it.span.start));
        splices.dedup_by_key(|it| (it.span.source.name.clone(), it.span.start));
        let lines = splices.chunk_by(|a, b| a.span.source.name == b.span.source.name && a.span.line() == b.span.line());
        self.apply(&lines.map(Splice::joined).collect::<Vec<_>>(), &arguments.span, reply)
    }
}
