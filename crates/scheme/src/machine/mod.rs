//! The machine: its state, and how a host drives it.
//!
//! `start` a thread, then `run` it with some fuel, as often as it takes. While a thread waits for the answer to a
//! request, the host may start and finish others.

mod call;
mod failure;
mod run;

use flyby_base::{Error, Result, Source, Span};

use super::data::{Heap, HeapObject, Port};
use super::expand::{Binding, Identifier, Names, SPECIALS, SYSTEM, USER};
use super::program::{Op, Program};
use super::{Reader, Syntax, Value, primitives};

const LIBRARY: [(&str, &str); 5] = [
    ("Syntax", include_str!("../library/syntax.scm")),
    ("Control", include_str!("../library/control.scm")),
    ("Lists", include_str!("../library/lists.scm")),
    ("Collections", include_str!("../library/collections.scm")),
    ("3-vectors", include_str!("../library/geometry.scm")),
];

/// Where a call goes on when its callee returns.
#[derive(Clone, Copy, PartialEq)]
pub struct CallFrame {
    next: u32,
    base: u32,
}

/// One computation. A continuation is a copy of it.
#[derive(Clone, Default, PartialEq)]
pub struct Thread {
    id: u64,
    pub stack: Vec<Value>,
    pub frames: Vec<CallFrame>,
    /// The next instruction.
    next: usize,
    /// Where the running procedure's first argument lies in the stack.
    base: usize,
    /// A call with so many arguments is due before the next instruction.
    due: Option<usize>,
}

/// Why `run` came back.
pub enum Pause {
    Done(Value),
    /// The fuel ran out. `run` goes on from here.
    Paused,
    /// The thread waits for `answer`.
    Request {
        index: usize,
        arguments: Vec<Value>,
        span: Option<Span>,
    },
}

#[derive(Clone)]
pub struct Machine {
    pub(crate) heap: Heap,
    pub(crate) program: Program,
    pub(crate) names: Names,
    pub(crate) globals: Vec<Value>,
    /// The names of the host's procedures.
    pub(crate) requests: Vec<&'static str>,
    /// The running thread is last.
    threads: Vec<Thread>,
    started: u64,
    /// The `dynamic-wind`s and the exception handlers that are in force, innermost first.
    pub(crate) winders: Value,
    pub(crate) handlers: Value,
    /// The parameters `current-input-port`, `current-output-port` and `current-error-port`.
    pub(crate) ports: [Value; 3],
    /// A continuation of a waiting thread and its value, on their way out through the host.
    escape: Option<[Value; 2]>,
    /// An error is on its way out that no handler may catch.
    pub(crate) halted: bool,
    pub random: fastrand::Rng,
    /// What has been written to the console and not yet taken.
    pub output: String,
    /// Instructions run since the library was built, and the work that primitives did.
    pub steps: u64,
}

impl Machine {
    /// A machine with the host's procedures, and a library of the host's own that may use them. A name that Scheme
    /// already has stays Scheme's.
    ///
    /// This compiles the whole library. A clone of a new machine is far cheaper.
    pub fn new(requests: Vec<&'static str>, library: (&str, &str)) -> Self {
        let mut machine = Self {
            heap: Heap::default(),
            program: Program { ops: vec![Op::Halt], library_end: usize::MAX, ..Program::default() },
            names: Names::default(),
            globals: Vec::new(),
            requests: requests.clone(),
            threads: Vec::new(),
            started: 0,
            winders: Value::Nil,
            handlers: Value::Nil,
            ports: [Value::Nil; 3],
            escape: None,
            halted: false,
            random: fastrand::Rng::with_seed(0),
            output: String::new(),
            steps: 0,
        };
        machine.names.tops.resize(2, Default::default());
        for (index, name) in requests.into_iter().enumerate() {
            machine.provide(name, Value::Request(index as u32));
        }
        for special in SPECIALS {
            let name = Identifier::Symbol(machine.heap.symbol(special.name()));
            machine.names.tops[SYSTEM as usize].insert(name, Binding::Special(special));
        }
        for (index, primitive) in primitives::ALL.iter().enumerate() {
            machine.provide(primitive.name, Value::Primitive(index as u32));
        }
        for (index, name) in ["current-input-port", "current-output-port", "current-error-port"].into_iter().enumerate()
        {
            let port = machine
                .heap
                .add(HeapObject::Port(Box::new(Port { console: index > 0, ..Port::new(index == 0, false) })));
            machine.ports[index] = machine.heap.add(HeapObject::Parameter(Box::new([port, Value::FALSE])));
            machine.provide(name, machine.ports[index]);
        }
        for (title, text) in LIBRARY.into_iter().chain([library]) {
            machine.load_library(title, text).unwrap_or_else(|error| panic!("the library is unsound: {error:#}"));
        }
        machine.program.library_end = machine.program.ops.len();
        machine.steps = 0;
        machine
    }

    fn provide(&mut self, name: &str, value: Value) {
        let symbol = self.heap.symbol(name);
        let cell = self.own_global(SYSTEM, Identifier::Symbol(symbol), symbol);
        self.globals[cell as usize] = value;
    }

    fn load_library(&mut self, title: &str, text: &str) -> Result<()> {
        let source = Source::new(title, text);
        let mut reader = Reader::new(&source, 0);
        while let Some(syntax) = reader.next_datum()? {
            let procedure = self.compile_syntax(&syntax, SYSTEM)?;
            self.start(procedure, &[]);
            self.run(u64::MAX)?;
        }
        Ok(())
    }

    /// The value of one of the library's own globals.
    fn system(&mut self, name: &str) -> Value {
        let symbol = self.heap.symbol(name);
        let cell = self.own_global(SYSTEM, Identifier::Symbol(symbol), symbol);
        self.globals[cell as usize]
    }

    /// A procedure of no arguments that evaluates a top-level form.
    pub fn compile(&mut self, syntax: &Syntax) -> Result<Value> {
        self.compile_syntax(syntax, USER)
    }

    /// Starts a thread that calls a procedure.
    pub fn start(&mut self, procedure: Value, arguments: &[Value]) {
        self.started += 1;
        let stack = [&[procedure], arguments].concat();
        self.threads.push(Thread { id: self.started, stack, due: Some(arguments.len()), ..Thread::default() });
    }

    /// Runs the newest thread for about `fuel` instructions. It is gone when it is done or has failed.
    pub fn run(&mut self, fuel: u64) -> Result<Pause> {
        let mut thread = self.threads.pop().expect("a thread has been started");
        let given = fuel.min(i64::MAX as u64) as i64;
        let mut left = given;
        let stop = loop {
            match self.execute(&mut thread, &mut left) {
                Err(error) => self.raise(&mut thread, error),
                stop => break stop,
            }
            .inspect_err(|_| self.steps += given.abs_diff(left))?;
        };
        self.steps += given.abs_diff(left);
        if !matches!(stop, Ok(Pause::Done(_))) {
            self.threads.push(thread);
        }
        stop
    }

    /// Gives the newest thread the outcome of its request. An error that nothing handles ends it, and comes back.
    pub fn answer(&mut self, outcome: Result<Value>) -> Result<()> {
        let mut thread = self.threads.pop().expect("a thread is waiting");
        let Some(Value::Exact(count)) = thread.stack.pop() else { unreachable!("a request leaves its count") };
        thread.stack.truncate(thread.stack.len() - count as usize - 1);
        match (outcome, self.escape.take()) {
            (_, Some(jump)) => {
                thread.stack.extend(jump);
                thread.due = Some(1);
                self.halted = false;
            }
            (Ok(value), None) => thread.stack.push(value),
            (Err(error), None) => self.raise(&mut thread, error)?,
        }
        self.threads.push(thread);
        Ok(())
    }

    /// Ends the newest thread with an error that no handler can catch, and returns it with its backtrace.
    pub fn abandon(&mut self, error: Error) -> Error {
        let thread = self.threads.pop().expect("a thread has been started");
        self.give_up(&thread, error)
    }

    /// Keeps a value alive for good, under a number.
    pub fn keep(&mut self, value: Value) -> usize {
        self.heap.add_lasting(size_of::<Value>());
        self.program.constants.push(value);
        self.program.constants.len() - 1
    }

    pub fn kept(&self, index: usize) -> Value {
        self.program.constants[index]
    }

    /// `running` is a thread that is not among `threads` just now.
    fn collect(&mut self, running: &Thread) {
        let stacks = self.threads.iter().chain([running]).flat_map(|thread| &thread.stack);
        let registers = [&self.winders, &self.handlers].into_iter().chain(&self.ports);
        let roots = stacks.chain(registers).chain(&self.globals).chain(&self.program.constants);
        let roots: Vec<Value> = roots.copied().collect();
        self.heap.charge(roots.len());
        self.heap.collect(roots);
    }

    /// Readies the machine to be compared with a later state of its clone.
    pub fn checkpoint(&mut self) {
        self.collect(&Thread::default());
    }

    /// Whether a clone made at the last checkpoint has since defined or changed anything that lasts.
    pub fn differs_in(&self, later: &Machine) -> bool {
        let fresh = |(cell, &value): (usize, &Value)| {
            let (symbol, top) = later.names.globals[cell];
            let copied = matches!(later.built_in(symbol), Some(&Binding::Global(global)) if later.globals[global as usize] == value);
            top == USER && value != Value::Undefined && !copied
        };
        later.names.revision != self.names.revision
            || !later.globals.starts_with(&self.globals)
            || later.globals.iter().enumerate().skip(self.globals.len()).any(fresh)
            || self.heap.differs_in(&later.heap)
    }
}
