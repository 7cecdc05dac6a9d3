//! How shots are put together: dissolves, fades, twos, and what is laid over and under them.

use std::sync::Arc;

use flyby_animation::Formula;
use flyby_base::{Result, Span, fail};
use flyby_passes::{Composite, Mix, Pass, Target};
use flyby_picture::Color;

use super::evaluate::Evaluation;
use super::{Film, Pending, Shot};

#[derive(Clone, Copy, Default)]
pub struct Fade {
    pub frames: u32,
    /// A fade with no colour goes to the background.
    pub color: Option<Color>,
}

/// How a shot starts and ends, and how often it changes.
#[derive(Clone, Default)]
pub struct Treatment {
    pub dissolve: u32,
    /// The fade in, and then the fade out.
    pub fades: [Fade; 2],
    /// The frames for which each picture is held, if more than one.
    pub hold: u32,
}

/// Layers that run across the cuts.
#[derive(Clone)]
pub struct Overlay {
    pub shot: Shot,
    pub is_under: bool,
    pub span: Span,
}

/// A sound file.
pub struct Recording {
    pub path: String,
    pub seconds: f64,
}

/// One playing of a recording.
#[derive(Clone)]
pub struct SoundCue {
    pub recording: Arc<Recording>,
    /// The shot in which `frame` counts, or else the film.
    pub shot: Option<usize>,
    pub frame: u32,
    pub length: Option<u32>,
    pub fade: u32,
    pub skip_seconds: f64,
    pub volume: f64,
    /// A volume that may change, until it is sampled; and the overlay whose symbols it reads.
    pub live_volume: Option<(Formula, Option<usize>)>,
    /// Frames from its start, each with what multiplies the volume there. Straight lines join them.
    pub envelope: Vec<(u32, f64)>,
    pub span: Span,
}

/// A fade starts and ends gently.
fn eased(done: u32, whole: u32) -> f32 {
    let share = if done >= whole { 1.0 } else { done as f32 / whole as f32 };
    share * share * (3.0 - 2.0 * share)
}

impl Shot {
    /// The frame whose picture shows.
    fn held(&self, frame: u32) -> u32 {
        frame - (frame - self.start) % self.treatment.hold.max(1)
    }

    /// Gives each fade, with the share of the picture that it leaves at a frame of the film.
    fn fades(&self, frame: u32, end: u32) -> impl Iterator<Item = (Fade, f32)> {
        let from_edges = [frame - self.start, (end - 1).saturating_sub(frame)];
        self.treatment
            .fades
            .into_iter()
            .zip(from_edges)
            .map(|(fade, done)| (fade, eased(done, fade.frames)))
            .filter(|fading| fading.1 < 1.0)
    }
}

impl Film {
    pub fn evaluate(&self, frame: u32, pending: &[Pending]) -> Result<Evaluation> {
        self.evaluate_into(Evaluation::new(self), frame, pending)
    }

    pub fn handles(&self, frame: u32, pending: &[Pending]) -> Result<Vec<super::handles::ModellingHandle>> {
        let asking = Evaluation { handles: Some(Vec::new()), ..Evaluation::new(self) };
        Ok(self.evaluate_into(asking, frame, pending)?.handles.unwrap_or_default())
    }

    fn evaluate_into(&self, mut result: Evaluation, frame: u32, pending: &[Pending]) -> Result<Evaluation> {
        if frame >= self.frames() {
            fail!("there is no frame {frame}; the film runs from 0 to {}", self.frames() - 1);
        }
        let index = self.shot_at(frame);
        let shot = &self.shots()[index];
        let (background, mut passes) = self.compose(index, frame, pending, "", &mut result)?;

        // The shot before runs on past its end.
        let share = 1.0 - eased(frame - shot.start + 1, shot.treatment.dissolve + 1);
        if index > 0 && share > 0.0 {
            let placements = std::mem::take(&mut result.placements);
            let (background, before) = self.compose(index - 1, frame, pending, "before-", &mut result)?;
            result.passes.targets.push(Target { name: "before".into(), passes: before });
            passes.push(Mix { target: Some("before".into()), background, share }.into());
            result.placements = placements;
        }
        passes.extend(self.overlaid(false, frame, "", &mut result)?);
        result.passes.background = background;
        result.passes.frame = passes;
        result.shelve();
        Ok(result)
    }

    /// A shot's background and passes. Its targets' names start with `prefix`.
    fn compose(
        &self,
        index: usize,
        frame: u32,
        pending: &[Pending],
        prefix: &str,
        result: &mut Evaluation,
    ) -> Result<([u8; 4], Vec<Pass>)> {
        let shot = &self.shots()[index];
        let mut passes = self.overlaid(true, frame, prefix, result)?;
        let (background, own) = self.draw_layers(
            &shot.layers,
            |layer| self.scope(index, layer, shot.held(frame), pending),
            prefix,
            result,
        )?;
        passes.extend(own);
        for (fade, left) in shot.fades(frame, shot.start + shot.frames()) {
            passes.push(
                Mix { target: None, background: fade.color.map_or(background, Color::levels), share: 1.0 - left }
                    .into(),
            );
        }
        Ok((background, passes))
    }

    fn overlaid(&self, under: bool, frame: u32, prefix: &str, result: &mut Evaluation) -> Result<Vec<Pass>> {
        let mut all = Vec::new();
        let placements = std::mem::take(&mut result.placements);
        for (Overlay { shot, is_under, .. }, number) in self.overlays.iter().zip(1..) {
            let end = shot.length.map_or(self.frames(), |length| shot.start + length);
            if *is_under != under || !(shot.start..end).contains(&frame) {
                continue;
            }
            let name = format!("{prefix}overlay-{number}");
            let scope = |layer: usize| shot.scope(&shot.layers[layer], shot.held(frame).into());
            let (_, passes) = self.draw_layers(&shot.layers, scope, &format!("{name}-"), result)?;
            let opacity = shot.fades(frame, end).map(|(_, left)| left).product();
            if opacity >= 1.0 {
                all.extend(passes);
            } else {
                all.push(Composite { target: name.clone(), opacity, matte: None, outside: false }.into());
                result.passes.targets.push(Target { name, passes });
            }
        }
        result.placements = placements;
        Ok(all)
    }
}
