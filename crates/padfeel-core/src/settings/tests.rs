use proptest::prelude::*;

use super::*;

fn from_variables(variables: &[(&str, &str)]) -> Settings {
    let lookup = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
    Settings::default().with(&Overrides::from_environment(Some("HALO_"), lookup).0)
}

#[test]
fn each_switch_reads_its_variable_by_its_own_rule() {
    assert!(!from_variables(&[("HALO_PAD2KEY", "0ff")]).pad_to_keys);
    assert!(!from_variables(&[("PADFEEL_HAPTICS", "off")]).haptics);
    assert!(from_variables(&[("HALO_HAPTICS_GUARD", "2")]).link_guard);
    assert!(from_variables(&[("HALO_GAZE_POINTER", "10")]).head_pointer);
    assert!(!from_variables(&[("HALO_GAZE_POINTER", "2")]).head_pointer);
    assert!(!from_variables(&[("HALO_A10_AUTOPLAY", "10")]).autoplay);
    assert!(from_variables(&[("HALO_A10_TRACE", "0")]).trace);
}

#[test]
fn numbers_are_clamped_and_padfeel_s_own_prefix_wins() {
    let settings = from_variables(&[
        ("HALO_PAD_REUSE_US", "999999"),
        ("HALO_HAPTIC_MIN_INTERVAL_MS", "-4"),
        ("HALO_LOOKSCALE", "10"),
        ("PADFEEL_LOOKSCALE", "12.5"),
    ]);
    assert_eq!(
        (settings.pad_reuse_us, settings.min_interval_ms, settings.look_scale),
        (20_000, Some(0), 12.5)
    );
}

#[test]
fn a_senseless_variable_is_named_and_ignored() {
    let lookup = |name: &str| (name == "PADFEEL_STRENGTH").then(|| "loud".to_owned());
    let (overrides, complaints) = Overrides::from_environment(None, lookup);
    assert_eq!(overrides, Overrides::default());
    assert!(complaints[0].starts_with("PADFEEL_STRENGTH is ignored"), "{complaints:?}");
}

#[test]
fn a_table_named_after_the_profile_wins_over_the_top_level() {
    let file = "Strength = 2\r\nlook-scale = '30'\r\n[Halo]\r\nlook_scale = 40\r\n[fps]\r\nstrength = 3\r\n";
    let settings = Settings::default().with(&Overrides::from_file(file, "halo").unwrap());
    assert_eq!((settings.strength, settings.look_scale), (2.0, 40.0));
}

#[test]
fn a_misspelt_setting_points_at_its_line() {
    let mistake = Overrides::from_file("# mine\nstrenght = 2", "none").unwrap_err();
    assert_eq!(
        (mistake.line, mistake.message.as_str()),
        (2, "unknown setting `strenght`; did you mean `strength`?")
    );
}

#[test]
fn a_heading_copied_from_a_profile_does_not_hide_its_settings_in_silence() {
    let mistake = Overrides::from_file("# mine\n[Settings]\nstrength = 2", "fps").unwrap_err();
    assert_eq!(mistake.line, 2);
}

#[test]
fn a_path_that_would_be_garbled_is_refused() {
    let mistake = |file: &str| Overrides::from_file(file, "none").unwrap_err().message;
    assert!(mistake(r#"report = "C:\temp\report.json""#).contains("backslash"));
    assert!(mistake(&text::decode(b"report = 'caf\xE9.json'")).contains("UTF-8"));
    Overrides::from_file("report = 'C:\\temp'\npad_script = '''\n1:2:A\n3:4:B'''", "none").unwrap();
}

#[test]
fn a_variable_guessed_from_a_setting_s_name_is_corrected() {
    let names =
        ["PADFEEL_LOOK_SCALE", "HALO_STRENGHT", "PADFEEL_BIN", "HALO_PANORAMA", "STRENGTH"].map(String::from);
    let correct_names = TABLE.iter().map(|setting| format!("PADFEEL_{}", setting.variable));
    assert_eq!(
        find_misspelt_variables(Some("HALO_"), names.into_iter().chain(correct_names)),
        [
            "PADFEEL_LOOK_SCALE is ignored: the variable is PADFEEL_LOOKSCALE",
            "HALO_STRENGHT is ignored: the variable is HALO_STRENGTH"
        ]
    );
}

#[test]
fn a_variable_that_is_not_read_literally_is_named() {
    for (name, text, expected) in [
        ("PADFEEL_HAPTICS", "disabled", "PADFEEL_HAPTICS is ignored: `haptics` takes true or false"),
        ("PADFEEL_HAPTICS", "0ff", "sets `haptics` to false"),
        ("PADFEEL_PROBE_FRAMES", "0", "PADFEEL_PROBE_FRAMES: `probe_frames` takes 1 to 1000000000"),
        ("PADFEEL_A10_TRACE", "0", "sets `trace` to true"),
        ("PADFEEL_A10_AUTOPLAY", "true", "sets `autoplay` to false"),
    ] {
        let messages = Overrides::from_environment(None, |key| (key == name).then(|| text.to_owned())).1;
        assert!(messages.concat().contains(expected), "{messages:?}");
    }
}

#[test]
fn every_key_that_requires_a_restart_is_a_setting_outside_the_panel() {
    for key in table::RESTART_KEYS {
        assert_ne!(Setting::find(key).unwrap().scope, Scope::Live, "{key}");
    }
}

#[test]
fn a_mistake_under_a_profile_s_table_points_at_its_own_line() {
    assert_eq!(Overrides::from_file("[halo]\n\nstrength = 'loud'", "fps").unwrap_err().line, 3);
}

#[test]
fn every_default_and_every_choice_fits_its_row() {
    for setting in TABLE {
        let default = Settings::default().get(setting);
        let mut texts = vec![default.as_str().map_or_else(|| default.to_string(), str::to_owned)];
        texts.retain(|_| !default.is_null());
        if let Kind::Choice(words) = setting.kind {
            texts.extend(words.iter().map(|word| word.to_string()));
        }
        for text in texts {
            let mut overrides = Overrides::default();
            overrides.set(setting.key, &text).unwrap();
            let value = Settings::default().with(&overrides).get(setting);
            assert_eq!(value.to_string().trim_matches('"'), text, "{}", setting.key);
        }
    }
}

proptest! {
    #[test]
    fn whatever_a_setting_accepts_can_be_applied(text in "-?[0-9]{0,12}(\\.[0-9])?(e[0-9]{1,3})?|inf|nan|.{0,6}") {
        for setting in TABLE {
            let mut overrides = Overrides::default();
            if overrides.set(setting.key, &text).is_ok() {
                prop_assert_eq!(Settings::default().with(&overrides).get(setting), setting.parse(&text).unwrap());
            }
        }
    }
}
