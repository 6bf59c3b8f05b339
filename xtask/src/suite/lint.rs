//! Formatting, lints and licences, with warnings denied.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::paths;

const PYTHON_TOOLS: [&str; 3] = ["ruff==0.17.9", "mypy==2.5.0", "numpy==2.4.6"];
const CARGO_DENY_VERSION: &str = "0.22.3";

pub fn run(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check").run()?;
    cmd!(sh, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    let cargo_deny = install_cargo_deny(sh)?;
    cmd!(sh, "{cargo_deny} --locked check licenses sources").run()?;

    let (tools, mypy_cache) = (python_tools(sh)?, paths::cache().join("mypy"));
    cmd!(sh, "{tools}/ruff format --no-cache --check").run()?;
    cmd!(sh, "{tools}/ruff check --no-cache").run()?;
    Ok(cmd!(sh, "{tools}/mypy --cache-dir {mypy_cache} training").run()?)
}

fn install_cargo_deny(sh: &Shell) -> Result<PathBuf> {
    let prefix = paths::cache().join(format!("cargo-deny-{CARGO_DENY_VERSION}"));
    let program = prefix.join("bin/cargo-deny");
    if !program.exists() {
        cmd!(sh, "cargo install --debug --locked --root {prefix} cargo-deny@{CARGO_DENY_VERSION}").run()?;
    }
    Ok(program)
}

fn python_tools(sh: &Shell) -> Result<PathBuf> {
    let environment = paths::cache().join("python-lint");
    if !environment.join("bin/pip").exists() {
        cmd!(sh, "python3 -m venv {environment}").run()?;
    }
    cmd!(sh, "{environment}/bin/pip install --quiet {PYTHON_TOOLS...}").run()?;
    Ok(environment.join("bin"))
}
