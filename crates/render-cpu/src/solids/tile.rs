//! Blinn's third pass: renders a band, a tile at a time.

use flyby_base::limits;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO};
use flyby_picture::{BAND_ROWS, Band, Quad, Veils};

use super::PreparedSolids;
use super::bins::BinnedPrimitive;
use super::fragment::{Batch, lanes_of};
use super::gouraud::SmoothQuads;
use super::layers::Layers;
use super::shade::Shader;
use super::stencil::{COLUMNS, PIXELS, Stencil, quads};
use super::veiling::Veiling;
use super::visibility::Visibility;

struct Tile<'a> {
    scene: &'a PreparedSolids,
    visibility: Visibility<'a>,
    shader: Shader,
    smooth: SmoothQuads,
    /// The colours of the pixels that are made up of fragments one by one, and which those are.
    colors: Vec<Lanes>,
    colored: Stencil,
    layers: Layers,
    /// Only if the band has a depth order that other passes share.
    veiling: Option<Veiling>,
}

pub(super) fn paint(scene: &PreparedSolids, band: &mut Band) {
    let lists = scene.bins.in_tiles(&scene.items, band.rows.start);
    if lists.is_empty() {
        return;
    }
    let veiling = band.veils.take_if(|_| !scene.view.flat).map(|veils: Veils| Veiling::new(veils, scene));
    let mut tile = Tile {
        scene,
        visibility: Visibility::new(scene, band.rows.start, veiling.is_none()),
        shader: Shader::default(),
        smooth: SmoothQuads::default(),
        colors: vec![ZERO; PIXELS],
        colored: Stencil::default(),
        layers: Layers::default(),
        veiling,
    };
    for (index, list) in lists.iter().enumerate().filter(|(_, list)| !list.is_empty()) {
        tile.render(index * COLUMNS, list, band);
    }
    if let Some(veiling) = tile.veiling {
        band.veils = Some(veiling.veils);
    }
}

impl<'a> Tile<'a> {
    fn render(&mut self, left: usize, list: &'a [BinnedPrimitive], band: &mut Band) {
        let mut open = self.visibility.nearest(left, list);
        if self.scene.has_lit_vertices {
            self.smooth.take(&mut self.visibility);
        }
        self.layers.reset();
        self.colored = Stencil::default();
        for _ in 0..limits::CLEAR_LAYERS {
            if self.visibility.batches.is_empty() {
                break;
            }
            self.shader.shade(self.scene, &self.visibility);
            self.paint_quads(band);
            if !self.composite() {
                break;
            }
            open = self.peel(&open);
            self.visibility.next(&open);
        }
        self.paint_pixels(band);
        self.smooth.paint(self.visibility.corner, band);
    }

    /// Whole quads come first among the batches, row by row, and go straight to the band.
    fn paint_quads(&self, band: &mut Band) {
        let [left, top] = self.visibility.corner;
        let batches = &self.visibility.batches;
        let quads = &batches[..batches.partition_point(|batch| batch.is_quad)];
        let column = |batch: &Batch| left + usize::from(batch.pixels[0]) % COLUMNS;
        let row = |batch: &Batch| top + usize::from(batch.pixels[0]) / COLUMNS;
        let mut shaded = self.shader.shaded.iter();
        for run in quads.chunk_by(|a, b| row(a) == row(b)) {
            let (first, span) = band.span(row(&run[0]), column(&run[0])..column(&run[run.len() - 1]) + LANES);
            for (batch, shaded) in run.iter().zip(&mut shaded) {
                span[(column(batch) - first) / LANES].paint(shaded.color);
            }
        }
    }

    fn paint_pixels(&mut self, band: &mut Band) {
        let [left, top] = self.visibility.corner;
        for (row, word) in self.colored.0.into_iter().enumerate().filter(|(_, word)| *word != 0) {
            let columns = word.trailing_zeros() as usize..COLUMNS - word.leading_zeros() as usize;
            let (first, span) = band.span(top + row, left + columns.start..left + columns.end);
            for column in quads(word) {
                let at = row * COLUMNS + column;
                let pixels = std::mem::take(&mut self.colors.as_chunks_mut().0[at / LANES]);
                self.layers.paint(at, Quad::from_pixels(pixels), &mut span[(left + column - first) / LANES]);
                if let Some(veiling) = &mut self.veiling {
                    veiling.keep(at, [left + column, top + row]);
                }
            }
        }
    }

    /// Adds the other shaded fragments behind the layers so far. Returns whether more may show through them.
    fn composite(&mut self) -> bool {
        let Visibility { batches, samples, corner, .. } = &mut self.visibility;
        let first = batches.partition_point(|batch| batch.is_quad);
        let shaded = &self.shader.shaded[first..];
        let see_through = || shaded.iter().filter(|shaded| shaded.color.alpha.simd_lt(ONE).any());
        let is_see_through = see_through().next().is_some();
        if is_see_through {
            self.layers.open(see_through().any(|shaded| shaded.through.is_some()));
        }
        for (batch, shaded) in batches[first..].iter_mut().zip(shaded) {
            let look = &self.scene.items[batch.item as usize].look;
            let through = shaded.through.map(Lanes3::vectors);
            for (lane, color) in shaded.color.pixels().into_iter().enumerate().take(batch.count) {
                let at = usize::from(batch.pixels[lane]);
                let mask = &mut batch.masks[lane];
                if is_see_through && look.material.faded > 0.0 {
                    let group = look.material.faded + 2.0 * f32::from(look.material.fade_group);
                    self.layers.hide_faded(at, mask, group, look.is_opaque_unfaded());
                }
                let color = self.layers.add(at, *mask, color, through.map(|through| through[lane]));
                self.colored.insert(at);
                self.colors[at] += match &mut self.veiling {
                    Some(veiling) if *mask != 0 => veiling.seen(samples, *corner, batch, lane, color),
                    _ => color,
                };
            }
        }
        see_through().any(|shaded| !shaded.is_last)
    }

    /// Notes how deep each sample has got. Returns those of these pixels in which more may show.
    fn peel(&mut self, pixels: &Stencil) -> Stencil {
        let Visibility { batches, samples, .. } = &mut self.visibility;
        samples.peeled.resize(PIXELS, [ZERO; 2]);
        pixels.each_pixel(|at| {
            let open = self.layers.open_samples(at);
            samples.peeled[at] = [0, 1].each(|half| samples.pixels[at].nearnesses[half] & open[half]);
        });
        for (batch, _) in batches.iter().zip(&self.shader.shaded).filter(|(_, shaded)| shaded.is_last) {
            for (pixel, mask) in batch.pixels.into_iter().zip(batch.masks) {
                let peeled = &mut samples.peeled[usize::from(pixel)];
                *peeled = [0, 1].each(|half| peeled[half] & lanes_of(!mask)[half]);
            }
        }
        let mut open = Stencil([0; BAND_ROWS]);
        pixels.each_pixel(|at| {
            let [low, high] = samples.peeled[at];
            if (low | high).simd_gt(ZERO).any() {
                open.insert(at);
            }
        });
        open
    }
}
