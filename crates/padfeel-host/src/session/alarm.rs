//! The device thread's sleep, which the audio thread can end without taking a lock.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use crate::pad::PadBackend;

pub(super) struct Alarm {
    waker: system::Waker,
    is_step_requested: AtomicBool,
}

impl Alarm {
    pub fn new() -> io::Result<Self> {
        Ok(Self { waker: system::Waker::new()?, is_step_requested: false.into() })
    }

    /// Ends the sleep and requests a step of the engine.
    pub fn ring(&self) {
        self.is_step_requested.store(true, SeqCst);
        self.waker.wake();
    }

    /// Whether [`ring`](Self::ring) was called since the last call.
    pub fn take_step_request(&self) -> bool {
        self.is_step_requested.swap(false, SeqCst)
    }

    /// Returns whether one of the `pads` ended the sleep.
    pub fn sleep(&self, timeout: Duration, pads: Option<&dyn PadBackend>) -> bool {
        self.waker.sleep(timeout, pads)
    }
}

/// On Linux the pads' own files end the sleep too, so a press is seen at once and a pad at rest costs nothing.
#[cfg(target_os = "linux")]
mod system {
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};
    use std::time::Duration;

    use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};

    use crate::pad::PadBackend;

    pub struct Waker(OwnedFd);

    impl Waker {
        pub fn new() -> io::Result<Self> {
            Ok(Self(eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?))
        }

        pub fn wake(&self) {
            let _already_ringing = rustix::io::write(&self.0, &1u64.to_ne_bytes());
        }

        pub fn sleep(&self, timeout: Duration, pads: Option<&dyn PadBackend>) -> bool {
            let files = [self.0.as_fd()].into_iter().chain(pads.into_iter().flat_map(|pads| pads.files()));
            let mut files: Vec<_> = files.map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN)).collect();
            let _interrupted = poll(&mut files, Timespec::try_from(timeout).ok().as_ref());
            if !files[0].revents().is_empty() {
                let _silenced = rustix::io::read(&self.0, &mut [0; 8]);
            }
            files[1..].iter().any(|file| !file.revents().is_empty())
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;
    use std::sync::OnceLock;
    use std::thread::{self, Thread};
    use std::time::Duration;

    use crate::pad::PadBackend;

    pub struct Waker(OnceLock<Thread>);

    impl Waker {
        pub fn new() -> io::Result<Self> {
            Ok(Self(OnceLock::new()))
        }

        pub fn wake(&self) {
            self.0.get().inspect(|sleeper| sleeper.unpark());
        }

        pub fn sleep(&self, timeout: Duration, _pads: Option<&dyn PadBackend>) -> bool {
            // The first sleep is skipped, as a ring before it went unheard.
            if self.0.get().is_some() || self.0.set(thread::current()).is_err() {
                thread::park_timeout(timeout);
            }
            false
        }
    }
}
