//! What the X server would do with a key besides giving it to the game: repeat it, or hand it to the desktop.

use std::time::{Duration, Instant};

use padfeel_core::input::{Key, Pressable};
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::xinput::{self, ConnectionExt as _, GrabMode22, GrabOwner, GrabType};
use x11rb::protocol::xproto::{
    AutoRepeatMode, ChangeKeyboardControlAux, ConnectionExt as _, EventMask, GrabMode, KEY_PRESS_EVENT,
    KeyPressEvent, Keycode, ModMask, Window,
};
use x11rb::rust_connection::RustConnection;
use x11rb::{CURRENT_TIME, NONE};

use super::Result;
use super::shortcuts::KeyClass;

const REPEAT_DELAY: Duration = Duration::from_millis(500);
const REPEAT_INTERVAL: Duration = Duration::from_millis(40);

/// What the server says of one key.
pub struct KeyStatus {
    pub repeats: bool,
    /// Whether another program has claimed the key, with the modifiers that padfeel holds, as a global shortcut.
    pub is_shortcut: bool,
}

impl KeyStatus {
    /// Finds a shortcut by trying to claim it, in the core protocol and in XInput 2, whose grabs do not conflict.
    pub fn query(
        connection: &RustConnection,
        root: Window,
        keycode: Keycode,
        pressed: &[Pressable],
    ) -> Result<Self> {
        let modifiers = get_modifiers(pressed);
        let core_grab =
            connection.grab_key(false, root, modifiers, keycode, GrabMode::ASYNC, GrabMode::ASYNC)?;
        connection.ungrab_key(keycode, root, modifiers)?;
        let (device, detail, combination) = (xinput::Device::ALL_MASTER, keycode.into(), [modifiers.into()]);
        let xinput_grab = connection.xinput_xi_passive_grab_device(
            CURRENT_TIME,
            root,
            NONE,
            detail,
            device,
            GrabType::KEYCODE,
            GrabMode22::ASYNC,
            GrabMode::ASYNC,
            GrabOwner::NO_OWNER,
            &[0],
            &combination,
        )?;
        connection.xinput_xi_passive_ungrab_device(root, detail, device, GrabType::KEYCODE, &combination)?;
        let control = connection.get_keyboard_control()?.reply()?;
        let is_core_shortcut = matches!(core_grab.check(), Err(ReplyError::X11Error(_)));
        Ok(Self {
            repeats: control.global_auto_repeat == AutoRepeatMode::ON
                && has_keycode(&control.auto_repeats, keycode),
            is_shortcut: is_core_shortcut || !xinput_grab.reply()?.modifiers.is_empty(),
        })
    }
}

/// Whether `keycode` is in one of the server's bit sets of keys.
pub fn has_keycode(bits: &[u8; 32], keycode: Keycode) -> bool {
    bits[usize::from(keycode / 8)] >> (keycode % 8) & 1 == 1
}

fn get_modifiers(pressed: &[Pressable]) -> ModMask {
    pressed.iter().fold(ModMask::default(), |modifiers, &pressable| {
        match KeyClass::from_pressable(pressable) {
            KeyClass::Alt => modifiers | ModMask::M1,
            KeyClass::Ctrl => modifiers | ModMask::CONTROL,
            KeyClass::Shift => modifiers | ModMask::SHIFT,
            _ => modifiers,
        }
    })
}

/// The repetition of a held key, by events that are addressed to the game's window. The server's own would follow the
/// focus to another window.
pub struct KeyRepeat {
    pub key: Key,
    pub keycode: Keycode,
    deadline: Instant,
}

impl KeyRepeat {
    /// Queues `queue_press`'s requests with the server's repetition off for `keycode`. The server decides at the press.
    pub fn start(
        connection: &RustConnection,
        key: Key,
        keycode: Keycode,
        queue_press: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        let control = ChangeKeyboardControlAux::new().key(u32::from(keycode));
        connection.change_keyboard_control(&control.auto_repeat_mode(AutoRepeatMode::OFF))?;
        let result = queue_press();
        connection.change_keyboard_control(&control.auto_repeat_mode(AutoRepeatMode::ON))?;
        result.map(|()| Self { key, keycode, deadline: Instant::now() + REPEAT_DELAY })
    }

    /// Returns whether a repetition is due, and if so schedules the next.
    pub fn poll_deadline(&mut self) -> bool {
        let now = Instant::now();
        let is_due = now >= self.deadline;
        if is_due {
            self.deadline = (self.deadline + REPEAT_INTERVAL).max(now + REPEAT_INTERVAL / 2);
        }
        is_due
    }

    pub fn send_event(
        &self,
        connection: &RustConnection,
        root: Window,
        window: Window,
        pressed: &[Pressable],
    ) -> Result<()> {
        let event = KeyPressEvent {
            response_type: KEY_PRESS_EVENT,
            detail: self.keycode,
            root,
            event: window,
            state: u16::from(get_modifiers(pressed)).into(),
            same_screen: true,
            ..Default::default()
        };
        connection.send_event(false, window, EventMask::KEY_PRESS, event)?;
        Ok(connection.flush()?)
    }
}
