use padfeel_host::port::{Port, PortOptions};

use crate::rig::Rig;

/// Other programs read these by name.
const COUNTERS: &str = "pulses_detected pulses_taken pulses_played haptics_state haptic_onsets haptic_failures \
    haptic_resets haptic_stops held_rate held_grace held_suspended held_disconnected connects disconnects \
    disconnects_after_pulses suspensions suspension_left_s last_connect_s last_disconnect_s last_played_s \
    guard_enabled battery_percent voice_traces gamepad_reads keyboard_events dinput_acquire_lost \
    controller_captures controller_reuses controller_reuse_us controller_connected controller_sequence \
    button_mask axes pointer_frames pointer_x pointer_y";

#[test]
fn a_session_and_a_stepped_port_both_report_every_counter() {
    for report in
        [Rig::start("", &[]).session.report(), Port::stepped(PortOptions::default()).unwrap().report()]
    {
        let missing: Vec<_> = COUNTERS.split(' ').filter(|name| report.get(name).is_none()).collect();
        assert_eq!(missing, [""; 0]);
    }
}
