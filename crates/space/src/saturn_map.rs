//! Saturn's clouds: cream and tan bands, brightest at the equator and greyer towards the poles.
//!
//! One table gives the colour at each latitude. Eddies then nudge the latitude at which each texel reads it.

use std::f32::consts::{PI, TAU};

use flyby_picture::Texels;
use flyby_picture::noise::{along, octaves, solid};
use glam::Vec3;

use super::surfaces::{hex, paint, step};

const HEIGHT: usize = 1024;
const TABLE_STEPS: usize = 8192;

/// The colour at some latitudes, from the equator to a pole: of the north, then of the south.
const BANDS: [(f32, u32, u32); 20] = [
    (0.0, 0xe9d6a8, 0xe9d6a8),
    (3.0, 0xf3e3b8, 0xf1e0b4),
    (10.0, 0xf0dcab, 0xeedaa9),
    (14.0, 0xe3c794, 0xe2c897),
    (17.0, 0xcfaf80, 0xd3b587),
    (21.0, 0xd9bb8b, 0xcbad82),
    (25.0, 0xcaa97d, 0xd6bc90),
    (29.0, 0xdcc396, 0xdcc69a),
    (34.0, 0xe0cb9f, 0xd1ba90),
    (37.0, 0xc8b088, 0xc4ad87),
    (41.0, 0xd8c59c, 0xd2bf98),
    (45.0, 0xc1ad89, 0xcab994),
    (49.0, 0xcdbd98, 0xbcab89),
    (55.0, 0xb8aa8a, 0xbfb291),
    (60.0, 0xbdb496, 0xb0a588),
    (65.0, 0xa5a189, 0xaba48c),
    (71.0, 0xa9a791, 0x9d9a86),
    (75.0, 0x8c9186, 0x979583),
    (82.0, 0x858f8b, 0x8b8c80),
    (90.0, 0x6c7878, 0x74776f),
];

/// Small pale ovals: latitude, longitude and half-height in degrees, and how much they brighten or darken.
const STORMS: [(f32, f32, f32, f32); 6] = [
    (36.5, 20.0, 1.1, -0.16),
    (38.5, -95.0, 0.6, 0.2),
    (38.0, 130.0, 0.5, 0.22),
    (56.0, -40.0, 0.8, 0.14),
    (-35.5, 70.0, 0.7, 0.18),
    (-49.0, -140.0, 1.0, -0.14),
];

fn band_color(latitude: f32) -> Vec3 {
    let next = BANDS.partition_point(|band| band.0 <= latitude.abs()).min(BANDS.len() - 1);
    let [(from, near), (to, far)] = [BANDS[next - 1], BANDS[next]]
        .map(|(degrees, north, south)| (degrees, hex(if latitude >= 0.0 { north } else { south })));
    let fine = |seed: u32| octaves(5, 0.72, |frequency, octave| along(latitude * 0.55 * frequency, seed + octave));
    // The equator lies under a high haze, which hides its detail.
    let contrast = 0.4 + 0.6 * step(8.0, 20.0, latitude.abs());
    let streak = Vec3::splat(0.05 * fine(1)) + Vec3::new(0.012, 0.0, -0.03) * fine(11);
    let haze = hex(0xe0c99c).lerp(hex(0xa39f8a), step(35.0, 85.0, latitude.abs()));
    near.lerp(far, step(from, to, latitude.abs())).lerp(haze, 0.35) * (1.0 + streak * contrast)
}

pub(crate) fn generate() -> Texels {
    // By the sine of latitude, which is what a point on the sphere gives for nothing.
    let entry = |index: usize| {
        let latitude = libm::asinf(index as f32 / TABLE_STEPS as f32 * 2.0 - 1.0).to_degrees();
        (band_color(latitude), 0.25 + 0.75 * step(-0.3, 0.7, along(latitude * 0.22, 5)))
    };
    let table: Vec<(Vec3, f32)> = (0..=TABLE_STEPS).map(entry).collect();
    let read = |north: f32| table[(((north + 1.0) / 2.0 * TABLE_STEPS as f32) as usize).min(TABLE_STEPS)];
    let storms = STORMS.map(|(latitude, longitude, size, strength)| {
        let (north, circle) = libm::sincosf(latitude.to_radians());
        let (east, ahead) = libm::sincosf(longitude.to_radians());
        (Vec3::new(ahead * circle, east * circle, north), size.to_radians(), strength)
    });

    paint(HEIGHT, |point| {
        let circle = (1.0 - point.z * point.z).sqrt();
        // Winds stretch every eddy along its parallel.
        let stretched = point * Vec3::new(9.0, 9.0, 42.0);
        let eddy = solid(stretched, 21) + 0.55 * solid(stretched * 2.9, 22);
        let mut nudge = eddy * 0.0075 * read(point.z).1;
        if point.z > 0.93 {
            // The jet round the north pole runs in a hexagon.
            let corner = libm::atan2f(point.y, point.x).rem_euclid(TAU / 6.0) - PI / 6.0;
            nudge += (0.95 - libm::cosf(corner)) * circle * step(0.93, 0.96, point.z) * 0.8;
        }
        let mut color = read(point.z + nudge * circle).0 * (1.0 + 0.008 * eddy);
        for (centre, size, strength) in storms.iter().filter(|storm| (storm.0.z - point.z).abs() < 0.03) {
            color *= 1.0 + strength * step(1.3, 0.3, ((point - centre) * Vec3::new(0.55, 0.55, 1.2)).length() / size);
        }
        color
    })
}
