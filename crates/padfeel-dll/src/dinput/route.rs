//! Sends each of the game's calls to the model, to the system's object, or to both.

use std::panic;

use padfeel_core::dinput::{Behind, Charset, Code, DeviceMethod, Guid, Method, RootMethod};

use super::process::Process;
use super::thunks::call_method;
use super::{MODEL, guid_at, merged, root, window, with_model};
use crate::{exit, guard};

/// Every call that the game makes on an object of ours.
///
/// # Safety
/// `arguments` are valid for `method`.
pub unsafe fn enter(method: Method, arguments: &[u64]) -> Code {
    // A library may release its devices at exit, after the thread that was reading them has been killed.
    if exit::has_killed_threads() && MODEL.is_busy() {
        return method.failure();
    }
    // SAFETY: the caller's promise.
    panic::catch_unwind(|| unsafe { route(method, arguments) }).unwrap_or(method.failure())
}

/// # Safety
/// As for [`enter`].
unsafe fn route(method: Method, arguments: &[u64]) -> Code {
    // SAFETY: the caller's promise covers this whole function. What is behind a live object is live.
    unsafe {
        let process = &mut Process::trusting_the_game();
        let Some(behind) = MODEL.behind(arguments[0]) else {
            let code = with_model(|model| model.call(process, method, arguments)).unwrap_or(method.failure());
            if method == DeviceMethod::Acquire.into() && code == Code::OK {
                window::look_now();
            }
            return code;
        };
        match method {
            Method::Root(RootMethod::QueryInterface) | Method::Device(DeviceMethod::QueryInterface) => {
                query_interface(behind, method, arguments)
            }
            Method::Root(RootMethod::AddRef | RootMethod::Release)
            | Method::Device(DeviceMethod::AddRef | DeviceMethod::Release) => {
                with_model(|model| model.call(process, method, arguments));
                call_method(behind.interface, method, &[])
            }
            Method::Root(method) if !guard::is_passing_through() => {
                root::call(process, behind, method, arguments)
            }
            Method::Device(method) => merged::call(process, behind, method, arguments),
            _ => call_method(behind.interface, method, &arguments[1..]),
        }
    }
}

/// Whatever the system gives is swapped for ours where we have one, so the two counts of references keep in step.
///
/// # Safety
/// As for [`enter`].
unsafe fn query_interface(behind: Behind, method: Method, arguments: &[u64]) -> Code {
    // SAFETY: the caller's promise. On success both pointers were valid.
    unsafe {
        let code = call_method(behind.interface, method, &arguments[1..]);
        if code.succeeded()
            && let Some(interface) = guid_at(arguments[1])
        {
            let out = arguments[2] as *mut usize;
            let real = out.read_unaligned() as u64;
            // Wine also answers to the interfaces of older versions, whose tables are the start of this one.
            let same =
                (real == behind.interface && interface != Guid::UNKNOWN_INTERFACE).then_some(behind.charset);
            let charset = Charset::of_interface(interface, matches!(method, Method::Device(_))).or(same);
            if (charset.is_some() || interface == Guid::UNKNOWN_INTERFACE)
                && let Some(Some(ours)) = with_model(|model| model.add_interface(arguments[0], charset, real))
            {
                out.write_unaligned(ours as usize);
            }
        }
        code
    }
}
