//! Shapes and trails, against their areas.

use std::f64::consts::PI;

use crate::support::{Picture, assert_close, open, render, root};

fn area(line: &str) -> f64 {
    render(&format!("size 1080 1080\nbackground none\n{line}")).coverage()
}

#[test]
fn each_shape_covers_its_area() {
    let golden = (3.0 - 5f64.sqrt()) / 2.0;
    let shapes = [
        ("rectangle 10 20 500 300 filled width 0", 150_000.0),
        ("rectangle 0 0 500 300 corner 50 filled width 0", 150_000.0 - (4.0 - PI) * 2500.0),
        ("ellipse 0 0 400 250 filled width 0", PI * 100_000.0),
        ("sector 0 0 400 30 120 filled width 0", PI * 40_000.0),
        ("sector 0 0 400 0 -270 filled width 0", PI * 120_000.0),
        ("regular-polygon 0 0 400 6 filled width 0", 1.5 * 3f64.sqrt() * 160_000.0),
        ("star 0 0 400 filled width 0", 5.0 * 160_000.0 * golden * (PI / 5.0).sin()),
        ("arc 0 0 400 0 90 width 20 ends butt", PI * 200.0 * 20.0),
        ("dot 0 0 100", PI * 10_000.0),
        ("angle-mark 1 0  0 0  1 1 radius 400 filled width 0", PI * 20_000.0),
        ("angle-mark 1 0  0 0  0 1 radius 400 filled width 0", 240.0 * 240.0),
        (
            "parametric (* 400 (expt (cos t) 3)) (* 400 (expt (sin t) 3)) to (* 2 pi) filled width 0",
            3.0 / 8.0 * PI * 160_000.0,
        ),
    ];
    for (line, expected) in shapes {
        assert_close(area(line) / expected, 1.0, 0.002);
    }
}

#[test]
fn angles_run_anticlockwise_from_the_right() {
    let bounds = render("size 1080 1080\nbackground none\nsector 100 50 400 0 90 filled width 0").bounds();
    assert_eq!(bounds, [100.0, 50.0, 500.0, 450.0]);
}

#[test]
fn a_brace_and_a_dimension_line_span_what_they_measure() {
    let [left, bottom, right, top] = render("size 1080 1080\nbackground none\nbrace -300 0 300 0 depth 40").bounds();
    [(left, -300.0), (bottom, -40.0), (right, 300.0), (top, 0.0)]
        .into_iter()
        .for_each(|(found, expected)| assert_close(found, expected, 2.5));
    let unlabelled = render("size 1080 1080\nbackground none\ndimension -300 0 300 0 offset 50");
    assert!(unlabelled == render("size 1080 1080\nbackground none\ndimension -300 0 300 0 offset 50 label \"600\""));
    assert_eq!(unlabelled.at(0.0, 50.0)[3], 255);
}

#[test]
fn a_trail_sweeps_the_area_of_its_sector_however_its_thing_is_moved() {
    for moving in
        ["dot (* 400 (cosd a)) (* 400 (sind a)) 0.01 as p", "push\nrotate a z\ntranslate 400 0 0\ndisc 0.01 as p\npop"]
    {
        let project = open(&format!(
            "size 1080 1080\nbackground none\nkey a 0 0\nkey a 40 120\ndot 0 0 0.01 as c\ntrail p from 10 swept c filled width 0\n{moving}"
        ));
        assert_close(Picture::of(&project, 10).coverage(), 0.0, 0.1);
        assert_close(Picture::of(&project, 40).coverage() / (PI * 40_000.0), 1.0, 0.001);
    }
}

#[test]
fn the_sectors_of_the_kepler_film_are_equal_and_each_an_eighth_of_its_orbit() {
    let script = std::fs::read_to_string(root().join("assets/films/kepler.fly")).unwrap();
    assert!(script.lines().count() <= 30 && !script.lines().any(|line| line.trim_start().starts_with('(')));
    let [slow, fast] = ["slow", "fast"].map(|name| {
        let is_hidden = |own: &&str| *own != name;
        let others = script.lines().filter_map(|line| line.rsplit_once(" as ")).map(|(_, own)| own).filter(is_hidden);
        let hiding: Vec<String> = others.map(|own| format!("set {own}.opacity 0")).collect();
        let alone =
            format!("{script}background none\nset {name}.width 0\nset {name}.fill white\n{}", hiding.join("\n"));
        Picture::of(&open(&alone), 300).coverage()
    });
    assert_close(slow / fast, 1.0, 0.005);
    assert_close(slow / (PI * 400.0 * 320.0 / 8.0), 1.0, 0.005);
}
