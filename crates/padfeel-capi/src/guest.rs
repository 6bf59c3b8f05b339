//! A 32-bit guest's memory: the profile's addresses, and DirectInput's objects.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::LazyLock;

use padfeel_host::port::{
    BLOCK_BYTES, BadAddress, Code, Guest, KeyMessage, MAX_ARGUMENTS, Memory, Method, PointerWidth, Port,
    Recognition,
};

use crate::PadfeelPort;
use crate::PadfeelStatus::{self, PadfeelBadArgument};
use crate::handles::with_port;
use crate::pointers::{UserPointer, items, required, text};
use crate::status::{Error, Result};

/// How much of the guest's memory `padfeel_dinput_install` takes over.
pub const PADFEEL_DINPUT_BLOCK_BYTES: usize = 32768;
/// Methods are numbered below this: 0 to 10 are IDirectInput8's and 11 to 42 IDirectInputDevice8's, in vtable order.
pub const PADFEEL_DINPUT_METHODS: u32 = 44;
/// The method number of the exported function DirectInput8Create.
pub const PADFEEL_DINPUT_CREATE: u32 = 43;
const _: () = assert!(PADFEEL_DINPUT_BLOCK_BYTES == BLOCK_BYTES);
const _: () = assert!(PADFEEL_DINPUT_CREATE as usize == Method::Create.id());
const _: () = assert!(Method::from_id(PADFEEL_DINPUT_METHODS as usize).is_none());

/// A 32-bit game inside the program. Give either `memory`, `base` and `size`, or `read` and `write`.
/// Of the callbacks, only `call` may call padfeel. Each must return: no longjmp and no exception.
#[repr(C)]
pub struct PadfeelGuest {
    /// The guest's memory in one piece, or NULL.
    pub memory: *mut u8,
    /// The guest's address of the first byte of `memory`.
    pub base: u32,
    /// The size of `memory`. All of it must be readable and writable.
    pub size: u64,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Copies from the guest, and returns false for a bad address.
    pub read: Option<
        unsafe extern "C" fn(user: *mut c_void, address: u32, bytes: *mut c_void, size: usize) -> bool,
    >,
    /// Copies to the guest, and returns false for a bad address.
    pub write: Option<
        unsafe extern "C" fn(user: *mut c_void, address: u32, bytes: *const c_void, size: usize) -> bool,
    >,
    /// Runs an enumeration callback of the guest's (stdcall) and returns its result. With NULL none is run.
    pub call: Option<
        unsafe extern "C" fn(user: *mut c_void, function: u32, arguments: *const u32, count: usize) -> u32,
    >,
    /// Sets an event handle of the guest's, from any thread. It may be NULL.
    pub set_event: Option<unsafe extern "C" fn(user: *mut c_void, event: u32)>,
}

/// How sure padfeel is of an executable.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PadfeelRecognition {
    /// Its memory is neither read nor written.
    Unknown,
    /// The profile's name and version, perhaps patched: its memory may be read.
    SameVersion,
    /// The same bytes: its memory may also be written, if the player allows it.
    Exact,
}

/// The arguments of PostMessage.
#[repr(C)]
pub struct PadfeelMessage {
    /// WM_KEYDOWN or WM_KEYUP.
    pub message: u32,
    /// The virtual key.
    pub wparam: u32,
    /// The repeat count, scan code and transition bits.
    pub lparam: u32,
}

/// A guest whose pointers and callbacks the caller has promised to be valid.
struct Trusted<'a>(&'a PadfeelGuest);

impl Trusted<'_> {
    /// Checks that `length` bytes lie within 32 bits, and within the memory if that is in one piece.
    fn locate(&self, address: u64, length: usize) -> std::result::Result<Option<*mut u8>, BadAddress> {
        let &PadfeelGuest { memory, base, size, .. } = self.0;
        let end =
            address.checked_add(length as u64).filter(|&end| end <= 1 << 32).ok_or(BadAddress(address))?;
        if memory.is_null() {
            return Ok(None);
        }
        let offset = address.checked_sub(base.into()).filter(|_| end - u64::from(base) <= size);
        Ok(Some(memory.wrapping_add(offset.ok_or(BadAddress(address))? as usize)))
    }
}

impl Memory for Trusted<'_> {
    fn pointer_width(&self) -> PointerWidth {
        PointerWidth::Bits32
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> std::result::Result<(), BadAddress> {
        let (target, length) = (bytes.as_mut_ptr(), bytes.len());
        // SAFETY: the place is within the guest's memory, and the callback is given our own slice.
        unsafe {
            match (self.locate(address, length)?, self.0.read) {
                (Some(source), _) => ptr::copy_nonoverlapping(source, target, length),
                (None, Some(read)) if read(self.0.user, address as u32, target.cast(), length) => {}
                (None, _) => return Err(BadAddress(address)),
            }
        }
        Ok(())
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> std::result::Result<(), BadAddress> {
        let (source, length) = (bytes.as_ptr(), bytes.len());
        // SAFETY: the place is within the guest's memory, and the callback is given our own slice.
        unsafe {
            match (self.locate(address, length)?, self.0.write) {
                (Some(target), _) => ptr::copy_nonoverlapping(source, target, length),
                (None, Some(write)) if write(self.0.user, address as u32, source.cast(), length) => {}
                (None, _) => return Err(BadAddress(address)),
            }
        }
        Ok(())
    }
}

impl Guest for Trusted<'_> {
    fn call_back(&mut self, function: u64, arguments: &[u64]) -> u32 {
        let arguments: Vec<u32> = arguments.iter().map(|&argument| argument as u32).collect();
        // SAFETY: the callback is given our own array.
        let run = |call: unsafe extern "C" fn(_, _, _, _) -> _| unsafe {
            call(self.0.user, function as u32, arguments.as_ptr(), arguments.len())
        };
        self.0.call.map_or(0, run)
    }
}

fn with_guest(
    port: PadfeelPort,
    guest: Option<&PadfeelGuest>,
    body: impl FnOnce(&Port, &mut Trusted) -> Result,
) -> PadfeelStatus {
    with_port(port, |port| body(port, &mut Trusted(required(guest, "guest")?)))
}

/// Judges the game's executable by the profile: its file's name, the file's `size` bytes, and where it is loaded.
/// The profile's addresses are left alone until this has recognised it. `recognition` may be NULL.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_attach_executable(
    port: PadfeelPort,
    file_name: *const c_char,
    bytes: *const c_void,
    size: usize,
    image_base: u32,
    image_size: u32,
    recognition: Option<&mut MaybeUninit<PadfeelRecognition>>,
) -> PadfeelStatus {
    with_port(port, |port| {
        // SAFETY: the caller promises a terminated name and that many bytes.
        let (file_name, bytes) = unsafe { (text(file_name, "file_name")?, items(bytes.cast(), size)?) };
        let image = image_base.into()..u64::from(image_base) + u64::from(image_size);
        let found = match port.attach_executable(required(file_name, "file_name")?, bytes, image) {
            Recognition::Unknown => PadfeelRecognition::Unknown,
            Recognition::SameVersion => PadfeelRecognition::SameVersion,
            Recognition::Exact => PadfeelRecognition::Exact,
        };
        recognition.map(|recognition| recognition.write(found));
        Ok(())
    })
}

/// Like `padfeel_frame`, with the menus read from the guest's memory as the profile describes them.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_guest_frame(
    port: PadfeelPort,
    guest: Option<&PadfeelGuest>,
) -> PadfeelStatus {
    with_guest(port, guest, |port, guest| {
        port.frame_in(guest);
        Ok(())
    })
}

/// Runs the profile's watches and writes for a code address that the guest has just reached.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_trace_point(
    port: PadfeelPort,
    guest: Option<&PadfeelGuest>,
    address: u32,
) -> PadfeelStatus {
    with_guest(port, guest, |port, guest| {
        port.trace_point(address.into(), guest);
        Ok(())
    })
}

/// Takes over `PADFEEL_DINPUT_BLOCK_BYTES` of the guest's memory at `block`, for DirectInput 8's objects and
/// vtables. `entry_points` has a guest address for each of the `PADFEEL_DINPUT_METHODS`; when the guest calls
/// one, pass the call to `padfeel_dinput_call`. The guest's `set_event` and `user` are kept until the port ends.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_dinput_install(
    port: PadfeelPort,
    guest: Option<&PadfeelGuest>,
    block: u32,
    entry_points: *const u32,
) -> PadfeelStatus {
    with_guest(port, guest, |port, guest| {
        // SAFETY: the caller promises one address for each method.
        let entry_points = unsafe { items(entry_points, PADFEEL_DINPUT_METHODS as usize) }?;
        let (set_event, user) = (guest.0.set_event, UserPointer(guest.0.user));
        let signal = move |event: u64| {
            let (Some(set_event), user) = (set_event, user) else { return };
            // SAFETY: the caller promises that any thread may run this, for as long as the port lasts.
            unsafe { set_event(user.0, event as u32) }
        };
        Ok(port.install_direct_input(
            guest,
            block.into(),
            |method| entry_points[method.id()].into(),
            signal,
        )?)
    })
}

/// Runs one DirectInput call of the guest's. `stack` is the guest's address of its first argument, just above the
/// return address. `result` gets the value for EAX, which is E_POINTER for a bad pointer or a released object.
/// Until the program marks a frame itself, the guest's reads of its devices do.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_dinput_call(
    port: PadfeelPort,
    guest: Option<&PadfeelGuest>,
    method: u32,
    stack: u32,
    result: Option<&mut MaybeUninit<u32>>,
) -> PadfeelStatus {
    let known = Method::from_id(method as usize);
    let result = result.map(|result| result.write(known.map_or(Code::GENERIC, Method::failure).0));
    with_guest(port, guest, |port, guest| {
        let result = required(result, "result")?;
        let method =
            known.ok_or_else(|| PadfeelBadArgument.because(format_args!("there is no method {method}")))?;
        let mut words = [[0; 4]; MAX_ARGUMENTS];
        guest.read(stack.into(), words[..method.argument_count()].as_flattened_mut())?;
        *result = port.call_direct_input(guest, method, &words.map(|word| u32::from_le_bytes(word).into())).0;
        Ok(())
    })
}

/// How many bytes of arguments a method pops from the guest's stack, or 0 if there is no such method.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_dinput_argument_bytes(method: u32) -> u32 {
    Method::from_id(method as usize).map_or(0, |method| 4 * method.argument_count() as u32)
}

/// A method's name, such as "IDirectInputDevice8::Acquire", or NULL if there is no such method.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_dinput_method_name(method: u32) -> *const c_char {
    static NAMES: LazyLock<Vec<CString>> = LazyLock::new(|| {
        Method::all().map(|method| CString::new(method.to_string()).unwrap_or_default()).collect()
    });
    NAMES.get(method as usize).map_or(ptr::null(), |name| name.as_ptr())
}

/// Takes the next window message for the guest's text dialogs, which take Escape and Enter that way, or gives
/// `PADFEEL_EMPTY`.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_next_message(
    port: PadfeelPort,
    message: Option<&mut MaybeUninit<PadfeelMessage>>,
) -> PadfeelStatus {
    with_port(port, |port| {
        let out = required(message, "message")?;
        let KeyMessage { message, wparam, lparam } = port.next_key_message().ok_or(Error::EMPTY)?;
        out.write(PadfeelMessage { message, wparam, lparam });
        Ok(())
    })
}
