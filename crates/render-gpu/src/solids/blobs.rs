//! Puts fields of blobs in the heap. A cluster's atoms are sent once, and a frame adds only the poses of its copies.

use std::sync::Arc;

use flyby_mesh::{Bounds, Bvh};
use flyby_render_cpu::solids::blobs::{self, ClusterAtom, NEIGHBOURHOOD, PlacedBall};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::meshes::{Body, FIELD, Resident, tree_words};
use crate::heap::Source;
use crate::plan::{Planned, Planner, Refusal};
use crate::record::{Declarations, Field as _, ROW, words_of};

records! {
    struct Atom {
        centre: Vec3,
        radius: f32,
        color: Vec3,
        shade: Vec4,
    }

    /// Its tree and its atoms follow it, so many rows on.
    struct Cluster {
        centre: Vec3,
        radius: f32,
        tree: u32,
        atoms: u32,
        largest: f32,
    }

    struct Copy {
        pose: Affine3A,
        cluster: u32,
        scale: f32,
    }

    struct Field {
        cue_color: Vec3,
        cue_share: f32,
        cued: Vec2,
        /// It is 0 for hard spheres.
        sharpness: f32,
        size: f32,
        /// The radii at which a blob ends, and at which it no longer adds to a shadow.
        reach: f32,
        shadow_reach: f32,
        occlusion: f32,
        /// How far beyond its box a copy shades others, or 0 if none does.
        neighbourhood: f32,
    }
}

pub fn declare(all: &mut Declarations) {
    all.stored::<Atom>();
    all.stored::<Cluster>();
    all.stored::<Copy>();
    all.stored::<Field>();
}

fn cluster_words(cluster: &blobs::Cluster) -> Vec<u32> {
    let boxed = |atom: &ClusterAtom| Bounds { min: atom.centre - atom.radius, max: atom.centre + atom.radius };
    let tree = Bvh::new(&cluster.atoms.iter().map(boxed).collect::<Vec<_>>(), 4);
    let start = Cluster::WORDS / ROW;
    let whole = &cluster.whole;
    let mut words = words_of([Cluster {
        centre: whole.centre,
        radius: whole.radius + whole.largest,
        tree: start as u32,
        atoms: (start + 2 * tree.nodes.len()) as u32,
        largest: whole.largest,
    }]);
    words.extend(tree_words(&tree, |first| first));
    words.extend(words_of(tree.items.iter().map(|index| {
        let ClusterAtom { centre, radius, color, shade } = cluster.atoms[*index as usize];
        Atom { centre, radius, color, shade }
    })));
    words
}

impl Planner<'_> {
    /// `None` if it has no copies.
    pub(super) fn field(&mut self, field: &blobs::Field) -> Planned<Option<Resident>> {
        if !field.is_round() {
            return Err(Refusal::Unfit);
        }
        let style = &field.style;
        let boxed = |copy: &PlacedBall| {
            let whole = &copy.cluster.whole;
            let centre = copy.pose.transform_point3(whole.centre);
            let radius = (whole.radius + whole.largest * (style.size * field.reach).max(1.0)) * copy.scale;
            Bounds { min: centre - radius, max: centre + radius }
        };
        let boxes: Arc<[Bounds]> = field.copies.iter().map(boxed).collect();
        if boxes.is_empty() {
            return Ok(None);
        }
        let tree = Bvh::new(&boxes, 2);
        let mut copies = Vec::new();
        for PlacedBall { cluster, pose, scale, .. } in tree.items.iter().map(|index| &field.copies[*index as usize]) {
            let cluster = self.store.shapes.keep(Source::shared(cluster, 0), || cluster_words(cluster))?;
            copies.push(Copy { pose: *pose, cluster, scale: *scale });
        }

        let has_neighbours = field.copies.iter().any(|copy| !copy.neighbours.is_empty());
        let widest = boxes.iter().map(|bounds| bounds.size().x / 2.0).fold(0.0, f32::max);
        let record = Field {
            cue_color: style.cue.map_or(Vec3::ZERO, |cue| cue.color),
            cue_share: style.cue.map_or(0.0, |cue| cue.share),
            cued: Vec2::new(field.cued[0], field.cued[1].max(field.cued[0].next_up())),
            sharpness: style.sharpness().unwrap_or(0.0),
            size: style.size,
            reach: field.reach,
            shadow_reach: field.copies.iter().map(|copy| field.shadow_reach(copy)).fold(0.0, f32::max),
            occlusion: style.occlusion,
            neighbourhood: if has_neighbours { (0.5 * NEIGHBOURHOOD - 1.0) * widest } else { 0.0 },
        };
        let heap = &mut self.store.shapes;
        let body = Body {
            kind: FIELD,
            tree: heap.put(tree_words(&tree, |first| first).collect())?,
            entries: heap.put(words_of(copies))?,
            vertices: heap.put(words_of([record]))?,
            ..Body::default()
        };
        Ok(Some(Resident { body, boxes, has_pieces: false }))
    }
}
