use padfeel_core::game::Recognition;
use padfeel_core::pad::Button;
use padfeel_core::{Event, Profile};
use serde_json::json;

use crate::halo::{Build, Halo, IN_SHELL, VERSION};

const EVERYTHING_ON: [(&str, &str); 5] = [
    ("A10_GAMEPAD", "1"),
    ("A10_AUTOPLAY", "1"),
    ("A10_TRACE", ""),
    ("CTLLOG", "1"),
    ("PROBE_FIND_CURSOR", "1"),
];
const PLAYERS: u64 = 0x880000;
const CONTROL: u64 = 0x881000;
const PLAYER: u64 = 0x883000 + 0x200;
const UNIT_ENTRY: u64 = 0x885000 + 12 * 2;
const BODY: u64 = 0x886000;
const DEVICE_SLOT: u64 = 0x6B1A98;
const BUTTON_ACTIONS: u64 = 0x710426;

/// Halo in the first level, with the virtual gamepad found and nothing bound to it.
fn in_a10(build: Build, variables: &[(&str, &str)]) -> Halo {
    let mut halo = Halo::start(build, variables).with_pad();
    halo.fill(0x719779, br"levels\a10\a10");
    halo.fill(BUTTON_ACTIONS, &[0xFF, 0x7F].repeat(200));
    for (address, value) in [
        (0x87A478, PLAYERS),
        (PLAYERS + 4, 0xEC70_0001),
        (0x6B145C, CONTROL),
        (0x6B1844, 1),
        (0x6B1A74, 0x6F1D2B70),
        (DEVICE_SLOT, 0xFFFF_FFFF),
        (0x6B2CE8, 0xFFFF_FFFF),
        (0x710526, 0xFFFF_FFFF),
        (0x87A480, 0x882000),
        (0x882020, 16),
        (0x882034, 0x883000),
        (PLAYER, 0xEC70),
        (PLAYER + 0x34, 0xE271_0002),
        (0x8603B0, 0x884000),
        (0x884020, 2048),
        (0x884034, 0x885000),
        (UNIT_ENTRY, 0xE271),
        (UNIT_ENTRY + 8, BODY),
        (BODY + 0x5C, 1.5f32.to_bits().into()),
    ] {
        halo.set(address, 4, value);
    }
    halo
}

fn watch(halo: &Halo, tag: &str) -> serde_json::Value {
    serde_json::to_value(halo.engine.report()).unwrap()["watches"][tag].take()
}

#[test]
fn a_different_executable_gets_no_read_and_no_write() {
    let mut halo = in_a10(Build::AnotherGame, &EVERYTHING_ON);
    halo.set(IN_SHELL, 1, 1);
    halo.run(400);
    halo.engine.trace_point(0x4C6E80, &mut halo.memory);
    assert_eq!((halo.memory.reads.get(), halo.memory.writes, halo.engine.in_menu()), (0, 0, false));
}

#[test]
fn an_edition_with_the_version_text_elsewhere_is_not_believed() {
    let mut halo = in_a10(Build::Patched, &[]);
    halo.set(VERSION.0, 1, 0);
    halo.set(IN_SHELL, 1, 1);
    halo.run(2);
    assert_eq!((halo.engine.in_menu(), halo.engine.report().game.executable), (false, Recognition::Unknown));
}

#[test]
fn a_game_that_has_ended_is_left_alone_and_its_report_still_names_it() {
    let mut halo = in_a10(Build::Retail, &[]);
    halo.run(2);
    let reads = halo.memory.reads.get();
    halo.engine.attach(None);
    halo.run(2);
    assert_eq!((halo.memory.reads.get(), halo.engine.report().game.executable), (reads, Recognition::Exact));
}

#[test]
fn nothing_is_written_without_both_the_exact_hash_and_a_switch() {
    for (build, variables) in
        [(Build::Patched, &EVERYTHING_ON[..]), (Build::Retail, &[("A10_GAMEPAD", "true")])]
    {
        let mut halo = in_a10(build, variables);
        halo.run(100);
        assert!(halo.memory.reads.get() > 0);
        assert_eq!(halo.memory.writes, 0);
    }
}

#[test]
fn a_reloaded_profile_for_another_executable_does_not_inherit_the_recognition() {
    let mut halo = in_a10(Build::Retail, &EVERYTHING_ON);
    assert!(!halo.engine.wants_executable());
    halo.send(Event::Profile(Box::new(Profile::bundled("halo").unwrap())));
    halo.run(2);
    assert_eq!((halo.engine.wants_executable(), halo.memory.reads.get()), (true, 0));
}

#[test]
fn the_gamepad_preset_fills_only_empty_bindings() {
    let mut halo = in_a10(Build::Retail, &[("A10_GAMEPAD", "1")]);
    halo.set(BUTTON_ACTIONS + 2 * 3, 2, 8);
    halo.run(3);
    let words =
        |start: u64, count| (0..count).map(|index| halo.get(start + 2 * index, 2)).collect::<Vec<_>>();
    const NONE: u64 = 0x7FFF;
    assert_eq!(
        words(BUTTON_ACTIONS, 18),
        [0, 9, 2, 8, 6, 4, 11, 7, 10, 11, NONE, 12, NONE, 5, 1, 13, 14, NONE]
    );
    assert_eq!(words(0x710536, 12), [22, 21, 20, 19, NONE, NONE, 26, 25, 24, 23, NONE, NONE]);
    assert_eq!((words(0x710526, 2), halo.get(DEVICE_SLOT, 4), halo.get(0x6B2CE8, 4)), (vec![0, 1], 0, 0));
    assert_eq!((halo.memory.writes, halo.engine.report().game.memory_writes), (26, 26));
}

#[test]
fn the_gamepad_preset_waits_for_every_precondition() {
    for (address, size, value) in [
        (0x719720, 2, 1),
        (IN_SHELL, 1, 1),
        (0x719739, 1, 1),
        (0x719779 + 14, 1, b'x'.into()),
        (0x87A478, 4, 0),
        (PLAYERS + 4, 4, 0xFFFF_FFFF),
        (0x6B1844, 4, 0),
        (0x6B1A74, 4, 0x1234),
        (DEVICE_SLOT, 4, 0),
        (0x6B2CE8, 4, 1),
    ] {
        let mut halo = in_a10(Build::Retail, &[("A10_GAMEPAD", "1")]);
        halo.set(address, size, value);
        halo.run(2);
        assert_eq!(halo.memory.writes, 0, "{address:#x}");
    }
    let mut halo = in_a10(Build::Retail, &[("A10_GAMEPAD", "1")]);
    halo.send(Event::PadDisconnected);
    halo.run(2);
    assert_eq!(halo.memory.writes, 0);
}

#[test]
fn autoplay_forces_its_state_and_skips_null_pointers() {
    let mut halo = in_a10(Build::Retail, &[("A10_AUTOPLAY", "1")]);
    for (address, value) in [
        (0x6E3000, 1),
        (PLAYERS + 0x11, 1),
        (CONTROL + 0xC, 0x0F),
        (0x87A46C, 0x887000),
        (0x887034, 0x888000),
    ] {
        halo.set(address, 4, value);
    }
    halo.run(1);
    let bytes = [0x696564, 0x6E3000, 0x888000 + 0x109C, PLAYERS + 0x11, CONTROL + 0xC]
        .map(|address| halo.get(address, 1));
    assert_eq!((bytes, halo.engine.report().game.memory_errors), ([2, 0, 1, 0, 0x0E], 0));
}

#[test]
fn wild_pointers_are_errors_and_play_goes_on() {
    let mut halo = in_a10(Build::Retail, &EVERYTHING_ON);
    [0x87A478, 0x6B145C, 0x6B0B80].into_iter().for_each(|pointer| halo.set(pointer, 4, 0xFFFF_FFF0));
    halo.hold(&[Button::A]);
    halo.run(60);
    assert!(halo.engine.report().game.memory_errors >= 60);
    assert_eq!((halo.keys(), &watch(&halo, "ctl")["disabled"]), (vec!["+space".to_owned()], &json!(255)));
}

#[test]
fn watches_are_off_by_default_and_the_control_log_comes_every_sixty_frames() {
    let mut halo = in_a10(Build::Retail, &[]);
    halo.run(60);
    assert!(halo.engine.report().game.watches.is_empty());

    let mut halo = in_a10(Build::Patched, &[("CTLLOG", "0"), ("KEYSEQ", "1:99:11")]);
    halo.set(CONTROL + 0x24, 4, 0.5f32.to_bits().into());
    halo.run(59);
    assert!(watch(&halo, "ctl").is_null());
    halo.run(1);
    let line = watch(&halo, "ctl");
    assert_eq!([&line["w"], &line["forward"], &line["pad"]], [&json!(1), &json!(0.5), &json!(1)]);
}

#[test]
fn the_trace_follows_frames_until_a_host_reports_its_points() {
    let mut halo = in_a10(Build::Patched, &[("A10_TRACE", "1")]);
    halo.run(1);
    let tags = |halo: &Halo| halo.engine.report().game.watches.into_keys().collect::<Vec<_>>().join(" ");
    assert_eq!(tags(&halo), "a10 a10-cinematic a10-pad a10-telemetry a10-view");
    for point in [0x4C6E80, 0x477EA0, 0x5527F0, 0x511F30, 0x123456] {
        halo.engine.trace_point(point, &mut halo.memory);
    }
    assert_eq!(tags(&halo), "a10 a10-bsp a10-call a10-cinematic a10-material a10-pad a10-telemetry a10-view");
    halo.set(BODY + 0x5C, 4, 0);
    halo.run(100);
    assert_eq!(watch(&halo, "a10")["x"], json!(1.5));
}

#[test]
fn telemetry_reports_the_pose_and_the_fire_button_but_not_a_stale_handle() {
    let telemetry = |damage: Option<(u64, u64)>| {
        let mut halo = in_a10(Build::Retail, &[("A10_TRACE", "1")]);
        damage.inspect(|&(address, value)| halo.set(address, 2, value));
        halo.hold(&[Button::RightTrigger, Button::LeftShoulder, Button::X]);
        halo.run(1);
        assert_eq!(halo.memory.writes, 0);
        watch(&halo, "a10-telemetry")
    };
    let live = telemetry(None);
    assert_eq!([&live["x"], &live["mouse_buttons"], &live["use"]], [&json!(1.5), &json!(3), &json!(1)]);
    // Each table's salt and capacity, and the object's type.
    for damage in [(PLAYER, 7), (0x882020, 1), (UNIT_ENTRY, 7), (0x884020, 2), (UNIT_ENTRY + 2, 0x0600)] {
        assert!(telemetry(Some(damage))["x"].is_null(), "{damage:x?}");
    }
}

#[test]
fn a_mistake_in_a_memory_section_points_at_its_line() {
    for (source, line, fix) in [
        ("[memory]\nmenu = 'u8[718FC9]'", 2, "starts with `0x`"),
        (
            "[memory]\nmenu = 'a'\n[memory.names]\nplayers = '1'\na = 'u8[plyers]'",
            5,
            "did you mean `players`?",
        ),
        ("[memory]\n\nmenu = \"text[1] == 'a\\\\b' || pawsed\"", 3, "unknown name `pawsed`"),
        (
            &format!("[[memory.watch]]\ntag = 'x'\nvalues = [{}]", "'a = u8[1]',".repeat(11_000)),
            3,
            "too much work",
        ),
        ("[memory.names]\nloop = '1 + loop'", 2, "refers to itself"),
        ("[[memory.write]]\nset = ['u8[1] = 2']", 1, "switch"),
        ("[[memory.write]]\nswitch = 'trace'\nset = []", 2, "gamepad_preset"),
        ("[executable]\nsha256 = ['abc']", 2, "64 hexadecimal digits"),
        ("\n[pointer]\ncurve = { gain = 0.0 }", 2, "`gain` 0.01 to 100"),
    ] {
        let mistake = Profile::parse("test", source).unwrap_err();
        assert!(mistake.line == line && mistake.message.contains(fix), "{mistake}");
    }
}
