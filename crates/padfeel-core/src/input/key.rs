//! Keyboard keys, by their place on a US keyboard.

use serde::{Deserialize, Serialize};

/// A key, as its DirectInput scan code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub u8);

/// Name, DirectInput scan code, Linux key code. The system keys (Windows, SysRq, power) are left out so that
/// no profile can press them.
#[rustfmt::skip]
const KEYS: &[(&str, u8, u16)] = &[
    ("escape", 0x01, 1), ("1", 0x02, 2), ("2", 0x03, 3), ("3", 0x04, 4), ("4", 0x05, 5), ("5", 0x06, 6),
    ("6", 0x07, 7), ("7", 0x08, 8), ("8", 0x09, 9), ("9", 0x0A, 10), ("0", 0x0B, 11), ("minus", 0x0C, 12),
    ("equals", 0x0D, 13), ("backspace", 0x0E, 14), ("tab", 0x0F, 15), ("q", 0x10, 16), ("w", 0x11, 17),
    ("e", 0x12, 18), ("r", 0x13, 19), ("t", 0x14, 20), ("y", 0x15, 21), ("u", 0x16, 22), ("i", 0x17, 23),
    ("o", 0x18, 24), ("p", 0x19, 25), ("left_bracket", 0x1A, 26), ("right_bracket", 0x1B, 27),
    ("enter", 0x1C, 28), ("left_ctrl", 0x1D, 29), ("a", 0x1E, 30), ("s", 0x1F, 31), ("d", 0x20, 32),
    ("f", 0x21, 33), ("g", 0x22, 34), ("h", 0x23, 35), ("j", 0x24, 36), ("k", 0x25, 37), ("l", 0x26, 38),
    ("semicolon", 0x27, 39), ("apostrophe", 0x28, 40), ("grave", 0x29, 41), ("left_shift", 0x2A, 42),
    ("backslash", 0x2B, 43), ("z", 0x2C, 44), ("x", 0x2D, 45), ("c", 0x2E, 46), ("v", 0x2F, 47),
    ("b", 0x30, 48), ("n", 0x31, 49), ("m", 0x32, 50), ("comma", 0x33, 51), ("period", 0x34, 52),
    ("slash", 0x35, 53), ("right_shift", 0x36, 54), ("numpad_multiply", 0x37, 55), ("left_alt", 0x38, 56),
    ("space", 0x39, 57), ("caps_lock", 0x3A, 58), ("f1", 0x3B, 59), ("f2", 0x3C, 60), ("f3", 0x3D, 61),
    ("f4", 0x3E, 62), ("f5", 0x3F, 63), ("f6", 0x40, 64), ("f7", 0x41, 65), ("f8", 0x42, 66),
    ("f9", 0x43, 67), ("f10", 0x44, 68), ("num_lock", 0x45, 69), ("scroll_lock", 0x46, 70),
    ("numpad_7", 0x47, 71), ("numpad_8", 0x48, 72), ("numpad_9", 0x49, 73), ("numpad_minus", 0x4A, 74),
    ("numpad_4", 0x4B, 75), ("numpad_5", 0x4C, 76), ("numpad_6", 0x4D, 77), ("numpad_plus", 0x4E, 78),
    ("numpad_1", 0x4F, 79), ("numpad_2", 0x50, 80), ("numpad_3", 0x51, 81), ("numpad_0", 0x52, 82),
    ("numpad_period", 0x53, 83), ("f11", 0x57, 87), ("f12", 0x58, 88), ("numpad_enter", 0x9C, 96),
    ("right_ctrl", 0x9D, 97), ("numpad_divide", 0xB5, 98), ("right_alt", 0xB8, 100), ("pause", 0xC5, 119),
    ("home", 0xC7, 102), ("up", 0xC8, 103), ("page_up", 0xC9, 104), ("left", 0xCB, 105), ("right", 0xCD, 106),
    ("end", 0xCF, 107), ("down", 0xD0, 108), ("page_down", 0xD1, 109), ("insert", 0xD2, 110),
    ("delete", 0xD3, 111),
];

impl Key {
    /// The Escape key.
    pub const ESCAPE: Self = Self(0x01);
    /// The main Enter key.
    pub const ENTER: Self = Self(0x1C);

    /// Every key that has a name.
    pub fn all() -> impl Iterator<Item = Self> {
        KEYS.iter().map(|row| Self(row.1))
    }

    /// The key that profiles call `name`, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        KEYS.iter().find(|row| row.0.eq_ignore_ascii_case(name)).map(|row| Self(row.1))
    }

    /// The key's name in profiles.
    pub fn name(self) -> Option<&'static str> {
        self.row().map(|row| row.0)
    }

    /// The key's evdev code; X11's is 8 higher.
    pub fn linux_code(self) -> Option<u16> {
        self.row().map(|row| row.2)
    }

    fn row(self) -> Option<&'static (&'static str, u8, u16)> {
        KEYS.iter().find(|row| row.1 == self.0)
    }
}
