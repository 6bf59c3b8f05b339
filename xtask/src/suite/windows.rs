//! The DLLs and padfeel.exe under Wine, with C clients and real ones.
//!
//! For a quicker turn, `WINDOWS_WIDTH=x86` or `x64` keeps to one width, and `WINDOWS_TESTS` holds arguments for
//! the test binary, such as part of a test's name. Either one leaves out the lints.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::paths;
use crate::windows::{self, X64, X86};

pub fn run(sh: &Shell) -> Result<()> {
    run_tests(sh, sh.var("WINDOWS_WIDTH").ok(), sh.var("WINDOWS_TESTS").ok())
}

/// Ten minutes of Halo's way with sound, in the 32-bit DLL.
pub fn soak(sh: &Shell) -> Result<()> {
    run_tests(sh, Some(X86.name.into()), Some("sound::soak --nocapture".into()))
}

fn run_tests(sh: &Shell, only_width: Option<String>, arguments: Option<String>) -> Result<()> {
    let work = paths::target().join("windows");
    let (stage, prefix) = (work.join("dev"), work.join("wine"));

    windows::prepare(sh)?;
    for width in [X86, X64] {
        if only_width.as_ref().is_none_or(|name| name == width.name) {
            windows::build_dlls(sh, width, "dev", &stage)?;
        }
    }
    let has_program = only_width.as_ref().is_none_or(|name| name == X64.name);
    if has_program {
        windows::build_program(sh, "dev", &stage)?;
    }
    if only_width.is_none() && arguments.is_none() {
        let target = X64.target();
        cmd!(sh, "cargo clippy --locked --package padfeel-dll --package padfeel --target {target}")
            .args(["--", "--deny", "warnings"])
            .run()?;
        // The DualSense's stream through WASAPI, and SDL's window classes.
        let test = ["test", "--locked", "--package", "padfeel-host", "--lib", "--target", &target];
        cmd!(sh, "cargo {test...} --no-run").run()?;
        cmd!(sh, "rigs/with-wine.sh {prefix} cargo {test...} -- --ignored")
            .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine")
            .run()?;
    }

    // The stand-in game also runs under the Linux launcher.
    cmd!(sh, "cargo build --locked --package padfeel").run()?;
    let test = ["test", "--locked", "--package", "padfeel-dll", "--test", "windows"];
    cmd!(sh, "cargo {test...} --no-run").run()?;
    let run_with_threads = |thread_count: u32, filters: &str| {
        cmd!(sh, "rigs/with-wine.sh {prefix} cargo {test...} -- --ignored")
            .arg(format!("--test-threads={thread_count}"))
            .args(filters.split_whitespace())
            .args(if has_program { &[][..] } else { &["--skip", "install::"] })
            .env("WINDOWS_STAGE", &stage)
            .run()
    };
    match arguments {
        Some(arguments) => run_with_threads(1, &arguments)?,
        // The tests in `sound` run in real time, and another game that starts beside one would stall it.
        None => run_with_threads(4, "--skip sound::").and(run_with_threads(1, "sound:: --skip soak"))?,
    }
    Ok(())
}
