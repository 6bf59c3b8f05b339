//! SDL's own build of SDL2.dll, from PyPI's pysdl2-dll.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use super::Width;

const VERSION: &str = "2.32.10";

/// Downloads it the first time.
pub fn sdl2(width: Width) -> PathBuf {
    static DOWNLOADING: Mutex<()> = Mutex::new(());
    let _turn = DOWNLOADING.lock();
    let platform = if width == Width::X86 { "win32" } else { "win_amd64" };
    let home_cache = || env::home_dir().unwrap().join(".cache");
    let cache = env::var_os("XDG_CACHE_HOME").map_or_else(home_cache, PathBuf::from).join("padfeel");
    let folder = cache.join(format!("pysdl2-dll-{VERSION}-{platform}"));
    if !folder.exists() {
        fs::create_dir_all(&cache).unwrap();
        let unpacked = tempfile::tempdir_in(&cache).unwrap();
        let mut pip = Command::new("python3");
        pip.args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--only-binary",
            ":all:",
            "--platform",
            platform,
        ]);
        let result =
            pip.arg(format!("pysdl2-dll=={VERSION}")).arg("--target").arg(unpacked.path()).output().unwrap();
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        fs::rename(unpacked.path(), &folder).unwrap();
    }
    folder.join("sdl2dll/dll/SDL2.dll")
}
