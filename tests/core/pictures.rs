//! What the renderers draw, against what mathematics says they should.

use std::f64::consts::PI;

use crate::support::{Picture, assert_close, open, open_with, png, render};

fn spread(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().fold(0.0, f64::max) / values.fold(f64::INFINITY, f64::min) - 1.0
}

#[test]
fn a_sphere_covers_the_area_of_its_silhouette() {
    for (distance, fov) in [(5.0f64, 40.0f64), (100.0, 40.0), (1e9, 2e-7)] {
        let picture = render(&format!("size 640 480\nbackground none\ncamera 0 0 {distance}\nfov {fov}\nplanet"));
        let radius = 240.0 / (fov / 2.0).to_radians().tan() / (distance * distance - 1.0).sqrt();
        assert_close(picture.coverage() / (PI * radius * radius), 1.0, 0.002);
    }
}

#[test]
fn a_flattened_planet_covers_an_ellipse() {
    let picture = render("size 1080 1080\nbackground none\nrotate 25 z\nscale 400 250 400\nplanet");
    assert_close(picture.coverage() / (PI * 400.0 * 250.0), 1.0, 0.001);
}

#[test]
fn a_planet_follows_lamberts_law() {
    let picture = render("size 1080 1080\nlight sun 1 0 0\nscale 400\nplanet");
    for x in [50.0, 200.0, 350.0] {
        assert_close(picture.light_at(x, 0.0), x / 400.0, 0.01);
    }
    assert_eq!(picture.light_at(-50.0, 0.0), 0.0);
}

/// A planet in even light, so that only its map shows.
fn globe(map: &[u8], pose: &str) -> Picture {
    let script = format!("size 540 540\nuse map.png as map\ntexture map\nlight sun 0 0 1 intensity 0\n{pose}\n");
    Picture::of(&open_with(&(script + "planet ambient 1"), &[("map.png", map)]), 0)
}

#[test]
fn a_fine_checkerboard_is_an_even_grey_across_the_seam_and_at_the_pole() {
    let map = png(2048, 1024, |x, y| [if (x + y) % 2 == 0 { 255 } else { 0 }; 3]);
    for pose in ["rotate 180 y", "rotate 90 x"] {
        let picture = globe(&map, &format!("{pose}\nscale 200"));
        for (x, y) in (-60..60).flat_map(|x| (-60..60).map(move |y| (f64::from(x) * 2.0, f64::from(y) * 2.0))) {
            assert_close(picture.light_at(x, y), 0.5, 0.02);
        }
    }
}

#[test]
fn a_map_has_north_up_and_east_to_the_right() {
    let map = png(64, 32, |x, y| [if x < 32 { 0 } else { 255 }, if y < 16 { 255 } else { 0 }, 0]);
    let picture = globe(&map, "scale 400");
    assert_eq!([picture.at(150.0, 150.0), picture.at(-150.0, -150.0)], [[255, 255, 0, 255], [0, 0, 0, 255]]);
}

#[test]
fn stars_do_not_twinkle_as_they_drift_across_pixels() {
    // Sirius, alone in a narrow field, slides by a tenth of a pixel a frame.
    let ra = 101.2872f64.to_radians();
    let dec = (-16.7161f64).to_radians();
    let x = dec.cos() * ra.sin();
    let y = dec.sin();
    let z = dec.cos() * ra.cos();
    for brightness in [1.0, 0.03] {
        let project = open(&format!(
            "size 270 270\nshot drift 12\ncamera 0 0 0 at {x} {y} {z}\nfov 0.27\n\
             rotate (* frame 0.0001) y\nstars brightness {brightness}"
        ));
        let light: Vec<f64> = (0..12).map(|frame| Picture::of(&project, frame).light()).collect();
        assert!(light[0] > 0.1 && spread(light.iter().copied()) < 0.02, "{light:?}");
    }
}

#[test]
fn rings_thinner_than_a_pixel_keep_their_area_as_they_move() {
    let project = open(
        "size 540 540\nbackground none\nshot drift 8\ntranslate 0 (* frame 0.25) 0\nrotate 0.05 x\n\
         rings 200 500 depth 50",
    );
    let area = PI * (250.0f64.powi(2) - 100.0f64.powi(2)) * 0.05f64.to_radians().sin();
    for frame in 0..8 {
        assert_close(Picture::of(&project, frame).coverage() / area, 1.0, 0.03);
    }
}

#[test]
fn a_clear_background_leaves_no_rim_round_a_disc() {
    let picture = render("size 200 200\nbackground none\ncolor red\ndisc 400");
    let decoded = image::load_from_memory(&picture.0.to_png()).unwrap().into_rgba8();
    let seen: Vec<_> = decoded.pixels().filter(|pixel| pixel[3] > 0).collect();
    assert!(seen.iter().filter(|pixel| pixel[3] < 255).count() > 200, "the edge is smooth");
    assert!(seen.iter().all(|pixel| pixel[0] >= 254 && pixel[1] <= 1 && pixel[2] <= 1));
}

#[test]
fn flat_things_blend_in_srgb() {
    assert_eq!(render("size 8 8\nopacity 0.5\ndisc 900").at(0.0, 0.0), [128, 128, 128, 255]);
    assert_eq!(render("size 8 8\nbackground white\ncolor black\nopacity 0.5\ndisc 900").at(0.0, 0.0)[0], 128);
}

#[test]
fn the_halo_of_a_bloom_blends_as_light() {
    // A blur keeps the sum of light, so a bloom adds its share of that.
    let light = |rest: &str| render(&format!("size 216 216\nlayer\ncolor gray\ndisc 20\n{rest}")).light();
    assert_close(light("bloom 100 amount 0.5") / light("bloom 100 amount 0.001"), 1.5, 0.1);
}

#[test]
fn a_layer_fades_as_a_whole() {
    let picture = render("size 108 108\nlayer opacity 0.5\ncolor red\ndisc 400\ncolor lime\ndisc 200");
    assert_eq!([picture.at(0.0, 0.0), picture.at(300.0, 0.0)], [[0, 128, 0, 255], [128, 0, 0, 255]]);
}

#[test]
fn text_is_centred_on_its_point_and_scales_with_the_frame() {
    let at = |size: &str| render(&format!("size {size}\nbackground none\ntext \"HOH\" at 200 -100 size 200"));
    let large = at("1920 1080");
    let small = at("960 540");
    assert_close(large.centroid().0, 200.0, 1.0);
    assert_close(large.centroid().1, -100.0, 1.5);
    assert_close(large.coverage() / small.coverage(), 4.0, 0.02);
}

#[test]
fn an_image_in_a_flat_layer_keeps_its_pixels() {
    let color = |x: u32, y: u32| [x as u8 * 30, y as u8 * 60, 200];
    let project = open_with("size 16 1080\nuse a.png as a\ndraw a", &[("a.png", &png(8, 4, color))]);
    let picture = Picture::of(&project, 0);
    for (x, y) in (0..8).flat_map(|x| (0..4).map(move |y| (x, y))) {
        let found = picture.at(f64::from(x) - 3.5, 1.5 - f64::from(y));
        assert!(found.iter().zip(color(x, y)).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} at {x} {y}");
    }
}
