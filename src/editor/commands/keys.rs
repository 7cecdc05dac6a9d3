//! Makes, moves, copies, changes and deletes keys.

use flyby_animation::{Expression, Key, KeyLine, Law, Name, show_number};
use flyby_base::{Ordered, Result, did_you_mean, fail, limits, quoted};
use flyby_film::{Argument, Word};
use flyby_language::arguments::Chosen;
use flyby_language::library::symbols::BezierHandles;

use crate::Reply;
use crate::document::Splice;
use crate::editor::times::{is_in_seconds, respelt};
use crate::editor::{EditCommand, Editor, spell};

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![
        PutKeyCommand::declaration(),
        MoveKeysCommand::declaration(),
        CopyKeysCommand::declaration(),
        DeleteKeysCommand::declaration(),
        ChangeKeyCommand::declaration(),
    ]
}

/// A key that an editing command names.
struct NamedKey {
    name: Name,
    key: Key,
}

impl NamedKey {
    fn written(&self) -> Result<&KeyLine> {
        let Some(written) = &self.key.written else {
            let name = quoted(&self.name);
            let frame = self.key.frame;
            let place = &self.key.value.span;
            fail!(
                "the key of {name} on frame {frame} comes from a loop, a motion file or Scheme; change it at {place}"
            );
        };
        Ok(written)
    }

    /// Only a move that `is_timed` in seconds may be by part of a frame.
    fn moved(&self, by: f64, is_timed: bool) -> Result<u32> {
        let frame = if is_timed { (self.key.time() + by).round() } else { f64::from(self.key.frame) + by };
        if frame.fract() != 0.0 || !(0.0..f64::from(limits::FRAMES)).contains(&frame) {
            fail!("a key cannot be on frame {}; keep to whole frames from 0 up", show_number(frame, 12));
        }
        Ok(frame as u32)
    }

    /// Its value and law, as a line would have them.
    fn rest(&self) -> String {
        match &self.key.written {
            Some(written) => self.key.value.span.to(&written.line).text().into(),
            None => format!("{} {}", self.key.value, self.key.law),
        }
    }
}

/// The index of the shot or the overlay that is named, or else of the shot under the playhead.
pub(super) fn shot_of(editor: &Editor, name: Option<Word>) -> Result<usize> {
    let film = editor.film();
    let Some(name) = name else { return Ok(film.shot_at(editor.playhead)) };
    let overlay = film.overlays.iter().position(|overlay| overlay.shot.name == *name.text);
    film.shot_named(&name).or_else(|error| overlay.map(|index| film.shots().len() + index).ok_or(error))
}

/// The keys of these symbols on these frames, each once, in order of time.
fn named_keys(editor: &Editor, shot: usize, symbols: &[Word], frames: &[Argument]) -> Result<Vec<NamedKey>> {
    let mut console = editor.console();
    let mut keys: Vec<NamedKey> = Vec::new();
    for (symbol, frame) in symbols.iter().zip(frames) {
        let name = symbol.text;
        let at = console.values().fixed_number(frame)?;
        let Some(track) = editor.track(shot, name) else {
            let shot = editor.shot_or_overlay(shot);
            let hint =
                did_you_mean(name, shot.symbols.tracks.keys().filter(|other| *other != name), "name its shot with in");
            fail!(at symbol.span, "{} has no keys in shot {}{hint}", quoted(name), quoted(&shot.name));
        };
        let Some(key) = track.keys().iter().find(|key| f64::from(key.frame) == at || key.time() == at) else {
            fail!(at frame.span, "{} has no key on frame {at}; inspect {name} lists its keys", quoted(name));
        };
        if !keys.iter().any(|other| other.name == *name && other.key.frame == key.frame) {
            keys.push(NamedKey { name: name.clone(), key: key.clone() });
        }
    }
    if keys.is_empty() {
        fail!("no key is named; give each as its symbol and its frame, like x 24");
    }
    keys.order_by_key(|named| named.key.frame);
    Ok(keys)
}

/// The end of a key's line for the law or the handles that a command gives, if it gives either.
fn law_text(law: Option<Chosen<Law>>, handles: &BezierHandles) -> Option<String> {
    match handles.given() {
        Some([x1, y1, x2, y2]) => Some(format!(" bezier {} {} {} {}", *x1, *y1, *x2, *y2)),
        None => law.map(|law| if law.value == Law::Smooth { String::new() } else { format!(" {}", law.text) }),
    }
}

edit_command! {
    struct PutKeyCommand {
        takes { name: Symbol, frame: Number, value: Any }
        may_take { law: Law }
        with { handles: BezierHandles }
        option "in" { shot: Shot }
    }
    edit("put-key", put_key)
        .help("Makes or replaces a key, as key does, in any shot or overlay.")
        .example("set r 50\ndisc r\nshots near 24 far 24\nput-key r 12 200 ease in far")
}

fn put_key(editor: &mut Editor, args: PutKeyCommand, reply: &mut Reply) -> Result<()> {
    let shot = shot_of(editor, args.shot)?;
    let frame = editor.console().values().frame_count(&args.frame, "a key's frame", 0..=limits::FRAMES - 1)?;
    // A value from Scheme has the span of its whole call, so it is spelt anew.
    let value = if args.call.is_from_scheme() { args.value.to_string() } else { args.value.span.text().into() };
    let text = value + &law_text(args.law, &args.handles).unwrap_or_default();
    editor.apply(&[editor.put_key(shot, args.name.text, frame, &text, true)?], &args.call.span, reply)
}

edit_command! {
    struct MoveKeysCommand {
        takes_many { name: Symbol, frame: Number }
        needs "by" { by: Number }
        option "in" { shot: Shot }
    }
    edit("move-keys", move_keys)
        .help(
            "Moves keys by so many frames. Each is named by its symbol and its frame, in the shot under the playhead \
             or another. The overlays are called overlay-1, overlay-2 and so on.",
        )
        .example("key r 0 50\nkey r 24 200\ndisc r\nmove-keys r 24 by 12")
}

fn move_keys(editor: &mut Editor, args: MoveKeysCommand, reply: &mut Reply) -> Result<()> {
    let shot = shot_of(editor, args.shot)?;
    let keys = named_keys(editor, shot, &args.name, &args.frame)?;
    let by = editor.console().values().fixed_number(&args.by)?;
    let is_timed = is_in_seconds(&args.by.to_string());
    let film = editor.film();
    let mut splices = Vec::new();
    for named in keys.iter().filter(|_| by != 0.0) {
        let frame = named.moved(by, is_timed)?;
        let is_taken =
            editor.track(shot, &named.name).is_some_and(|track| track.keys().iter().any(|key| key.frame == frame));
        if is_taken && !keys.iter().any(|other| other.name == named.name && other.key.frame == frame) {
            fail!("{} has a key on frame {frame} already; delete that one first", quoted(&named.name));
        }
        let time = &named.written()?.frame;
        let wanted = if is_timed { (named.key.time() + by).max(0.0) } else { frame.into() };
        let text = respelt(time, named.key.time(), wanted, film.has_counted_seconds(), film.fps);
        splices.push(Splice::replace(&time.span, &text));
    }
    editor.apply(&splices, &args.call.span, reply)
}

edit_command! {
    struct CopyKeysCommand {
        takes_many { name: Symbol, frame: Number }
        needs "by" { by: Number }
        option "in" { shot: Shot }
        option "to" { to: Shot }
    }
    edit("copy-keys", copy_keys)
        .help("Copies keys to so many frames later, in their own shot or another.")
        .example("key r 0 50\nkey r 24 200\ndisc r\ncopy-keys r 0 by 48")
}

fn copy_keys(editor: &mut Editor, args: CopyKeysCommand, reply: &mut Reply) -> Result<()> {
    let keys = named_keys(editor, shot_of(editor, args.shot)?, &args.name, &args.frame)?;
    let by = editor.console().values().fixed_number(&args.by)?;
    let target = shot_of(editor, args.to.or(args.shot))?;
    let mut splices = Vec::new();
    for named in &keys {
        splices.push(editor.put_key(
            target,
            &named.name,
            named.moved(by, is_in_seconds(&args.by.to_string()))?,
            &named.rest(),
            true,
        )?);
    }
    editor.apply(&splices, &args.call.span, reply)
}

edit_command! {
    struct DeleteKeysCommand {
        takes_many { name: Symbol, frame: Number }
        option "in" { shot: Shot }
    }
    edit("delete-keys", delete_keys)
        .help("Deletes keys. A symbol that loses its last key is set to that key's value.")
        .example("key r 0 50\nkey r 24 200\ndisc r\ndelete-keys r 24")
}

fn delete_keys(editor: &mut Editor, args: DeleteKeysCommand, reply: &mut Reply) -> Result<()> {
    let index = shot_of(editor, args.shot)?;
    let doomed = named_keys(editor, index, &args.name, &args.frame)?;
    let shot = editor.shot_or_overlay(index);
    let mut splices = Vec::new();
    for named @ NamedKey { name, key } in &doomed {
        let keys = editor.track(index, name).map_or(&[][..], |track| track.keys());
        let loses_all = doomed.iter().filter(|other| other.name == *name).count() == keys.len();
        let is_defined = shot.symbols.sets.contains_key(name)
            || shot.symbols.fields.contains_key(name)
            || shot.layers.iter().any(|layer| layer.settings.contains_key(name));
        let line = &named.written()?.line;
        splices.push(if loses_all && !is_defined && keys[0].frame == key.frame {
            Splice::replace(line, &format!("set {name} {}", key.value.span.text()))
        } else {
            Splice::remove(line)
        });
    }
    editor.apply(&splices, &args.call.span, reply)
}

edit_command! {
    struct ChangeKeyCommand {
        takes { name: Symbol, frame: Number }
        option "value" { value: Any }
        option "law" { law: Law }
        with { handles: BezierHandles }
        option "in" { shot: Shot }
    }
    edit("change-key", change_key)
        .help("Changes a key's value, or the way to it, and leaves the rest of its line alone.")
        .example("key r 0 50\nkey r 24 200\ndisc r\nchange-key r 24 law ease")
}

fn change_key(editor: &mut Editor, args: ChangeKeyCommand, reply: &mut Reply) -> Result<()> {
    let named = named_keys(editor, shot_of(editor, args.shot)?, &[args.name], &[args.frame])?.remove(0);
    let old = &named.key.value;
    let line = &named.written()?.line;
    let mut splices = Vec::new();
    if let Some(new) = args.value.formula {
        let text =
            if let Expression::Constant(value) = &new.expression { spell(value, Some(old)) } else { new.to_string() };
        splices.push(Splice::replace(&old.span, &text));
    }
    splices.extend(law_text(args.law, &args.handles).map(|law| Splice::replace(&old.span.after().to(line), &law)));
    editor.apply(&splices, &args.call.span, reply)
}
