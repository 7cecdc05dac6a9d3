//! Looks at model and image files, and compiles models, without a film.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::rc::Rc;

use flyby_base::asset::{Files, Folder, resolve};
use flyby_base::{Result, fail, quoted};
use flyby_film::card_as_solid;
use flyby_formats::model::{
    Contents, {self},
};
use flyby_mesh::{Geometry, shapes};
use flyby_model::{Model, Piece, compiled};
use flyby_passes::Pass;
use flyby_passes::solids::{Finish, Shape, Solid};
use glam::DVec3;

use crate::Project;

/// Fewer polygons of one material in a row than this are not worth a mesh.
const LEAST_MERGED: usize = 16;

/// The figures of a model or an image. It displays as one fact a line.
pub struct Info(serde_json::Map<String, serde_json::Value>);

impl Info {
    /// Reads the file at `path` of a folder, and any that it names.
    pub fn of(folder: impl Folder + 'static, path: &str) -> Result<Self> {
        let files = Files::new(folder);
        Ok(Self(model::open(&*files.get(&resolve("", path)?)?, &files, &[])?.facts()))
    }

    /// A JSON object. An image has `width` and `height`; a model has `triangles`, `area`, `min` and `max`.
    pub fn to_json(&self) -> String {
        serde_json::Value::from(self.0.clone()).to_string()
    }
}

impl fmt::Display for Info {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fn spelt(value: &serde_json::Value) -> String {
            match value {
                serde_json::Value::Array(items) => items.iter().map(spelt).collect::<Vec<_>>().join(", "),
                serde_json::Value::Object(clip) if clip.contains_key("seconds") => {
                    format!("{} ({} s)", spelt(&clip["name"]), spelt(&clip["seconds"]))
                }
                serde_json::Value::Object(counts) => {
                    counts.iter().map(|(name, count)| format!("{name} {}", spelt(count))).collect::<Vec<_>>().join(", ")
                }
                serde_json::Value::String(text) => text.replace(char::is_control, " "),
                _ => value.as_f64().map_or(String::new(), |number| flyby_animation::show_number(number, 8)),
            }
        }
        let width = self.0.keys().map(String::len).fold(10, usize::max);
        self.0.iter().try_for_each(|(name, value)| writeln!(out, "{name:<width$} {}", spelt(value)))
    }
}

/// A compiled model.
#[non_exhaustive]
pub struct Compiled {
    /// The `.flym` file.
    pub bytes: Vec<u8>,
    /// What the source has that it does not.
    pub skipped: Vec<String>,
}

impl Compiled {
    /// Compiles a model file, or the solids that a script draws in its first frame.
    pub fn of(folder: impl Folder + 'static, path: &str) -> Result<Self> {
        let is_script = [".fly", ".scm"].iter().any(|ending| path.to_lowercase().ends_with(ending));
        let model = if is_script {
            from_script(&Project::open(folder, path)?)?
        } else {
            let files = Rc::new(Files::new(folder));
            let Contents::Model(model) = model::open(&*files.get(&resolve("", path)?)?, &files, &[])? else {
                fail!("{} is no model; only models and scripts can be compiled", quoted(path));
            };
            Model::clone(&model)
        };
        Ok(Self { bytes: compiled::encode(&model)?, skipped: model.skipped })
    }
}

fn from_script(project: &Project) -> Result<Model> {
    // Without a camera or a shutter, passes are in the script's own space.
    let mut film = project.film().clone();
    let mut model = Model::default();
    let mut solids = Vec::new();
    for layer in &mut film.shots_mut()[0].layers {
        layer.viewpoint = None;
        layer.settings.retain(|name, _| !["shutter", "layer.opacity"].contains(&&**name));
    }
    if film.frames() > 1 {
        model.skip("its motion: it stands as at frame 0");
    }
    for pass in film.evaluate(0, &[])?.passes.frame {
        match pass {
            Pass::Solids(pass) => solids.extend(pass.solids()),
            Pass::Card(card) => solids.push(card_as_solid(card)),
            other => model.skip(format!("its {} pass, which is not a solid", other.kind())),
        }
    }
    if solids.is_empty() {
        fail!(
            "{} draws no solids; if it only defines an object, add a line that draws it",
            quoted(&project.document().entry)
        );
    }
    for need in solids.iter().flat_map(|solid| solid.material.needs().chain(solid.shape.need())) {
        model.assets.extend(film.assets.get(&need.id).map(|stored| (need.id, stored.bytes.clone())));
    }

    let is_face = |solid: &Solid| {
        matches!(solid.shape, Shape::Polygon(_)) && solid.deformation.is_none() && solid.material.color.w >= 1.0
    };
    let alike = |a: &Solid, b: &Solid| {
        is_face(a) && is_face(b) && (&a.material, a.pose, a.role) == (&b.material, b.pose, b.role)
    };
    let mut runs_in_plane = HashMap::<_, usize>::new();
    for run in solids.chunk_by(alike) {
        let planes: HashSet<_> = run.iter().filter_map(plane).collect();
        planes.into_iter().for_each(|plane| *runs_in_plane.entry(plane).or_default() += 1);
    }
    // A face that shares its plane with another kind stays by itself, so that the later one is still on top.
    let is_alone = |solid: &Solid| plane(solid).is_none_or(|plane| runs_in_plane[&plane] == 1);
    let parted = solids.chunk_by(alike).map(|run| run.iter().cloned().partition::<Vec<_>, _>(is_alone));
    for (run, shared) in parted {
        let merged = if run.len() >= LEAST_MERGED { model.keep_mesh(&faces(&run))? } else { None };
        let merged = merged
            .and_then(|shape| shape.need())
            .map(|need| vec![Solid { shape: Shape::Polygons(need.id), ..run[0].clone() }]);
        model.pieces.extend(merged.unwrap_or(run).into_iter().chain(shared).map(|solid| {
            let is_bare = solid.material.maps.is_empty() && solid.material.glow == glam::Vec3::ZERO;
            Piece { plain: is_bare && solid.material.finish == Finish::PAINT, solid, node: None, skin: None }
        }));
    }
    model::measured(model)
}

/// The plane of a flat shape, roughly enough that rounding does not part its fellows.
fn plane(solid: &Solid) -> Option<[i64; 4]> {
    let corners: Vec<DVec3> = match &solid.shape {
        Shape::Polygon(points) => points.iter().map(|point| solid.pose.transform_point3(point.as_dvec3())).collect(),
        Shape::Square | Shape::Disc => {
            [DVec3::ZERO, DVec3::X, DVec3::Y].map(|point| solid.pose.transform_point3(point)).into()
        }
        _ => return None,
    };
    let area: DVec3 = corners.array_windows().map(|[a, b]| (a - corners[0]).cross(b - corners[0])).sum();
    let normal = area.try_normalize()?;
    let sign = normal.dot(DVec3::new(0.31, 0.47, 0.83)).signum();
    Some((normal.extend(normal.dot(corners[0])) * sign * 101.3).round().to_array().map(|part| part as i64))
}

fn faces(polygons: &[Solid]) -> Geometry {
    let mut all = Geometry::default();
    for solid in polygons {
        let Shape::Polygon(points) = &solid.shape else { continue };
        let own = shapes::polygon(points);
        let first = all.vertices.len() as u32;
        all.triangles.extend(own.triangles.iter().map(|triangle| triangle.map(|index| index + first)));
        all.vertices.extend(own.vertices);
    }
    all
}
