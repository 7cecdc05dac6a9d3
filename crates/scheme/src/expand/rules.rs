//! `syntax-rules`: matching patterns, and filling in templates.

use std::collections::HashMap;
use std::rc::Rc;

use flyby_base::{Result, Span, fail};

use super::form::Items;
use super::{Binding, Expander, Form, FormKind, Identifier, LexicalScope};
use crate::{PrintStyle, Value};

pub(crate) struct Macro {
    literals: Vec<Identifier>,
    ellipsis: Option<Identifier>,
    rules: Vec<[Form; 2]>,
    scope: LexicalScope,
    /// Each pattern, without its keyword.
    pub usages: Vec<String>,
    pub span: Span,
}

#[derive(Clone)]
enum PatternMatch {
    One(Form),
    /// How many ellipses deep it is, and each repeat.
    Many(usize, Rc<[PatternMatch]>),
}

type Matches = HashMap<Identifier, PatternMatch>;

/// One use of a macro.
struct Use<'a> {
    transformer: &'a Macro,
    scope: LexicalScope,
    span: &'a Span,
    aliases: HashMap<Identifier, Identifier>,
}

impl Expander<'_> {
    pub(super) fn transformer(&mut self, form: &Form, scope: LexicalScope) -> Result<Binding> {
        if let Some(keyword @ (Binding::Macro(_) | Binding::Special(_))) =
            form.name().map(|name| self.meaning(name, scope))
        {
            return Ok(keyword);
        }
        let (form, special) = self.head(form, scope)?;
        let Some(special) = special.filter(|special| special.name() == "syntax-rules") else {
            fail!(at form.span, "a macro is made with syntax-rules; write (syntax-rules () (PATTERN TEMPLATE) …)");
        };
        let parts = form.items().map_or(&[][..], |items| &items[1..]);
        let ellipsis = parts.first().and_then(Form::name);
        let parsed = parts[usize::from(ellipsis.is_some())..].split_first().and_then(|(literals, rules)| {
            let rule = |rule: &Form| {
                <&[Form; 2]>::try_from(rule.items()?).ok().filter(|parts| !parts[0].dotted().0.is_empty()).cloned()
            };
            literals
                .items()?
                .iter()
                .map(Form::name)
                .collect::<Option<_>>()
                .zip(rules.iter().map(rule).collect::<Option<Vec<_>>>())
        });
        let (literals, rules) = parsed.ok_or_else(|| special.misused(&form))?;

        // Its strings and other constants must outlive this form.
        let whole = self.value_of(&form)?;
        self.machine.keep(whole);
        self.machine.heap.add_lasting(self.steps * size_of::<Form>());
        let mut usages = Vec::new();
        for [pattern, _] in &rules {
            let pattern = self.value_of(pattern)?;
            let rest = self.machine.prepend(&[Value::Nil], self.machine.pair(pattern)?[1]);
            usages.push(self.machine.shortened(rest, PrintStyle::Simple, 120)[3..].replace("...", "…"));
        }
        Ok(Binding::Macro(Rc::new(Macro { literals, ellipsis, rules, scope, usages, span: form.span })))
    }

    pub(super) fn transform(&mut self, transformer: &Macro, form: &Form, scope: LexicalScope) -> Result<Form> {
        let mut usage = Use { transformer, scope, span: &form.span, aliases: HashMap::new() };
        let (items, tail) = form.dotted();
        for [pattern, template] in &transformer.rules {
            let mut matches = Matches::new();
            let (patterns, rest) = pattern.dotted();
            if self.match_items(&usage, (&patterns[1..], rest), (&items[1..], tail), &mut matches)? {
                return self.fill(&mut usage, template, &matches, false);
            }
        }
        let keyword = items[0].name().map_or("", |name| self.spelling(name));
        let usages: Vec<String> = transformer.usages.iter().take(3).map(|usage| format!("({keyword}{usage}")).collect();
        fail!(at form.span, "this {keyword} has the wrong shape; write {}", usages.join(" or "))
    }

    fn is_ellipsis(&self, transformer: &Macro, form: &Form) -> bool {
        let name = form.name().filter(|name| !transformer.literals.contains(name));
        name.is_some_and(|name| transformer.ellipsis.map_or(self.spelling(name) == "...", |own| own == name))
    }

    fn match_form(&mut self, usage: &Use, pattern: &Form, form: &Form, matches: &mut Matches) -> Result<bool> {
        self.spend(1, usage.span)?;
        Ok(match (&pattern.shape, &form.shape) {
            (FormKind::Name(literal), _) if usage.transformer.literals.contains(literal) => form
                .name()
                .is_some_and(|name| self.same_meaning((name, usage.scope), (*literal, usage.transformer.scope))),
            (FormKind::Name(name), _) => {
                matches.extend((self.spelling(*name) != "_").then(|| (*name, PatternMatch::One(form.clone()))));
                true
            }
            (FormKind::List(_), _) => self.match_items(usage, pattern.dotted(), form.dotted(), matches)?,
            (FormKind::Vector(pattern), FormKind::Vector(form)) => {
                self.match_items(usage, (&pattern.items, None), (&form.items, None), matches)?
            }
            (FormKind::Constant(a), FormKind::Constant(b)) => self.machine.heap.equal(*a, *b),
            _ => false,
        })
    }

    fn match_items(
        &mut self,
        usage: &Use,
        (patterns, rest): (&[Form], Option<&Form>),
        (items, tail): (&[Form], Option<&Form>),
        matches: &mut Matches,
    ) -> Result<bool> {
        let ellipsis = patterns.iter().skip(1).position(|pattern| self.is_ellipsis(usage.transformer, pattern));
        let (before, after) = ellipsis.map_or((patterns, &[][..]), |at| (&patterns[..at], &patterns[at + 2..]));
        let Some(spare) = items.len().checked_sub(before.len() + after.len()) else { return Ok(false) };
        let (repeats, left) = if ellipsis.is_some() { (spare, 0) } else { (0, spare) };
        if rest.is_none() && (left > 0 || tail.is_some()) {
            return Ok(false);
        }
        self.spend(items.len() / 4, usage.span)?;
        for (pattern, item) in before.iter().zip(items).chain(after.iter().zip(&items[before.len() + repeats..])) {
            if !self.match_form(usage, pattern, item, matches)? {
                return Ok(false);
            }
        }
        if let Some(at) = ellipsis {
            let mut each = vec![Matches::new(); repeats];
            for (item, matches) in items[at..].iter().zip(&mut each) {
                if !self.match_form(usage, &patterns[at], item, matches)? {
                    return Ok(false);
                }
            }
            let mut names = Vec::new();
            self.names_in(usage, &patterns[at], 1, &mut names)?;
            for (name, depth) in names {
                matches.insert(
                    name,
                    PatternMatch::Many(depth, each.iter_mut().filter_map(|bound| bound.remove(&name)).collect()),
                );
            }
        }
        let Some(rest) = rest else { return Ok(true) };
        let remainder = Form::list(items[items.len() - left..].to_vec(), tail.cloned(), usage.span)?;
        self.match_form(usage, rest, &remainder, matches)
    }

    /// Gives each item of a list, with how many ellipses follow it.
    fn repeats<'f>(&self, transformer: &Macro, list: &'f Items) -> Vec<(&'f Form, usize)> {
        let mut found: Vec<(&Form, usize)> = Vec::new();
        for item in &list.items {
            match found.last_mut() {
                Some((_, count)) if self.is_ellipsis(transformer, item) => *count += 1,
                _ => found.push((item, 0)),
            }
        }
        found
    }

    /// Adds the names that could be pattern variables, each with how many ellipses it is under.
    fn names_in(&mut self, usage: &Use, form: &Form, depth: usize, names: &mut Vec<(Identifier, usize)>) -> Result<()> {
        self.spend(1, usage.span)?;
        let variable = |name: &Identifier| !usage.transformer.literals.contains(name) && self.spelling(*name) != "_";
        names.extend(form.name().filter(variable).map(|name| (name, depth)));
        let Some(list) = form.inside() else { return Ok(()) };
        let tail = list.tail.iter().map(|tail| (tail, 0));
        let mut parts = self.repeats(usage.transformer, list).into_iter().chain(tail);
        parts.try_for_each(|(item, count)| self.names_in(usage, item, depth + count, names))
    }

    /// With `escaped`, an ellipsis is just a name.
    fn fill(&mut self, usage: &mut Use, template: &Form, matches: &Matches, escaped: bool) -> Result<Form> {
        self.spend(1, usage.span)?;
        let shape = match &template.shape {
            FormKind::Name(name) => match matches.get(name) {
                Some(PatternMatch::One(form)) => return Ok(form.clone()),
                Some(_) => {
                    fail!(at template.span, "{} matches several forms; follow it with ...", self.spelling(*name))
                }
                None => FormKind::Name(
                    *usage.aliases.entry(*name).or_insert_with(|| self.alias(*name, usage.transformer.scope)),
                ),
            },
            FormKind::Constant(value) => FormKind::Constant(*value),
            FormKind::List(list) | FormKind::Vector(list) => {
                let parts = match &list.items[..] {
                    _ if escaped => list.items.iter().map(|item| (item, 0)).collect(),
                    [escape, inner] if self.is_ellipsis(usage.transformer, escape) => {
                        return self.fill(usage, inner, matches, true);
                    }
                    _ => self.repeats(usage.transformer, list),
                };
                let mut items = Vec::new();
                for (item, count) in parts {
                    match count {
                        0 => items.push(self.fill(usage, item, matches, escaped)?),
                        _ => self.fill_repeated(usage, item, count, matches, &mut items)?,
                    }
                }
                let tail = list.tail.as_ref().map(|tail| self.fill(usage, tail, matches, escaped)).transpose()?;
                self.spend(tail.as_ref().map_or(0, |tail| tail.dotted().0.len()), usage.span)?;
                let is_list = matches!(template.shape, FormKind::List(_));
                return if is_list { Form::list(items, tail, usage.span) } else { Form::vector(items, usage.span) };
            }
        };
        Ok(Form { shape, span: usage.span.clone() })
    }

    fn fill_repeated(
        &mut self,
        usage: &mut Use,
        template: &Form,
        count: usize,
        matches: &Matches,
        out: &mut Vec<Form>,
    ) -> Result<()> {
        if count == 0 {
            out.push(self.fill(usage, template, matches, false)?);
            return Ok(());
        }
        let mut names = Vec::new();
        self.names_in(usage, template, 0, &mut names)?;
        let repeated = |&(name, under): &(Identifier, usize)| match matches.get(&name)? {
            PatternMatch::Many(depth, each) => Some((name, under, *depth, each.clone())),
            PatternMatch::One(_) => None,
        };
        let mut drivers: Vec<_> = names.iter().filter_map(repeated).collect();
        // A variable that an inner ellipsis uses up is left to it, unless a deeper one runs beside it there.
        let outer: Vec<usize> =
            drivers.iter().filter(|(_, under, depth, _)| depth > under).map(|driver| driver.1).collect();
        drivers.retain(|(_, under, ..)| outer.contains(under));
        let Some(length) = drivers.iter().map(|(.., each)| each.len()).min() else {
            fail!(at template.span, "nothing here matches several forms; remove the ... after it");
        };
        let mut inner = matches.clone();
        self.spend(inner.len(), usage.span)?;
        for index in 0..length {
            inner.extend(drivers.iter().map(|(name, .., each)| (*name, each[index].clone())));
            self.deeper(usage.span, |this| this.fill_repeated(usage, template, count - 1, &inner, out))?;
        }
        Ok(())
    }
}
