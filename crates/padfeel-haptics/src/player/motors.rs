//! The level over time that makes a slow rumble motor feel like a pulse.

use std::time::Duration;

use super::{MotorLevels, Turn};
use crate::PulseKind;

/// Of two equal shots that run into each other the second is this much softer, so that each is felt.
const OFFBEAT_GAIN: f32 = 0.7;
/// A fading body is written in steps of this length.
const FADE_STEP: Duration = Duration::from_millis(40);
/// The shortest pulse on a motor that already spins.
const SHORTEST_TAP: Duration = Duration::from_millis(20);

/// Maximum interval between writes of a non-zero level. Hosts stop the motors 500 ms after the last write.
const REFRESH_INTERVAL: Duration = Duration::from_millis(300);

/// One pulse's share of the level: full until `fade_from`, then falling to nothing at `until`.
#[derive(Clone, Copy, Debug, Default)]
struct Layer {
    intensity: f32,
    sharpness: f32,
    fade_from: Duration,
    until: Duration,
}

impl Layer {
    /// The share of the full level that is left at `now`.
    fn left(&self, now: Duration) -> f32 {
        if now >= self.until {
            0.0
        } else if now <= self.fade_from {
            1.0
        } else {
            (self.until - now).div_duration_f32(self.until - self.fade_from)
        }
    }

    /// How much is still to be felt from `now` on: the level times the time that is left.
    fn weight(&self, now: Duration) -> f32 {
        self.intensity * self.left(now) * self.until.saturating_sub(now).as_secs_f32()
    }

    /// Both motors are full at middling sharpness. A body loses its edge as it fades.
    fn low_and_high(&self, now: Duration) -> (f32, f32) {
        let left = self.left(now);
        let low = (1.6 - 1.2 * self.sharpness).min(1.0);
        let high = (0.2 + 1.6 * self.sharpness).min(1.0) * left;
        (self.intensity * left * low, self.intensity * left * high)
    }
}

/// The newest pulse, over the earlier one that has the most left to be felt.
#[derive(Debug, Default)]
pub(super) struct Motors {
    tap: Layer,
    body: Layer,
    kicks: bool,
    /// The levels that the pad has, and when they were last compared with the layers.
    written: MotorLevels,
    sampled_at: Duration,
    /// When an unchanged `written` level is due to be written again.
    refresh_at: Duration,
}

impl Motors {
    pub fn play(
        &mut self,
        Turn { now, pulse, kicked, sustain_until, pulse_length, .. }: Turn,
    ) -> MotorLevels {
        let spinning = now <= self.tap.until && self.tap.intensity > 0.0;
        let sustain_until = sustain_until.filter(|_| pulse.kind != PulseKind::Blast);
        let fade_from = now + if spinning && sustain_until.is_some() { SHORTEST_TAP } else { pulse_length };
        let layer = Layer {
            intensity: pulse.intensity,
            sharpness: pulse.sharpness,
            fade_from,
            until: fade_from.max(now + Duration::from_secs_f32(pulse.body_s)),
        };
        if sustain_until.is_none() && layer.weight(now) >= self.body.weight(now) {
            self.body = layer;
        }
        let offbeat = spinning && (pulse.intensity - self.tap.intensity).abs() < 0.1 * pulse.intensity;
        let intensity = pulse.intensity * if offbeat { OFFBEAT_GAIN } else { 1.0 };
        let until = fade_from.max(sustain_until.unwrap_or_default());
        self.tap = Layer { intensity, fade_from: until, until, ..layer };
        self.kicks = pulse.kind == PulseKind::Shot;
        self.follow_up(now, kicked);
        self.refresh_at = now + REFRESH_INTERVAL;
        self.written
    }

    /// Keeps the newest pulse's level until `until`, if it still lasts at `now`.
    pub fn sustain(&mut self, now: Duration, until: Duration) {
        if now < self.tap.until {
            self.tap.until = self.tap.until.max(until);
            self.tap.fade_from = self.tap.until;
        }
    }

    pub fn stop(&mut self) {
        (self.tap, self.body) = Default::default();
    }

    /// When the levels next need writing. A fade goes in steps no shorter than `pulse_gap`; its end does not wait.
    pub fn follow_up_at(&self, kicked: [bool; 2], pulse_gap: Duration) -> Option<Duration> {
        if (0..2).any(|side| self.written.triggers[side] > 0.0 && !kicked[side]) {
            return Some(self.sampled_at);
        }
        let lasting = [self.tap, self.body].into_iter().filter(|layer| layer.until > self.sampled_at);
        let next_change = lasting.map(|layer| layer.fade_from).min().unwrap_or_default();
        let step = next_change.max(self.sampled_at + FADE_STEP.max(pulse_gap));
        let end = self.tap.until.max(self.body.until).max(self.sampled_at);
        (self.written != MotorLevels::OFF).then_some(step.min(end).min(self.refresh_at))
    }

    /// The levels at `now`, if they differ from those that the pad has or are due for a refresh.
    pub fn follow_up(&mut self, now: Duration, kicked: [bool; 2]) -> Option<MotorLevels> {
        let (tap, body) = (self.tap.low_and_high(now), self.body.low_and_high(now));
        let kick = if self.kicks { self.tap.intensity * self.tap.left(now) } else { 0.0 };
        let triggers = kicked.map(|kicked| if kicked { kick } else { 0.0 });
        let levels = MotorLevels { low: tap.0.max(body.0), high: tap.1.max(body.1), triggers };
        self.sampled_at = now;
        let needs_refresh = levels != MotorLevels::OFF && now >= self.refresh_at;
        if levels == self.written && !needs_refresh {
            return None;
        }
        self.written = levels;
        self.refresh_at = now + REFRESH_INTERVAL;
        Some(levels)
    }
}
