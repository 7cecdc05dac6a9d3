//! Glowing gas and dust.

use flyby_render_cpu::haze::{PreparedHaze, Splat};
use glam::{Vec2, Vec3};

use crate::cover::Cover;
use crate::parts::{SOURCES, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::{Single, words_of};

records! {
    struct Puff {
        light: Vec3,
        limit: f32,
        centre: Vec2,
        falloff: Vec2,
        shear: f32,
    }

    struct Haze {
        puffs: u32,
    }
}

static SHADER: Shader = Shader {
    name: "haze",
    parts: &[
        SOURCES,
        part!("haze.wgsl", |all| {
            all.own::<Haze>();
            all.stored::<Puff>();
        }),
    ],
    costly: 0,
};

pub fn step(PreparedHaze(splats): &PreparedHaze, planner: &mut Planner) -> Planned<Step> {
    let mut cover = Cover::none(planner.frame);
    let mut work = 0;
    let puffs = words_of(splats.iter().map(|&Splat { centre, shear, falloff, limit, light }| {
        let reach = (limit / falloff).map(f32::sqrt) + 1.0;
        let reach = reach.with_x(reach.x + reach.y * shear.abs());
        work += cover.add_box(centre - reach, centre + reach);
        Puff { light: light.single(), limit, centre, falloff, shear }
    }));
    let puffs = planner.store.shapes.put(puffs)?;
    let own = planner.uniform(Haze { puffs });
    let gather = Call::new(&SHADER, Entries::corners("gather", Joining::Add), cover.clone());
    let gather = planner.draw_at(Call { vertices: 6 * splats.len() as u32, work, ..gather }, own)?;
    Ok(Step::Gather(Box::new([
        gather,
        planner.draw_at(Call::new(&SHADER, Entries::slabs(Joining::Over), cover), own)?,
    ])))
}
