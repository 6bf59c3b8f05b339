//! The DualSense's voice coils and adaptive triggers. SDL reads the pad; this only writes to it.
//!
//! The coils play either samples or an imitation of rumble, never both, so a pad is in one mode at a time:
//! samples while they can be delivered, and rumble while they cannot.

mod bluetooth;
mod coils;
mod hid;
mod outside_rumble;
mod report;
mod triggers;
mod usb;

use std::io;
use std::path::PathBuf;

use padfeel_core::Settings;
use padfeel_core::pad::PadInfo;
use padfeel_haptics::{ActuatorKind, HapticCommand, Link};

use super::{Actuator, ActuatorPort};
use bluetooth::Bluetooth;
use coils::{CoilRoute, Coils, Outlet, Reach};
use hid::Hid;
pub(super) use outside_rumble::OutsideRumble;
use triggers::Triggers;

pub(super) const SONY: u16 = 0x054C;
/// The plain pad and the Edge.
const PRODUCTS: [u16; 2] = [0x0CE6, 0x0DF2];

pub(super) fn is_dualsense(vendor: u16, product: u16) -> bool {
    vendor == SONY && PRODUCTS.contains(&product)
}

/// Why the coils cannot be used, and what the player can do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
struct OutOfReach {
    why: String,
    fix: String,
}

impl OutOfReach {
    fn new(why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { why: why.into(), fix: fix.into() }
    }
}

impl From<io::Error> for OutOfReach {
    fn from(error: io::Error) -> Self {
        Self::new(format!("no thread can be started: {error}"), "close some programs, and reconnect the pad")
    }
}

/// A DualSense that SDL has opened.
#[derive(Clone)]
pub(super) struct DualSense {
    name: String,
    link: Link,
    /// The system's name for its HID device.
    path: PathBuf,
}

impl DualSense {
    pub fn of(info: &PadInfo, path: &str) -> Option<Self> {
        let pad = || Self { name: info.name.clone(), link: info.link, path: path.into() };
        is_dualsense(info.vendor, info.product).then(pad)
    }

    /// Ends a trigger effect that a killed padfeel left on. The coils fall silent by themselves.
    pub fn free_triggers(&self) {
        let _nothing_more_to_try = triggers::free(self);
    }

    /// Whether the HID descriptor is the Bluetooth one. Wine before 10.14 reports every HID device as USB.
    #[cfg(windows)]
    pub fn has_bluetooth_descriptor(&self) -> bool {
        const USB_INPUT_REPORT_BYTES: u16 = 64;
        Hid::open(&self.path).is_ok_and(|hid| hid.get_input_report_bytes() > USB_INPUT_REPORT_BYTES)
    }

    /// The pad's actuator, which falls back to `motors`, reached by `motor_route`.
    pub fn open(
        self,
        port: &ActuatorPort,
        motors: Box<dyn Actuator>,
        motor_route: &'static str,
        outside: OutsideRumble,
    ) -> Box<dyn Actuator> {
        let settings = port.session().with_engine(|engine, _| engine.settings().clone());
        let triggers = Triggers::start(port.session(), &self, outside).ok();
        if !settings.coils {
            port.set_route(ActuatorKind::Motors, motor_route);
        }
        let coils = settings.coils.then(|| {
            let (name, announcer) = (self.name.clone(), port.clone());
            let announce = move |outcome: Result<&CoilRoute, &OutOfReach>| match outcome {
                Ok(CoilRoute { path, fix: None }) => announcer.set_route(ActuatorKind::Coils, path),
                Ok(CoilRoute { path, fix: Some(fix) }) => {
                    announcer.set_degraded_route(ActuatorKind::Coils, path, fix)
                }
                Err(OutOfReach { why, fix }) => announcer.set_degraded_route(
                    ActuatorKind::Motors,
                    &format!("{motor_route}, as {why}"),
                    fix,
                ),
            };
            let open = move || self.open_outlet(&settings);
            let (coils, reach) = Coils::start(port.session(), name, open, announce);
            (port.drive(coils), reach)
        });
        Box::new(Modes { coils, motors, triggers })
    }

    /// Even on USB this needs the HID device, since only a report takes the coils back from rumble.
    fn open_outlet(&self, settings: &Settings) -> Result<Box<dyn Outlet>, OutOfReach> {
        let hid = Hid::open(&self.path)?;
        match self.link {
            Link::Wired => usb::open(&self.path, settings.coil_output.as_deref()),
            Link::Wireless => {
                let mut outlet = Bluetooth::new(hid);
                // Any report switches the pad to enhanced mode, so none is sent while haptics are off.
                if settings.haptics {
                    outlet.send_probe()?;
                }
                Ok(Box::new(outlet))
            }
        }
    }
}

/// Passes each command to the mode that the pad is in.
struct Modes {
    coils: Option<(Box<dyn Actuator>, Reach)>,
    motors: Box<dyn Actuator>,
    triggers: Option<Triggers>,
}

impl Actuator for Modes {
    fn play(&mut self, command: &HapticCommand) -> bool {
        let played = match (&mut self.coils, command) {
            // A command from before a change of mode would mute the new one.
            (Some((_, reach)), HapticCommand::Motors(_)) if !reach.is_lost() && !command.is_silent() => false,
            (Some((coils, reach)), HapticCommand::Pulse { .. }) => {
                !reach.is_lost() && self.motors.play(&HapticCommand::Stop) && coils.play(command)
            }
            (Some((coils, _)), HapticCommand::Stop) => coils.play(command) & self.motors.play(command),
            _ => self.motors.play(command),
        };
        if let Some(triggers) = &self.triggers {
            triggers.follow(if played { *command } else { HapticCommand::Stop });
        }
        played
    }

    fn is_shaking(&self) -> bool {
        self.motors.is_shaking()
    }
}
