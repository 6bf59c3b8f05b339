//! The unit of feeling that detectors produce and actuators play.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A pulse that has waited longer than this no longer belongs to its sound, and is dropped.
pub const MAX_PULSE_AGE: Duration = Duration::from_millis(100);

/// What made the sound, as far as a detector can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PulseKind {
    /// The player's own weapon.
    Shot,
    /// An explosion nearby.
    Blast,
    /// Any other sudden sound.
    Impact,
}

/// One event to be felt, before the player's strength setting and the link's pacing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pulse {
    /// What made the sound.
    pub kind: PulseKind,
    /// How hard, from 0 to 1.
    pub intensity: f32,
    /// From 0, a thud, to 1, a crack.
    pub sharpness: f32,
    /// From -1, left, to 1, right.
    pub pan: f32,
    /// How long the body takes to die away after the attack, from 0 (a bare tap) to 1 second.
    pub body_s: f32,
}

impl Pulse {
    /// The pulse that shows whether a pad can buzz at all.
    pub const TEST: Self =
        Self { kind: PulseKind::Impact, intensity: 1.0, sharpness: 0.5, pan: 0.0, body_s: 0.0 };

    /// The same pulse with every field in its range, and zero where it was not a number.
    #[must_use]
    pub fn clamped(self) -> Self {
        let clamp = |value: f32, least| if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) };
        Self {
            kind: self.kind,
            intensity: clamp(self.intensity, 0.0),
            sharpness: clamp(self.sharpness, 0.0),
            pan: clamp(self.pan, -1.0),
            body_s: clamp(self.body_s, 0.0),
        }
    }
}

/// A pulse, and when its sound was heard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heard {
    /// When, since the session began.
    pub at: Duration,
    /// What is to be felt.
    pub pulse: Pulse,
}
