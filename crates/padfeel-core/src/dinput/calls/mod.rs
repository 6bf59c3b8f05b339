//! The methods: each checks its arguments in the order that Windows does, and hands the work on.

mod device;
mod effects;
mod root;

use super::DirectInput;
use super::code::{Code, Outcome, require};
use super::guid::Guid;
use super::host::Host;
use super::layout::{Charset, read_guid, write_pointer};
use super::method::{DeviceMethod, MAX_ARGUMENTS, Method, RootMethod};
use super::owners::Owners;

const VERSION: u32 = 0x0800;

/// The arguments of a call, `this` first. Of a 32-bit one, the upper half may hold anything.
pub(super) type Arguments = [u64; MAX_ARGUMENTS];

impl Charset {
    /// The interface of a device, or else of `IDirectInput8`, that `interface` names.
    pub fn of_interface(interface: Guid, of_device: bool) -> Option<Self> {
        match (interface, of_device) {
            (Guid::DIRECT_INPUT_8A, false) | (Guid::DEVICE_8A, true) => Some(Self::Ansi),
            (Guid::DIRECT_INPUT_8W, false) | (Guid::DEVICE_8W, true) => Some(Self::Wide),
            _ => None,
        }
    }
}

impl DirectInput {
    pub(super) fn dispatch(&self, host: &mut dyn Host, method: Method, arguments: Arguments) -> Outcome {
        let [this, first, second, ..] = arguments;
        match method {
            Method::Create => self.create(host, arguments),
            Method::Root(RootMethod::QueryInterface) | Method::Device(DeviceMethod::QueryInterface) => {
                self.query_interface(host, this, first, second)
            }
            Method::Root(RootMethod::AddRef) | Method::Device(DeviceMethod::AddRef) => {
                Ok(Code(self.state().table.add_reference(this).unwrap_or(0)))
            }
            Method::Root(RootMethod::Release) | Method::Device(DeviceMethod::Release) => {
                Ok(Code(self.release(this)))
            }
            Method::Root(method) => self.call_root(host, method, arguments),
            Method::Device(method) => self.call_device(host, method, arguments),
        }
    }

    fn create(&self, host: &mut dyn Host, [module, version, interface, out, outer, _]: Arguments) -> Outcome {
        write_pointer(host, out, 0)?;
        require(outer == 0, Code::NO_AGGREGATION)?;
        let charset = match read_guid(host, interface)? {
            Guid::UNKNOWN_INTERFACE => Charset::Wide,
            interface => {
                let charset = Charset::of_interface(interface, false).ok_or(Code::NO_INTERFACE)?;
                check_version(module, version)?;
                charset
            }
        };
        let object = self.state().table.insert(host, charset, None)?;
        write_pointer(host, out, object)?;
        Ok(Code::OK)
    }

    fn query_interface(&self, host: &mut dyn Host, this: u64, interface: u64, out: u64) -> Outcome {
        let table = &mut self.state().table;
        let (object, _) = table.find(this)?;
        let interface = read_guid(host, interface)?;
        write_pointer(host, out, 0)?;
        let charset = match interface {
            Guid::UNKNOWN_INTERFACE => object.identity,
            _ => Charset::of_interface(interface, object.device.is_some()).ok_or(Code::NO_INTERFACE)?,
        };
        let cell = object.cell;
        write_pointer(host, out, table.interface(cell, charset))?;
        table.add_reference(this)?;
        Ok(Code::OK)
    }

    /// A stale pointer has no references, so that a loop which releases until zero ends.
    fn release(&self, this: u64) -> u32 {
        let mut state = self.state();
        let references = state.table.release(this).unwrap_or(0);
        if references == 0 {
            state.frames.forget(this);
        }
        // A game that restarts its input finds every device available again.
        if state.table.is_empty() {
            state.owners = Owners::default();
        }
        references
    }

    /// Has `show` pass the game descriptors, each written in turn at the address that it is given.
    fn with_descriptor(&self, show: impl FnOnce(u64) -> Outcome<()>) -> Outcome {
        let descriptor = self.state().table.claim_descriptor()?;
        let outcome = show(descriptor);
        self.state().table.free_descriptor(descriptor);
        outcome.map(|()| Code::OK)
    }

    /// Calls `callback` with each descriptor until it answers zero.
    fn enumerate(
        &self,
        host: &mut dyn Host,
        [callback, context]: [u64; 2],
        descriptors: impl Iterator<Item = Vec<u8>>,
    ) -> Outcome {
        require(callback != 0, Code::INVALID_PARAM)?;
        self.with_descriptor(|address| {
            for descriptor in descriptors {
                host.write(address, &descriptor)?;
                if host.call_back(callback, &[address, context]) == 0 {
                    break;
                }
            }
            Ok(())
        })
    }
}

fn check_version(module: u64, version: u64) -> Outcome {
    require(module != 0, Code::INVALID_PARAM)?;
    match version as u32 {
        0 => Err(Code::NOT_INITIALIZED),
        1..VERSION => Err(Code::BETA_VERSION),
        VERSION => Ok(Code::OK),
        _ => Err(Code::OLD_VERSION),
    }
}

/// There is no control panel to open, and Windows does not wait for its own.
fn run_control_panel(host: &dyn Host, owner: u64, flags: u64) -> Outcome {
    require(owner == 0 || host.is_top_level_window(owner), Code::HANDLE)?;
    require(flags as u32 == 0, Code::INVALID_PARAM)?;
    Ok(Code::OK)
}
