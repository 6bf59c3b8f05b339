//! Deciding when an analogue control counts as down.

use super::{Control, Stick};
use crate::pad::{Button, Snapshot};

const TRIGGER_DOWN: f32 = 0.25;
/// A control lets go this far below where it went down, so that a shaky finger does not chatter.
const HYSTERESIS: f32 = 0.05;

/// Which controls are down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pressed(u32);

impl Pressed {
    pub fn contains(self, control: Control) -> bool {
        self.0 >> control.index() & 1 == 1
    }

    /// What is down in `pad`, given that `self` was before. Stick directions go down beyond `tilt`.
    pub fn next(self, pad: &Snapshot, tilt: f32) -> Self {
        let mut down = pad.buttons.0;
        let mut judge = |control: Control, value: f32, threshold: f32| {
            let slack = if self.contains(control) { HYSTERESIS } else { 0.0 };
            down |= u32::from(value > threshold - slack) << control.index();
        };
        judge(Button::LeftTrigger.into(), pad.left_trigger, TRIGGER_DOWN);
        judge(Button::RightTrigger.into(), pad.right_trigger, TRIGGER_DOWN);
        for (stick, [x, y]) in [(Stick::Left, pad.left_stick), (Stick::Right, pad.right_stick)] {
            for (control, value) in Control::directions(stick).into_iter().zip([y, -y, -x, x]) {
                judge(control, value, tilt);
            }
        }
        Self(down)
    }
}

impl std::ops::BitAnd for Pressed {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
