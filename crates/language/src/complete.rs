//! What may be typed next on a line.

use flyby_animation::{CLOCKS, FUNCTIONS};
use flyby_base::{Ordered, Source};
use flyby_picture::Color;

use super::declare::{Command, Count, Type};
use super::parse::{Lexeme, Parser, Token, quote};
use crate::Interpreter;

#[derive(Debug, Default)]
pub struct Completion {
    /// The end of the line that a choice replaces.
    pub typed: String,
    pub choices: Vec<Candidate>,
    /// Of the command on this line, once it is known.
    pub usage: Option<String>,
}

#[derive(Debug)]
pub struct Candidate {
    pub text: String,
    pub detail: String,
}

fn choices<S: ToString>(texts: impl IntoIterator<Item = S>, detail: &str) -> Vec<Candidate> {
    texts.into_iter().map(|text| Candidate { text: text.to_string(), detail: detail.into() }).collect()
}

fn command_choices(interpreter: &Interpreter) -> Vec<Candidate> {
    let vocabulary = &interpreter.environment.vocabulary;
    vocabulary
        .customs
        .values()
        .chain(vocabulary.registry.commands())
        .map(|command| Candidate { text: command.name.into(), detail: command.summary().into() })
        .collect()
}

/// The names at the heads of the lists that are still open, outermost first. `None` inside a string or a comment.
fn open_lists(text: &str) -> Option<Vec<&str>> {
    let mut heads = Vec::new();
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '(' | '[' => heads.extend(text[at + 1..].split(|c: char| c.is_whitespace() || "()[]".contains(c)).next()),
            ')' | ']' => drop(heads.pop()),
            '\\' => drop(characters.next()),
            ';' => drop(characters.find(|(_, c)| *c == '\n')?),
            '"' => loop {
                match characters.next()?.1 {
                    '\\' => drop(characters.next()),
                    '"' => break,
                    _ => {}
                }
            },
            _ => {}
        }
    }
    Some(heads)
}

fn complete_scheme(interpreter: &mut Interpreter, before: &str, typed: &str) -> Completion {
    let Some(heads) = open_lists(before) else { return Completion::default() };
    let head = heads.into_iter().rfind(|head| !head.is_empty()).unwrap_or_default();
    let usage = interpreter.entries(&|name| name == head).pop().map(|(_, entry)| entry.usage);
    let mut found = match (before.ends_with('\''), interpreter.environment.vocabulary.named(head)) {
        // A quoted word is one of the command's own, or a name that it takes.
        (true, Some(command)) => {
            let words = choices(command.clauses.iter().filter_map(|clause| clause.word), "option");
            command.parameters().flat_map(|parameter| for_type(interpreter, parameter.kind)).chain(words).collect()
        }
        (true, None) => for_type(interpreter, Type::Any),
        _ if typed.is_empty() => Vec::new(),
        _ => scheme_choices(interpreter, typed),
    };
    let mut seen = std::collections::HashSet::new();
    found.retain(|choice| choice.text.starts_with(typed) && seen.insert(choice.text.clone()));
    Completion { typed: typed.into(), choices: found, usage }
}

fn scheme_choices(interpreter: &mut Interpreter, typed: &str) -> Vec<Candidate> {
    let entries = interpreter.entries(&|name| name.starts_with(typed)).into_iter();
    entries
        .map(|(text, entry)| Candidate { text, detail: if entry.help.is_empty() { entry.usage } else { entry.help } })
        .collect()
}

/// `entry` runs up to the cursor, from the start of a statement.
pub(crate) fn complete(interpreter: &mut Interpreter, entry: &str) -> Completion {
    let typed = entry.rsplit(|c: char| c.is_whitespace() || "()'`,".contains(c)).next().unwrap_or_default();
    let before = &entry[..entry.len() - typed.len()];
    let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
    let continued = open_lists(&before[..before.len() - line.len()]).is_some_and(|open| !open.is_empty());
    if continued || line.trim_start().starts_with('(') {
        return complete_scheme(interpreter, before, typed);
    }
    let before = line;
    let source = Source::new("", before);
    let mut parser = Parser::new(&source);
    let mut atoms = Vec::new();
    let stopped = loop {
        match parser.atom() {
            Ok(Some(atom)) => atoms.push(atom),
            Ok(None) => break None,
            Err(error) => break Some(error),
        }
    };
    let in_comment = before[atoms.last().map_or(0, |atom| atom.span.end)..].contains(';') || before.starts_with('#');
    let command = atoms.first().and_then(|head| interpreter.environment.vocabulary.find(head).ok());
    let command = command.as_deref();
    let takes_scheme = command.is_some_and(|command| {
        command.parameters().any(|parameter| matches!(parameter.kind, Type::Scheme | Type::Procedure))
    });
    if takes_scheme && stopped.is_some() {
        return complete_scheme(interpreter, before, typed);
    }

    let mut found = match (command, &stopped) {
        _ if in_comment => Vec::new(),
        (None, None) if atoms.is_empty() => command_choices(interpreter),
        (Some(command), None) if takes_scheme && atoms.len() == command.parameters().count() && !typed.is_empty() => {
            scheme_choices(interpreter, typed).into_iter().chain(for_type(interpreter, Type::Shot)).collect()
        }
        (Some(command), None) => for_command(interpreter, command, &atoms[1..]),
        (Some(_), Some(_)) if before.ends_with('(') => {
            choices(FUNCTIONS.iter().map(|function| function.name), "function")
        }
        (Some(_), Some(error)) if error.is_unfinished() => for_type(interpreter, Type::Number),
        _ => Vec::new(),
    };
    let lower = typed.trim_start_matches('"').to_lowercase();
    found.retain(|choice| choice.text.trim_start_matches('"').to_lowercase().starts_with(&lower));
    Completion { typed: typed.into(), choices: found, usage: command.map(Command::usage) }
}

fn for_command(interpreter: &Interpreter, command: &Command, atoms: &[Lexeme]) -> Vec<Candidate> {
    // The clause that is being filled, and how far.
    let mut positional = command.clauses.iter().filter(|clause| clause.word.is_none());
    let mut clause = positional.next();
    let mut filled = 0;
    for atom in atoms {
        let owed = clause.is_some_and(|clause| filled > 0 || clause.word.is_some() || clause.count == Count::One);
        if let Some(option) = command.introduced_by(atom).filter(|_| !owed) {
            // A flag, such as bold, is whole with its word.
            clause = Some(option).filter(|option| !option.parameters.is_empty());
            filled = 0;
            continue;
        }
        filled += 1;
        if let Some(full) =
            clause.filter(|clause| clause.parameters.get(filled).is_none_or(|next| next.field == crate::DEPTH))
        {
            filled = 0;
            clause = match full.count {
                Count::Many => clause,
                _ => positional.next().filter(|_| full.word.is_none()),
            };
        }
    }

    let mut found = clause.map_or(Vec::new(), |clause| for_type(interpreter, clause.parameters[filled].kind));
    if clause.is_none_or(|clause| filled == 0 && clause.word.is_none() && clause.count != Count::One) {
        let given = |word| atoms.iter().any(|atom| matches!(&atom.token, Token::Word(_)) && atom.is(word));
        let options =
            command.clauses.iter().filter_map(|clause| Some((clause.word.filter(|word| !given(word))?, clause)));
        found.splice(0..0, options.map(|(word, clause)| Candidate { text: word.into(), detail: clause.usage("") }));
    }
    found
}

fn for_type(interpreter: &Interpreter, kind: Type) -> Vec<Candidate> {
    let shot = &interpreter.film.shots()[interpreter.film.shot_at(interpreter.position.playhead)];
    let symbols = |more: &[&str]| {
        let own = shot.symbols.names().chain(shot.layers.iter().flat_map(|layer| layer.settings.keys()));
        let names: std::collections::BTreeSet<&str> = own.map(|name| &**name).chain(more.iter().copied()).collect();
        choices(names, "symbol")
    };
    match kind {
        Type::Number | Type::Date | Type::Any => symbols(&CLOCKS),
        Type::Symbol => symbols(&["fov", "time", "background"]),
        Type::Color => {
            let mut names: Vec<&str> = Color::names().collect();
            names.order();
            choices(names, "colour").into_iter().chain(symbols(&[])).collect()
        }
        Type::Thing => choices(interpreter.film.thing_names(), ""),
        Type::Drawn => choices(interpreter.film.drawn_names(shot), "thing"),
        Type::Body => choices(interpreter.film.bodies.all().map(|body| &body.name), "body"),
        Type::File => choices(interpreter.environment.files.paths().iter().map(|path| quote(path)), "file"),
        Type::Topic => command_choices(interpreter),
        Type::Shot => choices(interpreter.film.shots.iter().map(|shot| &shot.name), "shot"),
        Type::Choice(words) => choices(words, ""),
        Type::Text | Type::NewName | Type::Braces | Type::Scheme | Type::Procedure => Vec::new(),
    }
}
