//! Motion blur: each sample of a frame paints a different moment of the time that the shutter is open.

use flyby_base::Result;
use flyby_passes::Shutter;

use super::Sample;
use crate::draw::{Draw, PreparedPass, Setup};

/// A draft has the first.
pub fn moment(shutter: &Shutter, sample: Option<Sample>) -> Option<&str> {
    let index = sample.map_or(0, |sample| sample.rank(1) as usize * shutter.moments.len() / sample.count as usize);
    shutter.moments.get(index).map(String::as_str)
}

impl Draw for Shutter {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        moment(self, setup.sample).map(|name| Ok(Box::new(setup.target(name)?) as _)).transpose()
    }
}
