//! Starts and ends a run of passes that hide each other by depth, and not by the order in which they are painted.

use serde::{Deserialize, Serialize};

use super::pass::Draw;
use super::scene::{Painter, Setup};
use crate::picture::{Band, Veils};
use crate::source::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Order {
    pub by_depth: bool,
}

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
