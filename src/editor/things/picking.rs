//! Finds the thing under a point of the picture.
//!
//! Bounds alone would let a ring or a long arrow take every click near it. So each thing whose bounds hold the point is
//! painted by itself on the few rows around it, by the renderer that paints the picture.

use flyby_base::{Ordered, Result};
use flyby_film::{LOCKED, Sighting};
use flyby_passes::solids::{Material, Solid};
use flyby_passes::{FLAT_HEIGHT, Lens, Pass, Passes, RingSheet, Solids, invert};
use flyby_picture::BAND_ROWS;
use glam::{DVec2, DVec3, Vec4};

use super::Item;
use crate::Renderer;
use crate::editor::Editor;

/// The height in pixels at which things are painted.
const HEIGHT: f64 = 540.0;
/// Of the things whose bounds hold a point, no more than this many are painted.
const MOST_PAINTED: usize = 24;

/// Whether the ray through a point of the screen meets some rings.
fn crosses(rings: &RingSheet, lens: Lens, point: DVec2) -> bool {
    let Some(rings_from_camera) = invert(rings.pose) else { return false };
    let (eye, way) = match lens {
        Lens::Flat => (point.extend(0.0), DVec3::NEG_Z),
        Lens::Fov(_) => (DVec3::ZERO, point.extend(-lens.focal(FLAT_HEIGHT))),
    };
    let eye = rings_from_camera.transform_point3(eye);
    let way = rings_from_camera.transform_vector3(way);
    let along = -eye.y / way.y;
    (along > 0.0 || lens == Lens::Flat) && (rings.inner..rings.outer).contains(&(eye + way * along).length())
}

fn holds(sighting: &Sighting, point: DVec2, slack: f64) -> bool {
    let Some(bounds) = sighting.upright else { return false };
    let own = sighting.turned.inverse().transform_point2(point) - bounds.centre();
    let reach = bounds.size() / 2.0 + slack / sighting.turned.matrix2.x_axis.length();
    if bounds.is_round { own.length() <= reach.max_element() } else { own.abs().cmple(reach).all() }
}

struct Picker<'a> {
    editor: &'a Editor,
    renderer: Renderer,
    point: DVec2,
    slack: f64,
}

impl Picker<'_> {
    /// Whether some passes paint anything that `counts` near a point. One that cannot be painted here may.
    fn paints(&self, frame: Vec<Pass>, point: DVec2, slack: f64, counts: fn(&[u8; 4]) -> bool) -> bool {
        let scale = HEIGHT / FLAT_HEIGHT;
        let width = (2.0 * (point.x.abs() + slack) * scale).ceil() as usize + 4;
        if frame.is_empty() || point.x.abs() > 4.0 * FLAT_HEIGHT || point.y.abs() > FLAT_HEIGHT / 2.0 {
            return !frame.is_empty();
        }
        let passes = Passes { background: [0; 4], samples: 1, targets: Vec::new(), frame };
        let file = |id: &_| self.editor.film().assets.get(id).map(|stored| &*stored.bytes);
        let prepared =
            self.renderer.scene(&passes, width, HEIGHT as usize, &file).and_then(|scene| scene.prepare(None));
        let Ok(prepared) = prepared else { return true };
        let pixel = DVec2::new(width as f64, HEIGHT) / 2.0 + point * DVec2::new(scale, -scale);
        let reach = (slack * scale).max(1.0);
        let top = (pixel.y - reach) as usize / BAND_ROWS * BAND_ROWS;
        let mut rgba = vec![0; width * BAND_ROWS * 4];
        let mut is_painted = false;
        prepared.paint(top..(pixel.y + reach + 1.0).min(HEIGHT) as usize, &mut |band| {
            band.encode(&mut rgba);
            for (y, row) in band.rows.clone().zip(rgba.as_chunks().0.chunks(width)) {
                let is_near = |x: usize| pixel.distance(DVec2::new(x as f64, y as f64) + 0.5) <= reach;
                is_painted |= row.iter().enumerate().any(|(x, own)| counts(own) && is_near(x));
            }
        });
        is_painted
    }

    /// Whether a thing itself lies at the point, and none of the `others` in its space hides it there.
    fn touches(&self, item: &Item, sighting: &Sighting, others: &[&(&Item, &Sighting)]) -> bool {
        let own = &sighting.silhouette;
        let point = sighting.moved.inverse().transform_point2(self.point);
        if own.rings.iter().any(|rings| crosses(rings, sighting.lens, point)) {
            return true;
        }
        // Nobody aims at the strokes of a letter.

        if item.step.is_words() || item.body.is_some() || own.lines.len() + own.solids.len() + own.rings.len() == 0 {
            return holds(sighting, self.point, self.slack);
        }
        let hides = |(other, seen): &&&(&Item, &Sighting)| {
            sighting.lens != Lens::Flat
                && (other.owner, other.layer) == (item.owner, item.layer)
                && !std::ptr::eq(*seen, sighting)
        };
        let dark = |solid: &Solid| Solid { material: Material::ink(Vec4::W), ..solid.clone() };
        let hiding = others.iter().filter(hides).flat_map(|(_, seen)| &seen.silhouette.solids).map(dark);
        let solids =
            (!own.solids.is_empty()).then(|| Solids::new(sighting.lens, own.solids.iter().cloned().chain(hiding)));
        self.paints(own.lines.clone(), point, self.slack, |pixel| pixel[3] > 8)
            || self.paints(solids.into_iter().map(Pass::from).collect(), point, 0.0, |pixel| pixel[..3] > [8; 3][..])
    }
}

impl Editor {
    /// The things at a point of the screen, the likeliest first: what is painted there, from front to back; then what
    /// only has it in its bounds; and last, what fills the frame.
    pub(crate) fn pick(&self, point: DVec2, slack: f64) -> Result<Vec<Item>> {
        let sightings = self.film().survey(self.playhead, &self.pending, &[], true)?.1;
        let items: Vec<Item> = self.owners_in_view().into_iter().flat_map(|owner| self.items(owner)).collect();
        let is_locked = |item: &Item| {
            items.iter().any(|own| own.step.is(LOCKED) && (item.lies_in(own) || own.span().has_start_of(item.span())))
        };
        let is_near = |seen: &&Sighting| {
            seen.shows && (seen.upright.is_none() || holds(seen, point, slack) || !seen.silhouette.rings.is_empty())
        };
        let item_of = |seen: &Sighting| {
            let item = items.iter().find(|item| item.span().has_start_of(&seen.line))?;
            Some(Item { body: seen.body.clone(), ..item.clone() }).filter(|item| !is_locked(item))
        };
        let near: Vec<(Item, &Sighting)> =
            sightings.iter().rev().filter(is_near).filter_map(|seen| Some((item_of(seen)?, seen))).collect();
        let near: Vec<(&Item, &Sighting)> = near.iter().map(|(item, seen)| (item, *seen)).collect();
        let is_group = |item: &Item| items.iter().any(|inner| inner.lies_in(item) && item.body.is_none());
        let painted: Vec<_> =
            near.iter().filter(|(item, seen)| seen.upright.is_some() && !is_group(item)).take(MOST_PAINTED).collect();

        let picker = Picker { editor: self, renderer: Renderer::new(), point, slack };
        // With nothing to choose between, a heavy model need not be painted.
        let is_alone = painted.len() == 1 && holds(painted[0].1, point, slack);
        let rank = |(item, seen): &(&Item, &Sighting)| match seen.upright {
            _ if seen.is_light => Some((0, 0)),
            Some(_)
                if painted.iter().any(|own| std::ptr::eq(own.1, *seen))
                    && (is_alone || picker.touches(item, seen, &painted)) =>
            {
                Some((1, 0))
            }
            Some(bounds) => holds(seen, point, slack).then(|| (2, bounds.size().element_product() as u64)),
            None => Some((3, 0)),
        };
        let mut ranked: Vec<_> = near.iter().filter_map(|own| Some((rank(own)?, own.0.clone()))).collect();
        ranked.order_by_key(|(rank, _)| *rank);
        let mut found: Vec<Item> = Vec::new();
        for (_, item) in ranked {
            if !found.iter().any(|other| other.is(&item)) {
                found.push(item);
            }
        }
        Ok(found)
    }
}
