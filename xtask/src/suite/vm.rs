//! `padfeel run` under a real kernel, with virtual pads.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::paths;

pub fn run(sh: &Shell) -> Result<()> {
    // The guest has no network, so PulseAudio is fetched from here.
    cmd!(sh, "rigs/with-pulseaudio.sh true").run()?;
    let cache = paths::cache();
    let cache = format!("XDG_CACHE_HOME={}", cache.parent().unwrap_or(&cache).display());
    let script = paths::root().join("rigs/in-vm.sh");
    let runner = format!("target.'cfg(all())'.runner = [{script:?}, 'env', {cache:?}]");
    // The tests share the kernel's devices, so they take turns. Captured output would be lost in a timeout.
    let tests = cmd!(sh, "cargo test --locked --config {runner} --test vm");
    Ok(tests
        .args(["--", "--ignored", "--test-threads", "1", "--nocapture"])
        .env("VM_TIMEOUT", "900")
        // Guest time follows the instruction count, so sound keeps up in the guest at any host speed.
        .env("VM_ICOUNT", "1")
        .run()?)
}
