//! Lists the items of a pass for the card, with a tree of boxes around them.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use flyby_mesh::{Bounds, Bvh};
use flyby_render_cpu::solids::Arrangement;
use flyby_render_cpu::solids::item::SceneItem;
use flyby_render_cpu::solids::openness::Openness;
use flyby_render_cpu::solids::quadric::Quadric;
use flyby_render_cpu::solids::screen::{NEAR, is_out_of_view};
use flyby_render_cpu::solids::tessellate::ItemShape;
use flyby_render_cpu::solids::view::CameraSpace;
use glam::{Affine3A, DVec2, DVec3, Vec4Swizzles};
use rustc_hash::FxHashMap;

use super::Staged;
use super::materials::{self, Material};
use super::meshes::{Body, CONE, FIELD, LINES, MESH, Resident, SPHERE, tree_words};
use super::shaders::{
    BLOBS, CLEAR, FACETS, HULLS, MESHES, QUADRICS, RANKS, SEVERAL_ITEMS, UNLIT, VERTEX_COLORS, WIRES,
};
use crate::cover::Cover;
use crate::plan::{Planned, Planner, Refusal};
use crate::record::{Declarations, ROW, flags_if, words_of};

flags!(declare_traits from 0:
    IS_ANY,
    IS_IN_VIEW,
    /// It is in view, and only beams find it.
    IS_FOLLOWED,
    CASTS,
    /// It stops the rays from matt surfaces.
    SCATTERS,
    HIDES_BACKS,
    HIDES_BACKS_FROM_EYE,
    IS_MIRRORED,
    IS_LIT,
    HAS_OWN_COLORS,
    HAS_OUTSIDE,
    /// This bit and the next three are for the pictures of contact shade that it is in.
    IN_CONTACT,
);

/// Above its traits, an item has the number of those pictures that shade it, and its rank among flat shapes.
const DEGREES_SHIFT: u32 = 15;
const RANK_SHIFT: u32 = 18;
/// A tag has room for no more.
const MOST_ITEMS: usize = (1 << 19) - 2;
/// With more items than this, each is taken to fill its whole box on the screen.
const MOST_CLOSELY_COVERED: usize = 16;

records! {
    pub struct Item {
        pose: Affine3A,
        /// These are places in the pass's lists.
        body: u32,
        material: u32,
        traits: u32,
        swell: f32,
    }
}

pub fn declare(all: &mut Declarations) {
    all.stored::<Item>();
    declare_traits(all);
    constants!(all; DEGREES_SHIFT, RANK_SHIFT);
}

/// A run of items that share a mesh.
#[derive(Clone)]
pub struct Group {
    pub items: Range<u32>,
    pub triangles: u32,
    /// The word of the heap at which the mesh's list of vertex numbers starts.
    pub numbers: u32,
}

/// Where the items are, and how they are found.
pub struct Placed {
    pub cover: Cover,
    /// Those whose backs show, and the others.
    pub groups: [Vec<Group>; 2],
    /// These say what the pass holds, and not what is in view, so that a moving camera needs no other shader.
    pub has_rasterised: bool,
    pub has_followed: bool,
    pub may_cross: bool,
}

/// The bodies and the materials of a pass, each listed once.
#[derive(Default)]
struct Lists {
    bodies: Vec<Resident>,
    materials: Vec<Material>,
    body_places: FxHashMap<[u64; 2], Option<u32>>,
    material_places: FxHashMap<usize, u32>,
}

fn address_of<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

fn of_quadric(quadric: Quadric) -> Resident {
    let body = match quadric {
        Quadric::Sphere => Body { kind: SPHERE, ..Body::default() },
        Quadric::Cone { middle, slope } => Body { kind: CONE, middle, slope, ..Body::default() },
    };
    Resident { body, boxes: [quadric.bounds()].into(), has_pieces: false }
}

impl Lists {
    /// `None` if it has nothing to draw.
    fn body(&mut self, item: &SceneItem, planner: &mut Planner) -> Planned<Option<u32>> {
        let line_width = item.stroke.map(|(_, width)| width);
        let key = match &item.body {
            ItemShape::Quadric(Quadric::Sphere) => [0, 0],
            ItemShape::Quadric(Quadric::Cone { middle, slope }) => [1, bytemuck::cast([*middle, *slope])],
            ItemShape::Mesh(mesh) => [address_of(mesh) as u64, line_width.unwrap_or(0.0).to_bits()],
            ItemShape::Field(field) => [address_of(field) as u64, 0],
            ItemShape::Cluster(_) => return Ok(None),
        };
        if let Some(known) = self.body_places.get(&key) {
            return Ok(*known);
        }
        let resident = match &item.body {
            ItemShape::Quadric(quadric) => Some(of_quadric(*quadric)),
            ItemShape::Mesh(mesh) => Some(planner.mesh(mesh, line_width)?).filter(|own| own.body.entries != 0),
            ItemShape::Field(field) => planner.field(field)?,
            ItemShape::Cluster(_) => None,
        };
        let place = resident.is_some().then_some(self.bodies.len() as u32);
        self.bodies.extend(resident);
        Ok(*self.body_places.entry(key).or_insert(place))
    }

    fn material(&mut self, item: &SceneItem, view: &CameraSpace, planner: &mut Planner) -> Planned<u32> {
        Ok(match self.material_places.entry(address_of(&item.look)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(free) => {
                self.materials.push(planner.material(&item.look, view.scale)?);
                *free.insert(self.materials.len() as u32 - 1)
            }
        })
    }
}

/// Whether the card can take rays into an item's space. One that is too small to see need not be drawn at all.
fn is_drawn(item: &SceneItem) -> Planned<bool> {
    let is_invertible = (1e-30..1e30).contains(&item.pose.matrix3.determinant().abs());
    let size = item.scale * item.body.bounds().size().max_element();
    let is_unseen =
        (size < 1e-9 && item.stroke.is_none()) || (item.inverse.is_none() && item.body.geometry().is_none());
    if is_invertible || is_unseen { Ok(is_invertible) } else { Err(Refusal::Unfit) }
}

fn is_lit(item: &SceneItem) -> bool {
    item.look.material.finish.unlit < 1.0 && item.stroke.is_none()
}

fn traits(item: &SceneItem, arrangement: &Arrangement) -> u32 {
    let material = &item.look.material;
    let is_open_mesh = matches!(&item.body, ItemShape::Mesh(mesh) if !mesh.closed);
    u32::from(item.rank) << RANK_SHIFT
        | flags_if([
            (IS_ANY, true),
            (CASTS, item.stroke.is_none() && material.casts && arrangement.may_cast(item)),
            (SCATTERS, material.casts || material.catches_shadows),
            (HIDES_BACKS, item.hides_backs()),
            (HIDES_BACKS_FROM_EYE, item.hides_backs() || item.hides_inside),
            (IS_MIRRORED, item.handedness < 0.0),
            (IS_LIT, is_lit(item)),
            (HAS_OWN_COLORS, item.has_own_colors),
            (HAS_OUTSIDE, material.one_sided || !is_open_mesh),
        ])
}

fn contact_traits(index: usize, item: &SceneItem, openness: &Openness) -> u32 {
    let pictures = &openness.pictures;
    let degrees = pictures.iter().take_while(|(degree, _)| *degree <= openness.solidities[index]).count() as u32;
    let is_drawn = !matches!(item.body, ItemShape::Field(_));
    let within = pictures.iter().enumerate().filter(|(_, (_, picture))| is_drawn && picture.members[index]);
    within.fold(degrees << DEGREES_SHIFT, |traits, (picture, _)| traits | IN_CONTACT << picture)
}

fn features(item: &SceneItem, body: &Body) -> u32 {
    let has_clear_colors = !item.is_opaque && item.look.is_opaque() && !item.look.material.catches_shadows;
    materials::features(&item.look)
        | flags_if([
            (MESHES, body.kind == MESH),
            (QUADRICS, body.kind <= CONE),
            (WIRES, body.kind == LINES),
            (BLOBS, body.kind == FIELD),
            (HULLS, item.swell > 0.0 && body.kind == MESH),
            (RANKS, item.rank > 0),
            (VERTEX_COLORS, body.colors != 0),
            (CLEAR, has_clear_colors),
            (UNLIT, !is_lit(item)),
            (FACETS, body.numbers == 0 || item.handedness < 0.0),
        ])
}

fn corners(bounds: Bounds, item: &SceneItem) -> [DVec3; 8] {
    let swell = if item.body.geometry().is_some() { item.swell } else { 0.0 };
    Bounds { min: bounds.min - swell, max: bounds.max + swell }.corners(&item.pose)
}

/// The pixels that lie beside an item's box and may yet show it.
fn margin(item: &SceneItem) -> f64 {
    1.0 + item.stroke.map_or(0.0, |(_, width)| width)
}

/// Adds a box of an item to a cover, and returns whether any of it may be in view.
fn add_box(cover: &mut Cover, bounds: Bounds, item: &SceneItem, view: &CameraSpace) -> bool {
    let seen = corners(bounds, item).map(|corner| view.projection * corner.extend(1.0));
    if is_out_of_view(&seen, view.size, margin(item)) {
        return false;
    }
    let places = seen.iter().map(|corner| corner.xy() / corner.w);
    let [least, most] = match seen.iter().all(|corner| corner.w > NEAR) {
        true => [places.clone().fold(DVec2::INFINITY, DVec2::min), places.fold(DVec2::NEG_INFINITY, DVec2::max)],
        false => [DVec2::ZERO, view.size],
    };
    // A block of 2 × 2 pixels is wholly in the cover or not at all.
    let [least, most] = [((least - margin(item)) / 2.0).floor(), ((most + margin(item)) / 2.0).ceil()];
    cover.add_box((2.0 * least).as_vec2(), (2.0 * most).as_vec2()) > 0
}

/// An item's box in the view's space, with room for the width of its lines.
fn bounds_in_view(item: &SceneItem, view: &CameraSpace) -> Bounds {
    let bounds = Bounds::of(corners(item.body.bounds(), item).map(DVec3::as_vec3));
    let depth = if view.flat { 1.0 } else { bounds.min.z.abs().max(bounds.max.z.abs()) };
    let room = item.stroke.map_or(0.0, |(_, width)| (width as f32 + 4.0) * view.pixel * depth);
    // A flat shape of some rank is met a little before its place.
    let room = room + if item.rank > 0 { (2e-6 * f32::from(item.rank) + view.pixel) * depth } else { 0.0 };
    Bounds { min: bounds.min - room, max: bounds.max + room }
}

/// An item as the card has it, with what the host needs to put it in its place.
struct Listed {
    item: Item,
    bounds: Bounds,
    /// Those of a mesh that is in view and is rasterised.
    triangles: Option<u32>,
}

/// `None` if nothing is in view.
pub(super) fn stage(
    arrangement: &Arrangement,
    openness: Option<&Openness>,
    planner: &mut Planner,
    staged: &mut Staged,
) -> Planned<Option<Placed>> {
    let Arrangement { items, view, .. } = arrangement;
    let mut lists = Lists::default();
    let mut listed = Vec::new();
    let cover = Cover::none(planner.frame);
    let mut placed =
        Placed { cover, groups: Default::default(), has_rasterised: false, has_followed: false, may_cross: false };
    for (index, item) in items.iter().enumerate() {
        let Some(body) = lists.body(item, planner)? else { continue };
        let bounds = bounds_in_view(item, view);
        if !is_drawn(item)? || !bounds.centre().is_finite() {
            continue;
        }
        let resident = &lists.bodies[body as usize];
        let whole = [item.body.bounds()];
        let boxes = if items.len() <= MOST_CLOSELY_COVERED { &resident.boxes[..] } else { &whole };
        let is_in_view = boxes.iter().filter(|bounds| add_box(&mut placed.cover, **bounds, item, view)).count() > 0;
        let hides_all = item.is_opaque || item.look.material.catches_shadows;
        let is_rasterised = resident.body.kind == MESH && hides_all && item.rank == 0;
        placed.may_cross |= is_rasterised && (placed.has_rasterised || resident.has_pieces);
        placed.has_rasterised |= is_rasterised;
        placed.has_followed |= !is_rasterised;
        staged.features |= features(item, &resident.body);

        let traits = traits(item, arrangement)
            | flags_if([(IS_IN_VIEW, is_in_view), (IS_FOLLOWED, is_in_view && !is_rasterised)])
            | openness.map_or(0, |openness| contact_traits(index, item, openness));
        let material = lists.material(item, view, planner)?;
        let triangles =
            item.body.geometry().filter(|_| is_rasterised && is_in_view).map(|own| own.triangles.len() as u32);
        listed.push(Listed {
            item: Item { pose: item.pose.as_affine3a(), body, material, traits, swell: item.swell },
            bounds,
            triangles,
        });
    }
    if listed.len() > MOST_ITEMS {
        return Err(Refusal::Unfit);
    }
    if placed.cover.is_empty() {
        return Ok(None);
    }
    send(listed, lists, &mut placed, planner, staged).map(|()| Some(placed))
}

/// Puts the items that are rasterised first, in runs that one draw takes, and sends all the lists.
fn send(
    mut listed: Vec<Listed>,
    lists: Lists,
    placed: &mut Placed,
    planner: &mut Planner,
    staged: &mut Staged,
) -> Planned<()> {
    let culls = |own: &Listed| own.item.traits & HIDES_BACKS_FROM_EYE != 0;
    let run = |own: &Listed| own.triangles.map_or((true, false, 0), |_| (false, culls(own), own.item.body));
    listed.sort_by_key(run);
    let scene = &mut staged.scene;
    let mut first_triangles = Vec::new();
    for same in listed.chunk_by(|a, b| run(a) == run(b)) {
        let Some(triangles) = same[0].triangles else { break };
        let first = first_triangles.len() as u32;
        let numbers = ROW as u32 * lists.bodies[same[0].item.body as usize].body.numbers;
        placed.groups[usize::from(culls(&same[0]))].push(Group {
            items: first..first + same.len() as u32,
            triangles,
            numbers,
        });
        for _ in same {
            first_triangles.push(scene.rasterised_triangles);
            scene.rasterised_triangles += triangles;
        }
    }
    scene.rasterised_items = first_triangles.len() as u32;
    scene.first_triangles = planner.store.images.put(first_triangles)?;

    scene.item = listed[0].item;
    scene.body = lists.bodies[scene.item.body as usize].body;
    scene.material = lists.materials[scene.item.material as usize];
    staged.features |= flags_if([(SEVERAL_ITEMS, listed.len() > 1)]);
    let tree = Bvh::new(&listed.iter().map(|own| own.bounds).collect::<Vec<_>>(), 1);
    let heap = &mut planner.store.shapes;
    scene.tree = heap.put(tree_words(&tree, |first| tree.items[first as usize]).collect())?;
    scene.items = heap.put(words_of(listed.iter().map(|own| own.item)))?;
    scene.bodies = heap.put(words_of(lists.bodies.iter().map(|own| own.body)))?;
    scene.materials = heap.put(words_of(lists.materials))?;
    Ok(())
}
