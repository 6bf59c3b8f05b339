//! `IDirectSound` and `IDirectSound8`, where buffers come from.

use std::ffi::c_void;

use windows_sys::core::GUID;

use super::objects::{self, ADD_REF};
use super::{after, buffer, patch, with_state};
use crate::com::{QUERY_INTERFACE, RELEASE};
use crate::hook::{Vtables, create_hook};

const CREATE_SOUND_BUFFER: usize = 3;
const DUPLICATE_SOUND_BUFFER: usize = 5;
const INITIALIZE: usize = 10;

static DEVICES: Vtables = Vtables::new();

/// Returns whether the device's calls are now watched.
///
/// # Safety
/// `device` is a live `IDirectSound` or `IDirectSound8`.
pub unsafe fn watch(device: *mut c_void) -> bool {
    let hooks = [
        after!(DEVICES, QUERY_INTERFACE, |this, _iid: *const GUID, found: *mut *mut c_void| {
            with_state(|state| state.objects.add_reference(*found))
        }),
        after!(DEVICES, ADD_REF, |this| with_state(|state| state.objects.add_reference(this))),
        create_hook!(DEVICES, RELEASE, objects::release[this] -> u32),
        after!(
            DEVICES,
            CREATE_SOUND_BUFFER,
            |this, _desc: *const c_void, new: *mut *mut c_void, _outer: *mut c_void| {
                buffer::adopt(this, *new, None)
            }
        ),
        after!(DEVICES, DUPLICATE_SOUND_BUFFER, |this, original: *mut c_void, new: *mut *mut c_void| {
            buffer::adopt(this, *new, Some(original))
        }),
        // A chained DLL may make its inner device here, which is then known to be no doing of the game's.
        after!(DEVICES, INITIALIZE, |this, _device: *const GUID| {}),
    ];
    // SAFETY: the caller's promise, and the hooks follow dsound.h.
    unsafe { patch(&DEVICES, device, &hooks) }
}
