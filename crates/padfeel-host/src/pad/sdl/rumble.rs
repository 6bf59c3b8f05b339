//! Choosing how an SDL pad is shaken, and shaking it through SDL.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use padfeel_haptics::HapticCommand;
use padfeel_haptics::lifecycle::{Driver, Failure, Signals};
use sdl3_sys::everything::*;

use super::Pad;
use crate::pad::{Actuator, ActuatorPort, MOTOR_EXPIRY, PadId, motor_levels};
use crate::session::lock;

pub const EXPIRY_MS: u16 = MOTOR_EXPIRY.as_millis() as u16;

static LAST_WRITE: Mutex<Option<Instant>> = Mutex::new(None);

/// SDL's Xbox and Switch drivers hold a write back for up to 50 ms after the one before, and lose it if the pad
/// is closed meanwhile. The last write is the one that stops the motors, so this keeps SDL going until it is out.
pub(super) fn flush() {
    if lock(&LAST_WRITE).take().is_some_and(|at| at.elapsed() < Duration::from_secs(1)) {
        for _ in 0..15 {
            thread::sleep(Duration::from_millis(10));
            // SAFETY: SDL is started, and this is the thread that polls it.
            unsafe { SDL_UpdateGamepads() };
        }
    }
}

/// A pad's motors, by SDL's number for it: the gamepad itself belongs to the device thread.
#[derive(Clone, Default)]
pub struct Rumble {
    id: PadId,
    name: String,
    has_motors: bool,
    has_trigger_motors: bool,
    #[cfg(target_os = "linux")]
    event_node: Option<std::path::PathBuf>,
    #[cfg(windows)]
    xinput_slot: Option<super::xinput::XInputSlot>,
}

impl Rumble {
    pub(super) fn of(pad: &Pad) -> Self {
        Self {
            id: pad.id,
            name: pad.info.name.clone(),
            has_motors: pad.can(SDL_PROP_GAMEPAD_CAP_RUMBLE_BOOLEAN),
            has_trigger_motors: pad.can(SDL_PROP_GAMEPAD_CAP_TRIGGER_RUMBLE_BOOLEAN),
            #[cfg(target_os = "linux")]
            event_node: pad.kernel.rumble_node(),
            #[cfg(windows)]
            xinput_slot: super::xinput::XInputSlot::from_path(&pad.path),
        }
    }

    /// The motors' actuator, and its route in words.
    pub fn open(self, port: &ActuatorPort) -> (Box<dyn Actuator>, &'static str) {
        // Only SDL reaches trigger motors. Its writes replace a game's own, so the game must not have the pad.
        #[cfg(target_os = "linux")]
        if let Some(node) = self.event_node.clone()
            && !(self.has_trigger_motors && port.session().drives_by_keys())
        {
            let driver = super::kernel::ForceFeedback { name: self.name, node };
            return (port.drive(driver), "rumble through the kernel");
        }
        #[cfg(windows)]
        if let Some(slot) = self.xinput_slot {
            return (port.drive(super::xinput::XInputRumble::new(self.name, slot)), "rumble through XInput");
        }
        // SDL's HID drivers queue each write for a thread of their own, so they hold its lock only briefly.
        (port.drive(self), "rumble through SDL")
    }

    /// SDL skips a write of the levels that it believes the pad has, so a level too small to feel goes first.
    pub(super) fn force_stop(&self) {
        self.write([1; 4]);
        self.write([0; 4]);
    }

    fn write(&self, [low, high, left, right]: [u16; 4]) -> bool {
        *lock(&LAST_WRITE) = Some(Instant::now());
        // SAFETY: SDL's lock keeps the device thread from closing the gamepad, and may be taken at any time.
        unsafe {
            SDL_LockJoysticks();
            let gamepad = SDL_GetGamepadFromID(SDL_JoystickID(self.id));
            let taken = !gamepad.is_null() && SDL_RumbleGamepad(gamepad, low, high, EXPIRY_MS.into());
            if taken && self.has_trigger_motors {
                SDL_RumbleGamepadTriggers(gamepad, left, right, EXPIRY_MS.into());
            }
            SDL_UnlockJoysticks();
            taken
        }
    }
}

impl Driver for Rumble {
    type Engine = ();

    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&mut self, _signals: Signals) -> Result<(), Failure> {
        self.has_motors.then_some(()).ok_or(Failure::NoHaptics)
    }

    fn play(&mut self, (): &mut (), command: &HapticCommand) -> Result<(), Failure> {
        let levels = motor_levels(command)?;
        let levels = [levels.low, levels.high, levels.triggers[0], levels.triggers[1]];
        self.write(levels.map(magnitude)).then_some(()).ok_or(Failure::Play)
    }
}

pub fn magnitude(level: f32) -> u16 {
    (level * f32::from(u16::MAX)) as u16
}
