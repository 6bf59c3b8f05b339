//! One pending pulse in one atomic word, so that a reader can never mix two pulses' fields.

use std::time::Duration;

use crate::sync::{AtomicU64, Ordering::Relaxed};
use crate::{Heard, MAX_PULSE_AGE, Pulse, PulseKind};

/// The strongest pulse that nobody has taken yet.
#[derive(Debug, Default)]
pub(super) struct Mailbox(AtomicU64);

const EMPTY: u64 = 0;

/// A run of bits in the word.
struct Field {
    shift: u32,
    bits: u32,
}

/// Never zero, which keeps a full word apart from [`EMPTY`].
const KIND: Field = Field { shift: 0, bits: 2 };
const INTENSITY: Field = Field { shift: 2, bits: 10 };
const SHARPNESS: Field = Field { shift: 12, bits: 7 };
const PAN: Field = Field { shift: 19, bits: 8 };
const BODY: Field = Field { shift: 27, bits: 7 };
/// Milliseconds, wrapping after twelve days.
const STAMP: Field = Field { shift: 34, bits: 30 };

impl Field {
    fn put(&self, value: u64) -> u64 {
        (value & ((1 << self.bits) - 1)) << self.shift
    }

    fn get(&self, word: u64) -> u64 {
        (word >> self.shift) & ((1 << self.bits) - 1)
    }
}

impl Mailbox {
    /// Posts `pulse`, unless a stronger one that is still fresh waits.
    pub fn post(&self, now: Duration, pulse: Pulse) {
        let word = pack(now, pulse.clamped());
        let _stronger_waits = self.0.try_update(Relaxed, Relaxed, |waiting| {
            let wins = INTENSITY.get(word) >= INTENSITY.get(waiting) || age(waiting, now) > MAX_PULSE_AGE;
            wins.then_some(word)
        });
    }

    /// Empties the mailbox. The pulse may be stale.
    pub fn take(&self, now: Duration) -> Option<Heard> {
        let word = self.0.swap(EMPTY, Relaxed);
        (word != EMPTY).then(|| Heard { at: now.saturating_sub(age(word, now)), pulse: unpack(word) })
    }
}

fn age(word: u64, now: Duration) -> Duration {
    let age_ms = STAMP.get(STAMP.put((now.as_millis() as u64).wrapping_sub(STAMP.get(word))));
    // Two threads read the clock, so a stamp can lie a moment ahead of `now`.
    let ahead_ms = (1 << STAMP.bits) - age_ms;
    Duration::from_millis(if ahead_ms < 60_000 { 0 } else { age_ms })
}

fn pack(now: Duration, pulse: Pulse) -> u64 {
    let steps = |value: f32, per_unit: f32| (value * per_unit).round() as u64;
    let kind = match pulse.kind {
        PulseKind::Shot => 1,
        PulseKind::Blast => 2,
        PulseKind::Impact => 3,
    };
    KIND.put(kind)
        | INTENSITY.put(steps(pulse.intensity, 1000.0))
        | SHARPNESS.put(steps(pulse.sharpness, 100.0))
        | PAN.put(steps(pulse.pan + 1.0, 100.0))
        | BODY.put(steps(pulse.body_s, 100.0))
        | STAMP.put(now.as_millis() as u64)
}

fn unpack(word: u64) -> Pulse {
    Pulse {
        kind: match KIND.get(word) {
            1 => PulseKind::Shot,
            2 => PulseKind::Blast,
            _ => PulseKind::Impact,
        },
        intensity: INTENSITY.get(word) as f32 / 1000.0,
        sharpness: SHARPNESS.get(word) as f32 / 100.0,
        pan: (PAN.get(word) as f32 - 100.0) / 100.0,
        body_s: BODY.get(word) as f32 / 100.0,
    }
}
