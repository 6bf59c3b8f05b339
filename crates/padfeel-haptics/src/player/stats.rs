//! What became of the pulses.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Pulse;

/// What became of one pulse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// It was sent to the pad.
    Played,
    /// The link allowed no pulse in time, or a stronger one took the turn.
    Rate,
    /// The pad had only just connected.
    Grace,
    /// Haptics are suspended because the pad kept dropping.
    Suspended,
    /// No pad was connected.
    Disconnected,
    /// Strength is zero, or the player was told to stop.
    Muted,
    /// The pad refused it.
    Failed,
}

/// One recent pulse, for the panel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PulseRecord {
    /// When it was heard.
    pub at: Duration,
    /// The pulse, before strength.
    pub pulse: Pulse,
    /// Whether it played, or why not.
    pub outcome: Outcome,
}

/// The counters of a [`Player`](super::Player). Times are in seconds since the session began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayerStats {
    /// See [`Outcome::Played`].
    pub pulses_played: u64,
    /// See [`Outcome::Rate`].
    pub held_rate: u64,
    /// See [`Outcome::Grace`].
    pub held_grace: u64,
    /// See [`Outcome::Suspended`].
    pub held_suspended: u64,
    /// See [`Outcome::Disconnected`].
    pub held_disconnected: u64,
    /// See [`Outcome::Muted`].
    pub held_muted: u64,
    /// See [`Outcome::Failed`].
    pub pulses_failed: u64,
    /// Commands of every kind.
    pub writes: u64,
    /// Times that a pad connected.
    pub connects: u64,
    /// Times that a pad went away.
    pub disconnects: u64,
    /// Wireless drops soon after a pulse.
    pub disconnects_after_pulses: u64,
    /// Times that haptics were suspended.
    pub suspensions: u64,
    /// What is left of the current suspension.
    pub suspension_left_s: f64,
    /// The least time between two pulses at present.
    pub min_interval_ms: u64,
    /// Whether the link guard is on.
    pub guard_enabled: bool,
    /// When a pad last connected.
    pub last_connect_s: Option<f64>,
    /// When a pad last went away.
    pub last_disconnect_s: Option<f64>,
    /// When a pulse was last played.
    pub last_played_s: Option<f64>,
}

impl PlayerStats {
    pub(super) fn counter(&mut self, outcome: Outcome) -> &mut u64 {
        match outcome {
            Outcome::Played => &mut self.pulses_played,
            Outcome::Rate => &mut self.held_rate,
            Outcome::Grace => &mut self.held_grace,
            Outcome::Suspended => &mut self.held_suspended,
            Outcome::Disconnected => &mut self.held_disconnected,
            Outcome::Muted => &mut self.held_muted,
            Outcome::Failed => &mut self.pulses_failed,
        }
    }
}
