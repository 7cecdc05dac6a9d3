//! A rendered frame, and the files that it can become.

use flyby_base::{Result, fail, limits};
use flyby_formats::export;
use flyby_render_cpu::Scene;
use glam::Vec4;

/// A rendered frame.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    rgba: Vec<u8>,
    opaque: bool,
}

/// What kind of PNG file to make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Png {
    /// 16 bits a channel instead of 8.
    pub deep: bool,
    /// Whether it has an alpha channel. By default it does unless the background is opaque. Without one, a clear
    /// picture is laid over black.
    pub alpha: Option<bool>,
}

impl Png {
    /// `painted` are the scene's pixels, if they have been rendered: as 8-bit sRGB, or for a deep file as floats of light.
    pub(crate) fn encode(self, scene: &Scene, painted: Option<Vec<u8>>) -> Result<Vec<u8>> {
        let alpha = self.alpha.unwrap_or(!scene.passes.is_opaque());
        if !self.deep {
            let image = Image::of(scene, painted.map_or_else(|| scene.render(), Ok)?);
            return Ok(if alpha { Image { opaque: false, ..image } } else { image.flattened() }.to_png());
        }
        let mut pixels = Vec::with_capacity(scene.width * scene.height);
        let levels = |light: Vec4| match flyby_picture::deep_levels(light) {
            straight if alpha => straight,
            straight @ [.., share] => straight.map(|level| (u32::from(level) * u32::from(share) / 65535) as u16),
        };
        let mut add =
            |row: &mut dyn Iterator<Item = Vec4>| pixels.extend(row.map(|light| levels(light).map(u16::to_be_bytes)));
        match painted {
            Some(floats) => add(&mut floats.chunks_exact(size_of::<Vec4>()).map(bytemuck::pod_read_unaligned)),
            None => scene.each_row(&mut add)?,
        }
        Ok(export::png::encode(scene.width as u32, scene.height as u32, &pixels, alpha))
    }
}

impl Image {
    pub(crate) fn of(scene: &Scene, rgba: Vec<u8>) -> Self {
        Self { width: scene.width as u32, height: scene.height as u32, rgba, opaque: scene.passes.is_opaque() }
    }

    /// Reads a frame back, at 8 bits a channel.
    pub fn from_png(file: &[u8]) -> Result<Self> {
        let image = flyby_formats::image::decode(file, flyby_formats::image::Meaning::Numbers)?;
        Ok(Self {
            width: image.width(),
            height: image.height(),
            opaque: !image.has_alpha(),
            rgba: image.into_rgba8().into_raw(),
        })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    /// Rows from the top, four bytes a pixel: sRGB with straight alpha.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// A PNG file. It has an alpha channel unless the background is opaque.
    pub fn to_png(&self) -> Vec<u8> {
        export::png::encode::<1>(self.width, self.height, bytemuck::cast_slice(&self.rgba), !self.opaque)
    }

    /// The picture laid over black.
    #[must_use]
    pub fn flattened(mut self) -> Self {
        let pixels = if self.opaque { &mut [][..] } else { self.rgba.as_chunks_mut::<4>().0 };
        for [color @ .., alpha] in pixels.iter_mut().filter(|pixel| pixel[3] < 255) {
            let share = f32::from(std::mem::replace(alpha, 255)) / 255.0;
            *color = color.map(|level| (f32::from(level) * share).round() as u8);
        }
        Self { opaque: true, ..self }
    }

    /// The picture over black, for a video encoder: planar YUV 4:2:0, BT.709, limited range, with odd sides made even.
    pub fn into_i420(self) -> Vec<u8> {
        export::video::i420(self.width as usize, self.height as usize, self.flattened().rgba.as_chunks().0)
    }

    /// Pictures of one size in a grid.
    pub fn contact_sheet(tiles: Vec<Self>) -> Result<Self> {
        const GAP: u32 = 8;
        const SHEET_COLOR: [u8; 4] = [40, 43, 52, 255];
        let Some((across, down)) = tiles.first().map(|tile| (tile.width + GAP, tile.height + GAP)) else {
            fail!("a contact sheet needs a frame")
        };
        let count = tiles.len() as u32;
        let columns = (tiles.len() as f64).sqrt().ceil() as u32;
        let width = columns * across + GAP;
        let height = count.div_ceil(columns) * down + GAP;
        if width.max(height) > limits::SIDE {
            fail!(
                "this contact sheet would be {width} by {height} pixels, and the limit is {} a side; use fewer or smaller frames",
                limits::SIDE
            );
        }
        let mut rgba = SHEET_COLOR.repeat((width * height) as usize);
        for (tile, index) in tiles.into_iter().map(Self::flattened).zip(0..) {
            let left = (index % columns * across + GAP) as usize;
            let top = (index / columns * down + GAP) as usize;
            let rows = rgba.chunks_mut(4 * width as usize).skip(top);
            for (row, own) in rows.zip(tile.rgba.chunks(4 * tile.width as usize)) {
                row[4 * left..].iter_mut().zip(own).for_each(|(level, own)| *level = *own);
            }
        }
        Ok(Self { width, height, rgba, opaque: true })
    }
}
