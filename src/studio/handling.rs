//! Where things are in the picture, what a click means, and what a drag would do.

use flyby_base::{Error, Result};
use flyby_film::Sighting;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::Studio;
use super::problem::Problem;
use crate::editor::Editor;
use crate::editor::things::{Item, Motion};

/// A loop may draw thousands, of which only so many get an outline.
const MOST_BOXES: usize = 400;

/// A thing's outline, in the units of a flat layer.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ThingBox {
    address: String,
    /// Anticlockwise from its own bottom left. What fills the frame has none.
    corners: Vec<(f64, f64)>,
    ends: Vec<(f64, f64)>,
    is_round: bool,
    is_light: bool,
    /// Any of it can be seen in this frame.
    shows: bool,
    /// It has a width and a height that handles can change apart. This is known only of what is selected.
    stretches: bool,
    /// Why no drag moves it. This too is known only of what is selected.
    stays: Option<Problem>,
}

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Dragging {
    things: Vec<String>,
    by: (f64, f64),
    degrees: f64,
    factors: (f64, f64),
    end: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Dragged {
    passes: String,
    boxes: Vec<ThingBox>,
}

/// An atom that has been clicked.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct NamedAtom {
    /// Its residue, its chain and itself, in words, and its place as `measure` takes it.
    description: String,
    /// The entry that singles out its residue, unless that is the whole molecule.
    selecting: Option<String>,
}

/// Each sighting that is of one of some things, with that thing.
fn matched<'a>(items: &[Item], sightings: &'a [Sighting]) -> Vec<(Item, &'a Sighting)> {
    let item_of = |seen: &Sighting| items.iter().find(|item| item.span().has_start_of(&seen.line)).cloned();
    sightings.iter().filter_map(|seen| Some((Item { body: seen.body.clone(), ..item_of(seen)? }, seen))).collect()
}

impl ThingBox {
    fn of(editor: &Editor, item: &Item, seen: &Sighting) -> Self {
        let on_screen = |point: DVec2| seen.turned.transform_point2(point).into();
        Self {
            address: editor.address_of(item),
            corners: seen.upright.iter().flat_map(|bounds| bounds.corners()).map(on_screen).collect(),
            ends: seen.ends.iter().copied().map(on_screen).collect(),
            is_round: seen.upright.is_some_and(|bounds| bounds.is_round),
            is_light: seen.is_light,
            shows: seen.shows,
            stretches: false,
            stays: None,
        }
    }
}

impl Studio {
    #[inline(never)]
    pub(super) fn boxes(&mut self, selected: Vec<String>, playhead: u32) -> Result<Vec<ThingBox>> {
        self.project.set_playhead(playhead);
        let editor = &self.project.editor;
        let items: Vec<Item> = editor.owners_in_view().into_iter().flat_map(|owner| editor.items(owner)).collect();
        let sightings = editor.sightings(&[])?;
        let mut boxes: Vec<ThingBox> = Vec::new();
        for (item, seen) in matched(&items, &sightings) {
            let mut own = ThingBox::of(editor, &item, seen);
            let is_selected = selected.contains(&own.address);
            if is_selected && boxes.len() < 2 * MOST_BOXES {
                own.stays = editor.why_it_stays(&item, seen.lens).as_ref().map(Problem::from);
                let has_sides = item.step.traits.size_fields.len() == 2;
                own.stretches =
                    has_sides && editor.line_of(&item).is_ok_and(|line| editor.size_fields(&line).len() == 2);
            }
            boxes.extend((boxes.len() < MOST_BOXES * (1 + usize::from(is_selected))).then_some(own));
        }
        Ok(boxes)
    }

    /// The addresses of the things at a point, the likeliest first. `slack` is how far off a line may be.
    #[inline(never)]
    pub(super) fn pick(&mut self, point: (f64, f64), slack: f64, playhead: u32) -> Result<Vec<String>> {
        self.project.set_playhead(playhead);
        let editor = &self.project.editor;
        Ok(editor.pick(point.into(), slack)?.iter().map(|item| editor.address_of(item)).collect())
    }

    #[inline(never)]
    pub(super) fn atom(&mut self, point: (f64, f64), playhead: u32) -> Result<Option<NamedAtom>> {
        self.project.set_playhead(playhead);
        let Some(picked) = self.project.editor.pick_atom(point.into())? else { return Ok(None) };
        let structure = &picked.placed.molecule.structure;
        let molecule = &picked.placed.name;
        let atom = &structure.atoms[picked.atom as usize].name;
        if structure.residues.len() == 1 {
            return Ok(Some(NamedAtom { description: format!("Atom {atom}: {molecule}/{atom}"), selecting: None }));
        }
        let residue = structure.residue_of(picked.atom);
        let place = format!("{molecule}/{}:{}", residue.chain, residue.numeral());
        Ok(Some(NamedAtom {
            description: format!("{} of chain {}, atom {atom}: {place}/{atom}", residue.label(), residue.chain),
            selecting: Some(format!("add residue {}", flyby_language::quote(&place))),
        }))
    }

    /// The frame as a drag would leave it. Nothing changes, and neither the script nor Scheme runs.
    #[inline(never)]
    pub(super) fn drag(&mut self, dragging: Dragging, playhead: u32) -> Result<Dragged> {
        self.project.set_playhead(playhead);
        let editor = &self.project.editor;
        let Dragging { things, by, degrees, factors, end } = dragging;
        let items: Vec<Item> = things.iter().filter_map(|address| editor.find_item(address)).collect();
        let motion = Motion { by: by.into(), degrees, factors: factors.into(), end, scales_all: false };
        let plan = editor.plan(&items, motion).map_err(|error| Error::new(error.message()))?;
        let (passes, sightings) = editor.film().survey(editor.playhead, &editor.pending, &plan.held(), false)?;
        let own = matched(&items, &sightings).into_iter().filter(|(seen, _)| items.iter().any(|item| item.is(seen)));
        Ok(Dragged {
            boxes: own.map(|(item, seen)| ThingBox::of(editor, &item, seen)).collect(),
            passes: if editor.line_test { passes.line_test() } else { passes }.to_json(),
        })
    }
}
