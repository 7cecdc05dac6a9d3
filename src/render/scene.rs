//! Prepares a frame's passes, then runs any rows through them, a band at a time.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec4};

use super::solids::Cluster;
use super::{Pass, Passes, Sample};
use crate::asset::AssetId;
use crate::mesh::patch::Patch;
use crate::mesh::{self, Mesh};
use crate::picture::lanes::LANES;
use crate::picture::{BAND_ROWS, Band, Color, Heights, Profile, Quad, Raster, Relief, Texture, Wrap};
use crate::source::{Result, did_you_mean, fail, limits, quoted};

/// A frame of many samples is summed this many pixels at a time.
const SUMMED_PIXELS: usize = 4 << 20;

/// A pass made ready for one size of frame.
pub(super) trait Painter: Send + Sync {
    fn paint(&self, band: &mut Band);
}

/// The form in which a renderer reads an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Texture(Wrap),
    /// A texture without its alpha.
    Opaque(Wrap),
    /// A texture of plain numbers, not of sRGB colours.
    Levels(Wrap),
    Relief {
        wrap: Wrap,
        normals: bool,
    },
    Heights,
    /// Its light, as it is.
    Pixels,
    Profile,
    Mesh,
    Patches,
    Atoms,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Need {
    pub id: AssetId,
    pub form: Form,
}

#[derive(Clone)]
pub(crate) enum Asset {
    Texture(Arc<Texture>),
    Relief(Arc<Relief>),
    Heights(Arc<Heights>),
    Pixels(Arc<Raster>),
    Profile(Arc<Profile>),
    Mesh(Arc<Mesh>),
    Patches(Arc<[Patch]>),
    Atoms(Arc<Cluster>),
}

pub(crate) type Assets = HashMap<Need, Asset>;

/// The painters of one target.
pub(super) struct Stack {
    painters: Vec<Box<dyn Painter>>,
    /// How many passes one band goes through, those of the targets that it reads included.
    work: usize,
}

impl Painter for Arc<Stack> {
    fn paint(&self, band: &mut Band) {
        self.painters.iter().for_each(|painter| painter.paint(band));
    }
}

/// What a pass may use while it is prepared.
pub(super) struct Setup<'a> {
    pub size: DVec2,
    /// `None` for a frame of one sample, and for a draft.
    pub sample: Option<Sample>,
    pub meshes: &'a mesh::Cache,
    assets: &'a Assets,
    targets: HashMap<&'a str, Arc<Stack>>,
}

impl Setup<'_> {
    pub fn asset(&self, need: &Need) -> Result<&Asset> {
        let Some(asset) = self.assets.get(need) else { fail!("the asset {} has not arrived", need.id) };
        Ok(asset)
    }

    pub fn texture(&self, id: &AssetId, wrap: Wrap) -> Result<Arc<Texture>> {
        match self.assets.get(&Need { id: id.clone(), form: Form::Texture(wrap) }) {
            Some(Asset::Texture(texture)) => Ok(texture.for_frame()),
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

    /// The targets that a pass reads for this sample.
    fn read_by<'a>(&self, pass: &'a Pass) -> Vec<&'a str> {
        match pass {
            Pass::Shutter(shutter) => shutter.moment(self.sample).into_iter().collect(),
            _ => pass.sources().into_iter().map(String::as_str).collect(),
        }
    }

    pub fn stack(&self, passes: &[Pass]) -> Result<Arc<Stack>> {
        let mut stack = Stack { painters: Vec::new(), work: passes.len() };
        let (whole, passes) = passes
            .split_at(passes.iter().rposition(|pass| matches!(pass, Pass::Operation(_))).map_or(0, |last| last + 1));
        if !whole.is_empty() {
            stack.painters.push(super::operation::flatten(whole, self)?);
        }
        for pass in passes {
            stack.painters.extend(pass.renderer().prepare(self)?);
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

/// A frame's passes at one size, with their assets. Rows start at a multiple of `BAND_ROWS`, and are written as 8-bit
/// sRGB with straight alpha.
pub(crate) struct Scene<'a> {
    pub passes: &'a Passes,
    pub width: usize,
    pub height: usize,
    pub assets: Assets,
    pub meshes: &'a mesh::Cache,
    /// It is told of each sample that has been added for so many rows.
    pub on_sample: Option<Box<dyn Fn(usize) + 'a>>,
}

impl Scene<'_> {
    /// Calls `take` with each band of `rows`.
    pub fn paint(&self, sample: Option<Sample>, rows: Range<usize>, mut take: impl FnMut(&Band)) -> Result<()> {
        let (size, targets) = (DVec2::new(self.width as f64, self.height as f64), HashMap::new());
        let mut setup = Setup { size, sample, meshes: self.meshes, assets: &self.assets, targets };
        let mut read: HashSet<&str> = self.passes.frame.iter().flat_map(|pass| setup.read_by(pass)).collect();
        for target in self.passes.targets.iter().rev() {
            if read.contains(target.name.as_str()) {
                read.extend(target.passes.iter().flat_map(|pass| setup.read_by(pass)));
            }
        }
        for target in self.passes.targets.iter().filter(|target| read.contains(target.name.as_str())) {
            let stack = setup.stack(&target.passes)?;
            setup.targets.insert(&target.name, stack);
        }

        let frame = setup.stack(&self.passes.frame)?;
        let mut band = Band::new(self.width, Color::from_levels(self.passes.background).linear(1.0));
        for top in rows.clone().step_by(BAND_ROWS) {
            band.start(top..rows.end.min(top + BAND_ROWS));
            frame.paint(&mut band);
            take(&band);
        }
        Ok(())
    }

    /// The quads that hold the sums of one row.
    pub fn stride(&self) -> usize {
        self.width.div_ceil(LANES)
    }

    /// Adds a sample to `sums`, which hold those before it, and writes their mean.
    pub fn add(&self, index: u32, rows: Range<usize>, sums: &mut [Quad], out: Option<&mut [u8]>) -> Result<()> {
        let mut sums = sums.chunks_mut(self.stride() * BAND_ROWS);
        let mut out = out.into_iter().flat_map(|out| out.chunks_mut(self.width * 4 * BAND_ROWS));
        let sample = Sample { index, count: self.passes.samples };
        let count = rows.len();
        self.paint(Some(sample), rows, |band| band.accumulate(sums.next().unwrap_or_default(), index + 1, out.next()))?;
        self.on_sample.iter().for_each(|tell| tell(count));
        Ok(())
    }

    /// Calls `take` with each row of the finished frame, as linear light.
    pub fn each_row(&self, mut take: impl FnMut(&mut dyn Iterator<Item = Vec4>)) -> Result<()> {
        let samples = self.passes.samples.max(1);
        let mut give = |row: &[Quad]| {
            let pixels = row.iter().flat_map(|quad| quad.pixels()).take(self.width);
            take(&mut pixels.map(|it| Vec4::from(it.to_array()) / samples as f32));
        };
        if samples == 1 {
            return self.paint(None, 0..self.height, |band| band.rows.clone().for_each(|y| give(band.row(y))));
        }
        for rows in self.summed_strips() {
            let mut sums = vec![Quad::CLEAR; self.stride() * rows.len()];
            (0..samples).try_for_each(|index| self.add(index, rows.clone(), &mut sums, None))?;
            sums.chunks(self.stride()).for_each(&mut give);
        }
        Ok(())
    }

    pub fn raster(&self) -> Result<Raster> {
        let mut pixels = Vec::with_capacity(self.width * self.height);
        self.each_row(|row| pixels.extend(row))?;
        Ok(Raster::of_light(self.width, self.height, pixels))
    }

    fn summed_strips(&self) -> impl Iterator<Item = Range<usize>> {
        let (height, at_a_time) = (self.height, (SUMMED_PIXELS / self.width).next_multiple_of(BAND_ROWS));
        (0..height).step_by(at_a_time).map(move |top| top..height.min(top + at_a_time))
    }

    /// The finished frame.
    pub fn render(&self) -> Result<Vec<u8>> {
        let (mut rgba, row_bytes, samples) =
            (vec![0; self.width * self.height * 4], self.width * 4, self.passes.samples);
        if samples <= 1 {
            self.paint(None, 0..self.height, |band| band.encode(&mut rgba[band.rows.start * row_bytes..]))?;
            return Ok(rgba);
        }
        for rows in self.summed_strips() {
            let out = &mut rgba[rows.start * row_bytes..rows.end * row_bytes];
            let mut sums = vec![Quad::CLEAR; self.stride() * rows.len()];
            for index in 0..samples {
                self.add(index, rows.clone(), &mut sums, (index + 1 == samples).then_some(&mut *out))?;
            }
        }
        Ok(rgba)
    }
}
