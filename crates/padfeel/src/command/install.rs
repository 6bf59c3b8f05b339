//! `padfeel install`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::install::{self, GameProfile, Options, WINE_OVERRIDE};
use crate::look;

/// Put padfeel's DLLs beside a Windows game
///
/// It picks the 32- or 64-bit DLLs, and the profile of a game that it knows. Another mod's dinput8.dll or
/// dsound.dll keeps working. Run it again to update the DLLs.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel install \"C:\\Games\\Halo\\halo.exe\"
  padfeel install --profile fps ~/.wine/drive_c/Games/Shooter/shooter.exe")]
pub struct Args {
    /// The game's .exe
    game: PathBuf,

    /// Copy this profile, a name or a file, to padfeel.toml beside the game
    #[arg(long, value_name = "NAME_OR_FILE")]
    profile: Option<String>,

    /// The folder that holds windows-x86 and windows-x64, if they are not beside padfeel
    #[arg(long, value_name = "FOLDER")]
    dlls: Option<PathBuf>,

    /// Install even beside anti-cheat files, which can get you banned online
    #[arg(long)]
    despite_anti_cheat: bool,

    /// Replace a padfeel.toml of yours, and padfeel's DLLs of the other architecture
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let config = args.profile.map(super::profile::load_config).transpose()?;
    let profile = config.map(|config| GameProfile {
        source: config.profile().source().to_owned(),
        path: config.get_profile_path().map(PathBuf::from),
    });
    let options =
        Options { dlls: args.dlls, profile, despite_anti_cheat: args.despite_anti_cheat, force: args.force };
    let changes = install::install(&args.game, &options)?;

    let mut out = anstream::stdout();
    changes.iter().try_for_each(|change| writeln!(out, "{change}"))?;
    writeln!(out, "Installed for {}:", look::path(&args.game))?;
    // How to start the game is said below.
    for finding in install::inspect(&args.game)?.iter().filter(|finding| finding.subject != "Wine") {
        finding.write(&mut out)?;
    }
    writeln!(out, "\nOn Windows, just start the game. Wine and Proton need to be told to use the DLLs:")?;
    writeln!(out, "  Wine:                    {WINE_OVERRIDE} wine GAME.exe")?;
    writeln!(out, "  Steam's launch options:  {WINE_OVERRIDE} %command%")?;
    Ok(ExitCode::SUCCESS)
}
