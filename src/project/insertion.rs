//! Finds where in the text a console entry belongs.

use super::Project;
use super::edit::Anchor;
use crate::command::{Action, Home, Mark, Place};
use crate::source::{Result, fail, quoted};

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

    /// The statements that stand on their own, in the order that they finished.
    pub(super) fn statements(&self) -> impl DoubleEndedIterator<Item = &Mark> {
        self.session.marks.iter().filter(|mark| !mark.nested)
    }

    fn end(&self) -> Result<Anchor> {
        Ok(Anchor::End(self.files.get(&self.entry)?.source()?.span(0..0)))
    }

    /// Where a new statement of this kind goes.
    pub(super) fn anchor(&self, home: Home) -> Result<Anchor> {
        let place = self.place();
        let in_entry = |mark: &&Mark| mark.span.source.name == self.entry;
        let last = match home {
            Home::NewShot => return self.end(),
            Home::Film | Home::Definition => {
                // With the others of its kind at the top, or else before everything.
                let leads =
                    |mark: &&Mark| mark.place == Place::default() && [Home::Film, home].contains(&mark.command.home);
                let mut own = self.statements().filter(in_entry).peekable();
                let Some(first) = own.peek().map(|first| first.span.clone()) else { return self.end() };
                return Ok(own
                    .take_while(leads)
                    .last()
                    .map_or(Anchor::Before(first), |last| Anchor::After(last.span.clone(), "")));
            }
            Home::NewLayer => self.statements().rfind(|mark| mark.place.shot == place.shot),
            _ => self.statements().rfind(|mark| mark.place == place),
        };
        match last {
            Some(mark) => {
                Ok(Anchor::After(mark.span.clone(), if mark.command.home == Home::NewShot { "  " } else { "" }))
            }
            None if self.statements().next().is_none() => self.end(),
            // An empty first layer, or a layer that every shot has from the opening.
            None if let Some(mark) = self.statements().find(|mark| {
                mark.command.home == Home::NewLayer && mark.place.shot.is_none() && mark.place.layer == place.layer + 1
            }) =>
            {
                Ok(Anchor::Before(mark.span.clone()))
            }
            None => {
                let shot = &self.film().shots()[place.shot.unwrap_or(0)];
                fail!(
                    "this layer of shot {} has no lines of its own to add to; edit the script instead",
                    quoted(&shot.name)
                )
            }
        }
    }

    /// Before the first thing that the layer draws.
    pub(super) fn anchor_beneath(&self) -> Result<Anchor> {
        let draws =
            |mark: &&Mark| mark.command.home == Home::Drawing && !matches!(mark.command.action, Action::Query(_));
        let first = self.statements().filter(|mark| mark.place == self.place()).find(draws);
        first.map_or_else(|| self.anchor(Home::Drawing), |mark| Ok(Anchor::Before(mark.span.clone())))
    }

    /// The line that now decides `setting` for the entries' layer, if rewriting it would change nothing else.
    pub(super) fn line_that_sets(&self, setting: &str, home: Home) -> Option<&Mark> {
        let place = self.place();
        let applies = |mark: &&Mark| {
            let in_shot = mark.place.shot == place.shot || (mark.place.shot.is_none() && !setting.starts_with("key "));
            let in_layer = mark.command.home != Home::Layer || mark.place.layer == place.layer;
            let film_wide = matches!(home, Home::Film | Home::Definition)
                && (setting != "background" || mark.place.shot <= place.shot);
            mark.sets.iter().any(|set| set == setting) && (film_wide || (in_shot && in_layer))
        };
        self.session.marks.iter().rfind(applies).filter(|mark| !mark.nested && mark.sets.len() == 1)
    }

    /// The script and line after which the next drawing command would be written.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn insertion_point(&self) -> Option<(String, usize)> {
        let (.., edit) = super::edit::Splice::insert(&self.anchor(Home::Drawing).ok()?, "", false).applied();
        Some((edit.file, edit.line - 1))
    }
}
