//! State reads, buffered data, events and frames.

use std::time::Duration;

use padfeel_core::dinput::DeviceMethod::*;
use padfeel_core::dinput::{Code, Guid, KeyMessage};
use padfeel_core::input::{GameInput, Key};
use padfeel_core::pad::{Button, Snapshot};

use crate::game::*;

const PEEK: u64 = 1;

#[test]
fn a_tap_between_two_slow_reads_is_not_lost() {
    let mut game = Game::new(WIDTHS[0]);
    let (keyboard, gamepad) = (game.keyboard(0), game.gamepad(0));
    for _ in 0..5 {
        game.key(SPACE, true);
        game.key(SPACE, false);
        game.hold(&[Button::A, Button::DpadUp]);
        game.hold(&[]);
    }
    let mut read = || {
        let pad = game.state(gamepad, 224).unwrap();
        [game.state(keyboard, 256).unwrap()[0x39], pad[192], pad[128]]
    };
    assert_eq!([read(), read(), read()], [[0x80, 0x80, 0], [0, 0, 0xFF], [0, 0, 0xFF]]);
}

#[test]
fn a_quick_second_press_is_seen_as_one() {
    let mut game = Game::new(WIDTHS[0]);
    game.key(W, true);
    let keyboard = game.keyboard(0);
    game.key(W, false);
    game.key(W, true);
    assert_eq!([(); 3].map(|()| game.state(keyboard, 256).unwrap()[0x11]), [0, 0x80, 0x80]);
}

#[test]
fn overflow_drops_the_oldest_and_is_reported_once_even_to_a_peek() {
    for mut game in WIDTHS.map(Game::new) {
        let keyboard = game.keyboard(4);
        (1..=5).for_each(|code| game.key(Key(code), true));
        assert_eq!(game.data(keyboard, 1, PEEK), (Code::BUFFER_OVERFLOW, vec![(3, 0x80)]));
        assert_eq!(game.data(keyboard, 9, 0), (Code::OK, vec![(3, 0x80), (4, 0x80), (5, 0x80)]));
        assert_eq!(game.data(keyboard, 9, 0), (Code::OK, vec![]));
        assert_eq!(game.input.counters().keyboard_events, 3);
    }
}

#[test]
fn a_null_array_counts_or_flushes() {
    let mut game = Game::new(WIDTHS[0]);
    let keyboard = game.keyboard(u32::MAX);
    (0..2000).for_each(|number| game.key(W, number % 2 == 0));
    let counts = [PEEK, 0, 0].map(|flags| {
        let count = game.put_words(&[u32::MAX]);
        assert_eq!(game.call(GetDeviceData, &[keyboard, 20, 0, count, flags]), Code::OK);
        game.words(count, 1)[0]
    });
    assert_eq!(counts, [2000, 2000, 0]);
}

#[test]
fn records_have_the_callers_stride_and_share_a_sequence_when_simultaneous() {
    for mut game in WIDTHS.map(Game::new) {
        let (gamepad, native) = (game.gamepad(8), game.record_bytes());
        game.now = Duration::from_millis(1234);
        game.hold(&[Button::A, Button::B]);
        game.hold(&[Button::A]);
        for stride in [16, native] {
            let (array, count) = (game.put(&[0x77; 80]), game.put_words(&[3]));
            assert_eq!(game.call(GetDeviceData, &[gamepad, stride, array, count, PEEK]), Code::OK);
            let unset = vec![u32::MAX; (stride as usize - 16) / 4];
            let records = [[192, 0x80, 1234, 2], [193, 0x80, 1234, 2], [193, 0, 1234, 3]];
            let expected =
                [records.map(|record| [&record[..], &unset].concat()).concat(), vec![0x7777_7777]].concat();
            assert_eq!(game.words(array, expected.len()), expected);
            assert_eq!(
                game.call(GetDeviceData, &[gamepad, stride - 1, array, count, 0]),
                Code::INVALID_PARAM
            );
        }
    }
}

#[test]
fn only_an_acquired_device_with_a_buffer_has_records() {
    let mut game = Game::new(WIDTHS[0]);
    let (unbuffered, buffered) = (game.keyboard(0), game.keyboard(8));
    game.key(W, true);
    assert_eq!(game.data(unbuffered, 1, 0).0, Code::NOT_BUFFERED);
    assert_eq!(game.call(Acquire, &[buffered]), Code::NO_EFFECT);
    assert_eq!(game.data(buffered, 1, PEEK).1.len(), 1);
    game.call(Unacquire, &[buffered]);
    assert_eq!(game.data(buffered, 1, 0).0, Code::NOT_ACQUIRED);
    game.call(Acquire, &[buffered]);
    assert_eq!(game.data(buffered, 1, 0), (Code::OK, vec![(0x11, 0x80)]));
}

#[test]
fn unacquire_discards_the_records_of_the_gamepad() {
    let mut game = Game::new(WIDTHS[0]);
    let gamepad = game.gamepad(8);
    game.hold(&[Button::A]);
    game.call(Unacquire, &[gamepad]);
    game.call(Acquire, &[gamepad]);
    assert_eq!(game.data(gamepad, 8, 0), (Code::OK, vec![]));
}

#[test]
fn a_new_data_format_discards_the_records_of_the_old_one() {
    let mut game = Game::new(WIDTHS[0]);
    let keyboard = game.keyboard(8);
    game.key(W, true);
    game.call(Unacquire, &[keyboard]);
    assert_eq!(game.set_format(keyboard, RELATIVE, 4, &[(None, 0, BUTTON | ANY)]), Code::OK);
    game.call(Acquire, &[keyboard]);
    assert_eq!(game.data(keyboard, 8, 0), (Code::OK, vec![]));
}

#[test]
fn mouse_motion_is_read_once_by_each_route() {
    let mut game = Game::new(WIDTHS[0]);
    let mouse = game.mouse(16);
    game.feed(GameInput::MouseMove { dx: 3, dy: 0 });
    game.feed(GameInput::MouseMove { dx: 4, dy: 5 });
    game.feed(GameInput::MouseButton { button: 1, down: true });
    assert_eq!(to_words(&game.state(mouse, 20).unwrap()), [7, 5, 0, 0x8000, 0]);
    assert_eq!(to_words(&game.state(mouse, 20).unwrap()), [0, 0, 0, 0x8000, 0]);
    assert_eq!(game.data(mouse, 16, 0), (Code::OK, vec![(0, 3), (0, 4), (4, 5), (13, 0x80)]));
}

#[test]
fn a_long_turn_does_not_push_a_shot_out_of_a_small_buffer() {
    let mut game = Game::new(WIDTHS[0]);
    let mouse = game.mouse(16);
    for millisecond in 0..100 {
        game.feed(GameInput::MouseMove { dx: 2, dy: 1 });
        game.feed(GameInput::MouseButton { button: 0, down: (10..50).contains(&millisecond) });
    }
    let (code, records) = game.data(mouse, 16, 0);
    let data = |offset| records.iter().filter(move |record| record.0 == offset).map(|record| record.1);
    assert_eq!((code, data(0).sum(), data(4).sum(), data(12).collect()), (Code::OK, 200, 100, vec![0x80, 0]));
}

#[test]
fn the_axis_mode_makes_a_mouse_absolute_and_a_stick_relative() {
    let mut game = Game::new(WIDTHS[0]);
    game.hold(&[]);
    let [mouse, gamepad] = [(Guid::SYS_MOUSE, ABSOLUTE), (Guid::GAMEPAD, RELATIVE)].map(|(guid, mode)| {
        let device = game.create(guid);
        game.start(device, (mode, 4, vec![(None, 0, AXIS | ANY)]), 0)
    });
    game.feed(GameInput::Gamepad(Some(Snapshot { left_stick: [1.0, 0.0], ..Snapshot::default() })));
    let mut step = || {
        game.feed(GameInput::MouseMove { dx: 5, dy: 0 });
        [mouse, gamepad].map(|device| to_words(&game.state(device, 4).unwrap())[0])
    };
    assert_eq!([step(), step()], [[5, 32_768], [10, 0]]);
}

#[test]
fn the_event_is_signalled_for_each_change_without_polling() {
    let mut game = Game::new(WIDTHS[0]);
    let gamepad = game.gamepad(0);
    game.call(SetEventNotification, &[gamepad, 44]);
    game.hold(&[Button::A]);
    game.hold(&[Button::A]);
    game.key(W, true);
    assert_eq!(game.signalled, [44]);
    game.feed(GameInput::Gamepad(None));
    assert_eq!(game.signalled, [44, 44]);
}

#[test]
fn a_round_of_reads_is_one_frame_however_the_buffer_is_drained() {
    for records_per_call in [1, 16] {
        let mut game = Game::new(WIDTHS[0]);
        let (keyboard, mouse) = (game.keyboard(32), game.mouse(0));
        for frame in 0..10 {
            game.now += Duration::from_millis(16);
            (0..frame % 3).for_each(|code| game.key(Key(code + 1), frame % 2 == 0));
            while !game.data(keyboard, records_per_call, 0).1.is_empty() {}
            game.state(mouse, 20).unwrap();
        }
        assert_eq!(game.frames, 10);
    }
}

#[test]
fn only_escape_and_enter_become_window_messages() {
    let message =
        |key, down| KeyMessage::of(&GameInput::Key { key, down }).map(|m| (m.message, m.wparam, m.lparam));
    assert_eq!(message(Key::ESCAPE, true), Some((0x100, 0x1B, 0x0001_0001)));
    assert_eq!(message(Key::ENTER, false), Some((0x101, 0x0D, 0xC01C_0001)));
    assert_eq!(message(Key(0xC8), true), None);
}
