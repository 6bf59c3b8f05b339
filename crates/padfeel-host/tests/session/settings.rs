//! Settings that change during a session.

use std::fs;

use padfeel_core::pad::Button;
use padfeel_host::{Handle, Session, SessionOptions};

use crate::rig::{JUMP_PROFILE, Rig, key, wait_until};

fn get_profile_name(session: &Handle) -> String {
    session.with_engine(|engine, _| engine.profile().name.clone())
}

fn get_strength(session: &Handle) -> f64 {
    session.with_engine(|engine, _| engine.settings().strength)
}

#[test]
fn a_setting_that_requires_a_restart_keeps_its_value_and_the_call_says_so() {
    let rig = Rig::start("", &[]);
    for key in ["record", "audio_capture_wav", "audio_capture_seconds", "probe_input_file"] {
        let error = rig.session.set_setting(key, "1").unwrap_err();
        assert!(error.starts_with(&format!("`{key}` cannot be changed")), "{error}");
    }
    rig.session.set_setting("audio_capture_seconds", "30").unwrap();
    fs::write(rig.path("settings.toml"), "record = 'a'\nstrength = 2\n").unwrap();
    wait_until("the file applies", || get_strength(&rig.session) == 2.0);
    assert_eq!(rig.session.with_engine(|engine, _| engine.settings().record.clone()), None);
}

#[test]
fn setting_the_profile_releases_held_keys_and_an_unusable_one_changes_nothing() {
    let rig = Rig::start(JUMP_PROFILE, &[]);
    fs::write(rig.path("other.toml"), "[gameplay]\na = 'e'\n").unwrap();
    fs::write(rig.path("invalid.toml"), "[gameplay]\na = 'spaec'\n").unwrap();
    rig.hold(1, &[Button::A]);
    assert_eq!(rig.next_input(), key("space", true));
    for (name, expected) in [("hallo", "did you mean `halo`?"), ("invalid.toml", "line 2")] {
        assert!(rig.session.set_setting("profile", name).unwrap_err().contains(expected));
    }
    assert_eq!((rig.remaining_inputs(), get_profile_name(&rig.session)), (vec![], "game".into()));
    assert!(rig.session.report()["config_error"].is_null());

    rig.session.set_setting("profile", "other.toml").unwrap();
    assert_eq!(rig.next_input(), key("space", false));
    rig.hold(1, &[]);
    rig.hold(1, &[Button::A]);
    assert_eq!(rig.next_input(), key("e", true));

    fs::write(rig.path("settings.toml"), "[game]\nstrength = 3\n[other]\nstrength = 2\n").unwrap();
    wait_until("the new profile's table applies", || get_strength(&rig.session) == 2.0);
    assert_eq!(rig.remaining_inputs(), []);
    rig.session.unset_setting("profile");
    assert_eq!((get_strength(&rig.session), get_profile_name(&rig.session)), (3.0, "game".into()));
}

#[test]
fn the_settings_file_does_not_override_the_profile_of_the_options() {
    let rig = Rig::start(JUMP_PROFILE, &[]);
    fs::write(rig.path("settings.toml"), "profile = 'fps'\nstrength = 2\n").unwrap();
    wait_until("the file applies", || get_strength(&rig.session) == 2.0);
    assert_eq!(get_profile_name(&rig.session), "game");
}

#[test]
fn an_edit_to_the_settings_file_switches_the_profile() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("settings.toml");
    let pads = Box::new(|_: &_| Err("this test has none".into()));
    let options =
        SessionOptions { settings_file: Some(path.clone()), pads: Some(pads), ..SessionOptions::default() };
    let session = Session::start(options).unwrap();
    for (source, strength, expected_name, expected_error) in [
        ("profile = 'fps'\n[fps]\nstrength = 2", 2.0, "fps", None),
        ("profile = 'hallo'\nstrength = 0.5", 0.5, "fps", Some("did you mean `halo`?")),
        ("profile = 'halo'\n[halo]\nprofile = 'fps'\nstrength = 3", 3.0, "halo", Some("line 3")),
        ("profile = 'fps\nstrength = 0.25", 0.25, "halo", Some("line 1")),
    ] {
        fs::write(&path, source).unwrap();
        wait_until(source, || get_strength(&session) == strength);
        assert_eq!(get_profile_name(&session), expected_name, "{source}");
        let report = session.report();
        match (report["config_error"].as_str(), expected_error) {
            (Some(error), Some(expected)) => assert!(error.contains(expected), "{error}"),
            (error, expected) => assert_eq!(error, expected),
        }
    }
}

#[test]
fn the_report_follows_its_setting_and_never_replaces_an_input() {
    let rig = Rig::start("", &[]);
    let set_report = |name| rig.session.set_setting("report", rig.path(name).to_str().unwrap()).unwrap();
    set_report("first.json");
    wait_until("the first report exists", || rig.path("first.json").exists());
    fs::write(rig.path("settings.toml"), format!("report = '{}'", rig.path("second.json").display()))
        .unwrap();
    wait_until("the second report exists", || rig.path("second.json").exists());
    set_report("game.toml");
    rig.session.stop();
    assert_eq!(fs::read_to_string(rig.path("game.toml")).unwrap(), "");
}

#[test]
fn a_change_to_a_coil_setting_reopens_the_actuator_and_stops_the_motors() {
    let rig = Rig::start("", &[]);
    let get_opened = || rig.motors.opened_with.lock().unwrap().clone();
    rig.shake(1);
    rig.session.set_setting("strength", "2").unwrap();
    rig.session.set_setting("coils", "off").unwrap();
    wait_until("the actuator is reopened", || get_opened().len() == 2);
    assert!(rig.motors.written().iter().any(|(_, command)| command.is_silent()));
    fs::write(rig.path("settings.toml"), "coil_output = 'card'").unwrap();
    wait_until("the actuator is reopened again", || get_opened().len() == 3);
    assert_eq!(get_opened(), [(true, None), (false, None), (false, Some("card".into()))]);
    rig.shake(1);
}

#[test]
fn an_observer_sees_the_initial_settings_and_each_change() {
    let rig = Rig::start("", &[]);
    let (sender, values) = std::sync::mpsc::channel();
    rig.session
        .add_settings_observer(move |config| sender.send(config.settings().poll_ok).unwrap_or_default());
    rig.session.set_setting("poll_ok", "on").unwrap();
    assert_eq!(values.try_iter().collect::<Vec<_>>(), [false, true]);
    fs::write(rig.path("settings.toml"), "poll_ok = false").unwrap();
    wait_until("the edit is observed", || values.try_recv() == Ok(false));
}
