//! The system's `IDirectInput8`, with the virtual gamepad in place of the pads that padfeel reads.

use padfeel_core::dinput::{Behind, Code, DeviceKind, DeviceMethod, Guid, RootMethod};

use super::process::Process;
use super::thunks::call_method;
use super::{address_of, guid_at, hidden, listing, with_model};

/// # Safety
/// `arguments` are valid for `method`, and `behind` is what stands behind the first.
pub unsafe fn call(process: &mut Process, behind: Behind, method: RootMethod, arguments: &[u64]) -> Code {
    // SAFETY: the caller's promise covers this whole function.
    unsafe {
        let forward = || call_method(behind.interface, method, &arguments[1..]);
        match method {
            RootMethod::EnumDevices | RootMethod::EnumDevicesBySemantics => {
                listing::enumerate(process, behind, method, arguments)
            }
            RootMethod::CreateDevice | RootMethod::GetDeviceStatus if means_gamepad(behind, arguments[1]) => {
                with_model(|model| model.call(process, method.into(), arguments)).unwrap_or_else(forward)
            }
            RootMethod::CreateDevice => {
                let code = forward();
                if code.succeeded() && arguments[3] == 0 {
                    adopt_new_device(process, behind, arguments);
                }
                code
            }
            _ => forward(),
        }
    }
}

/// `GUID_Joystick` is the default controller: the virtual one, unless no pad is connected and a stick is.
///
/// # Safety
/// `root` is live, and `guid` is null or points to a GUID.
unsafe fn means_gamepad(root: Behind, guid: u64) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        let status =
            |guid: Guid| call_method(root.interface, RootMethod::GetDeviceStatus, &[address_of(&guid)]);
        let is_ours = match guid_at(guid) {
            Some(Guid::JOYSTICK) => {
                with_model(|model| model.is_gamepad_attached()) == Some(true)
                    || status(Guid::JOYSTICK) != Code::OK
            }
            guid => guid.and_then(DeviceKind::from_guid) == Some(DeviceKind::Gamepad),
        };
        // An object that COM made refuses everything until it is initialised.
        is_ours && status(Guid::SYS_MOUSE) != Code::NOT_INITIALIZED
    }
}

/// # Safety
/// `arguments` are those of a `CreateDevice` that has just succeeded on `root`.
unsafe fn adopt_new_device(process: &mut Process, root: Behind, arguments: &[u64]) {
    // SAFETY: the caller's promise.
    unsafe {
        let out = arguments[2] as *mut usize;
        let device = out.read_unaligned() as u64;
        let Some(guid) = guid_at(arguments[1]) else { return };
        // Wine's Windows.Gaming.Input opens pads by a GUID of its own, and must get the real one.
        let is_saved_pad = |found: listing::Descriptor| {
            [found.instance, found.product].contains(&guid.0) && hidden::is_hidden(root, &found)
        };
        if let Some(kind) = DeviceKind::from_guid(guid) {
            out.write_unaligned(merge_into(process, kind, Behind { interface: device, ..root }) as usize);
        } else if listing::Descriptor::of(device, root.charset).is_some_and(is_saved_pad) {
            // The game remembers the physical pad from before, and gets what now stands for it.
            let instead = [arguments[0], address_of(&Guid::GAMEPAD), arguments[2], 0];
            match with_model(|model| model.call(process, RootMethod::CreateDevice.into(), &instead)) {
                Some(Code::OK) => _ = call_method(device, DeviceMethod::Release, &[]),
                _ => out.write_unaligned(device as usize),
            }
        }
    }
}

/// What the game gets for the system's keyboard or mouse: the plain device if there is no room for ours.
pub fn merge_into(process: &mut Process, kind: DeviceKind, device: Behind) -> u64 {
    with_model(|model| model.stand_in_front(process, Some(kind), device))
        .flatten()
        .unwrap_or(device.interface)
}
