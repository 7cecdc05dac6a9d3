//! The state in which a layer's steps run at one frame: transform, surface, lights, and the passes so far.

use std::mem::swap;
use std::sync::Arc;

use flyby_animation::{Name, Scope, Value};
use flyby_base::asset::AssetId;
use flyby_base::{Cost, Error, Located, Result, Span, fail, limits};
use flyby_drawing::Cel;
use flyby_mesh::Warp;
use flyby_passes::solids::{Light, Shape, Solid, Visibility};
use flyby_passes::{Lens, Pass, Target};
use glam::{DAffine3, DVec3, Vec4};

use super::camera::Camera;
use super::evaluate::Evaluation;
use super::lighting::{Drawn, Lighting};
use super::pen::Pen;
use super::{Film, Layer, Step};

pub struct Stage<'a, 'b> {
    pub film: &'a Film,
    pub layer: &'a Layer,
    pub scope: Scope<'a>,
    pub camera: Camera,
    pub shadows: bool,
    pub pen: Pen,
    pub lights: Vec<Light>,
    /// The cel that strokes go into, instead of being drawn.
    pub sheet: Option<Cel>,
    /// The objects that are being drawn, outermost first.
    pub owners: Vec<Name>,
    /// The point of their files' coordinates on which the layer's molecules are centred, once one has been drawn.
    pub molecule_origin: Option<DVec3>,
    /// It is drawing a matte.
    pub(crate) solid: bool,
    pub(crate) drawn: Vec<Drawn>,
    pub(crate) frame: &'b mut Evaluation,
    /// The layer has been drawn already, at another moment of this frame.
    pub(crate) again: bool,
    /// The object that is being drawn has a `sketch`.
    sketched: bool,
    depth: usize,
}

impl<'a, 'b> Stage<'a, 'b> {
    pub(crate) fn new(
        film: &'a Film,
        layer: &'a Layer,
        mut scope: Scope<'a>,
        again: bool,
        frame: &'b mut Evaluation,
    ) -> Result<Self> {
        let camera = Camera::of(layer, &mut scope, frame.canvas.aspect())?;
        let shadows = !layer.no_shadows;
        let (pen, lights, drawn) = Default::default();
        Ok(Self {
            film,
            layer,
            scope,
            camera,
            shadows,
            pen,
            lights,
            sheet: None,
            owners: Vec::new(),
            molecule_origin: None,
            solid: false,
            drawn,
            frame,
            again,
            sketched: false,
            depth: 0,
        })
    }

    pub fn run(&mut self, steps: &[Arc<Step>]) -> Result<()> {
        steps.iter().try_for_each(|step| self.run_one(step).at(&step.call.span))
    }

    fn run_one(&mut self, step: &Step) -> Result<()> {
        self.scope.spend()?;
        if self.frame.handles.is_some() {
            self.note_handle(step);
        }
        if step.call.name().is_none() {
            return (step.apply)(self, step);
        }
        // Whatever has a name also has a colour and an opacity of its own.
        let surface = (self.pen.color, self.pen.opacity);
        if let Some(color) = self.overridden(&step.call, "color")? {
            self.pen.color = color.color()?;
        }
        if let Some(opacity) = self.overridden(&step.call, "opacity")? {
            self.pen.opacity = opacity.number()?.clamp(0.0, 1.0);
        }
        (step.apply)(self, step)?;
        (self.pen.color, self.pen.opacity) = surface;
        Ok(())
    }

    /// Runs an object's steps. They see only `locals`, and what they do to the pen stays with them.
    pub fn call(&mut self, steps: &[Arc<Step>], locals: Vec<(Name, Value)>) -> Result<()> {
        let saved = std::mem::take(&mut self.pen.saved);
        let pen = self.pen.clone();
        let locals = std::mem::replace(&mut self.scope.locals, locals);
        let first = self.drawn.len();
        let outer = std::mem::take(&mut self.sketched);
        self.nested(steps)?;
        if std::mem::replace(&mut self.sketched, outer) {
            self.cast(first, Visibility::Both, Visibility::Picture);
        }
        self.pen = Pen { saved, ..pen };
        self.scope.locals = locals;
        Ok(())
    }

    /// Draws through another camera and under other lights, as a group of its own.
    pub fn apart(
        &mut self,
        camera: Camera,
        lights: Vec<Light>,
        pen: Pen,
        draw: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut outer = (camera, lights, pen, Vec::new());
        let swap = |this: &mut Self, (camera, lights, pen, drawn): &mut (Camera, Vec<Light>, Pen, Vec<Drawn>)| {
            swap(&mut this.camera, camera);
            swap(&mut this.lights, lights);
            swap(&mut this.pen, pen);
            swap(&mut this.drawn, drawn);
        };
        swap(self, &mut outer);
        draw(self)?;
        swap(self, &mut outer);
        let (Camera { lens, from_world, distance: focus, .. }, lights, _, drawn) = outer;
        let lighting = Lighting { lens, lights, shadows: self.shadows, aperture: 0.0, focus };
        let passes = lighting.finish(drawn, from_world.matrix3.y_axis).into_iter();
        self.drawn.extend(passes.filter(|pass| !matches!(pass, Pass::DepthRun(_))).map(Drawn::Finished));
        Ok(())
    }

    /// Says how many of the layer's units make one of those in which the solids from the `first` drawn on are given.
    pub fn set_unit(&mut self, first: usize, unit: f64) {
        for drawn in &mut self.drawn[first..] {
            if let Drawn::Finished(Pass::Solids(solids)) = drawn {
                solids.unit = Some(unit);
            }
        }
    }

    /// How many things the layer has drawn.
    pub fn count(&self) -> usize {
        self.drawn.len()
    }

    /// Makes the passes from the `first` drawn on a backdrop, which keeps its own order and hides nothing nearer.
    pub fn make_backdrop(&mut self, first: usize) {
        let passes = self
            .drawn
            .drain(first..)
            .filter_map(|each| if let Drawn::Finished(pass) = each { Some(pass) } else { None });
        let backdrop = Drawn::Backdrop(passes.collect());
        self.drawn.push(backdrop);
    }

    /// Runs steps whose solids stand in for their object's in the line test.
    pub fn sketch(&mut self, steps: &[Arc<Step>]) -> Result<()> {
        let first = self.drawn.len();
        let pen = self.pen.clone();
        self.nested(steps)?;
        if !self.drawn[first..].iter().all(|item| matches!(item, Drawn::Solid(_))) {
            fail!("a sketch holds only lines and solids; move the rest after its end");
        }
        self.cast(first, Visibility::Both, Visibility::Sketch);
        self.pen = pen;
        self.sketched = true;
        Ok(())
    }

    /// Changes a role of the solids from the `first` drawn on.
    fn cast(&mut self, first: usize, from: Visibility, to: Visibility) {
        for drawn in &mut self.drawn[first..] {
            if let Drawn::Solid(Solid { role, .. }) = drawn
                && *role == from
            {
                *role = to;
            }
        }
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

    pub fn transform(&mut self, by: DAffine3) -> Result<()> {
        self.pen.world_from_object *= by;
        self.pen.is_transformed = true;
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

    fn refuse_in_cel(&self) -> Result<()> {
        if self.sheet.is_some() {
            fail!("a cel holds only strokes, shapes, text and other cels; move this after its end");
        }
        Ok(())
    }

    fn make_room(&mut self) -> Result<()> {
        self.refuse_in_cel()?;
        if self.frame.passes_left == 0 {
            fail!("this frame draws more than {} things; draw fewer", limits::PASSES);
        }
        self.frame.passes_left -= 1;
        Ok(())
    }

    pub fn draw(&mut self, pass: impl Into<Pass>) -> Result<()> {
        self.make_room().map(|()| self.drawn.push(Drawn::Finished(pass.into())))
    }

    /// Draws a pass whose suns and shadows are filled in once the layer's lights are all known.
    pub fn draw_lit(&mut self, pass: impl Into<Pass>) -> Result<()> {
        self.make_room().map(|()| self.drawn.push(Drawn::Unlit(pass.into())))
    }

    /// Draws a solid whose pose is in the pen's space.
    pub fn draw_solid(&mut self, mut solid: Solid) -> Result<()> {
        self.refuse_in_cel()?;
        let Some(left) = self.frame.solids_left.checked_sub(1 + solid.deformation.joints.len()) else {
            fail!(
                "this frame draws more than {} solids, with each moment of a shutter counted; draw fewer",
                limits::SOLIDS
            );
        };
        self.frame.solids_left = left;
        let world_from_solid = self.pen.world_from_object * solid.pose;
        let placed = |warp: &Warp| Warp { space: warp.space * world_from_solid, ..warp.clone() };
        solid.deformation.warps.extend(self.pen.warps.iter().rev().filter(|warp| warp.degrees != 0.0).map(placed));
        solid.pose = self.camera.from_world * world_from_solid;
        if !solid.is_finite() {
            fail!("this solid is too large to compute with; use smaller numbers");
        }
        self.drawn.push(Drawn::Solid(solid));
        Ok(())
    }

    /// The solid that was drawn last, if nothing has been since.
    pub fn last_solid(&mut self) -> Option<&mut Solid> {
        if let Some(Drawn::Solid(solid)) = self.drawn.last_mut() { Some(solid) } else { None }
    }

    /// Draws a shape in the pen's material.
    pub fn draw_shape(&mut self, shape: Shape, pose: DAffine3, span: &Span) -> Result<()> {
        if let Shape::Sphere | Shape::Cone { .. } | Shape::Box { .. } | Shape::Letters(_) | Shape::Terrain { .. } =
            shape
        {
            self.warn_if_lost(pose.matrix3.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max), span);
        }
        if let Shape::Letters(runs) = &shape
            && self.frame.counted.insert(AssetId::made(runs))
        {
            let count = runs.iter().flat_map(|run| &run.glyphs).map(|glyph| glyph.places.len()).sum();
            self.afford(Cost { steps: 8000, bytes: 30_000 }.times(count), "letters")?;
        }
        let material = self.pen.material(&shape);
        self.draw_solid(Solid::new(shape, material, pose))
    }

    /// Warns if a layer's first solid, of about this radius, is a speck for want of a camera.
    pub fn warn_if_lost(&mut self, radius: f64, span: &Span) {
        self.warn_if_buried(radius, span);
        let radius = radius * self.pose().matrix3.x_axis.length();
        if self.camera.lens == Lens::Flat && self.drawn.is_empty() && radius > 0.0 && radius < 8.0 {
            let message = "this solid is a speck in a layer 1080 units high; add a camera, such as orbit distance 6, or a scale. Draw a model or a molecule with fit";
            self.warn(message.into(), span);
        }
    }

    /// Warns if something of about this radius lies wholly inside the body at the origin of a view of space.
    pub fn warn_if_buried(&mut self, radius: f64, span: &Span) {
        let Some(body) = self.camera.viewing.as_ref().map(|viewing| viewing.view.subject()) else { return };
        let placing = self.pen.world_from_object;
        let km = radius * placing.matrix3.x_axis.length();
        if km > 0.0 && placing.translation.length() + km < 0.5 * body.radius() && self.layer.has_space() {
            let message = format!(
                "this layer counts in km from the centre of {}, so this is hidden inside it; to lay it over the picture, put the line \"layer\" before it",
                body.title()
            );
            self.warn(message, span);
        }
    }

    /// Whether any of a sphere in the pen's space may be in the picture.
    pub fn sees(&self, centre: DVec3, radius: f64) -> bool {
        let pose = self.pose();
        self.camera.lens.sees(pose.transform_point3(centre), radius * pose.matrix3.x_axis.length(), self.aspect(), 0.0)
    }

    /// Draws on an off-screen target instead of the layer.
    pub fn draw_on(&mut self, name: &str, pass: Pass) -> Result<()> {
        if self.again {
            return Ok(());
        }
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
