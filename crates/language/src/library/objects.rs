//! Objects and loops.

use std::sync::Arc;

use flyby_animation::{Formula, Value};
use flyby_base::asset::AssetId;
use flyby_base::{Result, counted, did_you_mean, fail, limits, quoted};
use flyby_film::{Argument, Call, Film, Object, Stage, Step, Thing, Word, all_given};
use flyby_passes::{Card, FLAT_HEIGHT, Lens};
use glam::{DAffine3, DVec3};

use super::molecules::placing::MoleculeOptions;
use super::sounds::plain_cue;
use super::{defines, models, molecules, playing, plot, simulations};
use crate::arguments::Arguments;
use crate::{Ability, Action, BlockBody, Command, Declared, Home, Interpreter, PauseOptions, Statement, Vocabulary};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        ObjectCommand::declaration(),
        DrawCommand::declaration(),
        RepeatCommand::declaration(),
        SketchCommand::declaration(),
    ]
}

command! {
    pub struct ObjectCommand {
        takes { name: NewName }
        takes_many { parameter: Symbol }
    }
    block("object", object)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines something to draw, from the lines up to end. Its parameters are symbols inside it. Its \
             transforms and colours do not leak out.",
        )
        .example("object ball x\n  translate x 0 0\n  disc 60\nend\ndraw ball -200\ndraw ball 200")
}

impl ObjectCommand<'_> {
    /// What a body in Scheme is called with.
    pub(crate) fn parameter_names(&self) -> Vec<Formula> {
        self.parameter.iter().map(|name| name.formula.clone()).collect()
    }
}

fn object(interpreter: &mut Interpreter, args: ObjectCommand, body: BlockBody) -> Result<()> {
    let mut parameters = Vec::new();
    for name in &args.parameter {
        if parameters.contains(name.text) {
            fail!(at name.span, "there is a parameter called {} already; rename one", quoted(name.text));
        }
        parameters.push(name.text.clone());
    }
    let steps = interpreter.collect(body, &args.parameter_names())?;
    interpreter.define(args.name, Thing::Object(Arc::new(Object { parameters, steps })));
    Ok(())
}

command! {
    pub struct DrawCommand {
        takes { name: Thing }
        takes_many { value: Any }
        option "clip" { clip: Text }
        option "frame" { frame: Number }
        flag "loop" { loops: Flag }
        flag "fit" { fit: Flag }
        option "extent" { x1: Number, y1: Number, x2: Number, y2: Number }
        option "lights" { lights: Switch }
        flag "centred" { centred: Flag }
        option "perspective" { perspective: Number }
        with { molecular: MoleculeOptions }
        with { pauses: PauseOptions }
        with { naming: Naming }
    }
    step("draw", draw)
        .values_owed(values_owed)
        .added_by(add_drawing)
        .has_subject()
        .help(
            "Draws an object, with a value for each of its parameters; or an image, a model, a molecule, a cel, a \
             sequence or a simulation. An image is one unit a pixel in a flat layer, and 2 units high in one with a \
             camera. A sequence, a simulation, an animated image, or a model's clips play at the shot's \
             frame or the one given. A model plays the clip that is named, or none; or else its first, with each other \
             that moves other nodes. Its own lights shine unless they are off. Fit centres a model or a molecule in a sphere of radius 1, and a drawing or an \
             image in a flat frame; with an extent, it is the box between those two corners of a drawing that is \
             fitted. Molecules from files keep their places to the layer's first, unless they are centred. A \
             molecule may be coloured by a scheme of the molecule command. It may be drawn with another, in the place and conformation of that; as one of its file's biological \
             assemblies; as one of its models or between two, and with loop, back and forth; a share of the way toward \
             the conformation of another; or so many ångströms away, out of a receptor's pocket. Cut takes off what is \
             more than so many ångströms in front of the point that the camera looks at, and caps it. A curve \
             is drawn as a plot. In a flat layer, perspective sees a drawing's depth from that far off. With as, an \
             object's parameters are fields too, and so are a model's morph targets and each NODE.turn-x, -y and -z. \
             So are the x, y, turn, scale, opacity, color, pivot-x and pivot-y of each part of an SVG that has an id.",
        )
        .example("object dot r\n  disc r\nend\ndraw dot 50 as pulse\nkey pulse.r 0 50\nkey pulse.r 24 200")
}

impl<'a> DrawCommand<'a> {
    /// The corners of the box that is to be fitted, if they are given.
    pub fn extent(&self) -> Option<[Argument<'a>; 4]> {
        all_given([self.x1, self.y1, self.x2, self.y2])
    }

    /// The frame of its own that the thing shows now.
    pub(super) fn frame_now(&self, stage: &mut Stage) -> Result<f64> {
        let frame = stage.optional_number(self.frame)?.unwrap_or(stage.scope.frame());
        Ok(self.pauses.read_with(&mut |formula| stage.scope.number(formula))?.clock(frame))
    }

    /// Fails for an option that this kind of thing would not read.
    fn refuse_idle_options(&self, thing: &Thing, film: &Film) -> Result<()> {
        let flag = |flag: Option<Word<'a>>| flag.map(|word| word.formula);
        let options = [
            ("clip", self.clip.formula),
            ("lights", self.lights.map(|state| state.word.formula)),
            ("frame", self.frame.formula),
            ("pause", self.pauses.pause_after.first().map(|first| first.formula)),
            ("loop", flag(self.loops)),
            ("fit", flag(self.fit)),
            ("extent", self.x1.formula),
            ("centred", flag(self.centred)),
            ("perspective", self.perspective.formula),
        ];
        for (option, formula) in options.into_iter().chain(self.molecular.given()) {
            if let Some(formula) = formula.filter(|_| !is_drawn_with(option, thing, film)) {
                fail!(at formula.span, "{} is {thing}, which has no use for {option}; remove it", quoted(self.name.text));
            }
        }
        Ok(())
    }
}

/// Whether `draw` reads an option for this kind of thing.
pub fn is_drawn_with(option: &str, thing: &Thing, film: &Film) -> bool {
    let is_model = matches!(thing, Thing::Model(_));
    let is_sequence = matches!(thing, Thing::Sequence(_));
    let is_drawing = is_sequence || matches!(thing, Thing::Cel(_));
    let is_molecule = matches!(thing, Thing::Molecule(_));
    let is_simulation = matches!(thing, Thing::Simulation(_));
    let plays = is_model || is_sequence || animation_seconds(film, thing).is_some();
    match option {
        "clip" | "lights" => is_model,
        "frame" | "pause" => plays || is_simulation,
        "loop" => plays || is_molecule,
        "fit" => is_model || is_drawing || is_molecule || matches!(thing, Thing::Image(_) | Thing::Picture(_)),
        "extent" | "perspective" => is_drawing,
        "centred" => is_molecule,
        "cut" => is_molecule || is_simulation,
        "color-by" | "with" | "assembly" | "model" | "toward" | "out-of" => {
            matches!(thing, Thing::Molecule(molecule) if !molecule.is_blobs)
        }
        _ => true,
    }
}

/// An object's values come first, even one that is spelt like an option, as in `draw ball frame`.
fn values_owed(film: &Film, so_far: &Call) -> usize {
    let thing = so_far.fields.first().and_then(|(_, name)| film.thing(name.word()?));
    thing.map_or(0, |thing| thing.parameters().len())
}

/// A sound is played instead. Anything else may make its shot longer, and an object's parameters become fields.
fn add_drawing(interpreter: &mut Interpreter, step: Step) {
    let args = DrawCommand::read(&step.call);
    let is_in_layer = !interpreter.blocks.is_collecting();
    match interpreter.film.thing(args.name.text).cloned() {
        Some(Thing::Sound(recording)) if is_in_layer && interpreter.film.sounds.len() < limits::SOUNDS => {
            let cue = plain_cue(interpreter, recording, &step.call.span);
            return interpreter.film.sounds.push(cue);
        }
        Some(Thing::Object(object)) => {
            let fields = object.parameters.iter().zip(&args.value).map(|(name, value)| (&**name, value.formula));
            interpreter.define_fields(&step.call, fields.collect());
        }
        _ if is_in_layer => {
            let last_frame = last_frame_played(&interpreter.film, &step);
            let shot = interpreter.open_shot();
            shot.clip_end = shot.clip_end.max(last_frame);
        }
        _ => {}
    }
    interpreter.add(step);
}

/// How long a thing plays, if it is an animated image.
fn animation_seconds(film: &Film, thing: &Thing) -> Option<f64> {
    let Thing::Image(image) = thing else { return None };
    film.assets.get(&image.id)?.frames.last().map(|(end, _)| *end)
}

/// The last frame of the clip or the sequence that a step plays from the start of its shot, or else 0.
pub fn last_frame_played(film: &Film, step: &Step) -> u32 {
    let Some(args) = DrawCommand::of(&step.call).filter(|args| !args.frame.is_given()) else { return 0 };
    let last = match film.things.get(args.name.text) {
        Some(Thing::Model(model)) => {
            let named = |name: &Formula| Vec::from_iter(model.clip(&name.to_string()));
            let seconds = models::seconds(&args.clip.formula.map_or_else(|| model.usual_clips(), named));
            (seconds * film.fps - 1e-3).ceil() as u32
        }
        Some(Thing::Sequence(sequence)) => sequence.last_frame(),
        Some(Thing::Simulation(simulation)) => simulation.steps,
        Some(other) => animation_seconds(film, other).map_or(0, |seconds| (seconds * film.fps - 1.001).ceil() as u32),
        None => 0,
    };
    let shot = &film.opening;
    let pauses =
        args.pauses.read_with(&mut |formula| shot.scope(&shot.layers[0], 0.0).number(formula)).unwrap_or_default();
    (pauses.elapsed(last.into()).ceil() as u32).min(limits::FRAMES - 1)
}

fn draw(stage: &mut Stage, args: DrawCommand) -> Result<()> {
    let name = args.name.text;
    let film = stage.film;
    let Some(thing) = film.thing(name) else {
        let hint =
            did_you_mean(name, film.thing_names(), "define it with object, cel or sequence, or bring it in with use");
        fail!(at args.name.span, "nothing to draw is called {}{hint}", quoted(name));
    };
    let parameters = thing.parameters();
    if args.value.len() != parameters.len() {
        let usage: String = parameters.iter().map(|parameter| format!(" {}", parameter.to_uppercase())).collect();
        let wanted = counted(parameters.len(), "value");
        fail!("{} takes {wanted}, not {}; write draw {name}{usage}", quoted(name), args.value.len());
    }
    args.refuse_idle_options(thing, film)?;
    match thing {
        Thing::Model(model) => models::draw(stage, &args, model),
        Thing::Cel(_) | Thing::Sequence(_) => playing::draw(stage, &args, thing),
        Thing::Molecule(molecule) => molecules::placing::draw(stage, &args, molecule),
        Thing::Simulation(simulation) => simulations::draw(stage, &args, simulation),
        Thing::Machine(_) => fail!("{} is a machine; start it in a simulation, and draw that", quoted(name)),
        Thing::Sound(_) => fail!("{} is a sound; play it with sound, outside any object", quoted(name)),
        Thing::Image(image) => draw_image(stage, &args, image.id.clone(), [image.width, image.height]),
        Thing::Picture(picture) => draw_image(stage, &args, AssetId::picture(name), [picture.width, picture.height]),
        Thing::Curve(curve) => plot::draw(stage, curve, &args.call.span),
        Thing::Table(_) => {
            fail!("{} is a table; add the line axes, and then plot, scatter or bars {name}", quoted(name))
        }
        Thing::Font(_) => fail!("{} is a font; choose it with font {name}, and write with text", quoted(name)),
        Thing::Object(object) => draw_object(stage, &args, object),
    }
}

fn draw_object(stage: &mut Stage, args: &DrawCommand, object: &Object) -> Result<()> {
    let mut locals = Vec::new();
    for (parameter, formula) in object.parameters.iter().zip(&args.value) {
        let value = stage.overridden(args.call, parameter)?.map_or_else(|| stage.scope.evaluate(formula), Ok)?;
        locals.push((parameter.clone(), value));
    }
    stage.owners.push(args.name.text.clone());
    stage.call(&object.steps, locals).map_err(|error| error.via("drawn from", &args.call.span))?;
    stage.owners.pop();
    Ok(())
}

fn draw_image(stage: &mut Stage, args: &DrawCommand, id: AssetId, size: [u32; 2]) -> Result<()> {
    let frame = args.frame_now(stage)?;
    let picture = Some(if frame == stage.scope.frame() { stage.realised(id)? } else { stage.image_at(id, frame)? });
    let lens = stage.camera.lens;
    let [width, height] = size.map(f64::from);
    let unit = match (lens, args.fit) {
        (Lens::Flat, Some(_)) => FLAT_HEIGHT / 2.0 * (stage.aspect() / width).min(1.0 / height),
        (Lens::Flat, None) => 0.5,
        _ => 1.0 / height,
    };
    let half = DVec3::new(width * unit, height * unit, 1.0);
    let pose = stage.pose() * DAffine3::from_scale(half);
    stage.warn_if_buried(half.truncate().length(), &args.call.span);
    stage.draw(Card { lens, pose, color: stage.ink(), picture, round: false })
}

command! {
    struct RepeatCommand {
        takes { name: Symbol, from: Number, to: Number }
    }
    block("repeat", repeat)
        .abilities(&[Ability::RunsLines, Ability::Repeats, Ability::WrapsSteps])
        .help(
            "Runs the lines up to end once for each step of 1 from FROM up to TO, both included. If the lines only \
             draw, FROM and TO may change with the frame. It never counts down.",
        )
        .example(
            "repeat i 1 12\n  push\n  translate (* 400 (sind (* i 30))) (* 400 (cosd (* i 30))) 0\n  text i\n  \
             pop\nend",
        )
}

/// The counter's values. The last may fall short of `to` by a rounding error.
fn counts(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..u32::MAX).map(move |step| from + f64::from(step)).take_while(move |count| *count <= to + 1e-9)
}

fn only_draws(vocabulary: &Vocabulary, lines: &[Statement]) -> bool {
    lines.iter().all(|line| match vocabulary.find(&line.head) {
        Ok(command) if command.can(Ability::WrapsSteps) => only_draws(vocabulary, &line.body),
        Ok(command) => matches!(command.action, Action::Step(_)),
        Err(_) => false,
    })
}

/// A loop that only draws runs at every frame. Any other, such as one that sets keys, runs once, now.
fn repeat(interpreter: &mut Interpreter, args: RepeatCommand, body: BlockBody) -> Result<()> {
    let name = args.name.text;
    let is_live = match body {
        BlockBody::Lines(lines) => {
            interpreter.blocks.is_collecting() || only_draws(&interpreter.environment.vocabulary, lines)
        }
        // A procedure gets the counter as a number whenever it can.
        BlockBody::Procedure(_) => !(args.from.is_constant() && args.to.is_constant()),
    };
    if is_live {
        let outer = interpreter.counters.clone();
        interpreter.counters.retain(|(counter, _)| counter != name);
        let body = interpreter.collect(body, std::slice::from_ref(args.name.formula));
        interpreter.counters = outer;
        interpreter.add(Step { body: body?, ..Step::new(args.call.clone(), repeat_steps) });
        return Ok(());
    }
    for count in counts(interpreter.fixed_number(&args.from)?, interpreter.fixed_number(&args.to)?) {
        interpreter.counters.push((name.clone(), count));
        let result = interpreter.run_body(body, &[Formula::constant(count, &args.call.span)], true);
        interpreter.counters.pop();
        result?;
    }
    Ok(())
}

fn repeat_steps(stage: &mut Stage, step: &Step) -> Result<()> {
    let args = RepeatCommand::read(&step.call);
    for count in counts(stage.number(args.from)?, stage.number(args.to)?) {
        stage.scope.locals.push((args.name.text.clone(), Value::Number(count)));
        stage.nested(&step.body)?;
        stage.scope.locals.pop();
    }
    Ok(())
}

command! {
    struct SketchCommand {}
    block("sketch", sketch)
        .abilities(&[Ability::WrapsSteps])
        .help(
            "Gives an object a simpler drawing for the line test: the lines and solids up to end. They are not in \
             the picture.",
        )
        .example("object ball\n  sphere 1\n  sketch\n    line 0 -1 0  0 1 0\n  end\nend\ncamera 0 0 5\ndraw ball")
}

fn sketch(interpreter: &mut Interpreter, args: SketchCommand, body: BlockBody) -> Result<()> {
    if !interpreter.blocks.is_collecting() {
        fail!("a sketch stands in for an object; move it inside one");
    }
    let body = interpreter.collect(body, &[])?;
    interpreter.add(Step { body, ..Step::new(args.call.clone(), |stage, step| stage.sketch(&step.body)) });
    Ok(())
}
