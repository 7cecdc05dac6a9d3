//! Finds the keys of a symbol, and where a new one is written.

use flyby_animation::{Key, Origin, Track};
use flyby_base::{Result, Span, fail};
use flyby_film::Shot;
use flyby_language::{Home, Parser};

use super::cels::append;
use super::times::{is_in_seconds, tidy_time};
use crate::document::{Anchor, Splice};
use crate::editor::Editor;

impl Editor {
    /// A shot by its index. The overlays come after the last.
    pub(crate) fn shot_or_overlay(&self, index: usize) -> &Shot {
        let shots = self.film().shots();
        shots.get(index).unwrap_or_else(|| &self.film().overlays[index - shots.len()].shot)
    }

    pub(crate) fn track(&self, shot: usize, name: &str) -> Option<&Track> {
        self.shot_or_overlay(shot).symbols.tracks.get(name).filter(|track| matches!(track.origin, Origin::Keys))
    }

    /// Beside the symbol's nearest key that has a line of its own.
    pub(crate) fn anchor_among_keys(&self, shot: usize, name: &str, frame: u32) -> Option<Anchor> {
        let keys = self.track(shot, name)?.keys();
        let line = |key: &Key| key.written.as_ref().map(|written| written.line.clone());
        let lines: Vec<Span> = keys.iter().map(line).collect::<Option<_>>()?;
        Some(match keys.partition_point(|key| key.frame < frame) {
            0 => Anchor::Above(lines.first()?.clone()),
            later => Anchor::After(lines[later - 1].clone(), ""),
        })
    }

    /// Makes a key, or replaces the value of the one on that frame. With `whole`, `text` has a law and replaces that too.
    pub(crate) fn put_key(&self, shot: usize, name: &str, frame: u32, text: &str, whole: bool) -> Result<Splice> {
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
        // Frame 0 says nothing of the units that a script counts in, so then its shot's length does.
        let mut times = keys
            .iter()
            .filter(|key| key.frame > 0)
            .filter_map(|key| Some(&key.written.as_ref()?.frame.span))
            .peekable();
        let length = self.shot_or_overlay(shot).written_length.as_ref().filter(|_| times.peek().is_none());
        let in_seconds = times.chain(length).any(|time| is_in_seconds(time.text()));
        let time = if in_seconds { tidy_time(frame.into(), self.film().fps) } else { frame.to_string() };
        let line = format!("key {name} {time} {text}");
        match self.anchor_among_keys(shot, name, frame) {
            Some(anchor) => Ok(Splice::insert(&anchor, &line, false)),
            None if keys.is_empty() && shot == self.film().shot_at(self.playhead) => self.insertion(Home::Shot, &line),
            None if let Some(overlay) = shot.checked_sub(self.film().shots().len()) => {
                let span = &self.film().overlays[overlay].span;
                let block =
                    Parser::reread(span, self.document.vocabulary())?.filter(|statement| !statement.body.is_empty());
                block.map_or_else(
                    || fail!("this overlay has no lines of its own; add the key at {span}"),
                    |block| Ok(append(&block, &line)),
                )
            }
            // After whatever made the other keys, so that this one wins.
            None => self.last_in_shot(shot, &line),
        }
    }
}
