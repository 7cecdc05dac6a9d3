//! The entries of the searchable help, which hovering shows too.

use flyby_base::Result;
use flyby_language::{Command, Library};
use serde::Serialize;

use super::Studio;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Topic {
    group: String,
    name: String,
    /// `None` for what only Scheme has.
    usage: Option<String>,
    scheme: String,
    help: String,
    example: String,
}

impl Studio {
    pub(super) fn help(&self) -> Result<Vec<Topic>> {
        let vocabulary = self.project.document().vocabulary();
        let topic = |group: &str, command: &Command| Topic {
            group: group.into(),
            name: command.name.into(),
            usage: Some(command.usage()),
            scheme: command.scheme_usage(),
            help: command.description(),
            example: command.example.into(),
        };
        let own = vocabulary.customs.values().map(|command| topic("This film's own", command));
        let built_in = vocabulary
            .registry
            .libraries()
            .iter()
            .flat_map(|Library { title, commands }| commands.iter().map(move |command| topic(title, command)));
        let mut topics: Vec<Topic> = own.chain(built_in).collect();
        let procedures =
            self.project.editor.console().scheme_names().into_iter().filter(|(_, entry)| entry.kind != "command");
        topics.extend(procedures.map(|(name, entry)| Topic {
            group: "Scheme".into(),
            name,
            usage: None,
            scheme: entry.usage,
            help: entry.help,
            example: String::new(),
        }));
        Ok(topics)
    }
}
