//! From C's pointers to checked references.

use std::ffi::{CStr, c_char, c_void};
use std::slice;

use crate::PadfeelStatus::{self, PadfeelBadArgument};
use crate::status::Result;

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| PadfeelBadArgument.because(format_args!("`{name}` is null")))
}

/// `pointer` is null, or terminated and unchanged for `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: the caller promises a terminator.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().map_err(|_| PadfeelBadArgument.because(format_args!("`{name}` is not UTF-8")))
}

fn check<T>(pointer: *const T, count: usize) -> std::result::Result<(), PadfeelStatus> {
    let fits = count <= isize::MAX as usize / size_of::<T>();
    (fits && !pointer.is_null() && pointer.is_aligned()).then_some(()).ok_or(PadfeelBadArgument)
}

/// `pointer` is null, or leads to `count` items that last for `'a`. With no items it may be anything.
pub(crate) unsafe fn items<'a, T>(
    pointer: *const T,
    count: usize,
) -> std::result::Result<&'a [T], PadfeelStatus> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the check and the caller's promise together make a slice.
    check(pointer, count).map(|()| unsafe { slice::from_raw_parts(pointer, count) })
}

/// As [`items`], for items that nothing else uses meanwhile. They need not have been written.
pub(crate) unsafe fn room<'a, T: Copy + Default>(
    pointer: *mut T,
    count: usize,
) -> std::result::Result<&'a mut [T], PadfeelStatus> {
    if count == 0 {
        return Ok(&mut []);
    }
    check(pointer, count)?;
    // SAFETY: the check and the caller's promise together make a slice, once every item has a value.
    unsafe {
        (0..count).for_each(|index| pointer.add(index).write(T::default()));
        Ok(slice::from_raw_parts_mut(pointer, count))
    }
}

impl From<PadfeelStatus> for crate::status::Error {
    fn from(status: PadfeelStatus) -> Self {
        status.because("an array is null, misaligned or impossibly long")
    }
}

/// A pointer that is only handed back to the program's own callbacks.
#[derive(Clone, Copy)]
pub(crate) struct UserPointer(pub *mut c_void);

// SAFETY: padfeel never follows it, and the header says which threads run each callback.
unsafe impl Send for UserPointer {}
// SAFETY: as above.
unsafe impl Sync for UserPointer {}
