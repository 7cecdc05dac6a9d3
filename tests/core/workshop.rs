//! Off-screen pictures, image operations, curves, painting and the modellers' edits.

use std::f64::consts::PI;

use flyby::Project;

use crate::support::{Picture, assert_close, example, mistake, numbers, open, open_with, output, passes_of, render};

#[test]
fn the_moon_projected_back_from_its_globe_agrees_with_its_map() {
    let original = render("size 1024 512\nlay moon");
    let recovered = render(
        "size 1024 512\npicture photo 1080 1080\nlight sun (sind 20) 0 (cosd 20)\nscale 500\ntexture moon\nplanet\nend\n\
         unproject photo from 0 0 radius 500 sun 0 20",
    );
    // Within 45 degrees of the middle of the disc.
    let middle = (128..384).flat_map(|y| (384..640).map(move |x| y * 1024 + x));
    let errors: Vec<f64> =
        middle.map(|at| f64::from(original.pixels()[at][1]) - f64::from(recovered.pixels()[at][1])).collect();
    let mean_square = errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64;
    let decibels = 10.0 * (255.0 * 255.0 / mean_square).log10();
    assert!(decibels >= 30.0, "{decibels} dB");
}

#[test]
fn a_picture_serves_as_the_image_that_it_shows() {
    let drawing = "flood navy\ncolor orange\ndisc 300\ntext \"A\" size 400";
    let direct = render(&format!("size 200 100\n{drawing}"));
    let laid = render(&format!("size 200 100\npicture p 200 100\n{drawing}\nend\nlay p"));
    let channels = direct.0.rgba().iter().zip(laid.0.rgba());
    assert!(channels.map(|(a, b)| a.abs_diff(*b)).max() <= Some(1));
}

#[test]
fn a_picture_is_made_again_only_when_it_changes_and_its_dump_renders_the_same() {
    let project = open(
        "size 64 36\nshot one 10\nkey r 0 50\nkey r 9 400\npicture still 32 32\nnoise\nend\npicture moving 32 32\n\
         lay still\nbrush r 0 0\nend\ncamera 0 0 4\ntexture moving\nsphere",
    );
    let dumps = [0, 9].map(|frame| project.frame(frame).unwrap().dump().unwrap());
    let line = |dump: &str, word| dump.lines().find(|line| line.contains(word)).unwrap().to_owned();
    assert_eq!(line(&dumps[0], "noise"), line(&dumps[1], "noise"));
    assert_ne!(line(&dumps[0], "stroke"), line(&dumps[1], "stroke"));
    assert!(render(&dumps[1]) == Picture::of(&project, 9));
}

#[test]
fn blur_spreads_a_disc_by_its_variance_and_keeps_its_light() {
    let [sharp, soft] = ["", "blur 40"].map(|blur| render(&format!("size 540 540\nbackground none\ndisc 100\n{blur}")));
    let variance = |picture: &Picture| {
        let moments = picture.pixels().iter().enumerate();
        let sum: f64 =
            moments.map(|(at, value)| (2.0 * ((at % 540) as f64 - 269.5)).powi(2) * f64::from(value[3])).sum();
        sum / 255.0 / picture.coverage()
    };
    assert_close(soft.coverage() / sharp.coverage(), 1.0, 0.01);
    assert_close((variance(&soft) - variance(&sharp)).sqrt(), 40.0, 1.0);
}

#[test]
fn operations_do_their_arithmetic_on_levels() {
    let level = |lines: &str| {
        render(&format!("size 8 8\npicture p 4 4\nflood #333333\nend\nflood #999999\n{lines}")).at(0.0, 0.0)[0]
    };
    for (lines, expected) in [
        ("levels 1 0", 0.4),
        ("levels 0.2 1", 0.5),
        ("levels 0 1 gamma 2", 0.6_f64.sqrt()),
        ("lay p add", 0.8),
        ("lay p subtract", 0.4),
        ("lay p multiply", 0.12),
        ("lay p screen", 0.68),
        ("lay p darken", 0.2),
        ("sharpen 200", 0.6),
        ("carve 5000 0.25 0 0 flat 0.5", 0.35),
    ] {
        assert!((f64::from(level(lines)) - expected * 255.0).abs() <= 1.0, "{lines} gave {}", level(lines));
    }
}

#[test]
fn crop_turn_and_stretch_move_a_mark_where_geometry_says() {
    for (operation, x, y) in
        [("turn 90", -100.0, 200.0), ("stretch 2 -1 shift 0 30", 400.0, -70.0), ("crop 0 0 540 540", -140.0, -340.0)]
    {
        let found = render(&format!("size 270 270\nbackground none\nbrush 30 200 100\n{operation}")).centroid();
        assert!((found.0 - x).hypot(found.1 - y) < 1.0, "{operation} gave {found:?}");
    }
}

#[test]
fn noise_and_spots_follow_their_seed() {
    for command in ["noise 100", "spots 30 10 80"] {
        let [a, again, b] = [1, 1, 2].map(|seed| render(&format!("size 64 64\n{command} seed {seed}")));
        assert!(a == again && a != b, "{command}");
    }
}

#[test]
fn a_dab_on_a_globe_has_the_area_of_its_cap_across_the_seam_and_at_the_pole() {
    for place in ["0 0", "178 20", "-40 65", "10 89"] {
        let map = render(&format!(
            "size 720 360\nbackground none\npicture p 720 360 globe\nbrush 15 {place} soft 0\nend\nlay p"
        ));
        let weights = map.pixels().iter().enumerate();
        let area: f64 =
            weights.map(|(at, value)| (((at / 720) as f64 + 0.5) * PI / 360.0).sin() * f64::from(value[3])).sum();
        let cap = 2.0 * PI * (1.0 - 15_f64.to_radians().cos());
        assert_close(area / 255.0 * (PI / 360.0).powi(2) / cap, 1.0, 0.02);
    }
}

#[test]
fn a_stroke_at_the_console_joins_its_picture_and_is_undone() {
    let script = "picture land 64 64 ; the ground\n  flood gray\nend\nshot one 5\n  lay land\n";
    let mut project = open(script);
    project.command("paint land\ncarve 100 0.2  0 0\nend").unwrap();
    assert_eq!(project.script("film.fly").unwrap(), script.replace("gray\n", "gray\n  carve 100 0.2  0 0\n"));
    project.command("undo").unwrap();
    assert_eq!(project.script("film.fly").unwrap(), script);
}

fn curve_of(table: &str) -> Result<Vec<f64>, String> {
    let files = crate::support::folder(&[("film.fly", b"curve c file t.csv\ncurve-at c"), ("t.csv", table.as_bytes())]);
    let project = Project::open(files, "film.fly").map_err(|error| error.to_string())?;
    Ok(numbers(&project.output().replace(['(', ')'], " ")))
}

#[test]
fn a_table_from_a_spreadsheet_reads_as_a_clean_one_or_names_the_cause() {
    for table in [
        "1,0.5\n2.5,1.25\n",
        "\u{feff}km,tau\r\n1,0.5\r\n\r\n2.5,1.25\r\n",
        "Ring profile;\nkm;tau\n1;0,5\n;\n2,5;1,25\n;\n",
        "km\ttau\n2,5\t1,25\n1\t0,5",
        "\"km\",\"tau\"\n\"1\",\"0,5\"\n\"2,5\",\"1,25\"\n",
        "# made by hand\n1   0.5\n2.5   1.25\n",
        "sep=;\nkm;tau\n1;5,0E-1\n2,5;1,25\n",
    ] {
        assert_eq!(curve_of(table), Ok(vec![1.0, 0.5, 2.5, 1.25]), "{table:?}");
    }
    for (table, cause) in [
        ("km,tau\n1,0,5\n2,1,25\n", "decimal"),
        ("km\ttau\n74,500\t1\n92,000\t2\n", "thousands"),
        ("km,tau\n1,0.5\n2,#N/A\n", "line 3"),
        ("km,tau\nn/a,0.5\n2,1\n3,1\n", "line 2"),
        ("km,tau\n,0.5\n2,1\n3,1\n", "line 2"),
        ("km,tau\n10,50%\n20,70%\n", "\"50%\" in column 2"),
        ("km,tau\n1,\n2,\n", "nothing in column 2"),
        ("1,0.5\n1,0.7\n", "same x"),
        ("km,tau\n", "no rows"),
    ] {
        let message = curve_of(table).unwrap_err();
        assert!(message.contains(cause), "{table:?}: {message}");
    }
}

#[test]
fn curves_are_computed_smoothed_and_read_from_images() {
    let at = |lines: &str, x: f64| numbers(&output(&format!("{lines}\ncurve-at c {x}")))[0];
    assert_close(at("curve a 0 1  10 3\ncurve c 0 0  10 0 resample 101 is (* a x)", 5.0), 10.0, 1e-9);
    assert_close(at("curve c 0 0  100 0 resample 2001 is (+ 2 (sin (* 6 x))) smooth 8", 50.3), 2.0, 0.05);
    let image = crate::support::png(256, 256, |x, _| [x as u8; 3]);
    let project = open_with("use a.png as a\ncurve c across a -270 0 270 0\ncurve-at c 405", &[("a.png", &image)]);
    assert_close(numbers(project.output())[0], 159.5 / 255.0, 0.003);
}

#[test]
fn rings_pass_the_light_that_their_curve_says() {
    let picture =
        render("size 540 540\nbackground none\ncurve tau 0 0  1 2\nrotate 90 x\nscale 100\nrings 1 5 depth tau");
    for (radius, depth) in [(200.0, 0.5_f64), (400.0, 1.5)] {
        assert_close(f64::from(picture.at(radius, 0.0)[3]) / 255.0, 1.0 - (-depth).exp(), 0.01);
    }
}

/// For each line of a script that a modeller takes, the edit that moves it by an amount.
fn edits(script: &str, amount: f64) -> Vec<String> {
    let edit = |(line, text): (usize, &str)| match text.split_whitespace().next()? {
        "extrude" | "revolve" => Some(format!("move-point {line} 1 by 0 {amount}")),
        "patch" | "polygon" => Some(format!("move-point {line} 6 by 0 {amount} 0 alone")),
        "translate" => Some(format!("nudge {line} by 0 {amount} 0")),
        "rotate" => Some(format!("nudge {line} by {amount}")),
        _ => None,
    };
    (1..).zip(script.lines()).filter_map(edit).collect()
}

#[test]
fn a_still_hand_changes_no_byte_of_an_example_and_one_move_changes_one_line() {
    let films = ["walker", "world", "sail"].map(|name| crate::support::root().join(format!("assets/films/{name}.fly")));
    let projects = films.iter().map(|path| open(&std::fs::read_to_string(path).unwrap()));
    for mut project in projects.chain([example("teapot")]) {
        let script = project.script("film.fly").unwrap().to_owned();
        assert!(!edits(&script, 0.0).is_empty());
        for (still, moving) in edits(&script, 0.0).iter().zip(edits(&script, 0.25)) {
            project.command(still).unwrap();
            assert_eq!(project.script("film.fly").unwrap(), script, "{still}");
            project.command(&moving).unwrap();
            let changed = project.script("film.fly").unwrap().to_owned();
            assert_eq!(script.lines().zip(changed.lines()).filter(|(a, b)| a != b).count(), 1, "{moving}");
            project.command("undo").unwrap();
        }
    }
}

#[test]
fn a_modeller_leaves_symbols_comments_and_spacing() {
    let mut project = open("set w 2\r\nextrude 1  0 0\tw 0  0 1.50 ; a wedge\r\nrotate w y\r\n");
    for entry in ["move-point 2 2 by 0.5 1", "move-point 2 2 by 0.25 0", "add-point 2 3 at -1 1", "nudge 3 by -10"] {
        project.command(entry).unwrap();
    }
    let expected = "set w 2\r\nextrude 1  0 0\t(+ w 0.75) 1  0 1.50  -1 1 ; a wedge\r\nrotate (+ w -10) y\r\n";
    assert_eq!(project.script("film.fly").unwrap(), expected);
}

#[test]
fn patches_stay_joined_and_smooth_when_a_point_moves() {
    let patch = |left: i32| {
        let points = (0..16).map(|index| format!("{} 0 {}", left + index % 4, index / 4));
        format!("patch {}\n", points.collect::<Vec<_>>().join("  "))
    };
    for point in [7, 8] {
        let mut project = open(&(patch(0) + &patch(3)));
        project.command(&format!("move-point 1 {point} by 0 1 0.5")).unwrap();
        let script = project.script("film.fly").unwrap().replace("patch", "");
        let [left, right] = [0, 1].map(|line| numbers(script.lines().nth(line).unwrap()));
        assert_eq!(left[3 * (point - 1) + 1], 1.0);
        for at in (0..4).flat_map(|row| (0..3).map(move |axis| 12 * row + axis)) {
            assert_eq!(left[at + 9], right[at]);
            assert_close(left[at + 9] - left[at + 6], right[at + 3] - right[at], 1e-9);
        }
    }
}

#[test]
fn herschel_has_a_rim_a_floor_and_a_peak() {
    let script = std::fs::read_to_string(crate::support::root().join("assets/films/herschel.fly")).unwrap();
    assert!(!passes_of(&open(&script), 0, "solids").is_empty());
    let mut project = open(&script);
    project.command("curve section across ground 0 0 500 0").unwrap();
    let mut height = |x| numbers(&project.command(&format!("curve-at section {x}")).unwrap().output)[0];
    let [peak, floor, rim] = [0, 110, 250].map(&mut height);
    assert!(floor + 0.1 < peak && peak < rim, "{peak} {floor} {rim}");
}

#[test]
fn what_a_picture_cannot_be_is_refused_by_name() {
    assert!(mistake("picture p 8192 8192\nend").contains("4096"));
    assert!(mistake("spots 1e9 1 2").contains("100000"));
    assert!(mistake("paint nothing\nend").contains("nothing"));
}
