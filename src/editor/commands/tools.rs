//! Commands that load tools and work controls.

use flyby_base::asset::{File, builtin, resolve};
use flyby_base::{Result, did_you_mean, fail, quoted};
use flyby_language::{Ability, Control, ControlKind};

use crate::editor::EditCommand;
use crate::tools::Owner;
use crate::{Project, Reply};

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![ToolCommand::declaration(), CloseToolsCommand::declaration(), PressCommand::declaration()]
}

edit_command! {
    struct ToolCommand {
        takes { file: File }
    }
    tool("tool", tool)
        .help(
            "Runs a script of the project, or the built-in tool lighting, beside the film. Its controls and \
             definitions outlast edits, and its commands are console entries.",
        )
        .example("tool lighting")
}

fn tool(project: &mut Project, args: ToolCommand, reply: &mut Reply) -> Result<()> {
    let file = if args.file.text.eq_ignore_ascii_case("lighting") {
        File::new("builtin:lighting.scm", builtin::LIGHTING_TOOL.as_bytes())
    } else {
        let file = project.document().files.get(&resolve("", args.file.text)?);
        file.map_err(|error| error.reworded(|cause| format!("{cause}; the built-in tool is called lighting")))?
    };
    project.run_beside_film(Owner::Tools, reply, &mut |console| console.run_file(&file))
}

edit_command! {
    struct CloseToolsCommand {}
    tool("close-tools", close_tools)
        .abilities(&[Ability::WorksDespiteMistakes])
        .help("Removes the tools' controls and definitions.")
        .example("tool lighting\nclose-tools")
}

fn close_tools(project: &mut Project, _: CloseToolsCommand, _: &mut Reply) -> Result<()> {
    project.tools.close();
    project.editor.revision += 1;
    Ok(())
}

edit_command! {
    struct PressCommand {
        takes { label: NewName }
        may_take { value: Any }
    }
    tool("press", press)
        .help("Works the control with this label, or the connections of this input, as a hand would.")
        .example("set r 100\ndisc r\nslider r 10 500\npress r 300")
}

fn press(project: &mut Project, args: PressCommand, reply: &mut Reply) -> Result<()> {
    project.refresh_panels()?;
    let value = args.value.formula.map(|value| project.editor.console().values().at_playhead(value)).transpose()?;
    let label = args.label.text;
    let mut workable = project.all_controls();
    workable
        .retain(|shown| ![ControlKind::Panel, ControlKind::Menu, ControlKind::Caption].contains(&shown.control.kind));
    let is_meant = |control: &Control| {
        control.label == *label || (control.symbol.as_ref() == Some(label) && control.kind != ControlKind::Connection)
    };
    let mut found: Vec<_> = workable.iter().filter(|shown| is_meant(&shown.control)).collect();
    let Some(first) = found.first() else {
        let labels = workable.iter().map(|shown| &shown.control.label);
        fail!(
            "this shot has no control called {}{}",
            quoted(label),
            did_you_mean(label, labels, "make one with slider, button or connect")
        );
    };
    // One input may have several connections, but a label names one control.
    if first.control.kind != ControlKind::Connection {
        found.truncate(1);
    }
    found.into_iter().try_for_each(|shown| project.operate(shown, value.clone(), reply))
}
