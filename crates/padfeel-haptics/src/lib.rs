//! Sound in, pulses out.
//!
//! On the audio thread a [`Listener`] runs a [detector](detect) and posts pulses to the [`Exchange`].
//! It hears a finished mix, or each voice of a [`Mixer`].
//! On another thread a [`Player`] paces them into [`HapticCommand`]s for the pad.
//!
//! Nothing here has a clock, a thread or a file: time is an argument, so any recording replays exactly.

mod capture;
pub mod detect;
pub mod downmix;
pub mod exchange;
pub mod lifecycle;
mod listener;
pub mod mixer;
pub mod player;
mod pulse;
pub mod shadow;
mod sync;
mod waveform;

pub use capture::Capture;
pub use detect::DetectorKind;
pub use exchange::Exchange;
pub use listener::Listener;
pub use mixer::Mixer;
pub use player::{ActuatorKind, HapticCommand, Link, MotorLevels, Player, PlayerConfig, PlayerStats};
pub use pulse::{Heard, MAX_PULSE_AGE, Pulse, PulseKind};
pub use waveform::Waveform;

/// One stereo sample, left then right, with full scale at ±1.
pub type Frame = [f32; 2];

/// The greatest magnitude among `samples`.
pub fn peak(samples: &[f32]) -> f32 {
    // Magnitudes order as their bits do, and an integer maximum vectorises.
    f32::from_bits(samples.iter().map(|sample| sample.abs().to_bits() as i32).fold(0, i32::max) as u32)
}
