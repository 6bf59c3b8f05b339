//! Trains and evaluates the default detector with the scripts in training/.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::paths;

const SOUND_PACKAGES: [&str; 3] = ["numpy==2.4.6", "scipy==1.17.1", "soundfile==0.14.0"];
const TORCH: &str = "torch==2.16.0";

pub fn evaluate(sh: &Shell, arguments: &[String]) -> Result<()> {
    run_script(sh, "training/evaluate.py", &[], arguments)
}

pub fn train(sh: &Shell, arguments: &[String]) -> Result<()> {
    run_script(sh, "training/train.py", &[TORCH], arguments)
}

fn run_script(sh: &Shell, script: &str, packages: &[&str], arguments: &[String]) -> Result<()> {
    cmd!(sh, "scripts/setup detector").run()?;
    let environment = paths::cache().join("python-detector");
    if !environment.join("bin/pip").exists() {
        cmd!(sh, "python3 -m venv {environment}").run()?;
    }
    cmd!(sh, "{environment}/bin/pip install --quiet {SOUND_PACKAGES...} {packages...}").run()?;
    // One thread keeps a seeded run repeatable.
    Ok(cmd!(sh, "{environment}/bin/python {script} {arguments...}").env("OMP_NUM_THREADS", "1").run()?)
}
