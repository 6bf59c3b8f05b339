//! Where `padfeel run` will and will not write its report.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use crate::launch::{Home, PADFEEL};
use crate::text;

/// Runs `game.sh`, and returns what padfeel said.
fn run(home: &Home, report: impl AsRef<OsStr>) -> String {
    fs::write(home.path("game.sh"), "exit 7").unwrap();
    let mut run = home.command(PADFEEL);
    run.env("PADFEEL_REPORT", report).env("PADFEEL_PROBE_INPUT_FILE", "pad.json");
    let output = run.args(["run", "--", "sh", "game.sh"]).output().unwrap();
    assert_eq!(output.status.code(), Some(7));
    text(&output.stderr)
}

#[test]
fn the_report_replaces_neither_the_game_nor_an_input_behind_a_link() {
    let home = Home::new();
    fs::write(home.path("pad.json"), "{}").unwrap();
    symlink("pad.json", home.path("link.json")).unwrap();
    for name in ["game.sh", "link.json"] {
        assert!(run(&home, name).contains("give the report a file of its own"), "{name}");
        assert_eq!([home.read("game.sh"), home.read("pad.json")], ["exit 7", "{}"]);
    }
}

#[test]
fn the_report_replaces_an_empty_file_and_an_older_report_under_any_name() {
    let home = Home::new();
    fs::write(home.path("mon rapport d'été"), "").unwrap();
    for _ in 0..2 {
        assert!(!run(&home, "mon rapport d'été").contains("cannot write"));
        assert!(home.read("mon rapport d'été").contains("pulses_played"));
    }
}

#[test]
fn the_report_does_not_replace_a_json_file_of_the_game() {
    let home = Home::new();
    for content in ["{}", r#"{"format": 1, "level": 3}"#, "[1]"] {
        fs::write(home.path("save.json"), content).unwrap();
        assert!(run(&home, "save.json").contains("give the report a file of its own"));
        assert_eq!(home.read("save.json"), content);
    }
}

#[test]
fn a_name_that_is_not_utf8_is_refused_and_not_changed() {
    let home = Home::new();
    assert!(run(&home, OsStr::from_bytes(b"caf\xE9")).contains("PADFEEL_REPORT is ignored"));
    assert!(!home.path("caf\u{FFFD}").exists());
}
