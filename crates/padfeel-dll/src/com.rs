//! Calls into COM objects through their raw vtables, which keeps every result code as it was.

use std::ffi::c_void;
use std::ptr;

use windows_sys::core::{GUID, HRESULT};

pub const QUERY_INTERFACE: usize = 0;
pub const RELEASE: usize = 2;

/// `call!(object, slot, arguments...)` calls a method that returns an `HRESULT`.
///
/// Unsafe: `object` is a live interface, and each argument has the type that the method takes.
macro_rules! call {
    ($object:expr, $slot:expr $(, $argument:expr)* $(,)?) => {{
        let object: *mut std::ffi::c_void = $object;
        $crate::com::invoke!($crate::com::vtable(object).add($slot).read(), object $(, $argument)*)
    }};
}

/// `invoke!(address, arguments...)` calls the system-ABI function at `address`, which returns an `HRESULT`.
macro_rules! invoke {
    (@inferred $argument:expr) => { _ };
    ($address:expr $(, $argument:expr)*) => {
        std::mem::transmute::<
            *const (),
            unsafe extern "system" fn($($crate::com::invoke!(@inferred $argument)),*) -> windows_sys::core::HRESULT,
        >($address)($($argument),*)
    };
}

pub(crate) use {call, invoke};

/// The first slot of an interface's table of methods.
///
/// # Safety
/// `object` is a live interface.
pub unsafe fn vtable(object: *mut c_void) -> *mut *const () {
    // SAFETY: an interface begins with the pointer to its table.
    unsafe { *object.cast() }
}

pub fn same_guid(a: &GUID, b: &GUID) -> bool {
    (a.data1, a.data2, a.data3, a.data4) == (b.data1, b.data2, b.data3, b.data4)
}

pub fn succeeded(result: HRESULT) -> bool {
    result >= 0
}

/// Another interface of `object`, with a reference for the caller to [`release`].
///
/// # Safety
/// `object` is a live interface.
pub unsafe fn query_interface(object: *mut c_void, iid: &GUID) -> Option<*mut c_void> {
    let mut found = ptr::null_mut::<c_void>();
    // SAFETY: every interface begins with IUnknown's methods.
    let result = unsafe { call!(object, QUERY_INTERFACE, ptr::from_ref(iid), &raw mut found) };
    (succeeded(result) && !found.is_null()).then_some(found)
}

/// Whether `object` has the interface `iid`.
///
/// # Safety
/// `object` is a live interface.
pub unsafe fn implements(object: *mut c_void, iid: &GUID) -> bool {
    // SAFETY: the caller's promise, and the reference is the one just taken.
    unsafe { query_interface(object, iid).map(|found| release(found)).is_some() }
}

/// Gives up one reference and returns how many are left.
///
/// # Safety
/// The caller holds a reference to `object`.
pub unsafe fn release(object: *mut c_void) -> u32 {
    // SAFETY: every interface begins with IUnknown's methods, and a count is as wide as an HRESULT.
    unsafe { call!(object, RELEASE).cast_unsigned() }
}
