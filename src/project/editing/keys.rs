//! Moves, copies, changes and deletes keys.

use flyby_animation::{Expression, Formula, Key, Name, Origin, Track, Written, show_number};
use flyby_base::{Result, Span, did_you_mean, fail, limits, quoted};
use flyby_film::{Arguments, Shot};
use flyby_language::{Home, Parser};

use super::cels::append;
use super::knobs::spell;
use crate::project::edit::{Anchor, Splice};
use crate::project::{Project, Reply};

/// A key that an editing command names.
struct Chosen {
    name: Name,
    key: Key,
}

impl Chosen {
    fn written(&self) -> Result<&Written> {
        let Some(written) = &self.key.written else {
            let (name, frame, place) = (quoted(&self.name), self.key.frame, &self.key.value.span);
            fail!(
                "the key of {name} on frame {frame} comes from a loop, a motion file or Scheme; change it at {place}"
            );
        };
        Ok(written)
    }

    fn moved(&self, by: f64) -> Result<u32> {
        let frame = f64::from(self.key.frame) + by;
        if frame.fract() != 0.0 || !(0.0..f64::from(limits::FRAMES)).contains(&frame) {
            fail!("a key cannot be on frame {}; keep to whole frames from 0 up", show_number(frame, 12));
        }
        Ok(frame as u32)
    }

    /// Its value and law, as a line would have them.
    fn rest(&self) -> String {
        match &self.key.written {
            Some(written) => self.key.value.span.to(&written.line).text().into(),
            None => format!("{} {}", self.key.value, self.key.law),
        }
    }
}

/// The end of a key's line for the law or the handles that a command gives, if it gives either.
fn law_of(arguments: &Arguments) -> Option<String> {
    let handles = ["x1", "y1", "x2", "y2"].iter().filter_map(|field| Some(format!(" {}", arguments.get(field)?)));
    match (handles.collect::<String>(), arguments.word("law")) {
        (handles, _) if !handles.is_empty() => Some(format!(" bezier{handles}")),
        (_, law) => law.map(|law| if &**law == "smooth" { String::new() } else { format!(" {law}") }),
    }
}

impl Project {
    /// A shot by its index. The overlays come after the last.
    fn keyed(&self, index: usize) -> &Shot {
        let shots = self.film().shots();
        shots.get(index).unwrap_or_else(|| &self.film().overlays[index - shots.len()].shot)
    }

    pub(super) fn track(&self, shot: usize, name: &str) -> Option<&Track> {
        self.keyed(shot).symbols.tracks.get(name).filter(|track| matches!(track.origin, Origin::Keys))
    }

    fn shot_of(&self, name: Option<&Formula>) -> Result<usize> {
        let film = self.film();
        let Some(name) = name else { return Ok(film.shot_at(self.playhead)) };
        let overlay = film.overlays.iter().position(|it| Some(&it.shot.name) == name.word());
        film.shot_named(name).or_else(|error| overlay.map(|index| film.shots().len() + index).ok_or(error))
    }

    fn chosen_keys(&mut self, arguments: &Arguments) -> Result<(usize, Vec<Chosen>)> {
        let (shot, mut chosen) = (self.shot_of(arguments.get("shot"))?, Vec::<Chosen>::new());
        for (symbol, frame) in arguments.all("name").zip(arguments.all("frame")) {
            let (name, at) = (symbol.word().cloned().unwrap_or_default(), self.session.fixed(frame)?);
            let Some(track) = self.track(shot, &name) else {
                let shot = self.keyed(shot);
                let hint =
                    did_you_mean(&name, shot.symbols.tracks.keys().filter(|it| **it != name), "name its shot with in");
                fail!(at symbol.span, "{} has no keys in shot {}{hint}", quoted(&name), quoted(&shot.name));
            };
            let Some(key) = track.keys().iter().find(|key| f64::from(key.frame) == at) else {
                fail!(at frame.span, "{} has no key on frame {at}; inspect {name} lists its keys", quoted(&name));
            };
            if !chosen.iter().any(|other| other.name == name && other.key.frame == key.frame) {
                chosen.push(Chosen { name, key: key.clone() });
            }
        }
        if chosen.is_empty() {
            fail!("no key is named; give each as its symbol and its frame, like x 24");
        }
        chosen.sort_by_key(|it| it.key.frame);
        Ok((shot, chosen))
    }

    pub(super) fn move_keys(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let ((shot, chosen), by) = (self.chosen_keys(arguments)?, self.session.fixed(&arguments["by"])?);
        let mut splices = Vec::new();
        for it in chosen.iter().filter(|_| by != 0.0) {
            let frame = it.moved(by)?;
            let taken =
                self.track(shot, &it.name).is_some_and(|track| track.keys().iter().any(|key| key.frame == frame));
            if taken && !chosen.iter().any(|other| other.name == it.name && other.key.frame == frame) {
                fail!("{} has a key on frame {frame} already; delete that one first", quoted(&it.name));
            }
            splices.push(Splice::replace(&it.written()?.frame, &frame.to_string()));
        }
        self.apply(&splices, &arguments.span, reply)
    }

    pub(super) fn copy_keys(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let ((shot, chosen), by) = (self.chosen_keys(arguments)?, self.session.fixed(&arguments["by"])?);
        let target = arguments.get("to").map_or(Ok(shot), |name| self.shot_of(Some(name)))?;
        let mut splices = Vec::new();
        for it in &chosen {
            splices.push(self.put_key(target, &it.name, it.moved(by)?, &it.rest(), true)?);
        }
        self.apply(&splices, &arguments.span, reply)
    }

    pub(super) fn put_given_key(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let shot = self.shot_of(arguments.get("shot"))?;
        let frame = self.session.whole(&arguments["frame"], "a key's frame", 0..=limits::FRAMES - 1)?;
        let value = &arguments["value"];
        // A value from Scheme has the span of its whole call, so it is spelt anew.
        let value = if arguments.span.text().starts_with('(') { value.to_string() } else { value.span.text().into() };
        let text = value + &law_of(arguments).unwrap_or_default();
        self.apply(&[self.put_key(shot, arguments.name("name"), frame, &text, true)?], &arguments.span, reply)
    }

    pub(super) fn delete_keys(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (shot, chosen) = self.chosen_keys(arguments)?;
        let mut splices = Vec::new();
        for it in &chosen {
            let keys = self.track(shot, &it.name).map_or(&[][..], |track| track.keys());
            let emptied = chosen.iter().filter(|other| other.name == it.name).count() == keys.len();
            let own = self.keyed(shot);
            let defined = own.symbols.sets.contains_key(&it.name)
                || own.symbols.fields.contains_key(&it.name)
                || own.layers.iter().any(|layer| layer.settings.contains_key(&it.name));
            let line = &it.written()?.line;
            splices.push(match emptied && !defined && keys[0].frame == it.key.frame {
                true => Splice::replace(line, &format!("set {} {}", it.name, it.key.value.span.text())),
                false => Splice::remove(line),
            });
        }
        self.apply(&splices, &arguments.span, reply)
    }

    pub(super) fn change_key(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let chosen = self.chosen_keys(arguments)?.1.remove(0);
        let (old, line) = (&chosen.key.value, &chosen.written()?.line);
        let mut splices = Vec::new();
        if let Some(new) = arguments.get("value") {
            let text = if let Expression::Constant(value) = &new.expression {
                spell(value, Some(old))
            } else {
                new.to_string()
            };
            splices.push(Splice::replace(&old.span, &text));
        }
        splices.extend(law_of(arguments).map(|law| Splice::replace(&old.span.after().to(line), &law)));
        self.apply(&splices, &arguments.span, reply)
    }

    /// Beside the symbol's nearest key that has a line of its own.
    pub(in crate::project) fn anchor_among_keys(&self, shot: usize, name: &str, frame: u32) -> Option<Anchor> {
        let keys = self.track(shot, name)?.keys();
        let line = |key: &Key| key.written.as_ref().map(|written| written.line.clone());
        let lines: Vec<Span> = keys.iter().map(line).collect::<Option<_>>()?;
        Some(match keys.partition_point(|key| key.frame < frame) {
            0 => Anchor::Above(lines.first()?.clone()),
            later => Anchor::After(lines[later - 1].clone(), ""),
        })
    }

    /// Makes a key, or replaces the value of the one on that frame. With `whole`, `text` has a law and replaces that too.
    pub(super) fn put_key(&self, shot: usize, name: &str, frame: u32, text: &str, whole: bool) -> Result<Splice> {
        let keys = self.track(shot, name).map_or(&[][..], |track| track.keys());
        let next = keys.iter().find(|key| key.frame >= frame);
        if let Some((key, written)) =
            next.filter(|key| key.frame == frame).and_then(|key| Some((key, key.written.as_ref()?)))
        {
            return Ok(Splice::replace(
                &if whole { key.value.span.to(&written.line) } else { key.value.span.clone() },
                text,
            ));
        }
        let line = format!("key {name} {frame} {text}");
        match self.anchor_among_keys(shot, name, frame) {
            Some(anchor) => Ok(Splice::insert(&anchor, &line, false)),
            None if keys.is_empty() && shot == self.film().shot_at(self.playhead) => self.insertion(Home::Shot, &line),
            None if let Some(overlay) = shot.checked_sub(self.film().shots().len()) => {
                let span = &self.film().overlays[overlay].span;
                let block = Parser::reread(span, &self.session.customs)?.filter(|it| !it.body.is_empty());
                block.map_or_else(
                    || fail!("this overlay has no lines of its own; add the key at {span}"),
                    |it| Ok(append(&it, &line)),
                )
            }
            // After whatever made the other keys, so that this one wins.
            None => self.last_in_shot(shot, &line),
        }
    }
}
