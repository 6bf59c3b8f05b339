//! The mixer's and the detector's own tests, built for the 32-bit games that the DLL mostly runs in.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::cargo::Artifacts;
use crate::paths;
use crate::windows::{self, X86};

pub fn run(sh: &Shell) -> Result<()> {
    windows::prepare(sh)?;
    let (target, prefix) = (X86.target(), paths::target().join("windows/wine"));
    let test = ["test", "--locked", "--package", "padfeel-haptics", "--tests", "--target", &target];
    let artifacts = Artifacts::build(cmd!(sh, "cargo {test...} --no-run"))?;

    // Rust's standard library imports a DLL that Wine 8.0 lacks. Windows looks for it beside each test.
    for executable in
        artifacts.0.iter().filter(|path| path.extension().is_some_and(|extension| extension == "exe"))
    {
        let shim = executable.with_file_name("bcryptprimitives.dll");
        cmd!(sh, "i686-w64-mingw32-gcc -shared -Wl,--kill-at rigs/bcryptprimitives.c -o {shim}").run()?;
    }
    let under_wine = cmd!(sh, "rigs/with-wine.sh {prefix} cargo {test...}");
    Ok(under_wine.env("CARGO_TARGET_I686_PC_WINDOWS_GNU_RUNNER", "wine").run()?)
}
