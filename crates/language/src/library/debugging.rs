//! Callbacks that watch a film as it plays.

use flyby_base::{Result, fail, limits};
use flyby_film::Call;

use crate::scheme::Callback;
use crate::{Command, Home, Interpreter, QueryAnswer};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        WatchCommand::declaration(),
        OnFrameCommand::declaration(),
        OnShotCommand::declaration(),
        DebugCommand::declaration(),
    ]
}

fn add(interpreter: &mut Interpreter, callback: Callback, call: &Call) -> Result<()> {
    let callbacks = &mut interpreter.environment.callbacks.all;
    if callbacks.len() >= limits::CALLBACKS {
        fail!("a film has at most {} callbacks; let one procedure do the work of several", limits::CALLBACKS);
    }
    callbacks.push((callback, call.span.clone()));
    Ok(())
}

command! {
    struct WatchCommand {
        takes { value: Text }
        may_take { procedure: Procedure }
    }
    run("watch", watch)
        .sets(Home::End, |call| vec![format!("watch {}", *Self::read(call).value)])
        .help(
            "Shows a symbol or a formula over the viewer, and never in a download. With a procedure of the frame, it \
             shows what that gives, and VALUE is the label.",
        )
        .example("key x 0 0\nkey x 24 100\ndisc x\nwatch x\nwatch \"area\" (lambda (frame) (* pi (square (value 'x))))")
}

fn watch(interpreter: &mut Interpreter, args: WatchCommand) -> Result<()> {
    let procedure = args.procedure.formula.map(|procedure| interpreter.procedure(procedure)).transpose()?;
    args.value.mentions(&mut interpreter.queried);
    add(interpreter, Callback::Watch(args.value.formula.clone(), procedure), args.call)
}

command! {
    struct OnFrameCommand {
        takes { from: Number, to: Number, procedure: Procedure }
    }
    run("on-frame", on_frame)
        .home(Home::End)
        .help(
            "Calls a procedure with each frame of the film that plays from FROM to TO. It may look and print, but \
             not draw.",
        )
        .example("shot one 24\n(on-frame 10 12 (lambda (frame) (print \"at\" frame)))")
}

fn on_frame(interpreter: &mut Interpreter, args: OnFrameCommand) -> Result<()> {
    let from = interpreter.film_frame(&args.from, "the first frame", 0..=limits::FRAMES)?;
    let to = interpreter.film_frame(&args.to, "the last frame", from..=u32::MAX)?;
    let procedure = interpreter.procedure(&args.procedure)?;
    add(interpreter, Callback::Frames(from..=to, procedure), args.call)
}

command! {
    struct OnShotCommand {
        takes { procedure: Procedure }
    }
    run("on-shot", on_shot)
        .home(Home::End)
        .help("Calls a procedure with the name of each shot that the playhead enters.")
        .example("shots one 24 two 24\n(on-shot (lambda (name) (format #t \"cut to ~a~%\" name)))")
}

fn on_shot(interpreter: &mut Interpreter, args: OnShotCommand) -> Result<()> {
    let procedure = interpreter.procedure(&args.procedure)?;
    add(interpreter, Callback::Shots(procedure), args.call)
}

command! {
    struct DebugCommand {
        takes { state: Switch }
    }
    query("debug", debug)
        .help(
            "Switches watch, on-frame and on-shot on or off. They are on in the studio, and need --debug at the \
             command line.",
        )
        .example("debug off")
}

fn debug(interpreter: &mut Interpreter, args: DebugCommand) -> Result<QueryAnswer> {
    interpreter.transcript.debug = Some(args.state.value);
    Ok(QueryAnswer::Nothing)
}
