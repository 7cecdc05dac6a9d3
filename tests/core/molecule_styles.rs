//! Cartoons, surfaces, colours, outlines and cuts.

use std::f64::consts::PI;

use flyby_mesh::molecular::RibbonForm;
use flyby_passes::solids::Shape;
use glam::{DAffine3, DVec3, Vec3};

use crate::peptides::{
    HELIX, STRAND, backbone, balls, facts, film, mesh, peptide, protease, record, sample, solids, volume,
};
use crate::support::{Picture, assert_close, open, open_with, render};

const CARBON: f64 = 1.77;

fn chain(torsions: &[[f64; 2]]) -> String {
    peptide(&backbone(torsions), DAffine3::IDENTITY, 1)
}

#[test]
fn a_helix_is_found_by_its_hydrogen_bonds_or_by_its_alpha_carbons_alone() {
    let helix = chain(&[HELIX; 16]);
    // The first and the last residue lack the two turns that Kabsch and Sander ask for.
    assert_eq!(facts("a.pdb", &helix)["helix_residues"], 14);
    let lone_strand = facts("a.pdb", chain(&[STRAND; 16]));
    assert_eq!([&lone_strand["helix_residues"], &lone_strand["strand_residues"]], [0, 0]);
    let alphas: String = helix.lines().filter(|line| line.contains(" CA ")).map(|line| format!("{line}\n")).collect();
    assert_eq!([&facts("a.pdb", &alphas)["helix_residues"], &facts("a.pdb", &alphas)["bonds"]], [16, 15]);
}

/// The protease, and the samples that have records of their own.
fn proteins() -> Vec<(&'static str, String)> {
    let samples = ["1lee.pdb", "2buk.pdb", "1d66.pdb"]
        .into_iter()
        .filter_map(|name| Some((name, String::from_utf8(sample(name)?).unwrap())));
    samples.chain([("1hpv.pdb", protease())]).collect()
}

fn secondary(text: &str) -> Vec<u8> {
    let ribbons = balls(&solids(&film("a.pdb", text, "molecule p from m protein\natoms cartoon\ndraw p"), 0)[0]);
    let kind = |form| match form {
        RibbonForm::Helix => b'H',
        RibbonForm::Strand | RibbonForm::Arrow => b'E',
        _ => b'-',
    };
    ribbons.guides.iter().map(|guide| kind(guide.form)).collect()
}

#[test]
fn computed_secondary_structure_agrees_with_the_records() {
    for (name, text) in proteins() {
        let bare: String = text
            .lines()
            .filter(|line| !line.starts_with("HELIX") && !line.starts_with("SHEET"))
            .map(|line| format!("{line}\n"))
            .collect();
        let [given, computed] = [&text, &bare].map(|text| secondary(text));
        let share = given.iter().zip(&computed).filter(|(a, b)| a == b).count() as f64 / given.len() as f64;
        assert!(share >= 0.8 && given.len() == computed.len(), "{name}: {share}");
    }
}

#[test]
fn a_ribbon_passes_each_alpha_carbon_and_never_pinches() {
    for (name, text) in proteins() {
        let lines = "molecule p from m protein\nmolecule alphas from p atom CA\natoms cartoon\ndraw p\natoms spheres\ndraw alphas";
        let drawn = solids(&film("a.pdb", text, lines), 0);
        let ribbon = mesh(&drawn[0].shape);
        for alpha in balls(drawn.last().unwrap()).centres() {
            assert!(ribbon.vertices.iter().any(|vertex| vertex.position.distance(alpha) < 1.5), "{name}");
        }
        // Where a ribbon flips, its faces turn against the normals at their corners.
        let mut areas = [0.0; 2];
        for &triangle in &ribbon.triangles {
            let [a, b, c] = ribbon.corners(triangle);
            let face = (b - a).cross(c - a);
            let normals = triangle.map(|corner| ribbon.vertices[corner as usize].normal);
            let is_twisted = normals[0].dot(normals[1]).min(normals[0].dot(normals[2])) < -0.1;
            assert!(!is_twisted || face.length() < 1e-4, "{name} flips at {a}");
            areas[usize::from(face.dot(normals.iter().sum()) < 0.0)] += face.length();
        }
        assert!(areas[1] < 0.005 * areas[0], "{name}: {areas:?}");
    }
}

#[test]
fn a_helix_is_a_band_along_its_axis_and_dna_is_a_ladder() {
    let residues = backbone(&[HELIX; 19]);
    // Eighteen residues are five turns.
    let axis = (residues[18][1] - residues[0][1]).normalize().as_vec3();
    let ribbon = balls(&solids(&film("a.pdb", chain(&[HELIX; 19]), "atoms cartoon\ndraw m"), 0)[0]);
    assert!(
        ribbon.guides[3..16].iter().all(|guide| guide.form == RibbonForm::Helix && guide.side.dot(axis).abs() > 0.85)
    );

    let ladder = balls(&solids(&open("dna d \"GATTACA\"\natoms cartoon\ndraw d"), 0)[0]);
    assert_eq!([ladder.guides.len(), ladder.bonds.len()], [14, 14]);
    for pair in 0..7 {
        let [own, partner] = [pair, 13 - pair].map(|rung| ladder.centre(ladder.bonds[rung][1] as usize));
        assert!(own.distance(partner) < 1.2, "the rungs of pair {pair} do not meet");
    }
}

fn carbons(places: &[DVec3]) -> String {
    places.iter().map(|place| record("C", "LIG", 1, *place)).collect()
}

fn surface(text: impl AsRef<[u8]>, name: &str) -> flyby_mesh::Geometry {
    mesh(&solids(&film(name, text, "atoms surface\ndraw m"), 0)[0].shape)
}

#[test]
fn a_lone_atoms_surface_is_its_sphere_and_two_are_joined_by_the_probes_torus() {
    let lone = surface(carbons(&[DVec3::ZERO]), "a.pdb");
    assert!(lone.vertices.iter().all(|vertex| (f64::from(vertex.position.length()) - CARBON).abs() < 0.01));
    assert!(lone.vertices.iter().all(|vertex| vertex.normal.dot(vertex.position.normalize()) > 0.999));
    assert_close(volume(&lone) / (4.0 / 3.0 * PI * CARBON.powi(3)), 1.0, 0.01);

    // The probe's centre circles midway between them, and the neck is that circle less the probe's radius.
    let pair = surface(carbons(&[DVec3::X * -2.0, DVec3::X * 2.0]), "a.pdb");
    let neck = ((CARBON + 1.4).powi(2) - 4.0).sqrt() - 1.4;
    let waist: Vec<Vec3> =
        pair.vertices.iter().map(|vertex| vertex.position).filter(|place| place.x.abs() < 0.1).collect();
    assert!(waist.len() > 20 && waist.iter().all(|place| (f64::from(place.with_x(0.0).length()) - neck).abs() < 0.02));
}

#[test]
fn a_proteins_surface_encloses_what_pymols_does() {
    // From PyMOL 2.5, by benches/pymol_scenes.py.
    for (name, wanted) in [("1CRN.cif.gz", 4844.0), ("1lee.pdb", 41834.0), ("2vts-protein.pdb", 36306.0)] {
        let Some(bytes) = sample(name) else { return };
        assert_close(volume(&surface(bytes, name)) / wanted, 1.0, 0.05);
    }
}

/// One unit is a hundredth of an ångström.
const ONE_CARBON: &str = "size 540 540\nbackground none\nscale 100\n";

#[test]
fn a_cut_takes_off_the_front_and_is_capped() {
    let atom = carbons(&[DVec3::ZERO]);
    for style in ["surface", "spheres", "blobs\nblobbiness 0.001"] {
        // A plane one ångström behind the centre leaves a cap, whose rim is all that is seen.
        let project = film("a.pdb", &atom, &format!("{ONE_CARBON}atoms {style}\ndraw m cut -1"));
        let size =
            if style == "surface" || style == "spheres" { CARBON } else { CARBON * (1.0 - 0.45 * 0.001f64.sqrt()) };
        let area = PI * (size * size - 1.0) * 2500.0;
        assert_close(Picture::of(&project, 0).coverage(), area, 0.015 * area);
        let rest = volume(&mesh(&solids(&project, 0).last().unwrap().shape));
        let height = size - 1.0;
        assert_close(rest, PI * height * height * (size - height / 3.0), 0.2);
    }
    // A ring of atoms has a hole, and its cap keeps that.
    let ring: Vec<DVec3> = (0..16).map(|step| DVec3::X.rotate_z(f64::from(step) * PI / 8.0) * 5.0).collect();
    let picture = Picture::of(
        &film("a.pdb", carbons(&ring), "size 200 200\nbackground none\nscale 50\natoms surface\ndraw m cut 0"),
        0,
    );
    assert_eq!([picture.at(0.0, 0.0)[3], picture.at(250.0, 0.0)[3]], [0, 255]);
}

#[test]
fn an_outline_is_as_wide_as_it_is_asked_to_be_and_flat_colour_is_exact() {
    for style in ["spheres", "surface"] {
        let lines =
            format!("molecule p from m color plain\n{ONE_CARBON}color #3080c0\natoms {style} outline 20 flat\ndraw p");
        let picture = Picture::of(&film("a.pdb", carbons(&[DVec3::ZERO]), &lines), 0);
        assert_close((picture.coverage() / PI).sqrt() * 2.0, 177.0 + 20.0, 2.0);
        assert!([picture.at(0.0, 0.0), picture.at(-160.0, 0.0)].iter().all(|pixel| *pixel == [0x30, 0x80, 0xc0, 255]));
        assert!(picture.at(187.0, 0.0)[..3].iter().all(|level| *level < 50));
    }
}

#[test]
fn styles_fade_into_each_other_with_no_frame_that_drops_one() {
    let lines = "size 160 90\nbackground none\naim m\natoms cartoon\ndraw m as fold\natoms surface\ndraw m as skin\nvanish fold at 0 over 8\nappear skin at 0 over 8";
    let project = film("a.pdb", protease(), lines);
    let coverage: Vec<f64> = (0..=8).map(|frame| Picture::of(&project, frame).coverage()).collect();
    assert!(coverage.array_windows().all(|[a, b]| b > a), "{coverage:?}");
    // Halfway, the two are equally faded, and the cartoon must still add to what the surface covers.
    let alone = film("a.pdb", protease(), &lines.replace("as fold", "as fold hidden"));
    assert!(coverage[4] > 1.05 * Picture::of(&alone, 4).coverage());
}

#[test]
fn a_surface_that_appears_grows_brighter_at_every_frame() {
    let project =
        film("a.pdb", protease(), "size 160 90\naim m zoom 2\natoms surface\ndraw m as skin\nappear skin at 0 over 16");
    let light: Vec<f64> = (8..=16).map(|frame| Picture::of(&project, frame).light()).collect();
    assert!(light.array_windows().all(|[a, b]| b > a), "{light:?}");
}

fn levels(color: Vec3) -> u32 {
    color
        .to_array()
        .into_iter()
        .fold(0, |all, light| all << 8 | (flyby_picture::srgb_from_linear(light) * 255.0).round() as u32)
}

#[test]
fn confidence_has_alphafolds_colours_and_is_the_default_for_a_prediction() {
    let scores = [95.0, 90.0, 89.9, 70.0, 69.0, 50.0, 49.0, 91.0];
    let scored = |(index, line): (usize, &str)| format!("{}{:6.2}{}\n", &line[..60], scores[index / 4], &line[66..]);
    let bare: String = chain(&[HELIX; 8]).lines().enumerate().map(scored).collect();
    let titled = format!("TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION FOR A TEST\n{bare}");
    for (text, lines) in
        [(&bare, "molecule p from m color plddt\natoms cartoon\ndraw p"), (&titled, "atoms cartoon\ndraw m")]
    {
        let ribbon = balls(&solids(&film("a.pdb", text, lines), 0)[0]);
        let colors: Vec<u32> = (0..7).map(|residue| levels(ribbon.color(residue))).collect();
        assert_eq!(colors, [0x0053d6, 0x0053d6, 0x65cbf3, 0x65cbf3, 0xffdb13, 0xffdb13, 0xff7d45]);
    }
}

#[test]
fn a_colour_on_draw_replaces_a_molecules_own_but_sticks_keep_their_oxygen() {
    let colors = |lines: &str| {
        let drawn = balls(&solids(&film("a.pdb", chain(&[HELIX; 8]), lines), 0)[0]);
        (0..drawn.balls.len()).map(|ball| levels(drawn.color(ball))).collect::<Vec<_>>()
    };
    assert!(colors("atoms cartoon\ndraw m color #ffcc00").iter().all(|color| *color == 0xffcc00));
    let own = colors("atoms licorice\ndraw m");
    assert_eq!(colors("atoms licorice\ndraw m color #ffcc00")[..4], [own[0], 0xffcc00, 0xffcc00, own[3]]);
    let schemed = colors("atoms cartoon\ndraw m color-by hydrophobicity");
    assert_eq!(schemed, colors("molecule p from m color hydrophobicity\natoms cartoon\ndraw p"));
    assert_ne!(schemed, colors("atoms cartoon\ndraw m"));
}

#[test]
fn a_keyed_tint_colours_its_part_alone_in_every_style() {
    for style in ["cartoon", "trace", "licorice", "sticks", "spheres", "blobs", "surface"] {
        let lines = format!(
            "molecule p from m color plain\nmolecule part from m residue 3-4\nkey glow 0 0\nkey glow 2 1 linear\ntint part red by glow\natoms {style}\ndraw p"
        );
        let project = film("a.pdb", chain(&[HELIX; 8]), &lines);
        for (frame, green) in [(0, 1.0), (1, 0.5), (2, 0.0)] {
            let own = balls(&solids(&project, frame)[0]);
            let each = own.balls.len() / 8;
            let greens: Vec<f32> = (0..8).map(|residue| own.color(residue * each).y).collect();
            assert_eq!(greens, [1.0, 1.0, green, green, 1.0, 1.0, 1.0, 1.0], "{style}");
        }
    }
}

#[test]
fn a_simulation_is_drawn_in_any_style() {
    let mut areas = Vec::new();
    for style in ["trace", "cartoon", "licorice", "spheres", "surface"] {
        let script = format!(
            "size 120 120\nbackground none\nsimulation s\nduplex d \"GATTACAGAT\"\nend\norbit distance 70\natoms {style}\ndraw s"
        );
        areas.push(render(&script).coverage());
        assert!(
            style != "cartoon"
                || solids(&open(&script), 0).iter().all(|solid| matches!(solid.shape, Shape::Ribbons { .. }))
        );
    }
    let [trace, cartoon, licorice, spheres, surface] = areas[..] else { panic!() };
    assert!(
        [0.0, trace, cartoon, surface].is_sorted_by(|a, b| a < b) && trace < licorice && licorice < spheres,
        "{areas:?}"
    );
    assert_close(surface / spheres, 1.0, 0.1);
}

#[test]
fn a_dumped_frame_and_a_compiled_model_keep_every_style() {
    let drawing = "use a.pdb as m\nmolecule part from m residue 25\ntint part red\natoms cartoon\ndraw m\natoms surface\ndraw m cut -5";
    let text = protease();
    let view = "size 120 90\norbit distance 90\n";
    let project =
        open_with(&format!("{view}{}", drawing.replace(" cut -5", " opacity 0.5")), &[("a.pdb", text.as_bytes())]);
    assert!(render(&project.frame(0).unwrap().dump().unwrap()) == Picture::of(&project, 0));

    let files = crate::support::folder(&[("a.fly", drawing.as_bytes()), ("a.pdb", text.as_bytes())]);
    let compiled = flyby::Compiled::of(files, "a.fly").unwrap().bytes;
    let [direct, stored] = [(drawing, "a.pdb", text.as_bytes()), ("use a.flym as m\ndraw m", "a.flym", &compiled)].map(
        |(lines, name, bytes)| {
            Picture::of(&open_with(&format!("{view}background none\n{lines}"), &[(name, bytes)]), 0).coverage()
        },
    );
    assert_close(stored, direct, 0.01 * direct);
}
