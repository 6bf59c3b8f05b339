//! The pad's input added to that of a real keyboard and mouse.

use std::time::Duration;

use padfeel_core::dinput::{Behind, Charset, Code, DeviceKind, DeviceMethod, Record};
use padfeel_core::input::{GameInput, Key};
use proptest::prelude::*;

use crate::game::*;

fn in_front_of(kind: DeviceKind, buffer_size: u32) -> (Game, u64) {
    let mut game = Game::new(WIDTHS[0]);
    let behind = Behind { interface: 0x5000, charset: Charset::Ansi };
    let device = game.input.stand_in_front(&mut game.memory, Some(kind), behind).unwrap();
    assert_eq!(game.input.behind(device), Some(behind));
    game.start(
        device,
        if kind == DeviceKind::Mouse { mouse_format() } else { keyboard_format() },
        buffer_size,
    );
    (game, device)
}

/// Reads the buffer while the system has these records: time, offset and data.
fn read(
    game: &mut Game,
    device: u64,
    system: &[(u32, u32, u32)],
    code: Code,
) -> (Code, Vec<(u32, u32)>, Vec<bool>) {
    let (array, count) = (game.put(&[0; 20 * 16]), game.put_words(&[16]));
    let drain = |records: &mut Vec<Record>| {
        records.extend(system.iter().map(|&(time_ms, offset, data)| Record {
            offset,
            data,
            time_ms,
            ..Record::default()
        }));
        code
    };
    let (code, fire) = game.input.clone().merge_data(game, &[device, 20, array, count, 0], drain).unwrap();
    (code, game.records(array, count), fire)
}

#[test]
fn reacquiring_loses_no_release_of_the_keyboard_or_of_the_pad() {
    let (mut game, keyboard) = in_front_of(DeviceKind::Keyboard, 32);
    let (array, count) = (game.put(&[0; 20]), game.put_words(&[1]));
    let drain = |records: &mut Vec<Record>| {
        records.extend([0x80, 0].map(|data| Record { offset: 0x11, data, ..Record::default() }));
        Code::OK
    };
    game.input.clone().merge_data(&mut game, &[keyboard, 20, array, count, 0], drain).unwrap();
    assert_eq!(game.records(array, count), [(0x11, 0x80)]);

    game.key(SPACE, true);
    game.call(DeviceMethod::Unacquire, &[keyboard]);
    game.key(SPACE, false);
    game.call(DeviceMethod::Acquire, &[keyboard]);
    assert_eq!(read(&mut game, keyboard, &[], Code::OK).1, [(0x11, 0), (0x39, 0x80), (0x39, 0)]);
}

#[test]
fn a_key_held_on_the_keyboard_survives_the_pad_letting_go_of_it() {
    let (mut game, keyboard) = in_front_of(DeviceKind::Keyboard, 32);
    assert_eq!(read(&mut game, keyboard, &[(0, 0x11, 0x80)], Code::OK).1, [(0x11, 0x80)]);
    game.key(W, true);
    game.key(W, false);
    assert_eq!(read(&mut game, keyboard, &[], Code::OK).1, []);
    for _ in 0..3 {
        let state = game.put(&std::array::from_fn::<u8, 256, _>(|key| if key == 0x11 { 0x80 } else { 0 }));
        game.input.clone().merge_state(&mut game, &[keyboard, 256, state]);
        assert_eq!(game.bytes(state + 0x11, 1), [0x80]);
    }
    assert_eq!(read(&mut game, keyboard, &[(9, 0x11, 0)], Code::OK).1, [(0x11, 0)]);
}

#[test]
fn records_of_both_sources_come_in_the_order_that_they_happened() {
    let (mut game, keyboard) = in_front_of(DeviceKind::Keyboard, 32);
    for (time_ms, down) in [(10, true), (30, false)] {
        game.now = Duration::from_millis(time_ms);
        game.key(SPACE, down);
    }
    let (_, records, _) =
        read(&mut game, keyboard, &[(5, 2, 0x80), (20, 0x39, 0x80), (25, 2, 0), (40, 0x39, 0)], Code::OK);
    assert_eq!(records, [(2, 0x80), (0x39, 0x80), (2, 0), (0x39, 0)]);
}

#[test]
fn a_release_lost_to_overflow_does_not_deafen_the_game_to_the_pad() {
    let (mut game, keyboard) = in_front_of(DeviceKind::Keyboard, 32);
    read(&mut game, keyboard, &[(0, 0x11, 0x80)], Code::OK);
    assert_eq!(read(&mut game, keyboard, &[], Code::BUFFER_OVERFLOW).0, Code::BUFFER_OVERFLOW);
    game.key(W, true);
    assert_eq!(read(&mut game, keyboard, &[], Code::OK).1, [(0x11, 0x80)]);
}

#[test]
fn motion_adds_up_and_only_the_real_button_counts_as_mouse_fire() {
    let (mut game, mouse) = in_front_of(DeviceKind::Mouse, 32);
    game.feed(GameInput::MouseMove { dx: -10, dy: 2 });
    game.feed(GameInput::MouseButton { button: 0, down: true });
    let state = game.put_words(&[3, 0, 120, 0x8000, 0]);
    assert_eq!(game.input.clone().merge_state(&mut game, &[mouse, 20, state]), Some(false));
    assert_eq!(game.words(state, 5), [-7_i32 as u32, 2, 120, 0x8080, 0]);
    assert_eq!(read(&mut game, mouse, &[(1, 12, 0x80), (2, 12, 0)], Code::OK).2, [true, false]);
}

proptest! {
    /// Each step is a source (the pad or not), one of two keys, and whether the game then reads.
    #[test]
    fn a_key_is_down_exactly_while_either_source_holds_it(steps: Vec<(bool, bool, bool)>) {
        let (mut game, keyboard) = in_front_of(DeviceKind::Keyboard, 256);
        let (mut held, mut seen, mut system) = ([[false; 2]; 2], [false; 2], Vec::new());
        for (time_ms, (by_pad, key, reads)) in (0..).zip(steps) {
            let key = usize::from(key);
            let down = &mut held[key][usize::from(by_pad)];
            *down = !*down;
            game.now = Duration::from_millis(time_ms);
            match by_pad {
                true => game.key(Key(key as u8 + 1), *down),
                false => system.push((time_ms as u32, key as u32 + 1, u32::from(*down) << 7)),
            }
            if reads || time_ms % 8 == 0 {
                for (offset, data) in read(&mut game, keyboard, &std::mem::take(&mut system), Code::OK).1 {
                    let before = std::mem::replace(&mut seen[offset as usize - 1], data != 0);
                    prop_assert_ne!(before, data != 0, "presses and releases alternate");
                }
                prop_assert_eq!(seen, held.map(|[by_keyboard, by_pad]| by_keyboard || by_pad));
            }
        }
    }
}
