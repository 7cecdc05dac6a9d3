//! Keying an inbetween changes no frame, and pins stay with their two cels.

use flyby::Project;
use glam::DVec2;
use proptest::prelude::*;

use crate::drawing_edits::{run, strokes};
use crate::drawings::{Strokes, apart};
use crate::figures::figure;
use crate::support::{Picture, assert_close, open, seeded};

/// Two cels, the options of their sequence, and the lines after the later pose.
const WAYS: [(&str, &str, &str, &str); 7] = [
    ("circle -300 0 120\nbucket -300 0 red", "stroke 100 -100 400 -100 250 200 closed\nbucket 250 0 blue", "", ""),
    (
        "stroke -300 0 -100 0\nstroke -300 90 -100 90 color gold",
        "stroke 100 0 300 40\nstroke 100 90 300 200",
        "",
        "\npair 1 2\nflip 2",
    ),
    (
        "circle 0 0 200 fill teal\ncircle 0 0 80 hole",
        "stroke -200 -200 200 -200 0 200 closed smooth fill gold\nstroke 0 300 90 380",
        "",
        "",
    ),
    (
        "stroke -300 0 0 200 300 0\nstroke 0 0 0 -200",
        "stroke -100 -300 -300 100\nstroke 0 0 200 0\nstroke 50 50 300 300",
        "classic",
        "",
    ),
    ("stroke 0 0 200 0 400 0", "stroke 0 0 200 0 260 190", "skin arm", ""),
    ("arrow -300 0 0 0 width 9", "arrow 100 100 100 -300 bend 0.2 width 14", "", ""),
    ("text \"Ab\" size 300", "text \"Ox\" size 200 at 100 100", "", ""),
];
const LAWS: [&str; 7] = ["linear", "ease", "accelerate axis y", "arc", "decelerate", "hold", "substitute"];
const PROPS: &str = "size 540 540\ncel way\nstroke 0 0 200 250 400 0 smooth\nend\ncel arm\nstroke -20 40 430 0 -20 -40 closed fill tan\nend\n";

fn frames(project: &mut Project) -> Vec<Strokes> {
    (0..=12).map(|frame| strokes(project, &format!("s {frame}"))).collect()
}

proptest! {
    #![proptest_config(seeded(48))]
    #[test]
    fn keying_an_inbetween_changes_no_frame(
        way in 0..WAYS.len() + 2, seed in 0..100u64, law in 0..LAWS.len(), has_path: bool, keyed in prop::collection::vec(1..12u32, 1..4),
    ) {
        let manner = format!("pose 12 b law {}{}", LAWS[law], if has_path { " path way" } else { "" });
        let script = match WAYS.get(way) {
            Some((a, b, options, hints)) => format!("cel a\n{a}\nend\ncel b\n{b}\nend\nsequence s {options}\npose 0 a\n{manner}{hints}\nend\n"),
            None => figure(seed).1.replace("pose 12 b", &manner),
        };
        let mut project = open(&format!("{PROPS}{script}draw s\n"));
        let lines = frames(&mut project);
        let pictures: Vec<Picture> = (0..=12).map(|frame| Picture::of(&project, frame)).collect();
        for frame in keyed.into_iter().collect::<std::collections::BTreeSet<_>>() {
            run(&mut project, &format!("new-pose s {frame}"));
        }
        for (frame, (now, before)) in frames(&mut project).iter().zip(&lines).enumerate() {
            prop_assert!(now.len() == before.len() && apart(now, before) < 1.0, "frame {frame}");
            // A shift of under a pixel changes no pixel by more than half.
            let picture = Picture::of(&project, frame as u32);
            let differs = |(a, b): (&[u8; 4], &[u8; 4])| (0..4).any(|part| a[part].abs_diff(b[part]) > 128);
            prop_assert!(!picture.pixels().iter().zip(pictures[frame].pixels()).any(differs), "frame {frame}");
        }
    }
}

fn middle(stroke: &[DVec2]) -> DVec2 {
    stroke[0].midpoint(stroke[stroke.len() - 1])
}

#[test]
fn the_copy_of_an_inbetween_has_its_strokes_and_its_bucket() {
    let (a, b, ..) = WAYS[0];
    let mut project =
        open(&format!("cel a\n{a}\nend\ncel b\n{b}\nend\nsequence s\npose 0 a\npose 12 b\nend\ndraw s\n"));
    run(&mut project, "new-pose s 6 as half");
    let text = project.script("cels/half.fly").unwrap();
    assert_eq!(["stroke", "bucket"].map(|word| text.matches(word).count()), [1, 1]);
    assert!(project.script("film.fly").unwrap().contains("pose 6 half between a b"));
}

#[test]
fn a_breakdown_that_is_redrawn_keeps_the_law_the_path_and_the_pins_of_its_way() {
    let bars = |x: u32| format!("stroke {x} 0 {x} 10\nstroke {x} 100 {x} 110");
    let mut project = open(&format!(
        "cel way\nstroke 0 0 200 200 400 0\nend\ncel a\n{}\nend\ncel b\n{}\nend\nsequence s\npose 0 a\npose 12 b law accelerate path way\npair 1 2\nend\ndraw s\n",
        bars(0),
        bars(400)
    ));
    let before = frames(&mut project);
    run(&mut project, "new-pose s 9 as key\ninto key\nstyle-strokes color red\nend");
    for (frame, (now, before)) in frames(&mut project).iter().zip(&before).enumerate() {
        assert!(apart(now, before) < 0.5, "frame {frame}");
    }
    // Halfway to the breakdown, the law has gone a quarter of the way there.
    run(&mut project, "into key\nmove-strokes by 0 80\nend");
    let now = strokes(&mut project, "s 4.5");
    let before = [vec![DVec2::new(56.25, 55.0 + 56.25)]];
    assert_close(middle(&now[0]).midpoint(middle(&now[1])).distance(before[0][0] + DVec2::Y * 20.0), 0.0, 0.1);
}

#[test]
fn a_pin_stays_with_its_two_cels_wherever_their_poses_go() {
    let bars = |x: u32| format!("stroke {x} 0 {x} 10\nstroke {x} 100 {x} 110\nstroke {x} 300 {x} 310");
    let script = format!(
        "cel a\n{}\nend\ncel b\n{}\nend\ncel c\nstroke 0 0 0 10\nend\nsequence s\npose 0 a\npose 10 b\npair 1 3\npose 20 c\nend\ndraw s\n",
        bars(0),
        bars(100)
    );
    let mut project = open(&script);
    let pinned = strokes(&mut project, "s 5");
    let is_pinned_at =
        |project: &mut Project, frame: u32| apart(&strokes(project, &format!("s {frame}")), &pinned) < 1e-3;
    run(&mut project, "move-pose s 10 to 0");
    assert!(is_pinned_at(&mut project, 5));
    run(&mut project, "move-pose s 10 to 20");
    assert!(project.warnings().is_empty());
    run(&mut project, "delete-pose s 10\nmove-pose s 0 to 30");
    assert!(is_pinned_at(&mut project, 25));
    run(&mut project, "move-pose s 30 to 10\nmatch-pose s 20 pair 3 1");
    assert!(!is_pinned_at(&mut project, 15) && !project.script("film.fly").unwrap().contains("pair"));
}

#[test]
fn a_path_that_is_replaced_leaves_the_script() {
    let mut project = open("cel a\ncircle 0 0 5\nend\nsequence s\npose 0 a\npose 9 a\nend\ndraw s\n");
    for path in ["one", "two"] {
        run(&mut project, &format!("into {path}\nstroke 0 0 5 5 9 0\nend\nput-pose s 9 path {path}"));
    }
    assert!(project.script("cels/one.fly").is_err() && !project.script("film.fly").unwrap().contains("one"));
    run(&mut project, "undo");
    assert!(project.script("cels/one.fly").is_ok());
}
