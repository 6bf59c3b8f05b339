//! The audio thread's end of the haptics.

use std::sync::Arc;
use std::time::Duration;

use strum::VariantArray;

use crate::capture::{self, Capture, Tap};
use crate::detect::{Detection, Detector, MAX_BLOCK_FRAMES, VoiceTap};
use crate::mixer::InstructionSet;
use crate::{DetectorKind, Exchange, Frame, Pulse, peak};

const TRACE_PERIOD: Duration = Duration::from_millis(250);

/// Runs the chosen detector over a game's sound and posts its pulses to the [`Exchange`].
///
/// Only [`Listener::new`] and [`Listener::capture`] allocate; nothing locks or logs.
pub struct Listener {
    exchange: Arc<Exchange>,
    sample_rate_hz: u32,
    max_voices: usize,
    /// One of each kind, so that switching allocates nothing.
    detectors: Vec<Box<dyn Detector>>,
    /// How many frames each of them has read.
    frames_read: [u64; DetectorKind::VARIANTS.len()],
    /// The detector of the block under way, if one is.
    current: Option<DetectorKind>,
    trigger_presses_seen: Option<u32>,
    frames_since_trace: usize,
    tap: Option<Tap>,
    /// How old a sound must be, at the end of what has been heard, for its pulse to be posted.
    hold_s: f32,
    held: Option<Held>,
}

/// A pulse that is not yet due.
struct Held {
    pulse: Pulse,
    age_s: f32,
}

impl Listener {
    /// A listener for voice slots below `max_voices`, which is 0 where only a mix is heard.
    pub fn new(exchange: Arc<Exchange>, sample_rate_hz: u32, max_voices: usize) -> Self {
        let sample_rate_hz = sample_rate_hz.max(1);
        let detectors =
            DetectorKind::VARIANTS.iter().map(|kind| kind.build(sample_rate_hz, max_voices)).collect();
        // Presses from before this listener existed have nothing to do with its sound.
        let mut trigger_presses_seen = None;
        exchange.trigger_since(&mut trigger_presses_seen);
        Self {
            exchange,
            sample_rate_hz,
            max_voices,
            detectors,
            frames_read: Default::default(),
            current: None,
            trigger_presses_seen,
            frames_since_trace: 0,
            tap: None,
            hold_s: 0.0,
            held: None,
        }
    }

    /// Where the pulses go.
    pub fn exchange(&self) -> &Arc<Exchange> {
        &self.exchange
    }

    /// The rate that the listener was built for.
    pub fn sample_rate_hz(&self) -> u32 {
        self.sample_rate_hz
    }

    /// Detects with these vector instructions instead of the best that the processor has.
    pub fn set_instruction_set(&mut self, instruction_set: InstructionSet) {
        self.detectors.iter_mut().for_each(|detector| detector.set_instruction_set(instruction_set));
    }

    /// Copies the next `length` of the mix to the returned [`Capture`], in place of any earlier one.
    pub fn capture(&mut self, length: Duration) -> Capture {
        let (tap, capture) = capture::open(self.sample_rate_hz, length);
        self.tap = Some(tap);
        capture
    }

    /// Forgets what a voice played, because it starts a new sound.
    pub fn restart_voice(&mut self, slot: usize) {
        if slot < self.max_voices {
            self.detectors.iter_mut().for_each(|detector| detector.restart_voice(slot));
        }
    }

    /// Takes one voice's part of the coming block, which may then be at most [`MAX_BLOCK_FRAMES`] long.
    /// A longer tap, or one whose slot is out of range, is ignored.
    pub fn hear_voice(&mut self, tap: VoiceTap<'_>) {
        if tap.slot < self.max_voices && tap.samples.len() <= MAX_BLOCK_FRAMES {
            let kind = self.begin_block();
            self.detectors[kind as usize].hear_voice(tap);
        }
    }

    /// Takes a block of the final mix, of any length, that arrived at `now`.
    /// Returns whether a pulse was posted, in which case whoever takes pulses should be woken.
    pub fn hear_mix(&mut self, now: Duration, mix: &[Frame]) -> bool {
        let (mut posted, mut frames_left) = (false, mix.len());
        for block in mix.chunks(MAX_BLOCK_FRAMES) {
            frames_left -= block.len();
            posted |= self.hear_block(now, block, frames_left);
        }
        posted
    }

    /// Takes one detector block of a longer one that arrived at `now`, and that goes on for `frames_left`.
    pub(crate) fn hear_block(&mut self, now: Duration, block: &[Frame], frames_left: usize) -> bool {
        if let Some(tap) = &mut self.tap {
            tap.write(block);
        }
        let (kind, mut posted) = (self.begin_block(), false);
        let (frames_read, rate_hz) = (&mut self.frames_read[kind as usize], self.sample_rate_hz as f32);
        *frames_read += block.len() as u64;
        self.held.iter_mut().for_each(|held| held.age_s += block.len() as f32 / rate_hz);
        self.detectors[kind as usize].hear_mix(block, &mut |detection| {
            let Detection { frame, age_s, pulse, is_voice_onset } = detection;
            let age_s = age_s + frames_read.saturating_sub(frame) as f32 / rate_hz;
            // Pulses are nearly as far apart as the longest hold, so an earlier one is as good as due.
            if let Some(earlier) = self.held.replace(Held { pulse, age_s }) {
                self.exchange.post_pulse(now, earlier.pulse);
                posted = true;
            }
            if is_voice_onset {
                self.exchange.count_voice_onset();
            }
        });
        posted |= self.post_if_due(now);
        let [from, to] = [frames_left + block.len(), frames_left]
            .map(|frames| now.saturating_sub(self.duration_of(frames)));
        self.exchange.record_block(from, to, block.len(), peak(block.as_flattened()));
        self.frames_since_trace += block.len();
        if self.duration_of(self.frames_since_trace) >= TRACE_PERIOD {
            self.frames_since_trace = 0;
            (0..self.max_voices)
                .for_each(|slot| self.exchange.record_trace(self.detectors[kind as usize].trace_voice(slot)));
        }
        self.current = None;
        posted
    }

    /// Keeps each pulse back until its sound is `hold_s` old. The last `withdrawn_s` that were heard will never play.
    pub(crate) fn hold(&mut self, hold_s: f32, withdrawn_s: f32) {
        self.hold_s = hold_s;
        // A detector's age estimate can be this much too high, which would keep the pulse of a withdrawn sound.
        const AGE_TOLERANCE_S: f32 = 0.005;
        if withdrawn_s > 0.0 {
            let held = self.held.take().map(|held| Held { age_s: held.age_s - withdrawn_s, ..held });
            self.held = held.filter(|held| held.age_s >= AGE_TOLERANCE_S);
        }
    }

    /// Returns whether a pulse was posted.
    pub(crate) fn post_if_due(&mut self, now: Duration) -> bool {
        let due = self.held.take_if(|held| held.age_s >= self.hold_s);
        due.map(|held| self.exchange.post_pulse(now, held.pulse)).is_some()
    }

    /// Reads the engine's settings once a block, so that its voices and its mix meet the same ones.
    fn begin_block(&mut self) -> DetectorKind {
        *self.current.get_or_insert_with(|| {
            let kind = self.exchange.detector();
            let detector = &mut self.detectors[kind as usize];
            detector.set_tuning(self.exchange.tuning());
            detector.set_trigger(self.exchange.trigger_since(&mut self.trigger_presses_seen));
            kind
        })
    }

    fn duration_of(&self, frames: usize) -> Duration {
        Duration::from_micros(frames as u64 * 1_000_000 / u64::from(self.sample_rate_hz))
    }
}
