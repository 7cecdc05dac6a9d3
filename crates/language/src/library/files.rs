//! What comes from other files.

use std::sync::Arc;

use flyby_animation::{Formula, Value, show_number};
use flyby_base::asset::{is_wav, refuse_if_large, resolve};
use flyby_base::{Located, Result, fail, quoted};
use flyby_drawing::Drawing;
use flyby_film::{Arguments, Image, Recording, Stored, Thing};
use flyby_formats::model::{
    Contents, {self},
};
use flyby_formats::wav;
use glam::{DAffine3, DVec3};

use crate::declare::{Action, Command, Home, Type, number, parameter};
use crate::{Answer, Session};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("load", Action::Run(load))
            .takes(&[parameter("file", Type::File)])
            .help("Runs another script, .fly or .scm, as if it stood here. FILE is relative to the script that names it.")
            .example("load \"titles.fly\""),
        Command::new("use", Action::Run(use_file))
            .takes(&[parameter("file", Type::File)])
            .needs("as", &[parameter("as", Type::NewName)])
            .option("height", &[number("height")])
            .sets(Home::Definition, |arguments| vec![format!("thing {}", arguments.name("as"))])
            .help(
                "Brings in an image, a model, an SVG, a PDB or mmCIF molecule, or a sound, for draw. Sounds are WAV, MP3, Ogg, FLAC or M4A. Images are PNG or JPEG, and serve as textures too. Models are \
                 OBJ, STL, glTF, GLB, .bpt patches or compiled .flym. An SVG becomes a cel, with the middle of its page at the \
                 origin; the page is this high, or else as many units as pixels. A warning names whatever is left out.",
            )
            .example("use \"map.png\" as clouds\ncamera 0 0 4\ntexture clouds\nplanet"),
        Command::new("info", Action::Query(info))
            .takes(&[parameter("file", Type::File)])
            .help("Prints the size of an image, the length of a sound, an SVG's strokes and length, a molecule's atoms and chains, or a model's triangles, area, bounds, clips, nodes and morph targets.")
            .example("info \"map.png\""),
        Command::new("file-text", Action::Query(file_text))
            .takes(&[parameter("file", Type::File)])
            .help("Prints a text file of the project. FILE is relative to the project's folder.")
            .example("file-text \"titles.fly\""),
        Command::new("file-list", Action::Query(file_list))
            .help("Prints the paths of the project's files, for the console or a tool. In a script it gives none, so that other files cannot change a frame.")
            .example("file-list"),
    ]
}

fn load(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let file = session.file(&arguments["file"])?;
    session.run_file(&file).map_err(|error| error.via("loaded from", &arguments.span))
}

/// A WAV file that a parameter names, if its start tells all that a film needs.
fn plain_wav(session: &Session, name: &Formula) -> Result<Option<Recording>> {
    let path = resolve(&name.span.source.name, name.word().map_or("", |path| path))?;
    if !is_wav(&path) {
        return Ok(None);
    }
    let start = session.files.start(&path, wav::HEADER_BYTES)?;
    refuse_if_large(&path, start.size)?;
    Ok(wav::seconds(&start).map(|seconds| Recording { path: start.path, seconds }))
}

fn use_file(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let sound = plain_wav(session, &arguments["file"]).at(&arguments["file"].span)?;
    if let Some(recording) = sound.filter(|_| arguments.get("height").is_none()) {
        session.film.unread.insert(recording.path.clone());
        session.film.things.insert(arguments.name("as").clone(), Thing::Sound(Arc::new(recording)));
        return Ok(());
    }
    let (file, place) = (session.file(&arguments["file"])?, &arguments["file"].span);
    let stored = |bytes: &Arc<[u8]>| Stored { path: file.path.clone(), bytes: bytes.clone(), pixels: 0 };
    let mut skipped = Vec::new();
    let thing = match model::open(&file, &session.files).at(place)? {
        Contents::Image { width, height } => {
            let pixels = (width * height) as usize;
            session.film.assets.insert(file.id().clone(), Stored { pixels, ..stored(&file.bytes) });
            Thing::Image(Image { id: file.id().clone(), path: file.path.clone(), width, height })
        }
        Contents::Model(model) => {
            session.spend(model.assets.len())?;
            session.film.assets.extend(model.assets.iter().map(|(id, bytes)| (id.clone(), stored(bytes))));
            skipped = model.skipped.clone();
            Thing::Model(model)
        }
        Contents::Sound { seconds } => Thing::Sound(Arc::new(Recording { path: file.path.clone(), seconds })),
        Contents::Molecule(molecule) => session.keep_molecule(molecule)?,
        Contents::Art(art) => {
            session.spend(art.cel.points() / 16)?;
            skipped = art.skipped.clone();
            let mut cel = art.cel.clone();
            if let Some(height) = arguments.get("height") {
                cel.transform(&DAffine3::from_scale(DVec3::splat(session.fixed(height)? / art.page.y)));
            }
            Thing::Cel(Arc::new(Drawing::new(cel)?))
        }
    };
    if let Some(height) = arguments.get("height").filter(|_| !matches!(thing, Thing::Cel(_))) {
        fail!(at height.span, "height is for SVG files; remove it, and use scale where this is drawn");
    }
    if !skipped.is_empty() {
        session.warn(format!("{} is drawn without {}", quoted(&file.path), skipped.join("; ")), place);
    }
    session.film.things.insert(arguments.name("as").clone(), thing);
    Ok(())
}

fn info(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    fn spread(value: &serde_json::Value) -> Vec<Answer> {
        match value {
            serde_json::Value::Array(items) => items.iter().flat_map(spread).collect(),
            serde_json::Value::Object(fields) => fields.values().flat_map(spread).collect(),
            serde_json::Value::String(text) => vec![Answer::Value(Value::from(&**text))],
            _ => value
                .as_f64()
                .and_then(|it| show_number(it, 9).parse().ok())
                .map(|it| Answer::Value(Value::Number(it)))
                .into_iter()
                .collect(),
        }
    }
    let file = session.file(&arguments["file"])?;
    let facts = model::open(&file, &session.files).at(&arguments["file"].span)?.facts();
    let row = |(name, value): (&String, _)| {
        Answer::List([Answer::Name(name.as_str().into())].into_iter().chain(spread(value)).collect())
    };
    Ok(Answer::List(facts.iter().map(row).collect()))
}

fn file_text(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let source = session.files.get(&resolve("", arguments.name("file"))?)?.source()?;
    session.spend(source.text.len() / 256)?;
    Ok(Answer::Value(source.text.as_str().into()))
}

fn file_list(session: &mut Session, _: &Arguments) -> Result<Answer> {
    // A frame must not hang on what else lies in the folder.
    if session.issued.is_none() && session.edits.is_none() {
        return Ok(Answer::List(Vec::new()));
    }
    Ok(Answer::List(session.files.paths().iter().map(|path| Answer::Value(path.as_str().into())).collect()))
}
