//! The functions in the vtables, and calls the other way. Every argument in DirectInput is one machine word.

use padfeel_core::dinput::{Code, Method};

use crate::com::invoke;

macro_rules! thunks {
    ($($count:literal => $name:ident($($argument:ident),+)),+ $(,)?) => {
        $(unsafe extern "system" fn $name<const ID: usize>($($argument: usize),+) -> u32 {
            // SAFETY: the game calls this through a vtable, with the method's own arguments.
            unsafe { super::route::enter(const { method(ID) }, &[$($argument as u64),+]).0 }
        })+

        const fn thunk<const ID: usize>() -> *const () {
            match method(ID).argument_count() {
                $($count => $name::<ID> as *const (),)+
                _ => unreachable!(),
            }
        }

        /// Calls a function of the game's or of the system's.
        ///
        /// # Safety
        /// `address` is a system-ABI function that takes these arguments.
        pub unsafe fn call_function(address: u64, arguments: &[u64]) -> Code {
            // SAFETY: the caller's promise.
            let result = unsafe {
                match *arguments {
                    $([$($argument),+] => invoke!(address as *const () $(, $argument as usize)+),)+
                    _ => return Code::INVALID_PARAM,
                }
            };
            Code(result.cast_unsigned())
        }
    };
}

thunks! {
    1 => with_1(a),
    2 => with_2(a, b),
    3 => with_3(a, b, c),
    4 => with_4(a, b, c, d),
    5 => with_5(a, b, c, d, e),
    6 => with_6(a, b, c, d, e, f),
}

const fn method(id: usize) -> Method {
    Method::from_id(id).expect("there is a thunk for each method and no more")
}

/// The address of the function that stands for `method`.
pub fn entry_point(method: Method) -> u64 {
    macro_rules! table {
        ($($id:literal)+) => { [$(thunk::<$id>()),+] };
    }
    const THUNKS: [*const (); Method::Create.id()] = table!(
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38
        39 40 41 42
    );
    THUNKS[method.id()] as u64
}

/// Calls a method of any DirectInput object. `rest` are its arguments after `this`.
///
/// # Safety
/// `this` is a live interface that has the method, and `rest` are valid for it.
pub unsafe fn call_method(this: u64, method: impl Into<Method>, rest: &[u64]) -> Code {
    let slot = match method.into() {
        Method::Root(method) => method as usize,
        Method::Device(method) => method as usize,
        Method::Create => return Code::INVALID_PARAM,
    };
    let mut arguments = [this; padfeel_core::dinput::MAX_ARGUMENTS];
    arguments[1..=rest.len()].copy_from_slice(rest);
    // SAFETY: the caller's promise.
    unsafe { call_function(crate::com::vtable(this as _).add(slot).read() as u64, &arguments[..=rest.len()]) }
}
