//! Symbols, keys, scope, blocks and files.

use proptest::prelude::*;

use crate::support::{Picture, assert_close, numbers, open, open_with, output, render};

fn values(keys: &str, frames: &[u32]) -> Vec<f64> {
    let prints: String = frames.iter().map(|frame| format!("\nframe {frame}\nprint x")).collect();
    numbers(&output(&(keys.to_owned() + &prints)))
}

#[test]
fn each_law_has_its_shape() {
    let laws = [
        ("linear", [25.0, 50.0]),
        ("smooth", [25.0, 50.0]),
        ("accelerate", [6.25, 25.0]),
        ("decelerate", [43.75, 75.0]),
        ("ease", [15.625, 50.0]),
        ("hold", [0.0, 0.0]),
    ];
    for (law, [quarter, half]) in laws {
        let found = values(&format!("key x 4 0\nkey x 12 100 {law}"), &[0, 4, 6, 8, 12, 20]);
        assert_eq!(found, [0.0, 0.0, quarter, half, 100.0, 100.0], "{law}");
    }
}

#[test]
fn smooth_keys_follow_scipys_monotone_cubic() {
    let found = values("key x 0 0\nkey x 10 2\nkey x 15 9\nkey x 40 10\nkey x 50 4", &[3, 7, 12, 20, 33, 45]);
    let expected = [0.191_454_545, 1.006_727_273, 4.691_659_091, 9.419, 9.947_619, 7.978_571_429];
    found.into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected, 1e-6));
}

proptest! {
    #![proptest_config(crate::support::seeded(48))]
    #[test]
    fn smooth_keys_are_met_and_never_overshot(keys in prop::collection::btree_map(0..60u32, -100..100i32, 2..7)) {
        let script: String = keys.iter().map(|(frame, value)| format!("key x {frame} {value}\n")).collect();
        for (frame, value) in (0..).zip(values(&script, &(0..60).collect::<Vec<_>>())) {
            let before = keys.range(..=frame).next_back().or(keys.first_key_value()).unwrap().1;
            let after = keys.range(frame..).next().or(keys.last_key_value()).unwrap().1;
            prop_assert!((f64::from(*before.min(after)) - 1e-9..=f64::from(*before.max(after)) + 1e-9).contains(&value));
        }
    }
}

#[test]
fn a_shot_ends_on_its_last_key_unless_it_has_a_length() {
    assert_eq!(open("key x 0 0\nkey x 24 1\nkey x 48 0").frames(), 49);
    assert_eq!(open("shot a\nkey x 9 0\nshot b 5\nkey x 99 0\nshot c").frames(), 16);
}

#[test]
fn keys_belong_to_their_shot_and_opening_symbols_to_all() {
    let script = "set x 1\nshot a 10\nkey x 0 5\nset x 7\nshot b 10\nshot c 10\nset x (+ frame film-frame)";
    assert_eq!(values(script, &[3, 13, 23]), [5.0, 1.0, 26.0]);
}

#[test]
fn formulas_stay_live() {
    assert_eq!(values("set x (if (> y 5) (* 2 y) (sind 30))\nkey y 0 0\nkey y 10 10", &[2, 8]), [0.5, 16.0]);
}

#[test]
fn dates_and_decimals_can_be_shown() {
    let script = "set t 1981-08-26T03:24\nprint (date t) (date (+ t 1) \"%d/%m %H:%M\") (decimals 2.345678 2) (decimals -0.01 1)";
    assert_eq!(output(script), "26 August 1981 27/08 03:24 2.35 0.0");
}

#[test]
fn colours_can_be_keyed() {
    assert_eq!(output("key c 0 #000000\nkey c 4 #ff8000\nframe 1\nprint c"), "#402000");
}

#[test]
fn transforms_nest_and_objects_keep_theirs_to_themselves() {
    let centre = |lines: &str| render(&format!("size 540 540\nbackground none\n{lines}\ndisc 20")).centroid();
    let cases = [
        ("rotate 90 z\ntranslate 300 0 0", (0.0, 300.0)),
        ("scale 2\ntranslate 100 50 0", (200.0, 100.0)),
        ("translate 100 0 0\npush\ntranslate 0 300 0\npop", (100.0, 0.0)),
        ("object away d\ntranslate d 0 0\nend\ndraw away 300", (0.0, 0.0)),
        ("repeat i 1 4\ntranslate (* 10 i) 0 0\nend", (100.0, 0.0)),
    ];
    for (lines, (x, y)) in cases {
        assert_close(centre(lines).0, x, 0.1);
        assert_close(centre(lines).1, y, 0.1);
    }
}

#[test]
fn the_fields_of_a_named_thing_can_be_keyed() {
    let project = open("size 1080 1080\nbackground none\ndisc 10 as d\nkey d.radius 0 100\nkey d.radius 2 200");
    assert_close(Picture::of(&project, 1).coverage(), std::f64::consts::PI * 150.0 * 150.0, 20.0);
}

#[test]
fn a_loop_can_set_keys() {
    assert_eq!(values("repeat i 0 3\nkey x (* i 10) (* i i) linear\nend", &[10, 25]), [1.0, 6.5]);
}

#[test]
fn loads_nest_and_are_relative_to_their_file() {
    let files: [(&str, &[u8]); 3] =
        [("a/one.fly", b"load b/two.fly"), ("a/b/two.fly", b"load ../../three.fly"), ("three.fly", b"print 3")];
    assert_eq!(open_with("load a/one.fly", &files).output(), "3\n");
}

#[test]
fn a_script_as_people_save_it_draws_the_same() {
    let clean = "size 160 90\ncamera 0 -1 5 at 0 0 0\ncolor #ff8800\nplanet\nlayer\ntext \"Hi there\" size 200\n";
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}# A title\n\n{clean}"),
        clean.replace(" 0 ", "\t0\u{a0}").replace('\n', "  ; why\n"),
        clean.replace("\"Hi there\"", "“Hi there”").replace('-', "−"),
        clean.replace("camera", "CAMERA").replace(" at ", " At ").replace("ff", "FF"),
    ];
    for variant in variants {
        assert!(render(&variant) == render(clean), "{variant:?}");
    }
}
