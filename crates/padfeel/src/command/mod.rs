//! One module for each subcommand, with its `Args` and its `run`.
//!
//! The doc comment on `Args` is the subcommand's help, and `after_help` holds its examples.

mod analyze;
mod completions;
mod demo;
mod doctor;
mod install;
mod man;
mod panel;
#[cfg(target_os = "linux")]
mod probe;
mod profile;
mod replay;
#[cfg(target_os = "linux")]
mod run;
mod uninstall;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    #[cfg(target_os = "linux")]
    Run(run::Args),
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Keeper,
    Install(install::Args),
    Uninstall(uninstall::Args),
    Demo(demo::Args),
    Panel(panel::Args),
    Doctor(doctor::Args),
    Analyze(analyze::Args),
    Replay(replay::Args),
    Profile(profile::Args),
    #[cfg(target_os = "linux")]
    Probe(probe::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Run(args) => run::run(args),
            #[cfg(target_os = "linux")]
            Self::Keeper => run::keep(),
            Self::Install(args) => install::run(args),
            Self::Uninstall(args) => uninstall::run(args),
            Self::Demo(args) => demo::run(args),
            Self::Panel(args) => panel::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Analyze(args) => analyze::run(args),
            Self::Replay(args) => replay::run(args),
            Self::Profile(args) => profile::run(args),
            #[cfg(target_os = "linux")]
            Self::Probe(args) => probe::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
        }
    }
}
