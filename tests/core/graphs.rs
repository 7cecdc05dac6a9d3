//! Axes and what is plotted on them, against where the numbers belong.

use std::f64::consts::PI;

use crate::support::{Picture, assert_close, mistake, numbers, open, open_with, output};

const TABLE: &[u8] = b"day,count,error\n2024-01-01,10,2\n2024-01-03,40,5\n2024-01-11,20,0\n";

/// Only what is plotted shows, in a box of 800 by 600 about the middle.
fn plotted(axes: &str, lines: &str) -> Picture {
    let script =
        format!("size 1080 1080\nbackground none\nuse t.csv as t\naxes {axes} size 800 600 opacity 0 as g\n{lines}");
    Picture::of(&open_with(&script, &[("t.csv", TABLE)]), 0)
}

#[track_caller]
fn assert_at(picture: &Picture, x: f64, y: f64) {
    assert_close(picture.centroid().0, x, 0.1);
    assert_close(picture.centroid().1, y, 0.1);
}

#[test]
fn a_plotted_point_lies_within_a_tenth_of_a_pixel_of_its_value() {
    assert_at(&plotted("x 0 10 y -1 2", "scatter points 3.3 0.7"), -136.0, 40.0);
    assert_at(
        &plotted("x 1 1000 y 0.1 10 x-scale log y-scale log", "scatter points 10 2"),
        -400.0 / 3.0,
        300.0 * 2f64.log10(),
    );
    assert_at(&plotted("x 2024-01-02 2024-01-06 y 0 50", "scatter t columns day count"), -200.0, 180.0);
    assert_at(&plotted("x 10 0 y 0 1", "dot 2 0.5 in g"), 240.0, 0.0);
    assert_at(&plotted("x 0 10 y 0 10", "disc 9 at 1 9 in g"), -320.0, 240.0);
    assert_at(
        &plotted("x 0 10 y -1 1", "set now 2.5\nplot (sin x) until now dot width 0"),
        -200.0,
        300.0 * 2.5f64.sin(),
    );
}

#[test]
fn a_function_is_drawn_through_its_values_and_not_across_a_pole() {
    let wave = plotted("x 0 10 y -1.5 1.5", "plot (sin x) width 3");
    for x in [0.7, 1.57, 3.0, 6.1, 9.2] {
        let column = x * 80.0 - 400.0;
        let cover = |y: i32| f64::from(wave.at(column, f64::from(y) + 0.5)[3]);
        let middle =
            (-300..300).map(|y| cover(y) * (f64::from(y) + 0.5)).sum::<f64>() / (-300..300).map(cover).sum::<f64>();
        assert_close(middle, 200.0 * ((column.floor() + 400.5) / 80.0).sin(), 0.5);
    }
    for jumping in ["(/ 1 (- x 0.013))", "(* 3 (floor (+ x 0.5 0.487)))"] {
        assert_eq!(plotted("x -0.5 0.5 y -5 5", &format!("plot {jumping}")).at(10.4, 90.0)[3], 0, "{jumping}");
    }
    assert_close(plotted("x -4 4 y 0 2", "plot (sqrt x) ends butt").bounds()[0], 0.0, 3.0);
}

#[test]
fn an_area_is_the_integral_and_a_tangent_has_the_slope() {
    let unit = 800.0 / 4.0 * 600.0 / 2.0;
    let under = |options: &str| {
        plotted(
            "x 0 4 y 0 2",
            &format!("plot (sin x) width 0 as p\nplot 0.25 width 0 as q\narea p fill white {options}"),
        )
        .coverage()
            / unit
    };
    assert_close(under("from 0 to pi"), 2.0, 0.002);
    assert_close(under("from 1 to 2 against q"), 1f64.cos() - 2f64.cos() - 0.25, 0.002);
    // The slope of 0.5 x² at 1 is 1, which these axes stretch to 1.5.
    let [left, bottom, right, top] =
        plotted("x 0 4 y 0 2", "plot (* 0.5 x x) width 0 as p\ntangent p 1 width 2").bounds();
    assert_close((top - bottom) / (right - left), 1.5, 0.02);
}

#[test]
fn bars_and_error_bars_reach_their_values() {
    assert_eq!(
        plotted("y 0 50", "bars t columns day count").bounds()[1..].iter().step_by(2).collect::<Vec<_>>(),
        [&-300.0, &180.0]
    );
    assert_close(plotted("y 0 50", "bars t columns day count error stacked").bounds()[3], 240.0, 0.5);
    let [_, bottom, _, top] = plotted("x 2024-01-02 2024-01-06 y 0 50", "scatter t errors error").bounds();
    assert_close(bottom, 120.0, 2.0);
    assert_close(top, 240.0, 2.0);
}

#[test]
fn bars_grow_from_their_base() {
    for staggered in ["", "each part"] {
        let lines =
            format!("axes y 0 50 size 800 600 opacity 0\nbars values 40 50 as b\nappear b over 20 by grow {staggered}");
        let [_, bottom, _, top] = Picture::of(&open(&format!("size 1080 1080\nbackground none\n{lines}")), 4).bounds();
        assert_close(bottom, -300.0, 0.5);
        assert!(top < 180.0, "{top}");
    }
}

#[test]
fn axes_take_their_ranges_and_labels_from_the_plots() {
    let film = |axes: &str| {
        Picture::of(
            &open_with(
                &format!("size 480 270\nuse t.csv as t\naxes {axes}\nplot t columns day count"),
                &[("t.csv", TABLE)],
            ),
            0,
        )
    };
    assert!(film("") == film("x 2024-01-01 2024-01-11 y 10 40 y-label \"count\""));
    assert!(mistake("plot (sin x)").contains("add the line: axes"));
    assert!(mistake("axes y 0 10 y-scale log").contains("keep both ends above 0"));
}

#[test]
fn ticks_are_round_and_say_what_they_are() {
    let has_label = |axes: &str, label: &str, x: &str| {
        let drawn = |more: &str| {
            Picture::of(
                &open(&format!("size 1080 1080\nbackground none\naxes x {axes} y 0 1 size 800 600 as g\n{more}")),
                0,
            )
        };
        let cover = format!("text \"{label}\" at (+ -400 (* 800 {x})) -320.2 anchor top size 28 line-height 1.15");
        let [alone, covered] = [drawn(""), drawn(&cover)];
        // The same label in the same place puts no ink where there was none.
        alone.pixels().iter().zip(covered.pixels()).all(|(alone, covered)| alone[3] > 0 || covered[3] < 128)
    };
    assert!(has_label("0 1", "0.4", "0.4") && !has_label("0 1", "0.7", "0.4"));
    assert!(has_label("0 (* 2 pi) x-step (/ pi 2)", "3π/2", "0.75"));
    assert!(has_label("1 1000 x-scale log", "100", "2/3"));
    assert!(has_label("2001-01-01 2005-01-01", "2003", "730/1461"));
}

#[test]
fn a_formula_reads_a_curve_and_a_body() {
    assert_eq!(output("curve ramp 0 0 10 5\nprint (curve-at ramp 4)"), "2");
    // At its nearest, a body is a (1 − e) from the Sun, and its speed follows from vis-viva.
    let script = "body b elements 1e8 0.5 0 0 90 0 epoch 2000-01-01 radius 1\ntime 2000-01-01\nprint (distance b sun) (speed b sun) (ecliptic-x b sun) (ecliptic-y b sun 2000-01-01)";
    let found = numbers(&output(script));
    assert_close(found[0], 5e7, 1.0);
    assert_close(found[1], (1.327_124_4e11f64 * (2.0 / 5e7 - 1.0 / 1e8)).sqrt(), 1e-3);
    assert_close(found[2], 0.0, 10.0);
    assert_close(found[3], 5e7, 10.0);
}

#[test]
fn a_surface_has_the_outline_of_its_formula_and_a_field_its_direction() {
    // From far off and level, a hemisphere of radius 1 is half a disc.
    let dome = "size 540 540\nbackground none\ncamera 0 0 1000\nfov 0.2\nsurface (sqrt (max 0 (- 1 (* x x) (* y y)))) cells 200 lines 0";
    let unit = 270.0 / (1000.0 * 0.1f64.to_radians().tan());
    assert_close(Picture::of(&open(dome), 0).coverage() / (unit * unit), PI / 2.0, 0.02);
    let [left, bottom, right, top] = plotted("x -4 4 y -3 3", "vector-field 1 -2 count 1 width 2").bounds();
    assert_close((top - bottom) / (right - left), 2.0, 0.05);
}

#[test]
fn a_range_that_is_left_out_stays_still_while_a_value_grows() {
    let film = |range: &str| open(&format!("size 240 135\nkey v 0 1\nkey v 48 12\naxes {range}\nbars values 3 v 2"));
    assert!([0, 20, 48].iter().all(|frame| Picture::of(&film(""), *frame) == Picture::of(&film("y 0 12"), *frame)));
}

#[test]
fn labelled_bars_stand_side_by_side_and_an_area_comes_with_its_plot() {
    let area = |lines: &str| plotted("y 0 10", lines).coverage();
    let apart = area("bars values 2 2 label \"a\"\nbars values 6 6 label \"b\"");
    assert_close(apart / area("bars values 4 4"), 1.0, 0.01);
    assert_eq!(area("plot 5 as p\narea p\ntangent p 0\nappear p at 10"), 0.0);
}
