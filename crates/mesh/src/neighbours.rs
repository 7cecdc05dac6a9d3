//! Finds the points that lie near a place, through a spatial hash.

use std::ops::Range;

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// No matter has more atoms in a cubic ångström, so a file of atoms on top of each other is not searched to the end.
const DENSEST: f32 = 0.3;
const LEAST_ROOM: usize = 12;

pub struct Neighbours {
    reach: f32,
    cells: FxHashMap<IVec3, Range<u32>>,
    /// Each point with its index, cell after cell.
    points: Vec<(Vec3, u32)>,
}

impl Neighbours {
    /// For finding those of some atoms that are within `reach` ångströms of a place.
    pub fn new(points: &[Vec3], reach: f32) -> Self {
        let room = (LEAST_ROOM + (DENSEST * reach * reach * reach) as usize).min(2000) as u32;
        let cell_of = |point: Vec3| (point / reach).floor().as_ivec3();
        let mut cells: FxHashMap<IVec3, Range<u32>> = FxHashMap::default();
        points.iter().for_each(|&point| cells.entry(cell_of(point)).or_default().end += 1);
        let mut total = 0;
        for cell in cells.values_mut() {
            let count = cell.end.min(room);
            *cell = total..total;
            total += count;
        }
        let mut sorted = vec![(Vec3::ZERO, 0); total as usize];
        for (&point, index) in points.iter().zip(0..) {
            if let Some(cell) = cells.get_mut(&cell_of(point)).filter(|cell| cell.end - cell.start < room) {
                sorted[cell.end as usize] = (point, index);
                cell.end += 1;
            }
        }
        Self { reach, cells, points: sorted }
    }

    /// The points of the cells around a place, its own first.
    #[inline(always)]
    fn around(&self, place: Vec3) -> impl Iterator<Item = &[(Vec3, u32)]> {
        let own = (place / self.reach).floor().as_ivec3();
        let cells = (13..40).filter_map(move |offset| {
            self.cells.get(&own.wrapping_add(IVec3::new(offset % 3, offset / 3 % 3, offset / 9 % 3) - 1))
        });
        cells.map(|cell| &self.points[cell.start as usize..cell.end as usize])
    }

    /// Fills `found` with the index of each point within reach, and the square of its distance.
    pub fn find(&self, place: Vec3, found: &mut Vec<(u32, f32)>) {
        found.clear();
        for points in self.around(place) {
            for &(point, index) in points {
                let squared = point.distance_squared(place);
                if squared <= self.reach * self.reach {
                    found.push((index, squared));
                }
            }
        }
    }

    pub fn has_any(&self, place: Vec3) -> bool {
        self.around(place).flatten().any(|(point, _)| point.distance_squared(place) <= self.reach * self.reach)
    }
}
