//! Moves, turns, aligns, orders, groups, copies and deletes things, as gestures in the picture do.

use flyby_base::Result;
use flyby_film::{Argument, Bounds, Call, Edge, Word, safe_area};
use flyby_language::arguments::Keyword;
use glam::DVec2;

use crate::Reply;
use crate::document::Splice;
use crate::editor::things::{Motion, Order};
use crate::editor::{EditCommand, Editor};

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![
        MoveThingsCommand::declaration(),
        TurnThingsCommand::declaration(),
        ScaleThingsCommand::declaration(),
        AlignThingsCommand::declaration(),
        OrderThingsCommand::declaration(),
        GroupThingsCommand::declaration(),
        UngroupThingCommand::declaration(),
        CopyThingsCommand::declaration(),
        DeleteThingsCommand::declaration(),
    ]
}

impl Keyword for Order {
    const WORDS: &'static [&'static str] = &["front", "forward", "backward", "back"];

    fn named(word: &str) -> Option<Self> {
        let index = Self::WORDS.iter().position(|own| *own == word)?;
        Some([Self::Front, Self::Forward, Self::Backward, Self::Back][index])
    }
}

fn number(editor: &Editor, argument: Argument) -> Result<f64> {
    editor.console().values().fixed_number(&argument)
}

fn carry_out(
    editor: &mut Editor,
    things: &[Word],
    motion: Motion,
    all_keys: bool,
    call: &Call,
    reply: &mut Reply,
) -> Result<()> {
    let plan = editor.plan(&editor.chosen(things)?, motion)?;
    editor.carry_out(plan, all_keys, &call.span, reply)
}

edit_command! {
    struct MoveThingsCommand {
        takes_many { thing: Drawn }
        needs "by" { x: Number, y: Number }
        option "end" { end: Number }
        flag "all-keys" { all_keys: Flag }
    }
    edit("move-things", move_things)
        .help(
            "Moves things so far across and up the picture, in the units of a flat layer, whatever camera or axes they \
             are under. A place that has keys gets one at the playhead, or with all-keys, moves at each. With end, only \
             that end of an arrow moves, counted from 1. The body that a view looks at moves by the view's aim.",
        )
        .example("text \"Hello\" as greeting\nmove-things greeting by 300 -200")
}

fn move_things(editor: &mut Editor, args: MoveThingsCommand, reply: &mut Reply) -> Result<()> {
    let end = editor.console().values().optional_whole(args.end, "an end", 1..=3)?.map(|end| end as usize - 1);
    let by = DVec2::new(number(editor, args.x)?, number(editor, args.y)?);
    carry_out(editor, &args.thing, Motion { by, end, ..Motion::default() }, args.all_keys.is_some(), args.call, reply)
}

edit_command! {
    struct TurnThingsCommand {
        takes_many { thing: Drawn }
        needs "by" { degrees: Number }
    }
    edit("turn-things", turn_things)
        .help("Turns things anticlockwise about the middle of them all.")
        .example("rectangle 0 0 400 200 as plank\nturn-things plank by 30")
}

fn turn_things(editor: &mut Editor, args: TurnThingsCommand, reply: &mut Reply) -> Result<()> {
    let motion = Motion { degrees: number(editor, args.degrees)?, ..Motion::default() };
    carry_out(editor, &args.thing, motion, false, args.call, reply)
}

edit_command! {
    struct ScaleThingsCommand {
        takes_many { thing: Drawn }
        needs "by" { factor: Number }
        option "upward" { upward: Number }
    }
    edit("scale-things", scale_things)
        .help(
            "Enlarges things about the middle of them all, through their size or radius if they have one, and else their \
             scale. With upward, what has a width and a height grows by that other factor in height.",
        )
        .example("text \"Hello\" as greeting\nscale-things greeting by 2")
}

fn scale_things(editor: &mut Editor, args: ScaleThingsCommand, reply: &mut Reply) -> Result<()> {
    let factors = DVec2::new(number(editor, args.factor)?, number(editor, args.upward.given().unwrap_or(args.factor))?);
    carry_out(editor, &args.thing, Motion { factors, ..Motion::default() }, false, args.call, reply)
}

edit_command! {
    struct AlignThingsCommand {
        takes_many { thing: Drawn }
        needs "by" { side: Edge }
    }
    edit("align-things", align_things)
        .help(
            "Lines things up by their left, center, right, top, middle or bottom. One thing alone is lined up with the \
             frame within its margins.",
        )
        .example("text \"Hello\" at 200 0 as greeting\nalign-things greeting by left")
}

fn align_things(editor: &mut Editor, args: AlignThingsCommand, reply: &mut Reply) -> Result<()> {
    let items = editor.chosen(&args.thing)?;
    let edge = args.side.value;
    let frame = (items.len() == 1).then(|| safe_area(editor.film().aspect()));
    let target = |own: &Bounds, whole: &Bounds| {
        own.centre() + DVec2::AXES[edge.axis] * (edge.of(frame.as_ref().unwrap_or(whole)) - edge.of(own))
    };
    let plan = editor.plan_with(&items, Motion::default(), &target)?;
    editor.carry_out(plan, false, &args.call.span, reply)
}

edit_command! {
    struct OrderThingsCommand {
        takes_many { thing: Drawn }
        needs "to" { order: Order }
    }
    edit("order-things", order_things)
        .help("Moves flat things to the front or the back, or one step forward or backward, from layer to layer if need be.")
        .example("circle 0 0 100 fill red as ball\nrectangle 0 0 400 100 fill teal\norder-things ball to front")
}

fn order_things(editor: &mut Editor, args: OrderThingsCommand, reply: &mut Reply) -> Result<()> {
    editor.order_things(&editor.whole_graphs(&editor.chosen(&args.thing)?), args.order.value, &args.call.span, reply)
}

edit_command! {
    struct GroupThingsCommand {
        takes_many { thing: Drawn }
        option "as" { name: NewName }
    }
    edit("group-things", group_things)
        .help("Gathers the lines of things into a group, where the foremost of them stands.")
        .example("circle 0 0 100 as head\nstar 0 160 60 as hat\ngroup-things head hat as figure")
}

fn group_things(editor: &mut Editor, args: GroupThingsCommand, reply: &mut Reply) -> Result<()> {
    editor.group_things(
        &editor.whole_graphs(&editor.chosen(&args.thing)?),
        args.name.map(|name| &**name.text),
        &args.call.span,
        reply,
    )
}

edit_command! {
    struct UngroupThingCommand {
        takes { thing: Drawn }
    }
    edit("ungroup-thing", ungroup_thing)
        .help("Takes a group apart. Its members stay as they look at the playhead.")
        .example("group shapes row\n  circle 0 0 80\n  star 0 0 90\nend\nungroup-thing shapes")
}

fn ungroup_thing(editor: &mut Editor, args: UngroupThingCommand, reply: &mut Reply) -> Result<()> {
    editor.ungroup(&editor.item(args.thing)?, &args.call.span, reply)
}

edit_command! {
    struct CopyThingsCommand {
        takes_many { thing: Drawn }
        flag "here" { here: Flag }
    }
    edit("copy-things", copy_things)
        .help("Makes a copy of each thing a little beside it, with its keys, its entrance and its exit. With here, the copy goes to the shot under the playhead.")
        .example("star 0 0 100 as prize\ncopy-things prize")
}

fn copy_things(editor: &mut Editor, args: CopyThingsCommand, reply: &mut Reply) -> Result<()> {
    let chosen = editor.chosen(&args.thing)?;
    let owner = if args.here.is_some() { editor.current_shot().0 } else { chosen[0].owner };
    let items = if owner == chosen[0].owner { editor.with_plots(&chosen) } else { editor.whole_graphs(&chosen) };
    editor.copy_things(&items, owner, &args.call.span, reply)
}

edit_command! {
    struct DeleteThingsCommand {
        takes_many { thing: Drawn }
    }
    edit("delete-things", delete_things)
        .help(
            "Deletes things or sounds, with their keys and acts, and what is attached to them or plotted on them. What is \
             only placed by them stays where it is.",
        )
        .example("circle 0 0 100 as ball\ntext \"A ball\" under ball\ndelete-things ball")
}

fn delete_things(editor: &mut Editor, args: DeleteThingsCommand, reply: &mut Reply) -> Result<()> {
    let typed = &args.call.span;
    let (things, sounds): (Vec<Word>, Vec<Word>) =
        args.thing.iter().partition(|word| editor.find_item(word.text).is_some());
    let items = if things.is_empty() && !sounds.is_empty() { Vec::new() } else { editor.chosen(&things)? };
    let sounds = sounds.into_iter().map(|word| editor.sound_or_line(word)).collect::<Result<Vec<_>>>()?;
    let groups: Vec<Vec<String>> = items
        .chunk_by(|a, b| a.owner == b.owner)
        .map(|own| own.iter().map(|item| editor.address_of(item)).collect())
        .collect();
    if !sounds.is_empty() {
        editor.apply(&sounds.iter().map(|line| Splice::remove(line.span())).collect::<Vec<_>>(), typed, reply)?;
        let names: Vec<String> =
            sounds.iter().filter_map(|line| Some(line.statement.atoms.first()?.spelling())).collect();
        editor.drop_unused_files(&names, typed, reply)?;
    }
    for addresses in groups {
        let items: Vec<_> = addresses.iter().filter_map(|address| editor.find_item(address)).collect();
        if !items.is_empty() {
            editor.delete_things(&items, typed, reply)?;
        }
    }
    reply.selection = Some(Vec::new());
    Ok(())
}
