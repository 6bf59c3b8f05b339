//! Whatever a guest passes, the model answers with a code and stays whole.

use padfeel_core::dinput::{Code, DeviceMethod, Guid, Method};
use padfeel_core::input::{GameInput, Key};
use padfeel_core::memory::Memory;
use padfeel_core::pad::{Buttons, Snapshot};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::action_maps::put_action_format;
use crate::game::*;

fn entry() -> impl Strategy<Value = Entry> {
    let guid = select(vec![None, None, None, Some(Guid::X_AXIS), Some(Guid::POV), Some(Guid::KEY)]);
    let offset = prop_oneof![8 => (0..16_u32).prop_map(|word| 4 * word), 1 => 0..80_u32, 1 => any::<u32>()];
    let class = select(vec![AXIS, BUTTON, POV, 0xFF, 0]);
    let instance = prop_oneof![Just(ANY), (0..20_u32).prop_map(|instance| instance << 8)];
    let id = prop_oneof![9 => (class, instance).prop_map(|(class, instance)| OPTIONAL | class | instance), 1 => any::<u32>()];
    (guid, offset, id)
}

fn input() -> impl Strategy<Value = GameInput> {
    let snapshot =
        |(buttons, left_stick)| Snapshot { buttons: Buttons(buttons), left_stick, ..Snapshot::default() };
    prop_oneof![
        any::<(u8, bool)>().prop_map(|(code, down)| GameInput::Key { key: Key(code), down }),
        (0..10_u8, any::<bool>()).prop_map(|(button, down)| GameInput::MouseButton { button, down }),
        any::<(i32, i32)>().prop_map(|(dx, dy)| GameInput::MouseMove { dx, dy }),
        any::<i32>().prop_map(GameInput::Wheel),
        proptest::option::of(any::<(u32, [f32; 2])>().prop_map(snapshot)).prop_map(GameInput::Gamepad),
    ]
}

proptest! {
    #[test]
    fn an_accepted_format_is_filled_to_its_end_and_no_further(
        width in select(WIDTHS.to_vec()),
        guid in select(vec![Guid::GAMEPAD, Guid::SYS_MOUSE, Guid::SYS_KEYBOARD]),
        bytes in prop_oneof![4 => Just(64_u32), 1 => 0..80_u32],
        entries in vec(entry(), 0..8),
        inputs in vec(input(), 0..20),
    ) {
        let mut game = Game::new(width);
        let device = game.create(guid);
        let code = game.set_format(device, RELATIVE, bytes, &entries);
        if code != Code::OK {
            prop_assert_eq!(code, Code::INVALID_PARAM);
            return Ok(());
        }
        game.hold(&[]);
        game.start(device, (RELATIVE, bytes, entries), 8);
        inputs.into_iter().filter(|input| *input != GameInput::Gamepad(None)).for_each(|input| game.feed(input));
        let state = game.put(&[0x77; 96]);
        prop_assert_eq!(game.call(DeviceMethod::GetDeviceState, &[device, bytes.into(), state]), Code::OK);
        prop_assert_eq!(game.bytes(state + u64::from(bytes), 8), [0x77; 8]);
        prop_assert!(game.data(device, 8, 0).1.iter().all(|(offset, _)| *offset < bytes));
    }

    #[test]
    fn random_calls_leave_the_model_working(
        width in select(WIDTHS.to_vec()),
        steps in vec((select(Method::all().collect::<Vec<_>>()), any::<[Index; 6]>(), input(), any::<(Index, u8)>()), 1..60),
    ) {
        let mut game = Game::new(width);
        let devices = [game.gamepad(4), game.mouse(4), game.create(Guid::GAMEPAD), game.create(Guid::SYS_KEYBOARD)];
        let (axes, bytes, entries) = mouse_format();
        let structures = [
            game.put_format(axes, bytes, &entries),
            put_action_format(&mut game),
            game.put_words(&[20, 16, 0, 0, 1]),
            game.put_words(&[24, 16, 0, 1, 0, 9]),
            game.put(&Guid::SYS_MOUSE.0),
            game.put(&Guid::DEVICE_8W.0),
            game.put_words(&[580; 145]),
        ];
        let end = BLOCK + game.memory.bytes.len() as u64;
        let numbers = [0, 0, 0, 1, 2, 4, 10, 16, 20, 24, 224, 0x800, end - 4, end, u32::MAX.into(), u64::MAX];
        let values = [&numbers[..], &structures, &structures, &devices].concat();

        for (method, picks, input, (damaged, byte)) in steps {
            let mut arguments = picks.map(|pick| *pick.get(&values));
            arguments[0] = if matches!(method, Method::Device(_)) { *picks[0].get(&devices) } else { game.root };
            if method != Method::Root(padfeel_core::dinput::RootMethod::Release) {
                game.call(method, &arguments);
            }
            game.feed(input);
            game.write(structures[0] - 300 + damaged.index(900) as u64, &[byte]).unwrap();
        }
        game.key(W, true);
        let keyboard = game.keyboard(0);
        prop_assert_eq!(game.state(keyboard, 256).unwrap()[0x11], 0x80);
    }
}
