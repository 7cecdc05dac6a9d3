//! `show` and `reframe` at the console: they become plain `time`, `view` and `fov` lines, which can then be changed or keyed.

use flyby_animation::{Formula, date, show_number};
use flyby_base::{Located, Result, Span, quoted};
use flyby_language::library::film::ShotCommand;
use flyby_language::library::space::SpaceCommand;
use flyby_language::library::symbols::SetCommand;
use flyby_language::library::views::ShowCommand;
use flyby_language::{Home, Mark};

use crate::Reply;
use crate::document::Splice;
use crate::editor::Editor;

impl Editor {
    pub(super) fn show(&mut self, args: &ShowCommand, reply: &mut Reply) -> Result<()> {
        let typed = &args.call.span;
        let mode = args.mode(self.film())?;
        let time = self.console().values().date(args.date)?;
        let fov = self.film().viewing(&mode, &Formula::constant(time, typed)).at(typed)?.fov;
        let origin = args.from.map_or(String::new(), |from| format!("from {} ", from.text));
        let date = args.date.is_given().then(|| date::show(time));
        self.write_view(&format!("{origin}at {}", args.body.text), Some(show_number(fov, 3)), date, typed, reply)
    }

    /// Without a `fov` or a `date`, that setting stays.
    pub(super) fn write_view(
        &mut self,
        view: &str,
        fov: Option<String>,
        date: Option<String>,
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<()> {
        let place = self.place();
        let shot = &self.film().shots()[place.shot.unwrap_or(0)];
        let earlier_show = self.document.statements().rfind(|mark| mark.place == place && mark.is::<ShowCommand>());

        // A date that is kept stays as it was written, keys and all, unless a `show` line held it.
        let mut lines = Vec::new();
        let keyed = shot.symbols.tracks.keys().map(|name| &**name);
        let mut overruled: Vec<&str> =
            keyed.filter(|name| name.starts_with("view.")).chain(fov.as_ref().map(|_| "fov")).collect();
        let setting = shot.layers[place.layer].settings.get("time");
        if let Some(date) = date {
            lines.push(("time", format!("time {date}")));
            overruled.push("time");
        } else if let (Some(show), Some(date)) = (earlier_show, setting)
            && (show.span.start..show.span.end).contains(&date.span.start)
        {
            lines.push(("time", format!("time {}", date.span.text())));
        }
        lines.push(("layer viewpoint", format!("view {view}")));
        lines.extend(fov.map(|fov| ("fov", format!("fov {fov}"))));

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
        // A drag may have left these, and they would move the new view.
        let is_stale = |mark: &&Mark| {
            mark.is::<SetCommand>() && mark.place.shot == place.shot && mark.sets[0].starts_with("view.")
        };
        splices.extend(
            self.document
                .statements()
                .filter(is_stale)
                .map(|mark| Splice::replace(&mark.span, &format!("; {}", mark.span.text()))),
        );
        let has_space = self.document.statements().any(|mark| mark.place == place && mark.is::<SpaceCommand>());
        if let Some(show) = earlier_show {
            splices.push(Splice::replace(&show.span, if has_space { "" } else { "space" }));
        } else if !shot.layers[place.layer].has_space() {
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
            let header =
                self.document.statements().find(|mark| mark.place.shot == place.shot && mark.is::<ShotCommand>());
            splices.extend(
                header.map(|mark| Splice::replace(&mark.span, &format!("{} {}", mark.span.text(), shot.frames()))),
            );
        }
        self.apply(&splices, typed, reply)
    }

    /// Keys of a setting would win over its new line, so they become comments.
    fn set_keys_aside(&self, name: &str, reply: &mut Reply) -> Vec<Splice> {
        let prefix = format!("key {name} ");
        let shot = self.place().shot;
        let keys = self
            .document
            .marks()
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
