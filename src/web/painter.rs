//! The renderer, as a worker of the pool sees it.

use std::collections::HashMap;

use flyby_base::asset::AssetId;
use flyby_formats::asset::missing_files;
use flyby_formats::export::gif;
use flyby_passes::{Assets, Passes};
use flyby_picture::lanes::LANES;
use flyby_picture::{BAND_ROWS, Band, Quad};
use flyby_render_cpu::{Beneath, PreparedFrame, Scene};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::{Image, Png, Renderer};

#[wasm_bindgen]
#[derive(Default)]
pub struct Painter {
    renderer: Renderer,
    passes: Option<Passes>,
    /// Files that have arrived for these passes and are not yet decoded.
    files: HashMap<AssetId, Vec<u8>>,
    /// Holding the assets keeps them in the cache for as long as the passes are loaded.
    assets: Assets,
    /// The strips of a frame come one by one, and share the work of preparing it.
    prepared: Option<(Variant, PreparedFrame)>,
    beneath: Beneath,
}

/// What decides a prepared frame, besides its passes.
#[derive(Clone, Copy, PartialEq)]
struct Variant {
    width: usize,
    height: usize,
    sample: Option<u32>,
}

fn milliseconds() -> f64 {
    js_sys::global().unchecked_into::<web_sys::WorkerGlobalScope>().performance().map_or(0.0, |clock| clock.now())
}

#[wasm_bindgen]
impl Painter {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the passes to paint next, and names the assets that must be supplied first.
    pub fn load(&mut self, json: &str) -> Result<Vec<String>, JsError> {
        self.prepared = None;
        let passes = self.passes.insert(Passes::from_json(json)?);
        self.beneath.follow(passes);
        Ok(missing_files(passes, &self.renderer.cache))
    }

    pub fn supply(&mut self, id: &str, bytes: Vec<u8>) {
        self.files.insert(id.into(), bytes);
    }

    /// How many samples make the finished frame. With more than one, `paint` gives only a draft.
    pub fn samples(&self) -> u32 {
        self.passes.as_ref().map_or(1, |passes| passes.samples)
    }

    /// Whether the passes have anything that a graphics card would paint much faster.
    pub fn suits_gpu(&self) -> bool {
        self.passes.as_ref().is_some_and(Passes::suits_gpu)
    }

    fn scene(&mut self, width: usize, height: usize) -> Result<Scene<'_>, JsError> {
        let files = std::mem::take(&mut self.files);
        let passes = self.passes.as_ref().ok_or_else(|| JsError::new("no passes are loaded"))?;
        let scene = self.renderer.scene(passes, width, height, &|id| files.get(id).map(Vec::as_slice))?;
        self.assets.clone_from(&scene.assets);
        Ok(scene)
    }

    /// Gives the frame, and the milliseconds that preparing it has just taken, without any decoding.
    fn prepared(&mut self, variant: Variant) -> Result<(&PreparedFrame, f64), JsError> {
        let (frame, spent) = match self.prepared.take().filter(|(known, _)| *known == variant) {
            Some((_, frame)) => (frame, 0.0),
            None => {
                let scene = self.scene(variant.width, variant.height)?;
                let started = milliseconds();
                (scene.prepare(variant.sample)?, milliseconds() - started)
            }
        };
        Ok((&self.prepared.insert((variant, frame)).1, spent))
    }

    /// Paints the rows from `top`, a multiple of 8, up to `bottom` into `out`. Returns the milliseconds that the
    /// pixels took, without any decoding.
    pub fn paint(
        &mut self,
        width: usize,
        height: usize,
        top: usize,
        bottom: usize,
        out: &Uint8Array,
    ) -> Result<f64, JsError> {
        let mut rows = vec![0; BAND_ROWS * width * 4];
        let mut take = |band: &Band| {
            let offset = (band.rows.start - top) * width * 4;
            let bytes = band.rows.len() * width * 4;
            band.encode(&mut rows);
            out.subarray(offset as u32, (offset + bytes) as u32).copy_from(&rows[..bytes]);
        };
        if self.beneath.serves(width, height) {
            let mut beneath = std::mem::take(&mut self.beneath);
            if !beneath.is_prepared(width, height) {
                beneath.prepare(&self.scene(width, height)?)?;
            }
            let started = milliseconds();
            beneath.paint(top..bottom, &mut take);
            self.beneath = beneath;
            return Ok(milliseconds() - started);
        }
        let (frame, preparing) = self.prepared(Variant { width, height, sample: None })?;
        let started = milliseconds();
        frame.paint(top..bottom, &mut take);
        Ok(preparing + milliseconds() - started)
    }

    /// Adds one sample of those rows to `sums`, which has 64 bytes for each four pixels of a row, and writes the mean
    /// so far to `out`.
    #[expect(clippy::too_many_arguments, reason = "a record would be copied across the boundary")]
    pub fn add(
        &mut self,
        width: usize,
        height: usize,
        top: usize,
        bottom: usize,
        sample: u32,
        sums: &Uint8Array,
        out: &Uint8Array,
    ) -> Result<(), JsError> {
        let (frame, _) = self.prepared(Variant { width, height, sample: Some(sample) })?;
        let mut quads = vec![Quad::CLEAR; width.div_ceil(LANES) * (bottom - top)];
        let mut rgba = vec![0; out.length() as usize];
        sums.copy_to(bytemuck::cast_slice_mut(&mut quads));
        frame.accumulate(top..bottom, &mut quads, Some(&mut rgba));
        sums.copy_from(bytemuck::cast_slice(&quads));
        out.copy_from(&rgba);
        Ok(())
    }

    /// The whole frame as a PNG file: of these pixels, or else rendered now. It never passes through a canvas, which a
    /// browser may add noise to.
    pub fn png(
        &mut self,
        width: usize,
        height: usize,
        deep: bool,
        alpha: Option<bool>,
        painted: Option<Vec<u8>>,
    ) -> Result<Vec<u8>, JsError> {
        Ok(Png { deep, alpha }.encode(&self.scene(width, height)?, painted)?)
    }
}

#[wasm_bindgen]
pub fn i420(png: &[u8]) -> Result<Vec<u8>, JsError> {
    Ok(Image::from_png(png)?.into_i420())
}

#[wasm_bindgen]
pub fn gif_piece(png: &[u8], delay: u16, is_first: bool, is_last: bool) -> Result<Vec<u8>, JsError> {
    let image = Image::from_png(png)?.flattened();
    let (width, height) = image.size();
    Ok(gif::piece(width as u16, height as u16, image.rgba().as_chunks().0, delay, [is_first, is_last])?)
}

#[wasm_bindgen]
pub fn contact_sheet(pngs: Vec<Uint8Array>) -> Result<Vec<u8>, JsError> {
    let tiles = pngs.iter().map(|png| Image::from_png(&png.to_vec())).collect::<Result<_, _>>()?;
    Ok(Image::contact_sheet(tiles)?.to_png())
}
