//! `padfeel run`, and the hidden command that its keeper process runs.

use std::env;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use clap::ValueHint;
use padfeel_core::settings::Overrides;
use padfeel_host::SessionOptions;
use padfeel_host::launcher::{self, LaunchError};
use padfeel_host::pad::ALLOW_STEAM_COPY_VARIABLE;

/// Run a game: the pad drives it, and its sound drives the pad
///
/// padfeel hears only this game and what it starts, sends keys only while it has focus, and returns its exit
/// status. If a pad, the sound server or a permission is missing, the game starts all the same.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The game's bindings: a bundled profile such as fps or halo, one of your own, or a TOML file.
    /// Without one, padfeel adds haptics and sends no keys
    #[arg(long, value_name = "NAME_OR_FILE")]
    profile: Option<String>,

    /// Record the session in a new file, for `padfeel replay`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    record: Option<String>,

    /// The game and its arguments
    #[arg(value_name = "GAME", required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

const EXAMPLES: &str = "\
Examples:
  padfeel run --profile fps -- openarena        Play with a pad, and feel it
  padfeel run -- ./game.sh                      Add haptics to a game that reads the pad itself
  padfeel run --profile fps -- %command%        As a game's launch options in Steam
  padfeel run --record bug.padfeel -- ./game    Keep a recording for a bug report";

pub fn run(args: Args) -> Result<ExitCode> {
    let mut settings = Overrides::default();
    if let Some(file) = &args.record {
        ensure!(!Path::new(file).exists(), "{file} exists already; record to a new file");
        settings.set("record", file).map_err(anyhow::Error::msg)?;
    }
    let mut game = Command::new(&args.command[0]);
    game.args(&args.command[1..]);
    // SDL overlooks Steam Input's copy of a pad without this, and takes it from nowhere but the environment.
    if env::var_os(ALLOW_STEAM_COPY_VARIABLE).is_none() {
        game.env_remove(ALLOW_STEAM_COPY_VARIABLE);
        // SAFETY: this program has started no thread yet.
        unsafe { env::set_var(ALLOW_STEAM_COPY_VARIABLE, "1") };
    }

    let options = SessionOptions { profile: args.profile, settings, ..<_>::default() };
    // The codes are those that a shell would give.
    let code = match launcher::run(game, keeper(), options) {
        Ok(status) => status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1),
        Err(ref failure @ LaunchError::Game { ref error, .. }) => {
            log::error!("{failure}");
            if error.kind() == ErrorKind::NotFound { 127 } else { 126 }
        }
        Err(failure) => anyhow::bail!("{failure}"),
    };
    Ok(ExitCode::from(code as u8))
}

/// The command that starts the keeper process.
pub fn keeper() -> Command {
    // This path works even after an upgrade has replaced the file, and gives the keeper another name.
    let mut keeper = Command::new("/proc/self/exe");
    keeper.arg("keeper");
    keeper
}

pub fn keep() -> Result<ExitCode> {
    launcher::run_watchdog();
    Ok(ExitCode::SUCCESS)
}
