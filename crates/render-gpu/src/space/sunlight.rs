//! Suns, and the rings and globes that stand in their way.

use flyby_render_cpu::rings::{self, PLAIN_ALBEDO};
use flyby_render_cpu::shadow::{self, Sunlight};
use glam::{Affine3A, Vec3};

use super::{CROWDED, GLOBE_SHADOWS, PROFILED, RING_SHADOWS, declare_features};
use crate::heap::Source;
use crate::parts::{Part, part};
use crate::plan::{Call, Planned, Planner};
use crate::record::{Single, flags_if, words_of};

records! {
    /// Where a ring's matter lies.
    pub struct Matter {
        inner: f32,
        outer: f32,
        depth: f32,
        opacity: f32,
        /// The address of its profile, the entries of the finest level, its first radius, and one over its width.
        profile: u32,
        entries: u32,
        start: f32,
        per_radius: f32,
    }

    pub struct Caster {
        from_object: Affine3A,
        toward_sun: Vec3,
        scale: f32,
        matter: Matter,
        slant: f32,
    }

    pub struct Sun {
        /// The direction to it in the object's space, and in the camera's.
        toward: Vec3,
        radius: f32,
        seen: Vec3,
        /// The sine of its angle to the plane of rings that it lights.
        height: f32,
        color: Vec3,
        is_on_our_side: u32,
        globes: u32,
        globe_count: u32,
        rings: u32,
        ring_count: u32,
    }

    pub struct Suns {
        first: Sun,
        /// The first sun's first caster of each kind.
        globe: Caster,
        rings: Caster,
        at: u32,
        count: u32,
    }
}

pub const SUNLIGHT: Part = part!("sunlight.wgsl", |all| {
    all.stored::<Sun>();
    all.stored::<Caster>();
    constants!(all; PLAIN_ALBEDO);
    declare_features(all);
});

fn caster(own: &shadow::Caster) -> Caster {
    Caster {
        from_object: own.from_object.single(),
        toward_sun: own.toward_sun.single(),
        scale: own.scale,
        ..Caster::default()
    }
}

impl Planner<'_> {
    pub(super) fn matter(&mut self, own: &rings::Matter) -> Planned<Matter> {
        let [inner, outer, depth, opacity] = [own.inner, own.outer, own.depth, own.opacity].map(|part| part.single());
        let plain = Matter { inner, outer, depth, opacity, ..Matter::default() };
        let Some((table, start, per_radius)) = &own.profile else { return Ok(plain) };
        let words = || table.levels.iter().flat_map(|level| bytemuck::cast_slice(level)).copied().collect();
        let profile = self.store.shapes.keep(Source::shared(table, 0), words)?;
        Ok(Matter {
            profile,
            entries: table.levels[0].len() as u32 - 3,
            start: *start,
            per_radius: *per_radius,
            ..plain
        })
    }

    /// Completes some suns from their light, and adds to a call the features and the work that they need.
    pub(super) fn suns<'s>(
        &mut self,
        all: impl IntoIterator<Item = (Sun, &'s Sunlight)>,
        call: &mut Call,
    ) -> Planned<Suns> {
        let mut suns = Suns::default();
        let mut list = Vec::new();
        let all: Vec<_> = all.into_iter().collect();
        let is_crowded = all.len() > 1 || all.iter().any(|(_, light)| light.globes.len().max(light.rings.len()) > 1);
        for (sun, light) in all {
            let globes: Vec<Caster> = light.globes.iter().map(caster).collect();
            let mut rings = Vec::new();
            for (own, matter, slant) in &light.rings {
                rings.push(Caster { matter: self.matter(matter)?, slant: *slant, ..caster(own) });
            }
            call.features |= flags_if([
                (CROWDED, is_crowded),
                (GLOBE_SHADOWS, !globes.is_empty()),
                (RING_SHADOWS, !rings.is_empty()),
                (PROFILED, rings.iter().any(|rings| rings.matter.entries > 0)),
            ]);
            call.work += 3 * (1 + globes.len() + rings.len()) as u64 * call.cover.pixels();
            let [globe_count, ring_count] = [&globes, &rings].map(|casters| casters.len() as u32);
            let mut sun = Sun { radius: light.radius, color: light.color.single(), globe_count, ring_count, ..sun };
            [suns.globe, suns.rings] = [&globes, &rings].map(|casters| casters.first().copied().unwrap_or_default());
            if is_crowded {
                sun.globes = self.store.shapes.put(words_of(globes))?;
                sun.rings = self.store.shapes.put(words_of(rings))?;
            }
            list.push(sun);
        }
        suns.first = list.first().copied().unwrap_or(Sun { height: 1.0, ..Sun::default() });
        suns.count = list.len() as u32;
        if is_crowded {
            suns.at = self.store.shapes.put(words_of(list))?;
        }
        Ok(suns)
    }
}
