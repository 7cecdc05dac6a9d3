//! Inserting and removing time, and moving cues.

use std::fmt::Write;

use flyby::Project;
use proptest::prelude::*;

use crate::support::{Picture, open, open_with, seeded, silence};

const SUBTITLES: &[u8] = b"1\n00:00:00,200 --> 00:00:01,100\nOne\n\n2\n00:00:01,500 --> 00:00:02,750\nTwo\n";
const LAWS: [&str; 9] =
    ["", "", "linear", "ease", "accelerate", "hold", "overshoot", "spring", "bezier 0.1 0.7 0.4 1.2"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % count
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// A frame in one of the ways that it can be written, in a shot whose cue is on frame 10.
    fn time(&mut self, frame: u32) -> String {
        match self.below(4) {
            0 => format!("{:.2}s", f64::from(frame) / 24.0),
            1 if frame >= 10 => format!("(+ mark {})", frame - 10),
            _ => frame.to_string(),
        }
    }

    fn keys(&mut self, name: &str, values: &[&str]) -> String {
        let mut frame = self.below(8);
        let mut lines = String::new();
        for index in 0..2 + self.below(3) {
            let law = if index == 0 { "" } else { self.pick(&LAWS) };
            writeln!(lines, "  key {name} {} {} {law}", self.time(frame), self.pick(values)).unwrap();
            frame += 3 + self.below(12);
        }
        lines
    }

    fn shot(&mut self, name: &str) -> String {
        let mut lines = format!("shot {name} {}\n  cue mark 10\n", self.pick(&["36", "1.5s", "", "45"]));
        lines += self.pick(&["", "", "  fade in 8\n", "  fade out 9\n", "  dissolve 7\n"]);
        lines += &self.keys("x", &["-500", "-130", "0", "270", "510"]);
        lines += &self.keys("tint", &["red", "#20c080", "gold", "white"]);
        lines += &self.keys("r", &["40", "90", "150"]);
        lines += self.pick(&["", "  loop r\n", "  logarithmic r\n"]);
        lines += "  circle x 200 r fill tint as ball\n  text \"a b c\" at 0 -50 size 200 as words\n  star 500 -300 180 filled as star\n";
        let [first, second] = [self.below(15), 12 + self.below(12)].map(|frame| self.time(frame));
        writeln!(
            lines,
            "  appear words at {first} over 9 {}",
            self.pick(&["", "by slide", "each word", "by grow law spring"])
        )
        .unwrap();
        writeln!(
            lines,
            "  {} over 7",
            self.pick(&[
                "vanish star after words",
                "highlight star after words wait 2 by ring",
                "morph star to ball after words"
            ])
        )
        .unwrap();
        writeln!(
            lines,
            "  sound voice at {second} {}",
            self.pick(&["", "length 20 fade 8", "fade-in 10 skip 0.25", "volume (/ r 100)"])
        )
        .unwrap();
        writeln!(
            lines,
            "  sequence {name}-move\n    pose 2 small\n    pose {} large law ease\n    pose 30 small\n  end",
            8 + self.below(15)
        )
        .unwrap();
        lines + &format!("  draw {} at -500 -300\n", self.pick(&[&format!("{name}-move"), "shared", "shared loop"]))
    }

    fn film(&mut self) -> String {
        let start = self.below(40);
        format!(
            "size 96 54\nuse voice.wav as voice\nuse music.wav as music\nsound music fade 12 fade-in 6 volume 0.5\n\
             cel small\n  circle 0 0 60 filled\nend\ncel large\n  stroke -200 0  200 0  0 200 closed filled\nend\n\
             sequence shared\n  pose 0 small\n  pose 20 large\nend\n{}{}subtitles talk.srt size 150 top\n\
             overlay from {start} to {}\n  fade out 5\n  key y 0 -400\n  key y 15 400 ease\n  dot 800 y 90\nend\n",
            self.shot("one"),
            self.shot("two"),
            start + 12 + self.below(8)
        )
    }
}

fn with_files(script: &str) -> Project {
    open_with(script, &[("voice.wav", &silence(12_000)), ("music.wav", &silence(80_000)), ("talk.srt", SUBTITLES)])
}

/// What is heard in the middle of a frame: each file, the place in it, and its level.
fn heard(project: &Project, frame: u32) -> Vec<(String, i64, i64)> {
    let time = (f64::from(frame) + 0.5) / project.fps();
    let mut all = Vec::new();
    for sound in project.sounds().into_iter().filter(|sound| (sound.start..sound.end).contains(&time)) {
        let elapsed = time - sound.start;
        let next = sound.envelope.partition_point(|(at, _)| *at <= elapsed);
        let keyed = match (sound.envelope.get(next.wrapping_sub(1)), sound.envelope.get(next)) {
            (Some(from), Some(to)) => from.1 + (to.1 - from.1) * (elapsed - from.0) / (to.0 - from.0),
            (from, to) => from.or(to).map_or(1.0, |point| point.1),
        };
        let level =
            sound.volume * keyed * if sound.fade > 0.0 { ((sound.end - time) / sound.fade).min(1.0) } else { 1.0 };
        let place = sound.skip + elapsed;
        all.extend(
            (place < (sound.bytes.len() - 44) as f64 / 8000.0)
                .then(|| (sound.path, (place * 1e4).round() as i64, (level * 1e3).round() as i64)),
        );
    }
    all.sort();
    all
}

/// Compares a frame of an edited film with one of the film before. The last digit of a split key may tip a level.
fn assert_same(before: &Project, old: u32, after: &Project, new: u32, edit: &str) {
    let [was, is] = [Picture::of(before, old), Picture::of(after, new)];
    let difference = was.0.rgba().iter().zip(is.0.rgba()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    let scripts = || {
        format!(
            "{edit}: frame {new}, was {old}\n{}\n---\n{}",
            before.script("film.fly").unwrap(),
            after.script("film.fly").unwrap()
        )
    };
    assert!(difference <= 1, "{difference} levels, {}", scripts());
    let [was, is] = [heard(before, old), heard(after, new)];
    // A keyed volume is sampled once a frame from the sound's own start, which may lie between frames.
    let is_near = |(a, b): (&(String, i64, i64), &(String, i64, i64))| {
        a.0 == b.0 && (a.1 - b.1).abs() <= 1 && ((a.2 - b.2).abs() <= 2 || is_beside_cut(edit, old))
    };
    assert!(was.len() == is.len() && was.iter().zip(&is).all(is_near), "{was:?} {is:?}, {}", scripts());
}

fn is_beside_cut(edit: &str, frame: u32) -> bool {
    let numbers: Vec<u32> = edit.split(' ').filter_map(|word| word.parse().ok()).collect();
    [numbers[1], numbers[1] + numbers[0] * u32::from(edit.starts_with("remove"))]
        .iter()
        .any(|edge| frame + 1 == *edge || frame == *edge)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn inserted_time_leaves_every_other_frame_as_it_was(seed: u64) {
        let mut dice = Dice(seed);
        let script = dice.film();
        let before = with_files(&script);
        let mut after = with_files(&script);
        let place = [0, *before.shot("two").unwrap().start(), before.frames()].get(dice.below(20) as usize).copied();
        let place = place.unwrap_or(dice.below(before.frames()));
        let length = 1 + dice.below(20);
        let edit = format!("insert-time {length} at {place}");
        let notes = after.command(&edit).unwrap().notes;
        prop_assert!(!notes.iter().any(|note| note.contains("cannot")), "{notes:?}");
        prop_assert_eq!(after.frames(), before.frames() + length);
        for old in 0..before.frames() {
            assert_same(&before, old, &after, if old < place { old } else { old + length }, &edit);
        }
        after.command("undo").unwrap();
        prop_assert_eq!(after.script("film.fly").unwrap(), script);
    }

    #[test]
    fn removed_time_leaves_every_other_frame_as_it_was(seed: u64) {
        let mut dice = Dice(seed);
        let script = dice.film();
        let before = with_files(&script);
        let mut after = with_files(&script);
        let length = 1 + dice.below(14);
        let place = dice.below(before.frames() - length + 1);
        let edit = format!("remove-time {length} at {place}");
        after.command(&edit).unwrap();
        prop_assert_eq!(after.frames(), before.frames() - length);
        for new in 0..after.frames() {
            assert_same(&before, if new < place { new } else { new + length }, &after, new, &edit);
        }
    }
}

fn edited(script: &str, entry: &str) -> String {
    let mut project = with_files(script);
    project.command(entry).unwrap();
    project.script("film.fly").unwrap()
}

#[test]
fn times_are_rewritten_as_they_were_written() {
    let script = "shot one 6s\n  cue turn 3s\n  key x 0 0\n  key x 2s 100 linear\n  key x turn 100\n  key x (+ turn 1s) 0 ease\n  dot x 0 as a\n  dot 0 0 as b\n  appear a over 1s\n  appear b after a\n";
    let inserted = "shot one 8s\n  cue turn 5s\n  key x 0 0\n  key x 1s 50 linear\n  key x 3s 50 linear\n  key x 4s 100 linear\n  key x turn 100\n  key x (+ turn 1s) 0 ease\n  dot x 0 as a\n  dot 0 0 as b\n  appear a over 1s\n  appear b after a wait 2s\n";
    assert_eq!(edited(script, "insert-time 2s at 1s"), inserted);
    assert_eq!(edited(script, "insert-time 1s at turn\nremove-time 1s at 3s"), script);
    assert_eq!(edited(script, "move-cue turn to 84"), script.replace("turn 3s", "turn 3.5s"));
    assert_eq!(edited(script, "move-keys x 72 by 12"), script.replace("key x turn", "key x (+ turn 0.5s)"));
}

#[test]
fn a_gap_holds_the_picture_and_is_silent() {
    let script = "size 96 54\nuse voice.wav as voice\nshot one 36\n  key x 0 -600\n  key x 35 600 spring\n  dot x 0 200 as a\n  appear a over 30 by grow\n  sound voice\n";
    let mut project = with_files(script);
    project.command("insert-time 10 at 12").unwrap();
    assert!((13..=22).all(|frame| Picture::of(&project, frame) == Picture::of(&project, 12)));
    assert!((12..22).all(|frame| heard(&project, frame).is_empty()));
}

#[test]
fn what_cannot_move_is_named() {
    let script = "shot one 48\n  dot (* 2 frame) 0\n  (drive 'y (lambda (n) n))\n  repeat i 1 3\n    key r (* i 10) i\n  end\n  dot 0 y r\nshot two 24\n  dot film-frame 0\n  dot frame 0\n";
    let notes = open(script).command("insert-time 5 at 15").unwrap().notes.join("\n");
    for wanted in [
        "formula of frame at film.fly:2:7",
        "\"y\" is driven",
        "keys of \"r\" at film.fly:5",
        "formula of film-frame at film.fly:9:7",
    ] {
        assert!(notes.contains(wanted), "{wanted}: {notes}");
    }
    assert_eq!(notes.lines().count(), 4);
}

#[test]
fn removing_time_takes_whole_shots_and_overlays_with_it() {
    let script = "shot one 20\n  dot 0 0\nshot two 10\n  dot 1 0\nshot three 20\n  dot 2 0\noverlay from 21 to 25\n  dot 3 0\nend\noverlay from 40 to 45\n  dot 4 0\nend\n";
    let expected = "shot one 15\n  dot 0 0\nshot three 15\n  dot 2 0\noverlay from 20 to 25\n  dot 4 0\nend\n";
    assert_eq!(edited(script, "remove-time 20 at 15"), expected);
    assert!(open(script).command("remove-time 50 at 0").unwrap_err().message().contains("at most 49"));
}

#[test]
fn a_split_motion_still_hangs_on_its_cue() {
    let script = "shot a 6s\n  cue x 1s\n  key q x 0\n  key q (+ x 1s) 300 linear\n  disc q\n";
    let mut project = open(&edited(script, "insert-time 1s at 1.5s\nmove-cue x to 4s"));
    let values = [96, 108, 132, 144].map(|frame| project.command(&format!("value q {frame}")).unwrap().output);
    assert_eq!(values.concat(), "0\n150\n150\n300\n");
    assert!(project.command("move-cue x to 9s").unwrap_err().message().contains("from 0s to 7s"));
}

#[test]
fn a_jump_stays_one_at_a_higher_rate_and_an_overlay_keeps_its_seconds() {
    let overlay = "overlay from 1s to 1.5s";
    let script = format!("shot a 1s\nshot b 4s\n  key x 0 0\n  key x 4s 400\n  disc x\n{overlay}\n  dot 0 0\nend\n");
    let mut project = open(&edited(&script, "remove-time 2s at 2s\nfps 60"));
    assert!(project.script("film.fly").unwrap().contains(overlay));
    assert!(project.command("frame 119\nprint (< x 100)").unwrap().output.contains("#t"));
}

#[test]
fn a_sound_outlasts_the_shot_that_is_taken_from_under_it() {
    let script =
        "use music.wav as music\nshot title 1s\n  cue go 6\n  sound music at go volume 0.5\nshot main 3s\n  disc 50\n";
    let after = with_files(&edited(script, "remove-time 1s at 0"));
    assert!(heard(&after, 10).len() == 1 && heard(&after, 10) == heard(&with_files(script), 34));
}

#[test]
fn a_subtitle_that_ends_at_the_place_does_not_stay_through_the_gap() {
    let mut project = with_files("shot one 4s\nsubtitles talk.srt");
    project.command("insert-time 1s at 2.75s").unwrap();
    assert!(project.subtitle_files(0..=119)[0].1.contains("--> 00:00:02,750"));
}
