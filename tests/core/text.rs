//! The text engine. `tests/browser/text.spec.js` compares its lines with Chromium's.

use flyby::Project;

use crate::support::{Picture, assert_close, folder, mistake, numbers, open, open_with, output, render, root};

const CLEAR: &str = "size 960 540\nbackground none\n";

fn picture(lines: &str) -> Picture {
    let project = open(&format!("{CLEAR}{lines}"));
    assert!(project.warnings().is_empty(), "{}", project.warnings()[0]);
    Picture::of(&project, 0)
}

fn width(text: &str) -> f64 {
    numbers(&output(&format!("text-size {text}")))[0]
}

fn font_file(name: &str) -> Vec<u8> {
    std::fs::read(root().join("assets/fonts").join(name)).unwrap()
}

const CAPTION: &str =
    "Voyager 2 passed Saturn in August 1981, and used the planet's gravity to bend its path toward Uranus";

#[test]
fn a_long_caption_wraps_within_nine_tenths_of_the_frame() {
    for (size, half) in [("960 540", 864.0), ("540 960", 273.4)] {
        let [left, _, right, _] = render(&format!("size {size}\nbackground none\ntext \"{CAPTION}\"")).bounds();
        assert!(left >= -half && right <= half && right - left > 1.5 * half, "{left} {right}");
    }
    let [left, _, right, _] = picture(&format!("text \"{CAPTION}\" at 300 0 align left")).bounds();
    assert!(left >= 300.0 && right <= 864.0, "{left} {right}");
    // What slides in has the same lines all the way, and what fits the frame is left alone.
    let sliding =
        open(&format!("{CLEAR}key x 0 -1\nkey x 1 0\ntranslate x 0 0\ntext \"{CAPTION}\" at 300 0 align left"));
    assert_eq!(Picture::of(&sliding, 0).bounds()[3], Picture::of(&sliding, 1).bounds()[3]);
    assert!(picture("text \"Io and Europa at dawn\" at 340 0 align left").bounds()[2] > 900.0);
}

#[test]
fn lines_are_aligned_spaced_and_anchored() {
    let bounds = |options: &str| picture(&format!("text \"HH\\nH\" at 100 50 size 200 {options}")).bounds();
    // Inter's capitals are 0.727 of its size, and its H has 0.08 of that on either side.
    let [left, bottom, _, top] = bounds("align left anchor top line-height 1.5");
    assert_close(left, 116.0, 3.0);
    assert_close(top, 50.0, 2.0);
    assert_close(top - bottom, 300.0 + 145.4, 4.0);
    let [_, bottom, right, _] = bounds("align right anchor bottom");
    assert_close(right, 84.0, 3.0);
    assert_close(bottom, 50.0, 2.0);
}

#[test]
fn a_number_reads_left_to_right_in_a_hebrew_line() {
    // The line ends with the number, so that is at its left, just as it would be alone.
    let line = picture("text \"אוגוסט 1981\" at -400 0 size 100 align left");
    let alone = picture("text \"1981\" at -400 0 size 100 align left");
    let covered = || alone.pixels().iter().zip(line.pixels()).filter(|(own, _)| own[3] > 0);
    assert!(covered().count() > 500 && covered().all(|(own, found)| own[3].abs_diff(found[3]) <= 1));
}

#[test]
fn arabic_letters_join_and_indic_ones_combine() {
    // Unicode's presentation forms are the initial, medial and final shapes of beh.
    let joined = picture("text \"\u{628}\u{628}\u{628}\" size 200");
    assert_close(joined.coverage(), picture("text \"\u{fe91}\u{fe92}\u{fe90}\" size 200").coverage(), 5.0);
    assert!(width("\"\u{628}\u{628}\u{628}\"") < 0.7 * 3.0 * width("\"\u{628}\""));
    assert!(width("\"क्ष\"") < 0.7 * width("\"कष\""));
}

#[test]
fn every_script_has_its_own_glyphs_and_a_missing_one_is_named() {
    let mut areas: Vec<u64> = "土 體 あ 한 ش ש श শ ਸ શ ଶ ச శ ಶ ശ ස ด 🪐 ☉ ♄ ⇌ ⚛ Ж Ω"
        .split(' ')
        .map(|sign| (picture(&format!("text \"{sign}\" size 300")).coverage() * 16.0) as u64)
        .collect();
    areas.sort();
    assert!(areas[0] > 0 && areas.array_windows().all(|[a, b]| a != b));
    assert!(open("text \"a 𓀀\"").warnings()[0].message().contains('𓀀'));
}

#[test]
fn an_emoji_has_its_own_colours_and_fades_as_one() {
    let heart = |opacity: f64| picture(&format!("opacity {opacity}\ntext \"🔴\" size 400")).at(0.0, 0.0);
    let [red, green, blue, alpha] = heart(1.0);
    assert!(red > 200 && green < 80 && blue < 90 && alpha == 255);
    assert_eq!(heart(0.5)[3], 128);
}

#[test]
fn bold_is_heavier_italic_leans_and_mono_is_even() {
    for font in ["sans", "serif", "mono"] {
        let of = |options: &str| picture(&format!("text \"|N\" size 400 font {font} {options}"));
        assert!(of("bold").coverage() > 1.1 * of("").coverage(), "{font}");
        assert!(of("italic") != of(""), "{font}");
    }
    assert_close(width("\"iiiiW\" font mono size 100"), 300.0, 0.1);
    assert!(picture("font serif bold\nlayer\ntext \"Ab\"") == picture("text \"Ab\" font serif bold"));
    assert!(mistake("font serf").contains("serif"));
}

#[test]
fn markup_gives_what_the_options_give_and_only_if_styled() {
    for (marked, options) in
        [("**Io**", "bold"), ("*Io*", "italic"), ("`Io`", "font mono"), ("[Io]{gold serif}", "color gold font serif")]
    {
        let styled = picture(&format!("text \"{marked}\" size 200 styled"));
        let plain = picture(&format!("text \"Io\" size 200 {options}"));
        assert_close(styled.light(), plain.light(), 1.0);
        assert!(width(&format!("\"{marked}\"")) > width(&format!("\"{marked}\" styled")) + 20.0);
    }
    let prose = "\"$5 and $10, 5 * 3 * 2, a[0]\"";
    assert_eq!(width(&format!("{prose} styled")), width(prose));
}

#[test]
fn a_list_hangs_its_lines_and_a_formula_stays_whole() {
    let list = picture("text \"- Hhhh Hhhh\" at 0 0 size 100 width 400 align left anchor top styled");
    let leftmost = |y: f64| (0..400).find(|x| list.at(f64::from(*x), y)[3] > 128).unwrap();
    assert!(leftmost(-70.0) > 50 && leftmost(-70.0) == leftmost(-195.0));
    assert_eq!(output("text-lines \"so $a + b + c$ holds\" styled width 100").lines().count(), 3);
    assert!(mistake("text \"a $\\frac{1}$ b\" styled").contains("film.fly:1"));
}

#[test]
fn an_outline_a_shadow_and_a_box_lie_behind_the_letters() {
    let of = |options: &str| picture(&format!("text \"I\" size 400 {options}"));
    let [left, bottom, right, top] = of("").bounds();
    let outlined = of("outline red outline-width 20");
    assert_eq!([outlined.at(left + 4.0, 0.0), outlined.at(left - 16.0, 0.0)], [[255; 4], [255, 0, 0, 255]]);
    assert_close(outlined.bounds()[3], top + 20.0, 2.0);
    let shaded = of("shadow blue shadow-offset 100 -30 shadow-blur 0");
    assert_eq!(shaded.bounds(), [left, bottom - 30.0, right + 100.0, top]);
    let boxed = of("box #00ff0080 padding 60 corner 0");
    assert_eq!([boxed.at(0.0, 0.0), boxed.at(right + 50.0, top + 20.0)], [[255; 4], [0, 255, 0, 128]]);
}

#[test]
fn a_font_of_ones_own_serves_text_and_letters_and_falls_back() {
    let own = |file: &str, lines: &str| {
        Picture::of(
            &open_with(
                &format!("{CLEAR}use a.font as brand\n{lines}").replace("a.font", file),
                &[(file, &font_file(file))],
            ),
            0,
        )
    };
    assert!(own("Inter-Medium.otf", "font brand\ntext \"Hag 土\"") == picture("text \"Hag 土\""));
    let found = own("Cousine-Regular.woff2", "text \"Hag\" font brand");
    assert_close(found.coverage(), picture("text \"Hag\" font mono").coverage(), 0.5);
    let solid = own("Cousine-Regular.woff2", "camera 0 0 5\nletters \"Hag\" font brand");
    assert!(solid == picture("camera 0 0 5\nletters \"Hag\" font mono"));

    for (name, whole) in [("a.otf", font_file("Inter-Medium.otf")), ("a.woff2", font_file("Cousine-Regular.woff2"))] {
        for bytes in [&whole[..200], b"hello"] {
            let files = folder(&[("film.fly", format!("use {name} as a").as_bytes()), (name, bytes)]);
            let told = Project::open(files, "film.fly").err().unwrap().to_string();
            assert!(told.contains(name) && told.contains("font"), "{told}");
        }
    }
}

#[test]
fn letters_labels_and_formulas_take_any_script() {
    assert!(picture("camera 0 0 5\nletters \"土星\"").coverage() > 5000.0);
    let label = |text: &str| picture(&format!("show saturn\nlabel saturn \"{text}\""));
    assert!(label("زحل") != label("土星"));
    let formula = |tex: &str| picture(&format!("math \"{tex}\" size 200"));
    assert!(formula("3\\,\\text{µm}").coverage() > formula("3\\,\\text{m}").coverage() * 1.2);
    assert!(formula("\\text{速度}") != formula("\\text{距离}"));
}

#[test]
fn a_right_to_left_line_is_so_in_its_list_and_as_it_is_drawn_on() {
    let [left, _, right, _] = picture("text \"מחזור המים בטבע\" size 100").bounds();
    let begun = picture("reveal 0.3\ntext \"מחזור המים בטבע\" size 100").bounds();
    assert!(begun[0] > left / 2.0 && begun[2] > right - 10.0, "{begun:?}");
    // The digit is outermost, and reaches higher than the full stop beside it.
    let list = picture("text \"1. DNA הוא חומר\" at 800 0 size 200 styled align right anchor bottom");
    let edge = list.bounds()[2];
    assert!((0..20).any(|inset| list.at(edge - f64::from(inset), 120.0)[3] > 128));
}

#[test]
fn an_outline_leaves_clear_letters_clear_and_is_drawn_on_with_them() {
    assert_eq!(picture("text \"I\" size 400 color #00000000 outline red").at(0.0, 0.0)[3], 0);
    assert_eq!(picture("text \"I\" size 400 color #ffffff80 outline red").at(0.0, 0.0), [255, 255, 255, 128]);
    let begun = picture("reveal 0.5\ntext \"IIIIIIII\" size 400 outline red");
    assert!(begun.pixels().contains(&[255; 4]) && begun.bounds()[2] < 200.0);
}

#[test]
fn signs_do_not_pair_across_lines() {
    let lines = |text: &str| output(&format!("text-lines \"{text}\" styled"));
    assert_eq!(lines("Cost: $5\\nPrice: US$ 9"), output("text-lines \"Cost: $5\\nPrice: US$ 9\""));
    assert_eq!(lines("$\\nu \\neq \\nabla f$").lines().count(), 1);
    assert!(lines("~~no~~").ends_with(" ~~no~~"));
}

#[test]
fn dollars_hold_a_formula_unless_they_are_money() {
    let styled = |text: &str| picture(&format!("text \"{text}\" styled size 100"));
    assert!(styled("$\\pm$5 K, 3$\\times$10") == styled("$\\pm$[5]{} K, 3$\\times$[10]{}"));
    assert!(styled("$$F = ma$$") == styled("$F = ma$") && styled("$ F = ma $") == styled("$F = ma$"));
    for money in ["$5-$6", "5 $ ou 6 $", "1 $ = 2 F et 3 $ = 6 F", "$$ or $$$", "$5 or $6"] {
        assert!(styled(money) == picture(&format!("text \"{money}\" size 100")), "{money}");
    }
}

#[test]
fn a_latin_item_keeps_to_the_side_of_its_right_to_left_list() {
    let list = picture("text \"- אידוי של מים מן הים\\n- DNA\" styled size 100 align right at 500 0 line-height 3");
    let has_ink = |x: i32| (-250..-50).any(|y| list.at(x.into(), y.into())[3] > 0);
    assert!((450..500).any(has_ink) && !(-500..100).any(has_ink));
}
