//! What the game receives: keys, mouse and the virtual gamepad.

mod held;
mod key;

pub(crate) use held::Held;
pub use held::Pressable;
pub use key::Key;
use serde::{Deserialize, Serialize};

use crate::pad::Snapshot;

/// One change in the game's input. Every press is followed by its release.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GameInput {
    /// A key goes down or up.
    Key {
        /// Which key.
        key: Key,
        /// True for a press.
        down: bool,
    },
    /// A mouse button goes down or up.
    MouseButton {
        /// 0 is left, 1 right, 2 middle, 3 and 4 the side buttons.
        button: u8,
        /// True for a press.
        down: bool,
    },
    /// The mouse moves.
    MouseMove {
        /// Counts to the right.
        dx: i32,
        /// Counts downwards.
        dy: i32,
    },
    /// The wheel turns by this many notches, away from the player positive.
    Wheel(i32),
    /// The virtual gamepad's new state, or `None` once no pad is connected.
    Gamepad(Option<Snapshot>),
}
