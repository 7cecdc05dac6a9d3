//! Paints an earlier target over this one, as a whole: how a layer fades without its parts showing through each other.

use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::Composite;
use flyby_picture::Band;
use flyby_picture::lanes::{ONE, splat};

use crate::draw::{Draw, Painter, Setup, Stack};

impl Draw for Composite {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn Painter>>> {
        let (source, matte) =
            (setup.target(&self.target)?, self.matte.as_ref().map(|name| setup.target(name)).transpose()?);
        Ok((self.opacity > 0.0)
            .then(|| Box::new(Prepared { source, matte, outside: self.outside, opacity: self.opacity.min(1.0) }) as _))
    }
}

struct Prepared {
    source: Arc<Stack>,
    matte: Option<Arc<Stack>>,
    outside: bool,
    opacity: f32,
}

impl Painter for Prepared {
    fn paint(&self, band: &mut Band) {
        let (source, matte) =
            (band.apart(|own| self.source.paint(own)), self.matte.as_ref().map(|it| band.apart(|own| it.paint(own))));
        band.lay(&source, |y, index| match &matte {
            Some(matte) if self.outside => (ONE - matte.row(y)[index].alpha) * self.opacity,
            Some(matte) => matte.row(y)[index].alpha * self.opacity,
            None => splat(self.opacity),
        });
    }
}
