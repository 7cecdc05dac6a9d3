//! SVG files as pictures and as cels. `tests/browser/art.spec.js` compares others with Chromium.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use flyby::Project;
use image::RgbaImage;
use rayon::prelude::*;

use crate::command_line::Workshop;
use crate::support::{Picture, assert_close, folder, open_with, png, root, shared};

const RED: [u8; 4] = [255, 0, 0, 255];
const CLEAR: [u8; 4] = [0; 4];

/// A page 200 units wide, with its origin in the middle. Its y runs down.
fn page(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200" viewBox="-100 -100 200 200">{body}</svg>"#
    )
}

/// In the film, a unit is a pixel.
fn film(body: &str, lines: &str) -> Project {
    let script = format!("size 1080 1080\nbackground none\nuse a.svg as a\n{lines}");
    open_with(&script, &[("a.svg", page(body).as_bytes()), ("red.png", &png(2, 2, |_, _| [255, 0, 0]))])
}

fn picture(body: &str, lines: &str) -> Picture {
    Picture::of(&film(body, lines), 0)
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Whether each pixel is within 16 levels of the expected one. At an edge of either picture, it is within 64 of the
/// expected ones around it.
fn agrees(found: &Picture, expected: &RgbaImage) -> bool {
    let (width, height) = expected.dimensions();
    let found = |x: u32, y: u32, channel: usize| i32::from(found.pixels()[(y * width + x) as usize][channel]);
    let on_white = |x: u32, y: u32, channel: usize| {
        let pixel = expected[(x, y)].0.map(i32::from);
        255 + (pixel[channel] - 255) * pixel[3] / 255
    };
    (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).all(|(x, y)| {
        let range = |level: &dyn Fn(u32, u32, usize) -> i32, channel: usize| {
            let rows = |x| (y.saturating_sub(1)..height.min(y + 2)).map(move |y| level(x, y, channel));
            let around = (x.saturating_sub(1)..width.min(x + 2)).flat_map(rows);
            (around.clone().min().unwrap(), around.max().unwrap())
        };
        let is_edge = |channel| [range(&on_white, channel), range(&found, channel)].iter().any(|(a, b)| b - a > 16);
        let is_near = |channel| {
            let (least, most) = range(&on_white, channel);
            (least - 64..=most + 64).contains(&found(x, y, channel))
        };
        (0..3).all(|channel| (found(x, y, channel) - on_white(x, y, channel)).abs() <= 16)
            || (0..3).any(is_edge) && (0..3).all(is_near)
    })
}

#[test]
fn the_public_suite_is_drawn_as_expected() {
    let Some(suite) = shared("samples/svg-suite") else { return };
    let mut files = files_under(&suite);
    files.retain(|file| file.extension().is_some_and(|ending| ending == "svg"));
    let fails = |file: &&PathBuf| {
        let expected = image::open(file.with_extension("png")).unwrap().into_rgba8();
        let (width, height) = expected.dimensions();
        let script =
            format!("size {width} {height}\nbackground white\ncolor black\nuse a.svg as a height 1080\ndraw a");
        !agrees(&Picture::of(&open_with(&script, &[("a.svg", &fs::read(file).unwrap())]), 0), &expected)
    };
    let failed: Vec<_> = files.par_iter().filter(fails).collect();
    assert!(files.len() > 200 && failed.len() * 50 <= files.len(), "{failed:#?}");
}

#[test]
fn colours_are_those_of_todays_css() {
    for (fill, expected) in [
        ("light-dark(#ff0, #000)", [255, 255, 0, 255]),
        ("var(--accent)", [0, 128, 0, 255]),
        ("var(--absent, rgb(255 0 0 / 50%))", [255, 0, 0, 128]),
        ("hsl(240deg 100% 50%)", [0, 0, 255, 255]),
        ("oklch(62.8% 0.2577 29.23)", RED),
        ("color(srgb 0 1 1)", [0, 255, 255, 255]),
        ("color-mix(in srgb, red, blue)", [128, 0, 128, 255]),
    ] {
        let body = format!(r#"<style>:root {{ --accent: green }}</style><circle r="50" style="fill: {fill}"/>"#);
        let found = picture(&body, "draw a").at(0.0, 0.0);
        assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{fill}: {found:?}");
    }
}

#[test]
fn groups_clip_mask_fade_and_blend() {
    let square = r#"<rect x="-50" y="-50" width="100" height="100" fill="red"/>"#;
    let of =
        |defined: &str, attribute: &str| picture(&format!("{defined}<g {attribute}>{square}{square}</g>"), "draw a");
    assert_eq!(of("", r#"opacity=".5""#).at(0.0, 0.0), [255, 0, 0, 128]);
    let clipped = of(r#"<clipPath id="c"><path d="M0 0h90v20H0z"/></clipPath>"#, r#"clip-path="url(#c)""#);
    assert_close(clipped.coverage(), 1000.0, 1.0);
    let masked = of(r##"<mask id="m"><path d="M0 0h50v50H0z" fill="#404040"/></mask>"##, r#"mask="url(#m)""#);
    assert_eq!([masked.at(20.0, -20.0)[3], masked.at(-20.0, -20.0)[3]], [64, 0]);
    let multiplied = of(r##"<circle r="90" fill="#80ffff"/>"##, r#"style="mix-blend-mode: multiply""#);
    assert_eq!(multiplied.at(0.0, 0.0), [128, 0, 0, 255]);
    // Of a blurred edge, 84% is left one deviation inside it.
    let blurred = of("", r#"style="filter: blur(10px)""#);
    assert_close(f64::from(blurred.at(39.5, 0.0)[3]), 255.0 * 0.853, 4.0);
    assert_eq!(of("", r#"style="filter: drop-shadow(30px 0 0 blue)""#).at(70.0, 0.0), [0, 0, 255, 255]);
}

#[test]
fn patterns_markers_and_paint_order_are_kept() {
    let tile =
        r#"<pattern id="p" width="10" height="10" patternUnits="userSpaceOnUse"><path d="M0 0h5v5H0z"/></pattern>"#;
    let tiled = picture(&format!(r#"{tile}<path d="M0 0h100v100H0z" fill="url(#p)"/>"#), "draw a");
    assert_close(tiled.coverage(), 2500.0, 5.0);
    let tip =
        r#"<marker id="m" orient="auto" markerWidth="9" markerHeight="9"><path d="M0 0h9v9H0z" fill="red"/></marker>"#;
    let marked =
        picture(&format!(r#"{tip}<path d="M0 0V50" stroke="blue" stroke-width="2" marker-end="url(#m)"/>"#), "draw a");
    assert_eq!(marked.at(-9.0, -59.0), RED);
    let under =
        picture(r#"<circle r="50" fill="red" stroke="blue" stroke-width="20" paint-order="stroke"/>"#, "draw a");
    assert_eq!([under.at(45.0, 0.0), under.at(55.0, 0.0)], [RED, [0, 0, 255, 255]]);
}

#[test]
fn text_and_labels_are_set_by_the_engine_of_text() {
    let expected = picture("", "text \"Hag 土星\" size 30").coverage();
    let words = r#"<text x="-90" font-family="Inter" font-weight="500" font-size="30">Hag 土星</text>"#;
    assert_close(picture(words, "draw a").coverage(), expected, 3.0);
    let label = r#"<foreignObject x="-90" width="180" height="60"><div xmlns="http://www.w3.org/1999/xhtml"
        style="font: 500 30px Inter">Hag <span>土星</span></div></foreignObject>"#;
    assert_close(picture(label, "draw a").coverage(), expected, 3.0);
}

#[test]
fn images_come_from_the_file_or_the_films_folder_and_nowhere_else() {
    let image = |link: &str| film(&format!(r#"<image href="{link}" width="50" height="50"/>"#), "draw a");
    let inner = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'%3E%3Cpath fill='red' d='M0 0h1v1H0z'/%3E%3C/svg%3E";
    let gif = "data:image/gif;base64,R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=";
    for link in ["red.png", inner, gif] {
        let found = Picture::of(&image(link), 0);
        assert_eq!([found.at(25.0, -25.0), found.at(-25.0, -25.0)], [RED, CLEAR], "{link}");
    }
    let outside = root().join("assets/films/thumbnails/io.jpg");
    let project = image(outside.to_str().unwrap());
    assert!(project.warnings()[0].message().contains("not in the film's folder"));
    assert_eq!(Picture::of(&project, 0).coverage(), 0.0);
}

#[test]
fn it_stays_vector_at_any_zoom() {
    // The frame shows a ten-thousandth of the circle, at its top.
    let zoomed = picture(r#"<circle cy="50" r="50" fill="red"/>"#, "scale 2000\ndraw a");
    for x in [-500.0f64, 0.0, 500.0] {
        let top = -x * x / 2e5;
        assert_eq!([zoomed.at(x, top + 2.0), zoomed.at(x, top - 2.0)], [CLEAR, RED], "{x}");
    }
}

const PARTS: &str = r#"<rect width="20" height="20" x="-60" fill="blue"/>
    <g id="arm" transform="scale(2)"><rect id="hand" width="20" height="5" fill="red"/></g>"#;

#[test]
fn a_part_moves_turns_and_fades_alone() {
    let with = |lines: &str| picture(PARTS, &format!("draw a as p\n{lines}"));
    let moved = with("set p.arm.x 200\nset p.hand.y 100");
    assert_eq!([moved.at(220.0, 95.0), moved.at(20.0, -5.0), moved.at(-50.0, -10.0)], [RED, CLEAR, [0, 0, 255, 255]]);
    assert_eq!(with("set p.arm.turn 90").at(20.0, 12.0), RED);
    assert_eq!(with("set p.arm.turn 90\nset p.arm.pivot-x -20\nset p.arm.pivot-y 5").at(5.0, 35.0), RED);
    assert_close(with("set p.hand.scale 2").coverage(), 2000.0, 1.0);
    assert_close(with("key p.hand.opacity 0 0.25\nkey p.hand.opacity 9 1").coverage(), 500.0, 1.0);
    assert_eq!(with("set p.hand.color lime").at(20.0, -5.0), [0, 255, 0, 255]);
}

#[test]
fn it_draws_itself_on_and_ends_as_it_is() {
    let body = r#"<linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
        <path d="M-90 -50H90" stroke="red" stroke-width="10" stroke-dasharray="10"/><circle r="30" fill="url(#g)"/>"#;
    let areas = [0.0, 0.2, 0.5, 0.9].map(|share| picture(body, &format!("reveal {share}\ndraw a")).coverage());
    assert!(areas[0] == 0.0 && areas.array_windows().all(|[a, b]| a < b), "{areas:?}");
    let nearly = picture(body, "reveal 0.9999\ndraw a");
    let whole = picture(body, "draw a");
    assert!(nearly.0.rgba().chunks(4).zip(whole.pixels()).all(|(a, b)| a[3].abs_diff(b[3]) < 12));
    assert_eq!(nearly.at(20.0, 0.0), whole.at(20.0, 0.0));
}

#[test]
fn one_morphs_into_another_with_its_paints() {
    let disc = |x: i32, color: &str| {
        let paint =
            format!(r#"<linearGradient id="g"><stop stop-color="{color}"/><stop offset="1"/></linearGradient>"#);
        page(&format!(r#"{paint}<circle cx="{x}" r="40" fill="url(#g)"/>"#))
    };
    let script =
        "size 1080 1080\nbackground none\nuse a.svg as a\nuse b.svg as b\nsequence s\npose 0 a\npose 2 b\nend\ndraw s";
    let film = open_with(script, &[("a.svg", disc(-50, "red").as_bytes()), ("b.svg", disc(50, "lime").as_bytes())]);
    let middle = Picture::of(&film, 1);
    assert_close(middle.coverage(), std::f64::consts::PI * 1600.0, 15.0);
    assert_close(middle.centroid().0, 0.0, 0.1);
    // A quarter of the way across, each key has three quarters of its colour.
    let found = middle.at(-20.0, 0.0);
    assert!(found.iter().zip([95, 95, 0, 255]).all(|(a, b)| a.abs_diff(b) <= 3), "{found:?}");
}

#[test]
fn a_plot_of_a_hundred_thousand_points_is_drawn() {
    let mut dots = String::from(r#"<defs><path id="dot" d="M0 0h.2v.2H0z"/></defs>"#);
    for index in 0..100_000 {
        let [x, y] = [index % 400, index / 400].map(|step| f64::from(step) * 0.4 - 80.0);
        write!(dots, r##"<use href="#dot" x="{x:.1}" y="{y:.1}"/>"##).unwrap();
    }
    assert_close(picture(&dots, "scale 5\ndraw a").coverage(), 100_000.0, 500.0);
}

#[test]
fn markers_within_markers_are_refused() {
    let mut body = String::new();
    for level in 0..12 {
        let path = format!(r#"<path d="M0 0h1h1h1h1h1h1h1h1h1" marker-mid="url(#m{})"/>"#, level + 1);
        write!(body, r#"<marker id="m{level}">{path}</marker>"#).unwrap();
    }
    body += r#"<path d="M0 0h1h1" marker-mid="url(#m0)"/>"#;
    let files = folder(&[("film.fly", b"use a.svg as a"), ("a.svg", page(&body).as_bytes())]);
    assert!(Project::open(files, "film.fly").err().unwrap().to_string().contains("\"a.svg\" cannot be used"));
}

#[test]
fn threads_do_not_change_words_or_art() {
    let launch = root().join("assets/films/launch");
    let workshop = Workshop::with(&fs::read_to_string(launch.join("film.fly")).unwrap());
    fs::copy(launch.join("rocket.svg"), workshop.0.path().join("rocket.svg")).unwrap();
    let part = "--frames 100..100 --size 427x241";
    assert!(
        workshop.render("one", &format!("{part} --threads 1"))
            == workshop.render("five", &format!("{part} --threads 5"))
    );
}

#[test]
fn markers_go_with_their_path_and_a_mistyped_part_is_named() {
    let arrow = r#"<marker id="m" markerWidth="9" markerHeight="9"><path d="M0 0h9v9H0z" fill="red"/></marker>
        <path id="Force" d="M-50 0H0" stroke="blue" marker-end="url(#m)"/>"#;
    let moved = picture(arrow, "draw a as w\nset w.Force.y 300");
    assert_eq!([moved.at(4.0, 296.0), moved.at(4.0, -4.0)], [RED, CLEAR]);
    for (symbol, hint) in [("force.x", "\"Force\""), ("Force.colour", "\"color\""), ("Force.rotate", "turn")] {
        let told = format!(
            "{:?}",
            film(arrow, &format!("draw a as w\nset w.{symbol} 5"))
                .warnings()
                .iter()
                .map(|own| own.message())
                .collect::<Vec<_>>()
        );
        assert!(told.replace('\\', "").contains(hint), "{told}");
    }
}

#[test]
fn a_transform_may_be_about_an_elements_own_box() {
    let style = "transform: rotate(90deg); transform-box: fill-box; transform-origin: center";
    let turned = picture(&format!(r#"<rect x="20" y="20" width="60" height="20" style="{style}"/>"#), "draw a");
    assert_eq!(turned.bounds(), [40.0, -60.0, 60.0, 0.0]);
}

#[test]
fn the_bars_of_a_chart_grow_in_their_places() {
    let chart = |heights: [i32; 3]| {
        let bar = |(height, index): (i32, i32)| {
            format!(r#"<g id="patch_{index}"><path d="M{} 0h20v-{height}h-20z" fill="red"/></g>"#, 40 * index - 50)
        };
        let axes = r#"<g id="axis_1"><path d="M-60 10H60M-60 10V-90" stroke="blue" fill="none"/></g>"#;
        page(&(heights.into_iter().zip(0..).map(bar).collect::<String>() + axes))
    };
    let script =
        "size 1080 1080\nbackground none\nuse a.svg as a\nuse b.svg as b\nsequence s\npose 0 a\npose 2 b\nend\ndraw s";
    let film =
        open_with(script, &[("a.svg", chart([10, 80, 50]).as_bytes()), ("b.svg", chart([80, 10, 4]).as_bytes())]);
    let expected = open_with(script, &[("a.svg", chart([45, 45, 27]).as_bytes()), ("b.svg", chart([1; 3]).as_bytes())]);
    let [found, expected] = [Picture::of(&film, 1), Picture::of(&expected, 0)];
    assert!(found.pixels().iter().zip(expected.pixels()).all(|(a, b)| (*a == RED) == (*b == RED)));
}

#[test]
fn the_words_of_a_chart_move_whole_or_dissolve() {
    let words = |text: &str, x: i32, y: i32| {
        format!(r#"<text x="{x}" y="{y}" font-size="20" text-anchor="middle">{text}</text>"#)
    };
    let tick = |text: &str, y: i32| {
        format!(
            r#"<g id="tick_{y}"><path d="M-70 {y}H-20" stroke="black" stroke-width="2"/>{}</g>"#,
            words(text, -85, y)
        )
    };
    let still = words("Rainfall", 0, 90);
    let earlier = [tick("40", 30), tick("80", -30), words("12", 10, 40), words("Sun", 60, -70), still.clone()].concat();
    let later = [tick("80", 0), words("40", 10, -20), words("Sun", 70, -50), still.clone()].concat();
    let script =
        "size 1080 1080\nbackground none\nuse a.svg as a\nuse b.svg as b\nsequence s\npose 0 a\npose 2 b\nend\ndraw s";
    let film = open_with(script, &[("a.svg", page(&earlier).as_bytes()), ("b.svg", page(&later).as_bytes())]);

    let faint = [tick("40", 30), tick("80", -30), tick("80", 0), words("12", 10, 10), words("40", 10, 10)];
    let faint = faint.map(|own| format!(r#"<g opacity=".5">{own}</g>"#)).concat();
    let expected = picture(&[faint, words("Sun", 65, -60), still].concat(), "draw a");
    let found = Picture::of(&film, 1);
    // An inbetween has polygons in place of curves, so its edges differ a little.
    let differences = found.pixels().iter().zip(expected.pixels()).map(|(a, b)| a[3].abs_diff(b[3]));
    assert!(differences.max().unwrap() <= 32);
    assert_close(found.coverage(), expected.coverage(), 0.01 * expected.coverage());
}

#[test]
fn a_part_goes_by_its_drawings_name_and_a_clear_one_can_be_shown() {
    let body = r#"<circle id="ghost" r="20" fill="red" opacity="0"/>"#;
    assert_eq!(picture(body, "draw a\nset a.ghost.x 50").coverage(), 0.0);
    let shown = picture(body, "draw a\nset a.ghost.x 50\nset a.ghost.opacity 1");
    assert_eq!([shown.at(0.0, 0.0), shown.at(50.0, 0.0)], [CLEAR, RED]);
}

#[test]
fn a_backdrop_fades_in_and_a_large_shape_is_traced_thinly() {
    let body = r#"<path d="M-100 -100h200v200h-200z" fill="white"/><circle r="80" fill="red"/>"#;
    let begun = picture(body, "scale 5\nreveal 0.4\ndraw a");
    assert_eq!([begun.at(0.0, 0.0), begun.at(490.0, 490.0), begun.at(503.0, 0.0)], [[255; 4], [255; 4], CLEAR]);
    // Half of the circle has a line 5 units wide.
    let red: f64 =
        begun.pixels().iter().filter(|pixel| pixel[3] > 0).map(|pixel| 1.0 - f64::from(pixel[1]) / 255.0).sum();
    assert_close(red, std::f64::consts::PI * 400.0 * 5.0, 100.0);
}
