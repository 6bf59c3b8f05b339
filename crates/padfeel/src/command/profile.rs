//! `padfeel profile`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use padfeel_core::Profile;
use padfeel_core::bindings::ControlList;
use padfeel_core::profile::BUNDLED;
use padfeel_host::{Config, ConfigError, SessionOptions, config_folder};

use crate::look;

/// List the bundled profiles, or check one and show its controls
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel profile
  padfeel profile halo
  padfeel profile fps --source > my-game.toml
  padfeel profile my-game.toml")]
pub struct Args {
    /// A profile's name or file
    profile: Option<String>,

    /// Print the profile's TOML, to start a new one from
    #[arg(long, requires = "profile")]
    source: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.profile {
        None => list(&mut anstream::stdout())?,
        Some(name) if args.source => write!(anstream::stdout(), "{}", load_config(name)?.profile().source())?,
        Some(name) => show_controls(&mut anstream::stdout(), load_config(name)?.profile())?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The profile and the settings that a game would get with the profile `name`.
pub fn load_config(name: String) -> Result<Config, ConfigError> {
    Config::load(&SessionOptions { profile: Some(name), ..SessionOptions::default() })
}

fn list(out: &mut impl Write) -> Result<()> {
    for (name, source) in BUNDLED {
        writeln!(out, "{name:<12}{}", Profile::parse(name, source)?.title)?;
    }
    if let Some(folder) = config_folder() {
        writeln!(out, "\nYour own go in {}, as NAME.toml.", look::path(&folder.join("profiles")))?;
    }
    Ok(())
}

fn show_controls(out: &mut impl Write, profile: &Profile) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        look::printable(if profile.title.is_empty() { &profile.name } else { &profile.title })
    )?;
    for ControlList { layer, rows } in profile.layers.describe() {
        writeln!(out, "\n[{}]", look::printable(&layer))?;
        for (control, actions) in rows {
            writeln!(out, "  {control:<18} {}", look::printable(&actions))?;
        }
    }
    Ok(())
}
