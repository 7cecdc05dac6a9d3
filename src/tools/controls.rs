//! Works a control. Its symbols become pending, with no Scheme run unless it has a callback.

use flyby_animation::{Name, Value};
use flyby_base::{Result, fail, quoted};
use flyby_language::{Control, ControlKind};

use super::Owner;
use crate::{Project, Reply};

/// A control of the shot under the playhead.
pub(crate) struct ShownControl {
    pub control: Control,
    owner: Owner,
    /// It adjusts its symbols in every shot that has them.
    acts_everywhere: bool,
}

impl Project {
    /// The outermost controls of the shot under the playhead.
    pub(crate) fn outer_controls(&self) -> impl Iterator<Item = (Owner, &Control)> {
        let shot = self.film().shot_at(self.editor.playhead);
        let of_owner =
            |owner| self.tools.controls(owner, self.document().build()).iter().map(move |control| (owner, control));
        [Owner::Tools, Owner::Film]
            .into_iter()
            .flat_map(of_owner)
            .filter(move |(_, control)| control.shot.is_none_or(|own| own == shot))
    }

    /// Those controls and all inside them.
    pub(crate) fn all_controls(&self) -> Vec<ShownControl> {
        let families = self.outer_controls().flat_map(|(owner, outer)| {
            let acts_everywhere = owner == Owner::Film && outer.shot.is_none() && !outer.is_live_panel();
            outer.family().into_iter().map(move |control| ShownControl {
                control: control.clone(),
                owner,
                acts_everywhere,
            })
        });
        families.collect()
    }

    /// What a control makes of its symbol. A connection's input is a count of steps, or a place from 0 to 1.
    fn outcome(&self, control: &Control, symbol: &Name, input: Option<&Value>) -> Result<Value> {
        let number = match (control.kind, input, control.range) {
            (ControlKind::Connection, _, range) => {
                let amount = input.map_or(Ok(1.0), Value::number)?;
                match range.filter(|_| control.label.starts_with("mouse-")) {
                    Some((from, to)) => from + (to - from) * amount,
                    None => self.editor.needed_knob(symbol)?.value.number()? + amount * control.step.unwrap_or(0.0),
                }
            }
            (_, None, _) => fail!("{} needs a value; write it after the label", quoted(&control.label)),
            (ControlKind::ColorPicker, Some(value), _) => return value.color().map(Value::Color),
            (_, Some(value), _) => value.number()?,
        };
        if !number.is_finite() {
            fail!("{} would be too large to compute with", quoted(symbol));
        }
        Ok(control.range.map_or(number, |(from, to)| number.clamp(from.min(to), from.max(to))).into())
    }

    pub(crate) fn operate(&mut self, shown: &ShownControl, mut input: Option<Value>, reply: &mut Reply) -> Result<()> {
        let control = &shown.control;
        let mut values = control.gives.clone();
        if let Some(symbol) = &control.symbol {
            let value = self.outcome(control, symbol, input.as_ref())?;
            values.push((symbol.clone(), input.insert(value).clone()));
        }
        self.editor.set_in_shots(self.editor.playhead, &values, shown.acts_everywhere)?;
        if let Some(shot) = &control.goes_to {
            self.editor.playhead = *self.shot(shot)?.start();
        }
        let Some(kept) = control.procedure else { return Ok(()) };
        self.run_beside_film(shown.owner, reply, &mut |console| console.call_control(kept, input.as_ref()))
    }
}
