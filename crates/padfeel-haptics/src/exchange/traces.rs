//! What the detector has seen in each voice, for finding out why a sound was not felt.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::detect::VoiceTrace;
use crate::mixer::MAX_VOICES;

/// More than a game of that age plays at once, and few enough to read.
const MOST_LISTED: usize = 64;

/// One word a slot: the level's bits above the count of rises.
#[derive(Debug)]
pub(super) struct Traces(Box<[AtomicU64]>);

impl Default for Traces {
    fn default() -> Self {
        Self((0..MAX_VOICES).map(|_| AtomicU64::new(0)).collect())
    }
}

impl Traces {
    pub fn record(&self, trace: VoiceTrace) {
        if let Some(word) = self.0.get(trace.slot) {
            word.store(u64::from(trace.loudest.to_bits()) << 32 | u64::from(trace.rises), Relaxed);
        }
    }

    pub fn read(&self) -> Vec<VoiceTrace> {
        let words = self.0.iter().map(|word| word.load(Relaxed)).enumerate().filter(|&(_, word)| word != 0);
        let trace = |(slot, word): (usize, u64)| VoiceTrace {
            slot,
            loudest: f32::from_bits((word >> 32) as u32),
            rises: word as u32,
        };
        words.take(MOST_LISTED).map(trace).collect()
    }
}
