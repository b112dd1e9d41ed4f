//! Writes the JavaScript glue for a WebAssembly module, as `wasm-bindgen --target web` does.

mod panics;

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else {
        return Err("usage: ruddle-wasm-bindgen MODULE.wasm OUTPUT_FOLDER".into());
    };
    let mut output = Bindgen::new()
        .input_path(module)
        .out_name("ruddle_wasm")
        .web(true)?
        .omit_default_module_path(true)
        .typescript(true)
        .generate_output()?;
    panics::strip(output.wasm_mut());
    Ok(output.emit(folder)?)
}
