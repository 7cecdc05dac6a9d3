//! Gives things names, and carries a new name to every line that speaks of the old one.

use std::collections::HashSet;

use flyby_animation::{Formula, Name};
use flyby_base::{Result, Span, fail, quoted};
use flyby_film::Shot;
use flyby_language::Type;

use super::Line;
use crate::document::Splice;
use crate::editor::Editor;

/// A text is named by no more than this many of its first words.
const WORDS_IN_NAME: usize = 2;

/// Whether a word is a thing's name, or that of one of its fields or members.
pub(super) fn is_about(word: &str, name: &str) -> bool {
    word.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The first words of a text, as a name that reads as no number.
pub(super) fn name_from(text: &str, most_words: usize) -> Option<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.take(most_words).collect::<Vec<_>>().join("-").chars().take(32).collect();
    name.starts_with(char::is_alphabetic).then(|| name.trim_end_matches('-').to_owned())
}

/// The first of a name and its numbered forms that is free.
pub(super) fn numbered(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = name.rsplit_once('-').filter(|(_, number)| number.len() < 3 && number.parse::<u8>().is_ok());
    let stem = numbered.map_or(name, |(stem, _)| stem);
    let mut forms = [name.to_owned()].into_iter().chain((2..u32::MAX).map(|count| format!("{stem}-{count}")));
    forms.find(|form| !is_taken(form)).unwrap_or_default()
}

impl Line {
    /// Each word of the line that is a thing's name, or a symbol under it, from the start of that name to its end.
    pub(super) fn mentions_of(&self, name: &str) -> Vec<Span> {
        let mut found = Vec::new();
        for (field, formula) in &self.call.fields {
            let kind = self.parameter(field).map(|parameter| parameter.kind);
            let is_word = match (kind, formula.word()) {
                (Some(Type::Drawn), Some(word)) => is_about(word, name),
                (Some(Type::Symbol), Some(word)) => is_about(word, name) && **word != *name,
                _ => false,
            };
            if is_word {
                found.extend(start_of(&formula.span, name));
            }
            fields_in(formula, name, &mut found);
        }
        found
    }
}

fn start_of(word: &Span, name: &str) -> Option<Span> {
    let start = word.start + word.text().find(name)?;
    Some(word.source.span(start..start + name.len()))
}

fn fields_in(formula: &Formula, name: &str, found: &mut Vec<Span>) {
    match &formula.expression {
        flyby_animation::Expression::Symbol(symbol) if is_about(symbol, name) && **symbol != *name => {
            found.extend(start_of(&formula.span, name));
        }
        flyby_animation::Expression::Call(_, arguments) => arguments.iter().for_each(|own| fields_in(own, name, found)),
        _ => {}
    }
}

impl Editor {
    /// The names that mean something in a shot or an overlay.
    pub(super) fn taken_names(&self, owner: usize) -> HashSet<String> {
        let shot: &Shot = self.shot_or_overlay(owner);
        let symbols = shot.symbols.names().map(|symbol| symbol.split('.').next().unwrap_or_default());
        let drawn = self.film().drawn_names(shot).into_iter().map(|name| &**name);
        let has_sky = shot.layers.iter().any(flyby_film::Layer::has_space);
        let bodies = self.film().bodies.all().filter(|_| has_sky).map(|body| &*body.name);
        let reserved = ["frame", "view", "orbit", "camera", "layer"];
        symbols.chain(drawn).chain(bodies).chain(reserved).map(String::from).collect()
    }

    pub(super) fn free_name(&self, owner: usize, wanted: &str) -> String {
        let taken = self.taken_names(owner);
        numbered(wanted, |name| taken.contains(name))
    }

    pub(crate) fn free_shot_name(&self, wanted: &str) -> String {
        numbered(wanted, |name| self.film().shot_index(name).is_ok())
    }

    /// A name for what a line draws: that of its subject, its first words, or else its command's.
    pub(super) fn name_for(&self, line: &Line) -> Name {
        let first = line.call.fields.first().and_then(|(_, formula)| formula.word());
        if let Some(subject) = first.filter(|_| line.command.traits.has_subject) {
            let namesakes = self.items(line.owner).iter().filter(|item| item.step.name() == Some(subject)).count();
            if namesakes == 1 && name_from(subject, usize::MAX).is_some_and(|plain| plain == **subject) {
                return subject.clone();
            }
        }
        let is_worded = line.command.traits.has_subject || line.command.traits.faces_viewer;
        let own = first.filter(|_| is_worded).and_then(|text| name_from(&text.to_lowercase(), WORDS_IN_NAME));
        self.free_name(line.owner, own.as_deref().unwrap_or(line.command.name)).into()
    }

    /// The lines that can speak of what a line draws. What stands before the first shot is in all of them.
    pub(super) fn lines_beside(&self, line: &Line) -> Vec<Line> {
        let is_shared = !self.film().shots.is_empty()
            && self.document.statements().any(|mark| mark.span.has_start_of(&line.outer) && mark.place.shot.is_none());
        let owners = if is_shared { 0..self.film().shots.len() } else { line.owner..line.owner + 1 };
        let mut lines: Vec<Line> = owners.flat_map(|owner| self.lines_of(owner)).collect();
        let mut seen = HashSet::new();
        lines.retain(|line| seen.insert((line.span().source.name.clone(), line.span().start)));
        lines
    }

    /// The edits that give a thing a name, with all that speaks of it by the one that it had.
    pub(crate) fn renaming(&self, line: &Line, new: &str) -> Result<Vec<Splice>> {
        if name_from(new, usize::MAX).is_none_or(|plain| plain != new.replace('_', "-")) {
            fail!("{} cannot name a thing; start with a letter, and join words with hyphens", quoted(new));
        }
        let old = self.items(line.owner).into_iter().find(|item| item.span().has_start_of(line.span()));
        let old = old.and_then(|item| item.step.name().cloned());
        if old.as_deref() != Some(new) && self.taken_names(line.owner).contains(new) {
            fail!("{} names something else here; choose another name", quoted(new));
        }
        let mut splices = line.with(&[line.naming(new)]);
        for other in old.iter().flat_map(|_| self.lines_beside(line)) {
            let mentions = other.mentions_of(old.as_deref().unwrap_or_default());
            splices.extend(mentions.iter().map(|span| Splice::replace(span, new)));
        }
        Ok(splices)
    }
}
