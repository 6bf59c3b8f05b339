//! The audio thread's end of a session.

use std::time::Duration;

use padfeel_haptics::{Frame, Listener};

use super::handle::{Handle, lock};

/// A detector that stamps its pulses with the session's time and wakes the device thread for them.
/// Using one neither allocates nor locks.
pub struct Ear {
    listener: Listener,
    session: Handle,
}

impl Handle {
    /// An ear for sound at this rate, with voice slots below `max_voices`. The first one feeds the WAV capture.
    pub fn ear(&self, sample_rate_hz: u32, max_voices: usize) -> Ear {
        let mut listener = Listener::new(self.exchange().clone(), sample_rate_hz, max_voices);
        lock(&self.0.files).capture_from(&mut listener);
        Ear { listener, session: self.clone() }
    }
}

impl Ear {
    /// Takes the next block of a finished mix.
    pub fn listen(&mut self, mix: &[Frame]) {
        self.with_listener(|listener, now| listener.hear_mix(now, mix));
    }

    /// Lends the listener, with the time. `work` returns whether it posted a pulse, as a mixer's `render` does.
    pub fn with_listener(&mut self, work: impl FnOnce(&mut Listener, Duration) -> bool) {
        if work(&mut self.listener, self.session.now()) {
            self.session.wake();
        }
    }
}
