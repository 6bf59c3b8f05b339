//! A virtual keyboard and mouse in the kernel.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use evdev::uinput::VirtualDevice;
use evdev::{AttributeSet, BusType, EventType, InputEvent, InputId, KeyCode, RelativeAxisCode};
use padfeel_core::input::{GameInput, Key};

const NAME: &str = "padfeel keyboard and mouse";
const MOUSE_BUTTONS: [KeyCode; 5] =
    [KeyCode::BTN_LEFT, KeyCode::BTN_RIGHT, KeyCode::BTN_MIDDLE, KeyCode::BTN_SIDE, KeyCode::BTN_EXTRA];

/// One device for both, so that a key and a click keep their order. It is a plain file, because the watchdog writes
/// to it too.
pub struct Uinput(pub File);

impl Uinput {
    pub fn open() -> io::Result<Self> {
        let keys: AttributeSet<_> =
            Key::all().filter_map(Key::linux_code).map(KeyCode).chain(MOUSE_BUTTONS).collect();
        let axes = [RelativeAxisCode::REL_X, RelativeAxisCode::REL_Y, RelativeAxisCode::REL_WHEEL];
        let builder =
            VirtualDevice::builder()?.name(NAME).input_id(InputId::new(BusType::BUS_VIRTUAL, 0, 0, 1));
        let device = builder.with_keys(&keys)?.with_relative_axes(&AttributeSet::from_iter(axes))?.build()?;
        Ok(Self(device.as_fd().try_clone_to_owned()?.into()))
    }

    /// Each input is a report of its own: a reader merges a press and a release that share one.
    pub fn emit(&mut self, input: GameInput) -> io::Result<()> {
        let create_motion = |axis: RelativeAxisCode, counts| (EventType::RELATIVE, axis.0, counts);
        let (code, down) = match input {
            GameInput::Key { key, down } => (key.linux_code(), down),
            GameInput::MouseButton { button, down } => {
                (MOUSE_BUTTONS.get(usize::from(button)).map(|key| key.0), down)
            }
            GameInput::MouseMove { dx, dy } => {
                let axes =
                    [create_motion(RelativeAxisCode::REL_X, dx), create_motion(RelativeAxisCode::REL_Y, dy)];
                return self.write_report(&axes);
            }
            GameInput::Wheel(notches) => {
                return self.write_report(&[create_motion(RelativeAxisCode::REL_WHEEL, notches)]);
            }
            GameInput::Gamepad(_) => return Ok(()),
        };
        code.map_or(Ok(()), |code| self.write_report(&[(EventType::KEY, code, down.into())]))
    }

    /// Writes each type, code and value as a `struct input_event`, whose leading timestamp the kernel fills in.
    fn write_report(&mut self, events: &[(EventType, u16, i32)]) -> io::Result<()> {
        const TIMESTAMP: [u8; size_of::<InputEvent>() - 8] = [0; _];
        let mut bytes = Vec::new();
        for (kind, code, value) in events.iter().chain(&[(EventType::SYNCHRONIZATION, 0, 0)]) {
            bytes.extend(
                [&TIMESTAMP[..], &kind.0.to_ne_bytes(), &code.to_ne_bytes(), &value.to_ne_bytes()].concat(),
            );
        }
        self.0.write_all(&bytes)
    }
}
