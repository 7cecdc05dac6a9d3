//! Bytecode. All of it lies in one row, so that a place in the code is one number.

use std::rc::Rc;

use flyby_base::Span;

use super::Value;
use super::data::Symbol;

/// Instructions of a stack machine. A call's frame holds the procedure, its arguments, and then its other variables.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    /// Ends the thread. It is the first instruction, and every thread returns to it.
    Halt,
    Constant(u32),
    Integer(i32),
    Local(u32),
    Captured(u32),
    Global(u32),
    /// Moves a local variable into a cell.
    MakeCell(u32),
    /// With the variable's name, in case it has no value yet.
    ReadCell(Symbol),
    /// Takes a cell, and the value under it.
    WriteCell,
    SetGlobal(u32),
    DefineGlobal(u32),
    /// Takes the values that this lambda captures.
    Closure(u32),
    /// Jumps only go forwards, by so many instructions.
    Jump(u32),
    JumpUnless(u32),
    Pop,
    /// Drops so many values from under the top one.
    Slide(u32),
    Call(u32),
    /// A `Return` always follows, for the callees that do not replace the frame.
    TailCall(u32),
    Return,
}

#[derive(Clone)]
pub(crate) struct Lambda {
    pub entry: u32,
    pub required: usize,
    pub has_rest: bool,
    pub captures: usize,
    /// A user's tail call to it keeps its frame, so that an error inside the library can still name the user's line.
    pub keeps_caller: bool,
    pub about: Rc<About>,
}

/// What `describe` and messages tell of a procedure.
pub(crate) struct About {
    pub name: Option<Symbol>,
    /// The last of them takes the rest, if any does.
    pub parameters: Vec<Symbol>,
    pub help: String,
    pub span: Span,
}

/// An instruction of a user's that may fail.
#[derive(Clone)]
pub(crate) struct CallSite {
    pub at: u32,
    pub span: Span,
    /// The procedure that it stands in.
    pub within: Option<Symbol>,
}

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub ops: Vec<Op>,
    pub lambdas: Vec<Lambda>,
    /// The values that code mentions, and those that the host keeps.
    pub constants: Vec<Value>,
    /// The sites are in order of `at`.
    pub sites: Vec<CallSite>,
    /// Instructions below this are the built-in library's.
    pub library_end: usize,
}

impl Program {
    /// The site of the instruction before `next`.
    pub fn site(&self, next: usize) -> Option<&CallSite> {
        let index = self.sites.binary_search_by_key(&next, |site| site.at as usize + 1).ok()?;
        Some(&self.sites[index])
    }
}
