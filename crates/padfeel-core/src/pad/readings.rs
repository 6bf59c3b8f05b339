//! The newest reading of the pad, and whether it is young enough to hand out again.

use std::time::Duration;

use super::Snapshot;

/// One capture of the pad.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// `None` where no pad was there.
    pub pad: Option<Snapshot>,
    /// Counts captures; a reused reading keeps its number.
    pub sequence: u64,
}

/// Keeps the newest [`Reading`] for readers that would otherwise each capture their own.
#[derive(Debug, Default)]
pub struct Readings {
    newest: Option<(Duration, Reading)>,
    /// How many captures were made.
    pub captures: u64,
    /// How many reads were served without one.
    pub reuses: u64,
}

impl Readings {
    /// The newest reading, if its capture began less than `window` ago.
    pub fn reuse(&mut self, now: Duration, window: Duration) -> Option<Reading> {
        let (_, reading) = self.newest.filter(|&(began, _)| now.saturating_sub(began) < window)?;
        self.reuses += 1;
        Some(reading)
    }

    /// Keeps a capture, unless one that began later is already here.
    pub fn remember(&mut self, began: Duration, pad: Option<Snapshot>) -> Reading {
        self.captures += 1;
        let reading = Reading { pad, sequence: self.captures };
        if self.newest.is_none_or(|(newest_began, _)| began >= newest_began) {
            self.newest = Some((began, reading));
        }
        reading
    }

    /// Whether the newest capture began at `time` or later.
    pub fn has_capture_since(&self, time: Duration) -> bool {
        self.newest.is_some_and(|(began, _)| began >= time)
    }

    /// The newest reading, however old.
    pub fn newest(&self) -> Reading {
        self.newest.map(|(_, reading)| reading).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Duration = Duration::from_micros(4000);
    const PAD: Option<Snapshot> = Some(Snapshot {
        buttons: crate::pad::Buttons(1),
        left_stick: [0.0; 2],
        right_stick: [0.0; 2],
        left_trigger: 0.0,
        right_trigger: 0.0,
        gyro_rad_per_s: None,
        touch: None,
    });

    fn us(micros: u64) -> Duration {
        Duration::from_micros(micros)
    }

    #[test]
    fn one_capture_serves_a_window_and_so_does_a_missing_pad() {
        let mut readings = Readings::default();
        for (start, pad) in [(0, PAD), (4000, None)] {
            assert_eq!(readings.reuse(us(start), WINDOW), None);
            let reading = readings.remember(us(start), pad);
            assert_eq!(readings.reuse(us(start + 3999), WINDOW), Some(reading));
        }
        assert_eq!((readings.captures, readings.reuses), (2, 2));
    }

    #[test]
    fn a_window_of_zero_captures_every_time() {
        let mut readings = Readings::default();
        readings.remember(us(5), PAD);
        assert_eq!(readings.reuse(us(5), Duration::ZERO), None);
    }

    #[test]
    fn an_older_capture_never_replaces_a_newer_one() {
        let mut readings = Readings::default();
        let newer = readings.remember(us(10), PAD);
        readings.remember(us(9), None);
        assert_eq!(readings.newest(), newer);
    }
}
