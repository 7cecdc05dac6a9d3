//! The blend modes of the W3C's Compositing and Blending, level 1.

use flyby_art::Blend;
use flyby_picture::Quad;
use flyby_picture::lanes::{Lanes, Lanes3, ONE, ZERO, mix, saturate, splat};
use glam::Vec3;

/// Both are premultiplied levels.
pub(super) fn blended(mode: Blend, below: Quad, top: Quad) -> Quad {
    let back = below.straight();
    let front = top.straight();
    let each = |blend: fn(Lanes, Lanes) -> Lanes| Lanes3 {
        x: blend(back.x, front.x),
        y: blend(back.y, front.y),
        z: blend(back.z, front.z),
    };
    let both = match mode {
        Blend::PlusLighter => {
            let sum = below + top;
            return Quad { rgb: sum.rgb.map(saturate), alpha: saturate(sum.alpha) };
        }
        Blend::Normal => front,
        Blend::Multiply => back * front,
        Blend::Screen => each(screen),
        Blend::Overlay => each(|back, front| hard_light(front, back)),
        Blend::Darken => each(Lanes::fast_min),
        Blend::Lighten => each(Lanes::fast_max),
        Blend::ColorDodge => each(dodge),
        Blend::ColorBurn => each(|back, front| ONE - dodge(ONE - back, ONE - front)),
        Blend::HardLight => each(hard_light),
        Blend::SoftLight => each(soft_light),
        Blend::Difference => (back - front).map(Lanes::abs),
        Blend::Exclusion => each(|back, front| back + front - back * front * 2.0),
        Blend::Hue => with_luminosity(with_saturation(front, saturation(back)), luminosity(back)),
        Blend::Saturation => with_luminosity(with_saturation(back, saturation(front)), luminosity(back)),
        Blend::Color => with_luminosity(front, luminosity(back)),
        Blend::Luminosity => with_luminosity(back, luminosity(front)),
    };
    // Where nothing lies below, the top keeps its own colour.
    let color = front + (both - front) * below.alpha;
    let mut result = below;
    result.paint(Quad { rgb: color * top.alpha, alpha: top.alpha });
    result
}

fn screen(back: Lanes, front: Lanes) -> Lanes {
    back + front - back * front
}

fn dodge(back: Lanes, front: Lanes) -> Lanes {
    // Rounding may leave a trace of a colour that is none, which this would blow up.
    saturate((back - 1e-5) / (ONE - front).fast_max(splat(1e-9)))
}

fn hard_light(back: Lanes, front: Lanes) -> Lanes {
    front.simd_le(splat(0.5)).bitselect(back * front * 2.0, screen(back, front * 2.0 - 1.0))
}

fn soft_light(back: Lanes, front: Lanes) -> Lanes {
    let lifted = back.simd_le(splat(0.25)).bitselect(((back * 16.0 - 12.0) * back + 4.0) * back, saturate(back).sqrt());
    let darker = back - (ONE - front * 2.0) * back * (ONE - back);
    front.simd_le(splat(0.5)).bitselect(darker, mix(back, lifted, front * 2.0 - 1.0))
}

fn least(color: Lanes3) -> Lanes {
    color.x.fast_min(color.y).fast_min(color.z)
}

fn greatest(color: Lanes3) -> Lanes {
    color.x.fast_max(color.y).fast_max(color.z)
}

fn luminosity(color: Lanes3) -> Lanes {
    color.dot(Vec3::new(0.3, 0.59, 0.11).into())
}

fn saturation(color: Lanes3) -> Lanes {
    greatest(color) - least(color)
}

fn with_saturation(color: Lanes3, wanted: Lanes) -> Lanes3 {
    let own = saturation(color);
    let scale = own.simd_gt(splat(1e-4)) & (wanted / own);
    color.map(|part| (part - least(color)) * scale)
}

fn with_luminosity(color: Lanes3, wanted: Lanes) -> Lanes3 {
    let own = luminosity(color);
    let tint = color.map(|part| part - own);
    // The tint is weakened until the colour is within range.
    let room = |to_edge: Lanes, reach: Lanes| reach.simd_gt(to_edge).bitselect(to_edge / (reach + 1e-20), ONE);
    let share = room(wanted, ZERO - least(tint)).fast_min(room(ONE - wanted, greatest(tint)));
    tint.map(|part| saturate(wanted + part * share))
}
