//! `show` at the console: it becomes plain `time`, `view` and `fov` lines, which can then be changed or keyed.

use super::edit::Splice;
use super::{Project, Reply};
use crate::anim::date;
use crate::anim::show_number;
use crate::command::{Home, Shown};
use crate::film::{Arguments, fitting_fov};
use crate::source::{Located, Result, quoted};

impl Project {
    pub(super) fn show(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (Shown { from, at }, typed) = (Shown::of(arguments)?, &arguments.span);
        let time = self.session.date(arguments)?;
        let fov = fitting_fov(from, at, time, self.film().aspect()).at(typed)?;
        let place = self.place();
        let shot = &self.film().shots()[place.shot.unwrap_or(0)];
        let earlier_show = self.statements().rfind(|mark| mark.place == place && mark.name == "show");

        // A date that is kept stays as it was written, keys and all, unless a `show` line held it.
        let mut lines = Vec::new();
        let mut overruled = vec!["fov"];
        let setting = shot.layers[place.layer].settings.get("time");
        if arguments.get("date").is_some() {
            lines.push(("time", format!("time {}", date::show(time))));
            overruled.push("time");
        } else if let (Some(show), Some(date)) = (earlier_show, setting)
            && (show.span.start..show.span.end).contains(&date.span.start)
        {
            lines.push(("time", format!("time {}", date.span.text())));
        }
        let origin = from.map_or(String::new(), |from| format!("from {} ", from.name));
        lines.push(("layer viewpoint", format!("view {origin}at {}", at.name)));
        lines.push(("fov", format!("fov {}", show_number(fov, 3))));

        // All the lines change at once, since the film might not run with only some of them.
        let mut splices = Vec::new();
        let mut added = Vec::new();
        for (setting, text) in lines {
            match self.line_that_sets(setting, Home::Layer) {
                Some(mark) if mark.span.text() == text => {}
                Some(mark) => splices.push(Splice::replace(&mark.span, &text)),
                None => added.push(text),
            }
        }
        let has_space = self.statements().any(|mark| mark.place == place && mark.name == "space");
        if let Some(show) = earlier_show {
            splices.push(Splice::replace(&show.span, if has_space { "" } else { "space" }));
        } else if !shot.layers[place.layer].has("space") {
            match self.anchor_beneath() {
                Some(anchor) => splices.push(Splice::insert(&anchor, "space", false)),
                None => added.push("space".into()),
            }
        }
        if !added.is_empty() {
            splices.push(self.insertion(Home::Layer, &added.join("\n"))?);
        }
        for name in overruled.into_iter().filter(|name| shot.symbols.tracks.contains_key(*name)) {
            splices.extend(self.set_keys_aside(name, reply));
        }
        // The shot keeps its length, though the keys that gave it may be gone.
        if shot.length.is_none() && !reply.notes.is_empty() {
            let header = self.statements().find(|mark| mark.place.shot == place.shot && mark.name == "shot");
            splices.extend(
                header.map(|mark| Splice::replace(&mark.span, &format!("{} {}", mark.span.text(), shot.frames()))),
            );
        }
        self.apply(&splices, typed, reply)
    }

    /// Keys of a setting would win over its new line, so they become comments.
    fn set_keys_aside(&self, name: &str, reply: &mut Reply) -> Vec<Splice> {
        let (prefix, shot) = (format!("key {name} "), self.place().shot);
        let keys = self
            .session
            .marks
            .iter()
            .filter(|mark| mark.place.shot == shot && mark.sets.iter().any(|set| set.starts_with(&prefix)));
        let keys: Vec<_> = keys.collect();
        if keys.is_empty() || keys.iter().any(|mark| mark.nested) {
            reply
                .notes
                .push(format!("the keys of {} still win over the new line; remove them in the script", quoted(name)));
            return Vec::new();
        }
        reply.notes.push(format!("the keys of {} are left unused, as comments", quoted(name)));
        keys.iter()
            .map(|mark| Splice::replace(&mark.span, &format!("; {}", mark.span.text().replace('\n', "\n; "))))
            .collect()
    }
}
