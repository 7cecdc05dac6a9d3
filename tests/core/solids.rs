//! Solids against geometry: where they are, and how they meet.

use std::f64::consts::PI;

use proptest::prelude::*;

use crate::support::{Picture, assert_close, open, open_with, png, render, seeded};

/// One unit is one pixel.
const FLAT: &str = "size 600 1080\nbackground none\nfinish unlit 1\n";

fn flat(script: &str) -> Picture {
    render(&format!("{FLAT}{script}"))
}

#[track_caller]
fn assert_area(picture: &Picture, expected: f64) {
    assert_close(picture.coverage() / expected, 1.0, 0.002);
}

#[test]
pub fn each_shape_covers_the_area_of_its_silhouette() {
    let (sin, cos) = 30f64.to_radians().sin_cos();
    for (script, area) in [
        ("sphere 200", PI * 200.0 * 200.0),
        ("rotate 90 y\nellipsoid 50 120 260", PI * 120.0 * 260.0),
        ("cylinder 100 300", 200.0 * 300.0),
        ("rotate 90 x\ncylinder 100 300", PI * 100.0 * 100.0),
        ("rotate 30 x\ncylinder 100 300", 200.0 * 300.0 * cos + PI * 100.0 * 100.0 * sin),
        ("cone 150 400", 150.0 * 400.0),
        ("cone 150 400 top 50", 200.0 * 400.0),
        ("rotate 90 x\ncone 150 400", PI * 150.0 * 150.0),
        ("rotate -90 x\ncone 150 400", PI * 150.0 * 150.0),
        ("strut -150 -200 0 150 200 0 20", 500.0 * 40.0),
        ("rotate 30 y\nbox 200 300 100", 300.0 * (200.0 * cos + 100.0 * sin)),
        ("box 300 200 200 round 50", 300.0 * 200.0 - (4.0 - PI) * 50.0 * 50.0),
        ("scale 100\npolygon 2 1 0  1 1 0  1 2 0  0 2 0  0 0 0  2 0 0", 3e4),
        ("extrude 50  200 100  100 100  100 200  0 200  0 0  200 0", 3e4),
        ("revolve 0 0  200 0  100 200  0 200", 300.0 * 200.0),
        ("rotate 17 z\ncard 300 100", 3e4),
        ("line -200 0 0  200 0 0 width 10", 405.0 * 10.0),
        // Bending keeps the length of the middle line, and so the area.
        ("bend 90 between -200 200\nbox 60 400 1", 60.0 * 400.0),
        ("twist 180 between -200 200\ncard 200 400", 200.0 * 400.0 * 2.0 / PI),
    ] {
        println!("{script}");
        assert_area(&flat(script), area);
    }
}

#[test]
pub fn a_sphere_in_perspective_covers_its_cone_at_any_scale() {
    let focal = 200.0 / 20f64.to_radians().tan();
    for unit in [1e-9, 1.0, 1e9] {
        let picture = render(&format!("size 400 400\nbackground none\ncamera 0 0 {}\nsphere {unit}", 5.0 * unit));
        assert_area(&picture, PI * focal * focal / 24.0);
    }
}

#[test]
fn a_patch_covers_the_area_under_its_curve() {
    // Its top edge is the parabola through a height of 300, so it has two thirds of the rectangle.
    let row = |share: f64| format!(" -225 0 0  -75 {0} 0  75 {0} 0  225 0 0", 400.0 * share);
    assert_area(
        &flat(&format!("patch{}", [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(row).concat())),
        450.0 * 300.0 * 2.0 / 3.0,
    );
}

#[test]
pub fn a_ball_through_a_wall_shows_the_circle_where_they_meet() {
    for order in [["sphere 200", "card 590 900"], ["card 590 900", "sphere 200"]] {
        let draw = |thing: &str| match thing.starts_with("sphere") {
            true => format!("color white\n{thing}\n"),
            false => format!("push\ntranslate 0 0 120\ncolor black\n{thing}\npop\n"),
        };
        assert_close(flat(&order.map(draw).concat()).light() / (PI * 160.0 * 160.0), 1.0, 0.003);
    }
}

#[test]
pub fn what_reaches_behind_the_camera_is_clipped_at_the_horizon() {
    for floor in ["translate 0 -1 0\nbox 2e6 0 2e6", "translate 0 -2 0\ncylinder 1e6 2"] {
        let picture = render(&format!("size 200 100\nbackground none\ncamera 0 0 0 at 1 0 -3\n{floor}"));
        assert_close(picture.coverage(), 200.0 * 50.0, 1.0);
    }
    assert_close(render("size 64 64\nbackground none\ncamera 0 0 0.5\nsphere 1").coverage(), 64.0 * 64.0, 0.0);
    assert_close(render("size 64 64\nbackground none\ncamera 0 0 0.3\nbox 1").coverage(), 64.0 * 64.0, 0.0);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn shared_edges_are_neither_missed_nor_blended_twice(turn in 0.0..360.0, x in -0.5..0.5f64, y in -0.5..0.5f64, tilt in -25.0..25.0) {
        let rim = |at: usize| format!("{} {} 0", 40.0 * (at as f64 * PI / 8.0).cos(), 40.0 * (at as f64 * PI / 8.0).sin());
        let fan: String = (0..16).map(|at| format!("polygon {x} {y} 0 {} {}\n", rim(at), rim((at + 1) % 16))).collect();
        let script = format!("size 96 96\nbackground none\ncamera 0 0 3\nopacity 0.5\nrotate {tilt} x\nrotate {turn} z\n{fan}");
        prop_assert!(render(&script).pixels().iter().all(|pixel| pixel[3] == 128));
    }

    #[test]
    fn patches_of_different_curvature_leave_no_crack(turn in 0.0..360.0, hump in 0.0..3.0, wave in 0.1..0.6f64) {
        let edge = [(0.0, -2.0), (wave, -0.7), (-wave, 0.7), (0.0, 2.0)];
        let patch = |side: f64, hump: f64, backwards: bool| {
            let row = |at: usize| {
                let (x, y) = edge[if backwards { 3 - at } else { at }];
                let lift = if at.is_multiple_of(3) { 0.0 } else { hump };
                format!(" {x} {y} 0  {} {y} {}  {} {y} 0  {} {y} 0", side, -lift, 2.0 * side, 3.0 * side)
            };
            format!("patch{}\n", [0, 1, 2, 3].map(row).concat())
        };
        let script = format!("size 200 200\nbackground none\ncamera 0 0 3\nrotate {turn} z\n{}{}", patch(1.0, hump, false), patch(-1.0, 0.0, true));
        prop_assert!(render(&script).pixels().iter().all(|pixel| pixel[3] == 255));
    }
}

#[test]
pub fn transparency_is_sorted_whatever_the_order_of_drawing() {
    let sheet = |color: &str, z: i32| format!("push\ntranslate 0 0 {z}\ncolor {color}\ncard 100 100\npop\n");
    let near = sheet("lime", 10);
    let far = sheet("black", -10);
    for order in [[&near, &far], [&far, &near]] {
        let picture = flat(&format!("opacity 0.5\n{}{}", order[0], order[1]));
        assert_eq!(picture.at(0.0, 0.0)[3], 191);
        assert_close(picture.light_at(0.0, 0.0), 0.5 / 0.75, 0.005);
    }
    // A ball has a near side and a far one.
    assert_eq!(flat("opacity 0.5\nsphere 100").at(0.0, 0.0)[3], 191);
}

#[test]
pub fn of_flat_shapes_in_one_plane_the_later_is_on_top() {
    let script = "size 200 200\ncamera 1 2 6\nfinish unlit 1\ncolor red\ncard 90 90\ncolor lime\npolygon -9 -9 0  9 -9 0  0 19 0";
    assert!(render(script).pixels().iter().all(|pixel| *pixel == [0, 255, 0, 255]));
}

#[test]
fn a_checkerboard_fades_to_even_grey() {
    let board = png(2, 2, |x, y| [if x == y { 255 } else { 0 }; 3]);
    let script = "size 300 300\nuse board.png as board\ncamera 0 1 0 at 3 1 -10\nfinish unlit 1\n\
                  texture board tile 100000 100000\nrotate -90 x\ncard 4000 4000";
    let picture = Picture::of(&open_with(script, &[("board.png", &board)]), 0);
    for (x, y) in (-500..500).step_by(7).flat_map(|x| (8..120).step_by(4).map(move |y| (x, y))) {
        assert_close(picture.light_at(x.into(), (-y).into()), 0.5, 0.01);
    }
}

#[test]
fn a_matte_cuts_holes_and_terrain_rises_with_its_image() {
    let half = png(64, 64, |x, _| [if x < 32 { 255 } else { 0 }; 3]);
    let ramp = png(256, 256, |x, _| [x as u8; 3]);
    let draw = |script: &str| {
        let script = format!("{FLAT}use half.png as half\nuse ramp.png as ramp\n{script}");
        Picture::of(&open_with(&script, &[("half.png", &half), ("ramp.png", &ramp)]), 0)
    };
    let cut = draw("matte half\ncard 400 200");
    assert_area(&cut, 200.0 * 200.0);
    assert_close(cut.centroid().0, -100.0, 0.3);

    // From above, it is a square. Seen from the east along x, it is as high as its white edge.
    assert_area(&draw("scale 200\nrotate 90 x\nterrain ramp height 0.5"), 400.0 * 400.0);
    assert_area(&draw("scale 200\nrotate -90 y\nterrain ramp height 0.5"), 400.0 * 100.0);
}

#[test]
fn solid_letters_have_the_outline_of_flat_text() {
    // Inter's capitals are 0.7275 of its size.
    let solid = flat("letters \"B8go\" size 145.5");
    let text = flat("text \"B8go\" size 200");
    assert_close(solid.coverage() / text.coverage(), 1.0, 0.01);
    assert_close(solid.centroid().0, text.centroid().0, 0.5);
}

#[test]
fn the_line_test_hides_lines_and_takes_an_objects_own_sketch() {
    let lines = |script: &str| {
        let mut project = open(&format!("size 600 1080\n{script}"));
        project.command("line-test on").unwrap();
        Picture::of(&project, 0)
    };
    // Lines are 2 pixels wide, and their ink has 0.86 of green.
    let length = |picture: &Picture| picture.light() / 2.0 / 0.86;
    assert_close(length(&lines("card 300 200\ntranslate 0 0 -50\ncard 100 100")), 1000.0, 15.0);
    let figure = "object ball\nsphere 200\nsketch\nline -100 0 0  100 0 0 width 2\nend\nend\ndraw ball";
    assert_close(length(&lines(figure)), 200.0, 3.0);
    assert!(flat(figure) == flat("sphere 200"));
}

#[test]
fn a_dump_holds_the_tree_expanded_and_each_shape_once() {
    let script = "size 80 45\ncamera 0 2 9\nshutter 0.5\nsamples 3\naperture 0.2\nobject leg a\nrotate a z\nbend 20\nbox 0.3 2 0.3 round 0.1\nend\n\
                  repeat i 1 5\ndraw leg (* i frame)\nend\nshot one 9";
    let project = open(script);
    let dump = project.frame(8).unwrap().dump().unwrap();
    assert_eq!((dump.matches("\"box\"").count(), dump.matches("\"pose\"").count()), (3, 15));
    assert!(render(&dump) == Picture::of(&project, 8));
}

#[test]
fn an_objects_value_may_be_the_frame() {
    let project = open(
        "size 600 1080\nbackground none\nobject dot x r\ntranslate x 0 0\ndisc r\nend\ndraw dot frame 20\nshot one 50",
    );
    assert_close(Picture::of(&project, 49).centroid().0, 49.0, 0.01);
}

#[test]
fn extreme_numbers_give_a_picture_or_a_message() {
    let forms = [
        "sphere N",
        "ellipsoid N 1 N",
        "cone N 1 top 1",
        "cylinder 1 N",
        "strut N 0 0 0 0 0 0.1",
        "box 1 N 1 round N",
        "card N 1 lit",
        "polygon N 0 0 1 0 0 0 N 0",
        "revolve 1 N 1 0 0 N smooth",
        "revolve 0 0 0 N",
        "extrude N N 0 1 0 0 N",
        "letters \"a\" size N depth N spacing N",
        "terrain checker height N cells 4",
        "line N 0 0 0 0 N width N",
        "bend N\nbox 1",
        "twist 90 between 0 N\nbox 1",
        "scale N 1 1\nbox 1\nsphere",
        "translate 0 0 N\nbox 1",
        "texture checker tile N N\nbump checker depth N\nsphere\nbox 1",
        "light spot N 1 1 size N reach N angle N edge N\nbox 1",
        "aperture N focus N\nbox 1",
        "finish rough N metal N shine N unlit N\nsphere",
    ];
    for (form, number) in
        forms.iter().flat_map(|form| ["0", "-1", "1e-30", "1e14", "1e300"].map(|number| (form, number)))
    {
        let script = format!("size 32 18\nsamples 2\ncamera 1 1 4\nsphere 0.1\n{}", form.replace('N', number));
        println!("{script}");
        if let Ok(project) = flyby::Project::from_script(&script) {
            assert!(Picture::of(&project, 0).pixels().iter().all(|pixel| pixel[3] == 255));
            let frame = project.frame(0).unwrap();
            flyby::Renderer::new().render(&frame.line_test()).unwrap();
            open(&frame.dump().unwrap());
        }
    }
}
