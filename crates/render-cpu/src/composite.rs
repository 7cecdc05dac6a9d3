//! Paints an earlier target over this one, as a whole: how a layer fades without its parts showing through each other.
//!
//! The picture with the target is mixed with the picture without it, in sRGB. For flat things that is a browser's group
//! opacity. Laying the target on as one flat picture would make rings and glows jump as a fade ends, since at full
//! strength they blend as light.

use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::Composite;
use flyby_picture::Band;
use flyby_picture::lanes::{ONE, splat};

use crate::draw::{Draw, PreparedPass, Setup, Stack};

impl Draw for Composite {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let source = setup.target(&self.target)?;
        let matte = self.matte.as_ref().map(|name| setup.target(name)).transpose()?;
        Ok((self.opacity > 0.0).then(|| {
            Box::new(PreparedComposite { source, matte, outside: self.outside, opacity: self.opacity.min(1.0) }) as _
        }))
    }
}

struct PreparedComposite {
    source: Arc<Stack>,
    matte: Option<Arc<Stack>>,
    outside: bool,
    opacity: f32,
}

impl PreparedPass for PreparedComposite {
    fn paint(&self, band: &mut Band) {
        let full = band.painted_over(|copy| self.source.paint(copy));
        let matte = self.matte.as_ref().map(|matte| band.apart(|own| matte.paint(own)));
        for y in full.rows.clone() {
            let mut row = band.flat_span(y, full.touched(y));
            for index in full.touched(y) {
                let share = match &matte {
                    Some(matte) if self.outside => (ONE - matte.row(y)[index].alpha) * self.opacity,
                    Some(matte) => matte.row(y)[index].alpha * self.opacity,
                    None => splat(self.opacity),
                };
                let below = row.levels(index);
                *below = *below * (ONE - share) + full.levels(y, index) * share;
            }
        }
    }
}
