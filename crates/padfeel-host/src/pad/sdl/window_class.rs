//! Gives our SDL's window classes private names.
//!
//! Every copy of SDL registers the same two class names under the executable's handle. If ours registered them, a
//! game's own SDL would get no raw input and no hotplug notifications. SDL has no option for the names, so this
//! redirects the `user32` imports of the module that SDL is linked into. Other class names pass through.

use std::ffi::c_void;
use std::sync::{Once, OnceLock};

use windows_sys::Win32::System::Memory::{PAGE_EXECUTE_READWRITE, VirtualProtect};
use windows_sys::Win32::UI::WindowsAndMessaging::{WNDCLASSEXA, WNDCLASSEXW};
use windows_sys::{s, w};

type Pointer = *mut c_void;

/// Returns `private_name` if `name` equals `sdl_name`, and otherwise `name`.
///
/// # Safety
/// `name` is a class atom or a null-terminated string.
unsafe fn map_class_name<Char: Copy + Into<u16>>(
    name: *const Char,
    sdl_name: &str,
    private_name: *const Char,
) -> *const Char {
    let is_atom = name.addr() <= usize::from(u16::MAX);
    let mut expected = sdl_name.encode_utf16().chain([0]).enumerate();
    // SAFETY: the comparison ends at the first difference, so it never reads past the terminator.
    let is_match = !is_atom && expected.all(|(index, unit)| unsafe { *name.add(index) }.into() == unit);
    if is_match { private_name } else { name }
}

/// Replaces the import `$name` with a function that runs `$adjust` on its arguments and then calls the original.
macro_rules! redirect_import {
    ($name:ident @ $stack_bytes:literal ($($argument:ident: $type:ty),*) -> $result:ty, $adjust:block) => {{
        type Function = unsafe extern "system" fn($($type),*) -> $result;
        unsafe extern "C" {
            #[cfg_attr(target_arch = "x86", link_name = concat!("\x01__imp__", stringify!($name), "@", $stack_bytes))]
            #[cfg_attr(not(target_arch = "x86"), link_name = concat!("__imp_", stringify!($name)))]
            static mut IMPORT_SLOT: Pointer;
        }
        static ORIGINAL: OnceLock<Function> = OnceLock::new();
        #[allow(unused_mut)]
        unsafe extern "system" fn replacement($(mut $argument: $type),*) -> $result {
            // SAFETY: the caller upholds the contract of the original function.
            unsafe {
                $adjust
                ORIGINAL.wait()($($argument),*)
            }
        }
        // SAFETY: the slot is this module's import of `$name`, which has the signature `Function`.
        unsafe { patch_import::<Function>((&raw mut IMPORT_SLOT).cast(), &ORIGINAL, replacement) }
    }};
}

/// Redirects the three functions of one character width that take a class name.
macro_rules! rename_class {
    ($char:ty, $class:ty, $register:ident, $create:ident, $unregister:ident, $sdl_name:literal => $private:expr) => {
        redirect_import!($register @ 4 (class: *const $class) -> u16, {
            let class_name = map_class_name((*class).lpszClassName, $sdl_name, $private);
            let mut renamed = *class;
            renamed.lpszClassName = class_name;
            if class_name != (*class).lpszClassName {
                return ORIGINAL.wait()(&renamed);
            }
        });
        redirect_import!($create @ 48 (
            extended_style: u32, name: *const $char, title: *const $char, style: u32,
            x: i32, y: i32, width: i32, height: i32,
            parent: Pointer, menu: Pointer, instance: Pointer, parameter: Pointer
        ) -> Pointer, { name = map_class_name(name, $sdl_name, $private); });
        redirect_import!($unregister @ 8 (name: *const $char, instance: Pointer) -> i32, {
            name = map_class_name(name, $sdl_name, $private);
        });
    };
}

/// Call this before SDL is initialized. Later calls do nothing.
pub fn rename_classes() {
    static PATCHED: Once = Once::new();
    PATCHED.call_once(|| {
        rename_class!(u16, WNDCLASSEXW, RegisterClassExW, CreateWindowExW, UnregisterClassW,
            "Message" => w!("padfeel.Message"));
        rename_class!(u8, WNDCLASSEXA, RegisterClassExA, CreateWindowExA, UnregisterClassA,
            "SDL_HIDAPI_DEVICE_DETECTION" => s!("padfeel.SDL_HIDAPI_DEVICE_DETECTION"));
    });
}

/// Moves the function in `slot` to `original`, and stores `replacement` in `slot`.
///
/// # Safety
/// `slot` is an entry of this module's import address table, and holds a `Function`.
unsafe fn patch_import<Function: Copy>(
    slot: *mut Function,
    original: &OnceLock<Function>,
    replacement: Function,
) {
    let (size, mut protection) = (size_of::<Function>(), 0);
    // SAFETY: the slot is written only while its page is writable. The page may also hold code.
    unsafe {
        if VirtualProtect(slot.cast(), size, PAGE_EXECUTE_READWRITE, &mut protection) == 0 {
            let error = std::io::Error::last_os_error();
            return log::warn!("cannot rename SDL's window classes; a game's own SDL may miss pads: {error}");
        }
        original.get_or_init(|| slot.read());
        slot.write_volatile(replacement);
        VirtualProtect(slot.cast(), size, protection, &mut protection);
    }
}

#[cfg(test)]
mod tests {
    use std::ptr::{null, null_mut};

    use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
    use windows_sys::Win32::UI::WindowsAndMessaging::{
        CreateWindowExA, DefWindowProcA, DestroyWindow, GetClassInfoExA, HWND_MESSAGE, RegisterClassExA,
        UnregisterClassA,
    };

    use super::*;

    /// SDL's HID drivers do not start under Wine 8, so this makes their calls itself.
    #[test]
    #[ignore = "needs Wine: cargo xtask test windows"]
    fn only_sdl_s_class_name_is_replaced() {
        rename_classes();
        let cases = [
            (s!("SDL_HIDAPI_DEVICE_DETECTION"), s!("padfeel.SDL_HIDAPI_DEVICE_DETECTION")),
            (s!("SDL_HIDAPI_DEVICE_DETECTION_2"), s!("SDL_HIDAPI_DEVICE_DETECTION_2")),
        ];
        for (name, expected_name) in cases {
            // SAFETY: the names are terminated, and the window is destroyed before its class is unregistered.
            unsafe {
                let instance = GetModuleHandleW(null());
                let class = WNDCLASSEXA {
                    cbSize: size_of::<WNDCLASSEXA>() as u32,
                    lpfnWndProc: Some(DefWindowProcA),
                    hInstance: instance,
                    lpszClassName: name,
                    ..Default::default()
                };
                let is_registered = |name| GetClassInfoExA(instance, name, &mut { class }) != 0;
                assert_ne!(RegisterClassExA(&class), 0);
                assert!(is_registered(expected_name) && !is_registered(cases[0].0));
                let window = CreateWindowExA(
                    0,
                    name,
                    null(),
                    0,
                    0,
                    0,
                    0,
                    0,
                    HWND_MESSAGE,
                    null_mut(),
                    instance,
                    null(),
                );
                assert_ne!(DestroyWindow(window), 0);
                assert_ne!(UnregisterClassA(name, instance), 0);
                assert!(!is_registered(expected_name));
            }
        }
    }
}
