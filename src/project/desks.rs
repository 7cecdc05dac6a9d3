//! Where Scheme runs while a film plays. The tools' desk lasts; the film's own, for its callbacks, starts afresh with
//! each edit. Neither can change the film, except by issuing commands.

use std::mem::take;

use flyby_base::asset::{File, builtin, resolve};
use flyby_base::{Result, Source, fail, limits};
use flyby_language::{Atom, Control, Issued, Parser, Session, is_kept};

use super::{Project, Reply};

/// Commands that a tool issues may press its controls, which issue more.
const MOST_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Film,
    Tools,
}

pub(super) struct Desk {
    session: Session,
    /// The build of the film that its session has a copy of.
    build: u64,
    /// The build and the shot that its live panels were made for.
    shown: Option<(u64, usize)>,
}

#[derive(Default)]
pub(super) struct Desks {
    all: [Option<Desk>; 2],
    depth: usize,
}

impl Desks {
    pub fn forget(&mut self, owner: Owner) {
        self.all[owner as usize] = None;
    }
}

impl Project {
    /// Runs an entry beside the film, as the listener does. Scheme's definitions last for as long as the project is
    /// open, and are no part of it. The commands that it calls take effect when it ends: all of them, or none.
    pub fn tool_command(&mut self, entry: &str) -> Result<Reply> {
        if entry.len() > limits::SCRIPT_BYTES {
            fail!("an entry is at most {} MB; put the rest in a file and load it", limits::SCRIPT_BYTES >> 20);
        }
        let source = Source::new("console", entry);
        self.as_one_step(|this, reply| {
            this.at_desk(Owner::Tools, reply, |session| {
                let mut parser = Parser::new(&source);
                let statements = std::iter::from_fn(|| parser.statement(&session.customs).transpose());
                for statement in statements.collect::<Result<Vec<_>>>()? {
                    match super::trial::as_scheme(session, &statement) {
                        Some(form) => session.run_and_print(&form)?,
                        None if session.find(&statement.head).is_ok_and(|it| is_kept(&it) || it.name == "adjust") => {
                            session.run(&statement)?;
                        }
                        None => {
                            let entry = Issued::Entry(session.playhead, statement.span.text().into());
                            session.issued.get_or_insert_default().push(entry);
                        }
                    }
                }
                Ok(())
            })
        })
    }

    pub(super) fn load_tool(&mut self, name: &str, reply: &mut Reply) -> Result<()> {
        let file = match name.eq_ignore_ascii_case("lighting") {
            true => File::new("builtin:lighting.scm", builtin::LIGHTING_TOOL.as_bytes()),
            false => self
                .files
                .get(&resolve("", name)?)
                .map_err(|error| error.reworded(|it| format!("{it}; the built-in tool is called lighting")))?,
        };
        self.at_desk(Owner::Tools, reply, |session| session.run_file(&file))
    }

    /// Whether a tool has defined the command that a statement starts with.
    pub(super) fn is_tool_command(&self, head: &Atom) -> bool {
        self.desks.all[Owner::Tools as usize].as_ref().is_some_and(|desk| desk.session.find(head).is_ok())
    }

    pub(super) fn close_tools(&mut self) {
        self.desks.forget(Owner::Tools);
        self.revision += 1;
    }

    /// The owner's desk, brought up to date with the film.
    fn desk(&mut self, owner: Owner) -> &mut Desk {
        let (place, build) = (self.place(), self.builds);
        let desk = self.desks.all[owner as usize].get_or_insert_with(|| Desk {
            session: if owner == Owner::Film { self.session.clone() } else { Session::new(self.files.clone()) },
            build: u64::MAX,
            shown: None,
        });
        if std::mem::replace(&mut desk.build, build) != build {
            desk.session.film = self.session.film.clone();
        }
        desk.session.resume(self.playhead, place, 1);
        (desk.session.issued, desk.session.pending) = (Some(Vec::new()), self.pending.clone());
        desk.session.marks.clear();
        desk
    }

    /// Runs something at a desk, and then the commands that it has issued.
    pub(super) fn at_desk(
        &mut self,
        owner: Owner,
        reply: &mut Reply,
        run: impl FnOnce(&mut Session) -> Result<()>,
    ) -> Result<()> {
        if self.desks.depth >= MOST_DEPTH {
            fail!("tools and controls set each other off more than {MOST_DEPTH} deep; does a button press itself?");
        }
        let Desk { session, shown, .. } = self.desk(owner);
        let before = session.scheme_steps();
        let result = run(session).map_err(|error| session.with_hint(error));
        let (steps, playhead, issued) =
            (session.scheme_steps() - before, session.playhead, session.issued.take().unwrap_or_default());
        // A stream of values from the listener leaves the panels alone.
        let is_stream = !issued.is_empty()
            && owner == Owner::Tools
            && !session.changed
            && issued.iter().all(|it| matches!(it, Issued::Adjust(..)));
        if !is_stream {
            *shown = None;
        }
        reply.output += &take(&mut session.output);
        (self.scheme_steps, self.revision) = (self.scheme_steps + steps, self.revision + 1);
        result?;

        self.desks.depth += 1;
        let start = self.playhead;
        let result = self.carry_out(issued, reply);
        self.desks.depth -= 1;
        if playhead != start {
            self.set_playhead(playhead);
        }
        result
    }

    fn carry_out(&mut self, issued: Vec<Issued>, reply: &mut Reply) -> Result<()> {
        let mut values = Vec::new();
        for issued in issued {
            match issued {
                Issued::Adjust(frame, name, value) => values.push((frame, name, value)),
                Issued::Entry(frame, text) => {
                    self.set_pending_at(take(&mut values))?;
                    self.set_playhead(frame);
                    self.enter_all(&text, reply)?;
                }
            }
        }
        self.set_pending_at(values)
    }

    /// Builds the live panels anew, if they are out of date.
    pub(crate) fn refresh_panels(&mut self) -> Result<()> {
        let wanted = Some((self.builds, self.film().shot_at(self.playhead)));
        for owner in [Owner::Film, Owner::Tools] {
            let is_live = self
                .controls_of(owner)
                .iter()
                .any(|it| it.kind == flyby_language::ControlKind::Panel && it.procedure.is_some());
            if is_live && self.desks.all[owner as usize].as_ref().is_none_or(|it| it.shown != wanted) {
                let Desk { session, shown, .. } = self.desk(owner);
                let (before, result) = (session.scheme_steps(), session.rebuild_panels());
                *shown = wanted;
                self.scheme_steps += session.scheme_steps() - before;
                result?;
            }
        }
        Ok(())
    }

    pub(crate) fn controls_of(&self, owner: Owner) -> &[Control] {
        match &self.desks.all[owner as usize] {
            Some(desk) => &desk.session.controls,
            None if owner == Owner::Film => &self.session.controls,
            None => &[],
        }
    }
}
