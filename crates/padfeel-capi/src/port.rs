//! Making and ending a port, its clock, its settings and its report.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::time::Duration;

use padfeel_host::port::{Event, Overrides, Port, PortError, PortOptions};

use crate::PadfeelStatus::{self, *};
use crate::handles::{registry, with_port};
use crate::logger;
use crate::pointers::{required, room, text};
use crate::status::{Result, guard};

/// One game's padfeel. 0 is never a handle.
pub type PadfeelPort = u64;

/// How to make a port. Any field may be NULL.
#[repr(C)]
pub struct PadfeelOptions {
    /// A profile's name or file. Without one there are haptics, and the pad passes through as a pad.
    pub profile: *const c_char,
    /// The player's settings, in place of padfeel's own settings.toml. The file need not exist.
    pub settings_file: *const c_char,
    /// Settings that win over that file and the environment, as lines of TOML such as "strength = 1.5".
    pub settings: *const c_char,
}

impl PadfeelOptions {
    unsafe fn read(&self) -> Result<PortOptions> {
        // SAFETY: the caller promises that each is null or terminated.
        let (profile, file, settings) = unsafe {
            let file = text(self.settings_file, "settings_file")?;
            (text(self.profile, "profile")?, file, text(self.settings, "settings")?)
        };
        let settings = Overrides::from_file(settings.unwrap_or_default(), "")
            .map_err(|mistake| PadfeelBadArgument.because(format_args!("`settings`, {mistake}")))?;
        Ok(PortOptions { profile: profile.map(Into::into), settings_file: file.map(Into::into), settings })
    }
}

unsafe fn create(
    make: fn(PortOptions) -> std::result::Result<Port, PortError>,
    options: Option<&PadfeelOptions>,
    port: Option<&mut MaybeUninit<PadfeelPort>>,
) -> PadfeelStatus {
    guard(|| {
        let port = required(port, "port")?.write(0);
        logger::start();
        // SAFETY: the caller promises valid options.
        let options = options.map(|options| unsafe { options.read() }).transpose()?;
        let made = make(options.unwrap_or_default())?;
        *port = registry().add_port(made);
        Ok(())
    })
}

/// Starts padfeel's threads, which find the pads, read them and shake them. `options` may be NULL.
/// One started port in a process has the pads. On an error `port` is 0, which later calls refuse harmlessly.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_start(
    options: Option<&PadfeelOptions>,
    port: Option<&mut MaybeUninit<PadfeelPort>>,
) -> PadfeelStatus {
    #[cfg(unix)]
    crate::exit::watch();
    // SAFETY: the caller promises valid options.
    unsafe { create(Port::start, options, port) }
}

/// Makes a port that starts no thread, opens no device and writes no file. The program passes in its own pad,
/// calls `padfeel_step`, and plays what `padfeel_next_haptic` gives. `options` may be NULL.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_create_stepped(
    options: Option<&PadfeelOptions>,
    port: Option<&mut MaybeUninit<PadfeelPort>>,
) -> PadfeelStatus {
    // SAFETY: the caller promises valid options.
    unsafe { create(Port::stepped, options, port) }
}

/// Ends a port, with its audio handles and voices. A started port stops its motors and its threads first.
/// Except on Windows, `exit` does that for a port that is left.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_destroy(port: PadfeelPort) -> PadfeelStatus {
    guard(|| {
        let port = registry().remove_port(port)?;
        port.stop();
        Ok(())
    })
}

/// Runs the body of a function that applies only to a stepped port.
pub(crate) fn with_stepped(port: PadfeelPort, body: impl FnOnce(&Port) -> Result) -> PadfeelStatus {
    with_port(port, |port| match port.session() {
        Some(_) => Err(PadfeelWrongMode.because("a started port has its own clock and pads")),
        None => body(port),
    })
}

pub(crate) fn send(port: PadfeelPort, event: Event) -> PadfeelStatus {
    with_port(port, |port| {
        port.send(event);
        Ok(())
    })
}

/// Moves a stepped port's clock to `now_us`, which may count from any moment, and paces the pulses heard since
/// the last step. Each waits for its step, and is dropped after 100 ms: step every few milliseconds if you can.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_step(port: PadfeelPort, now_us: u64) -> PadfeelStatus {
    with_stepped(port, |port| {
        port.step(Duration::from_micros(now_us));
        Ok(())
    })
}

/// Says whether the game has the focus, as it does at first. Without it, keys are released and the pad rests.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_set_focus(port: PadfeelPort, focused: bool) -> PadfeelStatus {
    send(port, Event::Focus(focused))
}

/// Says whether the player holds fire by other means than the pad, which helps to find their own shots.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_set_fire(port: PadfeelPort, held: bool) -> PadfeelStatus {
    send(port, Event::MouseFire(held))
}

/// Plays one pulse, whatever the sound and the strength, to show that the pad can shake.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_test_pulse(port: PadfeelPort) -> PadfeelStatus {
    send(port, Event::TestPulse)
}

/// Changes one setting for this run, such as "strength" to "1.5". Numbers are clamped to their range, with a
/// warning in the log. It applies at once. After an error nothing has changed: the "profile" cannot be
/// loaded, the "opentrack_port" cannot be bound, or the setting is read only at the start, as "record" is.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_set_setting(
    port: PadfeelPort,
    key: *const c_char,
    value: *const c_char,
) -> PadfeelStatus {
    with_port(port, |port| {
        // SAFETY: the caller promises that each is null or terminated.
        let (key, value) = unsafe { (text(key, "key")?, text(value, "value")?) };
        Ok(port.set_setting(required(key, "key")?, required(value, "value")?)?)
    })
}

/// Writes one setting's value as text, which is empty where it is unset. See `padfeel_get_report` for the buffer.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_get_setting(
    port: PadfeelPort,
    key: *const c_char,
    buffer: *mut c_char,
    size: usize,
    needed: Option<&mut MaybeUninit<usize>>,
) -> PadfeelStatus {
    // SAFETY: the caller promises a terminated key, and a buffer of that size.
    with_port(port, |port| unsafe {
        let value = port.setting(required(text(key, "key")?, "key")?)?;
        let json = if value.is_null() { String::new() } else { value.to_string() };
        copy_out(value.as_str().unwrap_or(&json), buffer, size, needed)
    })
}

/// Writes every counter as one JSON object. If `buffer` is too small it gets an empty string, and the status is
/// `PADFEEL_NO_ROOM`. `needed`, unless it is NULL, gets the size with the terminator.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_get_report(
    port: PadfeelPort,
    buffer: *mut c_char,
    size: usize,
    needed: Option<&mut MaybeUninit<usize>>,
) -> PadfeelStatus {
    // SAFETY: the caller promises a buffer of that size.
    with_port(port, |port| unsafe { copy_out(&port.report().to_string(), buffer, size, needed) })
}

unsafe fn copy_out(
    text: &str,
    buffer: *mut c_char,
    size: usize,
    needed: Option<&mut MaybeUninit<usize>>,
) -> Result {
    let length = text.len() + 1;
    needed.map(|needed| needed.write(length));
    // SAFETY: the caller promises `size` bytes. They come back zeroed, which terminates the text.
    let buffer = unsafe { room(buffer.cast::<u8>(), size.min(length)) }?;
    if buffer.len() < length {
        return Err(PadfeelNoRoom.because(format_args!("the text needs {length} bytes")));
    }
    buffer[..text.len()].copy_from_slice(text.as_bytes());
    Ok(())
}
