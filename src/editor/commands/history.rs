//! Undo and redo.

use flyby_base::{Result, fail};
use flyby_language::Ability;

use crate::Reply;
use crate::document::changes;
use crate::editor::{EditCommand, Editor};

/// An undo names the changes of this many files.
const MOST_TOLD: usize = 6;

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![UndoCommand::declaration(), RedoCommand::declaration()]
}

edit_command! {
    struct UndoCommand {}
    edit("undo", undo)
        .abilities(&[Ability::WorksDespiteMistakes])
        .help(
            "Takes back the last edit, wherever it was made, or the values that have been tried since, and says what \
             it took back.",
        )
        .example("disc 100\nundo")
}

fn undo(editor: &mut Editor, args: UndoCommand, reply: &mut Reply) -> Result<()> {
    settle_entry(editor, reply);
    if let Some(note) = editor.undo_trials(!editor.document.history.can_undo()) {
        reply.notes.push(note);
        return Ok(());
    }
    travel(editor, -1, args.call.command, reply)?;
    editor.revive(|_| true);
    Ok(())
}

edit_command! {
    struct RedoCommand {}
    edit("redo", redo)
        .abilities(&[Ability::WorksDespiteMistakes])
        .help("Makes again the edit that undo took back.")
        .example("disc 100\nundo\nredo")
}

fn redo(editor: &mut Editor, args: RedoCommand, reply: &mut Reply) -> Result<()> {
    settle_entry(editor, reply);
    if let Some(note) = editor.redo_trials() {
        reply.notes.push(note);
        return Ok(());
    }
    travel(editor, 1, args.call.command, reply)
}

/// An entry may have made edits before its undo, and those are a step of their own.
fn settle_entry(editor: &mut Editor, reply: &Reply) {
    if !reply.edits.is_empty() {
        editor.document.remember(false);
    }
}

/// Moves through the history by so many steps, and tells what that has changed.
fn travel(editor: &mut Editor, steps: isize, command: &str, reply: &mut Reply) -> Result<()> {
    let left = editor.document.snapshot();
    let history = &mut editor.document.history;
    if !history.position().checked_add_signed(steps).is_some_and(|position| history.go_to(position)) {
        fail!("there is nothing to {command}");
    }
    editor.document.recall();
    editor.refresh();
    let changes = changes(&left, &editor.document.snapshot());
    reply.notes.extend(changes.iter().take(MOST_TOLD).map(|change| format!("{command}: {change}")));
    Ok(())
}
