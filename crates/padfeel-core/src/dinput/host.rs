//! What the model needs from whoever runs the game.

use std::time::Duration;

use crate::memory::Memory;

/// The game's memory, code and windows. The defaults suit a guest with one window that is always in front.
///
/// [`Host::call_back`] and [`Host::begin_frame`] may call the model again. The other methods may not.
pub trait Host: Memory {
    /// The time on any steady clock, which tells the reads that drain a buffer from the next frame's.
    fn now(&self) -> Duration;

    /// Runs an enumeration callback of the game's (`stdcall`), and returns its result.
    fn call_back(&mut self, function: u64, arguments: &[u64]) -> u32;

    /// The game is about to read its input for a new frame.
    fn begin_frame(&mut self) {}

    /// The name of the logged-in user, which `SetActionMap` takes when the game passes none.
    fn get_user_name(&self) -> String {
        "Player".to_owned()
    }

    /// Whether this non-null handle is a window without a parent.
    fn is_top_level_window(&self, _window: u64) -> bool {
        true
    }

    /// Whether this window is in front.
    fn is_foreground(&self, _window: u64) -> bool {
        true
    }

    /// Whether this non-null handle can be signalled.
    fn is_event(&self, _event: u64) -> bool {
        true
    }
}
