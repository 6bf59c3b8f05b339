//! Building a pad's state from SDL's events, which keep a tap that its getters would miss.

use padfeel_core::pad::{Button, Snapshot};
use sdl3_sys::everything::*;

/// By SDL's number. Paddles and the like have no place in a snapshot.
const BUTTONS: [(SDL_GamepadButton, Button); 16] = [
    (SDL_GAMEPAD_BUTTON_SOUTH, Button::A),
    (SDL_GAMEPAD_BUTTON_EAST, Button::B),
    (SDL_GAMEPAD_BUTTON_WEST, Button::X),
    (SDL_GAMEPAD_BUTTON_NORTH, Button::Y),
    (SDL_GAMEPAD_BUTTON_BACK, Button::Back),
    (SDL_GAMEPAD_BUTTON_GUIDE, Button::Home),
    (SDL_GAMEPAD_BUTTON_START, Button::Start),
    (SDL_GAMEPAD_BUTTON_LEFT_STICK, Button::LeftThumb),
    (SDL_GAMEPAD_BUTTON_RIGHT_STICK, Button::RightThumb),
    (SDL_GAMEPAD_BUTTON_LEFT_SHOULDER, Button::LeftShoulder),
    (SDL_GAMEPAD_BUTTON_RIGHT_SHOULDER, Button::RightShoulder),
    (SDL_GAMEPAD_BUTTON_DPAD_UP, Button::DpadUp),
    (SDL_GAMEPAD_BUTTON_DPAD_DOWN, Button::DpadDown),
    (SDL_GAMEPAD_BUTTON_DPAD_LEFT, Button::DpadLeft),
    (SDL_GAMEPAD_BUTTON_DPAD_RIGHT, Button::DpadRight),
    (SDL_GAMEPAD_BUTTON_TOUCHPAD, Button::Touchpad),
];

/// An axis that has come this far unseen, and turns back, was a pull or a flick.
const UNSEEN_TRAVEL: f32 = 0.2;

#[derive(Default)]
pub struct Reading {
    newest: Snapshot,
    handed_on: Snapshot,
}

impl Reading {
    pub fn snapshot(&self) -> Snapshot {
        self.newest
    }

    #[cfg(target_os = "linux")]
    pub fn is_at_rest(&self) -> bool {
        self.newest.buttons.0 == 0 && self.newest.axes().iter().all(|axis| axis.abs() < 0.3)
    }

    /// Applies `event`. Where that undoes a change which was not handed on, returns the state before it.
    pub fn take(&mut self, event: &SDL_Event) -> Option<Snapshot> {
        let (seen, before) = (self.handed_on, self.newest);
        self.apply(event);
        let after = self.newest;
        let button_undone = (seen.buttons.0 ^ before.buttons.0) & (before.buttons.0 ^ after.buttons.0) != 0;
        let axis_undone = (0..6).any(|axis| {
            let travel = before.axes()[axis] - seen.axes()[axis];
            travel.abs() > UNSEEN_TRAVEL && travel * (after.axes()[axis] - before.axes()[axis]) < 0.0
        });
        (button_undone || axis_undone).then(|| {
            self.handed_on = before;
            before
        })
    }

    /// The state, if it has changed since it was last handed on.
    pub fn take_news(&mut self) -> Option<Snapshot> {
        (std::mem::replace(&mut self.handed_on, self.newest) != self.newest).then_some(self.newest)
    }

    fn apply(&mut self, event: &SDL_Event) {
        let pad = &mut self.newest;
        // SAFETY: each arm reads the member that SDL fills for its type of event.
        unsafe {
            match SDL_EventType(event.r#type) {
                SDL_EVENT_GAMEPAD_BUTTON_DOWN | SDL_EVENT_GAMEPAD_BUTTON_UP => {
                    if let Some(&(_, button)) =
                        BUTTONS.iter().find(|row| row.0.0 == i32::from(event.gbutton.button))
                    {
                        pad.buttons.set(button, event.gbutton.down);
                    }
                }
                SDL_EVENT_GAMEPAD_AXIS_MOTION => {
                    let value = (f32::from(event.gaxis.value) / f32::from(i16::MAX)).max(-1.0);
                    match SDL_GamepadAxis(event.gaxis.axis.into()) {
                        SDL_GAMEPAD_AXIS_LEFTX => pad.left_stick[0] = value,
                        SDL_GAMEPAD_AXIS_LEFTY => pad.left_stick[1] = -value,
                        SDL_GAMEPAD_AXIS_RIGHTX => pad.right_stick[0] = value,
                        SDL_GAMEPAD_AXIS_RIGHTY => pad.right_stick[1] = -value,
                        SDL_GAMEPAD_AXIS_LEFT_TRIGGER => pad.left_trigger = value,
                        SDL_GAMEPAD_AXIS_RIGHT_TRIGGER => pad.right_trigger = value,
                        _ => {}
                    }
                }
                SDL_EVENT_GAMEPAD_SENSOR_UPDATE if event.gsensor.sensor == SDL_SENSOR_GYRO.0 => {
                    pad.gyro_rad_per_s = Some(event.gsensor.data);
                }
                kind @ (SDL_EVENT_GAMEPAD_TOUCHPAD_DOWN
                | SDL_EVENT_GAMEPAD_TOUCHPAD_MOTION
                | SDL_EVENT_GAMEPAD_TOUCHPAD_UP)
                    if event.gtouchpad.finger == 0 =>
                {
                    pad.touch = (kind != SDL_EVENT_GAMEPAD_TOUCHPAD_UP)
                        .then_some([event.gtouchpad.x, event.gtouchpad.y]);
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn south(down: bool) -> SDL_Event {
        let kind = if down { SDL_EVENT_GAMEPAD_BUTTON_DOWN } else { SDL_EVENT_GAMEPAD_BUTTON_UP };
        SDL_Event { gbutton: SDL_GamepadButtonEvent { r#type: kind, down, ..Default::default() } }
    }

    fn axis(axis: SDL_GamepadAxis, value: i16) -> SDL_Event {
        let (kind, axis) = (SDL_EVENT_GAMEPAD_AXIS_MOTION, axis.0 as u8);
        SDL_Event { gaxis: SDL_GamepadAxisEvent { r#type: kind, axis, value, ..Default::default() } }
    }

    fn one_poll(events: &[SDL_Event]) -> Vec<Snapshot> {
        let mut reading = Reading::default();
        let peaks: Vec<_> = events.iter().filter_map(|event| reading.take(event)).collect();
        peaks.into_iter().chain(reading.take_news()).collect()
    }

    #[test]
    fn two_taps_between_polls_are_both_seen() {
        let seen = one_poll(&[south(true), south(false), south(true), south(false)]);
        let seen: Vec<_> = seen.iter().map(|pad| pad.buttons.contains(Button::A)).collect();
        assert_eq!(seen, [true, false, true, false]);
    }

    #[test]
    fn a_trigger_pull_between_polls_is_seen() {
        let pull = [9000, i16::MAX, 9000, 0].map(|value| axis(SDL_GAMEPAD_AXIS_RIGHT_TRIGGER, value));
        let seen: Vec<_> = one_poll(&pull).iter().map(|pad| pad.right_trigger).collect();
        assert_eq!(seen, [1.0, 0.0]);
    }

    #[test]
    fn a_stick_pushed_forward_reads_up() {
        assert_eq!(one_poll(&[axis(SDL_GAMEPAD_AXIS_LEFTY, i16::MIN)])[0].left_stick, [0.0, 1.0]);
    }
}
