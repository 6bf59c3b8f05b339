//! Data formats, and the properties that shape an axis.

use padfeel_core::dinput::{Code, DeviceMethod, Guid};
use padfeel_core::input::GameInput;
use padfeel_core::pad::{Button, Snapshot};
use proptest::prelude::*;

use crate::game::*;

fn axes(game: &mut Game, device: u64, snapshot: Snapshot) -> Vec<i32> {
    game.feed(GameInput::Gamepad(Some(snapshot)));
    to_words(&game.state(device, 224).unwrap()[..24]).into_iter().map(u32::cast_signed).collect()
}

#[test]
fn a_pad_at_rest_shows_no_deflection_and_no_hat() {
    for mut game in WIDTHS.map(Game::new) {
        let device = game.gamepad(0);
        let expected = [&[32_767; 6][..], &[0; 26], &[u32::MAX; 16], &[0; 8]].concat();
        assert_eq!(to_words(&game.state(device, 224).unwrap()), expected);
        assert_eq!(game.state(device, 80), Err(Code::INVALID_PARAM));
    }
}

#[test]
fn both_triggers_read_full_together_and_half_a_stick_reads_half() {
    for mut game in WIDTHS.map(Game::new) {
        let device = game.gamepad(0);
        assert_eq!(game.set_property(device, RANGE, WHOLE_DEVICE, &[-4096_i32 as u32, 4096]), Code::OK);
        let sticks = Snapshot { left_stick: [0.5, 1.0], right_stick: [-1.0, -0.5], ..Snapshot::default() };
        let snapshot = Snapshot { left_trigger: 1.0, right_trigger: 1.0, ..sticks };
        assert_eq!(axes(&mut game, device, snapshot), [2048, -4096, 4096, -4096, 2048, 4096]);
    }
}

#[test]
fn each_axis_has_its_own_range_dead_zone_and_saturation() {
    let mut game = Game::new(WIDTHS[0]);
    let device = game.gamepad(0);
    let (x_by_id, y_by_offset, rx_by_usage) = (by_id(AXIS, 0), [4, 1], [0x1_0033, 3]);
    game.set_property(device, RANGE, WHOLE_DEVICE, &[-1000_i32 as u32, 1000]);
    assert_eq!(game.set_property(device, DEAD_ZONE, x_by_id, &[2000]), Code::OK);
    assert_eq!(game.set_property(device, SATURATION, y_by_offset, &[5000]), Code::OK);
    assert_eq!(game.set_property(device, RANGE, rx_by_usage, &[0, 100]), Code::OK);
    let push = |by: f32| Snapshot { left_stick: [by, -by], right_stick: [by, -by], ..Snapshot::default() };
    assert_eq!(axes(&mut game, device, push(0.1)), [0, 200, 0, 55, 100, 0]);
    assert_eq!(axes(&mut game, device, push(0.6)), [500, 1000, 0, 80, 600, 0]);

    assert_eq!(game.property(device, RANGE, rx_by_usage, 2), Ok(vec![0, 100]));
    assert_eq!(game.property(device, RANGE, WHOLE_DEVICE, 2), Err(Code::UNSUPPORTED));
    assert_eq!(game.property(device, RANGE, by_id(AXIS, 6), 2), Err(Code::NOT_FOUND));
    assert_eq!(game.property(device, RANGE, x_by_id, 1), Err(Code::INVALID_PARAM));
    assert_eq!(game.set_property(device, RANGE, x_by_id, &[1, 0]), Code::INVALID_PARAM);
    assert_eq!(game.set_property(device, DEAD_ZONE, x_by_id, &[10_001]), Code::INVALID_PARAM);
    assert_eq!(game.set_property(device, BUFFER_SIZE, WHOLE_DEVICE, &[8]), Code::ACQUIRED);
    assert_eq!(game.set_property(device, 99, WHOLE_DEVICE, &[8]), Code::UNSUPPORTED);
}

#[test]
fn the_wheel_has_a_granularity_of_one_notch() {
    let mut game = Game::new(WIDTHS[0]);
    let mouse = game.mouse(0);
    assert_eq!(game.property(mouse, 3, [8, 1], 1), Ok(vec![120]));
    game.feed(GameInput::Wheel(-2));
    assert_eq!(to_words(&game.state(mouse, 20).unwrap())[2], -240_i32 as u32);
}

#[test]
fn the_hat_turns_clockwise_and_opposites_cancel() {
    use Button::{DpadDown, DpadLeft, DpadRight, DpadUp};
    let mut game = Game::new(WIDTHS[0]);
    let device = game.gamepad(0);
    for (held, angle) in [
        (&[DpadUp][..], 0),
        (&[DpadUp, DpadRight], 4500),
        (&[DpadDown, DpadRight], 13_500),
        (&[DpadDown, DpadLeft], 22_500),
        (&[DpadUp, DpadDown, DpadLeft], 27_000),
        (&[DpadLeft, DpadRight], u32::MAX),
    ] {
        game.hold(held);
        assert_eq!(to_words(&game.state(device, 224).unwrap())[32], angle);
    }
}

#[test]
fn formats_that_windows_refuses_are_refused() {
    for mut game in WIDTHS.map(Game::new) {
        let device = game.create(Guid::GAMEPAD);
        let x = (Some(Guid::X_AXIS), 0, AXIS | ANY);
        for (bytes, entries, accepted) in [
            (0, &[][..], true),
            (10, &[x], false),
            (8, &[(None, 2, AXIS | ANY)], false),
            (8, &[(None, 8, BUTTON | ANY)], false),
            (8, &[(None, 7, BUTTON | ANY)], true),
            (8, &[x, x], false),
            (8, &[x, (x.0, 4, OPTIONAL | AXIS | ANY)], true),
            (8, &[(Some(Guid::Y_AXIS), 0, AXIS)], false),
            (8, &[(None, 0, BUTTON | 17 << 8)], false),
            (1 << 30, &[x], false),
        ] {
            let expected = if accepted { Code::OK } else { Code::INVALID_PARAM };
            assert_eq!(game.set_format(device, ABSOLUTE, bytes, entries), expected, "{entries:x?}");
        }
        assert_eq!(game.call(DeviceMethod::SetDataFormat, &[device, 0]), Code::POINTER);
    }
}

#[test]
fn a_custom_keyboard_format_holds_only_its_keys() {
    let mut game = Game::new(WIDTHS[1]);
    let device = game.create(Guid::SYS_KEYBOARD);
    game.start(device, (ABSOLUTE, 4, vec![(Some(Guid::KEY), 2, BUTTON | u32::from(W.0) << 8)]), 8);
    game.key(SPACE, true);
    game.key(W, true);
    assert_eq!(game.state(device, 4), Ok(vec![0, 0, 0x80, 0]));
    assert_eq!(game.data(device, 8, 0), (Code::OK, vec![(2, 0x80)]));
}

proptest! {
    #[test]
    fn an_axis_stays_in_range_and_never_runs_backwards(
        ends: [i32; 2], dead_zone in 0..=10_000_u32, saturation in 0..=10_000_u32, pushes: [f32; 2],
    ) {
        let mut game = Game::new(WIDTHS[0]);
        let device = game.gamepad(0);
        let (min, max) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        game.set_property(device, RANGE, WHOLE_DEVICE, &[min as u32, max as u32]);
        game.set_property(device, DEAD_ZONE, WHOLE_DEVICE, &[dead_zone]);
        game.set_property(device, SATURATION, WHOLE_DEVICE, &[saturation]);
        let [low, high] = [f32::min, f32::max].map(|pick| {
            let left_stick = [pick(pushes[0] % 1.5, pushes[1] % 1.5), f32::NAN];
            axes(&mut game, device, Snapshot { left_stick, ..Snapshot::default() })
        });
        prop_assert!(min <= low[0] && low[0] <= high[0] && high[0] <= max);
        prop_assert_eq!(low[1], low[2], "a broken reading is a centred one");
    }
}
