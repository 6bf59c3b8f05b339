//! The README's two commands, on a Debian that has nothing installed.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::paths;

pub fn run(sh: &Shell) -> Result<()> {
    let root = paths::target().join("fresh-debian");
    sh.remove_path(&root)?;
    cmd!(sh, "scripts/setup fresh").run()?;
    cmd!(sh, "rigs/in-fresh-debian.sh {root} scripts/run demo").run()?;
    cmd!(sh, "rigs/in-fresh-debian.sh {root} scripts/test").run()?;
    Ok(sh.remove_path(&root)?)
}
