//! `padfeel man`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_mangen::Man;

use crate::output::{BufferedOutput, Overwrite};

/// Print the manual page, or write one page for each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel man | man -l -
  padfeel man ~/.local/share/man/man1")]
pub struct Args {
    /// Write padfeel.1, padfeel-run.1 and the rest into this folder
    folder: Option<PathBuf>,

    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut command = crate::Cli::command().disable_help_subcommand(true);
    match args.folder {
        Some(directory) => {
            fs::create_dir_all(&directory)
                .with_context(|| format!("cannot write to {}", directory.display()))?;
            command.build();
            let commands =
                command.get_subcommands().filter(|command| !command.is_hide_set()).chain([&command]);
            let pages = commands.map(|command| render_page(command, &directory));
            args.overwrite.save_outputs(&pages.collect::<io::Result<Vec<_>>>()?)?;
        }
        None => Man::new(command).render(&mut io::stdout())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn render_page(command: &clap::Command, directory: &Path) -> io::Result<BufferedOutput> {
    let (page, mut content) = (Man::new(command.clone()), Vec::new());
    page.render(&mut content)?;
    // The end of the generator's preamble, and the start of the title.
    let marker = Some(&b".el .ds Aq '\n.TH padfeel"[..]);
    Ok(BufferedOutput { path: directory.join(page.get_filename()), content, marker })
}
