//! Pending values are the user's work. They outlast edits, unless an edit gives their symbol another value, and undo
//! and redo bring them back.

use flyby_animation::{Name, Value};
use flyby_base::quoted;
use flyby_film::Pending;

use super::spell;
use crate::editor::{Editor, KnobSource};

/// A pending value in terms that an edit does not change.
#[derive(Clone)]
pub(crate) struct Trial {
    shot: Name,
    /// The frame within the shot.
    offset: u32,
    name: Name,
    value: Value,
    /// What the script said of the symbol there.
    stated: Option<String>,
    /// The symbol has gone, as it does for a moment while a line is typed.
    is_orphan: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Trials {
    /// What was pending at the last edit, if values have been tried since.
    at_last_edit: Option<Vec<Pending>>,
    /// What was pending before an undo took it back.
    undone: Option<Vec<Pending>>,
    /// The values that edits have overruled.
    overruled: Vec<Trial>,
}

impl Trials {
    pub fn set_aside(&self) -> usize {
        self.overruled.len()
    }

    pub fn notes_since(&self, set_aside: usize) -> impl Iterator<Item = String> {
        self.overruled.iter().skip(set_aside).map(|Trial { name, value, .. }| {
            format!("this overrules the pending value {} of {}; undo brings it back", spell(value, None), quoted(name))
        })
    }

    pub fn can_redo(&self) -> bool {
        self.undone.is_some()
    }
}

fn names(values: &[Pending], without: &[Pending]) -> String {
    let is_same = |a: &Pending, b: &Pending| (a.shot, &a.name, &a.value) == (b.shot, &b.name, &b.value);
    let mut names: Vec<String> =
        values.iter().filter(|a| !without.iter().any(|b| is_same(a, b))).map(|trial| quoted(&trial.name)).collect();
    names.dedup();
    names.join(", ")
}

impl Editor {
    /// The layer of a symbol's knob at a frame, and its key there or else its definition.
    fn statement_of(&mut self, name: &Name, frame: u32) -> Option<(Option<usize>, Option<String>)> {
        let knob = self.visiting(frame, |editor| editor.knob(name)).filter(|knob| knob.name == *name)?;
        let index = self.film().shot_at(frame);
        let offset = frame - self.film().shots()[index].start;
        let stated = match knob.hold {
            KnobSource::Keys => {
                self.track(index, name)?.keys().iter().find(|key| key.frame == offset).map(|key| key.value.to_string())
            }
            _ => knob.model.map(|definition| definition.to_string()),
        };
        Some((knob.layer, stated))
    }

    /// Takes what is pending out of a film that is about to be replaced.
    pub(crate) fn take_pending(&mut self) -> Vec<Trial> {
        let mut tried = Vec::new();
        for Pending { shot, name, value, frame, .. } in std::mem::take(&mut self.pending) {
            let stated = self.statement_of(&name, frame).and_then(|(_, stated)| stated);
            let shot = &self.film().shots()[shot];
            tried.push(Trial {
                shot: shot.name.clone(),
                offset: frame - shot.start,
                name,
                value,
                stated,
                is_orphan: false,
            });
        }
        tried
    }

    /// Makes values pending again in the new film.
    pub(crate) fn carry_over(&mut self, tried: Vec<Trial>) {
        self.trials.at_last_edit = None;
        self.trials.undone = None;
        self.revive(|trial| trial.is_orphan);
        for trial in tried {
            if let Err(is_orphan) = self.impose(&trial, |stated| stated.is_none() || *stated == trial.stated) {
                self.trials.overruled.push(Trial { is_orphan, ..trial });
            }
        }
    }

    /// Fails if the script's statement does not `agree`, or, with `true`, if the symbol has gone.
    fn impose(&mut self, trial: &Trial, agrees: impl Fn(&Option<String>) -> bool) -> Result<(), bool> {
        let film = self.film();
        let index = film.shot_index(&trial.shot).map_err(|_| true)?;
        let shot = &film.shots()[index];
        let frame = shot.start + trial.offset.min(shot.frames() - 1);
        let (layer, stated) = self.statement_of(&trial.name, frame).ok_or(true)?;
        agrees(&stated).then_some(()).ok_or(false)?;
        self.pending.retain(|other| (other.shot, &other.name) != (index, &trial.name));
        self.pending.push(Pending { shot: index, layer, name: trial.name.clone(), value: trial.value.clone(), frame });
        Ok(())
    }

    /// Brings back the overruled values, among those `wanted`, whose symbols are again as they were.
    pub(crate) fn revive(&mut self, wanted: impl Fn(&Trial) -> bool) {
        let mut overruled = std::mem::take(&mut self.trials.overruled);
        overruled.retain(|trial| !wanted(trial) || self.impose(trial, |stated| *stated == trial.stated).is_err());
        self.trials.overruled = overruled;
    }

    /// Changes what is pending, in a way that undo can take back.
    pub(crate) fn try_values(&mut self, pending: Vec<Pending>) {
        let earlier = std::mem::replace(&mut self.pending, pending);
        self.trials.at_last_edit.get_or_insert(earlier);
        self.trials.undone = None;
        self.revision += 1;
    }

    /// Forgets the values that `settled` holds for, once they are written or reverted.
    pub(crate) fn settle(&mut self, settled: impl Fn(&Pending) -> bool) {
        self.revision += u64::from(self.pending.iter().any(&settled));
        self.pending.retain(|trial| !settled(trial));
        self.trials.at_last_edit.iter_mut().for_each(|earlier| earlier.retain(|trial| !settled(trial)));
    }

    /// Takes back the values that have been tried since the last edit, or with `all`, any. Returns what it has done.
    pub(crate) fn undo_trials(&mut self, all: bool) -> Option<String> {
        let earlier = self.trials.at_last_edit.take().or(all.then(Vec::new))?;
        let names = Some(names(&self.pending, &earlier)).filter(|names| !names.is_empty())?;
        self.trials.undone = Some(std::mem::replace(&mut self.pending, earlier));
        self.revision += 1;
        Some(format!("undo: dropped what was pending of {names}"))
    }

    pub(crate) fn redo_trials(&mut self) -> Option<String> {
        let undone = self.trials.undone.take()?;
        let names = names(&undone, &self.pending);
        self.try_values(undone);
        Some(format!("redo: {names} pending again"))
    }
}
