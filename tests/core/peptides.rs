//! Ideal peptides for the tests of molecules, and ways to see what a frame draws of one.

use flyby::{Info, Project};
use flyby_mesh::Geometry;
use flyby_passes::Solids;
use flyby_passes::solids::{Balls, Shape, Solid, tessellate};
use glam::{DAffine3, DVec3};

use crate::support::{folder, open_with, passes_of, root, shared};

pub const HELIX: [f64; 2] = [-57.0, -47.0];
pub const STRAND: [f64; 2] = [-120.0, 130.0];

/// The atom that follows three, at a distance, an angle and a torsion.
fn next([a, b, c]: [DVec3; 3], length: f64, angle: f64, torsion: f64) -> DVec3 {
    let along = (c - b).normalize();
    let normal = (b - a).cross(along).normalize();
    let [angle, torsion] = [angle, torsion].map(f64::to_radians);
    c + length * (-along * angle.cos() + (normal.cross(along) * torsion.cos() + normal * torsion.sin()) * angle.sin())
}

/// N, CA, C and O of each residue, from its φ and ψ, with Engh and Huber's lengths and angles.
pub fn backbone(torsions: &[[f64; 2]]) -> Vec<[DVec3; 4]> {
    let mut last = [DVec3::new(-2.0, 1.0, 0.3), DVec3::new(-1.0, 0.0, 0.0), DVec3::new(0.5, 0.0, 0.0)];
    let mut psi_before = 150.0;
    let residue = |&[phi, psi]: &[f64; 2]| {
        let nitrogen = next(last, 1.329, 116.2, psi_before);
        let alpha = next([last[1], last[2], nitrogen], 1.458, 121.7, 180.0);
        let carbon = next([last[2], nitrogen, alpha], 1.525, 111.2, phi);
        last = [nitrogen, alpha, carbon];
        psi_before = psi;
        [nitrogen, alpha, carbon, next(last, 1.231, 120.8, psi + 180.0)]
    };
    torsions.iter().map(residue).collect()
}

pub fn record(name: &str, residue: &str, number: usize, DVec3 { x, y, z }: DVec3) -> String {
    format!(
        "ATOM      1  {name:<3} {residue:>3} A{number:4}    {x:8.3}{y:8.3}{z:8.3}  1.00 20.00           {}\n",
        &name[..1]
    )
}

/// A chain as a PDB file, moved, and numbered from `first`. No two stretches of it have the same sequence.
pub fn peptide(residues: &[[DVec3; 4]], pose: DAffine3, first: usize) -> String {
    let names = ["ALA", "LEU", "SER", "LYS", "GLU", "VAL", "PHE"];
    let own = |(index, atoms): (usize, &[DVec3; 4])| {
        let line = |(name, atom): (&str, &DVec3)| {
            record(name, names[(index * index / 3 + index) % 7], first + index, pose.transform_point3(*atom))
        };
        ["N", "CA", "C", "O"].into_iter().zip(atoms).map(line).collect::<String>()
    };
    residues.iter().enumerate().map(own).collect()
}

pub fn facts(name: &str, bytes: impl AsRef<[u8]>) -> serde_json::Value {
    let info = Info::of(folder(&[(name, bytes.as_ref())]), name).unwrap_or_else(|error| panic!("{error}"));
    serde_json::from_str(&info.to_json()).unwrap()
}

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/molecules").join(name)).unwrap()
}

pub fn sample(name: &str) -> Option<Vec<u8>> {
    shared(&format!("samples/molecules/{name}")).map(|path| std::fs::read(path).unwrap())
}

/// The protease of HIV, with its drug.
pub fn protease() -> String {
    std::fs::read_to_string(root().join("docs/samples/1hpv.pdb")).unwrap()
}

/// A film in which a file is `m`.
pub fn film(name: &str, bytes: impl AsRef<[u8]>, lines: &str) -> Project {
    open_with(&format!("use {name} as m\n{lines}"), &[(name, bytes.as_ref())])
}

pub fn solids(project: &Project, frame: u32) -> Vec<Solid> {
    let passes =
        passes_of(project, frame, "solids").into_iter().map(|pass| serde_json::from_value::<Solids>(pass).unwrap());
    passes.flat_map(|pass| pass.solids().collect::<Vec<_>>()).collect()
}

pub fn balls(solid: &Solid) -> Balls {
    solid.shape.atoms().unwrap().balls(None).unwrap().into_owned()
}

/// The centres of its balls, in the camera's space.
pub fn places(solid: &Solid) -> Vec<DVec3> {
    balls(solid).centres().into_iter().map(|centre| solid.pose.transform_point3(centre.as_dvec3())).collect()
}

pub fn mesh(shape: &Shape) -> Geometry {
    tessellate::build(shape, None, 0.01).unwrap()
}

/// What a closed mesh encloses, by the divergence theorem.
pub fn volume(mesh: &Geometry) -> f64 {
    let own = |&triangle: &[u32; 3]| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner.as_dvec3());
        a.dot(b.cross(c)) / 6.0
    };
    mesh.triangles.iter().map(own).sum()
}
