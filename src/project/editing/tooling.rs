//! Edits that tools need: naming what they are to adjust, and keeping their settings.

use flyby_animation::Value;
use flyby_base::asset::resolve;
use flyby_base::{Result, fail, quoted};
use flyby_film::{Arguments, Step};
use flyby_language::named;

use crate::project::edit::Splice;
use crate::project::{Edit, Project, Reply};

impl Project {
    pub(super) fn name_all(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let wanted = arguments.name("command");
        let Some(command) = named(wanted)
            .filter(|it| it.parameters().any(|it| it.field == "as") && it.home == flyby_language::Home::Drawing)
        else {
            fail!("{} is not a command that draws and takes as; try light", quoted(wanted));
        };
        let is_taken = |name: &String| {
            self.film()
                .shots()
                .iter()
                .flat_map(|shot| shot.symbols.fields.keys())
                .any(|it| it.starts_with(&format!("{name}.")))
        };
        let mut names = (1..).map(|count| format!("{}-{count}", command.name)).filter(|name| !is_taken(name));
        let mut splices = Vec::new();
        for layer in &self.current_shot().1.layers {
            Step::walk(&layer.steps, &mut |step| {
                let span = &step.arguments.span;
                let is_own_line = self
                    .statements()
                    .any(|it| it.span.start == span.start && it.span.source.name == span.source.name && it.name != "(");
                if step.command == command.name && step.name().is_none() && is_own_line {
                    splices.extend(names.next().map(|name| Splice::verbatim(&span.after(), &format!(" as {name}"))));
                }
            });
        }
        if splices.is_empty() {
            fail!(
                "this shot has no {} without a name on a line of its own; in a loop or in Scheme, add as NAME by hand",
                command.name
            );
        }
        self.apply(&splices, &arguments.span, reply)
    }

    pub(super) fn write_file(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let path = resolve("", arguments.name("file"))?;
        let is_text = [".fly", ".scm", ".csv", ".txt"].iter().any(|ending| path.to_lowercase().ends_with(ending));
        if !is_text || path.split('/').any(|part| part.starts_with('.')) {
            fail!(
                "{} cannot be written; end its name with .fly, .scm, .csv or .txt, and start no part with a dot",
                quoted(&path)
            );
        }
        let lines = arguments.all("line").map(|it| self.session.at_frame(self.playhead, |scope| scope.evaluate(it)));
        let text: String = lines.collect::<Result<Vec<Value>>>()?.iter().map(|line| format!("{line}\n")).collect();
        self.files.put(&path, text.as_bytes())?;
        reply.edits.push(Edit::whole(path, text));
        self.rebuild()
    }
}
