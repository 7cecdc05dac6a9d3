//! Callbacks that watch a film as it plays.

use flyby_base::{Result, fail, limits};
use flyby_film::Arguments;

use crate::declare::{Action, Command, Home, Parameter, Type, number, parameter};
use crate::scheme::Probe;
use crate::{Answer, Session};

const PROCEDURE: Parameter = parameter("procedure", Type::Procedure);

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("watch", Action::Run(watch))
            .takes(&[parameter("value", Type::Text)])
            .may_take(&[PROCEDURE])
            .sets(Home::End, |arguments| vec![format!("watch {}", arguments["value"])])
            .help(
                "Shows a symbol or a formula over the viewer, and never in a download. With a procedure of the frame, it \
                 shows what that gives, and VALUE is the label.",
            )
            .example("key x 0 0\nkey x 24 100\ndisc x\nwatch x\nwatch \"area\" (lambda (frame) (* pi (square (value 'x))))"),
        Command::new("on-frame", Action::Run(on_frame))
            .takes(&[number("from"), number("to"), PROCEDURE])
            .home(Home::End)
            .help("Calls a procedure with each frame of the film that plays from FROM to TO. It may look and print, but not draw.")
            .example("shot one 24\n(on-frame 10 12 (lambda (frame) (print \"at\" frame)))"),
        Command::new("on-shot", Action::Run(on_shot))
            .takes(&[PROCEDURE])
            .home(Home::End)
            .help("Calls a procedure with the name of each shot that the playhead enters.")
            .example("shots one 24 two 24\n(on-shot (lambda (name) (format #t \"cut to ~a~%\" name)))"),
        Command::new("debug", Action::Query(debug))
            .takes(&[parameter("state", Type::Choice(&["on", "off"]))])
            .help("Switches watch, on-frame and on-shot on or off. They are on in the studio, and need --debug at the command line.")
            .example("debug off"),
    ]
}

fn add(session: &mut Session, probe: Probe, arguments: &Arguments) -> Result<()> {
    if session.probes.all.len() >= limits::CALLBACKS {
        fail!("a film has at most {} callbacks; let one procedure do the work of several", limits::CALLBACKS);
    }
    session.probes.all.push((probe, arguments.span.clone()));
    Ok(())
}

fn watch(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let procedure = arguments.get("procedure").map(|procedure| session.procedure(procedure)).transpose()?;
    arguments["value"].mentions(&mut session.queried);
    add(session, Probe::Watch(arguments["value"].clone(), procedure), arguments)
}

fn on_frame(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let from = session.whole(&arguments["from"], "the first frame", 0..=limits::FRAMES)?;
    let to = session.whole(&arguments["to"], "the last frame", from..=u32::MAX)?;
    let procedure = session.procedure(&arguments["procedure"])?;
    add(session, Probe::Frames(from..=to, procedure), arguments)
}

fn on_shot(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let procedure = session.procedure(&arguments["procedure"])?;
    add(session, Probe::Shots(procedure), arguments)
}

fn debug(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    session.probes.switch = Some(&**arguments.name("state") == "on");
    Ok(Answer::Nothing)
}
