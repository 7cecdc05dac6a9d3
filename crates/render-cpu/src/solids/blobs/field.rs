//! The copies of clusters that blend with each other, placed in one view.

use std::sync::{Arc, OnceLock};

use flyby_mesh::Bounds;
use flyby_passes::solids::BlobStyle;
use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{LANES, LaneMap, Lanes};
use glam::{Affine3A, DAffine3, DMat3, Vec3, Vec4};

use super::Cluster;
use super::shadow::Shading;
use crate::solids::view::CameraSpace;

/// Copies shade each other within this many of their radii, unless there are more of them than this.
pub const NEIGHBOURHOOD: f32 = 3.5;
const MOST_NEIGHBOURLY: usize = 1500;

/// The shape that an uneven scale gives to a blob.
pub(super) struct Ellipsoid {
    /// Takes it to the sphere of its longest radius.
    pub rounding: LaneMap,
    /// Takes an offset from its centre to its normal there.
    pub normals: LaneMap,
    /// Its shortest radius over its longest, or a little less.
    pub thinness: f32,
}

/// A bound on how much a map stretches any length, which is exact if it stretches along its own axes.
fn most_stretch(map: DMat3) -> f64 {
    let square = map.transpose() * map;
    (0..3).map(|axis| square.col(axis).abs().element_sum()).fold(0.0, f64::max).sqrt()
}

impl Ellipsoid {
    fn of(map: DMat3) -> Option<Self> {
        let rounding = map.inverse() * most_stretch(map);
        let thinness = 1.0 / most_stretch(rounding);
        let lanes = |map: DMat3| LaneMap::new(DAffine3::from_mat3(map));
        (thinness < 0.999).then(|| Self {
            rounding: lanes(rounding),
            normals: lanes(rounding.transpose() * rounding),
            thinness: thinness as f32,
        })
    }
}

pub struct PlacedBall {
    pub cluster: Arc<Cluster>,
    pub pose: Affine3A,
    /// The most that it stretches any length.
    pub scale: f32,
    /// An atom has a shape only if it stretches some ways more than others.
    pub(super) shape: Option<Ellipsoid>,
    /// The other copies that shade it, four at a time: their centres and their radii.
    pub neighbours: Vec<[Lanes; 4]>,
    pub into: LaneMap,
}

pub struct Field {
    pub style: BlobStyle,
    pub reach: f32,
    /// Its blobs are spheres, and not hard ones.
    pub(super) is_blended_and_round: bool,
    pub copies: Vec<PlacedBall>,
    /// For each band, a copy and a chunk of it.
    pub(super) bands: Vec<Vec<[u32; 2]>>,
    pub bounds: Bounds,
    /// The depths between which the cue grows.
    pub cued: [f32; 2],
    pub(super) shading: OnceLock<Shading>,
}

/// The least and the greatest pixel of a sphere along each axis, with a little to spare. `None` if it is behind the eye.
#[inline(always)]
pub(super) fn outline(view: &CameraSpace, centre: Vec3, radius: f32) -> Option<[[f32; 2]; 2]> {
    let offset = centre - view.eye.as_vec3();
    let focal = view.focal as f32;
    let middle = view.size.as_vec2() / 2.0;
    let depth = -offset.z;
    let ends = |across: f32, lean: f64| match view.flat {
        true => [across - radius, across + radius],
        false if depth <= radius => [-1e6, 1e6],
        false => {
            // The slopes of the two tangents from the eye.
            let room = depth * depth - radius * radius;
            let spread = radius * (across * across + depth * depth - radius * radius).sqrt();
            [(across * depth - spread) / room - lean as f32, (across * depth + spread) / room - lean as f32]
        }
    };
    let [left, right] = ends(offset.x, view.lean.x);
    let [low, high] = ends(offset.y, view.lean.y);
    (depth > -radius).then_some([
        [middle.x + left * focal - 0.05, middle.x + right * focal + 0.05],
        [middle.y - high * focal - 0.05, middle.y - low * focal + 0.05],
    ])
}

impl PlacedBall {
    fn sphere(&self) -> Vec4 {
        let whole = &self.cluster.whole;
        self.pose.transform_point3(whole.centre).extend((whole.radius + whole.largest) * self.scale)
    }
}

impl Field {
    /// Whether all its blobs are spheres.
    pub fn is_round(&self) -> bool {
        self.copies.iter().all(|copy| copy.shape.is_none())
    }

    /// The poses are in the view's units.
    pub fn new(style: BlobStyle, copies: Vec<(Arc<Cluster>, DAffine3)>, view: &CameraSpace) -> Self {
        let place = |(cluster, pose): (Arc<Cluster>, DAffine3)| {
            let mean_scale = libm::cbrt(pose.matrix3.determinant().abs()) as f32;
            let shape = Ellipsoid::of(pose.matrix3);
            let scale = if shape.is_some() { most_stretch(pose.matrix3) as f32 } else { mean_scale };
            (mean_scale * cluster.whole.largest * style.size > 1e-9 && mean_scale > 1e-3 * scale).then(|| PlacedBall {
                shape,
                cluster,
                pose: pose.as_affine3a(),
                scale,
                neighbours: Vec::new(),
                into: LaneMap::new(pose.inverse()),
            })
        };
        let mut copies: Vec<PlacedBall> = copies.into_iter().filter_map(place).collect();
        let spheres: Vec<Vec4> = copies.iter().map(PlacedBall::sphere).collect();
        for (index, copy) in
            copies.iter_mut().enumerate().filter(|_| style.occlusion > 0.0 && spheres.len() <= MOST_NEIGHBOURLY)
        {
            let is_near = |(other, sphere): &(usize, &Vec4)| {
                *other != index
                    && sphere.truncate().distance(spheres[index].truncate())
                        < 0.5 * NEIGHBOURHOOD * sphere.w + spheres[index].w
            };
            let near: Vec<Vec4> = spheres
                .iter()
                .enumerate()
                .filter(is_near)
                .map(|(_, sphere)| sphere.with_w(0.5 * sphere.w))
                .take(64)
                .collect();
            // A spare lane has no radius, and lies where no atom does.
            let sphere =
                |four: &[Vec4], lane: usize| four.get(lane).map_or([1e9, 0.0, 0.0, 0.0], Vec4::to_array).into();
            let lanes = |four: &[Vec4]| Lanes::transpose(std::array::from_fn(|lane| sphere(four, lane)));
            copy.neighbours = near.chunks(LANES).map(lanes).collect();
        }

        let mut bands = vec![Vec::new(); (view.size.y as usize).div_ceil(BAND_ROWS)];
        let mut bounds = Bounds::EMPTY;
        for (copy, index) in copies.iter().zip(0..) {
            let swell = style.size * style.reach() * copy.scale;
            for (chunk, number) in copy.cluster.chunks.iter().zip(0..) {
                let centre = copy.pose.transform_point3(chunk.centre);
                let radius = chunk.radius * copy.scale + chunk.largest * swell;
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
        let middle = spheres.iter().map(|sphere| sphere.truncate()).sum::<Vec3>() / spheres.len() as f32;
        let radius = spheres.iter().map(|sphere| sphere.truncate().distance(middle) + sphere.w).fold(1e-9, f32::max);
        let depth = view.eye.z as f32 - middle.z;
        let given =
            style.cue.and_then(|cue| cue.between).map(|ends| ends.map(|end| (end / view.scale + view.eye.z) as f32));
        Self {
            style,
            reach: style.reach(),
            is_blended_and_round: style.sharpness().is_some() && copies.iter().all(|copy| copy.shape.is_none()),
            copies,
            bands,
            bounds,
            cued: given.unwrap_or([depth - 0.6 * radius, depth + 0.6 * radius]),
            shading: OnceLock::new(),
        }
    }
}
