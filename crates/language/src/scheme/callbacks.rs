//! Debugging callbacks. They run in a console of their own, which may only look, so they cannot alter a pixel.

use std::ops::RangeInclusive;

use flyby_animation::{Formula, Value, show_number};
use flyby_base::{Ordered, Result, Span};
use flyby_scheme::PrintStyle;

use super::convert::name_value;
use crate::Interpreter;
use crate::interpreter::Counting;

/// Procedures are named by the numbers under which the machine keeps them.
#[derive(Clone)]
pub enum Callback {
    Frames(RangeInclusive<u32>, usize),
    Shots(usize),
    /// A value to show; or its label, if there is a procedure to give it.
    Watch(Formula, Option<usize>),
}

#[derive(Clone, Default)]
pub struct Callbacks {
    pub all: Vec<(Callback, Span)>,
    last_shot: Option<usize>,
}

impl Interpreter {
    /// Runs the callbacks for a frame of the film, and returns each watched label and value.
    pub(crate) fn observe(&mut self, frame: u32) -> Result<Vec<(String, String)>> {
        let index = self.film.shot_at(frame);
        let entered = self.environment.callbacks.last_shot.replace(index) != Some(index);
        let mut callbacks = self.environment.callbacks.all.clone();
        callbacks.order_by_key(|(callback, _)| !matches!(callback, Callback::Shots(_)));
        let mut watched = Vec::new();
        for (callback, span) in callbacks {
            let result = self.looking(frame, Counting::Film, |this| this.callback(&callback, frame, entered));
            watched.extend(result.map_err(|error| error.via(format!("at frame {frame} of"), &span))?);
        }
        Ok(watched)
    }

    fn callback(&mut self, callback: &Callback, frame: u32, entered: bool) -> Result<Option<(String, String)>> {
        let call = |this: &mut Self, kept: usize, argument| {
            let procedure = this.machine().kept(kept);
            this.call_back(procedure, &[argument])
        };
        let now = (frame as usize).into();
        match callback {
            Callback::Frames(range, kept) if range.contains(&frame) => call(self, *kept, now).map(|_| None),
            Callback::Shots(kept) if entered => {
                let name = self.film.shots()[self.film.shot_at(frame)].name.clone();
                let name = name_value(self.machine(), &name);
                call(self, *kept, name).map(|_| None)
            }
            Callback::Watch(label, Some(kept)) => {
                let value = call(self, *kept, now)?;
                let text = match value.as_number() {
                    Some(number) => show_number(number.real(), 10),
                    None => self.machine().shortened(value, PrintStyle::Display, 200),
                };
                Ok(Some((label.word().map_or_else(|| label.to_string(), |word| word.to_string()), text)))
            }
            Callback::Watch(formula, None) => {
                let text = match self.at_frame(frame, &|scope| scope.evaluate(formula)) {
                    Ok(Value::Number(number)) => show_number(number, 10),
                    Ok(value) => value.to_string(),
                    // A symbol may belong to other shots only.
                    Err(_) => "no value here".into(),
                };
                Ok(Some((formula.to_string(), text)))
            }
            _ => Ok(None),
        }
    }
}
