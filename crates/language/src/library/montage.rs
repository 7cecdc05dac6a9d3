//! What goes between, over and with the shots.

use std::mem::{replace, take};

use flyby_animation::show_number;
use flyby_base::{Located, Result, fail, limits, quoted};
use flyby_film::{Arguments, Fade, Layer, Overlay, Shot, Treatment};

use crate::Session;
use crate::declare::{Action, Command, Home, Type, number, parameter};
use crate::session::Body;

pub fn commands() -> Vec<Command> {
    let ranged = |command: Command| {
        command.option("from", &[number("from").or(0.0)]).option("to", &[number("to")]).home(Home::End)
    };
    vec![
        Command::new("dissolve", Action::Run(|session, it| frames(session, it, 0).map(|it| session.film.open_shot().treatment.dissolve = it)))
            .takes(&[number("frames")])
            .sets(Home::Shot, |_| vec!["shot dissolve".into()])
            .help("Brings this shot in through the one before, over its first frames. That one runs on past its end meanwhile. With 0 it is a cut.")
            .example("shot one 24\n  disc 300\nshot two 24\n  dissolve 12\n  text \"Two\""),
        Command::new("fade", Action::Run(fade))
            .takes(&[parameter("way", Type::Choice(&["in", "out"])), number("frames")])
            .option("color", &[parameter("color", Type::Color)])
            .sets(Home::Shot, |arguments| vec![format!("shot fade {}", arguments.name("way"))])
            .help("Fades this shot in over its first frames or out over its last, from or to the background or a colour. In an overlay it fades only that.")
            .example("shot one 48\n  fade in 12\n  fade out 12 color white\n  disc 300"),
        Command::new("twos", Action::Run(|session, it| frames(session, it, 1).map(|it| session.film.open_shot().treatment.hold = it)))
            .may_take(&[number("frames").or(2.0)])
            .sets(Home::Shot, |_| vec!["shot twos".into()])
            .help("Holds each picture of this shot for two frames, or so many. A held picture is rendered once.")
            .example("shot one 24\n  twos\n  disc (+ 100 frame)"),
        ranged(Command::new("overlay", Action::Block(|session, it, body| overlay(session, it, body, false))))
            .help(
                "Draws the lines up to end over a range of the film's frames, across cuts and fades. They are a shot of their own, \
                 with layers, fades and keys that count from its first frame.",
            )
            .example("shots one 24 two 24\noverlay from 12 to 40\n  fade in 6\n  text \"A title\"\nend"),
        ranged(Command::new("underlay", Action::Block(|session, it, body| overlay(session, it, body, true))))
            .help("Like overlay, but draws between the background and the shots.")
            .example("underlay\n  color navy\n  disc 500\nend\ntext \"On top\""),
        super::sounds::command(),
    ]
}

fn frames(session: &mut Session, arguments: &Arguments, least: u32) -> Result<u32> {
    session.whole(&arguments["frames"], "the number of frames", least..=limits::FRAMES)
}

fn fade(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (frames, shot) = (frames(session, arguments, 0)?, session.film.cursor.shot.unwrap_or(0));
    let color = arguments
        .get("color")
        .map(|color| session.in_shot(shot, 0.0, |scope| scope.evaluate(color)?.color().at(&color.span)));
    session.film.open_shot().treatment.fades[usize::from(&**arguments.name("way") == "out")] =
        Fade { frames, color: color.transpose()? };
    Ok(())
}

impl Session {
    /// Warns of what runs past the end of its shot or of the film.
    pub(crate) fn check_montage(&mut self) {
        let (film, mut found) = (&self.film, Vec::new());
        for mark in self.marks.iter().filter(|mark| ["dissolve", "fade"].contains(&mark.name)) {
            let shot = &film.shots()[mark.place.shot.unwrap_or(0)];
            let (dissolve, [first, last]) = (shot.treatment.dissolve, shot.treatment.fades.map(|it| it.frames));
            let frames = if mark.name == "dissolve" { dissolve } else { first.max(last) };
            if frames > shot.frames() {
                let (what, name, length) = (mark.name, quoted(&shot.name), shot.frames());
                found.push((
                    format!("a {what} of {frames} frames never ends in shot {name}, which has {length}"),
                    mark.span.clone(),
                ));
            }
        }
        let ends = format!("the film ends on frame {}", film.frames() - 1);
        for Overlay { shot, span, .. } in &film.overlays {
            if shot.start + shot.length.unwrap_or(1) > film.frames() {
                found.push((
                    format!("these lines run to frame {}, but {ends}", shot.start + shot.length.unwrap_or(1) - 1),
                    span.clone(),
                ));
            }
        }
        for cue in &film.cues {
            let (path, left) = (quoted(&cue.recording.path), cue.recording.seconds - cue.skip_seconds);
            let start = cue.shot.map_or(0, |it| film.shots()[it].start) + cue.frame;
            let last = (f64::from(start) + left * film.fps).round() - 1.0;
            let message = if left <= 0.0 {
                format!("{path} lasts {} seconds, and all of it is skipped", show_number(cue.recording.seconds, 4))
            } else if start >= film.frames() {
                format!("{path} starts on frame {start}, but {ends}")
            } else if cue.length.is_none() && cue.fade == 0 && last > f64::from(film.frames()) {
                format!(
                    "{path} plays to frame {last}, but {ends}; lengthen a shot, or give the sound a fade or a length"
                )
            } else {
                continue;
            };
            found.push((message, cue.span.clone()));
        }
        found.into_iter().take(100).for_each(|(message, span)| self.warn(message, &span));
    }

    /// Runs a block as if it were the whole film, with the symbols that every shot starts with.
    pub(super) fn shot_apart(&mut self, body: Body, length: Option<u32>) -> Result<Shot> {
        let mut own = Shot {
            length,
            clip_end: 0,
            treatment: Treatment::default(),
            layers: vec![Layer::default()],
            ..self.film.opening.clone()
        };
        own.symbols.inherit();
        self.spend(own.symbols.size())?;
        let film = (replace(&mut self.film.opening, own), take(&mut self.film.shots), take(&mut self.film.cursor));
        let (marks, was_apart) = (self.marks.len(), replace(&mut self.apart, true));
        let result = self.run_body(body, &[], false).and_then(|()| self.sample_all());
        let own = replace(&mut self.film.opening, film.0);
        (self.film.shots, self.film.cursor, self.apart) = (film.1, film.2, was_apart);
        self.marks.truncate(marks);
        result.map(|()| own)
    }
}

fn overlay(session: &mut Session, arguments: &Arguments, body: Body, is_under: bool) -> Result<()> {
    if session.film.overlays.len() >= limits::OVERLAYS {
        fail!("a film has at most {} overlays; put more in each", limits::OVERLAYS);
    }
    let start = session.whole(&arguments["from"], "the first frame", 0..=limits::FRAMES - 1)?;
    let last =
        arguments.get("to").map(|to| session.whole(to, "the last frame", start..=limits::FRAMES - 1)).transpose()?;
    let (length, cues) = (last.map(|last| last - start + 1), session.film.cues.len());
    // Its drives are sampled now, for as far as the film reaches.
    let sampled = length.unwrap_or(session.film.frames().saturating_sub(start).max(1));
    let name = format!("overlay-{}", session.film.overlays.len() + 1).into();
    let shot = Shot { name, start, length, ..session.shot_apart(body, Some(sampled))? };
    for cue in &mut session.film.cues[cues..] {
        cue.frame += start;
        cue.live_volume.iter_mut().for_each(|(_, overlay)| *overlay = Some(session.film.overlays.len()));
    }
    session.film.overlays.push(Overlay { shot, is_under, span: arguments.span.clone() });
    Ok(())
}
