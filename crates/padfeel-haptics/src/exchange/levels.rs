//! The last few seconds of sound level, for the panel's picture.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// The time that one level covers.
pub const LEVEL_PERIOD: Duration = Duration::from_millis(20);
/// How many levels are kept.
pub const LEVEL_COUNT: usize = 256;

const PEAK_BITS: u32 = 16;
const FULL_SCALE: f32 = u16::MAX as f32;

/// Each word holds a period's number above its peak. A later period and a higher peak both make a larger
/// word, so one `fetch_max` updates it, and a period without sound reads as silence.
#[derive(Debug)]
pub(super) struct Levels(Box<[AtomicU64]>);

impl Default for Levels {
    fn default() -> Self {
        Self((0..LEVEL_COUNT).map(|_| AtomicU64::new(0)).collect())
    }
}

impl Levels {
    pub fn record(&self, from: Duration, to: Duration, peak: f32) {
        for period in (period_at(from)..=period_at(to)).take(LEVEL_COUNT) {
            self.slot(period).fetch_max(period << PEAK_BITS | u64::from((peak * FULL_SCALE) as u16), Relaxed);
        }
    }

    pub fn read(&self, now: Duration) -> Vec<f32> {
        let peak = |period: u64| {
            let word = self.slot(period).load(Relaxed);
            if word >> PEAK_BITS == period { f32::from(word as u16) / FULL_SCALE } else { 0.0 }
        };
        (0..LEVEL_COUNT as u64).rev().map(|age| period_at(now).checked_sub(age).map_or(0.0, peak)).collect()
    }

    fn slot(&self, period: u64) -> &AtomicU64 {
        &self.0[(period % LEVEL_COUNT as u64) as usize]
    }
}

fn period_at(time: Duration) -> u64 {
    time.as_millis() as u64 / LEVEL_PERIOD.as_millis() as u64
}
