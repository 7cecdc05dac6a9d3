//! The path pass, through the options of strokes. Areas are from geometry.

use std::f64::consts::PI;

use crate::support::{Picture, assert_close, mistake, open, open_with, render};

/// One unit is one pixel.
const CLEAR: &str = "size 1080 1080\nbackground none\n";

fn picture(lines: &str) -> Picture {
    render(&format!("{CLEAR}{lines}"))
}

#[test]
fn ends_and_joins_have_their_areas() {
    for (ends, beyond) in [("butt", 0.0), ("square", 1600.0), ("round", PI * 400.0)] {
        assert_close(picture(&format!("stroke 0 0  300 0 width 40 ends {ends}")).coverage(), 12_000.0 + beyond, 8.0);
    }
    for (joins, corner) in [("miter", 400.0), ("bevel", 200.0), ("round", PI * 100.0)] {
        let bent = picture(&format!("stroke 0 0  300 0  300 300 width 40 ends butt joins {joins}"));
        assert_close(bent.coverage(), 24_000.0 - 400.0 + corner, 4.0);
    }
}

#[test]
fn dashes_have_their_lengths_and_stay_put_while_a_line_is_revealed() {
    let line = "stroke -400 0  400 0 width 10 ends butt dashes 30 10";
    let whole = picture(line);
    assert_close(whole.coverage(), 6000.0, 1.0);
    assert_eq!([-371.0, -369.0, -359.0].map(|x| whole.at(x, 0.0)[3]), [255, 0, 255]);
    let half = picture(&format!("reveal 0.5\n{line}"));
    assert!((-400..-1).all(|x| half.at(x.into(), 0.0) == whole.at(x.into(), 0.0)));
    assert_close(half.coverage(), 3000.0, 1.0);
    assert_close(picture("stroke -400 0  410 0 width 10 dashes 0 100").coverage(), 9.0 * PI * 25.0, 15.0);
    assert!(picture("stroke -400 0  400 0 width 10 dotted") == picture("stroke -400 0  400 0 width 10 dashes 0 22"));
    assert!(mistake("stroke 0 0 1 1 dashes -1 5").contains("film.fly:1"));
}

#[test]
fn very_many_dashes_come_out_as_their_mean() {
    let fine = picture("stroke -400 0  400 0 width 10 ends butt dashes 0.00001 0.00001");
    assert_close(fine.coverage(), 4000.0, 100.0);
}

#[test]
fn gradients_run_evenly_in_srgb() {
    let square = "stroke -200 -200  200 -200  200 200  -200 200 closed width 0 gradient black white";
    let level = |options: &str, x, y| f64::from(picture(&format!("{square} {options}")).at(x, y)[0]);
    assert_close(level("toward 0", 100.0, -150.0), 255.0 * 0.75, 1.5);
    assert_close(level("toward 90", 150.0, -100.0), 255.0 * 0.25, 1.5);
    assert_close(
        f64::from(picture("circle 0 0 200 width 0 gradient black white radial").at(100.0, 0.0)[0]),
        128.0,
        1.5,
    );
    let line = picture("stroke -200 0  200 0 width 20 gradient red blue");
    assert!(line.at(-199.0, 0.0)[0] > 240 && line.at(199.0, 0.0)[2] > 240);
}

#[test]
fn a_translucent_line_does_not_darken_where_it_crosses_itself() {
    let crossed = picture("opacity 0.5\nstroke -200 -200  200 200  200 -200  -200 200 width 30");
    assert_eq!([crossed.at(0.0, 0.0)[3], crossed.at(100.0, 100.0)[3]], [128; 2]);
}

#[test]
fn a_thin_dark_line_keeps_its_weight() {
    let paper = render("size 1080 1080\nbackground white\nstroke -100 0.5  100 0.5 width 0.5 color black");
    assert_close(f64::from(paper.at(0.0, 0.5)[0]), 127.5, 2.0);
}

#[test]
fn a_large_circle_has_no_facets() {
    let arc = picture("circle 0 -3000 3000 width 0 fill white");
    for x in (-500..500).step_by(50).map(f64::from) {
        let height: f64 = (-100..10).map(|y| f64::from(arc.at(x + 0.5, f64::from(y) + 0.5)[3]) / 255.0).sum();
        assert_close(height - 100.0, (9e6 - (x + 0.5).powi(2)).sqrt() - 3000.0, 0.25);
    }
}

#[test]
fn styles_go_through_inbetweens_edits_and_svg() {
    let mut film = open(&format!(
        "{CLEAR}cel a\nstroke -400 0  400 0 width 10 ends butt dashes 10 30\nend\n\
         cel b\nstroke -400 0  400 0 width 10 ends butt dashes 30 10\nend\nsequence s\npose 0 a\npose 2 b law linear\nend\ndraw s"
    ));
    let middle = Picture::of(&film, 1);
    assert_close(middle.coverage(), 4000.0, 1.0);
    let file = film.command("svg s 1").unwrap().output;
    let back = open_with(&format!("{CLEAR}use a.svg as a\ndraw a"), &[("a.svg", file.as_bytes())]);
    assert_close(Picture::of(&back, 0).coverage(), 4000.0, 1.0);
    let solid = picture("cel a\nstroke -400 0  400 0 width 10 dashed\nstyle-strokes dashes 0 0\nend\ndraw a");
    assert_close(solid.coverage(), 8000.0 + PI * 25.0, 1.0);
}

#[test]
fn dumped_words_and_art_draw_the_same_again() {
    let film = open(
        "size 320 180\ntext \"**Io** 土 🪐\" size 200 styled shadow red box navy\ncircle 0 -300 150 dashed gradient gold teal",
    );
    assert!(render(&film.frame(0).unwrap().dump().unwrap()) == Picture::of(&film, 0));
}

#[test]
fn a_gradient_runs_along_its_line_and_stays_put_while_that_is_revealed() {
    let line = "stroke 0 -400  0 400 width 40 gradient black white";
    let begun = picture(&format!("reveal 0.5\n{line}"));
    for shown in [picture(line), begun] {
        assert_close(f64::from(shown.at(10.0, -200.0)[0]), 255.0 * 0.25, 1.5);
    }
    let arrow = picture("arrow 400 0 -400 0 width 20 head 200 gradient black white");
    assert_close(f64::from(arrow.at(0.0, 0.0)[0]), 255.0 * 0.5, 1.5);
    assert_close(f64::from(arrow.at(-280.0, 20.0)[0]), 255.0 * 0.85, 1.5);
}

#[test]
fn dots_with_butt_ends_are_squares() {
    assert_close(picture("stroke -110 0  110 0 width 10 dotted ends butt").coverage(), 1000.0, 1.0);
}
