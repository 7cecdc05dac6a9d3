//! The document: a project's files, their history, and the film that they last made.

mod history;
mod splice;
mod tree;

use std::rc::Rc;

use flyby_base::asset::{Files, Folder};
use flyby_base::{Error, Result, Span};
use flyby_film::{Check, Film};
use flyby_language::{Build, Mark, Overrides, Registry, Vocabulary, is_scheme_file};
pub(crate) use history::{FileSet, History, Version, changes};
pub use splice::Edit;
pub(crate) use splice::{Anchor, Splice, line_break};
pub(crate) use tree::{SyntaxNode, SyntaxTree};

pub(crate) struct Document {
    pub files: Rc<Files>,
    /// The path of the first script.
    pub entry: String,
    pub history: History,
    pub result: RunResult,
    /// The size of frames, if that has been set from outside the script.
    size: Option<(u32, u32)>,
    pub overrides: Overrides,
    trees: tree::Trees,
    /// The instructions that Scheme has run for this project, wherever that was.
    pub scheme_steps: u64,
}

/// What has come of running the text. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct RunResult {
    /// The last run that had no error.
    pub build: Rc<Build>,
    pub warnings: Rc<Vec<Error>>,
    /// What is wrong with the text as it now stands.
    pub error: Option<Error>,
    /// What the script printed when it last ran.
    pub output: Rc<str>,
}

impl Document {
    /// A document whose text has not run yet, and which has no history.
    pub fn new(folder: impl Folder + 'static, entry: &str, registry: Rc<Registry>) -> Self {
        let files = Rc::new(Files::new(folder));
        let build = Rc::new(Build::empty(registry, files.clone()));
        Self {
            files,
            entry: entry.into(),
            history: History::default(),
            result: RunResult { build, warnings: Rc::default(), error: None, output: "".into() },
            size: None,
            overrides: Overrides::default(),
            trees: tree::Trees::default(),
            scheme_steps: 0,
        }
    }

    pub fn build(&self) -> &Rc<Build> {
        &self.result.build
    }

    pub fn film(&self) -> &Film {
        self.build().film()
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.build().vocabulary()
    }

    pub fn marks(&self) -> &[Mark] {
        &self.build().marks
    }

    /// The statements that stand on their own in scripts of commands, in the order that they finished.
    pub fn statements(&self) -> impl DoubleEndedIterator<Item = &Mark> {
        self.marks().iter().filter(|mark| !mark.nested && !is_scheme_file(&mark.span.source.name))
    }

    /// Whether a call stands in a script of commands as a statement of its own.
    pub fn is_own_line(&self, line: &Span) -> bool {
        self.statements().any(|mark| !mark.is_scheme() && mark.span.has_start_of(line))
    }

    /// The end of the first script.
    pub fn end(&self) -> Result<Anchor> {
        Ok(Anchor::End(self.files.get(&self.entry)?.source()?.span(0..0)))
    }

    /// Runs the text, and starts a check of its film. The last good film stays until the new one is adopted.
    pub fn run(&mut self) -> Result<(Build, Check)> {
        let run = self.build().run_again(&self.entry, &self.overrides);
        self.result.output = run.output.into();
        self.scheme_steps += run.scheme_steps;
        let build = match self.size {
            Some((width, height)) => run.build?.with_size(width, height),
            None => run.build?,
        };
        let check = Check::new(build.film(), &build.queried).map_err(|error| build.with_hint(error))?;
        Ok((build, check))
    }

    pub fn set_size(&mut self, width: u32, height: u32) {
        if self.size.replace((width, height)) != Some((width, height)) {
            self.result.build = Rc::new(Build::clone(self.build()).with_size(width, height));
        }
    }

    /// The files as they stand.
    pub fn snapshot(&self) -> FileSet {
        self.files.open.borrow().clone()
    }

    /// Makes the files as they stand a step of the history. With `merge`, they replace the last step.
    pub fn remember(&mut self, merge: bool) {
        self.history.record(self.snapshot(), merge);
    }

    /// Puts back the files of the present step of the history.
    pub fn recall(&mut self) {
        self.files
            .open
            .replace(self.history.present().map(|version| FileSet::clone(&version.files)).unwrap_or_default());
    }
}
