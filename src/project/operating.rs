//! Works a control. Its symbols become pending, with no Scheme run unless it has a callback.

use flyby_animation::{Name, Value};
use flyby_base::{Error, Result, did_you_mean, fail, quoted};
use flyby_film::Arguments;
use flyby_language::{Control, ControlKind};

use super::desks::Owner;
use super::{Project, Reply};

impl Project {
    /// The outermost controls of the shot under the playhead.
    pub(crate) fn shown_controls(&self) -> impl Iterator<Item = (Owner, &Control)> {
        let shot = self.film().shot_at(self.playhead);
        let all = [Owner::Tools, Owner::Film]
            .into_iter()
            .flat_map(|owner| self.controls_of(owner).iter().map(move |it| (owner, it)));
        all.filter(move |(_, it)| it.shot.is_none_or(|own| own == shot))
    }

    /// Those and all inside them, each with whether it acts in every shot.
    pub(crate) fn all_controls(&self) -> Vec<(Owner, bool, &Control)> {
        let family = self.shown_controls().flat_map(|(owner, outer)| {
            let everywhere = owner == Owner::Film
                && outer.shot.is_none()
                && !(outer.kind == ControlKind::Panel && outer.procedure.is_some());
            outer.family().into_iter().map(move |it| (owner, everywhere, it))
        });
        family.collect()
    }

    pub(super) fn press(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        self.refresh_panels()?;
        let value = arguments
            .get("value")
            .map(|it| self.session.at_frame(self.playhead, |scope| scope.evaluate(it)))
            .transpose()?;
        let (label, mut all) = (arguments.name("label"), self.all_controls());
        all.retain(|it| ![ControlKind::Panel, ControlKind::Menu, ControlKind::Caption].contains(&it.2.kind));
        let mut found: Vec<_> = all
            .iter()
            .filter(|it| {
                it.2.label == *label || it.2.symbol.as_ref() == Some(label) && it.2.kind != ControlKind::Connection
            })
            .map(|it| (it.0, it.1, it.2.clone()))
            .collect();
        let Some(first) = found.first() else {
            let hint = did_you_mean(label, all.iter().map(|it| &it.2.label), "make one with slider, button or connect");
            fail!("this shot has no control called {}{hint}", quoted(label));
        };
        if first.2.kind != ControlKind::Connection {
            found.truncate(1);
        }
        found.iter().try_for_each(|(owner, everywhere, it)| self.operate(*owner, *everywhere, it, value.clone(), reply))
    }

    /// What a control makes of its symbol. A connection's input is a count of steps, or a place from 0 to 1.
    fn outcome(&self, control: &Control, symbol: &Name, input: Option<&Value>) -> Result<Value> {
        let number = match (control.kind, input, control.range) {
            (ControlKind::Connection, _, range) => {
                let amount = input.map_or(Ok(1.0), Value::number)?;
                match range.filter(|_| control.label.starts_with("mouse-")) {
                    Some((from, to)) => from + (to - from) * amount,
                    None => self.needed_knob(symbol)?.value.number()? + amount * control.step.unwrap_or(0.0),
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

    pub(crate) fn operate(
        &mut self,
        owner: Owner,
        everywhere: bool,
        control: &Control,
        mut input: Option<Value>,
        reply: &mut Reply,
    ) -> Result<()> {
        let mut values = control.gives.clone();
        if let Some(symbol) = &control.symbol {
            let value = self.outcome(control, symbol, input.as_ref())?;
            values.push((symbol.clone(), input.insert(value).clone()));
        }
        self.set_in_shots(self.playhead, &values, everywhere)?;
        if let Some(shot) = &control.goes_to {
            self.playhead = *self.shot(shot)?.start();
        }
        control
            .procedure
            .map_or(Ok(()), |kept| self.at_desk(owner, reply, |session| session.call_control(kept, input.as_ref())))
    }

    /// Warns of each control whose symbol or shot the film does not have.
    pub(super) fn check_controls(&mut self) {
        let starts: Vec<u32> = self.film().shots().iter().map(|it| it.start).collect();
        for outer in self.session.controls.clone() {
            let starts = outer.shot.map_or(&starts[..], |shot| &starts[shot..=shot]);
            for control in outer.family() {
                let mut symbols = control.symbol.iter().chain(control.gives.iter().map(|it| &it.0));
                let unknown = symbols.find(|name| {
                    !starts.iter().take(100).any(|&frame| self.visiting(frame, |it| it.knob(name).is_some()))
                });
                let error = unknown.and_then(|name| self.visiting(starts[0], |it| it.needed_knob(name)).err());
                let error = error.or_else(|| self.shot(control.goes_to.as_ref()?).err());
                self.session.warnings.extend(error.map(|it| Error::new(it.message()).at(&control.span)));
            }
        }
    }
}
