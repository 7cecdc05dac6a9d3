//! A film: shots, their layers, and the steps that each layer draws. Evaluating it at a frame gives passes.

mod camera;
mod check;
mod lighting;
mod stage;
mod step;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub(crate) use camera::{DEFAULT_FOV, Viewpoint, fitting_fov, time_of};
pub(crate) use stage::Stage;
pub(crate) use step::{Apply, Arguments, Step};

use crate::anim::{Definitions, Name, Scope, Symbols};
use crate::asset::AssetId;
use crate::picture::Color;
use crate::render::{Composite, Form, Need, Passes, Target};
use crate::source::{Error, Located, Result, Span, fail, limits, quoted};
use crate::space;

#[derive(Clone)]
pub(crate) struct Film {
    pub width: u32,
    pub height: u32,
    pub fps: f64,
    /// What stands before the first `shot`. Every shot starts as a copy of it; with no shots, it is the film.
    pub opening: Shot,
    pub shots: Vec<Shot>,
    /// What `draw` and `texture` can name.
    pub things: BTreeMap<Name, Thing>,
    /// Every image brought in, by the hash that passes call it.
    pub images: BTreeMap<AssetId, Image>,
}

#[derive(Clone)]
pub(crate) struct Shot {
    pub name: Name,
    /// The film frame on which it starts.
    pub start: u32,
    /// Without one, it ends on its last key.
    pub length: Option<u32>,
    pub symbols: Symbols,
    pub layers: Vec<Layer>,
}

#[derive(Clone, Default)]
pub(crate) struct Layer {
    /// Without one the layer is flat.
    pub viewpoint: Option<(Viewpoint, Span)>,
    pub settings: Definitions,
    pub no_shadows: bool,
    pub steps: Vec<Arc<Step>>,
}

#[derive(Clone)]
pub(crate) enum Thing {
    Object(Arc<Object>),
    Image(Image),
}

pub(crate) struct Object {
    pub parameters: Vec<Name>,
    pub steps: Vec<Arc<Step>>,
}

#[derive(Clone)]
pub(crate) struct Image {
    pub id: AssetId,
    pub path: String,
    pub bytes: Arc<[u8]>,
    pub width: u32,
    pub height: u32,
}

/// One frame, evaluated.
pub(crate) struct Evaluation {
    pub passes: Passes,
    /// The symbols that it read.
    pub read: HashSet<Name>,
    pub warnings: Vec<Error>,
}

impl Default for Film {
    fn default() -> Self {
        let layers = vec![Layer::default()];
        let opening = Shot { name: "main".into(), start: 0, length: None, symbols: Symbols::default(), layers };
        Self {
            width: 1920,
            height: 1080,
            fps: 24.0,
            opening,
            shots: Vec::new(),
            things: BTreeMap::new(),
            images: BTreeMap::new(),
        }
    }
}

impl Layer {
    /// Whether it has a step of this command.
    pub fn has(&self, command: &str) -> bool {
        let mut found = false;
        Step::walk(&self.steps, &mut |step| found |= step.command == command);
        found
    }
}

impl Shot {
    pub fn frames(&self) -> u32 {
        self.length.unwrap_or_else(|| self.symbols.last_key().map_or(1, |last| last + 1))
    }

    /// The scope of one layer at a frame of the film.
    pub fn scope<'a>(&'a self, layer: &'a Layer, film_frame: f64) -> Scope<'a> {
        Scope::new(&self.symbols, &layer.settings, film_frame - f64::from(self.start), film_frame)
    }
}

impl Film {
    pub fn shots(&self) -> &[Shot] {
        if self.shots.is_empty() { std::slice::from_ref(&self.opening) } else { &self.shots }
    }

    /// The shot that commands now add to.
    pub fn last_shot(&mut self) -> &mut Shot {
        self.shots.last_mut().unwrap_or(&mut self.opening)
    }

    pub fn last_layer(&mut self) -> &mut Layer {
        self.last_shot().layers.last_mut().expect("a shot starts with a layer")
    }

    pub fn frames(&self) -> u32 {
        self.shots().last().map_or(0, |shot| shot.start + shot.frames())
    }

    pub fn aspect(&self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// The index of the shot that holds a frame. The last one runs on past the end.
    pub fn shot_at(&self, frame: u32) -> usize {
        self.shots().partition_point(|shot| shot.start <= frame) - 1
    }

    /// Makes sure that a pass written by hand names something that can be had.
    pub fn check_asset(&self, need: &Need) -> Result<()> {
        let known = match (need.form, need.id.builtin_name()) {
            (Form::Profile, name) => name == Some(space::saturn_rings::NAME),
            (Form::Texture(_), Some(name)) => space::map_of(name).is_some(),
            (Form::Texture(_), None) => self.images.contains_key(&need.id),
        };
        if !known {
            fail!(
                "nothing in the film is {}; if an image has changed, dump the frame again",
                quoted(&need.id.to_string())
            );
        }
        Ok(())
    }

    pub fn evaluate(&self, frame: u32) -> Result<Evaluation> {
        if frame >= self.frames() {
            fail!("there is no frame {frame}; the film runs from 0 to {}", self.frames() - 1);
        }
        let shot = &self.shots()[self.shot_at(frame)];
        let passes = Passes { background: Color::BLACK.levels(), targets: Vec::new(), frame: Vec::new() };
        let mut result = Evaluation { passes, read: HashSet::new(), warnings: Vec::new() };
        let mut steps_left = limits::FRAME_STEPS;

        for (index, layer) in shot.layers.iter().enumerate() {
            let mut scope = shot.scope(layer, frame.into());
            scope.steps_left = steps_left;
            if index == 0
                && let (Some(color), Some(definition)) = (scope.symbol("background")?, scope.definition("background"))
            {
                result.passes.background = color.color().at(&definition.span)?.levels();
            }
            let opacity = camera::setting(&mut scope, "layer.opacity", Ok)?.unwrap_or(1.0).max(0.0) as f32;

            let mut stage = Stage::new(self, layer, scope, &mut result)?;
            stage.run(&layer.steps)?;
            let (passes, scope) = stage.finish();
            steps_left = scope.steps_left;
            result.read.extend(scope.known.into_keys());

            if opacity >= 1.0 {
                result.passes.frame.extend(passes);
            } else if opacity > 0.0 {
                let name = format!("layer-{}", index + 1);
                result.passes.frame.push(Composite { target: name.clone(), opacity }.into());
                result.passes.targets.push(Target { name, passes });
            }
        }
        Ok(result)
    }
}
