//! Loaded modules, and where they are.

use std::ffi::{CStr, OsString, c_void};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::ptr;

use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleFileNameW,
    GetModuleHandleExW, GetProcAddress, LoadLibraryW,
};
use windows_sys::Win32::System::SystemInformation::GetSystemDirectoryW;

/// Loads a DLL for the rest of the process's life.
pub fn load(path: &Path) -> Option<HMODULE> {
    let path: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    // SAFETY: the path is terminated.
    let module = unsafe { LoadLibraryW(path.as_ptr()) };
    (!module.is_null()).then_some(module)
}

pub fn export(module: HMODULE, name: &CStr) -> Option<*const ()> {
    // SAFETY: the name is terminated, and a bad handle only fails the call.
    unsafe { GetProcAddress(module, name.as_ptr().cast()) }.map(|function| function as *const ())
}

/// The entry for `function` in a module's import address table.
///
/// # Safety
/// `module` is loaded.
pub unsafe fn import(module: HMODULE, function: *const ()) -> Option<*mut *const ()> {
    const PE_HEADER_POINTER: usize = 0x3c;
    const DATA_DIRECTORIES: usize = if cfg!(target_pointer_width = "64") { 136 } else { 120 };
    const IMPORT_ADDRESSES: usize = DATA_DIRECTORIES + 12 * 8;
    // SAFETY: a module's handle is the address of its headers, which the loader has checked.
    unsafe {
        let word = |offset| module.byte_add(offset).cast::<u32>().read() as usize;
        let directory = word(PE_HEADER_POINTER) + IMPORT_ADDRESSES;
        let table = module.byte_add(word(directory)).cast::<*const ()>();
        let mut entries = (0..word(directory + 4) / size_of::<*const ()>()).map(|index| table.add(index));
        entries.find(|entry| entry.read() == function)
    }
}

/// Keeps the module that holds `address` loaded for good, and returns it. Null if there is none.
pub fn pin(address: *const c_void) -> HMODULE {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    let mut module = ptr::null_mut();
    // SAFETY: with these flags the address is only looked up.
    unsafe { GetModuleHandleExW(flags, address.cast(), &mut module) };
    module
}

/// Whether this thread holds the loader lock, as it does in a `DllMain`.
pub fn is_loading() -> bool {
    const LOADER_LOCK_IN_PEB: usize = if cfg!(target_pointer_width = "64") { 0x110 } else { 0xa0 };
    #[link(name = "ntdll")]
    unsafe extern "system" {
        fn RtlGetCurrentPeb() -> *const *const c_void;
        fn RtlIsCriticalSectionLockedByThread(section: *const c_void) -> u8;
    }
    // SAFETY: the process's block has had the lock's address there in every Windows NT, and has in Wine.
    unsafe { RtlIsCriticalSectionLockedByThread(RtlGetCurrentPeb().byte_add(LOADER_LOCK_IN_PEB).read()) != 0 }
}

pub fn path(module: HMODULE) -> PathBuf {
    // SAFETY: the call fills no more than the room that it is given.
    filled(|buffer, room| unsafe { GetModuleFileNameW(module, buffer, room) })
}

/// The folder that padfeel.dll is in, which is the game's.
pub fn own_folder() -> PathBuf {
    let mut path = path(pin(own_folder as *const c_void));
    path.pop();
    path
}

pub fn system_folder() -> PathBuf {
    // SAFETY: the call fills no more than the room that it is given.
    filled(|buffer, room| unsafe { GetSystemDirectoryW(buffer, room) })
}

fn filled(fill: impl FnOnce(*mut u16, u32) -> u32) -> PathBuf {
    const LONGEST_PATH: u32 = 32_768;
    let mut buffer = vec![0; LONGEST_PATH as usize];
    let length = fill(buffer.as_mut_ptr(), LONGEST_PATH);
    buffer.truncate(length as usize);
    OsString::from_wide(&buffer).into()
}
