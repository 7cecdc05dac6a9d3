//! What comes of running a film's script. It never changes afterwards, so any number of consoles can share it.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::sync::LazyLock;

use flyby_animation::Name;
use flyby_base::asset::{Files, builtin};
use flyby_base::{Cache, Error, Result, Source};
use flyby_film::{Film, Thing};
use flyby_scheme::Machine;

use crate::scheme::Callbacks;
use crate::shared::Shared;
use crate::{Control, Interpreter, Mark, Position, Purpose, Registry, Vocabulary};

/// All that commands can use or define, apart from the film. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Environment {
    pub files: Rc<Files>,
    pub vocabulary: Shared<Vocabulary>,
    /// A film with no Scheme in it never makes a machine.
    pub machine: Option<Shared<Machine>>,
    pub controls: Shared<Vec<Control>>,
    pub callbacks: Shared<Callbacks>,
}

impl Environment {
    pub fn new(registry: Rc<Registry>, files: Rc<Files>) -> Self {
        let vocabulary = Shared::new(Vocabulary::new(registry));
        Self { files, vocabulary, machine: None, controls: Shared::default(), callbacks: Shared::default() }
    }
}

/// What a run takes from outside its script.
#[derive(Clone, Default, PartialEq)]
pub struct Overrides {
    /// Values as they were typed, which win over each `set` of their symbols.
    pub sets: BTreeMap<Name, String>,
    /// Subtitles go into files, and not onto the picture.
    pub hides_subtitles: bool,
    /// The rate that the script ends with, once that is known.
    pub(crate) fps: Option<f64>,
}

#[derive(Clone)]
pub struct Build {
    pub(crate) film: Shared<Film>,
    pub(crate) environment: Environment,
    pub marks: Vec<Mark>,
    /// The symbols that queries have named.
    pub queried: HashSet<Name>,
    pub warnings: Vec<Error>,
    /// Whether callbacks run, if the script says.
    pub debug: Option<bool>,
}

/// One run of a script. Even one that fails may have printed something.
pub struct Run {
    pub build: Result<Build>,
    pub output: String,
    pub scheme_steps: u64,
}

pub fn is_scheme_file(path: &str) -> bool {
    path.to_lowercase().ends_with(".scm")
}

/// A built-in molecule, or an object or a machine of the built-in script.
fn built_in(name: &str) -> Option<&'static Thing> {
    static THINGS: LazyLock<BTreeMap<Name, Thing>> = LazyLock::new(|| {
        let environment = Environment::new(Rc::new(Registry::new(Vec::new())), Rc::new(Files::new(BTreeMap::new())));
        let mut interpreter = Interpreter::new(Shared::default(), environment, Position::default(), Purpose::Script);
        interpreter.run_script(&Source::new("builtin:models", builtin::MODELS)).expect("the built-in script runs");
        std::mem::take(&mut interpreter.film.things)
    });
    if builtin::MOLECULES.iter().any(|own| own.eq_ignore_ascii_case(name)) {
        return crate::library::molecules::built_in(name);
    }
    builtin::OBJECTS.iter().any(|object| name.starts_with(object)).then(|| THINGS.get(name)).flatten()
}

impl Build {
    /// The build of an empty script.
    pub fn empty(registry: Rc<Registry>, files: Rc<Files>) -> Self {
        Self {
            film: Shared::new(Film { built_in, ..Film::default() }),
            environment: Environment::new(registry, files),
            marks: Vec::new(),
            queried: HashSet::new(),
            warnings: Vec::new(),
            debug: None,
        }
    }

    /// Runs the script at the path `entry` from its start, with this build's files and cache.
    pub fn run_again(&self, entry: &str, overrides: &Overrides) -> Run {
        let cache: Cache = self.film.cache.clone();
        let mut film = Film { built_in, cache, hides_subtitles: overrides.hides_subtitles, ..Film::default() };
        film.fps = overrides.fps.unwrap_or(film.fps);
        let mut interpreter =
            Interpreter::new(Shared::new(film), self.blank_environment(), Position::default(), Purpose::Script);
        interpreter.overrides = overrides.clone();
        let result = interpreter.run_film(entry);
        // Seconds were counted at a rate that a later line changed, so they are counted again.
        if interpreter.is_rate_late {
            return self.run_again(entry, &Overrides { fps: Some(interpreter.film.fps), ..overrides.clone() });
        }
        let Interpreter { film, environment, marks, queried, transcript, .. } = interpreter;
        let build = Self { film, environment, marks, queried, warnings: transcript.warnings, debug: transcript.debug };
        let build = match result {
            Ok(()) => Ok(build),
            Err(error) => Err(build.with_hint(error)),
        };
        Run { build, output: transcript.output, scheme_steps: transcript.scheme_steps }
    }

    /// Its files and the built-in commands, without what its script has defined.
    pub(crate) fn blank_environment(&self) -> Environment {
        Environment::new(self.vocabulary().registry.clone(), self.environment.files.clone())
    }

    /// Gives the same build with frames of another size.
    #[must_use]
    pub fn with_size(mut self, width: u32, height: u32) -> Self {
        self.film.width = width;
        self.film.height = height;
        self
    }

    pub fn film(&self) -> &Film {
        &self.film
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.environment.vocabulary
    }

    pub fn controls(&self) -> &[Control] {
        &self.environment.controls
    }

    pub fn has_callbacks(&self) -> bool {
        !self.environment.callbacks.all.is_empty()
    }

    /// The value of one of Scheme's variables, as `write` gives it.
    pub fn written_value(&self, name: &str) -> Option<String> {
        self.environment.written_value(name)
    }

    /// Gives an error better advice, if it comes of mixing the two languages.
    pub fn with_hint(&self, error: Error) -> Error {
        self.environment.with_hint(error, &self.film)
    }
}

impl Interpreter {
    /// Runs a film's first script, and settles all that had to wait for its end.
    fn run_film(&mut self, entry: &str) -> Result<()> {
        let file = self.environment.files.get(entry)?;
        self.run_file(&file)?;
        self.settle_shots()?;
        self.check_overrides()?;
        self.check_acts()?;
        self.check_montage();
        self.sample_all()?;
        self.sample_volumes()
    }
}
