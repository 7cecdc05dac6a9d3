//! The Milky Way's glow.

use flyby_render_cpu::galaxy::{FLOOR, PALING, PreparedGalaxy};

use crate::cover::Cover;
use crate::images::Image;
use crate::parts::{IMAGES, RAYS, Rays, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};

records! {
    struct Galaxy {
        rays: Rays,
        map: Image,
        footprint: f32,
        gain: f32,
    }
}

static SHADER: Shader = Shader {
    name: "galaxy",
    parts: &[
        IMAGES,
        RAYS,
        part!("galaxy.wgsl", |all| {
            all.own::<Galaxy>();
            constants!(all; FLOOR, PALING);
        }),
    ],
    costly: 0,
};

pub fn step(galaxy: &PreparedGalaxy, planner: &mut Planner) -> Planned<Step> {
    let rays = Rays::new(&galaxy.rays, planner.setup.size);
    let record =
        Galaxy { rays, map: planner.texture(Some(&galaxy.map))?, footprint: galaxy.footprint, gain: galaxy.gain };
    planner.step(Call::new(&SHADER, Entries::slabs(Joining::Over), Cover::whole(planner.frame)), record)
}
