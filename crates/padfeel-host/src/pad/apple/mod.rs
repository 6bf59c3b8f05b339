//! Pads on Apple's systems, through Game Controller and Core Haptics.
//!
//! The system finds controllers only while the app's main run loop runs.

mod haptics;
mod reading;

use std::time::Duration;

use objc2::rc::{Retained, autoreleasepool};
use objc2_game_controller::{GCController, GCDevice, GCDeviceBatteryState};
use padfeel_core::pad::{PadInfo, Snapshot};
use padfeel_haptics::{ActuatorKind, Link};

use super::{OpenActuator, PadBackend, PadChange, PadId};
use haptics::CoreHaptics;

/// Each reading copies all of a controller's elements, and no controller reports much faster than this.
const POLL_PERIOD: Duration = Duration::from_millis(2);
const SCAN_PERIOD: Duration = Duration::from_millis(250);

/// Every controller that has the extended gamepad profile.
#[derive(Default)]
pub(super) struct ApplePads {
    pads: Vec<Pad>,
    next_id: PadId,
    next_scan: Duration,
    discovering: bool,
}

struct Pad {
    id: PadId,
    controller: Retained<GCController>,
    name: String,
    snapshot: Snapshot,
    battery_percent: Option<u8>,
}

impl ApplePads {
    fn scan(&mut self, changes: &mut Vec<PadChange>) {
        // SAFETY: the list may be read from any thread.
        let present = unsafe { GCController::controllers() }.to_vec();
        let gone = self.pads.extract_if(.., |pad| !present.contains(&pad.controller));
        changes.extend(gone.map(|pad| PadChange::Disconnected(pad.id)));
        for controller in present {
            if self.pads.iter().all(|pad| pad.controller != controller)
                && let Some(info) = describe(&controller)
            {
                let (id, name) = (self.next_id, info.name.clone());
                self.next_id += 1;
                reading::start_gyro(&controller);
                reading::disable_system_gestures(&controller);
                self.pads.push(Pad {
                    id,
                    controller,
                    name,
                    snapshot: Snapshot::default(),
                    battery_percent: None,
                });
                changes.push(PadChange::Connected(id, info));
            }
        }
        for pad in &mut self.pads {
            let percent = battery_percent(&pad.controller);
            if std::mem::replace(&mut pad.battery_percent, percent) != percent {
                changes.push(PadChange::Battery(pad.id, percent));
            }
        }
        // A search takes radio time from the link to a pad that is already in hand.
        self.set_discovering(self.pads.is_empty());
    }

    fn set_discovering(&mut self, discovering: bool) {
        // SAFETY: both calls may come from any thread, and the handler is optional.
        unsafe {
            match (std::mem::replace(&mut self.discovering, discovering), discovering) {
                (false, true) => GCController::startWirelessControllerDiscoveryWithCompletionHandler(None),
                (true, false) => GCController::stopWirelessControllerDiscovery(),
                _ => {}
            }
        }
    }
}

impl PadBackend for ApplePads {
    fn poll(&mut self, now: Duration, changes: &mut Vec<PadChange>) -> Duration {
        autoreleasepool(|_| {
            if now >= self.next_scan {
                self.next_scan = now + SCAN_PERIOD;
                self.scan(changes);
            }
            for pad in &mut self.pads {
                let snapshot = reading::read(&pad.controller).unwrap_or_default();
                if std::mem::replace(&mut pad.snapshot, snapshot) != snapshot {
                    changes.push(PadChange::Reading(pad.id, snapshot));
                }
            }
        });
        if self.pads.is_empty() { SCAN_PERIOD } else { POLL_PERIOD }
    }

    /// The very controller that is read is the one that is shaken. The haptics thread is its serial queue.
    fn actuator(&mut self, id: PadId) -> OpenActuator {
        let pad = self.pads.iter().find(|pad| pad.id == id);
        let driver = pad.map(|pad| CoreHaptics::of(&pad.controller, &pad.name)).unwrap_or_default();
        Box::new(|port| {
            port.set_route(ActuatorKind::CoreHaptics, "Core Haptics");
            port.drive(driver)
        })
    }
}

impl Drop for ApplePads {
    fn drop(&mut self) {
        self.set_discovering(false);
    }
}

fn describe(controller: &GCController) -> Option<PadInfo> {
    // SAFETY: these properties may be read from any thread.
    unsafe {
        controller.extendedGamepad()?;
        Some(PadInfo {
            name: controller.vendorName().map_or_else(|| "controller".to_owned(), |name| name.to_string()),
            vendor: 0,
            product: 0,
            // The framework tells only a pad that holds the device from the rest, so a cable counts as wireless.
            link: if controller.isAttachedToDevice() { Link::Wired } else { Link::Wireless },
            actuator: ActuatorKind::CoreHaptics,
        })
    }
}

fn battery_percent(controller: &GCController) -> Option<u8> {
    // SAFETY: these properties may be read from any thread.
    unsafe {
        let battery = controller.battery()?;
        let is_known = battery.batteryState() != GCDeviceBatteryState::Unknown;
        is_known.then(|| (battery.batteryLevel() * 100.0).round() as u8)
    }
}
