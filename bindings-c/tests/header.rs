//! The committed header is the one that the source gives.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let version = env!("CARGO_PKG_VERSION");
    let comment = "/* The version of this header. `ruddle_version` gives the library's. */";
    config.after_includes = Some(format!("\n{comment}\n#define RUDDLE_VERSION \"{version}\""));
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);

    let header = folder.join("include/ruddle.h");
    if env::var_os("RUDDLE_WRITE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read(header).unwrap() == generated, "ruddle.h is stale: run `make header`");
}
