//! A handle for writing reports to the pad, beside the one that SDL reads it through.
//!
//! SDL's own writer sleeps 10 ms after each report and may merge two, which a stream of samples cannot bear.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::OutOfReach;
use crate::pad::UDEV_RULE_FIX;

pub(super) struct Hid {
    file: File,
    least_write_bytes: usize,
    buffer: Vec<u8>,
}

impl Hid {
    /// Opens the HID device of the pad that SDL found at `path`.
    pub fn open(path: &Path) -> Result<Self, OutOfReach> {
        // SDL falls back to a pad's event node where it may not open the hidraw one.
        if path.starts_with("/dev/input") {
            return Err(OutOfReach::new("padfeel has no access to the pad's hidraw device", UDEV_RULE_FIX));
        }
        let file = File::options().write(true).open(path).map_err(|error| refusal("open", &error))?;
        Ok(Self { least_write_bytes: least_write_bytes(&file), file, buffer: Vec::new() })
    }

    /// The length of the device's longest input report, or 0 if that is unknown.
    #[cfg(windows)]
    pub fn get_input_report_bytes(&self) -> u16 {
        query_capabilities(&self.file).InputReportByteLength
    }

    pub fn write(&mut self, report: &[u8]) -> Result<(), OutOfReach> {
        self.buffer.clear();
        self.buffer.extend(report);
        self.buffer.resize(report.len().max(self.least_write_bytes), 0);
        // Never `write_all`: the rest of a short write would be taken for a report of its own.
        self.file.write(&self.buffer).map(drop).map_err(|error| refusal("write to", &error))
    }
}

fn refusal(action: &str, error: &io::Error) -> OutOfReach {
    let fix = "close any program that hides the pad or keeps it for itself, and reconnect the pad";
    OutOfReach::new(format!("padfeel cannot {action} the pad's HID device: {error}"), fix)
}

#[cfg(target_os = "linux")]
fn least_write_bytes(_: &File) -> usize {
    0
}

/// Windows wants every write to be as long as the device's longest output report, and trims it by its id.
#[cfg(windows)]
fn least_write_bytes(file: &File) -> usize {
    query_capabilities(file).OutputReportByteLength.into()
}

/// All zeros if the query fails.
#[cfg(windows)]
fn query_capabilities(file: &File) -> windows::Win32::Devices::HumanInterfaceDevice::HIDP_CAPS {
    use std::os::windows::io::AsRawHandle;

    use windows::Win32::Devices::HumanInterfaceDevice::{
        HIDP_CAPS, HidD_FreePreparsedData, HidD_GetPreparsedData, HidP_GetCaps,
    };
    use windows::Win32::Foundation::HANDLE;

    let (mut descriptor, mut capabilities) = (Default::default(), HIDP_CAPS::default());
    // SAFETY: the handle is open, and the descriptor is used only between its making and its freeing.
    unsafe {
        if HidD_GetPreparsedData(HANDLE(file.as_raw_handle()), &mut descriptor) != 0 {
            let _ = HidP_GetCaps(descriptor, &mut capabilities);
            let _ = HidD_FreePreparsedData(descriptor);
        }
    }
    capabilities
}
