//! The COM route.
//!
//! `CoCreateInstance` takes the system DLL's path from the registry, so it never reaches a forwarder. But it
//! does end in that DLL's class factory, whichever module calls it and whenever that module was loaded. So
//! the factory's `CreateInstance` is what we watch. It is also where a chained `dsound.dll` gets its turn: the
//! games that want DSOAL for EAX mostly come this way, through `eax.dll`.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, ptr};

use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::core::{GUID, HRESULT};

use crate::com::{self, call, invoke};
use crate::hook::{self, Vtables, create_hook};
use crate::{adopt, dsound, guard, module};

const IID_CLASS_FACTORY: GUID = GUID::from_u128(0x00000001_0000_0000_c000_000000000046);
const CREATE_INSTANCE: usize = 3;

const DIRECT_INPUT_8: GUID = GUID::from_u128(0x25e609e4_b259_11cf_bfc7_444553540000);
const DIRECT_SOUND: GUID = GUID::from_u128(0x47d4d946_62e8_11cf_93bc_444553540000);
const DIRECT_SOUND_8: GUID = GUID::from_u128(0x3901cc3f_84b5_4fa4_ba35_aa8172b8a09b);
const CLASSES: [(&str, GUID); 3] =
    [("dinput8.dll", DIRECT_INPUT_8), ("dsound.dll", DIRECT_SOUND), ("dsound.dll", DIRECT_SOUND_8)];

static FACTORIES: Vtables = Vtables::new();
static CHAINED_SOUND: OnceLock<usize> = OnceLock::new();

/// Takes note of the DLL that a forwarder passes its calls to.
pub fn note_next(next: HMODULE) {
    if module::path(next).file_name().is_some_and(|name| name.eq_ignore_ascii_case("dsoundHooked.dll")) {
        CHAINED_SOUND.get_or_init(|| next.expose_provenance());
    }
}

/// Watches the system's factories for both APIs: a game such as one on SDL2 loads only one forwarder, and
/// reaches the other API through COM. This loads DLLs, so it is never called under the loader lock.
pub fn watch_system() {
    // Not a `Once`, because initialising the other forwarder comes back here.
    static STARTED: AtomicBool = AtomicBool::new(false);
    if STARTED.swap(true, Ordering::Relaxed) {
        return;
    }
    for (dll, class) in &CLASSES {
        // A bare name resolves to the first module loaded under it, which must be the game folder's.
        if let Some(initialize) =
            module::load(dll.as_ref()).and_then(|dll| module::export(dll, c"padfeel_initialize"))
        {
            // SAFETY: this is the forwarder's export, which has no parameters and no result.
            unsafe { mem::transmute::<*const (), extern "C" fn()>(initialize)() };
        }
        match module::load(&module::system_folder().join(dll)).and_then(|system| factory_in(system, class)) {
            // SAFETY: the factory is live, and its reference is ours.
            Some(factory) => unsafe {
                watch(factory);
                com::release(factory);
            },
            None => log::warn!("the system's {dll} has no class factory; its COM route is not covered"),
        }
    }
}

fn factory_in(dll: HMODULE, class: &GUID) -> Option<*mut c_void> {
    let get_class_object = module::export(dll, c"DllGetClassObject")?;
    let (iid, mut factory) = (IID_CLASS_FACTORY, ptr::null_mut::<c_void>());
    // SAFETY: these are DllGetClassObject's parameters.
    let result = unsafe { invoke!(get_class_object, ptr::from_ref(class), &raw const iid, &raw mut factory) };
    com::succeeded(result).then_some(factory)
}

/// Watches what `object` creates, if it is a class factory.
///
/// # Safety
/// `object` is a live interface.
pub unsafe fn watch(object: *mut c_void) {
    let hook = create_hook!(
        FACTORIES,
        CREATE_INSTANCE,
        create_instance[this, outer: *mut c_void, iid: *const GUID, object: *mut *mut c_void] -> HRESULT
    );
    // SAFETY: the caller's promise, and the hook has CreateInstance's signature.
    unsafe {
        let Some(factory) = com::query_interface(object, &IID_CLASS_FACTORY) else { return };
        if let Err(error) = FACTORIES.patch(factory, &[hook]) {
            log::warn!("cannot cover the COM route: {error}");
        }
        com::release(factory);
    }
}

unsafe fn create_instance(
    original: *const (),
    factory: *mut c_void,
    outer: *mut c_void,
    iid: *const GUID,
    object: *mut *mut c_void,
) -> HRESULT {
    // SAFETY: the arguments go to the real method first, and are read only if it accepts them.
    hook::within(|| unsafe {
        let result = invoke!(original, factory, outer, iid, object);
        if com::succeeded(result) && outer.is_null() {
            if let Some(Some(chained)) = guard::attempt(|| chained_twin(*object, iid)) {
                com::release(object.replace(chained));
            }
            adopt::created("COM", iid, object);
        }
        result
    })
}

/// The chained DLL's object of the same class as `object`, which is the only sign of what a factory makes.
///
/// # Safety
/// `object` is a live interface of type `iid`.
unsafe fn chained_twin(object: *mut c_void, iid: *const GUID) -> Option<*mut c_void> {
    let chained = ptr::with_exposed_provenance_mut(*CHAINED_SOUND.get()?);
    // SAFETY: the caller's promise, and these are CreateInstance's parameters.
    unsafe {
        if hook::is_nested() || module::pin(com::vtable(object).cast()) == chained {
            return None;
        }
        let classes =
            [(DIRECT_SOUND_8, dsound::IID_DIRECT_SOUND_8), (DIRECT_SOUND, dsound::IID_DIRECT_SOUND)];
        let (class, _) = classes.iter().find(|(_, interface)| com::implements(object, interface))?;
        let (factory, mut twin) = (factory_in(chained, class)?, ptr::null_mut::<c_void>());
        let result = call!(factory, CREATE_INSTANCE, ptr::null_mut::<c_void>(), iid, &raw mut twin);
        com::release(factory);
        (com::succeeded(result) && !twin.is_null()).then_some(twin)
    }
}
