//! Shades plain paint, which is what most pixels show, without the cases that other materials need.

use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, saturate, splat};
use flyby_picture::{Quad, rolled_off};

use super::PreparedSolids;
use super::fragment::Batch;
use super::item::SceneItem;
use super::reflectance::Reflectance;
use super::shade::{Ending, RUN, Run, Shaded, Shader, haze_of, skylight};
use super::shadow::Receiver;
use super::surface::{Spot, Surface, steps_across};
use super::tessellate::ItemShape;
use super::triangle::lift;

/// What the light needs to know of a batch.
#[derive(Default)]
pub(super) struct Painted {
    point: Lanes3,
    ray: Lanes3,
    width: Lanes,
    nearness: Lanes,
    /// It is on the side that is seen, and need not be a unit long.
    normal: Lanes3,
    base: Lanes3,
    /// The share of its light that gets out of crevices and through haze, and the haze's own.
    veil: Option<(Lanes, Lanes3)>,
    sight: Lanes3,
    /// Rays must tell whether the lamps reach it.
    is_receiver: bool,
}

impl Shader {
    /// Shades a run, but for the light that may be shadowed.
    pub(super) fn add_paint(&mut self, run: &Run) {
        let Run { scene, item, batches, .. } = *run;
        let per_lift = 1.0 / lift(item.rank);
        for (batch, own) in batches.iter().zip(self.painted.iter_mut()) {
            own.nearness = batch.nearness * per_lift;
            (own.point, own.ray, own.width) = scene.view.unproject(batch.places[0], batch.places[1], own.nearness);
        }
        let mut opens = [ONE; RUN];
        if let ItemShape::Field(_) = item.body {
            // Blobs bring their own shade and haze.
            self.paint_blobs(run);
        } else {
            self.paint_solids(run);
            run.find_openness(|index| self.painted[index].nearness, &mut opens);
        }
        self.light(scene, item, &opens[..batches.len()]);
    }

    /// Lights as many of `painted` as there are `opens`, which are the shares of the sky that they see.
    #[inline(always)]
    pub(super) fn light(&mut self, scene: &PreparedSolids, item: &SceneItem, opens: &[Lanes]) {
        self.waiting.resize_with(scene.lamps.len(), Vec::new);
        match item.look.material.finish.shine > 0.0 {
            true => self.light_paint::<true>(scene, item, opens),
            false => self.light_paint::<false>(scene, item, opens),
        }
    }

    #[inline(never)]
    fn paint_blobs(&mut self, run: &Run) {
        let cells = &run.tile.fields[&run.batches[0].item].cells;
        for ((batch, own), sums) in run.batches.iter().zip(self.painted.iter()).zip(self.sums.iter_mut()) {
            *sums = cells.sums(batch.pixels_in_frame(run.tile.corner), own.point, own.width);
        }
        for (own, sums) in self.painted[..run.batches.len()].iter_mut().zip(self.sums.iter()) {
            let surface = cells.surface(sums, own.point, own.ray);
            // The hit was found only roughly, so the normal may still point away from the eye.
            own.normal = surface.face.signed(-surface.face.dot(own.ray));
            own.base = Lanes3::from(run.item.look.base) * surface.tint.unwrap_or_default().rgb;
            own.veil = surface.veil;
            own.is_receiver = run.scene.casters.is_some();
        }
        if run.scene.casters.is_some() {
            for ((batch, own), index) in run.batches.iter().zip(self.painted.iter()).zip(run.first..) {
                self.shadows.receivers.push(own.receiver((index, batch), own.normal, ZERO, ZERO));
            }
        }
    }

    #[inline(never)]
    fn paint_solids(&mut self, run: &Run) {
        let Run { scene, item, batches, first, tile } = *run;
        let geometry = item.body.geometry();
        let corner = tile.corner.each(|pixel| pixel as i32 as f32);
        for ((batch, own), index) in batches.iter().zip(self.painted.iter_mut()).zip(first..) {
            let place = [batch.places[0] - corner[0], batch.places[1] - corner[1]];
            let planes = self.planes.of(batch.slots());
            let Some((geometry, (normal, is_front))) = geometry.and_then(|own| Some((own, planes.normal(place)?)))
            else {
                own.take_exactly(run, (index, batch), &mut self.shadows.receivers);
                continue;
            };
            own.normal = normal;
            own.base = item.look.base.into();
            if !geometry.colors.is_empty() {
                own.base = own.base * planes.color(place);
            }
            if let Some(map) = item.look.maps.first() {
                own.base = own.base * map.color_quickly(&planes.lookup(place)).rgb;
            }
            own.is_receiver = scene.casters.is_some() && !self.shadows.regions.is_lit(batch, is_front);
            if own.is_receiver {
                let (face, bulge) = planes.face();
                self.shadows.receivers.push(own.receiver((index, batch), face, is_front, bulge));
            }
        }
        for own in &mut self.painted[..batches.len()] {
            own.veil = item.look.material.cue.as_ref().map(|cue| haze_of(scene, cue, own.point));
        }
    }

    #[inline(never)]
    fn light_paint<const SHINES: bool>(&mut self, scene: &PreparedSolids, item: &SceneItem, opens: &[Lanes]) {
        let material = &item.look.material;
        let glow = Lanes3::from(material.glow);
        let alpha = splat(material.color.w.min(1.0));
        let painted = &mut self.painted[..opens.len()];
        for own in painted.iter_mut() {
            own.normal = own.normal.unit();
        }
        for own in painted.iter_mut().filter(|_| SHINES || material.rim_shade > 0.0) {
            own.sight = own.ray * (-ONE / own.ray.length());
        }
        let brightest_glow = splat(material.glow.max_element());
        let mut sheen = None;
        for (own, &open) in painted.iter().zip(opens) {
            let (clear, haze) = own.veil.unwrap_or((ONE, Lanes3::default()));
            let mut lit = clear;
            if material.rim_shade > 0.0 {
                lit *= item.look.rim_share(saturate(ONE - own.normal.dot(own.sight)));
            }
            let surface = Reflectance::of_paint::<SHINES>(&item.look, own.base, own.normal, own.sight, lit);
            let mut light = glow;
            if !scene.skies.is_empty() {
                light = light + skylight(scene, item, &surface, (own.base, ONE), open, &mut sheen);
            }
            for (lamp, waiting) in scene.lamps.iter().zip(&mut self.waiting) {
                let shining = lamp.shining_on(&surface, own.point, open);
                if own.is_receiver && lamp.shadow > 0.0 {
                    waiting.push(shining);
                } else {
                    light = light + shining;
                }
            }
            let brightest = own.base.largest().fast_max(brightest_glow);
            let (rgb, ending) = match own.is_receiver || material.color.w < 1.0 {
                true => (light, Ending::Lit { own: brightest, haze }),
                false => (rolled_off(light, brightest) + haze, Ending::Done),
            };
            self.shaded.push(Shaded { color: Quad { rgb, alpha }, through: None, is_last: false, ending });
        }
    }
}

impl Painted {
    /// Points that nothing shades or veils.
    #[inline(always)]
    pub fn in_the_open(point: Lanes3, ray: Lanes3, normal: Lanes3, base: Lanes3) -> Self {
        Self { point, ray, normal, base, ..Self::default() }
    }

    /// `face` is its true normal, and `bulge` how far the curved surface lies above it.
    #[inline(always)]
    fn receiver(&self, (index, batch): (usize, &Batch), face: Lanes3, is_front: Lanes, bulge: Lanes) -> Receiver {
        let Self { point, ray, width, .. } = *self;
        let steps = steps_across(face, ray, width);
        let clearance = Spot::clearance(point, width);
        Receiver::new(index, batch, &Spot { point, face, is_front, width, steps, clearance, ..Spot::default() }, bulge)
    }

    #[inline(always)]
    fn take(&mut self, run: &Run, surface: &Surface, (index, batch): (usize, &Batch), receivers: &mut Vec<Receiver>) {
        let look = &run.item.look;
        let shadowed = run.scene.casters.is_some();
        let spot = Spot::on_screen(surface, self.point, self.ray, self.width, look.mapped || shadowed);
        self.normal = surface.normal.signed(surface.normal.dot(spot.face));
        self.base = Lanes3::from(look.base) * surface.tint.map_or(Lanes3::even(ONE), |tint| tint.rgb);
        if let Some((map, mapping)) = look.maps.first().zip(surface.mapping.as_ref()) {
            self.base = self.base * map.color(&mapping.lookup(spot.steps)).rgb;
        }
        self.is_receiver = shadowed;
        if shadowed {
            receivers.push(Receiver::new(index, batch, &spot, spot.bulge_height()));
        }
    }

    /// For a quadric, or triangles that have no planes.
    #[inline(never)]
    fn take_exactly(&mut self, run: &Run, (index, batch): (usize, &Batch), receivers: &mut Vec<Receiver>) {
        let faces = run.tile.faces(batch);
        match &run.item.body {
            ItemShape::Quadric(quadric) => {
                self.take(run, &Surface::of_quadric(*quadric, run.item, faces, self.point), (index, batch), receivers);
            }
            ItemShape::Mesh(mesh) => {
                let surface =
                    Surface::of_mesh(&mesh.geometry, run.item, faces, self.point, run.scene.casters.is_some());
                self.take(run, &surface, (index, batch), receivers);
            }
            ItemShape::Field(_) | ItemShape::Cluster(_) => {}
        }
    }
}
