//! Tells the player's own weapon, which games play on the listener, from other voices.

use super::Placement;

/// A voice nearer than this sits on the listener.
const NEAR: f32 = 0.5;
/// An own voice that the game moves this far away carries another sound.
const FAR: f32 = 1.0;
/// Silence this long ends a sound, so that a reused ring starts afresh.
const PAUSE_S: f32 = 0.02;

/// Stays set while the player walks away from a shot that still rings.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OwnLatch {
    pub own: bool,
    /// How much more silence ends the sound. Zero between sounds.
    pause_left_s: f32,
}

impl OwnLatch {
    pub fn moved(&mut self, distance: f32) {
        self.own &= distance < FAR;
    }

    pub fn silence(&mut self, seconds: f32) {
        self.pause_left_s = (self.pause_left_s - seconds).max(0.0);
        self.own &= self.pause_left_s > 0.0;
    }

    /// Speech and menus use voices that follow the head or were never placed, so those need the trigger as a witness.
    pub fn sound(&mut self, placement: Placement, distance: f32, firing: bool) {
        let begins = std::mem::replace(&mut self.pause_left_s, PAUSE_S) == 0.0;
        self.own |= distance < NEAR && (placement == Placement::World || begins && firing);
    }
}
