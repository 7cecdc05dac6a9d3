//! Commands in a tool. What would change the film is noted as a console entry instead.

use flyby_animation::{Formula, Value};
use flyby_base::{Result, Span, fail, limits};
use flyby_film::{Call, Film};

use super::{BlockBody, Interpreter, Issued, Purpose};
use crate::arguments::Arguments;
use crate::declare::Type;
use crate::formula::Context;
use crate::library::objects::ObjectCommand;
use crate::{Ability, Command, Declared, Lexeme, Token, formula, quote};

arguments! {
    /// The arguments of a command that tries a value.
    pub struct Adjustment {
        takes { name: Symbol, value: Any }
        option "in" { shot: Shot }
    }
}

/// A word as a console entry would have it.
fn spelt(atom: &Lexeme, film: &Film) -> Result<String> {
    Ok(match &atom.token {
        Token::Word(word) if !word.contains(|c: char| c.is_whitespace() || "\"();".contains(c)) => word.clone(),
        Token::Word(text) | Token::Quoted(text) | Token::Braces(text) => quote(text),
        Token::List(list) => formula::from_syntax(list, Type::Any, Context::of(film))?.to_string(),
        Token::Kept(_) => fail!("a tool's procedure cannot go into the script; define it there"),
    })
}

impl Interpreter {
    /// Whether a command is to be issued instead of run. A tool's own loads, and its loops in Scheme, run here.
    pub(super) fn must_issue(&self, command: &Command, body: BlockBody) -> bool {
        let is_script_loop = command.can(Ability::Repeats) && matches!(body, BlockBody::Lines(_));
        let runs_here = command.runs_in_tools() || (command.can(Ability::RunsLines) && !is_script_loop);
        self.purpose == Purpose::Tool && self.blocks.callback().is_none() && !runs_here
    }

    pub(super) fn issue(
        &mut self,
        command: &Command,
        atoms: &[Lexeme],
        call: &Call,
        body: BlockBody,
        whole: &Span,
    ) -> Result<()> {
        if self.transcript.issued.len() >= limits::ISSUED {
            fail!("a tool issues at most {} commands at once; put a loop in the script instead", limits::ISSUED);
        }
        let issued = if command.can(Ability::Adjusts) {
            let adjustment = Adjustment::read(call);
            let (frame, value) = self.adjustment(&adjustment)?;
            Issued::Adjustment { frame, name: adjustment.name.text.clone(), value }
        } else if call.is_from_scheme() {
            let words =
                [Ok(command.name.to_owned())].into_iter().chain(atoms.iter().map(|atom| spelt(atom, &self.film)));
            let line = words.collect::<Result<Vec<_>>>()?.join(" ");
            Issued::Entry { frame: self.position.playhead, text: line + &self.block_text(call, body)? }
        } else {
            Issued::Entry { frame: self.position.playhead, text: whole.text().into() }
        };
        self.transcript.issued.push(issued);
        Ok(())
    }

    /// The lines that a body in Scheme issues, with their `end`.
    fn block_text(&mut self, call: &Call, body: BlockBody) -> Result<String> {
        let BlockBody::Procedure(_) = body else { return Ok(String::new()) };
        let parameters: Vec<Formula> =
            ObjectCommand::of(call).map(|object| object.parameter_names()).unwrap_or_default();
        let outer = std::mem::take(&mut self.transcript.issued);
        let result = self.run_body(body, &parameters, true);
        let inner = std::mem::replace(&mut self.transcript.issued, outer);
        let line = |issued: Issued| match issued {
            Issued::Entry { text, .. } => Ok(format!("\n  {}", text.replace('\n', "\n  "))),
            Issued::Adjustment { .. } => fail!("adjust cannot stand inside a block; move it after the end"),
        };
        Ok(result.and_then(|()| inner.into_iter().map(line).collect::<Result<String>>())? + "\nend")
    }

    /// The frame at which an adjustment acts, and its value there.
    pub fn adjustment(&mut self, adjustment: &Adjustment) -> Result<(u32, Value)> {
        let playhead = self.position.playhead;
        let shot = adjustment.shot.map(|name| self.film.shot_named(&name)).transpose()?;
        let elsewhere = shot.filter(|&index| index != self.film.shot_at(playhead));
        let frame = elsewhere.map_or(playhead, |index| self.film.shots()[index].start);
        Ok((frame, self.at_frame(frame, &|scope| scope.evaluate(&adjustment.value))?))
    }
}
