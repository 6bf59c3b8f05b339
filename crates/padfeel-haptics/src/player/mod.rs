//! From pulses to commands for one pad: strength, pacing, the link guard and motor envelopes.

mod command;
mod guard;
mod motors;
mod stats;
mod whole;

use std::collections::VecDeque;
use std::time::Duration;

use crate::{Heard, MAX_PULSE_AGE, Pulse, PulseKind};
pub use command::{ActuatorKind, HapticCommand, Link, MotorLevels};
use guard::Guard;
pub use guard::GuardConfig;
use motors::Motors;
pub use stats::{Outcome, PlayerStats, PulseRecord};
use whole::WholePulses;

const RECENT_PULSES: usize = 128;
/// How late the next shot of fast fire may be before the fire counts as over. Games fire on frame boundaries.
const FIRE_JITTER: Duration = Duration::from_millis(20);

/// The player's say in how pulses feel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayerConfig {
    /// Multiplies every intensity, from 0 (off) to 4.
    pub strength: f32,
    /// How long a motor is driven for one pulse. Rumble motors need about 50 ms to spin up.
    pub pulse_length: Duration,
    /// Whether the player's own shots also kick the trigger that fires them.
    pub trigger_kick: bool,
    /// Pacing, grace and suspension.
    pub guard: GuardConfig,
}

impl Default for PlayerConfig {
    fn default() -> Self {
        Self {
            strength: 1.0,
            pulse_length: Duration::from_millis(60),
            trigger_kick: true,
            guard: GuardConfig::default(),
        }
    }
}

/// Paces pulses into commands for one pad.
///
/// [`offer`](Self::offer) each pulse, and [`poll`](Self::poll) after every call and at [`next_poll`](Self::next_poll).
#[derive(Debug, Default)]
pub struct Player {
    config: PlayerConfig,
    guard: Guard,
    fire_triggers: [bool; 2],
    output: Output,
    /// When a pulse last played, and when the one before it did.
    played: [Option<Duration>; 2],
    stats: PlayerStats,
    recent: VecDeque<PulseRecord>,
}

/// All that is forgotten when a pad goes away.
#[derive(Debug, Default)]
struct Output {
    /// The strongest pulse that waits for the link.
    waiting: Option<Heard>,
    /// The strength for that pulse. It is applied last, so that it never decides which pulse plays.
    strength: f32,
    last_heard: Option<Duration>,
    /// While fire is too fast for the link: when the next shot is overdue.
    sustain_until: Option<Duration>,
    last_pulse: Option<Duration>,
    last_write: Option<Duration>,
    /// Of these two, only the one for the pad's actuator is ever played.
    motors: Motors,
    whole: WholePulses,
}

/// A pulse whose turn on the link has come, and all that shapes it.
#[derive(Clone, Copy, Debug)]
struct Turn {
    now: Duration,
    pulse: Pulse,
    kicked: [bool; 2],
    sustain_until: Option<Duration>,
    pulse_length: Duration,
    pulse_gap: Duration,
}

impl Player {
    /// A player with no pad.
    pub fn new(config: PlayerConfig) -> Self {
        let mut player = Self::default();
        player.configure(config);
        player
    }

    /// Applies to the pulses offered from now on.
    pub fn configure(&mut self, config: PlayerConfig) {
        self.config = config;
        self.guard.config = config.guard;
    }

    /// Plays on this pad from now on. One that was connected is replaced, without counting as a drop.
    pub fn connect(&mut self, now: Duration, link: Link, actuator: ActuatorKind) {
        self.forget_pad();
        self.guard.connect(now, link, actuator);
        self.stats.connects += 1;
        self.stats.last_connect_s = Some(now.as_secs_f64());
    }

    /// The connected pad now plays through another kind of actuator. The caller silences the old one.
    pub fn set_actuator(&mut self, actuator: ActuatorKind) {
        self.guard.set_actuator(actuator);
        (self.output.motors, self.output.whole) = Default::default();
    }

    /// The pad has gone. Nothing that waited is played on the next one.
    pub fn disconnect(&mut self, now: Duration) {
        self.forget_pad();
        self.guard.disconnect(now, self.played[0], &mut self.stats);
    }

    /// Says which of the pad's triggers, left and right, are held to fire. Only those are kicked.
    pub fn set_fire_triggers(&mut self, held: [bool; 2]) {
        self.fire_triggers = held;
    }

    /// Offers a pulse that was heard at `at`.
    pub fn offer(&mut self, at: Duration, pulse: Pulse) {
        self.admit(Heard { at, pulse: pulse.clamped() }, self.config.strength);
    }

    /// Offers [`Pulse::TEST`], whatever the strength. The link guard still applies.
    pub fn test_pulse(&mut self, now: Duration) {
        self.admit(Heard { at: now, pulse: Pulse::TEST }, 1.0);
    }

    /// Brings the pad to rest as soon as the link allows, as on losing focus.
    pub fn stop(&mut self, now: Duration) {
        self.settle_waiting(Outcome::Muted);
        self.output.sustain_until = None;
        self.output.motors.stop();
        self.output.whole.stop(now);
    }

    /// The pad refused the latest pulse, which then counts neither as played nor against the link.
    pub fn note_failure(&mut self) {
        let sent = |record: &&mut PulseRecord| matches!(record.outcome, Outcome::Played | Outcome::Failed);
        if let Some(record) = self.recent.iter_mut().rfind(sent)
            && record.outcome == Outcome::Played
        {
            record.outcome = Outcome::Failed;
            self.stats.pulses_played -= 1;
            self.stats.pulses_failed += 1;
            self.played = [self.played[1], None];
        }
    }

    /// The sequence number of the latest pulse that [`poll`](Self::poll) started. Its fade steps share it.
    pub fn get_pulse_sequence(&self) -> u64 {
        self.stats.pulses_played + self.stats.pulses_failed
    }

    /// The command that is due at `now`, if one is.
    pub fn poll(&mut self, now: Duration) -> Option<HapticCommand> {
        let (_, actuator) = self.guard.pad()?;
        self.drop_stale(now);
        let command = match self.output.waiting {
            Some(heard) if now >= self.pulse_allowed_at() => self.play(now, heard, actuator),
            _ if self.follow_up_at().is_some_and(|due| now >= due) => self.follow_up(now, actuator)?,
            _ => return None,
        };
        self.output.last_write = Some(now);
        self.stats.writes += 1;
        Some(command)
    }

    /// When [`poll`](Self::poll) may next have a command, which can be in the past. `None` while at rest.
    pub fn next_poll(&self) -> Option<Duration> {
        let pulse = self.output.waiting.map(|heard| heard.at.max(self.pulse_allowed_at()));
        pulse.into_iter().chain(self.follow_up_at()).min()
    }

    /// About how long the connected pad takes from a command to a feeling, from typical component figures.
    pub fn actuator_delay(&self) -> Duration {
        let Some((link, actuator)) = self.guard.pad() else { return Duration::ZERO };
        let start_ms = if actuator == ActuatorKind::Motors { 20 } else { 10 };
        let radio_ms = if link == Link::Wireless { 10 } else { 0 };
        Duration::from_millis(start_ms + radio_ms)
    }

    /// The counters.
    pub fn stats(&self, now: Duration) -> PlayerStats {
        PlayerStats {
            suspension_left_s: self.guard.suspension_left(now).as_secs_f64(),
            min_interval_ms: self.guard.pulse_gap(now).as_millis() as u64,
            guard_enabled: self.config.guard.enabled,
            last_played_s: self.played[0].map(|time| time.as_secs_f64()),
            ..self.stats
        }
    }

    /// The latest pulses and what became of each, in the order in which that was settled.
    pub fn recent(&self) -> impl DoubleEndedIterator<Item = PulseRecord> + '_ {
        self.recent.iter().copied()
    }

    fn admit(&mut self, heard: Heard, strength: f32) {
        let (at, felt) = (heard.at, heard.pulse.intensity * strength > 0.0);
        if let Some(refusal) = if felt { self.guard.refusal(at) } else { Some(Outcome::Muted) } {
            return self.settle(heard, refusal);
        }
        self.track_fire(at);
        self.drop_stale(at);
        // Compared as they would be felt when the link opens, so one that will be stale by then blocks nothing.
        let opens = at.max(self.pulse_allowed_at());
        let worth = |heard: Heard| felt_at(heard, opens).map_or(0.0, |pulse| pulse.intensity);
        if self.output.waiting.is_some_and(|waiting| worth(waiting) > worth(heard)) {
            self.settle(heard, Outcome::Rate);
        } else {
            self.settle_waiting(Outcome::Rate);
            (self.output.waiting, self.output.strength) = (Some(heard), strength);
        }
    }

    /// Notices fire that is too fast to be played as separate pulses, and keeps the level up through it.
    fn track_fire(&mut self, at: Duration) {
        let mut shortest = self.guard.pulse_gap(at);
        if matches!(self.guard.pad(), Some((_, ActuatorKind::Motors))) {
            shortest = shortest.max(self.config.pulse_length + self.guard.write_gap());
        }
        let output = &mut self.output;
        let interval = output.last_heard.replace(at).map(|last| at.saturating_sub(last));
        output.sustain_until =
            interval.filter(|&interval| interval < shortest).map(|interval| at + interval + FIRE_JITTER);
        if let Some(until) = output.sustain_until {
            output.motors.sustain(at, until);
            output.whole.sustain(until);
        }
    }

    fn play(&mut self, now: Duration, heard: Heard, actuator: ActuatorKind) -> HapticCommand {
        let pulse = felt_at(heard, now).unwrap_or(heard.pulse);
        let turn = Turn {
            now,
            pulse: Pulse { intensity: pulse.intensity * self.output.strength, ..pulse }.clamped(),
            kicked: self.kicked(),
            sustain_until: self.output.sustain_until,
            pulse_length: self.config.pulse_length,
            pulse_gap: self.guard.pulse_gap(now),
        };
        self.settle_waiting(Outcome::Played);
        (self.played, self.output.last_pulse) = ([Some(now), self.played[0]], Some(now));
        match actuator {
            ActuatorKind::Motors => HapticCommand::Motors(self.output.motors.play(turn)),
            ActuatorKind::Coils | ActuatorKind::CoreHaptics => self.output.whole.play(turn),
        }
    }

    /// The write that fades or ends what is playing.
    fn follow_up(&mut self, now: Duration, actuator: ActuatorKind) -> Option<HapticCommand> {
        match actuator {
            ActuatorKind::Motors => {
                self.output.motors.follow_up(now, self.kicked()).map(HapticCommand::Motors)
            }
            ActuatorKind::Coils | ActuatorKind::CoreHaptics => Some(self.output.whole.follow_up()),
        }
    }

    fn follow_up_at(&self) -> Option<Duration> {
        let written = self.output.last_write?;
        let motors = self.output.motors.follow_up_at(self.kicked(), self.guard.pulse_gap(written));
        Some(motors.or(self.output.whole.follow_up_at())?.max(written + self.guard.write_gap()))
    }

    fn pulse_allowed_at(&self) -> Duration {
        let after_pulse = self.output.last_pulse.map(|last| last + self.guard.pulse_gap(last));
        let after_write = self.output.last_write.map(|last| last + self.guard.write_gap());
        after_pulse.max(after_write).unwrap_or_default()
    }

    fn kicked(&self) -> [bool; 2] {
        self.fire_triggers.map(|held| held && self.config.trigger_kick)
    }

    fn drop_stale(&mut self, now: Duration) {
        if self.output.waiting.is_some_and(|heard| felt_at(heard, now).is_none()) {
            self.settle_waiting(Outcome::Rate);
        }
    }

    fn forget_pad(&mut self) {
        self.settle_waiting(Outcome::Disconnected);
        self.output = Output::default();
    }

    fn settle_waiting(&mut self, outcome: Outcome) {
        if let Some(heard) = self.output.waiting.take() {
            self.settle(heard, outcome);
        }
    }

    fn settle(&mut self, Heard { at, pulse }: Heard, outcome: Outcome) {
        *self.stats.counter(outcome) += 1;
        if self.recent.len() == RECENT_PULSES {
            self.recent.pop_front();
        }
        self.recent.push_back(PulseRecord { at, pulse, outcome });
    }
}

/// What is left to feel of a pulse at `now`. A late attack is dropped, but a blast that still rumbles keeps
/// the rest of its body: otherwise one weak pulse would hide it for a whole gap.
fn felt_at(Heard { at, pulse }: Heard, now: Duration) -> Option<Pulse> {
    let age = now.saturating_sub(at);
    if age <= MAX_PULSE_AGE {
        return Some(pulse);
    }
    let body_s = pulse.body_s - age.as_secs_f32();
    let rest = Pulse { intensity: pulse.intensity * body_s / pulse.body_s, sharpness: 0.0, body_s, ..pulse };
    (pulse.kind == PulseKind::Blast && body_s > 0.0).then_some(rest)
}
