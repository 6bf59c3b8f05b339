//! Keeps haptics from bringing down a wireless link.

use std::time::Duration;

use super::{ActuatorKind, Link, Outcome, PlayerStats};

/// Xbox firmware crashes or sticks when Bluetooth rumble writes come faster.
const WIRELESS_WRITE_GAP: Duration = Duration::from_millis(50);
/// A DualSense under Core Haptics drops at five to eight pulses a second, and holds at four.
const CAUTIOUS_PULSE_GAP: Duration = Duration::from_millis(250);
const WIRELESS_GRACE: Duration = Duration::from_secs(3);
/// A wireless drop this soon after a pulse is a strike.
const LINK_WINDOW: Duration = Duration::from_secs(10);
/// Two strikes this close together suspend haptics.
const STRIKE_WINDOW: Duration = Duration::from_secs(120);
const FIRST_SUSPENSION: Duration = Duration::from_secs(60);
const LONGEST_SUSPENSION: Duration = Duration::from_secs(480);
/// After this much play without a strike, pacing and the suspension's length return to normal.
const PROBATION: Duration = Duration::from_secs(600);
/// Plugging a cable in ends the radio link. A wired pad that appears this soon explains the drop.
const CABLE_SWAP: Duration = Duration::from_secs(5);

/// The player's overrides of the link guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardConfig {
    /// Without the guard there is no pacing, grace or suspension.
    pub enabled: bool,
    /// The least time between two pulses, on every link. `None` chooses by link.
    pub min_interval: Option<Duration>,
    /// How long after connecting a pad gets no pulse, on every link. `None` is 3 s, for wireless pads only.
    pub connect_grace: Option<Duration>,
    /// Overrides the link type that the pad was connected with.
    pub link: Option<Link>,
}

impl Default for GuardConfig {
    fn default() -> Self {
        Self { enabled: true, min_interval: None, connect_grace: None, link: None }
    }
}

#[derive(Clone, Copy, Debug)]
struct Connection {
    link: Link,
    actuator: ActuatorKind,
    since: Duration,
}

/// What the strikes so far have led to.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    /// A strike that waits for a second one.
    open_strike: Option<Duration>,
    last_suspension: Duration,
    suspended_until: Duration,
    cautious_until: Duration,
}

#[derive(Debug, Default)]
pub(super) struct Guard {
    pub config: GuardConfig,
    connection: Option<Connection>,
    record: Record,
    /// The latest strike's time and the record before it, in case a cable explains it.
    before_strike: Option<(Duration, Record)>,
}

impl Guard {
    pub fn connect(&mut self, now: Duration, link: Link, actuator: ActuatorKind) {
        if let Some((strike, record)) = self.before_strike.take()
            && self.resolve_link(link) == Link::Wired
            && now <= strike + CABLE_SWAP
        {
            self.record = record;
        }
        self.connection = Some(Connection { link, actuator, since: now });
    }

    pub fn set_actuator(&mut self, actuator: ActuatorKind) {
        self.connection = self.connection.map(|connection| Connection { actuator, ..connection });
    }

    /// Ends the connection. Pulling a cable is never the fault of a pulse.
    pub fn disconnect(&mut self, now: Duration, last_played: Option<Duration>, stats: &mut PlayerStats) {
        let Some(connection) = self.connection.take() else { return };
        stats.disconnects += 1;
        stats.last_disconnect_s = Some(now.as_secs_f64());
        if self.resolve_link(connection.link) == Link::Wireless
            && last_played.is_some_and(|played| now <= played + LINK_WINDOW)
        {
            stats.disconnects_after_pulses += 1;
            if self.config.enabled {
                self.strike(now, stats);
            }
        }
    }

    fn strike(&mut self, now: Duration, stats: &mut PlayerStats) {
        self.before_strike = Some((now, self.record));
        let record = &mut self.record;
        if now >= record.cautious_until {
            *record = Record::default();
        }
        if record.open_strike.take().is_some_and(|first| now <= first + STRIKE_WINDOW) {
            record.last_suspension = (2 * record.last_suspension).clamp(FIRST_SUSPENSION, LONGEST_SUSPENSION);
            record.suspended_until = now + record.last_suspension;
            stats.suspensions += 1;
        } else {
            record.open_strike = Some(now);
        }
        record.cautious_until = now.max(record.suspended_until) + PROBATION;
    }

    pub fn pad(&self) -> Option<(Link, ActuatorKind)> {
        self.connection.map(|connection| (self.resolve_link(connection.link), connection.actuator))
    }

    fn resolve_link(&self, detected: Link) -> Link {
        self.config.link.unwrap_or(detected)
    }

    /// Why no pulse may play at `now`, pacing aside.
    pub fn refusal(&self, now: Duration) -> Option<Outcome> {
        let Some(connection) = self.connection else { return Some(Outcome::Disconnected) };
        let wireless = self.resolve_link(connection.link) == Link::Wireless;
        let grace =
            self.config.connect_grace.unwrap_or(if wireless { WIRELESS_GRACE } else { Duration::ZERO });
        if !self.suspension_left(now).is_zero() {
            Some(Outcome::Suspended)
        } else if self.config.enabled && now.saturating_sub(connection.since) < grace {
            Some(Outcome::Grace)
        } else {
            None
        }
    }

    pub fn suspension_left(&self, now: Duration) -> Duration {
        match self.pad() {
            Some((Link::Wired, _)) => Duration::ZERO,
            _ if !self.config.enabled => Duration::ZERO,
            _ => self.record.suspended_until.saturating_sub(now),
        }
    }

    /// The least time between any two writes.
    pub fn write_gap(&self) -> Duration {
        match self.pad() {
            Some((Link::Wireless, ActuatorKind::Motors)) if self.config.enabled => WIRELESS_WRITE_GAP,
            _ => Duration::ZERO,
        }
    }

    /// The least time between the starts of two pulses.
    pub fn pulse_gap(&self, now: Duration) -> Duration {
        let cautious = now < self.record.cautious_until
            || self.pad() == Some((Link::Wireless, ActuatorKind::CoreHaptics));
        let gap = match self.config.min_interval {
            _ if !self.config.enabled => Duration::ZERO,
            Some(interval) => interval,
            None if cautious => CAUTIOUS_PULSE_GAP,
            None => Duration::ZERO,
        };
        gap.max(self.write_gap())
    }
}
