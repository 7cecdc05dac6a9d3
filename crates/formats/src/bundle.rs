//! `.flyby` files: a project's folder, zipped.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use flyby_base::asset::{ENTRY, FORMAT, MANIFEST, resolve};
use flyby_base::{Error, Result, fail, limits, quoted};
use serde::Deserialize;
use zip::ZipArchive;

/// Text seldom shrinks to a twentieth, so this much more, past a size that does no harm, is a bomb.
const MOST_EXPANSION: u64 = 200;
const HARMLESS_BYTES: u64 = 32 << 20;

fn damaged(cause: impl ToString) -> Error {
    Error::new(format!("it is damaged, or not a .flyby file ({}); save it again", cause.to_string()))
}

/// What zipping a folder by hand adds on a Mac.
fn is_litter(name: &str) -> bool {
    name.starts_with("__MACOSX/") || name.rsplit('/').next() == Some(".DS_Store")
}

/// The files of a ZIP by path. Sizes are checked before anything is expanded.
pub(crate) fn expand(bytes: &[u8], damaged: &dyn Fn(&dyn ToString) -> Error) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    if archive.len() > limits::BUNDLE_FILES {
        fail!("it holds more than {} files; remove some", limits::BUNDLE_FILES);
    }
    let mut wanted = Vec::new();
    let mut total = 0u64;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| damaged(&error))?;
        let name = entry.name().map_err(|error| damaged(&error))?.to_string();
        if name.split(['/', '\\']).any(|part| part == "..") || resolve("", &name).is_err() || entry.is_symlink() {
            fail!("it holds {}, which leads outside the film's folder; it is not safe to open", quoted(&name));
        }
        total = total.saturating_add(entry.size());
        let too_dense = total > HARMLESS_BYTES.max(bytes.len() as u64 * MOST_EXPANSION);
        if entry.size() > limits::FILE_BYTES || total > limits::BUNDLE_BYTES || too_dense {
            fail!("it would expand to {} MB or more, which is past the limits; it is not safe to open", total >> 20);
        }
        if !entry.is_dir() && !is_litter(&name) {
            wanted.push((index, resolve("", &name)?, entry.size()));
        }
    }

    let mut files = BTreeMap::new();
    for (index, path, size) in wanted {
        let mut contents = Vec::new();
        let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        entry.take(size + 1).read_to_end(&mut contents).map_err(|error| damaged(&error))?;
        if contents.len() as u64 != size {
            return Err(damaged(&format!("{} is not the size that it claims", quoted(&path))));
        }
        files.insert(path, contents);
    }
    Ok(files)
}

/// The files of a film by path.
pub fn unpack(bytes: &[u8]) -> Result<BTreeMap<String, Vec<u8>>> {
    let files = expand(bytes, &|cause| damaged(cause.to_string()))?;
    // A folder zipped by hand has its own name at the start of every path.
    let roots =
        files.keys().filter_map(|path| path.strip_suffix(ENTRY)).filter(|root| root.is_empty() || root.ends_with('/'));
    let root = roots.min_by_key(|root| root.len()).unwrap_or_default().to_owned();
    let within = |(path, contents): (String, _)| (path.strip_prefix(&root).unwrap_or(&path).to_owned(), contents);
    let mut files: BTreeMap<_, _> = files.into_iter().map(within).collect();
    files.remove(MANIFEST).map_or(Ok(()), |manifest| check_format(&manifest))?;
    if !files.contains_key(ENTRY) {
        fail!("it has no {ENTRY}; give the film's first script that name");
    }
    Ok(files)
}

fn check_format(manifest: &[u8]) -> Result<()> {
    #[derive(Deserialize)]
    struct Manifest {
        format: u64,
    }
    let Manifest { format } = serde_json::from_str(&String::from_utf8_lossy(manifest))
        .map_err(|error| damaged(format!("{MANIFEST}: {error}")))?;
    if format > FORMAT {
        fail!(
            "it is in format {format}, from a newer Flyby, and this one reads format {FORMAT}; update Flyby to open it"
        );
    }
    Ok(())
}
