//! Contact shade for a frame of one sample, judged from coarse pictures of its depths.

use flyby_render_cpu::solids::Arrangement;
use flyby_render_cpu::solids::openness::Openness;
use glam::{UVec2, Vec4};

use super::shaders::{CONTACT_SHADE, MESHES, QUADRICS, SEVERAL_ITEMS};
use super::{Staged, meter};
use crate::cover::Cover;
use crate::execute::Executor;
use crate::plan::{Offsets, Planned, Planner, Refusal};
use crate::targets::{Memory, Picture};

/// The most words of all the cells of a frame.
const MOST_WORDS: u64 = 1 << 24;

records! {
    pub struct Contact {
        /// The solidity of each picture, from the faintest up.
        degrees: Vec4,
        size: UVec2,
        /// The pixels along the side of a cell.
        side: f32,
        /// The place of its cells in their buffer, and the address of the ways to each row's neighbours.
        at: u32,
        taps: u32,
        pictures: u32,
    }
}

pub(super) fn stage(
    arrangement: &Arrangement,
    planner: &mut Planner,
    staged: &mut Staged,
) -> Planned<Option<Openness>> {
    if !arrangement.has_contact {
        return Ok(None);
    }
    let openness = Openness::new(&arrangement.items, &arrangement.view);
    let (_, first) = &openness.pictures[0];
    let taps = first.patterns.as_flattened().iter().flat_map(|tap| tap.by.as_ivec2().as_uvec2().to_array());
    let contact = Contact {
        degrees: Vec4::from_array(std::array::from_fn(|at| {
            openness.pictures.get(at).map_or(1.0, |(degree, _)| *degree)
        })),
        size: first.size.map(|side| side as u32).into(),
        side: first.side as f32,
        at: planner.contact_words as u32,
        taps: planner.store.images.put(taps.collect())?,
        pictures: openness.pictures.len() as u32,
    };
    planner.contact_words += 3 * u64::from(contact.size.element_product() * contact.pictures);
    if planner.contact_words > MOST_WORDS {
        return Err(Refusal::Unfit);
    }
    staged.scene.contact = contact;
    Ok(Some(openness))
}

pub struct ContactSteps {
    kernels: [wgpu::ComputePipeline; 3],
    offsets: Offsets,
    groups: [u32; 3],
}

impl ContactSteps {
    pub(super) fn new(contact: &Contact, own: u32, features: u32, planner: &mut Planner) -> Self {
        let features = features & (SEVERAL_ITEMS | MESHES | QUADRICS);
        let kernels = [("measure", features), ("judge", 0), ("blur", 0)]
            .map(|(entry, own)| planner.store.pipelines.kernel(&CONTACT_SHADE, own, entry, |all| all.marking.clone()));
        let head = planner.uniform(Cover::none(planner.frame).head(features));
        Self {
            kernels,
            offsets: [head, own],
            groups: [contact.size.x.div_ceil(8), contact.size.y.div_ceil(8), contact.pictures],
        }
    }

    pub fn execute(&self, executor: &mut Executor) {
        let meter = executor.buffer(Memory::Meter);
        meter::restart(executor.encoder(), &meter);
        let group = executor.marking_group(Picture::NoCentres, Memory::Blank);
        self.kernels.iter().for_each(|kernel| executor.dispatch(kernel, self.offsets, &group, self.groups));
        executor.submit();
    }
}
