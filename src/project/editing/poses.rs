//! Inserts, changes, moves and deletes the poses of a sequence.

use super::cels::append;
use crate::anim::Formula;
use crate::cel::{Cel, Place};
use crate::command::{Atom, Home, Statement, spelling};
use crate::film::Arguments;
use crate::project::edit::{Anchor, Splice};
use crate::project::{Project, Reply};
use crate::source::{Result, fail, limits, quoted};

const OPTIONS: [&str; 3] = ["law", "axis", "path"];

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

    /// What a sequence shows at a frame, as one cel.
    fn copy_of(&self, name: &Formula, frame: u32) -> Result<Cel> {
        let sequence = self.film().sequence(name)?;
        if sequence
            .poses
            .iter()
            .any(|pose| pose.parts.len() > 1 || pose.parts.iter().any(|part| part.place != Place::HOME))
        {
            fail!("this sequence places its cels or has several in a pose; make a cel, and use put-pose");
        }
        let is_between = sequence.poses.first().is_some_and(|it| it.frame < frame)
            && sequence.poses.last().is_some_and(|it| it.frame > frame);
        let held = sequence.poses.iter().rfind(|pose| pose.frame <= frame).or(sequence.poses.first());
        match held.filter(|pose| !is_between || pose.frame == frame || sequence.skin.is_some()) {
            Some(pose) => {
                pose.parts.first().map_or(Ok(Cel::default()), |part| Ok(self.film().cel(&part.cel)?.source.clone()))
            }
            None => sequence.at(frame.into(), &|cel| self.film().cel(cel)).map(Cel::of),
        }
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
        let copy = self.copy_of(&arguments["name"], frame)?;
        let lines: String = spelling::lines(&copy)
            .iter()
            .filter(|_| arguments.get("empty").is_none())
            .map(|line| format!("  {line}\n"))
            .collect();
        self.add_file("cels", &cel, &format!("cel {}\n{lines}end", spelling::name(&cel)), typed, reply)?;
        let mut fields = arguments.fields.clone();
        fields.push(("cel", Formula::constant(&*cel, typed)));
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
        for option in OPTIONS {
            let written = atoms.array_windows().find(|[word, _]| word.is(option)).map(|[_, value]| value.spelling());
            let value = arguments
                .word(option)
                .map(|it| it.to_string())
                .or(written)
                .filter(|it| !["linear", "none"].contains(&&**it));
            words.extend(value.map(|value| format!("{option} {}", spelling::name(&value))));
        }
        let mut splices = vec![old.map_or_else(
            || inserted(&block, frame, &words.join(" ")),
            |group| Splice::replace(&group[0].span, &words.join(" ")),
        )];
        // Its lines, and the pairs of the next pose, were about other cels.
        if !given.is_empty() && given != cels {
            splices.extend(old.into_iter().flat_map(|group| &group[1..]).map(|line| Splice::remove(&line.span)));
            splices.extend(Self::stale_hints(&block, frame, reply));
        }
        self.apply(&splices, &arguments.span, reply)
    }

    /// Removes the pairs and flips of the first pose after a frame.
    fn stale_hints(block: &Statement, frame: u32, reply: &mut Reply) -> Vec<Splice> {
        let Some((next, group)) = poses(block).filter(|it| it.0 > frame).min_by_key(|it| it.0) else {
            return Vec::new();
        };
        let hints: Vec<Splice> =
            group[1..].iter().filter(|line| !line.head.is("part")).map(|line| Splice::remove(&line.span)).collect();
        reply.notes.extend(
            (!hints.is_empty())
                .then(|| format!("the pairs and flips of pose {next} were about another cel, and are removed")),
        );
        hints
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
        let splices: Vec<Splice> = poses(&block)
            .map(|(frame, group)| Splice::replace(&group[0].atoms[0].span, &moved(frame).to_string()))
            .collect();
        self.apply(&splices, &arguments.span, reply)
    }

    pub(super) fn delete_pose(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let (block, frame) = self.sequence_text(arguments)?;
        let own = Self::needed_pose(&block, frame, arguments)?.iter().map(|line| Splice::remove(&line.span));
        let splices: Vec<Splice> = own.chain(Self::stale_hints(&block, frame, reply)).collect();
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
        let numbers: Vec<String> = numbers.map(|it| it.map(|it| it.to_string())).collect::<Result<_>>()?;

        let is_own = |line: &Statement| {
            let (name, cel) =
                (line.atoms.first().map(Atom::spelling), group[0].atoms.get(part as usize).map(Atom::spelling));
            if line.head.is("pose") { part == 1 } else { name == cel || name == Some(part.to_string()) }
        };
        let section = group.chunk_by(|_, next| !next.head.is("part")).rfind(|lines| is_own(&lines[0]));
        let shared = |line: &Statement| {
            line.atoms.iter().zip(&numbers).filter(|(atom, number)| atom.spelling() == **number).count()
        };
        let rivals: Vec<&Statement> =
            section.into_iter().flatten().filter(|line| line.head.is(word) && shared(line) > 0).collect();
        let mut splices: Vec<Splice> = rivals.iter().map(|line| Splice::remove(&line.span)).collect();
        if rivals.iter().all(|line| shared(line) < numbers.len()) {
            let text =
                format!("{}{word} {}", section.map_or(format!("part {part}\n"), |_| String::new()), numbers.join(" "));
            let after = section.map_or(&group[group.len() - 1], |lines| &lines[0]);
            splices.push(Splice::insert(&Anchor::After(after.span.clone(), ""), &text, false));
        }
        self.apply(&splices, &arguments.span, reply)
    }
}
