//! Controls, tools, and the entries that the listener sends.

use flyby::Project;

use crate::command_line::Workshop;
use crate::support::{Picture, numbers, open, render};

const PANEL: &str = "size 64 36\nset r 100\nset tint red\npanel \"Disc\"\n  slider r 10 500\n  color-picker tint\n  \
                     button \"Small\" set r 20\nend\nconnect wheel r by 50 between 10 500\nconnect n go two\n\
                     shot one 5\n  color tint\n  disc r\nshot two 5\n  disc r\n";
const LIT: &str = "size 64 36\nshot one 5\n  camera 0 0 4\n  light sun 1 1 1\n  sphere\nshot two 5\n  camera 0 0 4\n  \
                   light spot 0 3 3 as lamp\n  sphere\n";

fn value(project: &mut Project, name: &str) -> f64 {
    numbers(&project.command(&format!("print {name}")).unwrap().output)[0]
}

#[test]
fn controls_change_the_picture_with_no_scheme_and_leave_the_script_until_a_commit() {
    let mut project = open(&format!("(define unused 1)\n{PANEL}"));
    let script = project.script("film.fly").unwrap().to_owned();
    let instructions = project.scheme_instructions();
    for entry in ["press r 300", "press tint blue", "press wheel 2"] {
        project.command(entry).unwrap();
    }
    assert!(Picture::of(&project, 0) == render("size 64 36\ncolor blue\ndisc 400"));
    assert!(Picture::of(&project, 5) == render("size 64 36\ndisc 400"));
    assert_eq!((project.scheme_instructions(), &*project.script("film.fly").unwrap()), (instructions, &*script));

    project.command("press wheel 9").unwrap();
    assert_eq!(value(&mut project, "r"), 500.0);
    project.command("press Small\ncommit").unwrap();
    assert!(Picture::of(&open(&project.script("film.fly").unwrap()), 0) == render("size 64 36\ncolor blue\ndisc 20"));
    project.command("press n").unwrap();
    assert_eq!(project.playhead(), 5);
}

#[test]
fn a_callback_keeps_its_state_and_a_failing_one_changes_nothing() {
    let mut project = open(
        "set r 1\ndisc r\n(define count 0)\n(button \"More\" 'call (lambda () (set! count (+ count 1)) (adjust 'r (* 10 count))))\n\
         (button \"Wrong\" 'call (lambda () (adjust 'r 7) (car 5)))",
    );
    project.command("press More").unwrap();
    project.command("press More").unwrap();
    assert!(project.command("press Wrong").is_err());
    assert_eq!(value(&mut project, "r"), 20.0);
}

#[test]
fn the_command_line_takes_controls_and_shows_nothing() {
    let without = Workshop::with("size 64 36\ncolor red\ndisc 100");
    let with = Workshop::with(PANEL);
    let run = with.run("run film.fly");
    assert!(run.status.success() && run.stdout.is_empty() && run.stderr.is_empty());
    assert_eq!(with.render("out", "--frames 0"), without.render("out", ""));
}

#[test]
fn a_control_of_no_symbol_is_warned_of() {
    let project = open("set radius 1\ndisc radius\nslider radious 0 9");
    assert!(project.warnings()[0].to_string().contains("did you mean \"radius\""));
}

#[test]
fn a_tool_keeps_its_definitions_through_edits_and_out_of_the_script() {
    let mut project = open("set r 1\ndisc r\n");
    project.tool_command("(define (grow by) (adjust 'r (+ (value 'r) by)))").unwrap();
    project.command("text \"edited\"").unwrap();
    project.tool_command("(grow 4)").unwrap();
    assert_eq!(project.tool_command("(* 2 (value 'r))").unwrap().output, "10\n");
    project.tool_command("commit").unwrap();
    project.tool_command("(translate 1 2 3)").unwrap();
    assert_eq!(project.script("film.fly").unwrap(), "set r 5\ndisc r\ntext \"edited\"\ntranslate 1 2 3\n");

    assert!(project.tool_command("(begin (disc 3) (adjust 'nothing 1))").is_err());
    assert!(!project.script("film.fly").unwrap().contains("disc 3"));
    assert!(project.tool_command("(define (half").unwrap_err().is_unfinished());
}

#[test]
fn the_lighting_tool_moves_colours_saves_and_loads_lights() {
    let mut project = open(LIT);
    for entry in ["tool lighting", "press \"Name the lights\"", "press X -2", "press Colour red", "press Save"] {
        project.command(entry).unwrap_or_else(|error| panic!("{entry}: {error:#}"));
    }
    let expected = render("size 64 36\ncamera 0 0 4\nlight sun -2 1 1 color red\nsphere");
    assert!(Picture::of(&project, 0) == expected);
    project.command("revert").unwrap();
    assert!(Picture::of(&project, 0) != expected);
    project.command("press \"lights/one.scm\"").unwrap();
    assert!(Picture::of(&project, 0) == expected);

    project.command("press two").unwrap();
    project.command("press \"Aim X\" 1.5").unwrap();
    assert_eq!((project.playhead(), value(&mut project, "lamp.at-x")), (5, 1.5));
    project.command("press \"Add a point\"").unwrap();
    assert!(project.script("film.fly").unwrap().contains("light point 2 4 3 as point-1"));
}

#[test]
fn saved_settings_commit_over_a_named_colour_and_an_unset_fov_can_be_read() {
    let mut project = open("shot one 5\n  camera 0 0 4\n  light sun 1 1 1 color wheat as key\n  sphere\n");
    for entry in ["tool lighting", "press Intensity 2", "press Save", "revert", "press \"lights/one.scm\"", "commit"] {
        project.command(entry).unwrap_or_else(|error| panic!("{entry}: {error:#}"));
    }
    assert_eq!((value(&mut project, "key.intensity"), value(&mut project, "fov")), (2.0, 40.0));
}

#[test]
fn a_saved_set_holds_only_what_was_changed_and_fits_other_lights_by_their_order() {
    let lit = |name: &str| {
        format!("camera 0 0 4\nkey glow 0 1\nkey glow 4 3\nlight sun 1 1 1 intensity glow as {name}\nsphere\n")
    };
    let mut project = open(&format!("shot one 5\n{}shot two 5\n{}", lit("key"), lit("lamp")));
    let entries =
        ["tool lighting", "press Colour red", "press Save", "revert", "frame 3", "press \"lights/one.scm\"", "commit"];
    for entry in entries.into_iter().chain(["press two", "press \"lights/one.scm\"", "commit"]) {
        project.command(entry).unwrap_or_else(|error| panic!("{entry}: {error:#}"));
    }
    let script = project.script("film.fly").unwrap();
    assert!(!project.script("lights/one.scm").unwrap().contains("intensity"));
    assert_eq!([script.matches("key glow").count(), script.matches("intensity glow").count()], [4, 2]);
    assert_eq!(script.matches("red").count() + script.matches("#ff0000").count(), 2, "{script}");
}
