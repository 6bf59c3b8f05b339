//! The DualSense's coils and triggers and the Xbox pad's impulse triggers, byte by byte.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use evdev::{FFEffectData, FFEffectKind, FFReplay, KeyCode};
use rustix::process::Signal;

use crate::coil_waveform::assert_clean_waveform;
use crate::guest::{start_test, wait_until_active};
use crate::launch::*;
use crate::uhid::{Controls, HidPad, Model, crc, event_node};
use crate::xbox::Reader;

const AT_REST: Controls = Controls { a: false, forward: false, right_trigger: false, touchpad_click: false };
const FIRING: Controls = Controls { right_trigger: true, ..AT_REST };

/// A game whose explosions go on and on. With fire held, they count as the player's shots.
fn start(home: &Home, options: &[&str]) -> Shell {
    let mut padfeel = home.padfeel(options);
    padfeel.env("PADFEEL_HAPTIC_CONNECT_GRACE_MS", "0");
    // Long motor pulses let a test catch one under way.
    padfeel.env("PADFEEL_PULSE_MS", "200");
    let mut game = Shell::start(&mut padfeel, home.path("log"));
    wait_until_active(home);
    game.tell(&format!("while {PLAY_BANGS}; do :; done &"));
    game
}

/// The block of settings in a DualSense's state report, on either link.
fn state(report: &[u8]) -> Option<&[u8]> {
    match report {
        [0x02, state @ ..] | [0x31, _, 0x10, state @ ..] => Some(state),
        _ => None,
    }
}

fn selects_rumble(report: &[u8]) -> bool {
    state(report).is_some_and(|state| state[0] & 0x03 != 0 || state[38] & 0x04 != 0)
}

fn drives_motors(report: &[u8]) -> bool {
    selects_rumble(report) && state(report).is_some_and(|state| state[2..4] != [0, 0])
}

fn right_trigger_effect(report: &[u8]) -> Option<&[u8]> {
    state(report).filter(|state| state[0] & 0x04 != 0).map(|state| &state[10..21])
}

fn kicks(report: &[u8]) -> bool {
    matches!(right_trigger_effect(report), Some([0x26, 0xFE, 0x03, _, _, _, _, 0, 0, 50, 0]))
}

fn frees_trigger(report: &[u8]) -> bool {
    matches!(right_trigger_effect(report), Some([0x05, ..]))
}

fn has_samples(report: &[u8]) -> bool {
    report[0] == 0x32 && report[10..74].iter().any(|&sample| sample.cast_signed().unsigned_abs() > 8)
}

#[track_caller]
fn wait_for_route(home: &Home, words: &str) {
    let route = || home.report()["haptics_route"].as_str().unwrap_or_default().to_owned();
    wait_until(&format!("the route has \"{words}\""), || route().contains(words));
}

/// Fires until the trigger kicks, lets go, and checks that the kicks end with the pull.
fn check_kick(home: &Home, pad: &HidPad) {
    let effects = || pad.written().into_iter().filter(|report| right_trigger_effect(report).is_some());
    assert_eq!(effects().count(), 0, "the trigger was not pulled yet");
    pad.hold(FIRING);
    pad.wait_for("the trigger kicks", kicks);
    pad.hold(AT_REST);
    wait_until("fire has ended", || home.fresh_report()["firing"] == false);
    // By the next report, a kick that was under way has been written.
    home.fresh_report();
    wait_until("the trigger is free", || effects().next_back().is_some_and(|report| frees_trigger(&report)));
    let so_far = effects().count();
    home.wait_for_more("pulses_played", 1);
    assert_eq!(effects().count(), so_far, "a released trigger is left alone");
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn a_dualsense_on_bluetooth_plays_its_coils_yields_to_the_games_rumble_and_survives_a_cable() {
    let (home, pad) = (start_test(), HidPad::plug_in(Model::DualSenseBluetooth));
    let mut server = sound_server(&home, PULSEAUDIO);
    add_card(&mut server, 4);
    let (game, keyboard) = (start(&home, &["--profile", "fps"]), Reader::of("padfeel"));

    pad.hold(Controls { forward: true, ..AT_REST });
    keyboard.wait_for_keys(&[(KeyCode::KEY_W, true)]);
    pad.hold(Controls { a: true, ..AT_REST });
    keyboard.wait_for_keys(&[(KeyCode::KEY_W, false), (KeyCode::KEY_SPACE, true)]);
    pad.wait_for("the coils play", has_samples);
    check_kick(&home, &pad);
    assert_eq!(home.report()["haptics_route"], "voice coils over Bluetooth");
    assert_eq!(home.report()["battery_percent"], 75);

    let written = pad.take_written();
    let stream: Vec<_> = written.iter().filter(|report| report[0] == 0x32).collect();
    assert_eq!(stream[0][138..], 0x935D_9C35_u32.to_le_bytes(), "the stream opens with silence");
    for report in stream {
        assert_eq!((report.len(), report[1]), (142, report[7] << 4));
        assert_eq!((&report[2..7], &report[8..10]), (&[0x91, 4, 0x66, 0x30, 0x30][..], &[0x92, 0x40][..]));
        assert_eq!((&report[74..138], &report[138..]), (&[0; 64][..], &crc(0xA2, report)[..]));
    }
    for report in written.iter().filter(|report| state(report).is_some()) {
        assert!(
            report.len() == 78 && report[74..] == crc(0xA2, report) && !selects_rumble(report),
            "{report:x?}"
        );
    }

    // While the game rumbles, kicks leave its rumble on. Afterwards the coils are taken back.
    let mut games_pad = event_node().unwrap();
    let kind = FFEffectKind::Rumble { strong_magnitude: 0x8000, weak_magnitude: 0 };
    let data = FFEffectData { direction: 0, trigger: <_>::default(), replay: FFReplay::default(), kind };
    let mut games_rumble = games_pad.upload_ff_effect(data).unwrap();
    pad.hold(FIRING);
    wait_until("a kick keeps the game's rumble", || {
        games_rumble.play(1).unwrap();
        pad.take_written().iter().any(|report| kicks(report) && selects_rumble(report))
    });
    pad.hold(AT_REST);
    games_rumble.stop().unwrap();
    wait_until("the coils play again", || {
        let written = pad.written();
        let newest_state = written.iter().rposition(|report| state(report).is_some());
        newest_state.is_some_and(|at| {
            !selects_rumble(&written[at]) && written[at..].iter().any(|report| has_samples(report))
        })
    });

    // The player plugs a cable in without letting go of the trigger.
    pad.hold(FIRING);
    keyboard.wait_for_keys(&[(KeyCode::BTN_LEFT, true)]);
    drop((games_rumble, games_pad, pad));
    keyboard.wait_for_keys(&[(KeyCode::BTN_LEFT, false)]);
    let pad = HidPad::plug_in(Model::DualSenseUsb);
    wait_for_route(&home, "voice coils over USB audio");
    pad.hold(FIRING);
    pad.wait_for("the trigger kicks over USB", |report| report.len() == 48 && kicks(report));
    assert_clean_waveform(&home, &mut server);
    assert!(!pad.written().iter().any(|report| selects_rumble(report)));

    drop(pad);
    let pad = HidPad::plug_in(Model::DualSenseBluetooth);
    wait_for_route(&home, "voice coils over Bluetooth");
    pad.hold(FIRING);
    pad.wait_for("the coils play after the cable is pulled", has_samples);
    for signal in [Signal::STOP, Signal::KILL] {
        pad.take_written();
        game.signal(Signal::CONT);
        pad.wait_for("the trigger kicks again", kicks);
        game.signal(signal);
        pad.wait_for("both triggers are freed", |report| {
            frees_trigger(report) && state(report).unwrap()[21] == 0x05
        });
    }
}

/// Adds a sink that is named as a DualSense's is, and returns its module's number.
fn add_card(server: &mut Shell, channels: usize) -> String {
    let map = ["front-left", "front-right", "rear-left", "rear-right"][..channels].join(",");
    server.ask(&format!(
        "pactl load-module module-null-sink sink_name=Sony_DualSense_{channels} rate=48000 format=float32le \
         channels={channels} channel_map={map} norewinds=1; pactl set-default-sink speakers"
    ))
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn a_dualsense_on_usb_rumbles_and_says_why_whenever_its_card_hides_the_coils() {
    let (home, pad) = (start_test(), HidPad::plug_in(Model::DualSenseUsb));
    let mut server = sound_server(&home, PIPEWIRE);
    let _game = start(&home, &[]);
    wait_for_route(&home, "the pad's sound card is missing");
    pad.wait_for("the pad rumbles", drives_motors);

    add_card(&mut server, 2);
    wait_for_route(&home, "Sony_DualSense_2 has 2 channels");
    assert!(home.report()["haptics_fix"].as_str().unwrap().starts_with("pactl set-card-profile"));

    let card = add_card(&mut server, 4);
    wait_for_route(&home, "channels 3 and 4 of Sony_DualSense_4");
    assert_clean_waveform(&home, &mut server);
    let is_handed_back = || {
        pad.written().iter().rfind(|report| state(report).is_some()).is_some_and(|last| !selects_rumble(last))
    };
    wait_until("the coils are taken back from rumble", is_handed_back);
    check_kick(&home, &pad);

    // Volume changes apply while the stream is open.
    server.ask("pactl set-sink-volume Sony_DualSense_4 70%");
    wait_for_route(&home, "channels 3 and 4 of Sony_DualSense_4, at 70% volume");
    let fix = home.report()["haptics_fix"].as_str().unwrap().to_owned();
    pad.take_written();
    server.ask("pactl set-sink-mute Sony_DualSense_4 1");
    wait_for_route(&home, "as Sony_DualSense_4 is muted");
    pad.wait_for("the pad rumbles while the sink is muted", drives_motors);
    server.ask(&fix);
    wait_until("the suggested fix restores the coils", || {
        let report = home.report();
        report["haptics_route"] == "voice coils over USB audio, channels 3 and 4 of Sony_DualSense_4"
            && report["haptics_fix"].is_null()
    });

    pad.take_written();
    server.ask(&format!("pactl unload-module {card}"));
    pad.wait_for("the pad rumbles again", drives_motors);
    assert_eq!(
        server.ask("pactl list sink-inputs | grep -c 'padfeel haptics'"),
        "0",
        "the speakers get no waveform"
    );
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn a_hidden_dualsense_s_touchpad_is_grabbed_and_no_samples_are_sent_with_haptics_off() {
    let (home, pad) = (start_test(), HidPad::plug_in(Model::DualSenseBluetooth));
    let desktop = Reader::of("Touchpad");
    let click = [(KeyCode::BTN_LEFT, true), (KeyCode::BTN_LEFT, false)];
    let click_on_desktop = |previous_count: usize| {
        for (index, touchpad_click) in [true, false].into_iter().enumerate() {
            pad.hold(Controls { touchpad_click, ..AT_REST });
            wait_until("the desktop gets the click", || desktop.keys().len() > previous_count + index);
        }
    };
    click_on_desktop(0);

    fs::write(home.path("game.toml"), "[gameplay]\ntouchpad = \"e\"\n").unwrap();
    let mut padfeel = home.padfeel(&["--profile", "game.toml"]);
    let mut game = Shell::start(padfeel.env("PADFEEL_HAPTICS", "0"), home.path("log"));
    let keyboard = Reader::of("padfeel");
    wait_until_active(&home);
    for touchpad_click in [true, false] {
        pad.hold(Controls { touchpad_click, ..AT_REST });
        keyboard.wait_for_keys(&[(KeyCode::KEY_E, touchpad_click)]);
    }
    wait_for_route(&home, "voice coils over Bluetooth");
    assert_eq!(desktop.keys(), click, "the desktop got a click while the pad was hidden");
    game.finish();
    assert!(pad.written().iter().all(|report| report[0] != 0x32), "a haptics report was sent");

    click_on_desktop(2);
    assert_eq!(desktop.keys(), [click, click].concat());
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn an_xbox_pad_s_trigger_kicks_only_while_it_fires_and_rests_after_a_quit_in_mid_kick() {
    let (home, pad) = (start_test(), HidPad::plug_in(Model::XboxBluetooth));
    let _server = sound_server(&home, PULSEAUDIO);
    let mut game = start(&home, &["--profile", "fps"]);
    pad.wait_for("the pad rumbles", |report| matches!(report, [3, 0x0F, _, _, 1..=100, ..]));
    assert!(pad.written().iter().all(|report| report[2..4] == [0, 0]));
    pad.hold(FIRING);
    pad.wait_for("the right trigger kicks", |report| matches!(report, [3, 0x0F, 0, 1..=100, ..]));
    game.signal(Signal::TERM);
    game.finish();
    wait_until("all four motors rest", || pad.written().last().is_some_and(|report| report[2..6] == [0; 4]));
}

#[test]
#[ignore = "needs a real kernel: cargo xtask test vm"]
fn doctor_names_the_test_pulse_s_path_and_the_fix_for_each_closed_device() {
    let (home, pad) = (start_test(), HidPad::plug_in(Model::DualSenseBluetooth));
    home.share();
    let doctor = |user: &[&str]| {
        let output = home.command("env").args(user).args(["./padfeel", "doctor"]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let expect =
        |said: String, phrases: &[&str]| assert!(phrases.iter().all(|words| said.contains(words)), "{said}");

    expect(doctor(&[]), &["DualSense", "wireless", "battery 75%", "uinput", "by voice coils over Bluetooth"]);
    pad.wait_for("the test pulse arrives", has_samples);

    expect(
        doctor(&AS_NOBODY),
        &["may not open /dev/input/event", "usermod", "/dev/uinput", "70-padfeel.rules"],
    );
    for node in fs::read_dir("/dev/input").unwrap() {
        fs::set_permissions(node.unwrap().path(), fs::Permissions::from_mode(0o666)).unwrap();
    }
    pad.take_written();
    expect(doctor(&AS_NOBODY), &["no access to the pad's hidraw device", "by rumble through the kernel"]);
    pad.wait_for("the test pulse arrives as rumble", drives_motors);
}
