//! Pads through SDL 3.

#[cfg(target_os = "linux")]
mod kernel;
mod reading;
mod rumble;
#[cfg(target_os = "linux")]
mod touchpad;
#[cfg(windows)]
mod window_class;
#[cfg(windows)]
mod xinput;

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use padfeel_core::pad::PadInfo;
use padfeel_haptics::{ActuatorKind, Link};
use sdl3_sys::everything::*;

use super::dualsense::{DualSense, OutsideRumble, SONY, is_dualsense};
use super::{OpenActuator, PadBackend, PadChange, PadId};
use reading::Reading;
use rumble::Rumble;

/// How often to look for a pad that was plugged in, where no other is polled more often.
const SCAN_PERIOD: Duration = Duration::from_millis(500);
const POLL_PERIOD: Duration = Duration::from_millis(1);
const BUS_BLUETOOTH: [u8; 2] = [5, 0];

/// These win over the environment, whose SDL variables are meant for the game.
const HINTS: &[(&CStr, &CStr)] = &[
    (c"SDL_NO_SIGNAL_HANDLERS", c"1"),
    (c"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", c"1"),
    // A process has one raw-input registration for each kind of device, and it is the game's.
    (c"SDL_JOYSTICK_RAWINPUT", c"0"),
    (c"SDL_JOYSTICK_DIRECTINPUT", c"0"),
    // Watching /dev also works in containers and where no udev daemon runs.
    (c"SDL_JOYSTICK_DISABLE_UDEV", c"1"),
    (c"SDL_HIDAPI_UDEV", c"0"),
    // The device thread's 1 ms timeouts rely on this on Windows.
    (c"SDL_TIMER_RESOLUTION", c"1"),
    // A Bluetooth Sony pad is switched to enhanced reports only when its gyro or rumble is first used.
    (c"SDL_JOYSTICK_ENHANCED_REPORTS", c"auto"),
];

/// SDL has one event queue, so it can have only one reader.
static IN_USE: AtomicBool = AtomicBool::new(false);

/// Every gamepad that SDL knows. Only one can be open in a process.
pub struct SdlPads {
    pads: Vec<Pad>,
}

struct Pad {
    id: PadId,
    gamepad: *mut SDL_Gamepad,
    info: PadInfo,
    /// The system's name for the device, such as `/dev/hidraw3`.
    path: String,
    /// Whether this is Steam Input's copy of a DualSense, which has no coils or trigger effects.
    is_dualsense_copy: bool,
    is_gyro_enabled: bool,
    reading: Reading,
    #[cfg(target_os = "linux")]
    kernel: kernel::Nodes,
}

impl SdlPads {
    /// Starts SDL's gamepad drivers. The first poll finds the pads that are plugged in.
    pub fn open() -> Result<Self, String> {
        if IN_USE.swap(true, SeqCst) {
            return Err("another padfeel session in this program has them".to_owned());
        }
        set_hints();
        #[cfg(windows)]
        {
            window_class::rename_classes();
            xinput::load_library();
        }
        // SAFETY: the flag above keeps other threads from starting SDL.
        unsafe {
            if !SDL_InitSubSystem(SDL_INIT_GAMEPAD) {
                IN_USE.store(false, SeqCst);
                return Err(text(SDL_GetError()));
            }
        }
        Ok(Self { pads: Vec::new() })
    }

    /// Stops the motors that a killed padfeel left running. The kernel does that only for its own drivers.
    pub fn quiet_all(&mut self) {
        self.poll(Duration::ZERO, &mut Vec::new());
        for pad in self.pads.iter().filter(|pad| pad.path.contains("hidraw")) {
            Rumble::of(pad).force_stop();
            DualSense::of(&pad.info, &pad.path).inspect(|pad| pad.free_triggers());
        }
    }

    fn take(&mut self, event: &SDL_Event, changes: &mut Vec<PadChange>) {
        // SAFETY: every joystick and gamepad event begins as `gdevice` does; others match nothing below.
        let (kind, id) = unsafe { (SDL_EventType(event.r#type), event.gdevice.which.0) };
        let index = self.pads.iter().position(|pad| pad.id == id);
        match (kind, index) {
            (SDL_EVENT_GAMEPAD_ADDED, None) => {
                if let Some(pad) = Pad::open(id) {
                    changes.extend([PadChange::Connected(id, pad.info.clone()), pad.battery()]);
                    changes.push(PadChange::Reading(id, pad.reading.snapshot()));
                    self.pads.push(pad);
                }
            }
            (SDL_EVENT_GAMEPAD_REMOVED, Some(index)) => {
                self.pads.remove(index);
                changes.push(PadChange::Disconnected(id));
            }
            (SDL_EVENT_JOYSTICK_BATTERY_UPDATED, Some(index)) => changes.push(self.pads[index].battery()),
            (_, Some(index)) => {
                changes.extend(self.pads[index].reading.take(event).map(|peak| PadChange::Reading(id, peak)));
            }
            _ => {}
        }
    }
}

impl PadBackend for SdlPads {
    fn poll(&mut self, _now: Duration, changes: &mut Vec<PadChange>) -> Duration {
        let mut events = [MaybeUninit::<SDL_Event>::uninit(); 32];
        // SAFETY: SDL is started.
        unsafe { SDL_UpdateGamepads() };
        loop {
            let (first, last) = (SDL_EVENT_FIRST.0, SDL_EVENT_LAST.0);
            // SAFETY: SDL writes at most as many events as fit, and returns how many.
            let taken = unsafe {
                let count = SDL_PeepEvents(
                    events.as_mut_ptr().cast(),
                    events.len() as i32,
                    SDL_GETEVENT,
                    first,
                    last,
                );
                events[..count.max(0) as usize].assume_init_ref()
            };
            if taken.is_empty() {
                break;
            }
            taken.iter().for_each(|event| self.take(event, changes));
        }
        for pad in &mut self.pads {
            changes.extend(pad.reading.take_news().map(|snapshot| PadChange::Reading(pad.id, snapshot)));
        }
        if self.pads.iter().all(Pad::wakes_us) { SCAN_PERIOD } else { POLL_PERIOD }
    }

    fn actuator(&mut self, id: PadId) -> OpenActuator {
        let pad = self.pads.iter().find(|pad| pad.id == id);
        let rumble = pad.map(Rumble::of).unwrap_or_default();
        let dualsense =
            pad.and_then(|pad| Some((DualSense::of(&pad.info, &pad.path)?, pad.outside_rumble())));
        let is_dualsense_copy = pad.is_some_and(|pad| pad.is_dualsense_copy);
        Box::new(move |port| {
            let (motors, route) = rumble.open(port);
            match dualsense {
                Some((pad, outside)) => pad.open(port, motors, route, outside),
                None if is_dualsense_copy => {
                    let route = format!("{route}, as Steam Input hides the pad behind its copy");
                    port.set_degraded_route(
                        ActuatorKind::Motors,
                        &route,
                        "turn Steam Input off for the game",
                    );
                    motors
                }
                None => {
                    port.set_route(ActuatorKind::Motors, route);
                    motors
                }
            }
        })
    }

    fn request_enhanced_reports(&mut self, is_required: bool) {
        for pad in self.pads.iter_mut().filter(|pad| !pad.is_gyro_enabled) {
            // Enabling the gyro switches the report format, which DirectInput cannot read until a power cycle.
            let breaks_direct_input =
                cfg!(windows) && pad.info.vendor == SONY && pad.info.link == Link::Wireless;
            if is_required || !breaks_direct_input {
                // SAFETY: the gamepad is open.
                unsafe { SDL_SetGamepadSensorEnabled(pad.gamepad, SDL_SENSOR_GYRO, true) };
                pad.is_gyro_enabled = true;
            }
        }
    }

    #[cfg(target_os = "linux")]
    fn hide(&mut self, hidden: bool) {
        for pad in &mut self.pads {
            // The game would never see the release of a button that it saw pressed.
            if !hidden || pad.reading.is_at_rest() {
                pad.kernel.grab(hidden);
            }
        }
    }

    #[cfg(target_os = "linux")]
    fn files(&self) -> Vec<std::os::fd::BorrowedFd<'_>> {
        self.pads.iter().filter_map(|pad| pad.kernel.sdl_file()).collect()
    }
}

impl Drop for SdlPads {
    fn drop(&mut self) {
        rumble::flush();
        self.pads.clear();
        // SAFETY: this pairs with the start in `open`, and every gamepad is closed.
        unsafe {
            SDL_QuitSubSystem(SDL_INIT_GAMEPAD);
            SDL_CleanupTLS();
        }
        IN_USE.store(false, SeqCst);
    }
}

impl Pad {
    fn open(id: PadId) -> Option<Self> {
        // SAFETY: SDL is started, and the gamepad is used only once it is known not to be null.
        let (gamepad, mut info, path, is_steam_copy) = unsafe {
            let gamepad = SDL_OpenGamepad(SDL_JoystickID(id));
            if gamepad.is_null() {
                log::warn!("cannot open a pad: {}; `padfeel doctor` shows the fix", text(SDL_GetError()));
                return None;
            }
            let guid = SDL_GetGamepadGUIDForID(SDL_JoystickID(id));
            // Only SDL's own HID drivers know the link. For the rest, the id starts with the bus.
            let is_wireless = SDL_GetGamepadConnectionState(gamepad) == SDL_JOYSTICK_CONNECTION_WIRELESS
                || guid.data.starts_with(&BUS_BLUETOOTH);
            let info = PadInfo {
                name: text(SDL_GetGamepadName(gamepad)).replace(char::is_control, " "),
                vendor: SDL_GetGamepadVendor(gamepad),
                product: SDL_GetGamepadProduct(gamepad),
                link: if is_wireless { Link::Wireless } else { Link::Wired },
                actuator: ActuatorKind::Motors,
            };
            // Under Steam, SDL gives the copy the name and ids of the physical pad. The GUID keeps its own.
            let (mut vendor, mut product) = (0, 0);
            SDL_GetJoystickGUIDInfo(guid, &mut vendor, &mut product, ptr::null_mut(), ptr::null_mut());
            let is_steam_copy =
                (vendor, product) == PadInfo::STEAM_COPY_IDS || SDL_GetGamepadSteamHandle(gamepad) != 0;
            (gamepad, info, text(SDL_GetGamepadPath(gamepad)), is_steam_copy)
        };
        let is_dualsense_copy = is_steam_copy && is_dualsense(info.vendor, info.product);
        if is_steam_copy {
            (info.vendor, info.product) = PadInfo::STEAM_COPY_IDS;
        }
        info.link = detect_link(&info, &path);
        Some(Self {
            #[cfg(target_os = "linux")]
            kernel: kernel::Nodes::of(&path, info.vendor == SONY),
            id,
            gamepad,
            info,
            path,
            is_dualsense_copy,
            is_gyro_enabled: false,
            reading: Reading::default(),
        })
    }

    fn battery(&self) -> PadChange {
        let mut percent = -1;
        // SAFETY: the gamepad is open.
        unsafe { SDL_GetGamepadPowerInfo(self.gamepad, &mut percent) };
        PadChange::Battery(self.id, percent.try_into().ok())
    }

    fn can(&self, property: *const c_char) -> bool {
        // SAFETY: the gamepad is open, and the name is one of SDL's constants.
        unsafe { SDL_GetBooleanProperty(SDL_GetGamepadProperties(self.gamepad), property, false) }
    }

    fn outside_rumble(&self) -> OutsideRumble {
        #[cfg(target_os = "linux")]
        return OutsideRumble::watch(self.kernel.spare_event_file());
        #[cfg(not(target_os = "linux"))]
        OutsideRumble::default()
    }

    /// Whether the pad's news ends the device thread's sleep, so that it need not be polled.
    fn wakes_us(&self) -> bool {
        #[cfg(target_os = "linux")]
        return self.kernel.sdl_file().is_some();
        #[cfg(not(target_os = "linux"))]
        false
    }
}

impl Drop for Pad {
    fn drop(&mut self) {
        // SAFETY: the gamepad is open. The haptics thread finds it by id under SDL's lock, never by this pointer.
        unsafe { SDL_CloseGamepad(self.gamepad) };
    }
}

fn set_hints() {
    for (name, value) in HINTS {
        // SAFETY: the strings are terminated.
        unsafe { SDL_SetHintWithPriority(name.as_ptr(), value.as_ptr(), SDL_HINT_OVERRIDE) };
    }
}

/// Corrects SDL's link type where it reports USB without knowing. An unknown link counts as wireless.
#[cfg_attr(not(windows), expect(unused_variables, reason = "only Windows needs the device path"))]
fn detect_link(info: &PadInfo, path: &str) -> Link {
    if info.is_steam_copy() {
        return Link::Wireless;
    }
    #[cfg(windows)]
    if xinput::XInputSlot::from_path(path).is_some_and(|slot| !slot.is_wired())
        || DualSense::of(info, path).is_some_and(|pad| pad.has_bluetooth_descriptor())
    {
        return Link::Wireless;
    }
    info.link
}

/// # Safety
/// `string` is null or terminated.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller promises a terminator.
    let string = (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) });
    string.unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hints_override_the_environment() {
        let variables =
            [(c"SDL_TIMER_RESOLUTION", c"0", "1"), (c"SDL_JOYSTICK_ENHANCED_REPORTS", c"1", "auto")];
        for (name, value, _) in variables {
            // SAFETY: the strings are terminated. This changes only SDL's copy of the environment.
            assert!(unsafe {
                SDL_SetEnvironmentVariable(SDL_GetEnvironment(), name.as_ptr(), value.as_ptr(), true)
            });
        }
        set_hints();
        for (name, _, expected) in variables {
            // SAFETY: the name is terminated, and SDL returns null or a terminated string.
            assert_eq!(unsafe { text(SDL_GetHint(name.as_ptr())) }, expected, "{name:?}");
        }
    }
}
