//! The packages, installed outside the checkout and doing their main job.

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::capi;
use crate::{dist, paths};

pub fn run(sh: &Shell) -> Result<()> {
    dist::run(sh)?;
    let (dist, root, target) = (dist::folder(), paths::root(), paths::target());
    let temporary = sh.create_temp_dir()?;
    let outside = sh.create_dir(temporary.path().join("où j'installe"))?;

    let (name, sdk) = (dist::linux_name("padfeel"), dist::linux_name("padfeel-sdk"));
    cmd!(sh, "tar -xzf {dist}/{name}.tar.gz -C {outside}").run()?;
    plays_and_installs(sh, &outside.join(name))?;

    let deb = sh.read_dir(&dist)?.into_iter().filter(|path| path.extension().is_some_and(|end| end == "deb"));
    cmd!(sh, "dpkg-deb --extract {deb...} {outside}/deb").run()?;
    plays_and_installs(sh, &outside.join("deb/usr"))?;

    let name = format!("padfeel-{}-windows", dist::VERSION);
    // A release DLL has no export by which to provoke a panic, and the zip has no Linux launcher.
    cmd!(sh, "unzip -q {dist}/{name}.zip -d {outside}").run()?;
    cmd!(
        sh,
        "rigs/with-wine.sh {target}/windows/wine cargo test --locked --package padfeel-dll --test windows"
    )
    .args(["--", "--ignored", "--test-threads=4", "--skip=soak", "--skip=panic"])
    .args(["--skip=under_the_launcher", "--skip=probe_command"])
    .env("WINDOWS_STAGE", outside.join(name))
    .run()?;

    // pkg-config gives nothing for a path with an apostrophe.
    let outside = sh.create_dir(temporary.path().join("my ports"))?;
    cmd!(sh, "tar -xzf {dist}/{sdk}.tar.gz -C {outside}").run()?;
    capi::build_and_run_examples(&sh.clone(), &outside.join(sdk), &outside)?;

    cmd!(
        sh,
        "cargo install --locked --git file://{root} --root {outside}/cargo --target-dir {target} padfeel"
    )
    .run()?;
    plays(sh, &outside.join("cargo"))?;

    let libraries = ["padfeel-haptics", "padfeel-core", "padfeel-host", "padfeel-capi"];
    // Cargo caches the packed crates by this folder and their version, so a folder used before would check old code.
    let unused = temporary.path().join(format!("packed-{}", SystemTime::UNIX_EPOCH.elapsed()?.as_secs()));
    Ok(cmd!(sh, "cargo package --locked --target-dir {unused}")
        .args(libraries.iter().flat_map(|name| ["--package", name]))
        .run()?)
}

/// The program under `prefix` drives OpenArena from a pad, and its shots are felt.
fn plays(sh: &Shell, prefix: &Path) -> Result<()> {
    let test = cmd!(sh, "cargo test --locked --test game -- --ignored openarena");
    Ok(test.env("INSTALLED_PROGRAM", prefix.join("bin/padfeel")).run()?)
}

/// It also finds its DLLs, to put beside a game.
fn plays_and_installs(sh: &Shell, prefix: &Path) -> Result<()> {
    let game = sh.create_temp_dir()?;
    let game = game.path();
    sh.write_file(game.join("game.c"), "int main(void) { return 0; }")?;
    cmd!(sh, "i686-w64-mingw32-gcc {game}/game.c -o {game}/game.exe").run()?;
    cmd!(sh, "{prefix}/bin/padfeel install {game}/game.exe").run()?;
    ensure!(game.join("dinput8.dll").exists(), "no DLL was installed");
    plays(sh, prefix)
}
