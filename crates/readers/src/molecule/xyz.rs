//! XYZ: a count, a comment, and an element with x, y and z on each line. Each such frame is a model.

use flyby_base::quoted;
use flyby_molecule::file::Topology;
use flyby_molecule::{Element, MoleculeFile};
use glam::Vec3;

use super::{Result, add_model, at_line, check_count, element, position};

fn atom(line: &str) -> Result<(Element, Vec3)> {
    let mut words = line.split_whitespace();
    let [symbol, x, y, z] = [0; 4].map(|_| words.next().unwrap_or(""));
    let place = position([x, y, z])
        .ok_or("an atom needs its element and then x, y and z. For a cloud of points, save a PLY file")?;
    // Programs write an atomic number, or a label such as C12 or OW.
    let element = symbol
        .parse()
        .ok()
        .and_then(Element::numbered)
        .or(Element::named(symbol))
        .or_else(|| element::guessed(symbol, ""));
    Ok((
        element
            .or((symbol == "X").then(Element::default))
            .ok_or_else(|| format!("{} is no element", quoted(symbol)))?,
        place,
    ))
}

pub fn read(text: &str) -> Result<MoleculeFile> {
    let mut file = MoleculeFile::default();
    let mut lines = text.lines().zip(1..);
    let is_filled = |(line, _): &(&str, usize)| !line.trim().is_empty();
    while let Some((first, start)) = lines.find(is_filled) {
        // Coordinates that are pasted from a paper have no count and no comment.
        let count = first.trim().parse::<usize>().ok();
        check_count(count.unwrap_or(0))?;
        let mut atoms = Vec::new();
        match count {
            Some(_) => drop(lines.next()),
            None if file.models.is_empty() => atoms.push(atom(first).map_err(|cause| at_line(start, cause))?),
            None => return Err(at_line(start, "there are more atoms than the count above says; mend the count")),
        }
        for (line, number) in lines.by_ref().filter(is_filled).take(count.unwrap_or(usize::MAX)) {
            atoms.push(atom(line).map_err(|cause| at_line(number, cause))?);
            check_count(atoms.len())?;
        }
        if let Some(count) = count.filter(|count| *count > atoms.len()) {
            return Err(at_line(
                start,
                format!("{count} atoms are announced, but {} follow a line of comment", atoms.len()),
            ));
        }
        let (elements, positions): (Vec<_>, _) = atoms.into_iter().unzip();
        add_model(&mut file, Topology::of_elements(elements), positions);
    }
    Ok(file)
}
