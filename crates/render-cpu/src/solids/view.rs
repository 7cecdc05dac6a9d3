//! The camera, as one sample of a frame sees through it.
//!
//! The scene is scaled to about a unit across, so that 32 bits hold a molecule or a mountain alike. A sample's "nearness" is
//! what the depth buffer holds: above 0, greater when nearer, and linear across a flat face on the screen.

use flyby_base::Ordered;
use flyby_passes::solids::Part;
use flyby_passes::{Lens, Solids};
use flyby_picture::lanes::{Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DMat4, DVec2, DVec3, DVec4};

use super::tessellate::ItemShape;
use crate::draw::Setup;

pub struct CameraSpace {
    pub size: DVec2,
    /// The camera's units for one of the view's.
    pub scale: f64,
    pub flat: bool,
    /// Pixels for one unit, at a depth of one unless the lens is flat.
    pub focal: f64,
    /// The width of a pixel there.
    pub pixel: f32,
    /// The point of the lens that this sample looks through. A flat lens stands this far out along z.
    pub eye: DVec3,
    /// How far the rays lean, to meet all other samples' at the distance of focus.
    pub lean: DVec2,
    /// The transform to pixels and nearness, all multiplied by w.
    pub projection: DMat4,
}

impl CameraSpace {
    /// `None` if there is nothing to see.
    pub(super) fn new(solids: &Solids, bodies: &[(&Part, ItemShape)], setup: &Setup) -> Option<Self> {
        let farthest = |(part, body): &(&Part, ItemShape)| {
            body.bounds().corners(&part.pose).map(DVec3::length).into_iter().fold(0.0, f64::max)
        };
        let mut distances: Vec<f64> = bodies.iter().map(farthest).filter(|distance| distance.is_normal()).collect();
        distances.order_by(f64::total_cmp);
        let farthest = *distances.last()?;
        let scale = distances[distances.len() / 2].max(farthest * 1e-8);

        let flat = solids.lens == Lens::Flat;
        let size = setup.size;
        let focal = solids.lens.focal(size.y) * if flat { scale } else { 1.0 };
        let opening = setup.sample.filter(|_| !flat && solids.focus > 0.0);
        let through =
            opening.map_or(DVec2::ZERO, |opening| opening.on_disc(0, DVec2::new(0.5, 0.0)) * solids.aperture / 2.0);
        let lean = if opening.is_some() { -through / solids.focus } else { DVec2::ZERO };
        let eye = (through / scale).extend(if flat { 1.5 * farthest / scale } else { 0.0 });

        let (nearness, w) = if flat { (DVec4::Z + DVec4::W * eye.z, DVec4::W) } else { (DVec4::W, DVec4::NEG_Z) };
        let x = DVec4::new(1.0, 0.0, lean.x, -eye.x) * focal + w * size.x / 2.0;
        let y = DVec4::new(0.0, 1.0, lean.y, -eye.y) * -focal + w * size.y / 2.0;
        let projection = DMat4::from_cols(x, y, nearness, w).transpose();
        (projection.is_finite() && focal > 0.0).then_some(Self {
            size,
            scale,
            flat,
            focal,
            pixel: 1.0 / focal as f32,
            eye,
            lean,
            projection,
        })
    }

    /// The origin and direction of the ray through a position in pixels. Its direction is one unit deep.
    pub fn ray(&self, pixel: DVec2) -> (DVec3, DVec3) {
        let across = ((pixel - self.size / 2.0) * DVec2::new(1.0, -1.0) / self.focal).extend(0.0);
        if self.flat { (self.eye + across, DVec3::NEG_Z) } else { (self.eye, across + self.lean.extend(-1.0)) }
    }

    /// Gives the origins and the directions of the rays through four positions.
    #[inline(always)]
    pub fn rays(&self, x: Lanes, y: Lanes) -> (Lanes3, Lanes3) {
        let pixel = self.pixel;
        let middle = self.size.as_vec2() / 2.0;
        let x = (x - middle.x) * pixel;
        let y = (middle.y - y) * pixel;
        if self.flat {
            return (Lanes3 { x, y, z: splat(self.eye.z as f32) }, Lanes3 { x: ZERO, y: ZERO, z: -ONE });
        }
        (self.eye.into(), Lanes3 { x: x + self.lean.x as f32, y: y + self.lean.y as f32, z: -ONE })
    }

    /// The nearness for a depth along a ray, and the reverse too.
    #[inline(always)]
    pub fn nearness(&self, depth: Lanes) -> Lanes {
        if self.flat { splat(2.0 * self.eye.z as f32) - depth } else { ONE / depth }
    }

    /// The point that has `nearness` at a position in pixels, the ray's direction, and the width of a pixel there.
    #[inline(always)]
    pub fn unproject(&self, x: Lanes, y: Lanes, nearness: Lanes) -> (Lanes3, Lanes3, Lanes) {
        let pixel = splat(self.pixel);
        let middle = self.size.as_vec2() / 2.0;
        let depth = self.nearness(nearness);
        let x = (x - middle.x) * pixel;
        let y = (middle.y - y) * pixel;
        if self.flat {
            return (Lanes3 { x, y, z: nearness - self.eye.z as f32 }, Lanes3 { x: ZERO, y: ZERO, z: -ONE }, pixel);
        }
        let direction = Lanes3 { x: x + self.lean.x as f32, y: y + self.lean.y as f32, z: -ONE };
        (Lanes3::from(self.eye) + direction * depth, direction, pixel * depth)
    }

    /// How much greater than `nearness` the nearness is that lies `pixels` pixel widths nearer.
    #[inline(always)]
    pub fn nearness_step(&self, nearness: f32, pixels: f32) -> f32 {
        pixels / self.focal as f32 * if self.flat { 1.0 } else { nearness }
    }
}
