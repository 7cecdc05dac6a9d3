//! What a renderer is, and what it is given.

use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_base::{Cache, Result, did_you_mean, fail, limits, quoted};
use flyby_passes::{Asset, AssetForm, Assets, Need, Pass, Target};
use flyby_picture::{Band, Panorama, Profile, Texture, Wrap};
use glam::DVec2;

use crate::Sample;

/// The renderer of a kind of pass.
pub trait Draw {
    /// Does the work that all rows share. Gives `None` when nothing would show.
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>>;
}

impl Draw for Pass {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        match self {
            Self::Atmosphere(pass) => pass.prepare(setup),
            Self::Backdrop(pass) => pass.prepare(setup),
            Self::Card(pass) => pass.prepare(setup),
            Self::Composite(pass) => pass.prepare(setup),
            Self::Galaxy(pass) => pass.prepare(setup),
            Self::Glow(pass) => pass.prepare(setup),
            Self::Haze(pass) => pass.prepare(setup),
            Self::Shaft(pass) => pass.prepare(setup),
            Self::Paths(pass) => pass.prepare(setup),
            Self::Lines(pass) => pass.prepare(setup),
            Self::Mix(pass) => pass.prepare(setup),
            Self::DepthRun(pass) => pass.prepare(setup),
            Self::Planet(pass) => pass.prepare(setup),
            Self::Rings(pass) => pass.prepare(setup),
            Self::Shutter(pass) => pass.prepare(setup),
            Self::Sky(pass) => pass.prepare(setup),
            Self::Solids(pass) => pass.prepare(setup),
            Self::Spot(pass) => pass.prepare(setup),
            Self::Stars(pass) => pass.prepare(setup),
            // The one is made with the assets, and the other is applied by the stack that holds it.
            Self::Made(_) | Self::Operation(_) => Ok(None),
        }
    }
}

/// A pass made ready for one size of frame.
pub trait PreparedPass: Any + Send + Sync {
    fn paint(&self, band: &mut Band);

    /// Whether it can be painted apart and then laid on, since it does nothing to what lies beneath but cover it.
    fn only_covers(&self) -> bool {
        false
    }
}

/// The painters of one target.
pub struct Stack {
    painters: Vec<Box<dyn PreparedPass>>,
    /// How many passes one band goes through, those of the targets that it reads included.
    work: usize,
}

impl PreparedPass for Arc<Stack> {
    fn paint(&self, band: &mut Band) {
        self.painters.iter().for_each(|painter| painter.paint(band));
    }

    fn only_covers(&self) -> bool {
        self.painters.iter().all(|painter| painter.only_covers())
    }
}

/// What a pass may use while it is prepared.
pub struct Setup<'a> {
    pub size: DVec2,
    /// `None` for a frame of one sample, and for a draft.
    pub sample: Option<Sample>,
    pub cache: &'a Cache,
    assets: &'a Assets,
    targets: HashMap<&'a str, Arc<Stack>>,
}

impl<'a> Setup<'a> {
    pub fn new(size: DVec2, sample: Option<Sample>, assets: &'a Assets, cache: &'a Cache) -> Self {
        Self { size, sample, cache, assets, targets: HashMap::new() }
    }

    /// Prepares the frame's own passes, after the targets that they read.
    pub fn frame(mut self, own: &'a [Pass], targets: &'a [Target]) -> Result<Arc<Stack>> {
        let mut read: HashSet<&str> = own.iter().flat_map(|pass| self.read_by(pass)).collect();
        for target in targets.iter().rev() {
            if read.contains(target.name.as_str()) {
                read.extend(target.passes.iter().flat_map(|pass| self.read_by(pass)));
            }
        }
        for target in targets.iter().filter(|target| read.contains(target.name.as_str())) {
            let stack = self.stack(&target.passes)?;
            self.targets.insert(&target.name, stack);
        }
        self.stack(own)
    }

    pub fn asset(&self, need: &Need) -> Result<&Asset> {
        let Some(asset) = self.assets.get(need) else { fail!("the asset {} has not arrived", need.id) };
        Ok(asset)
    }

    pub fn texture(&self, id: &AssetId, wrap: Wrap) -> Result<Arc<Texture>> {
        match self.assets.get(&Need { id: id.clone(), form: AssetForm::Texture(wrap) }).map(Arc::as_ref) {
            Some(Asset::Texture(texture)) => Ok(texture.for_frame()),
            _ => fail!("the image {id} has not arrived"),
        }
    }

    pub fn panorama(&self, id: &AssetId) -> Result<Arc<Panorama>> {
        match self.asset(&Need::panorama(id))? {
            Asset::Panorama(panorama) => Ok(panorama.clone()),
            _ => fail!("the panorama {id} has not arrived"),
        }
    }

    pub fn profile(&self, id: &AssetId) -> Result<Arc<Profile>> {
        match self.assets.get(&Need { id: id.clone(), form: AssetForm::Profile }).map(Arc::as_ref) {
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

    /// The targets that a pass reads for this sample.
    fn read_by<'b>(&self, pass: &'b Pass) -> Vec<&'b str> {
        match pass {
            Pass::Shutter(shutter) => crate::shutter::moment(shutter, self.sample).into_iter().collect(),
            _ => pass.sources().into_iter().map(String::as_str).collect(),
        }
    }

    pub fn stack(&self, passes: &[Pass]) -> Result<Arc<Stack>> {
        let mut stack = Stack { painters: Vec::new(), work: passes.len() };
        let (whole, passes) = passes
            .split_at(passes.iter().rposition(|pass| matches!(pass, Pass::Operation(_))).map_or(0, |last| last + 1));
        if !whole.is_empty() {
            stack.painters.push(crate::operation::flatten(whole, self)?);
        }
        for pass in passes {
            stack.painters.extend(pass.prepare(self)?);
            for target in self.read_by(pass) {
                // Each level of targets also holds a band of its own, so it counts for more than one pass.
                stack.work += self.target(target)?.work + limits::PASSES / 1000;
            }
            if stack.work > 2 * limits::PASSES {
                fail!("this frame's targets are read too many times; composite fewer of them");
            }
        }
        Ok(Arc::new(stack))
    }
}
