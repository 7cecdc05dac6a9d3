//! Retimes what crosses the cuts between shots: fades, overlays, sounds, subtitles and the range of playback.

use std::cmp::Reverse;

use flyby_animation::Formula;
use flyby_base::{Ordered, quoted};
use flyby_film::{Overlay, Shot, SoundCue};
use flyby_language::Declared;
use flyby_language::library::film::ShotCommand;
use flyby_language::library::shots::PlayCommand;
use flyby_language::library::sounds::SoundCommand;

use super::{Cut, Retiming};
use crate::document::{Anchor, Splice};
use crate::editor::times::spell_time;

impl<'a> Retiming<'a> {
    /// Holds the dissolve and the fades of a shot of so many frames.
    pub(super) fn transitions(&mut self, shot: &Shot, frames: f64, cut: Cut) {
        let Some(cut) = cut.within(0.0, frames) else { return };
        let backwards = Cut { at: frames - cut.at + cut.length.min(0.0), ..cut };
        let [own, opening] = [shot, &self.film.opening]
            .map(|shot| [&shot.treatment.dissolve, &shot.treatment.fades[0], &shot.treatment.fades[1]]);
        for ((fade, inherited), cut) in own.into_iter().zip(opening).zip([cut, cut, backwards]) {
            let pauses = cut.holding(&fade.pauses, fade.frames.into());
            let is_inherited =
                fade.line.as_ref().zip(inherited.line.as_ref()).is_some_and(|(own, other)| own.has_start_of(other));
            match fade.line.as_ref().filter(|_| !self.is_shared(shot, is_inherited)).and_then(|line| self.line(line)) {
                Some(line) => {
                    self.keep(shot, &line, &["frames"]);
                    self.set_pauses(&line, &fade.pauses, &pauses);
                }
                None if pauses != fade.pauses => {
                    self.unmoved.push(format!(
                        "a fade or a dissolve of shot {} is under way there, and has no line of its own to hold it",
                        quoted(&shot.name)
                    ));
                }
                None => {}
            }
        }
    }

    /// Where a shot starts afterwards.
    fn new_start(&self, index: usize, cut: Cut) -> f64 {
        if index == 0 { 0.0 } else { cut.start(self.film.shots()[index].start.into()) }
    }

    /// Makes formulas see the cues of a shot where they will be, counted from an `origin`.
    fn see_cues(&mut self, index: usize, cut: Cut, origin: f64) {
        let own = self.cut_of_shot(index, cut);
        let shot = &self.film.shots()[index];
        for (name, cue) in &shot.symbols.cues {
            let is_inherited =
                self.film.opening.symbols.cues.get(name).is_some_and(|own| own.time.span.has_start_of(&cue.time.span));
            let own = own.filter(|_| cue.is_written && !self.is_shared(shot, is_inherited));
            self.cues.insert(name.clone(), origin + own.map_or(cue.frame, |cut| cut.start(cue.frame)));
        }
    }

    /// The same for the cues of every shot, as frames of the film.
    fn see_film_cues(&mut self, cut: Cut) {
        self.cues.clear();
        (0..self.film.shots().len()).rev().for_each(|index| self.see_cues(index, cut, self.new_start(index, cut)));
    }

    pub(super) fn montage(&mut self, cut: Cut) {
        self.film.overlays.iter().for_each(|overlay| self.overlay(overlay, cut));
        self.film.sounds.iter().for_each(|sound| self.sound(sound, cut));
        for track in &self.film.subtitles {
            let last = track.subtitles.iter().map(|subtitle| subtitle.end * self.film.fps).fold(0.0, f64::max);
            let pauses = cut.holding(&track.pauses, last);
            match self.line(&track.line).filter(|_| track.is_written) {
                Some(line) => self.set_pauses(&line, &track.pauses, &pauses),
                None if pauses != track.pauses => self.cannot_move("the subtitles", &track.line, false),
                None => {}
            }
        }
        self.playback(cut);
    }

    fn overlay(&mut self, Overlay { shot, span, .. }: &'a Overlay, cut: Cut) {
        let start = f64::from(shot.start);
        let end = shot.length.map_or(self.film.frames(), |length| shot.start + length).into();
        let line = self.line(span).filter(|_| self.editor.document.is_own_line(span));
        if cut.swallows(start, end) {
            return match line {
                Some(line) => self.splices.push(Splice::remove(&line.statement.span)),
                None => self.cannot_move("the overlay", span, false),
            };
        }
        let is_crossed = cut.length < 0.0 || (cut.at > start && (cut.at < end || shot.length.is_none()));
        if let Some(own) = cut.within(start, end).filter(|_| is_crossed) {
            self.shot(shot, end - start, own);
        }
        self.see_film_cues(cut);
        let ends = [("from", start, cut.start(start)), ("to", end - 1.0, cut.end(end) - 1.0)];
        for (option, old, new) in ends.into_iter().take(1 + usize::from(shot.length.is_some())) {
            match &line {
                Some(line) => self.set_frame(line, option, new),
                None if new != old => return self.cannot_move("the overlay", span, false),
                None => {}
            }
        }
    }

    /// Gives an option a whole frame, unless it comes to that already.
    fn set_frame(&mut self, line: &super::Line, option: &str, wanted: f64) {
        let shot = &self.film.shots()[0];
        let now = line.call.get(option).map_or(0.0, |formula| self.value(shot, formula, true));
        self.set_time(shot, line, option, now + wanted - now.round());
    }

    fn sound(&mut self, sound: &SoundCue, cut: Cut) {
        let film = self.film;
        let start = sound.start(film);
        let audible = sound.audible(film.fps);
        let overlay = sound.overlay.map(|index| &film.overlays[index].shot);
        let shot = overlay.unwrap_or(&film.shots()[sound.shot.unwrap_or(0)]);
        let is_lost = match overlay {
            Some(_) => {
                cut.swallows(shot.start.into(), shot.length.map_or(film.frames(), |length| shot.start + length).into())
            }
            None => sound.shot.is_some() && cut.swallows(shot.start.into(), (shot.start + shot.frames()).into()),
        };
        let is_swallowed = cut.swallows(start, start + sound.pauses.elapsed(audible));
        if is_lost && !is_swallowed && self.rehouse(sound, cut).is_some() {
            return;
        }
        if is_lost {
            let note = format!("the sound at {} has gone with the shot or the overlay that it stood in", sound.span);
            return self.unmoved.extend((!is_swallowed).then_some(note));
        }
        let base =
            if overlay.is_some() { cut.start(shot.start.into()) } else { self.new_start(sound.shot.unwrap_or(0), cut) };
        let at = cut.start(start) - base;
        // A sound with a length fades out at the end of that, even if its file has ended.
        let pauses = cut.pausing(&sound.pauses, start, sound.length.filter(|_| sound.fade > 0.0).unwrap_or(audible));
        let line = self.line(&sound.span).filter(|line| sound.is_written && SoundCommand::of(&line.call).is_some());
        let old_at = start - f64::from(if overlay.is_some() || sound.shot.is_some() { shot.start } else { 0 });
        match line {
            Some(line) if is_swallowed => self.splices.push(Splice::remove(&line.call.span)),
            Some(line) => {
                self.cues.clear();
                match overlay.map(|_| Cut { at: cut.at - f64::from(shot.start), ..cut }) {
                    Some(own) => self.cues.extend(shot.symbols.cues.iter().map(|(name, cue)| {
                        (name.clone(), own.start(cue.frame) - own.start(0.0) * f64::from(own.at <= 0.0))
                    })),
                    None => self.see_cues(sound.shot.unwrap_or(0), cut, 0.0),
                }
                self.set_time(shot, &line, "at", at);
                self.keep(shot, &line, &["length", "fade", "fade-in"]);
                self.set_pauses(&line, &sound.pauses, &pauses);
                if start + sound.pauses.elapsed(audible) > cut.at {
                    line.call
                        .get("volume")
                        .into_iter()
                        .for_each(|volume| self.name_clock(volume, &["frame", "film-frame"]));
                }
            }
            None if at != old_at || pauses != sound.pauses => self.cannot_move("the sound", &sound.span, false),
            None => {}
        }
    }

    /// Gives a sound that outlasts its shot or overlay a line in the shot that follows the cut.
    fn rehouse(&mut self, sound: &SoundCue, cut: Cut) -> Option<()> {
        let film = self.film;
        let line = self.line(&sound.span).filter(|line| sound.is_written && SoundCommand::of(&line.call).is_some())?;
        let index = film.shots().iter().position(|shot| f64::from(shot.start + shot.frames()) > cut.at - cut.length);
        // If no shot follows, nothing of the sound is left to hear.
        let Some(index) = index else { return Some(()) };
        let shots = self.editor.document.statements().filter(|mark| mark.is::<ShotCommand>());
        let is_it = |own: &super::Line| own.call.get("name").and_then(Formula::word) == Some(&film.shots()[index].name);
        let home = shots.filter_map(|mark| self.line(&mark.span)).find(is_it)?.call.span;
        let start = sound.start(film);
        let at = spell_time(cut.start(start) - self.new_start(index, cut), self.is_timed(&line), film.fps);
        let first = self.splices.len();
        if let Some(given) = line.call.get("at").filter(|given| given.span.start < given.span.end) {
            self.replace_option(&line, "at", &given.span, "");
        }
        self.set_pauses(&line, &sound.pauses, &cut.pausing(&sound.pauses, start, sound.audible(film.fps)));
        let mut edits = self.splices.split_off(first);
        edits.order_by_key(|edit| Reverse(edit.span.start));
        let whole = &line.call.span;
        let mut text = whole.text().to_owned();
        for edit in edits {
            text.replace_range(edit.span.start - whole.start..edit.span.end - whole.start, &edit.text);
        }
        self.splices.push(Splice::insert(&Anchor::After(home, "  "), &format!("{text} at {at}"), false));
        Some(())
    }

    fn playback(&mut self, cut: Cut) {
        let mark = self.editor.document.statements().rfind(|mark| mark.is::<PlayCommand>());
        let Some((line, range)) = mark.and_then(|mark| self.line(&mark.span)).zip(self.film.playback.clone()) else {
            return;
        };
        let shot = line.call.get("shot").and_then(|name| self.film.shot_named(name).ok());
        let base = shot.map_or(0.0, |index| self.new_start(index, cut));
        match shot {
            Some(index) => self.see_cues(index, cut, 0.0),
            None => self.see_film_cues(cut),
        }
        let first = cut.start((*range.start()).into());
        for (option, frame) in [("from", first), ("to", (cut.end(f64::from(*range.end()) + 1.0) - 1.0).max(first))] {
            if line.call.get(option).is_some() {
                self.set_frame(&line, option, frame - base);
            }
        }
    }
}
