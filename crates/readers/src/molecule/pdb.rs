//! The atom records of a PDB file, which has fixed columns.

use std::ops::Range;

use super::{AtomSite, ReadStructure, element};

/// Programs and people often leave off the columns after z.
fn site(line: &str) -> Result<AtomSite, &'static str> {
    let line: String =
        format!("{line:<80}").chars().map(|c| if c.is_ascii() && !c.is_control() { c } else { '?' }).take(80).collect();
    let field = |columns: Range<usize>| line[columns].trim();
    let coordinate = |start: usize| field(start..start + 8).parse().ok().filter(|number: &f64| number.is_finite());
    let [Some(x), Some(y), Some(z)] = [30, 38, 46].map(coordinate) else {
        return Err("x, y and z are not in columns 31 to 54; PDB is a format of fixed columns");
    };
    let name = field(12..16);
    let residue = Some(field(17..21)).filter(|name| !name.is_empty()).unwrap_or("UNK");
    // Past 9999, simulation programs write a residue's number with letters.
    let number = field(22..26).parse().or_else(|_| isize::from_str_radix(field(22..26), 36)).unwrap_or(1);
    Ok(AtomSite {
        element: element::named(field(76..78)).or_else(|| element::guessed(name, residue)),
        name: name.into(),
        residue: residue.into(),
        number,
        insertion: field(26..27).into(),
        chain: field(21..22).into(),
        position: [x, y, z],
        alternate: field(16..17).into(),
        occupancy: field(54..60).parse().unwrap_or(1.0),
    })
}

pub fn read(text: &str) -> Result<ReadStructure, String> {
    let mut models = 0;
    let mut sites = Vec::new();
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        models += usize::from(line.starts_with("MODEL"));
        if models <= 1 && (line.starts_with("ATOM") || line.starts_with("HETATM")) {
            sites.push(site(line).map_err(|cause| format!("at line {number}, {cause}"))?);
        }
    }
    if sites.is_empty() {
        return Err("it has no ATOM or HETATM records".into());
    }
    ReadStructure::of(models, &sites)
}
