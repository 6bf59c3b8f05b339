//! What a gamepad reports, whatever its make, and which pad is listened to.

mod mailbox;
mod readings;
mod selection;
mod snapshot;

pub use mailbox::{MAX_COMMAND_BYTES, Mailbox, Rejection};
use padfeel_haptics::{ActuatorKind, Link};
pub use readings::{Reading, Readings};
pub use selection::Selection;
use serde::{Deserialize, Serialize};
pub use snapshot::{Button, Buttons, Snapshot};

/// What is known about a pad from the moment that it connects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PadInfo {
    /// As its maker calls it.
    pub name: String,
    /// Its USB vendor id, or 0.
    pub vendor: u16,
    /// Its USB product id, or 0.
    pub product: u16,
    /// How it is attached, which decides how often it may be written to.
    pub link: Link,
    /// What makes it shake.
    pub actuator: ActuatorKind,
}

impl PadInfo {
    /// The vendor and product id of Steam Input's virtual gamepad.
    pub const STEAM_COPY_IDS: (u16, u16) = (0x28DE, 0x11FF);

    /// A wired pad with rumble that exists only in software.
    pub fn virtual_pad(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            vendor: 0,
            product: 0,
            link: Link::Wired,
            actuator: ActuatorKind::Motors,
        }
    }

    /// Whether this is the copy that Steam Input makes of a real pad.
    pub fn is_steam_copy(&self) -> bool {
        (self.vendor, self.product) == Self::STEAM_COPY_IDS
    }
}
