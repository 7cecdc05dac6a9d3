//! The shadows that a planet and its rings cast on each other, placed by geometry.

use crate::support::{Picture, assert_close, open, render};

/// A planet of radius 60,000 in opaque rings, at 300 km to a unit, turned by `tip` degrees towards the viewer. The
/// sun stands `north` degrees above the rings, over the meridian that faces the viewer.
fn ringed_planet(north: f64, tip: f64, extra: &str) -> Picture {
    let (up, ahead) = (north - tip).to_radians().sin_cos();
    render(&format!(
        "size 1080 1080\n{extra}\nlight sun 0 {up} {ahead}\nrotate {tip} x\nscale (/ 1 300)\n\
         push\nscale 60000\nplanet\npop\nrings 74500 137000 depth 50"
    ))
}

fn at_latitude(picture: &Picture, degrees: f64) -> f64 {
    picture.light_at(0.0, 200.0 * degrees.to_radians().sin())
}

#[test]
pub fn the_planets_shadow_on_the_rings_ends_where_geometry_says() {
    // A sun 30 degrees up throws it out to twice the planet's radius.
    let from_above = ringed_planet(30.0, 90.0, "");
    let at_radius = |km: f64| from_above.light_at(0.0, km / 300.0);
    assert_eq!((at_radius(100_000.0), at_radius(119_000.0)), (0.0, 0.0));
    assert!(at_radius(121_000.0) > 0.05 && at_radius(130_000.0) > 0.05);
}

#[test]
fn the_rings_shadow_the_winter_hemisphere() {
    let picture = ringed_planet(30.0, 0.0, "");
    assert_eq!(at_latitude(&picture, -30.0), 0.0);
    assert_close(at_latitude(&picture, -5.0), 35f64.to_radians().cos(), 0.01);
    assert_close(at_latitude(&picture, 30.0), 1.0, 0.01);
    assert_close(at_latitude(&ringed_planet(30.0, 0.0, "shadows off"), -30.0), 0.5, 0.01);
}

#[test]
pub fn a_sun_15_degrees_north_throws_a_shadow_from_3_7_to_21_2_south() {
    let picture = ringed_planet(15.0, 0.0, "");
    let tenths = (10..400).map(|tenths| f64::from(tenths) / 10.0);
    let dark: Vec<f64> = tenths.filter(|&south| at_latitude(&picture, -south) < 0.4).collect();
    assert_close(dark[0], 3.7, 0.3);
    assert_close(dark[dark.len() - 1], 21.2, 0.3);
}

#[test]
fn a_dense_ring_is_far_darker_from_its_unlit_side() {
    let ansa = |tip: f64| ringed_planet(30.0, tip, "").light_at(350.0, 0.0);
    assert!(ansa(20.0) > 0.2 && ansa(-20.0) < ansa(20.0) / 20.0, "{} and {}", ansa(20.0), ansa(-20.0));
}

#[test]
fn a_ring_passes_the_light_that_its_slanted_depth_allows() {
    for (tip, depth) in [(90.0f64, 0.5f64), (30.0, 0.5), (10.0, 0.1)] {
        let picture = render(&format!("size 540 540\nbackground none\nrotate {tip} x\nrings 100 500 depth {depth}"));
        let expected = 1.0 - (-depth / tip.to_radians().sin()).exp();
        assert_close(f64::from(picture.at(300.0, 0.0)[3]) / 255.0, expected, 0.004);
    }
}

#[test]
fn a_thin_backlit_band_does_not_break_into_dashes() {
    // Seen nearly edge-on from the unlit side, the far arc of the rings slides down by an eighth of a pixel a frame.
    let project =
        open("size 540 540\nshot a 8\nlight sun 0 -0.15 1\ntranslate 0 (* frame 0.25) 0\nrotate 2 x\nrings 250 500");
    let column =
        |frame| (0..20).map(|row| Picture::of(&project, frame).light_at(0.0, f64::from(row) * 2.0 + 1.0)).sum::<f64>();
    let light: Vec<f64> = (0..8).map(column).collect();
    assert!(light.iter().all(|value| (value / light[0] - 1.0).abs() < 0.15), "{light:?}");
}
