//! `padfeel demo`.

use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use padfeel_core::wav::StereoWav;

use crate::demo;
use crate::interrupt::{self, Interrupt};
use crate::output::{BufferedOutput, Overwrite};

/// Hear and feel a short firefight; needs no game, pad or sound card
///
/// A synthesised fight goes through the same mixer, detector and engine as a game's sound. It plays on your
/// speakers and your pad where they exist, and a timeline shows what is heard beside what is felt.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel demo
  padfeel demo --save . && padfeel analyze firefight.wav --trigger firefight.csv --plot firefight.svg")]
pub struct Args {
    /// Draw the timeline at once, with default settings and without speakers or pad
    #[arg(long)]
    fast: bool,

    /// Write firefight.wav and firefight.csv for `padfeel analyze`, in place of playing
    #[arg(long, value_name = "FOLDER", conflicts_with = "fast")]
    save: Option<PathBuf>,

    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(folder) = args.save {
        save_firefight(&folder, args.overwrite)
            .with_context(|| format!("cannot save the firefight in {}", folder.display()))?;
        return Ok(ExitCode::SUCCESS);
    }
    let interrupt = Interrupt::catch()?;
    if args.fast { demo::play_fast() } else { demo::play(&interrupt) }?;
    if interrupt.has_come() {
        writeln!(io::stdout())?;
        return Ok(interrupt::EXIT_STATUS.into());
    }
    writeln!(io::stdout(), "\nNext, a real game: padfeel run --profile fps -- GAME")?;
    Ok(ExitCode::SUCCESS)
}

fn save_firefight(directory: &Path, overwrite: Overwrite) -> Result<()> {
    let (mut wav, mut csv) = (Cursor::new(Vec::new()), Vec::new());
    StereoWav::write_whole(&mut wav, demo::RATE_HZ, &demo::mix()?)?;
    writeln!(csv, "down_s,up_s")?;
    for press in demo::presses_ms() {
        writeln!(csv, "{},{}", f64::from(press.start) / 1000.0, f64::from(press.end) / 1000.0)?;
    }
    fs::create_dir_all(directory)?;
    let outputs = [("firefight.wav", wav.into_inner()), ("firefight.csv", csv)]
        .map(|(name, content)| BufferedOutput { path: directory.join(name), content, marker: None });
    overwrite.save_outputs(&outputs)
}
