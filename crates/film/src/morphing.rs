//! One thing becoming another.
//!
//! Either may be drawn first, or in another layer. So while a morph is under way, the shot is rehearsed once to find
//! both, and the inbetween is then drawn in the place of the first.

use std::sync::Arc;

use flyby_animation::{Act, ActKind, Name, Scope};
use flyby_base::Result;
use flyby_drawing::picture::Projection;
use flyby_drawing::{Cel, Drawing, Hints, Paint, Stroke, Tween, is_formula};
use flyby_passes::Lens;
use glam::{DAffine2, DAffine3, DMat3, DVec2};

use crate::acting::Draw;
use crate::batch::Batch;
use crate::evaluate::Evaluation;
use crate::{Bounds, Film, Layer, Located, Stage};

/// The part that a frame's evaluation has in its morphs.
#[derive(Default)]
pub(crate) enum Morphing {
    #[default]
    Idle,
    Rehearsing,
    /// All that the rehearsal found.
    Known(Vec<Located>),
}

fn is_morphing(act: &Act, frame: f64) -> bool {
    matches!(act.kind, ActKind::Morph { .. }) && act.is_under_way(frame)
}

impl Film {
    /// Finds both ends of the morphs that are under way, if any are.
    pub(crate) fn rehearse_morphs<'a>(
        &self,
        layers: &'a [Layer],
        scope_of: &dyn Fn(usize) -> Scope<'a>,
        result: &mut Evaluation,
    ) -> Result<Morphing> {
        let scope = scope_of(0);
        if !scope.symbols().acts.iter().any(|act| is_morphing(act, scope.frame())) {
            return Ok(Morphing::Idle);
        }
        let mut scratch = Evaluation::new(self);
        scratch.morphing = Morphing::Rehearsing;
        scratch.located.clone_from(&result.located);
        scratch.earlier_view.clone_from(&result.earlier_view);
        scratch.steps_left = result.steps_left;
        for (index, layer) in layers.iter().enumerate() {
            self.draw_layer(layer, scope_of(index), true, &mut scratch)?;
        }
        result.steps_left = scratch.steps_left;
        Ok(Morphing::Known(scratch.located))
    }
}

fn in_plane(by: &DAffine2) -> DAffine3 {
    DAffine3::from_mat3_translation(DMat3::from_mat2(by.matrix2), by.translation.extend(0.0))
}

/// Its strokes about the origin. They are rounded, so that a thing which only moves keeps its matching.
fn drawing(end: &Located, bounds: &Bounds) -> Option<Result<Drawing>> {
    let mut cel = Cel::of(end.strokes.as_ref()?.to_vec());
    cel.transform(&in_plane(&(DAffine2::from_translation(-bounds.centre()) * end.moved)));
    for stroke in cel.strokes.iter_mut().filter(|stroke| stroke.origin.is_none()) {
        stroke.points.iter_mut().for_each(|point| *point = (*point * 1024.0).round() / 1024.0);
    }
    Some(Drawing::new(cel))
}

impl Stage<'_, '_> {
    /// Draws a thing that is either end of a morph.
    pub(crate) fn morph(&mut self, name: &Name, act: &Act, located: &mut Located, draw: Draw<Self>) -> Result<Batch> {
        let frame = self.scope.frame();
        let is_first = act.thing == *name;
        let progress = act.progress(act.share(frame));
        located.presence = if is_first { 1.0 - progress } else { progress }.clamp(0.0, 1.0);
        if is_morphing(act, frame) && matches!(self.frame.morphing, Morphing::Rehearsing) {
            located.strokes = self.strokes_of(draw);
        }
        let mut batch = self.batch(draw)?;
        let ends = self.ends_of(act).filter(|_| is_morphing(act, frame) && act.run(frame) > 0.0);
        let Some([(first, from), (second, to)]) = ends else {
            self.fade_batch(&mut batch, located.presence);
            return Ok(batch);
        };
        let (own, own_bounds) = if is_first { (&first, from) } else { (&second, to) };
        // The groups around it will move what is drawn here.
        let here_from_screen = Some(own.moved.inverse()).filter(DAffine2::is_finite).unwrap_or(DAffine2::ZERO);
        let centre = from.centre().lerp(to.centre(), progress);
        let is_prose = |end: &Located| end.is_words && !end.strokes.as_deref().is_some_and(is_formula);
        let drawings =
            drawing(&first, &from).zip(drawing(&second, &to)).filter(|_| !(is_prose(&first) && is_prose(&second)));
        let Some((earlier, later)) = drawings else {
            // What has no strokes dissolves, as both move and grow from the one's place to the other's.
            let size = from.size().length() + (to.size().length() - from.size().length()) * progress;
            let scale = if is_prose(own) { 1.0 } else { size / own_bounds.size().length().max(1e-9) };
            let motion = DAffine2::from_scale_angle_translation(DVec2::splat(scale.max(1e-4)), 0.0, centre)
                * DAffine2::from_translation(-own_bounds.centre());
            self.move_picture(&batch, &(here_from_screen * motion * own.moved));
            // Words are gone before the next come, since two texts on top of each other cannot be read.
            let opacity = if is_prose(own) { 2.0 * located.presence - 1.0 } else { 2.0 * located.presence };
            self.fade_batch(&mut batch, opacity);
            return Ok(batch);
        };
        let presences: Vec<f64> =
            self.frame.located[batch.located.clone()].iter().map(|inner| inner.presence).collect();
        self.fade_batch(&mut batch, 0.0);
        let inner = self.frame.located[batch.located.clone()].iter_mut().zip(presences);
        inner.for_each(|(inner, presence)| inner.presence = presence * located.presence);
        if is_first {
            let tween = Tween::between([&earlier?, &later?], false, &Hints::default(), &self.film.cache)?;
            let cel = Cel::of(tween.at(DVec2::splat(progress), false)?);
            let projection = Projection {
                pose: in_plane(&(here_from_screen * DAffine2::from_translation(centre))),
                ..Projection::FLAT
            };
            let pen = std::mem::take(&mut self.pen);
            self.batch(&mut |stage| stage.draw_cel(cel.clone(), &projection, &[], &[]))?;
            self.pen = pen;
        }
        Ok(batch)
    }

    fn ends_of(&self, act: &Act) -> Option<[(Located, Bounds); 2]> {
        let (Morphing::Known(all), ActKind::Morph { into }) = (&self.frame.morphing, &act.kind) else { return None };
        let end = |name: &Name| {
            let located = all.iter().rfind(|located| located.graph.is_none() && located.name.as_ref() == Some(name))?;
            Some((located.clone(), located.bounds()?))
        };
        Some([end(&act.thing)?, end(into)?])
    }

    /// What something draws, as strokes on the screen in their own colours, if strokes can show it.
    fn strokes_of(&mut self, draw: Draw<Self>) -> Option<Arc<[Stroke]>> {
        if self.camera.lens != Lens::Flat || self.sheet.is_some() {
            return None;
        }
        let pen = self.pen.clone();
        let locals = self.scope.locals.clone();
        let depth = self.depth;
        let owners = self.owners.len();
        let located = self.frame.located.len();
        self.sheet = Some(Cel::default());
        let result = self.batch(draw);
        let sheet = self.sheet.take();
        // A step that a cel cannot hold has stopped it halfway.
        self.pen = pen;
        self.scope.locals = locals;
        self.depth = depth;
        self.owners.truncate(owners);
        self.frame.located.truncate(located);
        let mut strokes = result.ok().and(sheet)?.strokes;
        for stroke in &mut strokes {
            stroke.style.line = Paint::own(stroke.style.line.resolved(self.pen.color));
            stroke.style.fill = Paint::own(stroke.style.fill.resolved(self.pen.color));
        }
        let is_whole = !strokes.is_empty() && !strokes.iter().any(Stroke::stands_for_art);
        is_whole.then(|| strokes.into())
    }
}
