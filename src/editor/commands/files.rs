//! Edits that tools need: naming what they are to adjust, and keeping their settings.

use flyby_base::asset::resolve;
use flyby_base::{Result, fail, quoted};
use flyby_film::Step;

use crate::document::Splice;
use crate::editor::{EditCommand, Editor};
use crate::{Edit, Reply};

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![NameAllCommand::declaration(), WriteFileCommand::declaration()]
}

edit_command! {
    struct NameAllCommand {
        takes { command: Topic }
    }
    edit("name-all", name_all)
        .help(
            "Gives a name to each line of this command in the shot under the playhead that has none, so that its \
             fields become symbols.",
        )
        .example("light sun 1 1 1\nname-all light\nadjust light-1.x -1")
}

fn name_all(editor: &mut Editor, args: NameAllCommand, reply: &mut Reply) -> Result<()> {
    let command =
        editor.document.vocabulary().registry.named(args.command.text).filter(|command| command.is_nameable());
    let Some(command) = command.map(|command| command.name) else {
        fail!("{} is not a command that draws and takes as; try light", quoted(args.command.text));
    };
    let is_taken = |name: &String| {
        let mut fields = editor.film().shots().iter().flat_map(|shot| shot.symbols.fields.keys());
        fields.any(|field| field.starts_with(&format!("{name}.")))
    };
    let mut names = (1..).map(|count| format!("{command}-{count}")).filter(|name| !is_taken(name));
    let mut splices = Vec::new();
    for layer in &editor.current_shot().1.layers {
        Step::walk(&layer.steps, &mut |Step { call, .. }| {
            if call.command == command && call.name().is_none() && editor.document.is_own_line(&call.span) {
                splices.extend(names.next().map(|name| Splice::verbatim(&call.span.after(), &format!(" as {name}"))));
            }
        });
    }
    if splices.is_empty() {
        fail!(
            "this shot has no {command} without a name on a line of its own; in a loop or in Scheme, add as NAME by hand"
        );
    }
    editor.apply(&splices, &args.call.span, reply)
}

edit_command! {
    struct WriteFileCommand {
        takes { file: File }
        takes_many { line: Text }
    }
    edit("write-file", write_file)
        .help("Writes these lines as a file of the project: a .fly, .scm, .csv or .txt.")
        .example("write-file \"notes.txt\" \"Warmer key light\" \"Slower turn\"")
}

fn write_file(editor: &mut Editor, args: WriteFileCommand, reply: &mut Reply) -> Result<()> {
    let path = resolve("", args.file.text)?;
    let is_text = [".fly", ".scm", ".csv", ".txt"].iter().any(|ending| path.to_lowercase().ends_with(ending));
    if !is_text || path.split('/').any(|part| part.starts_with('.')) {
        fail!(
            "{} cannot be written; end its name with .fly, .scm, .csv or .txt, and start no part with a dot",
            quoted(&path)
        );
    }
    let mut console = editor.console();
    let mut text = String::new();
    for line in &args.line {
        text += &format!("{}\n", console.values().at_playhead(line)?);
    }
    editor.document.files.put(&path, text.as_bytes())?;
    reply.edits.push(Edit::whole(path, text));
    editor.rebuild()
}
