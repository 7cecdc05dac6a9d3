//! What is written has its effect, or the user is told why not.

use crate::support::{Picture, assert_close, open, open_with, output, passes_of, png, render, silence};

#[test]
fn a_sounds_volume_follows_its_keys() {
    let sounds = |lines: &str| {
        let project = open_with(&format!("fps 10\nuse m.wav as m\n{lines}"), &[("m.wav", &silence(80_000))]);
        assert!(project.warnings().is_empty(), "{}", project.warnings()[0]);
        project.sounds()
    };
    let keyed = sounds("shot a 10\nshot b 90\nsound m at 10 volume v length 40\nkey v 10 1\nkey v 30 0.5 linear");
    assert_eq!((keyed[0].volume, &keyed[0].envelope[..]), (1.0, &[(0.0, 1.0), (2.0, 0.5), (4.0, 0.5)][..]));
    let overlaid = sounds("shot a 100\noverlay from 50\nkey v 0 0\nkey v 10 2\nsound m volume v length 10\nend");
    assert_eq!((overlaid[0].start, &overlaid[0].envelope[..]), (5.0, &[(0.0, 0.0), (1.0, 2.0)][..]));
    let set = sounds("shot a 100\nset v 0.2\nsound m volume v\nset v 0.7\nsound m at 1 volume v length 9");
    assert_eq!([set[0].volume, set[1].volume], [0.2, 0.7]);
}

#[test]
fn a_plot_is_revealed_from_the_left() {
    let plot = |share: f64| render(&format!("size 960 540\ncurve c 0 0 10 10\nreveal {share}\ndraw c"));
    let has_curve =
        |picture: &Picture, x: f64| (-8..8).any(|dy| picture.light_at(x, x * 352.0 / 720.0 + f64::from(dy)) > 0.3);
    assert!(has_curve(&plot(0.5), -60.0) && !has_curve(&plot(0.5), 60.0) && has_curve(&plot(1.0), 60.0));
}

#[test]
fn a_line_that_changes_no_pixel_says_why_and_what_would_work() {
    let notes = |entry: &str| {
        let mut project = open_with("use photo.png as photo", &[("photo.png", &png(8, 8, |_, _| [9; 3]))]);
        project.command("show earth").unwrap();
        project.command(entry).unwrap().notes.concat()
    };
    assert!(notes("rotate (* 2 frame) y").contains("key time"));
    assert!(notes("draw photo").contains("hidden inside it"));
    assert_eq!(notes("layer\nrotate 5 z\ndraw photo"), "");
    assert!(open("disc 5\ncolor red").warnings()[0].to_string().starts_with("film.fly:2:1: color applies"));
    assert!(open("disc 9\ncolor red\nshot a\nshot b\ndisc 5").warnings().is_empty());
}

#[test]
fn a_mistake_between_the_ends_of_a_shot_names_its_frame() {
    let error = open("shot a 30\ndisc (if (= frame 13) -1 5)").frame(13).err().unwrap().to_string();
    assert!(error.starts_with("film.fly:2:6: on frame 13, "), "{error}");
}

#[test]
fn voyager_past_its_known_flight_is_warned_of() {
    for script in
        ["show voyager1 on 2040-01-01", "where voyager2 from sun on 2040-01-01", "show sun from voyager1 on 2040-01-01"]
    {
        assert!(open(script).warnings()[0].message().contains("fitted up to December 2020"), "{script}");
    }
    assert!(open("show saturn on 2040-01-01\nwhere voyager1 from sun on 2019-01-01").warnings().is_empty());
}

/// The kinds are those of Espenak and Meeus's catalogues.
#[test]
fn eclipses_at_the_edge_of_their_kind_are_named_rightly() {
    let lunar = [
        ("2015-04-04", "total"),
        ("2021-05-26", "total"),
        ("2021-11-19", "partial"),
        ("2013-04-25", "partial"),
        ("2017-02-11", "penumbral"),
    ];
    let solar = [
        ("2023-04-20", "hybrid"),
        ("2013-11-03", "hybrid"),
        ("2005-04-08", "hybrid"),
        ("2031-11-14", "hybrid"),
        ("2024-04-08", "total"),
        ("2020-06-21", "annular"),
        ("2020-12-14", "total"),
    ];
    for (bodies, eclipses) in [("moon by earth", &lunar[..]), ("earth by moon", &solar[..])] {
        for (day, kind) in eclipses {
            let found = output(&format!("set day {day}\nnext-eclipse {bodies} after (- day 3)"));
            assert!(found.starts_with(day) && found.contains(kind), "{day} is {kind}, not {found}");
        }
    }
}

#[test]
fn the_moons_orbit_closes_without_a_kink() {
    let project = open("time 2024-01-10\nview at earth side 0 80 distance 2e6\nspace\ntrajectory moon");
    let paths = passes_of(&project, 0, "lines").remove(0)["paths"].clone();
    let path = serde_json::from_value::<Vec<Vec<glam::DVec3>>>(paths).unwrap().concat();
    let turn = |a: glam::DVec3, b: glam::DVec3, c: glam::DVec3| (b - a).angle_between(c - b);
    let usual = path.array_windows().map(|&[a, b, c]| turn(a, b, c)).fold(0.0, f64::max);
    assert_close(path[0].distance(path[path.len() - 1]), 0.0, 1.0);
    assert!(turn(path[path.len() - 2], path[0], path[1]) < 1.2 * usual);
}
