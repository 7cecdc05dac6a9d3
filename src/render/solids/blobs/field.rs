//! The copies of clusters that blend with each other, placed in one view.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec4};

use super::{BlobStyle, Cluster};
use crate::mesh::{Bounds, Probe, Tree};
use crate::picture::BAND_ROWS;
use crate::picture::lanes::{LaneMap, Lanes, Lanes3, ONE, ZERO};
use crate::render::solids::view::View;

/// Copies shade each other within this many of their radii, unless there are more of them than this.
pub(super) const NEIGHBOURHOOD: f32 = 3.5;
const MOST_NEIGHBOURLY: usize = 1500;

pub(super) struct Placed {
    pub cluster: Arc<Cluster>,
    pub pose: Affine3A,
    pub scale: f32,
    /// The other copies that shade it, each as a centre and a radius.
    pub neighbours: Vec<Vec4>,
    into: LaneMap,
}

pub(in crate::render::solids) struct Field {
    pub(super) style: BlobStyle,
    pub(super) reach: f32,
    pub(super) copies: Vec<Placed>,
    /// For each band, a copy and a chunk of it.
    pub(super) bands: Vec<Vec<[u32; 2]>>,
    pub bounds: Bounds,
    /// The depths between which the cue grows.
    pub(super) cued: [f32; 2],
    tree: OnceLock<Tree>,
}

/// The least and the greatest pixel of a sphere along each axis, with one to spare. `None` if it is behind the eye.
#[inline(always)]
pub(super) fn outline(view: &View, centre: Vec3, radius: f32) -> Option<[[f32; 2]; 2]> {
    let (offset, focal, middle) = (centre - view.eye.as_vec3(), view.focal as f32, view.size.as_vec2() / 2.0);
    let depth = -offset.z;
    let ends = |across: f32, lean: f64| match view.flat {
        true => [across - radius, across + radius],
        false if depth <= radius => [-1e6, 1e6],
        false => {
            // The slopes of the two tangents from the eye.
            let (room, spread) =
                (depth * depth - radius * radius, radius * (across * across + depth * depth - radius * radius).sqrt());
            [(across * depth - spread) / room - lean as f32, (across * depth + spread) / room - lean as f32]
        }
    };
    let ([left, right], [low, high]) = (ends(offset.x, view.lean.x), ends(offset.y, view.lean.y));
    (depth > -radius).then_some([
        [middle.x + left * focal - 1.0, middle.x + right * focal + 1.0],
        [middle.y - high * focal - 1.0, middle.y - low * focal + 1.0],
    ])
}

impl Placed {
    fn sphere(&self) -> Vec4 {
        let whole = &self.cluster.whole;
        self.pose.transform_point3(whole.centre).extend((whole.radius + whole.largest) * self.scale)
    }
}

impl Field {
    /// The poses are in the view's units.
    pub fn new(style: BlobStyle, copies: Vec<(Arc<Cluster>, DAffine3)>, view: &View) -> Self {
        let place = |(cluster, pose): (Arc<Cluster>, DAffine3)| {
            let scale = libm::cbrt(pose.matrix3.determinant().abs()) as f32;
            (scale * cluster.whole.largest * style.size > 1e-9).then(|| Placed {
                cluster,
                pose: pose.as_affine3a(),
                scale,
                neighbours: Vec::new(),
                into: LaneMap::new(pose.inverse()),
            })
        };
        let mut copies: Vec<Placed> = copies.into_iter().filter_map(place).collect();
        let spheres: Vec<Vec4> = copies.iter().map(Placed::sphere).collect();
        for (index, copy) in
            copies.iter_mut().enumerate().filter(|_| style.occlusion > 0.0 && spheres.len() <= MOST_NEIGHBOURLY)
        {
            let is_near = |(other, it): &(usize, &Vec4)| {
                *other != index
                    && it.truncate().distance(spheres[index].truncate()) < 0.5 * NEIGHBOURHOOD * it.w + spheres[index].w
            };
            copy.neighbours =
                spheres.iter().enumerate().filter(is_near).map(|(_, it)| it.with_w(0.5 * it.w)).take(64).collect();
        }

        let (mut bands, mut bounds) = (vec![Vec::new(); (view.size.y as usize).div_ceil(BAND_ROWS)], Bounds::EMPTY);
        for (copy, index) in copies.iter().zip(0..) {
            let (stretch, swell) = (
                copy.pose.matrix3.to_cols_array_2d().map(|it| Vec3::from(it).length()).into_iter().fold(0.0, f32::max),
                style.size * style.reach() * copy.scale,
            );
            for (chunk, number) in copy.cluster.chunks.iter().zip(0..) {
                let (centre, radius) =
                    (copy.pose.transform_point3(chunk.centre), chunk.radius * stretch + chunk.largest * swell);
                bounds = bounds.with(Bounds { min: centre - radius, max: centre + radius });
                let seen = outline(view, centre, radius)
                    .filter(|[across, down]| across[1] > 0.0 && across[0] < view.size.x as f32 && down[1] > 0.0);
                let rows = seen.map_or(0..0, |[_, [top, bottom]]| {
                    top as usize / BAND_ROWS..(bottom as usize / BAND_ROWS + 1).min(bands.len())
                });
                rows.for_each(|band| bands[band].push([index, number]));
            }
        }

        // A sphere about them all keeps its size as they turn.
        let middle = spheres.iter().map(|it| it.truncate()).sum::<Vec3>() / spheres.len() as f32;
        let (radius, depth) = (
            spheres.iter().map(|it| it.truncate().distance(middle) + it.w).fold(1e-9, f32::max),
            view.eye.z as f32 - middle.z,
        );
        let given =
            style.cue.and_then(|cue| cue.between).map(|ends| ends.map(|it| (it / view.scale + view.eye.z) as f32));
        Self {
            style,
            reach: style.reach(),
            copies,
            bands,
            bounds,
            cued: given.unwrap_or([depth - 0.6 * radius, depth + 0.6 * radius]),
            tree: OnceLock::new(),
        }
    }

    /// The lanes whose rays it stops. Each atom's shadow is that of its own sphere, which lies within the surface.
    pub fn stops(&self, probe: &mut Probe) -> Lanes {
        let boxed =
            |copy: &Placed| Bounds::of(copy.cluster.bounds().corners(&copy.pose.as_daffine3()).map(DVec3::as_vec3));
        let (tree, mut stopped) =
            (self.tree.get_or_init(|| Tree::new(&self.copies.iter().map(boxed).collect::<Vec<_>>(), 1)), ZERO);
        let size = 0.98 * self.style.size.min(1.0);
        tree.walk(probe, |index, probe| {
            let Placed { cluster, into, .. } = &self.copies[index];
            let mut own = Probe { origin: into.point(probe.origin), direction: into.vector(probe.direction), ..*probe };
            let per_length = ONE / own.direction.dot(own.direction);
            cluster.tree().walk(&mut own, |atom, own| {
                let atom = &cluster.atoms[atom];
                let offset = Lanes3::from(atom.centre) - own.origin;
                let nearest = offset.dot(own.direction) * per_length;
                let miss = offset - own.direction * nearest;
                let met = miss.dot(miss).simd_lt(Lanes::splat((atom.radius * size).powi(2)))
                    & nearest.simd_gt(ZERO)
                    & nearest.simd_lt(own.length);
                (stopped, own.length) = (stopped | met, met.bitselect(-ONE, own.length));
            });
            probe.length = own.length;
        });
        stopped
    }
}
