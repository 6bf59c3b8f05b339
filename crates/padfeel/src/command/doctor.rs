//! `padfeel doctor`.

#[cfg(target_os = "linux")]
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueHint;
use padfeel_host::pad::ALLOW_STEAM_COPY_VARIABLE;

use crate::doctor::{self, Health};

/// Check the pad, permissions, sound server, coils and DLLs, and give the fix for each
///
/// It ends with a test pulse, and names the path by which that reaches the pad. The exit status is 1 if
/// something keeps padfeel from working.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel doctor                      Check this machine
  padfeel doctor ~/Halo/halo.exe      Also check the DLLs beside a Windows game")]
pub struct Args {
    /// A Windows game, whose DLLs are checked too
    #[arg(value_name = "GAME.exe", value_hint = ValueHint::FilePath)]
    game: Option<PathBuf>,

    /// Only print the udev rule that lets players use uinput and their pads' hidraw devices
    #[cfg(target_os = "linux")]
    #[arg(long, exclusive = true)]
    udev_rule: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    #[cfg(target_os = "linux")]
    if args.udev_rule {
        write!(anstream::stdout(), "{}", doctor::UDEV_RULE)?;
        return Ok(ExitCode::SUCCESS);
    }
    if std::env::var_os(ALLOW_STEAM_COPY_VARIABLE).is_none() {
        // SAFETY: this program has started no thread yet.
        unsafe { std::env::set_var(ALLOW_STEAM_COPY_VARIABLE, "1") };
    }
    let (mut is_broken, mut printed) = (false, Ok(()));
    doctor::examine(args.game.as_deref(), &mut |finding| {
        is_broken |= matches!(finding.health, Health::Broken { .. });
        printed = finding.write(&mut anstream::stdout());
    });
    // The verdict stands even if nobody reads the findings to their end.
    Ok(if is_broken { ExitCode::FAILURE } else { printed.map(|()| ExitCode::SUCCESS)? })
}
