//! Noticing Ctrl-C, so that a command can stop the motors or restore the terminal before it ends.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};

use signal_hook::consts::{SIGINT, SIGTERM};

/// What a shell reports for a command that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on, a request to end the program is only noted.
    pub fn catch() -> io::Result<Self> {
        let flag = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&flag))?;
        }
        Ok(Self(flag))
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Runs `work` with the termination signals deferred, so that it can finish or delete its temporary files. A signal
/// that arrived meanwhile then ends the process. `work` gets a function that tells whether one is pending.
pub fn defer_termination<T>(work: impl FnOnce(&dyn Fn() -> bool) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let (pending_signal, is_finished) = (Arc::<AtomicUsize>::default(), Arc::<AtomicBool>::default());
    for signal in list_termination_signals() {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&is_finished))?;
        signal_hook::flag::register_usize(signal, Arc::clone(&pending_signal), signal as usize)?;
    }
    let result = work(&|| pending_signal.load(SeqCst) != 0);
    is_finished.store(true, SeqCst);
    if let signal @ 1.. = pending_signal.load(SeqCst) {
        signal_hook::low_level::emulate_default_handler(signal as c_int)?;
    }
    result
}

/// Omits signals that the parent process set to be ignored, as `nohup` does.
#[cfg(unix)]
fn list_termination_signals() -> impl Iterator<Item = c_int> {
    [SIGINT, SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGXFSZ].into_iter().filter(|&signal| {
        // SAFETY: zero is valid for every field of `sigaction`, and a null action only queries the current one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut action);
            action.sa_sigaction != libc::SIG_IGN
        }
    })
}

#[cfg(not(unix))]
fn list_termination_signals() -> impl Iterator<Item = c_int> {
    [SIGINT, SIGTERM].into_iter()
}
