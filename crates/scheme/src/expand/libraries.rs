//! `define-library`, `import` and `cond-expand`.
//!
//! Every built-in name is visible everywhere, so importing a standard library matters only if it renames something.

use flyby_base::{Result, fail};

use super::{Binding, CoreExpression, Expander, Form, Identifier, LexicalScope, SYSTEM};
use crate::PrintStyle;
use crate::data::Symbol;

pub(crate) const FEATURES: [&str; 7] = ["r7rs", "flyby", "ieee-float", "full-unicode", "srfi-1", "srfi-9", "srfi-69"];

const STANDARD: [&str; 17] = [
    "(scheme base)",
    "(scheme case-lambda)",
    "(scheme char)",
    "(scheme cxr)",
    "(scheme eval)",
    "(scheme inexact)",
    "(scheme lazy)",
    "(scheme load)",
    "(scheme read)",
    "(scheme repl)",
    "(scheme write)",
    "(scheme r5rs)",
    "(srfi 1)",
    "(srfi 8)",
    "(srfi 9)",
    "(srfi 69)",
    "(flyby)",
];

impl Expander<'_> {
    /// The word that a list starts with, and the rest of it.
    fn clause<'f>(&self, form: &'f Form) -> (String, &'f [Form]) {
        match form.items() {
            Some([head, rest @ ..]) => (head.name().map_or("", |name| self.spelling(name)).into(), rest),
            _ => (String::new(), &[]),
        }
    }

    fn written(&mut self, form: &Form) -> Result<String> {
        self.value_of(form).map(|value| self.machine.shortened(value, PrintStyle::Simple, 1000))
    }

    fn symbol_of(&self, form: &Form) -> Result<Symbol> {
        self.variable_name(form).map(|name| self.symbol(name))
    }

    /// The body of the first clause of a `cond-expand` whose requirement holds.
    pub(super) fn chosen_by_features<'f>(&mut self, clauses: &'f [Form]) -> Result<&'f [Form]> {
        for clause in clauses {
            let Some([requirement, body @ ..]) = clause.items() else {
                fail!(at clause.span, "a clause of cond-expand is written (FEATURE BODY …)");
            };
            if self.holds(requirement)? {
                return Ok(body);
            }
        }
        Ok(&[])
    }

    fn holds(&mut self, requirement: &Form) -> Result<bool> {
        self.spend(1, &requirement.span)?;
        if let Some(name) = requirement.name() {
            return Ok(self.spelling(name) == "else" || FEATURES.contains(&self.spelling(name)));
        }
        let (word, parts) = self.clause(requirement);
        if let ("library", [name]) = (word.as_str(), parts) {
            let name = self.written(name)?;
            return Ok(STANDARD.contains(&name.as_str()) || self.machine.names.libraries.contains_key(&name));
        }
        let held = parts.iter().map(|part| self.holds(part)).collect::<Result<Vec<_>>>()?;
        match (word.as_str(), &held[..]) {
            ("and", _) => Ok(!held.contains(&false)),
            ("or", _) => Ok(held.contains(&true)),
            ("not", [only]) => Ok(!only),
            _ => fail!(at requirement.span, "a requirement is a feature's name, or a use of and, or, not or library"),
        }
    }

    pub(super) fn import(&mut self, sets: &[Form], scope: LexicalScope) -> Result<()> {
        for set in sets {
            for (symbol, binding) in self.import_set(set)? {
                let built_in = self.machine.built_in(symbol);
                let visible = match (&binding, built_in) {
                    (Binding::Global(cell), Some(Binding::Global(own))) => cell == own,
                    (Binding::Macro(transformer), Some(Binding::Macro(own))) => std::rc::Rc::ptr_eq(transformer, own),
                    (Binding::Special(special), Some(Binding::Special(own))) => std::ptr::eq(*special, *own),
                    _ => false,
                };
                if visible {
                    continue;
                }
                // A renamed built-in is copied too, so that `set!` cannot reach the library.
                let binding = match (binding, scope) {
                    (Binding::Global(cell), LexicalScope::Top(top))
                        if self.machine.names.globals[cell as usize].1 == SYSTEM =>
                    {
                        let own = self.machine.own_global(top, Identifier::Symbol(symbol), symbol);
                        self.machine.globals[own as usize] = self.machine.globals[cell as usize];
                        Binding::Global(own)
                    }
                    (binding, _) => binding,
                };
                self.bind(Identifier::Symbol(symbol), scope, binding);
            }
        }
        Ok(())
    }

    fn import_set(&mut self, set: &Form) -> Result<Vec<(Symbol, Binding)>> {
        let (word, parts) = self.clause(set);
        let (inner, names) = match parts.split_first() {
            Some(parts) if ["only", "except", "prefix", "rename"].contains(&word.as_str()) => parts,
            _ => return self.exports(set),
        };
        let mut bindings = self.import_set(inner)?;
        self.spend(bindings.len() * (1 + names.len() / 16), &set.span)?;
        if let ("prefix", [prefix]) = (word.as_str(), names) {
            let prefix = self.spelling(self.variable_name(prefix)?).to_owned();
            let heap = &mut self.machine.heap;
            bindings
                .iter_mut()
                .for_each(|(symbol, _)| *symbol = heap.symbol(&format!("{prefix}{}", heap.name(*symbol))));
            return Ok(bindings);
        }
        let mut chosen = Vec::new();
        for name in names {
            let (from, to) = self.renaming(name.items().filter(|_| word == "rename"), name)?;
            let Some(index) = bindings.iter().position(|(symbol, _)| *symbol == from) else {
                fail!(at name.span, "that library does not export {}", self.machine.heap.name(from));
            };
            chosen.push((to, bindings.swap_remove(index).1));
        }
        Ok(match word.as_str() {
            "only" => chosen,
            "except" => bindings,
            _ => [bindings, chosen].concat(),
        })
    }

    /// The old and the new name of `pair`, or else `plain` for both.
    fn renaming(&self, pair: Option<&[Form]>, plain: &Form) -> Result<(Symbol, Symbol)> {
        match pair {
            Some([from, to]) => Ok((self.symbol_of(from)?, self.symbol_of(to)?)),
            _ => self.symbol_of(plain).map(|symbol| (symbol, symbol)),
        }
    }

    fn exports(&mut self, library: &Form) -> Result<Vec<(Symbol, Binding)>> {
        let name = self.written(library)?;
        if let Some(exports) = self.machine.names.libraries.get(&name) {
            return Ok(exports.to_vec());
        }
        if !STANDARD.contains(&name.as_str()) {
            fail!(at library.span, "there is no library {name}; remove it, or load the file that defines it first");
        }
        let machine = &*self.machine;
        let symbols = machine.names.tops[SYSTEM as usize].keys().map(|&name| self.symbol(name));
        Ok(symbols.filter_map(|symbol| Some((symbol, machine.built_in(symbol)?.clone()))).collect())
    }

    /// Registers a library, and returns its body.
    pub(super) fn library(&mut self, name: &Form, declarations: &[Form]) -> Result<CoreExpression> {
        let scope = LexicalScope::Top(self.machine.new_top());
        let mut exported = Vec::new();
        let mut body = Vec::new();
        let mut pending: Vec<&Form> = declarations.iter().rev().collect();
        while let Some(declaration) = pending.pop() {
            let (word, parts) = self.clause(declaration);
            match word.as_str() {
                "export" => exported.extend(parts),
                "import" => self.import(parts, scope)?,
                "begin" => body.extend_from_slice(parts),
                "cond-expand" => pending.extend(self.chosen_by_features(parts)?.iter().rev()),
                _ => fail!(at declaration.span, "a library holds export, import, begin and cond-expand"),
            }
        }
        let body = self.body(&body, scope, &name.span)?;
        let mut exports = Vec::new();
        for export in exported {
            let (inside, outside) = self.renaming(export.items().and_then(|items| items.get(1..)), export)?;
            exports.push((outside, self.meaning(Identifier::Symbol(inside), scope)));
        }
        let name = self.written(name)?;
        self.machine.names.revision += 1;
        self.machine.names.libraries.insert(name, exports.into());
        Ok(body)
    }
}
