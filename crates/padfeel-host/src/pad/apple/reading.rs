//! From a Game Controller profile to a snapshot.

use objc2_game_controller::{
    GCController, GCControllerDirectionPad, GCDualSenseGamepad, GCDualShockGamepad, GCRotationRate,
    GCSystemGestureState,
};
use padfeel_core::pad::{Button, Snapshot};

/// Most pads' sensors are off until asked for.
pub(super) fn start_gyro(controller: &GCController) {
    // SAFETY: the sensors may be switched from any thread.
    unsafe {
        if let Some(motion) = controller.motion().filter(|motion| motion.sensorsRequireManualActivation()) {
            motion.setSensorsActive(true);
        }
    }
}

/// Keeps the system from intercepting or delaying the Home and Options buttons.
pub(super) fn disable_system_gestures(controller: &GCController) {
    // SAFETY: these properties may be accessed from any thread.
    unsafe {
        let Some(pad) = controller.extendedGamepad() else { return };
        for button in [pad.buttonHome(), pad.buttonOptions()].into_iter().flatten() {
            button.setPreferredSystemGestureState(GCSystemGestureState::Disabled);
        }
    }
}

/// Reads a frozen copy of the controller, so that a reading never mixes two of its reports.
pub(super) fn read(controller: &GCController) -> Option<Snapshot> {
    // SAFETY: the copy is ours alone, and the live controller's motion may be read from any thread.
    unsafe {
        let copy = controller.capture();
        let pad = copy.extendedGamepad()?;
        let (touchpad_button, touchpad) = match pad.downcast_ref::<GCDualSenseGamepad>() {
            Some(pad) => Some((Some(pad.touchpadButton()), Some(pad.touchpadPrimary()))),
            None => pad
                .downcast_ref::<GCDualShockGamepad>()
                .map(|pad| (pad.touchpadButton(), pad.touchpadPrimary())),
        }
        .unwrap_or_default();
        let buttons = [
            (Button::A, Some(pad.buttonA())),
            (Button::B, Some(pad.buttonB())),
            (Button::X, Some(pad.buttonX())),
            (Button::Y, Some(pad.buttonY())),
            (Button::LeftShoulder, Some(pad.leftShoulder())),
            (Button::RightShoulder, Some(pad.rightShoulder())),
            (Button::LeftTrigger, Some(pad.leftTrigger())),
            (Button::RightTrigger, Some(pad.rightTrigger())),
            (Button::LeftThumb, pad.leftThumbstickButton()),
            (Button::RightThumb, pad.rightThumbstickButton()),
            (Button::Start, Some(pad.buttonMenu())),
            (Button::Back, pad.buttonOptions()),
            (Button::Home, pad.buttonHome()),
            (Button::DpadUp, Some(pad.dpad().up())),
            (Button::DpadDown, Some(pad.dpad().down())),
            (Button::DpadLeft, Some(pad.dpad().left())),
            (Button::DpadRight, Some(pad.dpad().right())),
            (Button::Touchpad, touchpad_button),
        ];
        let down = buttons.into_iter().filter_map(|(button, input)| input?.isPressed().then_some(button));
        let axes = |input: &GCControllerDirectionPad| [input.xAxis().value(), input.yAxis().value()];
        // An untouched touchpad reads as its exact centre.
        let touch = touchpad.map(|touchpad| axes(&touchpad)).filter(|&place| place != [0.0; 2]);
        let turn = controller.motion().filter(|motion| motion.hasRotationRate());
        Some(Snapshot {
            buttons: down.collect(),
            left_stick: axes(&pad.leftThumbstick()),
            right_stick: axes(&pad.rightThumbstick()),
            left_trigger: pad.leftTrigger().value(),
            right_trigger: pad.rightTrigger().value(),
            gyro_rad_per_s: turn.map(|motion| about_our_axes(motion.rotationRate())),
            touch: touch.map(|[x, y]| [(1.0 + x) / 2.0, (1.0 - y) / 2.0]),
        })
    }
}

/// The framework's axes are right, away from the player, and up.
fn about_our_axes(GCRotationRate { x, y, z }: GCRotationRate) -> [f32; 3] {
    [x, z, -y].map(|rate| rate as f32)
}
