//! Names the shared library by the version of its interface.

fn main() {
    let major = env!("CARGO_PKG_VERSION_MAJOR");
    let option = match std::env::var("CARGO_CFG_TARGET_VENDOR").as_deref() {
        Ok("apple") => format!("-install_name,@rpath/libruddle.{major}.dylib"),
        // Threads run its destructors as they end, so `dlclose` must not unmap it.
        _ => format!("-soname,libruddle.so.{major},-z,nodelete"),
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{option}");
    println!("cargo::rerun-if-changed=build.rs");
}
