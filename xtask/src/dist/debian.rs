//! The .deb.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::VERSION;

/// Applies the udev rule to devices that are already there, so that no replugging is needed.
const AFTER_INSTALL: &str = "#!/bin/sh
udevadm control --reload >/dev/null 2>&1 &&
    udevadm trigger --subsystem-match=misc --subsystem-match=hidraw >/dev/null 2>&1
exit 0
";

/// Packs `prefix` as `/usr` into a package in `dist`.
pub fn build(sh: &Shell, prefix: &Path, dist: &Path) -> Result<()> {
    let work = sh.create_temp_dir()?;
    let _in_work = sh.push_dir(work.path());
    sh.create_dir("package/DEBIAN")?;
    cmd!(sh, "cp -R {prefix} package/usr").run()?;
    cmd!(sh, "gzip -9 --no-name --recursive package/usr/share/man").run()?;

    // dpkg-shlibdeps works only beside a source package's control file, though it reads nothing from it.
    sh.write_file("debian/control", "")?;
    let needs = cmd!(sh, "dpkg-shlibdeps -O package/usr/bin/padfeel").read()?;
    let needs = needs.strip_prefix("shlibs:Depends=").context("dpkg-shlibdeps named no libraries")?;
    let architecture = cmd!(sh, "dpkg --print-architecture").read()?;
    let control = format!(
        "Package: padfeel
Version: {VERSION}
Architecture: {architecture}
Maintainer: The padfeel authors
Section: games
Priority: optional
Depends: {needs}, libudev1
Recommends: pipewire-pulse | pulseaudio
Description: gamepad control and sound-driven haptics for old PC games
 A modern pad drives the game, and the game's own sound drives the pad.
"
    );
    sh.write_file("package/DEBIAN/control", control)?;
    sh.write_file("package/DEBIAN/postinst", AFTER_INSTALL)?;
    cmd!(sh, "chmod 755 package/DEBIAN/postinst").run()?;
    Ok(cmd!(sh, "dpkg-deb --root-owner-group --build package {dist}").run()?)
}
