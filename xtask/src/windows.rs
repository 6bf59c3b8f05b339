//! Cross-builds padfeel for Windows.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::cargo::Artifacts;
use crate::toolchain;

/// 32 or 64 bits.
#[derive(Clone, Copy)]
pub struct Width {
    /// As in the folder `windows-x86`.
    pub name: &'static str,
    arch: &'static str,
}

pub const X86: Width = Width { name: "x86", arch: "i686" };
pub const X64: Width = Width { name: "x64", arch: "x86_64" };

impl Width {
    pub fn target(self) -> String {
        format!("{}-pc-windows-gnu", self.arch)
    }
}

/// Sets up the toolchain, and points the shell's cargo at it.
pub fn prepare(sh: &Shell) -> Result<()> {
    let targets = [X86, X64].map(Width::target);
    if let Some(sysroot) = toolchain::install_mingw_targets(sh, &targets)? {
        for target in targets {
            let variable = format!("CARGO_TARGET_{}_RUSTFLAGS", target.to_uppercase().replace('-', "_"));
            sh.set_var(variable, format!("--sysroot={}", sysroot.display()));
        }
    }
    Ok(())
}

/// Builds padfeel.dll and its two forwarders into `windows-x86` or `windows-x64` under `stage`.
pub fn build_dlls(sh: &Shell, width: Width, profile: &str, stage: &Path) -> Result<()> {
    let (target, arch) = (width.target(), width.arch);
    let folder = sh.create_dir(stage.join(format!("windows-{}", width.name)))?;
    let build = cmd!(sh, "cargo build --locked --package padfeel-dll --target {target} --profile {profile}");
    sh.copy_file(Artifacts::build(build)?.find_file("padfeel_dll.dll")?, folder.join("padfeel.dll"))?;

    let _forwarders = sh.push_dir("crates/padfeel-dll/forwarders");
    for name in ["dinput8", "dsound"] {
        cmd!(sh, "{arch}-w64-mingw32-gcc -shared -Os -s -Wall -Wextra -D__USE_MINGW_ANSI_STDIO=0")
            .args(["-Wl,--enable-stdcall-fixup,--no-insert-timestamp", "forward.c"])
            .args([format!("{name}.c"), format!("{name}.def")])
            .args(["-ldinput8", "-ldxguid", "-lntdll", "-o"])
            .arg(folder.join(format!("{name}.dll")))
            .quiet()
            .run()?;
    }
    Ok(())
}

/// Builds padfeel.exe into `stage`, where it finds the DLLs' folders beside it.
pub fn build_program(sh: &Shell, profile: &str, stage: &Path) -> Result<()> {
    let target = X64.target();
    let build = cmd!(sh, "cargo build --locked --package padfeel --target {target} --profile {profile}");
    Ok(sh.copy_file(Artifacts::build(build)?.find_file("padfeel.exe")?, stage.join("padfeel.exe"))?)
}
