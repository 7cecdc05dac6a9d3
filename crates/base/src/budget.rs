//! What one reading of a script, or one frame, may still cost.
//!
//! Every kind of work draws on the same account, and before it is done. So a product of numbers that are each within
//! their limits is refused as quickly as one number that is not.

use super::{Result, fail, limits};

/// Work counts in steps, each about as long as painting one pixel or running one line of a layer.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub steps: u64,
    /// Memory that stays in use.
    pub bytes: u64,
}

impl Cost {
    pub fn steps(steps: usize) -> Self {
        Self { steps: steps as u64, bytes: 0 }
    }

    /// The cost of so many of something.
    pub fn times(self, count: usize) -> Self {
        Self { steps: self.steps.saturating_mul(count as u64), bytes: self.bytes.saturating_mul(count as u64) }
    }
}

#[derive(Clone)]
pub struct Budget {
    whole: Cost,
    left: Cost,
    /// What it is for, as the subject of a sentence.
    owner: &'static str,
}

impl Budget {
    fn new(owner: &'static str, whole: Cost) -> Self {
        Self { whole, left: whole, owner }
    }

    /// The budget for one reading of a script, or for a share of that.
    pub fn of_script(one_in: u64) -> Self {
        Self::new("the script", Cost { steps: limits::SCRIPT_STEPS / one_in, bytes: limits::SCRIPT_MEMORY })
    }

    pub fn of_frame() -> Self {
        Self::new("this frame", Cost { steps: limits::FRAME_WORK, bytes: limits::FRAME_MEMORY })
    }

    pub fn steps_left(&self) -> u64 {
        self.left.steps
    }

    /// Takes a cost, or fails with the name of `what` would have overdrawn it.
    pub fn spend(&mut self, cost: Cost, what: &str) -> Result<()> {
        let Self { whole, left, owner } = *self;
        let Some(bytes) = left.bytes.checked_sub(cost.bytes) else {
            fail!("with these {what}, {owner} takes more than {} MB; use fewer or smaller ones", whole.bytes >> 20);
        };
        let Some(steps) = left.steps.checked_sub(cost.steps) else {
            fail!(
                "with these {what}, {owner} takes more than {} steps of work; use fewer or smaller ones",
                whole.steps
            );
        };
        self.left = Cost { steps, bytes };
        Ok(())
    }
}
