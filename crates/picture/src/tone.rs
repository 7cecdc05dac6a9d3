//! The tone curve, which brings light of any strength into the range of the screen.

use crate::lanes::{Lanes, Lanes3, ONE, ZERO, clamp, splat};

/// Light up to this is never changed.
pub const LOWEST_KNEE: f32 = 0.75;
/// How fast a colour pales as it gets brighter than the screen.
pub const PALING: f32 = 0.15;

/// Leaves light alone up to `own`, the brightest channel of the surface's own colour, so that a plain colour under
/// plain light keeps its value. Above that it bends towards the screen's limit, keeps its hue, and pales to white.
#[inline(always)]
pub fn rolled_off(light: Lanes3, own: Lanes) -> Lanes3 {
    let knee = clamp(own, splat(LOWEST_KNEE), ONE);
    let peak = light.largest();
    let excess = (peak - knee).fast_max(ZERO);
    if !excess.simd_gt(ZERO).any() {
        return light;
    }
    let room = ONE - knee;
    let bent = knee + room * excess / (room + excess + 1e-12);
    let kept = ONE / (ONE + (peak - bent).fast_max(ZERO) * PALING);
    let scale = kept * bent / (peak + 1e-12);
    light.map(|part| part * scale + bent * (ONE - kept)).or(excess.simd_gt(ZERO), light)
}
