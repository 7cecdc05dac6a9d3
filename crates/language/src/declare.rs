//! How a command is declared. Parsing, completion, `help` and the reference all derive from this one declaration.

use std::borrow::Cow;

use flyby_animation::{Formula, show_number};
use flyby_base::{Result, Span};
use flyby_film::{Apply, Call, Film, Grip, Step, StepEffect, StepTraits};

use crate::{BlockBody, Interpreter, QueryAnswer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// These stay live: a literal, a symbol or a formula.
    Number,
    Color,
    Date,
    /// A number, colour, date or text.
    Any,
    /// Quoted text, a single word, or a formula.
    Text,
    /// A name that the command gives to something new.
    NewName,
    /// The name of a symbol, old or new.
    Symbol,
    /// The name of an object or an image.
    Thing,
    Body,
    File,
    /// The name of something that the shot draws.
    Drawn,
    /// The name of a command or a library.
    Topic,
    Shot,
    Choice(&'static [&'static str]),
    /// Any value of Scheme's. On a command line it is a word, or Scheme in parentheses.
    Scheme,
    Procedure,
    Braces,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub field: &'static str,
    pub kind: Type,
    pub default: Option<f64>,
}

impl Parameter {
    /// How it appears in a usage line. After the word `at`, the field `at-x` is just `X`.
    pub fn label(&self, word: Option<&str>) -> String {
        let own = word.and_then(|word| self.field.strip_prefix(word)?.strip_prefix('-')).unwrap_or(self.field);
        match self.kind {
            Type::Choice(choices) if choices.len() <= 3 => choices.join("|"),
            Type::Braces => "{…}".into(),
            Type::Body => "BODY".into(),
            Type::Date => "DATE".into(),
            Type::Color => "COLOUR".into(),
            Type::Drawn => "THING".into(),
            Type::NewName if word.is_some() => "NAME".into(),
            Type::Text if word == Some(own) => "TEXT".into(),
            Type::Choice(_) | Type::Thing if word == Some(own) => own.to_uppercase(),
            _ if word == Some(own) => "N".into(),
            _ => own.to_uppercase(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    One,
    Optional,
    Many,
}

/// Parameters that come together: by position, or after a word in any order.
#[derive(Clone, Debug)]
pub struct Clause {
    pub word: Option<&'static str>,
    pub parameters: Vec<Parameter>,
    pub count: Count,
    /// It is one of the options that every thing has.
    pub is_common: bool,
}

impl Clause {
    pub fn new(word: Option<&'static str>, parameters: &[Parameter], count: Count) -> Self {
        Self { word, parameters: parameters.to_vec(), count, is_common: false }
    }

    /// `mark` goes before each word that is written as it stands.
    pub fn usage(&self, mark: &str) -> String {
        let labels = self.parameters.iter().map(|parameter| match parameter.label(self.word) {
            choices if choices.starts_with(char::is_lowercase) => {
                format!("{mark}{}", choices.replace('|', &format!("|{mark}")))
            }
            label => label,
        });
        self.word.map(|word| format!("{mark}{word}")).into_iter().chain(labels).collect::<Vec<_>>().join(" ")
    }
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Answers with values and leaves no trace in the script.
    Query(fn(&mut Interpreter, &Call) -> Result<QueryAnswer>),
    /// Changes the film as the script is read.
    Run(fn(&mut Interpreter, &Call) -> Result<()>),
    /// Joins the layer, and runs at every frame.
    Step(Apply),
    /// Has lines of its own, up to `end`.
    Block(fn(&mut Interpreter, &Call, BlockBody) -> Result<()>),
    /// Defined by a script: calls the procedure that Scheme keeps under this number.
    Custom(usize),
    /// Edits the script, and so belongs at the console. The host that declared it carries it out, by this number.
    Edit(usize),
}

/// What a command belongs to, which is where the console writes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    /// A setting of the whole film.
    Film,
    /// A name for the whole film to use.
    Definition,
    Shot,
    /// A setting of the layer.
    Layer,
    /// The line goes in order, among what the layer draws.
    Drawing,
    NewShot,
    NewLayer,
    /// After all else, since it may name any of it.
    End,
    /// A query is not written at all.
    Nowhere,
}

/// What sets a command apart from others with its kind of action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ability {
    /// It only runs other lines, so it may stand wherever those may.
    RunsLines,
    /// It may run its lines more than once, or with other frames, so none of them has one value to rewrite.
    Repeats,
    /// If its lines only draw, then so does it.
    WrapsSteps,
    /// What it sets holds from its own shot on, or inside a picture, for that picture alone.
    HoldsFromHere,
    /// It makes a control, which a tool keeps beside the film.
    MakesControl,
    /// It tries a value. Its arguments are an [`Adjustment`](crate::Adjustment).
    Adjusts,
    /// Its lengths are factors, so they may be written as percentages.
    TakesPercentages,
    /// It is an edit that can be made while the script has a mistake.
    WorksDespiteMistakes,
}

/// How the console writes a command into the script.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entering {
    /// As it was typed, in its home.
    AsLine,
    /// The entry is written among the other keys of its symbol.
    AsKey,
    /// As it was typed, with a note if it may have been meant to start playback.
    AsPlaybackRange,
    /// The entry is written as plain `time`, `view` and `fov` lines.
    AsView,
    /// The entry is written in a file of its own in this folder, if it defines something new.
    AsFile(&'static str),
    /// The entry is carried out by rewriting the strokes of the cel that it changes.
    IntoCel,
    /// Among the lines of the picture that it goes on with.
    IntoPicture,
}

#[derive(Clone)]
pub struct Command {
    pub name: &'static str,
    pub help: Cow<'static, str>,
    pub example: &'static str,
    pub clauses: Vec<Clause>,
    pub action: Action,
    pub home: Home,
    pub abilities: &'static [Ability],
    pub entering: Entering,
    /// Names what a call sets. A console entry rewrites an earlier line that set the same.
    pub settings: fn(&Call) -> Vec<String>,
    pub traits: StepTraits,
    /// Adds its step to the film.
    pub(crate) add: fn(&mut Interpreter, Step),
    /// Tells how many more words are values even if they are spelt like options, given the arguments so far.
    pub(crate) values_owed: fn(&Film, &Call) -> usize,
}

// Inlined into every declaration, these would add 100 kB to the download.
impl Command {
    #[inline(never)]
    pub fn new(name: &'static str, declare_clauses: fn(&mut Vec<Clause>), action: Action) -> Self {
        let mut clauses = Vec::new();
        declare_clauses(&mut clauses);
        let own = || clauses.iter().filter(|clause| !clause.is_common && clause.count != Count::Many);
        let has = |field| own().flat_map(|clause| &clause.parameters).any(|parameter| parameter.field == field);
        let is_thing = clauses.iter().any(|clause| clause.is_common);
        let traits = StepTraits { is_thing, has_place: has("x"), has_color: has("color"), ..StepTraits::default() };
        Self {
            name,
            help: "".into(),
            example: "",
            clauses,
            action,
            home: if let Action::Query(_) | Action::Edit(_) = action { Home::Nowhere } else { Home::Drawing },
            abilities: &[],
            entering: Entering::AsLine,
            settings: |_| Vec::new(),
            traits,
            add: Interpreter::add,
            values_owed: |_, _| 0,
        }
    }

    /// The first sentence should stand alone: it is the summary in lists.
    #[inline(never)]
    pub fn help(self, help: &'static str) -> Self {
        Self { help: help.into(), ..self }
    }

    /// A script that runs as it stands.
    #[inline(never)]
    pub fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    #[inline(never)]
    pub fn home(self, home: Home) -> Self {
        Self { home, ..self }
    }

    #[inline(never)]
    pub fn sets(self, home: Home, settings: fn(&Call) -> Vec<String>) -> Self {
        Self { home, settings, ..self }
    }

    #[inline(never)]
    pub fn abilities(self, abilities: &'static [Ability]) -> Self {
        Self { abilities, ..self }
    }

    #[inline(never)]
    pub(crate) fn entered(self, entering: Entering) -> Self {
        Self { entering, ..self }
    }

    #[inline(never)]
    pub(crate) fn effect(mut self, effect: StepEffect) -> Self {
        self.traits.effect = effect;
        self
    }

    #[inline(never)]
    pub(crate) fn faces_viewer(mut self) -> Self {
        self.traits.faces_viewer = true;
        self
    }

    #[inline(never)]
    pub(crate) fn has_subject(mut self) -> Self {
        self.traits.has_subject = true;
        self
    }

    #[inline(never)]
    pub(crate) fn plotted(mut self) -> Self {
        self.traits.is_plotted = true;
        self
    }

    pub(crate) fn rises(mut self) -> Self {
        self.traits.rises = true;
        self
    }

    #[inline(never)]
    pub(crate) fn looks_ahead(mut self) -> Self {
        self.traits.looks_ahead = true;
        self
    }

    #[inline(never)]
    pub(crate) fn changes_space(mut self) -> Self {
        self.traits.changes_space = true;
        self
    }

    #[inline(never)]
    pub(crate) fn advice_for_space(mut self, advice: &'static str) -> Self {
        self.traits.advice_for_space = Some(advice);
        self
    }

    #[inline(never)]
    pub(crate) fn sized_by(mut self, fields: &'static [&'static str]) -> Self {
        self.traits.size_fields = fields;
        self
    }

    /// `reason` finishes the sentence "It stays where it is, since…".
    #[inline(never)]
    pub(crate) fn stays(mut self, reason: &'static str) -> Self {
        self.traits.why_it_stays = Some(reason);
        self
    }

    #[inline(never)]
    pub(crate) fn grip(mut self, grip: fn(&Call) -> Grip) -> Self {
        self.traits.grip = Some(grip);
        self
    }

    #[inline(never)]
    pub(crate) fn added_by(self, add: fn(&mut Interpreter, Step)) -> Self {
        Self { add, ..self }
    }

    #[inline(never)]
    pub(crate) fn values_owed(self, values_owed: fn(&Film, &Call) -> usize) -> Self {
        Self { values_owed, ..self }
    }

    /// A step of this command that no script wrote, with these values for its first parameters and defaults for the rest.
    pub(crate) fn step(&self, values: Vec<Formula>, span: &Span) -> Step {
        let Action::Step(apply) = self.action else { unreachable!("{} is no step", self.name) };
        Step {
            traits: self.traits,
            ..Step::new(crate::bind::by_position(self.name, &self.clauses, values, span), apply)
        }
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    /// Whether it changes how the things after it are drawn.
    pub fn sets_pen(&self) -> bool {
        self.traits.effect == StepEffect::SetsPen
    }

    /// Whether it is a step that takes `as NAME`.
    pub fn is_nameable(&self) -> bool {
        self.traits.is_thing
    }

    /// Whether a tool carries it out itself, instead of issuing it to the console.
    pub(crate) fn runs_in_tools(&self) -> bool {
        matches!(self.action, Action::Query(_) | Action::Custom(_)) || self.can(Ability::MakesControl)
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.clauses.iter().flat_map(|clause| &clause.parameters)
    }

    pub fn summary(&self) -> &str {
        self.help.split_inclusive(". ").next().unwrap_or_default().trim_end()
    }

    fn spelt(&self, mark: &str, body: &str) -> String {
        let clause = |clause: &Clause| match clause.count {
            Count::One => format!(" {}", clause.usage(mark)),
            Count::Optional => format!(" [{}]", clause.usage(mark)),
            Count::Many => format!(" [{}…]", clause.usage(mark)),
        };
        let body = if matches!(self.action, Action::Block(_)) { body } else { "" };
        let own: String = self.clauses.iter().filter(|clause| !clause.is_common).map(clause).collect();
        let common = if self.is_nameable() { " [COMMON…]" } else { "" };
        format!("{}{own}{common}{body}", self.name)
    }

    pub fn usage(&self) -> String {
        self.spelt("", " … end")
    }

    pub fn scheme_usage(&self) -> String {
        format!("({})", self.spelt("'", " (lambda () …)"))
    }

    /// The help, followed by what the declaration itself tells.
    pub fn description(&self) -> String {
        let mut text = self.help.to_string();
        let defaults: Vec<String> = self
            .parameters()
            .filter_map(|parameter| Some(format!("{} {}", parameter.field, show_number(parameter.default?, 6))))
            .collect();
        if !defaults.is_empty() {
            text += &format!(" Defaults: {}.", defaults.join(", "));
        }
        if self.is_nameable() {
            let live = self.clauses.iter().filter(|clause| clause.count != Count::Many && !clause.is_common);
            let live = live.flat_map(|clause| &clause.parameters);
            let live = live
                .filter(|parameter| matches!(parameter.kind, Type::Number | Type::Text))
                .map(|parameter| parameter.field);
            text += &format!(
                " With as, its fields are {}; help things lists those and the common options.",
                live.chain(["the common ones"]).collect::<Vec<_>>().join(", ")
            );
        }
        text
    }
}
