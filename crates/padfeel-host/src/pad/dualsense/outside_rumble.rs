//! Noticing a game's own rumble, so that no report of ours cuts it short.
//!
//! Linux echoes force-feedback requests to every reader of a pad's event node. Rumble that is written straight
//! to the HID device, as all of it is on Windows, cannot be seen.

use std::time::{Duration, SystemTime};

/// An effect ends without notice. SDL repeats one that is to go on every two seconds.
const LONGEST_UNREPEATED: Duration = Duration::from_millis(2200);

#[derive(Default)]
pub(in crate::pad) struct OutsideRumble {
    #[cfg(target_os = "linux")]
    node: Option<evdev::raw_stream::RawDevice>,
    started_at: Option<SystemTime>,
}

impl OutsideRumble {
    /// Whether, by the news that has been taken, someone's rumble may be playing.
    pub fn may_be_playing(&self) -> bool {
        self.started_at.is_some_and(|at| at.elapsed().is_ok_and(|age| age < LONGEST_UNREPEATED))
    }
}

#[cfg(windows)]
impl OutsideRumble {
    pub fn take_news(&mut self) -> bool {
        false
    }
}

#[cfg(target_os = "linux")]
impl OutsideRumble {
    /// `event_file` must be the open file that hides the pad from the game, since no other gets events then.
    pub fn watch(event_file: Option<std::os::fd::OwnedFd>) -> Self {
        Self { node: event_file.and_then(force_feedback_only), started_at: None }
    }

    /// Whether any rumble was started or stopped since the last call.
    pub fn take_news(&mut self) -> bool {
        let mut news = false;
        while let Some(Ok(events)) = self.node.as_mut().map(|node| node.fetch_events()) {
            for event in events.filter(|event| event.event_type() == evdev::EventType::FORCEFEEDBACK) {
                self.started_at = (event.value() > 0).then(|| event.timestamp());
                news = true;
            }
        }
        news
    }
}

#[cfg(target_os = "linux")]
fn force_feedback_only(event_file: std::os::fd::OwnedFd) -> Option<evdev::raw_stream::RawDevice> {
    use rustix::ioctl::{Setter, ioctl, opcode};

    let node = evdev::raw_stream::RawDevice::from_fd(event_file).ok()?;
    rustix::io::ioctl_fionbio(&node, true).ok()?;

    // Without this mask, the sticks would push the news out of the node's queue between two pulses.
    #[repr(C)]
    struct InputMask {
        /// 0 masks whole event types.
        event_type: u32,
        bytes: u32,
        bits: u64,
    }
    const EVIOCSMASK: rustix::ioctl::Opcode = opcode::write::<InputMask>(b'E', 0x93);
    let types: u64 = 1 << evdev::EventType::FORCEFEEDBACK.0;
    let mask = InputMask { event_type: 0, bytes: 8, bits: (&raw const types).expose_provenance() as u64 };
    // SAFETY: this is the request's argument, and the kernel copies `types` before it returns.
    unsafe { ioctl(&node, Setter::<EVIOCSMASK, _>::new(mask)) }.ok()?;
    Some(node)
}
