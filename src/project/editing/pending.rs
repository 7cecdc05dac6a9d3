//! Pending values: in the picture at once, and in the text when they are committed or recorded.

use std::collections::BTreeMap;

use flyby_animation::{Name, Value};
use flyby_base::{Error, Result, Span, did_you_mean, fail, quoted};
use flyby_film::{Arguments, Pending};
use flyby_language::{Home, named};

use super::camera::STEERED;
use super::knobs::{Hold, Knob, spell};
use crate::project::edit::Splice;
use crate::project::{Project, Reply};

/// `record` alone takes no more symbols than this.
const MOST_RECORDED: usize = 200;

impl Project {
    pub(in crate::project) fn needed_knob(&self, name: &Name) -> Result<Knob> {
        self.knob(name).ok_or_else(|| {
            let known = self.knobs(MOST_RECORDED).into_iter().map(|knob| knob.name);
            let hint = did_you_mean(name, known, "give it a value with set first");
            Error::new(format!("this shot has no symbol called {}{hint}", quoted(name)))
        })
    }

    /// Tries a number for a symbol, as the command `adjust` does, without running the script or any Scheme.
    pub fn adjust(&mut self, name: &str, value: f64) -> Result<()> {
        if !value.is_finite() {
            fail!("{} cannot be {value}; use a finite number", quoted(name));
        }
        self.set_all_pending(vec![(name.into(), value.into())])
    }

    pub(super) fn set_all_pending(&mut self, values: Vec<(Name, Value)>) -> Result<()> {
        self.set_pending_at(values.into_iter().map(|(name, value)| (self.playhead, name, value)).collect())
    }

    /// Tries values in the shot of a frame, or with `everywhere`, in each shot that has their symbols.
    pub(in crate::project) fn set_in_shots(
        &mut self,
        frame: u32,
        values: &[(Name, Value)],
        everywhere: bool,
    ) -> Result<()> {
        let here = self.film().shot_at(frame);
        let others =
            self.film().shots().iter().enumerate().filter(|it| everywhere && it.0 != here).map(|it| it.1.start);
        let frames: Vec<u32> = [frame].into_iter().chain(others).collect();
        let mut all = Vec::new();
        for (name, value) in values {
            let mut known: Vec<u32> =
                frames.iter().copied().filter(|&it| self.visiting(it, |it| it.knob(name).is_some())).collect();
            // A symbol that no shot has is refused by name.
            known.extend(known.is_empty().then_some(frame));
            all.extend(known.into_iter().map(|frame| (frame, name.clone(), value.clone())));
        }
        self.set_pending_at(all)
    }

    /// Asks something with the playhead at another frame.
    pub(in crate::project) fn visiting<T>(&mut self, frame: u32, ask: impl FnOnce(&Self) -> T) -> T {
        let playhead = self.playhead;
        self.set_playhead(frame);
        let answer = ask(self);
        self.playhead = playhead;
        answer
    }

    /// Each value is for the shot of its frame. If the first one's frame cannot be evaluated with them, the old ones stay.
    pub(in crate::project) fn set_pending_at(&mut self, values: Vec<(u32, Name, Value)>) -> Result<()> {
        let (mut pending, Some(first)) = (self.pending.clone(), values.first().map(|it| it.0)) else { return Ok(()) };
        for (frame, name, value) in values {
            let (Knob { name, layer, .. }, shot) =
                (self.visiting(frame, |it| it.needed_knob(&name))?, self.film().shot_at(frame));
            pending.retain(|other| (other.shot, &other.name) != (shot, &name));
            pending.push(Pending { shot, layer, name, value, frame: frame.min(self.frames() - 1) });
        }
        self.film().evaluate(first.min(self.frames() - 1), &pending).map_err(|error| Error::new(error.message()))?;
        self.try_values(pending);
        Ok(())
    }

    /// Whether a value is among those that `commit` or `revert` names. With no names, all are.
    fn chooser(&self, arguments: &Arguments) -> impl Fn(&Pending) -> bool + use<> {
        let given = arguments.all("name").filter_map(|it| it.word());
        let names: Vec<Name> = given.map(|name| self.knob(name).map_or(name.clone(), |knob| knob.name)).collect();
        move |it| names.is_empty() || names.contains(&it.name)
    }

    pub(super) fn revert(&mut self, arguments: &Arguments) {
        self.settle(self.chooser(arguments));
    }

    pub(super) fn commit(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let playhead = self.playhead;
        let is_chosen = self.chooser(arguments);
        // Playback may have moved on to another shot since a value was set.
        while let Some(&Pending { shot, frame, .. }) = self.pending.iter().find(|it| is_chosen(it)) {
            self.playhead = if self.film().shot_at(playhead) == shot { playhead } else { frame };
            let is_own = |it: &Pending| it.shot == shot && is_chosen(it);
            let own = self.pending.iter().filter(|it| is_own(it)).map(|it| self.needed_knob(&it.name));
            let mut knobs = own.collect::<Result<Vec<_>>>()?;
            self.settle(is_own);
            let mut splices = self.key_with_camera(&mut knobs)?;
            splices.extend(self.committed(&knobs)?);
            self.apply(&splices, &arguments.span, reply)?;
        }
        self.set_playhead(playhead);
        Ok(())
    }

    fn committed(&self, knobs: &[Knob]) -> Result<Vec<Splice>> {
        let (index, shot) = self.current_shot();
        let (mut splices, mut omitted) = (Vec::new(), BTreeMap::new());
        for Knob { name, value, hold, model, layer } in knobs {
            let text = spell(value, model.as_ref());
            match hold {
                Hold::Keys => splices.push(self.put_key(index, name, self.playhead - shot.start, &text, false)?),
                Hold::Literal(span) => splices.push(Splice::replace(span, &text)),
                Hold::Omitted(line) => {
                    let field = name.rsplit('.').next().unwrap_or_default();
                    omitted
                        .entry((&line.source.name, line.end))
                        .or_insert((line, BTreeMap::new()))
                        .1
                        .insert(field, text);
                }
                Hold::Elsewhere if &**name == "fov" && layer.is_none_or(|it| it == self.place().layer) => {
                    splices.push(self.insertion(Home::Layer, &format!("fov {text}"))?);
                }
                Hold::Elsewhere if layer.is_some() => {
                    splices.push(self.reopening(index, layer.unwrap_or(0), &format!("set {name} {text}"))?);
                }
                Hold::Elsewhere => splices.push(self.last_in_shot(index, &format!("set {name} {text}"))?),
                Hold::Computed(how) => {
                    fail!("{} is computed by {how}; change that in the script, or record a key", quoted(name))
                }
            }
        }
        splices.extend(omitted.values().map(|(line, values)| Splice::replace(&line.after(), &options(line, values))));
        Ok(splices)
    }

    pub(super) fn record(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let named = arguments
            .all("name")
            .filter_map(|name| Some(self.needed_knob(name.word()?).map_err(|it| it.at(&name.span))));
        let mut knobs = named.collect::<Result<Vec<_>>>()?;
        let index = self.current_shot().0;
        if knobs.is_empty() {
            knobs = self.knobs(MOST_RECORDED);
            knobs.retain(|knob| {
                let is_set =
                    matches!(knob.hold, Hold::Keys | Hold::Literal(_)) && !matches!(knob.value, Value::Text(_));
                // So that a later drag in the viewer makes keys too.
                let is_steered = STEERED.iter().any(|it| knob.name.starts_with(it));
                is_set
                    || (is_steered && !matches!(knob.hold, Hold::Computed(_)))
                    || self.pending.iter().any(|it| it.shot == index && it.name == knob.name)
            });
        }
        if knobs.is_empty() {
            fail!("this shot has no symbol to record; make one with set, or add a camera");
        }
        self.settle(|it| it.shot == index && knobs.iter().any(|knob| knob.name == it.name));
        let mut splices = self.key_with_camera(&mut knobs)?;
        let frame = self.playhead - self.current_shot().1.start;
        for knob in knobs {
            splices.push(self.put_key(index, &knob.name, frame, &spell(&knob.value, knob.model.as_ref()), false)?);
        }
        self.apply(&splices, &arguments.span, reply)
    }
}

/// The options that give a line's command these fields, which it had left to their defaults.
fn options(line: &Span, values: &BTreeMap<&str, String>) -> String {
    let clauses =
        line.text().split_whitespace().next().and_then(named).into_iter().flat_map(|command| &command.clauses);
    let wanted = clauses.filter(|clause| clause.parameters.iter().any(|it| values.contains_key(it.field)));
    let spelt = wanted.map(|clause| {
        let value = |it: &flyby_language::Parameter| {
            values.get(it.field).cloned().unwrap_or(it.default.unwrap_or(0.0).to_string())
        };
        format!(
            " {} {}",
            clause.word.unwrap_or_default(),
            clause.parameters.iter().map(value).collect::<Vec<_>>().join(" ")
        )
    });
    spelt.collect()
}
