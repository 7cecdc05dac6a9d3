//! The renderers' short cuts lose nothing: one sample inside a surface, grids for a sun's shadows, spheres fitted to the
//! outlines of blobs, light at the vertices of a dense mesh, and stretches of planets and even rings.

use std::f64::consts::{PI, TAU};

use crate::support::{Picture, assert_close, open, open_with, passes_of, png, render};

/// The share of the pixels that differ by more than so many levels.
fn differing(a: &Picture, b: &Picture, levels: u8) -> f64 {
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > levels);
    a.pixels().iter().zip(b.pixels()).filter(differs).count() as f64 / a.pixels().len() as f64
}

fn with_hills(script: &str) -> Picture {
    let hills =
        png(64, 64, |x, y| [(128.0 + 120.0 * (f64::from(x) / 4.0).sin() * (f64::from(y) / 6.0).cos()) as u8; 3]);
    Picture::of(&open_with(&format!("use hills.png as hills\n{script}"), &[("hills.png", &hills)]), 0)
}

const SHEET: &str = "patch -1 0 -1  -1 2 0  -1 -1 0.5  -1 1 1   0 0 -1  0 2 0  0 -1 0.5  0 1 1  \
    0.5 0 -1  0.5 1 0  0.5 -1 0.5  0.5 1 1   1 0 -1  1 2 0  1 -1 0.5  1 1 1\n";

#[test]
fn the_line_where_two_faces_cross_is_as_smooth_as_an_edge() {
    // The white card comes through the black one along the line x = 0.3, so it has 0.7 of the pixels to the right of 0.
    let cards =
        "color black\nbox 400 400 2\ncolor white\ntranslate 0.3 0 1\nrotate -40 y\ntranslate 0 0 -1\nbox 400 200 2";
    let picture = render(&format!("size 600 1080\nfinish unlit 1\n{cards}"));
    for y in [-50.5, 0.5, 3.5, 4.5, 60.5] {
        assert_close(picture.light_at(-0.5, y), 0.0, 0.01);
        assert_close(picture.light_at(0.5, y), 0.7, 0.07);
        assert_close(picture.light_at(1.5, y), 1.0, 0.01);
    }
}

#[test]
fn a_sliver_that_misses_the_middles_of_pixels_still_covers_its_area() {
    for turn in [3, 40, 87] {
        let sliver = format!("color white\nrotate {turn} z\ntranslate 0 0 20\nbox 500 0.25 1");
        let picture = render(&format!("size 600 1080\nfinish unlit 1\ncolor black\nbox 600 1080 2\n{sliver}"));
        assert_close(picture.light() / (500.0 * 0.25), 1.0, 0.08);
    }
}

#[test]
fn one_sample_inside_surfaces_gives_the_picture_of_eight() {
    // In a depth order with a planet, every pixel has all its samples. This planet is behind the camera.
    let planet = "push\ntranslate 0 0 100\nplanet\npop\n";
    let stage = "size 320 180\ncamera 1 2 5\nlight sun -1 1 1\n";
    let pane = "push\nopacity 0.5\ncolor red\ntranslate 0 0.5 0.4\nbox 2 1 0.1\npop\n";
    let things = format!("terrain hills height 0.6\n{SHEET}{pane}rotate 30 z\nbox 3 0.2 0.3\nsphere 0.5\n");
    let settled = with_hills(&format!("{stage}{things}"));
    let sampled = with_hills(&format!("{stage}{planet}{things}"));
    assert!(settled.light() > 1000.0);
    assert!(differing(&settled, &sampled, 8) < 0.002, "{}", differing(&settled, &sampled, 8));
}

#[test]
fn a_sun_casts_the_shadows_that_a_distant_lamp_does() {
    let floor = "push\ntranslate 0 -0.6 0\nbox 6 0.1 6\npop\n";
    let blobs = "repeat i 0 24\nblob (sin (* i 1.7)) (* 0.04 i) (cos (* i 2.3)) 0.22\nend\n";
    let crowd =
        "repeat i 0 99\npush\ntranslate (sin (* i 1.7)) (* 0.01 i) (cos (* i 2.3))\nbox 0.2 0.02 0.1\npop\nend\n";
    let scenes = [
        ("1 3 4", "terrain hills height 0.6\n".to_owned()),
        ("1 -3 4", "terrain hills height 0.6\n".to_owned()),
        ("1 3 4", format!("{floor}scale -1 1 1\nterrain hills height 0.6\n")),
        ("1 3 4", format!("{floor}{SHEET}")),
        ("1 3 4", format!("{floor}scale 1 -1 1\nrevolve 0 -1  1 -1  0.2 0  0.8 0.5  0 0.5\n")),
        ("1 3 4", format!("{floor}{blobs}")),
        ("1 3 4", format!("{floor}{crowd}")),
        ("1 3 4", format!("{floor}sphere 0.5\nopacity 0.5\ntranslate -1 1 0\nbox 1 0.1 2\n")),
        // The camera is in a closed room, which keeps the light out.
        ("1 3 4", format!("{floor}box 20 20 20\n")),
    ];
    for (camera, things) in scenes {
        let lit_by = |light: &str| with_hills(&format!("size 320 180\ncamera {camera}\nlight {light}\n{things}"));
        let sun = lit_by("sun -1 0.6 0.3");
        let lamp = lit_by("point -100000 60000 30000");
        assert!(differing(&sun, &lamp, 24) < 0.002, "{} in {things}", differing(&sun, &lamp, 24));
        assert!(differing(&sun, &lit_by("sun -1 0.6 0.3 shadows off"), 24) > 0.004, "no shadow in {things}");
    }
}

#[test]
fn the_shadow_of_a_thin_rod_far_above_a_wall_has_its_area() {
    // The rod is out of the picture, and its shadow is 2 wide and 400 long.
    let wall = "size 600 1080\nfinish shine 0\ncolor #c0c0c0\nlight sun 1 0 1\nbox 600 1080 2\n";
    let bare = render(wall);
    for turn in [0, 35, 90] {
        let shaded = render(&format!("{wall}translate 900 0 901\nrotate {turn} z\nbox 400 2 0.001"));
        assert_close((bare.light() - shaded.light()) / bare.light_at(0.0, 0.0) / 800.0, 1.0, 0.03);
    }
}

#[test]
fn the_outline_of_blended_blobs_covers_the_area_within_which_their_densities_sum_to_one() {
    for radius in [3.0, 6.0, 20.0] {
        let centres = [(-0.9, 0.0), (0.9, 0.3), (0.0, 1.6), (2.3, -0.7)].map(|(x, y)| (x * radius, y * radius));
        let density = |x: f64, y: f64| -> f64 {
            let own = |(a, b): &(f64, f64)| {
                let exponent = (((x - a).powi(2) + (y - b).powi(2)) / (radius * radius) - 1.0) / 0.5;
                // A tail fades out between the densities 0.1 and 0.01.
                let kept = (2.0 - exponent / 10f64.ln()).clamp(0.0, 1.0);
                (-exponent).exp() * (kept * (2.0 - kept)).powi(2)
            };
            centres.iter().map(own).sum()
        };
        let step = radius / 50.0;
        let places = || (-250..250).map(|index| (f64::from(index) + 0.5) * step);
        let inside = places().flat_map(|x| places().map(move |y| (x, y))).filter(|&(x, y)| density(x, y) > 1.0);
        let blobs: String = centres.iter().map(|(x, y)| format!("blob {x} {y} 0 {radius}\n")).collect();
        let picture = render(&format!("size 200 1080\nbackground none\nblobbiness 0.5\n{blobs}"));
        assert_close(picture.coverage() / (inside.count() as f64 * step * step), 1.0, 0.015);
    }
}

#[test]
fn the_faint_tails_of_many_blobs_close_the_ring_that_they_form() {
    // At its middle each of 60 adds about 0.04.
    let ring = "repeat i 1 60\nblob (* 158 (cosd (* 6 i))) (* 158 (sind (* 6 i))) 0 100\nend";
    assert_eq!(render(&format!("size 216 216\nbackground none\nblobbiness 0.5\n{ring}")).at(0.0, 0.0)[3], 255);
}

#[test]
fn even_rings_keep_their_edges_and_the_shadow_of_a_small_moon() {
    let rings = "size 600 1080\nbackground none\nlight sun 1 0 1\npush\nrotate 90 x\nrings 3 280 depth 50\npop\n";
    let bare = render(rings);
    assert_close(bare.coverage() / (PI * (280.0 * 280.0 - 9.0)), 1.0, 0.001);
    assert_eq!(bare.at(0.5, 0.5)[3], 0);
    // The moon is out of the picture. Its shadow is an ellipse, √2 times as long as the moon is wide.
    for place in [100, 103, 106, 109, 112] {
        let shaded = render(&format!("{rings}translate {} 50 500\nscale 3\nplanet", 500 + place));
        let lost = (bare.light() - shaded.light()) / bare.light_at(place.into(), 50.0);
        assert_close(lost / (PI * 9.0 * 2f64.sqrt()), 1.0, 0.1);
    }
}

#[test]
fn a_planet_between_the_halves_of_its_rings_needs_no_depth_order() {
    let stage = "size 320 180\ncamera 0 1.6 5\n";
    let halves =
        |first: &str, last: &str| open(&format!("{stage}rings 1.2 2 half {first}\nplanet\nrings 1.2 2 half {last}"));
    let whole = render(&format!("{stage}planet\nrings 1.2 2"));
    assert!(passes_of(&halves("back", "front"), 0, "order").is_empty());
    assert!(Picture::of(&halves("back", "front"), 0) == whole);
    assert!(differing(&Picture::of(&halves("front", "back"), 0), &whole, 8) < 0.001);
}

/// A torus of 160,000 triangles with one sharp ridge, and with thin stripes in the colours of its vertices.
fn ridged_torus() -> Vec<u8> {
    let (around, across) = (320, 250);
    let mut obj = String::new();
    for (i, j) in (0..around).flat_map(|i| (0..across).map(move |j| (i, j))) {
        let a = TAU * f64::from(i) / f64::from(around);
        let b = TAU * f64::from(j) / f64::from(across);
        let tube = if i == 70 { 0.63 } else { 0.6 };
        let radius = 1.5 + tube * b.cos();
        let green = if j % 50 == 20 { 0.1 } else { 0.6 + 0.3 * a.sin() };
        obj += &format!("v {:.5} {:.5} {:.5} 0.7 {green:.3} 0.3\n", radius * a.cos(), tube * b.sin(), radius * a.sin());
        let [p, q, r, s] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(x, y)| (i + x) % around * across + (j + y) % across + 1);
        obj += &format!("f {p} {q} {r}\nf {p} {r} {s}\n");
    }
    let (faces, vertices): (Vec<&str>, Vec<&str>) = obj.lines().partition(|line| line.starts_with('f'));
    [vertices, faces].concat().join("\n").into_bytes()
}

#[test]
fn a_dense_mesh_looks_the_same_lit_at_its_vertices_as_at_its_pixels() {
    let torus = ridged_torus();
    let mut script = "size 960 540\nuse torus.obj as ring\nshadows off\nfov 30\n".to_owned();
    for (name, style) in [("plain", ""), ("mirrored", "scale -1 1 1\nfinish rough 0.8"), ("matt", "finish shine 0")] {
        // Under a lamp, however far off, each pixel is lit by itself.
        for (kind, light) in [("sun", "-1 1 0.2"), ("point", "-100000 100000 20000")] {
            script += &format!("shot {name}-{kind} 1\ncamera 0 3 6\nlight {kind} {light}\n{style}\ndraw ring\n");
            script += "layer\nopacity 0.5\ndisc 200\n";
        }
    }
    let project = open_with(&script, &[("torus.obj", &torus)]);
    for frame in [0, 2, 4] {
        let [by_vertex, by_pixel] = [frame, frame + 1].map(|frame| Picture::of(&project, frame));
        assert!(differing(&by_vertex, &by_pixel, 0) > 0.002, "no vertex is lit in frame {frame}");
        assert_eq!(differing(&by_vertex, &by_pixel, 3), 0.0, "in frame {frame}");
    }
}

#[test]
fn a_large_planet_follows_lamberts_law_at_every_pixel_up_to_its_terminator() {
    for sun in [[0.8, 0.0, 0.6], [0.0, 0.96, 0.28], [-0.48, 0.36, -0.8]] {
        let [x, y, z] = sun;
        let picture = render(&format!("size 1080 1080\ncolor white\nlight sun {x} {y} {z}\nscale 500\nplanet"));
        let places = || (-490..490).map(|pixel| f64::from(pixel) + 0.5);
        for (across, up) in places().flat_map(|x| places().step_by(7).map(move |y| (x, y))) {
            let towards = 1.0 - (across * across + up * up) / 250_000.0;
            if towards > 0.04 {
                let lit = ((across * x + up * y) / 500.0 + towards.sqrt() * z).max(0.0);
                assert_close(picture.light_at(across, up), lit, 0.0004 + 0.006 * lit.sqrt());
            }
        }
    }
}

#[test]
fn a_large_planet_keeps_its_map_in_place_across_the_seam_and_the_pole() {
    let map = png(1024, 512, |x, y| [if (x / 16 + y / 16) % 2 == 0 { 230 } else { 60 }; 3]);
    let flat = png(4, 4, |_, _| [128; 3]);
    for turn in ["rotate 170 y", "rotate 65 x", "rotate 80 z"] {
        // With a bump map, even a level one, each pixel has a ray of its own.
        let [by_stretch, by_pixel] = ["none", "flat"].map(|bump| {
            let stage = "size 720 720\nuse map.png as map\nuse flat.png as flat\ncamera 0 0 3\nlight sun 0 0 1\n";
            let script = format!("{stage}{turn}\ntexture map\nbump {bump}\nplanet");
            Picture::of(&open_with(&script, &[("map.png", &map), ("flat.png", &flat)]), 0)
        });
        // A square's edge that moves by a twentieth of a pixel changes a pixel by about this much.
        assert!(differing(&by_stretch, &by_pixel, 0) > 0.0);
        assert!(
            differing(&by_stretch, &by_pixel, 12) < 0.0005,
            "{} after {turn}",
            differing(&by_stretch, &by_pixel, 12)
        );
    }
}

#[test]
fn a_large_planet_keeps_the_shadow_of_a_small_moon() {
    let planet = "size 1080 1080\ncolor #c0c0c0\nlight sun 3 0 4\npush\nscale 500\nplanet\npop\n";
    let bare = render(planet);
    for place in [0, 3, 6, 9, 12] {
        // The moon is out of the picture, and stops the light that crosses its disc.
        let shaded = render(&format!("{planet}translate {} 0 1300\nscale 3\nplanet", 600 + place));
        let lost = (bare.light() - shaded.light()) / bare.light_at(place.into(), 0.0);
        assert_close(lost / (PI * 9.0 / 0.8), 1.0, 0.1);
    }
}

#[test]
fn the_shade_of_a_clear_solid_has_no_pattern_and_fades_with_it() {
    let balls = render("size 540 540\ncamera 0 0 4\nsphere color gold opacity 0.5\nsphere 0.8 color silver");
    for y in (-100..100).map(f64::from) {
        let [left, middle, right] = [-4.0, 0.0, 4.0].map(|x| f64::from(balls.at(60.0 + x + y, y)[1]));
        assert_close(middle, (left + right) / 2.0, 1.0);
    }
    // The floor is seen just in front of the box, while a pane of another opacity stands far off.
    let [none, faint, strong, whole] = [0.0, 0.2, 0.9, 1.0].map(|opacity| {
        let stage = "size 320 180\ncamera 0 3 4\nlight sky\nbox 9 0.1 9\nbox 1 1 0.1 at -3 1 -3 opacity 0.5\n";
        render(&format!("{stage}box 1 1 1 at 0 0.55 -0.5 opacity {opacity}")).light_at(0.0, -12.0)
    });
    assert!(whole < 0.9 * none);
    assert_close((none - faint) / (none - whole), 0.2, 0.05);
    assert_close((none - strong) / (none - whole), 0.9, 0.05);
}
