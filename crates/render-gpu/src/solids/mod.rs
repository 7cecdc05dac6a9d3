//! Solids: meshes, exact quadrics, blobs and lines, with their materials, shadows and transparency.
//!
//! A pixel has the processor's eight samples. They walk a tree of boxes together, as one beam, which finds what each
//! sees and, from there, how much light reaches it. That alone paints any scene. To spare most of the walks, opaque
//! meshes are first rasterised at one sample a pixel, and their contours are marked: between those, the one sample
//! settles the pixel. A card's own multisampling has only four samples, and cannot peel layers or meet a quadric exactly.

mod blobs;
mod contact;
mod items;
mod lights;
mod materials;
mod meshes;
mod meter;
mod shaders;
mod steps;

pub use contact::ContactSteps;
use flyby_passes::Solids;
use flyby_render_cpu::solids::Arrangement;
use flyby_render_cpu::solids::samples::offset;
use glam::{Vec2, Vec3};
pub use meter::Reading;
use shaders::{CONTACT, SHADOWS, TRACING};
pub use steps::{SolidsSteps, marks_bytes};

use crate::plan::{Planned, Planner, Refusal, Step};
use crate::record::flags_if;

records! {
    /// All that the shaders of one pass are told. Its lists are addresses, and the first of some is here too.
    struct Scene {
        eye: Vec3,
        is_flat: u32,
        lean: Vec2,
        /// The place of the sample at which fragments are shaded, from a pixel's middle.
        shaded_offset: Vec2,
        shaded_sample: u32,
        focal: f32,
        pixel: f32,
        unit: f32,

        tree: u32,
        items: u32,
        bodies: u32,
        materials: u32,
        /// The items that are rasterised come first. This lists how many triangles there are before each.
        first_triangles: u32,
        rasterised_items: u32,
        rasterised_triangles: u32,
        most_steps: u32,

        lamps: u32,
        lamp_count: u32,
        skies: u32,
        sky_count: u32,
        spreads: u32,
        choices: u32,
        shows_sky: u32,
        bounces: u32,
        skies_cast_shadows: u32,

        contact: contact::Contact,
        item: items::Item,
        body: meshes::Body,
        material: materials::Material,
        lamp: lights::Lamp,
        sky: lights::Sky,
    }
}

/// A scene that is being put together, with the features that its shaders need so far.
struct Staged {
    scene: Scene,
    features: u32,
}

pub fn step(solids: &Solids, planner: &mut Planner) -> Planned<Option<Step>> {
    // A line test is all lines that change with the view, and the processor plays it at full rate.
    if solids.outline || planner.terms.refuses_solids {
        return Err(Refusal::Unfit);
    }
    let Some(arrangement) = Arrangement::of(solids, &planner.setup)? else { return Ok(None) };
    let view = &arrangement.view;
    let sample = planner.setup.sample;
    let shaded_sample = sample.map_or(0, |sample| sample.index % 8);
    let scene = Scene {
        eye: view.eye.as_vec3(),
        is_flat: view.flat.into(),
        lean: view.lean.as_vec2(),
        shaded_offset: offset(shaded_sample as usize) - 0.5,
        shaded_sample,
        focal: view.focal as f32,
        pixel: view.pixel,
        unit: arrangement.unit,
        most_steps: planner.store.card.most_steps,
        shows_sky: solids.shows_sky.into(),
        bounces: arrangement.bounces.into(),
        ..Scene::default()
    };
    let features =
        flags_if([(TRACING, sample.is_some()), (SHADOWS, arrangement.has_shadows), (CONTACT, arrangement.has_contact)]);
    let mut staged = Staged { scene, features: features | planner.veiled_if(!view.flat) };

    let openness = contact::stage(&arrangement, planner, &mut staged)?;
    let Some(placed) = items::stage(&arrangement, openness.as_ref(), planner, &mut staged)? else { return Ok(None) };
    lights::stage(&arrangement, planner, &mut staged)?;
    Ok(Some(Step::Solids(Box::new(SolidsSteps::new(staged, placed, planner)?))))
}
