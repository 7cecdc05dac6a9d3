//! Makes one molecule from another: a part of it, another model, other colours, or the same laid onto a third.

use std::collections::BTreeSet;

use flyby_base::{Located, Result, fail, one_of, quoted};
use flyby_film::Word;
use flyby_molecule::{
    Coloring, Element, Molecule, Recipe, ResidueKind, ResiduePattern, Scheme as ColorScheme, Secondary, Selection,
    Superposition,
};
use flyby_picture::Color;

use super::atoms_named;
use crate::library::defines;
use crate::{Command, Home, Interpreter, QueryAnswer};

/// A usual reach for the residues of a pocket, and the longest that is looked for.
const POCKET_REACH: f64 = 4.0;
const LONGEST_REACH: f64 = 50.0;

pub(super) fn commands() -> Vec<Command> {
    vec![MoleculeCommand::declaration(), ResiduesCommand::declaration(), RmsdCommand::declaration()]
}

choice!(impl Secondary { "helix" => Self::Helix, "strand" => Self::Strand, "loop" => Self::Loop });

command! {
    struct MoleculeCommand {
        takes { name: NewName }
        needs "from" { source: Thing }
        option "color" { scheme: ColorScheme }
        option "carbons" { carbons: Color }
        flag "protein" { protein: Flag }
        flag "nucleic" { nucleic: Flag }
        flag "ligand" { ligand: Flag }
        flag "ion" { ion: Flag }
        list "chain" { chain: NewName }
        list "residue" { residue: NewName }
        option "numbers" { first: Number, last: Number }
        list "atom" { atom: NewName }
        list "element" { element: NewName }
        flag "heavy" { heavy: Flag }
        option "structure" { secondary: Secondary }
        flag "backbone" { backbone: Flag }
        flag "side-chains" { side_chains: Flag }
        option "within" { within: Number }
        option "of" { other: Thing }
        list "except" { except: Thing }
        option "model" { model: Number }
        option "onto" { onto: Thing }
        flag "water" { water: Flag }
        flag "hydrogens" { hydrogens: Flag }
    }
    run("molecule", choose)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines a molecule as another one, or a part of it in the same place. Its colour is by element, chain, \
             residue, structure, rainbow, plddt (or confidence), b-factor or hydrophobicity, or plain to take the \
             present one; or its carbons have a colour, and other atoms their element's. It keeps only what passes \
             every test: the kinds protein, nucleic, ligand and ion; chains; residues, such as ASP, 25, 48-50, Asp25 \
             or A:25; a range of numbers; names of atoms; elements; heavy atoms, without \
             hydrogens; helices, strands or loops; the backbone or the side chains; whole residues \
             within so many ångströms of another molecule; and none of the atoms of those after except. It may be \
             another model of its file, and may be superposed onto another molecule. Water shows only if asked for, \
             and hydrogens are placed where they are missing.",
        )
        .example("dna helix \"GATTACA\"\nmolecule half from helix chain A color residue\ncamera 0 0 60\ndraw half")
}

/// The items of a list, which may have commas between them too.
fn items<'a>(words: &'a [Word]) -> impl Iterator<Item = (&'a str, &'a Word<'a>)> {
    words
        .iter()
        .flat_map(|word| word.text.split([',', '+']).filter(|item| !item.is_empty()).map(move |item| (item, word)))
}

impl MoleculeCommand<'_> {
    /// The tests that need no other molecule. Each name in them must be one that the source has.
    fn selection<'a>(&self, source: &Molecule) -> Result<Selection<'a>> {
        let structure = &source.structure;
        let chains = structure.chains();
        if let Some((missing, word)) = items(&self.chain).find(|(chain, _)| !chains.iter().any(|own| **own == **chain))
        {
            fail!(at word.span, "this molecule has no chain {}; choose {}", quoted(missing), one_of(chains.iter().take(30)));
        }
        let has_atom = |name: &str| structure.atoms.iter().any(|atom| atom.name.eq_ignore_ascii_case(name));
        if let Some((missing, word)) = items(&self.atom).find(|(name, _)| !has_atom(name)) {
            let names: BTreeSet<&str> =
                source.shown.iter().take(60).map(|&atom| &*structure.atoms[atom as usize].name).collect();
            fail!(at word.span, "this molecule has no atom {}; its names are such as {}", quoted(missing), one_of(names.iter().take(16)));
        }
        if let Some((flag, _)) = self.side_chains.zip(self.backbone) {
            fail!(at flag.span, "the backbone and the side chains together are the whole; remove one or both");
        }
        let element = |(symbol, word): (&str, &Word)| match Element::named(symbol) {
            Some(element) => Ok(element),
            None => fail!(at word.span, "{} is no element; write its symbol, such as Fe", quoted(symbol)),
        };
        let kinds = [
            (self.protein, ResidueKind::Protein),
            (self.nucleic, ResidueKind::Nucleic),
            (self.ligand, ResidueKind::Ligand),
            (self.ion, ResidueKind::Ion),
        ];
        let mut kinds: Vec<ResidueKind> = kinds.into_iter().filter_map(|(flag, kind)| flag.map(|_| kind)).collect();
        kinds.extend((!kinds.is_empty() && self.water.is_some()).then_some(ResidueKind::Water));
        // The name of an ion may end with a plus, so that parts no residues if the whole word is one.
        let mut residues = Vec::new();
        for word in &self.residue {
            match ResiduePattern::parse(word.text, structure) {
                Ok(pattern) => residues.push(pattern),
                Err(_) => {
                    for (item, _) in items(std::slice::from_ref(word)) {
                        residues.push(ResiduePattern::parse(item, structure).at(&word.span)?);
                    }
                }
            }
        }
        Ok(Selection {
            kinds,
            chains: items(&self.chain).map(|(chain, _)| chain.into()).collect(),
            residues,
            names: items(&self.atom).map(|(name, _)| name.to_uppercase()).collect(),
            elements: items(&self.element).map(element).collect::<Result<_>>()?,
            is_heavy: self.heavy.is_some(),
            secondary: self.secondary.map(|own| own.value),
            backbone: self.backbone.map(|_| true).or(self.side_chains.map(|_| false)),
            ..Selection::default()
        })
    }
}

fn choose(interpreter: &mut Interpreter, args: MoleculeCommand) -> Result<()> {
    let named = |name: Word| atoms_named(&interpreter.film, name);
    let source = named(args.source)?;
    let other = args.other.map(named).transpose()?;
    let onto = args.onto.map(named).transpose()?;
    let except = args.except.iter().copied().map(named).collect::<Result<Vec<_>>>()?;
    if let Some((word, _)) =
        args.except.iter().zip(&except).find(|(_, own)| own.structure.family != source.structure.family)
    {
        fail!(at word.span, "{} is no part of the same molecule as {}, so it has no atoms to leave out", quoted(word.text), quoted(args.source.text));
    }
    let reach = interpreter.optional_fixed(args.within)?;
    if reach.is_some_and(|reach| other.is_none() || !(0.1..=LONGEST_REACH).contains(&reach)) {
        fail!(at args.within.place(), "within takes a distance from 0.1 to {LONGEST_REACH} ångströms, and a molecule, as in: within 4 of drug");
    }
    if let Some(scheme) = args.scheme.filter(|_| args.carbons.is_given()) {
        fail!(at scheme.span, "with carbons, atoms are coloured by element; remove either that or color");
    }
    let carbons = interpreter.color_in_shot(interpreter.shot_index(), args.carbons)?.map(Color::levels);
    let models = source.structure.models() as u32;
    let recipe = Recipe {
        model: interpreter.optional_whole(args.model, "the model", 1..=models)?.map(|model| model as usize - 1),
        onto: onto.as_deref(),
        selection: Selection {
            numbers: interpreter.optional_fixed(args.first)?.zip(interpreter.optional_fixed(args.last)?),
            near: other.as_deref().map(|other| (reach.unwrap_or(POCKET_REACH) as f32, other)),
            except: except.iter().map(|own| &**own).collect(),
            ..args.selection(&source)?
        },
        coloring: Coloring {
            scheme: args.scheme.map(|scheme| scheme.value),
            carbons: carbons.map(|[red, green, blue, _]| [red, green, blue]),
        },
        water: args.water.is_some(),
        hydrogens: args.hydrogens.is_some(),
    };
    interpreter.afford_atoms(source.structure.atoms.len(), &recipe)?;
    let molecule =
        interpreter.film.cache.get_or_build(&(source.id, format!("{recipe:?}")), || source.remade(&recipe))?;
    interpreter.define_molecule(args.name, molecule)
}

command! {
    struct ResiduesCommand {
        takes { molecule: Thing }
    }
    query("residues", residues)
        .help("Prints each residue of a molecule: its chain, its number and its name.")
        .example("dna helix \"GATC\" single\nresidues helix")
}

fn residues(interpreter: &mut Interpreter, args: ResiduesCommand) -> Result<QueryAnswer> {
    let molecule = atoms_named(&interpreter.film, args.molecule)?;
    interpreter.spend(molecule.shown.len() / 16)?;
    let row = |residue: &flyby_molecule::Residue| {
        let number = residue
            .insertion
            .map_or(QueryAnswer::number(residue.number as f64), |_| QueryAnswer::text(&residue.numeral()));
        QueryAnswer::List(vec![QueryAnswer::text(&residue.chain), number, QueryAnswer::text(&residue.name)])
    };
    Ok(QueryAnswer::List(molecule.residues().into_iter().map(row).collect()))
}

command! {
    struct RmsdCommand {
        takes { molecule: Thing, other: Thing }
        flag "in-place" { in_place: Flag }
    }
    query("rmsd", rmsd)
        .help(
            "Prints how far two molecules differ once they are best fitted, or else in place, as docked poses are \
             compared: the root mean square of the distances in \
             ångströms, and the number of pairs. Proteins are paired by their sequences, and compared by their alpha \
             carbons. Hydrogens do not count.",
        )
        .example("dna one \"GATTACA\"\ndna other \"GATTACA\" single\nrmsd one other")
}

fn rmsd(interpreter: &mut Interpreter, args: RmsdCommand) -> Result<QueryAnswer> {
    let molecule = atoms_named(&interpreter.film, args.molecule)?;
    let other = atoms_named(&interpreter.film, args.other)?;
    interpreter.afford_atoms(10 * (molecule.shown.len() + other.shown.len()).min(50_000), &Recipe::default())?;
    let fit = Superposition::of(&molecule.structure, &molecule.shown, &other)?;
    Ok(QueryAnswer::List(vec![
        QueryAnswer::number(
            (if args.in_place.is_some() { fit.deviation_in_place } else { fit.deviation } * 1e3).round() / 1e3,
        ),
        QueryAnswer::number(fit.pairs as f64),
    ]))
}
