//! Plans a whole frame: its targets, what the processor paints for it, and how it is finished.

pub mod blur;
pub mod finish;
mod layers;
mod overlay;

use flyby_passes::Pass;

use crate::plan::{Planned, Planner, Refusal, Sharing, Stack, Step};

/// Each level of targets within targets takes three pictures of a strip.
const MOST_NESTED: usize = 6;

/// Where some passes stand.
#[derive(Clone, Copy)]
struct Nesting {
    /// They may read the targets before this one.
    target: usize,
    depth: usize,
}

fn is_operation(pass: &Pass) -> bool {
    matches!(pass, Pass::Operation(_))
}

/// The number of passes up to the last operation, which are painted whole and then laid on as one picture.
fn operated(passes: &[Pass]) -> usize {
    passes.iter().rposition(is_operation).map_or(0, |last| last + 1)
}

/// The passes that are planned together: all that are operated on, each run of paths, and any other alone.
fn units(passes: &[Pass]) -> impl Iterator<Item = &[Pass]> {
    let (whole, rest) = passes.split_at(operated(passes));
    let runs = rest.chunk_by(|a, b| matches!((a, b), (Pass::Paths(_), Pass::Paths(_))));
    [whole].into_iter().filter(|whole| !whole.is_empty()).chain(runs)
}

/// Moves the end of a frame's first passes on to that of any depth order that is open there.
fn past_depth_order(passes: &[Pass], end: usize) -> usize {
    let order = |pass: &Pass| if let Pass::DepthRun(run) = pass { Some(run.by_depth) } else { None };
    let is_open = passes[operated(&passes[..end])..end].iter().rev().find_map(order) == Some(true);
    let rest = passes[end..].iter().position(|pass| order(pass).is_some()).unwrap_or(passes.len() - end);
    if is_open { end + rest } else { end }
}

impl<'a> Planner<'a> {
    /// Whether any of some passes, or of the targets that they may read, is slow on the processor.
    fn has_slow(&self, passes: &[Pass]) -> bool {
        let reads = passes.iter().any(|pass| !pass.sources().is_empty());
        let read = self.scene.passes.targets.iter().filter(|_| reads).flat_map(|target| &target.passes);
        passes.iter().chain(read).any(Pass::suits_gpu)
    }

    /// Fails if the processor is not to paint these passes for the card.
    fn check_sharing(&self, passes: &[Pass]) -> Planned<()> {
        if self.terms.sharing == Sharing::Quick && self.has_slow(passes) { Err(Refusal::Declined) } else { Ok(()) }
    }

    /// Plans the frame's own passes. Where the card cannot paint one, the processor paints it with all that lies
    /// beneath it, so that it blends and hides exactly as it does there.
    pub fn frame_stack(&mut self) -> Planned<Stack> {
        let passes = &self.scene.passes.frame[..];
        let nesting = Nesting { target: self.scene.passes.targets.len(), depth: 0 };
        let mut stack = Stack::new(self.frame);
        let mut beneath = 0;
        let mut end = 0;
        for unit in units(passes) {
            end += unit.len();
            if end <= beneath {
                continue;
            }
            match self.add_unit(unit, nesting, &mut stack) {
                Err(Refusal::Unfit) => {
                    beneath = past_depth_order(passes, end);
                    self.check_sharing(&passes[..beneath])?;
                    stack = Stack::new(self.frame);
                    self.preludes.clear();
                    self.is_veiled = false;
                }
                other => other?,
            }
        }
        if beneath == 0 {
            return Ok(stack);
        }
        if !self.has_slow(&passes[beneath..]) {
            return Err(Refusal::Declined);
        }
        let mut whole = Stack::new(self.frame);
        self.painted_with_background(&passes[..beneath])?.into_iter().for_each(|step| whole.push(step));
        stack.steps.into_iter().for_each(|step| whole.push(step));
        Ok(whole)
    }

    fn add_all(&mut self, passes: &'a [Pass], nesting: Nesting, stack: &mut Stack) -> Planned<()> {
        units(passes).try_for_each(|unit| self.add_unit(unit, nesting, stack))
    }

    /// Plans passes that are painted on a picture of their own, in no depth order at first.
    fn apart(&mut self, passes: &'a [Pass], nesting: Nesting) -> Planned<Stack> {
        let was_veiled = std::mem::take(&mut self.is_veiled);
        let mut stack = Stack::new(self.frame);
        let added = self.add_all(passes, nesting, &mut stack);
        self.is_veiled = was_veiled;
        added.map(|()| stack)
    }

    /// The passes of a target, and where they stand. The processor has the words for one that is missing.
    fn target(&self, name: &str, nesting: Nesting) -> Planned<(&'a [Pass], Nesting)> {
        let targets = &self.scene.passes.targets;
        let found = targets[..nesting.target].iter().rposition(|target| target.name == name);
        let target = found.filter(|_| nesting.depth < MOST_NESTED).ok_or(Refusal::Unfit)?;
        Ok((&targets[target].passes, Nesting { target, depth: nesting.depth + 1 }))
    }

    fn target_apart(&mut self, name: &str, nesting: Nesting) -> Planned<Stack> {
        let (passes, nesting) = self.target(name, nesting)?;
        self.apart(passes, nesting)
    }

    fn add_unit(&mut self, unit: &'a [Pass], nesting: Nesting, stack: &mut Stack) -> Planned<()> {
        self.passes_left = self.passes_left.checked_sub(unit.len()).ok_or(Refusal::Unfit)?;
        let step = match unit {
            [.., Pass::Operation(_)] => match self.blurred(unit, nesting) {
                Err(Refusal::Unfit) => self.painted_apart(unit)?,
                other => Some(other?),
            },
            [Pass::Paths(_), ..] => self.painted_apart(unit)?,
            [Pass::Composite(composite)] => self.composite(composite, nesting)?,
            [Pass::Mix(mix)] => Some(self.mix(mix, nesting)?),
            [Pass::DepthRun(run)] => {
                self.is_veiled = run.by_depth;
                run.by_depth.then_some(Step::Order)
            }
            [Pass::Shutter(shutter)] => {
                let Some(moment) = flyby_render_cpu::shutter::moment(shutter, self.setup.sample) else { return Ok(()) };
                let (passes, nesting) = self.target(moment, nesting)?;
                return self.add_all(passes, nesting, stack);
            }
            [pass, ..] => self.painter(pass)?,
            [] => None,
        };
        step.into_iter().for_each(|step| stack.push(step));
        Ok(())
    }
}
