//! How shots are put together: dissolves, fades, twos, and what is laid over and under them.

use flyby_animation::Pauses;
use flyby_base::{Result, Span, fail};
use flyby_passes::{Composite, Mix, Pass, Target};
use flyby_picture::Color;

use super::evaluate::Evaluation;
use super::{Film, Pending, Shot};

#[derive(Clone, Default)]
pub struct Fade {
    pub frames: u32,
    /// They count from the edge of the shot that the fade touches.
    pub pauses: Pauses,
    /// Its line, unless a loop or Scheme made it.
    pub line: Option<Span>,
    /// A fade with no colour goes to the background.
    pub color: Option<Color>,
}

/// How a shot starts and ends, and how often it changes.
#[derive(Clone, Default)]
pub struct Treatment {
    pub dissolve: Fade,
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

/// A fade starts and ends gently.
fn eased(done: f64, whole: u32) -> f32 {
    let share = if done >= whole.into() { 1.0 } else { done as f32 / whole as f32 };
    share * share * (3.0 - 2.0 * share)
}

impl Shot {
    /// The frame whose picture shows.
    fn held(&self, frame: u32) -> u32 {
        frame - (frame - self.start) % self.treatment.hold.max(1)
    }

    /// Gives each fade, with the share of the picture that it leaves at a frame of the film.
    fn fades(&self, frame: u32, end: u32) -> impl Iterator<Item = (&Fade, f32)> {
        let from_edges = [frame - self.start, (end - 1).saturating_sub(frame)];
        self.treatment
            .fades
            .iter()
            .zip(from_edges)
            .map(|(fade, done)| (fade, eased(fade.pauses.clock(done.into()), fade.frames)))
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

    pub(crate) fn evaluate_into(&self, mut result: Evaluation, frame: u32, pending: &[Pending]) -> Result<Evaluation> {
        if frame >= self.frames() {
            fail!("there is no frame {frame}; the film runs from 0 to {}", self.frames() - 1);
        }
        let index = self.shot_at(frame);
        let shot = &self.shots()[index];
        let (background, mut passes) = self.compose(index, frame, pending, "", &mut result)?;

        // The shot before runs on past its end.
        let dissolve = &shot.treatment.dissolve;
        let share = 1.0 - eased(dissolve.pauses.clock((frame - shot.start).into()) + 1.0, dissolve.frames + 1);
        if index > 0 && share > 0.0 {
            let placements = std::mem::take(&mut result.placements);
            let located = std::mem::take(&mut result.located);
            let view = result.earlier_view.take();
            let (background, before) = self.compose(index - 1, frame, pending, "before-", &mut result)?;
            result.passes.targets.push(Target { name: "before".into(), passes: before });
            passes.push(Mix { target: Some("before".into()), background, share }.into());
            result.placements = placements;
            result.located = located;
            result.earlier_view = view;
        }
        passes.extend(self.overlaid(false, frame, "", &mut result)?);
        result.gather_sightings();
        passes.extend(self.subtitled(frame, &mut result)?);
        result.gather_sightings();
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
        let (background, own) =
            self.draw_shot(&shot.layers, |layer| self.scope(index, layer, shot.held(frame), pending), prefix, result)?;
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
            let (_, passes) = self.draw_shot(&shot.layers, scope, &format!("{name}-"), result)?;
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
