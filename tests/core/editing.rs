//! Editing commands change what they should of the text, and nothing else; undo brings it back.

use flyby::{Project, Steering};
use proptest::prelude::*;

use crate::support::{Picture, assert_close, numbers, open, output};

const FILM: &str = "; Title\nfps 24\n\n; The first\nshot one 20\n  key x 0   0    ; start\n  key x 10  50 ease ; end\n  \
                    set r  30 ; size\n  translate x 0 0\n  disc r as dot\n\n; The second\nshot two\n  orbit distance 4\n  \
                    fov zoom\n  set zoom 30\n  planet\n";

fn text(project: &Project) -> String {
    project.script("film.fly").unwrap()
}

#[track_caller]
fn assert_edit(script: &str, entry: &str, before: &str, after: &str) {
    assert!(script.contains(before));
    for line_break in ["\n", "\r\n"] {
        let saved = |text: &str| text.replace('\n', line_break);
        let mut project = open(&saved(script));
        project.command(entry).unwrap();
        assert_eq!(text(&project), saved(&script.replacen(before, after, 1)));
        project.command("undo").unwrap();
        assert_eq!(text(&project), saved(script));
    }
}

#[test]
fn keys_are_moved_changed_copied_and_deleted_in_place() {
    assert_edit(FILM, "move-keys x 10 by 5", "x 10  50", "x 15  50");
    assert_edit(FILM, "move-keys x 0 x 10 by 10", "x 0   0    ; start\n  key x 10", "x 10   0    ; start\n  key x 20");
    assert_edit(FILM, "change-key x 10 value -7.5", "  50 ease", "  -7.5 ease");
    assert_edit(FILM, "change-key x 10 law smooth", "50 ease", "50");
    assert_edit(FILM, "change-key x 10 bezier 0.4 0 0.2 1", "50 ease", "50 bezier 0.4 0 0.2 1");
    assert_edit(FILM, "copy-keys x 10 by -5", "; start\n", "; start\n  key x 5 50 ease\n");
    assert_edit(FILM, "key x 5 1", "; start\n", "; start\n  key x 5 1\n");
    assert_edit(FILM, "delete-keys x 0", "key x 0   0    ; start", "; start");
    assert_edit("key x 0 1\nkey x 5 2\ndisc x\n", "delete-keys x 5 x 0", "key x 0 1\nkey x 5 2\n", "set x 1\n");
}

#[test]
fn a_key_that_cannot_be_edited_says_why() {
    let refusal = |script: &str, entry: &str| open(script).command(entry).unwrap_err().message().to_owned();
    assert!(refusal(FILM, "move-keys x 0 by 10").contains("already"));
    assert!(refusal(FILM, "move-keys x 0 by -1").contains("whole frames from 0"));
    assert!(refusal("repeat i 0 3\nkey x i i\nend\ndisc x", "move-keys x 3 by 1").contains("film.fly:2:9"));
    assert!(refusal("set r (* 2 frame)\ndisc r", "adjust r 5\ncommit").contains("computed by (* 2 frame)"));
}

#[test]
fn shots_are_trimmed_moved_and_deleted_with_their_comments() {
    let one = &FILM[FILM.find("; The first").unwrap()..FILM.find("\n\n; The second").unwrap()];
    let two = FILM[FILM.find("; The second").unwrap()..].trim_end();
    assert_edit(FILM, "trim-shot one 12", "one 20", "one 12");
    assert_edit(FILM, "trim-shot two 7", "shot two", "shot two 7");
    assert_edit("fps 30\ndisc 5\n", "trim-shot main 7", "disc", "shot main 7\ndisc");
    assert_edit(FILM, "move-shot two 1", &format!("{one}\n\n{two}"), &format!("{two}\n\n{one}"));
    assert_edit(FILM, "delete-shot one", &format!("{one}\n\n"), "");
    assert_edit(FILM, "delete-shot two", &format!("\n\n{two}"), "");
}

#[test]
fn a_committed_value_goes_where_the_old_one_came_from() {
    assert_edit(FILM, "adjust r 45\ncommit", "r  30", "r  45");
    assert_edit(FILM, "adjust dot.radius 45\ncommit", "r  30", "r  45");
    assert_edit(FILM, "frame 10\nadjust x 9\ncommit", "  50 ease", "  9 ease");
    assert_edit(FILM, "frame 4\nadjust x 9\ncommit", "; start\n", "; start\n  key x 4 9\n");
    assert_edit(FILM, "frame 20\nadjust fov 50\ncommit", "zoom 30", "zoom 50");
    assert_edit(
        FILM,
        "frame 20\nadjust orbit.at-y 1\nadjust orbit.distance 6\ncommit",
        "distance 4",
        "distance 6 at 0 1 0",
    );
    assert_edit("time 1981-08-25\nshow saturn\n", "adjust time \"Aug 26 1981 03:00\"\ncommit", "08-25", "08-26T03:00");
    assert_edit("(disc 5 'as 'dot)\n", "adjust dot.radius 8\ncommit", "'dot)\n", "'dot)\nset dot.radius 8\n");
}

#[test]
fn a_pending_value_is_in_the_picture_but_not_in_the_text() {
    let mut project = open("size 108 108\nbackground none\n(set 'r 100)\ndisc r");
    let script = text(&project);
    let instructions = project.scheme_instructions();
    project.adjust("r", 200.0).unwrap();
    assert_close(Picture::of(&project, 0).coverage(), std::f64::consts::PI * 400.0, 3.0);
    assert_eq!((text(&project), project.scheme_instructions()), (script, instructions));
    assert!(project.adjust("r", -1.0).is_err());
    project.command("revert").unwrap();
    assert_close(Picture::of(&project, 0).coverage(), std::f64::consts::PI * 100.0, 3.0);
}

#[test]
fn record_keys_the_present_values() {
    let mut project = open("shot a 11\nset r 10\nset twice (* 2 r)\ndisc twice\n");
    project.command("record\nframe 10\nadjust r 30\nrecord").unwrap();
    assert_eq!(text(&project), "shot a 11\nset r 10\nset twice (* 2 r)\ndisc twice\nkey r 0 10\nkey r 10 30\n");
}

#[test]
fn a_preview_is_no_step_and_a_failed_one_leaves_the_last() {
    let mut project = open(FILM);
    project.preview("move-keys x 0 by 3").unwrap();
    project.preview("move-keys x 0 by 4").unwrap();
    assert!(project.preview("move-keys x 0 by 10").is_err());
    assert_eq!(text(&project), FILM.replace("x 0   0", "x 4   0"));
    project.command("move-keys x 0 by 5").unwrap();
    project.command("undo").unwrap();
    assert_eq!(text(&project), FILM);
    assert!(project.command("undo").is_err());
}

#[test]
fn both_cameras_steer_alike_and_a_pan_follows_the_pointer() {
    for camera in ["orbit distance 6 azimuth 90 tilt 20", "camera 6 0 0 tilt 20"] {
        let film = |camera: &str| {
            open(&format!("size 216 216\nbackground none\n{camera}\ntranslate 0 0.01 0\nscale 0.3\nplanet"))
        };
        let mut project = film(camera);
        let (x, y) = Picture::of(&project, 0).centroid();
        project.steer(Steering::Pan(0.2, -0.1)).unwrap();
        project.command("commit").unwrap();
        assert_close(Picture::of(&project, 0).centroid().0 - x, 216.0, 2.0);
        assert_close(Picture::of(&project, 0).centroid().1 - y, -108.0, 2.0);

        let mut project = film(&camera.replace(" tilt 20", ""));
        project.steer(Steering::Orbit(0.5, -1.0 / 6.0)).unwrap();
        project.steer(Steering::Zoom(2.0)).unwrap();
        let expected = Picture::of(&film(&format!("camera 0 1.5 {}", 0.75f64.sqrt() * 3.0)), 0);
        assert_close(Picture::of(&project, 0).coverage() / expected.coverage(), 1.0, 0.001);
        assert_close(Picture::of(&project, 0).centroid().1, expected.centroid().1, 0.1);
    }
}

#[test]
fn a_bezier_key_follows_css_and_a_track_can_loop() {
    // CSS's "ease" is 0.8024 of the way at half time.
    assert_close(
        numbers(&output("key x 0 0\nkey x 10 1 bezier 0.25 0.1 0.25 1\nframe 5\nprint x"))[0],
        0.802_403,
        1e-5,
    );
    assert_eq!(
        output(
            "shot a 99\nkey x 2 0\nkey x 12 10 linear\nloop x\n(write (map (lambda (it) (value 'x it)) '(1 12 15 41)))"
        ),
        "(0 10 3 9)"
    );
}

#[test]
fn a_line_test_draws_the_outline_where_the_planet_ends() {
    let mut project = open("size 1080 1080\nbackground white\nscale 400 300 400\nrotate 15 x\nrotate 15 y\nplanet");
    project.command("line-test on").unwrap();
    let picture = Picture::of(&project, 0);
    assert!(picture.light_at(399.5, 0.5) > 0.5 && picture.light_at(0.5, -299.5) > 0.5);
    assert_eq!([picture.light_at(410.0, 0.0), picture.light_at(385.0, 20.0)], [0.0, 0.0]);
}

proptest! {
    #![proptest_config(crate::support::seeded(60))]
    #[test]
    fn any_run_of_edits_can_be_undone_and_redone_and_reopens_the_same(choices in prop::collection::vec((0..14usize, 0..22u32), 1..16)) {
        let mut project = open(FILM);
        let mut texts = vec![FILM.to_owned()];
        for (kind, n) in choices {
            let entries = [
                format!("frame {n}"), format!("key x {n} 7"), format!("move-keys x 10 by {n}"), format!("copy-keys x 0 by {n} to two"),
                format!("delete-keys x {n}"), format!("trim-shot one {n}"), "move-shot one 2".into(), format!("shot s{n} 3"),
                format!("adjust r {n}\ncommit"), format!("adjust orbit.tilt {n}\ncommit"), "record".into(), format!("(disc {n})"),
                "layer".into(), "delete-shot two".into(),
            ];
            if project.command(&entries[kind]).is_ok() && texts.last() != Some(&text(&project)) {
                texts.push(text(&project));
            }
            prop_assert_eq!(&text(&project), texts.last().unwrap());
        }
        let reopened = Project::unpack(&project.pack()?)?;
        for frame in 0..project.frames() {
            prop_assert_eq!(reopened.frame(frame)?.dump()?, project.frame(frame)?.dump()?);
        }
        for (command, expected) in texts.iter().rev().skip(1).map(|text| ("undo", text)).chain(texts.iter().skip(1).map(|text| ("redo", text))) {
            project.command(command)?;
            prop_assert_eq!(&text(&project), expected);
        }
    }
}
