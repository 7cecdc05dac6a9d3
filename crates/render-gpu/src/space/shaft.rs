//! A see-through cone, such as a shadow or a sunbeam.

use flyby_render_cpu::shaft::PreparedShaft;
use glam::{Vec2, Vec4};

use crate::cover::Cover;
use crate::parts::{RAYS, Rays, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::words_of;

records! {
    struct Shaft {
        rays: Rays,
        color: Vec4,
        ends: Vec2,
        taper: f32,
        length: f32,
        globes: u32,
        globe_count: u32,
        over_globes: f32,
    }
}

static SHADER: Shader = Shader {
    name: "shaft",
    parts: &[
        RAYS,
        part!("shaft.wgsl", |all| {
            all.own::<Shaft>();
            all.stored::<Rays>();
        }),
    ],
    costly: 0,
};

pub fn step(shaft: &PreparedShaft, planner: &mut Planner) -> Planned<Step> {
    let size = planner.setup.size;
    let record = Shaft {
        rays: Rays::new(&shaft.rays, size),
        color: shaft.pass.color,
        ends: shaft.pass.ends.into(),
        taper: shaft.pass.end_radius - 1.0,
        length: shaft.length,
        globes: planner.store.shapes.put(words_of(shaft.globes.iter().map(|globe| Rays::new(globe, size))))?,
        globe_count: shaft.globes.len() as u32,
        over_globes: shaft.pass.over_globes,
    };
    planner.step(
        Call::new(&SHADER, Entries::slabs(Joining::Over), Cover::of_footprint(&shaft.footprint, planner.frame)),
        record,
    )
}
