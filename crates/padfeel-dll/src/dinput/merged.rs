//! The system's keyboard and mouse, with the pad's input added.

use padfeel_core::dinput::{Behind, Code, DeviceMethod, Record};

use super::process::Process;
use super::thunks::call_method;
use super::{window, with_model};

/// A `DIDEVICEOBJECTDATA`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct SystemRecord {
    offset: u32,
    data: u32,
    time_ms: u32,
    sequence: u32,
    app_data: usize,
}

/// # Safety
/// `arguments` are valid for `method`, and `behind` is what stands behind the first.
pub unsafe fn call(process: &mut Process, behind: Behind, method: DeviceMethod, arguments: &[u64]) -> Code {
    use DeviceMethod::*;
    let mut merged = None;
    if method == GetDeviceData {
        // SAFETY: the caller's promise.
        let drain = |records: &mut Vec<Record>| unsafe { drain(behind.interface, records) };
        merged = with_model(|model| model.merge_data(process, arguments, drain)).flatten();
    }
    // SAFETY: the caller's promise.
    let forward = || (unsafe { call_method(behind.interface, method, &arguments[1..]) }, Vec::new());
    let (code, mut fire) = merged.unwrap_or_else(forward);

    with_model(|model| match method {
        GetDeviceState if code.succeeded() => fire.extend(model.merge_state(process, arguments)),
        GetDeviceState | GetDeviceData | Poll if matches!(code, Code::INPUT_LOST | Code::NOT_ACQUIRED) => {
            model.call(process, Unacquire.into(), arguments);
        }
        Acquire => {
            // Anything but "already acquired" means that the system had let go, whether or not we saw it.
            if code != Code::NO_EFFECT {
                model.call(process, Unacquire.into(), arguments);
            }
            if code.succeeded() {
                model.call(process, Acquire.into(), arguments);
            }
        }
        Unacquire | SetProperty | SetDataFormat | SetActionMap | SetCooperativeLevel
        | SetEventNotification
            if code.succeeded() =>
        {
            model.call(process, method.into(), arguments);
        }
        _ => {}
    });
    if matches!(method, Acquire | Unacquire) && code == Code::OK {
        window::look_now();
    }
    fire.into_iter().for_each(window::report_mouse_fire);
    code
}

/// Moves all of the system's buffered records to `records`.
///
/// # Safety
/// `device` is a live device.
unsafe fn drain(device: u64, records: &mut Vec<Record>) -> Code {
    let mut batch = [SystemRecord::default(); 32];
    let mut result = Code::OK;
    loop {
        let mut count = batch.len() as u32;
        let arguments =
            [size_of::<SystemRecord>() as u64, batch.as_mut_ptr() as u64, &raw mut count as u64, 0];
        // SAFETY: the caller's promise, and the batch has room for `count` records.
        let code = unsafe { call_method(device, DeviceMethod::GetDeviceData, &arguments) };
        if !code.succeeded() {
            return code;
        }
        if code == Code::BUFFER_OVERFLOW {
            result = code;
        }
        records.extend(batch.iter().take(count as usize).map(|record| {
            let SystemRecord { offset, data, time_ms, sequence, app_data } = *record;
            Record { offset, data, time_ms, sequence, app_data: app_data as u64 }
        }));
        if count as usize != batch.len() {
            return result;
        }
    }
}
