//! Colours a tile's fragments, four at a time.

use std::ops::Range;

use flyby_passes::solids::DepthCue;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, decay, mix, saturate, splat};
use flyby_picture::{Quad, rolled_off};

use super::PreparedSolids;
use super::item::SceneItem;
use super::light::Spread;
use super::look::Appearance;
use super::reflectance::Reflectance;
use super::samples::{COLUMNS, lift, offset};
use super::shadow::{Receiver, Shadows};
use super::surface::{Spot, Surface};
use super::tessellate::ItemShape;
use super::tile::{Fields, Fragment};
use super::tracer::{Found, Meeting, Ray, Tracer, leaving, sky_lost};

/// In a frame of one sample, what hides the sky is taken to send back this much of it, times the surface's own colour.
const RETURNED: f32 = 0.3;
/// The faint, blurred sheen of paint is the same to well within a level for directions this many radians apart.
const SAME_SHEEN: f32 = 0.015;

/// How a batch's light becomes its colour.
#[derive(Clone, Copy)]
enum Ending {
    /// It takes no light, so its colour is exact.
    Plain,
    /// The tone curve leaves light up to `own` alone. `haze` lies before the surface.
    Lit { own: Lanes, haze: Lanes3 },
    /// It is as dark as the share of `whole` that its light falls short by.
    Shadow { whole: Lanes },
}

/// Up to four fragments of one item.
pub(super) struct Batch {
    pub fragments: Range<usize>,
    /// Until it is finished, this is straight light and the material's own opacity.
    pub color: Quad,
    /// The share of each channel that comes through from behind, if it is glass.
    pub through: Option<Lanes3>,
    /// No solid behind it shows, or rays have found those already.
    pub is_last: bool,
    ending: Ending,
}

#[derive(Default)]
pub(super) struct Shader {
    pub batches: Vec<Batch>,
    shadows: Shadows,
    /// For each light that casts shadows, a batch and the light that it would get, in step with the receivers.
    waiting: Vec<Vec<(usize, Lanes3)>>,
    tracer: Tracer,
    /// The directions in which the item in hand last mirrored the skies, and what it found there.
    sheen: Option<(Lanes3, Lanes3)>,
}

impl Batch {
    fn finish(&mut self) {
        let Quad { rgb, alpha } = self.color;
        self.color = match self.ending {
            Ending::Plain => Quad { rgb: rgb * alpha, alpha },
            Ending::Lit { own, haze } => Quad { rgb: (rolled_off(rgb, own) + haze) * alpha, alpha },
            Ending::Shadow { whole } => {
                Quad { rgb: Lanes3::default(), alpha: saturate((whole - rgb.mean()) / (whole + 1e-9)) * alpha }
            }
        };
        if let Some(through) = &mut self.through {
            *through = through.map(|share| saturate(ONE - alpha + share * alpha));
            self.color.alpha = ONE - through.mean();
        }
    }
}

impl Shader {
    pub fn shade(&mut self, scene: &PreparedSolids, fields: &Fields, fragments: &[Fragment], corner: [usize; 2]) {
        self.batches.clear();
        self.shadows.receivers.clear();
        self.waiting.resize_with(scene.lamps.len(), Vec::new);
        self.tracer.clear();
        self.tracer.results.resize(if scene.tracing.is_some() { fragments.len() + LANES } else { 0 }, Found::default());
        for run in fragments.chunk_by(|a, b| a.item == b.item) {
            let item = &scene.items[run[0].item as usize];
            if item.look.is_paint && item.stroke.is_none() && scene.tracing.is_none() {
                self.add_batches::<true>(scene, fields, run, corner);
            } else {
                self.add_batches::<false>(scene, fields, run, corner);
            }
        }
        for (lamp, waiting) in scene.lamps.iter().zip(&mut self.waiting).filter(|(lamp, _)| lamp.shadow > 0.0) {
            let lit = |index: usize| waiting[index].1.largest().simd_gt(splat(1e-5));
            let shares = self.shadows.reaching(scene, lamp, lit);
            for ((batch, light), &share) in waiting.drain(..).zip(shares) {
                let color = &mut self.batches[batch].color;
                color.rgb = color.rgb + light * (share * lamp.shadow + (1.0 - lamp.shadow));
            }
        }
        if let Some(tracing) = &scene.tracing {
            self.tracer.run(scene, tracing);
            for batch in &mut self.batches {
                let found = [0, 1, 2, 3].each(|lane: usize| self.tracer.results[batch.fragments.start + lane]);
                batch.color.rgb = batch.color.rgb + Lanes3::of_vectors(found.each(|found| found.light));
                if let Some(through) = batch.through.as_mut().filter(|_| batch.is_last) {
                    *through = Lanes3::of_vectors(found.each(|found| found.behind));
                }
            }
        }
        self.batches.iter_mut().for_each(Batch::finish);
    }

    /// Adds the fragments of one item. Most are `PAINT` and follow no rays, so that has a copy without the other cases.
    #[inline(never)]
    fn add_batches<const PAINT: bool>(
        &mut self,
        scene: &PreparedSolids,
        fields: &Fields,
        run: &[Fragment],
        corner: [usize; 2],
    ) {
        self.sheen = None;
        for four in run.chunks(LANES) {
            let start = self.batches.last().map_or(0, |batch| batch.fragments.end);
            let padded = [0, 1, 2, 3].each(|lane: usize| four[lane.min(four.len() - 1)]);
            let batch = self.batch::<PAINT>(scene, fields, padded, start..start + four.len(), corner);
            self.batches.push(batch);
        }
    }

    /// Four fragments, but for the light that may be shadowed and what rays will find.
    #[inline(always)]
    fn batch<const PAINT: bool>(
        &mut self,
        scene: &PreparedSolids,
        fields: &Fields,
        four: [Fragment; LANES],
        fragments: Range<usize>,
        [left, top]: [usize; 2],
    ) -> Batch {
        let item = &scene.items[four[0].item as usize];
        let material = &item.look.material;
        let unlit = if PAINT { 0.0 } else { material.finish.unlit };
        let catches_shadows = !PAINT && material.catches_shadows;
        let pixels = four.each(|fragment| {
            [left + usize::from(fragment.pixel) % COLUMNS, top + usize::from(fragment.pixel) / COLUMNS]
        });
        let offsets = four.each(|fragment| offset(usize::from(fragment.sample) % 8));
        let places = [0, 1].each(|axis| {
            Lanes::from_array([0, 1, 2, 3].each(|at: usize| pixels[at][axis] as i32 as f32 + offsets[at][axis]))
        });
        let nearness = Lanes::from_array(four.each(|fragment| fragment.nearness)) * (1.0 / lift(item.rank));
        let (point, ray, width) = scene.view.unproject(places[0], places[1], nearness);

        let faces = four.each(|fragment| fragment.face);
        let is_lit = PAINT || unlit < 1.0 && item.stroke.is_none();
        let shadowed = scene.casters.is_some() && is_lit;
        let geometry = match &item.body {
            ItemShape::Quadric(quadric) => Surface::of_quadric(*quadric, item, faces, point),
            ItemShape::Mesh(mesh) if !PAINT && item.stroke.is_some() => {
                Surface::of_wires(&mesh.geometry, item, faces, point, ray)
            }
            ItemShape::Mesh(mesh) => Surface::of_mesh::<PAINT>(&mesh.geometry, item, faces, point, shadowed),
            ItemShape::Field(_) | ItemShape::Cluster(_) => {
                fields[&four[0].item].surface(pixels.each(|pixel| pixel[0]), point, width)
            }
        };
        let spot = Spot::on_screen(&geometry, point, ray, width, item.look.mapped || shadowed);
        let mut look = item.look.appearance::<PAINT>(&geometry, &spot);
        if material.membrane {
            let slant = saturate(ONE - spot.normal.dot(spot.sight));
            look.alpha *= mix(look.alpha, 2.0 - look.alpha, slant);
        }
        let cued = || material.cue.map(|cue| haze_of(scene, &cue, point));
        let (clear, haze) = geometry.veil.or_else(cued).unwrap_or((ONE, Lanes3::default()));
        let mut batch = Batch {
            fragments,
            color: Quad { rgb: look.base * clear + look.glow + haze, alpha: look.alpha },
            through: None,
            is_last: catches_shadows,
            ending: Ending::Plain,
        };
        if !is_lit {
            return batch;
        }
        batch.ending = Ending::Lit { own: look.base.largest().fast_max(look.glow.largest()), haze };
        if shadowed {
            self.shadows.receivers.push(Receiver::new(&four, pixels, &spot));
        }

        let rays =
            || [0, 1, 2, 3].each(|lane| Ray::from_eye(batch.fragments.start + lane, Spread::choice(pixels[lane])));
        let rays = scene.tracing.as_ref().filter(|_| !PAINT).map(|tracing| (tracing, rays()));
        let leaving = rays.as_ref().and_then(|(_, rays)| leaving(item, &spot, rays));
        // Rays find all that lies behind solid glass, and what its opacity lets by too.
        let mut shown = ONE;
        if let Some((_, rays)) = rays.as_ref().filter(|_| material.refracts()) {
            shown = std::mem::replace(&mut batch.color.alpha, ONE);
            self.tracer.pass_on(&rays[..batch.fragments.len()], &spot, Lanes3::even(ONE - shown));
        }
        let mut lit = clear * shown * (1.0 - unlit);
        if material.rim_shade > 0.0 {
            // What faces the eye gains a little, so that the whole is as bright as before.
            let slant = saturate(ONE - spot.normal.dot(spot.sight));
            lit *= ONE + (splat(0.25) - slant * 1.3) * material.rim_shade;
        }
        let mut surface = Reflectance::new::<PAINT>(&item.look, &look, &spot, lit, leaving);
        let mut light = (look.base * (clear * unlit) + look.glow) * shown;
        let mut whole = Lanes3::default();
        // A smooth sheet of glass leaves what is behind it to the next layer of fragments, whose edges are finer.
        let is_blurring = material.finish.rough > 0.1 && material.color.w >= 1.0 && !item.look.holed;
        if !PAINT && material.finish.glass > 0.0 {
            batch.through = Some(surface.through * absorbed(item));
            batch.is_last = rays.is_some() && (material.refracts() || is_blurring);
            if !batch.is_last {
                surface.through = Lanes3::default();
            }
        }
        match &rays {
            Some((tracing, rays)) if catches_shadows => {
                whole = scene.skies.on_matt(spot.normal, ONE);
                light = whole - sky_lost(scene, tracing, &spot, rays);
            }
            Some((tracing, rays)) => {
                let rays = &rays[..batch.fragments.len()];
                let meeting = Meeting { rays, item, spot: &spot, look: &look, surface: &surface };
                light = light + self.tracer.branch(scene, tracing, &meeting);
            }
            None if scene.skies.is_empty() => {}
            None => {
                // Blobs bring their own shade.
                let contact = scene.contact.as_ref().filter(|_| geometry.veil.is_none());
                let mut open = contact.map_or(ONE, |contact| contact.openness(scene, places, nearness));
                if let Some((beneath, opacity)) = &scene.contact_beneath
                    && contact.is_some()
                    && !item.is_clear_membrane()
                {
                    open = mix(beneath.openness(scene, places, nearness), open, splat(*opacity));
                }
                light = light + self.skylight(scene, item, &surface, &look, open);
                look.openness *= open;
                if catches_shadows {
                    whole = scene.skies.on_matt(spot.normal, ONE);
                }
            }
        }
        for (lamp, waiting) in scene.lamps.iter().zip(&mut self.waiting) {
            let own = lamp.shining_on(&surface, point, look.openness);
            if catches_shadows {
                whole = whole + lamp.shining_on(&surface, point, ONE);
            }
            if lamp.shadow > 0.0 {
                waiting.push((self.batches.len(), own));
            } else {
                light = light + own;
            }
        }
        batch.color.rgb = light;
        if catches_shadows {
            batch.ending = Ending::Shadow { whole: whole.mean() };
        }
        batch
    }

    /// What a surface shows of the skies, if it sees the share `open` of those that cast shadows.
    #[inline(always)]
    fn skylight(
        &mut self,
        scene: &PreparedSolids,
        item: &SceneItem,
        surface: &Reflectance,
        look: &Appearance,
        open: Lanes,
    ) -> Lanes3 {
        let open = mix(open, ONE, look.base.mean() * RETURNED);
        let mut light = surface.diffuse * scene.skies.on_matt(surface.normal, open) * look.openness;
        let is_dull = !item.look.is_glossy && !item.look.has_tinted_shine && item.look.material.finish.metal <= 0.0;
        for mirror in surface.mirrors() {
            let direction = mirror.direction(surface.sight);
            let is_near = |(before, _): &&(Lanes3, Lanes3)| {
                let turn = direction - *before;
                is_dull && turn.dot(turn).simd_lt(splat(SAME_SHEEN * SAME_SHEEN)).all()
            };
            let mirrored = match self.sheen.as_ref().filter(is_near) {
                Some((_, known)) => *known,
                None => self.sheen.insert((direction, scene.skies.reflected(direction, mirror.rough))).1,
            };
            // A smooth mirror looks one way only, and that way is open more often than not.
            let open = open * look.openness;
            let open = mix(open * (2.0 - open), open, mirror.rough).fast_max(ZERO);
            light = light + mirror.albedo * mirrored * open;
        }
        light
    }
}

/// The share of a surface's light that a depth cue lets through, and the light that it adds.
#[inline(always)]
fn haze_of(scene: &PreparedSolids, cue: &DepthCue, point: Lanes3) -> (Lanes, Lanes3) {
    let [near, far] = cue.between.unwrap_or([0.0, 1.0]).map(|end| (end / scene.view.scale) as f32);
    let share = saturate((-point.z - near) * (1.0 / (far - near).max(1e-20))) * cue.share;
    (ONE - share, Lanes3::from(cue.color) * share)
}

/// What is left of the light that crosses half of a piece of glass, for a frame that follows no rays.
fn absorbed(item: &SceneItem) -> Lanes3 {
    let volume = item.look.material.volume.unwrap_or_default();
    Lanes3::from(volume.absorption * (volume.thickness / 2.0)).map(decay)
}
