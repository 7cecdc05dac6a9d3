//! Moving, trimming or deleting a shot takes all that is its own, and leaves every other shot as it was.

use std::collections::BTreeMap;

use fastrand::Rng;
use flyby::Project;
use proptest::prelude::*;

use crate::drawing_edits::run;
use crate::support::{Picture, open, open_with, seeded, silence};

fn text(project: &Project) -> String {
    project.script("film.fly").unwrap()
}

/// A film of four shots, of all the kinds of line that a person might type in one.
fn film(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut script = "use a.wav as voice\n".to_owned();
    let mut things: Vec<String> = Vec::new();
    let settings = random.usize(..5);
    for shot in 0..4 {
        script += &format!("\n; Shot {shot}\nshot s{shot} {}\n", random.u32(2..6));
        script += if shot == settings { "  size 64 36\n  fps 30\n" } else { "" };
        for line in 0..random.usize(2..8) {
            let name = format!("n{shot}-{line}");
            let n = random.u32(20..400).to_string();
            let lines = match random.usize(..11) {
                0 => format!("disc {n}"),
                1 => format!("key {name} 0 {n}\nkey {name} 3 9 ; ends\ntranslate {name} 0 0\ndisc 90"),
                2 => format!("layer\ncolor #{n:0>3}\ntext \"{n}\" size 400"),
                3 => format!("sound voice at 1 length 1 volume 0.{n}"),
                // It shows nothing, because an overlay may cross a cut.
                4 => "overlay\n  opacity 0\n  disc 50\nend".to_owned(),
                5 | 6 => {
                    things.push(name.clone());
                    match random.usize(..3) {
                        0 => format!("object {name}\n  disc {n}\nend"),
                        1 => format!("cel {name}\n  circle {n} 0 99 filled\nend"),
                        _ => format!("(object '{name} (lambda () (disc {n})))"),
                    }
                }
                7 | 8 => random.choice(&things).map_or("push\npop".into(), |thing| format!("draw {thing}")),
                9 => format!("(text \"{n}\" 'size 300)"),
                _ => format!("repeat i 1 2\n  translate {n} 0 0\n  disc 40\nend"),
            };
            script.extend(lines.lines().map(|line| format!("  {line}\n")));
        }
    }
    if settings == 4 { format!("size 64 36\n{script}") } else { script }
}

/// A shot's pictures, and its sounds by their frame in it and their volume.
type Shot = (Vec<Vec<u8>>, Vec<(u32, String)>);

fn shots(project: &mut Project) -> BTreeMap<String, Shot> {
    let listed = run(
        project,
        "(for-each (lambda (it) (display (format \"~a ~a ~a\\n\" (car it) (cadr it) (list-ref it 2)))) (shot-list))",
    );
    let shot = |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        let [start, length] = [1, 2].map(|at| words[at].parse::<u32>().unwrap());
        let frames = start..start + length;
        let pictures = frames.clone().map(|frame| Picture::of(project, frame).pixels().concat()).collect();
        let sounds =
            project.sounds().into_iter().map(|sound| ((sound.start * project.fps()).round() as u32, sound.volume));
        let own =
            sounds.filter(|sound| frames.contains(&sound.0)).map(|(frame, volume)| (frame - start, volume.to_string()));
        (words[0].to_owned(), (pictures, own.collect()))
    };
    listed.lines().map(shot).collect()
}

proptest! {
    #![proptest_config(seeded(60))]
    #[test]
    fn moving_or_deleting_a_shot_changes_no_other_and_undoes_to_the_same_bytes(
        seed: u64, edits in prop::collection::vec((0..4usize, 0..5usize), 1..4),
    ) {
        let mut project = open_with(&film(seed), &[("a.wav", &silence(8000))]);
        let mut expected = shots(&mut project);
        let mut texts = vec![text(&project)];
        for (shot, place) in edits {
            let name = expected.keys().nth(shot % expected.len()).unwrap().clone();
            let entry = if place == 0 { format!("delete-shot {name}") } else { format!("move-shot {name} {}", place.min(expected.len())) };
            run(&mut project, &entry);
            expected.retain(|other, _| place > 0 || *other != name);
            prop_assert!(shots(&mut project) == expected, "{entry} on\n{}\ngave\n{}", texts[texts.len() - 1], text(&project));
            texts.push(text(&project));
        }
        texts.dedup();
        for earlier in texts.iter().rev().skip(1) {
            run(&mut project, "undo");
            prop_assert_eq!(&text(&project), earlier);
        }
    }
}

#[test]
fn the_lines_after_an_overlay_go_with_their_shot_and_the_films_settings_stay() {
    let script = "use a.wav as voice\nshot one 10\n  size 64 36\n  fps 30\n  overlay\n    disc 5\n  end\n  sound voice\n  text \"One\"\n\nshot two 10\n  disc 9\n";
    let mut project = open_with(script, &[("a.wav", &silence(8000))]);
    run(&mut project, "move-shot one 2");
    assert!(text(&project).find("disc 9") < text(&project).find("text \"One\""));
    assert_eq!(project.sounds()[0].start, 10.0 / 30.0);
    run(&mut project, "delete-shot one");
    assert!(project.sounds().is_empty() && !text(&project).contains("One"));
    assert_eq!((project.size(), project.fps()), ((64, 36), 30.0));
}

#[test]
fn overlays_and_the_range_of_playback_stay_over_their_shot() {
    let script = "shot one 20\nshot two 30\n\noverlay from 25 to 34\n  key r 0 5\n  key r 9 50\n  disc r\nend\nplay from 22 to 40\n";
    for (entry, overlay, play) in [
        ("trim-shot one 10", "from 15 to 24", "from 12 to 30"),
        ("move-shot two 1", "from 5 to 14", "from 2 to 20"),
        ("delete-shot one", "from 5 to 14", "from 2 to 20"),
        ("move-overlay 1 from 3", "from 3 to 12", "from 22 to 40"),
    ] {
        let mut project = open(script);
        run(&mut project, entry);
        let now = text(&project);
        assert!(
            now.contains(&format!("overlay {overlay}\n")) && now.contains(&format!("play {play}\n")),
            "{entry}: {now}"
        );
        run(&mut project, "move-keys r 9 by -2 in overlay-1");
        assert!(text(&project).contains("key r 7 50"));
        run(&mut project, "undo\nundo");
        assert_eq!(text(&project), script);
    }
}

#[test]
fn a_recorded_camera_keeps_its_first_frame_when_it_is_panned_or_zoomed_later() {
    for change in ["adjust orbit.at-x 1", "adjust orbit.tilt 20", "adjust fov 25"] {
        let mut project = open("size 64 36\nshot one 49\n  orbit distance 6\n  fov 40\n  box 1\n");
        run(&mut project, "record");
        let first = Picture::of(&project, 0);
        run(&mut project, &format!("frame 48\n{change}"));
        let last = Picture::of(&project, 48);
        run(&mut project, "commit");
        assert!(first != last && Picture::of(&project, 0) == first && Picture::of(&project, 48) == last, "{change}");
    }
}

#[test]
fn a_pending_value_outlasts_other_edits_and_undo_says_what_it_took_back() {
    let mut project = open("size 64 36\nset r 50\ndisc r\n");
    let radius = |project: &mut Project| run(project, "print r").trim().to_owned();
    run(&mut project, "adjust r 300");
    run(&mut project, "text \"Hi\"");
    assert_eq!(radius(&mut project), "300");
    assert!(project.command("undo").unwrap().notes[0].contains("text \"Hi\""));
    assert_eq!(radius(&mut project), "300");
    assert!(project.command("set r 70").unwrap().notes.concat().contains("overrules the pending value 300"));
    run(&mut project, "undo");
    assert_eq!(radius(&mut project), "300");
}
