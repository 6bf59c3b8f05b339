use std::fs::{self, File};
use std::io::BufReader;

use padfeel_core::Output;
use padfeel_core::pad::Button;
use padfeel_core::recording::Replay;
use padfeel_host::{Session, SessionOptions};
use serde_json::{Value, json};

use crate::rig::{JUMP_PROFILE, Rig, key, wait_until};

fn strength(rig: &Rig) -> f64 {
    rig.session.with_engine(|engine, _| engine.settings().strength)
}

#[test]
fn an_edited_profile_applies_and_releases_what_the_old_one_held() {
    let rig = Rig::start(JUMP_PROFILE, &[]);
    rig.hold(1, &[Button::A]);
    assert_eq!(rig.next_input(), key("space", true));
    fs::write(rig.path("game.toml"), "\u{feff}[Gameplay]\r\nA = \"E\"\r\n").unwrap();
    assert_eq!(rig.next_input(), key("space", false));
    rig.hold(1, &[]);
    rig.hold(1, &[Button::A]);
    assert_eq!(rig.next_input(), key("e", true));
}

#[test]
fn a_broken_edit_keeps_the_last_good_profile_and_says_so() {
    let rig = Rig::start(JUMP_PROFILE, &[]);
    fs::write(rig.path("game.toml"), "[gameplay]\na = \"spaec\"\n").unwrap();
    let error = || rig.session.report()["config_error"].as_str().map(str::to_owned);
    wait_until("the mistake is reported", || error().is_some_and(|error| error.contains("line 2")));
    rig.hold(1, &[Button::A]);
    assert_eq!(rig.next_input(), key("space", true));
    fs::write(rig.path("game.toml"), JUMP_PROFILE).unwrap();
    wait_until("the mistake is forgotten", || error().is_none());
}

#[test]
fn the_newest_change_to_a_setting_wins_whether_made_live_or_in_the_file() {
    let rig = Rig::start("[settings]\nstrength = 0.5\n", &[]);
    assert_eq!(strength(&rig), 0.5);
    rig.session.set_setting("strength", "2").unwrap();
    assert_eq!(strength(&rig), 2.0);
    fs::write(rig.path("settings.toml"), "strength = 3\n").unwrap();
    wait_until("the file applies", || strength(&rig) == 3.0);
}

#[test]
fn a_profile_that_cannot_be_used_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |profile: &str| {
        let settings_file = Some(folder.path().join("settings.toml"));
        let options =
            SessionOptions { profile: Some(profile.into()), settings_file, ..SessionOptions::default() };
        Session::start(options).err().expect("a refusal").to_string()
    };
    assert!(refusal("hallo").contains("did you mean `halo`?"));
    assert!(refusal("missing.toml").contains("missing.toml"));
    assert!(refusal(folder.path().to_str().unwrap()).contains("not a regular file"));
    File::create(folder.path().join("huge.toml")).unwrap().set_len(1 << 30).unwrap();
    assert!(refusal("huge.toml").contains("larger than"));
}

#[test]
fn the_report_is_there_while_running_and_final_at_exit() {
    let rig = Rig::start(JUMP_PROFILE, &[("report", "report.json")]);
    rig.session.add_report_fields(|| json!({ "gamepad_reads": 7 }));
    wait_until("there is a report", || rig.path("report.json").exists());
    rig.hold(1, &[Button::A]);
    rig.next_input();
    rig.session.stop();
    let report: Value = serde_json::from_slice(&fs::read(rig.path("report.json")).unwrap()).unwrap();
    assert_eq!([&report["presses"], &report["releases"], &report["gamepad_reads"]], [1, 1, 7]);
    assert_eq!([&report["pulses_detected"], &report["pulses_played"]], [0, 0]);
}

#[test]
fn no_output_overwrites_the_profile_and_none_that_fails_stops_the_game() {
    for name in ["game.toml", "no such folder/file"] {
        let rig =
            Rig::start(JUMP_PROFILE, &[("report", name), ("record", name), ("audio_capture_wav", name)]);
        rig.session.ear(48_000, 0).listen(&[[0.5; 2]; 480]);
        rig.hold(1, &[Button::A]);
        assert_eq!(rig.next_input(), key("space", true));
        rig.session.stop();
        assert_eq!(fs::read_to_string(rig.path("game.toml")).unwrap(), JUMP_PROFILE);
    }
}

#[test]
fn the_captured_wav_holds_what_was_heard() {
    let rig = Rig::start("", &[("audio_capture_wav", "heard.wav")]);
    let mut ear = rig.session.ear(44_100, 0);
    ear.listen(&[[0.5, -0.25]; 100]);
    rig.session.stop();
    let wav = hound::WavReader::open(rig.path("heard.wav")).unwrap();
    assert_eq!(wav.spec().sample_rate, 44_100);
    let samples: Vec<i16> = wav.into_samples().map(Result::unwrap).collect();
    assert_eq!(samples, [16_384, -8192].repeat(100));
}

#[test]
fn a_recorded_session_replays_to_the_same_keys() {
    let rig = Rig::start(JUMP_PROFILE, &[("record", "play.rec")]);
    rig.hold(1, &[Button::A]);
    rig.next_input();
    rig.shake(1);
    rig.session.stop();
    let mut replay = Replay::open(BufReader::new(File::open(rig.path("play.rec")).unwrap())).unwrap();
    let outputs: Vec<_> = replay.by_ref().map(|output| output.unwrap().1).collect();
    assert!([true, false].iter().all(|&down| outputs.contains(&Output::Input(key("space", down)))));
    assert_eq!((replay.first_difference(), replay.was_cut_short()), (None, false));
}

#[test]
fn a_profile_that_leaves_a_stick_to_the_game_does_not_hide_the_pad() {
    let hides = |profile| Rig::start(profile, &[]).session.drives_by_keys();
    assert!(hides(JUMP_PROFILE));
    assert!(!hides(""));
    assert!(!hides("[gameplay]\na = \"space\"\nleft_stick = \"gamepad\"\n"));
    assert!(!hides("[gameplay]\na = \"space\"\n[always]\nb = \"gamepad\"\n"));
    assert!(!hides("[gameplay]\na = \"space\"\n[menu]\nb = \"gamepad\"\n"));
}

#[test]
fn the_report_keeps_a_file_that_the_game_writes_later_under_its_name() {
    let rig = Rig::start("", &[("report", "save.json")]);
    wait_until("there is a report", || rig.path("save.json").exists());
    fs::write(rig.path("save.json"), r#"{"level": 3}"#).unwrap();
    rig.session.stop();
    assert_eq!(fs::read_to_string(rig.path("save.json")).unwrap(), r#"{"level": 3}"#);
}

#[test]
fn an_edit_with_an_invalid_line_applies_the_others_and_keeps_haptics_off() {
    let rig = Rig::start("", &[]);
    fs::write(rig.path("settings.toml"), "haptics = false\nstrength = 2\n").unwrap();
    wait_until("the file applies", || strength(&rig) == 2.0);
    fs::write(rig.path("settings.toml"), "hapt\"ics = false\nstrength = 0.25\n").unwrap();
    wait_until("the valid line applies", || strength(&rig) == 0.25);
    assert!(!rig.session.with_engine(|engine, _| engine.settings().haptics));
    assert!(rig.session.report()["config_error"].as_str().unwrap().contains("line 1"));
}
