//! `padfeel replay`.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use padfeel_core::Output;
use padfeel_core::input::GameInput;
use padfeel_core::recording::{Difference, Replay};
use padfeel_haptics::{HapticCommand, MotorLevels};
use serde::Serialize;

use crate::look;

/// Play a recording back, and list the keys and pulses that it gave
///
/// The recording from `padfeel run --record` goes through the engine again. Nothing is sent to a game or a pad.
/// The command fails if the result is not exactly what the recorded run gave. For a recording from another
/// release, it shows the first difference and succeeds.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padfeel run --record bug.padfeel --profile fps -- openarena
  padfeel replay bug.padfeel | less
  padfeel replay bug.padfeel --json > outputs.jsonl")]
pub struct Args {
    /// The recording
    file: PathBuf,

    /// Print one JSON object a line, in place of the list
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line {
    time_s: f64,
    #[serde(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cannot_play = || format!("cannot replay {}", args.file.display());
    let file = File::open(&args.file).with_context(cannot_play)?;
    let mut replay = Replay::open(BufReader::new(file)).with_context(cannot_play)?;
    let mut out = BufWriter::new(io::stdout().lock());
    for step in replay.by_ref() {
        let (time, output) = step.with_context(cannot_play)?;
        if args.json {
            serde_json::to_writer(&mut out, &Line { time_s: time.as_secs_f64(), output })
                .map_err(io::Error::from)?;
        } else {
            write!(out, "{:>11}  ", look::clock(time.as_secs_f64(), 3))?;
            describe(&mut out, output)?;
        }
        writeln!(out)?;
    }
    out.flush()?;

    if replay.was_cut_short() {
        log::warn!("the recording is cut short, and was played as far as it goes");
    }
    if let Some(difference) = replay.first_difference() {
        let details = format_difference(difference)?;
        ensure!(
            replay.is_from_another_release(),
            "the replay differs from the recorded run, so the file was edited or damaged. {details}"
        );
        log::warn!("the recording is from another release of padfeel, whose output differs. {details}");
    }
    let report = replay.engine().report();
    log::info!(
        "replayed {} of profile {}: {} pressed, {} played",
        look::clock(report.uptime_s, 1),
        look::printable(&report.profile),
        look::count(report.input.presses as usize, "key"),
        look::count(report.link.pulses_played as usize, "pulse"),
    );
    Ok(ExitCode::SUCCESS)
}

fn format_difference(difference: &Difference) -> io::Result<String> {
    let format_time = |time: Duration| look::clock(time.as_secs_f64(), 3);
    let mut text = Vec::new();
    write!(
        text,
        "The first difference is between {} and {}, where the replay has {}",
        format_time(difference.start),
        format_time(difference.end),
        look::count(difference.output_count, "output")
    )?;
    for &(time, output) in &difference.outputs {
        write!(text, "\n{:>11}  ", format_time(time))?;
        describe(&mut text, output)?;
    }
    if let omitted_count @ 1.. = difference.output_count - difference.outputs.len() {
        write!(text, "\n{:>11}  and {omitted_count} more", "…")?;
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn describe(out: &mut impl Write, output: Output) -> io::Result<()> {
    let way = |down| if down { "down" } else { "up" };
    match output {
        Output::Input(GameInput::Key { key, down }) => {
            write!(out, "key     {} {}", key.name().unwrap_or("unnamed"), way(down))
        }
        Output::Input(GameInput::MouseButton { button, down }) => {
            write!(out, "mouse   button {} {}", u32::from(button) + 1, way(down))
        }
        Output::Input(GameInput::MouseMove { dx, dy }) => write!(out, "mouse   move {dx:+} {dy:+}"),
        Output::Input(GameInput::Wheel(notches)) => write!(out, "mouse   wheel {notches:+}"),
        Output::Input(GameInput::Gamepad(None)) => write!(out, "gamepad unplugged"),
        Output::Input(GameInput::Gamepad(Some(pad))) => {
            write!(out, "gamepad buttons {:05X}, axes {:.2?}", pad.buttons.0, pad.axes())
        }
        Output::Haptic(HapticCommand::Motors(MotorLevels::OFF) | HapticCommand::Stop) => {
            write!(out, "rumble  off")
        }
        Output::Haptic(HapticCommand::Motors(MotorLevels { low, high, triggers })) => {
            write!(out, "rumble  low {low:.2}, high {high:.2}, triggers {triggers:.2?}")
        }
        Output::Haptic(HapticCommand::Pulse { pulse, .. }) => {
            let (kind, side) = (look::kind(pulse.kind), look::side(pulse.pan));
            write!(out, "pulse   {kind} {:.2}, sharpness {:.2}, {side}", pulse.intensity, pulse.sharpness)
        }
    }
}
