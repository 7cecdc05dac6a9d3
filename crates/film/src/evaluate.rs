//! From a shot's layers at one frame to their passes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use flyby_animation::{Name, Scope, show_number};
use flyby_base::asset::AssetId;
use flyby_base::{Budget, Error, Located, Result, fail, limits};
use flyby_passes::{Composite, Lens, Made, Pass, Passes, Role, Shutter, Target};
use flyby_picture::Color;

use super::camera::setting;
use super::handles::ModellingHandle;
use super::lighting::Lighting;
use super::locating::EarlierView;
use super::morphing::Morphing;
use super::survey::Survey;
use super::{Film, Layer, Placement, Stage, Step};

/// For a layer that blurs and does not say.
const DEFAULT_SAMPLES: u32 = 32;
/// More samples than this share their moments.
const MOST_MOMENTS: u32 = 64;

/// The frame or the picture that is being drawn.
#[derive(Clone, Copy)]
pub(crate) struct Canvas {
    pub width: u32,
    pub height: u32,
    /// Whether it is the map of a globe.
    pub globe: bool,
}

impl Canvas {
    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }
}

/// One frame, evaluated.
pub struct Evaluation {
    pub passes: Passes,
    /// The symbols that it read.
    pub read: HashSet<Name>,
    pub warnings: Vec<Error>,
    pub placements: Vec<Placement>,
    /// Only if a modeller has asked for them.
    pub handles: Option<Vec<ModellingHandle>>,
    pub(crate) survey: Option<Survey>,
    pub(crate) canvas: Canvas,
    /// The things so far that others may refer to.
    pub(crate) located: Vec<crate::Located>,
    pub(crate) earlier_view: Option<EarlierView>,
    pub(crate) morphing: Morphing,
    /// How many pieces each staggered thing has.
    pub(crate) pieces: HashMap<Name, usize>,
    /// What has had its cost counted, and costs no more when it is drawn again.
    pub(crate) counted: HashSet<AssetId>,
    /// The pictures so far, by name and moment. One that is still being drawn has no hash.
    pub(crate) pictures: HashMap<(Name, u64), Option<AssetId>>,
    /// How many panes lie around what is being drawn.
    pub(crate) pictures_open: usize,
    pub(crate) made: Vec<(AssetId, Made)>,
    /// What the frame may still take.
    pub(crate) budget: Budget,
    /// Work that evaluating it took, and that no limit of a frame counts.
    pub(crate) unseen_steps: u64,
    pub(crate) steps_left: u64,
    pub(crate) passes_left: usize,
    pub(crate) solids_left: usize,
    /// The layer has solid glass. That counts before its entrance too, or the look would change as it came in.
    pub(crate) has_glass: bool,
}

impl Evaluation {
    pub(crate) fn new(film: &Film) -> Self {
        Self {
            passes: Passes { background: Color::BLACK.levels(), samples: 1, targets: Vec::new(), frame: Vec::new() },
            read: HashSet::new(),
            warnings: Vec::new(),
            placements: Vec::new(),
            handles: None,
            survey: None,
            canvas: Canvas { width: film.width, height: film.height, globe: false },
            located: Vec::new(),
            earlier_view: None,
            morphing: Morphing::Idle,
            pieces: HashMap::new(),
            counted: HashSet::new(),
            budget: Budget::of_frame(),
            pictures: HashMap::new(),
            pictures_open: 0,
            made: Vec::new(),
            unseen_steps: 0,
            steps_left: limits::FRAME_STEPS,
            passes_left: limits::PASSES,
            solids_left: limits::SOLIDS,
            has_glass: false,
        }
    }

    /// About how much work it was.
    pub(crate) fn steps_taken(&self) -> u64 {
        let things = (limits::PASSES - self.passes_left) + (limits::SOLIDS - self.solids_left);
        limits::FRAME_STEPS - self.steps_left + 20 * things as u64 + self.unseen_steps
    }
}

fn within(scope: &mut Scope, name: &str, least: f64, most: f64) -> Result<Option<f64>> {
    setting(scope, name, |value| {
        if !(least..=most).contains(&value) {
            let [value, least, most] = [value, least, most].map(|number| show_number(number, 6));
            fail!("{name} cannot be {value}; keep it from {least} to {most}");
        }
        Ok(value)
    })
}

/// A setting that only its own command brings in, so that a script may use the name for something else.
fn declared(layer: &Layer, scope: &mut Scope, name: &str, least: f64, most: f64) -> Result<Option<f64>> {
    if layer.settings.contains_key(name) { within(scope, name, least, most) } else { Ok(None) }
}

impl Film {
    /// The background, and the passes of a shot's layers.
    pub(crate) fn draw_shot<'a>(
        &self,
        layers: &'a [Layer],
        scope_of: impl Fn(usize) -> Scope<'a>,
        prefix: &str,
        result: &mut Evaluation,
    ) -> Result<([u8; 4], Vec<Pass>)> {
        result.morphing = self.rehearse_morphs(layers, &scope_of, result)?;
        self.draw_layers(layers, scope_of, prefix, result)
    }

    /// The background, and the passes of some layers. `scope_of` gives a layer's scope, by its index.
    pub(crate) fn draw_layers<'a>(
        &self,
        layers: &'a [Layer],
        scope_of: impl Fn(usize) -> Scope<'a>,
        prefix: &str,
        result: &mut Evaluation,
    ) -> Result<([u8; 4], Vec<Pass>)> {
        let mut background = Color::BLACK.levels();
        let mut all = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            let mut scope = scope_of(index);
            if index == 0
                && let (Some(color), Some(definition)) = (scope.symbol("background")?, scope.definition("background"))
            {
                background = color.color().at(&definition.span)?.levels();
            }
            let opacity = setting(&mut scope, "layer.opacity", Ok)?.unwrap_or(1.0).max(0.0) as f32;
            let shutter = declared(layer, &mut scope, "shutter", 0.0, 1.0)?.unwrap_or(0.0);
            let samples =
                declared(layer, &mut scope, "samples", 1.0, limits::SAMPLES.into())?.map(|count| count.round() as u32);

            let first_located = result.located.len();
            result.has_glass = false;
            let mut passes = self.draw_layer(layer, scope, false, result)?;
            let sighted = result.located[first_located..].iter_mut().filter(|located| located.sighting.is_some());
            sighted.for_each(|located| located.presence *= f64::from(opacity));
            let is_soft = |pass: &Pass| matches!(pass, Pass::Solids(solids) if solids.needs_samples());
            let needs_samples = result.has_glass || shutter > 0.0 || passes.iter().any(is_soft);
            let samples = samples.unwrap_or(if needs_samples { DEFAULT_SAMPLES } else { 1 });
            result.passes.samples = result.passes.samples.max(samples);

            if shutter > 0.0 && samples > 1 {
                let count = samples.min(MOST_MOMENTS);
                let mut moments = Vec::new();
                for moment in 0..count {
                    let scope = scope_of(index).later(shutter * (f64::from(moment) + 0.5) / f64::from(count));
                    let name = format!("{prefix}layer-{}-moment-{moment}", index + 1);
                    let located = result.located.len();
                    let passes = self.draw_layer(layer, scope, true, result)?;
                    result.located.truncate(located);
                    moments.push(name.clone());
                    result.passes.targets.push(Target { name, passes });
                }
                passes = vec![Shutter { moments }.into()];
            }
            // An operation takes in all that is on its target, so its layer needs one of its own.
            if opacity >= 1.0 && layer.matte.is_none() && !passes.iter().any(|pass| matches!(pass, Pass::Operation(_)))
            {
                all.extend(passes);
            } else if opacity > 0.0 {
                let name = format!("{prefix}layer-{}", index + 1);
                let outside = layer.matte.as_ref().is_some_and(|matte| matte.1);
                let matte = layer.matte.as_ref().map(|_| format!("{name}-matte"));
                if let Some(((step, _), name)) = layer.matte.as_ref().zip(matte.clone()) {
                    let passes = self.draw_matte(step, scope_of(index), result)?;
                    result.passes.targets.push(Target { name, passes });
                }
                all.push(Composite { target: name.clone(), opacity, matte, outside }.into());
                result.passes.targets.push(Target { name, passes });
            }
        }
        Ok((background, all))
    }

    fn draw_matte(&self, step: &Arc<Step>, mut scope: Scope, result: &mut Evaluation) -> Result<Vec<Pass>> {
        scope.steps_left = result.steps_left;
        let flat = Layer::default();
        let mut stage = Stage::new(self, &flat, scope, true, result)?;
        stage.solid = true;
        stage.run(std::slice::from_ref(step))?;
        let Stage { scope, drawn, .. } = stage;
        result.steps_left = scope.steps_left;
        result.read.extend(scope.known.into_keys());
        Ok(Lighting { lens: Lens::Flat, lights: Vec::new(), shadows: false, aperture: 0.0, focus: 1.0 }.finish(drawn))
    }

    /// With `again`, the layer has been drawn already at another moment of this frame.
    pub(crate) fn draw_layer(
        &self,
        layer: &Layer,
        mut scope: Scope,
        again: bool,
        result: &mut Evaluation,
    ) -> Result<Vec<Pass>> {
        scope.steps_left = result.steps_left;
        let aperture = declared(layer, &mut scope, "aperture", 0.0, 1e15)?.unwrap_or(0.0);
        let focus =
            if layer.settings.contains_key("aperture") { within(&mut scope, "focus", 1e-15, 1e15)? } else { None };
        let mut stage = Stage::new(self, layer, scope, again, result)?;
        stage.run(layer.font.as_slice())?;
        stage.run(&layer.steps)?;
        stage.note_view()?;

        let Stage { scope, camera, shadows, lights, drawn, .. } = stage;
        let lens = camera.lens;
        let focus = focus.unwrap_or(camera.distance);
        let lighting =
            Lighting { lens, lights, shadows, aperture: if lens == Lens::Flat { 0.0 } else { aperture }, focus };
        result.steps_left = scope.steps_left;
        result.read.extend(scope.known.into_keys());
        let mut passes = lighting.finish(drawn);
        passes.retain(|pass| {
            self.separation.is_none() || matches!(pass, Pass::Paths(paths) if paths.role == Role::Drawing)
        });
        Ok(passes)
    }
}
