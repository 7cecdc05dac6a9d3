//! A fill stays with its region through edits; and pulling, cutting and joining do what a hand means.

use std::f64::consts::TAU;

use flyby::Project;
use glam::DVec2;
use proptest::prelude::*;

use crate::drawing_edits::{run, strokes};
use crate::drawings::{Strokes, away, length};
use crate::support::{Picture, assert_close, open, seeded};

const RED: [u8; 4] = [255, 0, 0, 255];

fn film(lines: &str) -> Project {
    open(&format!("size 540 540\nbackground none\ncel c\n{lines}\nend\ndraw c\n"))
}

fn edit(project: &mut Project, lines: &str) {
    run(project, &format!("into c\n{lines}\nend"));
}

/// A pen's outline of a blob 440 wide, through so many points.
fn blob(seed: u64, count: u32) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let point = |step: u32| {
        let place = DVec2::from_angle(TAU * f64::from(step) / f64::from(count)) * (1.0 + 0.04 * random.f64());
        format!(" {:.1} {:.1}", place.x * 220.0, place.y * 150.0)
    };
    format!("stroke{} closed smooth width 8", (0..count).map(point).collect::<String>())
}

fn winding(outline: &[DVec2], point: DVec2) -> i32 {
    (outline.windows(2).map(|ends| (ends[0] - point).angle_to(ends[1] - point)).sum::<f64>() / TAU).round() as i32
}

/// The places of a grid that are well inside an outline and not red, or well outside and painted.
fn misfilled(project: &mut Project) -> Vec<DVec2> {
    let outline = strokes(project, "c");
    let picture = Picture::of(project, 0);
    let grid = (-33..=33).flat_map(|x| (-33..=33).map(move |y| DVec2::new(x.into(), y.into()) * 16.0));
    let is_wrong = |point: &DVec2| {
        let seen = picture.at(point.x, point.y);
        away(*point, &outline) > 10.0 && if winding(&outline[0], *point) != 0 { seen != RED } else { seen[3] > 0 }
    };
    grid.filter(is_wrong).collect()
}

fn crosses_itself(line: &[DVec2]) -> bool {
    let parts =
        |a: &[DVec2], b: &[DVec2]| (a[1] - a[0]).perp_dot(b[0] - a[0]) * (a[1] - a[0]).perp_dot(b[1] - a[0]) < 0.0;
    line.windows(2).any(|a| line.windows(2).any(|b| parts(a, b) && parts(b, a)))
}

#[test]
fn the_top_of_a_blob_pulls_out_into_a_filled_spike() {
    for count in [8, 16, 24, 60] {
        let mut project = film(&format!("{}\nbucket 0 0 red", blob(1, count)));
        edit(&mut project, "pull-point 0 150 0 400 within 30");
        let outline = strokes(&mut project, "c");
        assert!(away(DVec2::new(0.0, 400.0), &outline) < 0.1 && !crosses_itself(&outline[0]), "{count}");
        assert_eq!(misfilled(&mut project), [], "{count}");
    }
}

#[test]
fn both_halves_stay_filled_when_dents_meet() {
    let mut project = film(&format!("{}\nbucket 100 0 red", blob(2, 20)));
    edit(&mut project, "push-with circle 60  0 260  0 58");
    edit(&mut project, "push-with circle 60  0 -260  0 -58");
    let picture = Picture::of(&project, 0);
    assert_eq!([picture.at(-140.0, 0.0), picture.at(140.0, 0.0), picture.at(0.0, 60.0)], [RED, RED, [0; 4]]);
    assert!(project.warnings().is_empty());
}

proptest! {
    #![proptest_config(seeded(40))]
    #[test]
    fn a_filled_region_stays_filled_under_pull_and_push(
        seed: u64, count in 8..40u32, moves in prop::collection::vec((0..3, 0.0..TAU, 0.2..1.9f64, -0.4..0.4f64, 30.0..80.0f64), 1..4),
    ) {
        let mut project = film(&format!("{}\nbucket 0 0 red", blob(seed, count)));
        for (tool, angle, depth, swerve, size) in moves {
            let place = |angle: f64, share: f64| DVec2::from_angle(angle) * DVec2::new(220.0, 150.0) * share;
            let [from, to, outside] = [place(angle, 1.0), place(angle + swerve, depth), place(angle, 2.2)].map(|point| format!("{:.1} {:.1}", point.x, point.y));
            let line = match tool {
                0 => format!("pull-point {from} {to}"),
                1 => format!("pull-point {from} {to} reach {}", 4.0 * size),
                _ => format!("push-with circle {size} {outside} {to}"),
            };
            edit(&mut project, &line);
            prop_assert_eq!(misfilled(&mut project), [], "{}", line);
        }
    }
}

#[test]
fn a_line_across_a_fill_leaves_both_sides_filled_and_each_can_be_recoloured() {
    let mut project = film("circle 0 0 200\nbucket 100 0 red");
    edit(&mut project, "stroke 0 -250 0 250");
    let sides = |project: &Project| [-100.0, 100.0].map(|x| Picture::of(project, 0).at(x, 0.0));
    assert_eq!(sides(&project), [RED; 2]);
    edit(&mut project, "bucket 90 10 blue");
    assert_eq!(sides(&project), [RED, [0, 0, 255, 255]]);
    assert_eq!(project.script("film.fly").unwrap().matches("bucket").count(), 2);
}

#[test]
fn a_fill_goes_with_its_shape_and_leaves_what_that_lay_over() {
    let mut project =
        film("stroke -300 -100 0 -100 0 100 -300 100 closed\nbucket -200 0 blue\ncircle 200 0 80\nbucket 200 0 red");
    edit(&mut project, "move-strokes 2 by -200 0");
    let seen = |project: &Project| [-200.0, -40.0, 40.0, 200.0].map(|x| Picture::of(project, 0).at(x, 0.0));
    assert_eq!(seen(&project), [[0, 0, 255, 255], RED, RED, [0; 4]]);
    edit(&mut project, "move-strokes 2 by 200 0");
    assert_eq!(seen(&project), [[0, 0, 255, 255], [0, 0, 255, 255], [0; 4], RED]);
}

#[test]
fn a_bucket_recolours_a_filled_shape_or_the_part_that_lines_mark_off() {
    let mut project = film("circle 0 0 200 fill blue");
    edit(&mut project, "bucket 0 0 red");
    edit(&mut project, "style-strokes 1 color lime width 9");
    assert_eq!((Picture::of(&project, 0).at(0.0, 0.0), strokes(&mut project, "c").len()), (RED, 1));
    edit(&mut project, "stroke 50 -250 50 250");
    edit(&mut project, "bucket 120 0 blue");
    assert_eq!([0.0, 120.0].map(|x| Picture::of(&project, 0).at(x, 0.0)), [RED, [0, 0, 255, 255]]);
}

#[test]
fn a_pull_bends_the_middle_of_a_line_takes_ends_along_and_misses_in_the_open() {
    let mut project = film("stroke -200 0 200 0\nstroke 100 1 100 -150");
    let script = project.script("film.fly").unwrap();
    edit(&mut project, "pull-point 0 300 50 350 within 12");
    assert_eq!(project.script("film.fly").unwrap(), script);
    edit(&mut project, "pull-point 0 4 0 100 within 12");
    let points = |all: &[[f64; 2]]| all.iter().map(|point| DVec2::from(*point)).collect::<Vec<_>>();
    let bent: Strokes =
        vec![points(&[[-200.0, 0.0], [0.0, 100.0], [200.0, 0.0]]), points(&[[100.0, 51.0], [100.0, -150.0]])];
    assert_eq!(strokes(&mut project, "c"), bent);
}

#[test]
fn strokes_are_cut_and_joined_in_their_place() {
    let mut project = film("  stroke -200 0 200 0 color red\n  circle 0 0 100");
    edit(&mut project, "cut-stroke 1 50 7");
    let lengths =
        |project: &mut Project| strokes(project, "c").iter().map(|stroke| length(stroke).round()).collect::<Vec<_>>();
    assert_eq!(lengths(&mut project), [250.0, 150.0, 628.0]);
    edit(&mut project, "reverse-strokes 2\njoin-strokes 1 2\ncut-stroke 2 0 100");
    assert_eq!(lengths(&mut project), [400.0, 628.0]);
    assert!(strokes(&mut project, "c")[1][0].distance(DVec2::new(0.0, 100.0)) < 0.1);
    edit(&mut project, "join-strokes 2");
    assert!(project.command("into c\njoin-strokes\nend").unwrap_err().message().contains("stroke 2 is closed"));
}

#[test]
fn a_fitted_drawing_can_be_held_where_it_is() {
    let mut project = open("size 540 540\ncel c\ncircle 0 0 10\nend\ndraw c fit ; large\n");
    let before = Picture::of(&project, 0);
    run(&mut project, "hold-fit c\nhold-fit c\ninto c\nstroke 300 0 310 0\nend");
    assert!(project.script("film.fly").unwrap().contains("draw c fit extent -10 -10 10 10 ; large"));
    assert_close(Picture::of(&project, 0).light(), before.light(), 0.01);
}

#[test]
fn a_white_drawing_is_exported_on_black_and_comes_back_without_that() {
    let svg = run(&mut film("circle 0 0 50 color white"), "svg c");
    assert!(svg.contains("fill=\"black\"") && !run(&mut film("circle 0 0 50 color red"), "svg c").contains("black"));
    let mut back = crate::support::open_with("use a.svg as c", &[("a.svg", svg.as_bytes())]);
    assert_eq!(strokes(&mut back, "c").len(), 1);
}

#[test]
fn a_fill_has_no_holes_at_the_loose_ends_inside_it() {
    let face = |x: u32| {
        format!(
            "translate {x} 0 0\ncircle 0 0 300 width 20\nstroke -120 -80 0 -150 120 -80 smooth width 20\nbucket 0 100 red"
        )
    };
    let film = open(&format!(
        "background none\ncel a\n{}\nend\ncel b\n{}\nend\nsequence s\npose 0 a\npose 2 b\nend\ndraw s",
        face(0),
        face(40)
    ));
    for frame in 0..2 {
        let picture = Picture::of(&film, frame);
        let mut face = (-200..200).flat_map(|x| (-200..200).map(move |y| (f64::from(x), f64::from(y))));
        assert_eq!(face.find(|&(x, y)| picture.at(x, y)[3] < 200), None);
    }
}
