//! Reads times: frames, seconds and cues.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use flyby_animation::{Formula, Name, Pause, Pauses, show_number};
use flyby_base::{Result, fail, limits};

use super::{Block, BlockBody, Interpreter};
use crate::library::cues::CueCommand;
use crate::library::film::ShotCommand;
use crate::{Parser, Purpose};

arguments! {
    /// Stretches in which a motion stands still.
    pub struct PauseOptions {
        list "pause" { pause_after: Number, pause_length: Number }
    }
}

impl Interpreter {
    /// A formula's frames with some locals, and whether it is timed in seconds.
    fn frames_of(&mut self, formula: &Formula, locals: &[(Name, f64)]) -> Result<(f64, bool)> {
        self.in_shot(self.shot_index(), 0.0, &|scope| {
            scope.locals = locals.iter().map(|(name, frame)| (name.clone(), (*frame).into())).collect();
            Ok((scope.number(formula)?, scope.has_read_seconds))
        })
    }

    fn checked_frames(
        &self,
        (frames, is_timed): (f64, bool),
        formula: &Formula,
        what: &str,
        range: RangeInclusive<u32>,
    ) -> Result<f64> {
        let (least, most) = range.into_inner();
        // A formula may miss a whole number by a rounding error.
        let is_whole = (frames - frames.round()).abs() <= 1e-9;
        let may_fall_between = is_timed || self.has_seconds_in_scheme;
        if !(is_whole || may_fall_between) || !(f64::from(least)..=f64::from(most)).contains(&frames.round()) {
            if is_timed {
                let [number, least, most] =
                    [frames, least.into(), most.into()].map(|own| show_number(own / self.film.fps, 4));
                fail!(at formula.span, "{what} cannot be {number}s; use a time from {least}s to {most}s");
            }
            let number = show_number(frames, 12);
            let seconds =
                if is_whole || may_fall_between { String::new() } else { format!(", or seconds like {number}s") };
            fail!(at formula.span, "{what} cannot be {number}; use a whole number from {least} to {most}{seconds}");
        }
        Ok(if is_whole { frames.round() } else { frames.max(0.0) })
    }

    /// A time of the open shot, in frames. It is whole, unless it is given in seconds.
    pub fn moment(&mut self, formula: &Formula, what: &str, range: RangeInclusive<u32>) -> Result<f64> {
        self.read_later_cues(formula)?;
        let frames = self.frames_of(formula, &[])?;
        self.checked_frames(frames, formula, what, range)
    }

    /// A number of frames, or a frame of the open shot. Seconds go to the nearest frame.
    pub fn frame_count(&mut self, formula: &Formula, what: &str, range: RangeInclusive<u32>) -> Result<u32> {
        Ok(self.moment(formula, what, range)?.round() as u32)
    }

    /// The same for a shot that is yet to start, which cannot name the cues below it.
    pub(crate) fn shot_length(&mut self, formula: &Formula) -> Result<u32> {
        let frames = self.frames_of(formula, &[])?;
        Ok(self.checked_frames(frames, formula, "a shot's length", 1..=limits::FRAMES)?.round() as u32)
    }

    /// A frame of the film. A cue stands for its place in the film, whichever shot has it.
    pub fn film_frame(&mut self, formula: &Formula, what: &str, range: RangeInclusive<u32>) -> Result<u32> {
        let mut names = HashSet::new();
        formula.mentions(&mut names);
        if !names.is_empty() {
            self.film.lay_out()?;
        }
        let place = |name: Name| Some((name.clone(), self.film.cue(&name, self.shot_index())?));
        let cues: Vec<(Name, f64)> = names.into_iter().filter_map(place).collect();
        let (frames, is_timed) = self.frames_of(formula, &cues)?;
        Ok(self.checked_frames((frames, is_timed || !cues.is_empty()), formula, what, range)?.round() as u32)
    }

    pub(crate) fn pauses(&mut self, options: &PauseOptions) -> Result<Pauses> {
        options.read_with(&mut |formula| self.fixed_number(formula))
    }

    /// Runs the lines of the cues that a formula names and that stand further down in the open shot.
    fn read_later_cues(&mut self, formula: &Formula) -> Result<()> {
        if formula.is_constant() || self.purpose != Purpose::Script {
            return Ok(());
        }
        let mut wanted = HashSet::new();
        formula.mentions(&mut wanted);
        let symbols = &self.film.shots()[self.shot_index()].symbols;
        wanted.retain(|name| !symbols.sets.contains_key(name) && !symbols.tracks.contains_key(name));
        let mut needed = wanted.clone();
        let mut passed = Vec::new();
        let source = formula.span.source.clone();
        let mut parser = Parser::at(&source, source.line_around(formula.span.end).end);
        while !wanted.is_empty() {
            self.spend(1)?;
            let statement = match parser.statement(&self.environment.vocabulary) {
                Ok(Some(statement)) if !statement.is::<ShotCommand>() => statement,
                // The end of a block that the formula stands in is passed over.
                Err(error) if error.span().is_some_and(|span| span.text().eq_ignore_ascii_case("end")) => continue,
                _ => break,
            };
            if let Some(name) = statement.atoms.first().filter(|_| statement.is::<CueCommand>()) {
                let name = name.spelling().to_string();
                wanted.remove(&*name);
                passed.push((name, statement));
            }
        }
        // A cue may hang on another that stands above it.
        let mut lines = Vec::new();
        for (name, statement) in passed.into_iter().rev() {
            if needed.contains(&*name) {
                let words = statement.span.text().split(|letter: char| letter.is_whitespace() || "()".contains(letter));
                needed.extend(words.map(|word| Name::from(word.to_lowercase())));
                lines.insert(0, statement);
            }
        }
        if !lines.is_empty() {
            let running = self.running.clone();
            let marks = self.marks.len();
            self.inside(Block::Group, |this| {
                this.inside(Block::Steps(Vec::new()), |this| this.run_body(BlockBody::Lines(&lines), &[], true))
            })?;
            self.marks.truncate(marks);
            self.running = running;
        }
        Ok(())
    }
}

impl PauseOptions<'_> {
    pub fn read_with(&self, number: &mut dyn FnMut(&Formula) -> Result<f64>) -> Result<Pauses> {
        let mut pauses = Vec::new();
        let mut free = 0.0;
        for (after, length) in self.pause_after.iter().zip(&self.pause_length) {
            let pause = Pause { at: number(after)?, length: number(length)? };
            if pause.at + 1e-6 < free || pause.at.max(pause.length.abs()) > limits::FRAMES.into() {
                fail!(at after.span, "pauses come in order, each after the end of the one before, and within {} frames", limits::FRAMES);
            }
            free = pause.at + pause.length.max(0.0);
            pauses.push(pause);
        }
        Ok(Pauses(pauses))
    }
}
