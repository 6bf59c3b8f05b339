//! Stops the ports that a program leaves at `exit`, as a game's fatal error does, since motors may run on.
//!
//! On Windows such a handler would come only after padfeel's threads had been killed.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::time::Duration;
use std::{process, thread};

use crate::handles::try_ports;
use crate::status::guard;

/// The process that has the threads. A forked child has none to stop.
static OWNER: OnceLock<u32> = OnceLock::new();

// SAFETY: this is its declaration in stdlib.h.
unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

pub(crate) fn watch() {
    OWNER.get_or_init(|| {
        atexit(stop_ports);
        process::id()
    });
}

extern "C" fn stop_ports() {
    if OWNER.get() == Some(&process::id()) {
        guard(|| {
            // Games exit from signal handlers, where this very thread may be holding the registry.
            let ports = (0..100).find_map(|tries| {
                thread::sleep(Duration::from_millis(tries.min(1)));
                try_ports()
            });
            ports.iter().flatten().for_each(|port| port.stop());
            Ok(())
        });
    }
}
