//! The renderer, as a worker of the pool sees it.

use std::collections::HashMap;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::asset::AssetId;
use crate::picture::BAND_ROWS;
use crate::render::{Passes, Scene};
use crate::{Image, Renderer};

/// Rows go out to JavaScript this many at a time, while they are still in cache.
const ROWS_AT_A_TIME: usize = 8 * BAND_ROWS;

#[wasm_bindgen]
#[derive(Default)]
pub struct Painter {
    renderer: Renderer,
    passes: Option<Passes>,
    /// Files that have arrived for these passes and are not yet decoded.
    files: HashMap<AssetId, Vec<u8>>,
    rows: Vec<u8>,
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
    pub fn load(&mut self, passes: &str) -> Result<Vec<String>, JsError> {
        let passes = self.passes.insert(serde_json::from_str(passes)?);
        Ok(self.renderer.missing(passes).iter().map(|need| need.id.to_string()).collect())
    }

    pub fn supply(&mut self, id: &str, bytes: Vec<u8>) {
        self.files.insert(id.into(), bytes);
    }

    fn scene(&mut self, width: usize, height: usize) -> Result<(Scene, &Passes), JsError> {
        let files = std::mem::take(&mut self.files);
        let passes = self.passes.as_ref().ok_or_else(|| JsError::new("no passes are loaded"))?;
        let scene = self.renderer.prepare(passes, width, height, |need| files.get(&need.id).map(Vec::as_slice))?;
        Ok((scene, passes))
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
        let (scene, _) = self.scene(width, height)?;
        let started = milliseconds();
        for first in (top..bottom).step_by(ROWS_AT_A_TIME) {
            let rows = first..bottom.min(first + ROWS_AT_A_TIME);
            let bytes = rows.len() * width * 4;
            self.rows.resize(self.rows.len().max(bytes), 0);
            scene.render(rows, &mut self.rows[..bytes]);
            let offset = ((first - top) * width * 4) as u32;
            out.subarray(offset, offset + bytes as u32).copy_from(&self.rows[..bytes]);
        }
        Ok(milliseconds() - started)
    }

    /// The whole frame as a PNG file. It never passes through a canvas, which a browser may add noise to.
    pub fn png(&mut self, width: usize, height: usize) -> Result<Vec<u8>, JsError> {
        let (scene, passes) = self.scene(width, height)?;
        Ok(Image::of(&scene, passes).to_png())
    }
}
