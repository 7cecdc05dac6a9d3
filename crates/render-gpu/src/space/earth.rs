//! The Earth from space.

use flyby_render_cpu::earth::PreparedEarth;
use flyby_render_cpu::earth::air::{GROUND_ROWS, LIMB_ROWS, SIDES};
use flyby_render_cpu::earth::lighting::{CLEARING, CLOUD_HEIGHT, EXPOSURE, NIGHTLIGHT, WAVES};
use flyby_render_cpu::earth::surface::{CLOUD, GLINT, MAP_HEIGHT, SEA, SHARPNESS, SNOW, SODIUM};
use glam::{Vec2, Vec3, Vec4};

use super::grain::{GRAIN, Grain};
use super::sunlight::{SUNLIGHT, Sun, Suns};
use super::{AIRY, BUMPED, CLOUDY, GRAINY, INHABITED, MAPPED};
use crate::cover::Cover;
use crate::images::{Image, halves};
use crate::parts::{COLOR, IMAGES, RAYS, Rays, VEILS, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::{Single, flags_if};

records! {
    struct Earth {
        rays: Rays,
        suns: Suns,
        color: Vec4,
        extinction: Vec3,
        glint: f32,
        skylight: Vec3,
        light: f32,
        /// The moment of a ray that passes on the Sun's side, and the address of the table of the air's light.
        sunward: Vec3,
        air: u32,
        map: Image,
        relief: Image,
        clouds: Image,
        lights: Image,
        grain: Grain,
        bump_depths: Vec2,
        air_top: f32,
        halo: f32,
        pixel: f32,
        cover: f32,
        /// It is 1 if the clear parts of the map are no sea.
        least_land: f32,
    }
}

static SHADER: Shader = Shader {
    name: "earth",
    parts: &[
        COLOR,
        IMAGES,
        VEILS,
        RAYS,
        SUNLIGHT,
        GRAIN,
        part!("earth.wgsl", |all| {
            all.own::<Earth>();
            constants!(all; GROUND_ROWS, LIMB_ROWS, SIDES, CLEARING, CLOUD_HEIGHT, EXPOSURE, NIGHTLIGHT, WAVES);
            constants!(all; CLOUD, GLINT, MAP_HEIGHT, SEA, SHARPNESS, SNOW, SODIUM);
        }),
    ],
    costly: 0,
};

pub fn step(earth: &PreparedEarth, planner: &mut Planner) -> Planned<Step> {
    let PreparedEarth { surface, lighting, .. } = earth;
    let features = flags_if([
        (MAPPED, surface.map.is_some()),
        (BUMPED, surface.relief.is_some()),
        (GRAINY, surface.grain.is_some()),
        (AIRY, lighting.air.is_some()),
        (CLOUDY, surface.clouds.is_some()),
        (INHABITED, surface.lights.is_some()),
    ]);
    let cover = Cover::of_footprint(&earth.footprint, planner.frame);
    let mut call = Call::new(&SHADER, Entries::slabs(Joining::Over), cover).with(features | planner.veiled_if(true));
    let sun = Sun { toward: lighting.toward.single(), ..Sun::default() };
    let relief = surface.relief.as_ref();
    let mut record = Earth {
        rays: Rays::new(&earth.sphere.rays, planner.setup.size),
        suns: planner.suns([(sun, &lighting.sun)], &mut call)?,
        color: earth.color.single(),
        extinction: lighting.extinction.single(),
        glint: lighting.glint,
        skylight: lighting.skylight.single(),
        light: lighting.light,
        map: planner.texture(surface.map.as_deref())?,
        relief: planner.relief(relief.map(|(relief, ..)| &**relief))?,
        clouds: planner.grey_map(surface.clouds.as_ref())?,
        lights: planner.grey_map(surface.lights.as_ref())?,
        grain: planner.grain(surface.grain.as_ref())?,
        bump_depths: relief.map_or(Vec2::ZERO, |(_, east, south)| Vec2::new(east.single(), south.single())),
        halo: earth.halo,
        pixel: earth.pixel.single(),
        cover: surface.cover.single(),
        least_land: (!surface.has_seas).into(),
        ..Earth::default()
    };
    if let Some(air) = &lighting.air {
        record.air = planner.store.images.put(air.table.iter().flat_map(|entry| halves(entry.to_array())).collect())?;
        record.sunward = air.sunward.single();
        record.air_top = air.top;
    }
    planner.step(call, record)
}
