//! What the keyboard, the mouse and the virtual gamepad are made of, and how they describe themselves.

use super::guid::Guid;
use super::layout::{Charset, Writer};
use crate::input::Key;

/// The low byte of a control's id.
pub(super) mod class {
    pub const RELATIVE_AXIS: u32 = 0x01;
    pub const ABSOLUTE_AXIS: u32 = 0x02;
    pub const AXIS: u32 = 0x03;
    pub const PUSH_BUTTON: u32 = 0x04;
    pub const BUTTON: u32 = 0x0C;
    pub const HAT: u32 = 0x10;
}

/// In an id: any instance will do.
pub(super) const ANY_INSTANCE: u32 = 0x00FF_FF00;
/// In an id: force feedback, vendor-defined, alias or output, which none of these controls is.
pub(super) const SPECIAL_ATTRIBUTES: u32 = 0x1F00_0000;
/// An axis reports a position, not a speed or a force.
pub(super) const ASPECT_POSITION: u32 = 0x100;

/// Indexes of controls. A key's is its scan code.
pub(super) const MOUSE_WHEEL: usize = 2;
pub(super) const MOUSE_FIRST_BUTTON: usize = 3;
pub(super) const GAMEPAD_HAT: usize = 6;
pub(super) const GAMEPAD_FIRST_BUTTON: usize = 7;

pub(super) const MOUSE_BUTTONS: usize = 8;
pub(super) const COUNTS_PER_NOTCH: i32 = 120;

const AXES: [Guid; 6] =
    [Guid::X_AXIS, Guid::Y_AXIS, Guid::Z_AXIS, Guid::RX_AXIS, Guid::RY_AXIS, Guid::RZ_AXIS];
const MOUSE_AXIS_NAMES: [&str; 3] = ["X-axis", "Y-axis", "Wheel"];
#[rustfmt::skip]
const GAMEPAD_NAMES: [&str; 24] = [
    "X Axis", "Y Axis", "Right Trigger", "X Rotation", "Y Rotation", "Left Trigger", "D-pad",
    "A", "B", "X", "Y", "Left Shoulder", "Right Shoulder", "Left Trigger Button", "Right Trigger Button",
    "Left Stick", "Right Stick", "Start", "Back", "Home", "D-pad Up", "D-pad Down", "D-pad Left", "D-pad Right",
];

/// Without `IG_` in it, so that games do not set the pad aside for XInput.
pub(super) const GAMEPAD_PATH: &str =
    r"\\?\hid#vid_2b70&pid_6f1d&mi_00#padfeel&0&0000#{4d1e55b2-f16f-11cf-88cb-001111000030}";

/// One of the three devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    /// The system mouse.
    Mouse,
    /// The system keyboard.
    Keyboard,
    /// The virtual gamepad.
    Gamepad,
}

impl DeviceKind {
    /// The device that a game means by `guid`.
    pub fn from_guid(guid: Guid) -> Option<Self> {
        match guid {
            Guid::SYS_MOUSE | Guid::SYS_MOUSE_EM | Guid::SYS_MOUSE_EM2 => Some(Self::Mouse),
            Guid::SYS_KEYBOARD | Guid::SYS_KEYBOARD_EM | Guid::SYS_KEYBOARD_EM2 => Some(Self::Keyboard),
            Guid::GAMEPAD | Guid::GAMEPAD_PRODUCT | Guid::JOYSTICK => Some(Self::Gamepad),
            _ => None,
        }
    }

    pub(super) fn guid(self) -> Guid {
        match self {
            Self::Mouse => Guid::SYS_MOUSE,
            Self::Keyboard => Guid::SYS_KEYBOARD,
            Self::Gamepad => Guid::GAMEPAD,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Mouse => "Mouse",
            Self::Keyboard => "Keyboard",
            Self::Gamepad => "padfeel Gamepad",
        }
    }

    pub(super) fn controls(self) -> impl Iterator<Item = Control> {
        let count = match self {
            Self::Mouse => MOUSE_FIRST_BUTTON + MOUSE_BUTTONS,
            Self::Keyboard => 256,
            Self::Gamepad => GAMEPAD_NAMES.len(),
        };
        (0..count).map(move |index| Control { device: self, index })
    }

    /// The type, the subtype and whether it is a HID device.
    fn device_type(self) -> u32 {
        match self {
            Self::Mouse => 0x112,
            Self::Keyboard => 0x113,
            Self::Gamepad => 0x1_0215,
        }
    }

    /// A `DIDEVICEINSTANCE`.
    pub(super) fn describe(self, charset: Charset) -> Vec<u8> {
        let (product, usage_page, usage) =
            if self == Self::Gamepad { (Guid::GAMEPAD_PRODUCT, 1, 5) } else { (self.guid(), 0, 0) };
        Writer::default()
            .guid(self.guid())
            .guid(product)
            .u32(self.device_type())
            .text(self.name(), charset)
            .text(self.name(), charset)
            .guid(Guid::NULL)
            .u16(usage_page)
            .u16(usage)
            .with_size()
    }

    /// A `DIDEVCAPS`.
    pub(super) fn capabilities(self, attached: bool) -> Vec<u8> {
        const EMULATED: u32 = 4;
        let count = |class| self.controls().filter(|control| control.class() & class != 0).count() as u32;
        Writer::default()
            .u32(EMULATED | u32::from(attached))
            .u32(self.device_type())
            .u32(count(class::AXIS))
            .u32(count(class::BUTTON).min(128))
            .u32(count(class::HAT))
            .bytes(&[0; 20])
            .with_size()
    }
}

/// An axis, a hat, a button or a key: what DirectInput calls a device object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Control {
    pub device: DeviceKind,
    pub index: usize,
}

impl Control {
    pub fn class(self) -> u32 {
        match (self.device, self.index) {
            (DeviceKind::Mouse, ..MOUSE_FIRST_BUTTON) => class::RELATIVE_AXIS,
            (DeviceKind::Gamepad, ..GAMEPAD_HAT) => class::ABSOLUTE_AXIS,
            (DeviceKind::Gamepad, GAMEPAD_HAT) => class::HAT,
            _ => class::PUSH_BUTTON,
        }
    }

    pub fn is_axis(self) -> bool {
        self.class() & class::AXIS != 0
    }

    /// Its size in a data format.
    pub fn bytes(self) -> u32 {
        if self.class() == class::PUSH_BUTTON { 1 } else { 4 }
    }

    /// The mouse numbers its axes and buttons together; the gamepad numbers each class from zero.
    pub fn instance(self) -> u32 {
        match (self.device, self.class()) {
            (DeviceKind::Gamepad, class::HAT) => 0,
            (DeviceKind::Gamepad, class::PUSH_BUTTON) => (self.index - GAMEPAD_FIRST_BUTTON) as u32,
            _ => self.index as u32,
        }
    }

    /// Whether `id` has this control's class and instance.
    pub fn has_id(self, id: u32) -> bool {
        id & self.class() != 0 && (id & ANY_INSTANCE) >> 8 == self.instance()
    }

    pub fn id(self) -> u32 {
        self.class() | self.instance() << 8
    }

    pub fn guid(self) -> Guid {
        match self.class() {
            class::HAT => Guid::POV,
            class::PUSH_BUTTON if self.device == DeviceKind::Keyboard => Guid::KEY,
            class::PUSH_BUTTON => Guid::BUTTON,
            _ => AXES[self.index],
        }
    }

    /// Its place in the device's own layout, which the game's data format does not change.
    pub fn native_offset(self) -> u32 {
        match (self.device, self.class()) {
            (DeviceKind::Keyboard, _) => self.instance(),
            (DeviceKind::Mouse, class::PUSH_BUTTON) => 12 + (self.index - MOUSE_FIRST_BUTTON) as u32,
            (_, class::PUSH_BUTTON) => 0xC0 + self.instance(),
            (_, class::HAT) => 0x80,
            _ => 4 * self.instance(),
        }
    }

    /// The HID usage page in the high half and the usage in the low one.
    pub fn usage(self) -> u32 {
        match (self.device, self.class()) {
            (DeviceKind::Gamepad, class::ABSOLUTE_AXIS) => 0x1_0030 + self.instance(),
            (DeviceKind::Gamepad, class::HAT) => 0x1_0039,
            (DeviceKind::Gamepad, _) => 0x9_0001 + self.instance(),
            _ => 0,
        }
    }

    /// Every scan code can be put in a data format, but only keys with a name are enumerated.
    pub fn is_listed(self) -> bool {
        self.device != DeviceKind::Keyboard || Key(self.index as u8).name().is_some()
    }

    pub fn name(self) -> String {
        match (self.device, self.index) {
            (DeviceKind::Gamepad, index) => GAMEPAD_NAMES[index].into(),
            (DeviceKind::Mouse, index @ ..MOUSE_FIRST_BUTTON) => MOUSE_AXIS_NAMES[index].into(),
            (DeviceKind::Mouse, index) => format!("Button {}", index - MOUSE_FIRST_BUTTON),
            (DeviceKind::Keyboard, index) => {
                let words = Key(index as u8).name().unwrap_or("unknown").split('_');
                words.map(|word| word[..1].to_uppercase() + &word[1..]).collect::<Vec<_>>().join(" ")
            }
        }
    }

    /// A `DIDEVICEOBJECTINSTANCE`.
    pub fn describe(self, charset: Charset) -> Vec<u8> {
        Writer::default()
            .guid(self.guid())
            .u32(self.native_offset())
            .u32(self.id())
            .u32(if self.is_axis() { ASPECT_POSITION } else { 0 })
            .text(&self.name(), charset)
            .bytes(&[0; 12])
            .u16((self.usage() >> 16) as u16)
            .u16(self.usage() as u16)
            .bytes(&[0; 8])
            .with_size()
    }
}
