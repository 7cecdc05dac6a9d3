//! When a thing or a sound comes and goes: the ends of its bar on the timeline.

use std::sync::Arc;

use flyby_animation::{Act, ActKind, Manner, show_number};
use flyby_base::{Result, Span, fail};
use flyby_film::SoundCue;

use super::naming::is_about;
use super::{Item, Line};
use crate::Reply;
use crate::document::Splice;
use crate::editor::Editor;
use crate::editor::times::{SLACK, respelt, tidy_time};

/// The seconds that an entrance or an exit takes unless it is told.
const USUAL_SECONDS: f64 = 0.5;

/// How a thing comes or goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passage {
    /// It is there from the start, or to the end.
    None,
    Cut,
    By(Manner),
}

/// A change of a thing's life. Its times are frames of the thing's shot.
#[derive(Default)]
pub(crate) struct Timing {
    /// Its entrance starts here.
    pub from: Option<f64>,
    /// Its exit ends here.
    pub to: Option<f64>,
    /// All of its acts and keys move by so much.
    pub by: Option<f64>,
    pub passages: [Option<Passage>; 2],
}

impl Passage {
    pub const NAMES: &[&str] = &["none", "cut", "fade", "draw", "grow", "slide"];
    const ALL: [Self; 6] = [
        Self::None,
        Self::Cut,
        Self::By(Manner::Fade),
        Self::By(Manner::Draw),
        Self::By(Manner::Grow),
        Self::By(Manner::Slide),
    ];

    pub fn named(word: &str) -> Option<Self> {
        Self::NAMES.iter().position(|name| *name == word).map(|index| Self::ALL[index])
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[Self::ALL.iter().position(|own| *own == self).unwrap_or(0)]
    }

    pub fn of(act: Option<&Arc<Act>>) -> Self {
        match act.map(|act| (&act.kind, act.length)) {
            None => Self::None,
            Some((_, 0.0)) => Self::Cut,
            Some((ActKind::Life { manner, .. }, _)) => Self::By(*manner),
            Some(_) => Self::By(Manner::Fade),
        }
    }
}

impl Editor {
    /// The act that first brings a thing in, and the one that takes it out for good.
    pub(crate) fn life(&self, item: &Item) -> [Option<&Arc<Act>>; 2] {
        let Some(name) = item.step.name() else { return [None; 2] };
        let acts = self.shot_or_overlay(item.owner).symbols.acts.iter();
        let own = acts.filter(|act| act.involves(name) && !matches!(act.kind, ActKind::Highlight { .. }));
        let enters = |act: &&Arc<Act>| matches!(act.kind, ActKind::Life { enters: true, .. }) || act.thing != *name;
        let by_start = |a: &&Arc<Act>, b: &&Arc<Act>| a.start.total_cmp(&b.start);
        [own.clone().min_by(by_start).filter(enters), own.max_by(by_start).filter(|act| !enters(act))]
    }

    /// The text that makes a time of a line so many frames later.
    fn later(&self, line: &Line, field: &'static str, now: f64, by: f64) -> (&'static str, String) {
        let fps = self.film().fps;
        let formula = line.written(field).filter(|formula| !formula.is_constant());
        (field, formula.map_or_else(|| tidy_time(now + by, fps), |formula| respelt(formula, now, now + by, true, fps)))
    }

    /// The edits that make an act start so many frames later.
    fn delaying(&self, act: &Act, owner: usize, by: f64) -> Result<Vec<Splice>> {
        let line = self.line_at(&act.line, owner, 0)?;
        let acts = &self.shot_or_overlay(owner).symbols.acts;
        let wait = self.value(&line, "wait").and_then(|wait| wait.number().ok()).unwrap_or(0.0);
        Ok(match act.after.and_then(|index| acts.get(index)) {
            _ if by.abs() < SLACK => Vec::new(),
            Some(_) if (wait + by).abs() < SLACK => line.without("wait")?.into_iter().collect(),
            Some(_) => line.with(&[self.later(&line, "wait", wait, by)]),
            None => line.with(&[self.later(&line, "at", act.start - wait, by)]),
        })
    }

    /// The edits that move all the acts and keys of a thing.
    fn shifting(&self, item: &Item, by: f64) -> Result<Vec<Splice>> {
        let Some(name) = item.step.name() else { return Ok(Vec::new()) };
        let symbols = &self.shot_or_overlay(item.owner).symbols;
        let is_own = |act: &Arc<Act>| is_about(&act.thing, name);
        let mut splices = Vec::new();
        // An act that follows another of the thing's moves with that.
        for act in symbols
            .acts
            .iter()
            .filter(|act| is_own(act) && !act.after.is_some_and(|index| is_own(&symbols.acts[index])))
        {
            splices.extend(self.delaying(act, item.owner, by)?);
        }
        for (_, track) in symbols.tracks.iter().filter(|(symbol, _)| *symbol != name && is_about(symbol, name)) {
            for key in track.keys() {
                let Some(written) = &key.written else {
                    fail!(at key.value.span, "a loop, a motion file or Scheme made this key; change it on its line");
                };
                let line = self.line_at(&written.line, item.owner, 0)?;
                splices.extend(line.with(&[self.later(&line, "frame", key.time(), by)]));
            }
        }
        Ok(splices)
    }

    /// How far back all the acts and keys of a thing can move.
    fn room_before(&self, item: &Item) -> f64 {
        let symbols = &self.shot_or_overlay(item.owner).symbols;
        let is_own = |word: &str| item.step.name().is_some_and(|name| is_about(word, name));
        let keys =
            symbols.tracks.iter().filter(|(symbol, _)| is_own(symbol)).filter_map(|(_, track)| track.keys().first());
        let acts = symbols.acts.iter().filter(|act| is_own(&act.thing));
        acts.map(|act| act.start).chain(keys.map(|key| key.time())).reduce(f64::min).unwrap_or(0.0)
    }

    /// A new entrance or exit that lies between two frames. It has the end of that room that it is `for_exit`.
    fn new_act(&self, name: &str, passage: Passage, room: [f64; 2], for_exit: bool) -> String {
        let fps = self.film().fps;
        let usual = if passage == Passage::By(Manner::Draw) { 1.0 } else { USUAL_SECONDS } * fps;
        let length = if passage == Passage::Cut { 0.0 } else { usual.min((room[1] - room[0]).floor()).max(0.0) };
        let start = if for_exit { (room[1] - length).floor() } else { room[0] };
        let mut line = format!("{} {name}", if for_exit { "vanish" } else { "appear" });
        line.extend((start > 0.0).then(|| format!(" at {}", tidy_time(start, fps))));
        line.extend((length != usual).then(|| format!(" over {}", tidy_time(length, fps))));
        line.extend(
            matches!(passage, Passage::By(Manner::Draw | Manner::Grow | Manner::Slide))
                .then(|| format!(" by {}", passage.name())),
        );
        line
    }

    /// The edits that make an act come or go in another way.
    fn restyling(&self, act: &Arc<Act>, owner: usize, passage: Passage) -> Result<Vec<Splice>> {
        let line = self.line_at(&act.line, owner, 0)?;
        if matches!(act.kind, ActKind::Morph { .. }) && passage != Passage::None {
            fail!(at line.span(), "this thing comes or goes in a morph; change that on its line");
        }
        let (dropped, given): (&[&str], _) = match passage {
            Passage::None => {
                return Ok([Splice::remove(line.span())].into_iter().chain(self.unhooking(owner, &[act])?).collect());
            }
            Passage::Cut => (&["way", "side", "piece", "stagger", "law"], Some(("over", "0".into()))),
            Passage::By(Manner::Fade) => (&["way", "side"], None),
            Passage::By(Manner::Slide) => (&[], Some(("way", passage.name().into()))),
            Passage::By(_) => (&["side"], Some(("way", passage.name().into()))),
        };
        let was_cut = (act.length == 0.0 && passage != Passage::Cut).then_some(&"over");
        let removals = dropped.iter().chain(was_cut).map(|field| line.without(field)).collect::<Result<Vec<_>>>()?;
        Ok(removals.into_iter().flatten().chain(line.with(given.as_slice())).collect())
    }

    /// The edits that give a time of their own to the acts that follow some which are to go.
    pub(super) fn unhooking(&self, owner: usize, doomed: &[&Arc<Act>]) -> Result<Vec<Splice>> {
        let acts = &self.shot_or_overlay(owner).symbols.acts;
        let is_doomed = |act: &Arc<Act>| doomed.iter().any(|own| Arc::ptr_eq(own, act));
        let mut splices = Vec::new();
        for act in acts.iter().filter(|act| !is_doomed(act) && act.after.is_some_and(|index| is_doomed(&acts[index]))) {
            let line = self.line_at(&act.line, owner, 0)?;
            splices.extend(line.without("after")?.into_iter().chain(line.without("wait")?));
            splices.extend(line.with(&[("at", tidy_time(act.start, self.film().fps))]));
        }
        Ok(splices)
    }

    pub(crate) fn time_thing(&mut self, item: &Item, timing: &Timing, typed: &Span, reply: &mut Reply) -> Result<()> {
        let line = self.line_of_thing(item, "timed")?;
        let frames = f64::from(self.length_of(item.owner));
        let acts = self.life(item);
        let was = [acts[0].map_or(0.0, |act| act.start), acts[1].map_or(frames, |act| act.end())];
        let lengths = acts.map(|act| act.map_or(0.0, |act| act.end() - act.start));
        let by = timing.by.map_or(0.0, |by| by.min(frames - 1.0 - was[0]).max(-self.room_before(item)));
        let from = timing.from.map(|from| from.min(was[1] - lengths[0] - lengths[1]).min(was[1] - 1.0).max(0.0));
        let to = timing.to.map(|to| to.max(was[0] + lengths[0] + lengths[1]).max(was[0] + 1.0).min(frames));
        let room = [from.unwrap_or(was[0] + by), to.unwrap_or(was[1] + by).min(frames)];

        let mut splices = if by == 0.0 { Vec::new() } else { self.shifting(item, by)? };
        let shares_name =
            |name| self.items(item.owner).iter().filter(|other| other.step.name() == Some(name)).count() > 1;
        let name = item.step.name().filter(|name| acts.iter().any(Option::is_some) || !shares_name(name)).cloned();
        let new_name = name.clone().unwrap_or_else(|| self.name_for(&line));
        let mut added = Vec::new();
        for (end, wanted) in [from, to].into_iter().enumerate() {
            let is_inside = if end == 0 { room[0] > 0.0 } else { to.is_some_and(|to| to < frames) };
            match (acts[end], timing.passages[end]) {
                (Some(act), Some(passage)) => splices.extend(self.restyling(act, item.owner, passage)?),
                // A cut at the edge of the shot does nothing.
                (Some(act), None) if wanted.is_some() && !is_inside && act.length == 0.0 => {
                    splices.extend(self.restyling(act, item.owner, Passage::None)?);
                }
                (Some(act), None) => {
                    splices.extend(self.delaying(act, item.owner, wanted.map_or(0.0, |time| time - was[end]))?);
                }
                (None, Some(Passage::None)) => {}
                (None, None) if !is_inside => {}
                (None, passage) => {
                    let passage = passage.unwrap_or(Passage::By(Manner::Fade));
                    // A cut at the very edge would be lost, so a new one is made at the playhead.
                    let here = f64::from(self.frame_in(item.owner));
                    let mut room = room;
                    if passage == Passage::Cut && wanted.is_none() && room[0] < here {
                        room[end] = here;
                    }
                    added.push(self.new_act(&new_name, passage, room, end == 1));
                }
            }
        }
        if !added.is_empty() {
            splices.extend(name.is_none().then(|| line.with(&[line.naming(&new_name)])).into_iter().flatten());
            splices.push(Splice::insert(&self.anchor_after(&line, &new_name)?, &added.join("\n"), false));
        }
        self.apply(&splices, typed, reply)
    }

    /// The frames of the film at which a sound's own time starts, and at which it plays from and to.
    pub(crate) fn sound_times(&self, cue: &SoundCue) -> [f64; 3] {
        let film = self.film();
        let origin = match (cue.overlay, cue.shot) {
            (Some(overlay), _) => film.overlays[overlay].shot.start,
            (_, shot) => shot.map_or(0, |shot| film.shots()[shot].start),
        };
        let start = cue.start(film);
        [origin.into(), start, start + cue.pauses.elapsed(cue.audible(film.fps))]
    }

    pub(crate) fn time_sound(&mut self, line: &Line, timing: &Timing, typed: &Span, reply: &mut Reply) -> Result<()> {
        let film = self.film();
        let Some(cue) = film
            .sounds
            .iter()
            .find(|cue| cue.span.has_start_of(line.span()))
            .filter(|_| line.parameter("skip").is_some())
        else {
            fail!(at line.span(), "this line draws no thing and is no sound, so it has no time to change");
        };
        let [origin, start, end] = self.sound_times(cue);
        let last = f64::from(film.frames() - 1);
        let earliest = if cue.overlay.is_some() { origin } else { 0.0 };
        // The start of a recording is as far back as its bar can be drawn out.
        let trimmed = timing
            .from
            .map_or(0.0, |from| (origin + from - start).min(end - start - 1.0).max(-cue.skip_seconds * film.fps));
        let by = (timing.by.unwrap_or(0.0) + trimmed).min(last - start).max(earliest - start);
        let trimmed = if timing.from.is_some() { by } else { 0.0 };
        let whole = (cue.recording.seconds - cue.skip_seconds) * film.fps - trimmed;
        let length = timing.to.map(|to| (origin + to - start).max(1.0)).or(cue.length.map(|length| length - trimmed));

        let mut values = Vec::new();
        let mut splices = Vec::new();
        let shot = film.shot_at((start + by) as u32);
        let leaves_shot = cue.overlay.is_none() && cue.shot.is_some_and(|own| own != shot);
        match leaves_shot {
            true => values.push(("at", tidy_time(start + by - f64::from(film.shots()[shot].start), film.fps))),
            false => values.extend((by != 0.0).then(|| self.later(line, "at", start - origin, by))),
        }
        values.extend(
            (trimmed != 0.0).then(|| ("skip", show_number((cue.skip_seconds + trimmed / film.fps).max(0.0), 5))),
        );
        match length.filter(|length| *length < whole) {
            Some(length) if Some(length) != cue.length => values.push(("length", tidy_time(length, film.fps))),
            Some(_) => {}
            None => splices.extend(line.without("length")?.filter(|_| timing.by.is_none())),
        }
        splices.extend(line.with(&values));
        if leaves_shot {
            let text = super::ordering::text_of(line.span(), &splices);
            splices = vec![Splice::remove(line.span()), self.last_in_shot(shot, &text)?];
        }
        self.apply(&splices, typed, reply)
    }
}
