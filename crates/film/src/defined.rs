//! What a script defines or brings in under a name, and the files behind it.

use std::fmt;
use std::sync::Arc;

use flyby_animation::{Curve, Name, Table};
use flyby_base::asset::AssetId;
use flyby_base::{counted, quoted};
use flyby_drawing::{Drawing, Sequence};
use flyby_model::Model;
use flyby_molecule::{ListKind, Molecule, Simulation, StateMachine};
use flyby_text::Face;

use crate::{Picture, Recording, Step};

#[derive(Clone)]
pub enum Thing {
    Object(Arc<Object>),
    Image(ImageFile),
    Model(Arc<Model>),
    Cel(Arc<Drawing>),
    Sequence(Arc<Sequence>),
    Molecule(Arc<Molecule>),
    Machine(Arc<StateMachine>),
    Simulation(Arc<Simulation>),
    Sound(Arc<Recording>),
    Picture(Arc<Picture>),
    Curve(Arc<Curve>),
    Table(Arc<Table>),
    Font(FontFile),
}

#[derive(Clone)]
pub struct Object {
    pub parameters: Vec<Name>,
    pub steps: Vec<Arc<Step>>,
}

#[derive(Clone)]
pub struct ImageFile {
    pub id: AssetId,
    pub path: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Clone)]
pub struct FontFile {
    pub face: Arc<Face>,
    pub path: String,
}

#[derive(Clone, Default)]
pub struct Stored {
    /// The file that `use` brought it in with.
    pub path: String,
    pub bytes: Arc<[u8]>,
    /// Its size once decoded, if it is an image that `use` named.
    pub pixels: usize,
    /// If it is an animated image, its frames, each after the second at which it ends.
    pub frames: Arc<[(f64, AssetId)]>,
    /// If it is an SVG with text, the names and paths of the fonts that it could use.
    pub fonts: Arc<[(Name, String)]>,
}

impl fmt::Display for Thing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Object(object) if object.parameters.is_empty() => out.write_str("an object"),
            Self::Object(object) => write!(out, "an object that takes {}", object.parameters.join(" ")),
            Self::Molecule(molecule) => {
                write!(out, "a molecule of {}", counted(molecule.list(ListKind::Atoms).balls.balls.len(), "atom"))
            }
            Self::Machine(machine) => write!(out, "a machine of {}", counted(machine.states.len(), "state")),
            Self::Simulation(simulation) => {
                write!(out, "a simulation of {}", counted(simulation.steps as usize, "step"))
            }
            Self::Sound(recording) => write!(out, "the sound {}", quoted(&recording.path)),
            Self::Picture(picture) => write!(out, "a picture of {} by {}", picture.width, picture.height),
            Self::Font(font) => write!(out, "the font {}", quoted(&font.path)),
            Self::Curve(curve) => write!(out, "a curve of {}", counted(curve.0.len(), "point")),
            Self::Table(table) => write!(out, "the table {}, of {}", quoted(&table.path), counted(table.rows(), "row")),
            Self::Cel(drawing) => write!(out, "a cel of {}", counted(drawing.lines.len(), "stroke")),
            Self::Sequence(sequence) => write!(out, "a sequence of {}", counted(sequence.poses.len(), "pose")),
            Self::Model(model) => write!(out, "a model of {}", counted(model.figures.triangles as usize, "triangle")),
            Self::Image(image) => write!(out, "the image {}, {} by {}", quoted(&image.path), image.width, image.height),
        }
    }
}

impl Thing {
    pub fn parameters(&self) -> &[Name] {
        if let Self::Object(object) = self { &object.parameters } else { &[] }
    }
}
