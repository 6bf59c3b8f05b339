//! The C examples, built as a port's author would build them from the SDK, and run under valgrind.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{paths, sdk};

const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];

pub fn run(sh: &Shell) -> Result<()> {
    let work = paths::target().join("capi");
    let stage = work.join("sdk");
    sh.remove_path(&work)?;
    sdk::stage(sh, "dev", &stage)?;
    build_and_run_examples(sh, &stage, &work)
}

/// Uses the SDK in `stage`, and builds in `work`.
pub fn build_and_run_examples(sh: &Shell, stage: &Path, work: &Path) -> Result<()> {
    let lib = stage.join("lib");
    sh.change_dir(work);
    sh.set_var("PKG_CONFIG_PATH", lib.join("pkgconfig"));
    // No settings of the developer's apply, and their pad stays still.
    sh.set_var("XDG_CONFIG_HOME", work);
    let shared = cmd!(sh, "pkg-config --cflags --libs padfeel").read()?;
    let fixed = cmd!(sh, "pkg-config --cflags --libs --static padfeel")
        .read()?
        .replace("-lpadfeel", "-l:libpadfeel.a");

    cmd!(sh, "c++ {WARNINGS...} -fsyntax-only -x c++ {stage}/include/padfeel.h").run()?;
    let exports =
        cmd!(sh, "nm --extern-only --defined-only --format=just-symbols {lib}/libpadfeel.a").read()?;
    let strays: Vec<_> = exports.lines().filter(|name| !name.starts_with("padfeel_")).collect();
    ensure!(strays.is_empty(), "the static library exports {strays:?}");

    for name in ["haptics", "voices", "guest", "headset"] {
        let source = stage.join(format!("share/doc/padfeel/examples/{name}.c"));
        for (linking, flags) in [("shared", &shared), ("static", &fixed)] {
            let flags = words(flags);
            cmd!(sh, "cc -std=c99 -g {WARNINGS...} {source} {flags...} -lm -o {name}-{linking}")
                .quiet()
                .run()?;
        }
        let _still = (name == "haptics").then(|| sh.push_env("PADFEEL_STRENGTH", "0"));
        cmd!(sh, "timeout 60 ./{name}-static").run()?;
        cmd!(sh, "timeout 300 valgrind --quiet --fair-sched=yes --error-exitcode=99 --leak-check=full")
            .args(["--show-leak-kinds=definite,indirect", "--errors-for-leak-kinds=definite,indirect"])
            .arg(format!("./{name}-shared"))
            .env("LD_LIBRARY_PATH", &lib)
            .run()?;
    }
    Ok(())
}

/// Splits pkg-config's output, in which a space within a path has a backslash before it.
fn words(flags: &str) -> Vec<String> {
    flags.replace("\\ ", "\0").split_whitespace().map(|word| word.replace('\0', " ")).collect()
}
