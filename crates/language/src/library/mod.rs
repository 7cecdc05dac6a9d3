//! The commands, in topical libraries of one file each.

mod bodies;
mod camera;
mod cels;
pub(crate) mod controls;
mod curves;
mod debugging;
mod drawing;
mod editing;
mod explaining;
mod files;
mod film;
mod help;
mod lights;
pub(crate) mod machines;
mod models;
mod molecules;
mod montage;
mod objects;
mod operations;
mod painting;
mod passes;
mod pictures;
mod planets;
mod plot;
mod reshaping;
pub mod sequences;
mod shots;
pub(crate) mod simulating;
mod solids;
pub(crate) mod sounds;
mod space;
pub mod spelling;
mod strokes;
mod surface;
mod symbols;
mod transform;
pub mod views;

use flyby_film::Arguments;

use super::declare::Command;

pub(crate) struct Library {
    pub title: &'static str,
    pub commands: Vec<Command>,
}

pub(crate) fn all() -> Vec<Library> {
    let libraries = [
        ("Film", film::commands()),
        ("Shot lists", shots::commands()),
        ("Montage", montage::commands()),
        ("Symbols", symbols::commands()),
        ("Views", views::commands()),
        ("Space", space::commands()),
        ("Bodies", bodies::commands()),
        ("Explaining", explaining::commands()),
        ("Camera", camera::commands()),
        ("Light", lights::commands()),
        ("Transforms", transform::commands()),
        ("Objects", objects::commands()),
        ("Files", files::commands()),
        ("Surface", surface::commands()),
        ("Solids", solids::commands()),
        ("Planets", planets::commands()),
        ("Text and shapes", drawing::commands()),
        ("Molecules", molecules::commands()),
        ("Simulations", simulating::commands()),
        ("Machines", machines::commands()),
        ("Strokes", strokes::commands()),
        ("Cels", cels::commands()),
        ("Reshaping", reshaping::commands()),
        ("Sequences", sequences::commands()),
        ("Pictures", pictures::commands()),
        ("Operations", operations::commands()),
        ("Painting", painting::commands()),
        ("Curves", curves::commands()),
        (controls::TITLE, controls::commands()),
        ("Passes", passes::commands()),
        ("Editing", editing::commands()),
        ("Debugging", debugging::commands()),
        ("Help", help::commands()),
    ];
    libraries.map(|(title, commands)| Library { title, commands }).into()
}

/// Makes each live parameter of a command a setting of the layer, called `OWNER.FIELD`.
fn set_fields(session: &mut super::Session, owner: &str, arguments: &Arguments) {
    for (field, formula) in arguments.fields.iter().filter(|(_, formula)| formula.word().is_none()) {
        session.film.open_layer().settings.insert(format!("{owner}.{field}").into(), formula.clone());
    }
}
