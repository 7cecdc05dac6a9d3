//! Panels, sliders and buttons, and connections from keys and the mouse to symbols.

use std::mem::{replace, take};

use flyby_animation::{Formula, Name, Value};
use flyby_base::{Result, did_you_mean, fail, limits, quoted};
use flyby_film::Arguments;

use crate::controls::{NAMED_KEYS, POINTER_INPUTS};
use crate::declare::{Action, Command, Home, Parameter, Type, number, parameter};
use crate::session::Body;
use crate::{Control, ControlKind, Session};

pub(crate) const TITLE: &str = "Controls";

const LABEL: Parameter = parameter("label", Type::Text);
const SYMBOL: Parameter = parameter("symbol", Type::Symbol);
const CALL: Parameter = parameter("procedure", Type::Procedure);

fn slot(arguments: &Arguments) -> Vec<String> {
    ["label", "symbol"]
        .iter()
        .filter_map(|field| arguments.get(field))
        .take(1)
        .map(|it| format!("control {it}"))
        .collect()
}

pub fn commands() -> Vec<Command> {
    let labelled = |command: Command| command.option("call", &[CALL]).option("label", &[LABEL]).sets(Home::Shot, slot);
    let acting = |command: Command| command.option("call", &[CALL]).option("go", &[parameter("shot", Type::Shot)]);
    vec![
        Command::new("panel", Action::Block(|session, it, body| group(session, it, body, ControlKind::Panel)))
            .takes(&[LABEL])
            .option("live", &[])
            .sets(Home::Shot, slot)
            .help(
                "Groups the controls up to end under a title. Before the first shot they belong to every shot. With live, a body \
                 in Scheme is called again after each edit, callback and cut, to build the panel anew.",
            )
            .example("set r 100\ndisc r\npanel \"Disc\"\n  slider r 10 500\nend"),
        Command::new("menu", Action::Block(|session, it, body| group(session, it, body, ControlKind::Menu)))
            .takes(&[LABEL])
            .sets(Home::Shot, slot)
            .help("Offers the buttons up to end as a list that drops down.")
            .example("set r 100\ndisc r\nmenu \"Size\"\n  button \"Small\" set r 50\n  button \"Large\" set r 400\nend"),
        labelled(Command::new("slider", Action::Run(slider)).takes(&[SYMBOL, number("from"), number("to")]).option("step", &[number("step")]))
            .help("Adds a slider that adjusts a symbol, without running any Scheme. With call, a procedure gets each value too.")
            .example("set r 100\ndisc r\nslider r 10 500 step 10 label \"Radius\""),
        labelled(Command::new("color-picker", Action::Run(|session, it| plain(session, it, ControlKind::ColorPicker))).takes(&[SYMBOL]))
            .help("Adds a colour picker that adjusts a symbol.")
            .example("set tint gold\ncolor tint\ndisc 200\ncolor-picker tint"),
        labelled(Command::new("toggle", Action::Run(|session, it| plain(session, it, ControlKind::Toggle))).takes(&[SYMBOL]))
            .help("Adds a check box that makes a symbol 1 or 0.")
            .example("set titled 1\nopacity titled\ntext \"Title\"\ntoggle titled"),
        acting(Command::new("button", Action::Run(button)).takes(&[LABEL]).lists("set", &[parameter("name", Type::Symbol), parameter("value", Type::Any)]))
            .sets(Home::Shot, slot)
            .help("Adds a button. It adjusts symbols, goes to a shot, or calls a procedure, in that order.")
            .example("set r 100\ndisc r\nbutton \"Reset\" set r 100\nbutton \"Double\" call (lambda () (adjust 'r (* 2 (value 'r))))"),
        Command::new("caption", Action::Run(|session, it| plain(session, it, ControlKind::Caption)))
            .takes(&[LABEL])
            .home(Home::Shot)
            .help("Adds a line of text among the controls.")
            .example("caption \"Drag the picture to look around\""),
        acting(
            Command::new("connect", Action::Run(connect))
                .takes(&[parameter("input", Type::NewName)])
                .may_take(&[SYMBOL])
                .option("by", &[number("step")])
                .option("to", &[parameter("value", Type::Any)])
                .option("between", &[number("from"), number("to")]),
        )
        .home(Home::Shot)
        .help(
            "Connects a key or the mouse straight to a symbol. INPUT is a character, left, right, up, down, space, enter, page-up, \
             page-down, click, wheel, drag-x, drag-y, mouse-x or mouse-y. It adds a step for each press, notch or drag across the \
             picture's height, or gives a value. The mouse's place runs between two values.",
        )
        .example("set r 100\ndisc r\nconnect wheel r by 20 between 10 500\nconnect space r to 100"),
    ]
}

fn constant(session: &mut Session, formula: &Formula) -> Result<Value> {
    session.in_shot(session.film.cursor.shot.unwrap_or(0), 0.0, |scope| scope.evaluate(formula))
}

/// What every kind takes from its parameters.
fn control(session: &mut Session, arguments: &Arguments, kind: ControlKind) -> Result<Control> {
    let symbol = arguments.word("symbol").cloned();
    let label = match arguments.get("label") {
        Some(Formula { expression: flyby_animation::Expression::Symbol(word), .. }) => word.clone(),
        Some(label) => constant(session, label)?.to_string().into(),
        None => symbol.clone().unwrap_or_default(),
    };
    let mut fixed = |field| arguments.get(field).map(|it| session.fixed(it)).transpose();
    let (range, step) = (fixed("from")?.zip(fixed("to")?), fixed("step")?);
    let (goes_to, shot) =
        (arguments.word("shot").cloned(), session.film.cursor.shot.filter(|_| session.issued.is_none()));
    let procedure = arguments.get("procedure").map(|it| session.procedure(it)).transpose()?;
    let (gives, children, span) = (Vec::new(), Vec::new(), arguments.span.clone());
    Ok(Control { kind, label, symbol, range, step, gives, goes_to, procedure, children, shot, span })
}

/// A panel takes the place of one with its title, so that a tool can be loaded again.
fn add(session: &mut Session, control: Control) -> Result<()> {
    session.spend(50)?;
    let is_same = |it: &Control| {
        it.kind == ControlKind::Panel && (it.kind, &it.label, it.shot) == (control.kind, &control.label, control.shot)
    };
    session.controls.retain(|it| !is_same(it));
    if session.controls.iter().chain([&control]).map(|it| it.family().len()).sum::<usize>() > limits::CONTROLS {
        fail!("there are more than {} controls; let a menu choose among them", limits::CONTROLS);
    }
    session.controls.push(control);
    Ok(())
}

impl Session {
    /// The controls that a block makes.
    pub(crate) fn controls_of(&mut self, body: Body) -> Result<Vec<Control>> {
        let outer = take(&mut self.controls);
        let result = self.run_body(body, &[], true);
        let children = replace(&mut self.controls, outer);
        result.map(|()| children)
    }
}

fn group(session: &mut Session, arguments: &Arguments, body: Body, kind: ControlKind) -> Result<()> {
    let procedure = match (arguments.get("live"), body) {
        (None, _) => None,
        (Some(_), Body::Procedure(procedure)) => Some(session.machine().keep(procedure)),
        (Some(live), _) => {
            fail!(at live.span, "a live panel is built by Scheme; write (panel \"Title\" 'live (lambda () …))")
        }
    };
    let marks = session.marks.len();
    let children = session.controls_of(body)?;
    session.marks.truncate(marks);
    if let Some(other) = children.iter().find(|it| kind == ControlKind::Menu && it.kind != ControlKind::Button) {
        fail!(at other.span, "a menu holds only buttons; move this after its end");
    }
    control(session, arguments, kind).and_then(|it| add(session, Control { children, procedure, ..it }))
}

fn plain(session: &mut Session, arguments: &Arguments, kind: ControlKind) -> Result<()> {
    control(session, arguments, kind).and_then(|it| add(session, it))
}

fn slider(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let slider = control(session, arguments, ControlKind::Slider)?;
    if slider.range.is_some_and(|(from, to)| from >= to) || slider.step.is_some_and(|step| step <= 0.0) {
        fail!("a slider runs from a smaller number to a larger one, in steps above 0; change the numbers");
    }
    add(session, slider)
}

fn button(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let mut button = control(session, arguments, ControlKind::Button)?;
    for (name, value) in arguments.all("name").filter_map(Formula::word).zip(arguments.all("value")) {
        button.gives.push((name.clone(), constant(session, value)?));
    }
    add(session, button)
}

fn connect(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (label, named) = (Name::from(arguments.name("input").to_lowercase()), POINTER_INPUTS.iter().chain(&NAMED_KEYS));
    if label.chars().count() > 1 && !named.clone().any(|it| **it == *label) {
        let hint = did_you_mean(&label, named, "\"help connect\" lists them");
        fail!(at arguments["input"].span, "no input is called {}{hint}", quoted(&label));
    }
    let mut it = Control { label, ..control(session, arguments, ControlKind::Connection)? };
    let value = arguments.get("value").map(|value| constant(session, value)).transpose()?;
    let is_place = it.label.starts_with("mouse-");
    match (&it.symbol, value) {
        (None, None) if it.step.is_none() && (it.procedure.is_some() || it.goes_to.is_some()) => {}
        (None, _) => fail!(
            "a connection needs a symbol, a shot to go to or a procedure to call; write connect {} SYMBOL by 1",
            it.label
        ),
        (Some(_), _) if is_place && it.range.is_none() => {
            fail!("the mouse's place needs two values to run between; add between 0 1")
        }
        (Some(_), None) if !is_place && it.step.is_none() => {
            fail!("say what it does to the symbol; add by STEP, or to VALUE")
        }
        (Some(_), None) => {}
        (Some(name), Some(value)) => (it.gives, it.symbol) = (vec![(name.clone(), value)], None),
    }
    add(session, it)
}
