//! The waveform that padfeel plays on a pad's voice coils, in step with the sound.

use std::io::{Seek, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use padfeel_core::wav::StereoWav;
use padfeel_haptics::{Frame, Waveform};

use super::Analysis;
use crate::sound::SoundFile;

const RATE_HZ: u32 = 48_000;
/// A WAV's length field counts up to 4 GiB.
const MAX_HOURS: f64 = 6.0;
/// Identifies an export, which a later one may replace.
pub const SOFTWARE_CHUNK: &[u8] = b"LIST\x1c\0\0\0INFOISFT\x10\0\0\0padfeel haptics\0";

pub fn write(out: &mut (impl Write + Seek), analysis: &Analysis) -> Result<()> {
    ensure!(analysis.duration_s <= MAX_HOURS * 3600.0, "a haptic WAV holds at most {MAX_HOURS} hours");
    let mut wav = StereoWav::start_with_chunk(out, RATE_HZ, SOFTWARE_CHUNK)?;
    render_blocks(analysis, |block| Ok(wav.write(block)?))?;
    Ok(wav.flush()?)
}

/// Fails unless the file at `path` has the samples of this export, as one that lost or never had its
/// [`SOFTWARE_CHUNK`] does.
pub fn compare_samples(path: &Path, analysis: &Analysis) -> Result<()> {
    const QUANTIZATION_STEP: f32 = 1.0 / 32_768.0;
    let mut file = SoundFile::open(path, &ProgressBar::hidden())?;
    ensure!((file.format().sample_rate_hz, file.format().channels) == (RATE_HZ, 2));
    render_blocks(analysis, |mut block| {
        while !block.is_empty() {
            let actual = file.peek()?;
            let frame_count = block.len().min(actual.len() / 2);
            let mut pairs = block.as_flattened().iter().zip(actual);
            ensure!(frame_count > 0);
            ensure!(pairs.all(|(expected, actual)| (expected.clamp(-1.0, 1.0) - actual).abs() <= QUANTIZATION_STEP));
            file.consume(frame_count);
            block = &block[frame_count..];
        }
        Ok(())
    })?;
    ensure!(file.peek()?.is_empty());
    Ok(())
}

fn render_blocks(analysis: &Analysis, mut consume_block: impl FnMut(&[Frame]) -> Result<()>) -> Result<()> {
    let mut waveform = Waveform::new(RATE_HZ);
    let mut block = [[0.0; 2]; 2048];
    let mut position = 0;
    let pulses = analysis.pulses.iter().map(|timed| (timed.time_s, Some(timed.pulse)));
    for (time_s, pulse) in pulses.chain([(analysis.duration_s, None)]) {
        let until = (time_s * f64::from(RATE_HZ)).round() as usize;
        while position < until {
            let frames = block.len().min(until - position);
            waveform.render(&mut block[..frames]);
            consume_block(&block[..frames])?;
            position += frames;
        }
        if let Some(pulse) = pulse {
            waveform.play(pulse);
        }
    }
    Ok(())
}
