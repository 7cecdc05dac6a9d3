//! The path pass: all text, drawings and SVG, blended in sRGB as a browser blends them.
//!
//! The rasteriser of vello_cpu turns each outline into sparse strips of exact coverage, once for a frame. They are
//! painted here, a band at a time and in floating point. Its own painter would need a whole picture of 8-bit
//! premultiplied pixels for each pass, which loses the colour of faint edges, and knows no perspective.

mod blend;
mod brush;
mod build;
mod coverage;
mod filter;
mod items;
mod pattern;
mod shader;
mod view;

use std::sync::Arc;

use build::Builder;
use flyby_art::{Mark, Marks};
use flyby_base::{Budget, Cached, Result};
use flyby_passes::{Lens, Paths};
use flyby_picture::Band;
use glam::{DMat3, DVec2};
use items::{Items, Scratch};
use vello_common::strip_generator::StripStorage;
use view::View;

use crate::draw::{Draw, PreparedPass, Setup};

/// Marks, made ready for one size of picture.
struct PreparedPaths {
    strips: StripStorage,
    items: Items,
}

impl Draw for Paths {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let scale = Lens::Flat.focal(setup.size.y);
        let pixel_from_flat = DMat3::from_scale_angle_translation(DVec2::new(scale, -scale), 0.0, setup.size / 2.0);
        let build = || {
            let mut budget = Budget::of_frame();
            let mut builder = Builder::new(setup, setup.size.as_uvec2(), &mut budget);
            builder.line_test = self.line_test.then_some((self.role, scale));
            builder.finish(&self.marks, View::new(pixel_from_flat))
        };
        // A file may hold far more than a frame's own marks, and it mostly stands still.
        let prepared = match has_stored(&self.marks) {
            true => setup.cache.get_or_build(&(self, setup.size), build)?,
            false => Arc::new(build()?),
        };
        Ok(Some(Box::new(prepared)))
    }
}

fn has_stored(marks: &[Mark]) -> bool {
    marks.iter().any(|mark| match mark {
        Mark::Figure(figure) => matches!(figure.marks, Marks::Stored { .. }),
        Mark::Group(group) => has_stored(&group.marks),
        _ => false,
    })
}

impl PreparedPass for Arc<PreparedPaths> {
    fn paint(&self, band: &mut Band) {
        self.items.paint(&self.strips, band, &mut Scratch::default());
    }

    fn only_covers(&self) -> bool {
        !self.items.needs_isolation()
    }
}

impl Cached for PreparedPaths {
    fn bytes(&self) -> usize {
        self.strips.alphas.len() + size_of_val(&self.strips.strips[..]) + self.items.bytes()
    }
}
