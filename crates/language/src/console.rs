//! Runs commands on top of a finished film. The build is shared, and only what the commands change is copied.

use flyby_animation::Value;
use flyby_base::asset::File;
use flyby_base::{Budget, Result, limits};
use flyby_film::{Film, LayerAddress, Pending};
use flyby_scheme::{Reader, Syntax};

use crate::complete::complete;
use crate::scheme::{RandomState, plain_value};
use crate::{
    Ability, BlockBody, Build, Completion, Control, ControlKind, Interpreter, Issued, Purpose, Statement, Token,
    Transcript, Vocabulary,
};

/// A frame's callbacks get this small a share of a script's budget, since playback waits for them.
const CALLBACKS_GET_ONE_IN: u64 = 10;

/// Where in the film commands act.
#[derive(Clone, Default)]
pub struct Position {
    pub playhead: u32,
    pub place: LayerAddress,
    /// What queries see in place of the script's values.
    pub pending: Vec<Pending>,
}

pub struct Console(Interpreter);

impl Console {
    /// A console that knows all that the film's script has defined.
    pub fn new(build: &Build, position: Position, purpose: Purpose) -> Self {
        Self(Interpreter::new(build.film.clone(), build.environment.clone(), position, purpose))
    }

    /// A console for tools, which see the film but have a Scheme of their own.
    pub fn for_tools(build: &Build) -> Self {
        Self(Interpreter::new(build.film.clone(), build.blank_environment(), Position::default(), Purpose::Tool))
    }

    /// Readies it to run again, with a new budget, on a film that may have been edited. Its definitions stay.
    pub fn resume(&mut self, build: &Build, position: Position) {
        self.0 = Interpreter::new(build.film.clone(), self.0.environment.clone(), position, self.0.purpose);
    }

    /// Reads the values of arguments.
    pub fn values(&mut self) -> &mut Interpreter {
        &mut self.0
    }

    pub fn film(&self) -> &Film {
        &self.0.film
    }

    pub fn playhead(&self) -> u32 {
        self.0.position.playhead
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.0.environment.vocabulary
    }

    pub fn controls(&self) -> &[Control] {
        &self.0.environment.controls
    }

    /// Takes what has come of the commands so far.
    pub fn take_transcript(&mut self) -> Transcript {
        std::mem::take(&mut self.0.transcript)
    }

    /// What a statement is as Scheme: a form in parentheses, or a bare value or variable.
    pub fn as_scheme(&self, statement: &Statement) -> Option<Syntax> {
        let machine = self.0.environment.machine.as_ref();
        let variable = |word| machine.and_then(|machine| machine.global(word));
        let is_data = |word| variable(word).zip(machine).is_some_and(|(value, machine)| !machine.is_procedure(value));
        let is_bare = match &statement.head.token {
            Token::List(form) => return Some(form.clone()),
            Token::Word(word) if is_data(word) => true,
            Token::Word(word) if self.vocabulary().named(word).is_some() => false,
            Token::Word(word) => {
                word.starts_with(|c: char| "'`".contains(c) || c.is_ascii_digit()) || variable(word).is_some()
            }
            _ => true,
        };
        let form =
            is_bare.then(|| Reader::new(&statement.span.source, statement.span.start).next_datum().ok())???;
        (form.span.end == statement.span.end).then_some(form)
    }

    fn hinting<T>(&mut self, run: impl FnOnce(&mut Interpreter) -> Result<T>) -> Result<T> {
        run(&mut self.0).map_err(|error| self.0.environment.with_hint(error, &self.0.film))
    }

    /// Runs a statement as a script would.
    pub fn run(&mut self, statement: &Statement) -> Result<()> {
        self.hinting(|interpreter| interpreter.run(statement))
    }

    /// Runs a statement as it was typed. If it is Scheme, its values are printed.
    pub fn enter(&mut self, statement: &Statement) -> Result<()> {
        if let Some(form) = self.as_scheme(statement) {
            return self.hinting(|interpreter| interpreter.run_and_print(&form));
        }
        let command = self.vocabulary().find(&statement.head);
        let runs_here = command.is_ok_and(|command| command.runs_in_tools() || command.can(Ability::Adjusts));
        if self.0.purpose != Purpose::Tool || runs_here {
            return self.run(statement);
        }
        // It may use what an earlier entry is still to define, so even its words are left for the film to read.
        let entry = Issued::Entry { frame: self.playhead(), text: statement.span.text().into() };
        self.0.transcript.issued.push(entry);
        Ok(())
    }

    pub fn run_file(&mut self, file: &File) -> Result<()> {
        self.hinting(|interpreter| interpreter.run_file(file))
    }

    /// Whether Scheme has defined or changed anything that lasts, since this console was made from `build`.
    pub fn has_changed_scheme(&self, build: &Build) -> bool {
        self.0.environment.has_other_scheme_than(&build.environment)
    }

    /// The value of one of Scheme's variables, as `write` gives it.
    pub fn written_value(&self, name: &str) -> Option<String> {
        self.0.environment.written_value(name)
    }

    /// Where Scheme's random numbers have got to, if it has run.
    pub fn random_state(&self) -> Option<RandomState> {
        self.0.environment.machine.as_ref().map(|machine| RandomState::of(machine))
    }

    pub fn set_random_state(&mut self, state: &RandomState) {
        state.restore(self.0.machine());
    }

    /// Calls a control's procedure.
    pub fn call_control(&mut self, kept: usize, value: Option<&Value>) -> Result<()> {
        self.hinting(|interpreter| {
            let procedure = interpreter.machine().kept(kept);
            let values = Vec::from_iter(value.map(|value| plain_value(interpreter.machine(), value)));
            interpreter.call_back(procedure, &values).map(drop)
        })
    }

    /// Builds each live panel anew.
    pub fn rebuild_panels(&mut self) -> Result<()> {
        for index in 0..self.controls().len() {
            if let Control { kind: ControlKind::Panel, procedure: Some(kept), .. } = self.controls()[index] {
                let body = BlockBody::Procedure(self.0.machine().kept(kept));
                let children = self.0.controls_of(body)?;
                self.0.environment.controls[index].children = children;
            }
        }
        Ok(())
    }

    /// Runs the debugging callbacks for the frame under the playhead, and returns each watched label and value.
    pub fn observe(&mut self) -> Result<Vec<(String, String)>> {
        self.0.budget = Budget::of_script(CALLBACKS_GET_ONE_IN);
        self.0.scheme_limit = limits::SCHEME_STEPS / CALLBACKS_GET_ONE_IN;
        self.0.observe(self.playhead())
    }

    /// What may be typed next. `entry` runs from the start of a statement up to the cursor.
    pub fn complete(&mut self, entry: &str) -> Completion {
        complete(&mut self.0, entry)
    }

    /// Every name that Scheme knows, with what it is.
    pub fn scheme_names(&mut self) -> Vec<(String, flyby_scheme::Description)> {
        self.0.entries(&|_| true)
    }
}
