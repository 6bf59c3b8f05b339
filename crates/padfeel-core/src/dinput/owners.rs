//! The user to whom `SetActionMap` has assigned each device.

use super::catalog::DeviceKind;

/// `DIEDBSFL_THISUSER` and `DIEDBSFL_AVAILABLEDEVICES`.
const THIS_USER: u32 = 0x10;
const AVAILABLE_DEVICES: u32 = 0x1000;

/// One user name for each [`DeviceKind`], shared by all of its objects. It is empty for an unassigned device.
#[derive(Default)]
pub(super) struct Owners([String; 3]);

impl Owners {
    pub fn get_name(&self, kind: DeviceKind) -> &str {
        &self.0[kind as usize]
    }

    pub fn set_name(&mut self, kind: DeviceKind, user_name: String) {
        self.0[kind as usize] = user_name;
    }

    /// Whether `EnumDevicesBySemantics` lists `kind` for these arguments. `THIS_USER` needs a `user_name`.
    pub fn is_listed(&self, kind: DeviceKind, user_name: &str, flags: u32) -> bool {
        let lists_owned = flags & THIS_USER != 0 && !user_name.is_empty();
        let lists_available = flags & AVAILABLE_DEVICES != 0;
        let owner = self.get_name(kind);
        (lists_owned && owner == user_name)
            || (lists_available && owner.is_empty())
            || !(lists_owned || lists_available)
    }
}
