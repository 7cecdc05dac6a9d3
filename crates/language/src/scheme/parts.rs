//! Handles on the parts of a film. Each is a path, so the film owns everything and a stale handle is harmless.

use std::fmt;
use std::sync::Arc;

use flyby_animation::{Formula, Key, Name, Origin};
use flyby_base::{Error, Result};
use flyby_film::{Film, Step, Thing};
use flyby_scheme::HostHandle;

#[derive(Clone)]
pub(super) enum PartPath {
    Film,
    Shot(usize),
    Key {
        shot: usize,
        symbol: Name,
        id: u32,
    },
    Holder(Holder),
    /// The index of the step in its holder, then in each block on the way down.
    Step(Holder, Vec<usize>),
}

/// What has steps of its own.
#[derive(Clone)]
pub(super) enum Holder {
    Layer(usize, usize),
    Object(Name),
}

#[derive(Clone)]
pub(super) struct FilmPart {
    pub path: PartPath,
    /// "shot", "key", "layer", "object", or a step's command.
    pub kind: &'static str,
    /// What tells it from others of its kind.
    pub label: String,
}

impl HostHandle for FilmPart {}

impl fmt::Display for FilmPart {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}{}", self.kind, if self.label.is_empty() { "" } else { " " }, self.label)
    }
}

impl Holder {
    fn steps<'a>(&self, film: &'a Film) -> Option<&'a [Arc<Step>]> {
        match self {
            Self::Layer(shot, layer) => Some(&film.shots().get(*shot)?.layers.get(*layer)?.steps),
            Self::Object(name) => {
                if let Thing::Object(object) = film.things.get(name)? {
                    Some(&object.steps)
                } else {
                    None
                }
            }
        }
    }

    /// Steps that shots share are copied first.
    fn steps_mut<'a>(&self, film: &'a mut Film) -> Option<&'a mut [Arc<Step>]> {
        match self {
            Self::Layer(shot, layer) => Some(&mut film.shots_mut().get_mut(*shot)?.layers.get_mut(*layer)?.steps),
            Self::Object(name) => {
                if let Thing::Object(object) = film.things.get_mut(name)? {
                    Some(&mut Arc::make_mut(object).steps)
                } else {
                    None
                }
            }
        }
    }
}

impl FilmPart {
    pub const FILM: Self = Self { path: PartPath::Film, kind: "film", label: String::new() };

    pub fn gone(&self) -> Error {
        Error::new(format!("#<{self}> is no longer where it was in the film; walk the film again"))
    }

    pub fn step<'a>(&self, film: &'a Film) -> Result<&'a Step> {
        let PartPath::Step(holder, indices) = &self.path else { return Err(self.gone()) };
        let first = holder.steps(film).and_then(|steps| steps.get(indices[0]));
        let step = first.and_then(|first| indices[1..].iter().try_fold(first, |step, &index| step.body.get(index)));
        step.map(|step| &**step).filter(|step| step.call.command == self.kind).ok_or_else(|| self.gone())
    }

    pub fn step_mut<'a>(&self, film: &'a mut Film) -> Result<&'a mut Step> {
        self.step(film)?;
        let PartPath::Step(holder, indices) = &self.path else { return Err(self.gone()) };
        let first = Arc::make_mut(&mut holder.steps_mut(film).ok_or_else(|| self.gone())?[indices[0]]);
        Ok(indices[1..].iter().fold(first, |step, &index| Arc::make_mut(&mut step.body[index])))
    }

    pub fn key<'a>(&self, film: &'a Film) -> Result<&'a Key> {
        let PartPath::Key { shot, symbol, id } = &self.path else { return Err(self.gone()) };
        let track = film.shots().get(*shot).and_then(|shot| shot.symbols.tracks.get(symbol));
        track.and_then(|track| track.keys().iter().find(|key| key.id == *id)).ok_or_else(|| self.gone())
    }

    /// The parts directly inside this one.
    pub fn children(&self, film: &Film) -> Result<Vec<FilmPart>> {
        let steps = |holder: &Holder, above: &[usize], steps: &[Arc<Step>]| {
            let part = |(index, step): (usize, &Arc<Step>)| {
                let label = step
                    .call
                    .name()
                    .or(step.call.get("name").and_then(Formula::word))
                    .map_or(String::new(), |name| name.to_string());
                FilmPart {
                    path: PartPath::Step(holder.clone(), [above, &[index]].concat()),
                    kind: step.call.command,
                    label,
                }
            };
            steps.iter().enumerate().map(part).collect()
        };
        Ok(match &self.path {
            PartPath::Film => {
                let shots =
                    film.shots().iter().enumerate().map(|(index, shot)| (PartPath::Shot(index), "shot", &shot.name));
                let objects = film.things.iter().filter(|(_, thing)| matches!(thing, Thing::Object(_)));
                let objects = objects.map(|(name, _)| (PartPath::Holder(Holder::Object(name.clone())), "object", name));
                shots
                    .chain(objects)
                    .map(|(path, kind, name)| FilmPart { path, kind, label: name.to_string() })
                    .collect()
            }
            &PartPath::Shot(shot) => {
                let own = &film.shots()[shot];
                let layers = (0..own.layers.len()).map(|layer| FilmPart {
                    path: PartPath::Holder(Holder::Layer(shot, layer)),
                    kind: "layer",
                    label: (layer + 1).to_string(),
                });
                let tracks = own.symbols.tracks.iter().filter(|(_, track)| matches!(track.origin, Origin::Keys));
                let keys = tracks.flat_map(|(symbol, track)| track.keys().iter().map(move |key| (symbol, key)));
                let keys = keys.map(|(symbol, key)| FilmPart {
                    path: PartPath::Key { shot, symbol: symbol.clone(), id: key.id },
                    kind: "key",
                    label: format!("{symbol} {}", key.frame),
                });
                layers.chain(keys).collect()
            }
            PartPath::Holder(holder) => steps(holder, &[], holder.steps(film).ok_or_else(|| self.gone())?),
            PartPath::Step(holder, indices) => steps(holder, indices, &self.step(film)?.body),
            PartPath::Key { .. } => Vec::new(),
        })
    }
}
