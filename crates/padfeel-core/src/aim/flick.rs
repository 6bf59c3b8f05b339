//! Flick stick: the view snaps to where the stick points, and then follows it around its rim.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

const ENGAGE_TILT: f64 = 0.9;
const RELEASE_TILT: f64 = 0.8;
/// Quick, yet slow enough for the eye to tell which way the view went.
const FLICK_S: f64 = 0.1;
/// Sticks report in coarse steps; turns smaller than this are spread over `SMOOTHING_S` to hide them.
const SMOOTHED_BELOW_RAD: f64 = 0.04;
const SMOOTHING_S: f64 = 0.03;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Flick {
    /// Clockwise from forward, while the stick is at its rim.
    bearing_rad: Option<f64>,
    flick_left_rad: f64,
    flick_left_s: f64,
    smoothed_left_rad: f64,
}

impl Flick {
    /// How far the view turns to the right over `seconds`.
    pub fn turn_rad(&mut self, seconds: f64, tilt: DVec2) -> f64 {
        let threshold = if self.bearing_rad.is_some() { RELEASE_TILT } else { ENGAGE_TILT };
        let bearing = (tilt.length() > threshold).then(|| tilt.x.atan2(tilt.y));
        if bearing.is_none() && *self == Self::default() {
            return 0.0;
        }
        let mut turn = 0.0;
        match (std::mem::replace(&mut self.bearing_rad, bearing), bearing) {
            (None, Some(bearing)) => {
                (self.flick_left_rad, self.flick_left_s) = (self.flick_left_rad + bearing, FLICK_S)
            }
            (Some(before), Some(bearing)) => {
                let swept = (bearing - before + PI).rem_euclid(TAU) - PI;
                *(if swept.abs() < SMOOTHED_BELOW_RAD { &mut self.smoothed_left_rad } else { &mut turn }) +=
                    swept;
            }
            _ => {}
        }
        let left_s = (self.flick_left_s - seconds).max(0.0);
        let eased_out = if left_s > 0.0 { (left_s / self.flick_left_s).powi(2) } else { 0.0 };
        self.flick_left_s = left_s;
        turn + spend(&mut self.flick_left_rad, eased_out)
            + spend(&mut self.smoothed_left_rad, (-seconds / SMOOTHING_S).exp())
    }
}

/// Takes all but the share `kept` out of `angle_rad`.
fn spend(angle_rad: &mut f64, kept: f64) -> f64 {
    let spent = if angle_rad.abs() < 1e-9 { *angle_rad } else { *angle_rad * (1.0 - kept) };
    *angle_rad -= spent;
    spent
}
