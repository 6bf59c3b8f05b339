//! The words of a binding: the controls of a pad, and what they can do.

use std::str::FromStr;

use strum::{EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::input::{Key, Pressable};
use crate::pad::Button;
use crate::text;

/// One of the two sticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, VariantNames)]
pub enum Stick {
    /// The left one.
    #[strum(serialize = "left_stick")]
    Left,
    /// The right one.
    #[strum(serialize = "right_stick")]
    Right,
}

/// What a whole stick does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum StickRole {
    /// Turns the view, as mouse motion.
    Look,
    /// Moves a cursor: like `Look`, but never inverted, slowed or flicked.
    Mouse,
    /// Reaches the game as the virtual gamepad's stick.
    Gamepad,
    /// Presses W, A, S and D.
    Wasd,
    /// Presses the arrow keys.
    Arrows,
    /// Nothing.
    None,
}

/// Anything on a pad that is either down or up: a button, a trigger, or a stick pushed one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Control(u8);

const BUTTON_COUNT: usize = Button::ALL.len();
const DIRECTION_NAMES: [&str; 8] = [
    "left_stick_up",
    "left_stick_down",
    "left_stick_left",
    "left_stick_right",
    "right_stick_up",
    "right_stick_down",
    "right_stick_left",
    "right_stick_right",
];

/// The names printed on pads, which people reach for first.
const BUTTON_ALIASES: &[(&[&str], Button)] = &[
    (&["cross"], Button::A),
    (&["circle"], Button::B),
    (&["square"], Button::X),
    (&["triangle"], Button::Y),
    (&["lb", "l1"], Button::LeftShoulder),
    (&["rb", "r1"], Button::RightShoulder),
    (&["lt", "l2"], Button::LeftTrigger),
    (&["rt", "r2"], Button::RightTrigger),
    (&["l3"], Button::LeftThumb),
    (&["r3"], Button::RightThumb),
];

impl Control {
    pub(super) const COUNT: usize = BUTTON_COUNT + DIRECTION_NAMES.len();

    /// Every control.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// Up, down, left and right of `stick`.
    pub(super) fn directions(stick: Stick) -> [Self; 4] {
        [0, 1, 2, 3].map(|direction| Self(BUTTON_COUNT as u8 + 4 * stick as u8 + direction))
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    /// Its name in profiles.
    pub fn name(self) -> &'static str {
        let mut names = <Button as VariantNames>::VARIANTS.iter().chain(&DIRECTION_NAMES);
        names.nth(self.index()).expect("every control has a name")
    }
}

impl From<Button> for Control {
    fn from(button: Button) -> Self {
        Self(button as u8)
    }
}

impl FromStr for Control {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = text::plain_name(name);
        let alias = BUTTON_ALIASES.iter().find(|(names, _)| names.contains(&name.as_str()));
        let control = alias.map(|&(_, button)| button.into()).or(Self::all().find(|c| c.name() == name));
        let known = Self::all().map(Self::name).chain(<Stick as VariantNames>::VARIANTS.iter().copied());
        control.ok_or_else(|| text::unknown("control", &name, known))
    }
}

/// One thing that a control does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Holds a key or mouse button.
    Press(Pressable),
    /// Turns the wheel by this many notches.
    Wheel(i32),
    /// Passes the control on to the virtual gamepad.
    Gamepad,
    /// Slows the look.
    Zoom,
    /// Holds gyro aim still, as lifting a mouse does.
    GyroPause,
    /// Puts the named layer on top.
    Shift(String),
    /// Switches between the menu and gameplay layers.
    MenuToggle,
    /// Switches to the menu layer.
    MenuOn,
    /// Switches to the gameplay layer.
    MenuOff,
    /// Takes the head's present pose as straight ahead.
    Recentre,
    /// Nothing, to mask the layer below.
    None,
}

const SHIFT_PREFIX: &str = "layer:";
const NAMED_ACTIONS: &[(&str, Action)] = &[
    ("mouse_left", Action::Press(Pressable::MouseButton(0))),
    ("mouse_right", Action::Press(Pressable::MouseButton(1))),
    ("mouse_middle", Action::Press(Pressable::MouseButton(2))),
    ("mouse_4", Action::Press(Pressable::MouseButton(3))),
    ("mouse_5", Action::Press(Pressable::MouseButton(4))),
    ("wheel_up", Action::Wheel(1)),
    ("wheel_down", Action::Wheel(-1)),
    ("gamepad", Action::Gamepad),
    ("zoom", Action::Zoom),
    ("gyro_pause", Action::GyroPause),
    ("menu_toggle", Action::MenuToggle),
    ("menu_on", Action::MenuOn),
    ("menu_off", Action::MenuOff),
    ("recentre", Action::Recentre),
    ("none", Action::None),
    // As games' own menus number them. An action is shown by its first name.
    ("mouse_1", Action::Press(Pressable::MouseButton(0))),
    ("mouse_2", Action::Press(Pressable::MouseButton(1))),
    ("mouse_3", Action::Press(Pressable::MouseButton(2))),
];

impl FromStr for Action {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = text::plain_name(name);
        if let Some(layer) = name.strip_prefix(SHIFT_PREFIX) {
            return Ok(Self::Shift(text::plain_name(layer)));
        }
        if !name.contains(char::is_alphanumeric) {
            return Err("name the key in words, such as `minus` or `space`, or write `none`".to_owned());
        }
        if name.contains('+') {
            let list: Vec<_> = name.split('+').collect();
            return Err(format!("write several keys as a list: {list:?}"));
        }
        let named = NAMED_ACTIONS.iter().find(|row| row.0 == name).map(|row| row.1.clone());
        let known = Key::all().filter_map(Key::name).chain(NAMED_ACTIONS.iter().map(|row| row.0));
        named
            .or(Key::from_name(&name).map(|key| Self::Press(Pressable::Key(key))))
            .ok_or_else(|| text::unknown("key or action", &name, known))
    }
}

impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Shift(layer) => write!(f, "{SHIFT_PREFIX}{layer}"),
            Self::Press(Pressable::Key(key)) => f.write_str(key.name().unwrap_or_default()),
            _ => f.write_str(NAMED_ACTIONS.iter().find(|row| row.1 == *self).map_or("", |row| row.0)),
        }
    }
}
