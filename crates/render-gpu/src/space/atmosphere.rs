//! A thin atmosphere seen from space.

use flyby_picture::lanes::Lanes3;
use flyby_render_cpu::atmosphere::{PreparedAtmosphere, TOP};
use flyby_render_cpu::shadow::Sunlight;
use glam::{Mat3, Vec3};

use super::sunlight::{SUNLIGHT, Sun, Suns};
use crate::cover::Cover;
use crate::parts::{RAYS, Rays, VEILS, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::{Single, axes};

records! {
    struct Atmosphere {
        rays: Rays,
        suns: Suns,
        shape: Mat3,
        depth: Vec3,
        height: f32,
        tint: Vec3,
        per_grazing: f32,
        clear: f32,
        pixel: f32,
    }
}

static SHADER: Shader = Shader {
    name: "atmosphere",
    parts: &[
        VEILS,
        RAYS,
        SUNLIGHT,
        part!("atmosphere.wgsl", |all| {
            all.own::<Atmosphere>();
            constants!(all; TOP);
        }),
    ],
    costly: 0,
};

fn sun((seen, toward, light): &(Lanes3, Lanes3, Sunlight)) -> (Sun, &Sunlight) {
    (Sun { toward: toward.single(), seen: seen.single(), ..Sun::default() }, light)
}

pub fn step(air: &PreparedAtmosphere, planner: &mut Planner) -> Planned<Step> {
    let cover = Cover::of_footprint(&air.footprint, planner.frame);
    let mut call =
        Call::new(&SHADER, Entries::slabs(Joining::Over), cover).with(planner.veiled_if(air.rays.eye.is_some()));
    let record = Atmosphere {
        rays: Rays::new(&air.rays, planner.setup.size),
        suns: planner.suns(air.suns.iter().map(sun), &mut call)?,
        shape: axes(&air.shape),
        depth: air.depth.single(),
        height: air.height,
        tint: air.tint.single(),
        per_grazing: air.grazing.max(1e-30).recip(),
        clear: air.clear,
        pixel: air.pixel,
    };
    planner.step(call, record)
}
