//! The short texts that belong to marks and graphs.

use flyby_base::{Located, Result, Span};
use flyby_film::{Argument, Optional, Stage};
use flyby_formats::art;
use flyby_passes::{FLAT_HEIGHT, Lens};
use flyby_text::{Block, Setting};
use glam::{DAffine2, DVec2};

use super::fonts::{spelt, typed, unset_formula};

#[derive(Clone)]
pub(super) struct Caption {
    pub text: String,
    /// It has the markup of styled text. What comes from a file never has.
    pub is_styled: bool,
}

impl Caption {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_styled: false }
    }

    /// Text in quotes is styled, and what a formula gives is not.
    pub fn of(stage: &mut Stage, argument: Argument) -> Result<Self> {
        let is_styled = !argument
            .has(&|own| matches!(own, flyby_animation::Expression::Call(function, _) if function.name == "cell"));
        Ok(Self { text: if is_styled { typed(stage, argument)? } else { spelt(stage, argument)? }, is_styled })
    }

    pub fn given(stage: &mut Stage, argument: Optional) -> Result<Option<Self>> {
        argument.given().map(|argument| Self::of(stage, argument)).transpose()
    }

    /// It wraps at so many ems.
    pub fn set(&self, stage: &mut Stage, width: f64, span: &Span) -> Result<Setting> {
        let mut block = Block { width, line_height: 1.15, ..Block::plain(&self.text, stage.pen.font.clone()) };
        if self.is_styled {
            let film = stage.film;
            let math = |tex: &str| art::inline_math(tex, &film.cache).map_err(unset_formula);
            block.paragraphs = flyby_text::styled(&self.text, &block.font, &math, &|name| film.font(name)).at(span)?;
        }
        stage.set(&block, span)
    }
}

/// Texts that are drawn together, in the pen's space.
#[derive(Default)]
pub(super) struct Captions {
    marks: Vec<flyby_art::Mark>,
    corners: Option<[DVec2; 2]>,
}

impl Captions {
    /// Puts a text beside a point, on the side that `way` leads to, and gives its size.
    pub fn add(&mut self, setting: Setting, size: f64, point: DVec2, way: DVec2) -> DVec2 {
        self.add_turned(setting, size, point, way, 0.0)
    }

    /// `way` is as the text itself sees it.
    pub fn add_turned(&mut self, setting: Setting, size: f64, point: DVec2, way: DVec2, degrees: f64) -> DVec2 {
        let extent = setting.max - setting.min;
        let side = way / way.abs().max_element().max(1e-9);
        let pose = DAffine2::from_scale_angle_translation(DVec2::splat(size), degrees.to_radians(), point)
            * DAffine2::from_translation(side * extent / 2.0 - setting.min.midpoint(setting.max));
        for corner in [setting.min, setting.max, setting.min.with_x(setting.max.x), setting.max.with_x(setting.min.x)] {
            let corner = pose.transform_point2(corner);
            self.corners = Some(self.corners.map_or([corner; 2], |[min, max]| [min.min(corner), max.max(corner)]));
        }
        self.marks.extend(setting.marks.into_iter().map(|mut mark| {
            mark.transform(&(DAffine2::from_scale(DVec2::splat(1.0 / UNIT)) * pose));
            mark
        }));
        extent * size
    }

    pub fn draw(self, stage: &mut Stage, opacity: f64) -> Result<()> {
        let Some(corners) = self.corners else { return Ok(()) };
        let lens = stage.camera.lens;
        let origin = stage.pose().translation;
        let mut pose = stage.screen_from_pen();
        if lens != Lens::Flat {
            pose = DAffine2::from_scale(DVec2::splat(lens.focal(FLAT_HEIGHT) / lens.depth(origin).max(1e-9))) * pose;
        }
        let outer = stage.pen.opacity;
        // Small letters cannot be seen being drawn, so they fade in instead.
        let reveal = std::mem::replace(&mut stage.pen.reveal, 1.0);
        stage.pen.opacity *= opacity * reveal;
        let result = stage.draw_set(
            self.marks,
            corners.map(|corner| corner / UNIT),
            pose * DAffine2::from_scale(DVec2::splat(UNIT)),
        );
        stage.pen.opacity = outer;
        stage.pen.reveal = reveal;
        result
    }
}

/// Marks are kept in about the size of an em, which is what lettering is traced for.
const UNIT: f64 = 32.0;
