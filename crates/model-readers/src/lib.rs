//! Readers of models. In the browser they are a module of their own, so they answer in bytes: those of a compiled model.

mod gltf;
mod neighbours;
mod obj;
mod patches;
mod ply;
mod stl;

use flyby_base::{Result, fail, limits};
use flyby_model::compiled;
use flyby_model::reading::Host;
use neighbours::Neighbours;

/// Reads a file of a kind: `obj`, `stl`, `ply`, `gltf`, `glb`, `vrm` or `bpt`.
pub fn read<'a>(kind: &str, bytes: &[u8], host: &'a mut Host<'a>) -> Result<Vec<u8>> {
    let neighbours = &mut Neighbours { host };
    let model = match kind {
        "obj" => obj::read(bytes, neighbours)?,
        "stl" => stl::read(bytes)?,
        "ply" => ply::read(bytes, neighbours)?,
        "gltf" | "glb" | "vrm" => gltf::read(bytes, neighbours)?,
        "bpt" => patches::read(bytes)?,
        _ => fail!("there is no reader for {kind}"),
    };
    model.check()?;
    model.skipped.iter().for_each(|what| neighbours.tell_skipped(what));
    compiled::encode(&model)
}

/// Reads a model for the page. A file that is refused throws its cause, as a string.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn read_model(kind: &str, bytes: &[u8], host: &js_sys::Function) -> std::result::Result<Vec<u8>, String> {
    let mut ask = |question: u8, about: &[u8]| {
        let answer = host.call2(host, &question.into(), &js_sys::Uint8Array::from(about)).ok()?;
        (!answer.is_undefined()).then(|| js_sys::Uint8Array::new(&answer).to_vec())
    };
    read(kind, bytes, &mut ask).map_err(|error| error.message().to_owned())
}

fn count_triangles(triangles: usize) -> Result<()> {
    if triangles > limits::MESH_TRIANGLES {
        fail!("it has more than {} triangles; simplify it", limits::MESH_TRIANGLES);
    }
    Ok(())
}

fn count_wires(wires: usize) -> Result<()> {
    if wires > limits::MESH_WIRES {
        fail!("it has more than {} lines and points; thin it out", limits::MESH_WIRES);
    }
    Ok(())
}
