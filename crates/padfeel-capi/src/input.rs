//! A stepped port's pad, and the game's input as plain state.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use padfeel_host::port::{
    ActuatorKind, Buttons, Event, GameInput, HapticCommand, InputState, Key, Link, MOUSE_BUTTONS, PadInfo,
    Snapshot,
};

use crate::PadfeelPort;
use crate::PadfeelStatus::{self, PadfeelBadArgument};
use crate::handles::with_port;
use crate::pointers::{required, text};
use crate::port::with_stepped;
use crate::status::{Error, guard};

/// The bits of `PadfeelPad.buttons`, named by their places on an Xbox pad.
#[repr(C)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum PadfeelButton {
    A = 1 << 0,
    B = 1 << 1,
    X = 1 << 2,
    Y = 1 << 3,
    LeftShoulder = 1 << 4,
    RightShoulder = 1 << 5,
    LeftTrigger = 1 << 6,
    RightTrigger = 1 << 7,
    LeftThumb = 1 << 8,
    RightThumb = 1 << 9,
    Start = 1 << 10,
    Back = 1 << 11,
    Home = 1 << 12,
    DpadUp = 1 << 13,
    DpadDown = 1 << 14,
    DpadLeft = 1 << 15,
    DpadRight = 1 << 16,
    Touchpad = 1 << 17,
}

/// One reading of a pad. All zeros is a pad at rest.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PadfeelPad {
    /// `PadfeelButton` bits. A trigger's bit is also set by its value.
    pub buttons: u32,
    /// From -1 to 1, right and up positive.
    pub left_stick: [f32; 2],
    /// From -1 to 1, right and up positive.
    pub right_stick: [f32; 2],
    /// From 0 to 1.
    pub left_trigger: f32,
    /// From 0 to 1.
    pub right_trigger: f32,
    /// The turn rate about the pad's right, up and towards-the-player axes, anticlockwise positive.
    pub gyro_rad_per_s: [f32; 3],
    /// The first finger on the touchpad, from (0, 0) at the top left to (1, 1).
    pub touch: [f32; 2],
    /// Whether `gyro_rad_per_s` is given.
    pub has_gyro: bool,
    /// Whether `touch` is given.
    pub is_touched: bool,
}

impl From<PadfeelPad> for Snapshot {
    fn from(pad: PadfeelPad) -> Self {
        Self {
            buttons: Buttons(pad.buttons),
            left_stick: pad.left_stick,
            right_stick: pad.right_stick,
            left_trigger: pad.left_trigger,
            right_trigger: pad.right_trigger,
            gyro_rad_per_s: pad.has_gyro.then_some(pad.gyro_rad_per_s),
            touch: pad.is_touched.then_some(pad.touch),
        }
    }
}

impl From<Snapshot> for PadfeelPad {
    fn from(pad: Snapshot) -> Self {
        Self {
            buttons: pad.buttons.0,
            left_stick: pad.left_stick,
            right_stick: pad.right_stick,
            left_trigger: pad.left_trigger,
            right_trigger: pad.right_trigger,
            gyro_rad_per_s: pad.gyro_rad_per_s.unwrap_or_default(),
            touch: pad.touch.unwrap_or_default(),
            has_gyro: pad.gyro_rad_per_s.is_some(),
            is_touched: pad.touch.is_some(),
        }
    }
}

/// What a `PadfeelHaptic` asks for.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PadfeelHapticKind {
    /// Set the motors to `low`, `high` and `triggers` until the next command. The last of a run is all zeros.
    Motors,
    /// Play one pulse.
    Pulse,
    /// Silence whatever earlier pulses still play.
    #[default]
    Stop,
}

/// One write to the pad, with strength and pacing applied. Levels run from 0 to 1, and unused fields are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PadfeelHaptic {
    /// What it asks for.
    pub kind: PadfeelHapticKind,
    /// The heavy motor.
    pub low: f32,
    /// The light motor.
    pub high: f32,
    /// The kick in the left and the right trigger.
    pub triggers: [f32; 2],
    /// How hard a pulse is.
    pub intensity: f32,
    /// From 0, a thud, to 1, a crack.
    pub sharpness: f32,
    /// From -1, left, to 1, right.
    pub pan: f32,
    /// How long a pulse keeps its level after the attack.
    pub hold_s: f32,
    /// How long it then takes to die away.
    pub body_s: f32,
}

/// The game's input since it was last read. A press that has ended already still shows once.
#[repr(C)]
pub struct PadfeelInput {
    /// By DirectInput scan code.
    pub keys: [bool; 256],
    /// Left, right, middle and the rest.
    pub mouse_buttons: [bool; 8],
    /// Mouse counts, right and down.
    pub mouse_motion: [i32; 2],
    /// Notches, away from the player positive.
    pub wheel: i32,
    /// Whether there is a pad.
    pub has_gamepad: bool,
    /// The pad, as far as the profile passes it through.
    pub gamepad: PadfeelPad,
}

impl From<InputState> for PadfeelInput {
    fn from(InputState { keys, mouse_buttons, mouse_motion, wheel, gamepad }: InputState) -> Self {
        let (has_gamepad, gamepad) = (gamepad.is_some(), gamepad.unwrap_or_default().into());
        Self { keys, mouse_buttons, mouse_motion, wheel, has_gamepad, gamepad }
    }
}

/// Gives a stepped port its pad, in place of any other. `name` may be NULL. Writes to a `wireless` pad are paced.
/// One that `plays_pulses`, through Core Haptics or the like, gets whole pulses; any other gets motor levels.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_pad_connect(
    port: PadfeelPort,
    name: *const c_char,
    wireless: bool,
    plays_pulses: bool,
) -> PadfeelStatus {
    with_stepped(port, |port| {
        // SAFETY: the caller promises that it is null or terminated.
        let name = unsafe { text(name, "name") }?.unwrap_or("pad");
        port.send(Event::PadConnected(PadInfo {
            link: if wireless { Link::Wireless } else { Link::Wired },
            actuator: if plays_pulses { ActuatorKind::CoreHaptics } else { ActuatorKind::Motors },
            ..PadInfo::virtual_pad(name)
        }));
        Ok(())
    })
}

/// Says that a stepped port's pad is gone, which releases all that it held.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_pad_disconnect(port: PadfeelPort) -> PadfeelStatus {
    with_stepped(port, |port| {
        port.send(Event::PadDisconnected);
        Ok(())
    })
}

/// Passes on a reading of a stepped port's pad. Pass on every change, so that no press is missed.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_pad_update(port: PadfeelPort, pad: Option<&PadfeelPad>) -> PadfeelStatus {
    with_stepped(port, |port| {
        port.send(Event::Pad((*required(pad, "pad")?).into()));
        Ok(())
    })
}

/// Takes the next write to a stepped port's pad, or gives `PADFEEL_EMPTY`. Take them all after each step.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_next_haptic(
    port: PadfeelPort,
    haptic: Option<&mut MaybeUninit<PadfeelHaptic>>,
) -> PadfeelStatus {
    with_stepped(port, |port| {
        let (haptic, stop) = (required(haptic, "haptic")?, PadfeelHaptic::default());
        haptic.write(match port.next_haptic().ok_or(Error::EMPTY)? {
            HapticCommand::Motors(levels) => PadfeelHaptic {
                kind: PadfeelHapticKind::Motors,
                low: levels.low,
                high: levels.high,
                triggers: levels.triggers,
                ..stop
            },
            HapticCommand::Pulse { pulse, hold_s, triggers } => PadfeelHaptic {
                kind: PadfeelHapticKind::Pulse,
                triggers,
                intensity: pulse.intensity,
                sharpness: pulse.sharpness,
                pan: pulse.pan,
                hold_s,
                body_s: pulse.body_s,
                ..stop
            },
            HapticCommand::Stop => stop,
        });
        Ok(())
    })
}

/// Gives the keys, mouse and pad, for a game that does not read them through DirectInput. Call it once a frame.
/// On an error nothing is pressed.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_read_input(
    port: PadfeelPort,
    input: Option<&mut MaybeUninit<PadfeelInput>>,
) -> PadfeelStatus {
    let input = input.map(|input| input.write(InputState::default().into()));
    with_port(port, |port| {
        let input = required(input, "input")?;
        *input = port.read_input().into();
        Ok(())
    })
}

fn send_input(port: PadfeelPort, inputs: impl IntoIterator<Item = GameInput>) -> PadfeelStatus {
    with_port(port, |port| {
        inputs.into_iter().for_each(|input| port.send_input(input));
        Ok(())
    })
}

/// Merges a key of the real keyboard, by its DirectInput scan code, with those that the pad presses.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_send_key(port: PadfeelPort, scan_code: u8, down: bool) -> PadfeelStatus {
    send_input(port, [GameInput::Key { key: Key(scan_code), down }])
}

/// Merges a button of the real mouse, from 0 to 7. Button 0 counts as fire.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_send_mouse_button(port: PadfeelPort, button: u8, down: bool) -> PadfeelStatus {
    if usize::from(button) >= MOUSE_BUTTONS {
        return guard(|| Err(PadfeelBadArgument.because(format_args!("there is no mouse button {button}"))));
    }
    send_input(port, [GameInput::MouseButton { button, down }])
}

/// Adds the real mouse's motion: counts right and down, and notches of the wheel.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn padfeel_send_mouse_motion(
    port: PadfeelPort,
    dx: i32,
    dy: i32,
    wheel: i32,
) -> PadfeelStatus {
    let motion = ((dx, dy) != (0, 0)).then_some(GameInput::MouseMove { dx, dy });
    send_input(port, motion.into_iter().chain((wheel != 0).then_some(GameInput::Wheel(wheel))))
}
