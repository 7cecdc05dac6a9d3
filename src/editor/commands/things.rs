//! Changes the fields of a thing or of any other line, keys them, and sets when a thing comes and goes.

use flyby_animation::{Expression, Formula, Value};
use flyby_base::{Located, Result, fail};
use flyby_film::{Call, Optional, Word};
use flyby_language::arguments::Keyword;
use flyby_language::{Count, Parser, Type};

use crate::Reply;
use crate::document::Splice;
use crate::editor::things::{Line, Passage, Timing};
use crate::editor::{EditCommand, Editor, entry_source};

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![
        ChangeThingCommand::declaration(),
        ResetThingCommand::declaration(),
        KeyThingCommand::declaration(),
        TimeThingCommand::declaration(),
    ]
}

impl Keyword for Passage {
    const WORDS: &'static [&'static str] = Self::NAMES;

    fn named(word: &str) -> Option<Self> {
        Self::named(word)
    }
}

edit_command! {
    struct ChangeThingCommand {
        takes { thing: Drawn }
        takes_many { field: Topic, value: Any }
    }
    edit("change-thing", change_thing)
        .help(
            "Gives fields of a thing other values: on its line, or as keys at the playhead where they have keys. A flag \
             is on or off, and the field as renames the thing everywhere. Here and in the other commands for things, \
             THING is a name, a body, the number of a line, or FILE:NUMBER. Any line can be changed by its number.",
        )
        .example("text \"Hello\" as greeting\nchange-thing greeting color gold size 120 bold on")
}

/// A value as a line would have it. Text in quotes is taken as it stands for a field that holds no text.
fn spelt(editor: &Editor, line: &Line, field: &str, value: &Formula, call: &Call) -> Result<String> {
    let kind = line.parameter(field).map(|parameter| parameter.kind);
    let is_list = line.clause(field).is_some_and(|clause| clause.count == Count::Many);
    let text = match &value.expression {
        Expression::Constant(Value::Text(text)) if matches!(kind, Some(Type::Text | Type::File)) && !is_list => {
            line.quoting(field, text)
        }
        Expression::Constant(Value::Text(text)) => text.trim().to_owned(),
        _ if call.is_from_scheme() => value.to_string(),
        _ => value.span.text().to_owned(),
    };
    // Whatever was typed must stay one value, and cannot start an option, a comment or another line.
    let source = entry_source(&format!("print {text}"))?;
    let words = Parser::new(&source)
        .statements(editor.document.vocabulary())
        .map_err(|error| error.moved_to(value.span.clone()))?;
    let is_whole = matches!(&words[..], [only] if only.span.end == source.text.len());
    let count = words.first().map_or(0, |only| only.atoms.len());
    if !is_whole || count == 0 || (count > 1 && !is_list && !matches!(kind, Some(Type::Date | Type::Body))) {
        fail!(at value.span, "{field} takes one value; put a formula in parentheses, and words in double quotes");
    }
    Ok(text)
}

fn change_thing(editor: &mut Editor, args: ChangeThingCommand, reply: &mut Reply) -> Result<()> {
    let line = editor.sound_or_line(args.thing)?;
    change_line(editor, &line, &args.field, &|editor, line| changing(editor, line, &args), args.call, reply)
}

/// Makes the edits that `change` gives for some fields. Another body needs another field of view.
fn change_line(
    editor: &mut Editor,
    line: &Line,
    fields: &[Word],
    change: &dyn Fn(&Editor, &Line) -> Result<Vec<Splice>>,
    call: &Call,
    reply: &mut Reply,
) -> Result<()> {
    let is_body = |field: &&str| line.parameter(field).is_some_and(|own| own.kind == Type::Body);
    let bodies: Vec<_> = fields.iter().filter_map(|word| line.field(word.text).ok()).filter(is_body).collect();
    match bodies.is_empty() {
        true => editor.apply(&change(editor, line)?, &call.span, reply),
        false => editor.change_bodies(line, bodies.contains(&"from"), change, &call.span, reply),
    }
}

fn changing(editor: &Editor, line: &Line, args: &ChangeThingCommand) -> Result<Vec<Splice>> {
    let mut values = Vec::new();
    let mut splices = Vec::new();
    for (word, value) in args.field.iter().zip(&args.value) {
        let field = line.field(word.text).at(&word.span)?;
        let text = spelt(editor, line, field, value, args.call)?;
        match (line.parameter(field), &*text) {
            _ if line.is_name(field) => splices.extend(editor.renaming(line, &text)?),
            (None, "off" | "#f") => splices.extend(line.without(field)?),
            (None, "on" | "#t") | (Some(_), _) => values.push((field, text)),
            (None, _) => fail!(at value.span, "{field} is on or off"),
        }
    }
    splices.extend(editor.writing(line, &values)?);
    Ok(splices)
}

edit_command! {
    struct ResetThingCommand {
        takes { thing: Drawn }
        takes_many { field: Topic }
    }
    edit("reset-thing", reset_thing)
        .help("Takes the options of some fields off a thing's line, so that they have their usual values.")
        .example("text \"Hello\" color gold as greeting\nreset-thing greeting color")
}

fn reset_thing(editor: &mut Editor, args: ResetThingCommand, reply: &mut Reply) -> Result<()> {
    let line = editor.sound_or_line(args.thing)?;
    let change = |_: &Editor, line: &Line| {
        let removal = |word: &Word| line.without(line.field(word.text).at(&word.span)?);
        let splices = args.field.iter().map(removal).collect::<Result<Vec<_>>>()?;
        Ok(Splice::without_overlaps(splices.into_iter().flatten().collect()))
    };
    change_line(editor, &line, &args.field, &change, args.call, reply)
}

edit_command! {
    struct KeyThingCommand {
        takes { thing: Drawn }
        takes_many { field: Topic }
        flag "off" { off: Flag }
    }
    edit("key-thing", key_thing)
        .help(
            "Stores the present values of a thing's fields as keys at the playhead, and names the thing if it has no \
             name. With off, it takes those keys away.",
        )
        .example("shot one 2s\ncircle -400 0 80 as ball\nkey-thing ball x y\nframe 47\nmove-things ball by 800 0")
}

fn key_thing(editor: &mut Editor, args: KeyThingCommand, reply: &mut Reply) -> Result<()> {
    let line = editor.line(args.thing)?;
    let fields = args.field.iter().map(|word| line.field(word.text).at(&word.span)).collect::<Result<Vec<_>>>()?;
    if fields.is_empty() {
        fail!("no field is named; write one like x, color or opacity");
    }
    if args.off.is_some() {
        return editor.unkey_fields(&line, &fields, &args.call.span, reply);
    }
    let seen = editor.sightings(&[])?.into_iter().find(|seen| seen.line.has_start_of(line.span()));
    editor.key_fields(&line, &fields, seen.map(|seen| Value::Color(seen.pen_color)), &args.call.span, reply)
}

edit_command! {
    struct TimeThingCommand {
        takes { thing: Drawn }
        option "from" { from: Number }
        option "to" { to: Number }
        option "by" { by: Number }
        option "enters" { entrance: Passage }
        option "leaves" { exit: Passage }
    }
    edit("time-thing", time_thing)
        .help(
            "Makes a thing or a sound start and end at times of its shot, or moves it by a time with all its keys. It \
             enters and leaves by none, cut, fade, draw, grow or slide. It writes or rewrites appear and vanish.",
        )
        .example("shot one 6s\ntext \"Hello\" as greeting\ntime-thing greeting from 3s to 5s enters slide")
}

fn time_thing(editor: &mut Editor, args: TimeThingCommand, reply: &mut Reply) -> Result<()> {
    let mut console = editor.console();
    let mut time = |own: Optional| own.formula.map(|formula| console.values().fixed_number(formula)).transpose();
    let passages = [args.entrance, args.exit].map(|passage| passage.map(|chosen| chosen.value));
    let timing = Timing { from: time(args.from)?, to: time(args.to)?, by: time(args.by)?, passages };
    if timing.by.is_some() && (timing.from.or(timing.to).is_some() || passages != [None; 2]) {
        fail!("by moves the whole of a thing, so it stands alone; give the rest in another entry");
    }
    let typed = &args.call.span;
    let Some(item) = editor.find_item(args.thing.text) else {
        let line = editor.sound_or_line(args.thing)?;
        return editor.time_sound(&line, &timing, typed, reply);
    };
    // Each end is settled before the next, since one bounds the other.
    let address = editor.address_of(&item);
    let [entrance, exit] = passages;
    let is_new = editor.life(&item).map(|act| act.is_none());
    let steps = [
        Timing { by: timing.by, ..Timing::default() },
        Timing { to: timing.to.filter(|_| !is_new[1]), ..Timing::default() },
        Timing { from: timing.from, passages: [entrance.filter(|_| is_new[0]), None], ..Timing::default() },
        Timing { to: timing.to, passages: [None, exit.filter(|_| is_new[1])], ..Timing::default() },
        Timing { passages: [entrance.filter(|_| !is_new[0]), None], ..Timing::default() },
        Timing { passages: [None, exit.filter(|_| !is_new[1])], ..Timing::default() },
    ];
    for step in steps.iter().filter(|step| step.by.or(step.from).or(step.to).is_some() || step.passages != [None; 2]) {
        let item = editor.find_item(&address).unwrap_or_else(|| item.clone());
        editor.time_thing(&item, step, typed, reply)?;
    }
    Ok(())
}
