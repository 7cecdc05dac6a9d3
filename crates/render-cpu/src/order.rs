//! Starts and ends a run of passes that hide each other by depth, and not by the order in which they are painted.

use flyby_base::Result;
use flyby_passes::DepthRun;
use flyby_picture::{Band, Veils};

use crate::draw::{Draw, PreparedPass, Setup};

impl Draw for DepthRun {
    fn prepare(&self, _: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        Ok(Some(Box::new(self.clone())))
    }
}

impl PreparedPass for DepthRun {
    fn paint(&self, band: &mut Band) {
        band.veils = self.by_depth.then(|| Veils::new(band.width, band.rows.start));
    }
}
