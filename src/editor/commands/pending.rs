//! Trying values, and writing them into the script.

use std::collections::BTreeMap;

use flyby_animation::{Name, Value};
use flyby_base::{Located, Result, Span, fail, quoted};
use flyby_film::{Pending, Word};
use flyby_language::{Ability, Adjustment, Home, Parameter, Vocabulary};

use crate::Reply;
use crate::document::Splice;
use crate::editor::camera::STEERED;
use crate::editor::{EditCommand, Editor, Knob, KnobSource, spell};

/// `record` alone takes no more symbols than this.
const MOST_RECORDED: usize = 200;

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![
        AdjustCommand::declaration(),
        CommitCommand::declaration(),
        RevertCommand::declaration(),
        RecordCommand::declaration(),
    ]
}

edit_command! {
    struct AdjustCommand {
        with { adjustment: Adjustment }
    }
    edit("adjust", adjust)
        .abilities(&[Ability::Adjusts])
        .help(
            "Tries a value for a symbol in the shot under the playhead, or another. It is pending: in the picture, \
             but not in the script. It stays through other edits.",
        )
        .example("set r 50\ndisc r\nadjust r 200")
}

fn adjust(editor: &mut Editor, AdjustCommand { adjustment, .. }: AdjustCommand, _: &mut Reply) -> Result<()> {
    let (frame, value) = editor.console().values().adjustment(&adjustment)?;
    let everywhere = editor.adjusts_everywhere && adjustment.shot.is_none();
    editor.set_in_shots(frame, &[(adjustment.name.text.clone(), value)], everywhere)
}

/// Tells whether a value is among those that are named. With no names, all are.
fn chooser(editor: &Editor, names: &[Word]) -> impl Fn(&Pending) -> bool + use<> {
    let knob_of = |name: &Word| editor.knob(name.text).map_or(name.text.clone(), |knob| knob.name);
    let names: Vec<Name> = names.iter().map(knob_of).collect();
    move |pending| names.is_empty() || names.contains(&pending.name)
}

edit_command! {
    struct CommitCommand {
        takes_many { name: Symbol }
    }
    edit("commit", commit)
        .help(
            "Writes what is pending into the script, for these symbols or for all: over the value that it replaces, \
             or as a key if the symbol has keys.",
        )
        .example("set r 50\ndisc r\nadjust r 200\ncommit")
}

fn commit(editor: &mut Editor, args: CommitCommand, reply: &mut Reply) -> Result<()> {
    write_pending(editor, &chooser(editor, &args.name), &args.call.span, reply)
}

/// Writes the pending values that are chosen into the script.
pub(crate) fn write_pending(
    editor: &mut Editor,
    is_chosen: &dyn Fn(&Pending) -> bool,
    typed: &Span,
    reply: &mut Reply,
) -> Result<()> {
    let playhead = editor.playhead;
    // Playback may have moved on to another shot since a value was set.
    while let Some(&Pending { shot, frame, .. }) = editor.pending.iter().find(|pending| is_chosen(pending)) {
        editor.playhead = if editor.film().shot_at(playhead) == shot { playhead } else { frame };
        let is_own = |pending: &Pending| pending.shot == shot && is_chosen(pending);
        let own = editor.pending.iter().filter(|pending| is_own(pending));
        let mut knobs = own.map(|pending| editor.needed_knob(&pending.name)).collect::<Result<Vec<_>>>()?;
        editor.settle(is_own);
        let mut splices = editor.key_with_camera(&mut knobs)?;
        splices.extend(editor.committed(&knobs)?);
        editor.apply(&splices, typed, reply)?;
    }
    editor.set_playhead(playhead);
    Ok(())
}

impl Editor {
    /// The edits that write the values of some knobs into the script.
    fn committed(&self, knobs: &[Knob]) -> Result<Vec<Splice>> {
        let (index, shot) = self.current_shot();
        let mut splices = Vec::new();
        let mut omitted = BTreeMap::new();
        for Knob { name, value, hold, model, layer } in knobs {
            let text = spell(value, model.as_ref());
            match hold {
                KnobSource::Keys => {
                    splices.push(self.put_key(index, name, self.playhead - shot.start, &text, false)?);
                }
                KnobSource::Literal(span) => splices.push(Splice::replace(span, &text)),
                KnobSource::Omitted(line) => {
                    let field = name.rsplit('.').next().unwrap_or_default();
                    omitted
                        .entry((&line.source.name, line.end))
                        .or_insert((line, BTreeMap::new()))
                        .1
                        .insert(field, text);
                }
                KnobSource::Elsewhere if &**name == "fov" && layer.is_none_or(|own| own == self.place().layer) => {
                    splices.push(self.insertion(Home::Layer, &format!("fov {text}"))?);
                }
                KnobSource::Elsewhere if layer.is_some() => {
                    splices.push(self.reopening(index, layer.unwrap_or(0), &format!("set {name} {text}"))?);
                }
                KnobSource::Elsewhere => splices.push(self.last_in_shot(index, &format!("set {name} {text}"))?),
                KnobSource::Computed(how) => {
                    fail!("{} is computed by {how}; change that in the script, or record a key", quoted(name))
                }
            }
        }
        splices.extend(
            omitted.values().map(|(line, values)| {
                Splice::replace(&line.after(), &options(self.document.vocabulary(), line, values))
            }),
        );
        Ok(splices)
    }
}

/// The options that give a line's command these fields, which it had left to their defaults.
fn options(vocabulary: &Vocabulary, line: &Span, values: &BTreeMap<&str, String>) -> String {
    let command = line.text().split_whitespace().next().and_then(|word| vocabulary.registry.named(word));
    let clauses = command.into_iter().flat_map(|command| &command.clauses);
    let wanted =
        clauses.filter(|clause| clause.parameters.iter().any(|parameter| values.contains_key(parameter.field)));
    let value = |parameter: &Parameter| {
        values.get(parameter.field).cloned().unwrap_or(parameter.default.unwrap_or(0.0).to_string())
    };
    let spelt = wanted.map(|clause| {
        let values: Vec<String> = clause.parameters.iter().map(value).collect();
        format!(" {} {}", clause.word.unwrap_or_default(), values.join(" "))
    });
    spelt.collect()
}

edit_command! {
    struct RevertCommand {
        takes_many { name: Symbol }
    }
    edit("revert", revert)
        .abilities(&[Ability::WorksDespiteMistakes])
        .help("Drops what is pending, for these symbols or for all.")
        .example("set r 50\ndisc r\nadjust r 200\nrevert")
}

fn revert(editor: &mut Editor, args: RevertCommand, _: &mut Reply) -> Result<()> {
    editor.settle(chooser(editor, &args.name));
    Ok(())
}

edit_command! {
    struct RecordCommand {
        takes_many { name: Symbol }
    }
    edit("record", record)
        .help(
            "Stores the present values of these symbols as keys at the playhead. Alone, it records every knob that \
             the script sets.",
        )
        .example("shot one 48\nset r 50\ndisc r\nrecord\nframe 47\nadjust r 200\nrecord r")
}

fn record(editor: &mut Editor, args: RecordCommand, reply: &mut Reply) -> Result<()> {
    let named = args.name.iter().map(|name| editor.needed_knob(name.text).at(&name.span));
    let mut knobs = if args.name.is_empty() { recordable_knobs(editor) } else { named.collect::<Result<_>>()? };
    if knobs.is_empty() {
        fail!("this shot has no symbol to record; make one with set, or add a camera");
    }
    let (index, shot) = editor.current_shot();
    let frame = editor.playhead - shot.start;
    editor.settle(|pending| pending.shot == index && knobs.iter().any(|knob| knob.name == pending.name));
    let mut splices = editor.key_with_camera(&mut knobs)?;
    for knob in knobs {
        splices.push(editor.put_key(index, &knob.name, frame, &spell(&knob.value, knob.model.as_ref()), false)?);
    }
    editor.apply(&splices, &args.call.span, reply)
}

/// The knobs that the script sets or that are pending, and those of the camera, so that a later drag makes keys too.
fn recordable_knobs(editor: &Editor) -> Vec<Knob> {
    let (index, _) = editor.current_shot();
    let mut knobs = editor.knobs(MOST_RECORDED);
    knobs.retain(|knob| {
        let is_set =
            matches!(knob.hold, KnobSource::Keys | KnobSource::Literal(_)) && !matches!(knob.value, Value::Text(_));
        let is_steered =
            STEERED.iter().any(|start| knob.name.starts_with(start)) && !matches!(knob.hold, KnobSource::Computed(_));
        is_set || is_steered || editor.pending.iter().any(|pending| pending.shot == index && pending.name == knob.name)
    });
    knobs
}
