//! Writes the JavaScript glue for wasm files: `flyby-bindgen OUT_DIR [NAME INPUT.wasm]…`.
//!
//! It builds in a fraction of the time of `wasm-bindgen-cli`, and the lock file keeps it in step with the crate.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, out_dir, inputs @ ..] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: flyby-bindgen OUT_DIR [NAME INPUT.wasm]…".into());
    };
    let generate = |[name, input]: &[String; 2]| {
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        // The names of functions are a tenth of the download, and only a profiler wants them.
        bindgen.remove_name_section(std::env::var_os("FLYBY_PROFILE").is_none());
        bindgen.input_path(input).out_name(name).web(true)?.typescript(true).generate(out_dir)
    };
    Ok(inputs.as_chunks().0.iter().try_for_each(generate)?)
}
