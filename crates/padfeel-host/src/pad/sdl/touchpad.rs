//! Grabs a Sony pad's touchpad, which Linux exposes as a separate event node that desktops use as a mouse.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use evdev::raw_stream::RawDevice;

use super::kernel::list_event_nodes;
use crate::pad::UDEV_RULE_FIX;

/// The node and its permissions appear after the pad's hidraw node, so a failed open is retried.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const FAILURES_BEFORE_WARNING: u32 = 3;

pub struct Touchpad {
    /// The hidraw or event node that SDL reads.
    pad_node: PathBuf,
    device: Option<RawDevice>,
    is_grabbed: bool,
    retry_at: Instant,
    failure_count: u32,
}

impl Touchpad {
    pub fn new(pad_node: &Path) -> Self {
        let pad_node = pad_node.to_owned();
        Self { pad_node, device: None, is_grabbed: false, retry_at: Instant::now(), failure_count: 0 }
    }

    /// Takes or releases the grab. Call it after every poll: a grab that is not yet possible is deferred.
    pub fn set_grabbed(&mut self, is_grabbed: bool) {
        if is_grabbed == self.is_grabbed || Instant::now() < self.retry_at {
            return;
        }
        if let Err(error) = self.change_grab(is_grabbed) {
            self.retry_at = Instant::now() + RETRY_INTERVAL;
            self.failure_count = self.failure_count.saturating_add(1);
            if self.failure_count == FAILURES_BEFORE_WARNING
                && error.kind() == io::ErrorKind::PermissionDenied
            {
                log::warn!(
                    "cannot grab the pad's touchpad, so it also moves the mouse: {error}. To fix: {UDEV_RULE_FIX}"
                );
            }
        }
    }

    fn change_grab(&mut self, is_grabbed: bool) -> io::Result<()> {
        let device = match &mut self.device {
            Some(device) => device,
            slot => slot.insert(open_touchpad(&self.pad_node)?),
        };
        if !is_grabbed {
            device.ungrab()?;
        } else if device.get_key_state()?.iter().next().is_none() {
            device.grab()?;
        } else {
            // Other readers would never receive the release of a current touch or click.
            return Ok(());
        }
        self.is_grabbed = is_grabbed;
        Ok(())
    }
}

fn open_touchpad(pad_node: &Path) -> io::Result<RawDevice> {
    let node = list_event_nodes(pad_node).into_iter().find(|node| node.name.trim_end().ends_with("Touchpad"));
    RawDevice::open(node.ok_or(io::ErrorKind::NotFound)?.path)
}
