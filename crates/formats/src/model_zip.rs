//! A model that comes in a ZIP with its images, as it is downloaded.

use std::collections::BTreeMap;

use flyby_base::asset::{ENTRY, resolve};
use flyby_base::{Error, Result, fail, quoted};
use flyby_model::Model;

use super::bundle;
use super::model::read_model;

/// The kinds of model, the one that holds most first.
const ENDINGS: [&str; 5] = ["glb", "gltf", "obj", "ply", "stl"];
const UNREAD: [&str; 6] = ["fbx", "blend", "dae", "3ds", "usdz", "max"];

type Contents = BTreeMap<String, Vec<u8>>;

fn ending(path: &str) -> String {
    path.rsplit('.').next().unwrap_or_default().to_lowercase()
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn expand(bytes: &[u8]) -> Result<Contents> {
    bundle::expand(bytes, &|_| Error::new("it is damaged or cut short; download it again"))
}

/// The paths of the models of the best kind that there is, largest first.
fn models(files: &Contents) -> Vec<&String> {
    let of_kind = |kind: &str| files.keys().filter(|path| ending(path) == kind).collect::<Vec<_>>();
    let mut paths = ENDINGS.into_iter().map(of_kind).find(|paths| !paths.is_empty()).unwrap_or_default();
    flyby_base::Ordered::order_by_key(&mut paths[..], |path| std::cmp::Reverse(files[*path].len()));
    paths
}

pub(crate) fn read(bytes: &[u8]) -> Result<Model> {
    let mut files = expand(bytes)?;
    if files.keys().any(|path| file_name(path) == ENTRY) {
        fail!("it is a whole film; open it by itself");
    }
    // Some sites put the author's own ZIP inside theirs, beside the images.
    let inner = files.iter().find(|(path, _)| ending(path) == "zip").filter(|_| models(&files).is_empty());
    if let Some(inner) = inner.map(|(_, bytes)| expand(bytes)).transpose()? {
        files.extend(inner);
    }
    let paths = models(&files);
    let Some(&path) = paths.first() else {
        match files.keys().find(|path| UNREAD.contains(&&*ending(path))) {
            Some(other) => fail!("it holds {}, a kind that Flyby does not read; download it as glTF", quoted(other)),
            None => fail!("it holds no glTF, GLB, OBJ, PLY or STL model; unpack it, and use the file that you want"),
        }
    };
    let mut neighbour = |wanted: &str| {
        let exact = resolve(path, wanted).ok().and_then(|own| files.get(&own));
        let is_named_so = |(own, _): &(&String, _)| file_name(own).eq_ignore_ascii_case(file_name(wanted));
        exact.or_else(|| files.iter().find(is_named_so).map(|(_, bytes)| bytes)).cloned()
    };
    let mut model = read_model(&ending(path), &files[path], &mut neighbour)
        .map_err(|error| error.reworded(|cause| format!("in its {}, {cause}", quoted(path))))?;
    if let Some(other) = paths.get(1) {
        model.skip(format!("its other models, such as {}; unpack it to use those", quoted(other)));
    }
    Ok(model)
}
