//! Files of molecules, as archives and programs write them. Those in `tests/molecules` are from RDKit and gemmi.

use flyby::Info;
use flyby_mesh::molecular::BondOrder;
use glam::{DAffine3, DVec3};
use serde_json::json;

use crate::peptides::{HELIX, backbone, balls, facts, film, fixture, peptide, places, record, sample, solids};
use crate::support::{assert_close, folder, open, shared};

/// How many of its bonds are double, triple and aromatic.
fn orders(project: &flyby::Project) -> [usize; 3] {
    let multiples = balls(&solids(project, 0)[0]).multiples;
    [BondOrder::Double, BondOrder::Triple, BondOrder::Aromatic]
        .map(|order| multiples.iter().filter(|bond| bond.order == order).count())
}

#[test]
fn one_molecule_is_the_same_in_every_format() {
    // 2-cyanobenzaldehyde is C8H5NO. Its ring has three double bonds where a file says so, and is else aromatic.
    for (name, models, wanted) in [
        ("aldehyde.sdf", 2, [4, 1, 0]),
        ("aldehyde-v3000.sdf", 1, [4, 1, 0]),
        ("aldehyde.cif", 1, [4, 1, 0]),
        ("aldehyde.pdb", 1, [4, 1, 0]),
        ("aldehyde.mol2", 1, [1, 1, 6]),
        ("aldehyde.xyz", 2, [1, 1, 6]),
    ] {
        let text = fixture(name);
        for text in [text.clone(), format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n")), text.trim_end().into()] {
            let own = facts(name, &text);
            assert_eq!(own["elements"], json!({ "C": 8, "H": 5, "N": 1, "O": 1 }), "{name}");
            assert_eq!([&own["bonds"], &own["models"]], [15, models], "{name}");
            assert_eq!(orders(&film(name, &text, "atoms sticks\ndraw m")), wanted, "{name}");
        }
    }
}

#[test]
fn a_gzipped_file_opens_even_if_a_browser_has_unpacked_it() {
    // One stored block, between gzip's header and its checksum and length.
    let text = fixture("turn.cif");
    let crc = !text
        .bytes()
        .fold(!0u32, |crc, byte| (0..8).fold(crc ^ u32::from(byte), |crc, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320)));
    let length = text.len() as u16;
    let header = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3, 1];
    let parts: [&[u8]; 6] = [
        &header,
        &length.to_le_bytes(),
        &(!length).to_le_bytes(),
        text.as_bytes(),
        &crc.to_le_bytes(),
        &u32::from(length).to_le_bytes(),
    ];
    let packed = parts.concat();
    assert_eq!([&facts("A.CIF.GZ", &packed)["atoms"], &facts("a.cif.gz", &text)["atoms"]], [24, 24]);
    let cut = Info::of(folder(&[("a.cif.gz", &packed[..500])]), "a.cif.gz").err().unwrap();
    assert!(cut.message().contains("cut short"), "{cut}");
}

#[test]
fn an_assembly_is_drawn_only_on_request_and_is_stored_once() {
    for name in ["turn.pdb", "turn.cif"] {
        let own = facts(name, fixture(name));
        assert_eq!([&own["atoms"], &own["assembly_atoms"], &own["helix_residues"]], [24, 48, 4], "{name}");
        assert_eq!(solids(&film(name, fixture(name), "draw m"), 0).len(), 1);
        let copies = solids(&film(name, fixture(name), "draw m assembly 1"), 0);
        assert!(copies.len() == 2 && copies[0].shape == copies[1].shape);
        // The second is the first turned a quarter about z, and moved by 40, 0, 5. The file gives the first atom's place.
        let line = fixture("turn.pdb").lines().find(|line| line.starts_with("ATOM")).unwrap().to_owned();
        let [x, y] = [30, 38].map(|start| line[start..start + 8].trim().parse::<f64>().unwrap());
        let shift = places(&copies[1])[0] - places(&copies[0])[0];
        assert!(shift.distance(DVec3::new(40.0 - y - x, x - y, 5.0)) < 1e-3, "{shift}");
    }
    let product = fixture("turn.cif").replace(" 1,2 ", " (1,2)(1-2) ");
    assert_eq!(facts("a.cif", product)["assembly_atoms"], 96);
}

#[test]
fn models_are_frames_but_those_of_a_pdb1_are_copies() {
    let chain = |x: f64| peptide(&backbone(&[HELIX; 5]), DAffine3::from_translation(DVec3::X * x), 1);
    let models = format!("MODEL        1\n{}ENDMDL\nMODEL        2\n{}ENDMDL\nEND\n", chain(0.0), chain(30.0));
    let frames = format!("{}END\n{}END\n", chain(0.0), chain(30.0));
    let pasted = format!("{}END\n{}END\n", chain(0.0), record("C1", "LIG", 9, DVec3::splat(20.0)));
    let figures = |name: &str, text: &str| ["atoms", "models"].map(|key| facts(name, text)[key].as_u64().unwrap());
    assert_eq!(figures("a.pdb", &models), [20, 2]);
    assert_eq!(figures("a.pdb", &frames), [20, 2]);
    assert_eq!(figures("a.pdb1", &models), [40, 1]);
    assert_eq!(figures("a.pdb", &pasted), [21, 1]);
}

#[test]
fn docking_programs_and_sketchers_are_understood() {
    let atom = |name: &str, x: f64, kind: &str| {
        format!("ATOM      1  {name:<3} UNL     1    {x:8.3}   0.000   0.000  0.00  0.00    +0.000 {kind:<2}\n")
    };
    let docked =
        format!("ROOT\n{}{}{}ENDROOT\nTORSDOF 0\n", atom("N", 0.0, "NA"), atom("C", 1.35, "A"), atom("O", 2.7, "OA"));
    assert_eq!(facts("a.pdbqt", docked)["elements"], json!({ "C": 1, "N": 1, "O": 1 }));

    let sketch = "\n  ChemDraw01012700002D\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 C   0  0\n    0.8250    0.0000    0.0000 O   0  0\n  1  2  1  0\nM  END\n";
    let project = film("a.mol", sketch, "orbit distance 9\ndraw m");
    let [carbon, oxygen] = places(&solids(&project, 0)[0])[..] else { panic!() };
    assert_close(carbon.distance(oxygen), 1.45, 1e-3);
    assert!(project.warnings()[0].message().contains("flat sketch"));
}

#[test]
fn hydrogens_fill_the_valences_that_a_files_bonds_leave() {
    // The atoms lie in a zigzag of equal steps, so that only the orders can tell these apart.
    for (name, elements, bonds, hydrogens) in [
        ("ethanol", "CCO", &[[1, 2, 1], [2, 3, 1]][..], 6),
        ("acetaldehyde", "CCO", &[[1, 2, 1], [2, 3, 2]], 4),
        ("acetonitrile", "CCN", &[[1, 2, 1], [2, 3, 3]], 3),
        ("nitromethane", "CNOO", &[[1, 2, 1], [2, 3, 2], [2, 4, 1]], 3),
        ("methyl azide", "CNNN", &[[1, 2, 1], [2, 3, 2], [3, 4, 2]], 3),
    ] {
        let atom = |(index, element)| {
            format!("{:10.4}{:10.4}    0.5000 {element}   0  0\n", 1.2 * index as f64, 0.8 * (index % 2) as f64)
        };
        let atoms: String = elements.chars().enumerate().map(atom).collect();
        let links: String = bonds.iter().map(|[from, to, order]| format!("{from:3}{to:3}{order:3}  0\n")).collect();
        let text = format!(
            "\n\n\n{:3}{:3}  0  0  0  0  0  0  0  0999 V2000\n{atoms}{links}M  END\n",
            elements.len(),
            bonds.len()
        );
        let drawn = solids(&film("a.mol", text, "molecule whole from m hydrogens\ndraw whole"), 0);
        assert_eq!(balls(&drawn[0]).balls.len() - elements.len(), hydrogens, "{name}");
    }
    let count =
        |words: &str| balls(&solids(&open(&format!("molecule own from caffeine {words}\ndraw own")), 0)[0]).balls.len();
    assert_eq!([count("hydrogens"), count("heavy")], [24, 14]);
}

#[test]
fn a_damaged_file_gets_its_line_and_its_cause() {
    let without_line = |name: &str, number: usize| {
        fixture(name)
            .lines()
            .zip(1..)
            .filter(|(_, own)| *own != number)
            .map(|(line, _)| format!("{line}\n"))
            .collect::<String>()
    };
    let site = fixture("turn.cif").lines().position(|line| line.starts_with("ATOM")).unwrap() + 3;
    let short_row: String = (fixture("turn.cif").lines().zip(1..))
        .map(|(line, number)| format!("{}\n", if number == site { line.rsplit_once(' ').unwrap().0 } else { line }))
        .collect();
    for (name, text, line, cause) in [
        ("a.sdf", without_line("aldehyde.sdf", 6), 19, "an atom needs"),
        ("a.sdf", fixture("aldehyde.sdf")[..600].into(), 4, "ends sooner"),
        ("a.sdf", fixture("aldehyde.sdf").replacen("  1  2  3", "  1 99  3", 1), 20, "two of the 15 atoms"),
        ("a.mol2", without_line("aldehyde.mol2", 8), 23, "listed above"),
        ("a.xyz", "2\n\nC 0 0 0\nQq 1 0 0\n".into(), 4, "no element"),
        ("a.xyz", "3\n\nC 0 0 0\n".into(), 1, "3 atoms are announced"),
        ("a.xyz", "0.1 0.2 0.3\n".into(), 1, "cloud of points"),
        ("a.cif", short_row, site, "a value for each"),
        ("a.cif", "data_a\n_entry.id 'open\n".into(), 2, "never closed"),
        ("a.pdb", fixture("turn.pdb").replacen("1.000000", "one", 1), 4, "BIOMT"),
    ] {
        let message = Info::of(folder(&[(name, text.as_bytes())]), name).err().unwrap().to_string();
        assert!(message.contains(&format!("at line {line},")) && message.contains(cause), "{message}");
    }
}

#[test]
fn the_built_in_molecules_have_their_formulas_and_their_hands() {
    // Atoms, bonds, and how many of those are double.
    for (name, wanted) in [
        ("water", [3, 2, 0]),
        ("caffeine", [24, 25, 4]),
        ("glucose", [24, 24, 0]),
        ("atp", [47, 49, 7]),
        ("tryptophan", [27, 28, 5]),
    ] {
        let own = balls(&solids(&open(&format!("atoms sticks\ndraw {name}")), 0)[0]);
        assert_eq!([own.balls.len(), own.bonds.len() + own.multiples.len(), own.multiples.len()], wanted, "{name}");
    }
    let all = flyby_molecule::built_in::all().collect::<Vec<_>>();
    assert!(all.iter().map(|(name, _)| *name).eq(flyby_base::asset::builtin::MOLECULES));
    for (name, molecule) in all.iter().skip(8).filter(|(name, _)| *name != "glycine") {
        // In an L-amino acid, N, C and the side chain run this way round the alpha carbon, as they do in any protein.
        let [nitrogen, alpha, carbon, _, side] = molecule.structure.positions[..5] else { panic!() };
        assert!((nitrogen - alpha).cross(carbon - alpha).dot(side - alpha) > 2.0, "{name}");
    }
    assert_eq!(
        solids(&open("object water\n  sphere 100\nend\ndraw water"), 0)[0].shape,
        flyby_passes::solids::Shape::Sphere
    );
}

#[test]
fn the_samples_give_their_figures() {
    for (name, wanted) in [
        ("1lee.pdb", json!({ "atoms": 2670, "waters": 338, "helices": 10, "sheets": 3, "ligands": ["R36"] })),
        ("2vts-protein.pdb", json!({ "atoms": 2277 })),
        ("2vts-docking.sdf", json!({ "atoms": 47, "bonds": 49, "models": 9 })),
        ("2buk.pdb", json!({ "atoms": 1430, "assembly_atoms": 85800 })),
        ("1LVZ.cif", json!({ "atoms": 185, "models": 20 })),
        ("1d66.pdb", json!({ "atoms": 1711, "ions": ["CD"] })),
        ("hem.pdb", json!({ "atoms": 75 })),
        ("colabfold.pdb", json!({ "atoms": 1069 })),
        ("1CRN.cif.gz", json!({ "atoms": 327 })),
        ("4umt_47w.sdf", json!({ "atoms": 29, "bonds": 32 })),
        ("v3000.sdf", json!({ "atoms": 23, "bonds": 24 })),
        ("adrenalin.mol2", json!({ "atoms": 26, "bonds": 26 })),
        ("PRDCC_000001.cif", json!({ "atoms": 176, "bonds": 182 })),
    ] {
        let Some(bytes) = sample(name) else { return };
        let own = facts(name, bytes);
        wanted.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&own[key], value, "{key} of {name}"));
    }
    for (path, wanted) in [
        ("ions/in.pdb", json!({ "elements": { "Cl": 2, "Na": 2 } })),
        ("blank-chain/in.pdb", json!({ "atoms": 333, "waters": 20 })),
        ("assembly/in.pdb", json!({ "atoms": 4, "assembly_atoms": 8 })),
        ("assembly-models/in.pdb1", json!({ "atoms": 654 })),
        ("alpha-carbons/in.pdb", json!({ "atoms": 12, "bonds": 11, "helix_residues": 12 })),
        ("ligand-files/in.sdf", json!({ "atoms": 3, "bonds": 2 })),
        ("ligand-files/in.cif", json!({ "atoms": 3, "bonds": 2 })),
        ("cif-no-cell/in.cif", json!({ "atoms": 327 })),
    ] {
        let Some(file) = shared(&format!("cases/{path}")) else { return };
        let own = facts(path, std::fs::read(file).unwrap());
        wanted.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&own[key], value, "{key} of {path}"));
    }
}
