//! `padfeel panel`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::interrupt::Interrupt;
use crate::panel::Panel;

/// Watch and tune the game that is running
///
/// Attaches to `padfeel run`, or to the DLL in a game on Windows, Wine or Proton, and waits if there is none yet.
/// It shows the sound, each pulse and why it was held back, the pad and the controls. Changes apply at once
/// and are saved in your settings file.
#[derive(clap::Args)]
#[command(after_help = "\
Keys:
  ↑ ↓    choose a setting    t      test pulse    Tab   next page
  ← →    change it           r      recentre      n     next game
  d      back to default     q      quit

Examples:
  padfeel run --profile fps -- openarena &
  padfeel panel")]
pub struct Args {
    /// Attach only to the padfeel with this process id
    #[arg(long)]
    pid: Option<u32>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        io::stdout().is_terminal(),
        "the panel needs a terminal; set PADFEEL_REPORT for counters in a file"
    );
    let interrupt = Interrupt::catch()?;
    let mut terminal = ratatui::try_init().context("cannot use this terminal")?;
    let result = Panel::default().run(&mut terminal, args.pid, &interrupt);
    ratatui::restore();
    Ok(result.map(|()| ExitCode::SUCCESS)?)
}
