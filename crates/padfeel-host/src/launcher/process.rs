//! What `/proc` says of a process.

use std::fs::{self, File};
use std::io::Read;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

/// The unit of the times in `/proc/PID/stat`.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// A living process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    /// Its id in padfeel's namespace.
    pub pid: u32,
    /// Its parent's.
    pub parent: u32,
    /// The processor time that it has used, in clock ticks.
    pub cpu_ticks: u64,
    /// The kernel's name for it: at most 15 bytes of its file name.
    pub(super) name: String,
    /// The system's uptime when it was forked.
    pub(super) start_time: Duration,
    /// Whether it ignores `SIGQUIT`, as POSIX requires of what a script starts with `&`. Children inherit that.
    pub(super) is_background: bool,
}

impl Process {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::read(entry.file_name().to_str()?.parse().ok()?))
    }

    pub(super) fn signal(&self, signal: Signal) {
        // The process may have ended.
        let _ = Pid::from_raw(self.pid as i32).map(|pid| kill_process(pid, signal));
    }

    pub(super) fn read(pid: u32) -> Option<Self> {
        let mut stat = [0; 1024];
        let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut stat).ok()?;
        Self::parse(pid, &String::from_utf8_lossy(&stat[..length]))
    }

    fn parse(pid: u32, stat: &str) -> Option<Self> {
        // The name may hold anything, brackets and spaces too.
        let (name, fields) = stat.split_once(" (")?.1.rsplit_once(") ")?;
        let fields: Vec<_> = fields.split(' ').collect();
        let parse_field = |index: usize| fields.get(index)?.parse::<u64>().ok();
        Some(Self {
            pid,
            parent: parse_field(1)? as u32,
            cpu_ticks: parse_field(11)?.saturating_add(parse_field(12)?),
            name: name.to_owned(),
            start_time: CLOCK_TICK.mul_f64(parse_field(19)? as f64),
            is_background: parse_field(30)? >> (Signal::QUIT.as_raw() - 1) & 1 == 1,
        })
    }
}

/// The time since boot, on the clock of [`Process::start_time`].
pub(super) fn read_uptime() -> Duration {
    let text = fs::read_to_string("/proc/uptime").unwrap_or_default();
    Duration::from_secs_f64(text.split(' ').next().and_then(|seconds| seconds.parse().ok()).unwrap_or(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_with_brackets_in_its_name_is_still_recognised() {
        let stat = "71 (Halo (x86) 1) S 70 71 3 0 -1 4194304 9 0 0 0 120 30 0 0 20 0 1 0 500 0 0 0 0 0 0 0 0 0 0 6 0";
        let expected = Process {
            pid: 71,
            parent: 70,
            cpu_ticks: 150,
            name: "Halo (x86) 1".into(),
            start_time: Duration::from_secs(5),
            is_background: true,
        };
        assert_eq!(Process::parse(71, stat), Some(expected));
    }
}
