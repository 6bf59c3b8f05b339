//! The DirectSound side: every call goes to the real object, and a [`Shadow`] is told what it did.
//!
//! `device`, `buffer` and `space` hook the interfaces, `objects` tracks their lifetimes, and `listen` is the
//! thread that hears the shadow.

mod api;
mod buffer;
mod device;
mod listen;
mod objects;
mod space;

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use padfeel_haptics::shadow::Shadow;

use crate::{com, exit, guard, hook, runtime, session};
pub use api::{IID_DIRECT_SOUND, IID_DIRECT_SOUND_8};
use objects::Objects;

/// The lock on this is never held across a call to DirectSound, whose own locks may be held when it calls one of
/// our hooks; nor while a vtable is patched or sound is mixed. The listening thread only ever tries it.
struct State {
    shadow: Shadow,
    objects: Objects,
}

/// There from the start of the listening thread.
static STATE: OnceLock<Mutex<State>> = OnceLock::new();

/// Set once the listening thread is gone, and with it the need to tell the shadow anything.
static RETIRED: AtomicBool = AtomicBool::new(false);

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the call that this thread is in is one of the game's, and we are still listening.
fn is_watched() -> bool {
    !hook::is_nested() && !RETIRED.load(Ordering::Acquire) && !exit::has_killed_threads()
}

/// Lends the state to a hook.
fn with_state<T>(work: impl FnOnce(&mut State) -> T) -> Option<T> {
    // Locking comes first even after a failure: once we have had the lock, no further poll can begin.
    let mut state = lock(STATE.get().filter(|_| is_watched())?);
    guard::attempt(|| work(&mut state))
}

/// `after!(VTABLES, SLOT, |this, parameter: Type, ...| body)` is a [`hook::Hook`] that calls the real method,
/// and then runs `body` if the game made the call and it succeeded.
macro_rules! after {
    ($vtables:ident, $slot:ident, |$this:ident $(, $parameter:ident: $type:ty)*| $body:expr) => {{
        #[allow(clippy::too_many_arguments, reason = "the parameters are the method's")]
        unsafe fn handle_call(
            original: *const (),
            $this: *mut std::ffi::c_void,
            $($parameter: $type),*
        ) -> windows_sys::core::HRESULT {
            // SAFETY: the real method gets the game's own arguments, and by succeeding it vouches for them.
            $crate::hook::within(|| unsafe {
                let result = $crate::com::invoke!(original, $this $(, $parameter)*);
                if $crate::com::succeeded(result) && $crate::dsound::is_watched() {
                    $crate::guard::attempt(|| $body);
                }
                result
            })
        }
        $crate::hook::create_hook!($vtables, $slot, handle_call[this $(, $parameter: $type)*] -> windows_sys::core::HRESULT)
    }};
}
use after;

/// Starts shadowing `object`, if it is DirectSound.
///
/// # Safety
/// `object` is a live interface that the game has just been given.
pub unsafe fn adopt(route: &str, object: *mut c_void) {
    for iid in [&IID_DIRECT_SOUND, &IID_DIRECT_SOUND_8] {
        // SAFETY: the caller's promise. Our own reference is taken and given up unseen by the hooks.
        let watched = hook::within(|| unsafe {
            let device = com::query_interface(object, iid)?;
            let watched = session().is_some_and(|session| listen::start(session) && device::watch(device));
            com::release(device);
            watched.then_some(device)
        });
        if let Some(device) = watched {
            runtime::note_attached("directsound", route);
            with_state(|state| state.add_device(device, (device == object).into()));
        }
    }
}

/// Patches the vtable of `object`, and returns whether that worked.
///
/// # Safety
/// As for [`hook::Vtables::patch`].
unsafe fn patch(vtables: &hook::Vtables, object: *mut c_void, hooks: &[hook::Hook]) -> bool {
    // SAFETY: the caller's promise.
    let patched = unsafe { vtables.patch(object, hooks) };
    patched.inspect_err(|error| log::warn!("cannot watch a DirectSound object: {error}")).is_ok()
}
