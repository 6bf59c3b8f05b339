//! Builds the C clients with MinGW.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::{env, fs};

use super::{Width, stage};

const LIBRARIES: [&str; 6] = ["-ldinput8", "-ldsound", "-ldxguid", "-lole32", "-luuid", "-lwinmm"];

/// Compiles `clients/SOURCE.c`, once for each run of the suite. `-shared` among the `flags` makes a DLL.
pub fn compile(width: Width, source: &str, flags: &[&str]) -> PathBuf {
    type Builds = HashMap<String, Arc<OnceLock<PathBuf>>>;
    static BUILDS: LazyLock<Mutex<Builds>> = LazyLock::new(Mutex::default);

    let name = format!("{}-{source}{}", width.name(), flags.concat()).replace('/', "-");
    let build = BUILDS.lock().unwrap().entry(name.clone()).or_default().clone();
    let built = build.get_or_init(|| {
        let package = env::var_os("CARGO_MANIFEST_DIR").unwrap();
        let clients = Path::new(&package).join("tests/windows/clients");
        let folder = stage().with_file_name("clients");
        fs::create_dir_all(&folder).unwrap();
        let output = folder.join(format!("{name}.bin"));
        let arch = if width == Width::X86 { "i686" } else { "x86_64" };
        let mut gcc = Command::new(format!("{arch}-w64-mingw32-gcc"));
        gcc.args(["-O1", "-Wall", "-I"]).arg(&clients).arg(clients.join(format!("{source}.c")));
        let result = gcc.args(flags).args(LIBRARIES).arg("-o").arg(&output).output().unwrap();
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        output
    });
    built.clone()
}
