//! Watches calls to other modules' COM objects by replacing entries in their vtables.
//!
//! The objects stay the real ones, so their identity, their reference counts and every interface that we know
//! nothing about are unchanged. No code is patched.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{io, ptr, slice};

use windows_sys::Win32::System::Memory::{PAGE_EXECUTE_READWRITE, VirtualProtect};

use crate::{com, module};

/// How many classes can implement one hooked interface.
pub const MAX_CLASSES: usize = 16;

/// A vtable slot, and for each class index the function of ours that goes there. See [`create_hook`].
pub struct Hook {
    pub slot: usize,
    pub thunks: [*const (); MAX_CLASSES],
}

/// `create_hook!(VTABLES, SLOT, handler[this, parameter: Type, ...] -> Result)` is a [`Hook`] that calls `handler`
/// with the address of the method that it replaced, followed by that method's arguments.
///
/// Each class gets its own thunk. The object's vtable cannot identify the class, because an overlay may have given
/// the object a modified copy of it.
macro_rules! create_hook {
    ($vtables:ident, $slot:ident, $handler:path[this $(, $parameter:ident: $type:ty)*] -> $result:ty) => {{
        unsafe extern "system" fn thunk<const CLASS: usize>(
            this: *mut std::ffi::c_void,
            $($parameter: $type),*
        ) -> $result {
            // SAFETY: this is called in place of that original method, with its arguments.
            unsafe { $handler($vtables.get_original(CLASS, $slot), this $(, $parameter)*) }
        }
        $crate::hook::Hook {
            slot: $slot,
            thunks: $crate::hook::create_hook!(@instantiate thunk 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
        }
    }};
    (@instantiate $thunk:ident $($class:literal)+) => { [$($thunk::<$class> as *const ()),+] };
}
pub(crate) use create_hook;

/// The vtables patched for one interface: one for each class that implements it.
pub struct Vtables([OnceLock<Patched>; MAX_CLASSES]);

struct Patched {
    address: usize,
    originals: Box<[usize]>,
}

impl Vtables {
    pub const fn new() -> Self {
        Self([const { OnceLock::new() }; _])
    }

    /// Installs `hooks` in the vtable of `object`, unless it has them already.
    ///
    /// # Safety
    /// `object` is a live interface, and each hook has the signature of its slot.
    pub unsafe fn patch(&self, object: *mut c_void, hooks: &[Hook]) -> io::Result<()> {
        static PATCHING: Mutex<()> = Mutex::new(());
        // SAFETY: the caller's promise.
        let vtable = unsafe { com::vtable(object) };
        // SAFETY: every hooked slot is in the table.
        let is_patched = || unsafe { self.is_patched(vtable, hooks) };
        if is_patched() {
            return Ok(());
        }
        // The originals must outlive their entry here. This takes the loader lock, so it comes before ours.
        module::pin(vtable.cast());
        let _guard = PATCHING.lock().unwrap_or_else(PoisonError::into_inner);
        if is_patched() {
            return Ok(());
        }
        let class = self.0.iter().position(|entry| entry.get().is_none());
        let class =
            class.ok_or_else(|| io::Error::other(format!("{MAX_CLASSES} classes are already hooked")))?;
        let slot_count = hooks.iter().map(|hook| hook.slot + 1).max().unwrap_or(0);
        // SAFETY: every hooked slot is in the table.
        unsafe {
            let originals =
                slice::from_raw_parts(vtable, slot_count).iter().map(|entry| entry.expose_provenance());
            self.0[class].get_or_init(|| Patched { address: vtable.addr(), originals: originals.collect() });
            hooks.iter().try_for_each(|hook| overwrite(vtable.add(hook.slot), hook.thunks[class]))
        }
    }

    /// The method that the thunk for `class` replaced in `slot`.
    pub fn get_original(&self, class: usize, slot: usize) -> *const () {
        // The entry is set before any thunk of its class is installed, so this never blocks.
        ptr::with_exposed_provenance(self.0[class].wait().originals[slot])
    }

    /// Whether `vtable` was patched, or is a copy of one that was.
    ///
    /// # Safety
    /// `vtable` has the slot of each hook.
    unsafe fn is_patched(&self, vtable: *mut *const (), hooks: &[Hook]) -> bool {
        self.0.iter().map_while(OnceLock::get).any(|patched| patched.address == vtable.addr())
            // SAFETY: the caller's promise.
            || hooks.iter().any(|hook| hook.thunks.contains(&unsafe { vtable.add(hook.slot).read() }))
    }
}

/// Stores a function's address in a table that is normally read-only.
///
/// # Safety
/// `entry` holds a function with the same signature as `function`.
pub unsafe fn overwrite(entry: *mut *const (), function: *const ()) -> io::Result<()> {
    let (size, mut protection) = (size_of::<*const ()>(), 0);
    // SAFETY: the page may hold code that another thread is running, so it stays executable meanwhile.
    unsafe {
        if VirtualProtect(entry.cast(), size, PAGE_EXECUTE_READWRITE, &mut protection) == 0 {
            return Err(io::Error::last_os_error());
        }
        entry.write_volatile(function);
        VirtualProtect(entry.cast(), size, protection, &mut protection);
    }
    Ok(())
}

thread_local! {
    /// How many watched calls this thread is inside.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// Marks the start of a watched call.
pub fn enter() {
    DEPTH.set(DEPTH.get() + 1);
}

/// Marks its end.
pub fn leave() {
    DEPTH.set(DEPTH.get() - 1);
}

/// Runs `call` between [`enter`] and [`leave`].
pub fn within<T>(call: impl FnOnce() -> T) -> T {
    enter();
    let result = call();
    leave();
    result
}

/// Whether the current watched call comes from another, and so from an implementation and not from the game.
pub fn is_nested() -> bool {
    DEPTH.get() > 1
}
