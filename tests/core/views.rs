//! Viewing modes, and switching between them.

use flyby::{Project, Steering};
use glam::{DAffine3, DVec2};
use proptest::prelude::*;

use crate::support::{Picture, assert_close, mistake, numbers, open, output, passes_of, seeded};

/// The middle of each planet that is drawn, in pixels of a 1080p frame.
fn centres(project: &Project) -> Vec<(String, DVec2)> {
    let centre = |planet: &serde_json::Value| {
        let place = serde_json::from_value::<DAffine3>(planet["pose"].clone()).unwrap().translation;
        let focal = 540.0 / (planet["lens"]["fov"].as_f64().unwrap() / 2.0).to_radians().tan();
        (planet["map"].as_str().unwrap().replace("builtin:", ""), place.truncate() * focal / -place.z)
    };
    passes_of(project, 0, "planet").iter().map(centre).collect()
}

fn centre(project: &Project, body: &str) -> DVec2 {
    centres(project).into_iter().find(|centre| centre.0 == body).unwrap_or_else(|| panic!("no {body}")).1
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn held_bodies_land_on_their_points(
        day in 0.0..9000.0, km in 6e3..9e4, fov in 15.0..70.0, tilt in -180.0..180.0,
        hold in [-800.0..800.0, -450.0..450.0], aim in [-800.0..800.0, -450.0..450.0],
    ) {
        let [hold_x, hold_y]: [f64; 2] = hold;
let [aim_x, aim_y]: [f64; 2] = aim;
        let view = format!("view from io distance {km} hold {hold_x} {hold_y} at jupiter aim {aim_x} {aim_y} tilt {tilt}");
        let project = open(&format!("time {}\n{view}\nfov {fov}\nspace", 2_444_000.0 + day));
        prop_assert!(centre(&project, "io").distance(hold.into()) < 0.5);
        prop_assert!(centre(&project, "jupiter").distance(aim.into()) < 0.5);
    }

    #[test]
    fn a_switch_of_mode_moves_no_body(
        day in 0.0..9000.0, km in 6e3..9e4, fov in 10.0..60.0, tilt in -180.0..180.0, hold in [-700.0..700.0, -400.0..400.0],
        modes in proptest::collection::vec(proptest::sample::select(vec![
            "offset from io", "offset from jupiter at jupiter", "offset from earth at io", "distance from jupiter",
            "distance from io at jupiter", "distance from io", "surface from io", "surface from io at jupiter", "surface from europa",
        ]), 3),
    ) {
        let [x, y]: [f64; 2] = hold;
        let view = format!("view from io distance {km} hold {x} {y} at jupiter aim 90 40 tilt {tilt}");
        let mut project = open(&format!("time {}\n{view}\nfov {fov}\nspace", 2_444_000.0 + day));
        let before = centres(&project);
        for mode in modes {
            let reply = project.command(&format!("reframe {mode}")).unwrap_or_else(|error| panic!("{mode}: {error}"));
            prop_assert!(reply.edits.iter().all(|edit| edit.after.contains(mode.split(' ').next().unwrap())));
            for (body, place) in &before {
                prop_assert!(centre(&project, body).distance(*place) < 0.5, "{mode}: {body}");
            }
        }
    }
}

#[test]
fn a_view_that_cannot_exist_says_why() {
    let far = mistake("view from io distance 9e6 hold -900 0 at jupiter aim 900 0\nspace");
    assert!(far.contains("no view has io and jupiter at those points"), "{far}");
    let mut project = open("view from io distance 9000 at jupiter\nspace");
    let refusal = |project: &mut Project, entry| project.command(entry).unwrap_err().to_string();
    assert!(refusal(&mut project, "reframe centre").contains("9000 km from the centre of io"));
    project.command("view from io at jupiter").unwrap();
    assert!(refusal(&mut project, "reframe surface").contains("inside io"));
    assert!(mistake("view from io offset 1 2 3 distance 4").contains("offset or distance"));
    assert!(mistake("view from io at jupiter altitude 3").contains("altitude goes with surface"));
}

#[test]
fn a_second_shot_takes_over_the_picture_of_the_first() {
    let film = open(
        "size 320 180\ntime 1979-03-05\nfov 30\nspace\nshot far 2\nview from io at jupiter tilt 20\n\
         shot near 2\n(apply view (same-view 'distance 'from 'jupiter 'frame 1))",
    );
    let before = Picture::of(&film, 1);
    let after = Picture::of(&film, 2);
    // The camera no longer stands in a body that is left out, but it is still inside Io, whose back is not drawn.
    assert_close(after.light(), before.light(), before.light() * 0.01);
}

#[test]
fn a_surface_view_has_the_sun_where_an_almanac_does() {
    // At greatest eclipse in 2017 it stood 63.9 degrees high, at a bearing of 197.9 (Espenak).
    let mut project = open("time 2017-08-21T18:25:31\nview from earth surface 36.967 -87.672 at sun\nspace");
    let words = project.command("same-view surface").unwrap().output;
    let facing = numbers(words.split("facing").nth(1).unwrap().split("tilt").next().unwrap());
    assert_close(facing[0], 197.9, 0.3);
    assert_close(facing[1], 63.9, 0.1);
}

#[test]
fn the_scan_platform_follows_its_target_with_the_published_fields() {
    for (camera, fov) in [("wide", 3.169), ("narrow", 0.424)] {
        let project = open(&format!("time 1981-08-25\nview from voyager2 through {camera} at titan\nspace"));
        assert!(centre(&project, "titan").length() < 0.01);
        assert_eq!(passes_of(&project, 0, "stars")[0]["lens"]["fov"], fov);
    }
}

#[test]
fn every_mode_follows_a_drag() {
    let views = [
        "from europa at jupiter",
        "at jupiter",
        "from io distance 2e4 at jupiter",
        "from jupiter distance 9e5 along 1 0 0",
        "from jupiter offset 9e5 0 0 along -1 0 0",
        "from io surface 10 60 at jupiter",
        "from voyager1 through wide",
    ];
    for view in views {
        let mut project = open(&format!("time 1979-03-01\nview {view}\nspace"));
        if view.contains("surface") {
            project.command("reframe surface").unwrap();
        }
        let body = if view.contains("io distance") { "io" } else { "jupiter" };
        let before = centre(&project, body);
        project.steer(Steering::Pan(0.05, -0.1)).unwrap();
        project.command("commit").unwrap();
        assert!(
            (centre(&project, body) - before).distance(DVec2::new(54.0, -108.0)) < 6.0,
            "{view}: {}",
            centre(&project, body) - before
        );
        let dump = project.frame(0).unwrap().dump().unwrap();
        project.steer(Steering::Orbit(0.02, 0.02)).unwrap();
        assert!(project.frame(0).unwrap().dump().unwrap() != dump, "{view}");
    }
}

#[test]
fn logarithmic_keys_pass_through_the_geometric_mean() {
    assert_eq!(
        output("key d 0 10\nkey d 10 1000 linear\nlogarithmic d\nframe 5\nprint (round d)\nframe 10\nprint d"),
        "100\n1000"
    );
    assert!(mistake("key d 0 0\nkey d 10 9\nlogarithmic d\ndisc d").contains("above 0"));
}

#[test]
fn a_small_craft_far_from_the_sun_does_not_shake() {
    let film = open(
        "size 1920 1080\nkey t 0 1989-08-20\nkey t 99 1989-08-20T00:00:04\ntime t\nobject dot\nsphere 2\nend\n\
         craft voyager2 model dot\nview from voyager2 offset 0.02 0 0\nspace stars 0",
    );
    let poses: Vec<_> =
        (0..100).map(|frame| passes_of(&film, frame, "solids")[0]["parts"][0]["pose"].clone()).collect();
    for pose in poses {
        let place = serde_json::from_value::<DAffine3>(pose).unwrap().translation;
        assert_close(place.z, -20.0, 1e-6);
        assert!(place.truncate().length() / 20.0 * 1484.0 < 0.05);
    }
}

#[test]
fn an_orbit_is_in_every_frame_from_inside_it() {
    let film = open(
        "size 160 90\nbackground none\n\
         body flat elements 3 0 0 0 0 0 au epoch 2000-01-01 radius 1\nkey a 0 0\nkey a 36 360\n\
         view from sun along (cosd a) (* (sind a) 0.91748) (* (sind a) 0.39778)\ntrajectory flat",
    );
    assert!((0..=36).all(|frame| Picture::of(&film, frame).coverage() > 100.0));
}
