//! Commands for an actuator that shapes each pulse by itself.

use std::time::Duration;

use super::{HapticCommand, Turn};
use crate::{MAX_PULSE_AGE, PulseKind};

#[derive(Debug, Default)]
pub(super) struct WholePulses {
    /// When the bodies that were sent will have died away.
    body_until: Duration,
    /// When the level that was asked to be held ends by itself.
    hold_until: Duration,
    /// When to end all that sooner.
    stop_at: Option<Duration>,
}

impl WholePulses {
    /// In fast fire, the level is held until the next pulse can take over.
    pub fn play(&mut self, Turn { now, pulse, kicked, sustain_until, pulse_gap, .. }: Turn) -> HapticCommand {
        let held = sustain_until.is_some_and(|until| until > now) && pulse.kind != PulseKind::Blast;
        let hold = if held { pulse_gap + MAX_PULSE_AGE } else { Duration::ZERO };
        self.hold_until = self.hold_until.max(now + hold);
        if !held {
            self.body_until = self.body_until.max(now + Duration::from_secs_f32(pulse.body_s));
        }
        self.stop_at = sustain_until.filter(|_| held);
        let kick = if pulse.kind == PulseKind::Shot { pulse.intensity } else { 0.0 };
        let triggers = kicked.map(|kicked| if kicked { kick } else { 0.0 });
        HapticCommand::Pulse { pulse, hold_s: hold.as_secs_f32(), triggers }
    }

    pub fn sustain(&mut self, until: Duration) {
        self.stop_at = self.stop_at.map(|_| until);
    }

    pub fn stop(&mut self, now: Duration) {
        let ringing_until = self.body_until.max(self.hold_until);
        *self = Self { body_until: now, hold_until: ringing_until, stop_at: Some(now) };
    }

    /// The end of fast fire waits for a blast's body, and needs no write once the hold has run out.
    pub fn follow_up_at(&self) -> Option<Duration> {
        self.stop_at.map(|stop| stop.max(self.body_until)).filter(|&stop| stop < self.hold_until)
    }

    pub fn follow_up(&mut self) -> HapticCommand {
        *self = Self::default();
        HapticCommand::Stop
    }
}
