//! Shot lists, motion files, and narrowing playback.

use flyby_animation::{Name, Symbols};
use flyby_base::{Error, Result, fail, limits};
use flyby_film::{Arguments, Film, Place};

use crate::declare::{Action, Command, Home, Type, number, parameter};
use crate::session::Body;
use crate::{Answer, Session};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("shots", Action::Run(shots))
            .takes_many(&[parameter("name", Type::NewName), number("frames")])
            .home(Home::NewShot)
            .help("Starts several shots, one after another, to be filled in with within. Scheme may give them as a list.")
            .example("(shots '((3 84) (4 402) (4a 48)))\nwithin 4a\n  text \"Insert\"\nend"),
        Command::new("within", Action::Block(within))
            .takes(&[parameter("shot", Type::Shot)])
            .option("layer", &[number("layer").or(1.0)])
            .home(Home::End)
            .help("Adds the lines up to end to a shot that has been started already, in its first layer or another.")
            .example("shots one 24 two 24\nwithin one\n  disc 100\nend"),
        Command::new("shot-list", Action::Query(shot_list))
            .help("Prints each shot's name, first frame in the film, and length.")
            .example("shots one 24 two 48\nshot-list"),
        Command::new("motion", Action::Run(motion))
            .takes(&[parameter("file", Type::File)])
            .option("as", &[parameter("as", Type::NewName)])
            .option("at", &[number("at").or(0.0)])
            .home(Home::Shot)
            .help(
                "Loads a file of keys, its frame 0 at this frame of the shot. With as, each of its symbols becomes a \
                 channel, NAME.SYMBOL. Before the first shot, it starts afresh in every shot.",
            )
            .example("shot one 48\nmotion \"bounce.fly\" at 12\ntranslate 0 height 0\ndisc 50"),
        Command::new("switch", Action::Run(switch))
            .takes(&[parameter("name", Type::Symbol)])
            .takes_many(&[parameter("shot", Type::Shot), parameter("value", Type::Any)])
            .sets(Home::End, |arguments| vec![format!("switch {}", arguments.name("name"))])
            .help("Feeds a symbol from another channel, value or formula in each shot. Nothing blends across a cut.")
            .example("motion \"bounce.fly\" as ball\ntranslate 0 y 0\ndisc 50\nshots up 24 down 24\nswitch y up ball.height down (- ball.height)"),
        Command::new("play", Action::Run(play))
            .may_take(&[parameter("shot", Type::Shot)])
            .option("from", &[number("from")])
            .option("to", &[number("to")])
            .sets(Home::Film, |_| vec!["film play".into()])
            .help(
                "Narrows playback to a shot, or to some frames of it or of the film. Alone, it plays all again. Downloads \
                 and renders stay whole. To start playing, use playback on.",
            )
            .example("play two from 6 to 18\nshots one 24 two 24"),
    ]
}

fn shots(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let mut list = arguments.all("name").zip(arguments.all("frames"));
    list.try_for_each(|(name, frames)| super::film::start_shot(session, name, Some(frames)))
}

fn within(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let shot = session.film.shot_named(&arguments["shot"])?;
    let layers = session.film.shots()[shot].layers.len() as u32;
    let layer = session.whole(&arguments["layer"], "the layer", 1..=layers)? as usize - 1;
    let place = Place { shot: (!session.film.shots.is_empty()).then_some(shot), layer };
    let length = session.film.shots()[shot].frames();
    let outer = (std::mem::replace(&mut session.film.cursor, place), std::mem::replace(&mut session.reopened, true));
    let result = session.run_body(body, &[], false);
    (session.film.cursor, session.reopened) = outer;
    if session.film.shots()[shot].frames() == length {
        return result;
    }
    session.spend(session.film.shots.len() / 256)?;
    result.and(session.film.lay_out())
}

fn shot_list(session: &mut Session, _: &Arguments) -> Result<Answer> {
    session.spend(session.film.shots.len())?;
    let row = |shot: &flyby_film::Shot| {
        let [start, frames] = [shot.start, shot.frames()].map(|count| Answer::Value(f64::from(count).into()));
        Answer::List(vec![Answer::Name(shot.name.clone()), start, frames])
    };
    Ok(Answer::List(session.film.shots().iter().map(row).collect()))
}

fn motion(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let file = session.file(&arguments["file"])?;
    let offset = session.whole(&arguments["at"], "a motion's first frame", 0..=limits::FRAMES - 1)?;

    // The file fills an empty set of symbols, which then joins the shot's.
    let outer =
        (std::mem::take(&mut session.film.open_shot().symbols), std::mem::replace(&mut session.keys_only, true));
    let result = session.inside(true, |session| session.run_file(&file));
    let loaded: Symbols = std::mem::replace(&mut session.film.open_shot().symbols, outer.0);
    session.keys_only = outer.1;
    result.map_err(|error| error.via("loaded from", &arguments.span))?;

    let prefix = arguments.word("as").map_or(String::new(), |name| format!("{name}."));
    let channel = |name: &Name| loaded.names().any(|own| own == name).then(|| Name::from(format!("{prefix}{name}")));
    session.film.open_shot().symbols.merge(&loaded, offset, &channel);
    Ok(())
}

fn switch(session: &mut Session, arguments: &Arguments) -> Result<()> {
    for (shot, value) in arguments.all("shot").zip(arguments.all("value")) {
        session.switches.push((shot.clone(), arguments.name("name").clone(), value.clone()));
    }
    session.connect_switches()
}

fn play(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.play = Some(arguments.clone());
    Ok(())
}

impl Session {
    /// Connects what `switch` asked for in each shot that has been started.
    pub(super) fn connect_switches(&mut self) -> Result<()> {
        self.spend((self.switches.len() + self.film.shots.len()) / 256)?;
        let Film { shots, shot_indices, .. } = &mut self.film;
        self.switches.retain(|(wanted, name, value)| {
            let Some(shot) = wanted.word().and_then(|name| shots.get_mut(*shot_indices.get(name)?)) else {
                return true;
            };
            shot.symbols.tracks.remove(name);
            shot.symbols.set(name.clone(), value.clone());
            false
        });
        self.film.lay_out()
    }

    /// `switch` and `play` may name shots that come later, so they are settled when the script ends.
    pub(crate) fn settle_shots(&mut self) -> Result<()> {
        self.film.lay_out()?;
        if let Some((shot, ..)) = self.switches.first() {
            self.film.shot_named(shot)?;
            fail!(at shot.span, "this film has no shots to switch between; start them with shot or shots");
        }
        let Some(play) = self.play.take().filter(|play| !play.fields.is_empty()) else { return Ok(()) };
        let shot =
            play.get("shot").map(|name| self.film.shot_named(name)).transpose()?.map(|it| &self.film.shots()[it]);
        let (start, last) = shot.map_or((0, self.film.frames() - 1), |shot| (shot.start, shot.frames() - 1));
        let mut end = |field: &str, least: u32, otherwise: u32| {
            play.get(field).map_or(Ok(otherwise), |frame| self.whole(frame, "this frame", least..=limits::FRAMES - 1))
        };
        let from = end("from", 0, 0)?;
        let to = end("to", from, last)?;
        if from.max(to) > last {
            // Trimming a shot must not break the film over a line that changes no pixel.
            self.warnings
                .push(Error::new(format!("playback is narrowed to frames past the last, {last}")).at(&play.span));
        }
        self.film.playback = Some(start + from.min(last)..=start + to.min(last));
        Ok(())
    }
}
