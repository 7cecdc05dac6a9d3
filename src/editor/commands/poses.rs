//! Inserts, changes, moves and deletes the poses of a sequence.

use flyby_animation::{Formula, Name, show_number};
use flyby_base::{Result, Span, fail, limits, quoted};
use flyby_drawing::{Cel, CelPlacement, Cels, Hint, Sequence};
use flyby_film::{Argument, Word, all_given};
use flyby_language::library::objects::DrawCommand;
use flyby_language::library::sequences::{FlipCommand, PairCommand, PartCommand, PoseCommand, WayOptions};
use flyby_language::library::{playing, spelling};
use flyby_language::{Declared, Home, Lexeme, Parser, Statement, Token};
use glam::DVec2;

use crate::Reply;
use crate::document::{Anchor, Splice};
use crate::editor::cels::append;
use crate::editor::times::respelt;
use crate::editor::{EditCommand, Editor};

/// The options of a pose's line, each with how many words follow it.
const OPTIONS: [(&str, usize); 4] = [("law", 1), ("axis", 1), ("path", 1), ("between", 2)];

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![
        NewPoseCommand::declaration(),
        PutPoseCommand::declaration(),
        MovePoseCommand::declaration(),
        DeletePoseCommand::declaration(),
        MatchPoseCommand::declaration(),
        HoldFitCommand::declaration(),
    ]
}

/// A pose's own line, and then its parts, pairs and flips.
fn poses(block: &Statement) -> impl Iterator<Item = (u32, &[Statement])> {
    let groups =
        block.body.chunk_by(|_, next| next.is::<PartCommand>() || next.is::<PairCommand>() || next.is::<FlipCommand>());
    groups
        .filter(|group| group[0].is::<PoseCommand>())
        .filter_map(|group| Some((group[0].atoms.first()?.spelling().parse().ok()?, group)))
}

fn pose_at(block: &Statement, frame: u32) -> Option<&[Statement]> {
    poses(block).filter(|entry| entry.0 == frame).last().map(|entry| entry.1)
}

/// Adds a pose in its place among the others.
fn inserted(block: &Statement, frame: u32, line: &str) -> Splice {
    let next = poses(block).filter(|entry| entry.0 > frame).min_by_key(|entry| entry.0);
    next.map_or_else(
        || append(block, line),
        |(_, group)| Splice::insert(&Anchor::Above(group[0].span.clone()), line, false),
    )
}

/// Ties the pairs and flips of each pose that `loses` the pose before it to the cel that they are about.
fn tied_hints(sequence: &Sequence, block: &Statement, loses: impl Fn(u32, u32) -> bool) -> Vec<Splice> {
    let mut splices = Vec::new();
    for (index, pose) in sequence.poses.iter().enumerate().filter(|(_, pose)| pose_at(block, pose.frame).is_some()) {
        let Some(before) = sequence.hinted_from(index).map(|earlier| &sequence.poses[earlier]) else { continue };
        for (source, part) in before.sources().zip(&pose.parts).filter(|_| loses(before.frame, pose.frame)) {
            let after = format!(" after {}", spelling::name(source.cel.word().map_or("", |word| word)));
            let is_here = |line: &Span| {
                block.body.iter().any(|own| own.span.start == line.start && own.span.source.name == line.source.name)
            };
            let loose = part.hints.iter().filter(|hint| hint.after.is_none() && is_here(&hint.line));
            splices
                .extend(loose.map(|Hint { line, .. }| Splice::verbatim(&line.source.span(line.end..line.end), &after)));
        }
    }
    splices
}

/// The block that defines a sequence, and the frame of it that is named.
fn sequence_text(editor: &Editor, name: Word, frame: Argument) -> Result<(Statement, u32)> {
    let sequence = editor.film().sequence(&name)?;
    let Some(mut block) = editor.definition(name.text)? else {
        fail!("sequence {} is made by a loop or by Scheme; change it there", quoted(name.text));
    };
    // A pose that is timed in seconds or by a cue is known by its frame, like any other.
    for line in block.body.iter_mut().filter(|line| line.is::<PoseCommand>()) {
        let pose = sequence.poses.iter().find(|pose| pose.span.has_start_of(&line.span));
        line.atoms.iter_mut().zip(pose).for_each(|(time, pose)| time.token = Token::Word(pose.frame.to_string()));
    }
    Ok((block, editor.console().values().frame_count(&frame, "a pose's frame", 0..=limits::FRAMES - 1)?))
}

/// The lines of the pose on a frame, which `argument` gave.
fn needed_pose<'a>(block: &'a Statement, frame: u32, name: Word, argument: Argument) -> Result<&'a [Statement]> {
    let Some(group) = pose_at(block, frame) else {
        fail!(at argument.span, "{} has no pose line at frame {frame}; poses lists them", quoted(name.text));
    };
    Ok(group)
}

/// What a sequence shows at a frame, as one cel; and if that is an inbetween, the cels that it lies between.
fn copy_of(editor: &Editor, name: &Formula, frame: u32) -> Result<(Cel, Option<[Name; 2]>)> {
    let sequence = editor.film().sequence(name)?;
    if sequence
        .poses
        .iter()
        .any(|pose| pose.parts.len() > 1 || pose.parts.iter().any(|part| part.place != CelPlacement::HOME))
    {
        fail!("this sequence places its cels or has several in a pose; make a cel, and use put-pose");
    }
    let cels = |cel: &Formula| editor.film().cel(cel);
    let next = sequence.poses.partition_point(|pose| pose.frame <= frame);
    let held = sequence.poses.get(next.saturating_sub(1));
    if held.is_none_or(|pose| pose.frame >= frame) || next == sequence.poses.len() {
        let part = held.and_then(|pose| pose.parts.first());
        return Ok((
            part.map(|part| cels(&part.cel)).transpose()?.map(|drawing| drawing.source.clone()).unwrap_or_default(),
            None,
        ));
    }
    let names = sequence
        .ends_of_way(next, Cels { find: &cels, cache: &editor.film().cache })?
        .map(|end| sequence.poses[end].parts.first()?.cel.word().cloned());
    let between = if let [Some(earlier), Some(later)] = names { Some([earlier, later]) } else { None };
    Ok((Cel::of_painted(sequence.painted(frame.into(), Cels { find: &cels, cache: &editor.film().cache })?), between))
}

edit_command! {
    struct NewPoseCommand {
        takes { name: Thing, frame: Number }
        option "as" { alias: NewName }
        flag "empty" { empty: Flag }
    }
    edit("new-pose", new_pose)
        .help(
            "Gives a sequence a pose of a new cel, which is a copy of what it shows at that frame, or empty. A copy \
             of an inbetween is a breakdown, and changes no frame until it is redrawn. A new sequence is drawn in \
             the shot under the playhead.",
        )
        .example("new-pose ball 0 as round\ninto round\n  circle 0 0 100\nend\nnew-pose ball 12")
}

fn new_pose(editor: &mut Editor, args: NewPoseCommand, reply: &mut Reply) -> Result<()> {
    let name = args.name.text;
    let typed = &args.call.span;
    if !editor.film().things.contains_key(name) {
        start_sequence(editor, name, typed, reply)?;
    }
    let (_, frame) = sequence_text(editor, args.name, args.frame)?;
    let is_taken = |name: &str| editor.film().things.contains_key(name);
    let mut free_names =
        (1..).map(|count| if count == 1 { format!("{name}/{frame}") } else { format!("{name}/{frame}-{count}") });
    let cel: Name = match args.alias {
        Some(alias) if is_taken(alias.text) => {
            fail!(at alias.span, "{} is taken; choose another name", quoted(alias.text))
        }
        Some(alias) => alias.text.clone(),
        None => free_names.find(|name| !is_taken(name)).unwrap_or_default().into(),
    };
    let (copy, between) =
        Some(copy_of(editor, &args.name, frame)?).filter(|_| args.empty.is_none()).unwrap_or_default();
    editor.define_in_file("cels", &cel, &spelling::definition(&cel, &copy), typed, reply)?;
    let options = [Vec::new(), Vec::new(), Vec::new(), between.map(Vec::from).unwrap_or_default()];
    write_pose(editor, args.name, args.frame, PoseChange { cels: vec![cel], options }, reply)
}

/// Defines an empty sequence, and draws it in the shot under the playhead.
fn start_sequence(editor: &mut Editor, name: &str, typed: &Span, reply: &mut Reply) -> Result<()> {
    let name = spelling::name(name);
    let is_empty =
        editor.current_shot().1.layers.iter().all(|layer| layer.steps.is_empty() && layer.viewpoint.is_none());
    let definition = Splice::insert(&editor.anchor_among_definitions()?, &format!("sequence {name}\nend"), false);
    editor.apply(&[definition], typed, reply)?;
    let (home, layer) = if is_empty { (Home::Drawing, "") } else { (Home::NewLayer, "layer\n") };
    editor.add_line(home, None, &format!("{layer}draw {name}"), typed, reply)
}

edit_command! {
    struct PutPoseCommand {
        takes { name: Thing, frame: Number }
        takes_many { cel: Thing }
        with { way: WayOptions }
    }
    edit("put-pose", put_pose)
        .help("Inserts a pose into a sequence, or changes the cels, the law or the path of the one at that frame.")
        .example("new-pose ball 0 as round\nput-pose ball 12 round law ease")
}

fn put_pose(editor: &mut Editor, args: PutPoseCommand, reply: &mut Reply) -> Result<()> {
    let WayOptions { law, axis, path, .. } = args.way;
    let words = [law.map(|law| law.word), axis.map(|axis| axis.word), path, None];
    let options = words.map(|word| word.into_iter().map(|word| word.text.clone()).collect());
    let cels = args.cel.iter().map(|cel| cel.text.clone()).collect();
    write_pose(editor, args.name, args.frame, PoseChange { cels, options }, reply)
}

/// What a pose's line is to say. Whatever is empty here stays as it was written.
struct PoseChange {
    cels: Vec<Name>,
    /// The words that follow each of `OPTIONS`.
    options: [Vec<Name>; 4],
}

fn write_pose(
    editor: &mut Editor,
    name: Word,
    argument: Argument,
    change: PoseChange,
    reply: &mut Reply,
) -> Result<()> {
    let typed = &argument.call.span;
    let (block, frame) = sequence_text(editor, name, argument)?;
    let new_cels: Vec<String> = change.cels.iter().map(|cel| spelling::name(cel)).collect();
    let old =
        if new_cels.is_empty() { Some(needed_pose(&block, frame, name, argument)?) } else { pose_at(&block, frame) };
    let atoms = old.map_or(&[][..], |group| &group[0].atoms[1..]);
    let is_option = |atom: &Lexeme| atom.is("pause") || OPTIONS.iter().any(|(word, _)| atom.is(word));
    let old_cels: Vec<String> =
        atoms.iter().take_while(|atom| !is_option(atom)).map(|atom| spelling::name(&atom.spelling())).collect();
    let old_options = OPTIONS.map(|(word, count)| {
        let values = atoms.iter().skip_while(|atom| !atom.is(word)).skip(1).take(count);
        values.map(|atom| Name::from(atom.spelling())).collect::<Vec<_>>()
    });

    let mut words =
        vec![old.map_or(format!("pose {frame}"), |group| format!("pose {}", group[0].atoms[0].span.text()))];
    words.extend_from_slice(if new_cels.is_empty() { &old_cels } else { &new_cels });
    for (((word, _), new), old) in OPTIONS.iter().zip(&change.options).zip(&old_options) {
        let values = if new.is_empty() { old } else { new };
        if !values.is_empty() && !matches!(&values[..], [only] if ["linear", "none"].contains(&&**only)) {
            words.push((*word).into());
            words.extend(values.iter().map(|value| spelling::name(value)));
        }
    }
    let pauses = atoms.iter().skip_while(|atom| !atom.is("pause")).enumerate();
    words.extend(
        pauses.take_while(|(index, atom)| *index == 0 || !is_option(atom)).map(|(_, atom)| atom.span.text().to_owned()),
    );
    let line = words.join(" ");
    let mut splices =
        vec![old.map_or_else(|| inserted(&block, frame, &line), |group| Splice::replace(&group[0].span, &line))];
    let [.., new_path, new_between] = &change.options;
    let [.., old_path, old_between] = &old_options;
    if !new_cels.is_empty() && new_cels != old_cels {
        // Its own lines were about other cels.
        splices.extend(old.into_iter().flat_map(|group| &group[1..]).map(|line| Splice::remove(&line.span)));
        let is_key = new_between.is_empty() && old_between.is_empty();
        let sequence = editor.film().sequence(&name)?;
        let is_on_breakdown = |at: u32| sequence.poses.iter().any(|pose| pose.frame == at && pose.between.is_some());
        let loses = |before: u32, own: u32| {
            (before..own).contains(&frame) && (is_key || before == frame || is_on_breakdown(own))
        };
        splices.splice(..0, tied_hints(&sequence, &block, loses));
    }
    editor.apply(&splices, typed, reply)?;
    let replaced_path = old_path.first().filter(|_| !new_path.is_empty() && new_path != old_path);
    replaced_path.map_or(Ok(()), |path| editor.discard_cel(path, typed, reply))
}

edit_command! {
    struct MovePoseCommand {
        takes { name: Thing, frame: Number }
        needs "to" { to: Number }
        flag "ripple" { ripple: Flag }
    }
    edit("move-pose", move_pose)
        .help(
            "Moves a pose to another frame, and one that is there to its place. With ripple, all later poses move as \
             far.",
        )
        .example("new-pose ball 0\nnew-pose ball 12\nmove-pose ball 12 to 18")
}

fn move_pose(editor: &mut Editor, args: MovePoseCommand, reply: &mut Reply) -> Result<()> {
    let (block, from) = sequence_text(editor, args.name, args.frame)?;
    let to = editor.console().values().frame_count(&args.to, "a pose's frame", 0..=limits::FRAMES - 1)?;
    let ripples = args.ripple.is_some();
    needed_pose(&block, from, args.name, args.frame)?;
    if ripples && poses(&block).any(|(frame, _)| (to..from).contains(&frame)) {
        fail!(at args.to.span, "an earlier pose is in the way; move less far, or leave out ripple");
    }
    let moved = |frame: u32| match frame {
        _ if frame == from || ripples && frame > from => frame - from + to,
        _ if frame == to => from,
        _ => frame,
    };
    let sequence = editor.film().sequence(&args.name)?;
    let loses = |before: u32, own: u32| {
        let mut others = sequence.poses.iter().map(|pose| pose.frame);
        let is_inside = |frame: u32| (moved(before)..moved(own)).contains(&moved(frame));
        moved(before) > moved(own) || others.any(|frame| is_inside(frame) != (before..own).contains(&frame))
    };
    let mut splices = tied_hints(&sequence, &block, loses);
    let frames = poses(&block).filter(|entry| moved(entry.0) != entry.0);
    let film = editor.film();
    let rewritten = |(frame, group): (u32, &[Statement])| {
        let time = &group[0].atoms[0].span;
        let written = sequence
            .poses
            .iter()
            .filter_map(|pose| pose.written_frame.as_ref())
            .find(|own| own.span.has_start_of(time));
        let text =
            written.map(|own| respelt(own, frame.into(), moved(frame).into(), film.has_counted_seconds(), film.fps));
        Splice::replace(time, &text.unwrap_or(moved(frame).to_string()))
    };
    splices.extend(frames.map(rewritten));
    editor.apply(&splices, &args.call.span, reply)
}

edit_command! {
    struct DeletePoseCommand {
        takes { name: Thing, frame: Number }
    }
    edit("delete-pose", delete_pose)
        .help("Deletes a pose. Its cels stay in the library.")
        .example("new-pose ball 0\nnew-pose ball 12\ndelete-pose ball 12")
}

fn delete_pose(editor: &mut Editor, args: DeletePoseCommand, reply: &mut Reply) -> Result<()> {
    let (block, frame) = sequence_text(editor, args.name, args.frame)?;
    let own = needed_pose(&block, frame, args.name, args.frame)?.iter().map(|line| Splice::remove(&line.span));
    let tied = tied_hints(&*editor.film().sequence(&args.name)?, &block, |before, _| before == frame);
    let splices: Vec<Splice> = own.chain(tied).collect();
    editor.apply(&splices, &args.call.span, reply)
}

edit_command! {
    struct MatchPoseCommand {
        takes { name: Thing, frame: Number }
        option "pair" { from: Number, to: Number }
        option "flip" { flip: Number }
        option "part" { part: Number = 1.0 }
    }
    edit("match-pose", match_pose)
        .help("Adds a pair or a flip to the way to a pose, or takes it away if it is there.")
        .example("new-pose bar 0 as one\ninto one\n  stroke 0 0 100 0\nend\nnew-pose bar 12\nmatch-pose bar 12 flip 1")
}

fn match_pose(editor: &mut Editor, args: MatchPoseCommand, reply: &mut Reply) -> Result<()> {
    let (block, frame) = sequence_text(editor, args.name, args.frame)?;
    let group = needed_pose(&block, frame, args.name, args.frame)?;
    let part = editor.console().values().whole(&args.part, "a part", 1..=limits::PARTS as u32)?;
    let (word, strokes) = match (all_given([args.from, args.to]), args.flip.given()) {
        (Some(pair), None) => (PairCommand::NAME, pair.to_vec()),
        (None, Some(flipped)) => (FlipCommand::NAME, vec![flipped]),
        _ => fail!("match-pose takes either pair FROM TO or flip N"),
    };
    let index_of = |number: &Argument| {
        Ok(editor.console().values().whole(number, "a stroke's number", 1..=limits::STROKES as u32)? as usize - 1)
    };
    let numbers: Vec<usize> = strokes.iter().map(index_of).collect::<Result<_>>()?;
    let sequence = editor.film().sequence(&args.name)?;
    let pose = sequence.poses.partition_point(|pose| pose.frame < frame);
    let Some(source) = pose.checked_sub(1).and_then(|earlier| sequence.poses[earlier].sources().nth(part as usize - 1))
    else {
        fail!(at args.frame.span, "nothing comes before this pose to match it with; name the later of two");
    };

    let is_own = |line: &Statement| {
        let name = line.atoms.first().map(Lexeme::spelling);
        let cel = group[0].atoms.get(part as usize).map(Lexeme::spelling);
        if line.is::<PoseCommand>() { part == 1 } else { name == cel || name == Some(part.to_string()) }
    };
    let section = group.chunk_by(|_, next| !next.is::<PartCommand>()).rfind(|lines| is_own(&lines[0]));
    let shared =
        |hint: &Hint| hint.numbers().into_iter().zip(&numbers).filter(|(own, new)| *own == Some(**new)).count();
    let mut rivals = sequence.hints([pose - 1, pose], part as usize - 1);
    rivals.retain(|hint| hint.numbers().iter().flatten().count() == numbers.len() && shared(hint) > 0);
    let mut splices: Vec<Splice> = rivals.iter().map(|hint| Splice::remove(&hint.line)).collect();
    if rivals.iter().all(|hint| shared(hint) < numbers.len()) {
        let mut text = section.map_or(format!("part {part}\n"), |_| String::new()) + word;
        text.extend(numbers.iter().map(|number| format!(" {}", number + 1)));
        if sequence.hinted_from(pose) != Some(pose - 1) {
            text += &format!(" after {}", spelling::name(source.cel.word().map_or("", |word| word)));
        }
        let after = section.map_or(&group[group.len() - 1], |lines| &lines[0]);
        splices.push(Splice::insert(&Anchor::After(after.span.clone(), ""), &text, false));
    }
    editor.apply(&splices, &args.call.span, reply)
}

edit_command! {
    struct HoldFitCommand {
        takes { name: Thing }
    }
    edit("hold-fit", hold_fit)
        .help(
            "Writes the present extent of a cel or a sequence into the lines that draw it with fit, so that it stays \
             where it is when strokes are added.",
        )
        .example("cel dot\n  circle 0 0 10\nend\ndraw dot fit\nhold-fit dot")
}

fn hold_fit(editor: &mut Editor, args: HoldFitCommand, reply: &mut Reply) -> Result<()> {
    let corners = playing::extent(editor.film(), &args.name)?;
    let numbers: Vec<String> = corners.iter().flat_map(DVec2::to_array).map(|number| show_number(number, 6)).collect();
    let extent = format!(" extent {}", numbers.join(" "));
    let is_fitted = |line: &Statement| {
        let has = |word: &str| line.atoms.iter().skip(1).any(|atom| atom.is(word));
        line.is::<DrawCommand>() && has("fit") && !has("extent") && line.atoms[0].spelling() == **args.name.text
    };
    let mut splices = Vec::new();
    for mark in editor.document.marks().iter().filter(|mark| mark.is::<DrawCommand>() && corners[0] != corners[1]) {
        let line = Parser::reread(&mark.span, editor.document.vocabulary())?.filter(is_fitted);
        splices.extend(line.map(|line| Splice::verbatim(&line.span.after(), &extent)));
    }
    splices.dedup_by_key(|splice| splice.span.start);
    editor.apply(&splices, &args.call.span, reply)
}
