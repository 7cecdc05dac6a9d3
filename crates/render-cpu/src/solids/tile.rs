//! Blinn's third pass: renders a band, a tile at a time.

use std::ops::Range;

use bytemuck::cast;
use flyby_base::limits;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, splat};
use flyby_picture::{Band, Quad, Veils};
use rustc_hash::FxHashMap;
use wide::i32x4;

use super::PreparedSolids;
use super::bins::{BinnedPrimitive, span};
use super::blobs::{Cells, Depths, SIDE};
use super::layers::Layers;
use super::samples::{COLUMNS, PIXELS, Pixel, Samples, Window};
use super::shade::Shader;
use super::tessellate::ItemShape;
use super::veiling::Veiling;

/// A sample's tag is its surface's number in the tile, above this many bits for its primitive's.
const PRIMITIVE_BITS: u32 = 20;
/// Samples of one surface that are farther apart than this many pixel widths are of two folds of it.
const FOLD: f32 = 6.0;

/// What one surface covers of one pixel.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub item: u32,
    pub face: u32,
    /// Of the sample at which it is shaded.
    pub nearness: f32,
    pub sample: u8,
    pub pixel: u16,
    /// A bit for each sample.
    pub mask: u8,
}

/// The blobs of a band, by item.
pub(super) type Fields<'a> = FxHashMap<u32, Cells<'a>>;

struct Tile<'a> {
    scene: &'a PreparedSolids,
    fields: Fields<'a>,
    /// The depths of the tile's blobs, by item and cell, since peeling needs them again.
    traced: Vec<(u32, usize, Depths)>,
    samples: Samples,
    /// The item and face of each primitive that has been seen, and the item and number of each surface.
    seen: Vec<[u32; 2]>,
    surfaces: Vec<[u32; 2]>,
    fragments: Vec<Fragment>,
    shader: Shader,
    colors: Vec<Lanes>,
    layers: Layers,
    /// Only if the band has a depth order that other passes share.
    veiling: Option<Veiling>,
}

pub(super) fn paint(scene: &PreparedSolids, band: &mut Band) {
    let primitives = scene.bins.in_band(&scene.items, band.rows.start);
    if primitives.is_empty() {
        return;
    }
    let mut tiles = vec![Vec::new(); band.width.div_ceil(COLUMNS)];
    for primitive in &primitives {
        let columns = span(primitive.dots.each(|dot| dot.x), band.width as i32);
        tiles[columns.start / COLUMNS..columns.end.div_ceil(COLUMNS)].iter_mut().for_each(|list| list.push(primitive));
    }
    let samples = Samples::new(band.rows.start);
    let colors = vec![ZERO; PIXELS];
    let (seen, surfaces, fragments, shader, layers) = Default::default();
    let fields = primitives.iter().filter_map(|primitive| match &scene.items[primitive.item as usize].body {
        ItemShape::Field(field) => Some((primitive.item, Cells::new(field, &scene.view, band.rows.start))),
        _ => None,
    });
    let mut tile = Tile {
        scene,
        fields: fields.collect(),
        traced: Vec::new(),
        samples,
        seen,
        surfaces,
        fragments,
        shader,
        colors,
        layers,
        veiling: band.veils.take_if(|_| !scene.view.flat).map(|veils: Veils| Veiling::new(veils, scene)),
    };
    for (index, primitives) in tiles.iter().enumerate().filter(|(_, list)| !list.is_empty()) {
        tile.samples.left = index * COLUMNS;
        let Some(columns) = tile.render(primitives) else { continue };
        for (y, start) in band.rows.clone().zip((0..).step_by(COLUMNS)) {
            let quads = band.span(y, tile.samples.left + columns.start..tile.samples.left + columns.end).1;
            for (quad, index) in quads.iter_mut().zip((start + columns.start) / LANES..) {
                let pixels = std::mem::take(&mut tile.colors.as_chunks_mut().0[index]);
                tile.layers.paint(index * LANES, Quad::from_pixels(pixels), quad);
            }
        }
        if let Some(veiling) = &mut tile.veiling {
            veiling.keep(tile.samples.left, band.rows.clone(), columns);
        }
    }
    if let Some(veiling) = tile.veiling {
        band.veils = Some(veiling.veils);
    }
}

/// For each half of a pixel's samples, the lanes that `mask` has.
#[inline(always)]
pub(super) fn lanes_of(mask: u8) -> [Lanes; 2] {
    let bits = [[1, 2, 4, 8], [16, 32, 64, 128]].each(i32x4::from_array);
    bits.each(|bits| cast((i32x4::splat(mask.into()) & bits).simd_eq(bits)))
}

#[inline(always)]
pub(super) fn mask_of([low, high]: [Lanes; 2]) -> u8 {
    (low.to_bitmask() | high.to_bitmask() << 4) as u8
}

impl Tile<'_> {
    /// Fills `colors`, and returns the columns that have any.
    fn render(&mut self, primitives: &[&BinnedPrimitive]) -> Option<Range<usize>> {
        self.traced.clear();
        let columns = self.rasterise::<false>(primitives)?;
        self.layers.reset();
        for _ in 0..limits::CLEAR_LAYERS {
            self.resolve(columns.clone());
            self.shader.shade(self.scene, &self.fields, &self.fragments, [self.samples.left, self.samples.top]);
            let more = self.composite();
            if more {
                let open =
                    |(pixel, open): (&Pixel, [Lanes; 2])| [0, 1].each(|half| pixel.nearnesses[half] & open[half]);
                self.samples.peeled.clear();
                self.samples.peeled.extend(self.samples.pixels.iter().zip(self.layers.open_samples()).map(open));
                let last = self.shader.batches.iter().filter(|batch| batch.is_last);
                for fragment in last.flat_map(|batch| &self.fragments[batch.fragments.clone()]) {
                    let peeled = &mut self.samples.peeled[usize::from(fragment.pixel)];
                    *peeled = [0, 1].each(|half| peeled[half] & lanes_of(!fragment.mask)[half]);
                }
            }
            for row in self.samples.pixels.chunks_mut(COLUMNS) {
                row[columns.clone()].iter_mut().for_each(|pixel| pixel.nearnesses = [ZERO; 2]);
            }
            if !more || self.rasterise::<true>(primitives).is_none() {
                return Some(columns);
            }
        }
        self.samples.pixels.fill(Pixel::default());
        Some(columns)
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

    /// Finds the nearest primitive at each sample. Returns the columns in which it may have found one.
    fn rasterise<const PEEL: bool>(&mut self, primitives: &[&BinnedPrimitive]) -> Option<Range<usize>> {
        let PreparedSolids { items, view, .. } = self.scene;
        let left = self.samples.left;
        let top = self.samples.top;
        let size = view.size.as_ivec2();
        let mut first = COLUMNS;
        let mut end = 0;
        self.seen.clear();
        self.surfaces.clear();
        for &&BinnedPrimitive { item: index, face, surface, dots } in primitives {
            let columns = span(dots.each(|dot| dot.x), size.x);
            let rows = span(dots.each(|dot| dot.y), size.y);
            let window = Window {
                columns: columns.start.saturating_sub(left)..(columns.end - left).min(COLUMNS),
                rows: rows.start.saturating_sub(top)..(rows.end - top).min(PIXELS / COLUMNS),
            };
            let item = &items[index as usize];
            let next = self.seen.len();
            if next + 8 >= 1 << PRIMITIVE_BITS {
                break;
            }
            if let ItemShape::Field(_) = item.body {
                if let Some(columns) = self.blobs::<PEEL>(index, &window) {
                    first = first.min(columns.start);
                    end = end.max(columns.end);
                }
                continue;
            }
            if let ItemShape::Quadric(quadric) = item.body {
                let tags = [0, 1].each(|face| self.tag([index, face], next + face as usize));
                if self.samples.quadric::<PEEL>(quadric, item, view, &window, tags) {
                    self.seen.extend([[index, 0], [index, 1]]);
                }
            } else {
                let tag = self.tag([index, surface], next);
                if self.samples.triangle::<PEEL>(dots, &window, item.rank, tag) {
                    self.seen.push([index, face]);
                }
            }
            if self.seen.len() > next {
                first = first.min(window.columns.start);
                end = end.max(window.columns.end);
            }
        }
        (first < end).then_some(first..end)
    }

    /// Offers a field's surface to the samples. Returns the columns in which any took it.
    fn blobs<const PEEL: bool>(&mut self, item: u32, window: &Window) -> Option<Range<usize>> {
        let first = self.samples.left / SIDE;
        let start = self.traced.len();
        if !PEEL {
            let cells = self.fields.get_mut(&item)?;
            let mut depths = [[ZERO; 2]; SIDE * SIDE];
            for cell in window.columns.start / SIDE..window.columns.end.div_ceil(SIDE) {
                if cells.depths(first + cell, &mut depths) {
                    self.traced.push((item, cell, depths));
                }
            }
        }
        // Each sample is a primitive of its own, so that only its depth joins it to others.
        let tag = self.tag([item, 0], self.seen.len());
        let mut taken = None::<Range<usize>>;
        let tags = [[0, 1, 2, 3], [4, 5, 6, 7]].each(|four| i32x4::from_array(four) + tag);
        for (_, cell, depths) in self.traced[if PEEL { 0 } else { start }..].iter().filter(|entry| entry.0 == item) {
            let columns = cell * SIDE..((cell + 1) * SIDE).min(self.scene.view.size.x as usize - self.samples.left);
            if self.samples.depths::<PEEL>(depths, columns.clone(), &self.scene.view, tags) {
                taken = Some(taken.map_or(columns.start, |span| span.start)..columns.end);
            }
        }
        self.seen.extend([[item, 0]; 8].into_iter().filter(|_| taken.is_some()));
        taken
    }

    /// Gathers the samples into fragments, in order of item.
    fn resolve(&mut self, columns: Range<usize>) {
        let fold = self.scene.view.nearness_step(1.0, FOLD);
        let flat = self.scene.view.flat;
        let shaded = self.scene.shaded_sample;
        self.fragments.clear();
        for at in (0..PIXELS).step_by(COLUMNS).flat_map(|row| row + columns.start..row + columns.end) {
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
                let [item, face] = self.seen[(tag & ((1 << PRIMITIVE_BITS) - 1)) as usize];
                self.fragments.push(Fragment { item, face, nearness, sample: first as u8, pixel: at as u16, mask });
                left &= !mask;
            }
        }
        if self.seen.iter().any(|seen| seen[0] != self.seen[0][0]) {
            self.fragments.sort_by_key(|fragment| fragment.item);
        }
    }

    /// Adds the shaded fragments behind the layers so far. Returns whether more may show through them.
    fn composite(&mut self) -> bool {
        let batches = &self.shader.batches;
        let see_through = || batches.iter().filter(|batch| batch.color.alpha.simd_lt(ONE).any());
        if see_through().next().is_some() {
            self.layers.open(see_through().any(|batch| batch.through.is_some()));
            for fragment in &mut self.fragments {
                let look = &self.scene.items[fragment.item as usize].look;
                if look.material.faded > 0.0 {
                    let group = look.material.faded + 2.0 * f32::from(look.material.fade_group);
                    self.layers.hide_faded(fragment, group, look.is_opaque_unfaded());
                }
            }
        }
        for batch in batches {
            let through = batch.through.map(Lanes3::vectors);
            let fragments = self.fragments[batch.fragments.clone()].iter().enumerate();
            for ((lane, fragment), color) in fragments.zip(batch.color.pixels()) {
                let color = self.layers.add(fragment, color, through.map(|through| through[lane]));
                self.colors[usize::from(fragment.pixel)] += match &mut self.veiling {
                    Some(veiling) if fragment.mask != 0 => veiling.seen(&self.samples, fragment, color),
                    _ => color,
                };
            }
        }
        see_through().any(|batch| !batch.is_last)
    }
}
