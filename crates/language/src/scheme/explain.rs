//! `apropos` and `describe`.

use flyby_base::{Ordered, Result, did_you_mean, fail, quoted};
use flyby_scheme::{Description, Value};

use super::Request;
use crate::Interpreter;

impl Interpreter {
    /// Adds what the host knows of its own procedures.
    fn completed(&self, mut entry: Description, name: &str) -> Description {
        let custom = self.environment.vocabulary.customs.get(name).filter(|_| entry.place.is_some());
        (entry.kind, entry.usage, entry.help) =
            match (entry.request.map(|index| &self.environment.vocabulary.registry.requests[index]), custom) {
                (Some(Request::Command(command)), _) | (_, Some(command)) => {
                    ("command".into(), command.scheme_usage(), command.description())
                }
                (Some(Request::Procedure(procedure)), _) => {
                    (entry.kind, format!("({})", procedure.usage), procedure.help.into())
                }
                (Some(Request::Function(function)), _) => {
                    (entry.kind, format!("({} {})", function.name, function.parameters), function.help.into())
                }
                _ => return entry,
            };
        entry
    }

    /// Every name that Scheme knows and `wanted` accepts, with what it is.
    pub(crate) fn entries(&mut self, wanted: &dyn Fn(&str) -> bool) -> Vec<(String, Description)> {
        self.machine();
        let Some(machine) = self.environment.machine.as_deref() else { return Vec::new() };
        let entry = |name: &str| Some((name.to_owned(), self.completed(machine.describe_name(name)?, name)));
        machine.visible_names().into_iter().filter(|name| wanted(name)).filter_map(entry).collect()
    }

    pub(crate) fn apropos(&mut self, word: &str) -> Result<String> {
        self.spend(500)?;
        let word = word.to_lowercase();
        let mut entries = self.entries(&|_| true);
        let hint = did_you_mean(&word, entries.iter().map(|(name, _)| name), "try a shorter word");
        entries
            .retain(|(name, entry)| name.to_lowercase().contains(&word) || entry.help.to_lowercase().contains(&word));
        entries.order_by_key(|(name, _)| !name.to_lowercase().contains(&word));
        let line = |(name, entry): &(String, Description)| match entry.kind.as_str() {
            "command" | "procedure" | "syntax" => format!("{}\n", entry.usage),
            kind => format!("{name}: {kind}\n"),
        };
        let symbols =
            self.film.shots().iter().flat_map(|shot| shot.symbols.names()).map(|name| (name, "symbol of the film"));
        let shots = self.film.shots.iter().map(|shot| (&shot.name, "shot"));
        let own = symbols.chain(shots).chain(self.film.things.keys().map(|name| (name, "thing to draw")));
        let own =
            own.filter(|(name, _)| name.to_lowercase().contains(&word)).map(|(name, kind)| format!("{name}: {kind}\n"));
        let text: String =
            own.collect::<std::collections::BTreeSet<_>>().into_iter().chain(entries.iter().map(line)).collect();
        Ok(if text.is_empty() { format!("nothing mentions {}{hint}\n", quoted(&word)) } else { text })
    }

    /// A symbol stands for all that it names, in Scheme and in the film.
    pub(crate) fn describe(&mut self, subject: Value) -> Result<String> {
        let tell = |title: String, entry: Description| {
            let place = entry.place.map_or(String::new(), |place| format!(", defined at {place}"));
            format!(
                "{title}{}\n{}{place}{}{}\n",
                entry.usage,
                entry.kind,
                if entry.help.is_empty() { "" } else { ". " },
                entry.help
            )
        };
        let Ok(name) = self.machine().name(subject).map(str::to_owned) else {
            let entry = self.machine().describe(subject);
            let name = self.machine().procedure_name(subject).map(str::to_owned);
            return Ok(tell(String::new(), self.completed(entry, &name.unwrap_or_default())));
        };
        let mut text = self.describe_in_film(&name);
        for (name, entry) in self.entries(&|known| known == name) {
            let is_data = !["command", "procedure", "syntax"].contains(&entry.kind.as_str());
            text += &tell(if is_data { format!("{name} = ") } else { String::new() }, entry);
        }
        if text.is_empty() {
            let hint = did_you_mean(&name, self.machine().visible_names(), "apropos searches for a word");
            fail!("nothing is called {}{hint}", quoted(&name));
        }
        Ok(text)
    }

    fn describe_in_film(&mut self, name: &str) -> String {
        let mut text = String::new();
        for shot in self.film.shots().iter().filter(|shot| *shot.name == *name) {
            text += &format!("shot {name}: frames {} to {} of the film\n", shot.start, shot.start + shot.frames() - 1);
        }
        if let Some(thing) = self.film.things.get(name) {
            text += &format!("{name}: {thing}\n");
        }
        let found =
            self.at_frame(self.position.playhead, &|scope| match (scope.symbol(name)?, scope.definition(name)) {
                (Some(value), Some(definition)) => {
                    Ok(format!("{name}: a symbol of the film, {value} at the playhead, from {}\n", definition.span))
                }
                (Some(value), None) => Ok(format!("{name}: a symbol of the film, {value} at the playhead\n")),
                _ => fail!("not in this layer"),
            });
        text + &found.unwrap_or_default()
    }
}
