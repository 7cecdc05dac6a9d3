//! Symbols, keys, and looking at their values.

use flyby_animation::{Expression, Key, KeyLine, Law, Loop, Origin, Value, show_number};
use flyby_base::{Result, fail, limits, quoted};
use flyby_film::{Argument, KnobRange, all_given};

use crate::arguments::is_on;
use crate::interpreter::Counting;
use crate::{Command, Entering, Home, Interpreter, PauseOptions, QueryAnswer};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        SetCommand::declaration(),
        KeyCommand::declaration(),
        LoopCommand::declaration(),
        LogarithmicCommand::declaration(),
        KnobCommand::declaration(),
        DriveCommand::declaration(),
        ValueCommand::declaration(),
        PendingSymbolsCommand::declaration(),
        FrameCommand::declaration(),
        PrintCommand::declaration(),
    ]
}

command! {
    pub struct SetCommand {
        takes { name: Symbol, value: Any }
    }
    run("set", set)
        .sets(Home::Shot, |call| vec![Self::read(call).name.text.to_string()])
        .help(
            "Gives a symbol a number, colour, date, text or formula for the whole shot. Before the first shot, it is \
             every shot's default. Keys win over it.",
        )
        .example("set spin (* 3 frame)\nrotate spin z\ntext \"Round we go\"")
}

fn set(interpreter: &mut Interpreter, args: SetCommand) -> Result<()> {
    let name = args.name.text;
    let value = interpreter.overridden_set(name, args.value.formula)?;
    // Of a layer's setting and a `set` of the same name, the later wins.
    if let Some(setting) = interpreter.open_layer().settings.get_mut(name) {
        let mut mentioned = Default::default();
        setting.mentions(&mut mentioned);
        if !mentioned.contains(name) {
            *setting = value.clone();
        }
    }
    interpreter.open_shot().symbols.set(name.clone(), value);
    Ok(())
}

choice!(impl Law);

arguments! {
    /// The two handles of a cubic Bézier curve, which shape the way to a key.
    pub struct BezierHandles {
        option "bezier" { x1: Number, y1: Number, x2: Number, y2: Number }
    }
}

impl<'a> BezierHandles<'a> {
    pub fn given(&self) -> Option<[Argument<'a>; 4]> {
        all_given([self.x1, self.y1, self.x2, self.y2])
    }
}

command! {
    pub struct KeyCommand {
        takes { name: Symbol, frame: Number, value: Any }
        may_take { law: Law }
        with { handles: BezierHandles }
    }
    run("key", key)
        .sets(Home::Shot, |call| vec![key_setting(&Self::read(call))])
        .entered(Entering::AsKey)
        .help(
            "Gives a symbol a value at a frame of the shot. LAW shapes the way to this key: smooth (the default), \
             linear, accelerate, decelerate, ease, hold, overshoot or spring. With bezier, two handles shape it instead, as in CSS. \
             Settings such as fov and time can be keyed too.",
        )
        .example("show saturn\nkey fov 0 40\nkey fov 48 15 ease")
}

fn key_setting(args: &KeyCommand) -> String {
    let frame = match &args.frame.expression {
        Expression::Constant(Value::Number(frame)) if f64::from(*frame as u32) == *frame => (*frame as u32).to_string(),
        Expression::Constant(Value::Number(frame)) => show_number(*frame, 12),
        _ => args.frame.span.text().to_owned(),
    };
    format!("key {} {frame}", args.name.text)
}

fn key(interpreter: &mut Interpreter, args: KeyCommand) -> Result<()> {
    let last = (limits::FRAMES - 1).saturating_sub(interpreter.open_shot().start);
    let time = interpreter.moment(&args.frame, "a key's frame", 0..=last)?;
    let law = match (args.law, args.handles.given()) {
        (Some(law), Some(_)) => fail!(at law.span, "a key has a law or bezier, not both; remove one"),
        (_, Some(handles)) => bezier(interpreter, handles)?,
        (law, None) => law.map_or(Law::Smooth, |law| law.value),
    };
    let written = KeyLine { line: args.call.span.clone(), frame: args.frame.formula.clone() };
    let written = (!interpreter.blocks.is_nested()).then(|| written.into());
    let key = Key { written, ..Key::at(time, args.value.formula.clone(), law) };
    let is_plain = matches!(args.frame.expression, Expression::Constant(_));
    let track = interpreter.open_shot().symbols.tracks.get(args.name.text).filter(|track| !track.inherited);
    if !is_plain
        && key.written.is_some()
        && track.is_some_and(|track| track.keys().iter().any(|old| old.frame == key.frame))
    {
        let name = quoted(args.name.text);
        interpreter.warn(
            format!("two keys of {name} fall on frame {}, and the later replaces the earlier", key.frame),
            &args.call.span,
        );
    }
    interpreter.open_shot().symbols.key(args.name.text.clone(), key);
    Ok(())
}

fn bezier(interpreter: &mut Interpreter, arguments: [Argument; 4]) -> Result<Law> {
    let mut handles = [0.0; 4];
    for (index, (handle, argument)) in handles.iter_mut().zip(arguments).enumerate() {
        *handle = interpreter.fixed_number(&argument)?;
        if index % 2 == 0 && !(0.0..=1.0).contains(handle) {
            fail!(at argument.span, "a handle's X is a share of the time between the keys; use 0 to 1");
        }
    }
    Ok(Law::Bezier(handles))
}

command! {
    pub struct LoopCommand {
        takes { name: Symbol }
        may_take { state: Switch }
        with { pauses: PauseOptions }
    }
    run("loop", loop_keys)
        .sets(Home::Shot, |call| vec![format!("loop {}", Self::read(call).name.text)])
        .help("Repeats a symbol's keys, from the first to the last, for the rest of the shot.")
        .example("shot beat 96\nkey r 0 50\nkey r 6 120\nkey r 24 50\nloop r\ndisc r")
}

fn loop_keys(interpreter: &mut Interpreter, args: LoopCommand) -> Result<()> {
    let pauses = interpreter.pauses(&args.pauses)?;
    let round = Loop { pauses, line: args.call.span.clone(), is_written: !interpreter.blocks.is_nested() };
    let loops = &mut interpreter.open_shot().symbols.loops;
    if is_on(args.state) {
        loops.insert(args.name.text.clone(), round);
    } else {
        loops.remove(args.name.text);
    }
    Ok(())
}

command! {
    struct LogarithmicCommand {
        takes { name: Symbol }
        may_take { state: Switch }
    }
    run("logarithmic", logarithmic)
        .sets(Home::Shot, |call| vec![format!("logarithmic {}", Self::read(call).name.text)])
        .help("Makes a symbol pass from key to key by equal factors, as a distance or a zoom should.")
        .example("view at earth\nspace\nkey view.distance 0 1e7\nkey view.distance 96 2e4\nlogarithmic view.distance")
}

fn logarithmic(interpreter: &mut Interpreter, args: LogarithmicCommand) -> Result<()> {
    let names = &mut interpreter.open_shot().symbols.logarithmic;
    if is_on(args.state) {
        names.insert(args.name.text.clone());
    } else {
        names.remove(args.name.text);
    }
    Ok(())
}

command! {
    struct KnobCommand {
        takes { name: Symbol, from: Any, to: Any }
        option "step" { step: Number }
    }
    run("knob", knob)
        .sets(Home::Definition, |call| vec![format!("knob {}", Self::read(call).name.text)])
        .help("Gives a symbol's slider in the studio its range, and puts it at the top.")
        .example(
            "knob petals 3 24 step 1\nset petals 8\nrepeat i 1 petals\n  rotate (/ 360 petals) z\n  text \"o\" at \
             200 0\nend",
        )
}

fn knob(interpreter: &mut Interpreter, args: KnobCommand) -> Result<()> {
    let from = interpreter.fixed_number(&args.from)?;
    let to = interpreter.fixed_number(&args.to)?;
    let step = interpreter.optional_fixed(args.step)?;
    if from >= to || step.is_some_and(|step| step <= 0.0) {
        fail!("a knob runs from a smaller number to a larger one, in steps above 0; change the numbers");
    }
    interpreter.film.knobs.insert(args.name.text.clone(), KnobRange { from, to, step });
    Ok(())
}

command! {
    struct DriveCommand {
        takes { name: Symbol, procedure: Procedure }
    }
    run("drive", drive)
        .sets(Home::Shot, |call| vec![format!("drive {}", Self::read(call).name.text)])
        .help(
            "Animates a symbol by a Scheme procedure of the frame within the shot. It is called once for each frame \
             when the script runs, and never in playback. It replaces the symbol's keys.",
        )
        .example("shot fall 48\n(drive 'y (lambda (frame) (- 400 (* 0.35 frame frame))))\ntranslate 0 y 0\ndisc 40")
}

fn drive(interpreter: &mut Interpreter, args: DriveCommand) -> Result<()> {
    let driver = Origin::Driver { procedure: interpreter.procedure(&args.procedure)?, span: args.call.span.clone() };
    interpreter.open_shot().symbols.drive(args.name.text.clone(), driver);
    Ok(())
}

command! {
    struct ValueCommand {
        takes { value: Any }
        may_take { frame: Number }
        option "in" { shot: Shot }
    }
    query("value", value)
        .help(
            "Gives a symbol or a formula at the playhead, or at a frame of this shot or another. In on-frame and \
             watch, FRAME counts within the film unless a shot is named.",
        )
        .example("key x 0 0\nkey x 24 12\n(display (value 'x 6))")
}

fn value(interpreter: &mut Interpreter, args: ValueCommand) -> Result<QueryAnswer> {
    args.value.mentions(&mut interpreter.queried);
    let frame = args.frame.formula.map(|frame| interpreter.number_at_playhead(frame)).transpose()?;
    let shot = args.shot.map(|shot| interpreter.film.shot_named(&shot)).transpose()?;
    let (shot, frame) = match (shot, frame, interpreter.blocks.callback()) {
        (None, None, _) => return interpreter.at_playhead(&args.value).map(QueryAnswer::Value),
        (Some(shot), frame, _) => (shot, frame.unwrap_or(0.0)),
        (None, Some(frame), Some(Counting::Shot(shot))) => (shot, frame),
        (None, Some(frame), Some(Counting::Film)) => {
            let shot = interpreter.film.shot_at(frame as u32);
            (shot, frame - f64::from(interpreter.film.shots()[shot].start))
        }
        (None, Some(frame), None) => (interpreter.shot_index(), frame),
    };
    interpreter.in_shot(shot, frame, &|scope| scope.evaluate(&args.value)).map(QueryAnswer::Value)
}

command! {
    struct PendingSymbolsCommand {}
    query("pending-symbols", pending_symbols)
        .help("Prints the symbols that have pending values in the shot under the playhead.")
        .example("set r 50\ndisc r\npending-symbols")
}

fn pending_symbols(interpreter: &mut Interpreter, _: PendingSymbolsCommand) -> Result<QueryAnswer> {
    let shot = interpreter.film.shot_at(interpreter.position.playhead);
    let own = interpreter.position.pending.iter().filter(|pending| pending.shot == shot);
    Ok(QueryAnswer::List(own.map(|pending| QueryAnswer::Name(pending.name.clone())).collect()))
}

command! {
    struct FrameCommand {
        takes { frame: Number }
    }
    query("frame", frame)
        .help("Moves the playhead to a frame of the film, counted from 0.")
        .example("shot one 48\nframe 24")
}

fn frame(interpreter: &mut Interpreter, args: FrameCommand) -> Result<QueryAnswer> {
    interpreter.position.playhead = interpreter.film_frame(&args.frame, "a frame", 0..=limits::FRAMES - 1)?;
    Ok(QueryAnswer::Nothing)
}

command! {
    struct PrintCommand {
        takes_many { value: Any }
    }
    query("print", print)
        .help("Prints values on one line, as they are at the playhead.")
        .example("key x 0 0\nkey x 24 12\nframe 6\nprint \"x is\" x")
}

fn print(interpreter: &mut Interpreter, args: PrintCommand) -> Result<QueryAnswer> {
    let mut values = Vec::new();
    for formula in args.value {
        formula.mentions(&mut interpreter.queried);
        values.push(QueryAnswer::Value(interpreter.at_playhead(&formula)?));
    }
    interpreter.write(&format!("{}\n", QueryAnswer::List(values))).map(|()| QueryAnswer::Nothing)
}
