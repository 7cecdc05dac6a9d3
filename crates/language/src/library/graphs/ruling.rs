//! Draws axes: their lines, ticks, grid and labels.

use flyby_base::{Result, Span};
use flyby_drawing::{Paint, Stroke, Style};
use flyby_film::{Axes, ScaleKind, Stage};
use glam::DVec2;

use super::ticks::{self, Tick};
use crate::library::captions::{Caption, Captions};

/// The length of a tick, and how far an axis with an arrowhead runs past its end.
pub(super) const TICK: f64 = 9.0;
pub(super) const OVERHANG: f64 = 34.0;
/// The room that one label takes along each axis, in ems.
pub(super) const LABEL_ROOM: DVec2 = DVec2::new(4.2, 2.6);

/// A name at a slant wraps at so many ems.
const SLANTED_WIDTH: f64 = 10.0;

pub(super) struct Ruling<'a> {
    pub axes: &'a Axes,
    pub em: f64,
    pub steps: [Option<f64>; 2],
    pub titles: [Option<Caption>; 2],
    /// The axes pass through the origin and end in arrowheads, instead of keeping to the edges.
    pub crosses: bool,
    pub has_grid: bool,
    pub span: &'a Span,
}

impl Ruling<'_> {
    fn size(&self) -> DVec2 {
        self.axes.placing.matrix2 * DVec2::ONE
    }

    /// Where the axes meet, in the unit square.
    fn origin(&self) -> DVec2 {
        let zero = |scale: &flyby_film::Scale| {
            if self.crosses && scale.kind == ScaleKind::Linear { scale.share(0.0).clamp(0.0, 1.0) } else { 0.0 }
        };
        DVec2::from(self.axes.scales.each_ref().map(zero))
    }

    /// The point that is a share `along` an axis, and a share `across` it.
    fn point(&self, axis: usize, along: f64, across: f64) -> DVec2 {
        self.axes.placing.transform_point2(if axis == 0 {
            DVec2::new(along, across)
        } else {
            DVec2::new(across, along)
        })
    }

    pub fn draw(&self, stage: &mut Stage) -> Result<()> {
        let line = |points: [DVec2; 2], width: f64, opacity: f64| {
            Stroke::through(points, false, Style { width, line: Paint::PEN.faded(opacity), ..Style::default() })
        };
        let origin = self.origin();
        let mut grid = Vec::new();
        let mut strokes = Vec::new();
        let mut numbers = Captions::default();
        let mut titles = Captions::default();
        for (axis, scale) in self.axes.scales.iter().enumerate() {
            let across = origin[1 - axis];
            let out = -DVec2::AXES[1 - axis];
            let end = self.point(axis, 1.0, across) + DVec2::AXES[axis] * if self.crosses { OVERHANG } else { 0.0 };
            strokes.push(line([self.point(axis, 0.0, across), end], 2.5, 1.0));
            strokes.last_mut().into_iter().for_each(|shaft| shaft.style.head = if self.crosses { 18.0 } else { 0.0 });
            let is_named = axis == 0 && !self.axes.categories.is_empty();
            let mut depth = if is_named { self.name_categories(stage, &mut numbers)? } else { 0.0 };
            let room = self.size()[axis] / self.em / LABEL_ROOM[axis];
            for Tick { value, label } in if is_named { Vec::new() } else { ticks::of(scale, room, self.steps[axis]) } {
                let share = scale.share(value);
                let is_on_other_axis = (share - origin[axis]).abs() < 1e-6;
                let is_zero = value == 0.0 && scale.kind == ScaleKind::Linear && axis == 1;
                if (self.has_grid || is_zero) && !is_on_other_axis {
                    let opacity = if is_zero {
                        0.6
                    } else if label.is_some() {
                        0.16
                    } else {
                        0.07
                    };
                    grid.push(line([self.point(axis, share, 0.0), self.point(axis, share, 1.0)], 1.5, opacity));
                }
                // A number would lie on the other axis where that passes through.
                if is_on_other_axis && across > 1e-6 {
                    continue;
                }
                let foot = self.point(axis, share, across);
                let reach = out * TICK * if label.is_some() { 1.0 } else { 0.55 };
                strokes.push(line(
                    [foot - reach * f64::from(self.crosses) * 0.7, foot + reach * if self.crosses { 0.7 } else { 1.0 }],
                    2.0,
                    1.0,
                ));
                let Some(label) = label else { continue };
                let setting = label.set(stage, f64::INFINITY, self.span)?;
                depth = depth.max(numbers.add(setting, self.em, foot + out * (TICK + 0.4 * self.em), out)[1 - axis]);
            }
            let Some(title) = &self.titles[axis] else { continue };
            let size = 1.15 * self.em;
            let setting = title.set(stage, self.size()[axis] / size, self.span)?;
            let beyond = self.point(axis, 0.5, 0.0) + out * (depth + TICK + 1.3 * self.em);
            match (self.crosses, axis) {
                (true, 0) if (setting.max.x - setting.min.x) < 1.6 => {
                    titles.add(setting, size, end + DVec2::X * 0.4 * size, DVec2::X)
                }
                (true, 0) => titles.add(setting, size, end + DVec2::Y * 0.7 * size, DVec2::new(-1.0, 1.0)),
                (true, _) => titles.add(setting, size, end + DVec2::Y * 0.5 * size, DVec2::Y),
                (false, 0) => titles.add(setting, size, beyond, out),
                (false, _) => titles.add_turned(setting, size, beyond, DVec2::Y, 90.0),
            };
        }
        // The grid is drawn on beside the axes, and not before them.
        [grid, strokes].into_iter().filter(|own| !own.is_empty()).try_for_each(|own| stage.draw_in_pen_space(own))?;
        numbers.draw(stage, 0.85)?;
        titles.draw(stage, 1.0)
    }

    /// Writes each category under its place: level if they fit, or else at a slant. Gives how far down they reach.
    fn name_categories(&self, stage: &mut Stage, captions: &mut Captions) -> Result<f64> {
        let scale = &self.axes.scales[0];
        let band = (self.size().x / (scale.to - scale.from)).abs();
        let stride = (1.1 * self.em / band).ceil().max(1.0) as usize;
        let shown = (1..)
            .zip(&self.axes.categories)
            .step_by(stride)
            .map(|(place, name): (u32, _)| (scale.share(place.into()), Caption::plain(&**name)));
        let shown: Vec<_> = shown.filter(|(share, _)| (0.0..=1.0).contains(share)).collect();
        let room = 0.92 * band * stride as f64 / self.em;
        let mut settings =
            shown.iter().map(|(_, name)| name.set(stage, room, self.span)).collect::<Result<Vec<_>>>()?;
        let widest = settings.iter().map(|setting| setting.max.x - setting.min.x).fold(room, f64::max);
        let is_level = room / widest >= 0.75 && settings.iter().all(|setting| setting.lines.len() <= 4);
        if !is_level {
            settings =
                shown.iter().map(|(_, name)| name.set(stage, SLANTED_WIDTH, self.span)).collect::<Result<_>>()?;
        }
        let longest = settings.iter().map(|setting| setting.max.x - setting.min.x).fold(0.0, f64::max);
        let mut depth = 0.0f64;
        for ((share, _), setting) in shown.iter().zip(settings) {
            let top = self.point(0, *share, 0.0) - DVec2::Y * (TICK + 0.4 * self.em);
            depth = depth.max(match is_level {
                true => captions.add(setting, self.em * room / widest, top, DVec2::NEG_Y).y,
                false => {
                    0.6 * captions.add_turned(setting, self.em * (8.0 / longest).min(0.9), top, DVec2::NEG_X, 35.0).x
                }
            });
        }
        Ok(depth)
    }
}
