//! `padfeel demo`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::launch::{FilePad, Home, PADFEEL};
use crate::{printed, text};

#[test]
fn the_player_s_shots_and_the_grenade_are_felt_and_nothing_else() {
    let timeline = printed(&Home::new(), &["demo", "--fast"]);
    for (scene, verdict) in [
        ("Music", "nothing"),
        ("A voice", "nothing"),
        ("Your rifle", "7 shots"),
        ("Distant gunfire", "nothing"),
        ("Your shotgun", "2 shots"),
        ("A grenade", "1 blast"),
    ] {
        let row = timeline.lines().find(|row| row.starts_with(scene)).unwrap();
        assert!(row.ends_with(&format!("  {verdict}")), "{timeline}");
    }
}

#[test]
fn the_pad_rumbles_with_no_sound_card() {
    let home = Home::new();
    let _pad = FilePad::at(home.path("pad.json"));
    let mut demo = home.command(PADFEEL);
    demo.arg("demo").env("PADFEEL_PROBE_INPUT_FILE", "pad.json").env("PADFEEL_REPORT", "report.json");
    let output = demo.output().unwrap();
    assert!(output.status.success() && text(&output.stdout).contains("in silence"));
    assert!(home.count("pulses_played") > 0, "{}", home.report());
}

#[test]
fn ctrl_c_ends_the_session_in_good_order() {
    let home = Home::new();
    let mut demo = home.command(PADFEEL).arg("demo").stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(demo.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    kill_process(Pid::from_child(&demo), Signal::INT).unwrap();
    assert_eq!(demo.wait().unwrap().code(), Some(130));
    assert_eq!(home.path("padfeel/sessions").read_dir().unwrap().count(), 0);
}

#[test]
fn the_saved_firefight_can_be_analyzed() {
    let home = Home::new();
    printed(&home, &["demo", "--save", "fight"]);
    let summary = printed(&home, &["analyze", "fight/firefight.wav", "--trigger", "fight/firefight.csv"]);
    assert!(summary.contains("0:09.6, 48 kHz stereo") && summary.contains("shots"), "{summary}");
}

#[test]
fn a_save_that_runs_out_of_room_leaves_nothing_in_the_way() {
    let home = Home::new();
    let script = r#"trap '' XFSZ; ulimit -f 64; "$0" demo --save fight"#;
    let output = home.command("sh").args(["-c", script, PADFEEL]).output().unwrap();
    assert!(text(&output.stderr).contains("cannot save"), "{output:?}");
    assert_eq!(home.path("fight").read_dir().unwrap().count(), 0);
}
