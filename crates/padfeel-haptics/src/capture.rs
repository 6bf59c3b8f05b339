//! A copy of what the detector hears, for a WAV file that another thread writes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use rtrb::{Consumer, Producer, RingBuffer};

use crate::Frame;

/// How long the reader may stall before sound is lost.
const RING_SECONDS: usize = 4;

/// The audio thread's end.
#[derive(Debug)]
pub(crate) struct Tap {
    ring: Producer<Frame>,
    frames_left: u64,
    frames_lost: Arc<AtomicU64>,
}

/// The reading end of [`Listener::capture`](crate::Listener::capture).
#[derive(Debug)]
pub struct Capture {
    ring: Consumer<Frame>,
    sample_rate_hz: u32,
    frames_left: u64,
    frames_lost: Arc<AtomicU64>,
}

pub(crate) fn open(sample_rate_hz: u32, length: Duration) -> (Tap, Capture) {
    let (producer, consumer) = RingBuffer::new(RING_SECONDS * sample_rate_hz as usize);
    let frames_left = (length.as_secs_f64() * f64::from(sample_rate_hz)).round() as u64;
    let frames_lost = Arc::new(AtomicU64::new(0));
    let tap = Tap { ring: producer, frames_left, frames_lost: Arc::clone(&frames_lost) };
    (tap, Capture { ring: consumer, sample_rate_hz, frames_left, frames_lost })
}

impl Tap {
    pub fn write(&mut self, mix: &[Frame]) {
        let wanted = &mix[..self.frames_left.min(mix.len() as u64) as usize];
        let (written, lost) = self.ring.push_partial_slice(wanted);
        self.frames_left -= written.len() as u64;
        if !lost.is_empty() {
            self.frames_lost.fetch_add(lost.len() as u64, Relaxed);
        }
    }
}

impl Capture {
    /// The rate of the frames.
    pub fn sample_rate_hz(&self) -> u32 {
        self.sample_rate_hz
    }

    /// The frames that have come since the last call. Call it at least once a second.
    pub fn drain(&mut self) -> impl Iterator<Item = Frame> + '_ {
        std::iter::from_fn(|| self.ring.pop().ok().inspect(|_| self.frames_left -= 1))
    }

    /// Whether all has been drained: the length asked for, or what came before the listener was dropped.
    pub fn is_finished(&self) -> bool {
        self.frames_left == 0 || self.ring.is_abandoned() && self.ring.is_empty()
    }

    /// How many frames were left out because nobody drained them in time.
    pub fn frames_lost(&self) -> u64 {
        self.frames_lost.load(Relaxed)
    }
}
