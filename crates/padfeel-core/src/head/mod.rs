//! Where the player's head points, relative to the pose that they call straight ahead.
//!
//! The head pans the mixer and may point at menus. It never aims or moves the player.

mod opentrack;

use glam::{EulerRot, Quat, Vec3};
pub use opentrack::parse_opentrack;
use serde::{Deserialize, Serialize};

use crate::menu::Ray;

const MAX_ROLL_RAD: f32 = 1.5;

/// A place and an attitude in the tracker's space, with +X right, +Y up and -Z forward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// In metres.
    pub position: [f32; 3],
    /// A quaternion, as x, y, z, w.
    pub orientation: [f32; 4],
}

impl Default for Pose {
    fn default() -> Self {
        Self { position: [0.0; 3], orientation: Quat::IDENTITY.to_array() }
    }
}

impl Pose {
    /// A head at the origin, turned right, then raised, then tilted so that its right side is up.
    pub fn from_angles(yaw_rad: f32, pitch_rad: f32, roll_rad: f32) -> Self {
        let orientation = Quat::from_euler(EulerRot::YXZ, -yaw_rad, pitch_rad, roll_rad).to_array();
        Self { orientation, ..Self::default() }
    }

    /// The simulated head for `yaw,pitch` in degrees, whose yaw counts to the left.
    pub fn simulated(text: &str) -> Option<Self> {
        let [yaw, pitch] = crate::script::numbers(text, ',')?;
        Some(Self::from_angles(-yaw.to_radians(), pitch.to_radians(), 0.0))
    }

    pub(crate) fn is_valid(&self) -> bool {
        Vec3::from(self.position).is_finite()
            && Quat::from_array(self.orientation).length_squared().is_normal()
    }

    fn rotation(&self) -> Quat {
        Quat::from_array(self.orientation).normalize()
    }
}

/// What a head tracker reports.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HeadEvent {
    /// A new pose.
    Pose {
        /// Where the head is.
        pose: Pose,
        /// False during loading screens, so that a passing pose is not taken for straight ahead.
        scene_ready: bool,
    },
    /// Tracking has stopped.
    Lost,
    /// The pose now, or the next one while there is none, becomes straight ahead.
    Recentre,
}

/// The head's angles from straight ahead, in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeadAngles {
    /// Positive to the right.
    pub yaw: f32,
    /// Positive upwards.
    pub pitch: f32,
    /// Positive with the right side up.
    pub roll: f32,
}

/// The tracked head.
#[derive(Clone, Debug, Default)]
pub struct Head {
    /// Replaces the tracked pose, and is never recentred away.
    pub simulated: Option<Pose>,
    pose: Option<Pose>,
    neutral: Option<Pose>,
    recentre_requested: bool,
    angles: HeadAngles,
}

impl Head {
    /// Takes in one report.
    pub fn handle(&mut self, event: HeadEvent) {
        match event {
            HeadEvent::Pose { pose, scene_ready } if pose.is_valid() => {
                self.pose = Some(pose);
                self.recentre_requested |= scene_ready && self.neutral.is_none();
            }
            HeadEvent::Pose { .. } | HeadEvent::Lost => self.pose = None,
            HeadEvent::Recentre => self.recentre_requested = true,
        }
        if self.recentre_requested && self.pose.is_some() {
            (self.neutral, self.recentre_requested) = (self.pose, false);
        }
        let last_roll = HeadAngles { roll: self.angles.roll, ..HeadAngles::default() };
        self.angles = self.pose.map_or(last_roll, |pose| angles(self.unturn() * pose.rotation()));
    }

    /// The angles. Without a pose the head faces forward and keeps its last roll.
    pub fn angles(&self) -> HeadAngles {
        self.simulated.map_or(self.angles, |pose| angles(pose.rotation()))
    }

    /// The ray straight out of the face, in the recentred space.
    pub fn gaze(&self) -> Option<Ray> {
        let ray =
            |pose: Pose| Ray { origin: pose.position, direction: (pose.rotation() * Vec3::NEG_Z).into() };
        self.simulated.map(ray).or(self.pose.map(|pose| self.recentred(ray(pose))))
    }

    /// A ray from the tracker's space, in the recentred one.
    pub fn recentred(&self, ray: Ray) -> Ray {
        let centre = Vec3::from(self.neutral.unwrap_or_default().position);
        Ray {
            origin: (self.unturn() * (Vec3::from(ray.origin) - centre)).into(),
            direction: (self.unturn() * Vec3::from(ray.direction)).into(),
        }
    }

    fn unturn(&self) -> Quat {
        self.neutral.unwrap_or_default().rotation().inverse()
    }
}

fn angles(rotation: Quat) -> HeadAngles {
    let (forward, right) = (rotation * Vec3::NEG_Z, rotation * Vec3::X);
    HeadAngles {
        yaw: forward.x.atan2(-forward.z),
        pitch: forward.y.clamp(-1.0, 1.0).asin(),
        roll: right.y.clamp(-1.0, 1.0).asin().clamp(-MAX_ROLL_RAD, MAX_ROLL_RAD),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn turn(head: &mut Head, yaw: f32, pitch: f32, roll: f32) {
        head.handle(HeadEvent::Pose { pose: Pose::from_angles(yaw, pitch, roll), scene_ready: true });
    }

    #[track_caller]
    fn assert_angles(head: &Head, expected: [f32; 3]) {
        let HeadAngles { yaw, pitch, roll } = head.angles();
        assert!(Vec3::new(yaw, pitch, roll).abs_diff_eq(expected.into(), 1e-3), "{:?}", head.angles());
    }

    #[test]
    fn the_first_pose_of_a_ready_scene_is_straight_ahead() {
        let mut head = Head::default();
        head.handle(HeadEvent::Pose { pose: Pose::from_angles(2.0, 0.0, 0.0), scene_ready: false });
        turn(&mut head, 1.0, 0.0, 0.0);
        assert_angles(&head, [0.0; 3]);
        turn(&mut head, 1.5, 0.25, 0.0);
        assert_angles(&head, [0.5, 0.25, 0.0]);
        let [x, y, _] = head.gaze().unwrap().direction;
        assert!(x > 0.0 && y > 0.0, "right and up are positive");
    }

    #[test]
    fn recentring_takes_the_pose_now_or_else_the_next() {
        let mut head = Head::default();
        turn(&mut head, 0.0, 0.0, 0.0);
        turn(&mut head, 1.0, 0.3, 0.2);
        head.handle(HeadEvent::Recentre);
        assert_angles(&head, [0.0; 3]);
        head.handle(HeadEvent::Lost);
        head.handle(HeadEvent::Recentre);
        turn(&mut head, -1.0, 0.0, 0.0);
        turn(&mut head, -0.75, 0.0, 0.0);
        assert_angles(&head, [0.25, 0.0, 0.0]);
    }

    #[test]
    fn roll_is_clamped_and_outlives_a_broken_pose() {
        let mut head = Head::default();
        turn(&mut head, 0.0, 0.0, 0.0);
        turn(&mut head, 0.5, 0.0, 1.55);
        assert_angles(&head, [0.5, 0.0, 1.5]);
        turn(&mut head, f32::NAN, 0.0, 0.0);
        assert_angles(&head, [0.0, 0.0, 1.5]);
        assert_eq!(head.gaze(), None);
    }

    #[test]
    fn the_simulated_head_turns_left_and_replaces_the_tracked_one() {
        let mut head = Head { simulated: Pose::simulated(" 30, 10"), ..Head::default() };
        turn(&mut head, 1.0, 0.0, 0.0);
        head.handle(HeadEvent::Recentre);
        assert_angles(&head, [-30f32.to_radians(), 10f32.to_radians(), 0.0]);
        assert_eq!(Pose::simulated("30"), None);
    }

    proptest! {
        #[test]
        fn any_poses_give_finite_angles(poses in prop::collection::vec(any::<([u32; 3], [u32; 4])>(), 1..5)) {
            let mut head = Head::default();
            for (position, orientation) in poses {
                let pose = Pose { position: position.map(f32::from_bits), orientation: orientation.map(f32::from_bits) };
                head.handle(HeadEvent::Pose { pose, scene_ready: true });
                let HeadAngles { yaw, pitch, roll } = head.angles();
                prop_assert!(Vec3::new(yaw, pitch, roll).is_finite());
            }
        }
    }
}
