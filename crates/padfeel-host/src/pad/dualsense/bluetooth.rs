//! The coils over Bluetooth: samples in HID reports, at a pace that we keep ourselves.

use std::thread;
use std::time::{Duration, Instant};

use super::OutOfReach;
use super::coils::{CoilRoute, Feed, Outlet};
use super::hid::Hid;
use super::report::{HAPTICS_FRAMES, HAPTICS_RATE_HZ, haptics_report};

const REPORT_PERIOD: Duration =
    Duration::from_nanos(HAPTICS_FRAMES as u64 * 1_000_000_000 / HAPTICS_RATE_HZ as u64);
/// After two seconds of silence the stream rests, to spare the battery and the radio.
const SILENT_REPORTS: u32 = 2 * HAPTICS_RATE_HZ / HAPTICS_FRAMES as u32;

pub(super) struct Bluetooth {
    hid: Hid,
    count: u8,
    silent_reports: u32,
    next_report_at: Instant,
}

impl Bluetooth {
    pub fn new(hid: Hid) -> Self {
        Self { hid, count: 0, silent_reports: SILENT_REPORTS, next_report_at: Instant::now() }
    }

    /// Sends one silent report, to find out whether the pad takes them.
    pub fn send_probe(&mut self) -> Result<(), OutOfReach> {
        self.hid.write(&haptics_report(0, &[[0.0; 2]; HAPTICS_FRAMES]))
    }
}

impl Outlet for Bluetooth {
    fn query_route(&mut self) -> Result<CoilRoute, OutOfReach> {
        Ok(CoilRoute { path: "voice coils over Bluetooth".into(), fix: None })
    }

    fn sample_rate_hz(&self) -> u32 {
        HAPTICS_RATE_HZ
    }

    fn serve(&mut self, feed: &mut Feed) -> Result<(), OutOfReach> {
        if self.silent_reports >= SILENT_REPORTS && feed.is_silent() {
            feed.wait(Duration::MAX);
            self.next_report_at = Instant::now();
            return Ok(());
        }
        thread::sleep(self.next_report_at.saturating_duration_since(Instant::now()));
        // Deadlines keep the rate exact. Missed ones are given up, since a burst would sit in the pad as lag.
        self.next_report_at = (self.next_report_at + REPORT_PERIOD).max(Instant::now());

        let mut frames = [[0.0; 2]; HAPTICS_FRAMES];
        feed.render(&mut frames);
        self.silent_reports = if feed.is_silent() { self.silent_reports + 1 } else { 0 };
        self.count = self.count.wrapping_add(1);
        self.hid.write(&haptics_report(self.count, &frames))
    }
}
