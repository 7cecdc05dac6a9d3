//! A source of light seen directly, such as the Sun.

use flyby_render_cpu::glow::{CORONA_REACH, GLARE_REACH, PreparedGlow, RAYS};
use glam::{Vec2, Vec4};

use crate::cover::Cover;
use crate::parts::{VEILS, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::Single;

records! {
    struct Glow {
        color: Vec4,
        centre: Vec2,
        radius: f32,
        glare: f32,
        shine: f32,
        corona: f32,
        /// The address of each ray's reach and brightness.
        streamers: u32,
        depth: f32,
        pixel: f32,
    }
}

static SHADER: Shader = Shader {
    name: "glow",
    parts: &[
        VEILS,
        part!("glow.wgsl", |all| {
            all.own::<Glow>();
            constants!(all; CORONA_REACH, GLARE_REACH, RAYS);
        }),
    ],
    costly: 0,
};

pub fn step(glow: &PreparedGlow, planner: &mut Planner) -> Planned<Step> {
    let PreparedGlow { centre, radius, glare, shine, color, .. } = *glow;
    let mut record = Glow { color, centre, radius, glare, shine, ..Glow::default() };
    if let Some(streamers) = &glow.corona {
        record.streamers = planner.store.images.put(bytemuck::cast_slice(streamers).to_vec())?;
        record.corona = glow.corona_strength;
    }
    if let Some(depth) = glow.depth {
        record.depth = depth.along_axis.single();
        record.pixel = depth.pixel;
    }
    let mut cover = Cover::none(planner.frame);
    cover.add_box(centre - glow.reach(), centre + glow.reach());
    planner.step(
        Call::new(&SHADER, Entries::slabs(Joining::Over), cover).with(planner.veiled_if(glow.depth.is_some())),
        record,
    )
}
