//! Tells the session of the focus, the cursor and the real mouse's fire button on an X display.

use std::error::Error;
use std::time::{Duration, Instant};

use padfeel_core::Event as EngineEvent;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::Event;
use x11rb::protocol::xfixes::{ConnectionExt as _, CursorNotifyMask};
use x11rb::protocol::xinput::{self, ConnectionExt as _, XIEventMask};

use super::Focus;
use crate::launcher::window::WindowTracker;
use crate::launcher::{Family, variable};

/// The wait when no event comes, for changes that send none.
const RECHECK: Duration = Duration::from_secs(2);
/// The focus counts once it has stayed this long. At the end of Alt-Tab it passes through the game on its way to
/// another window, which would get the keys, or lose the focus again to a click.
const STAY: Duration = Duration::from_millis(200);
/// A game that gets the focus back takes the cursor again within this time, unless a menu is open.
const RECAPTURE: Duration = Duration::from_millis(500);
/// By now a game under Wayland that has shown no X window will not show one.
const FIRST_WINDOW: Duration = Duration::from_secs(30);
const FIRE_BUTTON: u32 = 1;

struct Watcher<'a> {
    tracker: WindowTracker,
    focus: &'a Focus,
    focused_since: Option<Instant>,
    cursor_captured: bool,
}

pub fn watch(focus: &Focus, family: Family) -> Result<(), Box<dyn Error>> {
    let mut watcher = Watcher::connect(focus, family)?;
    let under_wayland = variable("WAYLAND_DISPLAY").is_some();
    let mut expected_window = under_wayland && focus.session.drives_by_keys();
    while focus.session.is_running() {
        let (had_window, looked_at) = (focus.has_window(), Instant::now());
        watcher.look()?;
        // After a splash screen on XWayland, the game itself may be a Wayland window.
        if under_wayland && had_window && !focus.has_window() {
            focus.session.send(EngineEvent::WindowGone);
        }
        expected_window &= !focus.has_window();
        if expected_window && focus.session.now() > FIRST_WINDOW {
            expected_window = false;
            log::warn!(
                "no keys are sent, as the game has shown no X window. Set it to use X11, not Wayland."
            );
        }
        let milestones =
            watcher.focused_since.into_iter().flat_map(|since| [since + STAY, since + RECAPTURE]);
        let next = milestones.filter(|&at| at > looked_at).min();
        watcher.wait_for_change(next.unwrap_or(looked_at + RECHECK))?;
    }
    Ok(())
}

impl<'a> Watcher<'a> {
    fn connect(focus: &'a Focus, family: Family) -> Result<Self, Box<dyn Error>> {
        let tracker = WindowTracker::connect(family)?;
        let buttons = XIEventMask::RAW_BUTTON_PRESS | XIEventMask::RAW_BUTTON_RELEASE;
        let mask = xinput::EventMask { deviceid: xinput::Device::ALL_MASTER.into(), mask: vec![buttons] };
        tracker.connection.xinput_xi_select_events(tracker.root, &[mask])?;
        tracker.connection.xfixes_select_cursor_input(tracker.root, CursorNotifyMask::DISPLAY_CURSOR)?;
        Ok(Self { tracker, focus, focused_since: None, cursor_captured: false })
    }

    /// Passes on the mouse's fire, and returns at `deadline` or once something else may have changed.
    fn wait_for_change(&mut self, deadline: Instant) -> Result<(), ReplyError> {
        loop {
            let mut changed = false;
            self.tracker.connection.flush()?;
            while let Some(event) = self.tracker.connection.poll_for_event()? {
                changed |= self.take(&event);
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()).filter(|_| !changed) else {
                return Ok(());
            };
            let timeout = Timespec::try_from(left).ok();
            let _interrupted =
                poll(&mut [PollFd::new(self.tracker.connection.stream(), PollFlags::IN)], timeout.as_ref());
        }
    }

    /// Returns whether the event may bear on the focus or the cursor.
    fn take(&mut self, event: &Event) -> bool {
        match event {
            Event::XinputRawButtonPress(button) | Event::XinputRawButtonRelease(button) => {
                let down = matches!(event, Event::XinputRawButtonPress(_));
                // A game with no window that we can see is felt too, so its clicks count.
                let is_elsewhere = self.focused_since.is_none() && self.focus.has_window();
                if button.detail == FIRE_BUTTON && !(down && is_elsewhere) {
                    self.focus.session.send(EngineEvent::MouseFire(down));
                }
                false
            }
            Event::XfixesCursorNotify(_) => self.focused_since.is_some(),
            _ => self.tracker.handle_event(event),
        }
    }

    fn look(&mut self) -> Result<(), ReplyError> {
        let window = self.tracker.find_focused_game_window()?;
        let held = window.is_some();
        self.focused_since = held.then(|| self.focused_since.unwrap_or_else(Instant::now));
        self.focus.set(self.focused_since.is_some_and(|since| since.elapsed() >= STAY));
        let used = window.or(self.focus.state().window);
        self.focus.state().window = used.filter(|&used| held || self.tracker.is_game_window(used));
        self.follow_cursor();
        Ok(())
    }

    fn follow_cursor(&mut self) {
        let Some(focused_since) = self.focused_since else { return };
        let Ok(captured) = self.tracker.is_cursor_hidden() else { return };
        if captured != self.cursor_captured && (captured || focused_since.elapsed() >= RECAPTURE) {
            self.cursor_captured = captured;
            self.focus.session.send(EngineEvent::CursorCaptured(captured));
        }
    }
}
