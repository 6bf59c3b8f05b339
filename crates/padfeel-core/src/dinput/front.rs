//! Objects that stand in front of the system's own, for a host that has a real DirectInput.
//!
//! The host sends each call to the system's object first. It repeats here each setting that succeeds, and has
//! the pad's input added to each read.

use super::catalog::DeviceKind;
use super::code::Code;
use super::device::{DataRequest, Device, Record};
use super::frame::Read;
use super::host::Host;
use super::layout::Charset;
use super::{DirectInput, widen};
use crate::memory::Memory;

/// The system's interface behind one of the model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behind {
    /// Its address.
    pub interface: u64,
    /// Which interface it is.
    pub charset: Charset,
}

/// A device that the game holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceUse {
    /// Which device.
    pub kind: DeviceKind,
    /// The window that must be in front, or `None` if the device is read in the background too.
    pub foreground_window: Option<u64>,
    /// Whether the game has it acquired.
    pub acquired: bool,
}

impl DirectInput {
    /// Makes an object in front of the system's keyboard or mouse, or with no `device` its `IDirectInput8`.
    /// Returns `None` if the table is full.
    pub fn stand_in_front(
        &self,
        memory: &mut dyn Memory,
        device: Option<DeviceKind>,
        behind: Behind,
    ) -> Option<u64> {
        let table = &mut self.state().table;
        let this = table.insert(memory, behind.charset, device.map(Device::merging)).ok()?;
        table.find(this).ok()?.0.behind[behind.charset as usize] = behind.interface;
        Some(this)
    }

    /// What is behind `this`, unless it stands alone or is stale.
    pub fn behind(&self, this: u64) -> Option<Behind> {
        let table = &mut self.state().table;
        let (object, charset) = table.find(this).ok()?;
        Some(Behind { interface: object.behind[charset as usize], charset })
            .filter(|behind| behind.interface != 0)
    }

    /// Takes note of an interface that the object behind `this` gave out, and returns the one in front of it,
    /// with a new reference. Without a `charset`, the interface is `IUnknown`.
    pub fn add_interface(&self, this: u64, charset: Option<Charset>, interface: u64) -> Option<u64> {
        let table = &mut self.state().table;
        table.add_reference(this).ok()?;
        let (object, _) = table.find(this).ok()?;
        if let Some(charset) = charset {
            object.behind[charset as usize] = interface;
        }
        let (cell, charset) = (object.cell, charset.unwrap_or(object.identity));
        Some(table.interface(cell, charset))
    }

    /// Adds the pad's input to a `GetDeviceState` that succeeded. Says whether the real mouse's first button is
    /// down, if this read shows that.
    pub fn merge_state(&self, host: &mut dyn Host, arguments: &[u64]) -> Option<bool> {
        let [this, bytes, address, ..] = widen(host, arguments);
        let mut state = self.begin_read(host, this, Read::State(this)).ok()?;
        state.table.device(this).ok()?.0.add_to_state(host, bytes as u32, address).ok()?
    }

    /// Serves a `GetDeviceData` from the system's records and the pad's. `drain` fetches all of the system's and
    /// returns its result code. Also returns each change of the real mouse's first button.
    ///
    /// Returns `None`, without draining, for a call that the system should answer alone.
    pub fn merge_data(
        &self,
        host: &mut dyn Host,
        arguments: &[u64],
        drain: impl FnOnce(&mut Vec<Record>) -> Code,
    ) -> Option<(Code, Vec<bool>)> {
        let [this, stride, array, count, flags, _] = widen(host, arguments);
        let request = DataRequest::read(host, stride as u32, array, count, flags as u32).ok()?;
        self.state().table.device(this).ok().filter(|(device, _)| device.can_merge_records())?;
        let mut records = Vec::new();
        let code = drain(&mut records);
        if !code.succeeded() {
            return Some((code, Vec::new()));
        }
        let mut state = self.begin_read(host, this, Read::Buffer(this)).ok()?;
        let fire = state.table.device(this).ok()?.0.merge_records(&records, code == Code::BUFFER_OVERFLOW);
        Some((state.get_data(host, this, request).unwrap_or_else(|refusal| refusal), fire))
    }

    /// Every device that the game holds.
    pub fn devices(&self) -> Vec<DeviceUse> {
        let describe = |device: &mut Device| DeviceUse {
            kind: device.kind,
            foreground_window: device.foreground_window,
            acquired: device.is_acquired(),
        };
        self.state().table.devices().map(describe).collect()
    }
}
