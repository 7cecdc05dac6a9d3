//! Lights, shadows and the lens, against geometry.

use std::f64::consts::PI;

use crate::support::{Picture, assert_close, open_with, png, render};

/// A matt wall at z = 0 that fills the picture. One unit is one pixel.
const WALL: &str = "size 600 1080\nfinish shine 0\ncard 2000 2000 lit\n";

fn on_wall(script: &str) -> Picture {
    render(&format!("{WALL}{script}"))
}

#[test]
fn eight_coloured_lights_add_up_by_lamberts_law() {
    let picture =
        on_wall(&"light sun 3 0 4 color lime intensity 0.1\nlight sun 0 0 1 color red intensity 0.25\n".repeat(4));
    assert_close(picture.light_at(0.0, 0.0), 4.0 * 0.1 * 0.8, 0.004);
    assert_eq!([picture.at(0.0, 0.0)[0], picture.at(0.0, 0.0)[2]], [255, 0]);
}

#[test]
fn a_point_light_falls_off_with_angle_and_reach_and_a_spot_keeps_to_its_cone() {
    assert_close(on_wall("light point 0 0 300").light_at(0.0, 400.0), 0.6, 0.006);
    assert_close(on_wall("light point 0 0 300 reach 500").light_at(0.0, 400.0), 0.3, 0.004);
    let spot = on_wall("light spot 0 0 300 angle 90 edge 0.01");
    assert_close(spot.light_at(0.0, 290.0), 300.0 / 290f64.hypot(300.0), 0.006);
    assert_close(spot.light_at(0.0, 302.0), 0.0, 0.0);
}

#[test]
fn a_highlight_lies_halfway_between_the_light_and_the_eye() {
    let picture = render("size 600 1080\nlight sun 1 0 1\ncolor black\nfinish rough 0.3\nsphere 250");
    let brightest =
        (0..250).max_by_key(|&x| (-9..9).map(|by| u32::from(picture.at((x + by).into(), 0.0)[1])).sum::<u32>());
    assert_close(brightest.unwrap().into(), 250.0 * (PI / 8.0).sin(), 2.0);
}

/// The area and the mean height of the shadow that falls on the lower half of the wall.
fn shadow(light: &str, caster: &str) -> (f64, f64) {
    let lit = on_wall(&format!("{light}\nshadows off\n{caster}"));
    let shaded = on_wall(&format!("{light}\n{caster}"));
    let places = (-300..300).flat_map(|x| (-540..0).map(move |y| (f64::from(x) + 0.5, f64::from(y) + 0.5)));
    let darkness: Vec<_> = places.map(|(x, y)| (1.0 - shaded.light_at(x, y) / lit.light_at(x, y), y)).collect();
    let area: f64 = darkness.iter().map(|entry| entry.0).sum();
    (area, darkness.iter().map(|(dark, y)| dark * y).sum::<f64>() / area)
}

#[test]
pub fn a_shadow_has_the_place_and_the_area_that_its_light_gives_it() {
    for (light, caster, area, height) in [
        ("light sun 0 1 1", "translate 0 200 450\nsphere 80", PI * 80.0 * 80.0 * 2f64.sqrt(), -250.0),
        ("light sun 0 1 1", "translate 0 200 450\nrotate 20 z\ncard 150 90", 150.0 * 90.0, -250.0),
        ("light sun 0 1 1", "translate 0 200 450\nopacity 0.5\ncard 150 90", 150.0 * 90.0 / 2.0, -250.0),
        ("light point 0 450 800", "translate 0 100 400\ncard 100 60", 200.0 * 120.0, -250.0),
        // A wider light spreads the same darkness. With samples, a white card would light the wall.
        ("light sun 0 1 1 size 6\nsamples 8", "translate 0 200 450\ncard 150 90 color black", 150.0 * 90.0, -250.0),
    ] {
        let found = shadow(light, caster);
        assert_close(found.0 / area, 1.0, 0.01);
        assert_close(found.1, height, 1.0);
    }
}

#[test]
pub fn the_edge_of_a_shadow_is_anti_aliased() {
    let picture = on_wall("light sun 0 1 1\ntranslate 0 500 500\nrotate 0.3 z\ncard 900 300");
    let mut levels: Vec<u8> = (-290..290).map(|x| picture.at(x.into(), -150.0)[1]).collect();
    levels.sort_unstable();
    levels.dedup();
    assert_eq!(levels.len(), 9);
}

#[test]
fn a_penumbra_follows_the_share_of_the_lights_disc_that_is_hidden() {
    // The light is 200 wide, and the edge is halfway to it, so the penumbra is 200 wide too.
    let script = "size 120 216\nfinish shine 0\ncard 2000 2000 lit\nlight point 0 0 4000 size 200\nsamples 128\n\
                  translate -500 0 2000\ncard 1000 4000 color black";
    let picture = render(script);
    for x in [12.5, 47.5, 72.5, 102.5f64] {
        let cut = (x / 100.0).min(1.0);
        let hidden = (cut.acos() - cut * (1.0 - cut * cut).sqrt()) / PI;
        assert_close(picture.light_at(x, 0.0), 1.0 - hidden, 0.02);
    }
}

/// The variance of what is covered, across the picture, in pixels squared.
fn spread(picture: &Picture) -> f64 {
    let width = picture.0.size().0 as usize;
    let moment = |power: i32| {
        let weighted = picture
            .pixels()
            .iter()
            .enumerate()
            .map(|(at, pixel)| ((at % width) as f64).powi(power) * f64::from(pixel[3]));
        weighted.sum::<f64>() / 255.0 / picture.coverage()
    };
    moment(2) - moment(1).powi(2)
}

#[test]
fn the_lens_blurs_by_its_circle_of_confusion_and_not_at_the_focus() {
    let view = |lens: &str| render(&format!("size 100 100\nbackground none\ncamera 0 0 5\nfov 90\n{lens}\ncard 2 2"));
    let sharp = spread(&view(""));
    assert_close(spread(&view("aperture 2")), sharp, 0.2);
    // A disc of radius r adds r squared over 4.
    let radius = 50.0 * (1.0 / 2.5 - 1.0 / 5.0);
    assert_close(spread(&view("aperture 2 focus 2.5\nsamples 128")) - sharp, radius * radius / 4.0, 0.6);
}

#[test]
fn the_shutter_smears_along_the_way_that_is_gone_while_it_is_open() {
    let moving = |shutter: f64| {
        render(&format!("size 300 1080\nbackground none\nshutter {shutter}\ntranslate (* 120 frame) 0 0\ncard 40 40"))
    };
    let sharp = moving(0.0);
    let blurred = moving(0.5);
    assert_close(blurred.coverage(), 1600.0, 5.0);
    assert_close(blurred.centroid().0, 30.0, 0.1);
    assert_close(spread(&blurred) - spread(&sharp), 60.0 * 60.0 / 12.0, 3.0);
}

#[test]
fn a_bump_tilts_the_surface_by_its_slope() {
    let ramp = png(256, 256, |x, _| [x as u8; 3]);
    let lit_from = |light: &str| {
        let script = format!(
            "size 64 64\nuse ramp.png as ramp\nfinish shine 0\nbump ramp depth 0.75\nlight sun {light}\ncard 900 900 lit"
        );
        Picture::of(&open_with(&script, &[("ramp.png", &ramp)]), 0).light_at(0.0, 0.0)
    };
    // It rises to the right by 3 in 4, so it faces left.
    assert_close(lit_from("-3 0 4"), 1.0, 0.01);
    assert_close(lit_from("0 0 1"), 0.8, 0.01);
}
