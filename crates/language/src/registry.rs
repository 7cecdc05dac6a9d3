//! Every command, by library.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use flyby_base::{Result, did_you_mean, fail, quoted};

use super::declare::{Action, Command};
use super::library::{
    Library, {self},
};
use super::parse::{Atom, Token};
use super::scheme::Customs;

/// What other programs call a command.
const ELSEWHERE: [(&str, &str); 8] = [
    ("crossfade", "dissolve"),
    ("colour", "color"),
    ("cube", "box"),
    ("torus", "revolve"),
    ("plane", "box or card"),
    ("move", "translate"),
    ("import", "use"),
    ("include", "load"),
];

static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(library::all);

static BY_NAME: LazyLock<HashMap<&str, &Command>> =
    LazyLock::new(|| commands().map(|command| (command.name, command)).collect());

pub(crate) fn commands<'a>() -> impl Iterator<Item = &'a Command> {
    LIBRARIES.iter().flat_map(|library| -> &'a [Command] { &library.commands })
}

/// Each library's title and commands.
pub fn libraries() -> impl Iterator<Item = (&'static str, &'static [Command])> {
    LIBRARIES.iter().map(|library| (library.title, &library.commands[..]))
}

pub fn named(word: &str) -> Option<&'static Command> {
    BY_NAME.get(word.to_ascii_lowercase().as_str()).copied()
}

pub(crate) fn opens_block(head: &Atom, customs: &Customs) -> bool {
    let Token::Word(word) = &head.token else { return false };
    named(word).is_some_and(|it| matches!(it.action, Action::Block(_)) && !customs.contains_key(it.name))
}

/// The command that a statement starts with.
pub(crate) fn find(head: &Atom, customs: &Customs) -> Result<Cow<'static, Command>> {
    let word = match &head.token {
        Token::Word(word) => word,
        _ => fail!(at head.span, "a line starts with a command; \"help\" lists them"),
    };
    let custom = customs.get(word.to_lowercase().as_str()).cloned().map(Cow::Owned);
    let Some(command) = custom.or(named(word).map(Cow::Borrowed)) else {
        let comment = ["//", "/*", "--", "%"].iter().any(|start| word.starts_with(start));
        let otherwise = if comment { "a comment starts with ;" } else { "\"help\" lists them" };
        if let Some((_, own)) = ELSEWHERE.iter().find(|(other, _)| word.eq_ignore_ascii_case(other)) {
            fail!(at head.span, "no command is called {}; use {own}", quoted(word));
        }
        let hint = did_you_mean(word, commands().chain(customs.values()).map(|command| command.name), otherwise);
        fail!(at head.span, "no command is called {}{hint}", quoted(word));
    };
    Ok(command)
}

/// The reference page, in Markdown.
pub fn reference() -> String {
    let mut page = String::from(
        "# Commands\n\nMade by `flyby reference` from the commands' own declarations. `help COMMAND` shows the same in \
         the console.\nCapitals stand for parameters, and brackets mark what may be left out. Each is a [Scheme](scheme.md) \
         procedure too.\n",
    );
    for library in LIBRARIES.iter() {
        page += &format!("\n## {}\n", library.title);
        if matches!(library.commands[0].action, Action::Edit) {
            page += "\nThese edit the script. They are typed at the console, and so are their examples.\n";
        }
        for command in &library.commands {
            let (usage, description) = (command.usage(), command.description());
            page += &format!("\n### {}\n\n`{usage}`\n\n{description}\n\n```\n{}\n```\n", command.name, command.example);
        }
    }
    page
}
