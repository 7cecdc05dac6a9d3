//! How an editing command is declared. Each of the studio's gestures is one of these.

use flyby_base::Result;
use flyby_film::Call;
use flyby_language::Command;

use crate::{Project, Reply};

pub(crate) type Handler = fn(&mut Project, &Call, &mut Reply) -> Result<()>;

pub(crate) struct EditCommand {
    pub command: Command,
    pub handler: Handler,
}

/// Declares a command that edits the script instead of standing in it, as `command!` declares any other.
///
/// With `edit`, its handler is `fn(&mut Editor, Args, &mut Reply) -> Result<()>`. With `tool`, it gets the whole
/// `Project` instead, so that it can reach the tools.
macro_rules! edit_command {
    (struct $name:ident $clauses:tt $owner:ident($word:literal, $handler:expr) $(.$method:ident $values:tt)*) => {
        flyby_language::arguments! { struct $name $clauses }

        impl $name<'_> {
            fn declaration() -> $crate::editor::EditCommand {
                use flyby_language::arguments::Arguments;
                // The registry gives each its own number.
                let action = flyby_language::Action::Edit(0);
                $crate::editor::EditCommand {
                    command: flyby_language::Command::new($word, Self::clauses, action)$(.$method $values)*,
                    handler: Self::carry_out,
                }
            }

            // Unlike a closure, it has its module in its name, by which the site's build finds it.
            fn carry_out(
                project: &mut $crate::Project,
                call: &flyby_film::Call,
                reply: &mut $crate::Reply,
            ) -> flyby_base::Result<()> {
                let args = <Self as flyby_language::arguments::Arguments>::read(call);
                $handler(edit_command!(@$owner project), args, reply)
            }
        }
    };
    (@edit $project:ident) => { &mut $project.editor };
    (@tool $project:ident) => { $project };
}
