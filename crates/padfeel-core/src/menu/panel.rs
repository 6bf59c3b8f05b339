//! Where a ray meets the curved panel that a headset shows the menu on.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

const RADIUS_M: f32 = 3.1;
/// Half the panel's height, as the player sees it.
const HALF_HEIGHT_DEGREES: f32 = 19.0;
const MIN_LENGTH_SQUARED: f32 = 1e-6;

/// A ray in metres, with +X right, +Y up and -Z forward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ray {
    /// Where it starts.
    pub origin: [f32; 3],
    /// Which way it goes, at any length.
    pub direction: [f32; 3],
}

impl Ray {
    /// Straight ahead from the origin.
    pub const FORWARD: Self = Self { origin: [0.0; 3], direction: [0.0, 0.0, -1.0] };

    /// Whether it is finite and has a direction.
    pub fn is_valid(&self) -> bool {
        let direction = Vec3::from(self.direction);
        Vec3::from(self.origin).is_finite()
            && direction.is_finite()
            && direction.length_squared() > MIN_LENGTH_SQUARED
    }
}

/// Part of an upright cylinder around the recentred head.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panel {
    half_sweep_rad: f32,
    half_height_m: f32,
}

impl Panel {
    /// A panel of this width to height; an invalid aspect means 4:3.
    pub fn new(aspect: f32) -> Self {
        let aspect = if aspect.is_normal() && aspect > 0.0 { aspect } else { 4.0 / 3.0 };
        let half_sweep_rad =
            (aspect * HALF_HEIGHT_DEGREES.to_radians().tan()).min(std::f32::consts::FRAC_PI_2);
        Self { half_sweep_rad, half_height_m: RADIUS_M * half_sweep_rad / aspect }
    }

    /// Where `ray` leaves the cylinder, in panel coordinates, which run outside 0..1 beside the panel.
    pub fn intersect(&self, ray: Ray) -> Option<[f32; 2]> {
        let (origin, direction) = (Vec3::from(ray.origin), Vec3::from(ray.direction));
        let (start, heading): (Vec2, Vec2) = (origin.xz(), direction.xz());
        let speed_squared = heading.length_squared();
        let outward = start.dot(heading);
        let discriminant = outward * outward - speed_squared * (start.length_squared() - RADIUS_M * RADIUS_M);
        let distance = (discriminant.sqrt() - outward) / speed_squared;
        let point = origin + direction * distance;
        (speed_squared > MIN_LENGTH_SQUARED && distance > 0.0 && point.is_finite()).then(|| {
            [
                0.5 + point.x.atan2(-point.z) / (2.0 * self.half_sweep_rad),
                0.5 - point.y / (2.0 * self.half_height_m),
            ]
        })
    }
}

/// Whether panel coordinates lie on the panel.
pub fn is_on_panel(at: [f32; 2]) -> bool {
    at.iter().all(|share| (0.0..=1.0).contains(share))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hit(origin: [f32; 3], direction: [f32; 3]) -> Option<[f32; 2]> {
        Panel::new(4.0 / 3.0).intersect(Ray { origin, direction })
    }

    #[test]
    fn an_invalid_aspect_means_four_by_three() {
        for aspect in [0.0, -1.0, f32::NAN, f32::INFINITY] {
            let panel = Panel::new(aspect);
            assert!(
                (panel.half_sweep_rad - 0.4591).abs() < 1e-4 && (panel.half_height_m - 1.0674).abs() < 1e-4
            );
        }
        assert_eq!(Panel::new(10.0).half_sweep_rad, std::f32::consts::FRAC_PI_2);
    }

    #[test]
    fn rays_that_never_reach_the_wall_miss() {
        assert_eq!(hit([0.0; 3], [0.0, 1.0, 0.0]), None);
        assert_eq!(hit([0.0, 0.0, -5.0], [0.0, 0.0, -1.0]), None);
        assert_eq!(hit([5.0, 0.0, 0.0], [0.0, 0.0, -1.0]), None);
        assert!(!is_on_panel(hit([0.0; 3], [0.0, 0.0, 1.0]).unwrap()));
    }

    #[test]
    fn from_outside_the_far_wall_counts() {
        assert_eq!(hit([0.0, 0.0, 9.0], [0.0, 0.0, -1.0]), Some([0.5, 0.5]));
    }

    proptest! {
        #[test]
        fn a_ray_at_a_point_of_the_panel_hits_it(u in 0f32..1.0, v in 0f32..1.0, eye in [-1f32..1.0, -1f32..1.0, -1f32..1.0]) {
            let angle = (u - 0.5) * 2.0 * 0.4591;
            let point = Vec3::new(3.1 * angle.sin(), (0.5 - v) * 2.0 * 1.0674, -3.1 * angle.cos());
            let at = hit(eye, (point - Vec3::from(eye)).into()).unwrap();
            prop_assert!((at[0] - u).abs() < 1e-3 && (at[1] - v).abs() < 1e-3);
        }
    }
}
