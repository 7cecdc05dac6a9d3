//! Choosing parts of molecules, aiming at them, marking them, and doing so by hand.

use flyby::Project;
use glam::{DAffine3, DVec3};
use serde_json::json;

use crate::manual::sample_files;
use crate::peptides::{HELIX, STRAND, backbone, balls, film, fixture, peptide, places, protease, sample, solids};
use crate::support::{Picture, assert_close, folder, open, open_with, render};

const PARTS: &str = "molecule enzyme from m protein\nmolecule drug from m ligand\n";

fn chosen(words: &str) -> usize {
    balls(&solids(&film("a.pdb", protease(), &format!("{PARTS}molecule part from {words}\ndraw part")), 0)[0])
        .balls
        .len()
}

#[test]
fn selections_have_the_atoms_that_pymol_finds() {
    for (words, atoms) in [
        ("m protein", 1516),
        ("m ligand", 35),
        ("m residue 478", 35),
        ("m residue HOH", 80),
        ("m ligand water", 115),
        ("m residue Asp25", 16),
        ("m residue B:25 A:48-50", 24),
        ("m residue 25,27", 24),
        ("m atom CA", 198),
        ("m element S", 9),
        ("m backbone", 794),
        ("m residue 25 side-chains", 10),
        ("m protein within 4 of drug", 165),
        ("enzyme chain A", 758),
        ("drug color chain", 35),
        ("m except enzyme", 35),
        ("m protein within 4 of m/478", 165),
    ] {
        assert_eq!(chosen(words), atoms, "{words}");
    }
}

#[test]
fn a_selection_that_finds_nothing_says_why() {
    for (words, cause) in [
        ("residue Gly25", "the one of that number is Asp25"),
        ("residue 25 element S", "leaves no atoms"),
        ("residue 999", "numbered from 1 to"),
        ("residue C:25", "no chain \"C\""),
        ("atom CQ", "no atom \"CQ\""),
        ("nucleic", "no residue of that kind"),
        ("within 4", "within 4 of drug"),
        ("model 2", "from 1 to 1"),
    ] {
        let script = format!("use a.pdb as m\nmolecule part from m {words}");
        let files = folder(&[("film.fly", script.as_bytes()), ("a.pdb", protease().as_bytes())]);
        let message = Project::open(files, "film.fly").err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// The number of dashed lines in a solid.
fn dashed_lines(solid: &flyby_passes::solids::Solid) -> usize {
    let ends = places(solid);
    let dashes: Vec<[DVec3; 2]> = ends.as_chunks().0.to_vec();
    1 + dashes.array_windows().filter(|[a, b]| (a[1] - a[0]).distance(b[1] - b[0]) > 1e-4).count()
}

#[test]
fn base_pairs_have_the_hydrogen_bonds_of_watson_and_crick() {
    for (base, bonds) in [("G", 3), ("A", 2)] {
        let project = open(&format!(
            "dna d \"{base}\"\nmolecule a from d chain A\nmolecule b from d chain B\nhydrogen-bonds a to b\nhydrogen-bonds d"
        ));
        assert_eq!(solids(&project, 0).iter().map(dashed_lines).collect::<Vec<_>>(), [bonds; 2], "{base}");
    }
}

#[test]
fn a_measure_says_its_value_and_follows_a_fitted_molecule() {
    let view = "size 320 180\norbit distance 3\natoms sticks\ndraw water fit turn-y 30\n";
    for (places, label) in
        [("water/H1 water/O1 water/H2", "104.5°"), ("water/O1 water/H1", "0.96 Å"), ("water/H1 water/H2", "1.51 Å")]
    {
        assert!(
            render(&format!("{view}measure {places}")) == render(&format!("{view}measure {places} label \"{label}\"")),
            "{label}"
        );
    }
    let drawn = solids(&open(&format!("{view}measure water/H1 water/H2")), 0);
    let atoms = places(&drawn[0]);
    let dashes = places(&drawn[1]);
    assert!(dashes[0].midpoint(dashes[dashes.len() - 1]).distance(atoms[1].midpoint(atoms[2])) < 1e-5);
}

#[test]
fn a_dihedral_is_the_torsion_that_a_chain_was_built_with() {
    let chain = peptide(&backbone(&[HELIX, STRAND, HELIX]), DAffine3::IDENTITY, 1);
    let seen = |line: String| Picture::of(&film("a.pdb", &chain, &format!("size 320 180\naim m\ndraw m\n{line}")), 0);
    for (places, degrees) in ["m/1/C m/2/N m/2/CA m/2/C", "m/2/N m/2/CA m/2/C m/3/N"].into_iter().zip(STRAND) {
        // The file rounds each coordinate, which may change the last digit.
        let labelled = [-0.1, 0.0, 0.1].map(|miss| seen(format!("measure {places} label \"{:.1}°\"", degrees + miss)));
        assert!(labelled.contains(&seen(format!("measure {places}"))), "{degrees}");
    }
}

#[test]
fn a_place_stands_for_the_part_that_it_names() {
    let lines = "size 160 90\nmolecule part from m residue B:25\naim PART\ntint PART red\natoms cartoon\ndraw m\nresidue-labels PART";
    let [defined, placed] =
        ["part", "m/B:25"].map(|name| Picture::of(&film("a.pdb", protease(), &lines.replace("PART", name)), 0));
    assert!(defined == placed && defined.light() > 1.0);
}

#[test]
fn an_aim_shows_the_broadest_side_and_flies_smoothly_to_a_part() {
    let lines = format!("{PARTS}aim enzyme\naim drug at 10 over 30\ndraw enzyme\ndraw drug");
    let project = film("a.pdb", protease(), &lines);
    assert_eq!(project.frames(), 41);
    let middle = |atoms: &[DVec3]| atoms.iter().sum::<DVec3>() / atoms.len() as f64;
    let whole = places(&solids(&project, 0)[0]);
    let spread: DVec3 = whole.iter().map(|atom| (*atom - middle(&whole)).powf(2.0)).sum();
    assert!(spread.x > spread.y && spread.y > spread.z && middle(&whole).distance(DVec3::Z * -3.1) < 1e-4);
    let path: Vec<DVec3> = (0..=40).map(|frame| middle(&places(&solids(&project, frame)[1]))).collect();
    assert!(path[0] == path[10] && path[40].distance(DVec3::Z * -3.1) < 1e-4);
    assert!(path.array_windows().all(|[a, b]| a.distance(*b) < 0.1));

    let mut project =
        film("a.pdb", protease(), &format!("{PARTS}shot one 60\naim enzyme\naim drug at 10 over 30\ndraw drug"));
    let before = places(&solids(&project, 30)[0]);
    for entry in ["insert-time 5 at 2", "insert-time 7 at 25"] {
        project.command(entry).unwrap();
    }
    assert_eq!(places(&solids(&project, 42)[0]), before);
}

fn dropped(files: &[(&str, &[u8])], entries: &[&str]) -> Project {
    let mut project = open_with("size 160 90\nshot one 2s\n", files);
    for entry in entries {
        project.command(entry).unwrap_or_else(|error| panic!("{entry}: {error}"));
    }
    assert!(project.warnings().is_empty(), "{}", project.warnings()[0]);
    project
}

fn script_of(project: &Project) -> String {
    project.script("film.fly").unwrap().lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_dropped_molecule_is_shown_as_a_specialist_would() {
    let added =
        |name: &str, text: String| script_of(&dropped(&[(name, text.as_bytes())], &[&format!("add file {name}")]));
    assert!(added("hiv.pdb", protease()).ends_with("aim hiv\natoms cartoon\ndraw hiv"));
    assert!(added("turn.cif", fixture("turn.cif")).contains("assembly 1\natoms cartoon\ndraw turn assembly 1"));
    assert!(added("caffeine.sdf", fixture("aldehyde.sdf")).ends_with("aim caffeine\natoms sticks\ndraw caffeine"));

    // A ligand lies in its protein's pocket whichever comes first. Any other molecule stands beside it.
    let text = protease();
    let of_kind = |start: &str| {
        text.lines().filter(|line| line.starts_with(start) && !line.contains("HOH")).collect::<Vec<_>>().join("\n")
    };
    let [enzyme, drug] = ["ATOM", "HETATM"].map(of_kind);
    let files = [("enzyme.pdb", enzyme.as_bytes()), ("drug.pdb", drug.as_bytes())];
    for entries in [["add file enzyme.pdb", "add file drug.pdb"], ["add file drug.pdb", "add file enzyme.pdb"]] {
        let script = script_of(&dropped(&files, &entries));
        assert!(script.contains("aim enzyme") && !script.contains("fit") && !script.contains("aim drug"), "{script}");
        // It stays there when the protein is moved.
        let mut project = dropped(&files, &entries);
        let offset = |project: &Project| {
            let drawn = solids(project, 0);
            (places(&drawn[0])[0], places(&drawn[0])[0] - places(&drawn[drawn.len() - 1])[0])
        };
        let before = offset(&project);
        project.command("move-things enzyme by 200 0").unwrap();
        let after = offset(&project);
        assert!(before.0.distance(after.0) > 1e-3 && before.1.distance(after.1) < 1e-6, "{}", script_of(&project));
    }
    assert!(
        script_of(&dropped(&files, &["add file enzyme.pdb", "add molecule glucose"])).contains("draw glucose fit at")
    );

    let Some((protein, poses)) = sample("2vts-protein.pdb").zip(sample("2vts-docking.sdf")) else { return };
    let docked = dropped(&[("cdk.pdb", &protein), ("poses.sdf", &poses)], &["add file poses.sdf", "add file cdk.pdb"]);
    assert!(!script_of(&docked).contains("fit"));
}

#[test]
fn a_residue_is_marked_once_and_goes_with_its_molecule() {
    let text = protease();
    let files = [("hiv.pdb", text.as_bytes())];
    let marking = ["add file hiv.pdb", "add residue hiv/B:25"];
    let mut project = dropped(&files, &marking);
    let script = script_of(&project);
    assert!(script.contains("molecule asp25 from hiv residue") && script.contains("draw asp25 with hiv"), "{script}");
    assert!(Picture::of(&project, 0) != Picture::of(&dropped(&files, &marking[..1]), 0));
    project.command("add residue hiv/B:25/OD1").unwrap();
    assert_eq!(script_of(&project), script);
    project.command("delete-things hiv").unwrap();
    assert!(script_of(&project).ends_with("orbit distance 3.1"), "{}", script_of(&project));

    let pasted = dropped(&files, &["add file hiv.pdb", "shot two 1s", "frame 50", "copy-things hiv here"]);
    assert!(Picture::of(&pasted, 50).light() > 20.0 && script_of(&pasted).matches("aim hiv").count() == 2);
}

#[test]
fn a_click_names_the_atom_that_is_seen() {
    let mut page = crate::studio::Page::open("orbit distance 3\natoms spheres\ndraw water fit\n");
    let mut named = |x: f64, y: f64| page.ask("atom", json!({ "point": [x, y], "playhead": 0 }))["description"].clone();
    assert_eq!(
        [named(0.0, 200.0), named(330.0, -200.0), named(900.0, 0.0)],
        [json!("Atom O1: water/O1"), json!("Atom H2: water/H2"), json!(null)]
    );
}

#[test]
fn the_film_of_the_pocket_is_short_and_docks_its_drug() {
    let script = std::fs::read_to_string(crate::support::root().join("assets/films/pocket/film.fly")).unwrap();
    assert!(script.lines().count() <= 30 && !script.lines().any(|line| line.trim_start().starts_with('(')));
    let project = Project::open(sample_files(&script), "film.fly").unwrap();
    // The hydroxyl of amprenavir lies between the two aspartates that do the cutting.
    let last = solids(&project, project.frames() - 1);
    let scale = last[0].pose.matrix3.x_axis.length();
    let gaps =
        places(&last[0]).into_iter().flat_map(|own| places(&last[1]).into_iter().map(move |other| own.distance(other)));
    assert_close(gaps.fold(f64::MAX, f64::min) / scale, 2.6, 0.1);
}
