//! Drawings in a film: finding them, drawing them, and recording steps as a cel.

use std::sync::Arc;

use flyby_animation::{Formula, Name};
use flyby_art::Group;
use flyby_base::{Result, limits};
use flyby_drawing::picture::{Ink, Projection};
use flyby_drawing::{Cel, Cels, Drawing, Paint, PartChange, Sequence, Stroke, shapes, visible_extent};
use flyby_passes::{Lens, Paths, Role};
use flyby_picture::Color;
use glam::{DAffine3, Vec4Swizzles};

use super::evaluate::Evaluation;
use super::{Bounds, Film, Layer, Stage, Step, Thing};

/// Where and when a frame drew a cel or a sequence, for the studio to draw on it.
pub struct Placement {
    pub name: Name,
    pub pose: DAffine3,
    pub frame: f64,
    pub flat: bool,
    /// Its pose follows its strokes.
    pub fitted: bool,
}

fn bounds_of(strokes: &[Stroke], projection: &Projection) -> Option<Bounds> {
    let Projection { pose, lens, .. } = *projection;
    if strokes.first()?.origin.is_some() {
        let [min, max] = visible_extent(strokes);
        return Bounds::of_box(lens, &pose, min.extend(0.0), max.extend(0.0));
    }
    let own = |stroke: &Stroke| {
        let points = if stroke.smooth { &stroke.flattened().points } else { &stroke.points };
        let bounds = Bounds::of_points(lens, points.iter().map(|point| pose.transform_point3(point.xyz())))?;
        let radius = bounds.size().x / 2.0;
        let is_on_rim = |point: &glam::DVec4| {
            let seen = Bounds::of_points(lens, [pose.transform_point3(point.xyz())]);
            seen.is_some_and(|seen| (seen.min.distance(bounds.centre()) - radius).abs() <= 0.02 * radius)
        };
        let is_round = (points.len() == 1 || points.len() >= 12 && stroke.closed) && points.iter().all(is_on_rim);
        Some(Bounds { is_round, ..bounds }.grown(stroke.style.inked() * projection.magnification_at(points[0]) / 2.0))
    };
    strokes.iter().filter(|stroke| !stroke.hole).filter_map(own).reduce(Bounds::union)
}

impl Film {
    pub fn cel(&self, name: &Formula) -> Result<Arc<Drawing>> {
        self.named(name, "cel", |thing| if let Thing::Cel(cel) = thing { Some(cel.clone()) } else { None })
    }

    pub fn sequence(&self, name: &Formula) -> Result<Arc<Sequence>> {
        self.named(
            name,
            "sequence",
            |thing| if let Thing::Sequence(sequence) = thing { Some(sequence.clone()) } else { None },
        )
    }

    /// A cel, or a sequence at a frame followed by those alongside it; each with its name.
    pub fn inbetween(&self, name: &Formula, frame: f64) -> Result<Vec<(Name, Vec<Stroke>)>> {
        let own = name.word().cloned().unwrap_or_default();
        match self.named(name, "cel or sequence", |thing| {
            matches!(thing, Thing::Cel(_) | Thing::Sequence(_)).then(|| thing.clone())
        })? {
            Thing::Sequence(sequence) => {
                let others = sequence
                    .alongside
                    .iter()
                    .map(|(name, start, other)| (name.clone(), frame - f64::from(*start), other));
                let all = [(own, frame, &sequence)].into_iter().chain(others);
                all.map(|(name, frame, sequence)| {
                    Ok((name, sequence.at(frame, Cels { find: &|cel| self.cel(cel), cache: &self.cache })?))
                })
                .collect()
            }
            _ => Ok(vec![(own, self.cel(name)?.strokes())]),
        }
    }

    /// Runs `work` on a flat stage at a frame of the film, whose passes are thrown away. Returns its result, and how
    /// many steps that took.
    pub fn rehearse<T>(
        &self,
        shot: usize,
        frame: u32,
        work: impl FnOnce(&mut Stage) -> Result<T>,
    ) -> Result<(T, usize)> {
        let flat = Layer::default();
        let mut evaluation = Evaluation::new(self);
        let mut stage = Stage::new(self, &flat, self.shots()[shot].scope(&flat, frame.into()), true, &mut evaluation)?;
        Ok((work(&mut stage)?, (limits::FRAME_STEPS - stage.scope.steps_left) as usize))
    }

    /// Runs steps on a cel, as at the start of a shot. Returns it, and how many steps that took.
    pub fn record(&self, steps: &[Arc<Step>], cel: Cel, shot: usize) -> Result<(Cel, usize)> {
        self.rehearse(shot, self.shots()[shot].start, |stage| {
            stage.sheet = Some(cel);
            stage.is_recording = true;
            stage.run(steps)?;
            Ok(stage.sheet.take().unwrap_or_default())
        })
    }

    /// Makes sure that all that poses name is there, since no frame may show it until late in a render.
    pub(crate) fn check_sequences(&self) -> Result<()> {
        self.separation.iter().try_for_each(|name| self.inbetween(name, 0.0).map(drop))?;
        self.things.values().try_for_each(|thing| {
            if let Thing::Sequence(sequence) = thing {
                sequence.check(Cels { find: &|cel| self.cel(cel), cache: &self.cache })
            } else {
                Ok(())
            }
        })
    }
}

impl Stage<'_, '_> {
    pub fn projection(&self) -> Projection {
        Projection { pose: self.pose(), lens: self.camera.lens, eye: None }
    }

    /// Draws strokes that belong to no named drawing, whose points are as they were written.
    pub fn draw_strokes(&mut self, mut strokes: Vec<Stroke>) -> Result<()> {
        if let Some(axes) = self.units() {
            for stroke in &mut strokes {
                *stroke = stroke.flattened();
                stroke.points.iter_mut().for_each(|point| *point = point.with_xy(axes.place(point.xy())));
            }
        }
        self.draw_in_pen_space(strokes)
    }

    /// The same for strokes that have been placed already.
    pub fn draw_in_pen_space(&mut self, strokes: Vec<Stroke>) -> Result<()> {
        self.draw_cel(Cel::of(strokes), &self.projection(), &[], &[])
    }

    /// Adds to the cel that is being recorded, or else draws. `names` are those that a separation may know it by.
    pub fn draw_cel(
        &mut self,
        mut cel: Cel,
        projection: &Projection,
        names: &[&Name],
        parts: &[PartChange],
    ) -> Result<()> {
        self.scope.spend_on(cel.points())?;
        cel.check()?;
        self.reach(|_| bounds_of(&cel.strokes, projection));
        self.note_outlines(&cel.strokes, projection);
        let pen = &self.pen;
        let Some(sheet) = &mut self.sheet else {
            if !self.solid
                && self.film.separation.as_ref().and_then(Formula::word).is_some_and(|only| !names.contains(&only))
            {
                return Ok(());
            }
            cel.strokes.iter_mut().filter(|stroke| stroke.smooth).for_each(|stroke| *stroke = stroke.flattened());
            let strokes =
                if pen.reveal < 1.0 { shapes::revealed(&cel.strokes, pen.reveal, projection) } else { cel.strokes };
            let (color, opacity) = if self.solid { (Color::WHITE, 1.0) } else { (pen.color, pen.opacity) };
            let marks =
                Ink { projection, pen: Some(color), solid: self.solid, parts }.marks(&shapes::with_heads(strokes));
            return self.draw(Paths::new(Role::Drawing, Group::faded(marks, opacity as f32)));
        };
        if projection.pose != DAffine3::IDENTITY {
            cel.transform(&projection.pose);
        }
        let fixed =
            |paint: Paint| if pen.colored { Paint::own(paint.resolved(pen.color)) } else { paint }.faded(pen.opacity);
        for stroke in &mut cel.strokes {
            stroke.style.line = fixed(stroke.style.line);
            stroke.style.fill = fixed(stroke.style.fill);
            stroke.written = None;
            stroke.poured = false;
        }
        sheet.strokes.extend(cel.strokes);
        sheet.buckets.extend(
            cel.buckets.into_iter().map(|bucket| flyby_drawing::Bucket { paint: fixed(bucket.paint), ..bucket }),
        );
        if sheet.strokes.len() > limits::STROKES || sheet.buckets.len() > limits::BUCKETS {
            sheet.check()
        } else {
            Ok(())
        }
    }

    pub fn note_placement(&mut self, name: &Name, pose: DAffine3, frame: f64, fitted: bool) {
        if self.sheet.is_none() && self.frame.placements.len() < 200 {
            self.frame.placements.push(Placement {
                name: name.clone(),
                pose,
                frame,
                fitted,
                flat: self.camera.lens == Lens::Flat,
            });
        }
    }
}
