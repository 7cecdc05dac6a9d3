//! `into` at the console: its lines are run on the cel, and the strokes that they change are rewritten.

use std::collections::BTreeMap;

use flyby_animation::{Formula, Name};
use flyby_base::asset::{FileVersion, resolve};
use flyby_base::{Ordered, Result, Span};
use flyby_drawing::{Cel, Stroke};
use flyby_film::Thing;
use flyby_language::library::cels::{BucketCommand, CelCommand, IntoCommand};
use flyby_language::library::files::LoadCommand;
use flyby_language::library::pictures::PaintCommand;
use flyby_language::library::pointers::ArrowCommand;
use flyby_language::library::strokes::{CircleCommand, StrokeCommand};
use flyby_language::library::{spelling, thing_setting};
use flyby_language::{Parser, Statement, Token, quote};

use crate::Reply;
use crate::document::{Anchor, Splice};
use crate::editor::Editor;

/// Adds lines at the end of a block.
pub(crate) fn append(block: &Statement, lines: &str) -> Splice {
    Splice::insert(
        &block.body.last().map_or(Anchor::After(block.first_line(), "  "), |last| Anchor::After(last.span.clone(), "")),
        lines,
        false,
    )
}

/// The line of a stroke whose points alone have changed, with the spelling of all else kept.
fn with_points(line: &Statement, old: &Stroke, new: &Stroke, decimals: usize) -> Option<String> {
    let numbers =
        line.atoms.iter().take_while(|atom| matches!(&atom.token, Token::Word(word) if word.parse::<f64>().is_ok()));
    let rest = |stroke: &Stroke| stroke.points.iter().map(|point| (point.z, point.w)).collect::<Vec<_>>();
    let is_same = Stroke { points: Vec::new(), written: None, ..old.clone() }
        == Stroke { points: Vec::new(), written: None, ..new.clone() };
    (line.is::<StrokeCommand>()
        && is_same
        && rest(old) == rest(new)
        && numbers.clone().count() == 2 * new.points.len())
    .then_some(())?;

    let values = |stroke: &Stroke| stroke.points.iter().flat_map(|point| [point.x, point.y]).collect::<Vec<_>>();
    let spelt: BTreeMap<u64, &str> =
        values(old).into_iter().map(f64::to_bits).zip(numbers.clone().map(|number| number.span.text())).collect();
    let source = &line.span.source.text;
    let mut text = String::new();
    let mut done = line.span.start;
    for ((atom, value), before) in numbers.zip(values(new)).zip(values(old)) {
        let known = if value == before { Some(atom.span.text()) } else { spelt.get(&value.to_bits()).copied() };
        text += &(source[done..atom.span.start].to_owned()
            + &known.map_or_else(|| spelling::number(value, decimals), String::from));
        done = atom.span.end;
    }
    Some(text + &source[done..line.span.end])
}

/// The edits that make a block of plain strokes and buckets, which draws `old`, draw `new`.
fn rewritten(block: &Statement, old: &Cel, new: &Cel) -> Option<Vec<Splice>> {
    let (buckets, strokes): (Vec<&Statement>, Vec<&Statement>) =
        block.body.iter().partition(|line| line.is::<BucketCommand>());
    let is_plain = block.is::<CelCommand>()
        && strokes
            .iter()
            .all(|line| line.is::<StrokeCommand>() || line.is::<CircleCommand>() || line.is::<ArrowCommand>());
    (is_plain && strokes.len() == old.strokes.len() && buckets.len() == old.buckets.len()).then_some(())?;

    let decimals = spelling::decimals(new);
    let mut splices = Vec::new();
    let kept: BTreeMap<usize, &Stroke> =
        new.strokes.iter().filter_map(|stroke| Some((stroke.written?, stroke))).collect();
    for (index, (line, before)) in strokes.iter().zip(&old.strokes).enumerate() {
        match kept.get(&index) {
            None => splices.push(Splice::remove(&line.span)),
            Some(&after) if *after == (Stroke { written: after.written, ..before.clone() }) => {}
            Some(after) => {
                let text =
                    with_points(line, before, after, decimals).unwrap_or_else(|| spelling::stroke(after, decimals));
                splices.push(Splice::replace(&line.span, &text));
            }
        }
    }
    for (index, line) in
        buckets.iter().enumerate().filter(|(index, _)| new.buckets.get(*index) != old.buckets.get(*index))
    {
        splices.push(new.buckets.get(index).map_or_else(
            || Splice::remove(&line.span),
            |kept| Splice::replace(&line.span, &spelling::bucket(kept, decimals)),
        ));
    }
    let mut added = Vec::new();
    for stroke in &new.strokes {
        match stroke.written {
            None => added.push(spelling::stroke(stroke, decimals)),
            Some(index) if !added.is_empty() => {
                let above = Anchor::Above(strokes[index].span.clone());
                splices.insert(0, Splice::insert(&above, &std::mem::take(&mut added).join("\n"), false));
            }
            Some(_) => {}
        }
    }
    added.extend(new.buckets.iter().skip(buckets.len()).map(|kept| spelling::bucket(kept, decimals)));
    if !added.is_empty() {
        // The last line may be one that goes, so these stand before the end instead.
        let end = block.span.source.span(block.span.end - "end".len()..block.span.end);
        splices.push(Splice::insert(&Anchor::Above(end), &format!("  {}", added.join("\n  ")), false));
    }
    Some(merged(splices))
}

/// Many edits of one script as one, since each would copy it whole.
fn merged(mut splices: Vec<Splice>) -> Vec<Splice> {
    splices.order_by_key(|splice| splice.span.start);
    if splices.len() < 5 { splices } else { vec![Splice::joined(&splices)] }
}

impl Editor {
    /// The statement that last defined a thing, if it stands on its own in a script of commands.
    pub(crate) fn definition(&self, name: &Name) -> Result<Option<Statement>> {
        let setting = thing_setting(name);
        let mark = self.document.marks().iter().rfind(|mark| mark.sets.contains(&setting)).filter(|mark| !mark.nested);
        mark.map_or(Ok(None), |mark| Parser::reread(&mark.span, self.document.vocabulary()))
    }

    /// Puts a definition in a file of its own in a folder, and loads that.
    pub(crate) fn define_in_file(
        &mut self,
        folder: &str,
        name: &str,
        text: &str,
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<()> {
        let safe = |part: &str| {
            part.chars()
                .take(60)
                .map(|c| if c.is_alphanumeric() { c } else { '-' })
                .flat_map(char::to_lowercase)
                .collect::<String>()
        };
        let stem = name.split('/').filter(|part| !part.is_empty()).take(8).map(safe).collect::<Vec<_>>().join("/");
        let anchor = self.anchor_among_definitions()?;
        let load = Splice::insert(&anchor, "", false);
        let mut paths =
            (1..).map(
                |count| {
                    if count == 1 { format!("{folder}/{stem}.fly") } else { format!("{folder}/{stem}-{count}.fly") }
                },
            );
        let beside = |path: &str| resolve(&load.span.source.name, path);
        let path = paths
            .find(|path| !beside(path).is_ok_and(|path| self.document.files.get(&path).is_ok()))
            .unwrap_or_default();
        let file = self.document.files.put(&beside(&path)?, &b""[..])?.source()?;
        let splices = [
            Splice::insert(&Anchor::End(file.span(0..0)), text, false),
            Splice::insert(&anchor, &format!("load {}", quote(&path)), false),
        ];
        self.apply(&splices, typed, reply)
    }

    pub(crate) fn edit_cel(&mut self, entry: &Statement, args: &IntoCommand, reply: &mut Reply) -> Result<()> {
        let name = args.name.text;
        let typed = &entry.span;
        let mut console = self.console();
        console.run(entry)?;
        let new = console.film().cel(&args.name)?;
        let Ok(old) = self.film().cel(&args.name) else {
            return self.define_in_file("cels", name, &spelling::definition(name, &new.source), typed, reply);
        };
        // A cel that is computed keeps its recipe, and the entry's lines join that.
        let lines = entry.body.iter().map(|line| line.span.text()).collect::<Vec<_>>().join("\n");
        let block = self.definition(name)?;
        let sets_pen =
            |line: &Statement| self.document.vocabulary().find(&line.head).is_ok_and(|command| command.sets_pen());
        let has_state = |block: &Statement| block.body.iter().any(sets_pen);
        let mut splices = match block.as_ref().map(|block| (rewritten(block, &old.source, &new.source), block)) {
            Some((Some(splices), _)) => splices,
            Some((None, block)) if !block.body.is_empty() && !has_state(block) => vec![append(block, &lines)],
            Some((None, block)) => vec![Splice::insert(&Anchor::After(block.span.clone(), ""), typed.text(), false)],
            None => vec![Splice::insert(&self.document.end()?, typed.text(), true)],
        };
        splices.extend(self.renumbered(name, &new.source));
        self.apply(&splices, typed, reply)
    }

    /// `paint` at the console: its lines join the picture's own.
    pub(crate) fn paint(&mut self, entry: &Statement, args: &PaintCommand, reply: &mut Reply) -> Result<()> {
        self.film().picture(&args.name)?;
        let lines = entry.body.iter().map(|line| line.span.text()).collect::<Vec<_>>().join("\n");
        let splice = match self.definition(args.name.text)? {
            Some(block) => append(&block, &lines),
            None => Splice::insert(&self.document.end()?, entry.span.text(), true),
        };
        self.apply(&[splice], &entry.span, reply)
    }

    /// Keeps each pair and flip on its stroke when others are erased, and drops those of erased strokes.
    fn renumbered(&self, cel: &Name, new: &Cel) -> Vec<Splice> {
        let mut lines = BTreeMap::new();
        let sequences = self
            .film()
            .things
            .values()
            .filter_map(|thing| if let Thing::Sequence(sequence) = thing { Some(sequence) } else { None });
        for (hint, names) in sequences.flat_map(|sequence| sequence.all_hints()) {
            for side in (0..2).filter(|&side| names[side].and_then(Formula::word) == Some(cel)) {
                let written =
                    hint.strokes[side].as_ref().filter(|(stroke, number)| number.text().parse() == Ok(stroke + 1));
                let Some((stroke, number)) = written else { continue };
                let now = new.strokes.iter().position(|own| own.written == Some(*stroke));
                let line = lines.entry((&hint.line.source.name, hint.line.start));
                line.or_insert_with(|| (&hint.line, BTreeMap::new())).1.insert(side, (number, now));
            }
        }
        let splices = lines.into_values().flat_map(|(line, numbers)| {
            let each = numbers.values().map(|(number, now)| Some(Splice::replace(number, &((*now)? + 1).to_string())));
            each.collect::<Option<Vec<_>>>().unwrap_or_else(|| vec![Splice::remove(line)])
        });
        splices.collect()
    }

    /// Removes a cel that has a file to itself, if no script mentions it any more.
    pub(crate) fn discard_cel(&mut self, name: &Name, typed: &Span, reply: &mut Reply) -> Result<()> {
        let Some(block) = self.definition(name)? else { return Ok(()) };
        let source = &block.span.source;
        let texts: Vec<_> = self.document.files.open.borrow().values().filter_map(FileVersion::text).collect();
        let words =
            texts.iter().flat_map(|source| source.text.split(|c: char| c.is_whitespace() || "\"'()".contains(c)));
        if source.text.trim() != block.span.text().trim() || words.filter(|word| **word == **name).count() != 1 {
            return Ok(());
        }
        let mut splices = Vec::new();
        for mark in self.document.marks().iter().filter(|mark| mark.is::<LoadCommand>() && !mark.nested) {
            let line = Parser::reread(&mark.span, self.document.vocabulary())?;
            let path = line.and_then(|line| resolve(&mark.span.source.name, &line.atoms.first()?.spelling()).ok());
            splices.extend((path.as_ref() == Some(&source.name)).then(|| Splice::remove(&mark.span)));
        }
        if !splices.is_empty() {
            self.apply(&splices, typed, reply)?;
            self.document.files.open.borrow_mut().remove(&*source.name);
        }
        Ok(())
    }
}
