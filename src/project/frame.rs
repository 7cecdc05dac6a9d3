//! One evaluated frame.

use crate::command::quote;
use crate::film::{Film, Image, Pending};
use crate::picture::Color;
use crate::render::{Pass, Passes};
use crate::source::{Error, Result};

/// Everything that decides the pixels of one frame. It can be sent to another thread to be rendered.
#[derive(Clone)]
pub struct Frame {
    pub(crate) number: u32,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) passes: Passes,
    /// The users' images that the passes name.
    pub(crate) images: Vec<Image>,
}

impl Frame {
    pub(super) fn of(film: &Film, number: u32, pending: &[Pending]) -> Result<Self> {
        let passes = film.evaluate(number, pending)?.passes;
        let mut images: Vec<Image> =
            passes.needs().iter().filter_map(|need| film.images.get(&need.id).cloned()).collect();
        images.sort_by(|a, b| a.path.cmp(&b.path));
        images.dedup_by(|a, b| a.path == b.path);
        Ok(Self { number, width: film.width, height: film.height, passes, images })
    }

    /// The same frame as a line drawing.
    #[must_use]
    pub fn line_test(&self) -> Self {
        Self { passes: self.passes.line_test(), images: Vec::new(), ..*self }
    }

    /// Its number in the film.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The frame as a script of passes. Saved beside the film, it renders to the same pixels.
    pub fn dump(&self) -> Result<String> {
        let background = Color::from_levels(self.passes.background);
        let mut script = format!("size {} {}\nbackground {background}\n", self.width, self.height);
        for image in &self.images {
            script += &format!("use {} as image-{}\n", quote(&image.path), image.id);
        }
        for target in &self.passes.targets {
            for pass in &target.passes {
                script += &format!("\n{} on {}\n", spell(pass)?, quote(&target.name));
            }
        }
        for pass in &self.passes.frame {
            script += &format!("\n{}\n", spell(pass)?);
        }
        Ok(script)
    }
}

/// A pass as a command, with one field on each line.
fn spell(pass: &Pass) -> Result<String> {
    let spelt = || -> serde_json::Result<String> {
        let (kind, json) = pass.to_json()?;
        let fields: serde_json::Map<_, _> = serde_json::from_str(&json)?;
        let lines: Vec<String> = fields.iter().map(|(name, value)| format!("  \"{name}\": {value}")).collect();
        Ok(format!("pass {kind} {{\n{}\n}}", lines.join(",\n")))
    };
    spelt().map_err(|error| Error::new(format!("a pass cannot be written out: {error}")))
}
