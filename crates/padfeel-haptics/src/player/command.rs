//! What a pad is told, and what kinds of pad there are.

use serde::{Deserialize, Serialize};

use crate::Pulse;

/// How a pad is attached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// A cable, or a virtual pad.
    #[default]
    Wired,
    /// Bluetooth or another radio, which too many writes can bring down.
    Wireless,
}

/// What makes a pad shake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActuatorKind {
    /// Rumble motors, which take [`HapticCommand::Motors`].
    #[default]
    Motors,
    /// Voice coils fed with a waveform, which take whole pulses.
    Coils,
    /// Apple's Core Haptics, which takes whole pulses.
    CoreHaptics,
}

/// Levels from 0 to 1, which hold until the next command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MotorLevels {
    /// The heavy, low-pitched motor.
    pub low: f32,
    /// The light, high-pitched motor.
    pub high: f32,
    /// The kick in the left and the right trigger.
    pub triggers: [f32; 2],
}

impl MotorLevels {
    /// Everything at rest.
    pub const OFF: Self = Self { low: 0.0, high: 0.0, triggers: [0.0; 2] };
}

/// One write to the pad, with strength and pacing already applied.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HapticCommand {
    /// Sets the motors. The last of a run is always [`MotorLevels::OFF`].
    Motors(MotorLevels),
    /// Plays one pulse, on an actuator that shapes it by itself.
    Pulse {
        /// What is to be felt.
        pulse: Pulse,
        /// How long to keep its level after the attack: above zero when fire is too fast for the link.
        hold_s: f32,
        /// The kick in the left and the right trigger, from 0 to 1.
        triggers: [f32; 2],
    },
    /// Silences whatever still plays, on any kind of actuator.
    Stop,
}

impl HapticCommand {
    /// Whether this command only brings the pad to rest.
    pub fn is_silent(&self) -> bool {
        matches!(self, Self::Stop | Self::Motors(MotorLevels::OFF))
    }
}
