//! Off-screen pictures. Each is evaluated once for a frame that uses it, with the symbols of the shot that does.

use std::mem::{replace, take};
use std::sync::Arc;

use flyby_animation::{Expression, Formula, Name, Scope, Value};
use flyby_base::asset::AssetId;
use flyby_base::{Cost, Result, fail, limits, quoted};
use flyby_passes::{Card, Effect, FLAT_HEIGHT, Made, Operation, Pass, Passes, Target};
use glam::{DAffine2, DAffine3, DVec2};

use super::evaluate::{Canvas, Evaluation};
use super::{Film, Layer, Stage, Step, Thing};

/// The target that holds a frame's `Made` passes. Nothing reads it.
const SHELF: &str = "made";
/// The last field of a pane's step, which has the index of its layers.
pub const PANE_FIELD: &str = "layers";

/// The cost of a pixel of an image, and of one of a picture before its operations.
const TEXEL: Cost = Cost { steps: 3, bytes: 4 };
const PIXEL: Cost = Cost { steps: 8, bytes: 6 };

#[derive(Clone)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub globe: bool,
    pub layers: Vec<Layer>,
}

impl Evaluation {
    pub(crate) fn keep(&mut self, made: Made) -> Result<AssetId> {
        let id = AssetId::made(&made);
        if !self.made.iter().any(|(known, _)| *known == id) {
            self.made.push((id.clone(), made));
        }
        if self.made.len() > limits::PICTURES {
            fail!("this frame uses more than {} pictures and curves; use fewer", limits::PICTURES);
        }
        Ok(id)
    }

    /// Puts what was made among the passes.
    pub(crate) fn shelve(&mut self) {
        let passes: Vec<Pass> = take(&mut self.made).into_iter().map(|(_, made)| made.into()).collect();
        if !passes.is_empty() {
            self.passes.targets.insert(0, Target { name: SHELF.into(), passes });
        }
    }
}

impl Film {
    pub fn picture(&self, name: &Formula) -> Result<Arc<Picture>> {
        self.named(
            name,
            "picture",
            |thing| if let Thing::Picture(picture) = thing { Some(picture.clone()) } else { None },
        )
    }

    fn draw_picture(&self, picture: &Picture, scope: &Scope, result: &mut Evaluation) -> Result<Passes> {
        let own = Passes { background: [0; 4], samples: 1, targets: Vec::new(), frame: Vec::new() };
        let canvas = Canvas { width: picture.width, height: picture.height, globe: picture.globe };
        let outer = (
            replace(&mut result.passes, own),
            replace(&mut result.canvas, canvas),
            take(&mut result.placements),
            take(&mut result.handles),
        );
        let (_, frame) = self.draw_layers(
            &picture.layers,
            |layer| scope.with_settings(&picture.layers[layer].settings),
            "",
            result,
        )?;
        result.canvas = outer.1;
        result.placements = outer.2;
        result.handles = outer.3;
        Ok(Passes { frame, ..replace(&mut result.passes, outer.0) })
    }

    /// The layers that a step shows, if it is a pane.
    pub fn pane_of(&self, step: &Step) -> Option<&Arc<Picture>> {
        let (_, formula) = step.call.fields.last().filter(|(field, _)| *field == PANE_FIELD)?;
        let Expression::Constant(Value::Number(index)) = &formula.expression else { return None };
        self.panes.get(*index as usize)
    }

    /// A picture as if it were the frame.
    pub fn picture_passes(&self, picture: &Picture, scope: &Scope) -> Result<Passes> {
        let mut result = Evaluation::new(self);
        result.passes = self.draw_picture(picture, scope, &mut result)?;
        result.shelve();
        Ok(result.passes)
    }
}

impl Stage<'_, '_> {
    /// An image from a file, or if that is animated, what it shows at a frame. It plays over and over.
    pub fn image_at(&mut self, id: AssetId, frame: f64) -> Result<AssetId> {
        let Some(stored) = self.film.assets.get(&id) else { return Ok(id) };
        if stored.pixels > 0 && self.frame.counted.insert(id.clone()) {
            self.frame.budget.spend(TEXEL.times(stored.pixels), "images")?;
        }
        let Some((length, _)) = stored.frames.last() else { return Ok(id) };
        let seconds = (frame / self.film.fps + 1e-6).rem_euclid(*length);
        Ok(stored.frames.iter().find(|(end, _)| seconds < *end).map_or(id, |(_, own)| own.clone()))
    }

    /// Turns the stand-in for a picture into the hash of what it shows at this frame.
    pub fn realised(&mut self, id: AssetId) -> Result<AssetId> {
        let Some((name, Thing::Picture(picture))) =
            id.picture_name().and_then(|name| self.film.things.get_key_value(name))
        else {
            return self.image_at(id, self.scope.frame());
        };
        let key = (Name::clone(name), self.scope.frame().to_bits());
        match self.frame.pictures.get(&key) {
            Some(Some(known)) => return Ok(known.clone()),
            Some(None) => {
                fail!("the picture {} is drawn with itself; make a second one that uses the first", quoted(name))
            }
            None if self.frame.pictures.values().filter(|picture| picture.is_none()).count()
                >= limits::PICTURE_DEPTH =>
            {
                fail!("pictures use pictures more than {} deep; merge some", limits::PICTURE_DEPTH)
            }
            None => self.frame.pictures.insert(key.clone(), None),
        };
        // Moments of a shutter mostly share one picture.
        if self.frame.counted.insert(id) {
            self.frame.budget.spend(PIXEL.times((picture.width * picture.height) as usize), "pictures")?;
        }
        self.frame.steps_left = self.scope.steps_left;
        // What a picture draws is not where the screen has it.
        let located = take(&mut self.frame.located);
        let passes = self.film.draw_picture(picture, &self.scope, self.frame)?;
        self.frame.located = located;
        self.scope.steps_left = self.frame.steps_left;
        let id = self.keep(Made::Picture { width: picture.width, height: picture.height, passes })?;
        self.frame.pictures.insert(key, Some(id.clone()));
        Ok(id)
    }

    /// Draws layers in a box of the pen's space, with as many pixels as that has in the frame.
    pub fn draw_pane(&mut self, layers: &[Layer], min: DVec2, max: DVec2) -> Result<()> {
        let Canvas { width, height, .. } = self.frame.canvas;
        let pixel = FLAT_HEIGHT / f64::from(height);
        let corner = DVec2::new(width.into(), height.into()) * pixel / 2.0;
        // Its edges lie between pixels, so that its picture is not blurred.
        let [min, max] = [min, max].map(|point| ((point + corner) / pixel).round() * pixel - corner);
        let pixels = ((max - min) / pixel * flyby_passes::reach(&self.pose())).round().as_uvec2();
        if pixels.min_element() == 0 {
            return Ok(());
        }
        if pixels.max_element() > limits::SIDE || self.frame.pictures_open >= limits::PICTURE_DEPTH {
            fail!("a pane is at most {} pixels a side, and inside {} others", limits::SIDE, limits::PICTURE_DEPTH);
        }
        let picture = Picture { width: pixels.x, height: pixels.y, globe: false, layers: layers.to_vec() };
        self.afford(PIXEL.times(pixels.x as usize * pixels.y as usize), "panes")?;
        self.frame.steps_left = self.scope.steps_left;
        self.frame.pictures_open += 1;
        let first = self.frame.located.len();
        let view = self.frame.earlier_view.take();
        let passes = self.film.draw_picture(&picture, &self.scope, self.frame)?;
        self.frame.earlier_view = view;
        self.frame.pictures_open -= 1;
        self.scope.steps_left = self.frame.steps_left;
        let placing =
            DAffine2::from_scale_angle_translation(DVec2::splat((max - min).y / FLAT_HEIGHT), 0.0, min.midpoint(max));
        let screen_from_pane = self.screen_from_pen() * placing;
        self.frame.located[first..].iter_mut().for_each(|located| located.moved = screen_from_pane * located.moved);
        let picture = Some(self.keep(Made::Picture { width: pixels.x, height: pixels.y, passes })?);
        let pose = self.pose()
            * DAffine3::from_translation(min.midpoint(max).extend(0.0))
            * DAffine3::from_scale(((max - min) / 2.0).extend(1.0));
        let color = glam::Vec4::splat(self.pen.opacity as f32);
        self.draw(Card { lens: self.camera.lens, pose, color, picture, round: false })
    }

    /// Counts what rendering will cost against the frame's budget.
    pub fn afford(&mut self, cost: Cost, what: &str) -> Result<()> {
        if self.again { Ok(()) } else { self.frame.budget.spend(cost, what) }
    }

    /// Counts work that is done as the frame is evaluated.
    pub fn work(&mut self, steps: usize, what: &str) -> Result<()> {
        self.frame.unseen_steps += steps as u64;
        self.frame.budget.spend(Cost::steps(steps), what)
    }

    pub fn keep(&mut self, made: Made) -> Result<AssetId> {
        self.frame.keep(made)
    }

    /// Whether a pass written by hand has made it.
    pub fn has_made(&self, id: &AssetId) -> bool {
        self.frame.passes.made().any(|(own, _)| own == *id)
    }

    pub fn aspect(&self) -> f64 {
        self.frame.canvas.aspect()
    }

    /// Photographs in a row are blended with each other.
    pub fn operate(&mut self, effect: Effect) -> Result<()> {
        let Canvas { width, height, globe } = self.frame.canvas;
        let operation = Operation { globe, effect };
        self.afford(operation.cost(width as usize, height as usize), "operations")?;
        if let (Some(super::lighting::Drawn::Finished(Pass::Operation(last))), Effect::Unproject { photographs: more }) =
            (self.drawn.last_mut(), &operation.effect)
            && let Effect::Unproject { photographs } = &mut last.effect
        {
            photographs.extend_from_slice(more);
            return Ok(());
        }
        self.draw(operation)
    }
}
