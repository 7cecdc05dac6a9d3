//! Adds steps to the film, with the symbols and the length that they bring.

use std::sync::Arc;

use flyby_animation::{Formula, Value};
use flyby_base::limits;
use flyby_film::{Step, Thing};
use flyby_picture::Color;

use super::Session;
use super::library::sounds::plain_cue;

impl Session {
    /// Adds a step to the open block or the layer.
    pub fn add(&mut self, step: Step) {
        if let Some(Thing::Sound(recording)) = step.arguments.word("name").and_then(|name| self.film.things.get(name))
            && step.command == "draw"
            && !self.is_collecting()
            && self.film.cues.len() < limits::SOUNDS
        {
            return self.film.cues.push(plain_cue(self, recording.clone(), &step.arguments.span));
        }
        if let Some(name) = step.name().filter(|_| !self.in_cel) {
            let own = step.arguments.fields.iter().map(|(field, formula)| (*field, formula));
            // A flag is no field, and nor is one of a list of coordinates.
            let is_field = |field: &str| {
                !["as", "name", "value", "image"].contains(&field)
                    && step.arguments.word(field).is_none_or(|word| **word != *field)
                    && step.arguments.all(field).nth(1).is_none()
            };
            let mut fields: Vec<(&str, &Formula)> = own.filter(|(field, _)| is_field(field)).collect();
            let white = Formula::constant(Value::Color(Color::WHITE), &step.arguments.span.after());
            fields.extend(
                (step.command == "light" && step.arguments.get("color").is_none()).then_some(("color", &white)),
            );
            let thing = step.arguments.word("name").and_then(|name| self.film.thing(name)).cloned();
            if let Some(Thing::Object(object)) = &thing {
                fields.extend(object.parameters.iter().map(|name| &**name).zip(step.arguments.all("value")));
            }
            let fields = fields.into_iter().map(|(field, formula)| (format!("{name}.{field}").into(), formula.clone()));
            self.film.open_shot().symbols.fields.extend(fields);
        }
        if !self.is_collecting() {
            let (end, shot) = (self.film.end_of(&step), self.film.open_shot());
            shot.clip_end = shot.clip_end.max(end);
        }
        self.collecting.last_mut().unwrap_or(&mut self.film.open_layer().steps).push(Arc::new(step));
    }
}
