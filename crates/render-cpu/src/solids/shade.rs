//! Colours a tile's fragments, four at a time.
//!
//! The work is done in stages, each a short loop over a few batches. A processor overlaps the turns of those, while one
//! long loop would keep it waiting for each root and quotient.

use flyby_passes::solids::DepthCue;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, decay, mix, saturate, splat};
use flyby_picture::{Quad, rolled_off};

use super::PreparedSolids;
use super::blobs::Sums;
use super::fragment::Batch;
use super::item::SceneItem;
use super::light::Spread;
use super::look::Appearance;
use super::paint::Painted;
use super::planes::TilePlanes;
use super::reflectance::Reflectance;
use super::shadow::{Receiver, Shadows};
use super::surface::{Spot, Surface};
use super::tessellate::ItemShape;
use super::tracer::{Found, Meeting, Ray, Tracer, Tracing, leaving, sky_lost};
use super::triangle::lift;
use super::visibility::Visibility;

/// This many batches go through each stage together.
pub(super) const RUN: usize = 16;
/// In a frame of one sample, what hides the sky is taken to send back this much of it, times the surface's own colour.
pub const RETURNED: f32 = 0.3;
/// The faint, blurred sheen of paint is the same to well within a level for directions this many radians apart.
const SAME_SHEEN: f32 = 0.015;

/// How a batch's light becomes its colour.
#[derive(Clone, Copy)]
pub(super) enum Ending {
    /// It takes no light, so its colour is exact.
    Plain,
    /// It is opaque and finished already.
    Done,
    /// The tone curve leaves light up to `own` alone. `haze` lies before the surface.
    Lit { own: Lanes, haze: Lanes3 },
    /// It is as dark as the share of `whole` that its light falls short by.
    Shadow { whole: Lanes },
}

/// The colours of a batch.
pub(super) struct Shaded {
    /// Until it is finished, this is straight light and the material's own opacity.
    pub color: Quad,
    /// The share of each channel that comes through from behind, if it is glass.
    pub through: Option<Lanes3>,
    /// No solid behind it shows, or rays have found those already.
    pub is_last: bool,
    pub ending: Ending,
}

/// What the stages have found out about a batch.
#[derive(Default)]
struct Work {
    point: Lanes3,
    ray: Lanes3,
    width: Lanes,
    nearness: Lanes,
    geometry: Surface,
    spot: Spot,
    look: Appearance,
    /// The share of its light that gets through the haze before it.
    clear: Lanes,
    surface: Reflectance,
}

/// Some batches of one item.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub scene: &'a PreparedSolids,
    pub tile: &'a Visibility<'a>,
    pub item: &'a SceneItem,
    pub batches: &'a [Batch],
    /// The place of the first among the tile's batches.
    pub first: usize,
}

#[derive(Default)]
pub(super) struct Shader {
    pub shaded: Vec<Shaded>,
    work: Box<[Work; RUN]>,
    pub painted: Box<[Painted; RUN]>,
    pub sums: Box<[Sums; RUN]>,
    pub planes: TilePlanes,
    pub shadows: Shadows,
    /// For each light that casts shadows, the light that each receiver would get.
    pub waiting: Vec<Vec<Lanes3>>,
    tracer: Tracer,
}

impl Shaded {
    #[inline(always)]
    fn finish(&mut self) {
        let Quad { rgb, alpha } = self.color;
        self.color = match self.ending {
            Ending::Done => return,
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
    pub fn shade(&mut self, scene: &PreparedSolids, tile: &Visibility) {
        let batches = &tile.batches;
        let corner = tile.corner;
        self.shaded.clear();
        self.shadows.receivers.clear();
        self.waiting.resize_with(scene.lamps.len(), Vec::new);
        self.tracer.clear();
        self.tracer.results.resize(if scene.tracing.is_some() { batches.len() * LANES } else { 0 }, Found::default());
        let runs = || batches.chunk_by(|a, b| a.item == b.item).map(|run| (&scene.items[run[0].item as usize], run));
        let is_paint = |item: &SceneItem| item.is_paint && scene.tracing.is_none();
        if scene.casters.is_some() {
            self.shadows.regions.find(scene, batches);
        }
        self.planes.reset(tile.primitives.len());
        for (_, run) in runs().filter(|(item, _)| is_paint(item)) {
            run.iter().for_each(|batch| _ = batch.slots().each(|slot| self.planes.want(slot)));
        }
        self.planes.fill(&scene.items, &scene.view, (tile.primitives, corner), scene.casters.is_some());
        for (item, run) in runs() {
            for batches in run.chunks(RUN) {
                let run = Run { scene, tile, item, batches, first: self.shaded.len() };
                if is_paint(item) { self.add_paint(&run) } else { self.add_run(run) }
            }
        }
        self.add_shadowed_light(scene, batches, corner);
        if let Some(tracing) = &scene.tracing {
            self.tracer.run(scene, tracing);
            for (shaded, found) in self.shaded.iter_mut().zip(self.tracer.results.as_chunks::<LANES>().0) {
                shaded.color.rgb = shaded.color.rgb + Lanes3::of_vectors(found.each(|found| found.light));
                if let Some(through) = shaded.through.as_mut().filter(|_| shaded.is_last) {
                    *through = Lanes3::of_vectors(found.each(|found| found.behind));
                }
            }
        }
        self.shaded.iter_mut().for_each(Shaded::finish);
    }

    #[inline(never)]
    fn add_shadowed_light(&mut self, scene: &PreparedSolids, batches: &[Batch], corner: [usize; 2]) {
        for (number, (lamp, waiting)) in scene.lamps.iter().zip(&mut self.waiting).enumerate() {
            if waiting.is_empty() {
                continue;
            }
            let lit = |index: usize| waiting[index].largest().simd_gt(splat(1e-5));
            self.shadows.find(scene, number, (batches, corner), lit);
            for ((light, receiver), &share) in waiting.drain(..).zip(&self.shadows.receivers).zip(&self.shadows.shares)
            {
                let color = &mut self.shaded[receiver.batch].color;
                color.rgb = color.rgb + light * (share * lamp.shadow + (1.0 - lamp.shadow));
            }
        }
    }

    /// Shades a run, but for the light that may be shadowed and what rays will find.
    fn add_run(&mut self, run: Run) {
        let Run { scene, item, .. } = run;
        let is_lit = item.look.material.finish.unlit < 1.0 && item.stroke.is_none();
        if !is_lit && item.has_one_color() {
            let material = &item.look.material;
            let color = (item.look.base + material.glow).extend(material.color.w.min(1.0)).into();
            let plain = |_| Shaded { color, through: None, is_last: material.catches_shadows, ending: Ending::Plain };
            return self.shaded.extend(run.batches.iter().map(plain));
        }
        let shadowed = scene.casters.is_some() && is_lit;
        self.find_surfaces(run, shadowed);
        self.find_spots(run, shadowed);
        self.find_looks(run, is_lit);
        if !is_lit {
            return;
        }
        match &scene.tracing {
            Some(tracing) => self.send_rays(run, tracing),
            None => self.find_reflectances(run),
        }
        if scene.tracing.is_none() && !scene.skies.is_empty() {
            self.add_skylight(run);
        }
        self.add_lamplight(run);
    }

    #[inline(never)]
    fn find_surfaces(&mut self, Run { scene, item, batches, tile, .. }: Run, shadowed: bool) {
        let per_lift = 1.0 / lift(item.rank);
        for (batch, work) in batches.iter().zip(self.work.iter_mut()) {
            work.nearness = batch.nearness * per_lift;
            (work.point, work.ray, work.width) = scene.view.unproject(batch.places[0], batch.places[1], work.nearness);
        }
        let each = batches.iter().zip(self.work.iter_mut());
        match &item.body {
            ItemShape::Quadric(quadric) => {
                for (batch, work) in each {
                    work.geometry = Surface::of_quadric(*quadric, item, tile.faces(batch), work.point);
                }
            }
            ItemShape::Mesh(mesh) if item.stroke.is_some() => {
                for (batch, work) in each {
                    work.geometry = Surface::of_wires(&mesh.geometry, item, tile.faces(batch), work.point, work.ray);
                }
            }
            ItemShape::Mesh(mesh) => {
                for (batch, work) in each {
                    work.geometry = Surface::of_mesh(&mesh.geometry, item, tile.faces(batch), work.point, shadowed);
                }
            }
            ItemShape::Field(_) | ItemShape::Cluster(_) => {
                let cells = &tile.fields[&batches[0].item].cells;
                for (batch, work) in each {
                    let sums = cells.sums(batch.pixels_in_frame(tile.corner), work.point, work.width);
                    work.geometry = cells.surface(&sums, work.point, work.ray);
                }
            }
        }
    }

    #[inline(never)]
    fn find_spots(&mut self, Run { item, batches, first, .. }: Run, shadowed: bool) {
        for work in &mut self.work[..batches.len()] {
            work.spot = Spot::on_screen(&work.geometry, work.point, work.ray, work.width, item.look.mapped || shadowed);
        }
        if shadowed {
            for ((batch, work), index) in batches.iter().zip(self.work.iter()).zip(first..) {
                self.shadows.receivers.push(Receiver::new(index, batch, &work.spot, work.spot.bulge_height()));
            }
        }
    }

    #[inline(never)]
    fn find_looks(&mut self, Run { scene, item, batches, .. }: Run, is_lit: bool) {
        let material = &item.look.material;
        for Work { geometry, spot, look, clear, .. } in &mut self.work[..batches.len()] {
            *look = item.look.appearance(geometry, spot);
            if material.membrane {
                let slant = saturate(ONE - spot.normal.dot(spot.sight));
                look.alpha *= mix(look.alpha, 2.0 - look.alpha, slant);
            }
            let cued = || material.cue.map(|cue| haze_of(scene, &cue, spot.point));
            let haze;
            (*clear, haze) = geometry.veil.or_else(cued).unwrap_or((ONE, Lanes3::default()));
            let (rgb, ending) = match is_lit {
                true => {
                    let own = look.base.largest().fast_max(look.glow.largest());
                    (look.base * (*clear * material.finish.unlit) + look.glow, Ending::Lit { own, haze })
                }
                false => (look.base * *clear + look.glow + haze, Ending::Plain),
            };
            let color = Quad { rgb, alpha: look.alpha };
            self.shaded.push(Shaded { color, through: None, is_last: material.catches_shadows, ending });
        }
    }

    #[inline(never)]
    fn find_reflectances(&mut self, Run { item, first, .. }: Run) {
        for (work, shaded) in self.work.iter_mut().zip(&mut self.shaded[first..]) {
            work.find_reflectance(item, ONE, None, shaded);
        }
    }

    #[inline(never)]
    fn send_rays(&mut self, Run { scene, item, batches, first, tile }: Run, tracing: &Tracing) {
        let material = &item.look.material;
        let each = batches.iter().zip(self.work.iter_mut()).zip(self.shaded.iter_mut().enumerate().skip(first));
        for ((batch, work), (index, shaded)) in each {
            let choices = batch.pixels_in_frame(tile.corner).each(Spread::choice);
            let rays = [0, 1, 2, 3].each(|lane: usize| Ray::from_eye(index * LANES + lane, choices[lane]));
            let leaving = leaving(item, &work.spot, &rays);
            // Rays find all that lies behind solid glass, and what its opacity lets by too.
            let mut shown = ONE;
            if material.refracts() {
                shown = std::mem::replace(&mut shaded.color.alpha, ONE);
                shaded.color.rgb = shaded.color.rgb * shown;
                self.tracer.pass_on(&rays[..batch.count], &work.spot, Lanes3::even(ONE - shown));
            }
            work.find_reflectance(item, shown, leaving, shaded);
            if material.finish.glass > 0.0 {
                // A smooth sheet of glass leaves what is behind it to the next layer of fragments, whose edges are finer.
                let is_blurring = material.finish.rough > 0.1 && material.color.w >= 1.0 && !item.look.holed;
                shaded.is_last = material.refracts() || is_blurring;
                if !shaded.is_last {
                    work.surface.through = Lanes3::default();
                }
            }
            let Work { spot, look, surface, .. } = &*work;
            shaded.color.rgb = if material.catches_shadows {
                scene.skies.on_matt(spot.normal, ONE) - sky_lost(scene, tracing, spot, &rays)
            } else {
                let meeting = Meeting { rays: &rays[..batch.count], item, spot, look, surface };
                shaded.color.rgb + self.tracer.branch(scene, tracing, &meeting)
            };
        }
    }

    #[inline(never)]
    fn add_skylight(&mut self, run: Run) {
        let mut opens = [ONE; RUN];
        // Blobs bring their own shade.
        if self.work[0].geometry.veil.is_none() {
            run.find_openness(|index| self.work[index].nearness, &mut opens);
        }
        let mut sheen = None;
        for ((work, shaded), open) in self.work.iter_mut().zip(&mut self.shaded[run.first..]).zip(opens) {
            shaded.color.rgb = shaded.color.rgb
                + skylight(run.scene, run.item, &work.surface, (work.look.base, work.look.openness), open, &mut sheen);
            work.look.openness *= open;
        }
    }

    #[inline(never)]
    fn add_lamplight(&mut self, Run { scene, item, first, .. }: Run) {
        for (lamp, waiting) in scene.lamps.iter().zip(&mut self.waiting) {
            for (work, shaded) in self.work.iter().zip(&mut self.shaded[first..]) {
                let own = lamp.shining_on(&work.surface, work.point, work.look.openness);
                if lamp.shadow > 0.0 {
                    waiting.push(own);
                } else {
                    shaded.color.rgb = shaded.color.rgb + own;
                }
            }
        }
        if item.look.material.catches_shadows {
            for (work, shaded) in self.work.iter().zip(&mut self.shaded[first..]) {
                let lamps = scene.lamps.iter().map(|lamp| lamp.shining_on(&work.surface, work.point, ONE));
                let whole = lamps.fold(scene.skies.on_matt(work.spot.normal, ONE), |sum, light| sum + light);
                shaded.ending = Ending::Shadow { whole: whole.mean() };
            }
        }
    }
}

impl Work {
    /// The surface returns the share `shown` of its light.
    #[inline(always)]
    fn find_reflectance(&mut self, item: &SceneItem, shown: Lanes, leaving: Option<Lanes>, shaded: &mut Shaded) {
        let material = &item.look.material;
        let mut lit = self.clear * shown * (1.0 - material.finish.unlit);
        if material.rim_shade > 0.0 {
            lit *= item.look.rim_share(saturate(ONE - self.spot.normal.dot(self.spot.sight)));
        }
        self.surface = Reflectance::new(&item.look, &self.look, &self.spot, lit, leaving);
        if material.finish.glass > 0.0 {
            shaded.through = Some(self.surface.through * absorbed(item));
            shaded.is_last = false;
        }
    }
}

impl Run<'_> {
    /// Finds the share of the sky that contact shade leaves to each batch.
    #[inline(always)]
    pub fn find_openness(&self, nearness: impl Fn(usize) -> Lanes, opens: &mut [Lanes; RUN]) {
        let scene = self.scene;
        let Some(contact) = &scene.contact else { return };
        for (index, (batch, open)) in self.batches.iter().zip(opens).enumerate() {
            *open = contact.at(scene, batch, nearness(index));
        }
    }
}

/// What a surface of this colour shows of the skies, if its maps let in the share `mapped` of them, and it sees the
/// share `open` of those that cast shadows. `sheen` holds the directions in which the run last mirrored them, and
/// what it found there.
#[inline(always)]
pub(super) fn skylight(
    scene: &PreparedSolids,
    item: &SceneItem,
    surface: &Reflectance,
    (base, mapped): (Lanes3, Lanes),
    open: Lanes,
    sheen: &mut Option<(Lanes3, Lanes3)>,
) -> Lanes3 {
    let open = mix(open, ONE, base.mean() * RETURNED);
    let mut light = surface.diffuse * scene.skies.on_matt(surface.normal, open) * mapped;
    let is_dull = !item.look.is_glossy && !item.look.has_tinted_shine && item.look.material.finish.metal <= 0.0;
    surface.each_mirror(
        #[inline(always)]
        |mirror| {
            let direction = mirror.direction(surface.sight);
            let is_near = |(before, _): &&(Lanes3, Lanes3)| {
                let turn = direction - *before;
                is_dull && turn.dot(turn).simd_lt(splat(SAME_SHEEN * SAME_SHEEN)).all()
            };
            let mirrored = match sheen.as_ref().filter(is_near) {
                Some((_, known)) => *known,
                None => sheen.insert((direction, scene.skies.reflected(direction, mirror.rough))).1,
            };
            // A smooth mirror looks one way only, and that way is open more often than not.
            let open = open * mapped;
            let open = mix(open * (2.0 - open), open, mirror.rough).fast_max(ZERO);
            light = light + mirror.albedo * mirrored * open;
        },
    );
    light
}

/// The share of a surface's light that a depth cue lets through, and the light that it adds.
#[inline(always)]
pub(super) fn haze_of(scene: &PreparedSolids, cue: &DepthCue, point: Lanes3) -> (Lanes, Lanes3) {
    let [near, far] = cue.between.unwrap_or([0.0, 1.0]).map(|end| (end / scene.view.scale) as f32);
    let share = saturate((-point.z - near) * (1.0 / (far - near).max(1e-20))) * cue.share;
    (ONE - share, Lanes3::from(cue.color) * share)
}

/// What is left of the light that crosses half of a piece of glass, for a frame that follows no rays.
fn absorbed(item: &SceneItem) -> Lanes3 {
    let volume = item.look.material.volume.unwrap_or_default();
    Lanes3::from(volume.absorption * (volume.thickness / 2.0)).map(decay)
}
