//! Pending values, which are in the picture but not in the text.

use flyby_animation::{Name, Value};
use flyby_base::{Error, Result, did_you_mean, fail, quoted};
use flyby_film::Pending;

use crate::editor::{Editor, Knob};
/// A misspelt symbol is compared with this many.
const MOST_SUGGESTED: usize = 200;

impl Editor {
    pub(crate) fn needed_knob(&self, name: &Name) -> Result<Knob> {
        self.knob(name).ok_or_else(|| {
            let known = self.knobs(MOST_SUGGESTED).into_iter().map(|knob| knob.name);
            let hint = did_you_mean(name, known, "give it a value with set first");
            Error::new(format!("this shot has no symbol called {}{hint}", quoted(name)))
        })
    }

    pub(crate) fn set_all_pending(&mut self, values: Vec<(Name, Value)>) -> Result<()> {
        self.set_pending_at(values.into_iter().map(|(name, value)| (self.playhead, name, value)).collect())
    }

    /// Tries values in the shot of a frame, or with `everywhere`, in each shot that has their symbols.
    pub(crate) fn set_in_shots(&mut self, frame: u32, values: &[(Name, Value)], everywhere: bool) -> Result<()> {
        let here = self.film().shot_at(frame);
        let others = self
            .film()
            .shots()
            .iter()
            .enumerate()
            .filter(|entry| everywhere && entry.0 != here)
            .map(|entry| entry.1.start);
        let frames: Vec<u32> = [frame].into_iter().chain(others).collect();
        let mut all = Vec::new();
        for (name, value) in values {
            let mut known: Vec<u32> = frames
                .iter()
                .copied()
                .filter(|&other| self.visiting(other, |editor| editor.knob(name).is_some()))
                .collect();
            // A symbol that no shot has is refused by name.
            known.extend(known.is_empty().then_some(frame));
            all.extend(known.into_iter().map(|frame| (frame, name.clone(), value.clone())));
        }
        self.set_pending_at(all)
    }

    /// Asks something with the playhead at another frame.
    pub(crate) fn visiting<T>(&mut self, frame: u32, ask: impl FnOnce(&Self) -> T) -> T {
        let playhead = self.playhead;
        self.set_playhead(frame);
        let answer = ask(self);
        self.playhead = playhead;
        answer
    }

    /// Each value is for the shot of its frame. If the first one's frame cannot be evaluated with them, the old ones stay.
    pub(crate) fn set_pending_at(&mut self, values: Vec<(u32, Name, Value)>) -> Result<()> {
        let (mut pending, Some(first)) = (self.pending.clone(), values.first().map(|value| value.0)) else {
            return Ok(());
        };
        for (frame, name, value) in values {
            let Knob { name, layer, .. } = self.visiting(frame, |editor| editor.needed_knob(&name))?;
            let shot = self.film().shot_at(frame);
            if self.film().chooses_files(&name) {
                let value = super::spell(&value, None);
                fail!(
                    "{} chooses files, so a value cannot be tried for it; change its line to: set {name} {value}",
                    quoted(&name)
                );
            }
            pending.retain(|other| (other.shot, &other.name) != (shot, &name));
            pending.push(Pending { shot, layer, name, value, frame: frame.min(self.film().frames() - 1) });
        }
        self.film()
            .evaluate(first.min(self.film().frames() - 1), &pending)
            .map_err(|error| Error::new(error.message()))?;
        self.try_values(pending);
        Ok(())
    }
}
