//! Some atoms of a structure, in some colours.

use std::fmt;
use std::sync::Arc;

use flyby_base::{Cached, Result, fail, fingerprint};
use flyby_mesh::molecular::Balls;
use glam::{DVec3, Vec3};

use crate::colors::Palette;
use crate::file::Topology;
use crate::{AtomList, Coloring, ListKind, Selection, Structure, Superposition, hydrogens};

pub struct Molecule {
    /// A hash of what it was made from.
    pub id: u128,
    pub structure: Arc<Structure>,
    /// Its atoms in order, with the water that does not show.
    chosen: Vec<u32>,
    pub shown: Vec<u32>,
    pub(crate) palette: Palette,
    /// In the order of [`ListKind::ALL`].
    pub(crate) lists: Vec<AtomList>,
    /// The middle of what shows, and the radius about that.
    pub centre: DVec3,
    pub radius: f64,
    /// Its balls are blobs of their own sizes, and no atoms.
    pub is_blobs: bool,
}

/// How one molecule is made from another.
#[derive(Clone, Debug, Default)]
pub struct Recipe<'a> {
    /// Another model of its file, from 0.
    pub model: Option<usize>,
    pub onto: Option<&'a Molecule>,
    pub selection: Selection<'a>,
    pub coloring: Coloring,
    pub water: bool,
    pub hydrogens: bool,
}

impl fmt::Debug for Molecule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.id.fmt(out)
    }
}

impl Cached for Molecule {
    fn bytes(&self) -> usize {
        100 * self.structure.atoms.len() + 200 * self.shown.len()
    }
}

/// The middle of some balls, and the radius about that.
fn sphere_around(balls: impl Iterator<Item = (Vec3, f32)> + Clone) -> (DVec3, f64) {
    let centre =
        balls.clone().map(|(centre, _)| centre.as_dvec3()).sum::<DVec3>() / balls.clone().count().max(1) as f64;
    (centre, balls.map(|(own, radius)| own.as_dvec3().distance(centre) + f64::from(radius)).fold(0.0, f64::max))
}

impl Molecule {
    /// All of a structure, or with a recipe, what that makes of it.
    pub fn of(structure: Structure, recipe: &Recipe) -> Result<Self> {
        let atoms = (0..structure.atoms.len() as u32).collect();
        Self::new(Arc::new(structure), atoms, recipe)
    }

    fn new(mut structure: Arc<Structure>, among: Vec<u32>, recipe: &Recipe) -> Result<Self> {
        let mut chosen = recipe.selection.among(&structure, &among)?;
        // Water shows by itself if there is nothing else.
        let has_water = recipe.water || chosen.iter().all(|&atom| structure.is_water(atom));
        let mut shown: Vec<u32> =
            chosen.iter().copied().filter(|&atom| has_water || !structure.is_water(atom)).collect();
        if recipe.hydrogens {
            let first = structure.atoms.len() as u32;
            structure = Arc::new(hydrogens::added(&structure, &shown));
            chosen.extend(first..structure.atoms.len() as u32);
            shown.extend(first..structure.atoms.len() as u32);
        }
        let ball = |&atom: &u32| (structure.positions[atom as usize], structure.atoms[atom as usize].element.radius());
        let (centre, radius) = sphere_around(shown.iter().map(ball));
        let mut own = Self {
            id: fingerprint(&(structure.id, &shown, chosen.len(), format!("{:?}", recipe.coloring))),
            palette: Palette::new(&structure, recipe.coloring),
            structure,
            chosen,
            shown,
            lists: Vec::new(),
            centre,
            radius,
            is_blobs: false,
        };
        own.lists = ListKind::ALL.iter().map(|&kind| own.listed(kind, &own.structure.positions).stored()).collect();
        own.list(ListKind::Atoms).balls.check().map(|()| own)
    }

    pub(crate) fn of_blobs(balls: Balls) -> Self {
        let (centre, radius) =
            sphere_around((0..balls.balls.len()).map(|ball| (balls.centre(ball), balls.radius(ball))));
        let id = fingerprint(&balls);
        Self {
            id,
            structure: Arc::new(Structure::new(id, Topology::default(), Vec::new(), true)),
            chosen: Vec::new(),
            shown: Vec::new(),
            palette: Palette::default(),
            lists: vec![AtomList::new(balls, Vec::new()).stored()],
            centre,
            radius,
            is_blobs: true,
        }
    }

    /// What a recipe makes of it.
    pub fn remade(&self, recipe: &Recipe) -> Result<Self> {
        let mut structure = self.structure.clone();
        let mut among = self.chosen.clone();
        if let Some(model) = recipe.model {
            structure = Arc::new(structure.other_model(model)?);
            among.retain(|&atom| (atom as usize) < structure.atoms.len());
            if structure.family != self.structure.family {
                among = (0..structure.atoms.len() as u32).collect();
            }
        }
        if let Some(target) = recipe.onto {
            let atoms = recipe.selection.among(&structure, &among)?;
            let fit = Superposition::of(&structure, &atoms, target)?;
            let moved = Arc::make_mut(&mut structure);
            moved.shift(fit.transform);
            moved.id = fingerprint(&(moved.id, fit.transform));
            moved.origin = target.structure.origin;
            moved.is_superposed = true;
        }
        Self::new(structure, among, recipe)
    }

    pub fn has(&self, atom: u32) -> bool {
        self.shown.binary_search(&atom).is_ok()
    }

    pub fn has_polymer(&self) -> bool {
        !self.list(ListKind::Polymer).atoms.is_empty()
    }

    /// The middle of its atoms when they lie at some positions.
    pub fn centre_at(&self, positions: &[Vec3]) -> DVec3 {
        if self.is_blobs {
            self.centre
        } else {
            sphere_around(self.shown.iter().map(|&atom| (positions[atom as usize], 0.0))).0
        }
    }

    /// The middle of its copies in an assembly, and the radius about that.
    pub fn sphere_of_assembly(&self, index: usize) -> (DVec3, f64) {
        let structure = &*self.structure;
        let parts = structure.assembly(index).unwrap_or_default();
        // Some thousands of atoms give the size of an assembly closely enough.
        let copies: usize = parts.iter().map(|part| part.transforms.len()).sum();
        let stride = (self.shown.len() * copies / 5000).clamp(1, self.shown.len().div_ceil(20).max(1));
        let mut points = Vec::new();
        for part in &parts {
            for &atom in self.shown.iter().filter(|&&atom| part.has(structure.residue_of(atom))).step_by(stride) {
                let own = structure.positions[atom as usize].as_dvec3();
                points.extend(part.transforms.iter().map(|transform| transform.transform_point3(own).as_vec3()));
            }
        }
        let (centre, radius) = sphere_around(points.iter().map(|point| (*point, 0.0)));
        (centre, radius + if stride > 1 { 3.0 } else { 1.8 })
    }

    /// The residues that its atoms are in.
    pub fn residues(&self) -> Vec<&crate::Residue> {
        self.structure.residues_of(&self.shown)
    }

    /// The part that an address names: residues, atoms, or residues and their atoms with a slash between them.
    pub fn addressed(&self, address: &str) -> Result<Self> {
        let structure = &self.structure;
        let named = |name: &str, atom: u32| structure.atoms[atom as usize].name.eq_ignore_ascii_case(name);
        let (residue, name) = match address.split_once('/') {
            Some((residue, name)) => (Some(residue), Some(name)),
            None if self.shown.iter().any(|&atom| named(address, atom)) || structure.residues.len() == 1 => {
                (None, Some(address))
            }
            None => (Some(address), None),
        };
        let pattern = residue.map(|residue| crate::ResiduePattern::parse(residue, structure)).transpose()?;
        let is_inside =
            |atom: &u32| pattern.as_ref().is_none_or(|pattern| pattern.matches(structure.residue_of(*atom)));
        let inside: Vec<u32> = self.chosen.iter().copied().filter(is_inside).collect();
        let found: Vec<u32> =
            inside.iter().copied().filter(|&atom| name.is_none_or(|name| named(name, atom))).collect();
        if found.is_empty() {
            let names = inside.iter().take(24).map(|&atom| &structure.atoms[atom as usize].name);
            if inside.is_empty() {
                fail!("that residue is not in this part of the molecule; name the whole");
            }
            fail!("there is no such atom; choose {}", flyby_base::one_of(names));
        }
        Self::new(structure.clone(), found, &Recipe { coloring: self.palette.coloring, ..Recipe::default() })
    }
}
