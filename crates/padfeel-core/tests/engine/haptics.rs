use padfeel_core::{Event, Output};
use padfeel_haptics::{HapticCommand, MotorLevels, Pulse, PulseKind};

use crate::rig::Rig;

const SHOT: Pulse = Pulse { kind: PulseKind::Shot, intensity: 0.8, sharpness: 0.7, pan: 0.0, body_s: 0.05 };
const BLAST: Pulse = Pulse { kind: PulseKind::Blast, intensity: 1.0, sharpness: 0.1, pan: 0.0, body_s: 0.8 };

fn hear(rig: &mut Rig, pulse: Pulse, then_wait_s: f64) -> Vec<MotorLevels> {
    rig.engine.exchange().post_pulse(rig.now, pulse);
    rig.wait(then_wait_s);
    take_writes(rig)
}

fn take_writes(rig: &mut Rig) -> Vec<MotorLevels> {
    rig.take(|output| match output {
        Output::Haptic(HapticCommand::Motors(levels)) => Some(levels),
        _ => None,
    })
}

#[test]
fn shots_are_felt_and_kick_the_trigger_in_every_input_mode() {
    for (profile, pad_to_keys) in [("fps", "on"), ("fps", "off"), ("", "on")] {
        let mut rig = Rig::new(profile, &[("pad_to_keys", pad_to_keys)]);
        assert!(hear(&mut rig, SHOT, 0.5).iter().all(|levels| levels.triggers == [0.0; 2]));
        rig.change_pad(|pad| pad.right_trigger = 0.3);
        assert!(rig.engine.report().firing);
        let writes = hear(&mut rig, SHOT, 0.5);
        assert!(writes[0].high > 0.0 && writes[0].triggers[1] > 0.0, "{profile} {pad_to_keys}: {writes:?}");
        assert_eq!(writes.last(), Some(&MotorLevels::OFF));
        assert_eq!(rig.engine.report().link.pulses_played, 2);
    }
}

#[test]
fn the_mouse_opens_the_fire_window_but_not_in_a_menu() {
    let mut rig = Rig::new("fps", &[]);
    rig.send(Event::MouseFire(true));
    assert!(rig.engine.report().firing);
    rig.play("+start");
    assert!(!rig.engine.report().firing);
}

#[test]
fn the_motors_stop_at_once_on_focus_loss_and_exit() {
    for ending in [Event::Focus(false), Event::Shutdown] {
        let mut rig = Rig::new("fps", &[]);
        assert_ne!(hear(&mut rig, BLAST, 0.01).last(), Some(&MotorLevels::OFF));
        rig.send(ending);
        assert_eq!(take_writes(&mut rig), [MotorLevels::OFF]);
        assert_eq!(hear(&mut rig, BLAST, 0.5), []);
    }
}

#[test]
fn with_haptics_off_only_the_test_pulse_plays() {
    let mut rig = Rig::new("fps", &[("haptics", "off")]);
    assert_eq!(hear(&mut rig, BLAST, 0.5), []);
    rig.send(Event::TestPulse);
    rig.wait(0.02);
    assert!(take_writes(&mut rig).last().is_some_and(|levels| levels.low > 0.0));
}

#[test]
fn a_game_that_outlives_its_only_visible_window_is_felt_but_gets_no_keys() {
    let mut rig = Rig::new("fps", &[]);
    rig.send(Event::Focus(false));
    rig.send(Event::WindowGone);
    assert_ne!(hear(&mut rig, SHOT, 0.5), []);
    assert_eq!(rig.play("+a"), "");
}
