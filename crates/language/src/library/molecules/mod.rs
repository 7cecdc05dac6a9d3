//! Molecules: defining them, choosing their parts, drawing them, and marking what they show.

pub mod aiming;
mod choosing;
mod marks;
pub mod placing;
mod styles;

use std::sync::{Arc, LazyLock};

use flyby_animation::Formula;
use flyby_base::{Cost, Located, Result, fail, quoted};
use flyby_film::{Film, Stored, Thing, Word};
use flyby_molecule::{Coloring, ListKind, Molecule, Recipe, Scheme as ColorScheme, dna};
use flyby_picture::Color;

use super::defines;
use crate::{Command, Home, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    [
        styles::commands(),
        choosing::commands(),
        aiming::commands(),
        marks::commands(),
        vec![DnaCommand::declaration(), EnzymeCommand::declaration()],
    ]
    .concat()
}

choice!(impl ColorScheme);

#[inline(never)]
pub(crate) fn built_in(name: &str) -> Option<&'static Thing> {
    static ALL: LazyLock<Vec<(&str, Thing)>> = LazyLock::new(|| {
        flyby_molecule::built_in::all().map(|(name, own)| (name, Thing::Molecule(Arc::new(own)))).collect()
    });
    ALL.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, thing)| thing)
}

pub(super) fn molecule_named(film: &Film, name: Word) -> Result<Arc<Molecule>> {
    film.named(
        &name,
        "molecule",
        |thing| if let Thing::Molecule(molecule) = thing { Some(molecule.clone()) } else { None },
    )
}

/// A molecule by its name, or a place in one, such as `enzyme/A:25`. No pass can name the atoms of a place.
fn place_named(film: &Film, word: Word) -> Result<Arc<Molecule>> {
    let Some((name, address)) = word.text.split_once('/').filter(|_| film.thing(word.text).is_none()) else {
        return molecule_named(film, word);
    };
    let name = Formula::constant(name, &word.span);
    let whole = atoms_named(film, Word::of(&name).unwrap_or(word))?;
    film.cache.get_or_build(&(whole.id, address), || whole.addressed(address)).at(&word.span)
}

/// A molecule that is made of atoms.
fn atoms_named(film: &Film, name: Word) -> Result<Arc<Molecule>> {
    let molecule = place_named(film, name)?;
    if molecule.is_blobs {
        fail!(at name.span, "{} is made of blobs, and has no atoms to choose from", quoted(name.text));
    }
    Ok(molecule)
}

impl Interpreter {
    /// Lets passes name its atoms.
    pub(super) fn keep_molecule(&mut self, molecule: Arc<Molecule>) -> Result<Thing> {
        self.spend(molecule.list(ListKind::Atoms).balls.balls.len() / 8)?;
        for (id, bytes) in molecule.lists().iter().filter_map(|list| list.stored.clone()) {
            self.film.assets.entry(id).or_insert_with(|| Stored { bytes, ..Stored::default() });
        }
        Ok(Thing::Molecule(molecule))
    }

    /// Counts the making of a molecule against the budget. Its hydrogens are about as many again.
    fn afford_atoms(&mut self, count: usize, recipe: &Recipe) -> Result<()> {
        let atom = Cost { steps: if recipe.hydrogens { 90 } else { 25 }, bytes: 200 };
        self.budget.spend(atom.times(count), "molecules")
    }

    fn define_molecule(&mut self, name: Word, molecule: Arc<Molecule>) -> Result<()> {
        let thing = self.keep_molecule(molecule)?;
        self.define(name, thing);
        Ok(())
    }
}

command! {
    struct DnaCommand {
        takes { name: NewName, bases: NewName }
        flag "single" { single: Flag }
        option "color" { scheme: ColorScheme }
        flag "hydrogens" { hydrogens: Flag }
    }
    run("dna", build_dna)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines B-DNA along y from the letters of chain A, which runs 5′ to 3′ upwards. Chain B is its \
             complement, unless it is single.",
        )
        .example("dna helix \"CGCGAATTCGCG\" color residue\ncamera 0 0 80\ndraw helix")
}

fn build_dna(interpreter: &mut Interpreter, args: DnaCommand) -> Result<()> {
    let bases = dna::parse(args.bases.text).at(&args.bases.span)?;
    let is_single = args.single.is_some();
    let coloring = Coloring { scheme: args.scheme.map(|scheme| scheme.value), carbons: None };
    let recipe = Recipe { coloring, hydrogens: args.hydrogens.is_some(), ..Recipe::default() };
    interpreter.afford_atoms(bases.len() * if is_single { 21 } else { 41 }, &recipe)?;
    let build = || Molecule::of(dna::helix(&bases, is_single), &recipe);
    let molecule = interpreter.film.cache.get_or_build(&(&bases, is_single, format!("{recipe:?}")), build)?;
    interpreter.define_molecule(args.name, molecule)
}

command! {
    struct EnzymeCommand {
        takes { name: NewName, radius: Number }
        option "hole" { hole: Number = 0.0 }
        option "count" { count: Number = 70.0 }
        option "color" { color: Color }
        option "seed" { seed: Number = 1.0 }
    }
    run("enzyme", build_enzyme)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines a molecule of this radius from random blobs. With a hole of some radius, it is a ring about y. \
             Each seed gives another.",
        )
        .example("enzyme ring 18 hole 9 color teal\ncamera 0 40 60\ndraw ring")
}

fn build_enzyme(interpreter: &mut Interpreter, args: EnzymeCommand) -> Result<()> {
    let radius = interpreter.fixed_number(&args.radius)?;
    let hole = interpreter.fixed_number(&args.hole)?;
    if !(1e-6..=1e6).contains(&radius) || !(0.0..radius * 0.99).contains(&hole) {
        fail!(at args.radius.span, "an enzyme's radius is from 1e-6 to 1e6, and more than its hole's");
    }
    let count = interpreter.whole(&args.count, "the count", 1..=20_000)?;
    let seed = interpreter.whole(&args.seed, "a seed", 0..=u32::MAX)?;
    let color = interpreter.color_in_shot(0, args.color)?.unwrap_or(Color::from_levels([120, 190, 200, 255]));
    let enzyme = flyby_molecule::enzyme(radius as f32, hole as f32, count, color.linear(1.0).truncate(), seed.into());
    interpreter.define_molecule(args.name, Arc::new(enzyme))
}
