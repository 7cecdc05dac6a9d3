//! Retimes what plays by itself: sequences, clips, simulations and animated images; and trails.

use flyby_animation::Pauses;
use flyby_base::quoted;
use flyby_drawing::{Pose, Sequence};
use flyby_film::{Shot, Step, Thing};
use flyby_language::Declared;
use flyby_language::library::objects::{DrawCommand, last_frame_played};
use flyby_language::library::trails::TrailCommand;

use super::{Cut, Line, Retiming};

/// Whether nothing changes on the way from one pose to the next.
fn is_still(from: &Pose, to: &Pose) -> bool {
    let is_same = |(a, b): (&flyby_drawing::PosePart, &flyby_drawing::PosePart)| {
        a.cel.word() == b.cel.word() && a.place == b.place && b.path.is_none() && b.hints.is_empty()
    };
    from.parts.len() == to.parts.len()
        && from.parts.iter().zip(&to.parts).all(is_same)
        && from.between.is_none()
        && to.between.is_none()
}

impl<'a> Retiming<'a> {
    /// The steps of all the other shots and overlays, and of this one, each line once.
    fn steps(&self, shot: &Shot) -> [Vec<&'a Step>; 2] {
        let mut steps = [Vec::<&Step>::new(), Vec::new()];
        for other in self.film.shots().iter().chain(self.film.overlays.iter().map(|overlay| &overlay.shot)) {
            let own = &mut steps[usize::from(std::ptr::eq(other, shot))];
            self.film.walk_drawn(&other.layers, &mut |step| {
                let plays = DrawCommand::of(&step.call).is_some() && last_frame_played(self.film, step) > 0;
                let is_sequence =
                    step.subject().is_some_and(|name| matches!(self.film.things.get(name), Some(Thing::Sequence(_))));
                let is_timed = plays || is_sequence || TrailCommand::of(&step.call).is_some();
                own.extend(
                    (is_timed && !own.iter().any(|known| known.call.span.has_start_of(&step.call.span)))
                        .then_some(step),
                );
            });
        }
        steps
    }

    pub(super) fn drawings(&mut self, shot: &Shot, cut: Cut) {
        let [others, own] = self.steps(shot);
        for step in &own {
            let span = &step.call.span;
            let is_alone = !others.iter().any(|other| other.call.span.has_start_of(span));
            let line = self.line(span).filter(|line| is_alone && line.call.command == step.call.command);
            if let Some(args) = TrailCommand::of(&step.call) {
                match line {
                    Some(line) => self.trail(shot, &line, cut),
                    None if args.from.is_written() || args.to.is_given() => {
                        self.cannot_move("the trail", span, !is_alone);
                    }
                    None => {}
                }
                continue;
            }
            let Some(args) = DrawCommand::of(&step.call).filter(|args| !args.frame.is_given()) else { continue };
            let thing = self.film.things.get(args.name.text);
            let goes_on = args.loops.is_some() || matches!(thing, Some(Thing::Image(_)));
            let pauses = args.pauses.read_with(&mut |formula| Ok(self.value(shot, formula, false))).unwrap_or_default();
            let length = if goes_on { f64::INFINITY } else { pauses.clock(last_frame_played(self.film, step).into()) };
            let uses = others.iter().chain(&own).filter(|other| other.subject() == step.subject()).count();
            if let Some(Thing::Sequence(sequence)) = thing.filter(|_| uses == 1 && !goes_on && pauses.0.is_empty())
                && self.move_poses(shot, sequence, cut).is_some()
            {
                continue;
            }
            let held = cut.holding(&pauses, length);
            match line {
                Some(line) => self.set_pauses(&line, &pauses, &held),
                None if held != pauses => {
                    self.cannot_move(&format!("the playing of {}", quoted(args.name.text)), span, !is_alone);
                }
                None => {}
            }
        }
    }

    fn trail(&mut self, shot: &Shot, line: &Line, cut: Cut) {
        for (field, moved) in [("from", Cut::start as fn(Cut, f64) -> f64), ("to", Cut::end)] {
            if let Some(formula) = line.call.get(field).filter(|formula| formula.span.start < formula.span.end) {
                self.respell(shot, formula, moved(cut, self.value(shot, formula, false)));
            }
        }
    }

    /// Moves the poses of a sequence that only this shot draws, unless some cannot be moved or would be lost.
    fn move_poses(&mut self, shot: &Shot, sequence: &Sequence, cut: Cut) -> Option<()> {
        let first = sequence.poses.first()?;
        let borrows = |thing: &Thing| {
            let Thing::Sequence(other) = thing else { return false };
            let has_first = |own: &Sequence| own.poses.iter().any(|pose| pose.span.has_start_of(&first.span));
            !std::ptr::eq(&**other, sequence)
                && (has_first(other) || other.alongside.iter().any(|(.., own)| has_first(own)))
        };
        let is_lost = |pose: &Pose| (cut.at..cut.at - cut.length).contains(&pose.frame.into());
        let is_free = sequence.alongside.is_empty()
            && !self.film.things.values().any(borrows)
            && !sequence.poses.iter().any(is_lost);
        let lines = sequence
            .poses
            .iter()
            .map(|pose| pose.written_frame.as_ref().zip(self.line(&pose.span)))
            .collect::<Option<Vec<_>>>();
        let mut before = first;
        for (pose, (frame, line)) in sequence.poses.iter().zip(lines.filter(|_| is_free)?) {
            let [from, to] = [before, pose].map(|pose| f64::from(pose.frame));
            // A pose that is timed in seconds keeps what lies between it and its frame.
            self.respell(shot, frame, self.value(shot, frame, false) + cut.start(to) - to);
            let pauses: Pauses = match cut.within(from, to).filter(|_| from < to && !is_still(before, pose)) {
                Some(own) if own.length < 0.0 => pose.pauses.without(own.at, -own.length),
                Some(own) if own.at > 0.0 => pose.pauses.with_gap(own.at, own.length),
                _ => pose.pauses.clone(),
            };
            self.set_pauses(&line, &pose.pauses, &pauses);
            before = pose;
        }
        Some(())
    }
}
