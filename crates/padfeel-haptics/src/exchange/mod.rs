//! The lock-free state between the audio thread and the engine.
//!
//! Every value is one atomic word that stands on its own, so relaxed ordering is enough.

mod levels;
mod mailbox;
mod traces;

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::detect::{Tuning, VoiceTrace};
use crate::{DetectorKind, Heard, MAX_PULSE_AGE, Pulse};
use levels::Levels;
pub use levels::{LEVEL_COUNT, LEVEL_PERIOD};
use mailbox::Mailbox;
use traces::Traces;

/// How far the player's own weapon is lifted in the mix until [`Exchange::set_self_gain_db`] is called.
pub const DEFAULT_SELF_GAIN_DB: f32 = 18.0;
const MAX_SELF_GAIN_DB: f32 = 24.0;

/// Settings go one way and pulses the other. Share it in an `Arc`; no method blocks.
#[derive(Debug)]
pub struct Exchange {
    mailbox: Mailbox,
    levels: Levels,
    traces: Traces,
    trigger_held: AtomicBool,
    trigger_presses: AtomicU32,
    detector: AtomicUsize,
    sensitivity: AtomicF32,
    voice_onsets: AtomicBool,
    head_yaw_rad: AtomicF32,
    self_gain_db: AtomicF32,
    actuator_delay_us: AtomicU64,
    frames_heard: AtomicU64,
    pulses_detected: AtomicU64,
    voice_onsets_detected: AtomicU64,
    pulses_taken: AtomicU64,
    pulses_expired: AtomicU64,
}

/// What the audio side has done since the session began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExchangeStats {
    /// Frames of mix that a detector has read.
    pub frames_heard: u64,
    /// Pulses posted, before strength and pacing.
    pub pulses_detected: u64,
    /// Those of them that were detected at an onset in a positional voice.
    pub haptic_onsets: u64,
    /// Pulses taken from the mailbox in time.
    pub pulses_taken: u64,
    /// Pulses that were stale when they were taken.
    pub pulses_expired: u64,
}

impl Default for Exchange {
    fn default() -> Self {
        let tuning = Tuning::default();
        Self {
            mailbox: Mailbox::default(),
            levels: Levels::default(),
            traces: Traces::default(),
            trigger_held: AtomicBool::new(false),
            trigger_presses: AtomicU32::new(0),
            detector: AtomicUsize::new(DetectorKind::default() as usize),
            sensitivity: AtomicF32::new(tuning.sensitivity),
            voice_onsets: AtomicBool::new(tuning.voice_onsets),
            head_yaw_rad: AtomicF32::new(0.0),
            self_gain_db: AtomicF32::new(DEFAULT_SELF_GAIN_DB),
            actuator_delay_us: AtomicU64::new(0),
            frames_heard: AtomicU64::new(0),
            pulses_detected: AtomicU64::new(0),
            voice_onsets_detected: AtomicU64::new(0),
            pulses_taken: AtomicU64::new(0),
            pulses_expired: AtomicU64::new(0),
        }
    }
}

/// The engine's side.
impl Exchange {
    /// Says whether the player holds fire. A tap between two audio blocks still reaches the detector.
    pub fn set_trigger(&self, held: bool) {
        if !self.trigger_held.swap(held, Relaxed) && held {
            self.trigger_presses.fetch_add(1, Relaxed);
        }
    }

    /// Applies from the next audio block on.
    pub fn set_tuning(&self, tuning: Tuning) {
        self.sensitivity.set_finite(tuning.sensitivity.clamp(0.0, 1.0));
        self.voice_onsets.store(tuning.voice_onsets, Relaxed);
    }

    /// Applies from the next audio block on.
    pub fn set_detector(&self, kind: DetectorKind) {
        self.detector.store(kind as usize, Relaxed);
    }

    /// Turns the mixer's listener by the head's yaw, positive to the right.
    pub fn set_head_yaw(&self, radians: f32) {
        self.head_yaw_rad.set_finite(radians);
    }

    /// Lifts the player's own weapon in the mixer's output by 0 to 24 dB.
    pub fn set_self_gain_db(&self, decibels: f32) {
        self.self_gain_db.set_finite(decibels.clamp(0.0, MAX_SELF_GAIN_DB));
    }

    /// Tells an audio source that can see ahead how long the pad takes from a command to a feeling.
    pub fn set_actuator_delay(&self, delay: Duration) {
        self.actuator_delay_us.store(delay.as_micros() as u64, Relaxed);
    }

    /// Takes the strongest pulse posted since the last call, unless it is older than [`MAX_PULSE_AGE`].
    pub fn take_pulse(&self, now: Duration) -> Option<Heard> {
        let heard = self.mailbox.take(now)?;
        let fresh = now - heard.at <= MAX_PULSE_AGE;
        if fresh { &self.pulses_taken } else { &self.pulses_expired }.fetch_add(1, Relaxed);
        fresh.then_some(heard)
    }

    /// The mix's peak, from 0 to 1, in each of the last [`LEVEL_COUNT`] spans of [`LEVEL_PERIOD`], oldest first.
    pub fn levels(&self, now: Duration) -> Vec<f32> {
        self.levels.read(now)
    }

    /// The first 64 voice slots that have had sound, as of a quarter of a second ago at most.
    pub fn voice_traces(&self) -> Vec<VoiceTrace> {
        self.traces.read()
    }

    /// The counters.
    pub fn stats(&self) -> ExchangeStats {
        ExchangeStats {
            frames_heard: self.frames_heard.load(Relaxed),
            pulses_detected: self.pulses_detected.load(Relaxed),
            haptic_onsets: self.voice_onsets_detected.load(Relaxed),
            pulses_taken: self.pulses_taken.load(Relaxed),
            pulses_expired: self.pulses_expired.load(Relaxed),
        }
    }
}

/// The audio thread's side.
impl Exchange {
    /// Posts a pulse. Of two that wait to be taken, the stronger is kept.
    pub fn post_pulse(&self, now: Duration, pulse: Pulse) {
        self.pulses_detected.fetch_add(1, Relaxed);
        self.mailbox.post(now, pulse);
    }

    /// How long the connected pad takes from a command to a feeling.
    pub fn actuator_delay(&self) -> Duration {
        Duration::from_micros(self.actuator_delay_us.load(Relaxed))
    }

    /// The detector in use.
    pub fn detector(&self) -> DetectorKind {
        DetectorKind::VARIANTS[self.detector.load(Relaxed)]
    }

    /// The head's yaw in radians, positive to the right.
    pub fn head_yaw(&self) -> f32 {
        self.head_yaw_rad.get()
    }

    /// The lift of the player's own weapon.
    pub fn self_gain_db(&self) -> f32 {
        self.self_gain_db.get()
    }

    /// Whether fire is held now, or was pressed since the count in `presses_seen`, which is brought up to date.
    pub(crate) fn trigger_since(&self, presses_seen: &mut Option<u32>) -> bool {
        let presses = self.trigger_presses.load(Relaxed);
        presses_seen.replace(presses).is_some_and(|seen| seen != presses) || self.trigger_held.load(Relaxed)
    }

    pub(crate) fn tuning(&self) -> Tuning {
        Tuning { sensitivity: self.sensitivity.get(), voice_onsets: self.voice_onsets.load(Relaxed) }
    }

    pub(crate) fn count_voice_onset(&self) {
        self.voice_onsets_detected.fetch_add(1, Relaxed);
    }

    pub(crate) fn record_trace(&self, trace: VoiceTrace) {
        self.traces.record(trace);
    }

    pub(crate) fn record_block(&self, from: Duration, to: Duration, frames: usize, peak: f32) {
        self.frames_heard.fetch_add(frames as u64, Relaxed);
        self.levels.record(from, to, peak);
    }
}

#[derive(Debug)]
struct AtomicF32(AtomicU32);

impl AtomicF32 {
    fn new(value: f32) -> Self {
        Self(AtomicU32::new(value.to_bits()))
    }

    fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    /// Keeps the old value where the new one is infinite or not a number.
    fn set_finite(&self, value: f32) {
        if value.is_finite() {
            self.0.store(value.to_bits(), Relaxed);
        }
    }
}
