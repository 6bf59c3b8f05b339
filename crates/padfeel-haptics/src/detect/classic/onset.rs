//! Finds a sharp rise in one signal's level.

use super::hop::{Clock, settle};

/// A rise, measured a moment after it began.
#[derive(Clone, Copy, Debug)]
pub(super) struct Onset {
    /// The highest that the fast envelope stood.
    pub level: f32,
    /// The slow envelope when the rise began.
    pub floor: f32,
    /// The highest that the slow envelope had lately stood.
    pub crest: f32,
}

/// The follower's constants at one hop rate and game volume.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    fast: f32,
    slow: f32,
    /// What is left of the crest after a hop.
    crest: f32,
    peak_hops: u32,
    gap_hops: u32,
    /// How far above the slow envelope the fast one may stand and still count as settled.
    margin: f32,
}

const MARGIN: f32 = 0.005;

impl Shape {
    pub fn new(clock: Clock) -> Self {
        Self {
            fast: clock.pole(0.003),
            slow: clock.pole(0.015),
            crest: 1.0 - clock.pole(0.2),
            peak_hops: clock.hops(0.005),
            gap_hops: clock.hops(1.0 / 22.0),
            margin: MARGIN,
        }
    }

    pub fn at_volume(self, volume: f32) -> Self {
        Self { margin: MARGIN * volume, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Armed,
    Measuring {
        hops_left: u32,
        onset: Onset,
    },
    /// Arms again once the attack has settled, so that a sustained sound rises only once.
    Disarmed,
}

/// A fast envelope, and a slow one that lags it. The default is ready for a sound's very first attack.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Follower {
    fast: f32,
    slow: f32,
    crest: f32,
    gap_left: u32,
    state: State,
}

impl Follower {
    /// Takes one hop's mean magnitude.
    #[inline]
    pub fn step(&mut self, level: f32, shape: &Shape) -> Option<Onset> {
        self.fast += shape.fast * (level - self.fast);
        self.slow += shape.slow * (self.fast - self.slow);
        self.crest *= shape.crest;
        if self.slow > self.crest {
            self.crest = self.slow;
        }
        self.gap_left = self.gap_left.saturating_sub(1);
        let settled = self.fast < 1.2 * self.slow + shape.margin;
        match &mut self.state {
            State::Armed if !settled && self.gap_left == 0 && self.fast > 2.0 * self.slow => {
                let onset = Onset { level: self.fast, floor: self.slow, crest: self.crest };
                self.state = State::Measuring { hops_left: shape.peak_hops, onset };
            }
            State::Measuring { hops_left, onset } => {
                onset.level = onset.level.max(self.fast);
                *hops_left -= 1;
                if *hops_left == 0 {
                    let onset = *onset;
                    (self.state, self.gap_left) = (State::Disarmed, shape.gap_hops);
                    return Some(onset);
                }
            }
            State::Disarmed if settled => self.state = State::Armed,
            _ => {}
        }
        None
    }

    /// The fast envelope.
    pub fn level(&self) -> f32 {
        self.fast
    }

    /// Flushes envelopes that have died away, and says whether more silence would change nothing.
    pub fn rest(&mut self) -> bool {
        [self.fast, self.slow, self.crest] = [self.fast, self.slow, self.crest].map(settle);
        self.fast == 0.0 && self.crest == 0.0 && self.gap_left == 0 && matches!(self.state, State::Armed)
    }
}
