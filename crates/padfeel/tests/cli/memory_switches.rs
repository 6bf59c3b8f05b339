//! The reason that `padfeel run` logs when a game memory switch cannot take effect.

use crate::launch::Home;
use crate::text;

fn collect_warnings(profile: &str, variables: &[(&str, &str)]) -> Vec<String> {
    let home = Home::new();
    let mut padfeel = home.padfeel_alone(&["--profile", profile]);
    let output = padfeel.envs(variables.iter().copied()).args(["sleep", "0.2"]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    text(&output.stderr).lines().filter(|line| line.contains("no effect from")).map(str::to_owned).collect()
}

#[test]
fn switches_on_an_unrecognised_executable_are_named_once_with_the_reason() {
    let warnings = collect_warnings("halo", &[("HALO_CTLLOG", "1"), ("HALO_A10_GAMEPAD", "1")]);
    let expected = "`control_log` (CTLLOG), `gamepad_preset` (A10_GAMEPAD): no readable executable matches";
    assert!(matches!(&warnings[..], [warning] if warning.contains(expected)), "{warnings:?}");

    let warnings = collect_warnings("fps", &[("PADFEEL_A10_TRACE", "1")]);
    let expected = "`trace` (A10_TRACE): the profile has no `[executable]` section";
    assert!(matches!(&warnings[..], [warning] if warning.contains(expected)), "{warnings:?}");

    assert_eq!(collect_warnings("halo", &[]), [""; 0]);
}
