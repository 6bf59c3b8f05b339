//! Test sounds, as functions of time in seconds.

use std::f64::consts::TAU;

use padfeel_haptics::Frame;
use padfeel_haptics::mixer::{Encoding, Format, Samples};

pub const FIRST_SHOT_S: f64 = 0.3;
pub const SHOT_SPACING_S: f64 = 0.07;

pub fn tone(hertz: f64, time: f64) -> f64 {
    (TAU * hertz * time).sin()
}

/// A crack at 6 kHz, far above the bass, that begins at time 0.
pub fn shot(time: f64) -> f64 {
    if (0.0..0.2).contains(&time) { 0.95 * (-120.0 * time).exp() * tone(6000.0, time) } else { 0.0 }
}

/// Twelve shots.
pub fn burst(time: f64) -> f64 {
    (0..12).map(|round| shot(time - FIRST_SHOT_S - f64::from(round) * SHOT_SPACING_S)).sum()
}

/// A thud at 55 Hz that begins at time 0.
pub fn thump(time: f64) -> f64 {
    if (0.0..0.15).contains(&time) { 0.9 * (-26.0 * time).exp() * tone(55.0, time) } else { 0.0 }
}

/// Steady bass, standing in for music.
pub fn bed(time: f64) -> f64 {
    0.1 * tone(70.0, time)
}

/// A thump on each second from 2 to 7, over the bed.
pub fn thumps_over_bed(time: f64) -> f64 {
    bed(time) + (2..=7).map(|second| thump(time - f64::from(second))).sum::<f64>()
}

/// Two seconds as Halo keeps a positional voice: mono, 16-bit, 22,050 Hz.
pub fn ring(sound: impl Fn(f64) -> f64) -> Samples {
    let sample = |index: u32| ((sound(f64::from(index) / 22_050.0) * 32_767.0) as i16).to_le_bytes();
    let bytes: Vec<u8> = (0..2 * 22_050).flat_map(sample).collect();
    Samples::from_bytes(Format { encoding: Encoding::I16, channels: 1, sample_rate_hz: 22_050 }, &bytes)
        .unwrap()
}

/// The same sound in both ears.
pub fn mix(sample_rate_hz: u32, seconds: f64, sound: impl Fn(f64) -> f64) -> Vec<Frame> {
    let rate = f64::from(sample_rate_hz);
    (0..(seconds * rate) as u32).map(|index| [sound(f64::from(index) / rate) as f32; 2]).collect()
}
