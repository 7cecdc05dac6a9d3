//! Finds what shows at each pixel of a tile, a layer at a time.

use bytemuck::cast;
use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, INDEX, LANES, Lanes, ZERO, splat};
use rustc_hash::FxHashMap;
use wide::i32x4;

use super::PreparedSolids;
use super::bins::BinnedPrimitive;
use super::blobs::{Blobs, Cells};
use super::centres::{Centre, Centres};
use super::fragment::{Batch, Fragment, mask_of};
use super::samples::{Pixel, Samples, offset};
use super::stencil::{COLUMNS, Stencil, bits, ones, quads};
use super::tessellate::ItemShape;
use super::triangle::Triangle;

/// A sample's tag is its surface's number in the tile, above this many bits for its primitive's.
const PRIMITIVE_BITS: u32 = 20;
/// Samples of one surface that are farther apart than this many pixel widths are of two folds of it.
pub const FOLD: f32 = 6.0;

/// The blobs of a band, by item.
pub(super) type Fields<'a> = FxHashMap<u32, Blobs<'a>>;

pub(super) struct Visibility<'a> {
    scene: &'a PreparedSolids,
    pub primitives: &'a [BinnedPrimitive],
    pub fields: Fields<'a>,
    /// The frame's pixel at the tile's top left.
    pub corner: [usize; 2],
    /// Whether meshes may do with one sample a pixel.
    uses_centres: bool,
    centres: Centres,
    pub samples: Samples,
    /// The primitives that touch pixels which need all their samples, and those pixels.
    sampled: Vec<(u32, Stencil)>,
    /// The pixels of each primitive that always needs all the samples.
    reaches: Vec<Stencil>,
    /// The item of each primitive that has been seen, with its number in a fragment, and the item and number of each surface.
    seen: Vec<[u32; 2]>,
    surfaces: Vec<[u32; 2]>,
    fragments: Vec<Fragment>,
    /// The fragments of the layer in hand.
    pub batches: Vec<Batch>,
}

impl<'a> Visibility<'a> {
    pub fn new(scene: &'a PreparedSolids, top: usize, uses_centres: bool) -> Self {
        Self {
            scene,
            primitives: &[],
            fields: Fields::default(),
            corner: [0, top],
            uses_centres,
            centres: Centres::new(scene.shaded_sample as usize),
            samples: Samples::new(),
            sampled: Vec::new(),
            reaches: Vec::new(),
            seen: Vec::new(),
            surfaces: Vec::new(),
            fragments: Vec::new(),
            batches: Vec::new(),
        }
    }

    /// The triangle under each fragment of a batch, or 1 for a quadric's cap.
    #[inline(always)]
    pub fn faces(&self, batch: &Batch) -> [u32; LANES] {
        batch.primitives.each(|primitive| self.primitives[primitive as usize / 2].face + primitive % 2)
    }

    /// Finds the nearest layer of the tile that starts at a column. Returns the
    /// pixels that have all their samples.
    pub fn nearest(&mut self, left: usize, primitives: &'a [BinnedPrimitive]) -> Stencil {
        self.primitives = primitives;
        self.corner[0] = left;
        self.batches.clear();
        self.fragments.clear();
        let columns = self.settle();
        let unsettled = self.centres.unsettled;
        self.choose_sampled(&unsettled);
        self.rasterise::<false>(&unsettled);
        for row in 0..BAND_ROWS {
            self.gather_centres(row, columns);
        }
        self.gather_samples(&unsettled);
        self.batch_fragments();
        unsettled
    }

    /// Finds the layer behind the samples that have been peeled, at these pixels.
    pub fn next(&mut self, open: &Stencil) {
        self.batches.clear();
        self.fragments.clear();
        self.rasterise::<true>(open);
        self.gather_samples(open);
        self.batch_fragments();
    }

    /// Draws meshes at one sample a pixel, and marks the pixels that need more. Returns the columns drawn in.
    #[inline(never)]
    fn settle(&mut self) -> u64 {
        let mut columns = 0;
        self.centres.unsettled = Stencil::default();
        self.reaches.clear();
        let mut first = 0;
        for run in self.primitives.chunk_by(|a, b| a.item == b.item) {
            let item = &self.scene.items[run[0].item as usize];
            if item.may_settle && self.uses_centres {
                columns |= self.centres.add(run, first, item, self.corner);
            } else {
                for (primitive, index) in run.iter().zip(first..) {
                    columns |= self.mark(primitive, index);
                }
            }
            first += run.len() as u32;
        }
        columns
    }

    /// Marks the pixels of the primitive with this place in the list, but draws the flat parts of opaque blobs at one
    /// sample. Returns the columns drawn in.
    #[inline(never)]
    fn mark(&mut self, primitive: &BinnedPrimitive, index: u32) -> u64 {
        let window = &primitive.window(self.corner);
        let mut drawn = Stencil::default();
        let item = &self.scene.items[primitive.item as usize];
        let reach = match &item.body {
            ItemShape::Quadric(quadric) => quadric.reach(item, &self.scene.view, window),
            ItemShape::Field(field) => {
                let cells = || Blobs::new(Cells::new(field, &self.scene.view, window.top));
                let depths = self.fields.entry(primitive.item).or_insert_with(cells).trace_tile(window);
                if self.uses_centres && item.is_opaque {
                    drawn = depths.flat.whole_quads();
                    self.centres.add_blobs(depths, &drawn, index, &self.scene.view);
                }
                depths.met
            }
            _ => Stencil::of_outline(&primitive.dots, window),
        };
        self.centres.unsettled |= reach.without(&drawn);
        self.reaches.push(reach);
        drawn.columns()
    }

    fn choose_sampled(&mut self, unsettled: &Stencil) {
        self.sampled.clear();
        let columns = unsettled.columns();
        let mut reaches = self.reaches.iter();
        if columns == 0 {
            return;
        }
        for (primitive, index) in self.primitives.iter().zip(0..) {
            let window = primitive.window(self.corner);
            let pixels = if !(self.scene.items[primitive.item as usize].may_settle && self.uses_centres) {
                reaches.next().copied().unwrap_or_default()
            } else if bits(&window.columns) & columns != 0 {
                Stencil::of_window(&window) & *unsettled
            } else {
                continue;
            };
            if pixels.columns() != 0 {
                self.sampled.push((index, pixels));
            }
        }
    }

    #[inline(always)]
    fn tag(&mut self, surface: [u32; 2], primitive: usize) -> i32 {
        let known = self.surfaces.iter().enumerate().rev().take(16).find(|(_, other)| **other == surface);
        let number = known.map(|(number, _)| number).unwrap_or_else(|| {
            self.surfaces.push(surface);
            self.surfaces.len() - 1
        });
        (number << PRIMITIVE_BITS | primitive) as i32
    }

    /// Finds the nearest primitive at each sample of some pixels.
    #[inline(never)]
    fn rasterise<const PEEL: bool>(&mut self, wanted: &Stencil) {
        let PreparedSolids { items, view, .. } = self.scene;
        wanted.each_pixel(|at| self.samples.pixels[at].nearnesses = [ZERO; 2]);
        self.seen.clear();
        self.surfaces.clear();
        for at in 0..self.sampled.len() {
            let (index, pixels) = self.sampled[at];
            let pixels = pixels & *wanted;
            let primitive = &self.primitives[index as usize];
            let item = &items[primitive.item as usize];
            let window = primitive.window(self.corner);
            let next = self.seen.len();
            if next + 8 >= 1 << PRIMITIVE_BITS || pixels.columns() == 0 {
                continue;
            }
            match item.body {
                ItemShape::Field(_) | ItemShape::Cluster(_) => {
                    // Each sample is a primitive of its own, so that only its depth joins it to others.
                    let tag = self.tag([primitive.item, 0], next);
                    let tags = [[0, 1, 2, 3], [4, 5, 6, 7]].each(|four| i32x4::from_array(four) + tag);
                    self.samples.depths::<PEEL>(&self.fields[&primitive.item].depths, &pixels, view, tags);
                    self.seen.extend([[primitive.item, 2 * index]; 8]);
                }
                ItemShape::Quadric(quadric) => {
                    let tags = [0, 1].each(|face| self.tag([primitive.item, face], next + face as usize));
                    if self.samples.quadric::<PEEL>(quadric, item, view, &window, &pixels, tags) {
                        self.seen.extend([[primitive.item, 2 * index], [primitive.item, 2 * index + 1]]);
                    }
                }
                ItemShape::Mesh(ref mesh) => {
                    let Some(triangle) = Triangle::new(&primitive.dots, &window, item.rank) else { continue };
                    let surface = match item.stroke {
                        Some(_) => 0,
                        None => mesh.surfaces[mesh.geometry.triangles[primitive.face as usize][0] as usize],
                    };
                    let tag = self.tag([primitive.item, surface], next);
                    if self.samples.triangle::<PEEL>(&triangle, &window, &pixels, tag) {
                        self.seen.push([primitive.item, 2 * index]);
                    }
                }
            }
        }
    }

    /// Makes a fragment of each settled pixel of a row, and clears the row for the next tile.
    #[inline(always)]
    fn gather_centres(&mut self, row: usize, columns: u64) {
        let sample = self.scene.shaded_sample as u8;
        let within = offset(sample.into());
        let [left, top] = self.corner;
        let settled = columns & !self.centres.unsettled.0[row];
        for column in quads(columns) {
            let pixel = row * COLUMNS + column;
            let Centre { nearness, primitive, .. } = &mut self.centres.quads[pixel / LANES];
            let nearness = std::mem::take(nearness);
            let lanes = u64::from(nearness.simd_gt(ZERO).to_bitmask()) & settled >> column;
            if lanes == 15 {
                let four = primitive.to_array().each(|index| &self.primitives[index as usize]);
                let item = four[0].item;
                if (four[1].item == item) & (four[2].item == item) & (four[3].item == item) {
                    self.batches.push(Batch {
                        places: [
                            INDEX + ((left + column) as i32 as f32 + within.x),
                            splat((top + row) as i32 as f32 + within.y),
                        ],
                        nearness,
                        primitives: cast(*primitive + *primitive),
                        pixels: [0, 1, 2, 3].each(|lane| pixel as u16 + lane),
                        masks: [u8::MAX; LANES],
                        item,
                        count: LANES,
                        is_quad: true,
                    });
                    continue;
                }
            }
            for lane in ones(lanes) {
                let slot = primitive.as_array()[lane] as u32;
                let item = self.primitives[slot as usize].item;
                let nearness = nearness.as_array()[lane];
                let pixel = (pixel + lane) as u16;
                self.fragments.push(Fragment { item, primitive: 2 * slot, nearness, sample, pixel, mask: u8::MAX });
            }
        }
    }

    /// Gathers the samples of some pixels into fragments. It goes by squares, so that a batch lies close together.
    #[inline(never)]
    fn gather_samples(&mut self, pixels: &Stencil) {
        let fold = self.scene.view.nearness_step(1.0, FOLD);
        let flat = self.scene.view.flat;
        let shaded = self.scene.shaded_sample;
        for at in pixels.by_squares() {
            let Pixel { nearnesses, tags } = &self.samples.pixels[at];
            let mut left = mask_of(nearnesses.each(|nearness| nearness.simd_gt(ZERO)));
            while left != 0 {
                let first = (left.rotate_right(shaded).trailing_zeros() + shaded) as usize % 8;
                let nearness = bytemuck::cast_ref::<_, [f32; 8]>(nearnesses)[first];
                let tag = bytemuck::cast_ref::<_, [i32; 8]>(tags)[first];
                let near = splat(if flat { fold } else { fold * nearness });
                let alike = [0, 1].each(|half| {
                    let differs = tags[half] ^ i32x4::splat(tag);
                    let [same, kin] =
                        [differs, differs >> PRIMITIVE_BITS].each(|bits| cast::<_, Lanes>(bits.simd_eq(i32x4::ZERO)));
                    same | (kin & (nearnesses[half] - nearness).abs().simd_lt(near))
                });
                let mask = left & mask_of(alike);
                let [item, primitive] = self.seen[(tag & ((1 << PRIMITIVE_BITS) - 1)) as usize];
                self.fragments.push(Fragment {
                    item,
                    primitive,
                    nearness,
                    sample: first as u8,
                    pixel: at as u16,
                    mask,
                });
                left &= !mask;
            }
        }
    }

    fn batch_fragments(&mut self) {
        if !self.fragments.is_sorted_by_key(|fragment| fragment.item) {
            self.fragments.sort_by_key(|fragment| fragment.item);
        }
        for run in self.fragments.chunk_by(|a, b| a.item == b.item) {
            self.batches.extend(run.chunks(LANES).map(|four| Batch::of(four, self.corner)));
        }
    }
}
