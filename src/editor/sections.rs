//! The part of a script that is one shot's, and which of its lines the rest of the film needs.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use flyby_base::{Result, Span, fail, quoted};
use flyby_language::library::files::LoadCommand;
use flyby_language::library::film::ShotCommand;
use flyby_language::library::shots::WithinCommand;
use flyby_language::{Ability, Home, Mark};

use crate::document::{SyntaxNode, SyntaxTree};
use crate::editor::Editor;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LineRole {
    /// It is the shot's own, and goes where the shot goes.
    Own,
    /// It sets something of the whole film, such as its size.
    Setting,
    /// It defines a name that any shot may use.
    Definition,
    /// It is about other shots, or runs across them, and may stand anywhere after them.
    Closing,
}

pub(crate) struct SectionLine<'a> {
    pub node: &'a SyntaxNode,
    pub role: LineRole,
    /// What it sets or defines, with what the file that it loads or the commands that it calls do.
    pub sets: &'a [String],
}

/// A shot's header and the statements that follow it, up to the next shot.
pub(crate) struct Section {
    tree: Rc<SyntaxTree>,
    nodes: Range<usize>,
    roles: Vec<(LineRole, Vec<String>)>,
}

impl Section {
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = SectionLine<'_>> {
        let nodes = self.tree.nodes[self.nodes.clone()].iter();
        nodes.zip(&self.roles).map(|(node, (role, sets))| SectionLine { node, role: *role, sets })
    }

    /// Gives the section's span, from the comments above its header to the end of its last line.
    pub fn span(&self) -> Span {
        self.tree.nodes[self.nodes.start].lines().to(&self.tree.nodes[self.nodes.end - 1].extent)
    }

    /// Leaves out the lines at its end that are about other shots, which can stay where they are.
    pub fn trim(&mut self) {
        while self.roles.pop_if(|(role, _)| *role == LineRole::Closing).is_some() {
            self.nodes.end -= 1;
        }
    }

    /// The text of the lines that `wanted` holds for, as they stand.
    pub fn text(&self, wanted: impl Fn(&SectionLine) -> bool) -> String {
        let start = self.span().start;
        let part = |line: SectionLine| &self.tree.source.text[line.node.extent.start.max(start)..line.node.extent.end];
        self.lines().filter(wanted).map(part).collect()
    }
}

fn role_of(mark: &Mark) -> LineRole {
    match mark.home {
        // A background holds from its own shot on, so its place among the shots is what it means.
        Home::Film if !mark.can(Ability::HoldsFromHere) => LineRole::Setting,
        Home::Definition => LineRole::Definition,
        Home::End => LineRole::Closing,
        _ => LineRole::Own,
    }
}

impl Editor {
    /// The sections of some shots, in their order.
    pub(crate) fn sections(&self, shots: Range<usize>) -> Result<Vec<Section>> {
        let marks = self.document.marks();
        let standing = marks.iter().enumerate().filter(|(_, mark)| !mark.nested);
        let by_place: HashMap<_, _> =
            standing.map(|(index, mark)| ((&mark.span.source.name, mark.span.start), index)).collect();
        let headers: HashMap<_, _> = self
            .document
            .statements()
            .filter(|mark| mark.is::<ShotCommand>())
            .map(|mark| (mark.place.shot, mark))
            .collect();
        let section = |shot: usize| {
            let name = &self.film().shots()[shot].name;
            let tree = headers.get(&Some(shot)).map(|header| self.document.tree(&header.span.source)).transpose()?;
            let first = tree.as_ref().and_then(|tree| {
                let start = headers[&Some(shot)].span.start;
                tree.nodes.binary_search_by_key(&start, |node| node.statement.span.start).ok()
            });
            let (Some(tree), Some(first)) = (tree, first) else {
                fail!("shot {} has no shot line of its own; edit the script instead", quoted(name));
            };
            let mut roles = Vec::new();
            let mut previous = 0;
            for SyntaxNode { statement, .. } in &tree.nodes[first..] {
                let index = by_place.get(&(&tree.source.name, statement.span.start)).copied();
                let Some(index) = index.filter(|&index| marks[index].place.shot == Some(shot)) else { break };
                // The marks of what a loaded file or a Scheme form does come just before its own.
                let loaded = if marks[index].is::<LoadCommand>() || marks[index].is_scheme() {
                    &marks[previous + 1..index]
                } else {
                    &[]
                };
                let only_defines = loaded.iter().all(|mark| {
                    mark.is::<LoadCommand>() || matches!(role_of(mark), LineRole::Setting | LineRole::Definition)
                });
                let is_within_itself = statement.is::<WithinCommand>() && statement.atoms[0].spelling() == **name;
                let role = match role_of(&marks[index]) {
                    _ if is_within_itself => LineRole::Own,
                    _ if only_defines && loaded.iter().any(|mark| role_of(mark) == LineRole::Setting) => {
                        LineRole::Setting
                    }
                    _ if only_defines && !loaded.is_empty() => LineRole::Definition,
                    role => role,
                };
                roles.push((role, loaded.iter().chain([&marks[index]]).flat_map(|mark| mark.sets.clone()).collect()));
                previous = index;
            }
            Ok(Section { nodes: first..first + roles.len(), tree, roles })
        };
        shots.map(section).collect()
    }
}
