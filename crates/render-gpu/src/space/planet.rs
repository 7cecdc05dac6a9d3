//! Textured ellipsoids, lit by suns.

use flyby_render_cpu::planet::{GRANULATION, MOTTLING, PreparedPlanet};
use glam::{Mat3, Vec3, Vec4};

use super::grain::{GRAIN, Grain};
use super::sunlight::{SUNLIGHT, Sun, Suns};
use super::{BUMPED, GRAINY, LUMINOUS, MAPPED, SMALL};
use crate::cover::Cover;
use crate::images::Image;
use crate::parts::{IMAGES, RAYS, Rays, VEILS, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::{Single, axes, flags_if};

records! {
    struct Planet {
        rays: Rays,
        suns: Suns,
        shape: Mat3,
        normals: Mat3,
        color: Vec4,
        ambient: Vec3,
        dust: f32,
        umbra: Vec3,
        limb: f32,
        map: Image,
        relief: Image,
        grain: Grain,
        bump_depth: f32,
    }
}

static SHADER: Shader = Shader {
    name: "planet",
    parts: &[
        IMAGES,
        VEILS,
        RAYS,
        SUNLIGHT,
        GRAIN,
        part!("planet.wgsl", |all| {
            all.own::<Planet>();
            constants!(all; GRANULATION, MOTTLING);
        }),
    ],
    costly: 0,
};

pub fn step(planet: &PreparedPlanet, planner: &mut Planner) -> Planned<Step> {
    let rays = &planet.sphere.rays;
    let features = flags_if([
        (MAPPED, planet.map.is_some()),
        (BUMPED, planet.relief.is_some()),
        (GRAINY, planet.grain.is_some()),
        (LUMINOUS, planet.is_luminous),
        (SMALL, planet.small),
    ]);
    let cover = Cover::of_footprint(&planet.footprint, planner.frame);
    let mut call =
        Call::new(&SHADER, Entries::slabs(Joining::Over), cover).with(features | planner.veiled_if(rays.eye.is_some()));
    let suns = planet.suns.iter().map(|(toward, light)| (Sun { toward: toward.single(), ..Sun::default() }, light));
    let record = Planet {
        rays: Rays::new(rays, planner.setup.size),
        suns: planner.suns(suns, &mut call)?,
        shape: axes(&planet.shape),
        normals: axes(&planet.normals),
        color: planet.color.single(),
        ambient: planet.ambient.single(),
        dust: planet.dust,
        umbra: planet.umbra.unwrap_or_default().single(),
        limb: planet.limb,
        map: planner.texture(planet.map.as_deref())?,
        relief: planner.relief(planet.relief.as_ref().map(|(relief, _)| &**relief))?,
        grain: planner.grain(planet.grain.as_ref())?,
        bump_depth: planet.relief.as_ref().map_or(0.0, |(_, depth)| *depth),
    };
    planner.step(call, record)
}
