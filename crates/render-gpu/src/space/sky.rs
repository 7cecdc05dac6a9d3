//! The sky and the level ground around an observer who stands on a body.

use flyby_render_cpu::sky::PreparedSky;
use glam::{Vec3, Vec4};

use crate::cover::Cover;
use crate::parts::{COLOR, RAYS, Rays, SOURCES, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};

records! {
    struct Sky {
        rays: Rays,
        up: Vec3,
        dip: f32,
        sun: Vec3,
        veil: f32,
        zenith: Vec3,
        per_pixel: f32,
        horizon: Vec3,
        haze: f32,
        sunward: Vec3,
        all_round: Vec3,
        halo: Vec3,
        /// Its colour and its opacity.
        ground: Vec4,
    }
}

static SHADER: Shader = Shader {
    name: "sky",
    parts: &[
        COLOR,
        SOURCES,
        RAYS,
        part!("sky.wgsl", |all| {
            all.own::<Sky>();
        }),
    ],
    costly: 0,
};

pub fn step(prepared: &PreparedSky, planner: &mut Planner) -> Planned<Step> {
    let flyby_passes::Sky { up, dip, sun, zenith, horizon, sunward, all_round, halo, veil, ground, .. } = prepared.sky;
    let record = Sky {
        rays: Rays::new(&prepared.rays, planner.setup.size),
        up: up.as_vec3(),
        dip,
        sun: sun.as_vec3(),
        veil,
        zenith,
        per_pixel: prepared.per_pixel,
        horizon,
        haze: ground.map_or(0.0, |ground| ground.haze),
        sunward,
        all_round,
        halo,
        ground: ground.map_or(Vec4::ZERO, |ground| ground.color.extend(ground.opacity)),
    };
    planner.step(Call::new(&SHADER, Entries::slabs(Joining::Replace), Cover::whole(planner.frame)), record)
}
