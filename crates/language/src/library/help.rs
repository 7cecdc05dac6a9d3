//! Help at the console, and the inspector.

use flyby_animation::FUNCTIONS;
use flyby_base::{Result, Span, did_you_mean, fail, quoted};

use crate::{Command, Interpreter, QueryAnswer, Vocabulary};

const SCHEME: &str = "A line that starts with ( is Scheme. Every command is a procedure, with its words quoted:
  (rotate 30 'y) turns by 30 degrees
  (rotate 'spin 'y) follows the symbol spin
apropos, describe and inspect find and explain the rest.
";

pub(crate) fn commands() -> Vec<Command> {
    vec![
        HelpCommand::declaration(),
        AproposCommand::declaration(),
        DescribeCommand::declaration(),
        InspectCommand::declaration(),
    ]
}

fn say(interpreter: &mut Interpreter, text: &str) -> Result<QueryAnswer> {
    interpreter.write(text).map(|()| QueryAnswer::Nothing)
}

command! {
    struct HelpCommand {
        may_take { topic: Topic }
    }
    query("help", help)
        .help("Lists the commands, or explains one. \"help formulas\" lists what formulas can compute, and \"help things\" the common options.")
        .example("help key")
}

fn help(interpreter: &mut Interpreter, args: HelpCommand) -> Result<QueryAnswer> {
    let vocabulary = &interpreter.environment.vocabulary;
    let Some(topic) = args.topic else { return say(interpreter, &overview(vocabulary)) };
    let text = match &*topic.text.to_lowercase() {
        "formulas" => formulas(),
        "things" | "common" => crate::common::HELP.into(),
        "scheme" => SCHEME.into(),
        word if let Some(command) = vocabulary.named(word) => explanation(command),
        word => search(interpreter, word, &topic.span)?,
    };
    say(interpreter, &text)
}

fn explanation(command: &Command) -> String {
    let example = match command.example {
        "" => String::new(),
        lines => format!("Example:\n  {}\n", lines.replace('\n', "\n  ")),
    };
    format!("{}\n{}\nIn Scheme: {}\n{example}", command.usage(), command.description(), command.scheme_usage())
}

fn formulas() -> String {
    let plain: Vec<&str> =
        FUNCTIONS.iter().filter(|function| function.help.is_empty()).map(|function| function.name).collect();
    let own = FUNCTIONS
        .iter()
        .filter(|function| !function.help.is_empty())
        .map(|function| format!("({} {}) {}\n", function.name, function.parameters, function.help));
    format!(
        "A formula is written (* 2 spin), over symbols, frame, film-frame and pi, with:\n{}\n{}",
        plain.join(", "),
        own.collect::<String>()
    )
}

fn overview(vocabulary: &Vocabulary) -> String {
    let line = |title: &str, names: Vec<&str>| {
        if names.is_empty() { String::new() } else { format!("{title}: {}\n", names.join(", ")) }
    };
    let libraries = vocabulary.registry.libraries().iter();
    let built_in =
        libraries.map(|library| line(library.title, library.commands.iter().map(|command| command.name).collect()));
    built_in.collect::<String>()
        + &line("This film's own", vocabulary.customs.keys().copied().collect())
        + "\"help COMMAND\" explains one, \"help WORD\" searches, and \"help scheme\" is the way into Scheme.\n"
}

fn search(interpreter: &mut Interpreter, word: &str, place: &Span) -> Result<String> {
    if !interpreter.entries(&|name| name == word).is_empty() {
        let name = interpreter.machine().new_symbol(word);
        return interpreter.describe(name);
    }
    let vocabulary = &interpreter.environment.vocabulary;
    let all = || vocabulary.registry.commands().chain(vocabulary.customs.values());
    let found = all().filter(|command| (command.usage() + &command.help).to_lowercase().contains(word));
    let lines: String = found.map(|command| format!("{}: {}\n", command.name, command.summary())).collect();
    if lines.is_empty() {
        let hint = did_you_mean(word, all().map(|command| command.name), "\"help\" lists the commands");
        fail!(at place, "no help mentions {}{hint}", quoted(word));
    }
    Ok(lines)
}

command! {
    struct AproposCommand {
        takes { word: Topic }
    }
    query("apropos", apropos)
        .help("Lists the procedures, commands, variables and parts of the film whose names or help mention a word.")
        .example("apropos vec")
}

fn apropos(interpreter: &mut Interpreter, args: AproposCommand) -> Result<QueryAnswer> {
    let text = interpreter.apropos(args.word.text.trim_start_matches('\''))?;
    say(interpreter, &text)
}

command! {
    struct DescribeCommand {
        takes { subject: Scheme }
    }
    query("describe", describe)
        .help("Tells what a name or a value is, how it is used, and where it was defined.")
        .example("describe sort")
}

fn describe(interpreter: &mut Interpreter, args: DescribeCommand) -> Result<QueryAnswer> {
    let subject = interpreter.scheme_value(&args.subject)?;
    interpreter.spend(100)?;
    let text = interpreter.describe(subject)?;
    say(interpreter, &text)
}

command! {
    struct InspectCommand {
        may_take { subject: Scheme }
    }
    query("inspect", inspect)
        .help(
            "Shows a value, a shot, an object or a symbol's keys as a tree to unfold. Alone, it shows the whole film.",
        )
        .example("(define moons '((mimas 198) (titan 2575)))\ninspect moons")
}

fn inspect(interpreter: &mut Interpreter, args: InspectCommand) -> Result<QueryAnswer> {
    let subject = args.subject.formula.map(|subject| interpreter.scheme_value(subject)).transpose()?;
    interpreter.inspect(subject, &args.call.span).map(|()| QueryAnswer::Nothing)
}
