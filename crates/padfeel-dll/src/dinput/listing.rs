//! The lists of devices that the game is shown.

use padfeel_core::dinput::{
    Behind, Charset, Code, DeviceKind, DeviceMethod, Guid, MAX_ARGUMENTS, RootMethod,
};

use super::process::Process;
use super::thunks::{call_function, call_method};
use super::{hidden, root, with_model};

const CONTINUE: i32 = 1;
const FIRST_CONTROLLER_TYPE: u8 = 0x14;

/// A `DIDEVICEINSTANCE`, with room for the wide form.
#[repr(C)]
pub struct Descriptor {
    size: u32,
    pub instance: [u8; 16],
    pub product: [u8; 16],
    /// The type is the first of these.
    pub device_type: [u8; 4],
    rest: [u8; 1060],
}

impl Descriptor {
    const EMPTY: Self =
        Self { size: 0, instance: [0; 16], product: [0; 16], device_type: [0; 4], rest: [0; 1060] };

    /// # Safety
    /// `device` is a live device with this character set.
    pub unsafe fn of(device: u64, charset: Charset) -> Option<Self> {
        let mut descriptor = Self { size: 60 + 2 * charset.text_bytes() as u32, ..Self::EMPTY };
        // SAFETY: the caller's promise, and the descriptor is at least as large as it says.
        let code = unsafe { call_method(device, DeviceMethod::GetDeviceInfo, &[&raw mut descriptor as u64]) };
        code.succeeded().then_some(descriptor)
    }

    pub fn is_controller(&self) -> bool {
        self.device_type[0] >= FIRST_CONTROLLER_TYPE
    }

    fn kind(&self) -> Option<DeviceKind> {
        DeviceKind::from_guid(Guid(self.instance))
    }
}

/// One device in a list. Only a list by semantics has the object, of which this holds a reference.
struct Listed {
    descriptor: Descriptor,
    device: u64,
    flags: u32,
}

impl Drop for Listed {
    fn drop(&mut self) {
        if self.device != 0 {
            // SAFETY: `collect_with_device` took this reference.
            unsafe { call_method(self.device, DeviceMethod::Release, &[]) };
        }
    }
}

/// `EnumDevices` or `EnumDevicesBySemantics`: the system's list, less the hidden pads, with the virtual one.
///
/// # Safety
/// `arguments` are valid for `method`, and `root` is what stands behind the first.
pub unsafe fn enumerate(process: &mut Process, root: Behind, method: RootMethod, arguments: &[u64]) -> Code {
    let by_semantics = method == RootMethod::EnumDevicesBySemantics;
    let at = if by_semantics { 3 } else { 2 };
    let (callback, context) = (arguments[at], arguments[at + 1]);
    let collecting_into = |list: *mut Vec<Listed>| {
        let mut ours = [0; MAX_ARGUMENTS];
        ours[..arguments.len()].copy_from_slice(arguments);
        let collector = if by_semantics { collect_with_device as *const () } else { collect as *const () };
        // A missing callback is the system's to refuse.
        (ours[at], ours[at + 1]) = (if callback == 0 { 0 } else { collector as u64 }, list as u64);
        ours
    };

    // SAFETY: the caller's promise covers the rest. Each list outlives the call that fills it.
    unsafe {
        let (mut list, mut modelled) = (Vec::new(), Vec::new());
        let code = call_method(root.interface, method, &collecting_into(&raw mut list)[1..arguments.len()]);
        if !code.succeeded() {
            return code;
        }
        list.retain(|listed: &Listed| !hidden::is_hidden(root, &listed.descriptor));
        for listed in list.iter_mut().filter(|listed| listed.device != 0) {
            if let Some(kind @ (DeviceKind::Keyboard | DeviceKind::Mouse)) = listed.descriptor.kind() {
                listed.device = root::merge_into(process, kind, Behind { interface: listed.device, ..root });
            }
        }
        with_model(|model| {
            model.call(process, method.into(), &collecting_into(&raw mut modelled));
            let gamepad =
                modelled.drain(..).find(|listed| listed.descriptor.kind() == Some(DeviceKind::Gamepad));
            insert_gamepad(&mut list, gamepad?, model.is_gamepad_attached(), by_semantics);
            Some(())
        });

        for (listed, remaining) in list.iter().zip((0..list.len() as u64).rev()) {
            let descriptor = &raw const listed.descriptor as u64;
            let with_device = [descriptor, listed.device, listed.flags.into(), remaining, context];
            let plain = [descriptor, context];
            if call_function(callback, if by_semantics { &with_device } else { &plain }).0 == 0 {
                break;
            }
        }
        code
    }
}

/// Many games take the first controller, so the virtual one leads only while a pad is behind it.
fn insert_gamepad(list: &mut Vec<Listed>, gamepad: Listed, attached: bool, controllers_lead: bool) {
    let is_controller = |listed: &Listed| listed.descriptor.is_controller();
    let place = if attached {
        list.iter().position(is_controller)
    } else {
        list.iter().rposition(is_controller).map(|last| last + 1)
    };
    list.insert(place.unwrap_or(if controllers_lead { 0 } else { list.len() }), gamepad);
}

unsafe extern "system" fn collect(descriptor: *const u32, list: *mut Vec<Listed>) -> i32 {
    // SAFETY: DirectInput passes a descriptor, and the context that `enumerate` gave it.
    unsafe { collect_with_device(descriptor, 0, 0, 0, list) }
}

unsafe extern "system" fn collect_with_device(
    descriptor: *const u32,
    device: usize,
    flags: u32,
    _remaining: u32,
    list: *mut Vec<Listed>,
) -> i32 {
    let mut copy = Descriptor::EMPTY;
    // SAFETY: DirectInput passes a descriptor that starts with its size, a live device or none, and the context
    // that `enumerate` gave it.
    unsafe {
        let size = (descriptor.read_unaligned() as usize).min(size_of::<Descriptor>());
        descriptor.cast::<u8>().copy_to_nonoverlapping((&raw mut copy).cast(), size);
        if device != 0 {
            call_method(device as u64, DeviceMethod::AddRef, &[]);
        }
        (*list).push(Listed { descriptor: copy, device: device as u64, flags });
    }
    CONTINUE
}
