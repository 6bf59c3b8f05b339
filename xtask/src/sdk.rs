//! Lays out the C SDK.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::cargo::Artifacts;

/// Builds the header, both libraries, the pkg-config file and the examples into `stage`, as under `/usr`.
pub fn stage(sh: &Shell, profile: &str, stage: &Path) -> Result<()> {
    // In partly optimised code, valgrind takes a speculated comparison for a use of uninitialised memory.
    let build = cmd!(sh, "cargo build --locked --package padfeel-capi --profile {profile}")
        .args(["--config", "profile.dev.package.padfeel-host.opt-level=0"]);
    let artifacts = Artifacts::build(build)?;
    let lib = sh.create_dir(stage.join("lib"))?;

    sh.copy_file("crates/padfeel-capi/include/padfeel.h", sh.create_dir(stage.join("include"))?)?;
    let package = sh.read_file("crates/padfeel-capi/padfeel.pc.in")?;
    sh.write_file(lib.join("pkgconfig/padfeel.pc"), package.replace("@VERSION@", env!("CARGO_PKG_VERSION")))?;
    for example in sh.read_dir("examples/c")? {
        sh.copy_file(example, sh.create_dir(stage.join("share/doc/padfeel/examples"))?)?;
    }

    let soname = concat!("libpadfeel.so.", env!("CARGO_PKG_VERSION_MAJOR"));
    sh.copy_file(artifacts.find_file("libpadfeel_capi.so")?, lib.join(soname))?;
    let _lib = sh.push_dir(lib);
    cmd!(sh, "ln -sf {soname} libpadfeel.so").quiet().run()?;
    seal_archive(sh, &artifacts.find_file("libpadfeel_capi.a")?, soname)
}

/// Makes `libpadfeel.a` with the same exports as the shared library. Rust's own archive would also export the SDL
/// inside it, which clashes with a port's.
fn seal_archive(sh: &Shell, archive: &Path, shared: &str) -> Result<()> {
    let exports = cmd!(sh, "nm --dynamic --defined-only --format=just-symbols {shared}").read()?;
    let roots = exports.lines().flat_map(|export| ["--undefined", export]);
    cmd!(sh, "ld --relocatable --gc-sections --force-group-allocation --strip-debug {roots...} {archive} -o padfeel.o")
        .quiet()
        .run()?;
    cmd!(sh, "objcopy --wildcard --keep-global-symbol=padfeel_* --remove-section=.llvm* padfeel.o")
        .quiet()
        .run()?;
    sh.remove_path("libpadfeel.a")?;
    cmd!(sh, "ar rcsD libpadfeel.a padfeel.o").quiet().run()?;
    Ok(sh.remove_path("padfeel.o")?)
}
