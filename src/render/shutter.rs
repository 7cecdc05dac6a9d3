//! Motion blur: each sample of a frame paints a different moment of the time that the shutter is open.

use serde::{Deserialize, Serialize};

use super::Sample;
use super::pass::Draw;
use super::scene::{Painter, Setup};
use crate::source::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shutter {
    /// The targets that hold the moments, in order of time.
    pub moments: Vec<String>,
}

impl Shutter {
    /// A draft has the first.
    pub(super) fn moment(&self, sample: Option<Sample>) -> Option<&str> {
        let index = sample.map_or(0, |it| it.rank(1) as usize * self.moments.len() / it.count as usize);
        self.moments.get(index).map(String::as_str)
    }
}

impl Draw for Shutter {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn Painter>>> {
        self.moment(setup.sample).map(|name| Ok(Box::new(setup.target(name)?) as _)).transpose()
    }
}
