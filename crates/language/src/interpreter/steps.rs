//! Adds steps, things and settings to the film that is being built.

use std::sync::Arc;

use flyby_animation::Formula;
use flyby_film::{Call, NAME_FIELD, Step, Thing, Word, common_field};

use super::Interpreter;
use crate::declare::Type;

impl Interpreter {
    /// Adds a step to the open block, or else to the layer.
    pub(crate) fn add(&mut self, mut step: Step) {
        if let Some(command) =
            self.environment.vocabulary.registry.named(step.call.command).filter(|_| step.traits.is_thing)
        {
            for clause in &command.clauses {
                let is_flagged =
                    clause.parameters.is_empty() && clause.word.is_some_and(|flag| step.call.get(flag).is_some());
                step.traits.has_common_options |= clause.is_common && is_flagged;
                for parameter in clause.parameters.iter().filter(|own| clause.is_common || own.kind == Type::Drawn) {
                    let mut given = step.call.all(parameter.field).peekable();
                    step.traits.has_common_options |= clause.is_common && given.peek().is_some();
                    for name in given.filter(|_| parameter.kind == Type::Drawn).filter_map(Formula::word) {
                        self.film.referred.insert(name.clone());
                    }
                }
            }
        }
        if step.call.name().is_some() {
            let fields = self.fields_of(&step.call).into_iter();
            self.define_fields(
                &step.call,
                fields.map(|(field, formula)| (common_field(field, step.traits.has_place), formula)).collect(),
            );
        }
        match self.blocks.collected_steps() {
            Some(steps) => steps.push(Arc::new(step)),
            None => self.open_layer().steps.push(Arc::new(step)),
        }
    }

    /// The arguments that become symbols. Flags, lists and the things that it draws do not.
    fn fields_of<'a>(&self, call: &'a Call) -> Vec<(&'a str, &'a Formula)> {
        let parameters = self
            .environment
            .vocabulary
            .registry
            .named(call.command)
            .into_iter()
            .flat_map(|command| command.parameters());
        let fields = parameters.filter(|parameter| {
            parameter.field != NAME_FIELD && !matches!(parameter.kind, Type::Thing | Type::Drawn | Type::Any)
        });
        let only_value = |field| {
            let mut values = call.all(field);
            values.next().filter(|_| values.next().is_none())
        };
        fields.filter_map(|parameter| Some((parameter.field, only_value(parameter.field)?))).collect()
    }

    /// Makes symbols `NAME.FIELD`, if the call is one of a step that is drawn `as NAME`.
    pub(crate) fn define_fields(&mut self, call: &Call, fields: Vec<(&str, &Formula)>) {
        if let Some(name) = call.name().filter(|_| !self.blocks.is_in_cel()) {
            let symbols =
                fields.into_iter().map(|(field, formula)| (format!("{name}.{field}").into(), formula.clone()));
            self.open_shot().symbols.fields.extend(symbols);
        }
    }

    pub(crate) fn define(&mut self, name: Word, thing: Thing) {
        self.film.things.insert(name.text.clone(), thing);
    }

    /// Gives the open layer a setting.
    pub(crate) fn set_in_layer(&mut self, name: &str, value: &Formula) {
        self.open_layer().settings.insert(name.into(), value.clone());
    }

    /// Makes each argument that can change with the frame a setting of the layer, called `OWNER.FIELD`.
    pub(crate) fn set_all_in_layer(&mut self, owner: &str, call: &Call) {
        for (field, formula) in call.fields.iter().filter(|(_, formula)| formula.word().is_none()) {
            self.set_in_layer(&format!("{owner}.{field}"), formula);
        }
    }
}
