//! Scheme that runs while a film plays: tools, the listener, and the callbacks of the film's own controls. None of it can
//! change the film, except by issuing commands.

mod controls;
mod debugging;

use std::mem::take;
use std::rc::{Rc, Weak};

pub use debugging::Observation;
use flyby_base::{Result, fail};
use flyby_language::{Build, Console, Control, Issued, Lexeme, Parser, Position, Purpose, Transcript};

use crate::editor::{Editor, entry_source};
use crate::{Project, Reply};

/// Commands that a tool issues may press its controls, which issue more.
const MOST_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    /// The film's callbacks, whose Scheme starts afresh with each edit.
    Film,
    /// The tools and the listener, whose Scheme lasts.
    Tools,
}

#[derive(Default)]
pub(crate) struct Tools {
    /// One for each owner that has run anything.
    consoles: [Option<ToolConsole>; 2],
    /// The console in which the film's debugging callbacks run.
    observer: Option<ToolConsole>,
    /// How deep tools and controls have set each other off.
    depth: usize,
}

struct ToolConsole {
    console: Console,
    /// The build that it last ran on.
    build: Weak<Build>,
    /// The shot of that build for which its live panels were made, unless they are out of date.
    panels_shot: Option<usize>,
}

impl ToolConsole {
    fn is_of(&self, build: &Rc<Build>) -> bool {
        self.build.as_ptr() == Rc::as_ptr(build)
    }

    /// Readies the console in a slot to run on a build. One that `lasts` keeps its definitions through edits.
    fn resume<'a>(
        slot: &'a mut Option<Self>,
        build: &Rc<Build>,
        position: Position,
        lasts: bool,
        new: impl FnOnce() -> Console,
    ) -> &'a mut Self {
        slot.take_if(|own| !lasts && !own.is_of(build));
        let own = slot.get_or_insert_with(|| Self { console: new(), build: Weak::new(), panels_shot: None });
        if !own.is_of(build) {
            own.build = Rc::downgrade(build);
            own.panels_shot = None;
        }
        own.console.resume(build, position);
        own
    }
}

impl Tools {
    fn console(&mut self, owner: Owner, editor: &Editor) -> &mut ToolConsole {
        let build = editor.document.build();
        ToolConsole::resume(&mut self.consoles[owner as usize], build, editor.position(), owner == Owner::Tools, || {
            match owner {
                Owner::Film => Console::new(build, editor.position(), Purpose::Tool),
                Owner::Tools => Console::for_tools(build),
            }
        })
    }

    /// Removes the tools' controls and definitions.
    pub fn close(&mut self) {
        self.consoles[Owner::Tools as usize] = None;
    }

    /// Whether a tool has defined the command that a statement starts with.
    pub fn defines(&self, head: &Lexeme) -> bool {
        self.consoles[Owner::Tools as usize].as_ref().is_some_and(|own| own.console.vocabulary().find(head).is_ok())
    }

    fn controls<'a>(&'a self, owner: Owner, build: &'a Rc<Build>) -> &'a [Control] {
        match &self.consoles[owner as usize] {
            Some(own) if owner == Owner::Tools || own.is_of(build) => own.console.controls(),
            _ if owner == Owner::Film => build.controls(),
            _ => &[],
        }
    }
}

impl Project {
    /// Runs an entry beside the film, as the listener does. Scheme's definitions last for as long as the project is
    /// open, and are no part of it. The commands that it calls take effect when it ends: all of them, or none.
    pub fn tool_command(&mut self, entry: &str) -> Result<Reply> {
        let source = entry_source(entry)?;
        self.as_one_step(&mut |project, reply| {
            project.run_beside_film(Owner::Tools, reply, &mut |console| {
                Parser::new(&source)
                    .statements(console.vocabulary())?
                    .iter()
                    .try_for_each(|statement| console.enter(statement))
            })
        })
    }

    /// Runs something in an owner's console, and then the commands that it has issued.
    pub(crate) fn run_beside_film(
        &mut self,
        owner: Owner,
        reply: &mut Reply,
        run: &mut dyn FnMut(&mut Console) -> Result<()>,
    ) -> Result<()> {
        if self.tools.depth >= MOST_DEPTH {
            fail!("tools and controls set each other off more than {MOST_DEPTH} deep; does a button press itself?");
        }
        let own = self.tools.console(owner, &self.editor);
        let result = run(&mut own.console);
        let playhead = own.console.playhead();
        let Transcript { output, issued, has_changed_film, scheme_steps, .. } = own.console.take_transcript();
        // A stream of values from the listener leaves the panels alone.
        let only_adjusts =
            !issued.is_empty() && issued.iter().all(|issued| matches!(issued, Issued::Adjustment { .. }));
        if owner != Owner::Tools || has_changed_film || !only_adjusts {
            own.panels_shot = None;
        }
        reply.output += &output;
        self.editor.document.scheme_steps += scheme_steps;
        self.editor.revision += 1;
        result?;

        let start = self.editor.playhead;
        self.tools.depth += 1;
        let result = self.carry_out(issued, reply);
        self.tools.depth -= 1;
        if playhead != start {
            self.set_playhead(playhead);
        }
        result
    }

    fn carry_out(&mut self, issued: Vec<Issued>, reply: &mut Reply) -> Result<()> {
        let mut values = Vec::new();
        for issued in issued {
            match issued {
                Issued::Adjustment { frame, name, value } => values.push((frame, name, value)),
                Issued::Entry { frame, text } => {
                    self.editor.set_pending_at(take(&mut values))?;
                    self.set_playhead(frame);
                    self.enter_all(&text, reply)?;
                }
            }
        }
        self.editor.set_pending_at(values)
    }

    /// Builds the live panels anew, if they are out of date.
    pub(crate) fn refresh_panels(&mut self) -> Result<()> {
        let shot = Some(self.film().shot_at(self.editor.playhead));
        for owner in [Owner::Film, Owner::Tools] {
            if !self.tools.controls(owner, self.document().build()).iter().any(Control::is_live_panel) {
                continue;
            }
            let own = self.tools.console(owner, &self.editor);
            if std::mem::replace(&mut own.panels_shot, shot) != shot {
                let result = own.console.rebuild_panels();
                self.editor.document.scheme_steps += own.console.take_transcript().scheme_steps;
                result?;
            }
        }
        Ok(())
    }
}
