//! `padfeel run` beside real sound servers, an X server and OpenArena.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell) -> Result<()> {
    for rig in ["rigs/with-pipewire.sh", "rigs/with-pulseaudio.sh"] {
        cmd!(sh, "{rig} cargo test --locked -p padfeel-host --lib -- --ignored sound::capture").run()?;
    }
    // The tests mostly wait for sound to play, so more of them run at once than there are cores.
    Ok(cmd!(sh, "cargo test --locked --test game -- --ignored --skip soak --test-threads 4").run()?)
}

/// Ten minutes of random play with faults, on a release build.
pub fn soak(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo test --locked --release --test game -- --ignored --nocapture soak").run()?)
}
