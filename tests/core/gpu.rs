//! The graphics card's back end, on whatever adapter there is: against geometry, against the processor, and under strain.

use std::io::Write;
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use flyby::{GpuCounters, Project, Renderer};
use flyby_render_gpu::Options;
use flyby_render_gpu::trial::{LEAST_AGREEMENT, agreement};

use crate::command_line::Workshop;
use crate::manual::sample_files;
use crate::support::{
    Picture, assert_close, example, example_names, open, open_with, png, render, rendering_with, root,
};
use crate::{depth, light, molecules, shadows, solids};

/// The shaders of a real card are few, and so soon compiled.
const AS_CARD: Options = Options { as_hardware: true, smallest_limits: false, budget: None, most_steps: None };

const BALLS: &str = "size 192 108\nshot one 9\ncamera (* 0.1 frame) 2 7\nlight sun -1 2 1\nlight sky intensity 0.2\n\
                     color orange\nsphere 1\ntranslate 0 -1.1 0\ncolor steelblue\nbox 5 0.2 5\n";
const PLANET: &str =
    "size 96 54\nshot one 4\ncamera 0 1 5\nlight sun -1 1 1\nrotate (* 9 frame) z\nplanet\nrings 1.3 2\n";

fn opened(options: Options) -> Option<Renderer> {
    let renderer = Renderer::on_gpu_with(options);
    // This is written past the harness, which hides what passing tests print.
    renderer.inspect_err(|error| _ = writeln!(std::io::stderr(), "skipped: {error}")).ok()
}

fn card() -> Option<&'static Renderer> {
    static CARD: LazyLock<Option<Renderer>> = LazyLock::new(|| opened(AS_CARD));
    CARD.as_ref()
}

/// A software adapter takes many minutes for every film, and for every pair of things in depth.
fn is_thorough() -> bool {
    std::env::var_os("FLYBY_THOROUGH").is_some()
}

fn counters(renderer: &Renderer) -> GpuCounters {
    renderer.gpu_counters().unwrap()
}

/// Returns how many passes the processor has painted for the card.
#[track_caller]
#[allow(clippy::print_stdout, reason = "the figures are those that the performance page gives")]
fn assert_agrees(renderer: &Renderer, project: &Project, frame: u32, what: &str) -> u64 {
    let before = counters(renderer);
    let own = renderer.render(&project.frame(frame).unwrap()).unwrap();
    let decibels = agreement(Picture::of(project, frame).0.rgba(), own.rgba());
    println!("{what}: {decibels:.1} dB");
    assert!(decibels >= LEAST_AGREEMENT);
    counters(renderer).painted_by_cpu - before.painted_by_cpu
}

/// Tests take turns at the one device, so that each can read the counters.
fn on_card(test: impl FnOnce(&'static Renderer)) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    if let Some(card) = card() {
        test(card);
    }
}

/// Runs tests that were written for the processor.
fn also_on_card(tests: &[fn()]) {
    on_card(|card| {
        for test in tests {
            let before = counters(card).submitted;
            rendering_with(card, test);
            assert!(counters(card).submitted > before, "the card painted nothing");
        }
    });
}

#[test]
fn silhouettes_have_their_areas() {
    also_on_card(&[
        solids::each_shape_covers_the_area_of_its_silhouette,
        solids::a_sphere_in_perspective_covers_its_cone_at_any_scale,
        solids::what_reaches_behind_the_camera_is_clipped_at_the_horizon,
        molecules::one_blob_is_a_sphere_of_its_radius,
    ]);
}

#[test]
fn the_nearer_hides_the_farther() {
    also_on_card(&[
        solids::a_ball_through_a_wall_shows_the_circle_where_they_meet,
        solids::transparency_is_sorted_whatever_the_order_of_drawing,
        solids::of_flat_shapes_in_one_plane_the_later_is_on_top,
        molecules::blobs_share_depth_and_shadows_with_solids,
        depth::a_solid_that_stands_half_inside_a_planet_shows_only_its_outer_half,
        depth::rings_dim_what_is_behind_them_by_their_optical_depth,
        depth::glass_before_a_planet_and_a_planet_before_glass_both_blend_once,
    ]);
    if is_thorough() {
        also_on_card(&[depth::planets_solids_blobs_cards_and_lines_hide_each_other_in_any_order]);
    }
}

#[test]
fn shadows_have_their_places() {
    also_on_card(&[
        light::a_shadow_has_the_place_and_the_area_that_its_light_gives_it,
        light::the_edge_of_a_shadow_is_anti_aliased,
        shadows::the_planets_shadow_on_the_rings_ends_where_geometry_says,
        shadows::a_sun_15_degrees_north_throws_a_shadow_from_3_7_to_21_2_south,
    ]);
}

#[test]
fn example_films_agree_with_the_processor() {
    let few = ["saturn", "eclipse", "year", "sail", "replication"].map(String::from).to_vec();
    let (names, sixths) = if is_thorough() { (example_names(), &[1, 3, 5][..]) } else { (few, &[3][..]) };
    on_card(|card| {
        for name in names {
            let mut project = example(&name);
            let (width, height) = project.size();
            // Each of its frames sends dozens of rays through glass from every pixel.
            let high = if name == "teapot" { 90 } else { 270 };
            project.set_size(high * width / height, high).unwrap();
            for frame in sixths.iter().map(|sixths| project.frames() * sixths / 6) {
                assert_agrees(card, &project, frame, &format!("{name}, frame {frame}"));
            }
        }
    });
}

#[test]
fn the_guides_example_has_the_processors_soft_shadows() {
    let guide = std::fs::read_to_string(root().join("docs/graphics-card.md")).unwrap();
    let mut project = open(guide.split("```").nth(1).unwrap());
    assert!(project.warnings().is_empty());
    project.set_size(128, 72).unwrap();
    on_card(|card| assert_eq!(assert_agrees(card, &project, 0, "the guide's example"), 0));
}

#[test]
fn layers_operations_and_samples_are_painted_on_the_card() {
    let globe = "camera 0 1 5\nlight sun -1 1 1\ncolor orange\nplanet\nrings 1.3 2\n";
    let scripts = [
        format!("{globe}blur 20"),
        format!("{globe}sharpen 20"),
        format!("{globe}bloom 40 amount 1.5"),
        format!("background none\nlayer opacity 0.5\n{globe}"),
        format!("shot one 2\n{globe}shot two 9\ndissolve 5\ncolor lime\nscale 300\nplanet"),
        "samples 6\nshutter 1\ntranslate (* 200 frame) 0 0\nscale 200\nplanet".into(),
        format!("object mask\nscale 300\nplanet\nend\nlayer matte mask outside\n{globe}"),
    ];
    on_card(|card| {
        for script in scripts {
            let project = open(&format!("size 192 108\n{script}"));
            assert_eq!(assert_agrees(card, &project, 3.min(project.frames() - 1), &script), 0, "{script}");
        }
    });
}

#[test]
fn what_has_no_shader_is_painted_by_the_processor_in_its_place() {
    let scripts = [
        format!("{BALLS}layer\ntext \"Over\" size 400"),
        "size 192 108\ntext \"Under\" size 500\nlayer\ncamera 0 0 6\ncolor red\nsphere 1".into(),
        // No shader turns a picture.
        format!("{BALLS}turn 20\nlayer\ncamera 0 0 9\ncolor lime\nplanet"),
    ];
    on_card(|card| {
        for script in scripts {
            assert!(assert_agrees(card, &open(&script), 0, &script) > 0, "{script}");
        }
    });
}

#[test]
fn a_clear_solid_does_not_fight_with_the_floor_that_it_stands_on() {
    on_card(|card| {
        for solid in ["box 2 1 2", "cylinder 1 1"] {
            let stage = "size 216 216\ncamera 0 5 2\nfinish unlit 1\nbox 9 0.1 9 color lime\ntranslate 0 0.55 0\n";
            rendering_with(card, || {
                let picture = render(&format!("{stage}{solid} color black opacity 0.5"));
                (-80..80).for_each(|at| assert_close(picture.light_at(at.into(), at.into()), 0.5, 0.01));
            });
        }
    });
}

#[test]
fn a_plain_mesh_has_smooth_edges() {
    let script = "size 320 180\nbackground none\ncamera 0 2 6\nshadows off\nlight sun -1 1 1\nrotate 25 z\nrevolve ";
    let angles = (0..=48).map(|step| f64::from(step % 48) * std::f64::consts::TAU / 48.0);
    let ring: String = angles.map(|angle| format!(" {} {}", 1.5 + 0.5 * angle.cos(), 0.5 * angle.sin())).collect();
    let project = open(&format!("{script}{ring}"));
    on_card(|card| {
        let own = card.render(&project.frame(0).unwrap()).unwrap();
        let wanted = Picture::of(&project, 0);
        let alphas = own.rgba().iter().zip(wanted.0.rgba()).skip(3).step_by(4);
        // The back ends round vertices differently, which may move a sample or two of the eight.
        assert!(alphas.map(|(own, wanted)| own.abs_diff(*wanted)).max().unwrap() <= 64);
        assert!(agreement(wanted.0.rgba(), own.rgba()) > 45.0);
    });
}

#[test]
fn a_camera_that_moves_sends_little_and_compiles_nothing() {
    let molecule = "size 192 108\nshot one 9\ncamera (* 5 frame) 0 80\nuse 1hpv.pdb as hiv\natoms spheres\ndraw hiv";
    let terrain =
        "size 192 108\nshot one 9\nuse hills.png as hills\ncamera (* 0.1 frame) 1 3\ntexture hills\nterrain hills";
    let hills = png(256, 256, |x, y| [(x ^ y) as u8; 3]);
    on_card(|card| {
        let molecule = Project::open(sample_files(molecule), "film.fly").unwrap();
        for project in [open(BALLS), molecule, open_with(terrain, &[("hills.png", &hills)])] {
            card.render(&project.frame(0).unwrap()).unwrap();
            let before = counters(card);
            assert_eq!(assert_agrees(card, &project, 8, "the moved camera"), 0);
            let after = counters(card);
            assert!((1..100_000).contains(&(after.uploaded - before.uploaded)));
            assert_eq!(after.compiled, before.compiled);
        }
    });
}

#[test]
fn the_smallest_limits_hold_a_frame_of_many_strips() {
    let Some(small) = opened(Options { smallest_limits: true, ..AS_CARD }) else { return };
    let mut project = open(&format!("{PLANET}blur 3\nlayer\ncamera 0 1 3\nplanet\nrings 1.3 2"));
    for (width, height) in [(8192, 600), (2, 8192)] {
        project.set_size(width, height).unwrap();
        assert_eq!(assert_agrees(&small, &project, 0, "a large frame"), 0);
    }
}

#[test]
fn maps_take_turns_under_the_budget_and_one_that_never_fits_is_the_processors() {
    const BUDGET: u64 = 1 << 20;
    let Some(small) = opened(Options { budget: Some(BUDGET), ..AS_CARD }) else { return };
    let mapped = |width: u32, blue: u8| {
        let map = png(width, width / 2, |x, y| [x as u8, y as u8, blue]);
        let script = "size 96 54\nuse map.png as map\ntexture map\nscale 500\nplanet\nlayer\nscale 100\nplanet";
        open_with(script, &[("map.png", &map)])
    };
    let projects = [0, 120, 240].map(|blue| mapped(512, blue));
    for project in projects.iter().chain(&projects) {
        assert_eq!(assert_agrees(&small, project, 0, "a map"), 0);
        assert!((BUDGET / 2..BUDGET).contains(&counters(&small).resident));
    }
    assert!(assert_agrees(&small, &mapped(1024, 0), 0, "a large map") > 0);
}

#[test]
fn long_work_is_split_and_then_left_to_the_processor() {
    let project = open(BALLS);
    let submitted = |most_steps: Option<u32>| {
        let renderer = opened(Options { most_steps, ..AS_CARD })?;
        assert_agrees(&renderer, &project, 0, &format!("{most_steps:?} steps"));
        Some(counters(&renderer).submitted)
    };
    let [Some(whole), Some(split), Some(_)] = [None, Some(60_000), Some(100)].map(submitted) else { return };
    assert!(split > whole + 4, "{split} against {whole}");
}

#[test]
fn a_lost_device_is_an_error_and_no_other_picture() {
    let Some(renderer) = opened(Options::default()) else { return };
    let project = open(PLANET);
    assert_agrees(&renderer, &project, 0, "a planet");
    renderer.destroy_gpu();
    let error = renderer.render(&project.frame(1).unwrap()).err().unwrap().to_string();
    assert!(error.starts_with("the graphics card has failed"), "{error}");
}

#[test]
fn a_folder_never_mixes_the_back_ends() {
    if card().is_none() {
        return;
    }
    let shop = Workshop::with(PLANET);
    let by_processor = shop.render("out", "");
    assert!(shop.refused("render film.fly --out out --gpu --frames 0..1").contains("on the processor"));
    assert!(shop.refused("render film.fly --out out --gpu --shard 1/2").contains("on the processor"));
    assert!(shop.render("out", "") == by_processor);

    assert!(shop.said("render film.fly --out out --gpu").contains("rendering on "));
    let by_card = shop.render("out", "--gpu");
    assert!(by_card == shop.render("fresh", "--gpu"));
    assert!(shop.refused("render film.fly --out out --frames 0..1").contains("on a graphics card"));
    let logs = std::fs::read_dir(shop.0.path().join("fresh/.flyby")).unwrap();
    let log: String = logs.filter_map(|log| std::fs::read_to_string(log.unwrap().path()).ok()).collect();
    assert!(log.contains("\"gpu\":true") && log.contains("\"adapter\":"), "{log}");

    shop.said("render film.fly --out deep --gpu --depth 16");
    let [deep, usual] =
        ["deep", "out"].map(|out| image::load_from_memory(&shop.get(&format!("{out}/frame00000.png"))).unwrap());
    assert_eq!(deep.color().bytes_per_pixel() / deep.color().channel_count(), 2);
    assert!(agreement(&deep.into_rgba8(), &usual.into_rgba8()) > 50.0);
}

#[test]
fn a_farm_asks_for_a_card_for_each_shard() {
    let shop = Workshop::with(PLANET);
    let asked = |more: &str| {
        let printed = shop.run(&format!("farm film.fly --out out --gpu --dry-run{more}")).stdout;
        String::from_utf8(printed).unwrap().lines().map(|job| job.contains("--gres=gpu:1")).collect::<Vec<_>>()
    };
    assert_eq!(asked(""), [true, false]);
    assert_eq!(asked(" --sbatch=--gpus=2"), [false, false]);
}

#[test]
fn without_an_adapter_the_command_line_says_so_and_writes_nothing() {
    let shop = Workshop::with(PLANET);
    let mut command = Command::new(env!("CARGO_BIN_EXE_flyby"));
    command.args(["render", "film.fly", "--gpu", "--out", "out"]).current_dir(shop.0.path());
    // No build has this back end.
    let result = command.env("WGPU_BACKEND", "noop").output().unwrap();
    assert_eq!(result.status.code(), Some(1));
    let message = String::from_utf8_lossy(&result.stderr);
    assert!(message.contains("no graphics card can be used") && message.contains("WGPU_BACKEND"), "{message}");
    assert!(!shop.0.path().join("out").exists());
}
