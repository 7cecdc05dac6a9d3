//! Shot lists, motion files, and narrowing playback.

use flyby_animation::{Formula, Name};
use flyby_base::{Result, fail, limits};
use flyby_film::{Call, Film, LayerAddress, Shot};

use super::film::start_shot;
use crate::arguments::Arguments;
use crate::interpreter::Block;
use crate::{Ability, BlockBody, Command, Entering, Home, Interpreter, QueryAnswer};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        ShotsCommand::declaration(),
        WithinCommand::declaration(),
        ShotListCommand::declaration(),
        MotionCommand::declaration(),
        SwitchCommand::declaration(),
        PlayCommand::declaration(),
    ]
}

/// `switch` and `play` may name shots that come later, so they wait here.
#[derive(Default)]
pub(crate) struct Deferred {
    switches: Vec<Feed>,
    play: Option<Call>,
}

/// The value that `switch` gives a symbol in one shot.
struct Feed {
    shot: Formula,
    symbol: Name,
    value: Formula,
}

impl Deferred {
    pub fn has_switches(&self) -> bool {
        !self.switches.is_empty()
    }
}

command! {
    pub struct ShotsCommand {
        takes_many { name: NewName, frames: Number }
    }
    run("shots", shots)
        .home(Home::NewShot)
        .help("Starts several shots, one after another, to be filled in with within. Scheme may give them as a list.")
        .example("(shots '((3 84) (4 402) (4a 48)))\nwithin 4a\n  text \"Insert\"\nend")
}

fn shots(interpreter: &mut Interpreter, args: ShotsCommand) -> Result<()> {
    args.name.into_iter().zip(args.frames).try_for_each(|(name, frames)| start_shot(interpreter, name, frames.into()))
}

command! {
    pub struct WithinCommand {
        takes { shot: Shot }
        option "layer" { layer: Number = 1.0 }
    }
    block("within", within)
        .home(Home::End)
        .help("Adds the lines up to end to a shot that has been started already, in its first layer or another.")
        .example("shots one 24 two 24\nwithin one\n  disc 100\nend")
}

fn within(interpreter: &mut Interpreter, args: WithinCommand, body: BlockBody) -> Result<()> {
    let shot = interpreter.film.shot_named(&args.shot)?;
    let layers = interpreter.film.shots()[shot].layers.len() as u32;
    let layer = interpreter.whole(&args.layer, "the layer", 1..=layers)? as usize - 1;
    let place = LayerAddress { shot: (!interpreter.film.shots.is_empty()).then_some(shot), layer };
    let length = interpreter.film.shots()[shot].frames();
    let outer = std::mem::replace(&mut interpreter.position.place, place);
    let result = interpreter.inside(Block::Within, |interpreter| interpreter.run_body(body, &[], false));
    interpreter.position.place = outer;
    if interpreter.film.shots()[shot].frames() == length {
        return result;
    }
    interpreter.spend(interpreter.film.shots.len() / 256)?;
    result.and(interpreter.film.lay_out())
}

command! {
    struct ShotListCommand {}
    query("shot-list", shot_list)
        .help("Prints each shot's name, first frame in the film, and length.")
        .example("shots one 24 two 48\nshot-list")
}

fn shot_list(interpreter: &mut Interpreter, _: ShotListCommand) -> Result<QueryAnswer> {
    interpreter.spend(interpreter.film.shots.len())?;
    let row = |shot: &Shot| {
        QueryAnswer::List(vec![
            QueryAnswer::Name(shot.name.clone()),
            QueryAnswer::number(shot.start),
            QueryAnswer::number(shot.frames()),
        ])
    };
    Ok(QueryAnswer::List(interpreter.film.shots().iter().map(row).collect()))
}

command! {
    pub struct MotionCommand {
        takes { file: File }
        option "as" { alias: NewName }
        option "at" { at: Number = 0.0 }
    }
    run("motion", motion)
        .home(Home::Shot)
        .abilities(&[Ability::Repeats])
        .help(
            "Loads a file of keys, its frame 0 at this frame of the shot. With as, each of its symbols becomes a \
             channel, NAME.SYMBOL. Before the first shot, it starts afresh in every shot.",
        )
        .example("shot one 48\nmotion \"bounce.fly\" at 12\ntranslate 0 height 0\ndisc 50")
}

fn motion(interpreter: &mut Interpreter, args: MotionCommand) -> Result<()> {
    let file = interpreter.file(args.file)?;
    let offset = interpreter.moment(&args.at, "a motion's first frame", 0..=limits::FRAMES - 1)?;

    // The file fills an empty set of symbols, which then joins the shot's.
    let outer = std::mem::take(&mut interpreter.open_shot().symbols);
    let result = interpreter.inside(Block::Motion, |interpreter| {
        interpreter.inside(Block::Lines { nested: true }, |interpreter| interpreter.run_file(&file))
    });
    let loaded = std::mem::replace(&mut interpreter.open_shot().symbols, outer);
    result.map_err(|error| error.via("loaded from", &args.call.span))?;

    let prefix = args.alias.map_or(String::new(), |name| format!("{}.", name.text));
    let channel = |name: &Name| loaded.names().any(|own| own == name).then(|| Name::from(format!("{prefix}{name}")));
    interpreter.open_shot().symbols.merge(&loaded, offset, &channel);
    Ok(())
}

command! {
    pub struct SwitchCommand {
        takes { name: Symbol }
        takes_many { shot: Shot, value: Any }
    }
    run("switch", switch)
        .sets(Home::End, |call| vec![format!("switch {}", Self::read(call).name.text)])
        .help("Feeds a symbol from another channel, value or formula in each shot. Nothing blends across a cut.")
        .example(
            "motion \"bounce.fly\" as ball\ntranslate 0 y 0\ndisc 50\nshots up 24 down 24\nswitch y up ball.height \
             down (- ball.height)",
        )
}

fn switch(interpreter: &mut Interpreter, args: SwitchCommand) -> Result<()> {
    for (shot, value) in args.shot.iter().zip(&args.value) {
        let feed = Feed { shot: shot.formula.clone(), symbol: args.name.text.clone(), value: value.formula.clone() };
        interpreter.deferred.switches.push(feed);
    }
    interpreter.connect_switches()
}

command! {
    pub struct PlayCommand {
        may_take { shot: Shot }
        option "from" { from: Number }
        option "to" { to: Number }
    }
    run("play", play)
        .sets(Home::Film, |_| vec!["film play".into()])
        .entered(Entering::AsPlaybackRange)
        .help(
            "Narrows playback to a shot, or to some frames of it or of the film. Alone, it plays all again. \
             Downloads and renders stay whole. To start playing, use playback on.",
        )
        .example("play two from 6 to 18\nshots one 24 two 24")
}

fn play(interpreter: &mut Interpreter, args: PlayCommand) -> Result<()> {
    interpreter.deferred.play = Some(args.call.clone());
    Ok(())
}

impl Interpreter {
    /// Connects what `switch` asked for in each shot that has been started.
    pub(super) fn connect_switches(&mut self) -> Result<()> {
        self.spend((self.deferred.switches.len() + self.film.shots.len()) / 256)?;
        let Film { shots, shot_indices, .. } = &mut *self.film;
        self.deferred.switches.retain(|feed| {
            let Some(shot) = feed.shot.word().and_then(|name| shots.get_mut(*shot_indices.get(name)?)) else {
                return true;
            };
            shot.symbols.tracks.remove(&feed.symbol);
            shot.symbols.set(feed.symbol.clone(), feed.value.clone());
            false
        });
        self.film.lay_out()
    }

    /// Settles what has been deferred, once the script has ended.
    pub(crate) fn settle_shots(&mut self) -> Result<()> {
        self.film.lay_out()?;
        if let Some(Feed { shot, .. }) = self.deferred.switches.first() {
            self.film.shot_named(shot)?;
            fail!(at shot.span, "this film has no shots to switch between; start them with shot or shots");
        }
        let Some(call) = self.deferred.play.take().filter(|call| !call.fields.is_empty()) else { return Ok(()) };
        let args = PlayCommand::read(&call);
        let index = args.shot.map(|name| self.film.shot_named(&name)).transpose()?;
        let shot = index.map(|index| &self.film.shots()[index]);
        let start = shot.map_or(0, |shot| shot.start);
        let last = shot.map_or(self.film.frames(), Shot::frames) - 1;
        let mut frame = |formula: &Formula, least: u32| match index {
            Some(index) => {
                let outer = std::mem::replace(&mut self.position.place, LayerAddress { shot: Some(index), layer: 0 });
                let frame = self.frame_count(formula, "this frame", least..=limits::FRAMES - 1);
                self.position.place = outer;
                frame
            }
            None => self.film_frame(formula, "this frame", least..=limits::FRAMES - 1),
        };
        let from = args.from.formula.map_or(Ok(0), |from| frame(from, 0))?;
        let to = args.to.formula.map_or(Ok(last), |to| frame(to, from))?;
        if from.max(to) > last {
            // Trimming a shot must not break the film over a line that changes no pixel.
            self.warn(format!("playback is narrowed to frames past the last, {last}"), &call.span);
        }
        self.film.playback = Some(start + from.min(last)..=start + to.min(last));
        Ok(())
    }
}
