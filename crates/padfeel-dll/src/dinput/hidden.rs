//! Which of the system's controllers the virtual gamepad stands for, so that one press is one action.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use padfeel_core::dinput::{Behind, DeviceMethod, Guid, RootMethod};

use super::listing::Descriptor;
use super::thunks::call_method;
use crate::guard;

const GAMEPAD_TYPE: u8 = 0x15;
/// What Windows calls a pad with Sony's six axes.
const FIRST_PERSON_TYPE: u8 = 0x18;

/// A game hears of a new device at the same moment as padfeel, and may list it before padfeel has opened it.
const OPENING_CHECKS: u32 = 30;
const OPENING_CHECK_EVERY: Duration = Duration::from_millis(10);

/// Whether this is a pad that padfeel reads, or would at its first press. Any other stays the game's.
///
/// # Safety
/// `root` is live.
pub unsafe fn is_hidden(root: Behind, device: &Descriptor) -> bool {
    let hidden = guard::attempt(|| {
        let session = crate::session()?;
        let device_type = device.device_type[0];
        let ids = Guid(device.product).vendor_and_product();
        // XInput does not always tell a pad's ids, but padfeel reads every pad that it has.
        // SAFETY: the caller's promise.
        let is_xinput = device_type == GAMEPAD_TYPE && unsafe { has_xinput_path(root, device) };
        let is_read = || {
            session
                .pads()
                .iter()
                .any(|pad| is_xinput || (pad.vendor != 0 && (pad.vendor, pad.product) == ids))
        };
        if matches!(device_type, GAMEPAD_TYPE | FIRST_PERSON_TYPE) && is_new(device.instance) {
            session.wake();
            (0..OPENING_CHECKS).find(|_| is_read() || !session.sleep(OPENING_CHECK_EVERY));
        }
        Some(device.is_controller() && is_read())
    });
    hidden.flatten().unwrap_or(false)
}

fn is_new(instance: [u8; 16]) -> bool {
    static SEEN: Mutex<Vec<[u8; 16]>> = Mutex::new(Vec::new());
    let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
    let is_new = !seen.contains(&instance);
    seen.extend(is_new.then_some(instance));
    is_new
}

/// # Safety
/// `root` is live.
unsafe fn has_xinput_path(root: Behind, device: &Descriptor) -> bool {
    const GUID_AND_PATH: u64 = 12;
    /// A `DIPROPGUIDANDPATH`.
    #[repr(C)]
    struct Property {
        header: [u32; 4],
        class: [u8; 16],
        path: [u16; 260],
    }
    let mut property =
        Property { header: [size_of::<Property>() as u32, 16, 0, 0], class: [0; 16], path: [0; 260] };
    let mut opened = 0_usize;
    // SAFETY: the caller's promise, and each argument is what the method takes.
    unsafe {
        let arguments = [device.instance.as_ptr() as u64, &raw mut opened as u64, 0];
        if call_method(root.interface, RootMethod::CreateDevice, &arguments).succeeded() {
            call_method(opened as u64, DeviceMethod::GetProperty, &[GUID_AND_PATH, &raw mut property as u64]);
            call_method(opened as u64, DeviceMethod::Release, &[]);
        }
    }
    String::from_utf16_lossy(&property.path).to_ascii_uppercase().contains("IG_")
}
