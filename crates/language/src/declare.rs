//! How a command is declared. Parsing, completion, `help` and the reference all derive from this one declaration.

use std::borrow::Cow;

use flyby_animation::show_number;
use flyby_base::Result;
use flyby_film::{Apply, Arguments};

use super::Answer;
use super::session::{Body, Session};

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

pub const fn parameter(field: &'static str, kind: Type) -> Parameter {
    Parameter { field, kind, default: None }
}

pub const fn number(field: &'static str) -> Parameter {
    parameter(field, Type::Number)
}

pub const POINT: [Parameter; 3] = [number("x"), number("y"), number("z")];

pub const SWITCH: Type = Type::Choice(&["on", "off"]);

pub const ALIGN: Parameter = parameter("align", Type::Choice(&["left", "center", "right"]));

pub const BEZIER: [Parameter; 4] = [number("x1"), number("y1"), number("x2"), number("y2")];

impl Parameter {
    pub const fn or(self, default: f64) -> Self {
        Self { default: Some(default), ..self }
    }

    /// How it appears in a usage line. After the word `at`, the field `at-x` is just `X`.
    pub fn label(&self, word: Option<&str>) -> String {
        let own = word.and_then(|word| self.field.strip_prefix(word)?.strip_prefix('-')).unwrap_or(self.field);
        match self.kind {
            Type::Choice(choices) if choices.len() <= 3 => choices.join("|"),
            Type::Braces => "{…}".into(),
            Type::Body => "BODY".into(),
            Type::Date => "DATE".into(),
            Type::Color => "COLOUR".into(),
            Type::NewName if word.is_some() => "NAME".into(),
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
}

impl Clause {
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
    Query(fn(&mut Session, &Arguments) -> Result<Answer>),
    /// Changes the film as the script is read.
    Run(fn(&mut Session, &Arguments) -> Result<()>),
    /// Joins the layer, and runs at every frame.
    Step(Apply),
    /// Has lines of its own, up to `end`.
    Block(fn(&mut Session, &Arguments, Body) -> Result<()>),
    /// Defined by a script: calls the procedure that Scheme keeps under this number.
    Custom(usize),
    /// Edits the script, and so belongs at the console.
    Edit,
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
    /// In order, among what the layer draws.
    Drawing,
    NewShot,
    NewLayer,
    /// After all else, since it may name any of it.
    End,
    /// A query is not written at all.
    Nowhere,
}

#[derive(Clone)]
pub struct Command {
    pub name: &'static str,
    pub help: Cow<'static, str>,
    pub example: &'static str,
    pub clauses: Vec<Clause>,
    pub action: Action,
    pub home: Home,
    /// What it sets. A console entry rewrites an earlier line that set the same.
    pub sets: fn(&Arguments) -> Vec<String>,
}

impl Command {
    pub fn new(name: &'static str, action: Action) -> Self {
        let home = if let Action::Query(_) | Action::Edit = action { Home::Nowhere } else { Home::Drawing };
        Self { name, help: "".into(), example: "", clauses: Vec::new(), action, home, sets: |_| Vec::new() }
    }

    /// The first sentence should stand alone: it is the summary in lists.
    pub fn help(self, help: &'static str) -> Self {
        Self { help: help.into(), ..self }
    }

    /// A script that runs as it stands.
    pub fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    pub fn home(self, home: Home) -> Self {
        Self { home, ..self }
    }

    pub fn sets(self, home: Home, sets: fn(&Arguments) -> Vec<String>) -> Self {
        Self { home, sets, ..self }
    }

    fn clause(mut self, word: Option<&'static str>, parameters: &[Parameter], count: Count) -> Self {
        self.clauses.push(Clause { word, parameters: parameters.to_vec(), count });
        self
    }

    pub fn takes(self, parameters: &[Parameter]) -> Self {
        self.clause(None, parameters, Count::One)
    }

    pub fn may_take(self, parameters: &[Parameter]) -> Self {
        self.clause(None, parameters, Count::Optional)
    }

    pub fn takes_many(self, parameters: &[Parameter]) -> Self {
        self.clause(None, parameters, Count::Many)
    }

    pub fn needs(self, word: &'static str, parameters: &[Parameter]) -> Self {
        self.clause(Some(word), parameters, Count::One)
    }

    pub fn option(self, word: &'static str, parameters: &[Parameter]) -> Self {
        self.clause(Some(word), parameters, Count::Optional)
    }

    /// A word that any number of values follow.
    pub fn list(self, word: &'static str, parameter: Parameter) -> Self {
        self.lists(word, &[parameter])
    }

    /// A word that any number of pairs, or of longer rows, follow.
    pub fn lists(self, word: &'static str, parameters: &[Parameter]) -> Self {
        self.clause(Some(word), parameters, Count::Many)
    }

    /// Lets it take `as NAME`, which makes each of its parameters a symbol `NAME.FIELD`.
    pub fn nameable(self) -> Self {
        self.option("as", &[parameter("as", Type::NewName)])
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
        format!("{}{}{body}", self.name, self.clauses.iter().map(clause).collect::<String>())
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
        let defaults: Vec<String> =
            self.parameters().filter_map(|it| Some(format!("{} {}", it.field, show_number(it.default?, 6)))).collect();
        if !defaults.is_empty() {
            text += &format!(" Defaults: {}.", defaults.join(", "));
        }
        if matches!(self.action, Action::Step(_)) && self.parameters().any(|it| it.field == "as") {
            let live =
                self.clauses.iter().filter(|clause| clause.count != Count::Many).flat_map(|clause| &clause.parameters);
            let live = live.filter(|it| matches!(it.kind, Type::Number | Type::Text)).map(|it| it.field);
            text += &format!(
                " With as, its fields are {}.",
                live.chain(["color", "opacity"]).collect::<Vec<_>>().join(", ")
            );
        }
        text
    }
}
