//! The window messages for text dialogs, which do not read DirectInput.

use crate::input::{GameInput, Key};

/// The arguments of `PostMessage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyMessage {
    /// `WM_KEYDOWN` or `WM_KEYUP`.
    pub message: u32,
    /// The virtual key.
    pub wparam: u32,
    /// The repeat count, scan code and transition bits.
    pub lparam: u32,
}

impl KeyMessage {
    /// `WM_KEYDOWN`.
    pub const DOWN: u32 = 0x100;
    /// `WM_KEYUP`.
    pub const UP: u32 = 0x101;

    /// The message for Escape or Enter. Arrows have none, or menus that read both routes would step twice.
    pub fn of(input: &GameInput) -> Option<Self> {
        let GameInput::Key { key, down } = *input else { return None };
        let wparam = match key {
            Key::ESCAPE => 0x1B,
            Key::ENTER => 0x0D,
            _ => return None,
        };
        let (message, transition) = if down { (Self::DOWN, 0) } else { (Self::UP, 0xC000_0000) };
        Some(Self { message, wparam, lparam: 1 | u32::from(key.0) << 16 | transition })
    }
}
