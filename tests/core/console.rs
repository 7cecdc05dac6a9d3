//! Console entries edit the script.

use flyby::Project;

use crate::support::{Picture, open};

const FILM: &str = "; Two shots\nfps 24\n\nshot one 10\n  camera 0 0 5\n  fov 40   ; wide\n  planet\n  layer\n  \
                    text \"One\"\n\nshot two 10\n  disc 50\n";

fn text(project: &Project) -> String {
    project.script("film.fly").unwrap()
}

fn after(entry: &str) -> String {
    let mut project = open(FILM);
    project.command(entry).unwrap();
    text(&project)
}

#[test]
fn an_entry_joins_the_first_layer_of_the_shot_under_the_playhead() {
    assert_eq!(after("rings 1.2 2"), FILM.replace("planet\n", "planet\n  rings 1.2 2\n"));
    assert_eq!(after("frame 12\ndisc 9"), FILM.replace("disc 50\n", "disc 50\n  disc 9\n"));
}

#[test]
fn a_repeated_setting_rewrites_its_line_and_keeps_the_comment() {
    assert_eq!(after("fov 25"), FILM.replace("fov 40", "fov 25"));
    assert_eq!(after("fps 30"), FILM.replace("fps 24", "fps 30"));
    assert_eq!(after("key fov 5 10\nkey fov 5 20"), after("key fov 5 20"));
}

#[test]
fn the_reply_echoes_the_edit() {
    assert_eq!(open(FILM).command("fov 25").unwrap().edits[0].to_string(), "film.fly:6: fov 25  (was: fov 40)");
}

#[test]
fn queries_leave_no_trace() {
    let mut project = open(FILM);
    assert_eq!(project.command("frame 3\nprint frame fov").unwrap().output, "3 40\n");
    assert!(project.command("help key").unwrap().output.starts_with("key NAME FRAME VALUE [LAW]"));
    assert_eq!((text(&project).as_str(), project.playhead()), (FILM, 3));
}

#[test]
fn a_failed_entry_changes_nothing() {
    for entry in ["fov 500", "disc nothing", "fov 20\nframe 12\nshow nowhere", "pop", "load missing.fly", "shot one"] {
        let mut project = open(FILM);
        let before = project.frame(0).unwrap().dump().unwrap();
        assert_eq!(project.command(entry).unwrap_err().place().unwrap().0, "console", "{entry}");
        assert_eq!((text(&project).as_str(), project.playhead()), (FILM, 0));
        assert_eq!(project.frame(0).unwrap().dump().unwrap(), before);
    }
}

#[test]
fn an_open_block_asks_for_more() {
    assert!(open(FILM).command("object ball\ndisc 5").unwrap_err().is_unfinished());
}

#[test]
fn the_last_good_film_stays_while_the_text_has_a_mistake() {
    let mut project = open(FILM);
    assert!(project.write("film.fly", b"shot one 3\ndisk 5").is_err());
    assert_eq!((project.frames(), project.error().unwrap().place()), (20, Some(("film.fly", 2, 1))));
}

#[test]
fn show_rewrites_time_view_and_fov_and_tells_of_the_keys_it_leaves() {
    let mut project =
        open("size 160 90\nkey t 0 1981-08-25\nkey t 9 1981-08-26\ntime t\nview from titan at saturn\nspace");
    let reply = project.command("show saturn from mimas on \"Aug 28 1981\"").unwrap();
    assert!(text(&project).contains("time 1981-08-28\nview from mimas at saturn\nspace\nfov "), "{}", text(&project));
    assert!(reply.notes.iter().any(|note| note.contains("\"t\"")), "{:?}", reply.notes);
    assert!(Picture::of(&project, 0) == Picture::of(&project, 9));

    project.command("key fov 0 60\nkey fov 9 20").unwrap();
    assert!(Picture::of(&project, 9).light() > 2.0 * Picture::of(&project, 0).light());
}

#[test]
fn completion_follows_the_declaration() {
    let mut project = open("set spin 3");
    assert_eq!(project.completions("rot"), ["rotate"]);
    assert_eq!(project.completions("rotate sp"), ["spin"]);
    assert_eq!(project.completions("show saturn fr"), ["from"]);
    assert_eq!(project.completions("show saturn from mim"), ["mimas"]);
}

#[test]
fn play_points_to_playback_and_help_keeps_its_words_apart() {
    let mut project = crate::support::open("shot one 9\n");
    assert!(project.command("play").unwrap().notes.concat().contains("playback on"));
    let found = project.command("help strokes\nhelp erase\nhelp").unwrap().output;
    assert!(found.contains("erase-strokes: Removes") && found.contains("undo, redo"));
}

#[test]
fn completion_goes_on_after_a_flag_and_anywhere_in_any_example() {
    let mut project = open("");
    assert_eq!(project.completions("text \"Hi\" bold si"), ["size"]);
    let reference = std::fs::read_to_string(crate::support::root().join("docs/commands.md")).unwrap();
    for line in reference.split("```\n").skip(1).step_by(2).flat_map(str::lines).filter(|line| !line.contains('(')) {
        let line = format!("{line} ");
        for (space, _) in line.match_indices(' ') {
            assert!(project.completions(&line[..=space]).iter().all(|choice| !choice.is_empty()), "{line}");
        }
    }
}
