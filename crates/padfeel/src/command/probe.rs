//! `padfeel probe`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use padfeel_core::settings::Overrides;
use padfeel_host::game::describe_executable;
use padfeel_host::{SessionOptions, launcher};
use serde_json::Value;

/// Find a game's menu cursor and measure its mouse curve, for a new profile
///
/// Bring the game to a menu that shows its cursor, leave it in front, and keep your hand off the mouse. padfeel
/// moves the mouse for about ten seconds, closes the game and prints the profile's sections. It only reads the
/// game's memory.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The game's own program, where the command only launches it [default: the command's .exe, or its first word]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    executable: Option<PathBuf>,

    /// The time that you need to reach the menu
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=3600))]
    wait: u32,

    /// The game and its arguments
    #[arg(value_name = "GAME", required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

const EXAMPLES: &str = "\
Examples:
  padfeel probe -- wine game.exe > game.toml
  padfeel probe --wait 30 --executable bin/game.x86_64 -- ./start.sh";

const FRAMES_PER_SECOND: u32 = 60;
/// Several times what the probes take.
const GIVE_UP_SECONDS: u32 = 120;

pub fn run(args: Args) -> Result<ExitCode> {
    let executable = args.executable.unwrap_or_else(|| program_of(&args.command));
    let identity = describe_executable(&executable).with_context(|| {
        format!("cannot use {}; name the game's own program with --executable", executable.display())
    })?;

    let folder = tempfile::tempdir()?;
    let [profile, report] =
        ["probe.toml", "report.json"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&profile, &identity)?;
    let mut settings = Overrides::default();
    for (key, value) in [
        ("report", report.clone()),
        ("probe_find_cursor", true.to_string()),
        ("probe_mouse_stair", true.to_string()),
        ("probe_input_from_frame", (args.wait * FRAMES_PER_SECOND).to_string()),
        ("probe_live_seconds", GIVE_UP_SECONDS.to_string()),
    ] {
        settings.set(key, &value).map_err(anyhow::Error::msg)?;
    }
    let mut game = Command::new(&args.command[0]);
    game.args(&args.command[1..]).stdout(io::stderr());
    log::info!("open a menu that shows the cursor; the mouse starts to move in {} s", args.wait);
    launcher::run(
        game,
        super::run::keeper(),
        SessionOptions { profile: Some(profile), settings, ..<_>::default() },
    )?;

    let report: Value = serde_json::from_slice(&fs::read(report)?)?;
    let sections = report["cursor_probe"].as_str().with_context(|| {
        format!(
            "the probe did not finish: {} must run, and stay in front, until padfeel closes it",
            executable.display()
        )
    })?;
    write!(anstream::stdout(), "format = 1\n\n{identity}\n{sections}")?;
    ensure!(
        sections.contains("[memory]"),
        "no cursor was found. Was a menu with a cursor in front? A longer --wait gives more time to open one."
    );
    Ok(ExitCode::SUCCESS)
}

/// The Windows program that a command names, or else the file that its first word stands for.
fn program_of(command: &[OsString]) -> PathBuf {
    let is_windows_program =
        |word: &&Path| word.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("exe"));
    let program = Path::new(&command[0]);
    let in_path = || {
        let folders = env::var_os("PATH").filter(|_| program.components().count() == 1)?;
        env::split_paths(&folders).map(|folder| folder.join(program)).find(|file| file.is_file())
    };
    command
        .iter()
        .map(Path::new)
        .find(is_windows_program)
        .map(Path::to_owned)
        .or_else(in_path)
        .unwrap_or(program.into())
}
