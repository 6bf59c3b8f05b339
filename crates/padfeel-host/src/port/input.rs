//! The game's input in a port: the pad's and the host's own, merged, as plain state and for DirectInput.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use padfeel_core::dinput::{DirectInput, KeyMessage};
use padfeel_core::input::{GameInput, Key};
use padfeel_core::pad::Snapshot;

use crate::session::lock;

/// How many mouse buttons DirectInput has.
pub const MOUSE_BUTTONS: usize = 8;
const KEYS: usize = 256;
const QUEUED_MESSAGES: usize = 64;

/// The game's input since it was last read. A press that has ended already still shows once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputState {
    /// By DirectInput scan code.
    pub keys: [bool; KEYS],
    /// Left, right, middle and the rest.
    pub mouse_buttons: [bool; MOUSE_BUTTONS],
    /// Mouse counts, right and down.
    pub mouse_motion: [i32; 2],
    /// Notches, away from the player positive.
    pub wheel: i32,
    /// The pad, as far as the profile passes it through, or `None` while there is none.
    pub gamepad: Option<Snapshot>,
}

impl Default for InputState {
    fn default() -> Self {
        Self { keys: [false; _], mouse_buttons: [false; _], mouse_motion: [0; 2], wheel: 0, gamepad: None }
    }
}

impl InputState {
    /// Whether `key` is down, or was since the last reading.
    pub fn is_down(&self, key: Key) -> bool {
        self.keys[usize::from(key.0)]
    }
}

/// A key or button.
#[derive(Clone, Copy, Default)]
struct Switch {
    /// By the pad, and by the host.
    held: [bool; 2],
    pressed_since_read: bool,
}

impl Switch {
    fn is_held(self) -> bool {
        self.held != [false; 2]
    }

    /// Returns whether the game sees a change: one source's release never ends the other's hold.
    fn set(&mut self, source: Source, down: bool) -> bool {
        let was_held = self.is_held();
        self.held[source as usize] = down;
        self.pressed_since_read |= down;
        self.is_held() != was_held
    }

    fn read(&mut self) -> bool {
        std::mem::take(&mut self.pressed_since_read) || self.is_held()
    }
}

#[derive(Clone, Copy)]
enum Source {
    Pad,
    Host,
}

#[derive(Default)]
pub(super) struct Inputs {
    pub direct_input: DirectInput,
    merged: Mutex<Merged>,
}

struct Merged {
    keys: [Switch; KEYS],
    mouse_buttons: [Switch; MOUSE_BUTTONS],
    /// Right, down, and the wheel.
    motion: [i32; 3],
    gamepad: Option<Snapshot>,
    gamepad_presses: u32,
    messages: VecDeque<KeyMessage>,
    signal: Box<dyn FnMut(u64) + Send>,
}

impl Default for Merged {
    fn default() -> Self {
        Self {
            keys: [Switch::default(); _],
            mouse_buttons: [Switch::default(); _],
            motion: [0; 3],
            gamepad: None,
            gamepad_presses: 0,
            messages: VecDeque::new(),
            signal: Box::new(drop),
        }
    }
}

impl Inputs {
    pub fn take_pads(&self, now: Duration, input: &GameInput) {
        self.take(now, Source::Pad, input);
    }

    pub fn take_hosts(&self, now: Duration, input: &GameInput) {
        self.take(now, Source::Host, input);
    }

    /// Lets go of all that the pad holds, for when the engine cannot be trusted to.
    pub fn release_pads(&self, now: Duration) {
        let keys = (0..=u8::MAX).map(|key| GameInput::Key { key: Key(key), down: false });
        let buttons = (0..MOUSE_BUTTONS as u8).map(|button| GameInput::MouseButton { button, down: false });
        keys.chain(buttons).chain([GameInput::Gamepad(None)]).for_each(|input| self.take_pads(now, &input));
    }

    pub fn read(&self) -> InputState {
        let merged = &mut *lock(&self.merged);
        let [right, down, wheel] = std::mem::take(&mut merged.motion);
        let presses = std::mem::take(&mut merged.gamepad_presses);
        let mut gamepad = merged.gamepad;
        gamepad.iter_mut().for_each(|pad| pad.buttons.0 |= presses);
        InputState {
            keys: std::array::from_fn(|index| merged.keys[index].read()),
            mouse_buttons: merged.mouse_buttons.each_mut().map(Switch::read),
            mouse_motion: [right, down],
            wheel,
            gamepad,
        }
    }

    pub fn next_message(&self) -> Option<KeyMessage> {
        lock(&self.merged).messages.pop_front()
    }

    pub fn set_signal(&self, signal: Box<dyn FnMut(u64) + Send>) {
        lock(&self.merged).signal = signal;
    }

    fn take(&self, now: Duration, source: Source, input: &GameInput) {
        let merged = &mut *lock(&self.merged);
        if merged.apply(source, input) {
            self.direct_input.feed(now, input, &mut merged.signal);
            if let Some(message) = KeyMessage::of(input) {
                push_bounded(&mut merged.messages, message, QUEUED_MESSAGES);
            }
        }
    }
}

impl Merged {
    /// Returns whether the game sees a change.
    fn apply(&mut self, source: Source, input: &GameInput) -> bool {
        let motion = match *input {
            GameInput::Key { key, down } => return self.keys[usize::from(key.0)].set(source, down),
            GameInput::MouseButton { button, down } => {
                let switch = self.mouse_buttons.get_mut(usize::from(button));
                return switch.is_some_and(|switch| switch.set(source, down));
            }
            GameInput::Gamepad(gamepad) => {
                let buttons = |pad: Option<Snapshot>| pad.unwrap_or_default().buttons.0;
                self.gamepad_presses |= buttons(gamepad) & !buttons(self.gamepad);
                self.gamepad = gamepad;
                return true;
            }
            GameInput::MouseMove { dx, dy } => [dx, dy, 0],
            GameInput::Wheel(notches) => [0, 0, notches],
        };
        self.motion = [0, 1, 2].map(|axis| self.motion[axis].saturating_add(motion[axis]));
        true
    }
}

/// Makes room by dropping the oldest.
pub(super) fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, capacity: usize) {
    if queue.len() == capacity {
        queue.pop_front();
    }
    queue.push_back(item);
}
