//! Deciding which sounds are felt.

mod classic;
pub mod learnt;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::mixer::InstructionSet;
use crate::{Frame, Pulse};

/// The longest block that a [`Detector`] takes at once.
pub const MAX_BLOCK_FRAMES: usize = 512;

/// One block of one positional voice, as rendered: after its volume and distance, before pan and own-voice lift.
#[derive(Clone, Copy, Debug)]
pub struct VoiceTap<'a> {
    /// Which voice, below the count that the detector was built for.
    pub slot: usize,
    /// As many mono samples as the mix block that follows has frames.
    pub samples: &'a [f32],
    /// From -1, left, to 1, right.
    pub pan: f32,
    /// Whether the voice sits on the listener, as the player's weapon does in some games.
    pub own: bool,
}

/// A pulse, and when it was decided.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    /// How many frames of the mix the detector had read when it decided.
    pub frame: u64,
    /// How long before that the sound began, as far as the detector can tell.
    pub age_s: f32,
    /// What is to be felt.
    pub pulse: Pulse,
    /// Whether the sound is an onset in a positional voice, and not only in the mix.
    pub is_voice_onset: bool,
}

/// What a detector has seen in one voice since it last started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VoiceTrace {
    /// Which voice.
    pub slot: usize,
    /// The highest level that the detector measured.
    pub loudest: f32,
    /// How many sharp rises it saw, felt or not.
    pub rises: u32,
}

/// The player's say in what is detected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// From 0, the player's own shots only, to 1, every impact.
    pub sensitivity: f32,
    /// Whether voices are listened to; without them only the mix is.
    pub voice_onsets: bool,
}

impl Tuning {
    fn wants_impacts(self) -> bool {
        self.sensitivity > 0.5
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self { sensitivity: 0.5, voice_onsets: true }
    }
}

/// Turns sound into pulses, one block at a time: each audible voice first, then the mix.
///
/// No method allocates, locks or logs, and the pulses do not depend on where blocks are cut.
pub trait Detector: Send {
    /// Applies from the next block on.
    fn set_tuning(&mut self, tuning: Tuning);

    /// Says whether the player holds fire from the next block on.
    fn set_trigger(&mut self, held: bool);

    /// Forgets what a voice played, because it starts a new sound.
    fn restart_voice(&mut self, slot: usize);

    /// Takes one voice's part of the coming block. A voice that is left out was silent.
    fn hear_voice(&mut self, tap: VoiceTap<'_>);

    /// Takes the block's final mix, at most [`MAX_BLOCK_FRAMES`] long, and reports what is to be felt in it.
    fn hear_mix(&mut self, mix: &[Frame], report: &mut dyn FnMut(Detection));

    /// What has been seen in a voice.
    fn trace_voice(&self, slot: usize) -> VoiceTrace;

    /// Uses these vector instructions instead of the best that the processor has, if it uses any.
    fn set_instruction_set(&mut self, _: InstructionSet) {}
}

/// The detectors to choose from.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum DetectorKind {
    /// A small network that tells the player's shots and nearby blasts from music, speech and clutter.
    #[default]
    Learnt,
    /// Envelope followers: sharp rises in each voice, and in the bass of the mix.
    Classic,
}

impl DetectorKind {
    /// About how long after a voice's attack this detector decides.
    pub fn typical_delay(self) -> Duration {
        match self {
            Self::Learnt => Duration::from_millis(2),
            Self::Classic => Duration::from_millis(6),
        }
    }

    /// A fresh detector, for voice slots below `max_voices`.
    pub fn build(self, sample_rate_hz: u32, max_voices: usize) -> Box<dyn Detector> {
        match self {
            Self::Learnt => Box::new(learnt::Learnt::new(sample_rate_hz, max_voices)),
            Self::Classic => Box::new(classic::Classic::new(sample_rate_hz, max_voices)),
        }
    }
}
