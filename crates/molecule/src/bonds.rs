//! Finds bonds by distance.

use glam::{DVec3, IVec3};

use super::Atom;

/// How much longer than its covalent radii a bond may be, and the longest that is looked for.
const SLACK: f64 = 0.45;
const LONGEST: f64 = 2.6;
/// No real cell is fuller, so a file of atoms on top of each other is not searched to the end.
const MOST_IN_CELL: usize = 12;
const MOST_BONDS: usize = 8;
/// The end of a list.
const NONE: u32 = u32::MAX;

struct Entry {
    position: DVec3,
    cell: IVec3,
    next: u32,
}

/// A spatial hash of atoms, in cells as wide as the longest bond. Each slot starts a list in the atoms' order.
struct Grid {
    slots: Vec<u32>,
    entries: Vec<Entry>,
}

impl Grid {
    fn new(atoms: usize) -> Self {
        Self { slots: vec![NONE; (2 * atoms).next_power_of_two()], entries: Vec::with_capacity(atoms) }
    }

    /// Cells along x get slots side by side, because they are read together.
    fn slot(&self, cell: IVec3) -> usize {
        let row = cell.y.wrapping_mul(19_349_663).wrapping_add(cell.z.wrapping_mul(83_492_791));
        row.wrapping_add(cell.x) as usize & (self.slots.len() - 1)
    }

    /// Visits the atoms of a cell that are near enough to `position` for a bond.
    fn visit_near(&self, cell: IVec3, position: DVec3, mut visit: impl FnMut(u32)) {
        let mut index = self.slots[self.slot(cell)];
        while let Some(entry) = self.entries.get(index as usize) {
            if entry.position.distance_squared(position) <= LONGEST * LONGEST && entry.cell == cell {
                visit(index);
            }
            index = entry.next;
        }
    }

    fn push(&mut self, cell: IVec3, position: DVec3) {
        let index = self.entries.len() as u32;
        self.entries.push(Entry { position, cell, next: NONE });
        let slot = self.slot(cell);
        let mut link = &mut self.slots[slot];
        let mut in_cell = 0;
        while *link != NONE {
            let at = *link as usize;
            in_cell += usize::from(self.entries[at].cell == cell);
            link = &mut self.entries[at].next;
        }
        if in_cell < MOST_IN_CELL {
            *link = index;
        }
    }
}

fn are_bonded(atom: &Atom, other: &Atom) -> bool {
    let length = atom.position.distance(other.position);
    let longest = (atom.radii[1] + other.radii[1] + SLACK).min(LONGEST);
    let are_hydrogens = &*atom.element == "H" && &*other.element == "H";
    (0.4..longest).contains(&length) && !(are_hydrogens && length > 0.9)
}

pub(crate) fn between(atoms: &[Atom]) -> Vec<[u32; 2]> {
    let around: Vec<IVec3> = (0..27).map(|offset| IVec3::new(offset % 3, offset / 3 % 3, offset / 9) - 1).collect();
    let mut grid = Grid::new(atoms.len());
    let mut bonds = Vec::new();
    for (atom, index) in atoms.iter().zip(0..) {
        let cell = (atom.position / LONGEST).floor().as_ivec3();
        let most = bonds.len() + MOST_BONDS;
        for &offset in &around {
            grid.visit_near(cell.wrapping_add(offset), atom.position, |other| {
                if are_bonded(atom, &atoms[other as usize]) {
                    bonds.push([other, index]);
                }
            });
        }
        bonds.truncate(most);
        grid.push(cell, atom.position);
    }
    bonds
}
