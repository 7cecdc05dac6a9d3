//! Things: their common fields, their places by each other, and their acts.

use std::f64::consts::PI;

use crate::support::{Picture, assert_close, mistake, open, render};

const CLEAR: &str = "size 1080 1080\nbackground none\n";
const BOX: &str = "rectangle 100 50 200 100 filled width 0 as box\n";

fn at(script: &str, frame: u32) -> Picture {
    Picture::of(&open(&format!("{CLEAR}shot one 100\n{script}")), frame)
}

#[track_caller]
fn assert_bounds(picture: &Picture, expected: [f64; 4]) {
    assert!(
        picture.bounds().iter().zip(expected).all(|(own, other)| (own - other).abs() <= 1.0),
        "{:?}",
        picture.bounds()
    );
}

#[test]
fn every_kind_of_thing_has_the_common_fields_as_options_and_as_keys() {
    let things = [
        "stroke -50 0 50 0 width 100 ends square",
        "draw bar",
        "card 200 100",
        "box 200 100 10",
        "group\n  draw bar\nend",
    ];
    for thing in things {
        let with = |options: &str, keys: &str| {
            let line = thing
                .split_once('\n')
                .map_or(format!("{thing} {options}"), |(first, rest)| format!("{first} {options}\n{rest}"));
            at(&format!("object bar\n  rectangle 0 0 200 100 filled width 0\nend\nfinish unlit 1\n{line}\n{keys}"), 10)
        };
        let optioned = with("at 30 40 turn 90 scale 2 color red", "");
        assert_bounds(&optioned, [-70.0, -160.0, 130.0, 240.0]);
        assert_eq!(optioned.at(30.0, 40.0), [255, 0, 0, 255], "{thing}");
        let keyed =
            with("as a", "set a.x 30\nset a.y 40\nkey a.turn 0 0\nkey a.turn 20 180\nset a.scale 2\nset a.color red");
        assert!(keyed.coverage() == optioned.coverage() && keyed.bounds() == optioned.bounds(), "{thing}");
        assert_bounds(&with("turn 90 pivot -100 0", ""), [-150.0, 0.0, -50.0, 200.0]);
    }
}

#[test]
fn a_symbol_of_the_script_wins_over_a_common_field_or_option_of_its_name() {
    assert_bounds(&at("set ball.x 200\ntranslate ball.x 0 0\ndisc 50 as ball", 0), [150.0, -50.0, 250.0, 50.0]);
    assert_bounds(&at("object o x\n  dot x 0 50\nend\ndraw o 0 as a\nset a.x 200", 0), [150.0, -50.0, 250.0, 50.0]);
    assert_bounds(
        &at("object o scale\n  stroke 0 0 100 0 scale 50 width 2\nend\ndraw o 300", 0),
        [-1.0, -1.0, 301.0, 51.0],
    );
    assert_bounds(&at("sphere turn\nset turn 80", 0), [-80.0, -80.0, 80.0, 80.0]);
}

#[test]
fn relations_place_a_thing_by_the_bounds_of_another_as_that_moves() {
    let placed = |relation: &str| {
        at(
            &format!(
                "{BOX}set box.opacity 0\nkey box.x 0 0\nkey box.x 10 100\nrectangle 0 0 40 20 filled width 0 {relation}"
            ),
            10,
        )
    };
    assert_bounds(&placed("under box"), [80.0, -50.0, 120.0, -30.0]);
    assert_bounds(&placed("beside box apart 10"), [210.0, 40.0, 250.0, 60.0]);
    assert_bounds(&placed("above box aligned left box"), [0.0, 130.0, 40.0, 150.0]);
    assert_bounds(&placed("aligned right frame top frame"), [435.0, 455.0, 475.0, 475.0]);
    assert!(mistake("dot 0 0 under b\ndot 0 0 as b").contains("move this line below it"));
    assert!(mistake("dot 0 0 as ball\ndot 0 0 under bal").contains("did you mean \"ball\""));
}

#[test]
fn a_group_lays_out_rows_and_grids() {
    let members =
        "rectangle 0 0 100 100 filled width 0\nrepeat i 1 2\n  rectangle 999 0 50 (* i 20) filled width 0\nend\nend";
    assert_bounds(&at(&format!("group row spacing 10\n{members}"), 0), [-110.0, -50.0, 110.0, 50.0]);
    let grid = at(&format!("group grid 2 spacing 10 align top\n{members}"), 0);
    assert_bounds(&grid, [-80.0, -75.0, 80.0, 75.0]);
    assert_eq!([grid.at(50.0, 70.0)[3], grid.at(50.0, 50.0)[3]], [255, 0]);
}

#[test]
fn an_arrow_stays_on_a_solid_and_on_a_body_of_another_layer() {
    // A ball of radius 1 at a distance of 5 has an outline of this radius.
    let outline = 540.0 / 20f64.to_radians().tan() / 24f64.sqrt();
    let solid = at("camera 0 0 5\nsphere 1 opacity 0 as ball\nlayer\narrow -500 0 to ball clear 0", 0);
    assert_close(solid.bounds()[2], -outline, 2.0);
    let sky = "size 1080 1080\nview at mars distance 16981\nfov 40\nspace stars 0 exposure 0\nlayer\narrow -500 0 to mars clear 0 color red";
    let picture = render(sky);
    assert!(picture.at(-outline - 10.0, 0.0)[0] > 200 && picture.at(-outline + 4.0, 0.0)[0] < 50);
}

#[test]
fn a_pane_has_a_frame_of_its_own() {
    let pane = "pane 200 100 400 270\n  rectangle 0 0 4000 540 filled width 0 as bar\nend\n";
    assert_bounds(&at(pane, 0), [0.0, 32.5, 400.0, 167.5]);
    assert_close(at(&format!("{pane}dot 0 0 20 above bar apart 100"), 0).bounds()[3], 307.5, 1.0);
    let ball = at("pane 0 0 540 540\n  camera 0 0 5\n  sphere 1\nend", 0);
    assert_close(ball.coverage() / (PI * (270.0 / 20f64.to_radians().tan()).powi(2) / 24.0), 1.0, 0.005);
}

#[test]
fn a_thing_lives_between_its_entrance_and_its_exit() {
    let shown = |lines: &str, frame: u32| at(&format!("{BOX}{lines}"), frame).coverage() / 20_000.0;
    let life = "appear box at 10 over 10\nvanish box at 40 over 0\nappear box at 60 over 20 by grow law linear";
    for (frame, share) in [(9, 0.0), (10, 0.0), (15, 0.5), (20, 1.0), (39, 1.0), (40, 0.0), (70, 0.25), (80, 1.0)] {
        assert_close(shown(life, frame), share, 0.005);
    }
    assert_eq!([9, 10].map(|frame| shown("appear box at 10 over 0", frame)), [0.0, 1.0]);
    let line = |frame| {
        at("stroke -400 0 400 0 width 10 ends butt as line\nappear line at 0 over 20 by draw law linear", frame)
    };
    assert_bounds(&line(5), [-400.0, -5.0, -200.0, 5.0]);
    assert!(at(&format!("{BOX}appear box over 20 from left"), 10).centroid().0 < 95.0);
    assert_eq!(open("dot 0 0 as a\ndot 0 0 as b\nappear a at 1s\nappear b after a wait 1s over 1s").frames(), 85);
    assert!(mistake("dot 0 0 as ball\nappear bal at 0").contains("did you mean \"ball\""));
}

#[test]
fn solids_images_and_space_enter_too() {
    for thing in ["camera 0 0 5\nsphere 1", "camera 0 0 5\nplanet", "disc 200", "view at mars\nspace"] {
        let light =
            |frame| Picture::of(&open(&format!("size 96 54\n{thing} as a\nappear a at 2 over 10")), frame).light();
        assert!(light(2) == 0.0 && light(7) > 0.0 && light(7) < 0.7 * light(12), "{thing}");
    }
}

#[test]
fn a_stagger_goes_through_parts_lines_and_words_in_reading_order() {
    let group = "group all row\n  dot 0 0 50\n  dot 0 0 50\n  dot 0 0 50\nend\nappear all at 0 over 0 stagger 10\ndot 0 0 as next\nappear next after all";
    assert_eq!([5, 15, 20].map(|frame| (at(group, frame).coverage() / (PI * 2500.0)).round()), [1.0, 2.0, 3.0]);
    let words = |text: &str, piece: &str, frame| {
        at(&format!("text \"{text}\" size 100 styled width 700 as t\nappear t over 0 each {piece} stagger 10"), frame)
    };
    assert_close(words("one two three", "word", 10).coverage(), at("text \"one two\" size 100", 0).coverage(), 10.0);
    assert!(
        words("one two three", "word", 0).centroid().0 < -100.0
            && words("אחת שתיים שלוש", "word", 0).centroid().0 > 100.0
    );
    let list = "- An item that wraps round\\n- Short";
    assert!(words(list, "line", 0).bounds()[3] - words(list, "line", 0).bounds()[1] > 180.0);
    assert!(words(list, "line", 0).coverage() < words(list, "line", 10).coverage());
}

#[test]
fn emphasis_comes_and_goes() {
    let scene = format!("{BOX}dot -300 0 50\n");
    for way in ["pulse", "ring", "underline", "dim"] {
        let script = format!("{scene}highlight box at 10 over 40 by {way}");
        assert!(
            [10, 50].iter().all(|frame| at(&script, *frame) == at(&scene, 0)) && at(&script, 30) != at(&scene, 0),
            "{way}"
        );
    }
    let dimmed = at(&format!("{scene}highlight box at 10 over 40 by dim"), 30);
    assert_eq!([dimmed.at(100.0, 50.0)[3], dimmed.at(-300.0, 0.0)[3]], [255, 51]);
}

#[test]
fn one_thing_becomes_another_without_a_jump() {
    let script = "rectangle -300 0 200 200 filled width 0 as a\nlayer\ncircle 300 0 100 fill red width 0 as b\nmorph a to b at 10 over 40";
    let ends = [(10, 40_000.0, -300.0), (11, 40_000.0, -299.0), (49, 31_416.0, 299.0), (50, 31_416.0, 300.0)];
    for (frame, area, x) in ends {
        assert_close(at(script, frame).coverage() / area, 1.0, 0.003);
        assert_close(at(script, frame).centroid().0, x, 1.0);
    }
    assert!((31_416.0..40_000.0).contains(&at(script, 30).coverage()));
    assert_close(at(script, 30).centroid().0, 0.0, 1.0);
}

#[test]
fn a_marked_term_is_a_thing_and_changes_nothing_else() {
    assert!(
        at("math \"a \\term{sum}{+ b} = \\term{c}{c}^2\" as f", 0).bounds() == at("math \"a + b = c^2\"", 0).bounds()
    );
    let colored = at("math \"\\term{left}{a} = b\" as f\nset f.left.color red", 0);
    let reds = colored
        .pixels()
        .iter()
        .filter(|pixel| pixel[3] > 0 && pixel[1] < 10)
        .map(|pixel| f64::from(pixel[3]) / 255.0)
        .sum::<f64>();
    assert_close(reds / at("math \"a\"", 0).coverage(), 1.0, 0.02);
    assert!(mistake("math \"\\term{a}{x}\" as f\nhighlight f.b").contains("\"f.b\""));
}

#[test]
fn signs_that_cross_keep_their_ink_and_stay_clear_of_each_other() {
    let swap = ["math \"a + b = c\" size 150", "math \"c = b + a\" size 150"];
    let ink = at(swap[0], 0).coverage();
    let morph = format!("{} as first\n{} as second\nmorph first to second over 40", swap[0], swap[1]);
    let sequence = format!(
        "cel first\n{}\nend\ncel second\n{}\nend\nsequence s\npose 0 first\npose 40 second\nend\ndraw s",
        swap[0], swap[1]
    );
    // Signs that overlapped or changed shape would cover less.
    for script in [morph, sequence] {
        assert_close(at(&script, 20).coverage() / ink, 1.0, 0.01);
    }
}

#[test]
fn an_arrow_ends_on_an_outline_and_not_on_the_box_around_it() {
    // The long side of this triangle crosses the y axis at 0, and the line passes (0, 0) too.
    for shape in ["-200 -200 200 -200 -200 200 closed", "-200 200 200 -200"] {
        let picture = at(&format!("stroke {shape} width 0 as it\narrow 150 150 to it clear 0 width 2"), 0);
        assert_close(picture.bounds()[0], 0.0, 3.0);
    }
}

#[test]
fn tex_in_a_formula_is_read_as_it_was_typed() {
    let wanted = at("math \"\\theta \\neq \\sin 30\"", 0);
    for text in ["\\theta \\neq \\sin ", "\\\\theta \\\\neq \\\\sin "] {
        assert!(at(&format!("math (join \"{text}\" 30)"), 0) == wanted);
    }
}
