//! Drawing at the console, and SVG in and out.

use flyby::{Info, Project};
use glam::DVec2;

use crate::drawings::{Strokes, area, length};
use crate::support::{Picture, assert_close, folder, open, open_with, shared};

pub fn run(project: &mut Project, entry: &str) -> String {
    project.command(entry).unwrap_or_else(|error| panic!("{entry}: {error:#}")).output
}

pub fn strokes(project: &mut Project, words: &str) -> Strokes {
    serde_json::from_str(&run(project, &format!("strokes {words}"))).unwrap()
}

#[test]
fn gestures_rewrite_only_their_strokes_and_come_back_byte_for_byte() {
    let script =
        "cel box\n  stroke 0 0 100.0 0  100 100 0 100 closed fill red ; a square\n  stroke 5 5 9 9\nend\ndraw box\n";
    let mut project = open(script);
    let before = Picture::of(&project, 0);
    for entry in ["reverse-strokes 1", "reverse-strokes 1", "pull-point 100 100 50 -40", "pull-point 50 -40 100 100"] {
        run(&mut project, &format!("into box\n{entry}\nend"));
    }
    assert_eq!(project.script("film.fly").unwrap(), script);
    assert!(Picture::of(&Project::unpack(&project.pack().unwrap()).unwrap(), 0) == before);
    run(&mut project, "into box\nerase-strokes 2\nstroke 1 2 3 4 color blue\nend");
    assert_eq!(project.script("film.fly").unwrap(), script.replace("stroke 5 5 9 9", "stroke 1 2  3 4 color #0000ff"));
    run(&mut project, "undo");
    assert_eq!(project.script("film.fly").unwrap(), script);
}

#[test]
fn a_sequence_is_built_and_rearranged_at_the_console() {
    let mut project = open("show saturn\n");
    run(&mut project, "new-pose s 0 as one\ninto one\nstroke 0 0 10 0\nstroke 0 20 10 20\nstroke 0 40 10 40\nend");
    run(&mut project, "new-pose s 10 as two\ninto two\nmove-strokes by 50 0\nend");
    assert!(project.script("cels/two.fly").unwrap().contains("stroke 50 40  60 40"));
    assert_eq!((project.frames(), strokes(&mut project, "s 5")[2][0]), (11, DVec2::new(25.0, 40.0)));

    let plain = project.script("film.fly").unwrap();
    run(&mut project, "match-pose s 10 flip 2\nmatch-pose s 10 flip 2");
    assert_eq!(project.script("film.fly").unwrap(), plain);
    run(&mut project, "match-pose s 10 pair 3 1");
    let pinned = strokes(&mut project, "s 5");
    assert_close(pinned[2][0].midpoint(pinned[2][1]).y, 20.0, 1e-6);
    assert_eq!(strokes(&mut Project::unpack(&project.pack().unwrap()).unwrap(), "s 5"), pinned);
    run(&mut project, "into one\nerase-strokes 1\nend");
    assert!(project.script("film.fly").unwrap().contains("pair 2 1"));

    run(&mut project, "put-pose s 20 one law ease\nmove-pose s 10 to 12 ripple\nmove-pose s 12 to 22\ndelete-pose s 0");
    assert_eq!(run(&mut project, "poses s"), "1 12 0 one ease\n2 22 10 two linear\n");
}

#[test]
fn a_bucket_outlasts_a_push_over_its_seed() {
    let mut project = open("cel c\nstroke -200 0 200 0 0 300 closed\nbucket 0 250 red\nend\ndraw c");
    run(&mut project, "into c\npush-with circle 80 0 400 0 220\nend");
    assert!(project.warnings().is_empty());
    assert_eq!(Picture::of(&project, 0).at(0.0, 50.0), [255, 0, 0, 255]);
}

fn svg(body: &str) -> Project {
    let file = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200">{body}</svg>"#);
    open_with("size 1080 1080\nbackground none\nuse \"a.svg\" as a\ndraw a", &[("a.svg", file.as_bytes())])
}

#[test]
fn svg_transforms_and_fill_rules_are_kept() {
    let moved = strokes(&mut svg(r#"<path d="M1 1L2 2" stroke="red" transform="translate(10) scale(2)"/>"#), "a");
    assert_eq!(moved[0][0], DVec2::new(12.0 - 100.0, 100.0 - 2.0));
    let sheared =
        strokes(&mut svg(r#"<path d="M-10 0A10 10 0 0 0 10 0A10 10 0 0 0 -10 0Z" transform="skewX(45)"/>"#), "a")
            .remove(0);
    assert_close(sheared.iter().map(|point| point.x + 100.0).fold(0.0, f64::max), 14.142, 0.02);
    assert_close(area(&sheared), 314.16, 0.5);
    for (rule, inner, covered) in
        [("evenodd", "h50v50h-50z", 7500.0), ("nonzero", "v50h50v-50z", 7500.0), ("nonzero", "h50v50h-50z", 10_000.0)]
    {
        let film = svg(&format!(r#"<path fill-rule="{rule}" d="M0 0h100v100h-100zM25 25{inner}"/>"#));
        assert_close(Picture::of(&film, 0).coverage(), covered, 1.0);
    }
}

#[test]
fn an_inbetween_goes_out_as_svg_and_comes_back_the_same() {
    let mut film = open(
        "size 1080 1080\nbackground none\ncel a\ncircle 0 0 200 fill teal width 10\ncircle 0 0 80 hole color red\nend\n\
         cel b\nstroke -200 -200 200 -200 200 200 -200 200 closed fill gold width 10\nend\nsequence s\npose 0 a\npose 4 b\nend\ndraw s",
    );
    let back = open_with(
        "size 1080 1080\nbackground none\nuse \"a.svg\" as a\ndraw a",
        &[("a.svg", run(&mut film, "svg s 1").as_bytes())],
    );
    let before = Picture::of(&film, 1);
    let after = Picture::of(&back, 0);
    assert_close(after.coverage(), before.coverage(), 20.0);
    assert_close(after.light(), before.light(), before.light() * 0.01);
}

#[test]
fn sample_svgs_have_their_published_figures() {
    let cases: [(&str, u64, f64, [f64; 4]); 9] = [
        ("arrow-right", 2, 33.80, [5.0, 5.0, 19.0, 19.0]),
        ("arrow-down", 2, 33.80, [5.0, 5.0, 19.0, 19.0]),
        ("play", 1, 51.29, [5.0, 3.0, 19.0, 21.0]),
        ("pause", 2, 80.0, [6.0, 4.0, 18.0, 20.0]),
        ("face-smile", 6, 70.98, [3.0, 3.0, 21.0, 21.0]),
        ("face-frown", 6, 70.98, [3.0, 3.0, 21.0, 21.0]),
        ("Mouse", 1, 1953.8, [61.18, 52.88, 689.02, 340.93]),
        // Its 22nd subpath is a bare move, which draws nothing.
        ("Beaker_water", 21, 0.0, [3.16, 2.50, 361.76, 427.98]),
        ("glycine_chem", 18, 0.0, [9.27, 10.86, 102.68, 52.94]),
    ];
    for (name, count, total, bounds) in cases {
        let Some(path) = shared(&format!("samples/svg/{name}.svg")) else { return };
        // The figures leave out text.
        let file = std::fs::read_to_string(path).unwrap().replace("<text", "<desc").replace("</text", "</desc");
        let info = Info::of(folder(&[("a.svg", file.as_bytes())]), "a.svg").unwrap();
        let info: serde_json::Value = serde_json::from_str(&info.to_json()).unwrap();
        assert_eq!(info["strokes"], count, "{name}");
        assert!(total == 0.0 || (info["length"].as_f64().unwrap() / total - 1.0).abs() < 1e-3, "{name}: {info}");
        let found = [&info["min"][0], &info["min"][1], &info["max"][0], &info["max"][1]];
        assert!(
            found.iter().zip(bounds).all(|(found, bound)| (found.as_f64().unwrap() - bound).abs() < 0.06),
            "{name}: {info}"
        );
    }
}

#[test]
fn sample_icons_morph_as_an_animator_would_have_them() {
    let pair = |a: &str, b: &str, kind: &str| {
        let [a, b] =
            [a, b].map(|name| shared(&format!("samples/svg/{name}.svg")).map(|path| std::fs::read(path).unwrap()));
        let script = format!("use a.svg as a\nuse b.svg as b\nsequence s {kind}\npose 0 a\npose 2 b\nend");
        let mut film = open_with(&script, &[("a.svg", &a?), ("b.svg", &b?)]);
        Some([0, 1, 2].map(|frame| strokes(&mut film, &format!("s {frame}"))))
    };
    let total = |strokes: &Strokes| strokes.iter().map(|stroke| length(stroke)).sum::<f64>();
    let Some(arrow) = pair("arrow-right", "arrow-down", "") else { return };
    assert_close(total(&arrow[1]), 33.80, 0.01);
    assert_close(total(&pair("arrow-right", "arrow-down", "classic").unwrap()[1]), 23.90, 0.01);
    assert!(
        pair("play", "pause", "classic").unwrap().iter().eq(pair("pause", "play", "classic").unwrap().iter().rev())
    );
    let [smile, halfway, _] = pair("face-smile", "face-frown", "").unwrap();
    let moved: Vec<_> = smile
        .iter()
        .zip(&halfway)
        .filter(|(a, b)| a[0].distance(b[0]) > 0.05 || (length(a) - length(b)).abs() > 0.05)
        .collect();
    let [(_, mouth)] = moved[..] else { panic!("{} strokes move", moved.len()) };
    assert!((mouth[0].y - mouth[mouth.len() - 1].y).abs() < 0.1);
}
