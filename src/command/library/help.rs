//! Help at the console.

use crate::anim::{FUNCTIONS, Value};
use crate::command::declare::{Action, Command, Type, parameter};
use crate::command::{Session, registry};
use crate::film::Arguments;
use crate::source::{Result, did_you_mean, fail, quoted};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("help", Action::Query(help))
            .may_take(&[parameter("topic", Type::Topic)])
            .help("Lists the commands, or explains one. \"help formulas\" lists what formulas can compute.")
            .example("help key"),
    ]
}

fn help(session: &mut Session, arguments: &Arguments) -> Result<Vec<Value>> {
    let text = match arguments.word("topic").map(|topic| topic.to_lowercase()).as_deref() {
        None => overview(),
        Some("formulas") => {
            let names: Vec<&str> = FUNCTIONS.iter().map(|function| function.name).collect();
            format!(
                "A formula is written (* 2 spin), over symbols, frame, film-frame and pi, with:\n{}\n",
                names.join(" ")
            )
        }
        Some(topic) if let Some(command) = registry::named(topic) => {
            let example = command.example.replace('\n', "\n  ");
            format!("{}\n{}\nExample:\n  {example}\n", command.usage(), command.description())
        }
        Some(topic) => search(topic, arguments)?,
    };
    session.write(&text).map(|()| Vec::new())
}

fn overview() -> String {
    let library = |library: &super::Library| {
        let names: Vec<&str> = library.commands.iter().map(|command| command.name).collect();
        format!("{:<19}{}\n", library.title, names.join(" "))
    };
    registry::LIBRARIES.iter().map(library).collect::<String>()
        + "\"help COMMAND\" explains one; \"help WORD\" searches.\n"
}

fn search(word: &str, arguments: &Arguments) -> Result<String> {
    let found = registry::commands().filter(|command| (command.usage() + command.help).to_lowercase().contains(word));
    let lines: String = found.map(|command| format!("{:<12}{}\n", command.name, command.summary())).collect();
    if lines.is_empty() {
        let hint = did_you_mean(word, registry::commands().map(|command| command.name), "\"help\" lists the commands");
        fail!(at arguments["topic"].span, "no help mentions {}{hint}", quoted(word));
    }
    Ok(lines)
}
