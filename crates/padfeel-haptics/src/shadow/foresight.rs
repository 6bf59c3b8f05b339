//! How much further ahead a game that mixes for itself is heard.
//!
//! In a mix, a detector takes from 2 to 48 ms to be sure of a sound, but it can tell how old the sound is. Hearing
//! early and holding each pulse back until its sound has a fixed age takes that spread out of the timing.

/// More gains little, as few sounds take longer.
const MOST_S: f64 = 0.03;
/// Given up each time that the game replaces sound that has been heard, since the jump back disturbs the detector.
const BACK_OFF_S: f64 = 0.01;
/// Seconds regained each second, so that a few cleared buffers do not cost the foresight for good.
const RECOVERY: f64 = 0.0002;

#[derive(Debug)]
pub(super) struct Foresight {
    seconds: f64,
    is_forgone: bool,
}

impl Foresight {
    pub fn new() -> Self {
        Self { seconds: MOST_S, is_forgone: false }
    }

    pub fn seconds(&self) -> f64 {
        if self.is_forgone { 0.0 } else { self.seconds }
    }

    /// With several buffers, a new sound would have to wait while a stream that is heard early runs dry.
    pub fn forgo(&mut self) {
        self.is_forgone = true;
    }

    pub fn back_off(&mut self) {
        self.seconds = (self.seconds - BACK_OFF_S).max(0.0);
    }

    pub fn recover(&mut self, elapsed_s: f64) {
        self.seconds = (self.seconds + RECOVERY * elapsed_s).min(MOST_S);
    }
}
