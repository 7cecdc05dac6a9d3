//! Overlays and the range of playback count in frames of the film. They keep their place over the shots when those move.

use flyby_animation::Name;
use flyby_base::{Result, Span, fail, limits};
use flyby_film::{Film, Shot};
use flyby_language::Statement;
use flyby_language::library::shots::PlayCommand;

use crate::Reply;
use crate::document::Splice;
use crate::editor::times::{is_in_seconds, spell_time};
use crate::editor::{EditCommand, Editor};

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![MoveOverlayCommand::declaration()]
}

/// A first frame, and a last one unless it runs to the film's end.
type Frames = (u32, Option<u32>);

/// A line that names frames of the film.
pub(crate) struct FilmRange {
    frames: Frames,
    line: Span,
    /// There is none if a loop or Scheme made it.
    pub statement: Option<Statement>,
}

/// Where the shots were before an edit, and the lines that counted on it.
pub(crate) struct Layout {
    shots: Vec<(Name, u32, u32)>,
    lines: Vec<String>,
    fps: f64,
}

impl FilmRange {
    pub fn lies_within(&self, shot: &Shot, film: &Film) -> bool {
        let (from, to) = self.frames;
        let own = shot.start..shot.start + shot.frames();
        self.frames != (0, None) && own.contains(&from) && own.contains(&to.unwrap_or(film.frames() - 1))
    }

    /// The edit that gives it other frames, if its own are plain numbers.
    fn moved(&self, (from, to): Frames, fps: f64) -> Option<Splice> {
        let Statement { head, atoms, .. } = self.statement.as_ref()?;
        atoms
            .iter()
            .skip(1)
            .step_by(2)
            .all(|atom| atom.spelling().parse::<u32>().is_ok() || is_in_seconds(&atom.spelling()))
            .then_some(())?;
        let spelt = |frame: u32| spell_time(frame.into(), is_in_seconds(self.line.text()), fps);
        let says_from = from > 0 || atoms.iter().any(|atom| atom.is("from"));
        let words = [
            Some(head.spelling()),
            says_from.then(|| format!("from {}", spelt(from))),
            to.map(|to| format!("to {}", spelt(to))),
        ];
        Some(Splice::replace(&self.line, &words.into_iter().flatten().collect::<Vec<_>>().join(" ")))
    }
}

impl Layout {
    /// Gives the frames of the edited film that show what these frames showed before the edit.
    fn followed(&self, (from, to): Frames, film: &Film) -> Option<Frames> {
        let frames = self.shots.last().map(|(_, start, frames)| start + frames)?;
        let is_whole = from == 0 && to.is_none_or(|to| to + 1 == frames && frames == film.frames());
        (from < frames && !is_whole).then_some(())?;
        let covers = |(_, start, length): &&(Name, u32, u32)| from < start + length && to.is_none_or(|to| *start <= to);
        let surviving =
            |(name, start, length): &(Name, u32, u32)| Some((*start, *length, *film.shot_indices.get(name)?));
        let under: Vec<_> = self.shots.iter().filter(covers).filter_map(surviving).collect();
        let (&(old_start, _, first), &(last_start, last_length, last)) = under.first().zip(under.last())?;
        let first = &film.shots()[first];
        let last = &film.shots()[last];

        // What a trim would leave beyond its shot moves back, to end with it.
        let length = to.map_or(1, |to| to - from + 1);
        let offset = from.saturating_sub(old_start);
        let start = first.start + if offset < first.frames() { offset } else { first.frames().saturating_sub(length) };
        let is_together = under.array_windows().all(|[a, b]| a.2 + 1 == b.2);
        let end = |to: u32| match to < frames {
            true if is_together => last.start + (to - last_start).min(last_length - 1).min(last.frames() - 1),
            true => (start + length).min(film.frames()) - 1,
            false => start + length - 1,
        };
        Some((start, to.map(end)))
    }
}

impl Editor {
    /// The overlays in their order, and then the range of playback if it is not given within a shot.
    pub(crate) fn film_ranges(&self) -> Result<Vec<FilmRange>> {
        let written = |line: &Span| -> Result<Option<Statement>> {
            let is_own = self.document.is_own_line(line);
            let tree = is_own.then(|| self.document.tree(&line.source)).transpose()?;
            Ok(tree.and_then(|tree| Some(tree.node_at(line.start)?.statement.clone())))
        };
        let mut ranges = Vec::new();
        for overlay in &self.film().overlays {
            let Shot { start, length, .. } = overlay.shot;
            let frames = (start, length.map(|length| start + length - 1));
            ranges.push(FilmRange { frames, line: overlay.span.clone(), statement: written(&overlay.span)? });
        }
        if let Some((mark, playback)) =
            self.document.marks().iter().rfind(|mark| mark.is::<PlayCommand>()).zip(self.film().playback.as_ref())
            && let Some(statement) = written(&mark.span)?
            && statement.atoms.len() % 2 == 0
        {
            let to = statement.atoms.iter().any(|atom| atom.is("to")).then_some(*playback.end());
            // A range that a trim has cut short is known only from its line.
            let number = |word| {
                statement
                    .atoms
                    .array_windows()
                    .find(|[atom, _]| atom.is(word))
                    .and_then(|[_, atom]| atom.spelling().parse().ok())
            };
            let frames = (number("from").unwrap_or(*playback.start()), number("to").or(to));
            ranges.push(FilmRange { frames, line: mark.span.clone(), statement: Some(statement) });
        }
        Ok(ranges)
    }

    /// Notes where the shots are, if an overlay or the range of playback would have to follow them.
    pub(crate) fn layout(&self) -> Option<Layout> {
        let film = self.film();
        (!film.overlays.is_empty() || film.playback.is_some()).then_some(())?;
        let shots = film.shots.iter().map(|shot| (shot.name.clone(), shot.start, shot.frames())).collect();
        let plays = self.document.marks().iter().rfind(|mark| mark.is::<PlayCommand>()).map(|mark| &mark.span);
        let lines =
            film.overlays.iter().map(|overlay| &overlay.span).chain(plays).map(|line| line.text().into()).collect();
        Some(Layout { shots, lines, fps: film.fps })
    }

    /// Moves each range that an edit has left as it was to where its shots now are.
    pub(crate) fn follow_shots(&mut self, before: &Layout, typed: &Span, reply: &mut Reply) -> Result<()> {
        let film = self.film();
        if before
            .shots
            .iter()
            .map(|shot| (&shot.0, shot.1, shot.2))
            .eq(film.shots.iter().map(|shot| (&shot.name, shot.start, shot.frames())))
        {
            return Ok(());
        }
        let mut splices = Vec::new();
        for range in
            self.film_ranges()?.iter().filter(|range| before.lines.iter().any(|line| line == range.line.text()))
        {
            // Seconds have followed a new rate by themselves.
            if before.fps != film.fps && is_in_seconds(range.line.text()) {
                continue;
            }
            let Some(frames) = before.followed(range.frames, film).filter(|frames| *frames != range.frames) else {
                continue;
            };
            match range.moved(frames, film.fps) {
                Some(splice) => splices.push(splice),
                None if range.line.text().split([' ', '(', ')']).any(|word| film.cue(word, 0).is_some()) => {}
                None => reply.notes.push(format!(
                    "the frames at {} are computed, so they have not moved with their shot, to {}",
                    range.line, frames.0
                )),
            }
        }
        if splices.is_empty() { Ok(()) } else { self.apply(&splices, typed, reply) }
    }
}

edit_command! {
    struct MoveOverlayCommand {
        takes { number: Number }
        option "from" { from: Number }
        option "to" { to: Number }
    }
    edit("move-overlay", move_overlay)
        .help(
            "Moves an overlay or underlay, counted from 1, to start on a frame of the film. It keeps its length, \
             unless its last frame is given.",
        )
        .example("shot long 96\noverlay from 0 to 23\n  text \"Title\"\nend\nmove-overlay 1 from 12")
}

fn move_overlay(editor: &mut Editor, args: MoveOverlayCommand, reply: &mut Reply) -> Result<()> {
    let count = editor.film().overlays.len() as u32;
    if count == 0 {
        fail!("this film has no overlay or underlay");
    }
    let mut console = editor.console();
    let values = console.values();
    let index = values.whole(&args.number, "an overlay's number", 1..=count)? as usize - 1;
    let range = editor.film_ranges()?.swap_remove(index);
    let (from, to) = range.frames;
    let start =
        args.from.formula.map_or(Ok(from), |from| values.film_frame(from, "this frame", 0..=limits::FRAMES - 1))?;
    let end = args
        .to
        .formula
        .map(|to| values.film_frame(to, "this frame", start..=limits::FRAMES - 1))
        .transpose()?
        .or(to.map(|to| start + to - from));
    let Some(splice) = range.moved((start, end), editor.film().fps) else {
        fail!("the frames of this overlay are computed; change them at {}", range.line);
    };
    editor.apply(&[splice], &args.call.span, reply)
}
