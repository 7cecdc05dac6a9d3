//! A tree of boxes, which four rays walk together.

use arrayvec::ArrayVec;
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, splat};
use glam::Vec3A;

use super::Bounds;

const BINS: usize = 12;
/// Below this depth, items are simply halved, which bounds the depth of any tree.
const CAREFUL_DEPTH: usize = 32;
const MOST_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub struct BvhNode {
    pub bounds: Bounds,
    /// A leaf's first item, or else the first of two children.
    pub first: u32,
    /// 0 unless it is a leaf.
    pub count: u16,
    /// Along this axis, its first child lies before its second.
    pub axis: u16,
}

#[derive(Clone)]
pub struct Bvh {
    pub nodes: Vec<BvhNode>,
    pub items: Vec<u32>,
}

/// Four rays.
#[derive(Clone, Copy)]
pub struct RayPacket {
    pub origin: Lanes3,
    pub direction: Lanes3,
    /// How far each runs, in lengths of its direction. Below 0 for one that has ended.
    pub length: Lanes,
}

/// A box in the form that the processor joins in one step.
#[derive(Clone, Copy)]
struct WideBox {
    min: Vec3A,
    max: Vec3A,
}

impl WideBox {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn size(self) -> Vec3A {
        (self.max - self.min).max(Vec3A::ZERO)
    }

    fn centre(self) -> Vec3A {
        (self.min + self.max) / 2.0
    }
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: WideBox,
    count: f32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: WideBox::EMPTY, count: 0.0 };

    fn add(&mut self, other: Self) {
        self.bounds = self.bounds.with(other.bounds);
        self.count += other.count;
    }

    fn cost(self) -> f32 {
        let size = self.bounds.size();
        (size.x * size.y + size.y * size.z + size.z * size.x) * self.count
    }
}

/// Sorts items and their boxes into two runs by the surface-area heuristic, and returns the length of the first
/// and the axis that parts them.
fn divide(items: &mut [u32], boxes: &mut [WideBox]) -> Option<(usize, usize)> {
    let mut spread = WideBox::EMPTY;
    for bounds in boxes.iter() {
        spread = spread.with(WideBox { min: bounds.centre(), max: bounds.centre() });
    }
    let per_bin = Vec3A::splat(BINS as f32) / spread.size();
    let places = |bounds: WideBox| ((bounds.centre() - spread.min) * per_bin).to_array();
    let bin = |place: f32| (place as u8 as usize).min(BINS - 1);

    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for &bounds in boxes.iter() {
        for (row, place) in bins.iter_mut().zip(places(bounds)) {
            row[bin(place)].add(Bin { bounds, count: 1.0 });
        }
    }

    let mut least = f32::INFINITY;
    let mut best_axis = 0;
    let mut best_cut = 0;
    for axis in (0..3).filter(|&axis| per_bin[axis].is_finite()) {
        let mut below = Bin::EMPTY;
        let mut above = Bin::EMPTY;
        let mut costs = [0.0; BINS];
        for cut in 1..BINS {
            below.add(bins[axis][cut - 1]);
            above.add(bins[axis][BINS - cut]);
            costs[cut] += below.cost();
            costs[BINS - cut] += above.cost();
        }
        for (cut, cost) in costs.into_iter().enumerate().skip(1) {
            if cost < least {
                (least, best_axis, best_cut) = (cost, axis, cut);
            }
        }
    }

    let mut middle = 0;
    for index in 0..items.len() {
        if bin(places(boxes[index])[best_axis]) < best_cut {
            items.swap(index, middle);
            boxes.swap(index, middle);
            middle += 1;
        }
    }
    (1..items.len()).contains(&middle).then_some((middle, best_axis))
}

impl Bvh {
    pub fn new(boxes: &[Bounds], most_in_leaf: usize) -> Self {
        let blank = BvhNode { bounds: Bounds::EMPTY, first: 0, count: 0, axis: 0 };
        let mut items: Vec<u32> = (0..boxes.len() as u32).collect();
        // These move with the items, so that each run of them is read in order.
        let mut sorted: Vec<WideBox> =
            boxes.iter().map(|bounds| WideBox { min: bounds.min.into(), max: bounds.max.into() }).collect();
        let mut nodes = vec![blank; usize::from(!boxes.is_empty())];
        let mut waiting: Vec<_> = nodes.iter().map(|_| (0, 0, 0..boxes.len())).collect();
        while let Some((index, depth, run)) = waiting.pop() {
            if run.len() <= most_in_leaf {
                nodes[index] = BvhNode { first: run.start as u32, count: run.len() as u16, ..blank };
                continue;
            }
            let careful = (depth < CAREFUL_DEPTH).then(|| divide(&mut items[run.clone()], &mut sorted[run.clone()]));
            let (length, axis) = careful.flatten().unwrap_or((run.len() / 2, 0));
            let middle = run.start + length;
            nodes[index] = BvhNode { first: nodes.len() as u32, axis: axis as u16, ..blank };
            waiting
                .extend([(nodes.len(), depth + 1, run.start..middle), (nodes.len() + 1, depth + 1, middle..run.end)]);
            nodes.extend([blank; 2]);
        }
        Self { nodes, items }.fitted(boxes)
    }

    /// The same tree, around items that have moved.
    pub fn refitted(&self, boxes: &[Bounds]) -> Self {
        self.clone().fitted(boxes)
    }

    fn fitted(mut self, boxes: &[Bounds]) -> Self {
        // Children come after their parent.
        for index in (0..self.nodes.len()).rev() {
            let first = self.nodes[index].first as usize;
            let count = self.nodes[index].count as usize;
            self.nodes[index].bounds = match count {
                0 => self.nodes[first].bounds.with(self.nodes[first + 1].bounds),
                _ => {
                    self.items[first..][..count].iter().fold(Bounds::EMPTY, |all, &item| all.with(boxes[item as usize]))
                }
            };
        }
        self
    }

    /// Calls `meet` with each item that may overlap a box, for as long as it returns true.
    pub fn overlapping(&self, bounds: Bounds, mut meet: impl FnMut(usize) -> bool) {
        let mut stack = ArrayVec::<u32, { MOST_DEPTH + 1 }>::new();
        stack.push(0);
        while let Some(node) = stack.pop().and_then(|next| self.nodes.get(next as usize)) {
            if node.bounds.min.cmpgt(bounds.max).any() || node.bounds.max.cmplt(bounds.min).any() {
                continue;
            }
            if node.count == 0 {
                stack.extend([node.first + 1, node.first]);
            } else if !self.items[node.first as usize..][..node.count as usize].iter().all(|&item| meet(item as usize))
            {
                return;
            }
        }
    }

    /// Calls `meet` with each item that a ray may touch, until all the rays have ended.
    #[inline(always)]
    pub fn walk(&self, probe: &mut RayPacket, meet: impl FnMut(usize, &mut RayPacket)) {
        self.walk_by(probe, |_| 0, meet);
    }

    /// The same, but nearer items mostly come first, so that a ray which `meet` shortens passes over those behind.
    #[inline(always)]
    pub fn walk_near_first(&self, probe: &mut RayPacket, meet: impl FnMut(usize, &mut RayPacket)) {
        let Lanes3 { x, y, z } = probe.direction;
        let first_ray = probe.length.simd_gt(ZERO).to_bitmask().trailing_zeros() % 4;
        let runs_back = [x, y, z, ZERO].each(|part| part.to_bitmask() >> first_ray & 1);
        self.walk_by(probe, |axis| runs_back[usize::from(axis) % 4], meet);
    }

    /// `first_child` says which of two to enter first, from the axis that parts them.
    #[inline(always)]
    fn walk_by(
        &self,
        probe: &mut RayPacket,
        first_child: impl Fn(u16) -> u32,
        mut meet: impl FnMut(usize, &mut RayPacket),
    ) {
        // A ray along a box's face would otherwise multiply infinity by zero.
        let inverse = |part: Lanes| ONE / (part.abs().fast_max(splat(1e-20)) ^ (part & splat(-0.0)));
        let Lanes3 { x, y, z } = probe.direction;
        let origin = probe.origin;
        let per_step = Lanes3 { x: inverse(x), y: inverse(y), z: inverse(z) };
        // Clearing a plain array would take WebAssembly longer than most walks do.
        let mut stack = ArrayVec::<u32, MOST_DEPTH>::new();
        let mut next = 0;
        while let Some(node) = self.nodes.get(next as usize) {
            let a = (Lanes3::from(node.bounds.min) - origin) * per_step;
            let b = (Lanes3::from(node.bounds.max) - origin) * per_step;
            let enter = a.x.fast_min(b.x).fast_max(a.y.fast_min(b.y)).fast_max(a.z.fast_min(b.z).fast_max(ZERO));
            let leave =
                a.x.fast_max(b.x).fast_min(a.y.fast_max(b.y)).fast_min(a.z.fast_max(b.z).fast_min(probe.length));
            if enter.simd_le(leave * 1.000_001).any() {
                if node.count == 0 {
                    let nearer = first_child(node.axis);
                    stack.push(node.first + 1 - nearer);
                    next = node.first + nearer;
                    continue;
                }
                for &item in &self.items[node.first as usize..][..node.count as usize] {
                    meet(item as usize, probe);
                }
                if !probe.length.simd_gt(ZERO).any() {
                    return;
                }
            }
            let Some(waiting) = stack.pop() else { return };
            next = waiting;
        }
    }
}
