//! Has the processor paint some passes, and uploads only the pixels that they touch.

use flyby_base::fingerprint;
use flyby_passes::Pass;
use flyby_picture::lanes::{LANES, ZERO};
use flyby_picture::{BAND_ROWS, Band, Color, Quad};
use flyby_render_cpu::PreparedFrame;
use glam::{UVec2, Vec4};

use crate::cover::Cover;
use crate::heap::Source;
use crate::images::halves;
use crate::parts::{COLOR, SOURCES, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Refusal, Step};

/// The forms of a run's pixels.
const BYTE_LEVELS: u32 = 0;
const HALF_LEVELS: u32 = 1;
const HALF_LIGHT: u32 = 2;

records! {
    struct Overlay {
        /// The addresses of the runs and of their pixels.
        at: u32,
        pixels: u32,
        /// It is 0 if the pixels have what lies beneath them in them already.
        kept_beneath: f32,
    }
}

static SHADER: Shader = Shader {
    name: "overlay",
    parts: &[
        COLOR,
        SOURCES,
        part!("overlay.wgsl", |all| {
            all.own::<Overlay>();
            constants!(all; BYTE_LEVELS, HALF_LIGHT);
        }),
    ],
    costly: 0,
};

/// Runs of pixels along rows. Each has three words: its place, its length and form, and the offset of its pixels.
struct Runs {
    runs: Vec<u32>,
    pixels: Vec<u32>,
    cover: Cover,
}

impl Runs {
    fn add(&mut self, start: UVec2, form: u32, quads: &[Quad]) {
        let length = (quads.len() * LANES) as u32;
        self.runs.extend([start.x | start.y << 16, length | form << 16, self.pixels.len() as u32]);
        self.cover.add(start.x..start.x + length, start.y..start.y + 1);
        for quad in quads {
            match form {
                BYTE_LEVELS => self.pixels.extend(bytemuck::cast::<_, [u32; LANES]>(quad.premultiplied_bytes())),
                _ => self.pixels.extend(quad.pixels().into_iter().flat_map(|pixel| halves(pixel.to_array()))),
            }
        }
    }

    /// `levels` is the form that sRGB levels take. Clear quads are left out, unless they stand for a background too.
    fn add_row(&mut self, band: &Band, row: usize, levels: u32, has_background: bool) {
        let quads = band.row(row);
        let form = |index: usize| {
            let shows = has_background || quads[index].alpha.simd_gt(ZERO).any();
            shows.then_some(if band.forms(row)[index] { levels } else { HALF_LIGHT })
        };
        let mut touched = band.touched(row);
        while !touched.is_empty() {
            let start = touched.start;
            touched.start = touched.clone().find(|index| form(*index) != form(start)).unwrap_or(touched.end);
            if let Some(form) = form(start) {
                self.add(UVec2::new((start * LANES) as u32, row as u32), form, &quads[start..touched.start]);
            }
        }
    }

    fn of(painters: &PreparedFrame, frame: UVec2, background: Option<Vec4>, levels: u32) -> Self {
        let mut runs = Self { runs: Vec::new(), pixels: Vec::new(), cover: Cover::none(frame) };
        let mut band = Band::new(frame.x as usize, background.unwrap_or_default());
        for top in (0..frame.y as usize).step_by(BAND_ROWS) {
            band.start(top..(top + BAND_ROWS).min(frame.y as usize));
            painters.paint_on(&mut band);
            band.rows.clone().for_each(|row| runs.add_row(&band, row, levels, background.is_some()));
        }
        runs
    }
}

impl Planner<'_> {
    /// Passes that are laid over what the card has painted.
    pub(super) fn painted_apart(&mut self, passes: &[Pass]) -> Planned<Option<Step>> {
        self.check_sharing(passes)?;
        self.overlay(passes, None)
    }

    /// The first passes of a frame.
    pub(super) fn painted_with_background(&mut self, passes: &[Pass]) -> Planned<Option<Step>> {
        self.overlay(passes, Some(Color::from_levels(self.scene.passes.background).linear(1.0)))
    }

    fn overlay(&mut self, passes: &[Pass], background: Option<Vec4>) -> Planned<Option<Step>> {
        let scene = self.scene;
        let frame = self.frame;
        // Eight bits would lose the colour of a faint edge that has nothing behind it.
        let levels = if scene.passes.is_opaque() && !self.terms.is_deep { BYTE_LEVELS } else { HALF_LEVELS };
        let sample = self.setup.sample.filter(|_| passes.iter().any(|pass| !matches!(pass, Pass::Paths(_))));
        let targets = passes.iter().any(|pass| !pass.sources().is_empty()).then_some(&scene.passes.targets);
        let recipe = (passes, targets, frame, background, levels, sample.map(|sample| [sample.index, sample.count]));

        let painted_by_cpu = &mut self.store.painted_by_cpu;
        let (at, (words, cover)) = self.store.images.keep_with(Source::passing(fingerprint(&recipe)), |_| {
            let painters = scene.prepare_some(passes, sample.map(|sample| sample.index))?;
            if background.is_none() && !painters.only_covers() {
                return Err(Refusal::Unfit);
            }
            *painted_by_cpu += passes.len() as u64;
            let Runs { runs, pixels, cover } = Runs::of(&painters, frame, background, levels);
            let words = runs.len() as u32;
            Ok(([runs, pixels].concat(), (words, cover)))
        })?;
        if cover.is_empty() {
            return Ok(None);
        }
        let call =
            Call { vertices: 2 * words, ..Call::new(&SHADER, Entries::corners("paint", Joining::Replace), cover) };
        self.step(call, Overlay { at, pixels: at + words, kept_beneath: background.is_none().into() }).map(Some)
    }
}
