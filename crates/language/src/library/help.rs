//! Help at the console, and the inspector.

use flyby_animation::FUNCTIONS;
use flyby_base::{Result, did_you_mean, fail, quoted};
use flyby_film::Arguments;

use crate::declare::{Action, Command, Type, parameter};
use crate::{Answer, Session, registry};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("help", Action::Query(help))
            .may_take(&[parameter("topic", Type::Topic)])
            .help("Lists the commands, or explains one. \"help formulas\" lists what formulas can compute.")
            .example("help key"),
        Command::new("apropos", Action::Query(apropos))
            .takes(&[parameter("word", Type::Topic)])
            .help("Lists the procedures, commands, variables and parts of the film whose names or help mention a word.")
            .example("apropos vec"),
        Command::new("describe", Action::Query(describe))
            .takes(&[parameter("subject", Type::Scheme)])
            .help("Tells what a name or a value is, how it is used, and where it was defined.")
            .example("describe sort"),
        Command::new("inspect", Action::Query(inspect))
            .may_take(&[parameter("subject", Type::Scheme)])
            .help("Shows a value, a shot, an object or a symbol's keys as a tree to unfold. Alone, it shows the whole film.")
            .example("(define moons '((mimas 198) (titan 2575)))\ninspect moons"),
    ]
}

fn say(session: &mut Session, text: &str) -> Result<Answer> {
    session.write(text).map(|()| Answer::Nothing)
}

fn help(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let text = match arguments.word("topic").map(|topic| topic.to_lowercase()).as_deref() {
        None => overview(session),
        Some("formulas") => formulas(),
        Some("scheme") => SCHEME.into(),
        Some(topic) if let Some(command) = session.customs.get(topic).or(registry::named(topic)) => {
            let example = format!("Example:\n  {}\n", command.example.replace('\n', "\n  "));
            let example = if command.example.is_empty() { "" } else { &example };
            format!("{}\n{}\nIn Scheme: {}\n{example}", command.usage(), command.description(), command.scheme_usage())
        }
        Some(topic) => search(session, topic, arguments)?,
    };
    say(session, &text)
}

const SCHEME: &str = "A line that starts with ( is Scheme. Every command is a procedure, with its words quoted:
  (rotate 30 'y) turns by 30 degrees
  (rotate 'spin 'y) follows the symbol spin
apropos, describe and inspect find and explain the rest.
";

fn formulas() -> String {
    let plain: Vec<&str> = FUNCTIONS.iter().filter(|it| it.help.is_empty()).map(|it| it.name).collect();
    let own = FUNCTIONS
        .iter()
        .filter(|it| !it.help.is_empty())
        .map(|it| format!("({} {}) {}\n", it.name, it.parameters, it.help));
    format!(
        "A formula is written (* 2 spin), over symbols, frame, film-frame and pi, with:\n{}\n{}",
        plain.join(", "),
        own.collect::<String>()
    )
}

fn overview(session: &Session) -> String {
    let line = |title: &str, names: Vec<&str>| {
        if names.is_empty() { String::new() } else { format!("{title}: {}\n", names.join(", ")) }
    };
    let built_in = registry::libraries()
        .map(|(title, commands)| line(title, commands.iter().map(|command| command.name).collect()));
    built_in.collect::<String>()
        + &line("This film's own", session.customs.keys().copied().collect())
        + "\"help COMMAND\" explains one, \"help WORD\" searches, and \"help scheme\" is the way into Scheme.\n"
}

fn search(session: &mut Session, word: &str, arguments: &Arguments) -> Result<String> {
    if !session.entries(|name| name == word).is_empty() {
        let name = session.machine().new_symbol(word);
        return session.describe(name);
    }
    let all = || registry::commands().chain(session.customs.values());
    let found = all().filter(|command| (command.usage() + &command.help).to_lowercase().contains(word));
    let lines: String = found.map(|command| format!("{}: {}\n", command.name, command.summary())).collect();
    if lines.is_empty() {
        let hint = did_you_mean(word, all().map(|command| command.name), "\"help\" lists the commands");
        fail!(at arguments["topic"].span, "no help mentions {}{hint}", quoted(word));
    }
    Ok(lines)
}

fn apropos(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    session.apropos(arguments.name("word").trim_start_matches('\'')).and_then(|text| say(session, &text))
}

fn describe(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let subject = session.scheme_value(&arguments["subject"])?;
    session.spend(100)?;
    session.describe(subject).and_then(|text| say(session, &text))
}

fn inspect(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let subject = arguments.get("subject").map(|subject| session.scheme_value(subject)).transpose()?;
    session.inspect(subject, &arguments.span).map(|()| Answer::Nothing)
}
