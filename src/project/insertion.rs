//! Finds where in the text a console entry belongs.

use flyby_base::Result;
use flyby_film::Place;
use flyby_language::{Home, Mark, is_scheme_file, quote};

use super::Project;
use super::edit::{Anchor, Splice};

impl Project {
    /// The layer that entries go to: the first of the shot under the playhead, unless another of it was chosen.
    pub(crate) fn place(&self) -> Place {
        let film = self.film();
        let index = film.shot_at(self.playhead);
        let shot = (!film.shots.is_empty()).then_some(index);
        let chosen =
            self.chosen.filter(|chosen| chosen.shot == shot && chosen.layer < film.shots()[index].layers.len());
        chosen.unwrap_or(Place { shot, layer: 0 })
    }

    /// The statements that stand on their own in scripts of commands, in the order that they finished.
    pub(super) fn statements(&self) -> impl DoubleEndedIterator<Item = &Mark> {
        self.session.marks.iter().filter(|mark| !mark.nested && !is_scheme_file(&mark.span.source.name))
    }

    pub(super) fn end(&self) -> Result<Anchor> {
        Ok(Anchor::End(self.files.get(&self.entry)?.source()?.span(0..0)))
    }

    /// After the last statement of the first script that `leads` holds for, among those at its top.
    fn after_leading(&self, leads: impl Fn(&Mark) -> bool) -> Result<Anchor> {
        let mut own = self.statements().filter(|mark| mark.span.source.name == self.entry).peekable();
        let Some(first) = own.peek().map(|first| first.span.clone()) else { return self.end() };
        let last = own.take_while(|mark| mark.place == Place::default() && leads(mark)).last();
        Ok(last.map_or(Anchor::Before(first), |last| Anchor::After(last.span.clone(), "")))
    }

    /// Where every shot can use what Scheme defines.
    pub(super) fn anchor_among_definitions(&self) -> Result<Anchor> {
        self.after_leading(|mark| matches!(mark.home, Home::Film | Home::Definition) || mark.name == "load")
    }

    /// Where a new statement of this kind goes, unless the layer has no lines of its own to add to.
    pub(super) fn anchor(&self, home: Home) -> Result<Option<Anchor>> {
        let place = self.place();
        let last = match home {
            Home::NewShot | Home::End => return self.end().map(Some),
            Home::Film | Home::Definition => {
                return self.after_leading(|it| [Home::Film, home].contains(&it.home)).map(Some);
            }
            Home::NewLayer => self.statements().rfind(|mark| mark.place.shot == place.shot),
            _ => self.statements().rfind(|mark| mark.place == place && mark.home != Home::End),
        };
        let next_layer = Place { shot: None, layer: place.layer + 1 };
        Ok(match last {
            Some(mark) => Some(Anchor::After(mark.span.clone(), if mark.name == "shot" { "  " } else { "" })),
            None if place.shot.is_some() => None,
            // The film's first layer is empty.
            None => match self.statements().find(|mark| mark.place == next_layer) {
                Some(mark) => Some(Anchor::Before(mark.span.clone())),
                None => Some(self.end()?),
            },
        })
    }

    /// Adds a statement of this kind.
    pub(super) fn insertion(&self, home: Home, text: &str) -> Result<Splice> {
        let Place { shot, layer } = self.place();
        let reopening = || self.reopening(shot.unwrap_or(0), layer, text);
        self.anchor(home)?.map_or_else(reopening, |anchor| Ok(Splice::insert(&anchor, text, false)))
    }

    /// Adds a line that must win over all else that the script says of a shot.
    pub(super) fn last_in_shot(&self, shot: usize, text: &str) -> Result<Splice> {
        let own = |mark: &&Mark| {
            mark.place.shot.unwrap_or(0) == shot && (mark.place.shot.is_some() || self.film().shots.is_empty())
        };
        let touched = self.session.marks.iter().rposition(|mark| own(&mark)).unwrap_or(0);
        let after =
            self.session.marks[touched..].iter().find(|mark| !mark.nested && !is_scheme_file(&mark.span.source.name));
        match after.filter(own) {
            Some(mark) => Ok(Splice::insert(
                &Anchor::After(mark.span.clone(), if mark.name == "shot" { "  " } else { "" }),
                text,
                false,
            )),
            None => self.reopening(shot, 0, text),
        }
    }

    /// Makes a film that has no `shot` into one shot, started by this line.
    pub(super) fn naming(&self, header: &str) -> Result<Splice> {
        let own = self.statements().filter(|mark| mark.span.source.name == self.entry);
        let first = own
            .filter(|mark| !matches!(mark.home, Home::Film | Home::Definition | Home::Nowhere))
            .min_by_key(|mark| mark.span.start);
        Ok(Splice::insert(
            &first.map_or_else(|| self.end(), |mark| Ok(Anchor::Before(mark.span.clone())))?,
            header,
            false,
        ))
    }

    /// Adds lines to a layer from the end of the script.
    pub(super) fn reopening(&self, shot: usize, layer: usize, text: &str) -> Result<Splice> {
        let name = &self.film().shots()[shot].name;
        let name =
            if name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) { name.to_string() } else { quote(name) };
        let layer = if layer > 0 { format!(" layer {}", layer + 1) } else { String::new() };
        Ok(Splice::insert(&self.end()?, &format!("within {name}{layer}\n  {}\nend", text.replace('\n', "\n  ")), true))
    }

    /// Before the first thing that the layer draws, if it has lines of its own that draw.
    pub(super) fn anchor_beneath(&self) -> Option<Anchor> {
        let first = self.statements().find(|mark| mark.place == self.place() && mark.home == Home::Drawing);
        first.filter(|mark| !["load", "("].contains(&mark.name)).map(|mark| Anchor::Before(mark.span.clone()))
    }

    /// The line that now decides `setting` for the entries' layer, if rewriting it would change nothing else.
    pub(super) fn line_that_sets(&self, setting: &str, home: Home) -> Option<&Mark> {
        let place = self.place();
        let applies = |mark: &&Mark| {
            let in_shot = mark.place.shot == place.shot || (mark.place.shot.is_none() && !setting.starts_with("key "));
            let in_layer = mark.home != Home::Layer || mark.place.layer == place.layer;
            let film_wide = matches!(home, Home::Film | Home::Definition | Home::End)
                && (setting != "background" || mark.place.shot <= place.shot);
            mark.sets.iter().any(|set| set == setting) && (film_wide || (in_shot && in_layer))
        };
        self.session.marks.iter().rfind(applies).filter(|mark| !mark.nested && mark.sets.len() == 1)
    }

    /// The script and line after which the next drawing command would be written.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn insertion_point(&self) -> Option<(String, usize)> {
        let (.., edit) = Splice::insert(&self.anchor(Home::Drawing).ok()??, "", false).applied();
        Some((edit.file, edit.line - 1))
    }
}
