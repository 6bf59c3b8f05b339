//! Pads, keys and settings.

use padfeel_host::port::Button;

use super::*;

const W: u8 = 0x11;
const SPACE: usize = 0x39;

fn read(port: &Port) -> PadfeelInput {
    output(|input| padfeel_read_input(port.0, input)).unwrap()
}

fn update(port: &Port, pad: PadfeelPad) {
    assert_eq!(padfeel_pad_update(port.0, Some(&pad)), PadfeelOk);
}

fn pressing(button: PadfeelButton) -> PadfeelPad {
    PadfeelPad { buttons: button as u32, ..PadfeelPad::default() }
}

#[test]
fn the_header_s_buttons_are_the_engine_s() {
    let header = std::fs::read_to_string("include/padfeel.h").unwrap();
    for &button in Button::ALL {
        let line =
            format!("PADFEEL_BUTTON_{} = (1 << {}),", <&str>::from(button).to_uppercase(), button as u32);
        assert!(header.contains(&line), "{line}");
    }
}

#[test]
fn a_tap_between_two_frames_shows_once() {
    for (profile, is_seen) in [
        (Some(c"fps"), (|input| input.keys[SPACE]) as fn(PadfeelInput) -> bool),
        (None, |input| input.gamepad.buttons == PadfeelButton::A as u32),
    ] {
        let port = Port::stepped(profile);
        update(&port, pressing(PadfeelButton::A));
        update(&port, PadfeelPad::default());
        assert_eq!([is_seen(read(&port)), is_seen(read(&port))], [true, false]);
    }
}

#[test]
fn letting_go_of_the_stick_leaves_the_keyboard_s_key_down() {
    let port = Port::stepped(Some(c"fps"));
    padfeel_send_key(port.0, W, true);
    update(&port, PadfeelPad { left_stick: [0.0, 1.0], ..PadfeelPad::default() });
    read(&port);
    update(&port, PadfeelPad::default());
    assert!(read(&port).keys[usize::from(W)]);
    padfeel_send_key(port.0, W, false);
    assert!(!read(&port).keys[usize::from(W)]);
}

#[test]
fn losing_the_pad_or_the_focus_releases_the_keys() {
    let losses: [fn(PadfeelPort) -> _; 2] =
        [|port| padfeel_pad_disconnect(port), |port| padfeel_set_focus(port, false)];
    for lose in losses {
        let port = Port::stepped(Some(c"fps"));
        update(&port, pressing(PadfeelButton::A));
        assert!(read(&port).keys[SPACE]);
        assert_eq!(lose(port.0), PadfeelOk);
        assert!(!read(&port).keys[SPACE]);
    }
}

#[test]
fn the_view_turns_by_the_port_s_clock_wherever_that_starts_or_jumps_back_to() {
    let port = Port::stepped(Some(c"halo"));
    update(&port, PadfeelPad { right_stick: [1.0, 0.0], ..PadfeelPad::default() });
    padfeel_send_mouse_motion(port.0, 7, 0, -1);
    for start_us in [1_700_000_000_000_000, 5] {
        (0..=100).for_each(|step| _ = padfeel_step(port.0, start_us + step * 10_000));
    }
    let input = read(&port);
    assert!(
        input.mouse_motion[0].abs_diff(2 * 750 + 7) <= 1 && input.wheel == -1,
        "{:?}",
        input.mouse_motion
    );
}

#[test]
fn a_pad_gets_the_kind_of_command_that_it_can_play() {
    for (plays_pulses, kind) in [(false, PadfeelHapticKind::Motors), (true, PadfeelHapticKind::Pulse)] {
        let port = Port::stepped(None);
        unsafe { padfeel_pad_connect(port.0, c"mine".as_ptr(), false, plays_pulses) };
        padfeel_test_pulse(port.0);
        let haptic = output(|haptic| padfeel_next_haptic(port.0, haptic)).unwrap();
        assert_eq!((haptic.kind, haptic.low.max(haptic.intensity)), (kind, 1.0));
        assert_eq!(output(|haptic| padfeel_next_haptic(port.0, haptic)), Err(PadfeelEmpty));
    }
}

#[test]
fn a_setting_reads_back_as_it_was_clamped() {
    for port in [Port::stepped(None), Port::started()] {
        let get = |key: &CStr| {
            let mut buffer = [1; 32];
            assert_eq!(
                unsafe { padfeel_get_setting(port.0, key.as_ptr(), buffer.as_mut_ptr(), 32, None) },
                PadfeelOk
            );
            unsafe { CStr::from_ptr(buffer.as_ptr()) }.to_owned()
        };
        assert_eq!(unsafe { padfeel_set_setting(port.0, c"strength".as_ptr(), c"9".as_ptr()) }, PadfeelOk);
        assert_eq!(
            [get(c"strength"), get(c"gyro_aim"), get(c"lead_ms")],
            [c"4.0", c"off", c""].map(CStr::to_owned)
        );
        assert_eq!(
            unsafe { padfeel_set_setting(port.0, c"strenght".as_ptr(), c"1".as_ptr()) },
            PadfeelBadArgument
        );
        assert!(last_error().contains("did you mean `strength`"), "{}", last_error());
    }
}
