//! Type-checks and lints the libraries for macOS and visionOS. Nothing is linked or run.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{paths, toolchain};

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "aarch64-apple-visionos"];

pub fn run(sh: &Shell) -> Result<()> {
    let targets = TARGETS.into_iter().flat_map(|target| ["--target", target]);
    let mut clippy =
        cmd!(sh, "cargo clippy --locked --package padfeel-host --package padfeel-capi {targets...}");
    let sysroot = toolchain::get_sysroot(sh)?;
    if !TARGETS.iter().all(|target| sysroot.join("lib/rustlib").join(target).is_dir()) {
        toolchain::install_library_source(sh)?;
        // Checking the standard library from source needs no Apple SDK. Its own folder keeps the unstable flag
        // from making cargo rebuild everything else.
        clippy = clippy
            .args(["-Zbuild-std=std", "--target-dir"])
            .arg(paths::target().join("apple"))
            .env("RUSTC_BOOTSTRAP", "1");
    }
    Ok(clippy.args(["--", "--deny", "warnings"]).run()?)
}
