//! The haptics thread's handling of failed and missing writes.

use std::sync::atomic::Ordering::SeqCst;

use padfeel_haptics::Pulse;

use crate::rig::{Rig, wait_until};

const LONG_PULSE: Pulse = Pulse { body_s: 1.0, ..Pulse::TEST };

fn read_counter(rig: &Rig, name: &str) -> u64 {
    rig.session.report()[name].as_u64().unwrap()
}

#[test]
fn a_failed_fade_step_leaves_the_pulse_counted_as_played() {
    let rig = Rig::start("", &[]);
    rig.shake(1);
    rig.motors.is_failing.store(true, SeqCst);
    wait_until("two fade steps have failed", || read_counter(&rig, "haptic_failures") >= 2);
    assert_eq!(["pulses_played", "pulses_failed"].map(|name| read_counter(&rig, name)), [1, 0]);
    assert!(rig.session.report()["last_played_s"].is_number());
}

#[test]
fn a_pulse_with_no_accepted_write_counts_as_failed() {
    let rig = Rig::start("", &[]);
    rig.motors.is_failing.store(true, SeqCst);
    rig.play_pulse(LONG_PULSE);
    wait_until("the pulse has failed", || read_counter(&rig, "pulses_failed") == 1);
    assert_eq!(read_counter(&rig, "pulses_played"), 0);
}

#[test]
fn the_motors_stop_while_the_engine_is_stalled() {
    let rig = Rig::start("", &[]);
    rig.shake(1);
    rig.session.with_engine(|_, _| {
        wait_until("the motors stop", || rig.motors.written().last().unwrap().1.is_silent());
    });
}
