//! Direct XInput calls for the pads that SDL reads through XInput.
//!
//! SDL calls `XInputSetState` with its joystick lock held, so a slow write through SDL would block input.

use std::ffi::CStr;
use std::mem::transmute;
use std::sync::LazyLock;

use padfeel_haptics::HapticCommand;
use padfeel_haptics::lifecycle::{Driver, Failure, Signals};
use sdl3_sys::everything::{SDL_LoadFunction, SDL_LoadObject};

use super::rumble::magnitude;
use crate::pad::motor_levels;

/// SDL's search order, so that user indices refer to the same pads.
const LIBRARY_NAMES: [&CStr; 3] = [c"xinput1_4.dll", c"xinput1_3.dll", c"xinput9_1_0.dll"];
const ERROR_SUCCESS: u32 = 0;
const BATTERY_DEVTYPE_GAMEPAD: u8 = 0;
const BATTERY_TYPE_WIRED: u8 = 1;

/// `vibration` is the left and the right motor speed.
type SetState = unsafe extern "system" fn(user_index: u32, vibration: *mut [u16; 2]) -> u32;
/// `battery` receives the type and the level.
type GetBatteryInformation =
    unsafe extern "system" fn(user_index: u32, device: u8, battery: *mut [u8; 2]) -> u32;

#[derive(Default)]
struct Functions {
    set_state: Option<SetState>,
    get_battery_information: Option<GetBatteryInformation>,
}

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    // SAFETY: the names are terminated, the library is never unloaded, and each type is the export's signature.
    unsafe {
        let mut libraries = LIBRARY_NAMES.into_iter().map(|name| SDL_LoadObject(name.as_ptr()));
        let Some(library) = libraries.find(|library| !library.is_null()) else { return Functions::default() };
        let find_export = |name: &CStr| SDL_LoadFunction(library, name.as_ptr());
        Functions {
            set_state: find_export(c"XInputSetState").map(|export| transmute::<_, SetState>(export)),
            get_battery_information: find_export(c"XInputGetBatteryInformation")
                .map(|export| transmute::<_, GetBatteryInformation>(export)),
        }
    }
});

/// Loads XInput permanently. Wine 8's leaves a thread running, which crashes if SDL drops the last reference.
pub fn load_library() {
    LazyLock::force(&FUNCTIONS);
}

/// One XInput user index.
#[derive(Clone, Copy)]
pub struct XInputSlot(u32);

impl XInputSlot {
    /// Parses SDL's device path, `XInput#N`.
    pub fn from_path(path: &str) -> Option<Self> {
        path.strip_prefix("XInput#")?.parse().ok().map(Self)
    }

    /// Whether XInput reports a wired power source, which is its only indication of the link type.
    pub fn is_wired(self) -> bool {
        let mut battery = [0; 2];
        // SAFETY: `battery` has the layout of `XINPUT_BATTERY_INFORMATION`.
        let status = FUNCTIONS
            .get_battery_information
            .map(|query| unsafe { query(self.0, BATTERY_DEVTYPE_GAMEPAD, &mut battery) });
        status == Some(ERROR_SUCCESS) && battery[0] == BATTERY_TYPE_WIRED
    }
}

/// Rumble through `XInputSetState`. The levels hold until the next write; the haptics thread expires them.
pub struct XInputRumble {
    name: String,
    slot: XInputSlot,
    may_be_running: bool,
}

impl XInputRumble {
    pub fn new(name: String, slot: XInputSlot) -> Self {
        Self { name, slot, may_be_running: false }
    }

    fn set_speeds(&mut self, mut speeds: [u16; 2]) -> Result<(), Failure> {
        let set_state = FUNCTIONS.set_state.ok_or(Failure::NoEngine)?;
        // SAFETY: `speeds` has the layout of `XINPUT_VIBRATION`.
        if unsafe { set_state(self.slot.0, &mut speeds) } != ERROR_SUCCESS {
            return Err(Failure::Play);
        }
        self.may_be_running = speeds != [0; 2];
        Ok(())
    }
}

impl Driver for XInputRumble {
    type Engine = ();

    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&mut self, _signals: Signals) -> Result<(), Failure> {
        Ok(())
    }

    fn play(&mut self, (): &mut (), command: &HapticCommand) -> Result<(), Failure> {
        let levels = motor_levels(command)?;
        self.set_speeds([levels.low, levels.high].map(magnitude))
    }
}

/// Covers a failed last write, after which the lifecycle sends no stop command.
impl Drop for XInputRumble {
    fn drop(&mut self) {
        if self.may_be_running && self.set_speeds([0; 2]).is_err() {
            log::debug!("cannot stop the motors of XInput user {}", self.slot.0);
        }
    }
}
