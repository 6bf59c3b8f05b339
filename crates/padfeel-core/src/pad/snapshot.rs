//! One consistent reading of a pad.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray, VariantNames};

/// A pad button, named by its place on an Xbox pad. Its number is also the virtual gamepad's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Button {
    A,
    B,
    X,
    Y,
    LeftShoulder,
    RightShoulder,
    LeftTrigger,
    RightTrigger,
    LeftThumb,
    RightThumb,
    Start,
    Back,
    Home,
    DpadUp,
    DpadDown,
    DpadLeft,
    DpadRight,
    /// A click of the touchpad; the virtual gamepad stops one short of it.
    Touchpad,
}

impl Button {
    /// Every button, in order of number.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;
}

/// A set of buttons: bit *n* is the button with number *n*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buttons(pub u32);

impl Buttons {
    /// Whether `button` is in the set.
    pub const fn contains(self, button: Button) -> bool {
        self.0 >> button as u32 & 1 == 1
    }

    /// The buttons in the set, in order of number.
    pub fn iter(self) -> impl Iterator<Item = Button> {
        let up_to_highest = Button::ALL.iter().take((u32::BITS - self.0.leading_zeros()) as usize);
        up_to_highest.copied().filter(move |&button| self.contains(button))
    }

    /// Adds or removes `button`.
    pub fn set(&mut self, button: Button, down: bool) {
        self.0 = self.0 & !(1 << button as u32) | u32::from(down) << button as u32;
    }
}

impl FromIterator<Button> for Buttons {
    fn from_iter<I: IntoIterator<Item = Button>>(buttons: I) -> Self {
        Self(buttons.into_iter().fold(0, |mask, button| mask | 1 << button as u32))
    }
}

/// One consistent reading of a pad. The default is a pad at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    /// The buttons that are down.
    #[serde(skip_serializing_if = "is_at_rest")]
    pub buttons: Buttons,
    /// From -1 to 1, right and up positive.
    #[serde(skip_serializing_if = "is_at_rest")]
    pub left_stick: [f32; 2],
    /// From -1 to 1, right and up positive.
    #[serde(skip_serializing_if = "is_at_rest")]
    pub right_stick: [f32; 2],
    /// From 0 to 1.
    #[serde(skip_serializing_if = "is_at_rest")]
    pub left_trigger: f32,
    /// From 0 to 1.
    #[serde(skip_serializing_if = "is_at_rest")]
    pub right_trigger: f32,
    /// Uncalibrated turn rate about the pad's right, up and towards-the-player axes, anticlockwise positive.
    #[serde(skip_serializing_if = "is_at_rest")]
    pub gyro_rad_per_s: Option<[f32; 3]>,
    /// The first finger on the touchpad, from (0, 0) at the top left to (1, 1).
    #[serde(skip_serializing_if = "is_at_rest")]
    pub touch: Option<[f32; 2]>,
}

/// Leaving such fields out keeps recordings small.
fn is_at_rest<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Snapshot {
    /// The same reading with every value finite and in range, and each trigger's button down past half way.
    #[must_use]
    pub fn sanitised(self) -> Self {
        const FASTEST_TURN_RAD_PER_S: f32 = 100.0;
        // Adding zero turns -0 into 0, which is how a recording reads it back.
        let within = |min: f32, max: f32| {
            move |value: f32| if value.is_nan() { 0.0 } else { value.clamp(min, max) + 0.0 }
        };
        let (axis, unit) = (within(-1.0, 1.0), within(0.0, 1.0));
        let is_down = |button: &Button| match button {
            Button::LeftTrigger if self.left_trigger > 0.5 => true,
            Button::RightTrigger if self.right_trigger > 0.5 => true,
            _ => self.buttons.contains(*button),
        };
        Self {
            buttons: Button::ALL.iter().copied().filter(is_down).collect(),
            left_stick: self.left_stick.map(axis),
            right_stick: self.right_stick.map(axis),
            left_trigger: unit(self.left_trigger),
            right_trigger: unit(self.right_trigger),
            gyro_rad_per_s: self
                .gyro_rad_per_s
                .map(|rate| rate.map(within(-FASTEST_TURN_RAD_PER_S, FASTEST_TURN_RAD_PER_S))),
            touch: self.touch.map(|touch| touch.map(unit)),
        }
    }

    /// Both sticks, and then both triggers.
    pub fn axes(&self) -> [f32; 6] {
        let ([lx, ly], [rx, ry]) = (self.left_stick, self.right_stick);
        [lx, ly, rx, ry, self.left_trigger, self.right_trigger]
    }
}
