//! `IDirectInput8`.

use super::{Arguments, check_version, run_control_panel};
use crate::dinput::DirectInput;
use crate::dinput::catalog::DeviceKind;
use crate::dinput::code::{Code, Outcome, require};
use crate::dinput::device::{ActionFormat, Device};
use crate::dinput::host::Host;
use crate::dinput::layout::{Charset, Reader, read_guid, write_pointer};
use crate::dinput::method::RootMethod;

const FORCE_FEEDBACK_ONLY: u32 = 0x100;
const ENUM_DEVICES_FLAGS: u32 = 0x7_0101;
const BY_SEMANTICS_FLAGS: u32 = 0x7110;

impl DirectInput {
    pub(super) fn call_root(&self, host: &mut dyn Host, method: RootMethod, arguments: Arguments) -> Outcome {
        let [this, first, second, third, fourth, _] = arguments;
        let charset = self.state().table.root(this)?;
        match method {
            RootMethod::CreateDevice => {
                write_pointer(host, second, 0)?;
                let kind = device_named(host, first)?;
                require(third == 0, Code::NO_AGGREGATION)?;
                let device = self.state().table.insert(host, charset, Some(Device::new(kind)))?;
                write_pointer(host, second, device)?;
                Ok(Code::OK)
            }
            RootMethod::EnumDevices => {
                let devices = devices_of_type(first as u32, fourth as u32)?;
                self.enumerate(host, [second, third], devices.iter().map(|device| device.describe(charset)))
            }
            RootMethod::GetDeviceStatus => {
                let attached = self.state().held.is_attached(device_named(host, first)?);
                Ok(if attached { Code::OK } else { Code::NOT_ATTACHED })
            }
            RootMethod::RunControlPanel => run_control_panel(host, first, second),
            RootMethod::Initialize => check_version(first, second),
            RootMethod::FindDevice => require(first != 0 && second != 0 && third != 0, Code::POINTER)
                .and(Err(Code::DEVICE_NOT_REGISTERED)),
            RootMethod::EnumDevicesBySemantics => self.enumerate_by_semantics(host, charset, arguments),
            _ => Err(Code::UNSUPPORTED),
        }
    }

    fn enumerate_by_semantics(&self, host: &mut dyn Host, charset: Charset, arguments: Arguments) -> Outcome {
        let [_, user, format, callback, context, flags] = arguments;
        require(callback != 0 && flags as u32 & !BY_SEMANTICS_FLAGS == 0, Code::INVALID_PARAM)?;
        let format = ActionFormat::read(host, format, charset)?;
        if flags as u32 & FORCE_FEEDBACK_ONLY != 0 {
            return Ok(Code::OK);
        }
        let user_name = if user == 0 { String::new() } else { Reader::new(host, user)?.text(charset)? };
        let mut kinds = vec![DeviceKind::Gamepad, DeviceKind::Keyboard, DeviceKind::Mouse];
        kinds.retain(|&kind| self.state().owners.is_listed(kind, &user_name, flags as u32));
        self.with_descriptor(|address| {
            for (&kind, remaining) in kinds.iter().zip((0..kinds.len() as u64).rev()) {
                host.write(address, &kind.describe(charset))?;
                let device = self.state().table.insert(host, charset, Some(Device::new(kind)))?;
                let priorities = format.priorities_served(kind).into();
                let answer = host.call_back(callback, &[address, device, priorities, remaining, context]);
                self.release(device);
                if answer == 0 {
                    break;
                }
            }
            Ok(())
        })
    }
}

pub(super) fn device_named(host: &dyn Host, guid: u64) -> Outcome<DeviceKind> {
    DeviceKind::from_guid(read_guid(host, guid)?).ok_or(Code::DEVICE_NOT_REGISTERED)
}

/// The gamepad is listed even where only attached devices are asked for: most games ask just once, at start-up,
/// and would otherwise have to be restarted for a pad that is switched on later.
fn devices_of_type(class_or_type: u32, flags: u32) -> Outcome<&'static [DeviceKind]> {
    require(flags & !ENUM_DEVICES_FLAGS == 0, Code::INVALID_PARAM)?;
    let devices: &[DeviceKind] = match class_or_type {
        0 => &[DeviceKind::Mouse, DeviceKind::Keyboard, DeviceKind::Gamepad],
        2 | 0x12 => &[DeviceKind::Mouse],
        3 | 0x13 => &[DeviceKind::Keyboard],
        4 | 0x14 | 0x15 => &[DeviceKind::Gamepad],
        1 | 0x11 | 0x16..=0x1C => &[],
        _ => return Err(Code::INVALID_PARAM),
    };
    Ok(if flags & FORCE_FEEDBACK_ONLY == 0 { devices } else { &[] })
}
