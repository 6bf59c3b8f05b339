//! Sending keys and mouse to the game and to nothing else: by XTEST, or by uinput where that cannot serve.

mod guard;
mod injector;
mod keyboard;
mod output;
mod shortcuts;
mod target;
mod uinput;
mod xtest;

use std::error::Error;
use std::fs::File;
use std::io;

use padfeel_core::input::GameInput;
use serde::{Deserialize, Serialize};
use x11rb::connection::RequestConnection;
use x11rb::protocol::xtest::ConnectionExt as _;

use super::watchdog::Watchdog;
use super::window::WindowTracker;
use super::{Family, variable};
use crate::InputSink;
use crate::pad::UDEV_RULE_FIX;
use guard::WindowGuard;
pub(super) use injector::Injector;
use output::GuardedOutput;
use uinput::Uinput;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// What `padfeel run` and `padfeel doctor` say where XTEST goes through a Wayland desktop's portal.
pub const PORTAL_NOTICE: &str = "your desktop may ask to allow remote control, and hold the keys back until you do, since padfeel may not open /dev/uinput";

/// How keys reach the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Route {
    /// A virtual keyboard and mouse in the kernel.
    Uinput,
    /// The X server's test extension.
    Xtest,
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Uinput { "uinput" } else { "XTEST" })
    }
}

/// Why keys cannot be sent.
#[derive(Debug, thiserror::Error)]
#[error("{why}. To fix: {fix}")]
pub struct NoRoute {
    /// What is missing.
    pub why: String,
    /// What the player can do about it.
    pub fix: &'static str,
}

/// Who routes a display's input.
#[derive(Clone, Copy, PartialEq)]
enum DisplayKind {
    /// The X server itself.
    X11,
    /// gamescope, whose display has only the game. Kernel keys would go to the desktop around it.
    Gamescope,
    /// A Wayland desktop, which takes XTEST through its remote-control portal.
    DesktopXwayland,
}

/// An open route.
pub struct Backend {
    injector: Injector,
    /// `None` on a console.
    guard: Option<WindowGuard>,
}

impl Backend {
    /// Opens the route that `padfeel run` would take here, or says what is missing and how to fix it. No key is sent.
    pub fn probe() -> Result<Self, NoRoute> {
        Self::open(&Family::new())
    }

    pub(super) fn open(family: &Family) -> Result<Self, NoRoute> {
        match variable("DISPLAY") {
            Some(display) => Self::open_display(family).map_err(|error| NoRoute {
                why: format!("cannot use the X display {display} ({error})"),
                fix: "start padfeel from the desktop that the game runs on",
            }),
            None if variable("WAYLAND_DISPLAY").is_some() => Err(NoRoute {
                why: "Wayland does not say which window has the keyboard".to_owned(),
                fix: "turn on XWayland, or start the game as `gamescope -- padfeel run ...`",
            }),
            None if variable("SSH_CONNECTION").is_some() => Err(NoRoute {
                why: "over SSH they would go to whatever is on that machine's screen".to_owned(),
                fix: "set DISPLAY to its desktop, or unset SSH_CONNECTION if the game has the console",
            }),
            None => match Uinput::open() {
                Ok(uinput) => Ok(Self { injector: Injector::Uinput(uinput), guard: None }),
                Err(error) => Err(NoRoute {
                    why: format!(
                        "there is no X display, and /dev/uinput cannot be opened ({})",
                        error.kind()
                    ),
                    fix: UDEV_RULE_FIX,
                }),
            },
        }
    }

    /// Only XTEST can be made atomic with a check of the focus, so uinput serves just to avoid the portal.
    fn open_display(family: &Family) -> Result<Self> {
        let tracker = WindowTracker::connect(family.clone())?;
        tracker.connection.xtest_get_version(2, 2)?.reply()?;
        let display_kind = if variable("GAMESCOPE_WAYLAND_DISPLAY").is_some() {
            DisplayKind::Gamescope
        } else if tracker.connection.extension_information("XWAYLAND")?.is_some() {
            DisplayKind::DesktopXwayland
        } else {
            DisplayKind::X11
        };
        let injector = match (display_kind == DisplayKind::DesktopXwayland).then(Uinput::open) {
            Some(Ok(uinput)) => Injector::Uinput(uinput),
            _ => Injector::Xtest(tracker.connection.clone()),
        };
        Ok(Self { injector, guard: Some(WindowGuard::new(tracker, display_kind)?) })
    }

    /// How keys reach the game.
    pub fn get_route(&self) -> Route {
        if matches!(self.injector, Injector::Uinput(_)) { Route::Uinput } else { Route::Xtest }
    }

    /// Whether [`PORTAL_NOTICE`] applies.
    pub fn uses_portal(&self) -> bool {
        let is_on_wayland =
            self.guard.as_ref().is_some_and(|guard| guard.display_kind == DisplayKind::DesktopXwayland);
        is_on_wayland && self.get_route() == Route::Xtest
    }

    /// A second handle to the uinput device, if that is the route.
    pub(super) fn clone_device(&self) -> Option<io::Result<File>> {
        let Injector::Uinput(uinput) = &self.injector else { return None };
        Some(uinput.0.try_clone())
    }

    pub(super) fn into_sink(mut self, watchdog: Watchdog) -> Box<dyn InputSink> {
        if self.uses_portal() {
            log::warn!("{PORTAL_NOTICE}. To fix: {UDEV_RULE_FIX}");
            // The first event raises the dialog, which should come before the game and not in the middle of it.
            let _ = self
                .injector
                .emit(GameInput::MouseMove { dx: 0, dy: 0 })
                .and_then(|()| self.injector.flush());
        }
        Box::new(GuardedOutput::new(self.injector, self.guard, watchdog))
    }
}
