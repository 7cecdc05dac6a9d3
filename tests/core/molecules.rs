//! Blobs, molecule files and the DNA simulator.

use flyby::{Info, Project};
use glam::{DAffine3, DVec3};

use crate::support::{
    Picture, assert_close, folder, mistake, numbers, open, open_with, output, passes_of, render, root, shared,
};

const FLAT: &str = "size 540 540\nbackground none\nfinish unlit 1\nocclusion 0\n";

#[test]
pub fn one_blob_is_a_sphere_of_its_radius() {
    for (blobbiness, radius) in [(0.0, 300.0), (0.2, 300.0), (0.5, 300.0), (2.0, 300.0), (0.5, 14.0)] {
        let area = std::f64::consts::PI * radius * radius / 4.0;
        assert_close(
            render(&format!("{FLAT}blobbiness {blobbiness}\nblob 3 5 0 {radius}")).coverage(),
            area,
            (area * 0.002).max(1.5),
        );
    }
    let scene = "size 400 400\ncamera 1 2 5\nlight sun -1 1 1\n";
    let blob = render(&format!("{scene}blob 0 0 0 1.2"));
    let sphere = render(&format!("{scene}sphere 1.2"));
    let unlike = blob.pixels().iter().zip(sphere.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 3).count();
    assert!(unlike < 300, "{unlike}");
}

#[test]
fn two_blobs_join_where_their_densities_sum_to_one() {
    for blobbiness in [0.25, 0.5, 1.0] {
        // Halfway between them, 2 exp((1 - d²/4R²) / b) = 1.
        let half = 150.0 * (1.0 + blobbiness * 2f64.ln()).sqrt();
        let middle = |share: f64| {
            render(&format!(
                "{FLAT}blobbiness {blobbiness}\ncolor red\nblob {0} 0 0 150\ncolor blue\nblob -{0} 0 0 150",
                half * share
            ))
            .at(0.0, 0.0)
        };
        assert_eq!(middle(1.01)[3], 0);
        let [red, _, blue, alpha] = middle(0.99);
        // The pixel's centre is one unit nearer to the red one.
        let share = 1.0 / (1.0 + (-4.0 * 0.99 * half / (150.0 * 150.0 * blobbiness)).exp());
        for (level, light) in [(red, share), (blue, 1.0 - share)] {
            assert_close(level.into(), 255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055), 1.5);
        }
        assert_eq!(alpha, 255);
    }
}

#[test]
pub fn blobs_share_depth_and_shadows_with_solids() {
    // A plane 180 in front of the centre cuts a cap of radius 240.
    let cut = render(&format!("{FLAT}color lime\nblob 0 0 0 300\ncolor black\ntranslate 0 0 180\ncard 2000 2000"));
    assert_close(cut.light(), std::f64::consts::PI * 120.0 * 120.0, 250.0);
    let shaded = render("size 200 200\nlight sun 1 0 1\nblob 300 0 300 100\ncard 2000 2000 lit");
    assert!(shaded.light_at(0.0, 0.0) < 0.01 && shaded.light_at(0.0, 200.0) > 0.5);
    let cued = render(&format!(
        "{FLAT}camera 0 0 10\ndepth-cue 1 between 5 15\nblob -2 0 4 0.2\nblob 2 0 -4 1\nblob 0 0 -1 1"
    ));
    assert_close(cued.light_at(0.0, 0.0), 0.5, 0.02);
}

fn info(name: &str, bytes: &[u8]) -> serde_json::Value {
    serde_json::from_str(&Info::of(folder(&[(name, bytes)]), name).unwrap_or_else(|error| panic!("{error}")).to_json())
        .unwrap()
}

/// Each ball of a frame, in camera space: for each part, its places and colours.
fn balls(project: &Project, frame: u32) -> Vec<Vec<(DVec3, [f64; 3])>> {
    let pass = &passes_of(project, frame, "solids")[0];
    let own = |part: &serde_json::Value| {
        let pose: DAffine3 = serde_json::from_value(part["pose"].clone()).unwrap();
        let list = &pass["shapes"][part["shape"].as_u64().unwrap() as usize]["blobs"]["atoms"]["listed"]["balls"];
        let list: Vec<[f64; 7]> = serde_json::from_value(list.clone()).unwrap();
        list.iter().map(|ball| (pose.transform_point3(DVec3::from_slice(ball)), [ball[4], ball[5], ball[6]])).collect()
    };
    pass["parts"].as_array().unwrap().iter().map(own).collect()
}

#[test]
fn published_structures_have_their_atoms() {
    let read = |name: &str| shared(&format!("data/check/molecules/{name}")).map(|path| std::fs::read(path).unwrap());
    let Some(dna) = read("1bna.pdb") else { return };
    assert_eq!([&info("a.pdb", &dna)["atoms"], &info("a.pdb", &dna)["waters"]], [486, 80]);
    for name in ["1crn.pdb", "1crn.cif"] {
        let file = read(name).unwrap();
        assert_eq!([&info(name, &file)["atoms"], &info(name, &file)["models"]], [327, 1]);
        // Crambin is C202 H315 N55 O64 S6.
        let film = open_with(&format!("use {name} as a\nmolecule b from a hydrogens\ndraw b"), &[(name, &file)]);
        assert_eq!(balls(&film, 0)[0].len(), 327 + 315);
    }
    let count = |words: &str| {
        balls(&open_with(&format!("use a.pdb as a\nmolecule b from a {words}\ndraw b"), &[("a.pdb", &dna)]), 0)[0].len()
    };
    assert_eq!(["water", "chain A", "residue DA", "numbers 2 2"].map(count), [566, 243, 4 * 21, 22]);

    let film = open_with("size 160 90\nuse a.pdb as a\ncamera 0 0 4\ndraw a fit", &[("a.pdb", &dna)]);
    assert!(render(&film.frame(0).unwrap().dump().unwrap()) == Picture::of(&film, 0));
}

fn atom(name: &str, place: char, residue: &str, x: f64, y: f64, occupancy: f64) -> String {
    format!(
        "ATOM      1  {name:<3}{place}{residue} A   1    {x:8.3}{y:8.3}   0.000{occupancy:6.2}  0.00           {}\n",
        &name[..1]
    )
}

#[test]
fn alternate_positions_and_later_models_are_left_out() {
    let plain: String = ["N", "CA", "C", "O"]
        .iter()
        .zip(0..)
        .map(|(name, at)| atom(name, ' ', "ALA", 1.4 * f64::from(at), 0.0, 1.0))
        .collect();
    for (a, b, side) in [(0.6, 0.4, 1.5), (0.4, 0.6, -1.5), (0.5, 0.5, 1.5)] {
        let file = plain.clone() + &atom("CB", 'A', "ALA", 1.4, 1.5, a) + &atom("CB", 'B', "ALA", 1.4, -1.5, b);
        let found = balls(&open_with("use a.pdb as a\ndraw a", &[("a.pdb", file.as_bytes())]), 0).remove(0);
        assert_eq!(found.len(), 5);
        assert!(found.iter().any(|ball| (ball.0.y - 0.8 * side).abs() < 1e-3));
    }
    let water = |x: f64| {
        [("O", 0.0, 0.0), ("H1", 0.96, 0.0), ("H2", -0.24, 0.93)]
            .map(|(name, right, up)| atom(name, ' ', "HOH", x + right, up, 1.0))
            .concat()
    };
    let models = format!("MODEL        1\n{}ENDMDL\nMODEL        2\n{}ENDMDL\n", water(0.0), water(0.5));
    let bare: String = models.lines().map(|line| format!("{}\r\n", &line[..line.len().min(54)])).collect();
    for file in [&models, &bare] {
        let info = info("a.pdb", file.as_bytes());
        assert_eq!([&info["atoms"], &info["bonds"], &info["models"]], [3, 2, 2]);
    }
    let shifted = Info::of(folder(&[("a.pdb", b"HEADER\nATOM 1 N ALA A 1 0 0 0")]), "a.pdb").err().unwrap();
    assert!(shifted.message().contains("line 2"), "{shifted}");
}

#[test]
fn each_atom_of_a_lattice_is_bonded_to_its_nearest_neighbours_alone() {
    let carbon = |index: i32| {
        let [x, y, z] = [index % 9, index / 9 % 9, index / 81].map(|step| 1.5 * f64::from(step - 4));
        let number = index + 1;
        format!("HETATM{number:5}  C   UNK A{number:4}    {x:8.3}{y:8.3}{z:8.3}  1.00  0.00           C\n")
    };
    let info = info("a.pdb", (0..729).map(carbon).collect::<String>().as_bytes());
    // Along each of three axes run 81 rows of eight bonds.
    assert_eq!([&info["atoms"], &info["bonds"]], [729, 3 * 81 * 8]);
}

const PHOSPHORUS: fn(&(DVec3, [f64; 3])) -> bool =
    |(_, [red, green, blue])| *red > 0.8 && (0.2..0.35).contains(green) && *blue < 0.05;

/// Above 0 for a right-handed helix.
fn handedness(points: &[DVec3]) -> f64 {
    points
        .windows(4)
        .map(|four| (four[1] - four[0]).cross(four[2] - four[1]).dot(four[3] - four[2]))
        .fold(f64::INFINITY, f64::min)
}

#[test]
fn built_dna_is_a_right_handed_helix_with_its_hydrogens() {
    let strand = balls(&open("dna d \"5'-acgt ACGT-3'\" single hydrogens\ndraw d"), 0).remove(0);
    let backbone: Vec<DVec3> = strand.iter().filter(|atom| PHOSPHORUS(atom)).map(|atom| atom.0).collect();
    // In a chain, dA, dC and dG have 11 hydrogens and dT 12.
    assert_eq!((backbone.len(), strand.len()), (8, 2 * (21 + 19 + 22 + 20 + 45)));
    assert!(handedness(&backbone) > 0.0);
    assert_close(backbone[7].y - backbone[0].y, 7.0 * 3.38, 1e-3);
    assert!(mistake("dna d \"ACGU\"").contains("base 4"));
}

#[test]
fn modules_move_as_bodies_and_turn_at_joints() {
    let places = |orders: &str| {
        let script = format!(
            "enzyme dot 1 count 1\nsimulation s\nmodule a dot\nmodule b dot at 10 0 0\nmodule c dot at 20 0 0\nbond a b at 0 0 0 axis 0 0 1\nbond b c\n{orders}\nend\nmodules s 0\nmodules s 10"
        );
        let all: Vec<DVec3> = output(&script).lines().map(|line| DVec3::from_slice(&numbers(&line[2..]))).collect();
        [0, 1, 2].map(|axis| all[axis + 3] - all[axis])
    };
    assert!(places("velocity c 0 1 0\nsimulate 10").iter().all(|place| place.distance(DVec3::Y * 10.0) < 1e-3));
    let [a, b, c] = places("velocity c 0 1 0\nsimulate 4\nunbond a b\nvelocity b 0 0 0\nsimulate 6");
    assert_eq!([a.y, b.y, c.y].map(f64::round), [10.0, 4.0, 4.0]);
    let [a, b, c] = places("turn-joint a b 90 over 10\nsimulate 10");
    assert!(a == DVec3::ZERO && (c - b).distance(DVec3::new(-10.0, 10.0, 0.0)) < 1e-3);
    let [a, b, c] = places("tumble a 0 0 18\nsimulate 10");
    assert!(b.length() < 1e-3 && a.distance(DVec3::X * 20.0) < 1e-3 && c.distance(-a) < 1e-3);
    assert!(mistake("simulation s\nduplex d \"GATC\"\nturn-joint d.1.1 d.1.2 9\nend").contains("ring of bonds"));
}

#[test]
fn the_film_copies_its_dna_and_mends_a_mismatch() {
    let script = std::fs::read_to_string(root().join("assets/films/replication.fly")).unwrap();
    let mut film = open(&script);
    let mut strands = |frame: u32| {
        film.command(&format!("strands fork {frame}"))
            .unwrap()
            .output
            .split_whitespace()
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let old = strands(0);
    let all = strands(719);
    let paired = |strand: &str| {
        strand.chars().rev().map(|base| "TGCA".chars().nth("ACGT".find(base).unwrap()).unwrap()).collect::<String>()
    };
    assert_eq!(all, [old[0].clone(), old[1].clone(), paired(&old[0]), paired(&old[1])]);

    // The leading strand grows only at its 3′ end, and has a wrong base there for a while.
    let leading: Vec<String> = (0..720).step_by(3).filter_map(|frame| strands(frame).get(2).cloned()).collect();
    let wrong: Vec<_> = leading.iter().filter(|strand| !all[2].starts_with(*strand)).collect();
    assert!(
        !wrong.is_empty()
            && wrong.iter().all(|strand| *strand == wrong[0] && all[2].starts_with(&strand[..strand.len() - 1]))
    );
    assert!(leading.windows(2).all(|pair| pair[1].len() <= pair[0].len() + 1));
}

#[test]
fn modules_stay_rigid_and_the_background_keeps_clear() {
    let script = std::fs::read_to_string(root().join("assets/films/replication.fly")).unwrap();
    let definitions = &script[..script.find("object").unwrap()];
    let sequence = definitions.split('"').nth(1).unwrap();
    let film = open(&format!(
        "{}draw fork",
        definitions.replace(&format!("\"{sequence}\""), &format!("\"{sequence}\" color element"))
    ));
    let first = balls(&film, 0);
    let count = 2 * sequence.len();
    for frame in (0..720).step_by(9).chain([719]) {
        let parts = balls(&film, frame);
        for (now, then) in parts.iter().zip(&first) {
            assert!(now.iter().zip(then).all(|(a, b)| (a.0.distance(now[0].0) - b.0.distance(then[0].0)).abs() < 1e-4));
        }
        let background = &parts[count..first.len()];
        let strands = [&parts[..count], &parts[first.len()..]].concat();
        let near = |own: &[(DVec3, _)]| {
            strands
                .iter()
                .filter(|strand| strand[0].0.distance(own[0].0) < 30.0)
                .flatten()
                .any(|a| own.iter().any(|b| a.0.distance(b.0) < 3.8))
        };
        assert!(!background.iter().any(|strand| near(strand)), "frame {frame}");

        // No backbone is torn: neighbouring phosphates are 6.9 Å apart, and a hinge adds under 1.
        let backbone: Vec<DVec3> =
            parts[..count].iter().step_by(2).flatten().filter(|atom| PHOSPHORUS(atom)).map(|atom| atom.0).collect();
        assert!(backbone.windows(2).all(|pair| pair[0].distance(pair[1]) < 7.9), "frame {frame}");
        assert!(frame != 719 || handedness(&backbone) > 0.0);
    }
}

#[test]
fn a_frame_is_the_same_in_any_order() {
    let script =
        std::fs::read_to_string(root().join("assets/films/replication.fly")).unwrap().replace("1920 1080", "240 135");
    let played = open(&script);
    let scrubbed = open(&script.replace("simulate 689", "simulate 700"));
    (0..301).for_each(|frame| drop(played.frame(frame).unwrap()));
    scrubbed.frame(719).unwrap();
    assert!(Picture::of(&played, 301) == Picture::of(&scrubbed, 301));
}
