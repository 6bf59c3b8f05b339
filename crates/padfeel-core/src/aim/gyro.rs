//! Finding a gyro's bias whenever the pad lies still.

use glam::DVec3;

/// Averages the sensor's noise away, but not a hand's tremor.
const SMOOTHING_S: f64 = 0.05;
/// Short enough to follow the bias as the pad warms up.
const AVERAGING_S: f64 = 2.0;
/// A pad is still while its smoothed rate stays this close to its average.
const STILL_RAD_PER_S: f64 = 0.7_f64.to_radians();
/// A single reading this far off is movement, without waiting for the smoothing.
const JOLT_RAD_PER_S: f64 = 5.0_f64.to_radians();
/// A steady rate above this is a turn, not a bias.
const LARGEST_BIAS_RAD_PER_S: f64 = 8.0_f64.to_radians();
const STILL_FOR_S: f64 = 1.0;
/// A bias far from the known one may be a slow, even turn, so it has to last longer.
const STILL_FOR_NEW_BIAS_S: f64 = 4.0;

#[derive(Debug, Default)]
pub(super) struct Calibration {
    bias: Option<DVec3>,
    smoothed: DVec3,
    average: DVec3,
    known_s: f64,
    still_s: f64,
    /// False at first, so that a pad that has only ever lain still does not drift before its bias is known.
    moving: bool,
}

impl Calibration {
    /// The pad's true turn rate, and exactly zero at rest, given that it read `raw` for `seconds`.
    pub fn correct(&mut self, seconds: f64, raw: DVec3) -> DVec3 {
        if seconds > 0.0 {
            self.observe(seconds, raw);
        }
        if self.moving { raw - self.bias.unwrap_or_default() } else { DVec3::ZERO }
    }

    fn observe(&mut self, seconds: f64, raw: DVec3) {
        self.known_s += seconds;
        self.still_s += seconds;
        self.smoothed = self.smoothed.lerp(raw, (seconds / self.known_s.min(SMOOTHING_S)).min(1.0));
        self.average = self.average.lerp(raw, (seconds / self.still_s.min(AVERAGING_S)).min(1.0));
        if self.smoothed.distance(self.average) > STILL_RAD_PER_S
            || raw.distance(self.smoothed) > JOLT_RAD_PER_S
            || self.smoothed.length() > LARGEST_BIAS_RAD_PER_S
        {
            (self.moving, self.still_s, self.average) = (true, SMOOTHING_S, self.smoothed);
        }
        let is_new = self.bias.is_some_and(|bias| bias.distance(self.average) > STILL_RAD_PER_S);
        if self.still_s >= if is_new { STILL_FOR_NEW_BIAS_S } else { STILL_FOR_S } {
            (self.moving, self.bias) = (false, Some(self.average));
        }
    }
}
