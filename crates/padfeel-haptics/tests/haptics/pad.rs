//! A player with a pad attached, on a simulated clock that jumps from deadline to deadline.

use std::time::Duration;

use padfeel_haptics::{
    ActuatorKind, HapticCommand, Link, MotorLevels, Player, PlayerConfig, PlayerStats, Pulse, PulseKind,
};

pub const SHOT: Pulse =
    Pulse { kind: PulseKind::Shot, intensity: 0.8, sharpness: 0.5, pan: 0.0, body_s: 0.0 };
pub const WEAK: Pulse = Pulse { kind: PulseKind::Impact, intensity: 0.2, ..SHOT };
pub const BLAST: Pulse =
    Pulse { kind: PulseKind::Blast, intensity: 1.0, sharpness: 0.2, pan: 0.0, body_s: 0.6 };

/// When tests begin: after any grace of a pad that connected at 0.
pub const START_MS: u64 = 10_000;

pub fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub struct Pad {
    pub player: Player,
    /// Each command, with its time in milliseconds.
    pub writes: Vec<(u64, HapticCommand)>,
    pub now_ms: u64,
}

impl Pad {
    pub fn new(link: Link, actuator: ActuatorKind) -> Self {
        Self::configured(link, actuator, PlayerConfig::default())
    }

    pub fn configured(link: Link, actuator: ActuatorKind, config: PlayerConfig) -> Self {
        let mut player = Player::new(config);
        player.connect(Duration::ZERO, link, actuator);
        Self { player, writes: Vec::new(), now_ms: 0 }
    }

    /// Polls whenever the player asks to be, up to `end_ms`.
    pub fn run_until(&mut self, end_ms: u64) {
        while let Some(due) = self.player.next_poll().filter(|&due| due <= ms(end_ms)) {
            self.now_ms = self.now_ms.max(due.as_nanos().div_ceil(1_000_000) as u64);
            let command = self.player.poll(ms(self.now_ms));
            assert!(
                command.is_some() || self.player.next_poll() != Some(due),
                "the player would be polled in a busy loop"
            );
            self.writes.extend(command.map(|command| (self.now_ms, command)));
        }
        self.now_ms = end_ms;
    }

    pub fn offer(&mut self, at_ms: u64, pulse: Pulse) {
        self.run_until(at_ms);
        self.player.offer(ms(at_ms), pulse);
        self.run_until(at_ms);
    }

    /// Offers `count` shots from [`START_MS`] on, lets all die away, and returns the last one's time.
    pub fn fire(&mut self, count: u64, spacing_ms: u64) -> u64 {
        (0..count).for_each(|round| self.offer(START_MS + round * spacing_ms, SHOT));
        let last_ms = self.now_ms;
        self.settle();
        last_ms
    }

    pub fn settle(&mut self) {
        self.run_until(self.now_ms + 7000);
        assert_eq!(self.player.next_poll(), None);
    }

    pub fn stats(&self) -> PlayerStats {
        self.player.stats(ms(self.now_ms))
    }

    /// The motor writes, with times since [`START_MS`].
    pub fn levels(&self) -> Vec<(u64, MotorLevels)> {
        let levels = |&(at_ms, command): &(u64, _)| match command {
            HapticCommand::Motors(levels) => (at_ms - START_MS, levels),
            other => panic!("motors were sent {other:?}"),
        };
        self.writes.iter().map(levels).collect()
    }

    /// The whole pulses, with times since [`START_MS`].
    pub fn pulses(&self) -> Vec<(u64, Pulse)> {
        let pulse = |&(at_ms, command): &(u64, _)| match command {
            HapticCommand::Pulse { pulse, .. } => Some((at_ms - START_MS, pulse)),
            _ => None,
        };
        self.writes.iter().filter_map(pulse).collect()
    }

    pub fn shortest_write_gap_ms(&self) -> u64 {
        self.writes.windows(2).map(|pair| pair[1].0 - pair[0].0).min().unwrap_or(u64::MAX)
    }
}
