//! The commands that the studio's gestures run: they add, move, time, order and delete things.

use flyby::Project;
use proptest::prelude::*;

use crate::manual::sample_files;
use crate::support::{Picture, assert_close, open, render, seeded};

fn after(script: &str, entries: &[&str]) -> Project {
    let mut project = Project::open(sample_files(script), "film.fly").unwrap();
    for entry in entries {
        project.command(entry).unwrap_or_else(|error| panic!("{entry}: {error}"));
    }
    assert!(project.warnings().is_empty(), "{}", project.warnings()[0]);
    project
}

fn written(script: &str, entries: &[&str]) -> String {
    after(script, entries).script("film.fly").unwrap().to_string()
}

/// Why an entry is refused. The script must be as it was.
fn refusal(script: &str, entry: &str) -> String {
    let mut project = open(script);
    let error = project.command(entry).unwrap_err().to_string();
    assert_eq!(project.script("film.fly").unwrap(), script);
    error
}

const CLEAR: &str = "size 960 540\nbackground #00000000\n";

#[test]
fn a_planet_goes_beneath_a_title_and_a_second_gets_its_own_shot() {
    let entries = ["add title \"Hi\"", "add planet saturn on 2017-06-15", "frame 48", "add caption", "add planet mars"];
    let script = written("shot one 4s\n", &entries);
    let sky = ["shot", "time", "view", "fov", "space"];
    assert_eq!(commands(&script), [&sky[..], &["layer", "text", "text", "appear"], &sky].concat());
    assert!(script.contains("appear caption at 2s"), "{script}");
}

#[test]
fn a_file_of_any_kind_lands_in_the_picture_at_a_size_that_fits() {
    for file in ["photo.jpg", "rocket.svg", "trials.csv", "robot.glb", "caffeine.pdb", "talk.srt"] {
        let project = after("size 320 180\nshot one 2s\n", &[&format!("add file {file}")]);
        let picture = Picture::of(&project, 6);
        let corner = picture.pixels()[0];
        let drawn = picture.pixels().iter().filter(|pixel| **pixel != corner).count();
        assert!(drawn > 100, "{file} has {drawn} pixels");
    }
}

#[test]
fn a_place_with_keys_is_keyed_whole_at_the_playhead() {
    let entries = ["key-thing disc x y", "frame 24", "move-things disc by 300 0"];
    assert_eq!(
        written("shot one 2s\n  disc 50 as disc\n", &entries),
        "shot one 2s\n  disc 50 as disc\n  key disc.x 0 0\n  key disc.x 1s 300\n  key disc.y 0 0\n  key disc.y 1s 0\n"
    );
}

#[test]
fn a_formula_keeps_its_meaning_through_two_moves_and_a_comment_stays() {
    let entries = ["move-things 2 by 10 0", "move-things 2 by 15 0"];
    assert_eq!(
        written("set gap 100\ntext \"x\" at (* 2 gap) 0 ; the unknown\n", &entries),
        "set gap 100\ntext \"x\" at (+ (* 2 gap) 25) 0 ; the unknown\n"
    );
}

#[test]
fn two_numbers_of_one_line_are_reported_as_one_edit() {
    let edits = open("circle 1 2 50\n").command("move-things circle by 10 20").unwrap().edits;
    assert_eq!(edits.iter().map(ToString::to_string).collect::<Vec<_>>(), ["film.fly:1: circle 11 22 50  (was: 1 2)"]);
}

#[test]
fn what_cannot_be_written_is_refused_with_its_line() {
    let script =
        "circle 0 0 50 as ball\narrow 300 300 to ball\nrepeat i 1 3\n  dot (* i 50) 0\nend\nstar 0 0 9 locked\n";
    assert!(refusal(script, "move-things 4 by 5 5").starts_with("film.fly:4:3: a loop made this"));
    assert!(refusal(script, "move-things arrow by 5 5").contains("attached to ball"));
    assert!(refusal(script, "move-things star by 5 5").contains("locked"));
    assert!(refusal(script, "change-thing ball radius wide").contains("wide"));
    assert!(refusal("disc 1\ndisc 2\n", "delete-things disc").contains("no thing is called"));
}

#[test]
fn a_bar_is_trimmed_and_moved_with_its_keys() {
    let script = "shot one 6s\n  disc 50 as ball\n  key ball.x 1s 0\n  key ball.x 2s 300\n";
    let script = written(script, &["time-thing ball from 1s to 3s", "time-thing ball by 2s"]);
    assert!(script.contains("key ball.x 3s 0\n  key ball.x 4s 300"), "{script}");
    let project = open(&format!("{CLEAR}{script}"));
    let shows = |frame| Picture::of(&project, frame).coverage() > 0.0;
    assert_eq!([71, 76, 118, 120].map(shows), [false, true, true, false]);
}

#[test]
fn deleting_a_thing_takes_its_keys_and_leaves_its_neighbour_in_place() {
    let script = format!("{CLEAR}circle 200 0 100 as ball\nkey ball.y 0 50\ntext \"A\" under ball\n");
    let project = after(&script, &["delete-things ball"]);
    assert!(!project.script("film.fly").unwrap().contains("ball"));
    let hidden = render(&script.replace("as ball", "as ball hidden")).bounds();
    for (found, expected) in Picture::of(&project, 0).bounds().into_iter().zip(hidden) {
        assert_close(found, expected, 2.0);
    }
}

#[test]
fn grouping_and_ungrouping_leave_the_picture_as_it_is() {
    let script = format!("{CLEAR}color gold\ncircle -200 0 100 as ball\ncolor teal\nstar 200 0 100 as prize\n");
    let grouped = ["group-things ball prize as pair"];
    assert!(Picture::of(&after(&script, &grouped), 0) == render(&script));
    let moved = [grouped[0], "move-things pair by 100 200", "ungroup-thing pair"];
    let expected = script.replace("-200 0", "-100 200").replace("star 200 0", "star 300 200");
    assert!(Picture::of(&after(&script, &moved), 0) == render(&expected));
}

#[test]
fn ordering_brings_a_thing_in_front_in_its_own_colour() {
    let script = "color red\ndisc 100 as low\ncolor blue\ndisc 200 as high\n";
    let picture = Picture::of(&after(script, &["order-things low to front"]), 0);
    assert_eq!([picture.at(0.0, 0.0), picture.at(150.0, 0.0)], [[255, 0, 0, 255], [0, 0, 255, 255]]);
}

#[test]
fn an_ellipsoid_moves_without_changing_its_radii_and_grows_in_all_three() {
    let script = "camera 0 0 5\nellipsoid 1 0.5 0.25\n";
    assert!(written(script, &["move-things ellipsoid by 100 0"]).contains("ellipsoid 1 0.5 0.25 at 0."));
    assert!(written(script, &["scale-things ellipsoid by 2"]).contains("ellipsoid 2 1 0.5"));
}

#[test]
fn a_hidden_blob_does_not_flow_into_its_neighbour() {
    let one = "size 160 90\ncamera 0 0 6\nblob -0.9 0 0 0.8\n";
    assert!(render(&format!("{one}blob 0.9 0 0 0.8 hidden\n")) == render(one));
}

#[test]
fn a_third_number_after_at_is_a_depth() {
    let camera = "size 160 90\ncamera 0 0 6\n";
    assert!(render(&format!("{camera}box 1 at 1 0.5 -2\n")) == render(&format!("{camera}translate 1 0.5 -2\nbox 1\n")));
}

const GRAPH: &str = "axes x 0 6 as graph\nplot (sin x)\ndisc 50\n";

fn commands(script: &str) -> Vec<&str> {
    script.lines().filter_map(|line| line.split_whitespace().next()).collect()
}

#[test]
fn a_graph_is_copied_ordered_and_grouped_with_its_curves() {
    assert_eq!(commands(&written(GRAPH, &["copy-things graph"])), ["axes", "plot", "axes", "plot", "disc"]);
    assert_eq!(commands(&written(GRAPH, &["order-things graph to front"])), ["disc", "axes", "plot"]);
    assert_eq!(commands(&written(GRAPH, &["order-things disc to backward"])), ["disc", "axes", "plot"]);
    assert_eq!(commands(&written(GRAPH, &["group-things graph disc"])), ["group", "axes", "plot", "disc", "end"]);
    assert_eq!(commands(&written(GRAPH, &["add graph"])), ["axes", "plot", "plot", "disc"]);
}

#[test]
fn a_thing_is_copied_to_another_shot_with_its_keys() {
    let script = "shot one 2s\n  text \"Hi\" as title\n  key title.x 1s 50\n\nshot two 2s\n  disc 9 as title\n";
    assert_eq!(
        written(script, &["frame 60", "copy-things 2 here"]),
        format!("{script}  text \"Hi\" as title-2\n  key title-2.x 1s 50\n")
    );
}

#[test]
fn a_group_goes_with_its_last_member() {
    assert_eq!(written("group pair\n  disc 5\nend\ndot 0 0\n", &["delete-things disc"]), "dot 0 0\n");
}

#[test]
fn music_that_outlasts_its_shot_stays_when_that_is_deleted() {
    let script = written("shot one 2\n\nshot two 2s\n", &["frame 1", "add file music.wav", "delete-shot one"]);
    assert_eq!(commands(&script), ["use", "sound", "shot"]);
    assert!(script.contains("sound music at 1\n"), "{script}");
}

#[test]
fn what_is_added_in_a_dissolve_or_on_the_last_frame_is_there_throughout() {
    for frame in ["frame 60", "frame 95"] {
        assert!(!written("shot one 2s\nshot two 2s\n  dissolve 1s\n", &[frame, "add title"]).contains("appear"));
    }
}

#[test]
fn another_planet_is_as_large_as_the_old_one_whatever_the_camera_did() {
    let film = |view: &str| format!("{CLEAR}shot one 2s\n  time 2020-01-01\n  {view}\n  fov 40\n  space stars 0\n");
    let lit = |picture: Picture| picture.pixels().iter().filter(|pixel| pixel[0] > 12).count() as f64;
    let usual = lit(render(&film("view at venus")));
    for (view, entry) in [
        ("view at venus\n  set view.distance 900000", "change-thing 5 at mercury"),
        ("view at jupiter side 10 10\n  key view.side-azimuth 0 5", "change-thing 5 from earth"),
    ] {
        assert_close(lit(Picture::of(&after(&film(view), &[entry]), 0)) / usual, 1.0, 0.35);
    }
    let zooming = film("view at venus").replace("fov 40", "fov (+ 30 frame)");
    assert!(written(&zooming, &["change-thing 5 at mars"]).contains("fov (+ 30 frame)"));
}

#[test]
fn a_planet_in_a_white_film_has_a_black_sky_in_its_own_shot() {
    let project = after("size 64 36\nbackground white\nshot one 2\nshot two 2\n", &["add planet moon on 2020-01-01"]);
    assert!(Picture::of(&project, 0).pixels()[0][0] < 60);
    assert_eq!(Picture::of(&project, 2).pixels()[0], [255; 4]);
}

#[test]
fn ungrouping_keeps_a_graph_and_a_keyed_thing_where_they_are() {
    let keyed = "disc 60 as ball\nend\nkey ball.x 0 -400\nkey ball.x 9 0";
    for members in ["axes x 0 6 y -1 1 size 900 400\nplot (sin x)\nend", keyed] {
        let script = format!("{CLEAR}group all at 100 50 scale 0.6 turn 20\n{members}\n");
        let found = Picture::of(&after(&script, &["ungroup-thing all"]), 0).bounds();
        for (found, expected) in found.into_iter().zip(render(&script).bounds()) {
            assert_close(found, expected, 2.0);
        }
    }
}

#[test]
fn a_pasted_curve_brings_its_axes_and_a_molecule_its_style() {
    let pasted = |first: &str, thing: &str| {
        let script = format!("use \"caffeine.pdb\" as caffeine\nshot one 9\n{first}shot two 9\n");
        written(&script, &["frame 9", &format!("copy-things {thing} here")]).split_once("two 9").unwrap().1.to_owned()
    };
    assert_eq!(commands(&pasted(GRAPH, "4")), ["axes", "plot"]);
    let molecule = "orbit distance 3\natoms spheres\ndraw caffeine fit\n";
    assert!(pasted(molecule, "5").ends_with("atoms spheres\n  draw caffeine fit\n"));
}

#[test]
fn a_narration_stays_in_its_shot_and_subtitles_are_added_once() {
    let entries = ["add file voice.wav whole", "add file talk.srt", "add file talk.srt"];
    assert_eq!(
        commands(&written("shot one 2\nshot two 2s\n", &entries)),
        ["use", "shot", "sound", "shot", "subtitles"]
    );
}

#[test]
fn a_script_from_windows_gets_the_same_lines_with_its_own_line_ends() {
    let script = "shot one 2s\n  disc 50 as ball ; round\n  key ball.x 0 5\n  star 0 0 90\n";
    let entries = ["add planet mars on 2020-01-01", "add graph", "group-things ball star", "copy-things group-1"];
    let entries =
        [&entries[..], &["order-things graph to back", "ungroup-thing group-2", "delete-things ball"]].concat();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut project = open(&windows(script));
    for entry in &entries {
        project.command(entry).unwrap();
    }
    let found = project.script("film.fly").unwrap().trim_start_matches('\u{feff}').to_owned();
    assert_eq!(found, written(script, &entries).replace('\n', "\r\n"));
}

#[test]
fn scheme_runs_the_same_commands() {
    let typed = written("shot one 2s\n", &["add title \"Hi\"", "move-things title by 10 20"]);
    assert_eq!(written("shot one 2s\n", &["(add 'title \"Hi\")", "(move-things 'title 'by 10 (* 4 5))"]), typed);
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_move_is_the_same_on_the_screen_under_any_transform(
        degrees in -180..180, scale in 0.3..3.0f64, across in -300..300i32, upward in -200..200i32,
    ) {
        let script = format!("{CLEAR}rotate {degrees} z\nscale {scale:.2}\nrectangle 10 20 80 40 fill red as plank\n");
        let mut project = after(&script, &[&format!("move-things plank by {across} {upward}")]);
        let [before, moved] = [render(&script), Picture::of(&project, 0)].map(|picture| picture.bounds());
        for (side, by) in [across, upward, across, upward].into_iter().enumerate() {
            assert_close(moved[side] - before[side], by.into(), 2.0);
        }
        project.command("undo").unwrap();
        prop_assert_eq!(project.script("film.fly").unwrap(), script);
    }
}

#[test]
fn a_second_panorama_takes_the_place_of_the_first_and_a_floor_is_added_once() {
    let start = "size 64 36\nbackground white\nshot one 2s\n";
    let lights = |entries: &[&str]| {
        let script = written(start, entries);
        script.lines().map(str::trim).filter(|line| line.starts_with("light")).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(
        lights(&["add light outdoors", "add sphere"]),
        "light sky image outdoors backdrop blur 0.1 turn 0 as daylight"
    );
    let dropped = ["add sphere", "add light studio", "add file harbour.exr"];
    assert_eq!(lights(&dropped), "light sky image harbour backdrop blur 0.1 turn 0 as daylight");
    assert_eq!(lights(&["add file harbour.exr", "add light studio"]), "light sky image studio turn 0 as daylight");

    let floored = written(start, &["add floor", "add sphere", "change-thing sphere made-of glass"]);
    assert!(floored.contains("shadow-floor") && floored.contains("made-of glass"), "{floored}");
    assert!(refusal(&floored, "add floor").contains("already"));
    assert!(refusal(&floored, "add light nowhere").contains("no panorama"));
}

#[test]
fn what_is_added_to_a_scene_with_a_floor_stands_on_it() {
    let scene = |floor: &str| format!("size 64 36\nbackground white\nshot one 2s\n  orbit\n  box 2 3 2\n  {floor}\n");
    let height_of = |script: &str, command: &str| -> [f64; 2] {
        let words: Vec<&str> =
            script.lines().find(|line| line.trim().starts_with(command)).unwrap().split(' ').collect();
        let after =
            |word: &str, by: usize| words[words.iter().position(|own| *own == word).unwrap() + by].parse().unwrap();
        [after("at", 2), after("scale", 1)]
    };
    for (floor, height) in [("shadow-floor", -1.5), ("shadow-floor -2", -2.0)] {
        let [y, scale] = height_of(&written(&scene(floor), &["add sphere"]), "sphere");
        assert_close(y - 0.8 * scale, height, 0.002);
        // The robot is 2.755 high, in a box whose diagonal is 3.273.
        let [y, scale] = height_of(&written(&scene(floor), &["add file robot.glb"]), "draw");
        assert_close(y - 2.755 / 3.273 * scale, height, 0.002);
    }
    let over_space = written("size 64 36\nshot one 2s\n", &["add planet", "add sphere", "add light outdoors"]);
    assert!(!over_space.contains("backdrop"), "{over_space}");
}
