//! The colours of paint that varies from place to place.

use std::sync::Arc;

use flyby_art::{Gradient, Ramp, Spread};
use flyby_base::Cached;
use flyby_picture::lanes::{INDEX, LANES, Lanes, ONE, ZERO, fraction, saturate, splat};
use flyby_picture::{Quad, Texture, linear_from_srgb};
use glam::{DMat3, DVec3, UVec2, Vec2, Vec4};

pub(super) struct Shader {
    pub own_from_pixel: DMat3,
    pub kind: ShaderKind,
    pub opacity: f32,
}

pub(super) enum ShaderKind {
    Gradient(Gradient),
    /// Its space is that of the texture's coordinates.
    Image {
        texture: Arc<Texture>,
        pixelated: bool,
    },
    /// Its space counts the pixmap's pixels.
    Pixmap {
        pixmap: Arc<Pixmap>,
        repeats: bool,
    },
}

/// A picture of premultiplied sRGB levels, four bytes a pixel.
pub(super) struct Pixmap {
    pub size: UVec2,
    pub bytes: Vec<u8>,
}

impl Cached for Pixmap {
    fn bytes(&self) -> usize {
        self.bytes.len()
    }
}

impl ShaderKind {
    pub fn gradient(gradient: &Gradient) -> Self {
        let mut own = gradient.clone();
        for (_, color) in own.stops.iter_mut().filter(|_| gradient.in_light) {
            *color = color.truncate().map(linear_from_srgb).extend(color.w);
        }
        Self::Gradient(own)
    }
}

impl Shader {
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.kind {
                ShaderKind::Gradient(gradient) => size_of_val(&gradient.stops[..]),
                ShaderKind::Pixmap { pixmap, .. } => pixmap.bytes() / Arc::strong_count(pixmap),
                ShaderKind::Image { .. } => 0,
            }
    }

    /// The premultiplied levels of a quad of row `y`.
    pub fn at(&self, index: usize, y: usize) -> Quad {
        let first = (self.own_from_pixel * DVec3::new((index * LANES) as f64 + 0.5, y as f64 + 0.5, 1.0)).as_vec3();
        let across = self.own_from_pixel.x_axis.as_vec3();
        let per_depth = ONE / (INDEX * across.z + first.z);
        let u = (INDEX * across.x + first.x) * per_depth;
        let v = (INDEX * across.y + first.y) * per_depth;
        let color = match &self.kind {
            ShaderKind::Gradient(gradient) => gradient_at(gradient, u, v),
            ShaderKind::Pixmap { pixmap, repeats } => pixmap.at(u, v, *repeats),
            ShaderKind::Image { texture, pixelated } => {
                let size = Vec2::new(texture.width as f32, texture.height as f32);
                let texels = |step: glam::Vec3| {
                    let along_u = (step.x - u * step.z) * per_depth * size.x;
                    let along_v = (step.y - v * step.z) * per_depth * size.y;
                    (along_u * along_u + along_v * along_v).sqrt()
                };
                let footprint = texels(across).fast_max(texels(self.own_from_pixel.y_axis.as_vec3()));
                let placed = |place: Lanes, count: f32| match pixelated {
                    true => sharpened(place * count, footprint) / count,
                    false => place,
                };
                texture.sample(placed(u, size.x), placed(v, size.y), footprint).to_levels()
            }
        };
        color * splat(self.opacity)
    }
}

/// Moves a place towards the middle of its texel, so that texels blend only within a pixel of their edges.
fn sharpened(place: Lanes, texels_per_pixel: Lanes) -> Lanes {
    let edge = (place + 0.5).floor();
    edge - 0.5 + saturate((place - edge) / texels_per_pixel.fast_min(ONE) + 0.5)
}

fn gradient_at(gradient: &Gradient, u: Lanes, v: Lanes) -> Quad {
    let (along, is_inside) = match gradient.ramp {
        Ramp::Linear => (u, u.simd_eq(u)),
        Ramp::Radial { focus, radius } => between_circles(u - focus.x, v - focus.y, -focus, radius),
    };
    let along = match gradient.spread {
        Spread::Pad => saturate(along),
        Spread::Repeat => fraction(along),
        Spread::Reflect => ONE - (fraction(along * 0.5) * 2.0 - 1.0).abs(),
    };
    let [a, b, c, d] = along.to_array();
    let least = a.min(b).min(c).min(d);
    let greatest = a.max(b).max(c).max(d);
    let stops = &gradient.stops[gradient.stops.partition_point(|stop| stop.0 < least).saturating_sub(1)..];
    let mut color = Quad::from(stops.first().map_or(Vec4::ZERO, |stop| stop.1));
    for [from, to] in stops.array_windows().take_while(|[from, _]| from.0 <= greatest) {
        let share = saturate((along - to.0) / (to.0 - from.0).max(1e-9) + 1.0);
        color = color + Quad::from(to.1 - from.1) * share;
    }
    let alpha = saturate(color.alpha) & is_inside;
    let color = Quad { rgb: color.rgb * alpha, alpha };
    if gradient.in_light { color.to_levels() } else { color }
}

/// How far a point is from a circle about the origin towards the unit circle about `centre`, and whether any circle on
/// that way passes through it.
fn between_circles(x: Lanes, y: Lanes, centre: Vec2, radius: f32) -> (Lanes, Lanes) {
    // The circle at t has its centre at t × centre, and the radius + t × growth. That gives a t² - 2 b t + c = 0.
    let growth = 1.0 - radius;
    let a = centre.length_squared() - growth * growth;
    let b = x * centre.x + y * centre.y + radius * growth;
    let c = x * x + y * y - radius * radius;
    let has_size = |t: Lanes| (t * growth + radius).simd_ge(ZERO);
    if a.abs() < 1e-6 {
        let only = c / (b * 2.0);
        return (only, has_size(only));
    }
    let root = (b * b - c * a).sqrt() * a.signum();
    let later = (b + root) / a;
    let earlier = (b - root) / a;
    (has_size(later).bitselect(later, earlier), has_size(later) | has_size(earlier))
}

impl Pixmap {
    /// Between the four pixels around each place. Unless it repeats, it is clear outside.
    fn at(&self, x: Lanes, y: Lanes, repeats: bool) -> Quad {
        let size = self.size.as_ivec2();
        let pixels = self.bytes.as_chunks::<4>().0;
        let pixel = |column: i32, row: i32| {
            let (column, row) =
                if repeats { (column.rem_euclid(size.x), row.rem_euclid(size.y)) } else { (column, row) };
            let is_inside = (0..size.x).contains(&column) && (0..size.y).contains(&row);
            if is_inside { Lanes::from_array(pixels[(row * size.x + column) as usize].map(f32::from)) } else { ZERO }
        };
        let [xs, ys] = [x, y].map(|place| (place - 0.5).to_array());
        let sample = |lane: usize| {
            let place = Vec2::new(xs[lane], ys[lane]).min(Vec2::splat(1e9)).max(Vec2::splat(-1e9));
            let corner = place.floor().as_ivec2();
            let share = place - place.floor();
            if share == Vec2::ZERO {
                return pixel(corner.x, corner.y);
            }
            let row = |row: i32| pixel(corner.x, row) * (1.0 - share.x) + pixel(corner.x + 1, row) * share.x;
            row(corner.y) * (1.0 - share.y) + row(corner.y + 1) * share.y
        };
        Quad::from_pixels([sample(0), sample(1), sample(2), sample(3)]) * splat(1.0 / 255.0)
    }
}
