//! Keeps one voice a fixed lead ahead of a real play cursor.
//!
//! The cursor moves in steps of 10 ms or so, on the sound card's clock. Jumping after it would put clicks in
//! the sound, which a detector takes for attacks, so the voice's rate is bent instead.

use std::ops::Range;

use super::MAX_LAG_S;

/// The cursor's steps are averaged over this long.
const SMOOTHING_S: f64 = 0.04;
/// An error is worked off over this long. At four times the smoothing, it does not overshoot.
const CATCH_UP_S: f64 = 4.0 * SMOOTHING_S;
/// The most that the rate is bent, as a share of it.
const MAX_BEND: f64 = 0.15;
/// The usual size of a cursor's step. Larger ones are learnt.
const STEP_S: f64 = 0.01;
/// A cursor that has not moved for this long, or that its voice has left this far behind, is stuck.
const STUCK_S: f64 = 0.06;
/// Resampling reads this many frames past its position.
const OVERREAD_FRAMES: f64 = 3.0;

/// Positions are in the buffer's frames, and keep growing as a ring goes round.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chase {
    pub looping: bool,
    length: f64,
    /// Where the real cursor was last seen.
    pub played: f64,
    /// Where it should be by now, which tells how often it has gone round since.
    expected: f64,
    /// Where the voice is.
    pub read: f64,
    /// Where the sound ends that has been written and not yet played.
    fresh_end: f64,
    /// Whether the game has written to the buffer while it played.
    streamed: bool,
    /// By how much the voice trails its place, smoothed.
    behind_s: f64,
    /// The least that the cursor has lately moved by.
    step_s: f64,
    /// For how long it has not moved.
    still_s: f64,
}

/// What one cursor says of the time.
pub(super) struct Due {
    /// How much rendering would take the voice to its place, as far as a cursor that moves in steps can tell.
    pub span_s: Range<f64>,
    pub is_still: bool,
}

impl Chase {
    pub fn new(frame: usize, length: usize, looping: bool) -> Self {
        let (at, length) = (frame as f64, length as f64);
        let fresh_end = at + length;
        Self {
            looping,
            length,
            played: at,
            expected: at,
            read: at,
            fresh_end,
            streamed: false,
            behind_s: 0.0,
            step_s: STEP_S,
            still_s: 0.0,
        }
    }

    pub fn pass(&mut self, elapsed_s: f64, rate_hz: f64) {
        self.expected += elapsed_s * rate_hz;
        self.still_s += elapsed_s;
    }

    /// Takes a new reading of the real cursor.
    pub fn observe(&mut self, frame: usize, rate_hz: f64) {
        let frame = frame as f64;
        // A sound that does not loop stays in the lap that it is in.
        let laps = if self.looping { ((self.expected - frame) / self.length).round() } else { self.lap() };
        let played = frame + laps * self.length;
        if played > self.played {
            self.step_s = ((played - self.played) / rate_hz).clamp(STEP_S, 1.1 * self.step_s);
            self.still_s = 0.0;
        }
        (self.played, self.expected) = (played, played);
    }

    /// By how much the voice trails its place, which is `lead_s` past the cursor.
    fn gap_s(&self, lead_s: f64, rate_hz: f64) -> f64 {
        (self.played - self.read) / rate_hz + lead_s
    }

    /// Goes straight to its place if it is too far off to catch up, and returns whether it was.
    pub fn jump(&mut self, lead_s: f64, rate_hz: f64) -> bool {
        let is_lost = self.gap_s(lead_s, rate_hz).abs() > MAX_LAG_S;
        if is_lost {
            (self.read, self.behind_s) = (self.played + lead_s.max(0.0) * rate_hz, 0.0);
        }
        is_lost
    }

    pub fn due(&self, lead_s: f64, rate_hz: f64) -> Due {
        let (gap_s, doubt_s) = (self.gap_s(lead_s, rate_hz), 0.6 * self.step_s);
        Due { span_s: gap_s - doubt_s..gap_s + doubt_s, is_still: self.still_s > STUCK_S }
    }

    /// Compares the voice with its place, `elapsed_s` after the last time.
    pub fn steer(&mut self, lead_s: f64, rate_hz: f64, elapsed_s: f64) {
        self.behind_s += (self.gap_s(lead_s, rate_hz) - self.behind_s) * (elapsed_s / SMOOTHING_S).min(1.0);
    }

    /// The rate to render at, as a share of the real one.
    pub fn speed(&self, lead_s: f64, rate_hz: f64) -> f64 {
        let is_stuck = self.gap_s(lead_s, rate_hz) < -STUCK_S;
        if is_stuck { 0.0 } else { 1.0 + (self.behind_s / CATCH_UP_S).clamp(-MAX_BEND, MAX_BEND) }
    }

    /// How many frames the voice can go before it would read what a stream has yet to replace.
    pub fn written(&self) -> f64 {
        // Once the cursor itself has passed the fresh sound, the old is what really plays.
        let starves = self.streamed && self.looping && self.fresh_end > self.played;
        if starves { (self.fresh_end - OVERREAD_FRAMES - self.read).max(0.0) } else { f64::INFINITY }
    }

    /// Notes a write of `frames` from `frame` on, and returns the position at which that frame next plays.
    pub fn note_write(&mut self, frame: usize, frames: usize) -> f64 {
        let start = self.played + (frame as f64 - self.played).rem_euclid(self.length);
        self.fresh_end = self.fresh_end.max((start + frames as f64).min(self.played + self.length));
        self.streamed = true;
        start
    }

    /// Notes that the voice has gone on to this frame of the buffer.
    pub fn read_on_to(&mut self, frame: usize) {
        self.read += (frame as f64 - self.frame() as f64).rem_euclid(self.length);
    }

    /// Where in the buffer the voice is.
    pub fn frame(&self) -> usize {
        self.read.rem_euclid(self.length) as usize
    }

    /// How many frames of a sound that does not loop the voice has left.
    pub fn left(&self) -> f64 {
        (self.lap() + 1.0) * self.length - self.read
    }

    fn lap(&self) -> f64 {
        (self.played / self.length).floor()
    }
}
