//! Subtitles, voices and other versions of a film.

use flyby::Project;

use crate::support::{Picture, assert_close, folder, open_with, silence};

const CLEAN: &str =
    "1\n00:00:00,500 --> 00:00:01,000\nFish & <i>chips</i>\na < b\n\n2\n00:00:02,000 --> 00:00:03,000\n1984\n\n";

fn with(name: &str, text: &[u8]) -> Result<Project, String> {
    let script = format!("size 216 384\nbackground none\nshot one 4s\nsubtitles {name}");
    Project::open(folder(&[("film.fly", script.as_bytes()), (name, text)]), "film.fly")
        .map_err(|error| error.to_string())
}

#[test]
fn subtitles_read_the_same_however_they_were_saved() {
    let files = [
        CLEAN.to_owned(),
        format!("\u{feff}\n{}", CLEAN.replace('\n', " \r\n").trim_end()),
        CLEAN.replace("\n\n", "\n").replace(',', "."),
        CLEAN.replace("1\n00", "00").replace("2\n00", "\n\n00").replace(",500", ",5").replace("Fish", "<font color=\"red\">Fish</font>"),
        "WEBVTT - a title\nKind: captions\n\nNOTE about\nit\n\nfirst\n00:00.500 --> 00:01.000 align:center\n<v Ann>Fish &amp; <i>chips</i>\na &lt; b\n\nNOTE more\n\nsecond\n00:02.000 --> 00:03.000\n<c.loud>1984</c>\n".into(),
    ];
    for file in files {
        assert_eq!(
            with("a.srt", file.as_bytes()).unwrap().subtitle_files(0..=95),
            [("srt".into(), CLEAN.into())],
            "{file}"
        );
    }
}

#[test]
fn a_faulty_file_is_refused_by_its_line() {
    for (from, to, line) in [
        ("00:00:02,000 -->", "00:00:02,000 ->", 7),
        ("03,000", "01,000", 7),
        ("00:00:02,000", "00:0x:02", 7),
        ("00:00:02,000 --> 00:00:03,000\n", "", 6),
    ] {
        let error = with("a.srt", CLEAN.replace(from, to).as_bytes()).err().unwrap();
        assert!(error.contains(&format!("line {line}")), "{error}");
    }
    assert!(
        with("a.srt", b"1\n00:00:01,000 --> 00:00:02,000\ncaf\xe9\n").err().unwrap().contains("line 3 is not UTF-8")
    );
}

#[test]
fn subtitles_show_on_time_within_the_margins_of_an_upright_frame() {
    let long = format!(
        "1\n00:00:01,000 --> 00:00:02,000\n{} {}\n",
        "Donaudampfschifffahrtsgesellschaftskapitänswitwe",
        "and so on ".repeat(6)
    );
    let project = with("a.srt", long.as_bytes()).unwrap();
    assert_eq!([23, 24, 47, 48].map(|frame| Picture::of(&project, frame).coverage() > 0.0), [false, true, true, false]);
    let [left, bottom, right, top] = Picture::of(&project, 30).bounds();
    assert!(left > -275.0 && right < 275.0 && bottom > -500.0 && top < 0.0, "{left} {bottom} {right} {top}");
}

#[test]
fn subtitles_beside_a_part_of_the_film_count_from_its_start_and_stay_text() {
    let mut project = with("a.vtt", b"WEBVTT\n\n00:00.500 --> 00:02.000\n<script>a &amp; b\n").unwrap();
    project.set_version(&[], false).unwrap();
    assert_eq!(Picture::of(&project, 30).coverage(), 0.0);
    assert_eq!(
        project.subtitle_files(24..=95)[0].1,
        "WEBVTT\n\n1\n00:00:00.000 --> 00:00:01.000\n&lt;script&gt;a &amp; b\n\n"
    );
}

#[test]
fn a_version_overrides_sets_and_the_files_that_they_name() {
    let script = "set language \"en\"\nset count 2\nuse (join language \".wav\") as voice\nshot one 3s\n  sound voice\nprint language (* 2 count)";
    let mut project = open_with(script, &[("en.wav", &silence(800)), ("2020.wav", &silence(800))]);
    project.set_version(&[("language".into(), "2020".into()), ("count".into(), "1.5".into())], true).unwrap();
    assert_eq!((project.output(), &*project.sounds()[0].path), ("2020 3\n", "2020.wav"));
    assert!(
        project
            .set_version(&[("langauge".into(), "fr".into())], true)
            .unwrap_err()
            .message()
            .contains("did you mean \"language\"")
    );
}

#[test]
fn a_version_moves_a_cue_and_all_that_hangs_on_it() {
    let script = |time: &str| {
        format!(
            "size 96 54\nshot one\n  key x 0 0\n  key x late 500\n  dot x 0 300 as ball\n  appear ball at early\n  \
             cue early {time}\n  cue late (+ early 1s)\nprint early late"
        )
    };
    let mut project = open_with(&script("0.5s"), &[]);
    let wanted = open_with(&script("1.5s"), &[]);
    for time in ["1.5s", "36"] {
        project.set_version(&[("early".into(), time.into())], true).unwrap();
        assert_eq!((project.output(), project.frames()), ("36 60\n", 61));
        assert!([30, 45, 60].iter().all(|&frame| Picture::of(&project, frame) == Picture::of(&wanted, frame)));
    }
    for time in ["-3", "soon", "\"a b\""] {
        assert!(project.set_version(&[("early".into(), time.into())], true).is_err(), "{time}");
    }
}

#[test]
fn music_fades_in_and_ducks_under_a_voice() {
    let script = "use m.wav as music\nuse v.wav as voice\nshot one 8s\n  sound music fade-in 1s under voice duck 0.2\n  sound voice at 3s";
    let envelope =
        open_with(script, &[("m.wav", &silence(64_000)), ("v.wav", &silence(16_000))]).sounds()[0].envelope.clone();
    let level = |time: f64| {
        let next = envelope.partition_point(|(at, _)| *at <= time);
        let [from, to] = [envelope[next - 1], envelope[next]];
        from.1 + (to.1 - from.1) * (time - from.0) / (to.0 - from.0)
    };
    for (time, expected) in [(0.0, 0.0), (0.25, 0.25), (1.0, 1.0), (2.7, 1.0), (3.0, 0.2), (4.9, 0.2), (5.7, 1.0)] {
        assert_close(level(time), expected, 1e-6);
    }
}

#[test]
fn a_language_is_not_tried_by_halves() {
    let files: [(&str, &[u8]); 2] = [("en.srt", CLEAN.as_bytes()), ("fr.srt", CLEAN.as_bytes())];
    let mut project = open_with("set language \"en\"\nshot a 4s\nsubtitles (join language \".srt\")", &files);
    assert!(project.command("adjust language \"fr\"").unwrap_err().message().contains("set language \"fr\""));
}
