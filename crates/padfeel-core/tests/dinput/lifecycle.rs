//! Objects, enumeration and acquisition.

use std::rc::Rc;

use padfeel_core::dinput::DeviceMethod::*;
use padfeel_core::dinput::{Code, Guid, MAX_OBJECTS, Method, RootMethod};
use padfeel_core::game::Reading;
use padfeel_core::input::GameInput;
use padfeel_core::memory::Memory;
use padfeel_core::pad::{Button, PadInfo, Snapshot};
use padfeel_core::{Engine, Event, FrameClock, Output, Profile, Settings};

use crate::game::*;

#[test]
fn a_released_object_is_refused_through_256_later_lifetimes() {
    for mut game in WIDTHS.map(Game::new) {
        let mut stale = Vec::new();
        for _ in 0..256 {
            let device = game.create(Guid::SYS_MOUSE);
            assert!(stale.iter().all(|old| game.call(Unacquire, &[*old]) == Code::POINTER));
            assert_eq!(
                [AddRef, Release, Release, Release].map(|method| game.call(method, &[device]).0),
                [2, 1, 0, 0]
            );
            stale.push(device);
        }
    }
}

#[test]
fn a_full_table_refuses_and_then_recovers() {
    for mut game in WIDTHS.map(Game::new) {
        let devices: Vec<u64> = (1..MAX_OBJECTS).map(|_| game.create(Guid::GAMEPAD)).collect();
        assert_eq!(game.try_create(Guid::GAMEPAD), Err(Code::OUT_OF_MEMORY));
        game.call(Release, &[devices[5]]);
        assert!(!devices.contains(&game.create(Guid::GAMEPAD)));
    }
}

#[test]
fn a_pointer_of_the_wrong_kind_is_refused() {
    let mut game = Game::new(WIDTHS[0]);
    let (root, mouse) = (game.root, game.create(Guid::SYS_MOUSE));
    assert_eq!(game.call(Acquire, &[root]), Code::POINTER);
    assert_eq!(game.call(Acquire, &[mouse + 4]), Code::POINTER);
    assert_eq!(game.call(RootMethod::Initialize, &[mouse, 1, 0x800]), Code::POINTER);
}

#[test]
fn each_vtable_slot_leads_to_its_method() {
    for mut game in WIDTHS.map(Game::new) {
        let (device, width) = (game.create(Guid::GAMEPAD), game.pointer_width().bytes() as u64);
        let method_at = |object, slot: u64| {
            let entry = game.read_pointer(game.read_pointer(object).unwrap() + slot * width).unwrap();
            Method::from_id((entry - 0xF000_0000) as usize).unwrap().to_string()
        };
        assert_eq!(method_at(game.root, 10), "IDirectInput8::ConfigureDevices");
        assert_eq!(method_at(device, 9), "IDirectInputDevice8::GetDeviceState");
        assert_eq!(method_at(device, 31), "IDirectInputDevice8::GetImageInfo");
    }
}

#[test]
fn creation_checks_the_version_and_the_interface() {
    let mut game = Game::new(WIDTHS[0]);
    let (wide, other, out) = (game.put(&Guid::DIRECT_INPUT_8W.0), game.put(&Guid::KEY.0), game.put(&[0; 4]));
    for (module, version, interface, out, expected) in [
        (1, 0x800, wide, 0, Code::POINTER),
        (1, 0x800, other, out, Code::NO_INTERFACE),
        (0, 0x800, wide, out, Code::INVALID_PARAM),
        (1, 0, wide, out, Code::NOT_INITIALIZED),
        (1, 0x7FF, wide, out, Code::BETA_VERSION),
        (1, 0x801, wide, out, Code::OLD_VERSION),
        (1, 0x800, wide, out, Code::OK),
    ] {
        assert_eq!(game.call(Method::Create, &[module, version, interface, out, 0]), expected);
    }
}

#[test]
fn the_wide_interface_shares_its_object_and_speaks_utf_16() {
    for mut game in WIDTHS.map(Game::new) {
        let (ansi, out) = (game.create(Guid::GAMEPAD), game.put(&[0; 8]));
        let query = |game: &mut Game, this, interface: Guid| {
            let interface = game.put(&interface.0);
            (game.call(QueryInterface, &[this, interface, out]), game.read_pointer(out).unwrap())
        };
        let (_, wide) = query(&mut game, ansi, Guid::DEVICE_8W);
        assert_eq!(query(&mut game, wide, Guid::UNKNOWN_INTERFACE), (Code::OK, ansi));
        assert_eq!(query(&mut game, wide, Guid::DIRECT_INPUT_8W), (Code::NO_INTERFACE, 0));
        assert_eq!(game.call(Release, &[wide]).0, 2);

        let info = game.put_words(&[1100; 275]);
        assert_eq!(game.call(GetDeviceInfo, &[ansi, info]), Code::INVALID_PARAM);
        assert_eq!(game.call(GetDeviceInfo, &[wide, info]), Code::OK);
        assert_eq!(game.bytes(info + 36, 10), b"\x15\x02\x01\0p\0a\0d\0");
    }
}

#[test]
fn a_guid_that_only_starts_like_the_keyboards_names_no_device() {
    let mut near_miss = Guid::SYS_KEYBOARD;
    near_miss.0[15] ^= 1;
    assert_eq!(Game::new(WIDTHS[0]).try_create(near_miss), Err(Code::DEVICE_NOT_REGISTERED));
}

#[test]
fn enumeration_filters_stops_and_frees_its_descriptor() {
    let mut game = Game::new(WIDTHS[0]);
    let count = |game: &mut Game, class, flags| {
        let code = game.call(RootMethod::EnumDevices, &[game.root, class, CALLBACK, 0, flags]);
        (code, std::mem::take(&mut game.shown).len())
    };
    for _ in 0..100 {
        assert_eq!(count(&mut game, 0, 0), (Code::OK, 3));
    }
    assert_eq!(count(&mut game, 4, 0x100), (Code::OK, 0));
    assert_eq!(count(&mut game, 0x16, 0), (Code::OK, 0));
    assert_eq!(count(&mut game, 5, 0), (Code::INVALID_PARAM, 0));
    assert_eq!(count(&mut game, 0, 2), (Code::INVALID_PARAM, 0));
    game.callback = Rc::new(|_, _| 0);
    assert_eq!(count(&mut game, 0, 0), (Code::OK, 1));
}

#[test]
fn a_callback_can_enumerate_without_spoiling_its_own_descriptor() {
    let mut game = Game::new(WIDTHS[0]);
    game.callback = Rc::new(|game, arguments| {
        if let &[descriptor, 7] = arguments {
            let device = game.create(Guid(game.bytes(descriptor + 4, 16).try_into().unwrap()));
            assert_eq!(game.call(EnumObjects, &[device, CALLBACK, 0, AXIS.into()]), Code::OK);
            assert_eq!(game.bytes(descriptor + 4, 16), Guid::GAMEPAD.0);
        }
        1
    });
    game.call(RootMethod::EnumDevices, &[game.root, 4, CALLBACK, 7, 1]);
    let offsets_and_ids: Vec<_> = game.shown[1..].iter().map(|axis| to_words(&axis[20..28])).collect();
    assert_eq!(offsets_and_ids, [[0, 2], [4, 0x102], [8, 0x202], [12, 0x302], [16, 0x402], [20, 0x502]]);
}

#[test]
fn a_pad_that_is_plugged_in_late_or_swapped_works_without_a_restart() {
    for mut game in WIDTHS.map(Game::new) {
        game.call(RootMethod::EnumDevices, &[game.root, 4, CALLBACK, 0, 1]);
        let guid = Guid(game.shown[0][4..20].try_into().unwrap());
        let (device, guid) = (game.create(guid), game.put(&guid.0));
        let (axes, bytes, entries) = halo_format();
        assert_eq!(game.call(Acquire, &[device]), Code::INVALID_PARAM);
        game.set_format(device, axes, bytes, &entries);

        for (round, button) in (1..).zip([Button::A, Button::B]) {
            assert_eq!(game.call(RootMethod::GetDeviceStatus, &[game.root, guid]), Code::NOT_ATTACHED);
            assert_eq!([(); 3].map(|()| game.call(Acquire, &[device])), [Code::UNPLUGGED; 3]);
            assert_eq!(game.state(device, 224), Err(Code::NOT_ACQUIRED));
            assert_eq!(game.input.counters().dinput_acquire_lost, 3 * round);

            game.hold(&[button]);
            assert_eq!(game.call(RootMethod::GetDeviceStatus, &[game.root, guid]), Code::OK);
            assert_eq!([Acquire, Acquire, Poll].map(|method| game.call(method, &[device]).0), [0, 1, 1]);
            assert_eq!(game.state(device, 224).unwrap()[192 + button as usize], 0x80);

            game.feed(GameInput::Gamepad(None));
            assert_eq!(game.state(device, 224), Err(Code::INPUT_LOST));
            assert_eq!(game.call(Poll, &[device]), Code::INPUT_LOST);
        }
        assert_eq!(game.input.counters().gamepad_reads, 6);
    }
}

#[test]
fn poll_can_be_made_to_answer_ok() {
    let mut game = Game::new(WIDTHS[0]);
    let device = game.gamepad(0);
    game.input.set_poll_ok(true);
    assert_eq!(game.call(Poll, &[device]), Code::OK);
}

#[test]
fn cooperative_levels_are_checked_as_on_windows() {
    let mut game = Game::new(WIDTHS[0]);
    let (keyboard, gamepad) = (game.create(Guid::SYS_KEYBOARD), game.create(Guid::GAMEPAD));
    for flags in 0..16 {
        let expected = match flags {
            5 | 6 => [Code::HANDLE, Code::OK, Code::OK],
            9 => [Code::HANDLE, Code::OK, Code::UNSUPPORTED],
            10 => [Code::OK; 3],
            _ => [Code::INVALID_PARAM; 3],
        };
        let calls = [(gamepad, 0), (gamepad, 1), (keyboard, 1)];
        assert_eq!(
            calls.map(|(device, window)| game.call(SetCooperativeLevel, &[device, window, flags])),
            expected
        );
    }
}

#[test]
fn a_foreground_device_is_lost_with_the_focus() {
    let mut game = Game::new(WIDTHS[0]);
    let (device, background) = (game.gamepad(0), game.gamepad(0));
    assert_eq!(game.call(SetCooperativeLevel, &[device, 1, 5]), Code::ACQUIRED);
    game.call(Unacquire, &[device]);
    game.call(SetCooperativeLevel, &[device, 1, 5]);
    game.call(Acquire, &[device]);

    game.in_front = false;
    game.input.check_focus(|_| false, |_| {});
    assert_eq!(game.state(device, 224), Err(Code::INPUT_LOST));
    assert!(game.state(background, 224).is_ok());
    assert_eq!(game.call(Acquire, &[device]), Code::OTHER_APP_HAS_PRIORITY);
    game.in_front = true;
    assert_eq!(game.call(Acquire, &[device]), Code::OK);
}

#[test]
fn pausing_releases_space_and_the_next_press_is_enter() {
    let mut game = Game::new(WIDTHS[0]);
    let keyboard = game.keyboard(32);
    let mut engine = Engine::new(Profile::bundled("halo").unwrap(), Settings::default());
    assert!(!engine.in_menu(), "there is no menu before there is a guest");
    let cross = Snapshot { buttons: [Button::A].into_iter().collect(), ..Snapshot::default() };
    let pause = Event::Frame(FrameClock::Game, Reading { menu: Some(true), ..Reading::default() });
    let connect = Event::PadConnected(PadInfo::virtual_pad("pad"));
    let release = Event::Pad(Snapshot::default());
    for event in [Event::Focus(true), connect, Event::Pad(cross), pause, release, Event::Pad(cross)] {
        engine.handle(game.now, event);
        while let Some(output) = engine.poll_output() {
            if let Output::Input(input) = output {
                game.feed(input);
            }
        }
    }
    assert_eq!(game.data(keyboard, 8, 0).1, [(0x39, 0x80), (0x39, 0), (0x1C, 0x80)]);
}
