//! Panels, sliders and buttons, and connections from keys and the mouse to symbols.

use std::mem::replace;

use flyby_animation::{Expression, Formula, Name};
use flyby_base::{Result, did_you_mean, fail, limits, quoted};
use flyby_film::{Argument, Call, Optional, Word};

use crate::controls::{NAMED_KEYS, POINTER_INPUTS};
use crate::{Ability, BlockBody, Command, Control, ControlKind, Home, Interpreter, Purpose};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        PanelCommand::declaration(),
        MenuCommand::declaration(),
        SliderCommand::declaration(),
        ColorPickerCommand::declaration(),
        ToggleCommand::declaration(),
        ButtonCommand::declaration(),
        CaptionCommand::declaration(),
        ConnectCommand::declaration(),
    ]
}

/// The setting that a control with this label makes.
fn slot(label: &Formula) -> Vec<String> {
    vec![format!("control {label}")]
}

/// A bare word is a label as it stands, and is not read as a symbol.
fn label(interpreter: &mut Interpreter, label: &Formula) -> Result<Name> {
    match &label.expression {
        Expression::Symbol(word) => Ok(word.clone()),
        _ => Ok(interpreter.fixed_value(label)?.to_string().into()),
    }
}

/// A control that does nothing yet. A tool's belongs to every shot.
fn plain(interpreter: &Interpreter, call: &Call, kind: ControlKind, label: Name) -> Control {
    Control {
        kind,
        label,
        symbol: None,
        range: None,
        step: None,
        gives: Vec::new(),
        goes_to: None,
        procedure: None,
        children: Vec::new(),
        shot: interpreter.position.place.shot.filter(|_| interpreter.purpose != Purpose::Tool),
        span: call.span.clone(),
    }
}

fn labelled(interpreter: &mut Interpreter, kind: ControlKind, text: Argument) -> Result<Control> {
    let label = label(interpreter, &text)?;
    Ok(plain(interpreter, text.call, kind, label))
}

fn callback(interpreter: &mut Interpreter, procedure: Optional) -> Result<Option<usize>> {
    procedure.formula.map(|procedure| interpreter.procedure(procedure)).transpose()
}

/// A panel takes the place of one with its title, so that a tool can be loaded again.
fn add(interpreter: &mut Interpreter, control: Control) -> Result<()> {
    interpreter.spend(50)?;
    let controls = &mut *interpreter.environment.controls;
    if control.kind == ControlKind::Panel {
        controls
            .retain(|other| other.kind != control.kind || other.label != control.label || other.shot != control.shot);
    }
    if controls.iter().chain([&control]).map(|outer| outer.family().len()).sum::<usize>() > limits::CONTROLS {
        fail!("there are more than {} controls; let a menu choose among them", limits::CONTROLS);
    }
    controls.push(control);
    Ok(())
}

impl Interpreter {
    /// The controls that a block makes.
    pub(crate) fn controls_of(&mut self, body: BlockBody) -> Result<Vec<Control>> {
        let outer = std::mem::take(&mut self.environment.controls);
        let marks = self.marks.len();
        let result = self.run_body(body, &[], true);
        self.marks.truncate(marks);
        let children = replace(&mut self.environment.controls, outer);
        result.map(|()| children.to_vec())
    }
}

command! {
    struct PanelCommand {
        takes { label: Text }
        flag "live" { live: Flag }
    }
    block("panel", panel)
        .sets(Home::Shot, |call| slot(&Self::read(call).label))
        .abilities(&[Ability::MakesControl])
        .help(
            "Groups the controls up to end under a title. Before the first shot they belong to every shot. With \
             live, a body in Scheme is called again after each edit, callback and cut, to build the panel anew.",
        )
        .example("set r 100\ndisc r\npanel \"Disc\"\n  slider r 10 500\nend")
}

fn panel(interpreter: &mut Interpreter, args: PanelCommand, body: BlockBody) -> Result<()> {
    let procedure = match (args.live, body) {
        (None, _) => None,
        (Some(_), BlockBody::Procedure(procedure)) => Some(interpreter.machine().keep(procedure)),
        (Some(live), _) => {
            fail!(at live.span, "a live panel is built by Scheme; write (panel \"Title\" 'live (lambda () …))")
        }
    };
    let children = interpreter.controls_of(body)?;
    let panel = Control { children, procedure, ..labelled(interpreter, ControlKind::Panel, args.label)? };
    add(interpreter, panel)
}

command! {
    struct MenuCommand {
        takes { label: Text }
    }
    block("menu", menu)
        .sets(Home::Shot, |call| slot(&Self::read(call).label))
        .abilities(&[Ability::MakesControl])
        .help("Offers the buttons up to end as a list that drops down.")
        .example("set r 100\ndisc r\nmenu \"Size\"\n  button \"Small\" set r 50\n  button \"Large\" set r 400\nend")
}

fn menu(interpreter: &mut Interpreter, args: MenuCommand, body: BlockBody) -> Result<()> {
    let children = interpreter.controls_of(body)?;
    if let Some(other) = children.iter().find(|child| child.kind != ControlKind::Button) {
        fail!(at other.span, "a menu holds only buttons; move this after its end");
    }
    let menu = Control { children, ..labelled(interpreter, ControlKind::Menu, args.label)? };
    add(interpreter, menu)
}

arguments! {
    /// The options of a control that holds a symbol's value.
    struct ControlOptions {
        option "call" { procedure: Procedure }
        option "label" { label: Text }
    }
}

impl ControlOptions<'_> {
    fn slot(&self, symbol: Word) -> Vec<String> {
        slot(self.label.formula.unwrap_or(symbol.formula))
    }

    /// Without a label, it has its symbol's name.
    fn control(&self, interpreter: &mut Interpreter, kind: ControlKind, symbol: Word) -> Result<Control> {
        let label = label(interpreter, self.label.formula.unwrap_or(symbol.formula))?;
        let procedure = callback(interpreter, self.procedure)?;
        Ok(Control { symbol: Some(symbol.text.clone()), procedure, ..plain(interpreter, self.call, kind, label) })
    }
}

command! {
    struct SliderCommand {
        takes { symbol: Symbol, from: Number, to: Number }
        option "step" { step: Number }
        with { options: ControlOptions }
    }
    run("slider", slider)
        .sets(Home::Shot, |call| Self::read(call).options.slot(Self::read(call).symbol))
        .abilities(&[Ability::MakesControl])
        .help(
            "Adds a slider that adjusts a symbol, without running any Scheme. With call, a procedure gets each value \
             too.",
        )
        .example("set r 100\ndisc r\nslider r 10 500 step 10 label \"Radius\"")
}

fn slider(interpreter: &mut Interpreter, args: SliderCommand) -> Result<()> {
    let from = interpreter.fixed_number(&args.from)?;
    let to = interpreter.fixed_number(&args.to)?;
    let step = interpreter.optional_fixed(args.step)?;
    if from >= to || step.is_some_and(|step| step <= 0.0) {
        fail!("a slider runs from a smaller number to a larger one, in steps above 0; change the numbers");
    }
    let slider = args.options.control(interpreter, ControlKind::Slider, args.symbol)?;
    add(interpreter, Control { range: Some((from, to)), step, ..slider })
}

command! {
    struct ColorPickerCommand {
        takes { symbol: Symbol }
        with { options: ControlOptions }
    }
    run("color-picker", color_picker)
        .sets(Home::Shot, |call| Self::read(call).options.slot(Self::read(call).symbol))
        .abilities(&[Ability::MakesControl])
        .help("Adds a colour picker that adjusts a symbol.")
        .example("set tint gold\ncolor tint\ndisc 200\ncolor-picker tint")
}

fn color_picker(interpreter: &mut Interpreter, args: ColorPickerCommand) -> Result<()> {
    let picker = args.options.control(interpreter, ControlKind::ColorPicker, args.symbol)?;
    add(interpreter, picker)
}

command! {
    struct ToggleCommand {
        takes { symbol: Symbol }
        with { options: ControlOptions }
    }
    run("toggle", toggle)
        .sets(Home::Shot, |call| Self::read(call).options.slot(Self::read(call).symbol))
        .abilities(&[Ability::MakesControl])
        .help("Adds a check box that makes a symbol 1 or 0.")
        .example("set titled 1\nopacity titled\ntext \"Title\"\ntoggle titled")
}

fn toggle(interpreter: &mut Interpreter, args: ToggleCommand) -> Result<()> {
    let toggle = args.options.control(interpreter, ControlKind::Toggle, args.symbol)?;
    add(interpreter, toggle)
}

arguments! {
    /// What a button or a connection does besides adjusting symbols.
    struct Reaction {
        option "call" { procedure: Procedure }
        option "go" { shot: Shot }
    }
}

impl Reaction<'_> {
    fn given_to(&self, interpreter: &mut Interpreter, control: Control) -> Result<Control> {
        let procedure = callback(interpreter, self.procedure)?;
        Ok(Control { procedure, goes_to: self.shot.map(|shot| shot.text.clone()), ..control })
    }
}

command! {
    struct ButtonCommand {
        takes { label: Text }
        list "set" { name: Symbol, value: Any }
        with { reaction: Reaction }
    }
    run("button", button)
        .sets(Home::Shot, |call| slot(&Self::read(call).label))
        .abilities(&[Ability::MakesControl])
        .help("Adds a button. It adjusts symbols, goes to a shot, or calls a procedure, in that order.")
        .example(
            "set r 100\ndisc r\nbutton \"Reset\" set r 100\nbutton \"Double\" call (lambda () (adjust 'r (* 2 (value \
             'r))))",
        )
}

fn button(interpreter: &mut Interpreter, args: ButtonCommand) -> Result<()> {
    let button = labelled(interpreter, ControlKind::Button, args.label)?;
    let mut button = args.reaction.given_to(interpreter, button)?;
    for (name, value) in args.name.iter().zip(&args.value) {
        button.gives.push((name.text.clone(), interpreter.fixed_value(value)?));
    }
    add(interpreter, button)
}

command! {
    struct CaptionCommand {
        takes { label: Text }
    }
    run("caption", caption)
        .home(Home::Shot)
        .abilities(&[Ability::MakesControl])
        .help("Adds a line of text among the controls.")
        .example("caption \"Drag the picture to look around\"")
}

fn caption(interpreter: &mut Interpreter, args: CaptionCommand) -> Result<()> {
    let caption = labelled(interpreter, ControlKind::Caption, args.label)?;
    add(interpreter, caption)
}

command! {
    struct ConnectCommand {
        takes { input: NewName }
        may_take { symbol: Symbol }
        option "by" { step: Number }
        option "to" { value: Any }
        option "between" { from: Number, to: Number }
        with { reaction: Reaction }
    }
    run("connect", connect)
        .home(Home::Shot)
        .abilities(&[Ability::MakesControl])
        .help(
            "Connects a key or the mouse straight to a symbol. INPUT is a character, left, right, up, down, space, \
             enter, page-up, page-down, click, wheel, drag-x, drag-y, mouse-x or mouse-y. It adds a step for each \
             press, notch or drag across the picture's height, or gives a value. The mouse's place runs between two \
             values.",
        )
        .example("set r 100\ndisc r\nconnect wheel r by 20 between 10 500\nconnect space r to 100")
}

fn connect(interpreter: &mut Interpreter, args: ConnectCommand) -> Result<()> {
    let input = Name::from(args.input.text.to_lowercase());
    let known = POINTER_INPUTS.iter().chain(&NAMED_KEYS);
    if input.chars().count() > 1 && !known.clone().any(|name| **name == *input) {
        let hint = did_you_mean(&input, known, "\"help connect\" lists them");
        fail!(at args.input.span, "no input is called {}{hint}", quoted(&input));
    }
    let range = interpreter.optional_fixed(args.from)?.zip(interpreter.optional_fixed(args.to)?);
    let step = interpreter.optional_fixed(args.step)?;
    let connection = Control { range, step, ..plain(interpreter, args.call, ControlKind::Connection, input.clone()) };
    let mut connection = args.reaction.given_to(interpreter, connection)?;
    let value = args.value.formula.map(|value| interpreter.fixed_value(value)).transpose()?;
    let is_place = input.starts_with("mouse-");
    match (args.symbol, value) {
        (None, None) if step.is_none() && (connection.procedure.is_some() || connection.goes_to.is_some()) => {}
        (None, _) => fail!(
            "a connection needs a symbol, a shot to go to or a procedure to call; write connect {input} SYMBOL by 1"
        ),
        (Some(_), _) if is_place && range.is_none() => {
            fail!("the mouse's place needs two values to run between; add between 0 1")
        }
        (Some(_), None) if !is_place && step.is_none() => {
            fail!("say what it does to the symbol; add by STEP, or to VALUE")
        }
        (Some(symbol), None) => connection.symbol = Some(symbol.text.clone()),
        (Some(symbol), Some(value)) => connection.gives = vec![(symbol.text.clone(), value)],
    }
    add(interpreter, connection)
}
