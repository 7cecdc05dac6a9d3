//! A session that works beside the film, for a tool, a callback or the listener. What would change the film is noted
//! as a console entry instead.

use flyby_animation::{Name, Value};
use flyby_base::{Result, Span, fail, limits};
use flyby_film::Arguments;

use super::declare::{Action, Command, Type};
use super::parse::{Atom, Token, quote};
use super::session::Body;
use super::{Session, formula, library, registry};

/// Each with the playhead that it was issued at.
#[derive(Clone)]
pub enum Issued {
    /// These need no parsing, and a run of them is checked at once.
    Adjust(u32, Name, Value),
    Entry(u32, String),
}

/// Whether such a session carries a command out itself.
pub fn is_kept(command: &Command) -> bool {
    let mut libraries = registry::libraries();
    matches!(command.action, Action::Query(_) | Action::Custom(_))
        || libraries
            .any(|(title, all)| title == library::controls::TITLE && all.iter().any(|it| it.name == command.name))
}

fn spelt(atom: &Atom) -> Result<String> {
    Ok(match &atom.token {
        Token::Word(word) if !word.contains(|c: char| c.is_whitespace() || "\"();".contains(c)) => word.clone(),
        Token::Word(text) | Token::Quoted(text) | Token::Braces(text) => quote(text),
        Token::List(list) => formula::from_syntax(list, Type::Any, &[])?.to_string(),
        Token::Kept(_) => fail!("a tool's procedure cannot go into the script; define it there"),
    })
}

impl Session {
    /// Whether a command is to be issued instead of run. A tool's own loads and loops run here.
    pub(crate) fn passes_on(&self, command: &Command, body: Body) -> bool {
        let is_own = command.name == "load" || (command.name == "repeat" && matches!(body, Body::Procedure(_)));
        self.issued.is_some() && self.callback.is_none() && !is_own && !is_kept(command)
    }

    pub(crate) fn pass_on(
        &mut self,
        command: &Command,
        atoms: &[Atom],
        arguments: &Arguments,
        body: Body,
        whole: &Span,
    ) -> Result<()> {
        if self.issued.as_ref().is_some_and(|it| it.len() >= limits::ISSUED) {
            fail!("a tool issues at most {} commands at once; put a loop in the script instead", limits::ISSUED);
        }
        let issued = if command.name == "adjust" {
            let (frame, value) = self.adjustment(arguments)?;
            Issued::Adjust(frame, arguments.name("name").clone(), value)
        } else if whole.text().starts_with(['(', '[']) {
            let words = [Ok(command.name.to_owned())].into_iter().chain(atoms.iter().map(spelt));
            let line = words.collect::<Result<Vec<_>>>()?.join(" ");
            Issued::Entry(self.playhead, line + &self.block_text(arguments, body)?)
        } else {
            Issued::Entry(self.playhead, whole.text().into())
        };
        self.issued.get_or_insert_default().push(issued);
        Ok(())
    }

    /// The lines that a body in Scheme issues, with their `end`.
    fn block_text(&mut self, arguments: &Arguments, body: Body) -> Result<String> {
        let Body::Procedure(_) = body else { return Ok(String::new()) };
        let outer = self.issued.replace(Vec::new());
        let result = self.run_body(body, &arguments.all("parameter").cloned().collect::<Vec<_>>(), true);
        let inner = std::mem::replace(&mut self.issued, outer).unwrap_or_default();
        let line = |issued: Issued| match issued {
            Issued::Entry(_, text) => Ok(format!("\n  {}", text.replace('\n', "\n  "))),
            Issued::Adjust(..) => fail!("adjust cannot stand inside a block; move it after the end"),
        };
        Ok(result.and_then(|()| inner.into_iter().map(line).collect::<Result<String>>())? + "\nend")
    }

    /// The frame at which `adjust` acts, and its value there.
    pub fn adjustment(&mut self, arguments: &Arguments) -> Result<(u32, Value)> {
        let shot = arguments.get("shot").map(|it| self.film.shot_named(it)).transpose()?;
        let elsewhere = shot.filter(|&it| it != self.film.shot_at(self.playhead));
        let frame = elsewhere.map_or(self.playhead, |it| self.film.shots()[it].start);
        Ok((frame, self.at_frame(frame, |scope| scope.evaluate(&arguments["value"]))?))
    }

    /// Builds each live panel anew.
    pub fn rebuild_panels(&mut self) -> Result<()> {
        for index in 0..self.controls.len() {
            let panel = &self.controls[index];
            if let (super::ControlKind::Panel, Some(kept)) = (panel.kind, panel.procedure) {
                let body = Body::Procedure(self.machine().kept(kept));
                self.controls[index].children = self.controls_of(body)?;
            }
        }
        Ok(())
    }

    /// Calls a control's procedure.
    pub fn call_control(&mut self, kept: usize, value: Option<&Value>) -> Result<()> {
        let procedure = self.machine().kept(kept);
        let values = Vec::from_iter(value.map(|it| super::scheme::plain_value(self.machine(), it)));
        self.call_back(procedure, &values).map(drop)
    }
}
