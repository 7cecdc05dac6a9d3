//! Trims, moves and deletes shots. What the rest of the film needs of a shot's lines stays in the script.

use std::collections::{HashMap, HashSet};

use flyby_animation::Name;
use flyby_base::{Ordered, Result, Span, fail, limits, quoted};
use flyby_language::Lexeme;
use flyby_language::library::film::ShotCommand;
use flyby_language::library::shots::{PlayCommand, SwitchCommand, WithinCommand};

use crate::Reply;
use crate::document::{Anchor, Splice, line_break};
use crate::editor::sections::{LineRole, Section, SectionLine};
use crate::editor::times::{is_in_seconds, tidy_time};
use crate::editor::{EditCommand, Editor};

/// Each shot that is compared is evaluated several times, so only the nearest are.
const MOST_COMPARED: usize = 60;

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![
        TrimShotCommand::declaration(),
        MoveShotCommand::declaration(),
        DeleteShotCommand::declaration(),
        BlendShotCommand::declaration(),
    ]
}

edit_command! {
    struct TrimShotCommand {
        takes { shot: Shot, frames: Number }
    }
    edit("trim-shot", trim_shot)
        .help(
            "Gives a shot another length. Keys past its end stay in the script. Overlays and the range of playback \
             keep their place over the shots, here and in every other edit.",
        )
        .example("shot one 48\ntrim-shot one 36")
}

fn trim_shot(editor: &mut Editor, args: TrimShotCommand, reply: &mut Reply) -> Result<()> {
    let index = editor.film().shot_named(&args.shot)?;
    let frames = editor.console().values().frame_count(&args.frames, "a shot's length", 1..=limits::FRAMES)?;
    editor.apply(&[editor.trimming(index, frames, is_in_seconds(&args.frames.to_string()))?], &args.call.span, reply)
}

edit_command! {
    struct BlendShotCommand {
        takes { shot: Shot }
        option "dissolve" { dissolve: Number }
        option "fade-in" { fade_in: Number }
        option "fade-out" { fade_out: Number }
    }
    edit("blend-shot", blend_shot)
        .help("Gives a shot's dissolve, its fade in or its fade out another length. With 0, the line goes.")
        .example("shots one 2s two 2s\nblend-shot two dissolve 1s")
}

fn blend_shot(editor: &mut Editor, args: BlendShotCommand, reply: &mut Reply) -> Result<()> {
    let index = editor.film().shot_named(&args.shot)?;
    let kinds = [("dissolve", args.dissolve), ("fade in", args.fade_in), ("fade out", args.fade_out)];
    for (kind, (words, length)) in kinds.into_iter().enumerate() {
        let Some(length) = length.formula else { continue };
        let shot = &editor.film().shots()[index];
        let frames =
            editor.console().values().frame_count(length, "the length", 0..=limits::FRAMES)?.min(shot.frames());
        let text = tidy_time(frames.into(), editor.film().fps);
        let old = [&shot.treatment.dissolve, &shot.treatment.fades[0], &shot.treatment.fades[1]][kind];
        let place = (!editor.film().shots.is_empty()).then_some(index);
        // One that stands before the first shot is every shot's, and stays.
        let is_own = |span: &&Span| {
            editor.document.statements().any(|mark| mark.span.has_start_of(span) && mark.place.shot == place)
        };
        let header = editor.document.statements().find(|mark| mark.is::<ShotCommand>() && mark.place.shot == place);
        let splices = match (old.line.as_ref().filter(is_own), header.filter(|_| old.frames == 0)) {
            _ if frames == old.frames => continue,
            (Some(line), _) if frames == 0 => vec![Splice::remove(line)],
            (Some(line), _) => editor.any_line_at(line)?.with(&[("frames", text)]),
            (None, Some(header)) => {
                vec![Splice::insert(&Anchor::After(header.span.clone(), "  "), &format!("{words} {text}"), false)]
            }
            (None, None) => vec![editor.last_in_shot(index, &format!("{words} {text}"))?],
        };
        editor.apply(&splices, &args.call.span, reply)?;
    }
    Ok(())
}

impl Editor {
    /// The edit that gives a shot a length. That is written as the old one was, or else `in_seconds` or in frames.
    pub(crate) fn trimming(&self, index: usize, frames: u32, in_seconds: bool) -> Result<Splice> {
        let shot = &self.film().shots()[index];
        let written = shot.written_length.as_ref().map(Span::text).filter(|text| !text.is_empty());
        let length = if written.map_or(in_seconds, is_in_seconds) {
            tidy_time(frames.into(), self.film().fps)
        } else {
            frames.to_string()
        };
        match &shot.written_length {
            Some(span) if span.start == span.end => Ok(Splice::replace(span, &format!(" {length}"))),
            Some(span) => Ok(Splice::replace(span, &length)),
            None if self.film().shots.is_empty() => self.naming(&format!("shot main {length}")),
            None => fail!("shot {} is started by a loop or by Scheme; change its length there", quoted(&shot.name)),
        }
    }
}

edit_command! {
    struct MoveShotCommand {
        takes { shot: Shot, place: Number }
    }
    edit("move-shot", move_shot)
        .help(
            "Moves a shot, with its lines and comments, to a place in the film, counted from 1. What other shots \
             need of its definitions stays before them.",
        )
        .example("shot one 48\nshot two 24\nmove-shot two 1")
}

fn move_shot(editor: &mut Editor, args: MoveShotCommand, reply: &mut Reply) -> Result<()> {
    let from = editor.film().shot_named(&args.shot)?;
    let count = editor.film().shots().len() as u32;
    let to = editor.console().values().whole(&args.place, "a shot's place", 1..=count)? as usize - 1;
    if from == to {
        return Ok(());
    }
    let mut sections = editor.sections(from.min(to)..from.max(to) + 1)?;
    sections.last_mut().into_iter().for_each(Section::trim);
    let mut order: Vec<&Section> = sections.iter().collect();
    order.rotate_left(if from < to { 1 } else { sections.len() - 1 });

    // With `hoists`, what the whole film shares goes before all the shots that move, in the order that it had.
    let plan = |hoists: bool| {
        let is_hoisted = |line: &SectionLine| hoists && matches!(line.role, LineRole::Setting | LineRole::Definition);
        let all = || sections.iter().flat_map(Section::lines);
        let stays = |line: &SectionLine| line.role != LineRole::Closing && !is_hoisted(line);
        let mut texts: Vec<String> = order.iter().map(|section| section.text(stays)).collect();
        texts[0].insert_str(0, &set_apart(all().filter(is_hoisted), false));
        texts[order.len() - 1] += &set_apart(all().filter(|line| line.role == LineRole::Closing), true);
        sections.iter().zip(texts).map(|(slot, text)| Splice::verbatim(&slot.span(), &text)).collect()
    };
    // Of two lines that set the same thing, the later wins, so those must keep their order.
    let mut settings = HashSet::new();
    let shared = sections
        .iter()
        .flat_map(Section::lines)
        .filter(|line| matches!(line.role, LineRole::Setting | LineRole::Definition));
    let is_contested = !shared.flat_map(|line| line.sets).all(|setting| settings.insert(setting));
    let plans = [false, true].into_iter().filter(|hoists| *hoists || !is_contested).map(plan).collect();
    editor.rearrange(plans, from, &args.call.span, reply)
}

edit_command! {
    struct DeleteShotCommand {
        takes { shot: Shot }
    }
    edit("delete-shot", delete_shot)
        .help(
            "Deletes a shot, with its lines and the overlays that lie wholly over it. Settings of the film stay, and \
             so do definitions that are used elsewhere.",
        )
        .example("shot one 48\nshot two 24\ndelete-shot one")
}

fn delete_shot(editor: &mut Editor, args: DeleteShotCommand, reply: &mut Reply) -> Result<()> {
    delete(editor, editor.film().shot_named(&args.shot)?, true, &args.call.span, reply)
}

/// Deletes a shot, and `with_ranges`, the overlays and the range of playback that lie wholly over it.
pub(super) fn delete(
    editor: &mut Editor,
    index: usize,
    with_ranges: bool,
    typed: &Span,
    reply: &mut Reply,
) -> Result<()> {
    let mut section = editor.sections(index..index + 1)?.remove(0);
    section.trim();
    let span = section.span();
    let mentions = editor.mentions_of_shot(index, with_ranges)?;
    let is_inside = |splice: &&Splice| {
        splice.span.source.name == span.source.name && (span.start..span.end).contains(&splice.span.start)
    };
    let needed = editor.needed_definitions(&section);

    let plan = |keeps_all: bool| {
        let is_kept = |line: &SectionLine| match line.role {
            LineRole::Own => false,
            LineRole::Definition => keeps_all || needed.contains(&line.node.id),
            LineRole::Setting | LineRole::Closing => true,
        };
        let inner: Vec<&Splice> = mentions.iter().filter(is_inside).collect();
        let kept: Vec<String> =
            section.lines().filter(is_kept).map(|line| dedented(&line.node.lines(), &inner)).collect();
        let kept = kept.into_iter().filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join("\n");
        let own = if kept.is_empty() { Splice::verbatim(&with_a_gap(&span), "") } else { Splice::lines(&span, &kept) };
        Splice::without_overlaps(mentions.iter().filter(|mention| !is_inside(mention)).cloned().chain([own]).collect())
    };
    editor.rearrange(vec![plan(false), plan(true)], index, typed, reply)
}

/// The parts of a text that may be names, or parts of names.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "()[]\"“”'`,.".contains(c)).filter(|word| !word.is_empty())
}

/// Some lines, with the edits that fall in them, moved out to the margin.
fn dedented(lines: &Span, edits: &[&Splice]) -> String {
    let mut text = lines.text().to_owned();
    let mut own: Vec<_> =
        edits.iter().filter(|edit| edit.span.start < lines.end && edit.span.end > lines.start).collect();
    own.order_by_key(|edit| std::cmp::Reverse(edit.span.start));
    for Splice { span, text: new, .. } in own {
        text.replace_range(span.start.max(lines.start) - lines.start..span.end.min(lines.end) - lines.start, new);
    }
    let indent = &text[..text.len() - text.trim_start_matches([' ', '\t']).len()];
    text.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// Lines that leave their shots, with a blank line before them or else after them.
fn set_apart<'a>(lines: impl Iterator<Item = SectionLine<'a>>, is_gap_before: bool) -> String {
    let lines: Vec<Span> = lines.map(|line| line.node.lines()).collect();
    let Some(first) = lines.first() else { return String::new() };
    let text = lines.iter().map(|line| dedented(line, &[])).collect::<Vec<_>>().join("\n");
    let text = if is_gap_before { format!("\n\n{text}") } else { format!("{text}\n\n") };
    text.replace('\n', line_break(&first.source))
}

/// Some lines with the blank ones after them, or at the end of the script, those before.
fn with_a_gap(lines: &Span) -> Span {
    let text = &lines.source.text;
    lines.source.span(match text[lines.end..].find(|c: char| !c.is_whitespace()) {
        Some(next) => lines.start..lines.source.line_around(lines.end + next).start,
        None => text[..lines.start].trim_end().len()..lines.end,
    })
}

impl Editor {
    /// The lines of a section that define a name which is spoken of outside it, or by another such line.
    fn needed_definitions(&self, section: &Section) -> HashSet<u32> {
        let span = section.span();
        let mut scripts: HashMap<_, _> =
            self.document.marks().iter().map(|mark| (&mark.span.source.name, &*mark.span.source.text)).collect();
        scripts.remove(&span.source.name);
        let rest = [&span.source.text[..span.start], &span.source.text[span.end..]];
        let mut spoken: HashSet<&str> = scripts.into_values().chain(rest).flat_map(words).collect();
        let mut needed = HashSet::new();
        for line in section.lines().rev().filter(|line| line.role != LineRole::Own) {
            let mut names = line.sets.iter().filter_map(|setting| words(setting).last());
            if line.role != LineRole::Definition || names.any(|name| spoken.contains(name)) {
                spoken.extend(words(line.node.statement.span.text()));
                needed.insert(line.node.id);
            }
        }
        needed
    }

    /// The edits that take out what other lines say of a shot, and what lies wholly over it.
    fn mentions_of_shot(&self, index: usize, with_ranges: bool) -> Result<Vec<Splice>> {
        let shot = &self.film().shots()[index];
        let is_named = |atom: &Lexeme| atom.spelling() == *shot.name;
        let mut splices = Vec::new();
        for mark in self
            .document
            .statements()
            .filter(|mark| mark.is::<WithinCommand>() || mark.is::<SwitchCommand>() || mark.is::<PlayCommand>())
        {
            let tree = self.document.tree(&mark.span.source)?;
            let Some(atoms) = tree.node_at(mark.span.start).map(|node| &node.statement.atoms) else { continue };
            let pair = atoms.iter().enumerate().skip(1).step_by(2).find(|(_, atom)| is_named(atom));
            match pair.filter(|_| mark.is::<SwitchCommand>()) {
                Some((at, _)) if atoms.len() > 3 => {
                    splices.push(Splice::verbatim(&atoms[at - 1].span.after().to(&atoms[at + 1].span), ""));
                }
                Some(_) => splices.push(Splice::remove(&mark.span)),
                None if !mark.is::<SwitchCommand>() && atoms.first().is_some_and(is_named) => {
                    splices.push(Splice::remove(&mark.span));
                }
                None => {}
            }
        }
        let ranges = self.film_ranges()?.into_iter();
        splices.extend(
            ranges
                .filter(|range| with_ranges && range.lies_within(shot, self.film()))
                .filter_map(|range| Some(Splice::remove(&range.statement?.span))),
        );
        Ok(splices)
    }

    /// Carries out the first plan that leaves every shot as it was. If none does, it takes the first that runs, and
    /// names the shots that change.
    fn rearrange(&mut self, plans: Vec<Vec<Splice>>, near: usize, typed: &Span, reply: &mut Reply) -> Result<()> {
        let shots =
            self.film().shots().iter().enumerate().skip(near.saturating_sub(MOST_COMPARED / 2)).take(MOST_COMPARED);
        let before: Vec<(Name, u128)> =
            shots.map(|(index, shot)| (shot.name.clone(), self.film().likeness(index))).collect();
        let mut fallback = None;
        let mut failure = None;
        for plan in &plans {
            let outcome = self.attempt(reply, |this, reply| {
                this.apply(plan, typed, reply)?;
                let film = this.film();
                let differs = |(name, was): &&(Name, u128)| {
                    film.shot_indices.get(name).is_some_and(|&index| film.likeness(index) != *was)
                };
                let changed: Vec<String> = before.iter().filter(differs).map(|(name, _)| quoted(name)).collect();
                if !changed.is_empty() {
                    fallback.get_or_insert((plan, changed));
                    fail!("another shot changes");
                }
                Ok(())
            });
            match outcome {
                Ok(()) => return Ok(()),
                Err(error) => failure = Some(error),
            }
        }
        let Some((plan, changed)) = fallback else {
            let cause = failure.map(|error| error.message().to_owned()).unwrap_or_default();
            fail!(
                "other lines depend on this shot where it stands; move what they need above the first shot ({cause})"
            );
        };
        reply.notes.push(format!(
            "this changes shot {} too, through what Scheme or a loaded file carries from one shot to the next",
            changed.join(", ")
        ));
        self.apply(plan, typed, reply)
    }
}
