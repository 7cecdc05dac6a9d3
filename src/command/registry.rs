//! Every command, by library.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::declare::{Action, Command};
use super::library::{self, Library};
use super::parse::{Atom, Token};
use crate::source::{Result, did_you_mean, fail, quoted};

pub(super) static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(library::all);

static BY_NAME: LazyLock<HashMap<&str, &Command>> =
    LazyLock::new(|| commands().map(|command| (command.name, command)).collect());

pub(super) fn commands() -> impl Iterator<Item = &'static Command> {
    LIBRARIES.iter().flat_map(|library| &library.commands)
}

pub(super) fn named(word: &str) -> Option<&'static Command> {
    BY_NAME.get(word.to_ascii_lowercase().as_str()).copied()
}

pub(super) fn opens_block(head: &Atom) -> bool {
    matches!(&head.token, Token::Word(word) if named(word).is_some_and(|it| matches!(it.action, Action::Block(_))))
}

/// The command that a statement starts with.
pub(crate) fn find(head: &Atom) -> Result<&'static Command> {
    let Token::Word(word) = &head.token else {
        fail!(at head.span, "a line starts with a command; \"help\" lists them")
    };
    let Some(command) = named(word) else {
        let hint = did_you_mean(word, commands().map(|command| command.name), "\"help\" lists them");
        fail!(at head.span, "no command is called {}{hint}", quoted(word));
    };
    Ok(command)
}

/// The reference page, in Markdown.
pub(crate) fn reference() -> String {
    let mut page = String::from(
        "# Commands\n\nMade by `flyby reference` from the commands' own declarations. `help COMMAND` shows the same in \
         the console.\nCapitals stand for parameters, and brackets mark what may be left out.\n",
    );
    for library in LIBRARIES.iter() {
        page += &format!("\n## {}\n", library.title);
        for command in &library.commands {
            let (usage, description) = (command.usage(), command.description());
            page += &format!("\n### {}\n\n`{usage}`\n\n{description}\n\n```\n{}\n```\n", command.name, command.example);
        }
    }
    page
}
