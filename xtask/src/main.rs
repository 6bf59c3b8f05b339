//! Project tasks: `cargo xtask --help`.

mod bench;
mod cargo;
mod detector;
mod dist;
mod paths;
mod sdk;
mod suite;
mod toolchain;
mod windows;

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs test suites; all but `packages` and `fresh` when none is named.
    Test { suites: Vec<suite::Suite> },
    /// Measures padfeel beside its peers; every benchmark when none is named.
    Bench { names: Vec<String> },
    /// Prints how the default detector does beside its peers, on scenes built from Debian packages.
    #[command(disable_help_flag = true)]
    Evaluate {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Trains the default detector afresh.
    #[command(disable_help_flag = true)]
    Train {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Builds the packages into target/dist.
    Dist,
    /// Plays for ten minutes under the launcher, with faults, and ten in the DLL, and checks that nothing leaks or sticks.
    Soak,
}

fn main() -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(paths::root());
    match Task::parse() {
        Task::Test { suites } => suite::run(&sh, &suites),
        Task::Bench { names } => bench::run(&sh, &names),
        Task::Evaluate { arguments } => detector::evaluate(&sh, &arguments),
        Task::Train { arguments } => detector::train(&sh, &arguments),
        Task::Dist => dist::run(&sh),
        Task::Soak => {
            cmd!(sh, "scripts/setup test").run()?;
            suite::game::soak(&sh).and(suite::windows::soak(&sh))
        }
    }
}
