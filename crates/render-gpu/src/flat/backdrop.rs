//! A panorama, seen behind everything.

use flyby_render_cpu::backdrop::PreparedBackdrop;
use glam::Vec4;

use crate::cover::Cover;
use crate::parts::{COLOR, IMAGES, PANORAMA, RAYS, Rays, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};

records! {
    struct Backdrop {
        rays: Rays,
        color: Vec4,
        panorama: u32,
        blur: f32,
        is_enlarged: u32,
    }
}

static SHADER: Shader = Shader {
    name: "backdrop",
    parts: &[
        COLOR,
        IMAGES,
        PANORAMA,
        RAYS,
        part!("backdrop.wgsl", |all| {
            all.own::<Backdrop>();
        }),
    ],
    costly: 0,
};

pub fn step(backdrop: &PreparedBackdrop, planner: &mut Planner) -> Planned<Step> {
    let blur = backdrop.pass.blur;
    let record = Backdrop {
        rays: Rays::new(&backdrop.rays, planner.setup.size),
        color: backdrop.pass.color,
        panorama: planner.panorama(&backdrop.panorama, &[[blur; 2]])?,
        blur,
        is_enlarged: backdrop.is_enlarged.into(),
    };
    planner.step(Call::new(&SHADER, Entries::slabs(Joining::Over), Cover::whole(planner.frame)), record)
}
