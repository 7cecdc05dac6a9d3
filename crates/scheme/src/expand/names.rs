//! What names mean.
//!
//! Hygiene works by renaming. Each name that a macro writes becomes a fresh alias. Binding an alias binds only that
//! alias; one that nothing binds means what its original meant where the macro was defined.

use std::collections::HashMap;
use std::rc::Rc;

use super::rules::Macro;
use super::special::Special;
use super::{Expander, Variable};
use crate::data::Symbol;
use crate::{Machine, Value};

/// The top level that holds the built-in library.
pub(crate) const SYSTEM: u32 = 0;
/// The top level of scripts and the console.
pub(crate) const USER: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Identifier {
    Symbol(Symbol),
    Alias(u32),
}

#[derive(Clone, Copy)]
pub(crate) enum LexicalScope {
    Top(u32),
    /// An index into the expander's `locals`.
    Local(usize),
}

#[derive(Clone)]
pub(crate) enum Binding {
    Global(u32),
    Local(Variable),
    Macro(Rc<Macro>),
    Special(&'static Special),
}

/// All that lasts from one top-level form to the next.
#[derive(Clone, Default)]
pub(crate) struct Names {
    /// Each global's name, and the top level that defines it.
    pub globals: Vec<(Symbol, u32)>,
    pub tops: Vec<HashMap<Identifier, Binding>>,
    /// The original, its scope, and the symbol at the bottom.
    aliases: Vec<(Identifier, LexicalScope, Symbol)>,
    /// The exports of each library, by its name as written.
    pub(super) libraries: HashMap<String, Rc<[(Symbol, Binding)]>>,
    /// Counts changes to macros and imports, which no global shows.
    pub revision: u64,
}

impl Machine {
    /// What a built-in name means to users. Those that start with `%` are the library's own.
    pub(crate) fn built_in(&self, symbol: Symbol) -> Option<&Binding> {
        self.names.tops[SYSTEM as usize]
            .get(&Identifier::Symbol(symbol))
            .filter(|_| !self.heap.name(symbol).starts_with('%'))
    }

    /// The global that `name` has in a top level, made now if it has none of its own.
    ///
    /// A built-in one is copied, so that a user who redefines `list` does not change what `map` does.
    pub(crate) fn own_global(&mut self, top: u32, name: Identifier, symbol: Symbol) -> u32 {
        let source = match self.names.tops[top as usize].get(&name) {
            Some(&Binding::Global(cell)) if self.names.globals[cell as usize].1 == top => return cell,
            known => known.or(self.built_in(symbol)),
        };
        let value =
            if let Some(&Binding::Global(cell)) = source { self.globals[cell as usize] } else { Value::Undefined };
        let cell = self.globals.len() as u32;
        self.heap.add_lasting(80);
        self.globals.push(value);
        self.names.globals.push((symbol, top));
        self.names.tops[top as usize].insert(name, Binding::Global(cell));
        cell
    }

    pub(crate) fn new_top(&mut self) -> u32 {
        self.heap.add_lasting(64);
        self.names.tops.push(HashMap::new());
        self.names.tops.len() as u32 - 1
    }
}

impl Expander<'_> {
    pub(super) fn symbol(&self, name: Identifier) -> Symbol {
        match name {
            Identifier::Symbol(symbol) => symbol,
            Identifier::Alias(alias) => self.machine.names.aliases[alias as usize].2,
        }
    }

    pub(super) fn spelling(&self, name: Identifier) -> &str {
        self.machine.heap.name(self.symbol(name))
    }

    pub(super) fn alias(&mut self, name: Identifier, scope: LexicalScope) -> Identifier {
        let entry = (name, scope, self.symbol(name));
        self.machine.heap.add_lasting(size_of_val(&entry));
        self.machine.names.aliases.push(entry);
        Identifier::Alias(self.machine.names.aliases.len() as u32 - 1)
    }

    pub(super) fn inner_scope(&mut self, parent: LexicalScope) -> LexicalScope {
        self.locals.push((parent, HashMap::new()));
        LexicalScope::Local(self.locals.len() - 1)
    }

    pub(super) fn bind(&mut self, name: Identifier, scope: LexicalScope, binding: Binding) {
        match scope {
            LexicalScope::Local(index) => self.locals[index].1.insert(name, binding),
            LexicalScope::Top(top) => {
                self.machine.names.revision += 1;
                self.machine.names.tops[top as usize].insert(name, binding)
            }
        };
    }

    /// A name that nothing binds is a global that may be defined later.
    pub(super) fn meaning(&mut self, mut name: Identifier, mut scope: LexicalScope) -> Binding {
        loop {
            self.steps += 1;
            let names = &self.machine.names;
            let (bindings, outer) = match scope {
                LexicalScope::Local(index) => (&self.locals[index].1, Ok(self.locals[index].0)),
                LexicalScope::Top(top) => (&names.tops[top as usize], Err(top)),
            };
            match (bindings.get(&name), outer, name) {
                (Some(binding), ..) => return binding.clone(),
                (None, Ok(outer), _) => scope = outer,
                (None, Err(_), Identifier::Alias(alias)) => (name, scope, _) = names.aliases[alias as usize],
                (None, Err(top), Identifier::Symbol(symbol)) => {
                    return match self.machine.built_in(symbol) {
                        Some(syntax @ (Binding::Macro(_) | Binding::Special(_))) => syntax.clone(),
                        _ => Binding::Global(self.machine.own_global(top, name, symbol)),
                    };
                }
            }
        }
    }

    /// Whether two names mean the same, as a literal of a macro must.
    pub(super) fn same_meaning(&mut self, a: (Identifier, LexicalScope), b: (Identifier, LexicalScope)) -> bool {
        match (self.meaning(a.0, a.1), self.meaning(b.0, b.1)) {
            (Binding::Global(_), Binding::Global(_)) => self.symbol(a.0) == self.symbol(b.0),
            (Binding::Local(a), Binding::Local(b)) => a == b,
            (Binding::Macro(a), Binding::Macro(b)) => Rc::ptr_eq(&a, &b),
            (Binding::Special(a), Binding::Special(b)) => std::ptr::eq(a, b),
            _ => false,
        }
    }

    /// Whether a form is a word such as `else`, with no local meaning of its own.
    pub(super) fn is_word(&mut self, form: &super::Form, word: &str, scope: LexicalScope) -> bool {
        let name = form.name().filter(|&name| self.spelling(name) == word);
        name.is_some_and(|name| !matches!(self.meaning(name, scope), Binding::Local(_)))
    }
}
