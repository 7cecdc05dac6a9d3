//! How a thin cloud of particles returns light: single scattering, after Chandrasekhar.

use flyby_picture::lanes::{Lanes, Lanes3, ONE, decay, splat};

/// The share of sunlight that the particles send towards the eye, for the cosine of the angle between the two.
///
/// Boulders of ice look brightest at full phase, and the dust among them glows against the light. The constant stands
/// for the light that bounces between particles, which single scattering leaves out.
#[inline(always)]
pub fn phase(cos_phase: Lanes, dust: Lanes, spoke: Lanes) -> Lanes {
    let full = cos_phase * 0.5 + 0.5;
    let against = (ONE - full) * (ONE - full);
    let plain = 0.85 + 0.6 * full * full * (ONE - dust) + (0.3 + 6.0 * dust) * against * against;
    // A spoke is dark with the light behind the eye, and bright against it.
    plain * (ONE + spoke.fast_min(ONE) * (against * 3.0 - 1.0))
}

/// Rings under a low sun are exposed for longer, as a photographer would. `sun` is the sine of its height.
pub fn exposure(sun: f32) -> f32 {
    (0.42 / sun).sqrt().clamp(0.9, 1.8)
}

/// The light from a layer, before albedo and phase.
///
/// `eye` and `sun` are the cosines of their angles from the normal. `seen_through` is the share of light that crosses
/// the layer towards the eye.
#[inline(always)]
pub fn layer(depth: Lanes, seen_through: Lanes, eye: Lanes, sun: f32, sunlit_side: bool) -> Lanes {
    let lit_through = decay(depth * (1.0 / sun));
    if sunlit_side {
        return sun / (eye + sun) * (ONE - seen_through * lit_through);
    }
    // Light must cross the layer, so dense rings are dark from this side. The quotient has a limit at equal angles.
    let apart = eye - sun;
    let equal = apart.abs().simd_lt(splat(sun * 3e-3));
    equal.bitselect(depth / eye * seen_through, sun / apart * (seen_through - lit_through))
}

/// Gives a colour that runs from neutral ice to the tan of Saturn's B ring.
#[inline(always)]
pub fn tint(redness: Lanes) -> Lanes3 {
    Lanes3 { x: ONE, y: ONE - redness * 0.22, z: ONE - redness * 0.5 }
}
