//! Inbetweens, against geometry that is known without them.

use glam::{DMat2, DVec2};
use proptest::prelude::*;

use crate::support::{Picture, assert_close, mistake, open, output, render, seeded};

pub type Strokes = Vec<Vec<DVec2>>;

const L: [[f64; 2]; 6] = [[0.0, 0.0], [60.0, 0.0], [60.0, 20.0], [20.0, 20.0], [20.0, 100.0], [0.0, 100.0]];

pub fn length(stroke: &[DVec2]) -> f64 {
    stroke.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

pub fn area(stroke: &[DVec2]) -> f64 {
    stroke.windows(2).map(|ends| ends[0].perp_dot(ends[1])).sum::<f64>().abs() / 2.0
}

pub fn printed(script: &str) -> Vec<Strokes> {
    output(script).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn line(points: &[DVec2], options: &str) -> String {
    format!(
        "stroke {} {options}\n",
        points.iter().map(|point| format!("{} {}", point.x, point.y)).collect::<Vec<_>>().join(" ")
    )
}

fn turned(points: &[DVec2], degrees: f64, about: DVec2) -> Vec<DVec2> {
    points.iter().map(|point| about + DMat2::from_angle(degrees.to_radians()) * (*point - about)).collect()
}

fn l() -> Vec<DVec2> {
    L.map(DVec2::from).into()
}

fn film(a: &str, b: &str, kind: &str, options: &str) -> String {
    format!("cel a\n{a}\nend\ncel b\n{b}\nend\nsequence s {kind}\npose 0 a\npose 8 b {options}\nend\n")
}

/// Frames 0 to 8.
fn frames(a: &str, b: &str, kind: &str, options: &str) -> Vec<Strokes> {
    printed(&format!(
        "{}{}",
        film(a, b, kind, options),
        (0..=8).map(|frame| format!("strokes s {frame}\n")).collect::<String>()
    ))
}

pub fn away(point: DVec2, strokes: &[Vec<DVec2>]) -> f64 {
    let from = |ends: &[DVec2]| {
        point.distance(ends[0].lerp(
            ends[1],
            ((point - ends[0]).dot(ends[1] - ends[0]) / ends[0].distance_squared(ends[1]).max(1e-30)).clamp(0.0, 1.0),
        ))
    };
    strokes.iter().flat_map(|stroke| stroke.windows(2)).map(from).fold(f64::INFINITY, f64::min)
}

/// The Hausdorff distance, at the points of each.
pub fn apart(a: &[Vec<DVec2>], b: &[Vec<DVec2>]) -> f64 {
    [(a, b), (b, a)]
        .iter()
        .flat_map(|(own, other)| own.iter().flatten().map(|point| away(*point, other)))
        .fold(0.0, f64::max)
}

#[test]
fn a_turning_shape_stays_rigid_where_the_classic_rule_shrinks_it() {
    for (degrees, shrunk) in [(90.0, (1400.0, 226.3)), (180.0, (0.0, 0.0))] {
        let keys = [line(&l(), "closed"), line(&turned(&l(), degrees, DVec2::ZERO), "closed")];
        let own = frames(&keys[0], &keys[1], "", "");
        let classic = frames(&keys[0], &keys[1], "classic", "");
        assert!(apart(&own[4], &[turned(&own[0][0], degrees / 2.0, DVec2::ZERO)]) < 1e-3);
        assert_close(area(&own[4][0]), 2800.0, 0.1);
        assert_close(area(&classic[4][0]), shrunk.0, 0.1);
        assert_close(length(&classic[4][0]), shrunk.1, 0.1);
    }
}

#[test]
fn order_direction_and_start_do_not_matter() {
    assert!(
        apart(
            &frames("stroke 0 0 100 0", "stroke 100 10 0 10", "", "")[4],
            &[vec![DVec2::new(0.0, 5.0), DVec2::new(100.0, 5.0)]]
        ) < 1e-6
    );
    let mut later = l();
    let mut backwards = l();
    later.rotate_left(3);
    backwards.reverse();
    for other in [later, backwards] {
        let all = frames(&line(&l(), "closed"), &line(&other, "closed"), "", "");
        assert!(all.iter().all(|strokes| apart(strokes, &all[0]) < 1e-3 && (area(&strokes[0]) - 2800.0).abs() < 0.1));
    }
    let open = &frames("stroke 0 0 50 50 100 0", "stroke 0 10 50 60 100 10", "", "")[4][0];
    assert!(
        open[0].distance(DVec2::new(0.0, 5.0)) < 1e-6 && open.last().unwrap().distance(DVec2::new(100.0, 5.0)) < 1e-6
    );

    let a = "stroke 0 0 50 0\nstroke 0 20 50 20\nstroke 0 40 50 40";
    let b = "stroke 10 40 60 40\nstroke 10 0 60 0\nstroke 10 20 60 20";
    let halfway: Strokes = [0.0, 20.0, 40.0].map(|y| vec![DVec2::new(5.0, y), DVec2::new(55.0, y)]).into();
    assert!(apart(&frames(a, b, "", "")[4], &halfway) < 1e-6);
    assert!(away(DVec2::new(30.0, 20.0), &frames(a, b, "", "\npair 1 1")[4][..1]) < 1e-6);
    let named =
        frames("stroke 0 0 0 50 as x\nstroke 80 0 80 50 as y", "stroke 0 0 0 50 as y\nstroke 80 0 80 50 as x", "", "");
    assert!(named[4].iter().all(|stroke| (stroke[0].midpoint(stroke[stroke.len() - 1]).x - 40.0).abs() < 26.0));
}

/// A star-shaped outline with no near-symmetry, of radius about 100.
fn outline(radii: &[f64], centre: DVec2) -> Vec<DVec2> {
    let bias = [2.0, 1.3, 0.5, 0.9, 0.4, 0.7, 0.3, 1.0];
    radii
        .iter()
        .zip(bias)
        .zip(0..)
        .map(|((radius, bias), at)| centre + DVec2::from_angle(f64::from(at) * 0.785) * radius * bias)
        .collect()
}

/// The outline as one closed stroke, or cut at some corners; shuffled and reversed by `dice`.
fn drawn(points: &[DVec2], cuts: u8, dice: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(dice);
    let at: Vec<usize> = (0..8).filter(|cut| cuts >> cut & 1 == 1).collect();
    let mut pieces: Strokes = (0..at.len())
        .map(|cut| (at[cut]..=at.get(cut + 1).map_or(at[0] + 8, |next| *next)).map(|index| points[index % 8]).collect())
        .collect();
    if at.len() < 2 {
        pieces = vec![points.to_vec()];
        pieces[0].rotate_left(random.usize(..8));
    }
    random.shuffle(&mut pieces);
    pieces.iter_mut().filter(|_| random.bool()).for_each(|piece| piece.reverse());
    pieces.iter().map(|piece| line(piece, if at.len() < 2 { "closed" } else { "" })).collect()
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn shapes_that_turn_apart_each_keep_their_true_pose(
        radii in proptest::collection::vec(70.0..130.0, 16), turns in [-175.0..175.0f64, -175.0..175.0], pivot in [-150.0..150.0, -150.0..150.0],
        cuts in [prop_oneof![Just(0u8), any::<u8>()], prop_oneof![Just(0u8), any::<u8>()]], dice: u64, count in 1..=2usize,
    ) {
        let centres = [DVec2::ZERO, DVec2::new(900.0, 0.0)];
        let pose = |index: usize, share: f64| turned(&outline(&radii[8 * index..], centres[index]), turns[index] * share, centres[index] + DVec2::from(pivot));
        let [a, b] = [0u8, 1].map(|key| {
            let mut lines: Vec<String> = (0..count).flat_map(|figure| drawn(&pose(figure, key.into()), cuts[figure], dice ^ u64::from(key))).collect();
            fastrand::Rng::with_seed(dice / 3 + u64::from(key)).shuffle(&mut lines);
            lines.concat()
        });
        for (frame, found) in frames(&a, &b, "", "").iter().enumerate() {
            let truth: Strokes = (0..count).map(|figure| pose(figure, frame as f64 / 8.0)).map(|points| [&points[..], &points[..1]].concat()).collect();
            let total = |strokes: &Strokes| strokes.iter().map(|stroke| length(stroke)).sum::<f64>();
            // Within 0.05 of an outline under 1,500 long around over 15,000, area and overlap are within 0.5%.
            prop_assert!(apart(found, &truth) < 0.05, "frame {frame}: {}", apart(found, &truth));
            prop_assert!((total(found) / total(&truth) - 1.0).abs() < 0.001);
        }
    }

    #[test]
    fn an_arm_bends_at_the_elbow(shoulder in -60.0..60.0, from in -70.0..70.0, to in -70.0..70.0, fore in 60.0..140.0f64, parted: bool, still: bool, dice: u64) {
        let [a, b] = [(0.0, from), (if still { 0.0 } else { shoulder }, to)].map(|(upper, lower): (f64, f64)| {
            let elbow = DVec2::from_angle(upper.to_radians()) * 150.0;
            let points = [DVec2::ZERO, elbow, elbow + DVec2::from_angle((upper + lower).to_radians()) * fore];
            let mut pieces: Strokes = if parted { vec![points[..2].into(), points[1..].into()] } else { vec![points.into()] };
            let mut random = fastrand::Rng::with_seed(dice ^ lower.to_bits());
            random.shuffle(&mut pieces);
            pieces.iter_mut().filter(|_| random.bool()).for_each(|piece| piece.reverse());
            pieces.iter().map(|piece| line(piece, "")).collect::<String>()
        });
        for found in frames(&a, &b, "", "") {
            prop_assert!((found.iter().map(|stroke| length(stroke)).sum::<f64>() - 150.0 - fore).abs() < 0.5);
            if let [one, other] = &found[..] {
                prop_assert!([150.0, fore].iter().all(|expected| found.iter().any(|stroke| (length(stroke) - expected).abs() < 0.5)));
                prop_assert!([one[0], one[one.len() - 1]].iter().any(|end| away(*end, std::slice::from_ref(other)) < 1e-4));
            }
            prop_assert!(!still || away(DVec2::ZERO, &found) < 1.0);
        }
    }
}

#[test]
fn classic_splits_the_first_strokes_and_plays_backwards_when_swapped() {
    let a = "stroke 0 0 100 0\nstroke 0 10 100 10\nstroke 0 20 100 20";
    let b: String = (0..5).map(|column| format!("stroke {0} 100 {0} 150 {0} 200\n", column * 10)).collect();
    let forwards = frames(a, &b, "classic", "");
    let backwards = frames(&b, a, "classic", "");
    let starts = [(0.0, 0.0), (50.0, 0.0), (0.0, 10.0), (50.0, 10.0), (0.0, 20.0)];
    for ((stroke, start), index) in forwards[4].iter().zip(starts).zip(0..) {
        assert_eq!(
            (stroke.len(), stroke[0]),
            (3, DVec2::from(start).midpoint(DVec2::new(f64::from(index) * 10.0, 100.0)))
        );
    }
    assert!(forwards.iter().eq(backwards.iter().rev()));
    assert_eq!((forwards[0].len(), forwards[4].len(), forwards[8].len()), (3, 5, 5));
}

#[test]
fn a_ball_squashes_and_an_arrow_keeps_its_head() {
    let ball = |y: f64, wide: f64, high: f64| format!("translate 0 {y} 0\nscale {wide} {high} 1\ncircle 0 0 100");
    for (flat, pin) in [(0.5, ""), (0.7, "\npair 1 1 points 0 370 0 -280")] {
        let halfway = &frames(&ball(200.0, 0.7, 1.7), &ball(-350.0, 1.7, flat), "", pin)[4][0];
        assert!(
            halfway.iter().all(|point| away(DVec2::new(-point.x, point.y), std::slice::from_ref(halfway)) < 2.0),
            "{pin}"
        );
    }
    let turned = frames("arrow 0 0 100 0", "arrow 100 10 0 10", "", "");
    assert!(turned[7][0][0].x > 90.0 && turned.iter().all(|strokes| strokes.len() == 1));
}

#[test]
fn laws_pace_each_axis() {
    let dot = |kind: &str, law: &str, frame: usize| {
        frames("stroke 0 0", "stroke 100 100", kind, law)[frame].first().map(|stroke| stroke[0])
    };
    for kind in ["classic", ""] {
        let laws = [
            ("accelerate", 25.0, 25.0),
            ("decelerate", 75.0, 75.0),
            ("ease", 50.0, 50.0),
            ("accelerate axis y", 50.0, 25.0),
            ("hold", 0.0, 0.0),
            ("substitute", 100.0, 100.0),
        ];
        for (law, x, y) in laws {
            assert_eq!(dot(kind, &format!("law {law}"), 4), Some(DVec2::new(x, y)), "{kind} {law}");
        }
        for frame in 0..=8 {
            let on_circle =
                DVec2::X * 100.0 + DVec2::from_angle((180.0 - 90.0 * frame as f64 / 8.0).to_radians()) * 100.0;
            assert!(dot(kind, "law arc", frame).unwrap().distance(on_circle) < 1e-5);
        }
        assert_eq!(dot(kind, "law blank", 4), None);
    }
}

#[test]
fn cels_go_to_cels_in_order_and_come_and_go() {
    let cels = "cel a\nstroke 10 0\nend\ncel b\nstroke 0 40\nend\ncel c\nstroke 80 80\nend\n";
    let halfway = |poses: &str| output(&format!("{cels}sequence s classic\n{poses}\nend\nstrokes s 5"));
    assert_eq!(halfway("pose 0 a b\npose 10 c"), "[[[45,40]]]");
    assert_eq!(halfway("pose 0 a\npose 10 a c"), "[[[10,0]],[[40,40]]]");
    assert_eq!(halfway("pose 0 a b\npart b law blank\npose 10 a c"), "[[[10,0]],[[40,60]]]");
    assert_eq!(halfway("pose 0 a b\npart a law delete\npose 10 c"), "[[[40,60]]]");
    assert_eq!(halfway("pose 0 a\npose 10 a\npart a turn 0 120 0 at 0 6"), "[[[5,3]]]");
    let merged = format!(
        "{cels}sequence s\npose 0 a\npose 4 b\nend\nsequence t\nfollow s times 2\nalongside s from 20\nend\nposes t\ndraw t"
    );
    assert_eq!((output(&merged).lines().nth(2), open(&merged).frames()), (Some("3 8 4 b linear"), 25));
}

#[test]
fn a_path_and_a_skeleton_lead_a_drawing() {
    let guided = printed(&format!(
        "cel p\nstroke 0 0 50 70 100 0\nend\n{}strokes s 4",
        film("circle 0 0 5", "circle 100 0 5", "", "path p")
    ));
    assert!(guided[0][0].iter().all(|point| (point.distance(DVec2::new(50.0, 70.0)) - 5.0).abs() < 0.01));
    let skin = "cel limb\nstroke 0 5 200 5 200 -5 0 -5 closed\nend\n";
    let bent = printed(&format!(
        "{skin}{}strokes s 4",
        film("stroke 0 0 100 0 200 0", "stroke 0 0 100 0 100 100", "skin limb", "")
    ));
    assert!(
        away(DVec2::new(100.0, 0.0) + DVec2::from_angle(45f64.to_radians()) * 100.0, &bent[0]) < 0.1
            && away(DVec2::ZERO, &bent[0]) < 0.1
    );
}

const FLAT: &str = "size 1080 1080\nbackground none\n";

fn covers(script: &str) -> Vec<f64> {
    let film = open(&format!("{FLAT}{script}"));
    (0..film.frames()).map(|frame| Picture::of(&film, frame).coverage()).collect()
}

#[test]
fn holes_stay_empty_and_buckets_stay_filled() {
    let ring = |x: f64| {
        format!(
            "translate {x} 0 0\nstroke -50 -50 50 -50 50 50 -50 50 closed filled width 0\nstroke -25 -25 25 -25 25 25 -25 25 closed hole width 0"
        )
    };
    covers(&format!("{}draw s", film(&ring(0.0), &ring(10.0), "", "")))
        .iter()
        .for_each(|cover| assert_close(*cover, 7500.0, 3.0));

    // Three lines that cross make a right triangle, whose legs grow from 200 to 300.
    let lines = |leg: f64| {
        format!("stroke -20 0 400 0\nstroke 0 -20 0 400\nstroke {0} -10 -10 {0}\nbucket 20 20 red", leg + 10.0)
    };
    let script = format!("{FLAT}{}draw s", film(&lines(200.0), &lines(300.0), "", ""));
    let film = open(&script);
    for frame in 0..=8 {
        let red = Picture::of(&film, frame).pixels().iter().filter(|pixel| **pixel == [255, 0, 0, 255]).count() as f64;
        let slope = printed(&format!("{script}\nstrokes s {frame}"))[0][2][0];
        let inner = slope.x + slope.y - 2.0 * (2.0 + 2f64.sqrt());
        assert_close(red, inner * inner / 2.0, inner * inner * 0.02);
    }
    assert!(
        open("cel gap\nstroke 0 0 100 0 100 100\nbucket 90 10\nend").warnings()[0]
            .message()
            .contains("nothing encloses")
    );
}

#[test]
fn lines_cover_their_width_and_levels_hide_them() {
    let capsule = 200.0 * 20.0 + std::f64::consts::PI * 100.0;
    assert_close(covers("stroke -60 -80 60 80 width 20")[0], capsule, 10.0);
    assert_close(covers("stroke -100 0 100 0 width 0.25")[0], 50.0, 1.0);
    assert_close(covers("stroke -200 0 200 0 width 20 pressure 0 1")[0], 4000.0 + 157.0, 15.0);
    assert_close(
        covers(
            "cel c\nstroke -100 0 100 0 width 20\nstroke -50 -50 50 -50 50 50 -50 50 closed hides width 0\nend\ndraw c",
        )[0],
        capsule - 2000.0,
        10.0,
    );
    assert_close(covers("reveal 0.5\nstroke -200 0 200 0 width 20")[0], capsule, 10.0);
    // At half the distance it is twice as large.
    assert_close(covers("cel c\nstroke -50 0 50 0 width 10 depth 500\nend\ndraw c perspective 1000")[0], capsule, 10.0);
}

#[test]
fn a_sequence_is_a_travelling_matte_or_a_separation() {
    let moving = film("circle -200 0 100 width 0", "circle 200 0 100 width 0", "", "");
    let film = open(&format!("{FLAT}{moving}layer matte s\ndisc 2000"));
    assert_close(Picture::of(&film, 6).coverage(), 31_416.0, 40.0);
    assert_close(Picture::of(&film, 6).centroid().0, 100.0, 0.1);
    assert_close(covers(&format!("{moving}layer matte s outside\ndisc 2000"))[2], 1080.0 * 1080.0 - 31_416.0, 40.0);
    let both = "cel a\ncircle 0 0 50\nend\ncel b\ncircle 0 0 90\nend\ndraw a\n";
    assert!(render(&format!("{both}draw b\ndisc 9\nseparation a")) == render(both));
}

#[test]
fn text_and_formulas_are_strokes() {
    assert_close(covers("cel t\ntext \"Ob\" size 300\nend\ndraw t")[0], covers("text \"Ob\" size 300")[0], 100.0);
    // Two digits, one with two holes, and a bar.
    assert_eq!(printed("cel f\nmath \"\\frac{1}{8}\"\nend\nstrokes f")[0].len(), 5);
    assert_eq!(
        printed("cel f\nmath \"\\nu\"\nend\nstrokes f\n(cel 'g (lambda () (math \"\\\\nu\")))\nstrokes g")
            .windows(2)
            .filter(|pair| pair[0] == pair[1])
            .count(),
        1
    );
    assert!(mistake("math \"\\frac{1\"").contains("cannot be set"));
}

#[test]
fn reshaping_moves_points_by_its_rule() {
    let after =
        |command: &str| printed(&format!("cel c\nstroke -200 0 200 0\n{command}\nend\nstrokes c")).remove(0).remove(0);
    assert!(
        after("distort sine 30 scale 400")
            .iter()
            .all(|point| (point.y - 30.0 * (point.x * std::f64::consts::TAU / 400.0).sin()).abs() < 1e-5)
    );
    assert_eq!(after("distort square 50 scale 100")[0], DVec2::new(-400.0, 0.0));
    assert_eq!(after("pull-point 190 5 200 50")[1], DVec2::new(200.0, 50.0));
    let dented = after("push-with circle 50  0 100  0 20");
    assert!(
        dented.iter().all(|point| point.distance(DVec2::new(0.0, 20.0)) > 49.9)
            && away(DVec2::new(0.0, -30.0), &[dented]) < 0.5
    );
    assert_eq!(
        output("cel c\nstroke 1 2\nend\n(distort-by 'c (lambda (x y) (list y (* 3 x))))\nstrokes c"),
        "[[[2,3]]]"
    );
}
