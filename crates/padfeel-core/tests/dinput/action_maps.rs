//! Games that ask for actions and not for controls.

use std::rc::Rc;

use padfeel_core::dinput::DeviceMethod::*;
use padfeel_core::dinput::{Code, Guid, RootMethod};
use padfeel_core::input::GameInput;
use padfeel_core::pad::{Button, Snapshot};

use crate::game::*;

/// Of a first-person shooter: turn, look up and down, fire, the menu; and the space bar.
const SEMANTICS: [u32; 5] = [0x0900_8201, 0x0901_8203, 0x0900_0401, 0x0900_04FD, 0x8100_0439];

/// An ANSI `DIACTIONFORMAT` with a buffer of 16 and axes from -100 to 100. Action *n* has the data 100 + *n*.
pub fn put_action_format(game: &mut Game) -> u64 {
    let action = |(app_data, semantic)| {
        [game.pointer(app_data), vec![semantic, 0], game.pointer(0), vec![0; 6]].concat()
    };
    let actions: Vec<u32> = (100..).zip(SEMANTICS).flat_map(action).collect();
    let (array, extra) = (game.put_words(&actions), 8 * (game.pointer(0).len() as u32 - 1));
    let header = [
        vec![328 + extra, 40 + extra, 20, 5],
        game.pointer(array),
        vec![0; 5],
        vec![16, -100_i32 as u32, 100],
    ];
    game.put_words(&[header.concat(), vec![0; 70]].concat())
}

#[test]
fn a_shooter_that_maps_actions_is_played_with_the_pad() {
    for mut game in WIDTHS.map(Game::new) {
        let (format, gamepad) = (put_action_format(&mut game), game.create(Guid::GAMEPAD));
        game.hold(&[]);
        assert_eq!(game.call(BuildActionMap, &[gamepad, format, 0, 3]), Code::INVALID_PARAM);
        assert_eq!(game.call(BuildActionMap, &[gamepad, format, 0, 0]), Code::OK);
        assert_eq!(game.call(SetActionMap, &[gamepad, format, 0, 0]), Code::OK);
        assert_eq!(game.call(Acquire, &[gamepad]), Code::OK);

        let buttons = [Button::A, Button::Start].into_iter().collect();
        let snapshot =
            Snapshot { buttons, left_stick: [0.5, 0.0], right_stick: [0.0, -1.0], ..Snapshot::default() };
        game.feed(GameInput::Gamepad(Some(snapshot)));
        assert_eq!(to_words(&game.state(gamepad, 20).unwrap()), [50, 100, 0x80, 0x80, 0]);
        let (array, count) = (game.put(&[0; 24]), game.put_words(&[1]));
        game.call(GetDeviceData, &[gamepad, game.record_bytes(), array, count, 0]);
        assert_eq!(game.words(array + 16, 1), [100]);
    }
}

#[test]
fn devices_found_by_semantics_live_on_only_if_the_game_keeps_them() {
    let mut game = Game::new(WIDTHS[0]);
    let format = put_action_format(&mut game);
    game.callback = Rc::new(|game, arguments| {
        let &[_, device, priorities, remaining, _] = arguments else { panic!("{arguments:?}") };
        assert_eq!(priorities, u64::from(remaining > 0), "only the mouse has no action");
        if remaining == 2 {
            game.call(AddRef, &[device]);
        }
        1
    });
    assert_eq!(
        game.call(RootMethod::EnumDevicesBySemantics, &[game.root, 0, format, CALLBACK, 0, 0]),
        Code::OK
    );
    assert_eq!((game.shown.len(), game.input.devices().len()), (3, 1));
}

#[test]
fn enumeration_by_semantics_follows_the_user_that_any_object_of_the_device_was_given() {
    const THIS_USER: u64 = 0x10;
    const AVAILABLE: u64 = 0x1000;
    const NO_USER: u64 = 1;
    const USER_NAME: u64 = 25;
    let mut game = Game::new(WIDTHS[0]);
    let format = put_action_format(&mut game);
    let [alice, bob, empty] = [&b"A\0"[..], b"B\0", b"\0"].map(|name| game.put(name));
    let count_devices = |game: &mut Game, user: u64, flags: u64| {
        game.shown.clear();
        let arguments = [game.root, user, format, CALLBACK, 0, flags];
        assert_eq!(game.call(RootMethod::EnumDevicesBySemantics, &arguments), Code::OK);
        game.shown.len()
    };
    assert_eq!([THIS_USER, AVAILABLE].map(|flags| count_devices(&mut game, alice, flags)), [0, 3]);

    let (first, second) = (game.create(Guid::GAMEPAD), game.create(Guid::GAMEPAD));
    game.call(BuildActionMap, &[first, format, alice, 0]);
    assert_eq!(game.call(SetActionMap, &[first, format, alice, 0]), Code::OK);
    game.call(Release, &[first]);
    assert_eq!(game.property(second, USER_NAME, WHOLE_DEVICE, 130).unwrap()[0], u32::from(b'A'));
    for (user, flags, expected_count) in [
        (alice, THIS_USER, 1),
        (bob, THIS_USER, 0),
        (alice, AVAILABLE, 2),
        (alice, THIS_USER | AVAILABLE, 3),
        (bob, THIS_USER | AVAILABLE, 2),
        (bob, 0, 3),
        (0, THIS_USER, 3),
        (empty, THIS_USER, 3),
    ] {
        assert_eq!(count_devices(&mut game, user, flags), expected_count, "user {user:#x}, flags {flags:#x}");
    }

    game.call(SetActionMap, &[second, format, alice, NO_USER]);
    assert_eq!(count_devices(&mut game, 0, AVAILABLE), 3);
    game.call(SetActionMap, &[second, format, 0, 0]);
    assert_eq!(count_devices(&mut game, 0, AVAILABLE), 2, "a null name means the logged-in user");
}
