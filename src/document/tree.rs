//! A script as a tree of blocks and lines, which together hold every byte of it.
//!
//! A node keeps its identity from one version of the script to the next, so that the studio can go on speaking of a
//! key or a pose while edits move it.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use flyby_base::{Result, Source, Span};
use flyby_language::library::sequences::PoseCommand;
use flyby_language::{Parser, Statement};

use super::Document;
use super::splice::above_comments;

pub(crate) struct SyntaxNode {
    pub id: u32,
    /// Its first line, without the lines of its block.
    pub statement: Statement,
    /// The extent runs from the end of the node before, with the blank lines and comments between, to the end of its
    /// last line.
    pub extent: Span,
    pub children: Vec<SyntaxNode>,
}

pub(crate) struct SyntaxTree {
    pub source: Arc<Source>,
    pub nodes: Vec<SyntaxNode>,
}

/// The last tree of each script, from which the next takes its identities.
#[derive(Default)]
pub(crate) struct Trees {
    by_path: RefCell<HashMap<String, Rc<SyntaxTree>>>,
    last_id: Cell<u32>,
}

impl SyntaxNode {
    /// Where the comments directly above it start, or else its own line.
    pub fn top(&self) -> usize {
        above_comments(&self.statement.span).max(self.extent.start)
    }

    /// Its lines with the comments directly above them, and without the blank lines before those.
    pub fn lines(&self) -> Span {
        self.extent.source.span(self.top()..self.extent.end)
    }

    /// The command and its first word, which say what the line is about.
    fn subject(&self) -> (&str, &str) {
        let first = self.statement.atoms.first().filter(|_| !self.statement.is::<PoseCommand>());
        (self.statement.head.span.text(), first.map_or("", |atom| atom.span.text()))
    }
}

/// The nodes of some statements, of which the first starts after `start`.
fn nodes(statements: Vec<Statement>, mut start: usize) -> Vec<SyntaxNode> {
    let mut statements = statements.into_iter().peekable();
    let mut found = Vec::new();
    while let Some(mut statement) = statements.next() {
        let source = statement.span.source.clone();
        let line_end = source.line_around(statement.span.end).end;
        // Several forms of Scheme may share a line.
        let shares_line = statements.peek().is_some_and(|next| next.span.start < line_end);
        let end = if shares_line { statement.span.end } else { line_end };
        let header_end = statement.atoms.last().unwrap_or(&statement.head).span.end;
        let children = nodes(std::mem::take(&mut statement.body), source.line_around(header_end).end);
        found.push(SyntaxNode { id: 0, statement, extent: source.span(start..end), children });
        start = end;
    }
    found
}

/// What two versions of a node have in common.
type Likeness = fn(&SyntaxNode) -> (&str, &str);

/// For each new node, the old one that it is another version of.
fn ancestors<'a>(old: &'a [SyntaxNode], new: &[SyntaxNode]) -> Vec<Option<&'a SyntaxNode>> {
    // An edit that only rewrites lines leaves each in its place, even if one comes to read as another did.
    if old.len() == new.len() && old.iter().zip(new).all(|(a, b)| a.subject() == b.subject()) {
        return old.iter().map(Some).collect();
    }
    let mut found = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    let likenesses: [Likeness; 3] =
        [|node| (node.statement.span.text(), ""), SyntaxNode::subject, |node| (node.subject().0, "")];
    // A line whose first word has been changed is known by its command, if no line has come or gone.
    for likeness in likenesses.into_iter().take(if old.len() == new.len() { 3 } else { 2 }) {
        let mut waiting = HashMap::<_, VecDeque<usize>>::new();
        for index in (0..old.len()).filter(|&index| !is_taken[index]) {
            waiting.entry(likeness(&old[index])).or_default().push_back(index);
        }
        for (node, ancestor) in new.iter().zip(&mut found).filter(|(_, ancestor)| ancestor.is_none()) {
            if let Some(index) = waiting.get_mut(&likeness(node)).and_then(VecDeque::pop_front) {
                *ancestor = Some(&old[index]);
                is_taken[index] = true;
            }
        }
    }
    found
}

impl Trees {
    fn identify(&self, old: &[SyntaxNode], new: &mut [SyntaxNode]) {
        for (ancestor, node) in ancestors(old, new).into_iter().zip(new) {
            node.id = ancestor.map_or_else(|| self.last_id.replace(self.last_id.get() + 1), |ancestor| ancestor.id);
            self.identify(ancestor.map_or(&[], |ancestor| &ancestor.children), &mut node.children);
        }
    }
}

impl SyntaxTree {
    /// The node whose statement starts at an offset, however deep it lies.
    pub fn node_at(&self, offset: usize) -> Option<&SyntaxNode> {
        self.path_to(offset).pop()
    }

    /// The blocks around that node, outermost first, and then the node itself. It is empty if there is no such node.
    pub fn path_to(&self, offset: usize) -> Vec<&SyntaxNode> {
        let mut path = Vec::new();
        let mut nodes = &self.nodes;
        while let Some(node) = nodes.get(nodes.partition_point(|node| node.extent.end <= offset)) {
            path.push(node);
            if node.statement.span.start == offset {
                return path;
            }
            nodes = &node.children;
        }
        Vec::new()
    }

    /// The nodes of the block that holds that node, or else of the script.
    pub fn siblings_of(&self, offset: usize) -> &[SyntaxNode] {
        self.path_to(offset).into_iter().nth_back(1).map_or(&self.nodes, |block| &block.children)
    }
}

fn visit(nodes: &[SyntaxNode], each: &mut dyn FnMut(&SyntaxNode)) {
    for node in nodes {
        each(node);
        visit(&node.children, each);
    }
}

impl Document {
    /// The tree of a script that the film has run.
    pub(crate) fn tree(&self, source: &Arc<Source>) -> Result<Rc<SyntaxTree>> {
        let earlier = self.trees.by_path.borrow().get(&source.name).cloned();
        if let Some(same) = earlier.as_ref().filter(|tree| Arc::ptr_eq(&tree.source, source)) {
            return Ok(same.clone());
        }
        let mut nodes = nodes(Parser::new(source).statements(self.vocabulary())?, 0);
        self.trees.identify(earlier.as_ref().map_or(&[], |tree| &tree.nodes), &mut nodes);
        let tree = Rc::new(SyntaxTree { source: source.clone(), nodes });
        self.trees.by_path.borrow_mut().insert(source.name.clone(), tree.clone());
        Ok(tree)
    }

    /// The identity of the line that starts at a span.
    pub(crate) fn identity(&self, line: &Span) -> Option<u32> {
        let is_commands = !flyby_language::is_scheme_file(&line.source.name);
        let tree = is_commands.then(|| self.tree(&line.source).ok())??;
        tree.node_at(line.start).map(|node| node.id)
    }

    /// The statement that has an identity.
    pub(crate) fn line_with(&self, id: u32) -> Option<Span> {
        let mut sources: Vec<_> = self.statements().map(|mark| &mark.span.source).collect();
        sources.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let mut found = None;
        for tree in sources.into_iter().filter_map(|source| self.tree(source).ok()) {
            visit(&tree.nodes, &mut |node| {
                found = found.take().or((node.id == id).then(|| node.statement.first_line()));
            });
        }
        found
    }

    /// The statements of the block that starts at a span.
    pub(crate) fn children_of(&self, block: &Span) -> Vec<Span> {
        let Ok(tree) = self.tree(&block.source) else { return Vec::new() };
        tree.node_at(block.start)
            .iter()
            .flat_map(|node| &node.children)
            .map(|node| node.statement.span.clone())
            .collect()
    }

    /// The same, with those of the blocks inside it.
    pub(crate) fn lines_in(&self, block: &Span) -> Vec<Span> {
        self.children_of(block)
            .into_iter()
            .flat_map(|line| [vec![line.clone()], self.lines_in(&line)].concat())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Project;

    const SCRIPT: &str = "; Top\r\n(define a 1) (define b 2)\r\n\r\nshot one 40 ; c\r\n  key x 20 5\r\n  key x 25 5\r\n  \
                          overlay\r\n    ; why\r\n    disc 1\r\n  end\r\n  disc x\r\n; Tail";

    fn source(project: &Project) -> Arc<Source> {
        project.document().files.get("film.fly").unwrap().source().unwrap()
    }

    #[test]
    fn the_nodes_print_back_to_the_script() {
        let project = Project::from_script(SCRIPT).unwrap();
        let tree = project.document().tree(&source(&project)).unwrap();
        let printed: String = tree.nodes.iter().map(|node| node.extent.text()).collect();
        assert_eq!(printed + "\r\n; Tail", SCRIPT);
    }

    #[test]
    fn a_key_keeps_its_identity_as_it_passes_another_and_as_lines_are_added() {
        let mut project = Project::from_script(SCRIPT).unwrap();
        let identity = |project: &Project, line: &str| {
            let source = source(project);
            let start = source.text.find(line).unwrap();
            project.document().identity(&source.span(start..start)).unwrap()
        };
        let first = identity(&project, "key x 20");
        assert_ne!(first, identity(&project, "key x 25"));
        for (entry, line) in
            [("move-keys x 20 x 25 by 5", "key x 25"), ("move-keys x 25 by 10", "key x 35"), ("key x 3 1", "key x 35")]
        {
            project.command(entry).unwrap();
            assert_eq!(identity(&project, line), first, "{entry}");
        }
    }
}
