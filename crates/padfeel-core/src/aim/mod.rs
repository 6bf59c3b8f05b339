//! From sticks and gyro to mouse counts, at a speed that does not depend on how often it is asked.

mod flick;
mod gyro;

use std::f64::consts::TAU;
use std::time::Duration;

use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::bindings::{Action, Mapper, Stick, StickRole};
use crate::pad::Snapshot;
use crate::settings::{GyroAim, Settings};

/// `look_scale` is in counts per 1/30 s.
const LOOK_SCALE_HZ: f64 = 30.0;
/// Many sticks never quite report 1.
const FULL_TILT: f64 = 0.97;
/// A longer gap is a stall or a suspend, and must not spin the view.
const LONGEST_STEP: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub(crate) struct Aim {
    flick: flick::Flick,
    gyro: gyro::Calibration,
    /// The part of a count that is not yet sent.
    carry: DVec2,
    /// How far the pad itself turned in the last advance, right and down.
    pub turned_rad: DVec2,
}

impl Aim {
    /// The whole counts, right and down, that `pad` earns by being as it is for `elapsed`.
    pub fn advance(
        &mut self,
        elapsed: Duration,
        pad: &Snapshot,
        mapper: &Mapper,
        settings: &Settings,
    ) -> [i32; 2] {
        let seconds = elapsed.min(LONGEST_STEP).as_secs_f64();
        let counts_per_radian = f64::from(settings.counts_per_turn) / TAU;
        let zoomed = mapper.is_active(&Action::Zoom);
        let zoom_scale = if zoomed { settings.zoom_look_scale } else { 1.0 };
        let (mut looks, mut flick_tilt) = (false, DVec2::ZERO);
        for (stick, tilt) in [(Stick::Left, pad.left_stick), (Stick::Right, pad.right_stick)] {
            let (tilt, role) = (Vec2::from(tilt).as_dvec2(), mapper.role(stick));
            if !matches!(role, StickRole::Look | StickRole::Mouse) {
                continue;
            }
            let counts = response(tilt, settings) * settings.look_scale * LOOK_SCALE_HZ * seconds;
            looks |= role == StickRole::Look;
            match role {
                StickRole::Look if settings.flick_stick => flick_tilt = tilt,
                StickRole::Look if settings.invert_look => self.carry += counts * zoom_scale,
                StickRole::Look => self.carry += counts.with_y(-counts.y) * zoom_scale,
                _ => self.carry += counts.with_y(-counts.y),
            }
        }
        self.carry.x += self.flick.turn_rad(seconds, flick_tilt) * counts_per_radian;

        self.turned_rad = DVec2::ZERO;
        if let Some(raw) = pad.gyro_rad_per_s {
            let DVec3 { x: pitch_up, y: yaw_left, .. } =
                self.gyro.correct(seconds, Vec3::from(raw).as_dvec3());
            self.turned_rad = -DVec2::new(yaw_left, pitch_up) * seconds;
            let wanted = settings.gyro_aim == GyroAim::On || settings.gyro_aim == GyroAim::Zoomed && zoomed;
            if wanted && looks && !mapper.is_active(&Action::GyroPause) {
                self.carry += self.turned_rad * settings.gyro_scale * zoom_scale * counts_per_radian;
            }
        }
        let whole = self.carry.trunc();
        self.carry -= whole;
        whole.as_ivec2().into()
    }
}

/// The share of full speed: a round dead zone, rescaled so that speed starts from nothing, and then the curve.
fn response(tilt: DVec2, settings: &Settings) -> DVec2 {
    let beyond = (tilt.length() - settings.look_dead_zone) / (FULL_TILT - settings.look_dead_zone);
    if beyond > 0.0 {
        tilt.normalize_or_zero() * beyond.min(1.0).powf(settings.look_curve)
    } else {
        DVec2::ZERO
    }
}
