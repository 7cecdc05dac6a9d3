//! Opens a file for `use`, whatever its kind, and remembers the result for as long as the files stay the same.

use std::any::Any;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use flyby_animation::Table;
use flyby_art::Mark;
use flyby_base::asset::{AssetId, File, Files, resolve};
use flyby_base::{Error, Result, fail, limits, quoted};
use flyby_drawing::{line, visible_extent};
use flyby_mesh::patch::Patch;
use flyby_model::{Figures, Model, compiled, reading};
use flyby_molecule::Molecule;
use flyby_passes::{AssetForm, Need, solids};
use flyby_picture::Radiance;
use flyby_text::Face;
use glam::{DVec2, DVec3};
use serde_json::json;

use super::art::{self, Art, OwnFonts};
use super::{asset, guard, image, molecule, readers};

#[derive(Clone)]
pub enum Contents {
    Image {
        width: u32,
        height: u32,
        /// A still image has none.
        frames: Arc<[image::AnimationFrame]>,
        skipped: Option<String>,
    },
    /// An image of any brightness, packed for the render workers.
    Radiance {
        id: AssetId,
        packed: Arc<[u8]>,
        size: [u32; 2],
    },
    Font(Arc<Face>),
    Model(Arc<Model>),
    Art(Arc<Art>),
    /// The host decodes it.
    Sound {
        seconds: f64,
    },
    Molecule(Arc<Molecule>),
    Table(Arc<Table>),
}

/// The files that a model names.
pub(crate) struct NamedFiles<'a> {
    files: &'a Files,
    own: &'a str,
    /// Each path that was tried, and what was there.
    tried: Vec<(String, Option<AssetId>)>,
}

impl NamedFiles<'_> {
    /// A file that is not where the model says may lie beside it: dropping files onto the page loses their folders.
    pub fn get(&mut self, path: &str) -> Option<Rc<File>> {
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        [path, name].into_iter().filter_map(|path| resolve(self.own, path).ok()).find_map(|path| {
            let file = self.files.get(&path).ok();
            self.tried.push((path, file.as_ref().map(|file| file.id().clone())));
            file
        })
    }
}

struct Opened {
    contents: Contents,
    depends_on: Vec<(String, Option<AssetId>)>,
    fonts: Vec<(String, Arc<Face>)>,
}

impl Opened {
    /// Whether it would be the same with these fonts.
    fn suits(&self, fonts: &OwnFonts) -> bool {
        let is_same = |(own, other): (&(String, _), &(String, _))| own.0 == other.0 && Arc::ptr_eq(&own.1, &other.1);
        let has_text = matches!(&self.contents, Contents::Art(art) if art.has_text);
        !has_text || (self.fonts.len() == fonts.len() && self.fonts.iter().zip(fonts).all(is_same))
    }
}

/// The text of an SVG may be set in the `fonts`.
pub fn open(file: &File, files: &Files, fonts: &OwnFonts) -> Result<Contents> {
    let is_current = |(path, id): &(String, Option<AssetId>)| files.get(path).ok().map(|file| file.id().clone()) == *id;
    let known = file.decoded.borrow().clone().and_then(|any| any.downcast::<Opened>().ok());
    if let Some(known) = known.filter(|known| known.suits(fonts) && known.depends_on.iter().all(is_current)) {
        return Ok(known.contents.clone());
    }
    let mut neighbours = NamedFiles { files, own: &file.path, tried: Vec::new() };
    let reword = |cause: &str| format!("{} cannot be used: {cause}", quoted(&file.path));
    let contents =
        guard::reading(file.id(), || read(file, &mut neighbours, fonts)).map_err(|error| error.reworded(reword))?;
    file.decoded.replace(Some(Rc::new(Opened {
        contents: contents.clone(),
        depends_on: neighbours.tried,
        fonts: fonts.to_vec(),
    }) as Rc<dyn Any>));
    Ok(contents)
}

fn read(file: &File, neighbours: &mut NamedFiles, fonts: &OwnFonts) -> Result<Contents> {
    // Browsers add .txt to what they save as text.
    let bytes = &file.bytes;
    let name = file.path.to_lowercase();
    let ending = name.trim_end_matches(".txt").rsplit('.').next().unwrap_or_default().to_owned();
    if bytes.is_empty() {
        fail!("it is empty; save it again");
    }
    let model = match &*ending {
        _ if compiled::is_compiled(bytes) || ending == compiled::ENDING => super::compiled::decode(bytes)?,
        "obj" | "stl" | "gltf" | "glb" | "vrm" | "ply" | "bpt" => {
            read_model(&ending, bytes, &mut |path| neighbours.get(path).map(|file| file.bytes.to_vec()))?
        }
        "zip" => super::model_zip::read(bytes)?,
        "hdr" | "exr" => {
            let packed = readers::read_image(&ending, bytes)?;
            let Some(Radiance(texels)) = Radiance::decode(&packed) else { fail!("it has no pixels; save it again") };
            let size = [texels.width as u32, texels.height as u32];
            return Ok(Contents::Radiance { id: AssetId::of_bytes(&packed), packed: packed.into(), size });
        }
        "svg" | "svgz" => return Ok(Contents::Art(Arc::new(art::svg(bytes, fonts, neighbours)?))),
        _ if let Some(kind) = molecule::kind_of(&name) => {
            return Ok(Contents::Molecule(Arc::new(molecule::read(kind, file)?)));
        }
        "wav" | "mp3" | "ogg" | "oga" | "opus" | "flac" | "m4a" | "aac" => {
            return Ok(Contents::Sound { seconds: readers::read("sound", bytes)? });
        }
        "aif" | "aiff" | "wma" | "mid" | "midi" => fail!("Flyby does not read .{ending} files; save it as WAV or MP3"),
        "csv" | "tsv" => {
            return Ok(Contents::Table(Arc::new(Table {
                path: file.path.clone(),
                columns: super::table::columns(bytes)?,
            })));
        }
        "gz" | "7z" | "rar" => fail!("it is compressed; unpack it first"),
        "mp4" | "m4v" | "mov" | "webm" | "mkv" | "avi" | "wmv" => {
            fail!("it is a video, which Flyby does not read; save its sound as WAV or MP3, or a frame of it as PNG")
        }
        "ttf" | "otf" | "ttc" | "woff" | "woff2" => return Ok(Contents::Font(Arc::new(Face::open(bytes.to_vec())?))),
        "srt" | "vtt" => fail!("it holds subtitles; show them with subtitles FILE"),
        "ass" | "ssa" | "sbv" => fail!("Flyby does not read .{ending} files; save the subtitles as SRT or WebVTT"),
        "xls" | "xlsx" | "ods" | "numbers" => fail!("Flyby does not read .{ending} files; save the table as CSV"),
        "flyby" => fail!("it is a whole film; open it by itself"),
        "bcif" | "mmtf" | "gro" | "pqr" | "pse" | "cxs" | "mae" | "xtc" | "trr" | "dcd" => {
            fail!("Flyby does not read .{ending} files; save it as PDB or mmCIF")
        }
        "cdx" | "cdxml" | "smi" | "cml" => {
            fail!("Flyby does not read .{ending} files; save it as SDF, with 3D coordinates")
        }
        "ai" | "eps" | "pdf" => fail!("Flyby does not read .{ending} files; save it as plain SVG"),
        "fly" | "scm" => fail!("it is a script; run it with load"),
        "mtl" | "bin" => fail!("it is part of a model; use the .obj or .gltf file that names it"),
        "fbx" | "blend" | "dae" | "3ds" | "usdz" | "3mf" | "step" | "stp" => {
            fail!("Flyby does not read .{ending} files; export it as GLB, glTF, OBJ, PLY or STL")
        }
        _ => {
            let (width, height) = image::size(bytes)?;
            // Decoding it whole, once, finds damage now instead of in the middle of a render.
            let checked = &neighbours.files.checked_pixels;
            if checked.replace(checked.get() + u64::from(width) * u64::from(height)) < limits::CHECKED_PIXELS {
                image::decode(bytes, image::Meaning::Numbers)?;
            }
            return Ok(Contents::Image {
                width,
                height,
                frames: image::frames(bytes)?.into(),
                skipped: image::skipped(bytes),
            });
        }
    };
    Ok(Contents::Model(Arc::new(model)))
}

/// `neighbour` gives a file that the model names.
pub(crate) fn read_model(
    kind: &str,
    bytes: &[u8],
    neighbour: &mut dyn FnMut(&str) -> Option<Vec<u8>>,
) -> Result<Model> {
    let mut skipped = Vec::new();
    let file = readers::read_model(kind, bytes, &mut |question, about| match question {
        reading::NEIGHBOUR => neighbour(str::from_utf8(about).ok()?),
        reading::TRANSCODED => readers::read_image("ktx2", about).ok(),
        reading::IMAGE_FAULT => {
            image::decode(about, image::Meaning::Numbers).err().map(|error| error.to_string().into_bytes())
        }
        reading::IS_NORMAL_MAP => image::looks_like_normals(about).then(Vec::new),
        _ => {
            skipped.push(String::from_utf8_lossy(about).into_owned());
            None
        }
    })?;
    // JSON has no way to write a number that is not finite.
    let model =
        super::compiled::decode(&file).map_err(|_| Error::new("its transforms are too large to compute with"))?;
    measured(Model { skipped, ..model })
}

/// The model with its figures filled in.
pub fn measured(mut model: Model) -> Result<Model> {
    model.check()?;
    let mut figures = Figures { triangles: 0, area: 0.0, min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
    let mut wires = 0;
    for (solid, _) in model.posed(&model.at_rest()) {
        let decode = |need: &Need| asset::decode(need, model.assets.get(&need.id).map(|bytes| &**bytes));
        let geometry = solids::tessellate::geometry(
            &solid,
            solid.shape.need().and_then(|need| model.assets.get(&need.id)),
            decode,
        )?;
        figures.triangles += geometry.triangles.len() as u64;
        if figures.triangles > limits::FRAME_TRIANGLES as u64 {
            fail!("it has more than {} triangles, with every copy counted; simplify it", limits::FRAME_TRIANGLES);
        }
        let point = |index: u32| solid.pose.transform_point3(geometry.vertices[index as usize].position.as_dvec3());
        for [a, b, c] in geometry.triangles.iter().map(|triangle| triangle.map(point)) {
            figures.area += (b - a).cross(c - a).length() / 2.0;
            figures.min = figures.min.min(a).min(b).min(c);
            figures.max = figures.max.max(a).max(b).max(c);
        }
        if let solids::Shape::Wires { .. } = solid.shape {
            wires += geometry.guides.len();
            for end in geometry.guides.as_flattened().iter().map(|end| point(*end)) {
                figures.min = figures.min.min(end);
                figures.max = figures.max.max(end);
            }
        }
        if wires > limits::MESH_WIRES {
            fail!("it has more than {} lines and points, with every copy counted; thin it out", limits::MESH_WIRES);
        }
    }
    if figures.triangles == 0 && wires == 0 {
        let skipped: String = model.skipped.iter().map(|what| format!(", only {what}")).take(1).collect();
        fail!("it has no faces{skipped}; export it as a mesh");
    }
    if !(figures.area.is_finite() && figures.min.is_finite() && figures.max.is_finite()) {
        fail!("its transforms are too large to compute with");
    }
    model.figures = figures;
    Ok(model)
}

impl Contents {
    pub fn facts(&self) -> serde_json::Map<String, serde_json::Value> {
        let facts = match self {
            Self::Image { width, height, frames, skipped } => {
                let last = frames.last();
                let count = last.map(|_| frames.len());
                json!({ "width": width, "height": height, "frames": count, "seconds": last.map(|frame| frame.end_seconds), "skipped": skipped.as_slice() })
            }
            Self::Radiance { size: [width, height], .. } => json!({ "width": width, "height": height }),
            Self::Font(face) => {
                json!({ "family": face.family(), "weight": face.weight, "characters": face.characters() })
            }
            Self::Table(table) => {
                json!({ "rows": table.rows(), "columns": table.columns.iter().map(|column| &*column.heading).collect::<Vec<_>>() })
            }
            Self::Sound { seconds } => json!({ "seconds": seconds }),
            Self::Molecule(molecule) => molecule::facts(molecule),
            Self::Art(art) => {
                // As the file has them, from its top left corner.
                let [low, high] =
                    visible_extent(&art.cel.strokes).map(|corner| corner * DVec2::new(1.0, -1.0) + art.page / 2.0);
                let length: f64 = art.cel.strokes.iter().map(|stroke| line::length(&stroke.unrolled())).sum();
                let mut shapes = 0;
                flyby_art::visit_all(art.artwork.marks(), &mut |mark| {
                    shapes += usize::from(matches!(mark, Mark::Shape(_)));
                });
                json!({
                "strokes": art.cel.strokes.len(), "length": length, "closed": art.cel.strokes.iter().filter(|stroke| stroke.closed).count(),
                "shapes": shapes, "page": art.page, "min": low.min(high), "max": low.max(high),
                "parts": art.artwork.part_names().collect::<Vec<_>>(), "skipped": art.skipped,
                })
            }
            Self::Model(model) => {
                let Figures { triangles, area, min, max } = model.figures;
                let patch_sets = model
                    .pieces
                    .iter()
                    .filter_map(|piece| piece.solid.shape.need())
                    .filter(|need| need.form == AssetForm::Patches);
                let patches: usize = patch_sets
                    .filter_map(|need| model.assets.get(&need.id))
                    .map(|bytes| bytes.len() / size_of::<Patch>())
                    .sum();
                let clips = model.clips.iter().map(|clip| json!({ "name": clip.name, "seconds": clip.seconds() }));
                let targets: BTreeSet<String> =
                    model.nodes.iter().flat_map(|node| &node.targets).map(|target| Model::symbol(target)).collect();
                json!({
                    "triangles": triangles, "area": area, "min": min, "max": max, "patches": (patches > 0).then_some(patches),
                    "clips": clips.collect::<Vec<_>>(), "morphs": targets,
                    "lights": (!model.lights.is_empty()).then_some(model.lights.len()),
                    "cameras": model.cameras.iter().map(|camera| &camera.name).collect::<Vec<_>>(),
                    "nodes": model.nodes.iter().map(|node| Model::symbol(&node.name)).collect::<Vec<_>>(), "skipped": model.skipped,
                })
            }
        };
        let said = |(_, value): &(String, serde_json::Value)| {
            !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
        };
        facts.as_object().cloned().into_iter().flatten().filter(said).collect()
    }
}
