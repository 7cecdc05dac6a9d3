//! PLY files, binary or text: meshes and clouds of points, with their colours.

use flyby_base::asset::plain_text;
use flyby_base::{Error, Result, fail, limits};
use flyby_mesh::{Builder, CREASE, Corner, Geometry};
use flyby_model::{Model, Piece};
use flyby_passes::solids::{Map, MapRole, Material};
use flyby_picture::linear_from_srgb;
use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Header, Property, PropertyAccess, PropertyAccessResult};

use crate::{Neighbours, count_triangles, count_wires};

/// A Gaussian splat holds its colour as the first spherical harmonic, whose value this is.
const FIRST_HARMONIC: f32 = 0.282_095;

struct Point {
    position: DVec3,
    normal: Vec3,
    uv: Vec2,
    /// These are sRGB levels from 0 to 1.
    color: Vec3,
}

/// A face or an edge.
#[derive(Default)]
struct Link {
    corners: Vec<u32>,
    uvs: Vec<f32>,
    texture: usize,
    color: Option<Vec3>,
}

/// A channel of a colour, as a share of the most that its type holds.
fn level(property: &Property, value: f32) -> f32 {
    match property {
        Property::UShort(_) if value > 255.0 => value / 65_535.0,
        Property::Float(_) | Property::Double(_) if value <= 1.0 => value,
        _ => value / 255.0,
    }
}

fn channel(name: &str) -> Option<usize> {
    let name = name.trim_start_matches("diffuse_");
    [["red", "r"], ["green", "g"], ["blue", "b"]].iter().position(|names| names.contains(&name))
}

impl PropertyAccess for Point {
    fn new() -> Self {
        Self { position: DVec3::ZERO, normal: Vec3::ZERO, uv: Vec2::Y, color: Vec3::ONE }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let value = property.to_f32_lossy().unwrap_or(0.0);
        let exact = if let Property::Double(exact) = property { exact } else { value.into() };
        let axis = |names: [&str; 3]| names.iter().position(|own| *own == name);
        match name {
            _ if let Some(axis) = axis(["x", "y", "z"]) => self.position[axis] = exact,
            _ if let Some(axis) = axis(["nx", "ny", "nz"]) => self.normal[axis] = value,
            _ if let Some(channel) = channel(name) => self.color[channel] = level(&property, value),
            _ if let Some(channel) = axis(["f_dc_0", "f_dc_1", "f_dc_2"]) => {
                self.color[channel] = 0.5 + FIRST_HARMONIC * value;
            }
            "s" | "u" | "texture_u" | "texture_s" => self.uv.x = value,
            "t" | "v" | "texture_v" | "texture_t" => self.uv.y = value,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

impl PropertyAccess for Link {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let value = property.to_f32_lossy().unwrap_or(0.0);
        match (name, property) {
            // A negative index is then one that no vertex has.
            ("vertex_indices" | "vertex_index", own) => self.corners = own.to_u32_list().unwrap_or(vec![u32::MAX; 3]),
            ("vertex1" | "vertex2", _) => self.corners.push(value as u32),
            ("texcoord", Property::ListFloat(uvs)) => self.uvs = uvs,
            ("texnumber", _) => self.texture = value as usize,
            (_, own) if let Some(channel) = channel(name) => {
                self.color.get_or_insert(Vec3::ONE)[channel] = level(&own, value);
            }
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

fn damaged(error: impl ToString) -> Error {
    let cause: String = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ").chars().take(160).collect();
    if cause.contains("failed to fill") {
        return Error::new("it is cut short; download or export it again");
    }
    Error::new(format!("it is damaged or cut short ({cause}); export it again"))
}

/// The file as the library needs it: with no byte order mark, blank lines or padding in its text.
fn plain(bytes: &[u8]) -> Result<Vec<u8>> {
    const END: &[u8] = b"end_header";
    let Some(end) = bytes.windows(END.len()).position(|window| window == END) else {
        plain_text(&bytes[..bytes.len().min(64)])?;
        fail!("it has no line end_header, so it is no PLY file; export it again");
    };
    let tidied = |text: &str| -> String {
        let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        lines.filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
    };
    let header = tidied(&plain_text(&bytes[..end + END.len()])?);
    let rest = &bytes[end + END.len()..];
    if header.lines().any(|line| line.starts_with("format ascii")) {
        return Ok((header + &tidied(&plain_text(rest)?)).into_bytes());
    }
    let is_crlf = bytes[..end].ends_with(b"\r\n") && rest.starts_with(b"\r\n");
    Ok([header.as_bytes(), rest.get(1 + usize::from(is_crlf)..).unwrap_or_default()].concat())
}

/// The points, faces and edges.
fn elements(bytes: &[u8], model: &mut Model) -> Result<(Header, Vec<Point>, [Vec<Link>; 2])> {
    let mut reader = Reader::new(bytes);
    let header = Parser::<Point>::new().read_header(&mut reader).map_err(damaged)?;
    let count = |name: &str| header.elements.get(name).map_or(0, |element| element.count);
    count_triangles(count("face").max(count("vertex") / 3))?;
    count_wires(count("edge").max(if count("face") == 0 { count("vertex") } else { 0 }))?;
    let (mut points, mut faces, mut edges) = Default::default();
    for (name, element) in &header.elements {
        if element.count > bytes.len() {
            return Err(damaged(format!("it counts {} of {name}", element.count)));
        }
        if name == "vertex" {
            points = Parser::new().read_payload_for_element(&mut reader, element, &header).map_err(damaged)?;
            if element.properties.contains_key("f_dc_0") {
                model.skip("the shapes of its Gaussian splats, which are drawn as dots");
            }
            continue;
        }
        let links = Parser::new().read_payload_for_element(&mut reader, element, &header).map_err(damaged)?;
        match &**name {
            "face" => faces = links,
            "edge" => edges = links,
            "tristrips" => model.skip("its triangle strips"),
            _ => {}
        }
    }
    Ok((header, points, [faces, edges]))
}

pub(crate) fn read(bytes: &[u8], neighbours: &mut Neighbours) -> Result<Model> {
    let mut model = Model::default();
    let (header, points, [faces, edges]) = elements(&plain(bytes)?, &mut model)?;
    if let Some(index) =
        faces.iter().chain(&edges).flat_map(|link| &link.corners).find(|own| **own as usize >= points.len())
    {
        fail!("a face uses vertex {index}, and there are only {}", points.len());
    }
    // A survey lies far from its origin, where 32 bits would not tell its points apart.
    let origin = points.first().map(|first| first.position).filter(|first| first.length() > 1e5).unwrap_or_default();
    let corner = |point: &Point, uv: Vec2, color: Vec3| Corner {
        color: color.map(|level| linear_from_srgb(level.clamp(0.0, 1.0))).extend(1.0).into(),
        ..Corner::new((point.position - origin).as_vec3(), point.normal.normalize_or_zero(), uv.with_y(1.0 - uv.y))
    };

    let textures: Vec<&str> =
        header.comments.iter().filter_map(|comment| comment.strip_prefix("TextureFile ")).collect();
    let mut builders: Vec<Builder> = (0..textures.len().max(1)).map(|_| Builder::default()).collect();
    for face in faces.iter().filter(|face| face.corners.len() >= 3) {
        if face.corners.len() > limits::POINTS {
            fail!("a face has more than {} corners; export it as triangles", limits::POINTS);
        }
        let builder = &mut builders[face.texture.min(textures.len().max(1) - 1)];
        let add = |(at, &index): (usize, &u32)| {
            let point = &points[index as usize];
            let uv = face.uvs.as_chunks().0.get(at).map_or(point.uv, |uv| Vec2::from(*uv));
            builder.corner(corner(point, uv, face.color.unwrap_or(point.color)))
        };
        let corners: Vec<u32> = face.corners.iter().enumerate().map(add).collect();
        builder.face(&corners, &[]);
        count_triangles(builder.triangles())?;
    }
    for (index, builder) in builders.into_iter().enumerate() {
        let Some(shape) = model.keep_mesh(&builder.finish(CREASE).with_flat_mapping())? else { continue };
        let image = textures.get(index).and_then(|path| neighbours.image(path.trim(), &mut model));
        let material =
            image.map(|image| Material { maps: vec![Map::new(MapRole::Color, image)], ..Material::default() });
        model.pieces.push(Piece::still(shape, material));
    }

    let mut guides: Vec<[u32; 2]> = edges.iter().filter_map(|edge| edge.corners.first_chunk().copied()).collect();
    if faces.is_empty() && edges.is_empty() {
        guides = (0..points.len() as u32).map(|point| [point; 2]).collect();
    }
    if !guides.is_empty() {
        // A scanner writes no number for a point that it missed.
        let is_finite = |index: &u32| points[*index as usize].position.is_finite();
        guides.retain(|ends| ends.iter().all(is_finite));
        let placed = |point: &Point| match point.position.is_finite() {
            true => corner(point, Vec2::ZERO, point.color),
            false => corner(&points[guides.first().map_or(0, |ends| ends[0] as usize)], Vec2::ZERO, Vec3::ONE),
        };
        let (vertices, colors) = points.iter().map(placed).map(|corner| (corner.vertex, corner.color)).unzip();
        let shape = model.keep_wires(&Geometry { vertices, colors, guides, ..Geometry::default() })?;
        model.pieces.extend(shape.map(|shape| Piece::still(shape, Some(Material::ink(Vec4::ONE)))));
    }
    model.pieces.iter_mut().for_each(|piece| piece.solid.pose.translation = origin);
    Ok(model)
}
