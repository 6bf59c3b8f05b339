//! The device that takes keys and mouse, with no check of where they go.

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;

use padfeel_core::input::GameInput;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::ConnectionExt as _;
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::uinput::Uinput;
use super::{Result, Route, xtest};
use crate::launcher::{display, variable};

pub enum Injector {
    Uinput(Uinput),
    Xtest(Arc<RustConnection>),
}

impl Injector {
    /// Opens the launcher's `route` a second time, in the watchdog's process.
    pub fn open_for_watchdog(route: Route) -> Result<Self> {
        if route == Route::Uinput {
            return Ok(Self::Uinput(Uinput(io::stdout().as_fd().try_clone_to_owned()?.into())));
        }
        let (connection, _) = display::connect(&variable("DISPLAY").unwrap_or_default())?;
        // The launcher may stall while it has the server grabbed.
        connection.xtest_grab_control(true)?.check()?;
        Ok(Self::Xtest(connection.into()))
    }

    /// For XTEST, `input` goes out with the next [`flush`](Self::flush).
    pub fn emit(&mut self, input: GameInput) -> Result<()> {
        match self {
            Self::Uinput(uinput) => Ok(uinput.emit(input)?),
            Self::Xtest(connection) => Ok(xtest::emit(connection, input)?),
        }
    }

    pub fn flush(&self) -> Result<()> {
        match self {
            Self::Uinput(_) => Ok(()),
            Self::Xtest(connection) => Ok(connection.flush()?),
        }
    }

    /// Sends `releases` in the launcher's stead, and waits until they have been taken, however long the server stalls.
    /// Errors are ignored: they mean that the display or the device is gone, and its keys with it.
    pub fn recover(&mut self, releases: &[GameInput], ends_server_grab: bool) {
        if let Self::Xtest(connection) = self {
            if ends_server_grab {
                let _ = connection.ungrab_server();
            }
            // The launcher's last presses come first.
            let _ = connection.sync();
        }
        let _ = releases.iter().try_for_each(|&release| self.emit(release));
        if let Self::Xtest(connection) = self {
            let _ = connection.sync();
        }
    }
}
