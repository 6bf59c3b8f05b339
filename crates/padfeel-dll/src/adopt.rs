//! Takes up each object that the game creates, whatever route it came by.

use std::ffi::c_void;

use windows_sys::core::GUID;

use crate::{class_factory, dinput, dsound, guard, hook, runtime};

/// Adopts the new interface `iid` at `*object`, which may be replaced by a wrapper.
///
/// An object that a chained DLL makes for its own use, in the course of another creation, is left alone.
///
/// # Safety
/// `object` is null, or it and `iid` are the arguments of a creation that has just succeeded.
pub unsafe fn created(route: &str, iid: *const GUID, object: *mut *mut c_void) {
    // SAFETY: the caller's promise.
    let (Some(iid), Some(object)) = (unsafe { (iid.as_ref(), object.as_mut()) }) else { return };
    if object.is_null() || hook::is_nested() {
        return;
    }
    guard::attempt(|| {
        // SAFETY: a successful creation gives a live COM object.
        unsafe {
            class_factory::watch(*object);
            dsound::adopt(route, *object);
            if let Some(ours) = dinput::wrap(iid, *object) {
                *object = ours;
                runtime::note_attached("directinput", route);
            }
        }
    });
}
