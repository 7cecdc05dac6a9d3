//! Procedures that walk the film and patch it.

use flyby_animation::{Formula, Law};
use flyby_base::{Located, Result, Span, did_you_mean, fail, limits, quoted};
use flyby_scheme::Value;

use super::Procedure;
use super::parts::{FilmPart, Holder, PartPath};
use crate::declare::{Clause, Count, Parameter, Type};
use crate::{Interpreter, Purpose, bind};

pub(super) static PROCEDURES: [Procedure; 7] = [
    Procedure {
        usage: "film-steps [COMMAND]",
        help: "Every drawing step of the film so far, or those of one command, as parts. Objects and loops are searched too.",
        arity: 0..=1,
        run: |interpreter, values, _| {
            let wanted = optional_name(interpreter, values)?;
            let registry = &interpreter.environment.vocabulary.registry;
            if let Some(unknown) = wanted.as_ref().filter(|name| registry.named(name).is_none()) {
                let hint =
                    did_you_mean(unknown, registry.commands().map(|command| command.name), "\"help\" lists them");
                fail!("no command is called {}{hint}", quoted(unknown));
            }
            interpreter.find_parts(|part| {
                matches!(part.path, PartPath::Step(..)) && wanted.as_ref().is_none_or(|kind| kind == part.kind)
            })
        },
    },
    Procedure {
        usage: "film-keys [SYMBOL]",
        help: "Every key of the film so far, or those of one symbol, as parts.",
        arity: 0..=1,
        run: |interpreter, values, _| {
            let wanted = optional_name(interpreter, values)?;
            interpreter.find_parts(|part| matches!(&part.path, PartPath::Key { symbol, .. } if wanted.as_ref().is_none_or(|name| **name == **symbol)))
        },
    },
    Procedure {
        usage: "film-parts [PART]",
        help: "The film's shots and objects; a shot's layers and keys; or the steps of a layer, an object or a loop.",
        arity: 0..=1,
        run: |interpreter, values, _| {
            let children = values
                .first()
                .map_or(Ok(FilmPart::FILM), |&value| interpreter.part(value))?
                .children(&interpreter.film)?;
            interpreter.handles(children)
        },
    },
    Procedure {
        usage: "part-kind PART",
        help: "The symbol shot, layer, object or key, or the command of a step.",
        arity: 1..=1,
        run: |interpreter, values, _| {
            interpreter.part(values[0]).map(|part| interpreter.machine().new_symbol(part.kind))
        },
    },
    Procedure {
        usage: "part-fields PART",
        help: "An association list of the part's fields.",
        arity: 1..=1,
        run: |interpreter, values, span| {
            let part = interpreter.part(values[0])?;
            let fields = interpreter.fields(&part, span)?;
            let machine = interpreter.machine();
            let entry = |(name, value): (String, Value)| {
                let name = machine.new_symbol(&name);
                machine.prepend(&[name], value)
            };
            let entries: Vec<Value> = fields.into_iter().map(entry).collect();
            Ok(machine.new_list(&entries))
        },
    },
    Procedure {
        usage: "part-ref PART FIELD",
        help: "A field of a part, as it was written: a constant, a symbol or a formula.",
        arity: 2..=2,
        run: |interpreter, values, span| {
            let part = interpreter.part(values[0])?;
            let name = interpreter.machine().name(values[1])?.to_owned();
            let fields = interpreter.fields(&part, span)?;
            match fields.iter().find(|(field, _)| *field == name) {
                Some((_, value)) => Ok(*value),
                None => no_field(&part, &name, fields.iter().map(|(field, _)| field.as_str())),
            }
        },
    },
    Procedure {
        usage: "part-set! PART FIELD VALUE",
        help: "Changes a field: any parameter of a step, a setting of a layer, a key's frame, value or law, or a shot's frames.",
        arity: 3..=3,
        run: |interpreter, values, span| {
            let part = interpreter.part(values[0])?;
            let name = interpreter.machine().name(values[1])?.to_owned();
            if interpreter.purpose == Purpose::Tool {
                fail!("a tool changes the film only by commands; use adjust, or put this part-set! in the script");
            }
            interpreter.begin_change("part-set!")?;
            interpreter.spend(1)?;
            interpreter.transcript.needs_whole_film = true;
            interpreter.patch(&part, &name, values[2], span).map(|()| Value::Unspecified)
        },
    },
];

fn optional_name(interpreter: &mut Interpreter, values: &[Value]) -> Result<Option<String>> {
    values.first().map(|&value| interpreter.machine().name(value).map(str::to_owned)).transpose()
}

fn no_field<'a, T>(part: &FilmPart, name: &str, known: impl Iterator<Item = &'a str>) -> Result<T> {
    fail!(
        "#<{part}> has no such field as {}{}",
        quoted(name),
        did_you_mean(name, known, "part-fields lists its fields")
    )
}

impl Interpreter {
    fn part(&mut self, value: Value) -> Result<FilmPart> {
        let machine = self.machine();
        machine.handle::<FilmPart>(value).cloned().ok_or_else(|| machine.wrong("a part of the film", value))
    }

    fn handles(&mut self, parts: Vec<FilmPart>) -> Result<Value> {
        self.spend(1 + parts.len() / 4)?;
        let handles: Vec<Value> = parts.into_iter().map(|part| self.machine().new_handle(part)).collect();
        Ok(self.machine().new_list(&handles))
    }

    fn find_parts(&mut self, wanted: impl Fn(&FilmPart) -> bool) -> Result<Value> {
        let mut pending = vec![FilmPart::FILM];
        let mut found = Vec::new();
        while let Some(part) = pending.pop() {
            let children = part.children(&self.film)?;
            self.spend(children.len().div_ceil(4))?;
            pending.extend(children.into_iter().rev());
            found.extend(wanted(&part).then_some(part));
        }
        self.handles(found)
    }

    pub(super) fn fields(&mut self, part: &FilmPart, span: &Span) -> Result<Vec<(String, Value)>> {
        let film = &self.film;
        let name = |field: &str, name: &str| (field.to_owned(), Formula::constant(name, span), Type::NewName);
        let number = |field: &str, number: f64| (field.to_owned(), Formula::constant(number, span), Type::Any);
        let defined =
            |(name, formula): (&flyby_animation::Name, &Formula)| (name.to_string(), formula.clone(), Type::Any);
        let formulas: Vec<(String, Formula, Type)> = match &part.path {
            PartPath::Film => {
                vec![number("width", film.width.into()), number("height", film.height.into()), number("fps", film.fps)]
            }
            PartPath::Shot(index) => {
                let shot = &film.shots()[*index];
                let own = [
                    name("name", &shot.name),
                    number("start", shot.start.into()),
                    number("frames", shot.frames().into()),
                ];
                own.into_iter().chain(shot.symbols.sets.iter().map(defined)).collect()
            }
            PartPath::Key { shot, symbol, .. } => {
                let key = part.key(film)?;
                let value = ("value".into(), key.value.clone(), Type::Any);
                let law = key.law.name();
                vec![
                    name("shot", &film.shots()[*shot].name),
                    name("name", symbol),
                    number("frame", key.frame.into()),
                    value,
                    name("law", law),
                ]
            }
            PartPath::Holder(Holder::Layer(shot, layer)) => film.shots()[*shot]
                .layers
                .get(*layer)
                .ok_or_else(|| part.gone())?
                .settings
                .iter()
                .map(defined)
                .collect(),
            PartPath::Holder(Holder::Object(object)) => vec![name("name", object)],
            PartPath::Step(..) => return self.step_fields(part),
        };
        formulas.into_iter().map(|(field, formula, kind)| Ok((field, self.formula_value(&formula, kind)?))).collect()
    }

    /// A parameter that takes many values gives a list.
    fn step_fields(&mut self, part: &FilmPart) -> Result<Vec<(String, Value)>> {
        let arguments = part.step(&self.film)?.call.clone();
        let mut fields = Vec::new();
        let command = self.environment.vocabulary.registry.named(part.kind).cloned();
        let is_given = |clause: &Clause| clause.parameters.iter().any(|own| arguments.get(own.field).is_some());
        let is_listed = |clause: &&Clause| !clause.is_common || is_given(clause);
        for clause in command.iter().flat_map(|command| &command.clauses).filter(is_listed) {
            for parameter in &clause.parameters {
                let values = arguments
                    .all(parameter.field)
                    .map(|formula| self.formula_value(formula, parameter.kind))
                    .collect::<Result<Vec<_>>>()?;
                let value = if clause.count == Count::Many {
                    Some(self.machine().new_list(&values))
                } else {
                    values.first().copied()
                };
                fields.extend(value.map(|value| (parameter.field.to_owned(), value)));
            }
        }
        Ok(fields)
    }

    fn patch(&mut self, part: &FilmPart, field: &str, value: Value, span: &Span) -> Result<()> {
        let mut convert = |kind: Type| self.parameter(value, kind, span);
        match (&part.path, field) {
            (PartPath::Step(..), _) => return self.patch_step(part, field, value, span),
            (PartPath::Holder(Holder::Layer(shot, layer)), _) => {
                let formula = convert(Type::Any)?;
                let layer = self.film.shots_mut()[*shot].layers.get_mut(*layer).ok_or_else(|| part.gone())?;
                layer.settings.insert(field.into(), formula);
            }
            (PartPath::Shot(shot), "frames") => {
                let frames = convert(Type::Number)?;
                self.film.shots_mut()[*shot].written_length = None;
                self.film.shots_mut()[*shot].length =
                    Some(self.frame_count(&frames, "a shot's length", 1..=limits::FRAMES)?);
            }
            (PartPath::Shot(shot), _) if !["name", "start"].contains(&field) => {
                let formula = convert(Type::Any)?;
                self.film.shots_mut()[*shot].symbols.set(field.into(), formula);
            }
            (PartPath::Key { shot, symbol, .. }, "frame" | "value" | "law") => {
                let formula = convert(if field == "law" { Type::Choice(Law::NAMES) } else { Type::Any })?;
                let mut key = flyby_animation::Key { written: None, ..part.key(&self.film)?.clone() };
                match field {
                    "frame" => {
                        let time = self.moment(&formula, "a key's frame", 0..=limits::FRAMES - 1)?;
                        key.frame = time.round() as u32;
                        key.lag = time - time.round();
                    }
                    "law" => key.law = formula.word().and_then(|law| Law::named(law)).unwrap_or(key.law),
                    _ => key.value = formula,
                }
                let track = self.film.shots_mut()[*shot].symbols.tracks.entry(symbol.clone()).or_default();
                let count = track.replace(key);
                self.spend(count / 64)?;
            }
            _ => fail!(
                "the field {} of #<{part}> cannot be changed; (describe part-set!) tells which can",
                quoted(field)
            ),
        }
        self.spend(self.film.shots.len() / 16)?;
        self.film.lay_out()
    }

    fn parameter(&mut self, value: Value, kind: Type, span: &Span) -> Result<Formula> {
        match &self.atoms(&[value], span)?[..] {
            [atom] => bind::convert(
                atom,
                &Parameter { field: "value", kind, default: None },
                crate::formula::Context::of(&self.film),
            )
            .unwrap_or_else(|| Err(self.machine().wrong("a name", value)))
            .at(span),
            _ => Err(self.machine().wrong("one value", value)),
        }
    }

    fn patch_step(&mut self, part: &FilmPart, field: &str, value: Value, span: &Span) -> Result<()> {
        let command = self.environment.vocabulary.registry.named(part.kind).cloned();
        let clauses = || command.iter().flat_map(|command| &command.clauses);
        let parameters =
            || clauses().flat_map(|clause| clause.parameters.iter().map(move |parameter| (clause.count, parameter)));
        let Some((count, parameter)) = parameters().find(|(_, parameter)| parameter.field == field) else {
            return no_field(part, field, parameters().map(|(_, parameter)| parameter.field));
        };
        let values = if count == Count::Many { self.machine().items(value)? } else { vec![value] };
        let formulas =
            values.into_iter().map(|value| self.parameter(value, parameter.kind, span)).collect::<Result<Vec<_>>>()?;
        let step = part.step_mut(&mut self.film)?;
        step.call.fields.retain(|(name, _)| *name != field);
        step.call.fields.extend(formulas.iter().map(|formula| (parameter.field, formula.clone())));

        // Formulas that read NAME.FIELD follow the patch.
        let symbol = step.call.name().map(|name| format!("{name}.{field}")).unwrap_or_default();
        for (index, shot) in self.film.shots_mut().iter_mut().enumerate() {
            let elsewhere = matches!(part.path, PartPath::Step(Holder::Layer(own, _), _) if own != index);
            if let (Some(copy), [formula], false) =
                (shot.symbols.fields.get_mut(symbol.as_str()), &formulas[..], elsewhere)
            {
                *copy = formula.clone();
            }
        }
        Ok(())
    }
}
