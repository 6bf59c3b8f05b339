use padfeel_core::Event;
use padfeel_core::pad::{Button, PadInfo};
use padfeel_host::pad::PadChange;

use crate::rig::{JUMP_PROFILE, Rig, key, wait_until};

fn jumping_and_shaking() -> Rig {
    let rig = Rig::start(JUMP_PROFILE, &[]);
    rig.session.set_setting("pulse_ms", "200").unwrap();
    rig.hold(1, &[Button::A]);
    assert_eq!(rig.next_input(), key("space", true));
    rig.shake(1);
    rig
}

fn assert_comes_to_rest(rig: &Rig) {
    assert_eq!(rig.next_input(), key("space", false));
    wait_until("the motors stop", || rig.motors.written().last().unwrap().1.is_silent());
}

#[test]
fn stopping_releases_keys_and_motors_before_it_returns() {
    let rig = jumping_and_shaking();
    rig.session.stop_within(std::time::Duration::from_secs(30));
    assert_eq!(rig.remaining_inputs(), [key("space", false)]);
    assert!(rig.motors.written().last().unwrap().1.is_silent());
}

#[test]
fn no_button_sticks_when_the_pad_is_unplugged() {
    let rig = jumping_and_shaking();
    rig.change(PadChange::Disconnected(1));
    assert_comes_to_rest(&rig);
}

#[test]
fn no_button_sticks_when_the_game_loses_focus() {
    let rig = jumping_and_shaking();
    rig.session.send(Event::Focus(false));
    assert_comes_to_rest(&rig);
}

#[test]
fn a_panic_in_any_thread_lets_go_of_everything() {
    let rig = jumping_and_shaking();
    rig.session.spawn("faulty", |_| panic!("injected")).unwrap();
    assert_comes_to_rest(&rig);
    assert!(rig.session.has_failed());
}

#[test]
fn a_panic_inside_the_engines_lock_lets_go_of_everything() {
    let rig = jumping_and_shaking();
    rig.session.add_source(|_, _| panic!("injected"));
    assert_comes_to_rest(&rig);
    assert!(rig.session.has_failed());
}

#[test]
fn a_stalled_driver_does_not_block_the_device_thread_and_leaves_no_backlog() {
    let rig = Rig::start(JUMP_PROFILE, &[]);
    let stall = rig.motors.stall.lock().unwrap();
    rig.shake(1);
    for _ in 0..20 {
        rig.session.send(Event::TestPulse);
        rig.hold(1, &[Button::A]);
        rig.hold(1, &[]);
        assert_eq!([rig.next_input(), rig.next_input()], [key("space", true), key("space", false)]);
    }
    wait_until("the pulses are over", || {
        rig.session.with_engine(|engine, _| engine.player().next_poll().is_none())
    });
    assert_eq!(rig.motors.written().len(), 1);
    drop(stall);
    wait_until("the motors stop", || rig.motors.written().last().unwrap().1.is_silent());
    assert_eq!(rig.motors.written().len(), 2);
}

#[test]
fn rumble_comes_back_on_a_pad_that_is_plugged_in_again() {
    let rig = jumping_and_shaking();
    rig.change(PadChange::Disconnected(1));
    rig.plug(2, PadInfo::virtual_pad("second"));
    wait_until("the second pad is read", || rig.session.report()["controller"]["name"] == "second");
    rig.shake(2);
    assert_eq!(rig.session.report()["disconnects"], 1);
}

#[test]
fn with_steams_copy_beside_the_real_pad_one_press_is_one_key() {
    let rig = Rig::start(JUMP_PROFILE, &[]);
    rig.plug(2, PadInfo { vendor: 0x28DE, product: 0x11FF, ..PadInfo::virtual_pad("Steam") });
    for buttons in [&[Button::A][..], &[]] {
        rig.hold(1, buttons);
        rig.hold(2, buttons);
    }
    assert_eq!([rig.next_input(), rig.next_input()], [key("space", true), key("space", false)]);
    let report = rig.session.report();
    assert_eq!(
        [&report["controller"]["name"], &report["controllers_ignored"][0]["name"]],
        ["first", "Steam"]
    );
    rig.session.stop();
    assert_eq!(rig.remaining_inputs(), []);
}

#[test]
fn the_pad_that_was_picked_up_last_is_read_and_shaken() {
    let rig = Rig::start(JUMP_PROFILE, &[]);
    rig.plug(2, PadInfo::virtual_pad("second"));
    rig.hold(2, &[Button::A]);
    assert_eq!(rig.next_input(), key("space", true));
    rig.shake(2);
}
