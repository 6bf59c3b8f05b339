//! The `padfeel` command.
//!
//! Print with `writeln!`: `println!`, even `anstream`'s, panics when the disk is full.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod analysis;
mod command;
mod demo;
mod doctor;
mod install;
mod interrupt;
mod logger;
mod look;
mod output;
mod panel;
mod sound;

use std::io;
use std::process::ExitCode;

use clap::{ArgAction, Parser};

/// Gamepad control and sound-driven haptics for old PC games.
///
/// A modern pad drives the game, and the game's own sound drives the pad: you feel your shots and nearby
/// explosions, and not the music or speech.
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    /// Say more about what is going on; twice for every detail
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 100)]
    verbose: u8,

    #[command(subcommand)]
    command: command::Command,
}

const EXAMPLES: &str = "\
Examples:
  padfeel demo                             Hear and feel a short firefight
  padfeel run --profile fps -- openarena   Play a game with a pad
  padfeel panel                            Watch and tune the running game
  padfeel analyze clip.wav                 List what would be felt in a sound file";

fn main() -> ExitCode {
    let cli = Cli::parse();
    logger::start(cli.verbose);
    match cli.command.run() {
        Ok(code) => code,
        Err(error) if reader_left(&error) => ExitCode::SUCCESS,
        Err(error) => {
            log::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Whether printing failed only because a reader such as `head` has seen enough.
///
/// An error with context is about something else, such as an output file, and is reported.
fn reader_left(error: &anyhow::Error) -> bool {
    let outermost = error.chain().next().and_then(|error| error.downcast_ref::<io::Error>());
    outermost.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_s_help_has_examples() {
        let cli = Cli::command();
        for command in cli.get_subcommands().filter(|command| !command.is_hide_set()) {
            let help = command.clone().render_long_help().to_string();
            assert!(
                help.contains("Examples:") && help.contains(&format!("padfeel {}", command.get_name())),
                "{help}"
            );
        }
        cli.debug_assert();
    }
}
