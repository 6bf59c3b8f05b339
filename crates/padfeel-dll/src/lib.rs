//! padfeel.dll: the part of padfeel that lives inside a Windows game.
//!
//! The game loads `dinput8.dll` or `dsound.dll` (see `forwarders/`). Those pass every call down the chain,
//! and tell this DLL through the exports below about each object that was made. `adopt` hands the object to
//! the DirectInput or the DirectSound side, which share one session.
//!
//! Everything of ours runs under `guard`, so that a failure leaves the game with the real objects alone.
#![cfg(windows)]

mod adopt;
mod class_factory;
mod com;
mod dinput;
mod dsound;
mod exit;
mod guard;
mod hook;
mod logger;
mod module;
mod runtime;

use std::ffi::{CStr, c_char, c_void};

use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::core::GUID;

use runtime::session;

/// Announces a forwarder, and the DLL that it forwards to. The loader lock is held if the game's first call to
/// the forwarder comes from a `DllMain`.
#[unsafe(no_mangle)]
extern "C" fn padfeel_attach(forwarder: HMODULE, next: HMODULE) {
    guard::attempt(|| {
        logger::start();
        guard::start();
        runtime::note_chain(&module::path(forwarder), &module::path(next));
        class_factory::note_next(next);
    });
}

/// Hooks the system's class factories. Called after [`padfeel_attach`], and never under the loader lock.
#[unsafe(no_mangle)]
extern "C" fn padfeel_hook_class_factories() {
    guard::attempt(class_factory::watch_system);
}

/// Comes before a call that may create an object.
#[unsafe(no_mangle)]
extern "C" fn padfeel_begin_creation() {
    hook::enter();
}

/// Comes after that call. `object` is null when there is nothing to adopt.
#[unsafe(no_mangle)]
unsafe extern "C" fn padfeel_end_creation(route: *const c_char, iid: *const GUID, object: *mut *mut c_void) {
    // SAFETY: the forwarder passes its export's name, and the arguments of a call that succeeded.
    unsafe { adopt::created(&CStr::from_ptr(route).to_string_lossy(), iid, object) };
    hook::leave();
}
