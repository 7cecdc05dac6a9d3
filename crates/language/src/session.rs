//! Runs statements, building a film and remembering which line did what.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use flyby_animation::{Formula, Name};
use flyby_base::asset::{File, Files, builtin, resolve};
use flyby_base::{Budget, Cost, Error, Located, Result, Source, Span, fail, limits, quoted};
use flyby_drawing::Sequence;
use flyby_film::{Arguments, Film, Pending, Place, Step, Thing};
use flyby_scheme::Machine;

use super::declare::{Action, Command, Home};
use super::library::machines::Table;
use super::library::simulating::Script;
use super::parse::{Atom, Parser, Statement, Token};
use super::scheme::{Customs, Probes};
use super::{Answer, Control, Issued, bind, registry};

/// A statement that has run. A `load` comes after the statements of its file, and a block after its own.
#[derive(Clone)]
pub struct Mark {
    pub span: Span,
    /// The command's name, or "(" for Scheme.
    pub name: &'static str,
    pub home: Home,
    /// Where the next statement would go.
    pub place: Place,
    pub sets: Vec<String>,
    /// It stands in a block or was called by Scheme, so one line may have run many times.
    pub nested: bool,
}

impl Mark {
    pub(crate) fn new(span: &Span, name: &'static str, home: Home, sets: Vec<String>) -> Self {
        Self { span: span.clone(), name, home, place: Place::default(), sets, nested: false }
    }
}

/// The inside of a block.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    Lines(&'a [Statement]),
    Procedure(flyby_scheme::Value),
}

/// From where a callback's frames count.
#[derive(Clone, Copy)]
pub(crate) enum Counting {
    Shot(usize),
    Film,
}

#[derive(Clone)]
pub struct Session {
    pub film: Film,
    pub files: Rc<Files>,
    pub playhead: u32,
    pub output: String,
    /// The stretches of the output that `inspect` wrote.
    pub trees: Vec<Range<usize>>,
    pub warnings: Vec<Error>,
    pub marks: Vec<Mark>,
    /// The symbols that queries have named.
    pub queried: HashSet<Name>,
    pub machine: Option<Box<Machine>>,
    pub customs: Customs,
    pub probes: Probes,
    /// Something has changed the film since `resume`.
    pub changed: bool,
    /// That change makes sense only after all the rest of the script.
    pub needs_whole_film: bool,
    /// The editing commands that a console entry has called. `None` while a script runs.
    pub edits: Option<Vec<(&'static str, Arguments)>>,
    pub controls: Vec<Control>,
    /// What a tool has asked of the film. `None` in the film's own session.
    pub issued: Option<Vec<Issued>>,
    /// What a tool's queries see in place of the script's values.
    pub pending: Vec<Pending>,

    pub(crate) counters: Vec<(Name, f64)>,
    /// The shot, symbol and value of each `switch` whose shot is still to come.
    pub(crate) switches: Vec<(Formula, Name, Formula)>,
    pub(crate) play: Option<Arguments>,
    /// The sequence whose lines are running, and whether it is classic.
    pub(crate) sequence: Option<(Sequence, bool)>,
    /// The cel of its last pose that hints are about.
    pub(crate) part: usize,
    /// Inside `cel`, where a name belongs to a stroke and makes no symbols.
    pub(crate) in_cel: bool,
    /// The simulation and the machine whose lines are running.
    pub(crate) simulation: Option<Script>,
    pub(crate) table: Option<Table>,
    /// Inside a block that is a shot of its own.
    pub(crate) apart: bool,
    /// Inside `picture`, whose background is its own.
    pub(crate) in_picture: bool,
    /// Inside `within`.
    pub(crate) reopened: bool,
    /// Inside `motion`.
    pub(crate) keys_only: bool,
    /// Inside a callback, which may only look.
    pub(crate) callback: Option<Counting>,
    /// The driven symbols whose procedures are running, with their shots.
    pub(crate) sampling: Vec<(usize, Name)>,
    /// The line that is running.
    pub(crate) running: Span,
    /// The machine's step count at which Scheme is stopped.
    pub(crate) scheme_allowed: u64,
    /// The steps of each block that is being collected.
    pub(crate) collecting: Vec<Vec<Arc<Step>>>,
    depth: usize,
    /// Inside a loop, an object or Scheme.
    pub(crate) nested: bool,
    loading: Vec<String>,
    pub(crate) budget: Budget,
}

pub fn is_scheme_file(path: &str) -> bool {
    path.to_lowercase().ends_with(".scm")
}

fn built_in(name: &str) -> Option<&'static Thing> {
    static THINGS: LazyLock<BTreeMap<Name, Thing>> = LazyLock::new(|| {
        let mut session = Session::new(Rc::new(Files::new(BTreeMap::new())));
        session.film.built_in = |_| None;
        session.run_script(&Source::new("builtin:models", builtin::MODELS)).expect("the built-in script runs");
        session.film.things
    });
    builtin::OBJECTS.iter().any(|object| name.starts_with(object)).then(|| THINGS.get(name)).flatten()
}

impl Session {
    pub fn new(files: Rc<Files>) -> Self {
        Self {
            film: Film { built_in, ..Film::default() },
            files,
            playhead: 0,
            output: String::new(),
            trees: Vec::new(),
            warnings: Vec::new(),
            marks: Vec::new(),
            queried: HashSet::new(),
            machine: None,
            customs: Customs::new(),
            probes: Probes::default(),
            changed: false,
            needs_whole_film: false,
            edits: None,
            controls: Vec::new(),
            issued: None,
            pending: Vec::new(),
            counters: Vec::new(),
            switches: Vec::new(),
            play: None,
            sequence: None,
            part: 0,
            in_cel: false,
            simulation: None,
            table: None,
            apart: false,
            in_picture: false,
            reopened: false,
            keys_only: false,
            callback: None,
            sampling: Vec::new(),
            running: Source::new("", "").span(0..0),
            scheme_allowed: limits::SCHEME_STEPS,
            collecting: Vec::new(),
            depth: 0,
            nested: false,
            loading: Vec::new(),
            budget: Budget::of_script(1),
        }
    }

    /// Runs a film's first script, and settles all that had to wait for its end.
    pub fn run_film(&mut self, file: &File) -> Result<()> {
        self.run_file(file)?;
        self.settle_shots()?;
        self.check_montage();
        self.sample_all()?;
        self.sample_volumes()
    }

    /// Readies a finished session for a console entry or a callback, with a share of a script's budget.
    pub fn resume(&mut self, playhead: u32, place: Place, one_in: u64) {
        (self.playhead, self.film.cursor, self.changed, self.needs_whole_film) = (playhead, place, false, false);
        self.budget = Budget::of_script(one_in);
        self.scheme_allowed = self.scheme_steps() + limits::SCHEME_STEPS / one_in;
        self.trees.clear();
    }

    /// The file that a parameter names, relative to the script that it stands in.
    pub fn file(&self, name: &Formula) -> Result<Rc<File>> {
        let path = name.word().map_or("", |path| path);
        resolve(&name.span.source.name, path).and_then(|path| self.files.get(&path)).at(&name.span)
    }

    pub fn run_file(&mut self, file: &File) -> Result<()> {
        if self.loading.contains(&file.path) {
            let path = self.loading.join(" → ");
            fail!("{} loads itself ({path} → {}); remove one of the loads", quoted(&file.path), file.path);
        }
        if self.loading.len() > limits::LOAD_DEPTH {
            fail!("loads are nested more than {} deep; load some of the files from the first one", limits::LOAD_DEPTH);
        }
        let source = file.source()?;
        self.spend(source.text.len() / 256)?;
        self.loading.push(file.path.clone());
        let result = if is_scheme_file(&file.path) { self.run_scheme_file(&source) } else { self.run_script(&source) };
        self.loading.pop();
        result
    }

    fn run_script(&mut self, source: &Arc<Source>) -> Result<()> {
        let mut parser = Parser::new(source);
        while let Some(statement) = parser.statement(&self.customs)? {
            self.run(&statement)?;
        }
        Ok(())
    }

    /// The command that a statement starts with.
    pub fn find(&self, head: &Atom) -> Result<Cow<'static, Command>> {
        registry::find(head, &self.customs)
    }

    pub fn run(&mut self, statement: &Statement) -> Result<()> {
        self.running = statement.head.span.to(&statement.atoms.last().unwrap_or(&statement.head).span);
        if let Token::List(form) = &statement.head.token {
            return self.run_form(form).map(drop);
        }
        let (command, line) = (self.find(&statement.head)?, self.running.clone());
        match self.issue(&command, &statement.atoms, Body::Lines(&statement.body), &line, &statement.span)? {
            Answer::Nothing => Ok(()),
            answer => self.write(&format!("{answer}\n")).at(&line),
        }
    }

    /// Runs a command whose first line is `line`, and which with its block is `whole`.
    pub(crate) fn issue(
        &mut self,
        command: &Command,
        atoms: &[Atom],
        body: Body,
        line: &Span,
        whole: &Span,
    ) -> Result<Answer> {
        let arguments = bind(command, atoms, line, &self.counters, &self.film)?;
        if self.passes_on(command, body) {
            return self.pass_on(command, atoms, &arguments, body, whole).at(line).map(|()| Answer::Nothing);
        }
        let sets = (command.sets)(&arguments);
        let answer = self.perform(command, arguments, body).at(line)?;
        self.mark(Mark::new(whole, command.name, command.home, sets));
        Ok(answer)
    }

    pub(crate) fn mark(&mut self, mark: Mark) {
        if !self.nested || !mark.sets.is_empty() {
            self.marks.push(Mark { place: self.film.cursor, nested: self.nested, ..mark });
        }
    }

    fn perform(&mut self, command: &Command, arguments: Arguments, body: Body) -> Result<Answer> {
        self.spend(1 + arguments.fields.len() / 8)?;
        match command.action {
            Action::Query(query) => return query(self, &arguments),
            Action::Edit => match self.edits.as_mut().filter(|_| self.callback.is_none()) {
                Some(edits) => edits.push((command.name, arguments)),
                None => fail!("{} edits the script, so it cannot stand in one; type it at the console", command.name),
            },
            Action::Custom(procedure) => self.run_custom(command, procedure, &arguments)?,
            Action::Run(run) => self.admit(command).and_then(|()| run(self, &arguments))?,
            Action::Block(run) => self.admit(command).and_then(|()| run(self, &arguments, body))?,
            Action::Step(apply) => {
                self.admit(command)?;
                self.add(Step { command: command.name, arguments, body: Vec::new(), apply });
            }
        }
        Ok(Answer::Nothing)
    }

    /// Makes sure that a command that changes the film may stand here.
    fn admit(&mut self, command: &Command) -> Result<()> {
        let (name, home) = (command.name, command.home);
        self.change(name)?;
        if self.is_collecting() && !matches!(home, Home::Drawing | Home::Definition) {
            let block = if self.in_cel {
                "a cel"
            } else if self.sequence.is_some() {
                "a sequence"
            } else if self.simulation.is_some() || self.table.is_some() {
                "a simulation or a machine"
            } else {
                "an object"
            };
            fail!("{name} cannot stand inside {block}; move it after the end");
        }
        if self.keys_only && home != Home::Shot && !["load", "repeat"].contains(&name) {
            fail!("a motion file holds only keys and sets; move this {name} elsewhere, or run the file with load");
        }
        if self.apart
            && matches!(home, Home::NewShot | Home::End | Home::Film)
            && !(self.in_picture && name == "background")
        {
            fail!("{name} belongs to the whole film; move it after the end of this block");
        }
        if self.reopened && home == Home::NewShot {
            fail!("a shot cannot start inside within; move it after the end");
        }
        self.needs_whole_film |= matches!(home, Home::NewShot | Home::End);
        Ok(())
    }

    /// Notes that `what` is about to change the film.
    pub(crate) fn change(&mut self, what: &str) -> Result<()> {
        if self.callback.is_some() {
            fail!("{what} changes the film, which a callback or a drive cannot do; move it outside the procedure");
        }
        self.changed = true;
        Ok(())
    }

    /// Counts work that is worth so many commands against the script's budget.
    pub fn spend(&mut self, commands: usize) -> Result<()> {
        let one = Cost { steps: limits::SCRIPT_STEPS / limits::COMMANDS, bytes: 0 };
        if self.budget.spend(one.times(commands), "commands").is_err() {
            fail!("the script does more work than {} commands; shorten its loops", limits::COMMANDS);
        }
        Ok(())
    }

    pub fn is_collecting(&self) -> bool {
        !self.collecting.is_empty()
    }

    /// Runs something one level further in. With `nested`, its lines are not ones that the console may rewrite.
    pub(crate) fn inside<T>(&mut self, nested: bool, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::BLOCK_DEPTH {
            fail!("blocks are nested more than {} deep; flatten some of them", limits::BLOCK_DEPTH);
        }
        let outer = self.nested;
        (self.depth, self.nested) = (self.depth + 1, outer || nested);
        let result = run(self);
        (self.depth, self.nested) = (self.depth - 1, outer);
        result
    }

    /// A procedure gets as many of `arguments` as it takes.
    pub(crate) fn run_body(&mut self, body: Body, arguments: &[Formula], nested: bool) -> Result<()> {
        self.spend(1)?;
        match body {
            Body::Lines(lines) => self.inside(nested, |this| lines.iter().try_for_each(|line| this.run(line))),
            Body::Procedure(procedure) => self.call_body(procedure, arguments),
        }
    }

    /// Runs a block for the steps that it draws.
    pub(crate) fn collect(&mut self, body: Body, arguments: &[Formula]) -> Result<Vec<Arc<Step>>> {
        self.collecting.push(Vec::new());
        let result = self.run_body(body, arguments, true);
        let steps = self.collecting.pop().unwrap_or_default();
        result.map(|()| steps)
    }

    /// Unless it has been said already.
    pub fn warn(&mut self, message: String, span: &Span) {
        if self.warnings.iter().all(|other| other.message() != message) {
            self.warnings.push(Error::new(message).at(span));
        }
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        if self.output.len() + text.len() > limits::OUTPUT_BYTES {
            fail!("the script prints more than {} MB; print less", limits::OUTPUT_BYTES >> 20);
        }
        self.output += text;
        Ok(())
    }
}
