//! The state in which a layer's steps run at one frame: transform, surface, lights, and the passes so far.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec4};

use super::camera::Camera;
use super::{Evaluation, Film, Layer, Step, lighting};
use crate::anim::{Name, Scope, Value};
use crate::asset::AssetId;
use crate::picture::Color;
use crate::render::{Pass, Sun, Target};
use crate::source::{Error, Located, Result, Span, fail, limits};

/// What applies to whatever is drawn next.
#[derive(Clone)]
pub(crate) struct Pen {
    pub world_from_object: DAffine3,
    pub color: Color,
    pub opacity: f64,
    pub texture: Option<AssetId>,
    /// The transforms saved by `push`.
    pub saved: Vec<DAffine3>,
}

pub(crate) struct Stage<'a, 'b> {
    pub film: &'a Film,
    pub scope: Scope<'a>,
    pub camera: Camera,
    pub shadows: bool,
    pub pen: Pen,
    pub suns: Vec<Sun>,
    /// Each with whether it still awaits the layer's lights.
    passes: Vec<(Pass, bool)>,
    frame: &'b mut Evaluation,
    /// Passes that the frame may still take.
    room: usize,
    depth: usize,
}

impl<'a, 'b> Stage<'a, 'b> {
    pub(super) fn new(film: &'a Film, layer: &Layer, mut scope: Scope<'a>, frame: &'b mut Evaluation) -> Result<Self> {
        let pen = Pen {
            world_from_object: DAffine3::IDENTITY,
            color: Color::WHITE,
            opacity: 1.0,
            texture: None,
            saved: Vec::new(),
        };
        let used =
            frame.passes.frame.len() + frame.passes.targets.iter().map(|target| target.passes.len()).sum::<usize>();
        let camera = Camera::of(layer, &mut scope, film.aspect())?;
        let (shadows, room) = (!layer.no_shadows, limits::PASSES.saturating_sub(used));
        Ok(Self { film, scope, camera, shadows, pen, suns: Vec::new(), passes: Vec::new(), frame, room, depth: 0 })
    }

    pub(super) fn finish(self) -> (Vec<Pass>, Scope<'a>) {
        (lighting::light(self.passes, self.suns, self.shadows), self.scope)
    }

    pub fn run(&mut self, steps: &[Arc<Step>]) -> Result<()> {
        steps.iter().try_for_each(|step| self.run_one(step).at(&step.arguments.span))
    }

    fn run_one(&mut self, step: &Step) -> Result<()> {
        self.scope.spend()?;
        if step.name().is_none() {
            return (step.apply)(self, step);
        }
        // Whatever has a name also has a colour and an opacity of its own.
        let surface = (self.pen.color, self.pen.opacity);
        if let Some(color) = self.overridden(step, "color")? {
            self.pen.color = color.color()?;
        }
        if let Some(opacity) = self.overridden(step, "opacity")? {
            self.pen.opacity = opacity.number()?.clamp(0.0, 1.0);
        }
        (step.apply)(self, step)?;
        (self.pen.color, self.pen.opacity) = surface;
        Ok(())
    }

    /// Runs an object's steps. They see only `locals`, and what they do to the pen stays with them.
    pub fn call(&mut self, steps: &[Arc<Step>], locals: Vec<(Name, Value)>) -> Result<()> {
        let saved = std::mem::take(&mut self.pen.saved);
        let (pen, locals) = (self.pen.clone(), std::mem::replace(&mut self.scope.locals, locals));
        self.nested(steps)?;
        (self.pen, self.scope.locals) = (Pen { saved, ..pen }, locals);
        Ok(())
    }

    /// Runs the steps inside a block or an object.
    pub fn nested(&mut self, steps: &[Arc<Step>]) -> Result<()> {
        self.scope.spend()?;
        if self.depth >= limits::BLOCK_DEPTH {
            fail!("objects and loops are nested more than {} deep; does an object draw itself?", limits::BLOCK_DEPTH);
        }
        self.depth += 1;
        self.run(steps)?;
        self.depth -= 1;
        Ok(())
    }

    /// What a key or a `set` of `NAME.FIELD` gives a step that was drawn `as NAME`.
    pub fn overridden(&mut self, step: &Step, field: &str) -> Result<Option<Value>> {
        match step.name().map(|name| format!("{name}.{field}")) {
            Some(symbol) if self.scope.overrides(&symbol) => self.scope.symbol(&symbol),
            _ => Ok(None),
        }
    }

    /// A parameter at this frame, if it has a value.
    pub fn value(&mut self, step: &Step, field: &str) -> Result<Option<Value>> {
        match self.overridden(step, field)? {
            None => step.arguments.get(field).map(|formula| self.scope.evaluate(formula)).transpose(),
            given => Ok(given),
        }
    }

    pub fn optional_number(&mut self, step: &Step, field: &str) -> Result<Option<f64>> {
        self.value(step, field)?.map(|value| value.number().at(step.arguments.place(field))).transpose()
    }

    /// A parameter that is required, or has a default.
    pub fn number(&mut self, step: &Step, field: &str) -> Result<f64> {
        Ok(self.optional_number(step, field)?.expect("the parameter is declared as required, or with a default"))
    }

    /// The parameters `x`, `y` and `z`.
    pub fn point(&mut self, step: &Step) -> Result<DVec3> {
        Ok(DVec3::new(self.number(step, "x")?, self.number(step, "y")?, self.number(step, "z")?))
    }

    pub fn color(&mut self, step: &Step, field: &str) -> Result<Option<Color>> {
        self.value(step, field)?.map(|value| value.color().at(step.arguments.place(field))).transpose()
    }

    pub fn transform(&mut self, by: DAffine3) -> Result<()> {
        self.pen.world_from_object *= by;
        if !self.pen.world_from_object.to_cols_array().iter().all(|part| part.abs() < 1e60) {
            fail!("the transform has grown too large to compute with; use smaller numbers");
        }
        Ok(())
    }

    /// From the space of what is drawn next to the camera's.
    pub fn pose(&self) -> DAffine3 {
        self.camera.from_world * self.pen.world_from_object
    }

    /// The pen's colour at its opacity.
    pub fn ink(&self) -> Vec4 {
        self.pen.color.linear(self.pen.opacity)
    }

    fn make_room(&mut self) -> Result<()> {
        if self.room == 0 {
            fail!("this frame draws more than {} things; draw fewer", limits::PASSES);
        }
        self.room -= 1;
        Ok(())
    }

    pub fn draw(&mut self, pass: impl Into<Pass>) -> Result<()> {
        self.make_room().map(|()| self.passes.push((pass.into(), false)))
    }

    /// Draws a pass whose suns and shadows are filled in once the layer's lights are all known.
    pub fn draw_lit(&mut self, pass: impl Into<Pass>) -> Result<()> {
        self.make_room().map(|()| self.passes.push((pass.into(), true)))
    }

    /// Draws on an off-screen target instead of the layer.
    pub fn draw_on(&mut self, name: &str, pass: Pass) -> Result<()> {
        self.make_room()?;
        let targets = &mut self.frame.passes.targets;
        match targets.iter_mut().rev().find(|target| target.name == name) {
            Some(target) => target.passes.push(pass),
            None => targets.push(Target { name: name.into(), passes: vec![pass] }),
        }
        Ok(())
    }

    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.frame.passes.targets.iter().map(|target| target.name.as_str())
    }

    pub fn warn(&mut self, message: String, span: &Span) {
        if !self.frame.warnings.iter().any(|warning| warning.message() == message) && self.frame.warnings.len() < 20 {
            self.frame.warnings.push(Error::new(message).at(span));
        }
    }
}
