//! Runs a step as a thing: with its common fields, and in its place by other things.

use std::sync::Arc;

use flyby_animation::{Formula, Name, Value};
use flyby_base::{Located as _, Result, fail};
use flyby_passes::solids::Finish;
use glam::{DAffine2, DAffine3, DQuat, DVec2, DVec3};

use crate::batch::Batch;
use crate::{Axes, Bounds, Stage, Step, StepTraits, Thing, Word};

/// The flags that take a thing out of the picture, and out of the reach of a pointer.
pub const HIDDEN: &str = "hidden";
pub const LOCKED: &str = "locked";
/// The option that gives a solid a finish by name.
pub const MADE_OF: &str = "made-of";

/// The room between a thing and what it is placed by.
const USUAL_GAP: f64 = 30.0;
/// Each relation, with the side of the other thing that it leads to.
const RELATIONS: [(&str, DVec2); 5] = [
    ("above", DVec2::Y),
    ("under", DVec2::NEG_Y),
    ("left-of", DVec2::NEG_X),
    ("beside", DVec2::X),
    ("on", DVec2::ZERO),
];

/// A side of some bounds, or their middle along one axis.
#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    pub axis: usize,
    /// How far along that axis it is.
    pub share: f64,
}

impl Edge {
    pub const NAMES: &[&str] = &["left", "center", "right", "bottom", "middle", "top"];

    pub fn named(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|known| *known == name)?;
        Some(Self { axis: index / 3, share: (index % 3) as f64 / 2.0 })
    }

    pub fn of(self, bounds: &Bounds) -> f64 {
        bounds.min.lerp(bounds.max, self.share)[self.axis]
    }
}

/// The name of an argument's symbol. The common `at` gives `x` and `y`, unless the command has those of its own.
pub fn common_field(field: &str, has_place: bool) -> &str {
    if has_place { field } else { field.strip_prefix("move-").unwrap_or(field) }
}

/// A turn in degrees and a scaling, about a point.
pub(crate) fn about(pivot: DVec2, degrees: f64, scale: f64) -> DAffine2 {
    DAffine2::from_scale_angle_translation(DVec2::splat(scale), (degrees % 360.0).to_radians(), pivot)
        * DAffine2::from_translation(-pivot)
}

impl Stage<'_, '_> {
    pub(crate) fn run_thing(&mut self, step: &Step) -> Result<()> {
        self.unplaced = self.pen.world_from_object;
        let name = step.name().filter(|name| self.film.referred.contains(*name));
        let is_bare = step.call.name().is_none() && step.body.is_empty() && !step.traits.has_common_options;
        if name.is_none() && is_bare && !step.traits.is_plotted && self.frame.survey.is_none() {
            let opacity = self.pen.opacity;
            (step.apply)(self, step)?;
            // What is attached to another thing fades with that, through the pen.
            self.pen.opacity = opacity;
            return Ok(());
        }
        let mut perform = |stage: &mut Self| stage.perform(name, step.traits, &mut |stage| stage.draw_placed(step));
        if !step.is(HIDDEN) {
            return perform(self);
        }
        // It is still measured, so that what is placed by it stays where it is.
        let lights = self.lights.len();
        let was_hiding = std::mem::replace(&mut self.is_hiding, true);
        let batch = self.batch(&mut perform);
        self.is_hiding = was_hiding;
        let mut batch = batch?;
        self.lights.truncate(lights);
        self.fade_batch(&mut batch, 0.0);
        self.reach(|_| batch.bounds);
        Ok(())
    }

    /// Draws a named piece of the thing that is being drawn, such as a term of a formula, as a thing of its own.
    pub fn member(&mut self, name: &Name, draw: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let field = |stage: &mut Self, field: &str| stage.overriding(&format!("{name}.{field}"));
        let number =
            |stage: &mut Self, own: &str, usual: f64| field(stage, own)?.map_or(Ok(usual), |value| value.number());
        self.perform(Some(name), StepTraits::default(), &mut |stage| {
            let outer = (stage.pen.color, stage.pen.colored);
            if let Some(color) = field(stage, "color")? {
                (stage.pen.color, stage.pen.colored) = (color.color()?, true);
            }
            let mut batch = stage.batch(draw)?;
            (stage.pen.color, stage.pen.colored) = outer;
            let shift = DVec2::new(number(stage, "x", 0.0)?, number(stage, "y", 0.0)?);
            let centre = batch.bounds.map_or(DVec2::ZERO, |bounds| bounds.centre());
            let pivot = centre + DVec2::new(number(stage, "pivot-x", 0.0)?, number(stage, "pivot-y", 0.0)?);
            let motion = about(pivot, number(stage, "turn", 0.0)?, number(stage, "scale", 1.0)?);
            stage.move_checked(&mut batch, DAffine2::from_translation(shift) * motion)?;
            let opacity = number(stage, "opacity", 1.0)?;
            stage.fade_batch(&mut batch, opacity);
            stage.reach(|_| batch.bounds);
            Ok(())
        })
    }

    fn move_checked(&mut self, batch: &mut Batch, by: DAffine2) -> Result<()> {
        if !by.to_cols_array().iter().all(|part| part.abs() < 1e12) {
            fail!("this thing is too large or too far off to compute with; use smaller numbers");
        }
        if by != DAffine2::IDENTITY {
            self.move_batch(batch, &by);
        }
        Ok(())
    }

    /// Whether the script already moves a thing by a symbol that is spelt like one of its common fields.
    fn is_own_symbol(&self, step: &Step, field: &str, symbol: &str) -> bool {
        let mentions = |step: &Step| step.call.fields.iter().any(|(_, formula)| formula.has_symbol(symbol));
        let mut is_own = self.moving_symbols.contains(symbol) || mentions(step);
        if let Some(Thing::Object(object)) = step.subject().and_then(|name| self.film.thing(name)) {
            is_own |= object.parameters.iter().any(|parameter| **parameter == *field);
            Step::walk(&object.steps, &mut |inner| is_own |= mentions(inner));
        }
        is_own
    }

    /// A common field: its key or its `set`, or else its option.
    fn common(&mut self, step: &Step, option: &str) -> Result<Option<f64>> {
        let field = common_field(option, step.traits.has_place);
        let symbol = step.call.name().filter(|_| !self.is_recording).map(|name| format!("{name}.{field}"));
        if let Some(symbol) =
            symbol.filter(|symbol| self.scope.overrides(symbol) && !self.is_own_symbol(step, field, symbol))
        {
            let place = self.scope.definition(&symbol).map_or(&step.call.span, |formula| &formula.span);
            return self.scope.symbol(&symbol)?.map(|value| value.number().at(place)).transpose();
        }
        self.common_option(step, option).map(|formula| self.scope.number(formula)).transpose()
    }

    fn common_option<'s>(&self, step: &'s Step, option: &str) -> Option<&'s Formula> {
        step.call.get(option).filter(|_| step.traits.has_common_options)
    }

    fn common_word<'s>(&self, step: &'s Step, option: &str) -> Option<Word<'s>> {
        self.common_option(step, option).and_then(Word::of)
    }

    fn draw_placed(&mut self, step: &Step) -> Result<()> {
        let pen = self.pen.clone();
        self.take_surface(step)?;
        let axes = self.common_word(step, "in");
        let mut presence = 1.0;
        if axes.is_some() || (step.traits.is_plotted && self.pen.units.is_none()) {
            let (units, shown) = self.axes(axes, None)?;
            self.pen.units = Some(units);
            self.has_used_units = false;
            presence = shown;
        }
        self.take_shift(step)?;
        let degrees = self.common(step, "turn")?.unwrap_or(0.0);
        let scale = self.common(step, "scale")?.unwrap_or(1.0);
        let pivot =
            DVec2::new(self.common(step, "pivot-x")?.unwrap_or(0.0), self.common(step, "pivot-y")?.unwrap_or(0.0));
        let is_on_screen = self.camera.lens == flyby_passes::Lens::Flat || step.traits.faces_viewer;
        let [about_x, about_y] = match is_on_screen {
            true => [0.0; 2],
            false => [self.common(step, "turn-x")?.unwrap_or(0.0), self.common(step, "turn-y")?.unwrap_or(0.0)],
        };
        let is_turned = [degrees, about_x, about_y] != [0.0; 3] || scale != 1.0;
        if is_turned && !is_on_screen {
            let [x, y, z] = [about_x, about_y, degrees].map(|angle| (angle % 360.0).to_radians());
            let turn = DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x);
            self.transform(DAffine3::from_scale_rotation_translation(DVec3::splat(scale), turn, pivot.extend(0.0)))?;
            self.transform(DAffine3::from_translation(-pivot.extend(0.0)))?;
        }
        let pivot = self.screen_from_pen().transform_vector2(pivot);
        let was_placed = self.is_placed;
        let is_related = |field: &str| self.common_option(step, field).is_some();
        self.is_placed |= !step.body.is_empty()
            || RELATIONS.iter().map(|(word, _)| *word).chain(["aligned-side", "in"]).any(is_related);
        let mut batch = self.batch(&mut |stage| (step.apply)(stage, step))?;
        self.is_placed = was_placed;
        if let Some(axes) = axes.filter(|_| !self.has_used_units && batch.bounds.is_some()) {
            fail!(at axes.span, "this {} has no place to give in the axes' units; add at X Y", step.call.command);
        }
        let ends = if self.frame.survey.is_some() { self.ends_on_screen(step)? } else { Vec::new() };
        self.pen = pen;
        let mut placed = None;
        if let Some(bounds) = batch.bounds {
            let mut turned = DAffine2::IDENTITY;
            if is_turned && is_on_screen {
                turned = about(bounds.centre() + pivot, degrees, scale);
                self.move_checked(&mut batch, turned)?;
            }
            let shift = self.shift_by_relations(step, batch.bounds.unwrap_or(bounds))?;
            presence = if shift.is_some() { presence } else { 0.0 };
            let shift = DAffine2::from_translation(shift.unwrap_or_default());
            self.move_checked(&mut batch, shift)?;
            placed = Some((bounds, shift * turned, ends));
        }
        if let Some(survey) = &mut self.frame.survey {
            survey.placed = placed;
        }
        self.fade_batch(&mut batch, if scale == 0.0 { 0.0 } else { presence });
        self.reach(|_| batch.bounds);
        Ok(())
    }

    /// Gives the pen the thing's own colour, opacity and finish.
    fn take_surface(&mut self, step: &Step) -> Result<()> {
        let mut field = |field: &str| -> Result<Option<Value>> {
            let option = self.common_option(step, field).filter(|_| field != "color" || !step.traits.has_color);
            let own = self.overridden(&step.call, field)?;
            let value = own
                .map_or_else(|| option.map(|formula| self.scope.evaluate(formula)).transpose(), |own| Ok(Some(own)))?;
            let check =
                |value: &Value| if field == "color" { value.color().map(drop) } else { value.number().map(drop) };
            value.iter().try_for_each(check).at(option.map_or(&step.call.span, |formula| &formula.span))?;
            Ok(value)
        };
        let color = field("color")?;
        let opacity = field("opacity")?;
        if let Some(color) = color {
            self.pen.color = color.color()?;
            self.pen.colored = true;
        }
        if let Some(opacity) = opacity {
            self.pen.opacity = opacity.number()?.clamp(0.0, 1.0);
        }
        if let Some(finish) = self.common_word(step, MADE_OF).and_then(|name| Finish::named(&name.text.to_lowercase()))
        {
            self.pen.finish = finish;
            self.pen.refinishes = true;
        }
        Ok(())
    }

    /// Moves the pen by the common x, y and z. In axes, it goes to that place, and their units then end.
    fn take_shift(&mut self, step: &Step) -> Result<()> {
        let [x, y, z] = ["move-x", "move-y", "move-z"].map(|field| self.common(step, field));
        let [x, y, z] = [x?, y?, z?];
        if x.or(y).or(z).is_none() {
            return Ok(());
        }
        let mut shift = DVec2::new(x.unwrap_or(0.0), y.unwrap_or(0.0));
        if !step.traits.is_plotted && !step.traits.has_place {
            shift = self.place(shift);
            self.pen.units = None;
        }
        self.transform(DAffine3::from_translation(shift.extend(z.unwrap_or(0.0))))
    }

    /// How far its relations move a thing, unless what it is placed by is out of sight.
    fn shift_by_relations(&mut self, step: &Step, own: Bounds) -> Result<Option<DVec2>> {
        let gap = self.common(step, "apart")?;
        let mut shift = DVec2::ZERO;
        let mut is_settled = [false; 2];
        let mut is_related = false;
        for (word, side) in RELATIONS {
            let Some(name) = self.common_word(step, word) else { continue };
            let Some(other) = self.locate(name)?.bounds() else { return Ok(None) };
            let reach = (other.size() + own.size()) / 2.0 + gap.unwrap_or(USUAL_GAP);
            let way = other.centre() + side * reach - own.centre();
            // Across its own direction, a relation only centres the thing, and gives way to another.
            for axis in (0..2).filter(|&axis| side[axis] != 0.0 || !is_settled[axis]).collect::<Vec<_>>() {
                shift[axis] = way[axis];
                is_settled[axis] |= side[axis] != 0.0;
            }
            is_related = true;
        }
        if let Some(formula) = self.common_option(step, "apart").filter(|_| !is_related) {
            fail!(at formula.span, "apart goes with above, under, left-of or beside; add one of those");
        }
        let words = |field| step.call.all(field).filter(|_| step.traits.has_common_options).filter_map(Word::of);
        for (side, name) in words("aligned-side").zip(words("aligned-with")) {
            let Some((edge, other)) = Edge::named(side.text).zip(self.locate(name)?.bounds()) else { return Ok(None) };
            shift[edge.axis] = edge.of(&other) - edge.of(&own);
        }
        if shift == DVec2::ZERO && !is_related {
            return Ok(Some(shift));
        }
        // A place of its own then counts from there, so that keys of x and y still move it.
        Ok(Some(shift + self.keyed_place(step)?))
    }

    /// The place that a thing's `at` or its keys give it, on the screen.
    fn keyed_place(&mut self, step: &Step) -> Result<DVec2> {
        let mut own = |field: &'static str, common: &str| match step.call.get(field).filter(|_| step.traits.has_place) {
            Some(formula) => self.number(crate::Argument { field, formula, call: &step.call }),
            None => Ok(self.common(step, common)?.unwrap_or(0.0)),
        };
        let place = DVec2::new(own("x", "move-x")?, own("y", "move-y")?);
        let is_flat = self.camera.lens == flyby_passes::Lens::Flat;
        Ok(if is_flat {
            self.screen_from_pen().transform_vector2(place)
        } else {
            place * f64::from(step.traits.faces_viewer)
        })
    }

    /// The axes in whose units places are given, if there are any.
    pub fn units(&mut self) -> Option<Arc<Axes>> {
        self.has_used_units = true;
        self.pen.units.clone()
    }

    /// A place as it was written, in the pen's space.
    pub fn place(&mut self, point: DVec2) -> DVec2 {
        self.units().map_or(point, |axes| axes.place(point))
    }
}
