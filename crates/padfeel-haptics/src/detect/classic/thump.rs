//! Finds a transient in the bass of the mix.

use std::f32::consts::TAU;

use super::hop::{Clock, plausible, settle};

/// A burst of bass, measured a moment after it began.
#[derive(Clone, Copy, Debug)]
pub(super) struct Thump {
    /// How far the envelope stood above what the baseline explains.
    pub excess: f32,
    pub envelope: f32,
}

/// The band that carries an impact's weight.
const BAND_HZ: (f32, f32) = (10.0, 160.0);
const BASELINE_SPANS_S: [f32; 2] = [0.15, 1.5];
const SILENCE: f32 = 1e-4;
/// The least excess that is felt, at nominal volume.
const LEAST_EXCESS: f32 = 0.12 / 3.2;

#[derive(Debug)]
pub(super) struct ThumpFollower {
    poles: Poles,
    measure_hops: u32,
    warm_up_hops: u32,
    hops_heard: u32,
    offset: f32,
    bass: f32,
    envelope: f32,
    /// Trails the envelope, to tell a new rise from an old one that still rings.
    trail: f32,
    baseline: f32,
    /// How many hops the baseline averages. Few after silence, so that music which starts is soon part of it.
    span_hops: f32,
    spans_hops: [f32; 2],
    armed: bool,
    measuring: u32,
}

#[derive(Debug)]
struct Poles {
    offset: f32,
    bass: f32,
    attack: f32,
    release: f32,
    trail: f32,
}

impl ThumpFollower {
    pub fn new(clock: Clock) -> Self {
        Self {
            poles: Poles {
                offset: clock.pole(1.0 / (TAU * BAND_HZ.0)),
                bass: clock.pole(1.0 / (TAU * BAND_HZ.1)),
                attack: clock.pole(0.005),
                release: clock.pole(0.25),
                trail: clock.pole(0.04),
            },
            measure_hops: clock.hops(0.008),
            warm_up_hops: clock.hops(0.04),
            hops_heard: 0,
            offset: 0.0,
            bass: 0.0,
            envelope: 0.0,
            trail: 0.0,
            baseline: 0.0,
            span_hops: 0.0,
            spans_hops: BASELINE_SPANS_S.map(|seconds| clock.hops(seconds) as f32),
            armed: true,
            measuring: 0,
        }
    }

    /// Takes one hop's mean sample. `scale` multiplies the absolute thresholds.
    pub fn step(&mut self, sample: f32, scale: f32) -> Option<Thump> {
        self.follow(plausible(sample, self.offset));
        let excess = self.envelope - (1.9 * self.baseline + 0.02 * scale);
        if self.measuring > 0 {
            self.measuring -= 1;
            return (self.measuring == 0).then_some(Thump { excess, envelope: self.envelope });
        }
        if self.envelope <= 1.1 * self.trail {
            self.armed = true;
        } else if self.armed && excess >= LEAST_EXCESS * scale && self.envelope > 1.5 * self.trail {
            (self.armed, self.measuring) = (false, self.measure_hops);
        }
        None
    }

    fn follow(&mut self, sample: f32) {
        let poles = &self.poles;
        if self.hops_heard == 0 {
            self.offset = sample;
        }
        self.offset = settle(self.offset + poles.offset * (sample - self.offset));
        self.bass = settle(self.bass + poles.bass * (sample - self.offset - self.bass));
        let pole = if self.bass.abs() > self.envelope { poles.attack } else { poles.release };
        self.envelope = settle(self.envelope + pole * (self.bass.abs() - self.envelope));
        self.trail = settle(self.trail + poles.trail * (self.envelope - self.trail));
        let [shortest, longest] = self.spans_hops;
        self.span_hops =
            if self.baseline < SILENCE { shortest } else { (self.span_hops + 0.5).clamp(shortest, longest) };
        self.baseline = settle(self.baseline + (self.envelope - self.baseline) / self.span_hops);
        // Music that is already playing when listening starts is the baseline, not an event.
        if self.hops_heard < self.warm_up_hops {
            self.hops_heard += 1;
            (self.baseline, self.trail) = (self.envelope, self.envelope);
        }
    }
}
