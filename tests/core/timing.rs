//! Seconds, cues and laws.

use crate::support::{Picture, assert_close, mistake, numbers, open, open_with, output, silence};

#[test]
fn a_change_of_rate_moves_nothing_that_is_timed_in_seconds() {
    let film = |fps: u32| {
        let script = format!(
            "size 192 108\nuse voice.wav as voice\nshot one 3s\n  cue go 0.35s\n  key x go -700\n  key x 2.27s 700 ease\n  dot x 200 150 as ball\n  \
             text \"one two three\" size 200 as words\n  appear words at (+ go 0.31s) each word by slide\n  highlight ball after words by ring\n  \
             sound voice at 0.73s fade-in 0.2s skip 0.1s\nshot two 2s\n  star 0 0 300 as prize\n  appear prize at 0.45s by draw\nfps {fps}"
        );
        open_with(&script, &[("voice.wav", &silence(8000))])
    };
    let slow = film(24);
    for fps in [25, 30, 60] {
        let fast = film(fps);
        assert_eq!(fast.frames(), 5 * fps);
        assert!((0..5).all(|second| Picture::of(&slow, 24 * second) == Picture::of(&fast, fps * second)), "{fps}");
        assert_close(fast.sounds()[0].start, 0.73, 1e-9);
        assert_close(fast.sounds()[0].skip, 0.1, 1e-9);
    }
}

#[test]
fn seconds_stand_wherever_frames_do() {
    let script = "fps 30\nshots one 1s two 1.5s\nwithin two\n  cue here 0.5s\nend\noverlay from here to 2s\n  dot 0 0\nend\nplay from 1s\n\
                  (display (* 2 1.5s))\n(key 'x 0.5s 1)\n(key 'x '1s 2)\nprint \"\" (/ 45 1s)\nshot-list";
    assert_eq!(output(script), "90 1.5\none 0 30\ntwo 30 45");
    let project = open(script);
    assert_eq!(project.playback(), 30..=74);
    assert_eq!([44, 45, 60, 61].map(|frame| Picture::of(&project, frame).light() > 0.0), [false, true, true, false]);
    assert!(mistake("key x 1.5 0").contains("seconds like 1.5s"));
    assert!(mistake("circle 0 0 3s").contains("is a time"));
}

#[test]
fn a_cue_may_stand_below_what_hangs_on_it() {
    assert_eq!(
        output("shot one\n  key x late 8\n  key x 0 0\n  cue early 4\n  cue late (* 2 early)\nvalue x 2\nshot-list"),
        "2\none 0 9"
    );
    assert!(mistake("shot one\n  key x late 8\nshot two\n  cue late 4").contains("no symbol is called \"late\""));
}

#[test]
fn overshoot_and_spring_pass_their_key_and_come_to_rest_on_it() {
    for (law, crossings) in [("overshoot", 1), ("spring", 5)] {
        let values = numbers(&output(&format!("key x 0 0\nkey x 200 1 {law}\nrepeat i 0 200\n  value x i\nend")));
        assert_eq!([values[0], values[200]], [0.0, 1.0]);
        assert_close(values[199], 1.0, 1e-4);
        assert_eq!(values[..200].windows(2).filter(|pair| (pair[0] > 1.0) != (pair[1] > 1.0)).count(), crossings);
        assert_close(values.iter().copied().fold(0.0, f64::max), if law == "spring" { 1.26 } else { 1.1 }, 0.02);
    }
}

#[test]
fn texts_are_compared_so_that_a_version_can_choose_its_words() {
    assert_eq!(output("set l \"en\"\nprint (if (= l \"fr\") 1 2) (if (= l \"en\" \"en\") 1 2)"), "2 1");
    assert!(mistake("print (= 1 \"fr\")").contains("a number is needed"));
}
