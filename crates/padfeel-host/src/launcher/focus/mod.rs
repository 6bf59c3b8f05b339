//! Watching whether the game has the keyboard, whether it holds the cursor, and the real mouse's fire button.

mod console;
mod x11;

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use padfeel_core::Event;
use x11rb::errors::ConnectError;

use super::{Family, variable};
use crate::Handle;
use crate::session::lock;

/// Long enough for any link to take the write that stops its motors.
const MOTORS_STOP: Duration = Duration::from_millis(100);

/// Whether the game has the keyboard, as the session was last told.
#[derive(Clone)]
pub struct Focus {
    session: Handle,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    held: bool,
    /// A window of the game's that has had the focus.
    window: Option<u32>,
}

impl Focus {
    /// Starts watching the X display, or the console where there is no display at all.
    pub fn watch(session: &Handle, family: &Family) -> io::Result<Self> {
        let focus = Self { session: session.clone(), state: Arc::default() };
        let (watcher, family) = (focus.clone(), family.clone());
        if variable("DISPLAY").is_some() {
            session.spawn_unawaited("padfeel-focus", move |_| {
                match x11::watch(&watcher, family) {
                    // A display that cannot be reached has had its message, if keys were wanted.
                    Err(error) if !error.is::<ConnectError>() => {
                        log::warn!("no keys are sent, as the X display cannot be watched: {error}");
                    }
                    _ => {}
                }
                watcher.set(false);
            })?;
        } else if variable("WAYLAND_DISPLAY").is_none() {
            focus.set(true);
            session.spawn_unawaited("padfeel-focus", move |_| console::watch(&watcher))?;
        }
        Ok(focus)
    }

    /// Whether the game has a window that the player has used, in front or not.
    pub fn has_window(&self) -> bool {
        self.state().window.is_some()
    }

    /// Lets go of everything for the length of `absence`, in which this process may be stopped.
    pub fn while_away<T>(&self, absence: impl FnOnce() -> T) -> T {
        let state = self.state();
        self.session.send(Event::Focus(false));
        thread::sleep(MOTORS_STOP);
        let outcome = absence();
        self.session.send(Event::Focus(state.held));
        outcome
    }

    fn set(&self, held: bool) {
        let mut state = self.state();
        if std::mem::replace(&mut state.held, held) != held {
            log::debug!("the game {} the keyboard", if held { "has" } else { "no longer has" });
            self.session.send(Event::Focus(held));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}
