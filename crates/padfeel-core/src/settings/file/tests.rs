use proptest::prelude::*;

use super::*;
use crate::Settings;

fn parse_file(source: &str) -> SettingsFile {
    SettingsFile::parse(source.as_bytes(), "fps", &["fps".to_owned(), "halo".to_owned()])
}

fn get_settings(file: &SettingsFile) -> Settings {
    Settings::default().with(&file.overrides)
}

#[test]
fn an_invalid_line_at_any_position_is_reported_and_changes_no_other() {
    let lines = ["haptics = false", "strength = 0.2", "[halo]", "strength = 3", "[fps]", "look_scale = 30"];
    let expected = parse_file(&lines.join("\n")).overrides;
    assert_eq!(expected.iter().count(), 3);
    for invalid_line in [
        "look_scal = 3",
        "pulse_ms = 'long'",
        "pulse_ms =",
        "pulse_ms = 1,5",
        "pulse_ms = [1, 2]",
        "= 3",
        "a note",
        "report = \"unclosed",
        "key_script = '''",
        "pulse_ms = [",
        "pulse_ms = {",
        "[unclosed",
        "[]",
        "[[a]]",
        "\0",
    ] {
        for index in 0..=lines.len() {
            let file = parse_file(&[&lines[..index], &[invalid_line], &lines[index..]].concat().join("\r\n"));
            assert_eq!(file.overrides, expected, "{invalid_line} at {index}");
            assert_eq!(
                file.errors.iter().map(|error| error.line).collect::<Vec<_>>(),
                [index + 1],
                "{invalid_line}"
            );
        }
    }
}

#[test]
fn an_invalid_line_that_may_turn_haptics_off_does_so() {
    for source in [
        "haptics = flase",
        "haptics = off",
        "haptics = False",
        "haptic = false",
        "haptics: false",
        "haptics false",
        "haptics =",
        "haptics = false // was 1",
        "haptics = false ; on",
        "haptics = not true",
        "hap tics = false",
        "haptics.enabled = false",
        "[haptics]\nenabled = false",
        "export PADFEEL_HAPTICS=0",
        "[halo]\n(fps)\nhaptics = false",
        "[halo]\nfps\nhaptics = false",
        "key_script = '''\nhaptics = false\nlook_script = '''\n1:2:3\n'''",
        "strength = 1 haptics = false",
        "haptics = true\nhaptics = false",
        "[fps\nhaptics = false",
        "[fsp]\nhaptics = false",
        "[general]\nhaptics = false",
        "[settings]\nhaptics = false",
        "haptics = false\n[fps]\n[my_game\nhaptics = true",
        "haptics = false\n[halo\nhaptics = true",
    ] {
        let file = parse_file(source);
        assert!(!get_settings(&file).haptics, "{source}");
        assert!(!file.errors.is_empty() || !file.warnings.is_empty(), "{source}");
    }
    for source in [
        "haptics = on",
        "Haptic: true",
        "haptics_strength = 2",
        "[halo]\nhaptics = flase",
        "[halo\nhaptics = false",
        "strength = loud",
    ] {
        assert!(get_settings(&parse_file(source)).haptics, "{source}");
    }
}

#[test]
fn a_line_that_an_edit_made_invalid_keeps_its_previous_value() {
    let previous = parse_file("haptics = false\nstrength = 0.2\npulse_ms = 30");
    for source in ["haptics = on\nstrength = 0,3\npulse_ms = 40", "cs = false\nstrenght = 3\npulse_ms = 40"] {
        let mut file = parse_file(source);
        file.inherit_from(&previous);
        let settings = get_settings(&file);
        assert_eq!((settings.haptics, settings.strength, settings.pulse_ms), (false, 0.2, 40), "{source}");
    }
    let mut file = parse_file("strength = 2\nstrenght = 3");
    file.inherit_from(&parse_file("haptics = false\nstrength = 1\nstrenght = 3"));
    assert_eq!((get_settings(&file).haptics, get_settings(&file).strength), (true, 2.0));
}

#[test]
fn multi_line_values_and_dotted_keys_apply() {
    let file =
        parse_file("fps.strength = 2\nkey_script = \"\"\"\n[1]\n\"\"\"\nFPS = {\n  pulse_ms = 30,\n}\nx = 1");
    let settings = get_settings(&file);
    assert_eq!(
        (settings.strength, settings.pulse_ms, settings.key_script.unwrap()),
        (2.0, 30, "[1]\n".into())
    );
    assert_eq!(file.errors.iter().map(|error| error.line).collect::<Vec<_>>(), [8]);
}

#[test]
fn a_clamped_or_rounded_value_gets_a_warning() {
    let warnings = parse_file("strength = 50\nsensitivity = 1\npulse_ms = 60.5").warnings;
    assert_eq!(
        warnings.iter().map(|warning| (warning.line, warning.message.as_str())).collect::<Vec<_>>(),
        [
            (1, "`strength` takes 0 to 4, so 50 is clamped to 4"),
            (3, "`pulse_ms` takes a whole number, so 60.5 is rounded down to 60")
        ]
    );
}

#[test]
fn an_oversized_file_applies_up_to_the_limit_with_haptics_off() {
    let file = parse_file(&format!("strength = 2\n#{}", " ".repeat(text::MAX_FILE_BYTES)));
    assert_eq!((get_settings(&file).strength, get_settings(&file).haptics), (2.0, false));
    assert!(file.errors[0].to_string().starts_with("line 2: the file is larger than"));
}

#[test]
fn a_table_that_was_meant_to_apply_is_named_and_another_game_s_is_not() {
    let find_warning =
        |source: &str| SettingsFile::parse(source.as_bytes(), "Halo", &["Hale".to_owned()]).warnings.pop();
    assert!(find_warning("[hallo]").unwrap().message.ends_with("did you mean `[halo]`?"));
    assert!(find_warning("[halo]\n[Haptics]").unwrap().message.ends_with("above any table"));
    for source in ["[halo]", "[my_game]", "[halo2]", "[hale]", "[halo]\n[halo_ce]", "haptics = true"] {
        assert_eq!(find_warning(source), None, "{source}");
    }
}

proptest! {
    #[test]
    fn no_single_line_changes_the_others(line in "[\\]\\[{}=#.,'\"a-c1 é\\\\\t\r]{0,10}") {
        let file = parse_file(&format!("haptics = false\n{line}\n[fps]\nstrength = 0.2\n"));
        prop_assert_eq!((get_settings(&file).haptics, get_settings(&file).strength), (false, 0.2));
    }
}
