//! One evaluated frame.

use std::collections::{BTreeMap, BTreeSet};

use flyby_art::{Figure, Marks};
use flyby_base::asset::AssetId;
use flyby_base::{Error, Result, fingerprint};
use flyby_film::{Film, Pending, Stored};
use flyby_language::quote;
use flyby_passes::solids::{Atoms, Balls};
use flyby_passes::{FLAT_HEIGHT, Made, Need, Pass, Passes, Paths, Role, Shutter};
use flyby_picture::Color;
use flyby_text::{Align, Block, Font};
use glam::{DAffine2, DVec2, Vec4};

/// Everything that decides the pixels of one frame. It can be sent to another thread to be rendered.
#[derive(Clone)]
pub struct Frame {
    pub(crate) number: u32,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) passes: Passes,
    /// The users' images and meshes that the passes name.
    pub(crate) assets: BTreeMap<AssetId, Stored>,
}

impl Frame {
    /// Numbers the look of the renderers. It is raised whenever the same passes come to give other pixels, so that a
    /// resumed render never mixes old frames with new ones.
    pub const RENDITION: u32 = 9;

    pub(crate) fn of(film: &Film, number: u32, pending: &[Pending]) -> Result<Self> {
        let at_frame =
            |error: Error| match number < film.frames() && !error.message().contains(&format!("at frame {number};")) {
                true => error.reworded(|message| format!("on frame {number}, {message}")),
                false => error,
            };
        let passes = film.evaluate(number, pending).map_err(at_frame)?.passes;
        let stored = |need: Need| film.assets.get(&need.id).map(|stored| (need.id, stored.clone()));
        let assets = passes.needs().into_iter().filter_map(stored).collect();
        Ok(Self { number, width: film.width, height: film.height, passes, assets })
    }

    /// Gives the same frame as a line drawing.
    #[must_use]
    pub fn line_test(&self) -> Self {
        Self { passes: self.passes.line_test(), assets: self.assets.clone(), ..*self }
    }

    /// Gives the same frame with its number written in a corner, for a contact sheet.
    #[must_use]
    pub fn numbered(mut self) -> Self {
        let left = 36.0 - FLAT_HEIGHT / 2.0 * f64::from(self.width) / f64::from(self.height);
        let block =
            Block { align: Align::Left, tabular: true, ..Block::plain(&self.number.to_string(), Font::default()) };
        // Without its font, a sheet is still of use.
        let digits = block.set().map(|setting| setting.marks).unwrap_or_default();
        let copy = |(offset, color): (f64, Vec4)| {
            let place = DVec2::new(left + offset, -480.0 - offset);
            let pose = DAffine2::from_scale_angle_translation(DVec2::splat(72.0), 0.0, place);
            Figure::new(Marks::Listed(digits.clone()), pose, color).into()
        };
        self.passes.frame.push(Paths::new(Role::Label, [(4.0, Vec4::W), (0.0, Vec4::ONE)].map(copy).into()).into());
        self
    }

    /// A hash of its size, its passes and their assets. Frames with the same hash have the same pixels.
    pub fn hash(&self) -> u128 {
        self.hash_in_rendition(Self::RENDITION)
    }

    /// The hash that it had under an earlier [`Frame::RENDITION`], to recognise what was rendered then.
    pub fn hash_in_rendition(&self, rendition: u32) -> u128 {
        fingerprint(&(rendition, self.width, self.height, &self.passes))
    }

    /// Whether [`Frame::hash_in_rendition`] can tell it. Text and drawings were other passes before the third, and
    /// solids before the fifth.
    pub fn has_hash_in_rendition(&self, rendition: u32) -> bool {
        fn is_as_in(rendition: u32, passes: &Passes) -> bool {
            passes.all().all(|pass| match pass {
                Pass::Paths(_) => rendition >= 3,
                Pass::Solids(_) => rendition >= 5,
                Pass::Made(Made::Picture { passes, .. }) => is_as_in(rendition, passes),
                _ => true,
            })
        }
        is_as_in(rendition, &self.passes)
    }

    /// Its number in the film.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The frame as a script of passes. Saved beside the film, it renders to the same pixels.
    pub fn dump(&self) -> Result<String> {
        // No file holds just the atoms that a film chose, so they are written out.
        let mut own = self.clone();
        let passes = own.passes.targets.iter_mut().flat_map(|target| &mut target.passes).chain(&mut own.passes.frame);
        for shape in passes
            .filter_map(|pass| if let Pass::Solids(solids) = pass { Some(&mut solids.shapes) } else { None })
            .flatten()
        {
            if let (Some(need), Some(atoms)) = (shape.need(), shape.atoms_mut())
                && let Some(stored) = self.assets.get(&need.id)
            {
                *atoms.source_mut() = Atoms::Listed(Balls::decode(&stored.bytes)?.into());
                own.assets.remove(&need.id);
            }
        }
        own.script()
    }

    fn script(&self) -> Result<String> {
        let background = Color::from_levels(self.passes.background);
        let mut script = format!("size {} {}\nbackground {background}\n", self.width, self.height);
        if self.passes.samples > 1 {
            script += &format!("samples {}\n", self.passes.samples);
        }
        for (name, path) in self.assets.values().flat_map(|stored| &*stored.fonts).collect::<BTreeSet<_>>() {
            script += &format!("use {} as {}\n", quote(path), quote(name));
        }
        for (path, number) in self.assets.values().map(|stored| &stored.path).collect::<BTreeSet<_>>().iter().zip(1..) {
            script += &format!("use {} as file-{number}\n", quote(path));
        }
        for target in &self.passes.targets {
            // A target exists only once something is drawn on it, even if that is nothing.
            let nothing = target.passes.is_empty().then(|| Shutter { moments: Vec::new() }.into());
            for pass in target.passes.iter().chain(&nothing) {
                script += &format!("\n{} on {}\n", spell(pass)?, quote(&target.name));
            }
        }
        for pass in &self.passes.frame {
            script += &format!("\n{}\n", spell(pass)?);
        }
        Ok(script)
    }
}

/// A pass as a command, with one field on each line, or one item of a list of records.
fn spell(pass: &Pass) -> Result<String> {
    let spelt = || -> serde_json::Result<String> {
        let fields: serde_json::Map<_, _> = serde_json::from_str(&pass.to_json()?)?;
        let line = |(name, value): (&String, &serde_json::Value)| match value
            .as_array()
            .filter(|items| items.iter().any(|item| item.is_object()))
        {
            Some(items) => format!(
                "  \"{name}\": [\n{}\n  ]",
                items.iter().map(|item| format!("    {item}")).collect::<Vec<_>>().join(",\n")
            ),
            None => format!("  \"{name}\": {value}"),
        };
        Ok(format!("pass {} {{\n{}\n}}", pass.kind(), fields.iter().map(line).collect::<Vec<_>>().join(",\n")))
    };
    spelt().map_err(|error| Error::new(format!("a pass cannot be written out: {error}")))
}
