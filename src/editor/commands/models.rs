//! The modellers' edits. Each rewrites only the numbers that change, and leaves symbols in place.

use std::sync::Arc;

use flyby_animation::{Formula, show_number};
use flyby_base::asset::resolve;
use flyby_base::{Ordered, Result, Span, counted, fail, quoted};
use flyby_film::{Argument, Call, Film, Grip, GripKind, Step, Thing, Word};
use flyby_language::Console;
use flyby_model::seams;
use glam::DVec3;

use crate::Reply;
use crate::document::Splice;
use crate::editor::{EditCommand, Editor};

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![
        MovePointCommand::declaration(),
        AddPointCommand::declaration(),
        DeletePointCommand::declaration(),
        NudgeCommand::declaration(),
    ]
}

/// A step that has a grip, among the steps beside it.
struct Gripped<'a> {
    steps: &'a [Arc<Step>],
    index: usize,
    grip: Grip<'a>,
}

impl<'a> Gripped<'a> {
    /// The step on a line of a script, or else of the first script.
    fn on_line(editor: &Editor, film: &'a Film, line: Argument, script: Option<Word>) -> Result<Self> {
        let line = editor.console().values().whole(&line, "the line", 1..=u32::MAX)? as usize;
        let file = script.map_or(Ok(editor.document.entry.clone()), |path| resolve("", path.text))?;
        let shots = film.shots().iter().chain(film.overlays.iter().map(|overlay| &overlay.shot));
        let layers = shots.flat_map(|shot| &shot.layers).map(|layer| &layer.steps);
        let objects = film
            .things
            .values()
            .filter_map(|thing| if let Thing::Object(object) = thing { Some(&object.steps) } else { None });
        let found = layers.chain(objects).find_map(|steps| Self::among(steps, &file, line));
        found.map_or_else(
            || fail!("line {line} of {} has no outline, patch or transform; name a line that has", quoted(&file)),
            Ok,
        )
    }

    fn among(steps: &'a [Arc<Step>], file: &str, line: usize) -> Option<Self> {
        let here = steps.iter().enumerate().find_map(|(index, step)| {
            let grip = step.grip().filter(|_| step.call.span.source.name == file && step.call.span.line() == line)?;
            Some(Self { steps, index, grip })
        });
        here.or_else(|| steps.iter().find_map(|step| Self::among(&step.body, file, line)))
    }

    fn command(&self) -> &'static str {
        self.steps[self.index].call.command
    }

    /// The coordinates of the point with this number.
    fn point(&self, editor: &Editor, number: Argument) -> Result<(usize, &[&'a Formula])> {
        let Some(size) = self.grip.kind.point_size() else {
            fail!("a {} has no points; change it with nudge", self.command())
        };
        let count = (self.grip.numbers.len() / size) as u32;
        let index = editor.console().values().whole(&number, "the point", 1..=count)? as usize - 1;
        Ok((index, &self.grip.numbers[index * size..][..size]))
    }

    /// Itself, and then the steps that have no transform between them and it.
    fn in_same_space(&self) -> impl Iterator<Item = &'a Arc<Step>> {
        let keeps_space = |step: &&Arc<Step>| !step.traits.changes_space;
        let before = self.steps[..self.index].iter().rev().take_while(keeps_space);
        let after = self.steps[self.index + 1..].iter().take_while(keeps_space);
        [&self.steps[self.index]].into_iter().chain(before).chain(after)
    }
}

fn spelt(number: f64) -> String {
    show_number((number * 1e9).round() / 1e9 + 0.0, 9)
}

/// Adds to a parameter, or multiplies it. What is not a plain number goes inside a formula, which later changes reuse.
fn changed(formula: &Formula, by: f64, multiplies: bool) -> Option<Splice> {
    let text = formula.span.text();
    let (sign, nothing) = if multiplies { ("(* ", 1.0) } else { ("(+ ", 0.0) };
    let combined = |old: f64| if multiplies { old * by } else { old + by };
    let inner = text.strip_prefix(sign).and_then(|rest| rest.strip_suffix(')')?.rsplit_once(' '));
    let new = match (text.parse(), inner.and_then(|(rest, last)| Some((rest, last.parse().ok()?)))) {
        _ if (by - nothing).abs() < 1e-9 => return None,
        (Ok(old), _) => spelt(combined(old)),
        (_, Some((rest, old))) => format!("{sign}{rest} {})", spelt(combined(old))),
        _ => format!("{sign}{text} {})", spelt(by)),
    };
    Some(Splice::verbatim(&formula.span, &new))
}

/// The values that follow the word `option`, of which there must be `count`.
fn numbers(editor: &Editor, option: &str, arguments: &[Argument], count: usize) -> Result<Vec<f64>> {
    if arguments.len() != count {
        fail!("that line needs {option} with {}", counted(count, "number"));
    }
    let mut console = editor.console();
    arguments.iter().map(|argument| console.values().fixed_number(argument)).collect()
}

/// Makes one edit of each line, which an unrolled loop may have given more than once.
fn rewrite(editor: &mut Editor, mut splices: Vec<Splice>, call: &Call, reply: &mut Reply) -> Result<()> {
    splices.order_by_key(|splice| (splice.span.source.name.clone(), splice.span.start));
    splices.dedup_by(|a, b| a.span.has_start_of(&b.span));
    let lines = splices.chunk_by(|a, b| a.span.source.name == b.span.source.name && a.span.line() == b.span.line());
    editor.apply(&lines.map(Splice::joined).collect::<Vec<_>>(), &call.span, reply)
}

/// The grip of a patch, with its control points at the playhead.
fn control_net<'a>(console: &mut Console, step: &'a Step) -> Option<(Grip<'a>, [DVec3; 16])> {
    let grip = step.grip().filter(|grip| grip.kind == GripKind::Patch)?;
    let numbers = grip.numbers.iter().map(|formula| console.values().at_playhead(formula).ok()?.number().ok());
    let points: Vec<DVec3> = numbers.collect::<Option<Vec<f64>>>()?.chunks_exact(3).map(DVec3::from_slice).collect();
    Some((grip, points.try_into().ok()?))
}

edit_command! {
    struct MovePointCommand {
        takes { line: Number, point: Number }
        list "by" { by: Number }
        flag "alone" { alone: Flag }
        option "in" { script: File }
    }
    edit("move-point", move_point)
        .help(
            "Moves a point of the patch, polygon, line, extrude or revolve on a line of a script. Points count from \
             1. Patches that meet there follow and stay smooth, unless it moves alone.",
        )
        .example("camera 0 0 5\nextrude 1  0 0  1 0  0 1\nmove-point 2 3 by 0 0.5")
}

fn move_point(editor: &mut Editor, args: MovePointCommand, reply: &mut Reply) -> Result<()> {
    let gripped = Gripped::on_line(editor, editor.film(), args.line, args.script)?;
    let (point, coordinates) = gripped.point(editor, args.point)?;
    let by = numbers(editor, "by", &args.by, coordinates.len())?;
    let mut console = editor.console();
    let is_patch = control_net(&mut console, &gripped.steps[gripped.index]).is_some();
    let moves: Vec<(&Formula, f64)> = if is_patch && args.alone.is_none() {
        let (grips, nets): (Vec<_>, Vec<_>) =
            gripped.in_same_space().filter_map(|step| control_net(&mut console, step)).unzip();
        let shifts = seams::following(&nets, nets[0][point], DVec3::from_slice(&by));
        grips.into_iter().flat_map(|grip| grip.numbers).zip(shifts.iter().flatten().flat_map(DVec3::to_array)).collect()
    } else {
        coordinates.iter().copied().zip(by).collect()
    };
    let splices = moves.into_iter().filter_map(|(formula, by)| changed(formula, by, false)).collect();
    rewrite(editor, splices, args.call, reply)
}

/// Where a point stands in its line.
fn span_of(coordinates: &[&Formula]) -> Span {
    coordinates[0].span.to(&coordinates[coordinates.len() - 1].span)
}

edit_command! {
    struct AddPointCommand {
        takes { line: Number, point: Number }
        list "at" { at: Number }
        option "in" { script: File }
    }
    edit("add-point", add_point)
        .help("Adds a point to the outline on a line of a script, after the one with this number.")
        .example("camera 0 0 5\nextrude 1  0 0  1 0  0 1\nadd-point 2 2 at 1 1")
}

fn add_point(editor: &mut Editor, args: AddPointCommand, reply: &mut Reply) -> Result<()> {
    let gripped = Gripped::on_line(editor, editor.film(), args.line, args.script)?;
    let (_, before) = gripped.point(editor, args.point)?;
    let new: Vec<String> = numbers(editor, "at", &args.at, before.len())?.into_iter().map(spelt).collect();
    let splice = Splice::verbatim(&span_of(before).after(), &format!("  {}", new.join(" ")));
    editor.apply(&[splice], &args.call.span, reply)
}

edit_command! {
    struct DeletePointCommand {
        takes { line: Number, point: Number }
        option "in" { script: File }
    }
    edit("delete-point", delete_point)
        .help("Deletes a point of the outline on a line of a script.")
        .example("camera 0 0 5\nextrude 1  0 0  1 0  1 1  0 1\ndelete-point 2 3")
}

fn delete_point(editor: &mut Editor, args: DeletePointCommand, reply: &mut Reply) -> Result<()> {
    let gripped = Gripped::on_line(editor, editor.film(), args.line, args.script)?;
    let Span { source, start, end } = span_of(gripped.point(editor, args.point)?.1);
    let with_gap = source.span(source.text[..start].trim_end_matches([' ', '\t']).len()..end);
    editor.apply(&[Splice::verbatim(&with_gap, "")], &args.call.span, reply)
}

edit_command! {
    struct NudgeCommand {
        takes { line: Number }
        list "by" { by: Number }
        option "in" { script: File }
    }
    edit("nudge", nudge)
        .help(
            "Adds to the numbers of the translate or rotate on a line of a script, or multiplies those of a scale. A \
             symbol stays, inside a formula.",
        )
        .example("translate 100 0 0\ndisc 50\nnudge 1 by 0 50 0")
}

fn nudge(editor: &mut Editor, args: NudgeCommand, reply: &mut Reply) -> Result<()> {
    let gripped = Gripped::on_line(editor, editor.film(), args.line, args.script)?;
    let Grip { kind, numbers: formulas, .. } = &gripped.grip;
    if kind.point_size().is_some() {
        fail!("a {} is changed with move-point", gripped.command());
    }
    let by = numbers(editor, "by", &args.by, formulas.len())?;
    let written = formulas.iter().zip(by).filter(|(formula, _)| !formula.span.text().is_empty());
    let splices = written.filter_map(|(formula, by)| changed(formula, by, *kind == GripKind::Factors)).collect();
    rewrite(editor, splices, args.call, reply)
}
