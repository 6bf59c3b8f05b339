//! Where the checkout, its build products and the download cache are.

use std::env;
use std::path::{Path, PathBuf};

/// The checkout. Read at run time, because a cached build may serve several checkouts.
pub fn root() -> PathBuf {
    let xtask = env::var_os("CARGO_MANIFEST_DIR").expect("run this as `cargo xtask`");
    Path::new(&xtask).parent().expect("xtask is inside the checkout").to_owned()
}

/// Cargo's build folder.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Toolchains, kernels and peers, kept between runs.
pub fn cache() -> PathBuf {
    let home_cache = || env::home_dir().expect("a home folder").join(".cache");
    env::var_os("XDG_CACHE_HOME").map_or_else(home_cache, PathBuf::from).join("padfeel")
}
