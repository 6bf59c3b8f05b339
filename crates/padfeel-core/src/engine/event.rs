//! What goes into the engine, and what comes out.

use padfeel_haptics::{ActuatorKind, HapticCommand, Heard};
use serde::{Deserialize, Serialize};

use crate::game::Reading;
use crate::head::HeadEvent;
use crate::input::GameInput;
use crate::menu::PointerEvent;
use crate::pad::{PadInfo, Snapshot};
use crate::{Profile, Settings};

/// Something that the engine is told. The same events at the same times always give the same outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Only time has passed.
    Tick,
    /// This pad is read from now on, in place of any other.
    PadConnected(PadInfo),
    /// No pad is left.
    PadDisconnected,
    /// The pad's state. Send every change, so that no press is missed.
    Pad(Snapshot),
    /// The pad's charge in percent, where it is known.
    Battery(Option<u8>),
    /// The pad now shakes by other means.
    Actuator(ActuatorKind),
    /// The pad refused the latest pulse.
    PulseFailed,
    /// Whether the game has the keyboard. No key is sent before the first `Focus(true)`.
    Focus(bool),
    /// The window that lost the focus has closed, and the game may go on in one that cannot be seen.
    WindowGone,
    /// Whether the game holds the mouse cursor.
    CursorCaptured(bool),
    /// Whether the real mouse's fire button is down.
    MouseFire(bool),
    /// The game is about to read its input. [`Engine::frame`](crate::Engine::frame) makes this from its memory.
    Frame(FrameClock, Reading),
    /// Something points at the menu.
    Pointer(PointerEvent),
    /// The head tracker reports.
    Head(HeadEvent),
    /// A detector found something to feel.
    Pulse(Heard),
    /// The player asks for a pulse, to check the pad.
    TestPulse,
    /// The settings changed.
    Settings(Box<Settings>),
    /// The profile changed.
    Profile(Box<Profile>),
    /// Lets go of everything, for good.
    Shutdown,
}

impl Event {
    /// Recordings keep only finite numbers, so the live run must see no others.
    pub(super) fn sanitise(&mut self) {
        match self {
            Self::Pad(pad) => *pad = pad.sanitised(),
            Self::Pointer(event) => event.sanitise(),
            Self::Head(HeadEvent::Pose { pose, .. }) if !pose.is_valid() => {
                *self = Self::Head(HeadEvent::Lost)
            }
            _ => {}
        }
    }
}

/// What marks the frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FrameClock {
    /// The game itself, so it sees all that each frame sends.
    Game,
    /// A timer of about 60 Hz. The game may be slower, so a click lasts several frames.
    Timer,
}

/// Something that the host is to do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    /// Pass this to the game.
    Input(GameInput),
    /// Write this to the pad.
    Haptic(HapticCommand),
}
