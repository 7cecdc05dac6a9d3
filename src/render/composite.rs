//! Paints an earlier target over this one, as a whole: how a layer fades without its parts showing through each other.

use std::sync::Arc;

use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::pass::Draw;
use super::scene::{Painter, Setup, Stack};
use crate::picture::Band;
use crate::picture::lanes::splat;
use crate::source::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Composite {
    pub target: String,
    pub opacity: f32,
}

impl Draw for Composite {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn Painter>>> {
        let source = setup.target(&self.target)?;
        Ok((self.opacity > 0.0).then(|| Box::new(Prepared { source, opacity: self.opacity.min(1.0) }) as _))
    }
}

struct Prepared {
    source: Arc<Stack>,
    opacity: f32,
}

impl Painter for Prepared {
    fn paint(&self, band: &mut Band) {
        let mut source = Band::new(band.width, Vec4::ZERO);
        source.start(band.rows.clone());
        self.source.paint(&mut source);
        for y in band.rows.clone() {
            for (quad, &top) in band.span(y, 0..source.width).1.iter_mut().zip(source.row(y)) {
                quad.paint(top * splat(self.opacity));
            }
        }
    }
}
