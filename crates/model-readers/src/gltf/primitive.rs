//! One glTF primitive as a geometry.

use flyby_base::Result;
use flyby_mesh::{Geometry, SkinWeights, Vertex};
use flyby_model::Model;
use glam::Vec3;
use gltf::material::AlphaMode;
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};

use super::data::Data;
use crate::count_triangles;

/// glTF asks for flat faces where a file has no normals.
const FLAT: f32 = 0.999_99;

pub(super) fn geometry(primitive: &Primitive, data: &mut Data, model: &mut Model) -> Result<Geometry> {
    let count = primitive.get(&Semantic::Positions).map_or(0, |accessor| accessor.count());
    count_triangles(count / 3)?;
    let indices: Vec<u32> = match primitive.indices() {
        Some(accessor) => data.numbers(&accessor)?.into_iter().map(|index| index as u32).collect(),
        None => (0..count as u32).collect(),
    };
    let triangles = match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleFan => indices.array_windows().skip(1).map(|&[b, c]| [indices[0], b, c]).collect(),
        Mode::TriangleStrip => indices
            .array_windows()
            .enumerate()
            .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] })
            .collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => {
            model.skip("lines and points");
            return Ok(Geometry::default());
        }
    };
    if primitive.get(&Semantic::Joints(1)).is_some() {
        model.skip("the joints of a vertex after its first four");
    }

    let material = primitive.material();
    let set = material.pbr_metallic_roughness().base_color_texture().map_or(0, |info| info.tex_coord());
    let [positions, normals, uvs, colors, joints, weights] = [
        Semantic::Positions,
        Semantic::Normals,
        Semantic::TexCoords(set),
        Semantic::Colors(0),
        Semantic::Joints(0),
        Semantic::Weights(0),
    ]
    .map(|semantic| data.attribute(primitive.get(&semantic), count));
    let positions = positions?;
    let normals = normals?;
    let uvs = uvs?;
    let mut colors = colors?;
    if material.alpha_mode() == AlphaMode::Opaque {
        colors.iter_mut().for_each(|color| color[3] = 1.0);
    }
    let vector = |list: &[[f32; 4]], at: usize| list.get(at).map_or(Vec3::ZERO, |parts| Vec3::from_slice(parts));
    let vertex = |at: usize| {
        let uv = vector(&uvs, at);
        Vertex { position: vector(&positions, at), u: uv.x, normal: vector(&normals, at).normalize_or_zero(), v: uv.y }
    };
    let binding = |(joints, weights): ([f32; 4], [f32; 4])| {
        let total = weights.iter().sum::<f32>();
        let weights = if total > 0.0 { weights.map(|weight| weight / total) } else { [1.0, 0.0, 0.0, 0.0] };
        SkinWeights { joints: joints.map(|joint| joint as u16), weights }
    };
    let bindings = joints?.into_iter().zip(weights?).map(binding).collect();
    let mut geometry =
        Geometry { vertices: (0..count).map(vertex).collect(), triangles, colors, bindings, ..Geometry::default() };
    for target in primitive.morph_targets() {
        count_triangles(count * geometry.targets.len() / 4)?;
        let shifts = data.attribute(target.positions(), count)?;
        let tilts = data.attribute(target.normals(), count)?;
        geometry.targets.push((0..count).map(|at| [vector(&shifts, at), vector(&tilts, at)]).collect());
    }
    geometry.check()?;
    Ok(geometry.with_normals(FLAT).with_flat_mapping())
}
