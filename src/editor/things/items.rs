//! Lists the lines that draw, and finds the one that a command names.

use std::collections::HashSet;
use std::sync::Arc;

use flyby_animation::Name;
use flyby_base::{Result, Span, did_you_mean, fail, quoted};
use flyby_film::{Film, Layer, Sighting, Step, StepEffect, Word};

use crate::editor::Editor;

/// No more lines of one shot than this can be selected.
const MOST_ITEMS: usize = 2000;

/// A line that draws, or one body of the solar system that such a line draws.
#[derive(Clone)]
pub(crate) struct Item {
    /// The index of its shot. The overlays come after the last.
    pub owner: usize,
    /// Subtitles lie one above the last layer.
    pub layer: usize,
    pub step: Arc<Step>,
    /// The lines of the groups and panes around it, outermost first.
    pub within: Vec<Span>,
    pub body: Option<Name>,
}

impl Item {
    pub fn span(&self) -> &Span {
        &self.step.call.span
    }

    pub fn is_sky(&self) -> bool {
        self.step.traits.effect == StepEffect::DrawsSpace
    }

    pub fn is(&self, other: &Self) -> bool {
        self.span().has_start_of(other.span()) && self.body == other.body
    }

    pub fn is_seen_as(&self, sighting: &Sighting) -> bool {
        sighting.line.has_start_of(self.span()) && sighting.body == self.body
    }

    pub fn lies_in(&self, other: &Self) -> bool {
        self.within.iter().any(|outer| outer.has_start_of(other.span()))
    }

    /// What a message calls it.
    pub fn title(&self) -> String {
        let name = self.body.as_ref().or(self.step.name());
        match (name, self.step.call.command) {
            (Some(name), _) => quoted(name),
            // These read badly after "this".
            (None, "space" | "stars") => "the sky".into(),
            (None, command) if command.ends_with('s') => format!("this set of {command}"),
            (None, command) => format!("this {command}"),
        }
    }
}

struct Lister<'a> {
    film: &'a Film,
    items: Vec<Item>,
    /// A loop that has been unrolled has many steps for one line.
    known: HashSet<(&'a str, usize)>,
}

impl<'a> Lister<'a> {
    fn add(&mut self, steps: &'a [Arc<Step>], owner: usize, layer: usize, within: &[Span]) {
        for step in steps {
            let span = &step.call.span;
            if self.items.len() >= MOST_ITEMS || !self.known.insert((&span.source.name, span.start)) {
                continue;
            }
            let mut inner = within.to_vec();
            if step.is_picked() {
                self.items.push(Item { owner, layer, step: step.clone(), within: within.to_vec(), body: None });
                inner.push(span.clone());
            }
            self.add(&step.body, owner, layer, &inner);
            for Layer { steps, .. } in self.film.pane_of(step).into_iter().flat_map(|pane| &pane.layers) {
                self.add(steps, owner, layer, &inner);
            }
        }
    }
}

impl Editor {
    /// The lines that a shot or an overlay draws, from back to front, each group before its members.
    pub(crate) fn items(&self, owner: usize) -> Vec<Item> {
        let film = self.film();
        let mut lister = Lister { film, items: Vec::new(), known: HashSet::new() };
        let subtitles = (owner < film.shots().len()).then_some(&film.subtitle_layer);
        for (index, layer) in self.shot_or_overlay(owner).layers.iter().chain(subtitles).enumerate() {
            lister.add(&layer.steps, owner, index, &[]);
        }
        lister.items
    }

    /// The shot under the playhead, and the overlays that show there.
    pub(crate) fn owners_in_view(&self) -> Vec<usize> {
        let film = self.film();
        let shows = |overlay: &flyby_film::Overlay| {
            let since = self.playhead.checked_sub(overlay.shot.start);
            since.is_some_and(|since| overlay.shot.length.is_none_or(|length| since < length))
        };
        let overlays = (film.shots().len()..).zip(&film.overlays).filter(|(_, overlay)| shows(overlay));
        [film.shot_at(self.playhead)].into_iter().chain(overlays.map(|(index, _)| index)).collect()
    }

    /// Every shot and overlay, those in view first.
    pub(super) fn owners(&self) -> impl Iterator<Item = usize> {
        let in_view = self.owners_in_view();
        let all = 0..self.film().shots().len() + self.film().overlays.len();
        in_view.clone().into_iter().chain(all.filter(move |owner| !in_view.contains(owner)))
    }

    /// The frame of a shot or an overlay that is nearest to the playhead.
    pub(crate) fn frame_in(&self, owner: usize) -> u32 {
        self.playhead.saturating_sub(self.shot_or_overlay(owner).start).min(self.length_of(owner) - 1)
    }

    pub(crate) fn length_of(&self, owner: usize) -> u32 {
        let shot = self.shot_or_overlay(owner);
        match shot.length {
            None if owner >= self.film().shots().len() => self.film().frames().saturating_sub(shot.start).max(1),
            _ => shot.frames(),
        }
    }

    /// The word by which the studio names a line to a command. It lasts through edits, unless Scheme made the line.
    pub(crate) fn address(&self, line: &Span) -> String {
        self.document
            .identity(line)
            .map_or_else(|| format!("{}:{}", line.source.name, line.line()), |id| format!("@{id}"))
    }

    pub(crate) fn address_of(&self, item: &Item) -> String {
        self.address(item.span()) + &item.body.as_ref().map_or(String::new(), |body| format!("/{body}"))
    }

    /// The start of the line that a word gives by its number, as FILE:NUMBER, or by its address.
    pub(crate) fn line_called(&self, word: &str) -> Option<Span> {
        if let Some(id) = word.strip_prefix('@') {
            return self.document.line_with(id.parse().ok()?);
        }
        let (path, number) = word.rsplit_once(':').unwrap_or((&self.document.entry, word));
        let skipped = number.parse::<usize>().ok()?.checked_sub(1)?;
        let source = self.document.files.get(path).ok()?.source().ok()?;
        let line = source.text.lines().nth(skipped)?.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let start = line.as_ptr().addr() - source.text.as_ptr().addr();
        Some(source.span(start..start + line.len()))
    }

    /// The thing that a word names, if there is one.
    pub(crate) fn find_item(&self, word: &str) -> Option<Item> {
        let (line, body) = word.rsplit_once('/').filter(|(_, body)| !body.contains(':')).unzip();
        let line = self.line_called(line.unwrap_or(word));
        let is_meant = |item: &Item| match &line {
            Some(line) => {
                item.span().source.name == line.source.name && (line.start..line.end).contains(&item.span().start)
            }
            None => item.step.name().is_some_and(|name| **name == *word),
        };
        let named = |owner| self.items(owner).into_iter().find(is_meant);
        let as_body = || {
            let body = self.film().bodies.get(word)?.name.as_str().into();
            let sky = self.items(self.film().shot_at(self.playhead)).into_iter().find(Item::is_sky)?;
            Some(Item { body: Some(body), ..sky })
        };
        let found = self.owners().find_map(named).map(|item| Item { body: body.map(Name::from), ..item });
        // The only circle of a shot can be called circle.
        let as_kind = || {
            let items = self.items(self.film().shot_at(self.playhead));
            let mut alike = items.into_iter().filter(|item| item.step.call.command == word);
            alike.next().filter(|_| alike.next().is_none())
        };
        found.or_else(as_body).or_else(as_kind)
    }

    pub(crate) fn item(&self, word: Word) -> Result<Item> {
        let Some(item) = self.find_item(word.text) else {
            if self.line_called(word.text).is_some() || word.text.starts_with('@') {
                fail!(at word.span, "that line draws nothing");
            }
            let known = self.film().drawn_names(self.current_shot().1);
            let hint = did_you_mean(word.text, known, "give its name, or the number of its line");
            fail!(at word.span, "no thing is called {}{hint}", quoted(word.text));
        };
        Ok(item)
    }

    /// Some things in the order of the script, without those that lie in another of them.
    pub(crate) fn chosen(&self, words: &[Word]) -> Result<Vec<Item>> {
        let named = words.iter().map(|word| self.item(*word)).collect::<Result<Vec<_>>>()?;
        if named.is_empty() {
            fail!("no thing is named; give its name, or the number of its line");
        }
        Ok(self.outermost(&named))
    }

    pub(crate) fn outermost(&self, items: &[Item]) -> Vec<Item> {
        let mut ordered: Vec<Item> = Vec::new();
        for owner in self.owners().filter(|owner| items.iter().any(|item| item.owner == *owner)) {
            for listed in self.items(owner) {
                for item in items.iter().filter(|item| item.span().has_start_of(listed.span())) {
                    if !ordered.iter().any(|other| other.is(item) || item.lies_in(other)) {
                        ordered.push(item.clone());
                    }
                }
            }
        }
        ordered
    }
}
