//! The meter that keeps a stranger's film from hanging the card.

use crate::parts::{Part, part};

/// Its words: the steps of the work in hand, the most that any has taken, and why it was given up, if it was.
const SPENT: usize = 0;
const PEAK: usize = 1;
const VERDICT: usize = 2;

const TOO_LONG: u32 = 1;
const TOO_DEEP: u32 = 2;

/// The most steps of one pixel, which take a card about a tenth of a second.
const MOST_THREAD_STEPS: u32 = 1 << 18;

pub const METER: Part =
    part!("meter.wgsl", |all| constants!(all; SPENT, PEAK, VERDICT, TOO_LONG, TOO_DEEP, MOST_THREAD_STEPS));

pub enum Reading {
    /// The longest piece of work took so many steps.
    Done { peak: u32 },
    /// A strip was too much work at once.
    TooLong,
    /// One pixel was.
    TooDeep,
}

impl Reading {
    pub fn of(bytes: &[u8]) -> Self {
        let words: [u32; 3] = bytemuck::pod_read_unaligned(bytes);
        match words[VERDICT] {
            0 => Self::Done { peak: words[PEAK] },
            TOO_LONG => Self::TooLong,
            _ => Self::TooDeep,
        }
    }
}

/// Starts the count anew, for a piece of work that is submitted by itself.
pub fn restart(encoder: &mut wgpu::CommandEncoder, meter: &wgpu::Buffer) {
    encoder.clear_buffer(meter, 4 * SPENT as u64, Some(4));
}
