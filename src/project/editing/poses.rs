//! Inserts, changes, moves and deletes the poses of a sequence.

use flyby_animation::{Formula, Name};
use flyby_base::{Result, Span, fail, limits, quoted};
use flyby_drawing::{Cel, Cels, Hint, Place, Sequence};
use flyby_film::Arguments;
use flyby_language::{Atom, Home, Statement, spelling};

use super::cels::append;
use crate::project::edit::{Anchor, Splice};
use crate::project::{Project, Reply};

const OPTIONS: [&str; 4] = ["law", "axis", "path", "between"];

/// A pose's own line, and then its parts, pairs and flips.
fn poses(block: &Statement) -> impl Iterator<Item = (u32, &[Statement])> {
    let groups = block.body.chunk_by(|_, next| ["part", "pair", "flip"].iter().any(|word| next.head.is(word)));
    groups
        .filter(|it| it[0].head.is("pose"))
        .filter_map(|group| Some((group[0].atoms.first()?.spelling().parse().ok()?, group)))
}

fn pose_at(block: &Statement, frame: u32) -> Option<&[Statement]> {
    poses(block).filter(|it| it.0 == frame).last().map(|it| it.1)
}

/// Adds a pose in its place among the others.
fn inserted(block: &Statement, frame: u32, line: &str) -> Splice {
    let next = poses(block).filter(|it| it.0 > frame).min_by_key(|it| it.0);
    next.map_or_else(
        || append(block, line),
        |(_, group)| Splice::insert(&Anchor::Above(group[0].span.clone()), line, false),
    )
}

/// Ties the pairs and flips of each pose that `loses` the pose before it to the cel that they are about.
fn tied_hints(sequence: &Sequence, block: &Statement, loses: impl Fn(u32, u32) -> bool) -> Vec<Splice> {
    let mut splices = Vec::new();
    for (index, pose) in sequence.poses.iter().enumerate().filter(|(_, pose)| pose_at(block, pose.frame).is_some()) {
        let Some(before) = sequence.hinted_from(index).map(|it| &sequence.poses[it]) else { continue };
        for (source, part) in before.sources().zip(&pose.parts).filter(|_| loses(before.frame, pose.frame)) {
            let after = format!(" after {}", spelling::name(source.cel.word().map_or("", |it| it)));
            let is_here = |line: &Span| {
                block.body.iter().any(|it| it.span.start == line.start && it.span.source.name == line.source.name)
            };
            let loose = part.hints.iter().filter(|hint| hint.after.is_none() && is_here(&hint.line));
            splices
                .extend(loose.map(|Hint { line, .. }| Splice::verbatim(&line.source.span(line.end..line.end), &after)));
        }
    }
    splices
}

impl Project {
    fn sequence_text(&mut self, arguments: &Arguments) -> Result<(Statement, u32)> {
        self.film().sequence(&arguments["name"])?;
        let Some(block) = self.definition(arguments.name("name"))? else {
            fail!("sequence {} is made by a loop or by Scheme; change it there", quoted(arguments.name("name")));
        };
        Ok((block, self.session.whole(&arguments["frame"], "a pose's frame", 0..=limits::FRAMES - 1)?))
    }

    fn needed_pose<'a>(block: &'a Statement, frame: u32, arguments: &Arguments) -> Result<&'a [Statement]> {
        let Some(group) = pose_at(block, frame) else {
            fail!(at arguments["frame"].span, "{} has no pose line at frame {frame}; poses lists them", quoted(arguments.name("name")));
        };
        Ok(group)
    }

    /// What a sequence shows at a frame, as one cel; and if that is an inbetween, the cels that it lies between.
    fn copy_of(&self, name: &Formula, frame: u32) -> Result<(Cel, Option<[Name; 2]>)> {
        let sequence = self.film().sequence(name)?;
        if sequence
            .poses
            .iter()
            .any(|pose| pose.parts.len() > 1 || pose.parts.iter().any(|part| part.place != Place::HOME))
        {
            fail!("this sequence places its cels or has several in a pose; make a cel, and use put-pose");
        }
        let cels = |cel: &Formula| self.film().cel(cel);
        let next = sequence.poses.partition_point(|pose| pose.frame <= frame);
        let held = sequence.poses.get(next.saturating_sub(1));
        if held.is_none_or(|pose| pose.frame >= frame) || next == sequence.poses.len() {
            let part = held.and_then(|pose| pose.parts.first());
            return Ok((
                part.map(|it| cels(&it.cel)).transpose()?.map(|it| it.source.clone()).unwrap_or_default(),
                None,
            ));
        }
        let names = sequence
            .ends_of_way(next, Cels { find: &cels, cache: &self.film().cache })?
            .map(|it| sequence.poses[it].parts.first()?.cel.word().cloned());
        let between = if let [Some(earlier), Some(later)] = names { Some([earlier, later]) } else { None };
        Ok((Cel::of_painted(sequence.painted(frame.into(), Cels { find: &cels, cache: &self.film().cache })?), between))
    }

    pub(super) fn new_pose(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (name, typed) = (arguments.name("name"), &arguments.span);
        if !self.film().things.contains_key(name) {
            let (own, is_empty) = (
                spelling::name(name),
                self.current_shot().1.layers.iter().all(|it| it.steps.is_empty() && it.viewpoint.is_none()),
            );
            self.apply(
                &[Splice::insert(&self.anchor_among_definitions()?, &format!("sequence {own}\nend"), false)],
                typed,
                reply,
            )?;
            let (home, layer) = if is_empty { (Home::Drawing, "") } else { (Home::NewLayer, "layer\n") };
            self.add_line(home, None, &format!("{layer}draw {own}"), typed, reply)?;
        }
        let frame = self.sequence_text(arguments)?.1;
        let mut names =
            (1..).map(|count| if count == 1 { format!("{name}/{frame}") } else { format!("{name}/{frame}-{count}") });
        let cel = arguments
            .word("as")
            .map(|it| it.to_string())
            .or_else(|| names.find(|it| !self.film().things.contains_key(&**it)))
            .unwrap_or_default();
        if self.film().things.contains_key(&*cel) {
            fail!(at arguments["as"].span, "{} is taken; choose another name", quoted(&cel));
        }
        let (copy, between) = self.copy_of(&arguments["name"], frame)?;
        let lines: String = spelling::lines(&copy)
            .iter()
            .filter(|_| arguments.get("empty").is_none())
            .map(|line| format!("  {line}\n"))
            .collect();
        self.add_file("cels", &cel, &format!("cel {}\n{lines}end", spelling::name(&cel)), typed, reply)?;
        let mut fields = arguments.fields.clone();
        fields.push(("cel", Formula::constant(&*cel, typed)));
        let between = between.filter(|_| arguments.get("empty").is_none());
        fields.extend(between.iter().flatten().map(|name| ("between", Formula::constant(&**name, typed))));
        self.put_pose(&Arguments { fields, span: typed.clone() }, reply)
    }

    pub(super) fn put_pose(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (block, frame) = self.sequence_text(arguments)?;
        let given: Vec<String> = arguments.all("cel").filter_map(|it| it.word()).map(|it| spelling::name(it)).collect();
        let old =
            if given.is_empty() { Some(Self::needed_pose(&block, frame, arguments)?) } else { pose_at(&block, frame) };
        let atoms = old.map_or(&[][..], |group| &group[0].atoms[1..]);
        let is_option = |atom: &Atom| OPTIONS.iter().any(|word| atom.is(word));
        let cels: Vec<String> =
            atoms.iter().take_while(|it| !is_option(it)).map(|it| spelling::name(&it.spelling())).collect();

        let mut words =
            [vec![format!("pose {frame}")], if given.is_empty() { cels.clone() } else { given.clone() }].concat();
        let written = |option: &str, count: usize| {
            let values = atoms.iter().skip_while(|it| !it.is(option)).skip(1).take(count);
            values.map(Atom::spelling).collect::<Vec<_>>()
        };
        for option in OPTIONS {
            let mut values: Vec<String> = arguments.all(option).filter_map(|it| Some(it.word()?.to_string())).collect();
            if values.is_empty() {
                values = written(option, if option == "between" { 2 } else { 1 });
            }
            if !values.is_empty() && !matches!(&values[..], [only] if ["linear", "none"].contains(&&**only)) {
                words.push(option.into());
                words.extend(values.iter().map(|it| spelling::name(it)));
            }
        }
        let mut splices = vec![old.map_or_else(
            || inserted(&block, frame, &words.join(" ")),
            |group| Splice::replace(&group[0].span, &words.join(" ")),
        )];
        if !given.is_empty() && given != cels {
            // Its own lines were about other cels.
            splices.extend(old.into_iter().flat_map(|group| &group[1..]).map(|line| Splice::remove(&line.span)));
            let is_key = !words.iter().any(|it| it == "between");
            let sequence = self.film().sequence(&arguments["name"])?;
            let is_on_breakdown = |at: u32| sequence.poses.iter().any(|it| it.frame == at && it.between.is_some());
            let loses = |before: u32, own: u32| {
                (before..own).contains(&frame) && (is_key || before == frame || is_on_breakdown(own))
            };
            splices.splice(..0, tied_hints(&sequence, &block, loses));
        }
        self.apply(&splices, &arguments.span, reply)?;
        let path = written("path", 1).pop().filter(|old| arguments.word("path").is_some_and(|new| **new != **old));
        path.map_or(Ok(()), |path| self.discard_cel(&path.as_str().into(), &arguments.span, reply))
    }

    pub(super) fn move_pose(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (block, from) = self.sequence_text(arguments)?;
        let (to, ripples) = (
            self.session.whole(&arguments["to"], "a pose's frame", 0..=limits::FRAMES - 1)?,
            arguments.get("ripple").is_some(),
        );
        Self::needed_pose(&block, from, arguments)?;
        if ripples && poses(&block).any(|(frame, _)| (to..from).contains(&frame)) {
            fail!(at arguments["to"].span, "an earlier pose is in the way; move less far, or leave out ripple");
        }
        let moved = |frame: u32| match frame {
            _ if frame == from || ripples && frame > from => frame - from + to,
            _ if frame == to => from,
            _ => frame,
        };
        let sequence = self.film().sequence(&arguments["name"])?;
        let loses = |before: u32, own: u32| {
            let mut others = sequence.poses.iter().map(|it| it.frame);
            let is_inside = |frame: u32| (moved(before)..moved(own)).contains(&moved(frame));
            moved(before) > moved(own) || others.any(|frame| is_inside(frame) != (before..own).contains(&frame))
        };
        let mut splices = tied_hints(&sequence, &block, loses);
        let frames = poses(&block).filter(|it| moved(it.0) != it.0);
        splices
            .extend(frames.map(|(frame, group)| Splice::replace(&group[0].atoms[0].span, &moved(frame).to_string())));
        self.apply(&splices, &arguments.span, reply)
    }

    pub(super) fn delete_pose(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (block, frame) = self.sequence_text(arguments)?;
        let own = Self::needed_pose(&block, frame, arguments)?.iter().map(|line| Splice::remove(&line.span));
        let tied = tied_hints(&*self.film().sequence(&arguments["name"])?, &block, |before, _| before == frame);
        let splices: Vec<Splice> = own.chain(tied).collect();
        self.apply(&splices, &arguments.span, reply)
    }

    pub(super) fn match_pose(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (block, frame) = self.sequence_text(arguments)?;
        let (group, part) = (
            Self::needed_pose(&block, frame, arguments)?,
            self.session.whole(&arguments["part"], "a part", 1..=limits::PARTS as u32)?,
        );
        let (word, fields) =
            if arguments.get("flip").is_some() { ("flip", &["flip"][..]) } else { ("pair", &["from", "to"][..]) };
        if arguments.get("flip").is_some() == arguments.get("from").is_some() {
            fail!("match-pose takes either pair FROM TO or flip N");
        }
        let numbers = fields
            .iter()
            .map(|field| self.session.whole(&arguments[*field], "a stroke's number", 1..=limits::STROKES as u32));
        let numbers: Vec<usize> = numbers.map(|it| Ok(it? as usize - 1)).collect::<Result<_>>()?;
        let sequence = self.film().sequence(&arguments["name"])?;
        let pose = sequence.poses.partition_point(|it| it.frame < frame);
        let Some(source) = pose.checked_sub(1).and_then(|it| sequence.poses[it].sources().nth(part as usize - 1))
        else {
            fail!(at arguments["frame"].span, "nothing comes before this pose to match it with; name the later of two");
        };

        let is_own = |line: &Statement| {
            let (name, cel) =
                (line.atoms.first().map(Atom::spelling), group[0].atoms.get(part as usize).map(Atom::spelling));
            if line.head.is("pose") { part == 1 } else { name == cel || name == Some(part.to_string()) }
        };
        let section = group.chunk_by(|_, next| !next.head.is("part")).rfind(|lines| is_own(&lines[0]));
        let shared =
            |hint: &Hint| hint.numbers().into_iter().zip(&numbers).filter(|(own, new)| *own == Some(**new)).count();
        let mut rivals = sequence.hints([pose - 1, pose], part as usize - 1);
        rivals.retain(|hint| hint.numbers().iter().flatten().count() == numbers.len() && shared(hint) > 0);
        let mut splices: Vec<Splice> = rivals.iter().map(|hint| Splice::remove(&hint.line)).collect();
        if rivals.iter().all(|hint| shared(hint) < numbers.len()) {
            let mut text = section.map_or(format!("part {part}\n"), |_| String::new()) + word;
            text.extend(numbers.iter().map(|number| format!(" {}", number + 1)));
            if sequence.hinted_from(pose) != Some(pose - 1) {
                text += &format!(" after {}", spelling::name(source.cel.word().map_or("", |it| it)));
            }
            let after = section.map_or(&group[group.len() - 1], |lines| &lines[0]);
            splices.push(Splice::insert(&Anchor::After(after.span.clone(), ""), &text, false));
        }
        self.apply(&splices, &arguments.span, reply)
    }
}
