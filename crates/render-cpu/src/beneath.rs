//! Keeps what lies beneath the passes that are changing, so that a title dragged over a planet does not paint the planet
//! again.
//!
//! The bands are kept as they were painted, before any rounding, so the picture has the same bits as one painted whole.

use std::collections::HashMap;
use std::ops::Range;

use flyby_base::{Result, fingerprint};
use flyby_passes::{Pass, Passes};
use flyby_picture::{BAND_ROWS, Band};

use crate::{PreparedFrame, Scene};

/// A larger picture than this would take too much memory in every worker, at 16 bytes a pixel.
const MOST_PIXELS: usize = 2_200_000;

/// The first passes of a frame, and the bands that they have been painted on so far.
#[derive(Default)]
pub struct Beneath {
    /// The fingerprints of the last frame's background and of its first passes.
    last: Vec<u128>,
    /// Those of what the bands hold.
    kept: Vec<u128>,
    size: (usize, usize),
    bands: HashMap<usize, Band>,
    lower: Option<PreparedFrame>,
    upper: Option<PreparedFrame>,
}

/// Whether a pass takes longer to paint than a band takes to copy.
fn is_slow(pass: &Pass) -> bool {
    matches!(
        pass,
        Pass::Planet(_) | Pass::Rings(_) | Pass::Solids(_) | Pass::Sky(_) | Pass::Atmosphere(_) | Pass::Card(_)
    )
}

impl Beneath {
    /// Takes note of the next frame, and keeps what it has in common with the one before.
    pub fn follow(&mut self, passes: &Passes) {
        let frame = &passes.frame;
        // What reads a target changes with that, and an operation needs the whole picture.
        let plain = frame.iter().take_while(|pass| pass.sources().is_empty()).count();
        let usable = frame[..plain]
            .iter()
            .rposition(|pass| is_slow(pass) || matches!(pass, Pass::DepthRun(_)))
            .map_or(0, |last| last + 1);
        let usable = if frame.iter().any(|pass| matches!(pass, Pass::Operation(_))) { 0 } else { usable };
        let prints: Vec<u128> =
            [fingerprint(&passes.background)].into_iter().chain(frame[..usable].iter().map(fingerprint)).collect();
        let shared = prints.iter().zip(&self.last).take_while(|(own, last)| own == last).count().saturating_sub(1);
        // Passes that share one depth order are painted together.
        let open_run = frame[..shared].iter().rposition(|pass| matches!(pass, Pass::DepthRun(_)));
        let shared =
            open_run.filter(|&start| matches!(&frame[start], Pass::DepthRun(run) if run.by_depth)).unwrap_or(shared);
        let wanted = if frame[..shared].iter().any(is_slow) { &prints[..=shared] } else { &[] };
        if wanted != self.kept {
            *self = Self { kept: wanted.to_vec(), ..Self::default() };
        }
        self.last = prints;
        self.upper = None;
    }

    /// Whether a frame of this size can be painted over what is kept.
    pub fn serves(&self, width: usize, height: usize) -> bool {
        !self.kept.is_empty() && width * height <= MOST_PIXELS
    }

    /// Whether `paint` has all that it needs of the scene.
    pub fn is_prepared(&self, width: usize, height: usize) -> bool {
        self.upper.is_some() && self.size == (width, height)
    }

    /// Prepares the scene of the frame that was followed last.
    pub fn prepare(&mut self, scene: &Scene) -> Result<()> {
        let (lower, upper) = scene.passes.frame.split_at(self.kept.len() - 1);
        if self.lower.is_none() || self.size != (scene.width, scene.height) {
            self.bands.clear();
            self.lower = Some(scene.prepare_some(lower, None)?);
            self.size = (scene.width, scene.height);
        }
        self.upper = Some(scene.prepare_some(upper, None)?);
        Ok(())
    }

    /// Calls `take` with each band of `rows`, as a prepared frame does.
    pub fn paint(&mut self, rows: Range<usize>, take: &mut dyn FnMut(&Band)) {
        let Some((lower, upper)) = self.lower.as_ref().zip(self.upper.as_ref()) else { return };
        for top in rows.clone().step_by(BAND_ROWS) {
            if !self.bands.contains_key(&top) {
                let mut keep = |band: &Band| _ = self.bands.insert(band.rows.start, band.copied());
                lower.paint(top..rows.end.min(top + BAND_ROWS), &mut keep);
            }
            let mut band = self.bands[&top].copied();
            upper.paint_on(&mut band);
            take(&band);
        }
    }
}
