//! Finding the game's window while it has the keyboard, on an X display that may be XWayland's or gamescope's.
//!
//! Whichever window has the keyboard is asked for its focus events, so the loss of focus is known as soon as
//! the game knows it, with or without a window manager.

use std::error::Error;
use std::process;
use std::sync::Arc;

use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::Event;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xfixes::ConnectionExt as _;
use x11rb::protocol::xinput::ConnectionExt as _;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, InputFocus, MapState,
    NotifyDetail, NotifyMode, Window,
};
use x11rb::rust_connection::RustConnection;

use super::{Family, display, variable};

/// Who has grabbed the keyboard, as far as focus events tell: nobody can ask.
#[derive(Clone, Copy, PartialEq)]
enum Grab {
    /// Nobody, or the focused window itself.
    Harmless,
    /// Another window, such as a screen locker's.
    Elsewhere,
    /// The focus moved during a grab.
    Unknown,
}

/// A connection to the display, and what its events have said of the keyboard.
pub struct WindowTracker {
    pub connection: Arc<RustConnection>,
    pub root: Window,
    family: Family,
    /// The property to take a window's process from, where the server's ids are of another namespace.
    pid_property: Option<Atom>,
    /// The window with the keyboard, whose events we get.
    watched: Window,
    grab: Grab,
}

impl WindowTracker {
    pub fn connect(family: Family) -> Result<Self, Box<dyn Error>> {
        let (connection, root) = display::connect(&variable("DISPLAY").unwrap_or_default())?;
        // From 2.1 on, raw events come even while the game grabs the mouse.
        connection.xinput_xi_query_version(2, 2)?.reply()?;
        connection.xfixes_query_version(5, 0)?.reply()?;
        let connection = Arc::new(connection);
        let mut tracker =
            Self { connection, root, family, pid_property: None, watched: NONE, grab: Grab::Harmless };
        tracker.select_events(root)?;
        if tracker.find_owner_pid(tracker.connection.setup().resource_id_base) != Some(process::id()) {
            tracker.pid_property = Some(tracker.connection.intern_atom(false, b"_NET_WM_PID")?.reply()?.atom);
        }
        Ok(tracker)
    }

    /// Asks for the events that tell when `window` gains or loses the keyboard or the pointer, or moves.
    pub fn select_events(&self, window: Window) -> Result<(), ReplyError> {
        let events = EventMask::FOCUS_CHANGE
            | EventMask::ENTER_WINDOW
            | EventMask::LEAVE_WINDOW
            | EventMask::STRUCTURE_NOTIFY;
        self.connection
            .change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(events))?;
        Ok(())
    }

    /// Takes one of the connection's events, and returns whether the game's window must be looked up again.
    pub fn handle_event(&mut self, event: &Event) -> bool {
        match event {
            Event::FocusOut(out) if out.event == self.watched && out.mode == NotifyMode::GRAB => {
                self.grab =
                    if out.detail == NotifyDetail::INFERIOR { Grab::Harmless } else { Grab::Elsewhere };
            }
            Event::FocusOut(change) | Event::FocusIn(change) if change.mode != NotifyMode::GRAB => {
                self.grab =
                    if change.mode == NotifyMode::WHILE_GRABBED { Grab::Unknown } else { Grab::Harmless };
            }
            Event::FocusIn(into) if into.event == self.watched => self.grab = Grab::Harmless,
            // Each switch between the real keyboard and XTEST's sends every client a `MappingNotify`.
            Event::Error(_) | Event::MappingNotify(_) => return false,
            _ => {}
        }
        true
    }

    /// The game's window that gets keys now, if any does.
    pub fn find_focused_game_window(&mut self) -> Result<Option<Window>, ReplyError> {
        // The focus may move on before its window's events are selected, so ask until it has stayed.
        loop {
            let window = self.find_keyboard_window()?;
            if std::mem::replace(&mut self.watched, window) == window || window == NONE {
                break;
            }
            self.select_events(window)?;
        }
        let window = match self.grab {
            Grab::Harmless => self.watched,
            Grab::Elsewhere => self.find_grabbing_window()?.unwrap_or(NONE),
            Grab::Unknown => self.find_grabbing_window()?.unwrap_or(self.watched),
        };
        Ok(self.is_game_window(window).then_some(window))
    }

    /// Whether the cursor is invisible, as a game that takes the mouse makes it. Trying a grab would tell too, but could
    /// make the game's own fail.
    pub fn is_cursor_hidden(&self) -> Result<bool, ReplyError> {
        let cursor = self.connection.xfixes_get_cursor_image()?.reply()?;
        Ok(cursor.cursor_image.iter().all(|argb| argb >> 24 == 0))
    }

    fn find_keyboard_window(&self) -> Result<Window, ReplyError> {
        let window = self.connection.get_input_focus()?.reply()?.focus;
        if window != u32::from(InputFocus::POINTER_ROOT) && window != self.root {
            return Ok(window);
        }
        // Keys then go to the window under the pointer, which XWayland knows only while it is over one of its own.
        match variable("WAYLAND_DISPLAY") {
            Some(_) => Ok(NONE),
            None => Ok(self.connection.query_pointer(self.root)?.reply()?.child),
        }
    }

    /// The window in front, if it stands outside the window manager's rule, as do those of screen lockers, pop-up
    /// menus and old full-screen games.
    fn find_grabbing_window(&self) -> Result<Option<Window>, ReplyError> {
        let attributes =
            |window| Some((window, self.connection.get_window_attributes(window).ok()?.reply().ok()?));
        let mut from_the_front =
            self.connection.query_tree(self.root)?.reply()?.children.into_iter().rev().filter_map(attributes);
        let front = from_the_front.find(|(_, attributes)| attributes.map_state == MapState::VIEWABLE);
        Ok(front.filter(|(_, attributes)| attributes.override_redirect).map(|(window, _)| window))
    }

    pub fn is_game_window(&self, window: Window) -> bool {
        window != NONE && self.find_owner_pid(window).is_some_and(|pid| self.family.accepts_window(pid))
    }

    /// The process that made `window`.
    fn find_owner_pid(&self, window: Window) -> Option<u32> {
        if let Some(property) = self.pid_property {
            let reply = self
                .connection
                .get_property(false, window, property, AtomEnum::CARDINAL, 0, 1)
                .ok()?
                .reply()
                .ok()?;
            return reply.value32()?.next();
        }
        let query = [ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID }];
        self.connection.res_query_client_ids(&query).ok()?.reply().ok()?.ids.first()?.value.first().copied()
    }
}
