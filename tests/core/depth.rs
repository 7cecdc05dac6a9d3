//! In a layer with a camera, the nearer hides the farther, whatever they are and whatever order they are written in.

use std::f64::consts::PI;

use crate::support::{Picture, assert_close, folder, open, open_with, render};

const STAGE: &str = "size 216 216\ncamera 0 0 10\nshadows off\n";

fn placed(place: &str, lines: &str) -> String {
    format!("push\ntranslate {place}\n{lines}\npop\n")
}

/// The picture of some things, once it is seen to be the same with them written backwards.
fn in_either_order(stage: &str, things: &[String]) -> Picture {
    let forwards = render(&format!("{stage}{}", things.concat()));
    let backwards = render(&format!("{stage}{}", things.iter().rev().cloned().collect::<String>()));
    let gaps = forwards.0.rgba().iter().zip(backwards.0.rgba()).filter(|(a, b)| a.abs_diff(**b) > 8);
    assert!(gaps.count() < 30, "the order shows in {things:?}");
    forwards
}

fn is_mostly(pixel: [u8; 4], channel: usize) -> bool {
    (0..3).all(|other| other == channel || pixel[other] < pixel[channel] / 2)
}

#[test]
pub fn planets_solids_blobs_cards_and_lines_hide_each_other_in_any_order() {
    let kinds = ["planet", "sphere 1", "blob 0 0 0 1", "box 2 2 2", "disc 1", "line -3 0 0 3 0 0 width 60"];
    for near in kinds {
        for far in kinds {
            let things = [
                placed("0 0 2", &format!("color red\n{near}")),
                placed("0 0 -20", &format!("color blue\nscale 8\n{far}")),
            ];
            let picture = in_either_order(STAGE, &things);
            assert!(is_mostly(picture.at(0.0, 0.0), 0), "{near} before {far}: {:?}", picture.at(0.0, 0.0));
        }
    }
}

#[test]
pub fn a_solid_that_stands_half_inside_a_planet_shows_only_its_outer_half() {
    let rod = placed("0 0 0", "color red\nfinish unlit 1\nbox 6 0.4 0.4");
    let picture = in_either_order(STAGE, &[rod, placed("0 0 0", "color blue\nscale 2\nplanet ambient 1")]);
    let per_unit = 540.0 / (20f64.to_radians().tan() * 10.0);
    assert!(is_mostly(picture.at(1.7 * per_unit, 0.0), 2));
    assert!(is_mostly(picture.at(2.3 * per_unit, 0.0), 0));
}

#[test]
pub fn rings_dim_what_is_behind_them_by_their_optical_depth() {
    let rings = placed("0 0 0", "rotate 90 x\ncolor black\nrings 0 3 depth 0.7");
    let card = |z: i32| placed(&format!("0.5 0 {z}"), "color white\nfinish unlit 1\nbox 2 2 0.1");
    assert_close(in_either_order(STAGE, &[rings.clone(), card(-2)]).light_at(40.0, 0.0), (-0.7f64).exp(), 0.01);
    assert_close(in_either_order(STAGE, &[rings, card(2)]).light_at(40.0, 0.0), 1.0, 0.01);
}

#[test]
pub fn glass_before_a_planet_and_a_planet_before_glass_both_blend_once() {
    let glass = |z: i32| placed(&format!("0 0 {z}"), "color white\nopacity 0.25\ndisc 2\nopacity 1");
    let planet = placed("0 0 0", "color black\nplanet");
    let picture = in_either_order(STAGE, &[glass(3), planet, glass(-3)]);
    assert_close(picture.light_at(0.0, 0.0), 0.25, 0.01);
    assert_close(picture.light_at(185.0, 0.0), 1.0 - 0.75 * 0.75, 0.01);
}

#[test]
fn a_line_through_the_earth_is_hidden_inside_it_and_stars_stay_behind() {
    let stage = "size 216 216\ntime 2020-03-20\nview at earth side 0 0 distance 40000\n";
    let axis = placed("0 0 0", "color red\nline 0 -12000 0 0 12000 0 width 30");
    let picture = in_either_order(stage, &["space\n".into(), axis]);
    assert!(!is_mostly(picture.at(0.0, 0.0), 0) && !is_mostly(picture.at(0.0, 180.0), 0));
    assert!(is_mostly(picture.at(0.0, 320.0), 0) && is_mostly(picture.at(0.0, -320.0), 0));

    let wall = placed("0 0 0", "color black\nfinish unlit 1\nbox 50 50 1");
    assert_eq!(in_either_order(STAGE, &[wall, "color white\nstars brightness 50\n".into()]).light(), 0.0);
}

#[test]
fn a_dumped_frame_keeps_its_depth_order() {
    let project = open(&format!("{STAGE}color red\nsphere 1\ntranslate 0 0 -20\nscale 8\ncolor blue\nplanet"));
    assert!(Picture::of(&open(&project.frame(0).unwrap().dump().unwrap()), 0) == Picture::of(&project, 0));
}

#[test]
fn a_blob_under_an_uneven_scale_is_an_ellipsoid() {
    for blobbiness in [0.0, 0.5] {
        let flat = format!("size 216 216\nbackground none\nblobbiness {blobbiness}\n");
        let picture = render(&format!("{flat}rotate 30 z\nscale 4 1 2\nblob 0 0 0 100"));
        assert_close(picture.coverage() * 25.0 / (PI * 400.0 * 100.0), 1.0, 0.02);
        assert_eq!((picture.at(320.0, 185.0)[3], picture.at(-65.0, 113.0)[3]), (255, 0));

        // Each of a row keeps its own shape.
        let row = render(&format!("{flat}blob 0 300 0 100\nscale 3 1 1\nblob 0 -300 0 100"));
        assert_close(row.coverage() * 25.0 / (PI * 4.0 * 100.0 * 100.0), 1.0, 0.02);
    }
}

#[test]
fn the_neck_between_two_blobs_casts_a_shadow() {
    // Their own spheres are 20 apart. At a blobbiness of 1, the neck's radius is 100 √(1 + ln 2 − 1.21), or 69.5.
    let wall = "push\ntranslate 0 0 -300\nbox 1080 1080 2\npop\n";
    let picture =
        render(&format!("size 216 216\nlight sun 0 1 1\n{wall}blobbiness 1\nblob -110 0 0 100\nblob 110 0 0 100"));
    let lit = picture.light_at(450.0, -300.0);
    let edge = 69.5 * 2f64.sqrt();
    assert!(picture.light_at(0.0, -300.0 - 0.8 * edge) < 0.1 * lit);
    assert!(picture.light_at(0.0, -300.0 - 1.2 * edge) > 0.9 * lit);
}

#[test]
fn coplanar_faces_of_a_compiled_script_keep_their_order() {
    let tiles =
        |color: &str| format!("color {color}\nrepeat i -8 8\npolygon i -1 0 (+ i 1) -1 0 (+ i 1) 1 0 i 1 0\nend\n");
    let square = "color lime\npolygon -1 -1 0 1 -1 0 1 1 0 -1 1 0\n";
    for (faces, top) in
        [(tiles("red") + &tiles("blue"), 2), (tiles("red") + square, 1), (square.to_owned() + &tiles("red"), 0)]
    {
        let model = flyby::Compiled::of(folder(&[("a.fly", faces.as_bytes())]), "a.fly").unwrap().bytes;
        let project = open_with("size 108 108\ncamera 3 2 9\nuse a.flym as a\ndraw a", &[("a.flym", &model)]);
        assert!(is_mostly(Picture::of(&project, 0).at(20.0, 20.0), top), "{faces}");
    }
}
