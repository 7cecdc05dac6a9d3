//! Starts and ends a run of passes that hide each other by depth, and not by the order in which they are painted.

use flyby_base::Result;
use flyby_passes::Order;
use flyby_picture::{Band, Veils};

use crate::draw::{Draw, Painter, Setup};

impl Draw for Order {
    fn prepare(&self, _: &Setup) -> Result<Option<Box<dyn Painter>>> {
        Ok(Some(Box::new(self.clone())))
    }
}

impl Painter for Order {
    fn paint(&self, band: &mut Band) {
        band.veils = self.by_depth.then(|| Veils::new(band.width, band.rows.start));
    }
}
