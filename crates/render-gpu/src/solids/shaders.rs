//! The shaders of solids, their features, and the constants that they share with the processor's renderer.

use flyby_base::limits::CLEAR_LAYERS;
use flyby_passes::solids::TAIL;
use flyby_render_cpu::solids::blobs::{
    CORE, ENTRY, FEW_TAILS, MOST_STEPS, NEIGHBOURHOOD, SHADE, SMOOTH, STOPPING, WEIGHTS,
};
use flyby_render_cpu::solids::contact::{LEAST_RISE, PATTERNS, REACH, SAME_SURFACE, STRENGTH, TAPS};
use flyby_render_cpu::solids::look::DULL;
use flyby_render_cpu::solids::maps::MOST_TAPS;
use flyby_render_cpu::solids::reflectance::{
    LOST, LOST_AT_EDGE, LOST_BY_SLANT, NARROWEST, SCHLICK_AT_EDGE, SCHLICK_BY_SLANT, VARNISH,
};
use flyby_render_cpu::solids::samples::offsets;
use flyby_render_cpu::solids::screen::NEAR;
use flyby_render_cpu::solids::shade::RETURNED;
use flyby_render_cpu::solids::shadow::{CLEARANCE, LONGEST_STEP};
use flyby_render_cpu::solids::tracer::{BLURRED, FAINT, FLOOR_SHADE, MATT, MOST_ROUNDS, SCATTERED_WIDTH};
use flyby_render_cpu::solids::visibility::FOLD;

use super::meter::METER;
use super::{Scene, blobs, items, lights, materials, meshes};
use crate::parts::{COLOR, IMAGES, PANORAMA, Part, SOURCES, VEILS, part};
use crate::pipelines::Shader;

flags!(declare_features from 1:
    /// The draw sends beams from the eye.
    FOLLOWED,
    /// It paints the marked blocks, and not the rest.
    AT_EDGES,
    RASTERISED,
    /// Shading needs more of a triangle than its normal. Without this, the meshes are called plain.
    FACETS,
    TRACING,
    SHADOWS,
    CONTACT,
    SEVERAL_ITEMS,
    MESHES,
    QUADRICS,
    WIRES,
    BLOBS,
    HULLS,
    RANKS,
    VERTEX_COLORS,
    MAPS,
    RELIEFS,
    /// Some materials can be seen through.
    CLEAR,
    GLASS,
    CATCHERS,
    /// Some materials are more than dull paint.
    RICH,
    SEVERAL_LAMPS,
    POINT_LAMPS,
    SKIES,
    SEVERAL_SKIES,
    PANORAMAS,
    /// Some items ignore the lights.
    UNLIT,
);

/// The walks through the items, the copies of a field and its atoms lie within each other, and share this stack.
const STACK_DEPTH: usize = 96;

const SCENE: Part = part!("scene.wgsl", |all| {
    all.own::<Scene>();
    declare_features(all);
    items::declare(all);
    meshes::declare(all);
    materials::declare(all);
    constants!(all; NEAR);
});

const BLOCKS: Part = part!("blocks.wgsl");
const BORROW: Part = part!("borrow.wgsl");
const WALK: Part = part!("walk.wgsl", |all| constants!(all; STACK_DEPTH));

const SAMPLES: Part = part!("samples.wgsl", |all| {
    for (half, [x, y]) in [["INNER_X", "INNER_Y"], ["OUTER_X", "OUTER_Y"]].into_iter().enumerate() {
        [x, y].into_iter().zip(offsets(half)).for_each(|(name, places)| all.constant(name, (places - 0.5).to_array()));
    }
});

const MAPS_PART: Part = part!("maps.wgsl", |all| constants!(all; MOST_TAPS));
const MESHES_PART: Part = part!("meshes.wgsl");
const QUADRICS_PART: Part = part!("quadrics.wgsl");

const BLOBS_PART: Part = part!("blobs.wgsl", |all| {
    blobs::declare(all);
    constants!(all; TAIL, CORE, ENTRY, FEW_TAILS, MOST_STEPS, SMOOTH, STOPPING);
    ["BY_SECOND", "BY_THIRD", "BY_FOURTH"]
        .into_iter()
        .zip(WEIGHTS)
        .for_each(|(name, weights)| all.constant(name, weights));
});

const FOLLOW: Part = part!("follow.wgsl");
const CELLS: Part = part!("contact_cells.wgsl", |all| constants!(all; SAME_SURFACE));

pub static RASTER: Shader = Shader { name: "raster", parts: &[SCENE, BLOCKS, part!("raster.wgsl")], costly: 0 };

pub static MARKS: Shader =
    Shader { name: "marks", parts: &[SCENE, METER, BLOCKS, WALK, SAMPLES, BORROW, part!("marks.wgsl")], costly: 0 };

pub static CONTACT_SHADE: Shader = Shader {
    name: "contact",
    parts: &[
        IMAGES,
        SCENE,
        METER,
        WALK,
        SAMPLES,
        MAPS_PART,
        MESHES_PART,
        QUADRICS_PART,
        BLOBS_PART,
        FOLLOW,
        CELLS,
        part!("contact.wgsl", |all| constants!(all; LEAST_RISE, PATTERNS, REACH, STRENGTH, TAPS)),
    ],
    costly: BLOBS | WIRES,
};

pub static PIXELS: Shader = Shader {
    name: "solids",
    parts: &[
        COLOR,
        SOURCES,
        IMAGES,
        PANORAMA,
        VEILS,
        SCENE,
        METER,
        BLOCKS,
        WALK,
        SAMPLES,
        BORROW,
        MAPS_PART,
        MESHES_PART,
        QUADRICS_PART,
        BLOBS_PART,
        FOLLOW,
        CELLS,
        part!("surface.wgsl", |all| constants!(all; DULL, NEIGHBOURHOOD, SHADE)),
        part!("reflectance.wgsl", |all| {
            constants!(all; NARROWEST, VARNISH, LOST, LOST_BY_SLANT, LOST_AT_EDGE, SCHLICK_BY_SLANT, SCHLICK_AT_EDGE);
        }),
        part!("lights.wgsl", |all| {
            lights::declare(all);
            constants!(all; RETURNED);
        }),
        part!("branching.wgsl", |all| constants!(all; BLURRED, MATT, SCATTERED_WIDTH)),
        part!("shade.wgsl", |all| constants!(all; CLEARANCE, LONGEST_STEP, FAINT, FLOOR_SHADE, MOST_ROUNDS)),
        part!("pixels.wgsl", |all| constants!(all; FOLD, CLEAR_LAYERS)),
    ],
    costly: FOLLOWED | TRACING | BLOBS,
};
