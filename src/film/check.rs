//! Looks a finished film over for mistakes that would otherwise wait for a render, or pass in silence.

use std::collections::HashSet;

use super::{Film, Overlay, Shot, Step, Thing, Viewpoint};
use crate::anim::{Law, Name};
use crate::source::{Error, Result, did_you_mean, fail, quoted};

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
        for shot in self.shots() {
            let mut read = everywhere.clone();
            let mut found = odd_keys(shot)?;
            found.extend(shot.layers.iter().filter(|layer| layer.steps.is_empty()).filter_map(|layer| {
                let (Viewpoint::View(_), span) = layer.viewpoint.as_ref()? else { return None };
                Some(Error::new("this layer has a view but draws nothing; add the line: space").at(span))
            }));
            for frame in [shot.start, shot.start + shot.frames() - 1].into_iter().take(shot.frames() as usize) {
                let evaluation = self.evaluate(frame, &[])?;
                read.extend(evaluation.read);
                found.extend(evaluation.warnings);
            }
            for warning in found.into_iter().chain(idle_keys(shot, read)) {
                if warnings.len() < 100 && !warnings.iter().any(|other| other.message() == warning.message()) {
                    warnings.push(warning);
                }
            }
        }
        for Overlay { shot, .. } in self.overlays.iter().filter(|it| it.shot.start < self.frames()) {
            let found = self.evaluate(shot.start, &[])?.warnings.into_iter();
            warnings.extend(
                found.filter(|it| warnings.iter().all(|other| other.message() != it.message())).collect::<Vec<_>>(),
            );
        }
        Ok(warnings)
    }
}

fn mentions(step: &Step, names: &mut HashSet<Name>) {
    step.arguments.fields.iter().for_each(|(_, formula)| formula.mentions(names));
}

/// Warns of keys that will not do what they seem to.
fn odd_keys(shot: &Shot) -> Result<Vec<Error>> {
    let mut warnings = Vec::new();
    for (name, track) in &shot.symbols.tracks {
        if let Some([_, key]) = track.keys.array_windows().find(|[a, b]| a.frame == b.frame) {
            fail!(at key.value.span, "two keys of {} have been moved to frame {}; move one on", quoted(name), key.frame);
        }
        if let [first, second, ..] = &track.keys[..]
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

/// Warns of each keyed symbol that was not `read`, and that no formula of the shot names.
fn idle_keys(shot: &Shot, mut read: HashSet<Name>) -> impl Iterator<Item = Error> {
    shot.symbols.formulas().for_each(|formula| formula.mentions(&mut read));
    for layer in &shot.layers {
        layer.settings.values().for_each(|formula| formula.mentions(&mut read));
        Step::walk(&layer.steps, &mut |step| mentions(step, &mut read));
    }
    shot.symbols.tracks.iter().filter(|(_, track)| !track.inherited).filter_map(move |(name, track)| {
        if read.contains(name) {
            return None;
        }
        let known = read.iter().chain(shot.symbols.fields.keys()).filter(|known| known.len() > 2);
        let hint = did_you_mean(name, known, "use it as a parameter, or remove them");
        let message = format!("nothing in shot {} reads the keys of {}{hint}", quoted(&shot.name), quoted(name));
        Some(Error::new(message).at(&track.keys[0].value.span))
    })
}
