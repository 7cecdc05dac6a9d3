//! A line of a script with its arguments matched to their declarations, and the edits that change those.

use std::rc::Rc;

use flyby_animation::Formula;
use flyby_base::{Result, Span, did_you_mean, fail, quoted};
use flyby_film::{Call, NAME_FIELD, Thing, Word, common_field};
use flyby_language::{
    Ability, Clause, Command, Count, DEPTH, Home, Parameter, Statement, Token, bind, is_scheme_file, quote,
};

use super::Item;
use crate::document::{Splice, SyntaxNode};
use crate::editor::Editor;

/// A statement that runs once where it stands, and so can be rewritten.
pub(crate) struct Line {
    /// It is without the lines of its block.
    pub statement: Statement,
    pub command: Rc<Command>,
    pub call: Call,
    /// The statement itself, or the outermost group, pane or pin around it. Keys and entrances can stand after that.
    pub outer: Span,
    pub owner: usize,
    pub layer: usize,
}

/// Words in quotes with their backslashes as TeX has them. The parser has made a line break of the start of `\nu`.
pub(super) fn quote_tex(words: &str) -> String {
    let inner = words.replace('"', "\\\"").replace('\n', "\\n");
    // A last backslash would take the closing quote with it.
    format!("\"{inner}{}\"", if inner.ends_with('\\') { " " } else { "" })
}

impl Line {
    pub fn span(&self) -> &Span {
        &self.statement.span
    }

    /// A group takes its name without `as`.
    fn name_field(&self) -> &'static str {
        let is_bare = self.command.can(Ability::WrapsSteps) && self.call.get(NAME_FIELD).is_none();
        if is_bare { "name" } else { NAME_FIELD }
    }

    /// The name that the line gives to what it draws.
    pub fn name(&self) -> Option<&flyby_animation::Name> {
        self.call.get(self.name_field()).filter(|_| self.command.is_nameable())?.word()
    }

    /// The declared field that a user means. A flag goes by its word.
    pub fn field(&self, wanted: &str) -> Result<&'static str> {
        let flags = self.command.clauses.iter().filter(|clause| clause.parameters.is_empty());
        let fields = self.command.parameters().map(|parameter| parameter.field);
        let fields: Vec<&'static str> = fields.chain(flags.filter_map(|clause| clause.word)).collect();
        let spelt = |field: &'static str| common_field(field, self.command.traits.has_place);
        let wanted = match wanted {
            "name" | NAME_FIELD if self.command.can(Ability::WrapsSteps) => self.name_field(),
            "colour" => "color",
            _ => wanted,
        };
        let by_word =
            self.command.clauses.iter().find(|clause| clause.word == Some(wanted) && clause.parameters.len() == 1);
        let found = fields.iter().copied().find(|field| *field == wanted || spelt(field) == wanted);
        let Some(field) = found.or(by_word.map(|clause| clause.parameters[0].field)) else {
            let hint =
                did_you_mean(wanted, fields.into_iter().map(spelt), &format!("help {} lists them", self.command.name));
            fail!("{} has no field called {}{hint}", self.command.name, quoted(wanted));
        };
        Ok(field)
    }

    /// Whether a field's text is read with its backslashes as they stand, since it may hold TeX.
    fn holds_tex(&self, field: &str) -> bool {
        field.ends_with("label")
            || (field == "text" && (self.command.name == "math" || self.call.get("styled").is_some()))
    }

    /// Some words in quotes, so that a field reads them back.
    pub fn quoting(&self, field: &str, words: &str) -> String {
        if self.holds_tex(field) { quote_tex(words) } else { quote(words) }
    }

    /// The words that a field has in quotes.
    pub fn words(&self, field: &str) -> Option<String> {
        let formula = self.written(field)?;
        let typed = formula.span.text().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let typed = typed.filter(|_| self.holds_tex(field)).map(|typed| typed.replace("\\\"", "\""));
        typed.or_else(|| formula.word().map(ToString::to_string))
    }

    pub fn is_name(&self, field: &str) -> bool {
        self.command.is_nameable() && field == self.name_field()
    }

    pub fn parameter(&self, field: &str) -> Option<&Parameter> {
        self.command.parameters().find(|parameter| parameter.field == field)
    }

    pub fn clause(&self, field: &str) -> Option<&Clause> {
        let holds = |clause: &&Clause| match clause.parameters[..] {
            [] => clause.word == Some(field),
            _ => clause.parameters.iter().any(|parameter| parameter.field == field),
        };
        self.command.clauses.iter().find(holds)
    }

    /// An argument, if it stands in the text and is no default.
    pub fn written(&self, field: &str) -> Option<&Formula> {
        self.call.get(field).filter(|formula| formula.span.start < formula.span.end)
    }

    /// The values of a clause, or the word of a flag.
    pub fn values_of(&self, clause: &Clause) -> Option<Span> {
        let is_own = |field: &str| match clause.parameters[..] {
            [] => clause.word == Some(field),
            _ => clause.parameters.iter().any(|parameter| parameter.field == field),
        };
        let own =
            self.call.fields.iter().filter(|(field, formula)| is_own(field) && formula.span.start < formula.span.end);
        own.map(|(_, formula)| formula.span.clone()).reduce(|first, last| first.to(&last))
    }

    /// A clause with its word, and the gap before it.
    fn extent_of(&self, clause: &Clause) -> Option<Span> {
        let values = self.values_of(clause)?;
        let words_before = usize::from(clause.word.is_some() && !clause.parameters.is_empty());
        let mut earlier = self.statement.atoms.iter().rev().filter(|atom| atom.span.end <= values.start);
        Some(earlier.nth(words_before).unwrap_or(&self.statement.head).span.after().to(&values))
    }

    /// Where a clause that was left out goes: in the order of the usage, but with the name last.
    fn place_for(&self, clause: &Clause) -> Span {
        let clauses = &self.command.clauses;
        let is_naming = |clause: &Clause| clause.word == Some(NAME_FIELD);
        let following = clauses.iter().skip_while(|other| !std::ptr::eq(*other, clause)).skip(1);
        let naming = clauses.iter().filter(|other| is_naming(other));
        let later = following.chain(naming).filter(|_| !is_naming(clause)).filter_map(|other| self.extent_of(other));
        let start = later.map(|extent| extent.start).min();
        start.map_or(self.call.span.after(), |start| self.call.span.source.span(start..start))
    }

    /// The edits that give some fields these texts. A flag takes any text, and a list all of its values in one.
    pub fn with(&self, values: &[(&'static str, String)]) -> Vec<Splice> {
        let given = |field: &str| values.iter().rfind(|(own, _)| *own == field).map(|(_, text)| text.clone());
        let mut splices = Vec::new();
        let (naming, others): (Vec<_>, Vec<_>) =
            self.command.clauses.iter().partition(|own| own.word == Some(NAME_FIELD));
        for clause in others.into_iter().chain(naming) {
            let texts: Vec<Option<String>> = clause.parameters.iter().map(|parameter| given(parameter.field)).collect();
            let is_flagged = clause.parameters.is_empty() && clause.word.and_then(given).is_some();
            if texts.iter().all(Option::is_none) && !is_flagged {
                continue;
            }
            let listed = texts.iter().flatten().next().filter(|_| clause.count == Count::Many);
            match (self.values_of(clause), listed) {
                (Some(old), Some(list)) => splices.push(Splice::replace(&old, list)),
                (Some(old), None) => {
                    for (parameter, text) in clause.parameters.iter().zip(texts) {
                        splices.extend(text.map(|text| match self.written(parameter.field) {
                            Some(formula) => Splice::replace(&formula.span, &text),
                            None => Splice::replace(&old.after(), &format!(" {text}")),
                        }));
                    }
                }
                (None, _) => {
                    let fill = |(parameter, text): (&Parameter, &Option<String>)| {
                        let is_needed = parameter.field != DEPTH && listed.is_none();
                        // Of a width and a height, the one that is left out is as the other.
                        let other = texts
                            .iter()
                            .flatten()
                            .next()
                            .filter(|_| self.command.traits.size_fields.contains(&parameter.field));
                        let usual = other.cloned().unwrap_or_else(|| parameter.default.unwrap_or(0.0).to_string());
                        text.clone().or(is_needed.then_some(usual))
                    };
                    let words = clause.word.map(String::from).into_iter();
                    let words: Vec<String> =
                        words.chain(clause.parameters.iter().zip(&texts).filter_map(fill)).collect();
                    splices.push(Splice::replace(&self.place_for(clause), &format!(" {}", words.join(" "))));
                }
            }
        }
        splices
    }

    /// The edit that takes out the clause of a field, if that was written.
    pub fn without(&self, field: &str) -> Result<Option<Splice>> {
        match self.clause(field) {
            Some(Clause { count: Count::One, .. }) => {
                fail!("{} needs its {field}; give it another value", self.command.name)
            }
            clause => Ok(clause.and_then(|clause| self.extent_of(clause)).map(|extent| Splice::verbatim(&extent, ""))),
        }
    }

    pub fn naming(&self, name: &str) -> (&'static str, String) {
        (self.name_field(), name.into())
    }
}

impl Editor {
    /// The line that starts at a span. If it cannot be rewritten, the error lies on it and says why.
    pub(crate) fn line_at(&self, span: &Span, owner: usize, layer: usize) -> Result<Line> {
        let tree = (!is_scheme_file(&span.source.name)).then(|| self.document.tree(&span.source)).transpose()?;
        let path = tree.as_ref().map_or(Vec::new(), |tree| tree.path_to(span.start));
        let command_of = |node: &SyntaxNode| self.document.vocabulary().find(&node.statement.head).ok();
        let own = path.last().filter(|node| matches!(node.statement.head.token, Token::Word(_)));
        let Some((node, command)) = own.and_then(|node| Some((node, command_of(node)?))) else {
            fail!(at span, "Scheme made this, so a gesture cannot rewrite it; change it on its line");
        };
        let around = || path[..path.len() - 1].iter().filter_map(|node| Some((node, command_of(node)?)));
        if around().any(|(_, block)| block.can(Ability::Repeats)) {
            fail!(at span, "a loop made this, so it has no value of its own to change; change it on its line");
        }
        if around().any(|(_, block)| block.home == Home::Definition) {
            fail!(at span, "this is part of a definition, which every use of it shares; change it on its line");
        }
        let statement = node.statement.clone();
        let call = bind(&command, &statement.atoms, &statement.first_line(), self.film())?;
        let outer = around().find(|(_, block)| block.home == Home::Drawing).map_or(node, |(block, _)| block);
        Ok(Line { outer: outer.statement.span.clone(), statement, command, call, owner, layer })
    }

    pub(crate) fn line_of(&self, item: &Item) -> Result<Line> {
        self.line_at(item.span(), item.owner, item.layer)
    }

    /// The statement that has made a thing in its layer or group, be that a loop or a form of Scheme.
    pub(super) fn maker_of(&self, item: &Item) -> Result<Span> {
        let span = item.span();
        let tree = (!is_scheme_file(&span.source.name)).then(|| self.document.tree(&span.source)).transpose()?;
        let mut nodes = tree.as_ref().map_or(&[][..], |tree| &tree.nodes);
        while let Some(node) =
            nodes.iter().find(|node| (node.statement.span.start..node.statement.span.end).contains(&span.start))
        {
            let home = self.document.vocabulary().find(&node.statement.head).map(|command| command.home);
            if !matches!(home, Ok(Home::End))
                && !item.within.iter().any(|outer| outer.has_start_of(&node.statement.span))
            {
                return Ok(node.statement.span.clone());
            }
            nodes = &node.children;
        }
        fail!(at span, "Scheme made {}, so no line can be put beside it; move the lines in the script", item.title())
    }

    /// The line of a thing that has the common options.
    pub(crate) fn line_of_thing(&self, item: &Item, wanted: &str) -> Result<Line> {
        let line = self.line_of(item)?;
        if item.body.is_some() || !line.command.is_nameable() {
            let cause = if item.is_sky() { "is part of the sky" } else { "fills its layer" };
            fail!(at line.span(), "{} {cause}, so it cannot be {wanted} by itself", item.title());
        }
        Ok(line)
    }

    /// The line that starts at a span, whichever shot or overlay it is in.
    pub(crate) fn any_line_at(&self, span: &Span) -> Result<Line> {
        let film = self.film();
        let holds =
            |outer: &Span| outer.source.name == span.source.name && (outer.start..outer.end).contains(&span.start);
        let mark = self.document.marks().iter().find(|mark| holds(&mark.span));
        let overlay = mark.and_then(|mark| film.overlays.iter().position(|own| own.span.has_start_of(&mark.span)));
        let place = mark.map(|mark| mark.place).unwrap_or_default();
        match overlay {
            Some(index) => self.line_at(span, film.shots().len() + index, 0),
            None => self.line_at(span, place.shot.unwrap_or(film.shot_at(self.playhead)), place.layer),
        }
    }

    /// The line of a thing, or any other line by its number or its address.
    pub(crate) fn line(&self, word: Word) -> Result<Line> {
        match (self.find_item(word.text), self.line_called(word.text)) {
            (Some(item), Some(span)) if !item.span().has_start_of(&span) => self.any_line_at(&span),
            (None, Some(span)) => self.any_line_at(&span),
            _ => self.line_of(&self.item(word)?),
        }
    }

    /// The same, or the line that plays the sound of this name.
    pub(crate) fn sound_or_line(&self, word: Word) -> Result<Line> {
        let plays = |cue: &&flyby_film::SoundCue| matches!(self.film().things.get(word.text), Some(Thing::Sound(own)) if std::sync::Arc::ptr_eq(own, &cue.recording));
        let sound = self.film().sounds.iter().find(plays).filter(|_| self.find_item(word.text).is_none());
        sound.map_or_else(|| self.line(word), |cue| self.any_line_at(&cue.span))
    }

    /// The lines that a shot or an overlay runs once, with those that stand before the first shot.
    pub(crate) fn lines_of(&self, owner: usize) -> Vec<Line> {
        let shots = self.film().shots().len();
        let mut spans: Vec<Span> = Vec::new();
        if let Some(overlay) = owner.checked_sub(shots) {
            spans.extend(self.document.lines_in(&self.film().overlays[overlay].span));
        }
        let is_own = |mark: &&flyby_language::Mark| owner < shots && mark.place.shot.is_none_or(|shot| shot == owner);
        for mark in self.document.statements().filter(is_own).filter(|mark| mark.home != Home::End) {
            spans.push(mark.span.clone());
            spans.extend(self.document.lines_in(&mark.span).into_iter().filter(|_| mark.home == Home::Drawing));
        }
        let mut seen = std::collections::HashSet::new();
        spans.retain(|span| seen.insert((span.source.name.clone(), span.start)));
        spans.iter().filter_map(|span| self.line_at(span, owner, 0).ok()).collect()
    }
}
