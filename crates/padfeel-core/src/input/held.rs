//! The keys and mouse buttons that padfeel holds down.

use super::{GameInput, Key};

/// A key or mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressable {
    /// A key.
    Key(Key),
    /// A mouse button, numbered as in [`GameInput::MouseButton`].
    MouseButton(u8),
}

impl Pressable {
    /// The input that presses this, or releases it.
    pub fn to_input(self, down: bool) -> GameInput {
        match self {
            Self::Key(key) => GameInput::Key { key, down },
            Self::MouseButton(button) => GameInput::MouseButton { button, down },
        }
    }
}

/// Every press and release goes through here, so each press gets one release however many sources share a key.
#[derive(Debug, Default)]
pub(crate) struct Held(Vec<Pressable>);

impl Held {
    pub fn as_slice(&self) -> &[Pressable] {
        &self.0
    }

    /// Releases what is no longer `wanted`, newest first, and then presses what is new, in order.
    pub fn set(&mut self, wanted: &[Pressable], mut send: impl FnMut(GameInput)) {
        if self.0 == wanted {
            return;
        }
        for &held in self.0.iter().rev().filter(|held| !wanted.contains(held)) {
            send(held.to_input(false));
        }
        self.0.retain(|held| wanted.contains(held));
        for &pressable in wanted {
            if !self.0.contains(&pressable) {
                self.0.push(pressable);
                send(pressable.to_input(true));
            }
        }
    }
}
