//! A tree of boxes, which four rays walk together.

use flyby_picture::lanes::{Lanes, Lanes3, ONE, ZERO, splat};
use glam::Vec3;

use super::Bounds;

const BINS: usize = 12;
/// Below this depth, items are simply halved, which bounds the depth of any tree.
const CAREFUL_DEPTH: usize = 32;
const MOST_DEPTH: usize = 64;

#[derive(Clone, Copy)]
struct BvhNode {
    bounds: Bounds,
    /// A leaf's first item, or else the first of two children.
    first: u32,
    /// 0 unless it is a leaf.
    count: u32,
}

#[derive(Clone)]
pub struct Bvh {
    nodes: Vec<BvhNode>,
    items: Vec<u32>,
}

/// Four rays.
#[derive(Clone, Copy)]
pub struct RayPacket {
    pub origin: Lanes3,
    pub direction: Lanes3,
    /// How far each runs, in lengths of its direction. Below 0 for one that has ended.
    pub length: Lanes,
}

fn area(bounds: Bounds) -> f32 {
    let size = bounds.size();
    size.x * size.y + size.y * size.z + size.z * size.x
}

/// Sorts items into two runs by the surface-area heuristic, and returns the length of the first.
fn divide(items: &mut [u32], boxes: &[Bounds]) -> Option<usize> {
    let centre = |item: u32| boxes[item as usize].centre();
    let spread = Bounds::of(items.iter().map(|&item| centre(item)));
    let per_bin = Vec3::splat(BINS as f32) / spread.size();
    let bin = |item: u32, axis: usize| (((centre(item) - spread.min)[axis] * per_bin[axis]) as usize).min(BINS - 1);

    let mut best = (f32::INFINITY, 0, 0);
    for axis in (0..3).filter(|&axis| per_bin[axis].is_finite()) {
        let mut bins = [(Bounds::EMPTY, 0.0); BINS];
        for &item in items.iter() {
            let (bounds, count) = &mut bins[bin(item, axis)];
            *bounds = bounds.with(boxes[item as usize]);
            *count += 1.0;
        }
        let join = |all: &mut (Bounds, f32), &(bounds, count): &(Bounds, f32)| {
            *all = (all.0.with(bounds), all.1 + count);
            area(all.0) * all.1
        };
        let mut below = (Bounds::EMPTY, 0.0);
        let mut above = (Bounds::EMPTY, 0.0);
        let mut costs = [0.0; BINS];
        for cut in 1..BINS {
            costs[cut] += join(&mut below, &bins[cut - 1]);
            costs[BINS - cut] += join(&mut above, &bins[BINS - cut]);
        }
        best = (1..BINS).map(|cut| (costs[cut], axis, cut)).fold(best, |a, b| if b.0 < a.0 { b } else { a });
    }
    let mut middle = 0;
    for index in 0..items.len() {
        if bin(items[index], best.1) < best.2 {
            items.swap(index, middle);
            middle += 1;
        }
    }
    (1..items.len()).contains(&middle).then_some(middle)
}

impl Bvh {
    pub fn new(boxes: &[Bounds], most_in_leaf: usize) -> Self {
        let leaf =
            |first: usize, count: usize| BvhNode { bounds: Bounds::EMPTY, first: first as u32, count: count as u32 };
        let mut items: Vec<u32> = (0..boxes.len() as u32).collect();
        let mut nodes: Vec<BvhNode> = (!boxes.is_empty()).then(|| leaf(0, boxes.len())).into_iter().collect();
        let mut waiting: Vec<(usize, usize)> = nodes.iter().map(|_| (0, 0)).collect();
        while let Some((index, depth)) = waiting.pop() {
            let first = nodes[index].first as usize;
            let count = nodes[index].count as usize;
            if count > most_in_leaf {
                let careful = (depth < CAREFUL_DEPTH).then(|| divide(&mut items[first..][..count], boxes));
                let middle = careful.flatten().unwrap_or(count / 2);
                nodes[index] = leaf(nodes.len(), 0);
                waiting.extend([(nodes.len(), depth + 1), (nodes.len() + 1, depth + 1)]);
                nodes.extend([leaf(first, middle), leaf(first + middle, count - middle)]);
            }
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

    /// Calls `meet` with each item that a ray may touch, until all the rays have ended.
    #[inline(always)]
    pub fn walk(&self, probe: &mut RayPacket, mut meet: impl FnMut(usize, &mut RayPacket)) {
        // A ray along a box's face would otherwise multiply infinity by zero.
        let inverse = |part: Lanes| ONE / (part.abs().fast_max(splat(1e-20)) ^ (part & splat(-0.0)));
        let Lanes3 { x, y, z } = probe.direction;
        let origin = probe.origin;
        let per_step = Lanes3 { x: inverse(x), y: inverse(y), z: inverse(z) };
        let mut stack = [0; MOST_DEPTH];
        let mut depth = 0;
        let mut next = 0;
        while let Some(node) = self.nodes.get(next as usize) {
            let a = (Lanes3::from(node.bounds.min) - origin) * per_step;
            let b = (Lanes3::from(node.bounds.max) - origin) * per_step;
            let enter = a.x.fast_min(b.x).fast_max(a.y.fast_min(b.y)).fast_max(a.z.fast_min(b.z).fast_max(ZERO));
            let leave =
                a.x.fast_max(b.x).fast_min(a.y.fast_max(b.y)).fast_min(a.z.fast_max(b.z).fast_min(probe.length));
            if enter.simd_le(leave * 1.000_001).any() {
                if node.count == 0 {
                    stack[depth % MOST_DEPTH] = node.first + 1;
                    depth += 1;
                    next = node.first;
                    continue;
                }
                for &item in &self.items[node.first as usize..][..node.count as usize] {
                    meet(item as usize, probe);
                }
                if !probe.length.simd_gt(ZERO).any() {
                    return;
                }
            }
            if depth == 0 {
                return;
            }
            depth -= 1;
            next = stack[depth % MOST_DEPTH];
        }
    }
}
