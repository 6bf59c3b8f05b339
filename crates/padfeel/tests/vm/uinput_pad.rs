//! From a pad's event node to padfeel's, and from the game's sound back to the pad's force feedback.

use evdev::{
    AbsoluteAxisCode as Axis, BusType, Device, FFEffectData, FFEffectKind, FFReplay, InputId, KeyCode,
    RelativeAxisCode,
};
use rustix::process::Signal;

use crate::guest::{start_test, wait_until_active};
use crate::launch::*;
use crate::xbox::{Reader, XboxPad, axis, key};

const A: KeyCode = KeyCode::BTN_SOUTH;
const SPACE: KeyCode = KeyCode::KEY_SPACE;
/// Names the file in which Steam lists the physical pad behind each of its copies.
const STEAM_INFO_VARIABLE: &str = "SteamVirtualGamepadInfo";

fn start(home: &Home) -> (Shell, Reader) {
    let mut padfeel = home.padfeel(&["--profile", "fps"]);
    let game = Shell::start(padfeel.env(STEAM_INFO_VARIABLE, "steam-pads.txt"), home.path("log"));
    wait_until_active(home);
    (game, Reader::of("padfeel"))
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn one_press_is_one_key_and_all_is_let_go_on_unplug_and_kill() {
    let (home, pad) = (start_test(), XboxPad::plug_in());
    let (game, keyboard) = start(&home);
    let games_view = Reader::over(Device::open(&pad.node).unwrap());

    pad.send(&[key(A, true), key(A, false)]);
    keyboard.wait_for_keys(&[(SPACE, true), (SPACE, false)]);
    pad.send(&[axis(Axis::ABS_RX, 30_000), axis(Axis::ABS_RY, -30_000)]);
    let turned = || (keyboard.motion(RelativeAxisCode::REL_X), keyboard.motion(RelativeAxisCode::REL_Y));
    wait_until("the view turns right and up", || matches!(turned(), (101.., ..-100)));
    pad.send(&[axis(Axis::ABS_RX, 0), axis(Axis::ABS_RY, 0), axis(Axis::ABS_Y, -32_768)]);
    keyboard.wait_for_keys(&[(KeyCode::KEY_W, true)]);
    pad.send(&[axis(Axis::ABS_RZ, 255)]);
    keyboard.wait_for_keys(&[(KeyCode::BTN_LEFT, true)]);
    pad.send(&[key(A, true)]);
    keyboard.wait_for_keys(&[(SPACE, true)]);
    assert_eq!((keyboard.keys().len(), games_view.keys()), (5, vec![]), "the game sees the keys alone");

    drop(pad);
    keyboard.wait_for_keys(&[(SPACE, false), (KeyCode::BTN_LEFT, false), (KeyCode::KEY_W, false)]);
    let pad = XboxPad::plug_in();
    wait_until("the pad is back", || home.count("connects") == 2);
    pad.send(&[key(A, true)]);
    keyboard.wait_for_keys(&[(SPACE, true)]);

    game.signal(Signal::STOP);
    keyboard.wait_for_keys(&[(SPACE, false)]);
    game.signal(Signal::CONT);
    keyboard.wait_for_keys(&[(SPACE, true)]);

    let games_view = Reader::over(Device::open(&pad.node).unwrap());
    game.signal(Signal::KILL);
    keyboard.wait_for_keys(&[(SPACE, false)]);
    wait_until("other programs have the pad again", || {
        pad.send(&[key(A, false), key(A, true)]);
        !games_view.keys().is_empty()
    });
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn the_games_sound_rumbles_the_pad_beside_its_own_rumble_and_never_delays_input() {
    const OWN: [u16; 2] = [1234, 5678];
    let (home, pad) = (start_test(), XboxPad::plug_in());
    let _server = sound_server(&home, PULSEAUDIO);
    let (mut game, keyboard) = start(&home);
    let kind = FFEffectKind::Rumble { strong_magnitude: OWN[0], weak_magnitude: OWN[1] };
    let data = FFEffectData { direction: 0, trigger: <_>::default(), replay: FFReplay::default(), kind };
    let mut games_pad = Device::open(&pad.node).unwrap();
    let mut games_rumble = games_pad.upload_ff_effect(data).unwrap();
    games_rumble.play(1).unwrap();

    game.tell(&format!("while {PLAY_BANGS}; do :; done &"));
    wait_until("a blast arrives", || pad.effects().started.iter().any(|[strong, _]| *strong > 10_000));
    wait_until("it ends, and the game's rumble goes on", || pad.effects().playing() == [OWN]);

    pad.effects().stall_threshold = Some(0);
    wait_until("a write is stuck", || pad.effects().uploads_waiting > 0);
    pad.send(&[key(A, true)]);
    keyboard.wait_for_keys(&[(SPACE, true)]);
    assert_eq!(pad.effects().uploads_waiting, 1, "the write was stuck all along");
    pad.effects().stall_threshold = None;

    wait_until("the stuck write returns", || pad.effects().uploads_waiting == 0);

    // Blocked in a fade step and then killed, padfeel cannot have stopped its effect by itself.
    pad.effects().stall_threshold = Some(2);
    wait_until("a write is stuck during a pulse", || {
        let effects = pad.effects();
        effects.uploads_waiting > 0 && effects.playing().len() == 2
    });
    game.signal(Signal::KILL);
    pad.effects().stall_threshold = None;
    wait_until("the kernel has stopped our rumble alone", || pad.effects().playing() == [OWN]);
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn without_permissions_the_game_starts_and_each_message_gives_the_fix() {
    let (home, _pad) = (start_test(), XboxPad::plug_in());
    home.share();
    let mut command = home.command("env");
    command.args(AS_NOBODY).args(["./padfeel", "run", "--profile", "fps"]);
    let output = command.args(["--", "sh", "-c", "exit 5"]).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(5), "{messages}");
    let with = |words: [&str; 2]| {
        messages.lines().filter(|line| words.iter().all(|word| line.contains(word))).count()
    };
    assert_eq!(
        [["/dev/uinput", "70-padfeel.rules"], ["no pad", "padfeel doctor"]].map(with),
        [1, 1],
        "{messages}"
    );
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn of_a_bluetooth_pad_and_steams_copy_one_is_read_and_the_game_sees_neither() {
    let home = start_test();
    let steam_info = "[slot 0]\nname=DualSense\nVID=0x054c\nPID=0x0ce6\ntype=ps5\nhandle=7\n";
    std::fs::write(home.path("steam-pads.txt"), steam_info).unwrap();
    let copy = XboxPad::plug_in_as(InputId::new(BusType::BUS_USB, 0x28DE, 0x11FF, 1));
    let real = XboxPad::plug_in_as(InputId::new(BusType::BUS_BLUETOOTH, 0x045E, 0x028E, 0x0114));
    let (mut game, keyboard) = start(&home);
    let games_views = [&real, &copy].map(|pad| Reader::over(Device::open(&pad.node).unwrap()));
    for down in [true, false] {
        real.send(&[key(A, down)]);
        copy.send(&[key(A, down)]);
        keyboard.wait_for_keys(&[(SPACE, down)]);
    }
    let report = home.fresh_report();
    assert_eq!(report["controller"]["link"], "wireless");
    let ignored = &report["controllers_ignored"][0];
    assert_eq!((&ignored["name"], &ignored["vendor"]), (&"DualSense".into(), &0x28DE.into()));
    assert_eq!((keyboard.keys().len(), games_views.map(|view| view.keys().len())), (2, [0, 0]));

    drop(real);
    wait_until("the copy is used, with its own fix", || {
        home.report()["haptics_fix"] == "turn Steam Input off for the game"
    });
    assert_eq!(home.report()["controller"]["link"], "wireless");
    game.finish();
    let output =
        home.command(PADFEEL).env(STEAM_INFO_VARIABLE, "steam-pads.txt").arg("doctor").output().unwrap();
    let findings = String::from_utf8(output.stdout).unwrap();
    assert!(
        findings.contains("this is Steam's copy") && findings.contains("Fix: turn Steam Input off"),
        "{findings}"
    );
}
