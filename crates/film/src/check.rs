//! Looks a finished film over for mistakes that would otherwise wait for a render, or pass in silence.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use flyby_animation::{Law, Name};
use flyby_base::{Error, Result, did_you_mean, fail, limits, quoted};

use super::{Film, Layer, Shot, Step, Thing, Viewpoint};

const MOST_WARNINGS: usize = 100;

/// The commands that only change how the things after them are drawn.
const PEN: [&str; 16] = [
    "translate",
    "rotate",
    "scale",
    "bend",
    "twist",
    "color",
    "opacity",
    "texture",
    "bump",
    "matte",
    "finish",
    "reveal",
    "atoms",
    "blobbiness",
    "occlusion",
    "depth-cue",
];

impl Film {
    /// Evaluates both ends of each shot, and returns warnings. `queried` are symbols that the script printed.
    pub fn check(&self, queried: &HashSet<Name>) -> Result<Vec<Error>> {
        let mut everywhere = queried.clone();
        for thing in self.things.values() {
            if let Thing::Object(object) = thing {
                Step::walk(&object.steps, &mut |step| mentions(step, &mut everywhere));
            }
            if let Thing::Picture(picture) = thing {
                picture
                    .layers
                    .iter()
                    .for_each(|layer| Step::walk(&layer.steps, &mut |step| mentions(step, &mut everywhere)));
            }
        }
        self.check_sequences()?;

        let mut warnings: Vec<Error> = Vec::new();
        let mut warn = |warning: Error| {
            if warnings.len() < MOST_WARNINGS && warnings.iter().all(|other| other.message() != warning.message()) {
                warnings.push(warning);
            }
        };
        // The shots that are left when this is spent have their mistakes found when they are shown.
        let mut spent = 0;
        for shot in self.shots() {
            odd_keys(shot)?.into_iter().chain(empty_views(shot)).for_each(&mut warn);
            if spent > limits::CHECK_STEPS {
                continue;
            }
            let mut read = HashSet::new();
            for frame in [shot.start, shot.start + shot.frames() - 1].into_iter().take(shot.frames() as usize) {
                let evaluation = self.evaluate(frame, &[])?;
                spent += evaluation.steps_taken();
                read.extend(evaluation.read);
                evaluation.warnings.into_iter().for_each(&mut warn);
            }
            idle_keys(shot, read, &everywhere).into_iter().for_each(&mut warn);
        }
        for overlay in self.overlays.iter().filter(|overlay| overlay.shot.start < self.frames()) {
            if spent <= limits::CHECK_STEPS {
                let evaluation = self.evaluate(overlay.shot.start, &[])?;
                spent += evaluation.steps_taken();
                evaluation.warnings.into_iter().for_each(&mut warn);
            }
        }
        self.idle_pens().into_iter().for_each(&mut warn);
        Ok(warnings)
    }

    /// Warns of each line that sets the pen, where nothing that it applies to follows in any shot. A layer that has
    /// drawn nothing yet is plainly unfinished, and gets no warning.
    fn idle_pens(&self) -> Vec<Error> {
        let shots = self.shots().iter().chain(self.overlays.iter().map(|overlay| &overlay.shot));
        let mut idle: Vec<(&Arc<Step>, &Layer)> = Vec::new();
        let mut times_idle: HashMap<*const Step, usize> = HashMap::new();
        for layer in shots.flat_map(|shot| &shot.layers) {
            let is_pen = |step: &&Arc<Step>| PEN.contains(&step.command);
            let takes_no_pen = |step: &&Arc<Step>| is_pen(step) || ["space", "push", "pop"].contains(&step.command);
            if layer.steps.iter().all(|step| step.command != "space" && takes_no_pen(&step)) {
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
    let advice = match step.command {
        "rotate" if layer.has("space") => {
            "the bodies of space turn with time, so key time, or key view.tilt to roll the picture"
        }
        "translate" | "scale" if layer.has("space") => {
            "space does not move with it, so drag the picture, or change fov"
        }
        "color" | "opacity" | "texture" | "bump" if layer.has("space") => {
            "for a body of space use dress, and to fade all of it, layer.opacity"
        }
        _ => "draw something after it, or move it above what it should change",
    };
    let message = format!("{} applies to what is drawn after it, and nothing is; {advice}", step.command);
    Error::new(message).at(&step.arguments.span)
}

fn mentions(step: &Step, names: &mut HashSet<Name>) {
    step.arguments.fields.iter().for_each(|(_, formula)| formula.mentions(names));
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
