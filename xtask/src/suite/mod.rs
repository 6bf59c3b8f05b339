//! The test suites, one module for each kind of rig.

mod apple;
mod capi;
mod fresh;
pub mod game;
mod i686;
mod lint;
mod packages;
mod vm;
pub mod windows;

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use xshell::{Shell, cmd};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Suite {
    /// rustfmt, clippy, ruff and mypy.
    Lint,
    /// Every test that needs no rig.
    Unit,
    /// A type check of the libraries for macOS and visionOS.
    Apple,
    /// `padfeel run` with real sound servers, an X server and OpenArena.
    Game,
    /// `padfeel run` under a real kernel, with virtual pads.
    Vm,
    /// The C examples against the packaged SDK, under valgrind.
    Capi,
    /// The DLLs inside Windows programs, under Wine.
    Windows,
    /// The vector code and the detection tests in 32 bits, under Wine.
    I686,
    /// The release packages, installed and run. Its optimised builds take long, so it runs only when named.
    Packages,
    /// The README's commands in a new, minimal Debian. It needs root and builds everything, so it runs only when named.
    Fresh,
}

impl Suite {
    fn run(self, sh: &Shell) -> Result<()> {
        match self {
            Self::Apple => apple::run(sh),
            Self::Capi => capi::run(sh),
            Self::Lint => lint::run(sh),
            Self::Unit => Ok(cmd!(sh, "cargo test --locked --workspace --no-fail-fast").run()?),
            Self::Game => game::run(sh),
            Self::Vm => vm::run(sh),
            Self::Windows => windows::run(sh),
            Self::I686 => i686::run(sh),
            Self::Packages => packages::run(sh),
            Self::Fresh => fresh::run(sh),
        }
    }
}

/// Runs every suite even after one fails, so that one run shows all that is wrong.
pub fn run(sh: &Shell, suites: &[Suite]) -> Result<()> {
    let usual: Vec<_> = Suite::value_variants()
        .iter()
        .copied()
        .filter(|suite| !matches!(suite, Suite::Packages | Suite::Fresh))
        .collect();
    let suites = if suites.is_empty() { &usual } else { suites };
    let mut failed = Vec::new();
    for &suite in suites {
        let start = Instant::now();
        let outcome = suite.run(&sh.clone());
        let seconds = start.elapsed().as_secs();
        match outcome {
            Ok(()) => eprintln!("suite {suite:?}: passed in {seconds} s"),
            Err(error) => {
                eprintln!("suite {suite:?}: FAILED after {seconds} s: {error:#}");
                failed.push(suite);
            }
        }
    }
    ensure!(failed.is_empty(), "failed suites: {failed:?}");
    Ok(())
}
