//! This process, as the host of the model.

use std::time::Duration;
use std::{env, ptr};

use padfeel_core::dinput::Host;
use padfeel_core::memory::{BadAddress, Memory, PointerWidth};
use padfeel_host::Handle;
use windows_sys::Win32::Foundation::GetHandleInformation;
use windows_sys::Win32::System::SystemInformation::GetTickCount;
use windows_sys::Win32::System::Threading::SetEvent;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GWL_STYLE, GetForegroundWindow, GetWindowLongW, IsWindow, WS_CHILD,
};

use super::thunks;
use crate::{guard, runtime};

/// Windows maps nothing below this, so a null pointer or a small number is refused.
const FIRST_ADDRESS: u64 = 0x1_0000;

/// Follows the game's pointers unchecked, as the system's DirectInput does.
pub struct Process(());

impl Process {
    /// # Safety
    /// Every address that the model is then given is null, or valid for what the method does with it.
    pub unsafe fn trusting_the_game() -> Self {
        Self(())
    }
}

fn checked(address: u64) -> Result<*mut u8, BadAddress> {
    if address < FIRST_ADDRESS { Err(BadAddress(address)) } else { Ok(address as *mut u8) }
}

impl Memory for Process {
    fn pointer_width(&self) -> PointerWidth {
        if cfg!(target_pointer_width = "64") { PointerWidth::Bits64 } else { PointerWidth::Bits32 }
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        // SAFETY: promised to `trusting_the_game`.
        unsafe { ptr::copy_nonoverlapping(checked(address)?, bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        // SAFETY: promised to `trusting_the_game`.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), checked(address)?, bytes.len()) };
        Ok(())
    }
}

impl Host for Process {
    fn now(&self) -> Duration {
        crate::session().map_or(Duration::ZERO, |session| session.now())
    }

    fn call_back(&mut self, function: u64, arguments: &[u64]) -> u32 {
        // SAFETY: promised to `trusting_the_game`.
        unsafe { thunks::call_function(function, arguments).0 }
    }

    fn begin_frame(&mut self) {
        guard::attempt(|| {
            let Some(session) = crate::session() else { return };
            if session.has_pad() {
                session.refresh_pad(Handle::PAD_CAPTURE_TIMEOUT);
            }
            runtime::begin_frame();
        });
    }

    fn get_user_name(&self) -> String {
        env::var("USERNAME").unwrap_or_else(|_| "Player".to_owned())
    }

    fn is_top_level_window(&self, window: u64) -> bool {
        // SAFETY: these take any value for a handle.
        unsafe {
            IsWindow(window as _) != 0
                && GetWindowLongW(window as _, GWL_STYLE).cast_unsigned() & WS_CHILD == 0
        }
    }

    fn is_foreground(&self, window: u64) -> bool {
        // SAFETY: it takes no arguments.
        unsafe { GetForegroundWindow() as u64 == window }
    }

    fn is_event(&self, event: u64) -> bool {
        let mut flags = 0;
        // SAFETY: it takes any value for a handle.
        unsafe { GetHandleInformation(event as _, &raw mut flags) != 0 }
    }
}

/// The clock of the time stamps in the system's own records.
pub fn tick_count() -> Duration {
    // SAFETY: it takes no arguments.
    Duration::from_millis(unsafe { GetTickCount() }.into())
}

pub fn signal(event: u64) {
    // SAFETY: it takes any value for a handle, and the game keeps this one open while a device has it.
    unsafe { SetEvent(event as _) };
}
