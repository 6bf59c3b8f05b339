//! Keys and mouse through the X server's test extension.

use padfeel_core::input::{GameInput, Key};
use x11rb::errors::ConnectionError;
use x11rb::protocol::xproto::{self, Keycode};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::{CURRENT_TIME, NONE};

/// X's numbers for left, right, middle and the side buttons.
const MOUSE_BUTTONS: [u8; 5] = [1, 3, 2, 8, 9];
const WHEEL_UP: u8 = 4;
const WHEEL_DOWN: u8 = 5;
/// What every current X server on Linux adds to the kernel's key code.
const KEYCODE_OFFSET: u16 = 8;
const RELATIVE: u8 = 1;

pub fn get_keycode(key: Key) -> Option<Keycode> {
    (key.linux_code()? + KEYCODE_OFFSET).try_into().ok()
}

/// Queues the requests for `input` on `connection`, without flushing it.
pub fn emit(connection: &RustConnection, input: GameInput) -> Result<(), ConnectionError> {
    let fake_input = |kind, detail, [dx, dy]: [i16; 2]| {
        connection.xtest_fake_input(kind, detail, CURRENT_TIME, NONE, dx, dy, 0).map(drop)
    };
    let set_button = |number, down| {
        fake_input(
            if down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT },
            number,
            [0; 2],
        )
    };
    match input {
        GameInput::Key { key, down } => {
            let kind = if down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT };
            get_keycode(key).map_or(Ok(()), |keycode| fake_input(kind, keycode, [0; 2]))
        }
        GameInput::MouseButton { button, down } => {
            MOUSE_BUTTONS.get(usize::from(button)).map_or(Ok(()), |&number| set_button(number, down))
        }
        GameInput::MouseMove { dx, dy } => {
            let motion = [dx, dy].map(|counts| counts.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
            fake_input(xproto::MOTION_NOTIFY_EVENT, RELATIVE, motion)
        }
        GameInput::Wheel(notches) => {
            let number = if notches > 0 { WHEEL_UP } else { WHEEL_DOWN };
            (0..notches.unsigned_abs())
                .try_for_each(|_| set_button(number, true).and(set_button(number, false)))
        }
        GameInput::Gamepad(_) => Ok(()),
    }
}
