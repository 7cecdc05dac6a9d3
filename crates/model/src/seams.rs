//! Keeps patches joined, and smooth where they were, when one control point moves.

use std::collections::HashMap;

use flyby_base::Ordered;
use glam::DVec3;

/// Each edge's points, and the step from those to the row inside.
const EDGES: [([usize; 4], isize); 4] =
    [([0, 1, 2, 3], 4), ([12, 13, 14, 15], -4), ([0, 4, 8, 12], 1), ([3, 7, 11, 15], -1)];

/// Points this near to each other are one.
fn key(point: DVec3) -> [i64; 3] {
    (point * 1e6).round().to_array().map(|part| part as i64)
}

/// How far each control point of each patch moves with the one at `point`.
pub fn following(patches: &[[DVec3; 16]], point: DVec3, by: DVec3) -> Vec<[DVec3; 16]> {
    let mut sides: HashMap<_, Vec<[[DVec3; 2]; 4]>> = HashMap::new();
    for (patch, (edge, inward)) in patches.iter().flat_map(|patch| EDGES.map(|edge| (patch, edge))) {
        let mut side = edge.map(|index| [patch[index], patch[index.saturating_add_signed(inward)]]);
        if key(side[0][0]) > key(side[3][0]) {
            side.reverse();
        }
        sides.entry(side.map(|point| key(point[0]))).or_default().push(side);
    }
    // Three points in a line across a seam, with how much longer its second half is.
    let mut tangents: Vec<([[i64; 3]; 3], f64)> = Vec::new();
    for pair in sides.values().filter(|sharing| sharing.len() == 2) {
        for ([seam, a], [_, b]) in pair[0].into_iter().zip(pair[1]) {
            if (seam - a).normalize_or_zero().dot((b - seam).normalize_or_zero()) > 0.999 {
                let ratio = seam.distance(b) / seam.distance(a);
                tangents.extend([([a, seam, b].map(key), ratio), ([b, seam, a].map(key), 1.0 / ratio)]);
            }
        }
    }
    tangents.order_by_key(|tangent| tangent.0);

    // A point of a seam carries those beside it. Then a point beside a seam swings the one across it.
    let mut moves = HashMap::from([(key(point), by)]);
    for is_carrying in [true, true, false, false] {
        for &([a, seam, b], ratio) in &tangents {
            let [own, middle] = [a, seam].map(|point| moves.get(&point).copied());
            let follows = if is_carrying {
                middle
            } else {
                own.map(|own| middle.unwrap_or_default() * (1.0 + ratio) - own * ratio)
            };
            follows.into_iter().for_each(|by| _ = moves.entry(b).or_insert(by));
        }
    }
    patches.iter().map(|patch| patch.map(|point| moves.get(&key(point)).copied().unwrap_or_default())).collect()
}
