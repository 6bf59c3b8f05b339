//! `padfeel uninstall`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::{install, look};

/// Take padfeel out of a Windows game's folder, and leave that as it was
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel uninstall \"C:\\Games\\Halo\\halo.exe\"")]
pub struct Args {
    /// The game's .exe, or its folder
    game: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let changes = install::uninstall(&args.game)?;
    let (mut out, game) = (anstream::stdout(), look::path(&args.game));
    if changes.is_empty() {
        writeln!(out, "padfeel is not installed for {game}.")?;
    } else {
        writeln!(out, "Uninstalled for {game}:")?;
        changes.iter().try_for_each(|change| writeln!(out, "  {change}"))?;
    }
    Ok(ExitCode::SUCCESS)
}
