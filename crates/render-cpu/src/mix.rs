//! Mixes the picture so far, background and all, with another: a dissolve, or with nothing drawn on the other, a fade.

use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::Mix;
use flyby_picture::lanes::splat;
use flyby_picture::{Band, Color};
use glam::Vec4;

use crate::draw::{Draw, PreparedPass, Setup, Stack};

impl Draw for Mix {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let source = self.target.as_ref().map(|name| setup.target(name)).transpose()?;
        let background = Color::from_levels(self.background).linear(1.0);
        Ok(Some(Box::new(PreparedMix { source, background, share: self.share.clamp(0.0, 1.0) })))
    }
}

struct PreparedMix {
    source: Option<Arc<Stack>>,
    background: Vec4,
    share: f32,
}

impl PreparedPass for PreparedMix {
    fn paint(&self, band: &mut Band) {
        let mut other = Band::new(band.width, self.background);
        other.start(band.rows.clone());
        self.source.iter().for_each(|source| source.paint(&mut other));
        for y in other.rows.clone() {
            let mut row = band.flat_span(y, 0..other.stride());
            for index in 0..other.stride() {
                let own = row.levels(index);
                *own = *own * splat(1.0 - self.share) + other.levels(y, index) * splat(self.share);
            }
        }
    }
}
