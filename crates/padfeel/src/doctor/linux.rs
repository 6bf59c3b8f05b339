//! The sound server, and the devices that a Linux player needs permission for.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use padfeel_host::launcher::keys::{self, Backend};
use padfeel_host::pad::UDEV_RULE_FIX;
use padfeel_host::sound::{Connection, SoundError};

use super::Finding;

pub const UDEV_RULE: &str = include_str!("../../../../packaging/70-padfeel.rules");

pub fn sound_server() -> Finding {
    const SUBJECT: &str = "Sound server";
    match Connection::open().and_then(|mut server| server.server_name()) {
        Ok(name) => Finding::good(SUBJECT, name),
        Err(error) => {
            let fix = match error {
                SoundError::NoAddress => "run padfeel in your desktop session, without sudo",
                SoundError::NoServer(_) => {
                    "systemctl --user start pipewire pipewire-pulse wireplumber (from the package pipewire-audio)"
                }
                _ => "systemctl --user restart pipewire pipewire-pulse wireplumber",
            };
            Finding::broken(SUBJECT, format!("{error}, so `padfeel run` hears nothing"), fix)
        }
    }
}

pub fn keys() -> Finding {
    const SUBJECT: &str = "Keys";
    match Backend::probe() {
        Ok(backend) if backend.uses_portal() => {
            Finding::limited(SUBJECT, format!("sent through XTEST: {}", keys::PORTAL_NOTICE), UDEV_RULE_FIX)
        }
        Ok(backend) => Finding::good(SUBJECT, format!("sent through {}", backend.get_route())),
        Err(keys::NoRoute { why, fix }) => Finding::broken(SUBJECT, format!("none can be sent: {why}"), fix),
    }
}

/// The pads that the kernel has, but that this account may not use in full.
pub fn closed_pads() -> Vec<Finding> {
    const SUBJECT: &str = "Permission";
    let gamepads = nodes("/sys/class/input", "/dev/input", "event").filter(|(device, _)| is_gamepad(device));
    let gamepads = gamepads.filter(|(_, node)| is_closed(node)).map(|(device, node)| {
        let name = fs::read_to_string(device.join("name")).unwrap_or_default();
        let text = format!("padfeel may not open {} ({})", node.display(), name.trim());
        Finding::broken(SUBJECT, text, "sudo usermod -aG input $USER, and then log in again")
    });
    let raw = nodes("/sys/class/hidraw", "/dev", "hidraw").filter(|(device, _)| is_in_the_rule(device));
    let raw = raw.filter(|(_, node)| is_closed(node)).map(|(_, node)| {
        let text = format!("padfeel may not open {}, for a pad's coils, triggers or gyro", node.display());
        Finding::limited(SUBJECT, text, UDEV_RULE_FIX)
    });
    gamepads.chain(raw).collect()
}

/// Each device of a class whose node's name starts with `prefix`: its folder in sysfs, and its node.
fn nodes(class: &str, folder: &str, prefix: &str) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    let entries = fs::read_dir(class).into_iter().flatten().flatten();
    let entries = entries.filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix));
    entries.map(move |entry| (entry.path().join("device"), Path::new(folder).join(entry.file_name())))
}

fn is_closed(node: &Path) -> bool {
    File::options()
        .read(true)
        .write(true)
        .open(node)
        .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// Whether it has the south face button. Its keys are listed as words of bits, the highest first.
fn is_gamepad(device: &Path) -> bool {
    const BTN_SOUTH: u32 = 0x130;
    let keys = fs::read_to_string(device.join("capabilities/key")).unwrap_or_default();
    let word = keys.split_whitespace().nth_back((BTN_SOUTH / usize::BITS) as usize);
    word.and_then(|word| usize::from_str_radix(word, 16).ok())
        .is_some_and(|bits| bits >> (BTN_SOUTH % usize::BITS) & 1 == 1)
}

/// A HID device's folder is named `BUS:VENDOR:PRODUCT.NUMBER`.
fn is_in_the_rule(device: &Path) -> bool {
    let folder = device.canonicalize().unwrap_or_default();
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let Some((bus, ids)) = name.get(..15).and_then(|name| name.split_at_checked(4)) else { return false };
    [bus, "*"].iter().any(|bus| UDEV_RULE.contains(&format!("{bus}{ids}")))
}
