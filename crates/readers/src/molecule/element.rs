//! Which element an atom is.

use flyby_molecule::Element;

/// What CHARMM calls its ions.
const IONS: [(&str, &str); 7] =
    [("SOD", "NA"), ("CLA", "CL"), ("POT", "K"), ("CAL", "CA"), ("CES", "CS"), ("LIT", "LI"), ("RUB", "RB")];
/// No carbon, nitrogen or other light atom is customarily named so.
const UNMISTAKABLE: [&str; 8] = ["CL", "BR", "FE", "ZN", "MG", "MN", "SE", "CU"];

fn letters(name: &str) -> &str {
    let name = name.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    &name[..name.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(name.len())]
}

/// Guesses from an atom's name and its residue's, for a file that gives no element. `CA` is a carbon in a protein, and
/// calcium in a residue of its own.
pub(super) fn guessed(name: &str, residue: &str) -> Option<Element> {
    let own = letters(name);
    let capitals = own.to_uppercase();
    let is_ion = own.eq_ignore_ascii_case(letters(residue));
    if let Some((_, symbol)) = IONS.iter().find(|(ion, _)| is_ion && *ion == capitals) {
        return Element::named(symbol);
    }
    let is_spelt_out = own.len() == 2 && own.starts_with(char::is_uppercase) && own.ends_with(char::is_lowercase);
    let is_whole = is_ion || is_spelt_out || name.ends_with(['+', '-']) || UNMISTAKABLE.contains(&&*capitals);
    Element::named(own).filter(|_| is_whole).or_else(|| Element::named(own.get(..1)?))
}

/// An element from the column for it, in which AutoDock writes its own types of atom.
pub(super) fn of_column(symbol: &str, is_docking: bool) -> Option<Element> {
    match symbol {
        "A" if is_docking => Some(Element::C),
        "NA" | "NS" | "OA" | "OS" | "SA" | "HD" | "HS" if is_docking => Element::named(&symbol[..1]),
        _ => Element::named(symbol),
    }
}
