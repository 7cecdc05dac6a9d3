//! Passes written out by hand, or by `flyby dump`.

use flyby_base::{Located, Result, did_you_mean, fail, quoted};
use flyby_film::Stage;
use flyby_passes::{Made, Pass};

use crate::Command;
use crate::arguments::Keyword;

pub(crate) fn commands() -> Vec<Command> {
    vec![PassCommand::declaration()]
}

/// The name of a kind of pass.
#[derive(Clone, Copy)]
struct PassKind(&'static str);

impl Keyword for PassKind {
    const WORDS: &'static [&'static str] = Pass::KINDS;

    fn named(word: &str) -> Option<Self> {
        Pass::KINDS.iter().find(|kind| **kind == word).map(|kind| Self(kind))
    }
}

command! {
    struct PassCommand {
        takes { kind: PassKind, fields: Braces }
        option "on" { target: NewName }
    }
    step("pass", pass)
        .help(
            "Hands one resolved drawing step straight to its renderer. This is what flyby dump writes. With on, it \
             draws on an off-screen target, which a later composite pass can read.",
        )
        .example(
            "pass glow {\"lens\": \"flat\", \"centre\": [0, 0, 0], \"radius\": 40, \"glare\": 0.01, \"color\": [1, \
             0.8, 0.5, 1]}",
        )
}

fn pass(stage: &mut Stage, args: PassCommand) -> Result<()> {
    let PassKind(kind) = args.kind.value;
    let place = &args.fields.span;
    let pass = match Pass::from_json(kind, args.fields.text) {
        Ok(pass) => pass,
        Err(error) => {
            fail!(at place, "these are not the fields of a {kind} pass: {error} of them; compare a dumped frame")
        }
    };
    for need in pass.needs().into_iter().filter(|need| !(need.id.is_made() && stage.has_made(&need.id))) {
        stage.film.check_asset(&need).at(place)?;
    }
    let target = args.target.map(|target| target.text);
    check(&pass).at(place)?;
    for source in pass.sources() {
        let earlier: Vec<&str> = stage.targets().take_while(|name| target.is_none_or(|own| **own != **name)).collect();
        if !earlier.contains(&source.as_str()) {
            let hint = did_you_mean(source, earlier, "draw on it first, with pass … on NAME");
            fail!(at place, "no earlier target is called {}{hint}", quoted(source));
        }
    }
    match target {
        Some(target) => stage.draw_on(target, pass),
        None => stage.draw(pass),
    }
}

fn check(pass: &Pass) -> Result<()> {
    match pass {
        Pass::Solids(solids) => solids.check(),
        Pass::Made(Made::Picture { passes, .. }) => passes.all().try_for_each(check),
        _ => Ok(()),
    }
}
