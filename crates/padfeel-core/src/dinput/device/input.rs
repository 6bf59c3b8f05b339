//! How input reaches a device.

use super::value::{Button, PRESSED, hat_angle};
use super::{ControlState, Device, Record};
use crate::dinput::catalog::{
    COUNTS_PER_NOTCH, DeviceKind, GAMEPAD_FIRST_BUTTON, GAMEPAD_HAT, MOUSE_BUTTONS, MOUSE_FIRST_BUTTON,
    MOUSE_WHEEL,
};
use crate::input::GameInput;
use crate::pad::{self, Snapshot};

/// When a change happened, and its place among all changes.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub time_ms: u32,
    pub sequence: u32,
}

/// What is down now, which a device starts from when it is acquired.
pub struct Held {
    keys: [bool; 256],
    mouse_buttons: [bool; MOUSE_BUTTONS],
    gamepad: Option<Snapshot>,
    /// Of the latest change.
    stamp: Stamp,
}

impl Default for Held {
    fn default() -> Self {
        Self {
            keys: [false; 256],
            mouse_buttons: [false; MOUSE_BUTTONS],
            gamepad: None,
            stamp: Stamp::default(),
        }
    }
}

impl Held {
    pub fn update(&mut self, input: &GameInput, stamp: Stamp) {
        self.stamp = stamp;
        match *input {
            GameInput::Key { key, down } => self.keys[usize::from(key.0)] = down,
            GameInput::MouseButton { button, down } if usize::from(button) < MOUSE_BUTTONS => {
                self.mouse_buttons[usize::from(button)] = down;
            }
            GameInput::Gamepad(gamepad) => self.gamepad = gamepad,
            _ => {}
        }
    }

    pub fn is_attached(&self, device: DeviceKind) -> bool {
        device != DeviceKind::Gamepad || self.gamepad.is_some()
    }

    fn is_down(&self, device: DeviceKind, index: usize) -> bool {
        match device {
            DeviceKind::Keyboard => self.keys[index],
            DeviceKind::Mouse => {
                index >= MOUSE_FIRST_BUTTON && self.mouse_buttons[index - MOUSE_FIRST_BUTTON]
            }
            DeviceKind::Gamepad => self.gamepad.is_some_and(|gamepad| is_down(&gamepad, index)),
        }
    }
}

/// X, Y, Z, Rx, Ry and Rz. Each trigger has an axis of its own and rests at its centre, so that a game which
/// takes Z or Rz for a stick sees no deflection.
fn positions(gamepad: &Snapshot) -> [f32; GAMEPAD_HAT] {
    let ([left_x, left_y], [right_x, right_y]) = (gamepad.left_stick, gamepad.right_stick);
    [left_x, -left_y, gamepad.right_trigger, right_x, -right_y, gamepad.left_trigger]
}

fn is_down(gamepad: &Snapshot, index: usize) -> bool {
    index >= GAMEPAD_FIRST_BUTTON && gamepad.buttons.0 >> (index - GAMEPAD_FIRST_BUTTON) & 1 == 1
}

/// The hat's angle, from the four D-pad buttons.
pub(super) fn hat(controls: &[ControlState], is_down: impl Fn(Button) -> bool) -> u32 {
    let up = GAMEPAD_FIRST_BUTTON + pad::Button::DpadUp as usize;
    hat_angle(std::array::from_fn(|direction| is_down(controls[up + direction].button)))
}

impl Device {
    /// Returns whether anything changed that the game can see.
    pub fn feed(&mut self, input: &GameInput, stamp: Stamp) -> bool {
        if !self.is_acquired() {
            return false;
        }
        match (self.kind, *input) {
            (DeviceKind::Keyboard, GameInput::Key { key, down }) => self.press(key.0.into(), down, stamp),
            (DeviceKind::Mouse, GameInput::MouseButton { button, down }) => {
                usize::from(button) < MOUSE_BUTTONS
                    && self.press(MOUSE_FIRST_BUTTON + usize::from(button), down, stamp)
            }
            (DeviceKind::Mouse, GameInput::MouseMove { dx, dy }) => {
                self.move_mouse(0, dx, stamp) | self.move_mouse(1, dy, stamp)
            }
            (DeviceKind::Mouse, GameInput::Wheel(notches)) => {
                self.move_mouse(MOUSE_WHEEL, notches.saturating_mul(COUNTS_PER_NOTCH), stamp)
            }
            (DeviceKind::Gamepad, GameInput::Gamepad(Some(gamepad))) => self.move_gamepad(&gamepad, stamp),
            (DeviceKind::Gamepad, GameInput::Gamepad(None)) => self.lose(),
            _ => false,
        }
    }

    /// Takes on what is held now, without a record of it. A key or mouse button that the pad released while the
    /// device was unacquired does get a record, or it would stay down in a game that reads only the buffer.
    pub(super) fn start_from(&mut self, held: &Held) {
        let mut released = Vec::new();
        self.stirring.clear();
        for (index, control) in self.controls.iter_mut().enumerate() {
            let was_down = control.button.down;
            control.button = Button::new(held.is_down(self.kind, index));
            if was_down && !control.button.down && self.kind != DeviceKind::Gamepad {
                released.push(index);
            }
            self.stirring.extend(control.button.down.then_some(index));
            (control.travel, control.last_read) = (0, 0);
        }
        if let (DeviceKind::Gamepad, Some(gamepad)) = (self.kind, &held.gamepad) {
            for (control, position) in self.controls.iter_mut().zip(positions(gamepad)) {
                (control.position, control.last_read) = (position, control.scale.apply(position));
            }
        }
        if let Some(merge) = &mut self.merge {
            merge.restart(&self.controls, self.queue.size);
        }
        for index in released {
            self.record(index, 0, held.stamp);
        }
    }

    fn press(&mut self, index: usize, down: bool, stamp: Stamp) -> bool {
        if down && !self.stirring.contains(&index) {
            self.stirring.push(index);
        }
        self.controls[index].button.set(down) && self.record(index, if down { PRESSED } else { 0 }, stamp)
    }

    fn move_mouse(&mut self, index: usize, counts: i32, stamp: Stamp) -> bool {
        if counts == 0 {
            return false;
        }
        let travel = self.controls[index].travel.wrapping_add(counts);
        self.controls[index].travel = travel;

        // The look moves every millisecond, which would push clicks out of a small buffer within one frame.
        let queue = self.merge.as_mut().map_or(&mut self.queue, |merge| &mut merge.pending);
        let axes = &self.controls[..MOUSE_FIRST_BUTTON];
        if queue.is_half_full()
            && let Some(last) = (queue.records.iter_mut().rev())
                .take_while(|record| axes.iter().any(|axis| axis.offset == Some(record.offset)))
                .find(|record| axes[index].offset == Some(record.offset))
        {
            last.data = last.data.wrapping_add_signed(counts);
            return true;
        }
        self.record(index, if self.relative { counts } else { travel } as u32, stamp)
    }

    fn move_gamepad(&mut self, gamepad: &Snapshot, stamp: Stamp) -> bool {
        let mut changed = false;
        for (index, position) in positions(gamepad).into_iter().enumerate() {
            let axis = &mut self.controls[index];
            let (before, after) = (axis.scale.apply(axis.position), axis.scale.apply(position));
            axis.position = position;
            let data = if self.relative { after.wrapping_sub(before) } else { after };
            changed |= after != before && self.record(index, data as u32, stamp);
        }
        let hat_before = hat(&self.controls, |button| button.down);
        for index in GAMEPAD_FIRST_BUTTON..self.controls.len() {
            changed |= self.press(index, is_down(gamepad, index), stamp);
        }
        let hat_after = hat(&self.controls, |button| button.down);
        changed | (hat_after != hat_before && self.record(GAMEPAD_HAT, hat_after, stamp))
    }

    /// Returns whether the control is in the data format.
    fn record(&mut self, index: usize, data: u32, Stamp { time_ms, sequence }: Stamp) -> bool {
        let ControlState { offset: Some(offset), app_data, .. } = self.controls[index] else { return false };
        let queue = self.merge.as_mut().map_or(&mut self.queue, |merge| &mut merge.pending);
        queue.push(Record { offset, data, time_ms, sequence, app_data: app_data.unwrap_or(u64::MAX) });
        true
    }
}
