//! The state of the virtual machine, which the tests use one after another.

use std::fs;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::launch::{Home, wait_until};
use crate::xbox::assert_in_vm;

/// Waits until the previous test's processes and virtual devices are gone, and returns a new home directory.
pub fn start_test() -> Home {
    assert_in_vm();
    let list_entries = |directory: &str| fs::read_dir(directory).into_iter().flatten().flatten();
    let runs_padfeel =
        |process: &Path| fs::read_link(process.join("exe")).is_ok_and(|exe| exe.ends_with("padfeel"));
    wait_until("the previous test's processes and devices are gone", || {
        !list_entries("/proc").any(|entry| runs_padfeel(&entry.path()))
            && list_entries("/sys/class/hidraw").count() == 0
            && !list_entries("/sys/devices/virtual/input").any(|entry| entry.path().join("name").exists())
    });
    Home::new()
}

/// Waits until padfeel reads a pad and has focus, which is when it grabs the pad and starts to send keys.
pub fn wait_until_active(home: &Home) {
    wait_until("padfeel reads a pad and has focus", || {
        let report = home.report();
        report["controller_connected"] == true && report["focused"] == true
    });
}

/// Measures scheduling stalls as the overrun of a short sleep.
pub struct StallMonitor(Receiver<Duration>);

impl StallMonitor {
    const SLEEP: Duration = Duration::from_millis(10);

    pub fn start() -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut previous = Instant::now();
            loop {
                thread::sleep(Self::SLEEP);
                let now = Instant::now();
                if sender.send((now - previous).saturating_sub(Self::SLEEP)).is_err() {
                    return;
                }
                previous = now;
            }
        });
        Self(receiver)
    }

    /// The longest stall since the previous call.
    pub fn take_longest(&self) -> Duration {
        self.0.try_iter().max().unwrap_or_default()
    }
}
