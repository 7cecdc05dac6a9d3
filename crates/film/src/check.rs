//! Looks a finished film over for mistakes that would otherwise wait for a render, or pass in silence.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use flyby_animation::{ActKind, Law, Name};
use flyby_base::{Error, Result, did_you_mean, fail, limits, quoted};

use super::{Film, Layer, Shot, Step, Thing, Viewpoint};
use crate::StepEffect;

const MOST_WARNINGS: usize = 100;

/// A check of a film that is under way. It evaluates both ends of each shot, and can be left between two shots.
#[derive(Clone)]
pub struct Check {
    /// The symbols that something outside the shots reads.
    read_everywhere: HashSet<Name>,
    next_shot: usize,
    /// The work so far. The shots that are left when the limit is reached have their mistakes found when they are shown.
    steps: u64,
    warnings: Vec<Error>,
}

impl Check {
    /// `queried` are the symbols that the script printed.
    pub fn new(film: &Film, queried: &HashSet<Name>) -> Result<Self> {
        let mut read_everywhere = queried.clone();
        let mut note = |steps: &[Arc<Step>]| Step::walk(steps, &mut |step| mentions(step, &mut read_everywhere));
        for thing in film.things.values() {
            match thing {
                Thing::Object(object) => note(&object.steps),
                Thing::Picture(picture) => picture.layers.iter().for_each(|layer| note(&layer.steps)),
                _ => {}
            }
        }
        film.check_sequences()?;
        Ok(Self { read_everywhere, next_shot: 0, steps: 0, warnings: Vec::new() })
    }

    /// Goes on for about so many steps of work, and returns the warnings if that finishes it.
    pub fn advance(&mut self, film: &Film, steps: u64) -> Result<Option<Vec<Error>>> {
        let pause_at = self.steps.saturating_add(steps);
        while let Some(shot) = film.shots().get(self.next_shot) {
            if self.steps > pause_at {
                return Ok(None);
            }
            self.check_shot(film, shot)?;
            self.next_shot += 1;
        }
        for overlay in film.overlays.iter().filter(|overlay| overlay.shot.start < film.frames()) {
            if self.steps <= limits::CHECK_STEPS {
                self.check_frame(film, overlay.shot.start)?;
            }
        }
        self.warn(film.idle_pens());
        Ok(Some(std::mem::take(&mut self.warnings)))
    }

    fn check_shot(&mut self, film: &Film, shot: &Shot) -> Result<()> {
        self.warn(odd_keys(shot)?);
        self.warn(empty_views(shot).collect());
        if self.steps > limits::CHECK_STEPS {
            return Ok(());
        }
        let mut read = HashSet::new();
        for frame in [shot.start, shot.start + shot.frames() - 1].into_iter().take(shot.frames() as usize) {
            read.extend(self.check_frame(film, frame)?);
        }
        self.warn(idle_keys(shot, read, &self.read_everywhere));
        Ok(())
    }

    /// Returns the symbols that the frame reads.
    fn check_frame(&mut self, film: &Film, frame: u32) -> Result<HashSet<Name>> {
        let evaluation = film.evaluate(frame, &[])?;
        self.steps += evaluation.steps_taken();
        self.warn(evaluation.warnings);
        Ok(evaluation.read)
    }

    fn warn(&mut self, warnings: Vec<Error>) {
        for warning in warnings {
            if self.warnings.len() < MOST_WARNINGS
                && self.warnings.iter().all(|other| other.message() != warning.message())
            {
                self.warnings.push(warning);
            }
        }
    }
}

impl Film {
    /// Warns of each line that sets the pen, where nothing that it applies to follows in any shot. A layer that has
    /// drawn nothing yet is plainly unfinished, and gets no warning.
    fn idle_pens(&self) -> Vec<Error> {
        let shots = self.shots().iter().chain(self.overlays.iter().map(|overlay| &overlay.shot));
        let mut idle: Vec<(&Arc<Step>, &Layer)> = Vec::new();
        let mut times_idle: HashMap<*const Step, usize> = HashMap::new();
        for layer in shots.flat_map(|shot| &shot.layers) {
            let is_pen = |step: &&Arc<Step>| step.traits.effect == StepEffect::SetsPen;
            let takes_no_pen = |step: &&Arc<Step>| step.traits.effect != StepEffect::Draws;
            if layer.steps.iter().all(|step| matches!(step.traits.effect, StepEffect::SetsPen | StepEffect::StacksPen))
            {
                continue;
            }
            for step in layer.steps.iter().rev().take(MOST_WARNINGS).take_while(takes_no_pen).filter(is_pen) {
                *times_idle.entry(Arc::as_ptr(step)).or_default() += 1;
                idle.push((step, layer));
            }
        }
        // What stands before the first shot is in every shot, and one use is enough.
        let shared: HashSet<*const Step> =
            self.opening.layers.iter().flat_map(|layer| &layer.steps).map(Arc::as_ptr).collect();
        idle.retain(|(step, _)| {
            !shared.contains(&Arc::as_ptr(step)) || times_idle[&Arc::as_ptr(step)] == self.shots().len()
        });
        idle.into_iter().take(MOST_WARNINGS).rev().map(|(step, layer)| idle_pen(step, layer)).collect()
    }
}

fn idle_pen(step: &Step, layer: &Layer) -> Error {
    let for_space = step.traits.advice_for_space.filter(|_| layer.has_space());
    let advice = for_space.unwrap_or("draw something after it, or move it above what it should change");
    let message = format!("{} applies to what is drawn after it, and nothing is; {advice}", step.call.command);
    Error::new(message).at(&step.call.span)
}

fn mentions(step: &Step, names: &mut HashSet<Name>) {
    step.call.fields.iter().for_each(|(_, formula)| formula.mentions(names));
}

fn empty_views(shot: &Shot) -> impl Iterator<Item = Error> {
    shot.layers.iter().filter(|layer| layer.steps.is_empty()).filter_map(|layer| {
        let (Viewpoint::View(_), span) = layer.viewpoint.as_ref()? else { return None };
        Some(Error::new("this layer has a view but draws nothing; add the line: space").at(span))
    })
}

/// Warns of keys that will not do what they seem to.
fn odd_keys(shot: &Shot) -> Result<Vec<Error>> {
    let mut warnings = Vec::new();
    for (name, track) in &shot.symbols.tracks {
        if let Some([_, key]) = track.keys().array_windows().find(|[a, b]| a.frame == b.frame) {
            fail!(at key.value.span, "two keys of {} have been moved to frame {}; move one on", quoted(name), key.frame);
        }
        if let [first, second, ..] = track.keys()
            && first.law != Law::Smooth
            && second.law == Law::Smooth
        {
            let message = format!(
                "a law shapes the way to its key, so the first key of {} has no use for one; move it to the next",
                quoted(name)
            );
            warnings.push(Error::new(message).at(&first.value.span));
        }
    }
    Ok(warnings)
}

/// Warns of each keyed symbol that was not `read`, and that no formula of the shot or of `everywhere` names.
fn idle_keys(shot: &Shot, mut read: HashSet<Name>, everywhere: &HashSet<Name>) -> Vec<Error> {
    let is_used = |name: &Name| read.contains(name) || everywhere.contains(name);
    let doubtful: Vec<_> =
        shot.symbols.tracks.iter().filter(|(name, track)| !track.inherited && !is_used(name)).collect();
    if doubtful.is_empty() {
        return Vec::new();
    }
    shot.symbols.formulas().for_each(|formula| formula.mentions(&mut read));
    for act in &shot.symbols.acts {
        if let ActKind::Highlight { color: Some(color), .. } = &act.kind {
            color.mentions(&mut read);
        }
    }
    for layer in &shot.layers {
        layer.settings.values().for_each(|formula| formula.mentions(&mut read));
        Step::walk(&layer.steps, &mut |step| mentions(step, &mut read));
    }
    let idle = doubtful.into_iter().filter(|(name, _)| !read.contains(*name)).take(MOST_WARNINGS);
    idle.map(|(name, track)| {
        let known = read.iter().chain(everywhere).chain(shot.symbols.fields.keys()).filter(|known| known.len() > 2);
        let hint = did_you_mean(name, known, "use it as a parameter, or remove them");
        let message = format!("nothing in shot {} reads the keys of {}{hint}", quoted(&shot.name), quoted(name));
        Error::new(message).at(&track.keys()[0].value.span)
    })
    .collect()
}
