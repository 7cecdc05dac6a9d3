//! Tells of what is drawn but cannot be seen.

use flyby_base::{Error, Span};
use flyby_passes::Lens;

use crate::Stage;

impl Stage<'_, '_> {
    pub fn warn(&mut self, message: String, span: &Span) {
        if !self.frame.warnings.iter().any(|warning| warning.message() == message) && self.frame.warnings.len() < 20 {
            self.frame.warnings.push(Error::new(message).at(span));
        }
    }

    /// Warns if a layer's first solid, of about this radius, is a speck for want of a camera.
    pub fn warn_if_lost(&mut self, radius: f64, span: &Span) {
        self.warn_if_buried(radius, span);
        let radius = radius * self.pose().matrix3.x_axis.length();
        if self.camera.lens == Lens::Flat && self.drawn.is_empty() && radius > 0.0 && radius < 8.0 {
            let message = "this solid is a speck in a layer 1080 units high; add a camera, such as orbit distance 6, or a scale. Draw a model or a molecule with fit";
            self.warn(message.into(), span);
        }
    }

    /// Warns if something of about this radius lies wholly inside the body at the origin of a view of space.
    pub fn warn_if_buried(&mut self, radius: f64, span: &Span) {
        let Some(body) = self.camera.viewing.as_ref().map(|viewing| viewing.view.subject()) else { return };
        let placing = self.pen.world_from_object;
        let km = radius * placing.matrix3.x_axis.length();
        if km > 0.0 && placing.translation.length() + km < 0.5 * body.radius() && self.layer.has_space() {
            let message = format!(
                "this layer counts in km from the centre of {}, so this is hidden inside it; to lay it over the picture, put the line \"layer\" before it",
                body.title()
            );
            self.warn(message, span);
        }
    }
}
