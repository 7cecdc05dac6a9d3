//! The entries of the searchable help, which hovering shows too.

use flyby_language::{Command, Session, libraries};
use serde::Serialize;
use tsify::Tsify;

#[derive(Serialize, Tsify)]
pub struct Help {
    topics: Vec<Topic>,
}

#[derive(Serialize, Tsify)]
struct Topic {
    group: String,
    name: String,
    /// `None` for what only Scheme has.
    usage: Option<String>,
    scheme: String,
    help: String,
    example: String,
}

impl From<&mut Session> for Help {
    fn from(session: &mut Session) -> Self {
        let topic = |group: &str, command: &Command| Topic {
            group: group.into(),
            name: command.name.into(),
            usage: Some(command.usage()),
            scheme: command.scheme_usage(),
            help: command.description(),
            example: command.example.into(),
        };
        let own = session.customs.values().map(|command| topic("This film's own", command));
        let built_in =
            libraries().flat_map(|(title, commands)| commands.iter().map(move |command| topic(title, command)));
        let mut topics: Vec<Topic> = own.chain(built_in).collect();
        let procedures = session.entries(|_| true).into_iter().filter(|(_, entry)| entry.kind != "command");
        topics.extend(procedures.map(|(name, entry)| Topic {
            group: "Scheme".into(),
            name,
            usage: None,
            scheme: entry.usage,
            help: entry.help,
            example: String::new(),
        }));
        Self { topics }
    }
}
