//! One glTF primitive as a geometry.

use flyby_base::Result;
use flyby_mesh::{Geometry, SkinWeights, Vertex};
use flyby_model::Model;
use glam::Vec3;

use super::data::{Data, Numbers};
use super::material::Surface;
use super::schema::{Primitive, item};
use super::{damaged, draco};
use crate::{count_triangles, count_wires};

/// glTF asks for flat faces where a file has no normals.
const FLAT: f32 = 0.999_99;
/// A vertex keeps its four strongest joints. Losing less than this share of its weight cannot be seen.
const UNSEEN_WEIGHT: f32 = 0.1;

/// The attributes of a primitive, wherever they are stored.
struct Vertices<'a> {
    primitive: &'a Primitive,
    unpacked: Option<draco::Unpacked<'a>>,
    count: Option<usize>,
}

impl Vertices<'_> {
    /// It is empty if the primitive has no such attribute.
    fn attribute(&self, name: &str, data: &mut Data) -> Result<Numbers> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(Numbers::default()) };
        let accessor = item(&data.document.accessors, index, "accessor")?;
        let unpacked = self.unpacked.as_ref().map(|own| own.attribute(name, accessor, data)).transpose()?;
        self.checked(unpacked.flatten().map_or_else(|| data.numbers(index), Ok)?, name)
    }

    fn checked(&self, numbers: Numbers, name: &str) -> Result<Numbers> {
        if self.count.is_some_and(|count| numbers.count() < count) {
            return Err(damaged(format!("a mesh's {name} does not have one element for each vertex")));
        }
        Ok(numbers)
    }

    fn bindings(&self, data: &mut Data, model: &mut Model) -> Result<Vec<SkinWeights>> {
        let mut sets = Vec::new();
        for set in (0..).take_while(|set| self.primitive.attributes.contains_key(&format!("JOINTS_{set}"))) {
            sets.push((
                self.attribute(&format!("JOINTS_{set}"), data)?,
                self.attribute(&format!("WEIGHTS_{set}"), data)?,
            ));
        }
        let mut pulls: Vec<(f32, f32)> = Vec::new();
        let binding = |at: usize| {
            pulls.clear();
            for (joints, weights) in &sets {
                pulls.extend(joints.at(at, [0.0; 4]).into_iter().zip(weights.at(at, [0.0; 4])));
            }
            if pulls.len() > 4 {
                flyby_base::Ordered::order_by(&mut pulls[..], |a, b| b.1.total_cmp(&a.1));
                if pulls[4..].iter().map(|pull| pull.1).sum::<f32>() > UNSEEN_WEIGHT {
                    model.skip("the joints of a vertex after its strongest four");
                }
            }
            let total: f32 = pulls[..4].iter().map(|pull| pull.1).sum();
            let weights = if total > 0.0 { [0, 1, 2, 3].map(|at| pulls[at].1 / total) } else { [1.0, 0.0, 0.0, 0.0] };
            SkinWeights { joints: [0, 1, 2, 3].map(|at| pulls[at].0 as u16), weights }
        };
        Ok((0..self.count.filter(|_| !sets.is_empty()).unwrap_or(0)).map(binding).collect())
    }
}

/// Joins vertices into triangles, or into guides for lines and points.
fn connect(geometry: &mut Geometry, mode: u32, indices: &[u32]) -> Result<()> {
    let strip = || indices.array_windows().copied();
    match mode {
        0 => geometry.guides = indices.iter().map(|&point| [point; 2]).collect(),
        1 => geometry.guides = indices.as_chunks().0.to_vec(),
        2 => geometry.guides = strip().chain(indices.last().map(|&last| [last, indices[0]])).collect(),
        3 => geometry.guides = strip().collect(),
        4 => geometry.triangles = indices.as_chunks().0.to_vec(),
        5 => {
            let turned = |(at, &[a, b, c]): (usize, &[u32; 3])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] };
            geometry.triangles = indices.array_windows().enumerate().map(turned).collect();
        }
        6 => geometry.triangles = strip().skip(1).map(|[b, c]| [indices[0], b, c]).collect(),
        _ => return Err(damaged(format!("a mesh has the mode {mode}"))),
    }
    count_wires(geometry.guides.len())
}

pub(super) fn geometry(
    primitive: &Primitive,
    surface: &Surface,
    data: &mut Data,
    model: &mut Model,
) -> Result<Geometry> {
    let mut own = Vertices { primitive, unpacked: draco::Unpacked::of(primitive, data)?, count: None };
    let positions = own.attribute("POSITION", data)?;
    let count = positions.count();
    if count == 0 {
        return Ok(Geometry::default());
    }
    own.count = Some(count);
    count_triangles(count / 3)?;
    let mut mode = primitive.mode.unwrap_or(4);
    let indices: Vec<u32> = match (&own.unpacked, primitive.indices) {
        (Some(unpacked), _) if let Some(indices) = unpacked.indices() => {
            mode = 4;
            indices
        }
        (None, Some(accessor)) => data.numbers(accessor)?.values.into_iter().map(|index| index as u32).collect(),
        _ => (0..count as u32).collect(),
    };

    let normals = own.attribute("NORMAL", data)?;
    let uvs = own.attribute(&format!("TEXCOORD_{}", surface.sets.first().unwrap_or(&0)), data)?;
    // Exporters write no number for a vertex that was never unwrapped.
    let uv = |uvs: &Numbers, at: usize| uvs.at(at, [0.0; 2]).map(|part| if part.abs() < 1e9 { part } else { 0.0 });
    let vector = |numbers: &Numbers, at: usize| Vec3::from(numbers.at(at, [0.0; 3]));
    let vertex = |at: usize| {
        let [u, v] = uv(&uvs, at);
        Vertex { position: vector(&positions, at), u, normal: vector(&normals, at).normalize_or_zero(), v }
    };
    let mut geometry = Geometry { vertices: (0..count).map(vertex).collect(), ..Geometry::default() };
    connect(&mut geometry, mode, &indices)?;

    if let Some(set) = surface.sets.get(1) {
        let second = own.attribute(&format!("TEXCOORD_{set}"), data)?;
        geometry.second_uvs = (0..second.count().min(count)).map(|at| uv(&second, at)).collect();
    }
    let colors = own.attribute("COLOR_0", data)?;
    let color = |at: usize| {
        let [red, green, blue, alpha] =
            colors.at(at, [1.0; 4]).map(|part| if part > 0.0 { part.min(1.0) } else { 0.0 });
        [red, green, blue, if surface.has_alpha { alpha } else { 1.0 }]
    };
    geometry.colors = (0..colors.count().min(count)).map(color).collect();
    geometry.bindings = own.bindings(data, model)?;
    for target in &primitive.targets {
        count_triangles(count * geometry.targets.len() / 4)?;
        let mut changes = |name: &str| match target.get(name) {
            Some(&accessor) => own.checked(data.numbers(accessor)?, name),
            None => Ok(Numbers::default()),
        };
        let shifts = changes("POSITION")?;
        let tilts = changes("NORMAL")?;
        geometry.targets.push((0..count).map(|at| [vector(&shifts, at), vector(&tilts, at)]).collect());
        if target.keys().any(|name| name.starts_with("COLOR") || name.starts_with("TEXCOORD")) {
            model.skip("the morphing of colours and texture points");
        }
    }
    geometry.check()?;
    if geometry.triangles.is_empty() {
        return Ok(geometry);
    }
    let mut geometry = geometry.with_normals(FLAT);
    if normals.count() == 0 && !primitive.targets.is_empty() {
        // With no normals, each face is shaded by its own as it morphs.
        geometry.vertices.iter_mut().for_each(|vertex| vertex.normal = Vec3::ZERO);
    }
    Ok(if primitive.material.is_none() { geometry.with_flat_mapping() } else { geometry })
}
