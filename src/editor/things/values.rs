//! Finds what gives a field its value, be it the line, a `set` or keys, and writes a new value there.

use flyby_animation::{Formula, Name, Value};
use flyby_base::{Result, Span, fail, quoted};
use flyby_film::{Slot, common_field};
use flyby_language::{Count, Home, Type};

use super::Line;
use crate::Reply;
use crate::document::{Anchor, Splice};
use crate::editor::times::tidy_time;
use crate::editor::{Editor, spell};

/// A symbol may stand for another so many times over.
const MOST_ALIASES: usize = 8;
/// What the common fields are until they are given.
const USUAL: [(&str, f64); 10] = [
    ("move-x", 0.0),
    ("move-y", 0.0),
    ("move-z", 0.0),
    ("turn", 0.0),
    ("scale", 1.0),
    ("opacity", 1.0),
    ("turn-x", 0.0),
    ("turn-y", 0.0),
    ("pivot-x", 0.0),
    ("pivot-y", 0.0),
];

impl Line {
    /// Whether keys can give a field its value.
    pub fn is_keyable(&self, field: &str) -> bool {
        let kind = self.parameter(field).map(|parameter| parameter.kind);
        let is_single = self.clause(field).is_some_and(|clause| clause.count != Count::Many);
        let is_live = self.command.is_nameable() || self.setting(field).is_some();
        is_live && is_single && matches!(kind, Some(Type::Number | Type::Color | Type::Date))
    }

    /// The symbol that a line such as `fov` or `orbit` makes of a field.
    fn setting(&self, field: &str) -> Option<Name> {
        match self.command.name {
            name @ ("time" | "fov" | "background") => Some(name.into()),
            name @ ("view" | "orbit" | "camera") => Some(format!("{name}.{field}").into()),
            "show" if field == "date" => Some("time".into()),
            _ => None,
        }
    }

    fn symbol_under(&self, name: Option<&Name>, field: &str) -> Option<Name> {
        let own = name.map(|name| format!("{name}.{}", common_field(field, self.command.traits.has_place)).into());
        own.or_else(|| self.setting(field))
    }
}

impl Editor {
    /// Where the value of a field comes from. A symbol that is only set is left alone, since other lines may read it.
    pub(crate) fn slot(&self, line: &Line, field: &'static str) -> Slot {
        let symbols = &self.shot_or_overlay(line.owner).symbols;
        let is_set = |name: &Name| &**name != "background" && symbols.sets.contains_key(name);
        let own =
            line.symbol_under(line.name(), field).filter(|name| symbols.tracks.contains_key(name) || is_set(name));
        let mut name = own.clone().or_else(|| line.written(field)?.symbol().cloned());
        for _ in 0..MOST_ALIASES {
            let Some(symbol) = name else { break };
            if self.track(line.owner, &symbol).is_some() {
                return Slot::Symbol(symbol);
            }
            name = symbols.sets.get(&symbol).and_then(Formula::symbol).cloned();
        }
        own.map_or(Slot::Argument(line.call.span.clone(), field), Slot::Symbol)
    }

    /// The value of a field at the playhead, unless its command works one out by itself.
    pub(crate) fn value(&self, line: &Line, field: &'static str) -> Option<Value> {
        let shot = self.shot_or_overlay(line.owner);
        let layer = shot.layers.get(line.layer).or(shot.layers.first())?;
        let mut scope = shot.scope(layer, (shot.start + self.frame_in(line.owner)).into());
        for pending in self.pending.iter().filter(|pending| pending.holds_in(line.owner, line.layer)) {
            scope.impose(&pending.name, &pending.value);
        }
        let symbol = line.symbol_under(line.name(), field);
        if let Some(symbol) = symbol.as_ref().filter(|symbol| scope.overrides(symbol)) {
            return scope.symbol(symbol).ok()?;
        }
        let is_common = line.clause(field).is_some_and(|clause| clause.is_common);
        let usual = USUAL.iter().find(|(own, _)| is_common && *own == field).map(|(_, value)| Value::from(*value));
        let of_view = || self.knob(&symbol.filter(|_| line.command.name == "view")?).map(|knob| knob.value);
        line.call.get(field).map_or_else(|| usual.or_else(of_view), |formula| scope.evaluate(formula).ok())
    }

    /// The text that a value now has, to spell the next one alike.
    pub(crate) fn model<'a>(&'a self, line: &'a Line, field: &'static str) -> Option<&'a Formula> {
        let Slot::Symbol(name) = self.slot(line, field) else { return line.written(field) };
        let symbols = &self.shot_or_overlay(line.owner).symbols;
        let keyed = symbols.tracks.get(&name).and_then(|track| track.keys().first());
        keyed.map(|key| &key.value).or(symbols.sets.get(&name))
    }

    /// The edits that give some fields these texts at the playhead: on the line, in a `set`, or as keys.
    pub(crate) fn writing(&self, line: &Line, values: &[(&'static str, String)]) -> Result<Vec<Splice>> {
        let mut arguments = Vec::new();
        let mut symbols = Vec::new();
        let mut splices = Vec::new();
        for (field, text) in values {
            match self.slot(line, field) {
                Slot::Symbol(name) if symbols.contains(&name) => {
                    fail!(at line.span(), "{} gives two of these values at once; change it on its line", quoted(&name))
                }
                Slot::Symbol(name) => {
                    splices.push(self.writing_symbol(line.owner, &name, text)?);
                    symbols.push(name);
                }
                Slot::Argument(..) => arguments.push((*field, text.clone())),
            }
        }
        splices.extend(line.with(&arguments));
        Ok(splices)
    }

    fn writing_symbol(&self, owner: usize, name: &Name, text: &str) -> Result<Splice> {
        if self.track(owner, name).is_some() {
            return self.put_key(owner, name, self.frame_in(owner), text, false);
        }
        let symbols = &self.shot_or_overlay(owner).symbols;
        let Some(old) = symbols.sets.get(name).filter(|_| !symbols.tracks.contains_key(name)) else {
            fail!("{} is computed by a drive; change that in the script", quoted(name));
        };
        let start = &old.span.source.text[old.span.source.line_around(old.span.start).start..];
        let start = old.span.source.text.len() - start.trim_start().len();
        self.any_line_at(&old.span.source.span(start..old.span.end))?;
        Ok(Splice::replace(&old.span, text))
    }

    /// Where a key or an entrance of a thing goes: after its line, and after those of them that follow that.
    pub(super) fn anchor_after(&self, line: &Line, name: &str) -> Result<Anchor> {
        let tree = self.document.tree(&line.outer.source)?;
        let later =
            tree.siblings_of(line.outer.start).iter().filter(|node| node.statement.span.start > line.outer.start);
        let is_about = |statement: &flyby_language::Statement| {
            let is_of_shot = self.document.vocabulary().find(&statement.head).is_ok_and(|own| own.home == Home::Shot);
            is_of_shot && statement.atoms.first().is_some_and(|atom| super::naming::is_about(&atom.spelling(), name))
        };
        let last = later.map(|node| &node.statement).take_while(|statement| is_about(statement)).last();
        Ok(Anchor::After(last.map_or(&line.outer, |statement| &statement.span).clone(), ""))
    }

    /// Stores the present values of some fields as keys at the playhead. `otherwise` gives one that the line lacks.
    pub(crate) fn key_fields(
        &mut self,
        line: &Line,
        fields: &[&'static str],
        otherwise: Option<Value>,
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<()> {
        let is_unnamed = |field: &&'static str| matches!(self.slot(line, field), Slot::Argument(..));
        let needs_name = line.command.is_nameable() && line.name().is_none() && fields.iter().any(is_unnamed);
        let name = needs_name.then(|| self.name_for(line)).or(line.name().cloned());
        let mut splices =
            name.iter().filter(|_| needs_name).flat_map(|name| line.with(&[line.naming(name)])).collect::<Vec<_>>();
        let frame = self.frame_in(line.owner);
        let mut first_keys = Vec::new();
        for &field in fields {
            let symbol = match self.slot(line, field) {
                Slot::Symbol(symbol) => Some(symbol),
                Slot::Argument(..) => line.symbol_under(name.as_ref(), field),
            };
            let Some(symbol) = symbol.filter(|_| line.is_keyable(field)) else {
                fail!("the {field} of {} cannot have keys; only numbers, colours and dates can", line.command.name);
            };
            let Some(value) = self.value(line, field).or(otherwise.clone().filter(|_| field == "color")) else {
                fail!("{field} has no value to store yet; give it one first");
            };
            let is_date = line.parameter(field).is_some_and(|parameter| parameter.kind == Type::Date);
            let text = match (&value, self.model(line, field)) {
                (Value::Number(time), _) if is_date => flyby_animation::date::show(*time),
                (Value::Color(_), Some(model)) if self.track(line.owner, &symbol).is_none() => model.span.text().into(),
                (_, model) => spell(&value, model),
            };
            match self.track(line.owner, &symbol) {
                Some(_) => splices.push(self.put_key(line.owner, &symbol, frame, &text, false)?),
                None => first_keys.push(format!("key {symbol} {} {text}", tidy_time(frame.into(), self.film().fps))),
            }
        }
        if !first_keys.is_empty() && line.command.home == Home::Film {
            splices.push(self.insertion(Home::Shot, &first_keys.join("\n"))?);
        } else if !first_keys.is_empty() {
            let anchor = self.anchor_after(line, name.as_deref().unwrap_or(line.command.name))?;
            splices.push(Splice::insert(&anchor, &first_keys.join("\n"), false));
        }
        self.apply(&splices, typed, reply)
    }

    /// Takes away the keys that some fields have at the playhead. A field that loses its last keeps that value.
    pub(crate) fn unkey_fields(
        &mut self,
        line: &Line,
        fields: &[&'static str],
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<()> {
        let frame = self.frame_in(line.owner);
        let mut splices = Vec::new();
        let mut kept = Vec::new();
        for &field in fields {
            let Slot::Symbol(symbol) = self.slot(line, field) else { continue };
            let keys = self.track(line.owner, &symbol).map_or(&[][..], |track| track.keys());
            let Some(key) = keys.iter().find(|key| key.frame == frame) else { continue };
            let Some(written) = &key.written else {
                fail!(at key.value.span, "a loop, a motion file or Scheme made this key; change it on its line");
            };
            let text = key.value.span.text();
            let is_own = line.symbol_under(line.name(), field).is_some_and(|own| own == symbol);
            match keys.len() {
                1 if !is_own => splices.push(Splice::replace(&written.line, &format!("set {symbol} {text}"))),
                _ => splices.push(Splice::remove(&written.line)),
            }
            let is_usual = line.written(field).is_none()
                && USUAL.iter().any(|(own, usual)| *own == field && usual.to_string() == text);
            kept.extend((keys.len() == 1 && is_own && !is_usual).then(|| (field, text.to_owned())));
        }
        if splices.is_empty() {
            fail!("there is no key of {} on this frame", fields.join(" or "));
        }
        splices.extend(line.with(&kept));
        self.apply(&splices, typed, reply)
    }
}
