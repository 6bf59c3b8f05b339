//! `padfeel doctor`, with a file for a pad. The vm suite gives it real devices.

use std::fs;

use crate::launch::{Home, PADFEEL};
use crate::{printed, text};

/// What the doctor says on a machine with no sound server, which always needs a fix.
fn findings(home: &Home) -> String {
    let mut doctor = home.command(PADFEEL);
    // No key route is tried over SSH, so no keyboard appears on the developer's desktop.
    doctor.envs([
        ("PADFEEL_PROBE_INPUT_FILE", "pad.json"),
        ("PADFEEL_REPORT", "report.json"),
        ("SSH_CONNECTION", "1"),
    ]);
    let output = doctor.arg("doctor").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    text(&output.stdout)
}

fn with_settings(settings: &str) -> Home {
    let home = Home::new();
    fs::create_dir_all(home.path(".config/padfeel")).unwrap();
    fs::write(home.path(".config/padfeel/settings.toml"), settings).unwrap();
    home
}

#[test]
fn each_failure_has_a_fix_and_the_test_pulse_names_its_path() {
    let home = Home::new();
    let said = findings(&home);
    assert!(
        said.contains("FAIL  Sound server") && said.contains("Fix: systemctl --user start pipewire"),
        "{said}"
    );
    assert_eq!(said.matches("Fix:").count(), said.matches("FAIL  ").count() + said.matches("note  ").count());
    assert!(
        said.contains("ok    Pad           Virtual pad, wired")
            && said.contains("ok    Test pulse    sent by "),
        "{said}"
    );
    assert!(!home.path("report.json").exists(), "a running game's report is left alone");
}

#[test]
fn settings_that_would_leave_the_pad_still_are_pointed_out() {
    for (settings, words) in [
        ("strenght = 2", "did you mean `strength`?"),
        ("strength = 0", "haptics are switched off"),
        ("profile = 'hallo'", "did you mean `halo`?"),
    ] {
        let said = findings(&with_settings(settings));
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn the_udev_rule_is_printed_alone() {
    let rule = printed(&Home::new(), &["doctor", "--udev-rule"]);
    assert_eq!(rule, include_str!("../../../../packaging/70-padfeel.rules"));
}
