//! Wavefront OBJ files, with their MTL materials.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use flyby_base::asset::plain_text;
use flyby_base::{Error, Result, fail, limits, quoted};
use flyby_mesh::{Builder, CREASE, Corner};
use flyby_model::{Model, Piece};
use flyby_passes::solids::{Bump, Finish, Map, MapRole, Material};
use flyby_picture::linear_from_srgb;
use glam::{Affine2, Vec2, Vec3};
use tobj::{LoadError, LoadOptions};

use crate::{Neighbours, count_triangles};

/// The statements as the library needs them, each on the line that it starts on: continued lines joined, and
/// comments and padding gone.
fn statements(bytes: &[u8], mut keep: impl FnMut(&str, &str) -> bool) -> Result<String> {
    let text = plain_text(bytes)?;
    let mut plain = String::with_capacity(bytes.len());
    let mut lines = text.lines().map(str::trim);
    while let Some(line) = lines.next() {
        let mut line = std::borrow::Cow::from(line);
        let mut count = 1;
        while line.ends_with('\\') && !line.starts_with('#') {
            line.to_mut().pop();
            line.to_mut().extend([" ", lines.next().unwrap_or_default()]);
            count += 1;
        }
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let is_name = word.contains("mtl") || word.starts_with("map_");
        let rest = if is_name { rest } else { rest.split('#').next().unwrap_or_default() }.trim();
        if !rest.is_empty() && !word.starts_with('#') && keep(word, rest) {
            plain.extend([word, " ", rest]);
            // A colour of one number is a grey.
            if ["Ka", "Kd", "Ks", "Ke", "Tf"].contains(&word) && rest.parse::<f32>().is_ok() {
                plain.extend([" ", rest, " ", rest]);
            }
        }
        plain.extend(std::iter::repeat_n('\n', count));
    }
    Ok(plain)
}

/// `rest` is what the library left unread.
fn explain(error: LoadError, text: &str, rest: &[u8]) -> Error {
    let read = &text[..text.len() - rest.len()];
    let number = read.lines().count();
    let line = read.lines().last().unwrap_or_default();
    Error::new(match error {
        LoadError::FaceVertexOutOfBounds
        | LoadError::FaceNormalOutOfBounds
        | LoadError::FaceTexCoordOutOfBounds
        | LoadError::FaceColorOutOfBounds => {
            format!(
                "a face at or before line {number} uses a vertex, normal or texture point that the file does not have; export it again"
            )
        }
        _ if line.contains(',') => format!("line {number} has a comma: {}; write decimals with a point", quoted(line)),
        _ => format!("line {number} cannot be read ({error}): {}; export it again", quoted(line)),
    })
}

/// The file of a map, and the numbers after each of the options that stand before it.
fn map_statement(statement: &str) -> (String, BTreeMap<&str, Vec<f32>>) {
    let mut words = statement.split_whitespace().peekable();
    let mut options = BTreeMap::new();
    while let Some(option) = words.next_if(|word| word.starts_with('-')) {
        let is_value = |word: &&str| word.parse::<f32>().is_ok() || !word.contains(['.', '-']) && word.len() <= 3;
        options.insert(
            option,
            std::iter::from_fn(|| words.next_if(is_value)).filter_map(|word| word.parse().ok()).collect(),
        );
    }
    (words.collect::<Vec<_>>().join(" "), options)
}

fn material(own: &tobj::Material, neighbours: &mut Neighbours, model: &mut Model) -> Material {
    let sound = |number: f32| if number.is_finite() { number.clamp(0.0, 1.0) } else { 0.0 };
    let extra = |name: &str| own.unknown_param.get(name).and_then(|text| text.parse().ok()).map(sound);
    let mut image = |statement: Option<&String>| neighbours.image(&map_statement(statement?).0, model);
    let texture = image(own.diffuse_texture.as_ref());
    let matte = image(own.dissolve_texture.as_ref());
    let glow_map = image(own.unknown_param.get("map_Ke"));
    let bump = image(own.normal_texture.as_ref().or(own.unknown_param.get("norm"))).map(|image| {
        // Exporters put either kind of image here. A normal map is blue all over.
        let normals = neighbours.is_normal_map(&model.assets[&image]);
        let scale =
            own.normal_texture.as_ref().and_then(|statement| map_statement(statement).1.get("-bm")?.first().copied());
        Bump {
            image,
            depth: scale.filter(|scale| scale.is_finite()).unwrap_or(1.0) * if normals { 1.0 } else { 0.005 },
            normals,
        }
    });
    let others = [&own.ambient_texture, &own.specular_texture, &own.shininess_texture].into_iter().flatten();
    let others = others.chain(
        own.unknown_param
            .iter()
            .filter(|(name, _)| name.starts_with("map_") && *name != "map_Ke" || *name == "disp")
            .map(|entry| entry.1),
    );
    for statement in others.filter(|&other| Some(other) != own.diffuse_texture.as_ref()).collect::<BTreeSet<_>>() {
        model.skip(format!(
            "the map {}, which is not of colour, glow, bumps or opacity",
            quoted(&map_statement(statement).0)
        ));
    }

    let placing = own.diffuse_texture.as_deref().map(|statement| map_statement(statement).1).unwrap_or_default();
    let pair = |option, default| {
        Vec2::from_array([0, 1].map(|at| {
            placing
                .get(option)
                .and_then(|numbers| numbers.get(at).copied())
                .filter(|number| number.is_finite())
                .unwrap_or(default)
        }))
    };
    let scale = pair("-s", 1.0);
    let shift = pair("-o", 0.0);
    let opacity = own.dissolve.map(sound).or(extra("Tr").map(|clear| 1.0 - clear)).unwrap_or(1.0);
    let diffuse = own.diffuse.map_or(Vec3::ONE, |color| color.map(sound).into());
    // The width of GGX's highlight that matches this Phong exponent.
    let rough =
        own.shininess.filter(|shininess| *shininess > 0.0).map(|exponent| (2.0 / (exponent + 2.0)).sqrt().sqrt());
    let shine = own.specular.map_or(1.0, |color| sound(Vec3::from(color).max_element()) * 2.0);
    let glow = own.emissive.map_or(Vec3::ZERO, |parts| parts.map(sound).into());
    let has_texture = texture.is_some();
    let has_glow_map = glow_map.is_some();
    // An image that is both the texture and the matte has its opacity in its alpha.
    let matte = matte.filter(|matte| Some(matte) != texture.as_ref());
    let images = [(MapRole::Color, texture), (MapRole::Matte, matte), (MapRole::Glow, glow_map)];
    let maps =
        images.into_iter().filter_map(|(role, image)| Some(Map::new(role, image?))).chain(bump.map(Map::of_bump));
    let transform = Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(shift.x, 1.0 - scale.y - shift.y));
    let maps = maps.map(|map| Map { transform, ..map }).collect();
    Material {
        color: if has_texture && diffuse == Vec3::ZERO { Vec3::ONE } else { diffuse }.extend(1.0) * opacity,
        finish: Finish {
            rough: extra("Pr").or(rough).unwrap_or(0.4),
            metal: extra("Pm").unwrap_or(0.0),
            shine,
            ..Finish::PAINT
        },
        glow: match (glow, has_glow_map) {
            (_, false) if own.unknown_param.contains_key("map_Ke") => Vec3::ZERO,
            (Vec3::ZERO, true) => Vec3::ONE,
            _ => glow,
        },
        maps,
        ..Material::default()
    }
}

fn add_faces(mesh: &tobj::Mesh, builder: &mut Builder) -> Result<()> {
    fn row<const N: usize>(list: &[f32], index: Option<&u32>) -> Option<[f32; N]> {
        list.as_chunks().0.get(*index? as usize).copied()
    }
    let counts = mesh.face_arities.iter().map(|&count| count as usize).chain(std::iter::repeat(3));
    let mut start = 0;
    let mut corners = Vec::new();
    for count in
        counts.take(if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { mesh.face_arities.len() })
    {
        if count > limits::POINTS {
            fail!("a face has more than {} corners; export it as triangles", limits::POINTS);
        }
        corners.clear();
        corners.extend((start..start + count).map(|at| {
            let position = row(&mesh.positions, mesh.indices.get(at)).unwrap_or_default();
            let normal = row(&mesh.normals, mesh.normal_indices.get(at))
                .map_or(Vec3::ZERO, |parts| Vec3::from(parts).normalize_or_zero());
            let uv =
                row(&mesh.texcoords, mesh.texcoord_indices.get(at)).map_or(Vec2::ZERO, |[u, v]| Vec2::new(u, 1.0 - v));
            let [r, g, b] = row(&mesh.vertex_color, mesh.indices.get(at))
                .map_or([1.0; 3], |parts| parts.map(|part| linear_from_srgb(part).min(1.0)));
            builder.corner(Corner { color: [r, g, b, 1.0], ..Corner::new(position.into(), normal, uv) })
        }));
        builder.face(&corners, &[]);
        count_triangles(builder.triangles())?;
        start += count;
    }
    Ok(())
}

pub(crate) fn read(bytes: &[u8], neighbours: &mut Neighbours) -> Result<Model> {
    let mut model = Model::default();
    let mut named = BTreeSet::new();
    let text = statements(bytes, |word, rest| {
        match word {
            "l" | "p" => model.skip("lines and points"),
            "curv" | "curv2" | "surf" => model.skip("free-form curves and surfaces"),
            "usemtl" => drop(named.insert(rest.to_owned())),
            _ => {}
        }
        !["l", "o", "g"].contains(&word)
    })?;

    let shared = RefCell::new((&mut model, &mut *neighbours));
    let library = |path: &std::path::Path| {
        let (model, neighbours) = &mut *shared.borrow_mut();
        let path = path.to_string_lossy();
        let Some(file) = neighbours.get(&path) else {
            model.skip(format!("the materials in {}, which is not beside it", quoted(&path)));
            return Ok(Default::default());
        };
        let read = statements(&file, |_, _| true).and_then(|text| {
            let mut rest = text.as_bytes();
            tobj::load_mtl_buf(&mut rest).map_err(|error| explain(error, &text, rest))
        });
        Ok(read
            .inspect_err(|error| model.skip(format!("the materials in {} ({error})", quoted(&path))))
            .unwrap_or_default())
    };
    let mut rest = text.as_bytes();
    let options = LoadOptions { ignore_lines: true, ignore_points: true, ..Default::default() };
    let (groups, materials) =
        tobj::load_obj_buf(&mut rest, &options, library).map_err(|error| explain(error, &text, rest))?;
    let materials = materials.unwrap_or_default();
    for name in
        named.iter().filter(|&name| !materials.is_empty() && materials.iter().all(|material| material.name != *name))
    {
        model.skip(format!("the material {}, which it does not define", quoted(name)));
    }

    let mut builders: BTreeMap<Option<usize>, Builder> = BTreeMap::new();
    for group in groups {
        add_faces(&group.mesh, builders.entry(group.mesh.material_id).or_default())?;
    }
    count_triangles(builders.values().map(Builder::triangles).sum())?;
    for (index, builder) in builders {
        let Some(shape) = model.keep_mesh(&builder.finish(CREASE).with_flat_mapping())? else { continue };
        let material = index.and_then(|index| materials.get(index)).map(|own| material(own, neighbours, &mut model));
        model.pieces.push(Piece::still(shape, material));
    }
    Ok(model)
}
