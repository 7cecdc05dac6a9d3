//! Rings: a cloud of particles in a thin disc.

use flyby_render_cpu::rings::{GRAZING_SAMPLES, GRAZING_SPAN, LOWEST_EYE, PreparedRings, RingSun};
use flyby_render_cpu::shadow::Sunlight;
use glam::Vec3Swizzles;
use glam::{Mat3, Vec2, Vec3};

use super::sunlight::{Matter, SUNLIGHT, Sun, Suns};
use super::{GRAZED, PROFILED, SPOKED};
use crate::cover::Cover;
use crate::parts::{RAYS, Ray, Rays, VEILS, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::{Single, axes, flags_if, words_of};

records! {
    struct Spoke {
        longitude: f32,
        width: f32,
        age: f32,
        radius: f32,
        length: f32,
        strength: f32,
    }

    struct Rings {
        rays: Rays,
        /// The change of a ray for the step of one pixel at right angles to the rings' horizon.
        across: Ray,
        suns: Suns,
        matter: Matter,
        shape: Mat3,
        side: Vec3,
        keeps_parting: u32,
        normal: Vec3,
        dust: f32,
        color: Vec3,
        spokes: u32,
        horizon_step: Vec2,
        spoke_radii: Vec2,
        spoke_count: u32,
        orbit: f32,
        spin: f32,
    }
}

static SHADER: Shader = Shader {
    name: "rings",
    parts: &[
        VEILS,
        RAYS,
        SUNLIGHT,
        part!("rings.wgsl", |all| {
            all.own::<Rings>();
            all.stored::<Spoke>();
            constants!(all; GRAZING_SAMPLES, GRAZING_SPAN, LOWEST_EYE);
        }),
    ],
    costly: 0,
};

/// Whether a pixel may slide far enough over the plane, at the rings' far edge, to need many samples.
fn may_be_grazed(rings: &PreparedRings) -> bool {
    let rays = &rings.rays;
    let slide = match rays.eye {
        Some(eye) => ((eye.xz().length() + rings.outer).powi(2) + eye.y * eye.y) / eye.y.abs() * f64::from(rays.pixel),
        None => rays.change(1.0, 0.0).1.length() / rays.exact(0.0, 0.0).0.y.abs(),
    };
    // A pose that stretches unevenly may make it a few times as far.
    3.0 * slide > GRAZING_SPAN * rings.outer
}

fn sun(own: &RingSun) -> (Sun, &Sunlight) {
    (
        Sun { seen: own.toward.single(), height: own.height, is_on_our_side: own.on_our_side.into(), ..Sun::default() },
        &own.light,
    )
}

pub fn step(rings: &PreparedRings, planner: &mut Planner) -> Planned<Step> {
    let features = flags_if([
        (PROFILED, rings.matter.profile.is_some()),
        (SPOKED, rings.spokes.is_some()),
        (GRAZED, may_be_grazed(rings)),
    ]);
    let cover = Cover::of_footprint(&rings.footprint, planner.frame);
    let mut call = Call::new(&SHADER, Entries::slabs(Joining::Over), cover)
        .with(features | planner.veiled_if(rings.rays.eye.is_some()));
    let mut record = Rings {
        rays: Rays::new(&rings.rays, planner.setup.size),
        across: rings.rays.change(rings.across.x, rings.across.y).into(),
        suns: planner.suns(rings.suns.iter().map(sun), &mut call)?,
        matter: planner.matter(&rings.matter)?,
        shape: axes(&rings.shape),
        side: rings.side.single(),
        keeps_parting: rings.keeps_parting.into(),
        normal: rings.normal.single(),
        dust: rings.dust,
        color: rings.color.single(),
        horizon_step: rings.across.as_vec2(),
        ..Rings::default()
    };
    if let Some((radii, spokes)) = &rings.spokes {
        let all = spokes.all.iter().map(|&flyby_passes::Spoke { longitude, width, age, radius, length, strength }| {
            Spoke { longitude, width, age, radius, length, strength }
        });
        record.spokes = planner.store.shapes.put(words_of(all))?;
        record.spoke_count = spokes.all.len() as u32;
        record.spoke_radii = (*radii).into();
        record.orbit = spokes.orbit;
        record.spin = spokes.spin;
        call.work += spokes.all.len() as u64 * call.cover.pixels();
    }
    planner.step(call, record)
}
