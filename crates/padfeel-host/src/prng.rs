//! Lets Windows builds load on Wine 8.0.
//!
//! The standard library imports `ProcessPrng` from bcryptprimitives.dll, which came with Wine 8.15. Defining the
//! import's symbol here makes the linker leave that DLL out. `RtlGenRandom` draws on the same generator.

use std::ffi::c_void;

#[link(name = "advapi32")]
unsafe extern "system" {
    #[link_name = "SystemFunction036"]
    fn RtlGenRandom(buffer: *mut c_void, length: u32) -> u8;
}

unsafe extern "system" fn process_prng(buffer: *mut c_void, length: usize) -> i32 {
    // SAFETY: the caller passes a buffer of this length.
    u32::try_from(length).is_ok_and(|length| unsafe { RtlGenRandom(buffer, length) } != 0).into()
}

/// Being marked as used also makes the linker take this module's code before it looks at the standard library.
#[used]
static IMPORT: unsafe extern "system" fn(*mut c_void, usize) -> i32 = process_prng;

// In assembly, because a symbol named in Rust would become an export of every DLL. Code that is inlined from the
// standard library may call the plain name instead of going through the import.
std::arch::global_asm!(
    ".globl __imp_ProcessPrng",
    ".set __imp_ProcessPrng, {import}",
    ".globl ProcessPrng",
    ".set ProcessPrng, {function}",
    import = sym IMPORT,
    function = sym process_prng,
);
