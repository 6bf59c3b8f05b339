//! Results, and the guard that keeps panics from crossing into C.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use padfeel_host::StartError;
use padfeel_host::port::mixer::MixerError;
use padfeel_host::port::{BadAddress, PortError};

/// What a call came to. Errors are negative.
/// cbindgen:rename-all=ScreamingSnakeCase
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PadfeelStatus {
    /// Done.
    PadfeelOk = 0,
    /// There was nothing to take.
    PadfeelEmpty = 1,
    /// The handle was never given out, is of another kind, or has been destroyed.
    PadfeelBadHandle = -1,
    /// A pointer is null, a number is out of range, or text is not valid.
    PadfeelBadArgument = -2,
    /// An address lies outside the guest's memory.
    PadfeelBadAddress = -3,
    /// The profile is unknown, cannot be read or has a mistake.
    PadfeelBadProfile = -4,
    /// The call does not apply to a handle that was made this way.
    PadfeelWrongMode = -5,
    /// Another thread is using this audio handle.
    PadfeelBusy = -6,
    /// Memory, threads, audio handles or playing voices have run out, or a buffer is too small.
    PadfeelNoRoom = -7,
    /// padfeel has a fault. The game can go on without it.
    PadfeelInternalError = -8,
}

use PadfeelStatus::*;

/// A status other than success, and its reason in words.
pub(crate) struct Error(PadfeelStatus, String);

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl PadfeelStatus {
    pub(crate) fn because(self, reason: impl Display) -> Error {
        Error(self, reason.to_string())
    }
}

impl Error {
    pub(crate) const EMPTY: Self = Self(PadfeelEmpty, String::new());
}

impl From<BadAddress> for Error {
    fn from(error: BadAddress) -> Self {
        PadfeelBadAddress.because(error)
    }
}

impl From<MixerError> for Error {
    fn from(error: MixerError) -> Self {
        match error {
            MixerError::TooManyVoices | MixerError::OutOfMemory(_) => PadfeelNoRoom.because(error),
            _ => PadfeelBadArgument.because(error),
        }
    }
}

impl From<PortError> for Error {
    fn from(error: PortError) -> Self {
        match error {
            PortError::Start(StartError::Config(error)) => PadfeelBadProfile.because(error),
            PortError::Start(error) => PadfeelNoRoom.because(error),
            PortError::Audio(error) => error.into(),
            PortError::Setting(reason) => PadfeelBadArgument.because(reason),
        }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a function that is not for the audio thread.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> PadfeelStatus {
    let outcome = catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|_| Err(PadfeelInternalError.because("padfeel has met an internal error")));
    let Err(Error(status, reason)) = outcome else { return PadfeelOk };
    if status != PadfeelEmpty {
        let reason = CString::new(reason.replace('\0', " ")).unwrap_or_default();
        let _thread_is_ending = LAST_ERROR.try_with(|last| last.replace(reason));
    }
    status
}

/// Runs the body of a function for the audio thread, which keeps no reason, as that would allocate.
pub(crate) fn guard_audio(body: impl FnOnce() -> std::result::Result<(), PadfeelStatus>) -> PadfeelStatus {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(PadfeelInternalError)).err().unwrap_or(PadfeelOk)
}

/// Why this thread's latest error came about, or an empty string. Audio calls leave it alone.
/// The text lasts until this thread's next error.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
