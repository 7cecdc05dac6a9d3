//! Passes written out by hand, or by `flyby dump`.

use flyby_base::{Located, Result, did_you_mean, fail, quoted};
use flyby_film::{Stage, Step};
use flyby_passes::{Made, Pass};

use crate::declare::{Action, Command, Type, parameter};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("pass", Action::Step(pass))
            .takes(&[parameter("kind", Type::Choice(Pass::KINDS)), parameter("fields", Type::Braces)])
            .option("on", &[parameter("target", Type::NewName)])
            .help(
                "Hands one resolved drawing step straight to its renderer. This is what flyby dump writes. With on, \
                 it draws on an off-screen target, which a later composite pass can read.",
            )
            .example(
                "pass glow {\"lens\": \"flat\", \"centre\": [0, 0, 0], \"radius\": 40, \"glare\": 0.01, \
                 \"color\": [1, 0.8, 0.5, 1]}",
            ),
    ]
}

fn pass(stage: &mut Stage, step: &Step) -> Result<()> {
    let (kind, place) = (step.arguments.name("kind"), &step.arguments["fields"].span);
    let pass = match Pass::from_json(kind, step.arguments.name("fields")) {
        Ok(pass) => pass,
        Err(error) => {
            fail!(at place, "these are not the fields of a {kind} pass: {error} of them; compare a dumped frame")
        }
    };
    for need in pass.needs().into_iter().filter(|need| !(need.id.is_made() && stage.has_made(&need.id))) {
        stage.film.check_asset(&need).at(place)?;
    }
    let target = step.arguments.word("target");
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
