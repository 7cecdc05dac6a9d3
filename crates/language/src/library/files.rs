//! What comes from other files.

use std::sync::Arc;

use flyby_animation::{Name, show_number};
use flyby_base::asset::{File, Files, is_wav, refuse_if_large, resolve};
use flyby_base::{Located, Result, fail, quoted};
use flyby_drawing::Drawing;
use flyby_film::{Film, FontFile, ImageFile, Recording, Stored, Thing, Word};
use flyby_formats::model::{self, Contents};
use flyby_formats::{image, wav};
use glam::{DAffine3, DVec3};

use crate::{Ability, Command, Home, Interpreter, Purpose, QueryAnswer};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        LoadCommand::declaration(),
        UseCommand::declaration(),
        InfoCommand::declaration(),
        FileTextCommand::declaration(),
        FileListCommand::declaration(),
    ]
}

command! {
    pub struct LoadCommand {
        takes { file: File }
    }
    run("load", load)
        .abilities(&[Ability::RunsLines])
        .help("Runs another script, .fly or .scm, as if it stood here. FILE is relative to the script that names it.")
        .example("load \"titles.fly\"")
}

fn load(interpreter: &mut Interpreter, args: LoadCommand) -> Result<()> {
    let file = interpreter.file(args.file)?;
    if flyby_formats::is_molecule(&file.path) {
        fail!(at args.file.span, "load runs scripts; bring a molecule in with: use {} as NAME", quoted(&file.path));
    }
    interpreter.run_file(&file).map_err(|error| error.via("loaded from", &args.call.span))
}

command! {
    struct UseCommand {
        takes { file: File }
        needs "as" { alias: NewName }
        option "height" { height: Number }
    }
    run("use", use_file)
        .sets(Home::Definition, |call| super::defines(Self::read(call).alias))
        .help(
            "Brings in an image, a model, an SVG, a molecule, a CSV table, a sound or a font. Molecules are PDB, PDBQT, mmCIF, \
             SDF, MOL, MOL2 or XYZ, and may be gzipped. Sounds are WAV, MP3, \
             Ogg, FLAC or M4A. Images are PNG, JPEG, WebP, GIF, HDR or EXR, and serve as textures and skies too. Fonts are TTF, OTF, WOFF \
             or WOFF2. Models are glTF, GLB, OBJ, PLY, STL, a ZIP of one of those, .bpt patches or compiled .flym. An SVG becomes a cel, with the \
             middle of its page at the origin; the page is this high, or else as many units as pixels. Its text can \
             use the fonts above it. A warning names whatever is left out.",
        )
        .example("use \"map.png\" as clouds\ncamera 0 0 4\ntexture clouds\nplanet")
}

/// The WAV file that an argument names, if its start tells all that a film needs.
fn plain_wav(files: &Files, name: Word) -> Result<Option<Recording>> {
    let path = resolve(&name.span.source.name, name.text)?;
    if !is_wav(&path) {
        return Ok(None);
    }
    let start = files.start(&path, wav::HEADER_BYTES)?;
    refuse_if_large(&path, start.size)?;
    Ok(wav::seconds(&start).map(|seconds| Recording { path: start.path, seconds }))
}

fn own_fonts(film: &Film) -> impl Iterator<Item = (&Name, &FontFile)> {
    film.things.iter().filter_map(|(name, thing)| if let Thing::Font(font) = thing { Some((name, font)) } else { None })
}

fn open(interpreter: &Interpreter, file: &File) -> Result<Contents> {
    // Only an SVG needs the fonts, and a script may bring in thousands of other files.
    let is_svg = file.path.to_lowercase().contains(".svg");
    let fonts = is_svg
        .then(|| own_fonts(&interpreter.film).map(|(name, font)| (name.to_string(), font.face.clone())).collect());
    model::open(file, &interpreter.environment.files, &fonts.unwrap_or(Vec::new()))
}

fn use_file(interpreter: &mut Interpreter, args: UseCommand) -> Result<()> {
    let place = &args.file.span;
    let sound = plain_wav(&interpreter.environment.files, args.file).at(place)?;
    if let Some(recording) = sound.filter(|_| !args.height.is_given()) {
        interpreter.film.unread.insert(recording.path.clone());
        interpreter.define(args.alias, Thing::Sound(Arc::new(recording)));
        return Ok(());
    }
    let file = interpreter.file(args.file)?;
    let stored = |bytes: &Arc<[u8]>| Stored { path: file.path.clone(), bytes: bytes.clone(), ..Stored::default() };
    let mut skipped = Vec::new();
    let thing = match open(interpreter, &file).at(place)? {
        Contents::Image { width, height, frames, skipped: profile } => {
            let pixels = image::decoded_pixels(width, height);
            let times = frames.iter().map(|frame| (frame.end_seconds, frame.id.clone())).collect();
            interpreter.film.assets.extend(frames.iter().map(|frame| (frame.id.clone(), stored(&frame.file))));
            interpreter.film.assets.insert(file.id().clone(), Stored { pixels, frames: times, ..stored(&file.bytes) });
            skipped.extend(profile);
            Thing::Image(ImageFile { id: file.id().clone(), path: file.path.clone(), width, height })
        }
        Contents::Radiance { id, packed, size: [width, height] } => {
            interpreter.film.assets.insert(id.clone(), Stored { pixels: (width * height) as usize, ..stored(&packed) });
            Thing::Image(ImageFile { id, path: file.path.clone(), width, height })
        }
        Contents::Font(face) => Thing::Font(FontFile { face, path: file.path.clone() }),
        Contents::Table(table) => Thing::Table(table),
        Contents::Model(model) => {
            interpreter.spend(model.assets.len())?;
            interpreter.film.assets.extend(model.assets.iter().map(|(id, bytes)| (id.clone(), stored(bytes))));
            skipped = model.skipped.clone();
            Thing::Model(model)
        }
        Contents::Sound { seconds } => Thing::Sound(Arc::new(Recording { path: file.path.clone(), seconds })),
        Contents::Molecule(molecule) => {
            skipped.extend(molecule.structure.file.iter().flat_map(|file| file.skipped.clone()));
            interpreter.keep_molecule(molecule)?
        }
        Contents::Art(art) => {
            interpreter.spend(art.cel.points() / 16)?;
            skipped = art.skipped.clone();
            let own_fonts = own_fonts(&interpreter.film).filter(|_| art.has_text);
            let fonts: Arc<[_]> = own_fonts.map(|(name, font)| (name.clone(), font.path.clone())).collect();
            for (id, bytes, pixels) in &art.assets {
                interpreter.film.assets.entry(id.clone()).or_insert(Stored {
                    pixels: *pixels,
                    fonts: fonts.clone(),
                    ..stored(bytes)
                });
            }
            let mut cel = art.cel.clone();
            if let Some(height) = interpreter.optional_fixed(args.height)? {
                cel.transform(&DAffine3::from_scale(DVec3::splat(height / art.page.y)));
            }
            Thing::Cel(Arc::new(Drawing::new(cel)?))
        }
    };
    if args.height.is_given() && !matches!(thing, Thing::Cel(_)) {
        fail!(at args.height.place(), "height is for SVG files; remove it, and use scale where this is drawn");
    }
    if !skipped.is_empty() {
        interpreter.warn(format!("{} is drawn without {}", quoted(&file.path), skipped.join("; ")), place);
    }
    interpreter.define(args.alias, thing);
    Ok(())
}

command! {
    struct InfoCommand {
        takes { file: File }
    }
    query("info", info)
        .help(
            "Prints the size of an image, the length of a sound, a font's family, an SVG's strokes and parts, a molecule's atoms, \
             chains, ligands and assemblies, or a model's triangles, area, bounds, clips, lights, cameras, nodes and morph targets.",
        )
        .example("info \"map.png\"")
}

/// The numbers and texts in a fact, in order.
fn flattened(fact: &serde_json::Value) -> Vec<QueryAnswer> {
    match fact {
        serde_json::Value::Array(items) => items.iter().flat_map(flattened).collect(),
        serde_json::Value::Object(counts) if counts.values().all(serde_json::Value::is_number) => counts
            .iter()
            .flat_map(|(name, count)| [QueryAnswer::text(name)].into_iter().chain(flattened(count)))
            .collect(),
        serde_json::Value::Object(fields) => fields.values().flat_map(flattened).collect(),
        serde_json::Value::String(text) => vec![QueryAnswer::text(text)],
        _ => Vec::from_iter(
            fact.as_f64().and_then(|number| show_number(number, 9).parse::<f64>().ok()).map(QueryAnswer::number),
        ),
    }
}

fn info(interpreter: &mut Interpreter, args: InfoCommand) -> Result<QueryAnswer> {
    let file = interpreter.file(args.file)?;
    let facts = open(interpreter, &file).at(&args.file.span)?.facts();
    let row = |(name, fact): (&String, _)| {
        QueryAnswer::List([QueryAnswer::Name(name.as_str().into())].into_iter().chain(flattened(fact)).collect())
    };
    Ok(QueryAnswer::List(facts.iter().map(row).collect()))
}

command! {
    struct FileTextCommand {
        takes { file: File }
    }
    query("file-text", file_text)
        .help("Prints a text file of the project. FILE is relative to the project's folder.")
        .example("file-text \"titles.fly\"")
}

fn file_text(interpreter: &mut Interpreter, args: FileTextCommand) -> Result<QueryAnswer> {
    let source = interpreter.environment.files.get(&resolve("", args.file.text)?)?.source()?;
    interpreter.spend(source.text.len() / 256)?;
    Ok(QueryAnswer::text(&source.text))
}

command! {
    struct FileListCommand {}
    query("file-list", file_list)
        .help(
            "Prints the paths of the project's files, for the console or a tool. In a script it gives none, so that \
             other files cannot change a frame.",
        )
        .example("file-list")
}

fn file_list(interpreter: &mut Interpreter, _: FileListCommand) -> Result<QueryAnswer> {
    // A frame must not hang on what else lies in the folder.
    let paths = if interpreter.purpose == Purpose::Script { Vec::new() } else { interpreter.environment.files.paths() };
    Ok(QueryAnswer::List(paths.iter().map(|path| QueryAnswer::text(path)).collect()))
}
