//! `padfeel analyze`.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use padfeel_haptics::detect::{DetectorKind, Tuning};
use same_file::Handle;
use strum::VariantArray;

use crate::analysis::output::{AnalysisOutput, Results, Target};
use crate::analysis::trigger::Trigger;
use crate::analysis::{Analysis, Scene, plot, summary};
use crate::look;
use crate::output::Overwrite;
use crate::sound::{SoundFile, is_standard_input};

/// Show what would be felt in a sound file
///
/// Runs the detector that a game gets over a WAV, FLAC, Ogg Vorbis or MP3 file, and lists its pulses before
/// strength and pacing. Your own shots are told from others' by the trigger, so give --trigger if you have it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel analyze fight.wav --trigger fight.csv --plot fight.svg
  padfeel analyze trailer.mp3 --sensitivity 1 --export trailer.ahap
  ffmpeg -i clip.mkv -f wav - | padfeel analyze - --json")]
pub struct Args {
    /// The sound, or - for standard input
    audio: PathBuf,

    /// When fire was held: rows of down_s,up_s in seconds
    #[arg(long, value_name = "CSV")]
    trigger: Option<PathBuf>,

    /// The positional voices behind the sound, one in each channel
    #[arg(long, value_name = "WAV")]
    voices: Option<PathBuf>,

    /// The channels of --voices that a game plays on the listener, such as the player's weapon; the first is 1
    #[arg(long, value_name = "CHANNELS", requires = "voices", value_delimiter = ',')]
    own_voices: Vec<NonZeroUsize>,

    /// Which detector listens
    #[arg(long, value_name = "NAME", default_value_t, ignore_case = true, value_parser = detectors())]
    detector: DetectorKind,

    /// From 0, your own shots only, to 1, every impact
    #[arg(long, value_name = "0..1", default_value_t = Tuning::default().sensitivity, value_parser = fraction)]
    sensitivity: f32,

    /// Print every pulse as JSON, in place of the summary
    #[arg(long)]
    json: bool,

    /// Draw the sound, the trigger and the pulses as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    /// Write the pulses as .ahap (Apple), .haptic (Lofelt, Meta) or .wav (voice coils); may be repeated
    #[arg(long, value_name = "FILE")]
    export: Vec<PathBuf>,

    #[command(flatten)]
    overwrite: Overwrite,
}

fn detectors() -> impl TypedValueParser<Value = DetectorKind> {
    PossibleValuesParser::new(DetectorKind::VARIANTS.iter().map(ToString::to_string))
        .try_map(|name| name.parse())
}

fn fraction(text: &str) -> Result<f32> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).context("give a number from 0 to 1")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let plot = args.plot.iter().map(|path| Target::for_plot(path));
    let targets =
        plot.chain(args.export.iter().map(|path| Target::for_export(path))).collect::<Result<Vec<_>>>()?;
    check_targets(&args, &targets)?;

    let style = ProgressStyle::with_template("{wide_bar} {bytes}, {eta} left")?;
    let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let mut scene = Scene {
        trigger: args.trigger.as_deref().map(Trigger::load).transpose()?.unwrap_or_default(),
        mix: SoundFile::open(&args.audio, &progress)?,
        voices: args
            .voices
            .as_deref()
            .map(|path| SoundFile::open(path, &ProgressBar::hidden()))
            .transpose()?,
        own_voices: args.own_voices.iter().map(|channel| channel.get() - 1).collect(),
    };
    let mut outline = plot::Outline::new();
    let tuning = Tuning { sensitivity: args.sensitivity, ..Tuning::default() };
    let analysis = scene.analyze(args.detector, tuning, |block| {
        if args.plot.is_some() {
            outline.hear(block);
        }
    })?;
    progress.finish_and_clear();
    warn_of_damage(&scene, &analysis);

    let results = Results { analysis: &analysis, outline: &outline, trigger: &scene.trigger };
    let outputs: Vec<_> = targets.into_iter().map(|target| AnalysisOutput { target, results }).collect();
    args.overwrite.save_outputs(&outputs)?;
    if args.json {
        let mut out = BufWriter::new(io::stdout().lock());
        serde_json::to_writer(&mut out, &analysis).map_err(io::Error::from)?;
        writeln!(out)?;
        out.flush()?;
    } else {
        summary::write(&mut anstream::stdout().lock(), &analysis)?;
        if args.trigger.is_none() && args.sensitivity < 1.0 {
            writeln!(
                io::stdout(),
                "Without --trigger, nothing marks a shot as yours; --sensitivity 1 feels every impact."
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Refuses, before the long read, an output that cannot be written or would replace an input.
fn check_targets(args: &Args, targets: &[Target]) -> Result<()> {
    for target in targets {
        let output = target.path;
        // Opening a named pipe to identify it would block, and only an ordinary file can be replaced.
        let identify = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        if let Some(existing) = identify(output) {
            let inputs = [Some(&args.audio), args.trigger.as_ref(), args.voices.as_ref()];
            let mut inputs = inputs.into_iter().flatten().filter_map(|path| {
                if is_standard_input(path) { Handle::stdin().ok() } else { identify(path) }
            });
            ensure!(
                inputs.all(|input| input != existing),
                "{} is an input, and is not overwritten",
                output.display()
            );
        }
        args.overwrite.check_path(output, |head| target.is_earlier_version(head, None))?;
    }
    Ok(())
}

fn warn_of_damage(scene: &Scene, analysis: &Analysis) {
    for damage in scene.voices.iter().chain([&scene.mix]).flat_map(SoundFile::damage) {
        log::warn!("{damage}");
    }
    let presses_s = scene.trigger.presses_s();
    let early_count = presses_s.iter().filter(|press| press.start < 0.0).count();
    let late_count = presses_s.iter().filter(|press| press.start >= analysis.duration_s).count();
    for (count, position) in [(early_count, "before the sound begins"), (late_count, "after the sound ends")]
    {
        if count > 0 {
            log::warn!(
                "the trigger file has {} starting {position}; only times within the sound, in seconds from its start, apply",
                look::count(count, "pull")
            );
        }
    }
}
