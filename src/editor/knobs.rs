//! The symbols of the shot under the playhead, and what gives each its value.

use std::collections::BTreeSet;

use flyby_animation::{Expression, Formula, Name, Value, date, show_number};
use flyby_base::{Ordered, Span};
use flyby_film::Shot;
use flyby_language::{Ability, Mark, is_scheme_file, quote};
use flyby_passes::Lens;

use crate::editor::Editor;

#[derive(Clone)]
pub(crate) enum KnobSource {
    Keys,
    /// A constant that stands in the text, where it can be rewritten.
    Literal(Span),
    /// A parameter that was left out of the command that ends here.
    Omitted(Span),
    /// A constant that a loop or Scheme made, or the default of a setting. A line can override it.
    Elsewhere,
    /// A formula or a drive, which a knob must not replace.
    Computed(String),
}

#[derive(Clone)]
pub(crate) struct Knob {
    pub name: Name,
    /// The layer, if it is one layer's setting.
    pub layer: Option<usize>,
    pub value: Value,
    pub hold: KnobSource,
    /// Its definition, or its nearest key's.
    pub model: Option<Formula>,
}

/// Whether a number was written as a date.
pub(crate) fn is_date(formula: &Formula) -> bool {
    let is_time =
        matches!(formula.expression, Expression::Constant(Value::Number(number)) if date::checked(number).is_ok());
    is_time && formula.span.text().parse::<f64>().is_err()
}

/// A value as a script would have it, and as a date if `model` is one.
pub(crate) fn spell(value: &Value, model: Option<&Formula>) -> String {
    match value {
        Value::Number(now)
            if let Some(Expression::Seconds { seconds, frames }) = model.map(|model| &model.expression)
                && *frames != 0.0 =>
        {
            format!("{}s", show_number(now * seconds / frames, 6))
        }
        Value::Number(time) if model.is_some_and(is_date) && date::checked(*time).is_ok() => date::show(*time),
        Value::Number(number) => show_number(*number, if number.abs() < 1e4 { 6 } else { 12 }),
        Value::Text(text) => quote(text),
        _ => value.to_string(),
    }
}

impl Editor {
    pub(crate) fn current_shot(&self) -> (usize, &Shot) {
        let index = self.film().shot_at(self.playhead);
        (index, &self.film().shots()[index])
    }

    /// The entries' layer if `wanted` holds for it, or else the first that it holds for.
    pub(crate) fn layer_with(&self, wanted: impl Fn(&flyby_film::Layer) -> bool) -> Option<usize> {
        let layers = &self.current_shot().1.layers;
        [self.place().layer].into_iter().chain(0..layers.len()).find(|&index| wanted(&layers[index]))
    }

    fn hold(&self, definition: &Formula) -> KnobSource {
        let span = &definition.span;
        if !definition.is_constant() {
            return KnobSource::Computed(definition.to_string());
        }
        // Scheme's values have the span of a whole call, and a loop's counter that of its name.
        let computes = |mark: &Mark| mark.is_scheme() || mark.can(Ability::Repeats);
        let within =
            |outer: &Span| outer.source.name == span.source.name && outer.start <= span.start && span.end <= outer.end;
        let line = self.document.marks().iter().find(|mark| within(&mark.span));
        match line.filter(|mark| !mark.nested && !computes(mark) && !is_scheme_file(&span.source.name)) {
            Some(mark) if span.start == span.end && mark.span.end == span.end => KnobSource::Omitted(mark.span.clone()),
            Some(_) if span.start < span.end && !span.text().starts_with('(') => KnobSource::Literal(span.clone()),
            _ => KnobSource::Elsewhere,
        }
    }

    /// The knob that turns a symbol. For one that only names another, as `fov zoom` does, it is that other's.
    pub(crate) fn knob(&self, name: &Name) -> Option<Knob> {
        let (index, shot) = self.current_shot();
        let mut name = name.clone();
        for _ in 0..8 {
            let track = shot.symbols.tracks.get(&name);
            let layer = self.layer_with(|layer| layer.settings.contains_key(&name)).filter(|_| track.is_none());
            let seen_in = layer.or(self.layer_with(|layer| layer.viewpoint.is_some())).unwrap_or(0);
            let mut scope = self.film().scope(index, seen_in, self.playhead, &self.pending);
            let model = scope.definition(&name).or(shot.symbols.fields.get(&name)).cloned();
            let value = scope.symbol(&name).ok()?.or_else(|| self.unset(&name, seen_in))?;
            let hold = match (track, &model) {
                (Some(_), _) if self.track(index, &name).is_some() => KnobSource::Keys,
                (Some(_), _) => KnobSource::Computed("drive".into()),
                (_, Some(Formula { expression: Expression::Symbol(other), span })) if *other != name => {
                    if scope.symbol(other).ok().flatten().is_some() {
                        name = other.clone();
                        continue;
                    }
                    // A colour's name is a constant in all but spelling.
                    if value.color().is_ok() {
                        self.hold(&Formula::constant(value.clone(), span))
                    } else {
                        KnobSource::Computed(other.to_string())
                    }
                }
                (_, Some(definition)) => self.hold(definition),
                (_, None) => KnobSource::Elsewhere,
            };
            return Some(Knob { name, layer, value, hold, model });
        }
        None
    }

    /// The value of a setting that has no line.
    fn unset(&self, name: &str, layer: usize) -> Option<Value> {
        let camera = self.film().camera(self.current_shot().0, layer, self.playhead, &self.pending).ok()?;
        match camera.lens {
            Lens::Fov(degrees) if name == "fov" => Some(degrees.into()),
            _ => camera.viewing?.optional.into_iter().find(|(own, _)| own == name).map(|(_, value)| value.into()),
        }
    }

    /// Gives no more than `most` knobs: the film's own symbols first, then fields, then settings.
    pub(crate) fn knobs(&self, most: usize) -> Vec<Knob> {
        let shot = self.current_shot().1;
        let settings = shot.layers.iter().flat_map(|layer| layer.settings.keys());
        let camera = self
            .layer_with(|layer| layer.viewpoint.is_some())
            .map(|layer| self.film().camera(self.current_shot().0, layer, self.playhead, &[]));
        let optional = camera
            .and_then(|evaluation| evaluation.ok()?.viewing)
            .into_iter()
            .flat_map(|viewing| viewing.optional)
            .map(|(name, _)| name.into());
        let mut names: Vec<Name> = shot
            .symbols
            .names()
            .filter(|name| !shot.symbols.cues.contains_key(*name))
            .chain(settings)
            .cloned()
            .chain(optional)
            .chain(["fov".into()])
            .collect();
        names.order_by_key(|name| (!self.film().knobs.contains_key(name), name.contains('.')));
        let mut seen = BTreeSet::new();
        let knobs = names.iter().take(4 * most).filter_map(|name| self.knob(name));
        knobs.filter(|knob| seen.insert(knob.name.clone())).take(most).collect()
    }
}
