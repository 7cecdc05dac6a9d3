//! The editing commands. Each rewrites as little of the text as it can.

mod adding;
mod arranging;
mod files;
mod history;
mod keys;
mod models;
mod pending;
mod poses;
mod ranges;
mod shots;
mod things;
mod time;
mod tools;
mod viewer;

use std::rc::Rc;

use flyby_base::{Located, Result};
use flyby_film::Call;
use flyby_language::{Ability, Action, Registry};

pub(super) use self::pending::write_pending;
use super::declare::Handler;
use crate::{Project, Reply};

/// The registry, and what carries out each of its editing commands, by number.
struct Commands {
    registry: Rc<Registry>,
    edits: Vec<(Handler, &'static [Ability])>,
}

thread_local! {
    static COMMANDS: Commands = Commands::new();
}

impl Commands {
    fn new() -> Self {
        let libraries = [
            history::commands,
            adding::commands,
            things::commands,
            arranging::commands,
            pending::commands,
            keys::commands,
            shots::commands,
            ranges::commands,
            time::commands,
            poses::commands,
            models::commands,
            files::commands,
            tools::commands,
            viewer::commands,
        ];
        let mut commands = Vec::new();
        let mut edits = Vec::new();
        for mut edit in libraries.into_iter().flat_map(|library| library()) {
            edit.command.action = Action::Edit(edits.len());
            edits.push((edit.handler, edit.command.abilities));
            commands.push(edit.command);
        }
        Self { registry: Rc::new(Registry::new(commands)), edits }
    }
}

/// Every built-in command.
pub(crate) fn registry() -> Rc<Registry> {
    COMMANDS.with(|commands| commands.registry.clone())
}

impl Project {
    /// Carries out a call of the editing command with this number.
    pub(super) fn edit(&mut self, number: usize, call: &Call, reply: &mut Reply) -> Result<()> {
        let (handler, abilities) = COMMANDS.with(|commands| commands.edits[number]);
        if !abilities.contains(&Ability::WorksDespiteMistakes) {
            self.editor.require_sound_script(&call.span)?;
        }
        handler(self, call, reply).at(&call.span)
    }
}
