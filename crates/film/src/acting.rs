//! Entrances, exits and emphasis, as they are at one frame.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use flyby_animation::{Act, ActKind, Emphasis, Law, Manner, Name, Parting, Scope};
use flyby_base::{Located as _, Result, fail, quoted};
use flyby_drawing::picture::Projection;
use flyby_drawing::{Cel, Paint, Stroke, Style};
use flyby_picture::Color;
use glam::{DAffine2, DVec2};

use crate::batch::Batch;
use crate::evaluate::Evaluation;
use crate::things::about;
use crate::{Bounds, Film, Located, Pen, Shot, Stage, StepTraits};

/// How far a large thing slides, in the units of a flat layer.
const SLIDE: f64 = 110.0;
/// What is left of the rest while one thing is singled out.
const DIMMED: f64 = 0.2;
/// The seconds in which an emphasis comes, and in which it goes.
const RISE: f64 = 0.45;
const MARKER: Color = Color([1.0, 0.82, 0.25, 1.0]);

pub(crate) type Draw<'d, S> = &'d mut dyn FnMut(&mut S) -> Result<()>;

/// An act that goes through the pieces of a thing in turn.
pub(crate) struct Staggering {
    act: Arc<Act>,
    parting: Parting,
    /// It is unknown while the pieces are being counted.
    count: Option<usize>,
    next: usize,
}

/// The act that decides whether a thing shows: the last that has begun, or else the first to come.
fn ruling<'a>(acts: &'a [Arc<Act>], name: &str, frame: f64) -> Option<&'a Arc<Act>> {
    let own = || acts.iter().filter(|act| act.involves(name) && !matches!(act.kind, ActKind::Highlight { .. }));
    let begun = own().filter(|act| act.start <= frame + 1e-9).max_by(|a, b| a.start.total_cmp(&b.start));
    begun.or_else(|| own().min_by(|a, b| a.start.total_cmp(&b.start)))
}

/// How far an emphasis has come, and how much of it has yet to go.
fn rise_and_fall(act: &Act, frame: f64, fps: f64) -> [f64; 2] {
    let ramp = (RISE * fps).min(0.4 * act.length);
    [act.run(frame), act.length - act.run(frame)].map(|frames| Law::Ease.progress((frames / ramp).clamp(0.0, 1.0)))
}

/// The opacity of all that is not singled out.
pub(crate) fn dimming(scope: &Scope, fps: f64) -> f64 {
    let dims = |act: &&Arc<Act>| matches!(act.kind, ActKind::Highlight { emphasis: Emphasis::Dim, .. });
    let acts = scope.symbols().acts.iter().filter(dims);
    let depth: f64 =
        acts.map(|act| rise_and_fall(act, scope.frame(), fps).into_iter().fold(1.0, f64::min)).fold(0.0, f64::max);
    1.0 - (1.0 - DIMMED) * depth
}

impl Film {
    /// How many pieces the thing of a staggered act has, as a shot draws it at the start of that act.
    pub fn pieces(&self, shot: &Shot, act: Act) -> Result<usize> {
        let mut symbols = shot.symbols.clone();
        let frame = act.start;
        let name = act.thing.clone();
        symbols.acts = vec![Arc::new(act)];
        let mut result = Evaluation::new(self);
        for layer in &shot.layers {
            let scope = Scope::new(&symbols, &layer.settings, frame, f64::from(shot.start) + frame);
            let drawn = self.draw_layer(layer, scope, true, &mut result);
            if let Some(count) = result.pieces.get(&name) {
                return Ok(*count);
            }
            drawn?;
        }
        fail!("nothing above this line is called {}; to be staggered, a thing is drawn first", quoted(&name))
    }
}

impl Stage<'_, '_> {
    /// Draws a thing as its acts have it. Others can refer to it if it has a `name`.
    pub(crate) fn perform(&mut self, name: Option<&Name>, traits: StepTraits, draw: Draw<Self>) -> Result<()> {
        let Some(name) = name else { return draw(self) };
        let frame = self.scope.frame();
        let acts = &self.scope.symbols().acts[..];
        let acts = if self.is_recording || self.is_seeking() { &[] } else { acts };
        self.scope.spend_on(acts.len() / 16)?;
        let highlights = || acts.iter().filter(|act| act.thing == *name && act.is_under_way(frame));
        let dimming = self.dimming;
        let is_dim = |act: &&Arc<Act>| matches!(act.kind, ActKind::Highlight { emphasis: Emphasis::Dim, .. });
        // A thing that is singled out is still dimmed by as much as another's emphasis outdoes its own.
        if let Some(depth) = highlights()
            .filter(is_dim)
            .map(|act| rise_and_fall(act, frame, self.film.fps))
            .map(|[a, b]| a.min(b))
            .reduce(f64::max)
        {
            self.dimming = (dimming + (1.0 - DIMMED) * depth).min(1.0);
        }
        let mut located = Located { is_words: traits.faces_viewer, ..Located::new(Some(name), None) };
        let first = self.frame.located.len();
        let mut whole = self.batch(&mut |stage| {
            let batch = match ruling(acts, name, frame) {
                Some(act) if traits.rises => stage.live(name, &rising(act), &mut located, draw)?,
                Some(act) => stage.live(name, act, &mut located, draw)?,
                None => stage.batch(draw)?,
            };
            stage.reach(|_| batch.bounds);
            Ok(())
        })?;
        located.bounds = whole.bounds;
        for act in highlights() {
            self.highlight(act, &mut whole, located.presence)?;
        }
        self.dimming = dimming;
        self.reach(|_| located.bounds);
        located.inner = self.frame.located.len().saturating_sub(first);
        self.frame.located.push(located);
        Ok(())
    }

    /// Draws a thing under the act that rules its life.
    fn live(&mut self, name: &Name, act: &Arc<Act>, located: &mut Located, draw: Draw<Self>) -> Result<Batch> {
        let frame = self.scope.frame();
        let share = act.share(frame);
        let ActKind::Life { enters, .. } = act.kind else { return self.morph(name, act, located, draw) };
        located.presence = if enters { act.progress(share) } else { 1.0 - act.progress(share) }.clamp(0.0, 1.0);
        let Some(stagger) = act.stagger.filter(|_| act.is_under_way(frame)) else { return self.pass(act, share, draw) };
        let count = self.count_pieces(act, stagger.parting, draw)?;
        if count == 0 {
            self.warn(format!("{} has no such pieces, so it comes as one", quoted(name)), &act.line);
            return self.pass(act, share, draw);
        }
        let outer = self.staggering.replace(Staggering {
            act: act.clone(),
            parting: stagger.parting,
            count: Some(count),
            next: 0,
        });
        let batch = self.batch(draw);
        self.staggering = outer;
        batch
    }

    pub(crate) fn count_pieces(&mut self, act: &Arc<Act>, parting: Parting, draw: Draw<Self>) -> Result<usize> {
        let outer = self.staggering.replace(Staggering { act: act.clone(), parting, count: None, next: 0 });
        let batch = self.batch(draw)?;
        self.discard(&batch);
        let count = std::mem::replace(&mut self.staggering, outer).map_or(0, |staggering| staggering.next);
        self.frame.pieces.insert(act.thing.clone(), count);
        Ok(count)
    }

    /// What the thing that is being drawn should come apart into, if anything.
    pub fn parting(&self) -> Option<Parting> {
        self.staggering.as_ref().map(|staggering| staggering.parting)
    }

    /// Draws the next piece of a thing, in its turn if the thing is staggered.
    pub fn piece(&mut self, draw: Draw<Self>) -> Result<()> {
        let Some(mut staggering) = self.staggering.take() else { return draw(self) };
        let Staggering { act, count, next, .. } = &staggering;
        let batch = match count {
            Some(count) => self.pass(act, act.share_of_piece(self.scope.frame(), *next, *count), draw)?,
            None => self.batch(draw)?,
        };
        self.reach(|_| batch.bounds);
        staggering.next += 1;
        self.staggering = Some(staggering);
        Ok(())
    }

    /// Draws what enters or leaves, after a share of its time.
    fn pass(&mut self, act: &Act, share: f64, draw: Draw<Self>) -> Result<Batch> {
        let ActKind::Life { enters, manner, way } = act.kind else { return self.batch(draw) };
        let [there, time] = [act.progress(share), share].map(|gone| if enters { gone } else { 1.0 - gone });
        let reveal = self.pen.reveal;
        if manner == Manner::Draw && time > 0.0 {
            self.pen.reveal = reveal.min(there.max(0.0));
        }
        let mut batch = self.batch(draw)?;
        self.pen.reveal = reveal;
        let centre = batch.bounds.map_or(DVec2::ZERO, |bounds| bounds.centre());
        match manner {
            _ if time >= 1.0 => {}
            _ if time <= 0.0 => self.fade_batch(&mut batch, 0.0),
            Manner::Fade => self.fade_batch(&mut batch, there),
            // What has no strokes to draw fades instead.
            Manner::Draw => self.fade_where(&mut batch, there, |drawn| !drawn.is_drawing()),
            Manner::Grow => {
                self.move_picture(&batch, &about(centre, 0.0, there.max(1e-4)));
                let opacity = if batch.bounds.is_some() { 4.0 * there } else { there };
                self.fade_batch(&mut batch, opacity);
            }
            Manner::Slide => {
                // A word or a small thing has a shorter way, so that it keeps to its own line.
                let distance =
                    batch.bounds.map_or(SLIDE, |bounds| (0.3 * bounds.size().max_element()).clamp(30.0, SLIDE));
                let shift = DVec2::from_angle(way.to_radians()) * distance * (1.0 - there);
                self.move_picture(&batch, &DAffine2::from_translation(shift));
                self.fade_batch(&mut batch, Law::Ease.progress((1.6 * time).min(1.0)));
            }
        }
        Ok(batch)
    }

    fn highlight(&mut self, act: &Act, batch: &mut Batch, presence: f64) -> Result<()> {
        let (ActKind::Highlight { emphasis, color }, Some(bounds)) = (&act.kind, batch.bounds) else { return Ok(()) };
        let frame = self.scope.frame();
        let (points, closed) = match emphasis {
            Emphasis::Dim => return Ok(()),
            Emphasis::Pulse => {
                // A small thing swells by more of its size, or its pulse would not be seen.
                let swell = (36.0 / bounds.size().max_element().max(1.0)).clamp(0.06, 0.6);
                let scale = 1.0 + swell * libm::sin(PI * act.share(frame)).powi(2);
                self.move_picture(batch, &about(bounds.centre(), 0.0, scale));
                return Ok(());
            }
            Emphasis::Ring => (ring(&bounds), true),
            Emphasis::Underline => {
                let below = bounds.grown(6.0).min - DVec2::Y * (0.3 * bounds.size().y).clamp(8.0, 20.0);
                (vec![below, below.with_x(bounds.max.x + 6.0)], false)
            }
        };
        let color = color.as_ref().map_or(Ok(MARKER), |color| self.scope.evaluate(color)?.color().at(&color.span))?;
        let [reveal, opacity] = rise_and_fall(act, frame, self.film.fps);
        let stroke = Stroke::through(points, closed, Style { line: Paint::own(color), width: 5.0, ..Style::default() });
        let pen = std::mem::replace(&mut self.pen, Pen { reveal, opacity: opacity * presence, ..Pen::default() });
        // It is no part of the thing's bounds.
        let known = self.frame.located.len();
        self.batch(&mut |stage| stage.draw_cel(Cel::of(vec![stroke.clone()]), &Projection::FLAT, &[], &[]))?;
        self.frame.located.truncate(known);
        self.pen = pen;
        Ok(())
    }
}

/// An act as it is for a thing that stands on a base.
fn rising(act: &Arc<Act>) -> Arc<Act> {
    let ActKind::Life { enters, manner: Manner::Grow, way } = act.kind else { return act.clone() };
    Arc::new(Act { kind: ActKind::Life { enters, manner: Manner::Draw, way }, ..Act::clone(act) })
}

/// A circle around what is round or nearly square, and otherwise a box with round corners.
fn ring(bounds: &Bounds) -> Vec<DVec2> {
    let half = bounds.size() / 2.0;
    let is_compact = half.min_element() > 0.75 * half.max_element() && half.max_element() < 60.0;
    let (inner, radius) = match bounds.is_round {
        true => (DVec2::ZERO, half.x + 16.0),
        false if is_compact => (DVec2::ZERO, half.length() + 8.0),
        false => (half, 18.0),
    };
    let point = |step: u32| {
        let way = DVec2::from_angle(TAU * (f64::from(step) + 0.5) / 96.0 + PI / 2.0);
        bounds.centre() + way.signum() * inner + way * radius
    };
    (0..96).map(point).collect()
}
