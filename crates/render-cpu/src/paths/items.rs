//! What marks become for one size of picture, and how a band is painted with them.

use std::ops::Range;

use flyby_art::{Blend, MaskKind};
use flyby_picture::lanes::{LANES, Lanes, Lanes3, ONE, ZERO, splat};
use flyby_picture::{BAND_ROWS, Band, Quad};
use glam::{UVec2, Vec2, Vec3, Vec4};
use vello_common::strip_generator::StripStorage;

use super::blend::blended;
use super::brush::PreparedBrush;
use super::coverage::{Coverage, Run, cover_of};
use super::shader::Shader;

/// A list of more items than this notes which of them each band has.
const MOST_SEARCHED: usize = 16;

/// A box of rows, and of quads along them.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub left: usize,
    pub right: usize,
    pub top: usize,
    pub bottom: usize,
}

impl Bounds {
    pub const EMPTY: Self = Self { left: usize::MAX, right: 0, top: usize::MAX, bottom: 0 };

    pub fn of_size(size: UVec2) -> Self {
        Self { left: 0, right: (size.x as usize).div_ceil(LANES), top: 0, bottom: size.y as usize }
    }

    /// The box around two corners, in pixels.
    pub fn around(min: Vec2, max: Vec2) -> Self {
        let right = ((max.x + 1.0) as usize).div_ceil(LANES);
        Self { left: min.x as usize / LANES, right, top: min.y as usize, bottom: (max.y + 1.0) as usize }
    }

    pub fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            right: self.right.max(other.right),
            top: self.top.min(other.top),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            right: self.right.min(other.right),
            top: self.top.max(other.top),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn bands(self) -> Range<usize> {
        if self.is_empty() { 0..0 } else { self.top / BAND_ROWS..self.bottom.div_ceil(BAND_ROWS) }
    }

    pub fn quads(self) -> usize {
        self.right.saturating_sub(self.left) * self.bottom.saturating_sub(self.top)
    }
}

pub(super) enum Item {
    /// The colour is premultiplied.
    Plain(Coverage, Vec4),
    Shaded(Coverage, Box<Shader>),
    Eraser(Coverage),
    Brush(Box<PreparedBrush>),
    Layer(Box<Layer>),
}

/// Items that are painted apart, and then laid on as one.
pub(super) struct Layer {
    pub items: Items,
    pub masks: Vec<(MaskKind, Items)>,
    pub opacity: f32,
    pub blend: Blend,
}

pub(super) struct Items {
    all: Vec<Item>,
    pub bounds: Bounds,
    /// The indices of those in each band of the bounds, if there are many.
    by_band: Vec<Vec<u32>>,
}

/// Memory that the items of one band use in turn.
#[derive(Default)]
pub(super) struct Scratch {
    bands: Vec<Band>,
    cover: Vec<Lanes>,
}

impl Item {
    fn bounds(&self) -> Bounds {
        match self {
            Self::Plain(coverage, _) | Self::Shaded(coverage, _) | Self::Eraser(coverage) => coverage.bounds,
            Self::Brush(brush) => brush.bounds,
            Self::Layer(layer) => layer.bounds(),
        }
    }

    /// Multiplies its opacity, and returns whether it can.
    pub fn fade(&mut self, share: f32) -> bool {
        match self {
            Self::Plain(_, color) => *color *= share,
            Self::Shaded(_, shader) => shader.opacity *= share,
            Self::Brush(brush) => brush.color = brush.color * splat(share),
            Self::Layer(layer) if layer.blend == Blend::Normal => layer.opacity *= share,
            Self::Layer(_) | Self::Eraser(_) => return false,
        }
        true
    }

    /// Whether it does more to what lies beneath it than cover it.
    pub fn needs_isolation(&self) -> bool {
        matches!(self, Self::Eraser(_)) || matches!(self, Self::Layer(layer) if layer.blend != Blend::Normal)
    }

    fn paint(&self, strips: &StripStorage, band: &mut Band, scratch: &mut Scratch) {
        match self {
            Self::Plain(coverage, color) => paint_plain(coverage, *color, strips, band),
            Self::Shaded(coverage, shader) => {
                paint_each(coverage, strips, band, &|below, cover, index, y| below.paint(shader.at(index, y) * cover));
            }
            Self::Eraser(coverage) => {
                paint_each(coverage, strips, band, &|below, cover, _, _| *below = *below * (ONE - cover));
            }
            Self::Brush(brush) => {
                scratch.cover.resize(band.stride() * BAND_ROWS, ZERO);
                brush.paint(&mut scratch.cover, band);
            }
            Self::Layer(layer) => layer.paint(strips, band, scratch),
        }
    }
}

fn paint_plain(coverage: &Coverage, color: Vec4, strips: &StripStorage, band: &mut Band) {
    let levels = Quad::from(color);
    coverage.each_run(strips, band.rows.clone(), band.stride(), |y, run| match run {
        Run::Full(quads) if color.w >= 1.0 => band.flat_span(y, quads.clone()).fill(quads, levels),
        Run::Full(quads) => {
            let mut span = band.flat_span(y, quads.clone());
            quads.for_each(|index| span.paint(index, levels));
        }
        Run::Partial(quads, tiles, row) => {
            let mut span = band.flat_span(y, quads.clone());
            for (index, tile) in quads.zip(tiles) {
                if let Some(cover) = cover_of(tile, row) {
                    span.paint(index, levels * cover);
                }
            }
        }
    });
}

/// `paint` gets each covered quad, its cover, its place in its row, and that row.
fn paint_each(
    coverage: &Coverage,
    strips: &StripStorage,
    band: &mut Band,
    paint: &dyn Fn(&mut Quad, Lanes, usize, usize),
) {
    coverage.each_run(strips, band.rows.clone(), band.stride(), |y, run| match run {
        Run::Full(quads) => {
            let mut span = band.flat_span(y, quads.clone());
            quads.for_each(|index| paint(span.levels(index), ONE, index, y));
        }
        Run::Partial(quads, tiles, row) => {
            let mut span = band.flat_span(y, quads.clone());
            for (index, tile) in quads.zip(tiles) {
                if let Some(cover) = cover_of(tile, row) {
                    paint(span.levels(index), cover, index, y);
                }
            }
        }
    });
}

impl Items {
    pub fn new(all: Vec<Item>) -> Self {
        let bounds = all.iter().map(Item::bounds).filter(|own| !own.is_empty()).fold(Bounds::EMPTY, Bounds::union);
        let bands = bounds.bands();
        let mut by_band = Vec::new();
        if all.len() > MOST_SEARCHED {
            by_band.resize(bands.len(), Vec::new());
            for (item, index) in all.iter().zip(0..) {
                item.bounds().bands().for_each(|band| by_band[band - bands.start].push(index));
            }
        }
        Self { all, bounds, by_band }
    }

    pub fn needs_isolation(&self) -> bool {
        self.all.iter().any(Item::needs_isolation)
    }

    pub fn bytes(&self) -> usize {
        let own = |item: &Item| match item {
            Item::Shaded(_, shader) => shader.bytes(),
            Item::Brush(brush) => brush.bytes(),
            Item::Layer(layer) => layer.masks.iter().map(|mask| mask.1.bytes()).sum::<usize>() + layer.items.bytes(),
            Item::Plain(..) | Item::Eraser(_) => 0,
        };
        self.all.iter().map(|item| size_of::<Item>() + own(item)).sum()
    }

    pub fn paint(&self, strips: &StripStorage, band: &mut Band, scratch: &mut Scratch) {
        let own_band = band.rows.start / BAND_ROWS;
        let bands = self.bounds.bands();
        if !bands.contains(&own_band) {
            return;
        }
        match self.by_band.get(own_band - bands.start) {
            Some(listed) => listed.iter().for_each(|&index| self.all[index as usize].paint(strips, band, scratch)),
            None => {
                let present = self.all.iter().filter(|item| item.bounds().bands().contains(&own_band));
                present.for_each(|item| item.paint(strips, band, scratch));
            }
        }
    }

    /// Paints them on a clear band, which should go back to the scratch when it has been read.
    fn paint_apart(&self, strips: &StripStorage, like: &Band, scratch: &mut Scratch) -> Band {
        let mut own = scratch.bands.pop().unwrap_or_else(|| Band::new(like.width, Vec4::ZERO));
        own.start(like.rows.clone());
        self.paint(strips, &mut own, scratch);
        own
    }
}

impl Layer {
    pub fn plain(items: Vec<Item>) -> Self {
        Self { items: Items::new(items), masks: Vec::new(), opacity: 1.0, blend: Blend::Normal }
    }

    pub fn bounds(&self) -> Bounds {
        self.masks.iter().fold(self.items.bounds, |bounds, (_, mask)| bounds.intersection(mask.bounds))
    }

    fn paint(&self, strips: &StripStorage, band: &mut Band, scratch: &mut Scratch) {
        let own = self.items.paint_apart(strips, band, scratch);
        let masks: Vec<Band> = self.masks.iter().map(|(_, mask)| mask.paint_apart(strips, band, scratch)).collect();
        for y in own.rows.clone() {
            let mut span = band.flat_span(y, own.touched(y));
            let row = own.row(y);
            for index in own.touched(y).filter(|&index| row[index].alpha.simd_gt(ZERO).any()) {
                let shown = self.masks.iter().zip(&masks).map(|((kind, _), mask)| strength(*kind, mask.row(y)[index]));
                let top = row[index] * shown.fold(splat(self.opacity), |all, own| all * own);
                let below = span.levels(index);
                match self.blend {
                    Blend::Normal => below.paint(top),
                    mode => *below = blended(mode, *below, top),
                }
            }
        }
        scratch.bands.push(own);
        scratch.bands.extend(masks);
    }
}

/// How much a mask of these levels lets through.
#[inline(always)]
fn strength(kind: MaskKind, levels: Quad) -> Lanes {
    let luminance = |color: Quad| color.rgb.dot(Lanes3::from(Vec3::new(0.2125, 0.7154, 0.0721)));
    match kind {
        MaskKind::Alpha => levels.alpha,
        MaskKind::Luminance => luminance(levels),
        MaskKind::LinearLuminance => luminance(levels.to_light()),
    }
}
