"""Computes the built-in molecules, and writes assets/molecules/built_in.csv.

Run it with RDKit installed. Each is the conformer of least MMFF94 energy among those tried, or of a long one, the most
open of the good ones, since that is how a textbook draws it. It lies broadside to the z axis.
"""

import csv
from pathlib import Path

import numpy
from rdkit import Chem
from rdkit.Chem import AllChem, Descriptors3D

SMILES = {
    "water": "O",
    "methane": "C",
    "ethanol": "CCO",
    "benzene": "c1ccccc1",
    "aspirin": "CC(=O)Oc1ccccc1C(=O)O",
    "caffeine": "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "glucose": "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O",
    "atp": "Nc1ncnc2c1ncn2[C@@H]1O[C@H](COP(=O)(O)OP(=O)(O)OP(=O)(O)O)[C@@H](O)[C@H]1O",
}
AMINO_ACIDS = {
    "alanine": "A",
    "arginine": "R",
    "asparagine": "N",
    "aspartic-acid": "D",
    "cysteine": "C",
    "glutamic-acid": "E",
    "glutamine": "Q",
    "glycine": "G",
    "histidine": "H",
    "isoleucine": "I",
    "leucine": "L",
    "lysine": "K",
    "methionine": "M",
    "phenylalanine": "F",
    "proline": "P",
    "serine": "S",
    "threonine": "T",
    "tryptophan": "W",
    "tyrosine": "Y",
    "valine": "V",
}
CONFORMERS = 60
# In kcal/mol above the best.
GOOD_ENOUGH = 2.0
# Water screens charges, which in a vacuum would fold a molecule onto itself.
DIELECTRIC = 80.0


def conformer(molecule: Chem.Mol) -> numpy.ndarray:
    """Gives the positions of its atoms, along their principal axes."""
    energies = {}
    for index in AllChem.EmbedMultipleConfs(molecule, CONFORMERS, randomSeed=1):
        properties = AllChem.MMFFGetMoleculeProperties(molecule)
        properties.SetMMFFDielectricConstant(DIELECTRIC)
        field = AllChem.MMFFGetMoleculeForceField(molecule, properties, confId=index)
        field.Minimize(maxIts=5000)
        energies[index] = field.CalcEnergy()
    is_long = molecule.GetNumHeavyAtoms() > 25
    limit = min(energies.values()) + (3 * GOOD_ENOUGH if is_long else 1e-6)
    good = [index for index, energy in energies.items() if energy <= limit]
    best = max(good, key=lambda index: Descriptors3D.RadiusOfGyration(molecule, confId=index))
    positions = molecule.GetConformer(best).GetPositions()
    positions -= positions.mean(axis=0)
    axes = numpy.linalg.svd(positions)[2]
    # A mirror image would be another molecule.
    axes[2] = numpy.cross(axes[0], axes[1])
    return positions @ axes.T


def water() -> numpy.ndarray:
    """Gives its measured shape, since the force field misses its well-known angle by half a degree."""
    half = numpy.radians(104.5) / 2
    across, down = 0.958 * numpy.sin(half), 0.958 * numpy.cos(half)
    return numpy.array([[0, 2 * down / 3, 0], [-across, -down / 3, 0], [across, -down / 3, 0]])


def row(name: str, bare: Chem.Mol) -> list[str]:
    molecule = Chem.AddHs(bare)
    positions = (water().round(5) if name == "water" else conformer(molecule).round(3)) + 0.0
    Chem.Kekulize(molecule, clearAromaticFlags=True)
    atoms = [
        f"{atom.GetSymbol()} {x:g} {y:g} {z:g}" for atom, (x, y, z) in zip(molecule.GetAtoms(), positions, strict=True)
    ]
    doubles = [bond for bond in molecule.GetBonds() if bond.GetBondType() == Chem.BondType.DOUBLE]
    return [name, " ".join(atoms), " ".join(f"{bond.GetBeginAtomIdx()} {bond.GetEndAtomIdx()}" for bond in doubles)]


def main() -> None:
    molecules = {name: Chem.MolFromSmiles(smiles) for name, smiles in SMILES.items()}
    molecules |= {name: Chem.MolFromSequence(letter) for name, letter in AMINO_ACIDS.items()}
    with (Path(__file__).parent.parent / "assets/molecules/built_in.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["name", "atoms", "double_bonds"])
        writer.writerows(row(name, molecule) for name, molecule in molecules.items())


if __name__ == "__main__":
    main()
