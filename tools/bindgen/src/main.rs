//! Writes wasm modules with their JavaScript glue: `flyby-bindgen OUT_DIR [--split NAME] [NAME INPUT.wasm]…`.
//!
//! It builds in a fraction of the time of `wasm-bindgen-cli`, and the lock file keeps it in step with the crate.

mod roots;
mod split;

use std::error::Error;
use std::fs;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (out_dir, to_split, inputs) = match &arguments[..] {
        [out_dir, option, name, inputs @ ..] if option == "--split" => (out_dir, Some(name), inputs),
        [out_dir, inputs @ ..] => (out_dir, None, inputs),
        [] => return Err("usage: flyby-bindgen OUT_DIR [--split NAME] [NAME INPUT.wasm]…".into()),
    };
    // The names of functions are a tenth of the download, and only a profiler wants them.
    let keeps_names = std::env::var_os("FLYBY_PROFILE").is_some();
    for [name, input] in inputs.as_chunks().0 {
        let is_split = to_split == Some(name);
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen.remove_name_section(!keeps_names && !is_split);
        let mut output = bindgen.input_path(input).out_name(name).web(true)?.typescript(true).generate_output()?;
        roots::use_instructions(output.wasm_mut());
        output.emit(out_dir)?;
        if is_split {
            let core_path = format!("{out_dir}/{name}_bg.wasm");
            let [core, rest] = split::split(&fs::read(&core_path)?, keeps_names)?;
            fs::write(core_path, core)?;
            fs::write(format!("{out_dir}/{name}_rest.wasm"), rest)?;
        }
    }
    Ok(())
}
