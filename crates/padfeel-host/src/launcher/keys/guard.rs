//! Confining keys and mouse to the game's window on an X display.
//!
//! Injected input goes to whichever window has the keyboard or the pointer. So each press is checked and sent within one
//! server grab, during which no other client can move the focus or a window. Where a Wayland compositor routes the input,
//! the check still runs, but the compositor does not wait for it.

use std::time::{Duration, Instant};

use padfeel_core::input::{GameInput, Key, Pressable};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::ConnectionExt as _;

use super::keyboard::{KeyRepeat, KeyStatus, has_keycode};
use super::target::{PointerState, Target};
use super::{DisplayKind, Injector, Result, xtest};
use crate::launcher::window::WindowTracker;

/// A server that takes longer than this to answer has stalled. It is shorter than the watchdog's timeout, which ends
/// the server grab.
const REPLY_TIMEOUT: Duration = Duration::from_millis(250);
/// After this long without motion from the pad, the real mouse may have taken the pointer elsewhere.
const MOTION_GAP: Duration = Duration::from_millis(100);
/// How often a press is checked when windows change meanwhile, before it is deferred.
const MAX_CHECK_COUNT: usize = 3;

/// What became of a press.
#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Sent,
    /// It would not reach the game now.
    Deferred,
    /// It is a shortcut of the desktop's.
    Refused,
}

pub struct WindowGuard {
    tracker: WindowTracker,
    pub display_kind: DisplayKind,
    /// `None` while the game does not have the keyboard.
    target: Option<Target>,
    /// Whether events have come since `target` was looked up.
    is_target_stale: bool,
    /// Whether the server has sent nothing since a reply timed out.
    is_server_stalled: bool,
    /// The pointer as last queried, until an event or a pause in the motion outdates it.
    pointer: Option<PointerState>,
    /// Until the pointer has been over the game, XWayland may not know where it is. Afterwards it knows where it left.
    has_pointer_entered: bool,
    last_motion: Instant,
    barriers: [u32; 4],
    key_repeat: Option<KeyRepeat>,
    /// The keys that have had their warning for being refused.
    reported_keys: Vec<Key>,
}

impl WindowGuard {
    pub fn new(tracker: WindowTracker, display_kind: DisplayKind) -> Result<Self> {
        let generate_id = || tracker.connection.generate_id();
        Ok(Self {
            barriers: [generate_id()?, generate_id()?, generate_id()?, generate_id()?],
            tracker,
            display_kind,
            target: None,
            is_target_stale: true,
            is_server_stalled: false,
            pointer: None,
            has_pointer_entered: false,
            last_motion: Instant::now(),
            key_repeat: None,
            reported_keys: Vec::new(),
        })
    }

    /// Reads the server's events, and looks the game's window up again if they call for it.
    pub fn update(&mut self) -> Result<()> {
        self.is_server_stalled = self.is_server_stalled && !self.poll_socket(PollFlags::IN, Duration::ZERO);
        if self.is_server_stalled {
            return Ok(());
        }
        self.read_events()?;
        if std::mem::take(&mut self.is_target_stale) {
            self.pointer = None;
            self.target = None;
            let focus = self.tracker.find_focused_game_window()?;
            self.target = focus.map(|focus| Target::query(&self.tracker, focus)).transpose()?;
        }
        Ok(())
    }

    /// Sends `input`, a press or a turn of the wheel, if it reaches the game. `pressed` is what is down already.
    pub fn send_press(
        &mut self,
        injector: &mut Injector,
        input: GameInput,
        pressed: &[Pressable],
    ) -> Result<Delivery> {
        for _ in 0..MAX_CHECK_COUNT {
            let Some(target) = self.find_target()? else { break };
            self.tracker.connection.grab_server()?;
            let delivery = self.check_and_send(target, injector, input, pressed);
            self.tracker.connection.ungrab_server()?;
            self.tracker.connection.flush()?;
            if let Some(delivery) = delivery? {
                return Ok(delivery);
            }
        }
        Ok(Delivery::Deferred)
    }

    /// Runs within the server grab. Returns `None` if the check must be repeated.
    fn check_and_send(
        &mut self,
        target: Target,
        injector: &mut Injector,
        input: GameInput,
        pressed: &[Pressable],
    ) -> Result<Option<Delivery>> {
        let (connection, start) = (self.tracker.connection.clone(), Instant::now());
        if !self.wait_for_server()? {
            return Ok(Some(Delivery::Deferred));
        }
        let mut repeating_key = None;
        if let GameInput::Key { key, .. } = input {
            let Some(keycode) = xtest::get_keycode(key) else { return Ok(Some(Delivery::Refused)) };
            let status = KeyStatus::query(&connection, self.tracker.root, keycode, pressed)?;
            if status.is_shortcut {
                self.report_refused_key(key);
                return Ok(Some(Delivery::Refused));
            }
            // XWayland gets the key back from the compositor, and repeats it only while it has the focus.
            repeating_key =
                (status.repeats && self.display_kind == DisplayKind::X11).then_some((key, keycode));
        } else if let pointer @ PointerState { is_over_game: false, .. } =
            target.query_pointer(&self.tracker)?
        {
            return Ok((!self.return_pointer(target, pointer)?).then_some(Delivery::Deferred));
        }
        // Every event from before the grab has come by now, ahead of the replies.
        self.read_events()?;
        if self.is_target_stale || start.elapsed() > REPLY_TIMEOUT {
            return Ok(None);
        }
        match repeating_key {
            Some((key, keycode)) => {
                self.key_repeat = Some(KeyRepeat::start(&connection, key, keycode, || injector.emit(input))?);
            }
            None => injector.emit(input)?,
        }
        Ok(Some(Delivery::Sent))
    }

    /// Moves the pointer by `motion`, but not out of the game's window.
    pub fn move_pointer(&mut self, injector: &mut Injector, motion: [i32; 2]) -> Result<()> {
        let Some(target) = self.find_target()? else { return Ok(()) };
        let is_after_gap = std::mem::replace(&mut self.last_motion, Instant::now()).elapsed() > MOTION_GAP;
        let pointer = match self.pointer {
            Some(pointer) if !is_after_gap => pointer,
            _ => {
                if !self.wait_for_server()? {
                    return Ok(());
                }
                let pointer = target.query_pointer(&self.tracker)?;
                if !pointer.is_over_game {
                    self.return_pointer(target, pointer)?;
                }
                self.has_pointer_entered |= pointer.is_over_game;
                *self.pointer.insert(pointer)
            }
        };
        let has_escaped = self.display_kind == DisplayKind::DesktopXwayland
            && self.has_pointer_entered
            && !pointer.is_over_game;
        let [dx, dy] =
            if has_escaped { target.bounds.keep_inward_motion(pointer.position, motion) } else { motion };
        let input = GameInput::MouseMove { dx, dy };
        match injector {
            Injector::Uinput(_) => injector.emit(input),
            Injector::Xtest(connection) => {
                target.confine_motion(connection, self.tracker.root, self.barriers, input)?;
                injector.flush()
            }
        }
    }

    /// Repeats the newest key of `pressed` in the game's window, when that is due.
    pub fn repeat_key(&mut self, pressed: &[Pressable]) -> Result<()> {
        self.key_repeat.take_if(|repeat| !pressed.contains(&Pressable::Key(repeat.key)));
        if !self.key_repeat.as_mut().is_some_and(KeyRepeat::poll_deadline) {
            return Ok(());
        }
        let Some(target) = self.find_target()? else { return Ok(()) };
        let connection = self.tracker.connection.clone();
        let keymap = connection.query_keymap()?;
        // The real keyboard or the watchdog may have released the key, and no release would follow a repeat.
        if self.wait_for_reply()?
            && let Some(repeat) = &self.key_repeat
            && has_keycode(&keymap.reply()?.keys, repeat.keycode)
        {
            repeat.send_event(&connection, self.tracker.root, target.focus, pressed)?;
        }
        Ok(())
    }

    /// Warps a `pointer` that is not over the game back to it, and returns whether it could.
    fn return_pointer(&self, target: Target, pointer: PointerState) -> Result<bool> {
        let nearest = target.bounds.clamp(pointer.position);
        let [x, y] = match self.display_kind {
            DisplayKind::DesktopXwayland => return Ok(false),
            _ if nearest != pointer.position => nearest,
            // Another window, such as a notification, covers the point where a game that aims by raw motion left it.
            _ if self.tracker.is_cursor_hidden()? => target.bounds.get_centre(),
            _ => return Ok(false),
        };
        self.tracker.connection.warp_pointer(NONE, self.tracker.root, 0, 0, 0, 0, x as i16, y as i16)?;
        Ok(true)
    }

    /// The game's window, if it has the keyboard. A stalled server's socket keeps its remaining capacity for releases.
    fn find_target(&mut self) -> Result<Option<Target>> {
        if !self.poll_socket(PollFlags::OUT, Duration::ZERO) {
            return Ok(None);
        }
        // No event tells that a program has become the game.
        self.is_target_stale |= self.target.is_none();
        self.update()?;
        Ok(if self.is_server_stalled { None } else { self.target })
    }

    /// Makes a round trip, and returns whether the server answered in time.
    fn wait_for_server(&mut self) -> Result<bool> {
        let connection = self.tracker.connection.clone();
        let cookie = connection.get_input_focus()?;
        Ok(self.wait_for_reply()? && cookie.reply().is_ok())
    }

    /// Sends the queued requests, and returns whether an answer comes in time. Waiting for a stalled server would hold
    /// up the haptics.
    fn wait_for_reply(&mut self) -> Result<bool> {
        self.tracker.connection.flush()?;
        self.is_server_stalled = !self.poll_socket(PollFlags::IN, REPLY_TIMEOUT);
        Ok(!self.is_server_stalled)
    }

    fn poll_socket(&self, flags: PollFlags, timeout: Duration) -> bool {
        let mut sockets = [PollFd::new(self.tracker.connection.stream(), flags)];
        poll(&mut sockets, Timespec::try_from(timeout).ok().as_ref()) != Ok(0)
    }

    fn read_events(&mut self) -> Result<()> {
        while let Some(event) = self.tracker.connection.poll_for_event()? {
            self.is_target_stale |= self.tracker.handle_event(&event);
        }
        Ok(())
    }

    fn report_refused_key(&mut self, key: Key) {
        if !self.reported_keys.contains(&key) {
            self.reported_keys.push(key);
            let name = key.name().unwrap_or_default();
            log::warn!(
                "{name} was not sent: with the modifiers that were held, it is a shortcut of your desktop"
            );
        }
    }
}

/// The server may discard the requests of a client that has hung up, and the last ones are releases.
impl Drop for WindowGuard {
    fn drop(&mut self) {
        let _ = self.read_events().and_then(|()| self.wait_for_server());
    }
}
