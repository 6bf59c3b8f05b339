//! `padfeel completions`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

/// Print the script that completes padfeel's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel completions bash > ~/.local/share/bash-completion/completions/padfeel
  padfeel completions fish > ~/.config/fish/completions/padfeel.fish")]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // The generator panics on a failed write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "padfeel", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
