//! Runs statements, building a film and remembering which line did what.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use super::declare::{Action, Command, Home};
use super::parse::{Parser, Statement};
use super::{bind, registry};
use crate::anim::{Formula, Name, Scope, Value, show_number};
use crate::asset::{File, Files, resolve};
use crate::film::{Arguments, Film, Step, Thing};
use crate::source::{Error, Located, Result, Span, fail, limits, quoted};

/// The most that a script may print, in bytes.
const OUTPUT_BYTES: usize = 64 << 20;

/// A layer of a shot. What stands before the first `shot` has none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub shot: Option<usize>,
    pub layer: usize,
}

/// A statement that has run. A `load` comes after the statements of its file, and a block after its own.
pub(crate) struct Mark {
    pub span: Span,
    pub command: &'static Command,
    /// Where the next statement would go.
    pub place: Place,
    pub sets: Vec<String>,
    /// It stands in a block, so one line may have run many times.
    pub nested: bool,
}

/// The inside of a block.
#[derive(Clone, Copy)]
pub(crate) enum Body<'a> {
    Lines(&'a [Statement]),
}

pub(crate) struct Session {
    pub film: Film,
    pub files: Rc<Files>,
    pub playhead: u32,
    /// The layer whose settings queries read first, if not the one being built.
    pub layer: Option<usize>,
    pub output: String,
    pub warnings: Vec<Error>,
    pub marks: Vec<Mark>,
    /// The symbols that queries have named.
    pub queried: HashSet<Name>,
    pub(super) counters: Vec<(Name, f64)>,
    /// The steps of each block that is being collected.
    collecting: Vec<Vec<Arc<Step>>>,
    depth: usize,
    loading: Vec<String>,
    commands_left: u64,
}

impl Session {
    pub fn new(files: Rc<Files>) -> Self {
        Self {
            film: Film::default(),
            files,
            playhead: 0,
            layer: None,
            output: String::new(),
            warnings: Vec::new(),
            marks: Vec::new(),
            queried: HashSet::new(),
            counters: Vec::new(),
            collecting: Vec::new(),
            depth: 0,
            loading: Vec::new(),
            commands_left: limits::COMMANDS,
        }
    }

    /// The file that a parameter names, relative to the script that it stands in.
    pub fn file(&self, name: &Formula) -> Result<Rc<File>> {
        let path = name.word().map_or("", |path| path);
        resolve(&name.span.source.name, path).and_then(|path| self.files.get(&path)).at(&name.span)
    }

    pub fn run_file(&mut self, file: &File) -> Result<()> {
        if self.loading.contains(&file.path) {
            fail!(
                "{} loads itself ({} → {}); remove one of the loads",
                quoted(&file.path),
                self.loading.join(" → "),
                file.path
            );
        }
        if self.loading.len() > limits::LOAD_DEPTH {
            fail!("loads are nested more than {} deep; load some of the files from the first one", limits::LOAD_DEPTH);
        }
        let source = file.source()?;
        self.spend(source.text.len() / 256)?;
        self.loading.push(file.path.clone());
        let mut parser = Parser::new(&source);
        let result = (|| {
            while let Some(statement) = parser.statement()? {
                self.run(&statement)?;
            }
            Ok(())
        })();
        self.loading.pop();
        result
    }

    pub fn run(&mut self, statement: &Statement) -> Result<()> {
        let command = registry::find(&statement.head)?;
        let line = statement.head.span.to(&statement.atoms.last().unwrap_or(&statement.head).span);
        let arguments = bind(command, &statement.atoms, &line, &self.counters)?;
        let sets = (command.sets)(&arguments);
        let answer = self.perform(command, arguments, Body::Lines(&statement.body)).at(&line)?;
        if !answer.is_empty() {
            self.print(&answer).at(&line)?;
        }
        if self.depth == 0 || !sets.is_empty() {
            let (span, nested) = (statement.span.clone(), self.depth > 0);
            self.marks.push(Mark { span, command, place: self.place(), sets, nested });
        }
        Ok(())
    }

    fn perform(&mut self, command: &'static Command, arguments: Arguments, body: Body) -> Result<Vec<Value>> {
        self.spend(1 + arguments.fields.len() / 8)?;
        if self.is_collecting() && !matches!(command.home, Home::Drawing | Home::Definition) {
            fail!("{} cannot stand inside an object; move it after the end", command.name);
        }
        match command.action {
            Action::Query(query) => return query(self, &arguments),
            Action::Run(run) => run(self, &arguments)?,
            Action::Block(run) => run(self, &arguments, body)?,
            Action::Step(apply) => self.add(Step { command: command.name, arguments, body: Vec::new(), apply }),
        }
        Ok(Vec::new())
    }

    /// Counts work against the script's budget.
    pub fn spend(&mut self, commands: usize) -> Result<()> {
        let Some(left) = self.commands_left.checked_sub(commands as u64) else {
            fail!("the script runs more than {} commands; shorten its loops", limits::COMMANDS);
        };
        self.commands_left = left;
        Ok(())
    }

    pub fn place(&self) -> Place {
        let layers = self.film.shots.last().unwrap_or(&self.film.opening).layers.len();
        Place { shot: self.film.shots.len().checked_sub(1), layer: layers - 1 }
    }

    pub fn is_collecting(&self) -> bool {
        !self.collecting.is_empty()
    }

    pub(super) fn run_body(&mut self, body: Body) -> Result<()> {
        if self.depth >= limits::BLOCK_DEPTH {
            fail!("blocks are nested more than {} deep; flatten some of them", limits::BLOCK_DEPTH);
        }
        self.spend(1)?;
        self.depth += 1;
        let result = match body {
            Body::Lines(lines) => lines.iter().try_for_each(|line| self.run(line)),
        };
        self.depth -= 1;
        result
    }

    /// Runs a block for the steps that it draws.
    pub(super) fn collect(&mut self, body: Body) -> Result<Vec<Arc<Step>>> {
        self.collecting.push(Vec::new());
        let result = self.run_body(body);
        let steps = self.collecting.pop().unwrap_or_default();
        result.map(|()| steps)
    }

    /// Adds a step to the open block or the layer.
    pub fn add(&mut self, step: Step) {
        if let Some(name) = step.name() {
            let own = step.arguments.fields.iter().map(|(field, formula)| (*field, formula));
            let mut fields: Vec<(&str, &Formula)> =
                own.filter(|(field, _)| !["as", "name", "value"].contains(field)).collect();
            let thing = step.arguments.word("name").and_then(|name| self.film.things.get(name)).cloned();
            if let Some(Thing::Object(object)) = &thing {
                fields.extend(object.parameters.iter().map(|name| &**name).zip(step.arguments.all("value")));
            }
            let fields = fields.into_iter().map(|(field, formula)| (format!("{name}.{field}").into(), formula.clone()));
            self.film.last_shot().symbols.fields.extend(fields);
        }
        self.collecting.last_mut().unwrap_or(&mut self.film.last_layer().steps).push(Arc::new(step));
    }

    pub fn print(&mut self, values: &[Value]) -> Result<()> {
        self.write(&(values.iter().map(Value::to_string).collect::<Vec<_>>().join(" ") + "\n"))
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        if self.output.len() + text.len() > OUTPUT_BYTES {
            fail!("the script prints more than {} MB; print less", OUTPUT_BYTES >> 20);
        }
        self.output += text;
        Ok(())
    }

    /// Asks something of the film at one of its frames. Settings come from the first layer that can answer.
    pub fn at_frame<T>(&self, frame: u32, ask: impl Fn(&mut Scope) -> Result<T>) -> Result<T> {
        let index = self.film.shot_at(frame);
        let shot = &self.film.shots()[index];
        let building = if index + 1 == self.film.shots().len() { shot.layers.len() - 1 } else { 0 };
        let first = shot.layers.get(self.layer.unwrap_or(building)).unwrap_or(&shot.layers[0]);
        let ask = |layer| ask(&mut shot.scope(layer, frame.into()));
        ask(first).or_else(|error| shot.layers.iter().find_map(|layer| ask(layer).ok()).ok_or(error))
    }

    /// The value of a parameter that is fixed when the script is read: at the start of the shot being built.
    pub fn fixed(&self, formula: &Formula) -> Result<f64> {
        let start = self.film.shots().last().map_or(0, |shot| shot.start);
        self.at_frame(start, |scope| scope.number(formula))
    }

    pub fn whole(&self, formula: &Formula, what: &str, range: RangeInclusive<u32>) -> Result<u32> {
        let number = self.fixed(formula)?;
        // A formula may miss a whole number by a rounding error.
        let whole = number.round();
        if (number - whole).abs() > 1e-9 || !(f64::from(*range.start())..=f64::from(*range.end())).contains(&whole) {
            let (number, least, most) = (show_number(number, 12), range.start(), range.end());
            fail!(at formula.span, "{what} cannot be {number}; use a whole number from {least} to {most}");
        }
        Ok(whole as u32)
    }

    /// Readies a finished session for a console entry, with a new budget.
    pub fn resume(&mut self, playhead: u32, layer: usize) {
        (self.playhead, self.layer, self.commands_left) = (playhead, Some(layer), limits::COMMANDS);
    }
}
