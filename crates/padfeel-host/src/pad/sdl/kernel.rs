//! What Linux can do for a pad that SDL cannot: wake us for its news, hide it from the game, and time its rumble.

use std::fs;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use evdev::raw_stream::RawDevice;
use evdev::{FFEffect, FFEffectCode, FFEffectData, FFEffectKind, FFReplay, KeyCode};
use padfeel_haptics::HapticCommand;
use padfeel_haptics::lifecycle::{Driver, Failure, Signals};

use super::rumble::{EXPIRY_MS, magnitude};
use super::touchpad::Touchpad;
use crate::pad::motor_levels;

/// A pad's device files.
pub struct Nodes {
    sdl_file: Option<OwnedFd>,
    /// The event node, through which games read the pad.
    events: Option<(PathBuf, RawDevice)>,
    touchpad: Option<Touchpad>,
    is_hidraw: bool,
    grabbed: bool,
}

impl Nodes {
    /// `path` is the event or hidraw node that SDL has just opened.
    pub fn of(path: &str, has_touchpad: bool) -> Self {
        let path = Path::new(path);
        let sdl_file = duplicate_open_file(path);
        let is_hidraw = !path.starts_with("/dev/input");
        let events = if is_hidraw {
            event_node_beside(path)
        } else {
            // A grab gives the events to one open file alone, and that has to be SDL's.
            let device = sdl_file.as_ref().and_then(|file| RawDevice::from_fd(file.try_clone().ok()?).ok());
            device.map(|device| (path.to_owned(), device))
        };
        let touchpad = has_touchpad.then(|| Touchpad::new(path));
        Self { sdl_file, events, touchpad, is_hidraw, grabbed: false }
    }

    pub fn sdl_file(&self) -> Option<BorrowedFd<'_>> {
        self.sdl_file.as_ref().map(AsFd::as_fd)
    }

    /// The open file that holds the grab, unless SDL reads the pad through it.
    pub fn spare_event_file(&self) -> Option<OwnedFd> {
        self.events.as_ref().filter(|_| self.is_hidraw)?.1.as_fd().try_clone_to_owned().ok()
    }

    /// The event node, if it can rumble.
    pub fn rumble_node(&self) -> Option<PathBuf> {
        let (path, device) = self.events.as_ref()?;
        device.supported_ff()?.contains(FFEffectCode::FF_RUMBLE).then(|| path.clone())
    }

    /// The kernel ends a grab with our process, however that ends. A game's rumble passes through it.
    pub fn grab(&mut self, grabbed: bool) {
        if let Some(touchpad) = &mut self.touchpad {
            touchpad.set_grabbed(grabbed);
        }
        if let Some((path, device)) = &mut self.events
            && std::mem::replace(&mut self.grabbed, grabbed) != grabbed
            && let Err(error) = if grabbed { device.grab() } else { device.ungrab() }
        {
            log::debug!("cannot change the grab on {}: {error}", path.display());
        }
    }
}

/// SDL does not give out its file descriptors. Where this program has the device open twice, as a port may, SDL's
/// cannot be told from the other.
fn duplicate_open_file(path: &Path) -> Option<OwnedFd> {
    let open_files = fs::read_dir("/proc/self/fd").ok()?.flatten();
    let mut links = open_files.filter(|link| fs::read_link(link.path()).is_ok_and(|target| target == path));
    let link = links.next().filter(|_| links.next().is_none())?;
    let number = link.file_name().to_str()?.parse().ok()?;
    // SAFETY: the only such file is the one that SDL has open, and SDL closes it only from the thread that we are on.
    unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned().ok()
}

/// The kernel's own gamepad on the same HID device. Its touchpad and motion sensors are other nodes.
fn event_node_beside(hidraw: &Path) -> Option<(PathBuf, RawDevice)> {
    list_event_nodes(hidraw).into_iter().find_map(|node| {
        let device = RawDevice::open(&node.path).ok()?;
        device.supported_keys()?.contains(KeyCode::BTN_SOUTH).then_some((node.path, device))
    })
}

pub struct EventNode {
    pub path: PathBuf,
    /// The input device's name in sysfs.
    pub name: String,
}

/// Every event node of the HID device that `node`, a hidraw or event node, belongs to.
pub fn list_event_nodes(node: &Path) -> Vec<EventNode> {
    let node_name = node.file_name().unwrap_or_default();
    let inputs_directory = if node.starts_with("/dev/input") {
        Path::new("/sys/class/input").join(node_name).join("device/device/input")
    } else {
        Path::new("/sys/class/hidraw").join(node_name).join("device/input")
    };
    let list_entries = |directory: PathBuf| fs::read_dir(directory).into_iter().flatten().flatten();
    list_entries(inputs_directory)
        .flat_map(|input| list_entries(input.path()))
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"event"))
        .map(|entry| EventNode {
            path: Path::new("/dev/input").join(entry.file_name()),
            name: fs::read_to_string(entry.path().with_file_name("name")).unwrap_or_default(),
        })
        .collect()
}

/// Rumble as a force-feedback effect of our own.
///
/// The kernel adds it to the game's effects, ends it on time and erases it if we are killed. A write that
/// blocks, as one to Steam's virtual pad can, holds no lock of SDL's and so delays no input.
pub struct ForceFeedback {
    pub name: String,
    pub node: PathBuf,
}

impl Driver for ForceFeedback {
    /// The device, and our effect once there has been one.
    type Engine = (RawDevice, Option<FFEffect>);

    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&mut self, _signals: Signals) -> Result<Self::Engine, Failure> {
        Ok((RawDevice::open(&self.node).map_err(|error| Failure::Start(error.to_string()))?, None))
    }

    fn play(&mut self, (device, effect): &mut Self::Engine, command: &HapticCommand) -> Result<(), Failure> {
        let levels = motor_levels(command)?;
        let (strong_magnitude, weak_magnitude) = (magnitude(levels.low), magnitude(levels.high));
        let data = FFEffectData {
            direction: 0,
            trigger: <_>::default(),
            replay: FFReplay { length: EXPIRY_MS, delay: 0 },
            kind: FFEffectKind::Rumble { strong_magnitude, weak_magnitude },
        };
        let outcome = match effect {
            _ if strong_magnitude | weak_magnitude == 0 => effect.as_mut().map_or(Ok(()), FFEffect::stop),
            Some(effect) => effect.update(data).and_then(|()| effect.play(1)),
            None => device.upload_ff_effect(data).and_then(|new| effect.insert(new).play(1)),
        };
        outcome.map_err(|_| Failure::Play)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_reader_of_the_pad_is_never_taken_for_sdl() {
        let sdls = tempfile::NamedTempFile::new().unwrap();
        let path = sdls.path().canonicalize().unwrap();
        assert!(duplicate_open_file(&path).is_some());
        let _others = fs::File::open(&path).unwrap();
        assert!(duplicate_open_file(&path).is_none());
    }
}
