//! Superposing, morphing, playing models, and docking.

use glam::{DAffine3, DQuat, DVec3};

use crate::peptides::{HELIX, STRAND, backbone, balls, film, fixture, peptide, places, protease, sample, solids};
use crate::support::{assert_close, numbers, open_with};

/// Two helices, with a hinge between them at some torsions.
fn hinged(hinge: [f64; 2]) -> Vec<[DVec3; 4]> {
    backbone(&[[HELIX; 18].as_slice(), &[STRAND, hinge, STRAND], &[HELIX; 9]].concat())
}

fn elsewhere() -> DAffine3 {
    DAffine3::from_rotation_translation(
        DQuat::from_scaled_axis(DVec3::new(1.0, 2.0, -1.5)),
        DVec3::new(80.0, -40.0, 10.0),
    )
}

fn two(open: &str, closed: &str, lines: &str) -> flyby::Project {
    open_with(
        &format!("use a.pdb as open\nuse b.pdb as closed\n{lines}"),
        &[("a.pdb", open.as_bytes()), ("b.pdb", closed.as_bytes())],
    )
}

#[test]
fn superposing_undoes_a_rigid_motion_and_is_not_pulled_by_a_domain_that_moves() {
    let open = peptide(&hinged(STRAND), DAffine3::IDENTITY, 1);
    let copy = peptide(&hinged(STRAND), elsewhere(), 101);
    assert_eq!(
        numbers(two(&open, &copy, "rmsd open closed").output())
            .iter()
            .map(|own| (own * 100.0).round())
            .collect::<Vec<_>>(),
        [0.0, 3000.0]
    );
    let closed = peptide(&hinged([-70.0, -20.0]), elsewhere(), 101);
    let drawn = solids(&two(&open, &closed, "molecule laid from closed onto open\ndraw open\ndraw laid"), 0);
    let misses: Vec<f64> = places(&drawn[0]).iter().zip(places(&drawn[1])).map(|(a, b)| a.distance(b)).collect();
    assert!(misses[..72].iter().all(|miss| *miss < 0.5) && misses[119] > 10.0, "{misses:?}");
}

#[test]
fn poses_are_compared_where_they_lie() {
    let [own, shifted] =
        [DVec3::ZERO, DVec3::new(3.0, 0.0, 4.0)].map(|by| peptide(&hinged(STRAND), DAffine3::from_translation(by), 1));
    assert_close(numbers(two(&own, &shifted, "rmsd open closed in-place").output())[0], 5.0, 2e-3);
}

/// The most by which a bond at a frame differs from the mean of its lengths at two others, as a share of that.
fn strain(project: &flyby::Project, frame: u32, ends: [u32; 2]) -> f32 {
    let [now, first, last] = [frame, ends[0], ends[1]].map(|frame| balls(&solids(project, frame)[0]));
    let bonds = now.bonds.iter().copied().chain(now.multiples.iter().map(|bond| bond.ends));
    let own = |[a, b]: [u32; 2]| {
        let [now, first, last] =
            [&now, &first, &last].map(|own| own.centre(a as usize).distance(own.centre(b as usize)));
        (now / first.midpoint(last) - 1.0).abs()
    };
    bonds.map(own).fold(0.0, f32::max)
}

#[test]
fn a_morph_keeps_its_bonds_and_its_helices_and_moves_without_a_jump() {
    let open = peptide(&hinged(STRAND), DAffine3::IDENTITY, 1);
    let whole = peptide(&hinged([-70.0, -20.0]), elsewhere(), 101);
    let gapped: String = whole
        .lines()
        .filter(|line| !line.contains("A 106") && !line.contains("A 107"))
        .map(|line| format!("{line}\n"))
        .collect();
    for closed in [&whole, &gapped] {
        let project = two(&open, closed, "draw open toward closed (/ frame 40)\nkey end 40 0");
        assert!(strain(&project, 20, [0, 0]) < 0.02);
        let frames: Vec<Vec<DVec3>> = (0..=40).map(|frame| places(&solids(&project, frame)[0])).collect();
        // The far helix is nine residues long, and a straight blend would shorten it by a third.
        let span = |atoms: &[DVec3]| atoms[85].distance(atoms[117]);
        assert_close(span(&frames[20]), span(&frames[0]), 0.3);
        let leaps: Vec<f64> = frames
            .array_windows()
            .map(|[a, b]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max))
            .collect();
        assert!(leaps.array_windows().all(|[a, b]| (a / b - 1.0).abs() < 0.15), "{leaps:?}");
        let wanted = hinged([-70.0, -20.0]);
        assert_close(frames[40][1].distance(frames[40][117]), wanted[0][1].distance(wanted[29][1]), 0.01);
    }
}

#[test]
fn models_play_as_a_trajectory_with_bonds_of_their_true_lengths() {
    let lines = "atoms sticks\ndraw m model (+ 1 (/ frame 2))\nkey end 40 0";
    let ring = std::fs::read(crate::support::root().join("docs/samples/cyclohexane.sdf")).unwrap();
    let files = [("a.sdf", ring, 2), ("a.xyz", fixture("aldehyde.xyz").into(), 2)];
    let samples = [("1LVZ.cif", 20), ("2vts-docking.sdf", 9)]
        .into_iter()
        .filter_map(|(name, models)| Some((name, sample(name)?, models)));
    for (name, bytes, models) in files.into_iter().chain(samples) {
        let project = film(name, &bytes, lines);
        for model in 1..models {
            assert!(strain(&project, 2 * model - 1, [2 * model - 2, 2 * model]) < 0.1, "model {model} of {name}");
        }
        let second = film(name, &bytes, "molecule second from m model 2\natoms sticks\ndraw second");
        let [played, chosen, first] =
            [(&project, 2), (&second, 0), (&project, 0)].map(|(project, frame)| places(&solids(project, frame)[0]));
        assert!(played.iter().zip(&chosen).all(|(a, b)| a.distance(*b) < 1e-4) && played != first);
    }
    let looped = film("a.xyz", fixture("aldehyde.xyz"), "draw m model (+ 1 frame) loop\nkey end 4 0");
    assert_eq!(places(&solids(&looped, 0)[0]), places(&solids(&looped, 2)[0]));
}

#[test]
fn a_ligand_comes_in_rigidly_from_outside_and_its_bonds_appear_as_it_lands() {
    let lines = "molecule enzyme from m protein\nmolecule drug from m ligand\nkey away 0 40\nkey away 40 0 linear\n\
        atoms licorice\ndraw enzyme\ndraw drug out-of enzyme away\nhydrogen-bonds drug to enzyme";
    let project = film("a.pdb", protease(), lines);
    let at_rest = places(&solids(&film("a.pdb", protease(), "molecule drug from m ligand\ndraw drug"), 0)[0]);
    let [far, near, landed] = [0, 36, 40].map(|frame| solids(&project, frame));
    assert_eq!([far.len(), near.len(), landed.len()], [2, 2, 3]);
    assert!(places(&landed[1]).iter().zip(&at_rest).all(|(a, b)| a.distance(*b) < 1e-4));
    let outside = places(&far[1]);
    assert!(outside.iter().zip(&at_rest).all(|(a, b)| (a.distance(outside[0]) - b.distance(at_rest[0])).abs() < 1e-4));
    assert!(places(&far[0]).iter().all(|own| outside.iter().all(|other| own.distance(*other) > 8.0)));
}
