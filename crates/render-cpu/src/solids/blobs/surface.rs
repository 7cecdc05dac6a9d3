//! The normal, the colour and the shade of a field's surface, from the densities summed again at each fragment.

use std::ops::ControlFlow;

use flyby_picture::Quad;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, decay, saturate, splat};
use glam::Vec3;

use super::cells::{Ball, Cells, SIDE};
use super::density;
use crate::solids::surface::Surface;

/// The darkest that crevices get, and how soon.
pub const SHADE: (f32, f32) = (0.18, 1.5);

/// The density at four points, and what the blobs give them, each times its own density.
#[derive(Default)]
pub(in crate::solids) struct Sums {
    total: Lanes,
    normal: Lanes3,
    color: Lanes3,
    /// Neighbours hide the share `level` + `leaning` · n of the sky from a normal n.
    leaning: Lanes3,
    level: Lanes,
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, ball: &Ball, outward: Lanes3, weight: Lanes) {
        self.total += weight;
        self.normal = self.normal + outward * (weight * ball.per_area);
        self.color = self.color + Lanes3::from(ball.color) * weight;
        self.leaning = self.leaning + Lanes3::from(Vec3::from_slice(&ball.shade)) * weight;
        self.level += weight * ball.shade[3];
    }
}

impl Cells<'_> {
    /// The sums at four points, which lie in these pixels of the frame and where a pixel is this wide.
    #[inline(always)]
    pub fn sums(&self, pixels: [[usize; 2]; LANES], point: Lanes3, width: Lanes) -> Sums {
        let style = &self.field.style;
        let depth = self.view.eye.z as f32 - point.z;
        let cells = pixels.each(|pixel| pixel[0] / SIDE);
        let mut sums = Sums { total: splat(1e-20), ..Sums::default() };
        let sharpness = style.sharpness();
        // A hard sphere ends at its surface, and yet blends a little beyond it.
        let spare = if sharpness.is_some() { ZERO } else { width * 2.0 };
        let mut left = 0b1111u32;
        while left != 0 {
            let lane = left.trailing_zeros() as usize % LANES;
            let own: Lanes = bytemuck::cast(cells.each(|other| -i32::from(other == cells[lane])));
            left &= !own.to_bitmask();
            let cell = self.cell(cells[lane]);
            let far = own & (depth + spare);
            if let Some(sharpness) = sharpness.filter(|_| self.field.is_blended_and_round) {
                cell.each_ball_at(
                    pixels,
                    (point, far),
                    self.field.reach,
                    #[inline(always)]
                    |ball, offset| {
                        let weight = density(offset.dot(offset) * (ball.per_area * sharpness) - sharpness);
                        sums.add(ball, offset, own & weight);
                    },
                );
                continue;
            }
            let near = own.select(depth - spare, splat(f32::INFINITY));
            cell.each_ball(
                pixels,
                #[inline(always)]
                |ball| {
                    if !far.simd_gt(splat(ball.front)).any() {
                        return ControlFlow::Break(());
                    }
                    if sharpness.is_none() && !near.simd_lt(splat(ball.back)).any() {
                        return ControlFlow::Continue(());
                    }
                    let offset = point - ball.centre.into();
                    let outward = ball.shape.map_or(offset, |shape| shape.normals.vector(offset));
                    let beyond = offset.dot(outward) * ball.per_area - 1.0;
                    let weight = match sharpness {
                        Some(sharpness) => density(beyond * sharpness),
                        // Hard spheres blend within a pixel of their crease, which smooths it.
                        None => {
                            let closeness =
                                ONE / (ONE + (beyond.abs() * (ball.radius * 1.5) / width).fast_min(splat(1e3)));
                            (closeness * closeness) * (closeness * closeness) * (closeness * closeness)
                        }
                    };
                    sums.add(ball, outward, own & weight);
                    ControlFlow::Continue(())
                },
            );
        }
        sums
    }

    /// The surface at four points that have these sums, as it is seen along some rays.
    #[inline(always)]
    pub fn surface(&self, sums: &Sums, point: Lanes3, ray: Lanes3) -> Surface {
        let Sums { total, normal, color, leaning, level } = *sums;
        let style = &self.field.style;
        let depth = self.view.eye.z as f32 - point.z;
        let per_total = ONE / total;
        let normal = (normal * per_total).unit();
        // At an outline the normal may lean just away from the eye, and would be lit as the other side's.
        let ray = ray.unit();
        let normal = normal - ray * saturate(normal.dot(ray) + 0.01).fast_min(splat(0.5));
        let hidden = ((level + leaning.dot(normal)) * per_total).fast_max(ZERO) * (SHADE.1 * style.occlusion);
        let [from, to] = self.field.cued;
        let (far, haze) = style
            .cue
            .map_or((ZERO, Vec3::ZERO), |cue| (saturate((depth - from) * (1.0 / (to - from))) * cue.share, cue.color));
        let veil = Some(((decay(hidden) * (1.0 - SHADE.0) + SHADE.0) * (ONE - far), Lanes3::from(haze) * far));
        Surface {
            face: normal.unit(),
            normal,
            tint: Some(Quad { rgb: color * per_total, alpha: ONE }),
            veil,
            ..Surface::default()
        }
    }
}
