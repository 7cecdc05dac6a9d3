//! Finds where in the text a console entry belongs.

use flyby_base::Result;
use flyby_film::LayerAddress;
use flyby_language::library::files::LoadCommand;
use flyby_language::library::film::ShotCommand;
use flyby_language::{Ability, Home, Mark, is_scheme_file, quote};

use crate::document::{Anchor, Splice};
use crate::editor::Editor;

impl Editor {
    /// The layer that entries go to: the first of the shot under the playhead, unless another of it was chosen.
    pub(crate) fn place(&self) -> LayerAddress {
        let film = self.film();
        let index = film.shot_at(self.playhead);
        let shot = (!film.shots.is_empty()).then_some(index);
        let chosen =
            self.chosen_layer.filter(|chosen| chosen.shot == shot && chosen.layer < film.shots()[index].layers.len());
        chosen.unwrap_or(LayerAddress { shot, layer: 0 })
    }

    /// After the last statement of the first script that `leads` holds for, among those at its top.
    fn after_leading(&self, leads: impl Fn(&Mark) -> bool) -> Result<Anchor> {
        let mut own = self.document.statements().filter(|mark| mark.span.source.name == self.document.entry).peekable();
        let Some(first) = own.peek().map(|first| first.span.clone()) else { return self.document.end() };
        let last = own.take_while(|mark| mark.place == LayerAddress::default() && leads(mark)).last();
        Ok(last.map_or(Anchor::Before(first), |last| Anchor::After(last.span.clone(), "")))
    }

    /// Where every shot can use what Scheme defines.
    pub(crate) fn anchor_among_definitions(&self) -> Result<Anchor> {
        self.after_leading(|mark| matches!(mark.home, Home::Film | Home::Definition) || mark.is::<LoadCommand>())
    }

    /// Where a new statement of this kind goes, unless the layer has no lines of its own to add to.
    pub(crate) fn anchor(&self, home: Home) -> Result<Option<Anchor>> {
        let place = self.place();
        let last = match home {
            Home::NewShot | Home::End => return self.document.end().map(Some),
            Home::Film | Home::Definition => {
                return self.after_leading(|mark| [Home::Film, home].contains(&mark.home)).map(Some);
            }
            Home::NewLayer => self.document.statements().rfind(|mark| mark.place.shot == place.shot),
            _ => self.document.statements().rfind(|mark| mark.place == place && mark.home != Home::End),
        };
        let next_layer = LayerAddress { shot: None, layer: place.layer + 1 };
        Ok(match last {
            Some(mark) => Some(Anchor::After(mark.span.clone(), if mark.is::<ShotCommand>() { "  " } else { "" })),
            None if place.shot.is_some() => None,
            // The film's first layer is empty.
            None => match self.document.statements().find(|mark| mark.place == next_layer) {
                Some(mark) => Some(Anchor::Before(mark.span.clone())),
                None => Some(self.document.end()?),
            },
        })
    }

    /// Adds a statement of this kind.
    pub(crate) fn insertion(&self, home: Home, text: &str) -> Result<Splice> {
        let LayerAddress { shot, layer } = self.place();
        let reopening = || self.reopening(shot.unwrap_or(0), layer, text);
        self.anchor(home)?.map_or_else(reopening, |anchor| Ok(Splice::insert(&anchor, text, false)))
    }

    /// Adds a line that must win over all else that the script says of a shot.
    pub(crate) fn last_in_shot(&self, shot: usize, text: &str) -> Result<Splice> {
        let own = |mark: &&Mark| {
            mark.place.shot.unwrap_or(0) == shot && (mark.place.shot.is_some() || self.film().shots.is_empty())
        };
        let touched = self.document.marks().iter().rposition(|mark| own(&mark)).unwrap_or(0);
        let after = self.document.marks()[touched..]
            .iter()
            .find(|mark| !mark.nested && !is_scheme_file(&mark.span.source.name));
        match after.filter(own) {
            Some(mark) => Ok(Splice::insert(
                &Anchor::After(mark.span.clone(), if mark.is::<ShotCommand>() { "  " } else { "" }),
                text,
                false,
            )),
            None => self.reopening(shot, 0, text),
        }
    }

    /// Makes a film that has no `shot` into one shot, started by this line.
    pub(crate) fn naming(&self, header: &str) -> Result<Splice> {
        let own = self.document.statements().filter(|mark| mark.span.source.name == self.document.entry);
        let first = own
            .filter(|mark| !matches!(mark.home, Home::Film | Home::Definition | Home::Nowhere))
            .min_by_key(|mark| mark.span.start);
        Ok(Splice::insert(
            &first.map_or_else(|| self.document.end(), |mark| Ok(Anchor::Before(mark.span.clone())))?,
            header,
            false,
        ))
    }

    /// Adds lines to a layer from the end of the script.
    pub(crate) fn reopening(&self, shot: usize, layer: usize, text: &str) -> Result<Splice> {
        let name = &self.film().shots()[shot].name;
        let name =
            if name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) { name.to_string() } else { quote(name) };
        let layer = if layer > 0 { format!(" layer {}", layer + 1) } else { String::new() };
        Ok(Splice::insert(
            &self.document.end()?,
            &format!("within {name}{layer}\n  {}\nend", text.replace('\n', "\n  ")),
            true,
        ))
    }

    /// Before the first thing that the layer draws, if it has lines of its own that draw.
    pub(crate) fn anchor_beneath(&self) -> Option<Anchor> {
        let first = self.document.statements().find(|mark| mark.place == self.place() && mark.home == Home::Drawing);
        first
            .filter(|mark| !mark.is::<LoadCommand>() && !mark.is_scheme())
            .map(|mark| Anchor::Before(mark.span.clone()))
    }

    /// The line that now decides `setting` for the entries' layer, if rewriting it would change nothing else.
    pub(crate) fn line_that_sets(&self, setting: &str, home: Home) -> Option<&Mark> {
        let place = self.place();
        let applies = |mark: &&Mark| {
            let in_shot = mark.place.shot == place.shot || (mark.place.shot.is_none() && !setting.starts_with("key "));
            let in_layer = mark.home != Home::Layer || mark.place.layer == place.layer;
            let film_wide = matches!(home, Home::Film | Home::Definition | Home::End)
                && (!mark.can(Ability::HoldsFromHere) || mark.place.shot <= place.shot);
            mark.sets.iter().any(|set| set == setting) && (film_wide || (in_shot && in_layer))
        };
        self.document.marks().iter().rfind(applies).filter(|mark| !mark.nested && mark.sets.len() == 1)
    }

    /// The script and line after which the next drawing command would be written.
    pub(crate) fn insertion_point(&self) -> Option<(String, usize)> {
        let (.., edit) = Splice::insert(&self.anchor(Home::Drawing).ok()??, "", false).applied();
        Some((edit.file, edit.line - 1))
    }
}
