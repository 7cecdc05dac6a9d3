//! Where marks land in a picture, and what is changed about them on the way.

use flyby_art::Part;
use glam::{DAffine2, DMat3, DVec2, DVec3, Vec3Swizzles, Vec4};
use kurbo::Rect;
use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub(super) struct View<'a> {
    pub pixel_from_art: DMat3,
    pub pen: Vec4,
    /// It replaces every colour.
    pub recolor: Option<Vec4>,
    pub parts: &'a [Part],
}

impl View<'_> {
    pub fn new(pixel_from_art: DMat3) -> Self {
        Self { pixel_from_art, pen: Vec4::W, recolor: None, parts: &[] }
    }

    /// The view of marks that have another space.
    pub fn within(self, art_from_own: DMat3) -> Self {
        Self { pixel_from_art: self.pixel_from_art * art_from_own, ..self }
    }

    /// The view of masks, tiles and the like, which belong to no part.
    pub fn bare(self) -> Self {
        Self { recolor: None, parts: &[], ..self }
    }
}

/// The affine map that a perspective is near a point, unless that is behind the eye.
pub(super) fn tangent(perspective: &DMat3, point: DVec2) -> Option<DAffine2> {
    let projected = *perspective * point.extend(1.0);
    let place = projected.xy() / projected.z;
    let slope = |axis: DVec3| (axis.xy() - place * axis.z) / projected.z;
    let across = slope(perspective.x_axis);
    let down = slope(perspective.y_axis);
    let map = DAffine2::from_cols(across, down, place - across * point.x - down * point.y);
    (projected.z > 0.0 && map.is_finite()).then_some(map)
}

/// The pixels that one unit along each axis takes.
pub(super) fn scales(map: &DAffine2) -> DVec2 {
    DVec2::new(map.matrix2.x_axis.length(), map.matrix2.y_axis.length())
}

pub(super) fn corners(rect: Rect) -> [DVec2; 4] {
    [(rect.x0, rect.y0), (rect.x1, rect.y0), (rect.x1, rect.y1), (rect.x0, rect.y1)].map(DVec2::from)
}

/// The box around a box that is seen in perspective. It is endless if a part is behind the eye.
pub(super) fn mapped(perspective: &DMat3, rect: Rect) -> Rect {
    let projected = corners(rect).map(|corner| *perspective * corner.extend(1.0));
    if !projected.iter().all(|corner| corner.z > 0.0) {
        return Rect::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::INFINITY, f64::INFINITY);
    }
    let [a, b, c, d] = projected.map(|corner| corner.xy() / corner.z);
    let min = a.min(b).min(c).min(d);
    let max = a.max(b).max(c).max(d);
    Rect::new(min.x, min.y, max.x, max.y)
}

pub(super) fn inverse(perspective: &DMat3) -> Option<DMat3> {
    perspective.determinant().is_normal().then(|| perspective.inverse()).filter(DMat3::is_finite)
}
