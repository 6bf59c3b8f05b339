//! Runs the workspace's benchmarks. Each prints its own rows of one Markdown table.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{paths, windows};

/// The one benchmark that needs a cross build and Wine.
const WINDOWS: &str = "windows";

pub fn run(sh: &Shell, names: &[String]) -> Result<()> {
    cmd!(sh, "scripts/setup bench").run()?;
    let all = ["*".to_owned(), WINDOWS.to_owned()];
    let names = if names.is_empty() { &all } else { names };
    if names.iter().any(|name| name == "*" || name == "mixer") && sh.var_os("OPENAL_LIBRARY").is_none() {
        sh.set_var("OPENAL_LIBRARY", openal(sh)?);
    }
    if names.iter().any(|name| name != WINDOWS) {
        let targets = names.iter().filter(|name| *name != WINDOWS).flat_map(|name| ["--bench", name]);
        cmd!(sh, "cargo bench --quiet --workspace --exclude padfeel-dll --no-fail-fast {targets...}")
            .run()?;
    }
    if names.iter().any(|name| name == WINDOWS) {
        run_under_wine(sh)?;
    }
    Ok(())
}

/// Debian's OpenAL Soft is years older than the peer to beat.
fn openal(sh: &Shell) -> Result<PathBuf> {
    let prefix = paths::cache().join("openal");
    let library = prefix.join("lib/libopenal.so.1");
    if !library.exists() {
        cmd!(sh, "micromamba create -y -q -p {prefix} -c conda-forge openal-soft=1.25")
            .run()
            .context("cannot fetch OpenAL Soft 1.25: install micromamba, or set OPENAL_LIBRARY")?;
    }
    Ok(library)
}

/// `WINDOWS_WIDTH=x86` or `x64` keeps to one width.
fn run_under_wine(sh: &Shell) -> Result<()> {
    let work = paths::target().join("windows");
    let (stage, prefix) = (work.join("release"), work.join("wine"));
    windows::prepare(sh)?;
    for width in [windows::X86, windows::X64] {
        if sh.var("WINDOWS_WIDTH").ok().is_none_or(|name| name == width.name) {
            windows::build_dlls(sh, width, "release", &stage)?;
        }
    }
    // The timed code is in the DLLs and the C clients, so the runner itself is not optimised.
    let bench = ["bench", "--quiet", "--profile", "dev", "--package", "padfeel-dll", "--bench", WINDOWS];
    cmd!(sh, "cargo {bench...} --no-run").run()?;
    Ok(cmd!(sh, "rigs/with-wine.sh {prefix} cargo {bench...}").env("WINDOWS_STAGE", stage).run()?)
}
