//! How surfaces return light, and what rays find, against physics.

use std::f64::consts::PI;

use flyby::Project;

use crate::support::{Picture, assert_close, folder, mistake, open, open_with, png, render, root};

/// The mean of something over a square of pixels about a point of a flat layer.
fn mean_about(picture: &Picture, [x, y]: [f64; 2], measure: impl Fn(f64, f64) -> f64) -> f64 {
    let step = 1080.0 / f64::from(picture.0.size().1);
    let offsets = (-4..4).flat_map(|across| (-4..4).map(move |up| [across, up].map(|by| (f64::from(by) + 0.5) * step)));
    offsets.map(|[across, up]| measure(x + across, y + up)).sum::<f64>() / 64.0
}

/// The middle of what is red, in pixels from the middle of the picture, with y up.
fn middle_of_red(picture: &Picture) -> [f64; 2] {
    let (width, height) = picture.0.size();
    let reds =
        (0u32..).zip(picture.pixels()).map(|(at, pixel)| (at, f64::from(pixel[0].saturating_sub(pixel[1])).powi(2)));
    let total: f64 = reds.clone().map(|(_, red)| red).sum();
    let mean = |place: &dyn Fn(u32) -> u32| {
        reds.clone().map(|(at, red)| (f64::from(place(at)) + 0.5) * red / total).sum::<f64>()
    };
    [mean(&|at| at % width) - f64::from(width) / 2.0, f64::from(height) / 2.0 - mean(&|at| at / width)]
}

#[test]
fn a_white_sphere_vanishes_under_an_even_sky() {
    let sky = png(8, 4, |_, _| [188; 3]);
    let kinds = ["metal 0", "metal 0.5", "metal 1", "coat 1", "glass 1"];
    for (kind, rough) in kinds.into_iter().flat_map(|kind| [0.0, 0.2, 0.5, 0.8, 1.0].map(|rough| (kind, rough))) {
        for samples in [1, 16] {
            let script = format!(
                "size 48 48\nuse a.png as even\ncamera 0 0 3.2\nsamples {samples}\nlight sky image even backdrop\n\
                 finish {kind} rough {rough}\nsphere"
            );
            let picture = Picture::of(&open_with(&script, &[("a.png", &sky)]), 0);
            // Levels 186 and 190 are within 3% of the sky's light.
            let worst = picture.pixels().iter().map(|pixel| pixel[1].abs_diff(188)).max().unwrap();
            assert!(worst <= 2, "{kind} rough {rough} at {samples} samples is {worst} levels off");
        }
    }
}

#[test]
fn a_mirror_shows_a_ball_as_far_behind_it_as_the_ball_is_before_it() {
    let picture = render(
        "size 400 400\ncamera 0 0 10\nfov 20\nsamples 8\nlight sun 0 0 -1\nbox 9 9 1 at 0 0 -0.5 made-of mirror\n\
         finish unlit 1\nsphere 0.15 at 1.8 1.1 4 color red",
    );
    let focal = 200.0 / 10f64.to_radians().tan();
    let [x, y] = middle_of_red(&picture);
    assert_close(x, focal * 1.8 / 14.0, 0.2);
    assert_close(y, focal * 1.1 / 14.0, 0.2);
}

#[test]
fn a_slab_of_glass_shifts_a_line_as_snells_law_says() {
    for (index, degrees) in [(1.5, 30.0), (1.33, 45.0), (2.4, -20.0), (1.0, 40.0)] {
        let picture = render(&format!(
            "size 1080 1080\nsamples 4\nlight sun 0 0 -1\nfinish unlit 1\nbox 6 200 1 at 0 0 -600 color red\n\
             finish glass 1 index {index} shine 0\nrotate {degrees} y\nbox 700 300 200"
        ));
        let (sin, cos) = f64::to_radians(degrees).sin_cos();
        let shift = 200.0 * sin * (1.0 - cos / f64::sqrt(index * index - sin * sin));
        assert_close(middle_of_red(&picture)[0], shift, 0.3);
    }
}

#[test]
fn a_glowing_ball_lights_a_wall_by_the_share_of_the_walls_sky_that_it_fills() {
    let picture = render(
        "size 90 90\nsamples 64\nlight sun 0 0 -1\nfinish shine 0\ncard 3000 3000 lit\nfinish unlit 1\nsphere 200 at 0 0 300",
    );
    for across in [300.0, 400.0] {
        let distance = f64::hypot(across, 300.0);
        let found = mean_about(&picture, [across, 0.0], |x, y| picture.light_at(x, y));
        assert_close(found / ((200.0 / distance).powi(2) * 300.0 / distance), 1.0, 0.05);
    }
}

#[test]
fn a_colour_keeps_its_value_under_plain_light_and_rolls_off_under_more() {
    let lit = |color: &str, intensity: f64| {
        render(&format!(
            "size 8 8\nfinish shine 0\nlight sun 0 0 1 intensity {intensity}\ncard 2000 2000 lit color {color}"
        ))
        .at(0.0, 0.0)
    };
    assert_eq!(lit("#ffd700", 1.0), [255, 215, 0, 255]);
    assert_eq!(lit("#4682b4", 1.0), [70, 130, 180, 255]);
    assert_eq!(lit("white", 1.0), [255; 4]);
    // Clipping would bring red and green together at 255, which is lemon.
    let golds = [1.5, 2.0, 3.0, 6.0].map(|intensity| lit("#daa520", intensity));
    assert!(golds.iter().all(|[red, green, blue, _]| red - green > 15 && green > blue), "{golds:?}");
    assert!(golds.is_sorted_by(|dim, bright| dim[0] < bright[0] && dim[2] < bright[2]), "{golds:?}");
}

#[test]
fn a_floor_shows_only_its_shadows() {
    let from_above = "size 300 300\nbackground none\ncamera 0 1000 0.001\nfov 0.6\nlight sun 2 1 0\n";
    let unit = 300.0 / (2000.0 * 0.3f64.to_radians().tan());
    let disc = PI * (0.5 * unit).powi(2);
    for (floor, shadow) in
        [("", 0.0), ("shadow-floor 0", 5f64.sqrt()), ("shadow-floor 0 strength 0.5", 5f64.sqrt() / 2.0)]
    {
        let picture = render(&format!("{from_above}sphere 0.5 at 2 2 0\n{floor}"));
        assert_close(picture.coverage() / disc, 1.0 + shadow, 0.02);
    }
    let resting = |floor: &str| render(&format!("{from_above}box 1 at 1 2.5 0\n{floor}")).coverage();
    assert_close(resting("shadow-floor") / resting("shadow-floor 2"), 1.0, 0.01);
}

#[test]
fn one_sample_darkens_a_crease_and_leaves_an_open_floor_alone() {
    let scene = "size 320 240\ncamera 0 3 5\nfinish shine 0\nbox 20 1 20 at 0 -0.5 0\nbox 20 3 1 at 0 1.5 -0.5\n";
    let plain = render(&format!("{scene}light sky intensity 0.5 shadows off"));
    let shaded = render(&format!("{scene}light sky intensity 0.5"));
    let kept = |y: f64| shaded.light_at(0.0, y) / plain.light_at(0.0, y);
    // Beside an endless wall, the floor sees half of the sky.
    assert!((0.45..0.8).contains(&kept(-10.0)), "{}", kept(-10.0));
    assert_close(kept(-400.0), 1.0, 0.01);
}

/// A Radiance file 16 by 8, of light 4, 2, 1 above the horizon and 0.25, 0.5, 1 below it.
fn radiance() -> Vec<u8> {
    let texels = [[128, 64, 32, 131].repeat(64), [32, 64, 128, 129].repeat(64)].concat();
    [b"#?RADIANCE\n# made here\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\n", &texels[..]].concat()
}

#[test]
fn hdr_and_exr_panoramas_keep_light_that_is_brighter_than_white() {
    let exr = std::fs::read(root().join("tests/models/sky.exr")).unwrap();
    for (name, bytes) in [("a.hdr", radiance()), ("A.EXR", exr)] {
        let script = format!(
            "size 64 64\nuse {name} as sky\nlight sky image sky intensity 0.125 shadows off\nfinish metal 1 rough 0\nsphere 500"
        );
        let picture = Picture::of(&open_with(&script, &[(name, &bytes)]), 0);
        assert_close(picture.light_at(0.0, 300.0), 0.25, 0.01);
        assert_close(picture.light_at(0.0, -300.0), 0.0625, 0.003);
        let cut = Project::open(folder(&[("film.fly", script.as_bytes()), (name, &bytes[..200])]), "film.fly");
        let message = cut.err().unwrap().to_string();
        assert!(message.contains("film.fly:2:5") && message.contains("damaged"), "{message}");
    }
}

#[test]
fn a_panorama_lies_as_in_blender_and_turns_about_y() {
    // Its quarters are the views towards -x, -z, +x and +z, the first of them in two halves.
    let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];
    let sky = png(64, 32, |x, _| colors[(x as usize + 8) / 16 % 4]);
    for (camera, turn, quarter) in [("0 0 5", 0, 1), ("-5 0 0", 0, 2), ("0 0 -5", 0, 3), ("0 0 5", 90, 2)] {
        let script = format!("size 16 16\nuse a.png as sky\ncamera {camera}\nlight sky image sky turn {turn} backdrop");
        assert_eq!(
            Picture::of(&open_with(&script, &[("a.png", &sky)]), 0).at(0.0, 0.0)[..3],
            colors[quarter],
            "{script}"
        );
    }
    assert!(mistake("light sky image outdors").contains("outdoors"));
}

#[test]
fn metal_has_something_to_mirror_in_a_layer_with_no_light() {
    let ball = |finish: &str| render(&format!("size 64 64\nbackground none\n{finish}\nsphere 500 color silver"));
    let metal = ball("finish metal 1 rough 0.1");
    assert!(metal.light() > 0.7 * ball("").light());
    let levels = || metal.pixels().iter().filter(|pixel| pixel[3] == 255).map(|pixel| pixel[1]);
    assert!(levels().max().unwrap() - levels().min().unwrap() > 140);
}

#[test]
fn made_of_gives_one_thing_a_finish() {
    let scene =
        |first: &str, second: &str| render(&format!("size 64 36\nsamples 2\n{first}\nsphere 300 at 400 0 {second}"));
    let named = scene("sphere 300 at -400 0 made-of glass", "");
    assert!(named == scene("finish glass 1\nsphere 300 at -400 0\nfinish", ""));
    assert!(named != scene("sphere 300 at -400 0", ""));
    assert!(mistake("sphere made-of glas").contains("glass"));
    // Scripts may have had symbols that are spelt like the newer options.
    assert!(
        render("size 8 8\nset index 0.3\nset glass 1\nfinish rough index metal glass\nsphere 500")
            == render("size 8 8\nfinish rough 0.3 metal 1\nsphere 500")
    );
}

#[test]
fn a_craft_is_lit_by_its_planet_and_mirrors_it() {
    let seen = |radius: f64, anomaly: u32, view: &str, substance: &str| {
        render(&format!(
            "size 48 48\nobject ball\nsphere 5 made-of {substance}\nend\ntime 2020-01-01\n\
             body probe elements {radius} 0 0 0 0 {anomaly} around jupiter equator epoch 2020-01-01\n\
             view from probe {view}\nfov 90\ncraft probe model ball\nspace"
        ))
    };
    // Where the craft is over the middle of the day side, a camera that faces the Sun has Jupiter behind it.
    let jupiter = |anomaly: u32| seen(110_000.0, anomaly, "at jupiter", "chalk");
    let noon = (0..24).map(|step| 15 * step).max_by_key(|anomaly| jupiter(*anomaly).light() as u32).unwrap();
    let jupiter = jupiter(noon);
    let gained = |substance: &str| {
        let at = |radius: f64| seen(radius, noon, "distance 0.008 at sun", substance).light_at(0.0, 0.0);
        at(110_000.0) - at(3e7)
    };
    assert_close(gained("mirror") / mean_about(&jupiter, [0.0; 2], |x, y| jupiter.light_at(x, y)), 1.0, 0.25);
    // A matt surface sums the picture that it faces, each pixel by the fourth power of the cosine of its angle.
    let pixels = (0..48 * 48).map(|at| [at % 48, at / 48].map(|own| (f64::from(own) - 23.5) / 24.0));
    let sum: f64 = pixels.map(|[x, y]| jupiter.light_at(540.0 * x, 540.0 * y) / (1.0 + x * x + y * y).powi(2)).sum();
    assert_close(gained("chalk") / (sum / (24.0 * 24.0 * PI)), 1.0, 0.08);
}

fn most_apart(first: &Picture, second: &Picture) -> u8 {
    first.0.rgba().iter().zip(second.0.rgba()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn a_solid_thing_fades_in_as_a_whole() {
    let project = open(
        "size 108 108\nfinish unlit 1\nshot one 3\ngroup toy\nsphere 400 color lime\nsphere 100 color red\nend\n\
         appear toy at 0 over 2",
    );
    let halfway = Picture::of(&project, 1);
    assert_eq!(halfway.at(0.0, 0.0), halfway.at(250.0, 0.0));
    assert_close(halfway.light_at(0.0, 0.0), 0.5, 0.01);

    let project = open(
        "size 108 108\nfinish shine 0\nlight sun 1 0 1\nshot one 3\ncard 2000 2000 lit\nsphere 100 at 400 0 400 as ball\n\
         appear ball at 0 over 2",
    );
    let halfway = Picture::of(&project, 1);
    assert_close(halfway.light_at(0.0, 0.0) / halfway.light_at(0.0, 400.0), 0.5, 0.01);
}

#[test]
fn glass_comes_in_without_a_jump() {
    let scene = "size 48 27\nbackground wheat\ncamera 0 2 5\nbox 1 at 0 0 -2 color tomato\nshadow-floor -1\n";
    let with = |opacity: f64| render(&format!("{scene}samples 4\nsphere color lime made-of glass opacity {opacity}"));
    assert!(most_apart(&with(0.999), &with(1.0)) <= 3);
    let project = open(&format!("{scene}shot one 9\nsphere made-of glass as ball\nappear ball at 4"));
    assert!(Picture::of(&project, 0) == render(&format!("{scene}samples 32")));
}

#[test]
fn a_floor_glides_down_to_a_solid_that_fades_in_below_the_rest() {
    let film = |floor: &str| {
        open(&format!(
            "size 96 54\nbackground white\ncamera 0 3 8\nshot one 3\nbox 1\nbox 1 at 90 -1 as low\n\
             appear low at 0 over 2\nshadow-floor {floor}\nlight sun -1 1 0 size 30\nsamples 16"
        ))
    };
    let middle = |floor: &str| {
        let picture = Picture::of(&film(floor), 1);
        let darkness =
            (0u32..).zip(picture.pixels()).map(|(at, pixel)| (f64::from(at % 96), f64::from(255 - pixel[1])));
        darkness.clone().map(|(x, dark)| x * dark).sum::<f64>() / darkness.map(|own| own.1).sum::<f64>()
    };
    // A resting floor lies lower than its solids by a thousandth of their extent.
    assert_close(middle(""), middle("-1.09"), 0.1);
}

#[test]
fn a_solid_is_tipped_and_swung_by_its_own_options() {
    let view = "size 64 36\ncamera 1 2 5\n";
    let turned = render(&format!("{view}rotate 40 y\nrotate -70 x\nbox 1 2 0.5"));
    assert!(most_apart(&turned, &render(&format!("{view}box 1 2 0.5 turn-x -70 as it\nset it.turn-y 40"))) <= 1);
}
