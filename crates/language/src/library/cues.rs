//! Named moments.

use flyby_animation::Cue;
use flyby_base::{Result, limits};

use crate::{Command, Home, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![CueCommand::declaration()]
}

command! {
    pub struct CueCommand {
        takes { name: Symbol, time: Number }
    }
    run("cue", cue)
        .sets(Home::Shot, |call| vec![format!("cue {}", Self::read(call).name.text)])
        .help(
            "Names a moment of the shot. The name stands wherever a frame goes, above or below this line, and in \
             formulas such as (+ NAME 1s). It is a marker on the timeline, and all that hangs on it moves with it.",
        )
        .example("cue hello 1.5s\ntext \"Hello\" as greeting\nappear greeting at hello")
}

fn cue(interpreter: &mut Interpreter, args: CueCommand) -> Result<()> {
    let time = interpreter.overridden_set(args.name.text, args.time.formula)?;
    let frame = interpreter.moment(&time, "a cue's frame", 0..=limits::FRAMES - 1)?;
    let cue = Cue { frame, time, is_written: !interpreter.blocks.is_nested() };
    let symbols = &mut interpreter.open_shot().symbols;
    symbols.set(args.name.text.clone(), cue.time.clone());
    symbols.cues.insert(args.name.text.clone(), cue);
    Ok(())
}
