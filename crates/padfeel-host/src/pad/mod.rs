//! Where pads come from, and how they are shaken.

#[cfg(target_vendor = "apple")]
mod apple;
#[cfg(any(target_os = "linux", windows))]
mod dualsense;
mod mailbox;
#[cfg(not(target_vendor = "apple"))]
mod sdl;

use std::time::Duration;

use padfeel_core::pad::{PadInfo, Snapshot};
use padfeel_haptics::lifecycle::{Driver, Failure, Lifecycle};
use padfeel_haptics::{HapticCommand, MotorLevels};

use crate::Handle;
pub use crate::session::ActuatorPort;
#[cfg(not(target_vendor = "apple"))]
pub use sdl::SdlPads;

/// The command that gives a Linux player's account the use of uinput and of pads' hidraw devices.
pub const UDEV_RULE_FIX: &str = "padfeel doctor --udev-rule | sudo tee /etc/udev/rules.d/70-padfeel.rules \
    && sudo modprobe uinput && sudo udevadm control --reload && sudo udevadm trigger";

/// SDL ignores Steam Input's virtual gamepad unless this variable is `1`, and reads it only from the environment.
pub const ALLOW_STEAM_COPY_VARIABLE: &str = "SDL_GAMECONTROLLER_ALLOW_STEAM_VIRTUAL_GAMEPAD";

/// Motors are stopped this long after the last write, in case the engine stalls. It refreshes a level sooner.
pub(crate) const MOTOR_EXPIRY: Duration = Duration::from_millis(500);

/// A backend's number for a pad. One that is plugged in again gets a new one.
pub type PadId = u32;

/// Makes a backend, on the device thread. The error is a message for the player.
pub type OpenPads = Box<dyn FnOnce(&Handle) -> Result<Box<dyn PadBackend>, String> + Send>;

/// Makes a pad's actuator, on the haptics thread, where it may take its time.
pub type OpenActuator = Box<dyn FnOnce(&ActuatorPort) -> Box<dyn Actuator> + Send>;

/// News of one pad.
#[derive(Clone, Debug, PartialEq)]
pub enum PadChange {
    /// It was plugged in, and is at rest until its first reading.
    Connected(PadId, PadInfo),
    /// Its new state. A press and its release each get their own, however close they came.
    Reading(PadId, Snapshot),
    /// Its charge in percent, where that is known.
    Battery(PadId, Option<u8>),
    /// It is gone.
    Disconnected(PadId),
}

/// A system's pads. It lives on the device thread, so nothing here may wait for a pad.
pub trait PadBackend {
    /// Adds what has happened since the last call to `changes`, and returns how soon to call again.
    fn poll(&mut self, now: Duration, changes: &mut Vec<PadChange>) -> Duration;

    /// The way to shake a connected pad. It is asked for each time that the pad becomes the one that is read.
    fn actuator(&mut self, pad: PadId) -> OpenActuator;

    /// Says whether the settings use haptics or the gyro, which need a Bluetooth Sony pad's enhanced reports.
    /// It is called after every step of the engine.
    fn request_enhanced_reports(&mut self, _is_required: bool) {}

    /// Keeps the pads' input from other programs, or gives it back. It is called after every poll.
    fn hide(&mut self, _hidden: bool) {}

    /// Files that become readable when there is something to poll.
    #[cfg(target_os = "linux")]
    fn files(&self) -> Vec<std::os::fd::BorrowedFd<'_>> {
        Vec::new()
    }
}

/// What shakes one pad, on the haptics thread. Dropping it brings the pad to rest.
/// [`ActuatorPort::drive`] makes one from a [`Driver`].
pub trait Actuator {
    /// Plays `command`, and returns whether the pad took it.
    fn play(&mut self, command: &HapticCommand) -> bool;

    /// Whether the pad may still shake.
    fn is_shaking(&self) -> bool;
}

impl<D: Driver> Actuator for Lifecycle<D> {
    fn play(&mut self, command: &HapticCommand) -> bool {
        Lifecycle::play(self, command)
    }

    fn is_shaking(&self) -> bool {
        Lifecycle::is_shaking(self)
    }
}

/// The file-steered pad where the settings name one, and else the system's pads.
pub(crate) fn open_default(session: &Handle) -> Result<Box<dyn PadBackend>, String> {
    match mailbox::MailboxPad::from_settings(session) {
        Some(pad) => Ok(Box::new(pad)),
        None => open_system(),
    }
}

/// The pads of the system that padfeel runs on.
#[cfg(not(target_vendor = "apple"))]
pub fn open_system() -> Result<Box<dyn PadBackend>, String> {
    Ok(Box::new(SdlPads::open()?))
}

/// The pads of the system that padfeel runs on.
#[cfg(target_vendor = "apple")]
pub fn open_system() -> Result<Box<dyn PadBackend>, String> {
    Ok(Box::new(apple::ApplePads::default()))
}

/// What `command` means to rumble motors.
fn motor_levels(command: &HapticCommand) -> Result<MotorLevels, Failure> {
    match command {
        HapticCommand::Motors(levels) => Ok(*levels),
        HapticCommand::Stop => Ok(MotorLevels::OFF),
        HapticCommand::Pulse { .. } => Err(Failure::Pattern),
    }
}
