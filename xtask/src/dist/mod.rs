//! The packages that users download, built into `target/dist`.

mod debian;
mod notices;

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::cargo::Artifacts;
use crate::windows::{self, X64, X86};
use crate::{paths, sdk};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn folder() -> PathBuf {
    paths::target().join("dist")
}

/// The name of a package for this machine, without its ending.
pub fn linux_name(product: &str) -> String {
    format!("{product}-{VERSION}-linux-{}", std::env::consts::ARCH)
}

pub fn run(sh: &Shell) -> Result<()> {
    cmd!(sh, "scripts/setup dist").run()?;
    let dist = folder();
    sh.remove_path(&dist)?;
    let stage = sh.create_temp_dir()?;
    let docs = stage_docs(sh, &stage.path().join("docs"))?;

    windows::prepare(sh)?;
    for width in [X86, X64] {
        windows::build_dlls(sh, width, "release", &dist)?;
    }
    let dlls = &[X86, X64].map(|width| dist.join(format!("windows-{}", width.name)));

    let name = format!("padfeel-{VERSION}-windows");
    let zip = sh.create_dir(stage.path().join(&name))?;
    windows::build_program(sh, "release", &zip)?;
    cmd!(sh, "cp -R {dlls...} {docs}/. {zip}").run()?;
    {
        let _in_stage = sh.push_dir(stage.path());
        cmd!(sh, "zip --quiet --recurse-paths {dist}/{name}.zip {name}").run()?;
    }

    let prefix = stage.path().join(linux_name("padfeel"));
    stage_program(sh, &prefix)?;
    let (lib, doc) = (sh.create_dir(prefix.join("lib/padfeel"))?, sh.create_dir(prefix.join("share/doc"))?);
    cmd!(sh, "cp -R {dlls...} {lib}").run()?;
    cmd!(sh, "cp -R {docs} {doc}/padfeel").run()?;
    tarball(sh, &prefix)?;
    debian::build(sh, &prefix, &dist)?;

    let prefix = stage.path().join(linux_name("padfeel-sdk"));
    sdk::stage(sh, "release", &prefix)?;
    let doc = sh.create_dir(prefix.join("share/doc"))?;
    cmd!(sh, "cp -R {docs} {doc}/padfeel-sdk").run()?;
    tarball(sh, &prefix)?;

    Ok(cmd!(sh, "ls -l {dist}").run()?)
}

/// The manual and the licences, which every package carries.
fn stage_docs(sh: &Shell, folder: &Path) -> Result<PathBuf> {
    let folder = sh.create_dir(folder)?;
    cmd!(sh, "cp -R README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs {folder}").run()?;
    sh.write_file(folder.join("THIRD-PARTY.txt"), notices::collect(sh)?)?;
    Ok(folder)
}

/// Lays the Linux program out as under `/usr`.
fn stage_program(sh: &Shell, prefix: &Path) -> Result<()> {
    let build = cmd!(sh, "cargo build --locked --release --package padfeel");
    let program = Artifacts::build(build)?.find_file("padfeel")?;
    cmd!(sh, "install -D --strip {program} {prefix}/bin/padfeel").run()?;
    cmd!(sh, "install -D --mode 644 -t {prefix}/lib/udev/rules.d packaging/70-padfeel.rules").run()?;
    cmd!(sh, "{program} man {prefix}/share/man/man1").run()?;
    for (shell, file) in [
        ("bash", "bash-completion/completions/padfeel"),
        ("fish", "fish/vendor_completions.d/padfeel.fish"),
        ("zsh", "zsh/vendor-completions/_padfeel"),
    ] {
        sh.write_file(prefix.join("share").join(file), cmd!(sh, "{program} completions {shell}").read()?)?;
    }
    Ok(())
}

fn tarball(sh: &Shell, contents: &Path) -> Result<()> {
    let (dist, name) = (folder(), contents.file_name().unwrap_or_default());
    Ok(cmd!(sh, "tar --owner 0 --group 0 --sort name -czf {dist}/{name}.tar.gz -C {contents}/.. {name}")
        .run()?)
}
