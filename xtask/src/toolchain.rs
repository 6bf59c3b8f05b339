//! Provides the standard library for targets that rustup has not installed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::cargo::Artifacts;
use crate::paths;

/// The start-up objects of a MinGW target. The last one is built last, so it marks a complete sysroot.
const STARTUP_OBJECTS: [&str; 2] = ["rsbegin", "rsend"];

/// The installed toolchain's sysroot.
pub fn get_sysroot(sh: &Shell) -> Result<PathBuf> {
    Ok(cmd!(sh, "rustc --print sysroot").read()?.into())
}

/// Installs the standard library's source if it is missing, and returns its directory.
pub fn install_library_source(sh: &Shell) -> Result<PathBuf> {
    let directory = get_sysroot(sh)?.join("lib/rustlib/src/rust/library");
    if !directory.is_dir() {
        cmd!(sh, "rustup component add rust-src").run()?;
    }
    Ok(directory)
}

/// Makes the MinGW `targets` usable. Returns `None` if rustup has or can fetch them, and otherwise a sysroot built
/// from source, for rustc's `--sysroot`.
pub fn install_mingw_targets(sh: &Shell, targets: &[String]) -> Result<Option<PathBuf>> {
    let has_targets = |sysroot: &Path| {
        targets.iter().all(|target| get_library_directory(sysroot, target).join("rsend.o").exists())
    };
    if has_targets(&get_sysroot(sh)?) {
        return Ok(None);
    }
    let version = cmd!(sh, "rustc --version").read()?;
    let version = version.split(' ').nth(1).context("`rustc --version` printed no version")?;
    let sysroot = paths::cache().join(format!("windows/sysroot-{version}"));
    if !has_targets(&sysroot) {
        // Behind a firewall rustup waits for minutes.
        if cmd!(sh, "timeout 45 rustup target add {targets...}").run().is_ok() {
            return Ok(None);
        }
        build_sysroot(sh, &sysroot, targets)?;
    }
    Ok(Some(sysroot))
}

fn get_library_directory(sysroot: &Path, target: &str) -> PathBuf {
    sysroot.join("lib/rustlib").join(target).join("lib")
}

fn build_sysroot(sh: &Shell, sysroot: &Path, targets: &[String]) -> Result<()> {
    let (source, temporary) = (install_library_source(sh)?, sh.create_temp_dir()?);
    let (library, build_directory) = (temporary.path().join("library"), temporary.path().join("build"));
    cmd!(sh, "cp -R {source} {library}").run()?;
    // Static only: the DLL form of `std` cannot link before the start-up objects are in a sysroot.
    cmd!(sh, "sed -i 's/^crate-type = .*/crate-type = [\"rlib\"]/' {library}/std/Cargo.toml").run()?;
    let _unstable = sh.push_env("RUSTC_BOOTSTRAP", "1");
    for target in targets {
        let build = cmd!(sh, "cargo build --release --locked --manifest-path {library}/sysroot/Cargo.toml")
            .args(["--features", "panic-unwind backtrace", "--target", target, "--target-dir"])
            .arg(&build_directory)
            .env("RUSTFLAGS", "-Zforce-unstable-if-unmarked -Cembed-bitcode=yes --cap-lints=allow")
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "3")
            .env("__CARGO_DEFAULT_LIB_METADATA", "private-sysroot");
        let output_directory = sh.create_dir(get_library_directory(sysroot, target))?;
        for path in Artifacts::build(build)?.0 {
            if path.extension().is_some_and(|extension| extension == "rlib" || extension == "rmeta") {
                sh.copy_file(path, &output_directory)?;
            }
        }
        for object in STARTUP_OBJECTS {
            cmd!(sh, "rustc --target {target} --emit=obj -o {output_directory}/{object}.o")
                .arg(library.join(format!("rtstartup/{object}.rs")))
                .run()?;
        }
    }
    Ok(())
}
