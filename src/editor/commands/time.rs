//! Inserts and removes time, and moves cues.

use flyby_animation::Name;
use flyby_base::{Result, did_you_mean, fail, limits, quoted};
use flyby_film::{Argument, Call};

use crate::Reply;
use crate::document::Splice;
use crate::editor::retiming::{Cut, Retiming};
use crate::editor::times::{is_in_seconds, respelt};
use crate::editor::{EditCommand, Editor};

/// No more than this many things that cannot move are named.
const MOST_NAMED: usize = 20;

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![InsertTimeCommand::declaration(), RemoveTimeCommand::declaration(), MoveCueCommand::declaration()]
}

edit_command! {
    struct InsertTimeCommand {
        takes { length: Number }
        needs "at" { at: Number }
    }
    edit("insert-time", |editor, args: InsertTimeCommand, reply| retime(editor, args.call, args.length, args.at, 1.0, reply))
        .help(
            "Puts time into the film, at a frame of the film or at a cue. Keys, cues, entrances, poses, sounds, subtitles and \
             overlays that come later move. What is under way there is split, and holds. What cannot move is named.",
        )
        .example("key r 0 50\nkey r 2s 200 linear\ndisc r\ninsert-time 1s at 0.5s")
}

edit_command! {
    struct RemoveTimeCommand {
        takes { length: Number }
        needs "at" { at: Number }
    }
    edit("remove-time", |editor, args: RemoveTimeCommand, reply| retime(editor, args.call, args.length, args.at, -1.0, reply))
        .help(
            "Takes time out of the film, from a frame of the film or a cue on. All that comes later moves up, what is under way \
             jumps, and what lies wholly within it goes.",
        )
        .example("key r 0 50\nkey r 2s 200 linear\ndisc r\nremove-time 0.5s at 1s")
}

/// `sign` is 1 to insert the time, and -1 to remove it.
fn retime(
    editor: &mut Editor,
    call: &Call,
    length: Argument,
    at: Argument,
    sign: f64,
    reply: &mut Reply,
) -> Result<()> {
    let frames = editor.film().frames();
    let mut console = editor.console();
    let count = console.values().frame_count(&length, "the length", 1..=limits::FRAMES)?;
    let place = console.values().film_frame(&at, "the place", 0..=frames - u32::from(sign < 0.0))?;
    if sign < 0.0 && (place + count > frames || count == frames) {
        fail!(at length.span, "the film has {frames} frames, so at most {} can be taken out there", (frames - place).min(frames - 1));
    }
    let cut = Cut { at: place.into(), length: sign * f64::from(count) };
    let in_seconds = is_in_seconds(&length.to_string());
    let Retiming { splices, unmoved, .. } = Retiming::of(editor, cut, in_seconds);
    let new_length = |(index, shot): (usize, &flyby_film::Shot)| {
        let [start, end] = [shot.start, shot.start + shot.frames()].map(|frame| cut.start(frame.into()));
        (shot.name.clone(), (end - if index == 0 { 0.0 } else { start }) as u32)
    };
    let lengths: Vec<(Name, u32)> = editor.film().shots().iter().enumerate().map(new_length).collect();
    let playhead = cut.end(editor.playhead.into()) as u32;
    editor.apply(&Splice::outermost(splices), &call.span, reply)?;
    // A shot that has no length of its own has grown with its keys, and is given one only if that was not enough.
    for (name, frames) in lengths {
        let index = editor.film().shot_index(&name).unwrap_or(0);
        if frames == 0 {
            super::shots::delete(editor, index, false, &call.span, reply)?;
        } else if editor.film().shots()[index].frames() != frames {
            editor.apply(&[editor.trimming(index, frames, in_seconds)?], &call.span, reply)?;
        }
    }
    editor.set_playhead(playhead);
    reply.has_moved_ranges = true;
    let more = unmoved.len().saturating_sub(MOST_NAMED);
    reply
        .notes
        .extend(unmoved.into_iter().take(MOST_NAMED).chain((more > 0).then(|| format!("{more} more cannot move"))));
    Ok(())
}

edit_command! {
    struct MoveCueCommand {
        takes { name: Symbol }
        needs "to" { to: Number }
        option "in" { shot: Shot }
    }
    edit("move-cue", move_cue)
        .help("Moves a cue to a time of its shot, and with it all that hangs on it. It is in the shot under the playhead, or another.")
        .example("cue hello 1s\ntext \"Hello\" as greeting\nappear greeting at hello\nmove-cue hello to 2s")
}

fn move_cue(editor: &mut Editor, args: MoveCueCommand, reply: &mut Reply) -> Result<()> {
    let shot = editor.shot_or_overlay(super::keys::shot_of(editor, args.shot)?);
    let name = args.name.text;
    let Some(cue) = shot.symbols.cues.get(name) else {
        let hint = did_you_mean(name, shot.symbols.cues.keys(), "name its shot with in");
        fail!(at args.name.span, "shot {} has no cue called {}{hint}", quoted(&shot.name), quoted(name));
    };
    if !cue.is_written {
        fail!("the cue {} comes from a loop or from Scheme; change it at {}", quoted(name), cue.time.span);
    }
    let last = shot.length.unwrap_or(limits::FRAMES - 1);
    let wanted = editor.console().values().moment(&args.to, "a cue's frame", 0..=last)?;
    let film = editor.film();
    let text = respelt(&cue.time, cue.frame, wanted, film.has_counted_seconds(), film.fps);
    editor.apply(&[Splice::replace(&cue.time.span, &text)], &args.call.span, reply)
}
