//! Prepares a frame's passes once, then runs any rows through them, a band at a time.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec4};

use super::{Pass, Passes};
use crate::asset::AssetId;
use crate::picture::{BAND_ROWS, Band, Color, Profile, Texture, Wrap};
use crate::source::{Result, did_you_mean, fail, limits, quoted};

/// A pass made ready for one size of frame.
pub(super) trait Painter: Send + Sync {
    fn paint(&self, band: &mut Band);
}

/// The form in which a renderer reads an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Texture(Wrap),
    Profile,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Need {
    pub id: AssetId,
    pub form: Form,
}

#[derive(Clone)]
pub(crate) enum Asset {
    Texture(Arc<Texture>),
    Profile(Arc<Profile>),
}

pub(crate) type Assets = HashMap<Need, Asset>;

/// The painters of one target.
pub(super) struct Stack {
    painters: Vec<Box<dyn Painter>>,
    /// How many passes one band goes through, those of the targets that it reads included.
    work: usize,
}

impl Stack {
    pub fn paint(&self, band: &mut Band) {
        self.painters.iter().for_each(|painter| painter.paint(band));
    }
}

/// What a pass may use while it is prepared.
pub(super) struct Setup<'a> {
    pub size: DVec2,
    assets: &'a Assets,
    targets: HashMap<&'a str, Arc<Stack>>,
}

impl Setup<'_> {
    pub fn texture(&self, id: &AssetId, wrap: Wrap) -> Result<Arc<Texture>> {
        match self.assets.get(&Need { id: id.clone(), form: Form::Texture(wrap) }) {
            Some(Asset::Texture(texture)) => Ok(texture.clone()),
            _ => fail!("the image {id} has not arrived"),
        }
    }

    pub fn profile(&self, id: &AssetId) -> Result<Arc<Profile>> {
        match self.assets.get(&Need { id: id.clone(), form: Form::Profile }) {
            Some(Asset::Profile(profile)) => Ok(profile.clone()),
            _ => fail!("the ring profile {id} has not arrived"),
        }
    }

    pub fn target(&self, name: &str) -> Result<Arc<Stack>> {
        let Some(stack) = self.targets.get(name) else {
            let hint = did_you_mean(name, self.targets.keys(), "draw on it first, with `pass … on NAME`");
            fail!("no earlier target is called {}{hint}", quoted(name));
        };
        Ok(stack.clone())
    }

    fn stack(&self, passes: &[Pass]) -> Result<Arc<Stack>> {
        let mut stack = Stack { painters: Vec::new(), work: passes.len() };
        for pass in passes {
            stack.painters.extend(pass.renderer().prepare(self)?);
            if let Pass::Composite(composite) = pass {
                // Each level of targets also holds a band of its own, so it counts for more than one pass.
                stack.work += self.target(&composite.target)?.work + limits::PASSES / 1000;
            }
            if stack.work > 2 * limits::PASSES {
                fail!("this frame's targets are read too many times; composite fewer of them");
            }
        }
        Ok(Arc::new(stack))
    }
}

pub(crate) struct Scene {
    pub width: usize,
    pub height: usize,
    background: Vec4,
    frame: Arc<Stack>,
}

impl Scene {
    pub fn prepare(passes: &Passes, width: usize, height: usize, assets: &Assets) -> Result<Self> {
        let mut setup = Setup { size: DVec2::new(width as f64, height as f64), assets, targets: HashMap::new() };
        for target in &passes.targets {
            let stack = setup.stack(&target.passes)?;
            setup.targets.insert(&target.name, stack);
        }
        let background = Color::from_levels(passes.background).linear(1.0);
        Ok(Self { width, height, background, frame: setup.stack(&passes.frame)? })
    }

    /// Writes `rows` as 8-bit sRGB with straight alpha. The first row is a multiple of `BAND_ROWS`.
    pub fn render(&self, rows: Range<usize>, out: &mut [u8]) {
        let mut band = Band::new(self.width, self.background);
        for (top, bytes) in rows.clone().step_by(BAND_ROWS).zip(out.chunks_mut(self.width * 4 * BAND_ROWS)) {
            band.start(top..rows.end.min(top + BAND_ROWS));
            self.frame.paint(&mut band);
            band.encode(bytes);
        }
    }
}
