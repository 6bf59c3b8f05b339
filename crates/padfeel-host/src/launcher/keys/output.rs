//! The launcher's sink: keeps the keys that are down in step with those that the engine asks for.

use std::time::Duration;

use padfeel_core::input::{GameInput, Pressable};

use super::guard::{Delivery, WindowGuard};
use super::shortcuts::remove_shortcut_modifiers;
use super::{Injector, Result};
use crate::InputSink;
use crate::launcher::watchdog::{HEARTBEAT_INTERVAL, Watchdog};

pub struct GuardedOutput {
    injector: Injector,
    /// `None` on a console.
    guard: Option<WindowGuard>,
    watchdog: Watchdog,
    /// What the engine holds down, in order.
    requested: Vec<Pressable>,
    /// What is really down. The rest of `requested` is withheld, or waits until it would reach the game.
    pressed: Vec<Pressable>,
    next_heartbeat: Duration,
    /// The modifiers that have had their warning for being withheld.
    reported_modifiers: Vec<Pressable>,
}

impl GuardedOutput {
    pub fn new(injector: Injector, guard: Option<WindowGuard>, watchdog: Watchdog) -> Self {
        Self {
            injector,
            guard,
            watchdog,
            requested: Vec::new(),
            pressed: Vec::new(),
            next_heartbeat: Duration::ZERO,
            reported_modifiers: Vec::new(),
        }
    }

    fn send_input(&mut self, input: GameInput) -> Result<()> {
        let (pressable, down) = match input {
            GameInput::Key { key, down } => (Pressable::Key(key), down),
            GameInput::MouseButton { button, down } => (Pressable::MouseButton(button), down),
            GameInput::Wheel(_) => {
                self.synchronize(true)?;
                self.send_guarded(input)?;
                self.send_status(None);
                return self.synchronize(false);
            }
            GameInput::MouseMove { dx, dy } => {
                return match &mut self.guard {
                    Some(guard) => guard.move_pointer(&mut self.injector, [dx, dy]),
                    None => self.injector.emit(input),
                };
            }
            GameInput::Gamepad(_) => return Ok(()),
        };
        self.requested.retain(|&requested| requested != pressable);
        self.requested.extend(down.then_some(pressable));
        self.synchronize(false)
    }

    /// Releases what may no longer be down, and then presses what may.
    fn synchronize(&mut self, is_wheel_turning: bool) -> Result<()> {
        let allowed = remove_shortcut_modifiers(&self.requested, is_wheel_turning, self.guard.is_none());
        for &modifier in self.requested.iter().filter(|requested| !allowed.contains(requested)) {
            if let (Pressable::Key(key), false) = (modifier, self.reported_modifiers.contains(&modifier)) {
                self.reported_modifiers.push(modifier);
                let name = key.name().unwrap_or_default();
                log::warn!(
                    "{name} is withheld while it would form a desktop shortcut with other held bindings"
                );
            }
        }
        self.release_except(&allowed)?;
        for pressable in allowed {
            if !self.pressed.contains(&pressable) {
                match self.send_guarded(pressable.to_input(true))? {
                    Delivery::Sent => self.pressed.push(pressable),
                    Delivery::Deferred => {}
                    Delivery::Refused => self.requested.retain(|&requested| requested != pressable),
                }
                self.send_status(None);
            }
        }
        Ok(())
    }

    fn release_except(&mut self, retained: &[Pressable]) -> Result<()> {
        let released: Vec<_> = self.pressed.extract_if(.., |pressed| !retained.contains(pressed)).collect();
        if !released.is_empty() {
            released.iter().rev().try_for_each(|pressable| self.injector.emit(pressable.to_input(false)))?;
            self.injector.flush()?;
            self.send_status(None);
        }
        Ok(())
    }

    /// Sends a press or a turn of the wheel, if it would reach the game.
    fn send_guarded(&mut self, input: GameInput) -> Result<Delivery> {
        self.send_status(Some(input));
        match &mut self.guard {
            Some(guard) => guard.send_press(&mut self.injector, input, &self.pressed),
            None => self.injector.emit(input).map(|()| Delivery::Sent),
        }
    }

    /// Tells the watchdog what is down, and of a press that is about to be sent.
    fn send_status(&self, pending: Option<GameInput>) {
        let pending_release = pending.and_then(|input| match input {
            GameInput::Key { key, .. } => Some(Pressable::Key(key)),
            GameInput::MouseButton { button, .. } => Some(Pressable::MouseButton(button)),
            _ => None,
        });
        let releases = self.pressed.iter().chain(&pending_release).map(|pressable| pressable.to_input(false));
        self.watchdog.send_status(releases.collect(), pending.is_some());
    }

    fn run_timers(&mut self, now: Duration) -> Result<()> {
        if now >= self.next_heartbeat {
            self.next_heartbeat = now + HEARTBEAT_INTERVAL;
            if self.watchdog.has_intervened() {
                self.release_except(&[])?;
            }
            if !self.pressed.is_empty() {
                self.send_status(None);
            }
            self.guard.iter_mut().try_for_each(WindowGuard::update)?;
            self.synchronize(false)?;
        }
        self.guard.iter_mut().try_for_each(|guard| guard.repeat_key(&self.pressed))
    }
}

impl InputSink for GuardedOutput {
    fn send(&mut self, _now: Duration, inputs: &[GameInput]) {
        for &input in inputs {
            if let Err(error) = self.send_input(input) {
                log::debug!("cannot send {input:?}: {error}");
            }
        }
    }

    fn poll(&mut self, now: Duration) {
        // A display that is gone has had its message from the focus thread.
        let _ = self.run_timers(now);
    }
}
