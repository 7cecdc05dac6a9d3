//! Moves, turns and enlarges things on the screen, by finding the numbers of their lines that do it.
//!
//! A plan is only numbers. While a drag is under way the frame is evaluated with them, and at its end they are written.

use flyby_animation::{Expression, Name, show_number};
use flyby_base::{Error, Result, Span, fail};
use flyby_film::{Bounds, END_FIELDS, Held, LOCKED, Sighting, Slot};
use flyby_language::{DEPTH, Type};
use flyby_passes::{FLAT_HEIGHT, Lens};
use flyby_space::view::Gaze;
use glam::{DAffine2, DVec2, DVec3};

use super::naming::is_about;
use super::solving::{rounded, solve};
use super::{Item, Line};
use crate::Reply;
use crate::document::Splice;
use crate::editor::Editor;
use crate::editor::commands::write_pending;

/// What a drag does to the things that are selected. They turn and grow about the middle of them all.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub by: DVec2,
    pub degrees: f64,
    /// The factors across and upward.
    pub factors: DVec2,
    /// Only this end of an arrow or the like moves.
    pub end: Option<usize>,
    /// Lines and labels grow with the rest, as they do in a group.
    pub scales_all: bool,
}

impl Default for Motion {
    fn default() -> Self {
        Self { by: DVec2::ZERO, degrees: 0.0, factors: DVec2::ONE, end: None, scales_all: false }
    }
}

/// One number that changes. Without a field, it is one of the camera's.
#[derive(Clone)]
struct Change {
    item: Item,
    field: Option<&'static str>,
    old: f64,
    held: Held,
}

#[derive(Default)]
pub(crate) struct Plan {
    changes: Vec<Change>,
    /// Why some of the things stay where they are.
    reasons: Vec<Error>,
}

impl Plan {
    pub fn held(&self) -> Vec<Held> {
        self.changes.iter().map(|change| change.held.clone()).collect()
    }
}

impl Change {
    fn to(self, value: f64) -> Self {
        Self { held: Held { value, ..self.held }, ..self }
    }
}

/// The text of a number that was a formula, and is to be so much more. An earlier drag's offset is replaced.
fn offset(formula: &flyby_animation::Formula, by: f64) -> String {
    let (base, by) = match &formula.expression {
        Expression::Call(function, arguments)
            if let ([base, last], "+" | "-") = (&arguments[..], function.name)
                && let Expression::Constant(value) = &last.expression
                && let Ok(old) = value.number() =>
        {
            (base, by + if function.name == "+" { old } else { -old })
        }
        _ => (formula, by),
    };
    match by.abs() < 1e-9 {
        true => base.span.text().into(),
        false => format!("({} {} {})", if by > 0.0 { '+' } else { '-' }, base.span.text(), show_number(by.abs(), 4)),
    }
}

impl Editor {
    pub(crate) fn sightings(&self, held: &[Held]) -> Result<Vec<Sighting>> {
        Ok(self.film().survey(self.playhead, &self.pending, held, false)?.1)
    }

    fn seen(&self, item: &Item, held: &[Held]) -> Option<Sighting> {
        self.sightings(held).ok()?.into_iter().find(|sighting| item.is_seen_as(sighting))
    }

    fn change_of(&self, item: &Item, line: &Line, field: &'static str) -> Change {
        let old = self.value(line, field).and_then(|value| value.number().ok()).unwrap_or(0.0);
        Change { item: item.clone(), field: Some(field), old, held: Held { slot: self.slot(line, field), value: old } }
    }

    fn camera_change(&self, item: &Item, name: &str) -> Result<Change> {
        let knob = self.needed_knob(&name.into())?;
        let old = knob.value.number()?;
        Ok(Change { item: item.clone(), field: None, old, held: Held { slot: Slot::Symbol(knob.name), value: old } })
    }

    /// What is plotted has no place of its own, and moves with its axes.
    pub(crate) fn bearer(&self, item: &Item) -> Item {
        let has_place = item.step.traits.has_place && item.step.call.command != "tangent";
        self.axes_of(item).filter(|_| !has_place).unwrap_or_else(|| item.clone())
    }

    /// The axes that a thing is plotted on, if it is.
    pub(crate) fn axes_of(&self, item: &Item) -> Option<Item> {
        let call = &item.step.call;
        let is_plotted = item.step.traits.is_plotted || ["area", "tangent"].contains(&call.command);
        let named = call.get("in").and_then(|axes| axes.word());
        let is_its =
            |other: &Item| other.step.traits.looks_ahead && named.is_none_or(|name| other.step.name() == Some(name));
        let earlier = || self.items(item.owner).into_iter().take_while(|other| !other.is(item)).filter(is_its).last();
        is_plotted.then(earlier).flatten()
    }

    /// For each direction in which a thing can move, the numbers that move it.
    fn place_of(&self, item: &Item, lens: Lens) -> Result<Vec<Vec<Change>>> {
        let stays =
            |reason: &str| Error::new(format!("{} stays where it is, since {reason}", item.title())).at(item.span());
        if let Some(body) = &item.body {
            let point = self.screen_point_of(item, body).ok_or_else(|| {
                stays("that is where it really is; steer the camera, look at this body, or choose another date")
            })?;
            return ["x", "y"]
                .iter()
                .map(|axis| Ok(vec![self.camera_change(item, &format!("view.{point}-{axis}"))?]))
                .collect();
        }
        let traits = item.step.traits;
        if let Some(reason) = traits.why_it_stays.or((!traits.is_thing).then_some("it covers its whole layer")) {
            return Err(stays(reason));
        }
        let line = self.line_of(item)?;
        if item.step.is(LOCKED) {
            return Err(stays("it is locked; unlock it on the timeline"));
        }
        let own = line.command.clauses.iter().filter(|clause| !clause.is_common).flat_map(|clause| &clause.parameters);
        if let Some(other) =
            own.filter(|parameter| parameter.kind == Type::Drawn).find_map(|own| line.written(own.field))
        {
            return Err(stays(&format!("it is attached to {}; move that", other.span.text())));
        }
        let is_unmoved = line.written("move-x").is_none() && matches!(self.slot(&line, "move-x"), Slot::Argument(..));
        let ends: Vec<_> = END_FIELDS.into_iter().filter(|[x, _]| line.written(x).is_some()).collect();
        let fields: Vec<Vec<&'static str>> = match () {
            () if traits.has_own_position() => {
                ["x", "y", "z"].into_iter().filter(|own| line.parameter(own).is_some()).map(|own| vec![own]).collect()
            }
            () if is_unmoved && lens == Lens::Flat && !ends.is_empty() && !traits.has_subject => {
                (0..2).map(|axis| ends.iter().map(|end| end[axis]).collect()).collect()
            }
            () if is_unmoved && line.written("in").is_some() => {
                return Err(stays("its points are in the units of its axes"));
            }
            () => ["move-x", "move-y", DEPTH]
                .into_iter()
                .take(if lens == Lens::Flat { 2 } else { 3 })
                .map(|own| vec![own])
                .collect(),
        };
        Ok(fields
            .into_iter()
            .map(|column| column.into_iter().map(|field| self.change_of(item, &line, field)).collect())
            .collect())
    }

    /// The option of a view that says where on the screen a body is, if there is one.
    fn screen_point_of(&self, item: &Item, body: &Name) -> Option<&'static str> {
        (item.within.is_empty() && item.owner == self.film().shot_at(self.playhead)).then_some(())?;
        let viewing = self.film().camera(item.owner, item.layer, self.playhead, &self.pending).ok()?.viewing?;
        let has = |point: &str| viewing.optional.iter().any(|(name, _)| *name == format!("view.{point}-x"));
        match &viewing.view.gaze {
            Gaze::At(aimed, _) if aimed.name == **body && has("aim") => Some("aim"),
            _ => (viewing.view.from.name == **body && has("hold")).then_some("hold"),
        }
    }

    /// Why a drag would not move a thing, if it would not.
    pub(crate) fn why_it_stays(&self, item: &Item, lens: Lens) -> Option<Error> {
        self.place_of(&self.bearer(item), lens).err()
    }

    /// Adds the changes that bring the middle of a thing, or one of its ends, to a point of the screen.
    fn bring(&self, plan: &mut Plan, columns: Vec<Vec<Change>>, end: Option<usize>, target: DVec2) -> Result<()> {
        let item = columns[0][0].item.clone();
        let lost =
            || Error::new(format!("{} cannot be moved there from this point of view", item.title())).at(item.span());
        let base = plan.held();
        let first = self.seen(&item, &base).ok_or_else(lost)?;
        let depth = first.bounds().ok_or_else(lost)?.z;
        let units_a_depth = first.lens.focal(FLAT_HEIGHT) / first.lens.depth(DVec3::Z * depth);
        let point_of = |seen: &Sighting| {
            let bounds = seen.bounds()?;
            let point =
                end.map_or(Some(bounds.centre()), |end| Some(seen.turned.transform_point2(*seen.ends.get(end)?)))?;
            Some(point.extend((bounds.z - depth) * units_a_depth))
        };
        let changed = |by: DVec3| {
            let own = columns
                .iter()
                .enumerate()
                .flat_map(move |(axis, column)| column.iter().map(move |change| (axis, change)));
            own.map(move |(axis, change)| (axis, change.clone().to(change.old + by[axis])))
        };
        let mut measure = |by: DVec3| {
            let held: Vec<Held> = base.iter().cloned().chain(changed(by).map(|(_, change)| change.held)).collect();
            point_of(&self.seen(&item, &held)?)
        };
        let now = point_of(&first).ok_or_else(lost)?;
        if now.truncate().distance(target) < 0.3 {
            return Ok(());
        }
        // A line that leaves its place to its command jumps once it is given one.
        let is_given = |change: &Change| {
            change.field.is_none_or(|field| item.step.call.get(field).is_some() || field.starts_with("move-"))
        };
        let is_placed = columns.iter().flatten().all(is_given);
        let start = if is_placed { now } else { measure(DVec3::ZERO).ok_or_else(lost)? };
        // Words may wrap anew on the way, and must not be pushed about to make up for that.
        let is_linear =
            item.step.traits.faces_viewer && item.step.traits.has_place && item.step.call.get("in").is_none();
        let solution = solve(&mut measure, columns.len(), start, target.extend(0.0), is_linear).ok_or_else(lost)?;
        if solution.miss > 2.0 {
            return Err(lost());
        }
        let tidy = changed(solution.change).map(|(axis, change)| {
            let is_still =
                is_placed && (change.held.value - change.old).abs() < 0.5 * libm::pow(10.0, solution.precision[axis]);
            let value = if is_still { change.old } else { rounded(change.held.value, solution.precision[axis]) };
            change.to(value)
        });
        let tidy: Vec<Change> = tidy.collect();
        // A place is keyed whole, or a later drag upward would begin its rise at an earlier key.
        let has_own_keys = |change: &Change| matches!(&change.held.slot, Slot::Symbol(name) if name.contains('.') && self.track(item.owner, name).is_some());
        let is_keyed = tidy.iter().all(has_own_keys);
        let is_new = |change: &Change| is_keyed || change.held.value != change.old || !is_given(change);
        plan.changes.extend(tidy.into_iter().filter(is_new));
        Ok(())
    }

    /// Adds the changes that turn a thing and enlarge it.
    fn reshape(&self, plan: &mut Plan, item: &Item, motion: Motion) -> Result<()> {
        let Motion { degrees, factors, .. } = motion;
        let times = |change: Change, factor: f64, digits: usize| {
            let value = show_number(change.old * factor, digits).parse().unwrap_or(change.old);
            change.to(value)
        };
        let turned = |change: Change| {
            let value = rounded(change.old + degrees, -1.0);
            change.to(value)
        };
        let mut changes = Vec::new();
        if item.body.is_some() {
            let fov = self.camera_change(item, "fov")?;
            let narrowed = 2.0 * libm::atan(libm::tan(fov.old.to_radians() / 2.0) / factors.x).to_degrees() / fov.old;
            changes.extend((factors.x != 1.0).then(|| times(fov, narrowed, 3)));
            changes.extend((degrees != 0.0).then(|| self.camera_change(item, "view.tilt").map(turned)).transpose()?);
        } else {
            let line = self.line_of(item)?;
            changes.extend((degrees != 0.0).then(|| turned(self.change_of(item, &line, "turn"))));
            let sizes = if motion.scales_all && !item.step.is_words() { Vec::new() } else { self.size_fields(&line) };
            match sizes[..] {
                _ if factors == DVec2::ONE => {}
                [] => changes.push(times(self.change_of(item, &line, "scale"), factors.x, 3)),
                _ => {
                    let own = sizes.iter().zip([factors.x, factors.y, factors.x]).filter(|(_, factor)| *factor != 1.0);
                    changes.extend(own.map(|(field, factor)| times(self.change_of(item, &line, field), factor, 3)));
                }
            }
        }
        plan.changes.extend(changes);
        Ok(())
    }

    /// The fields that give a thing its size, unless they are left to the command or a `scale` has keys.
    pub(crate) fn size_fields(&self, line: &Line) -> Vec<&'static str> {
        let own = line.command.traits.size_fields;
        let is_plain = |field: &&'static str| {
            line.call
                .get(field)
                .is_some_and(|formula| formula.is_constant() || matches!(self.slot(line, field), Slot::Symbol(_)))
        };
        if !own.iter().all(is_plain)
            || (line.command.is_nameable() && matches!(self.slot(line, "scale"), Slot::Symbol(_)))
        {
            return Vec::new();
        }
        // Words keep their lines as they grow.
        own.iter().copied().chain(["width"].into_iter().filter(|field| own == ["size"] && is_plain(field))).collect()
    }

    /// The numbers that carry out a motion. `target` gives where the middle of a thing goes, from its bounds and those
    /// of them all.
    pub(crate) fn plan_with(
        &self,
        items: &[Item],
        motion: Motion,
        target: &dyn Fn(&Bounds, &Bounds) -> DVec2,
    ) -> Result<Plan> {
        let items = self.outermost(&items.iter().map(|item| self.bearer(item)).collect::<Vec<_>>());
        let sightings = self.sightings(&[])?;
        let seen = |item: &Item| sightings.iter().find(|sighting| item.is_seen_as(sighting));
        let whole = items.iter().filter_map(|item| seen(item)?.bounds()).reduce(Bounds::union);
        let is_reshaped = motion.degrees != 0.0 || motion.factors != DVec2::ONE;
        let mut plan = Plan::default();
        for item in &items {
            let outcome = (|| {
                let lens = seen(item).map_or(Lens::Flat, |sighting| sighting.lens);
                if let Some((end, sighting)) = motion.end.zip(seen(item)) {
                    let Some(point) = sighting.ends.get(end) else { fail!("{} has no end {}", item.title(), end + 1) };
                    let line = self.line_of(item)?;
                    let columns = END_FIELDS[end].map(|field| vec![self.change_of(item, &line, field)]).into();
                    return self.bring(
                        &mut plan,
                        columns,
                        Some(end),
                        sighting.turned.transform_point2(*point) + motion.by,
                    );
                }
                let columns = self.place_of(item, lens)?;
                let Some((bounds, whole)) = seen(item).and_then(Sighting::bounds).zip(whole) else {
                    fail!(at item.span(), "{} is not in the picture at this frame", item.title());
                };
                if is_reshaped {
                    self.reshape(&mut plan, item, motion)?;
                }
                // By itself, a thing that is in space or on the move turns and grows where it stands.
                let is_keyed = columns.iter().flatten().any(|change| matches!(change.held.slot, Slot::Symbol(_)));
                if is_reshaped && items.len() == 1 && (is_keyed || columns.len() == 3) {
                    return Ok(());
                }
                self.bring(&mut plan, columns, None, target(&bounds, &whole))
            })();
            plan.reasons.extend(outcome.err());
        }
        if plan.reasons.len() == items.len() { Err(plan.reasons.swap_remove(0)) } else { Ok(plan) }
    }

    pub(crate) fn plan(&self, items: &[Item], motion: Motion) -> Result<Plan> {
        if !(motion.by.length() + motion.degrees.abs() < 1e9
            && motion.factors.to_array().iter().all(|factor| (1e-6..1e6).contains(factor)))
        {
            fail!("a thing cannot change by so much; use a smaller amount, and a factor above 0");
        }
        let turn = DAffine2::from_scale_angle_translation(motion.factors, motion.degrees.to_radians(), motion.by);
        self.plan_with(items, motion, &|own, whole| {
            whole.centre() + turn.transform_point2(own.centre() - whole.centre())
        })
    }

    /// Writes a plan into the script. With `all_keys`, a number that has keys changes by as much at each of them.
    pub(crate) fn carry_out(&mut self, plan: Plan, all_keys: bool, typed: &Span, reply: &mut Reply) -> Result<()> {
        reply.notes.extend(plan.reasons.iter().map(|reason| reason.message().to_owned()));
        let mut splices = Vec::new();
        let mut camera = Vec::new();
        for changes in plan.changes.chunk_by(|a, b| a.item.is(&b.item)) {
            let mut values = Vec::new();
            for Change { item, field, old, held } in changes {
                let keys = if let Slot::Symbol(name) = &held.slot { self.track(item.owner, name) } else { None };
                match (field, &held.slot) {
                    _ if let Some(track) = keys.filter(|_| all_keys) => {
                        for key in track.keys() {
                            if key.written.is_none() {
                                fail!(at key.value.span, "a loop, a motion file or Scheme made this key; change it on its line");
                            }
                            splices.push(Splice::replace(&key.value.span, &shifted(&key.value, held.value - old)));
                        }
                    }
                    (Some(field), _) => values.push((*field, *old, held.value)),
                    (None, Slot::Symbol(name)) => camera.push((name.clone(), held.value.into())),
                    (None, Slot::Argument(..)) => {}
                }
            }
            if !values.is_empty() {
                let line = self.line_of(&changes[0].item)?;
                let spelt = |(field, old, new): (&'static str, f64, f64)| {
                    let is_keyed = matches!(self.slot(&line, field), Slot::Symbol(name) if self.track(line.owner, &name).is_some());
                    let formula = self.model(&line, field).filter(|formula| !is_keyed && !formula.is_constant());
                    (field, formula.map_or_else(|| show_number(new, 12), |formula| offset(formula, new - old)))
                };
                splices.extend(self.writing(&line, &values.into_iter().map(spelt).collect::<Vec<_>>())?);
            }
        }
        self.apply(&splices, typed, reply)?;
        let names: Vec<Name> = camera.iter().map(|(name, _)| Name::clone(name)).collect();
        self.set_all_pending(camera)?;
        write_pending(self, &|pending| names.contains(&pending.name), typed, reply)
    }

    /// Writes a plan at all keys, unless it would change a symbol that other things may read too.
    pub(super) fn carry_out_alone(&mut self, mut plan: Plan, typed: &Span, reply: &mut Reply) -> Result<()> {
        let is_own = |change: &Change| match &change.held.slot {
            Slot::Symbol(symbol) => {
                change.item.step.name().is_some_and(|name| symbol != name && is_about(symbol, name))
            }
            Slot::Argument(..) => true,
        };
        plan.changes.retain(is_own);
        self.carry_out(Plan { reasons: Vec::new(), ..plan }, true, typed, reply)
    }
}

/// The text of a value that is to be so much more.
fn shifted(formula: &flyby_animation::Formula, by: f64) -> String {
    match &formula.expression {
        Expression::Constant(value) if let Ok(old) = value.number() => show_number(old + by, 9),
        _ => offset(formula, by),
    }
}
