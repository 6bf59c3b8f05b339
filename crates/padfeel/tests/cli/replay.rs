//! `padfeel run --record`, and then `padfeel replay`.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::launch::{FilePad, wait_until};
use crate::launch::{Home, PADFEEL};
use crate::{padfeel, printed, refusal, text};

#[test]
fn a_recorded_run_replays_exactly_and_damage_is_told_from_a_cut() {
    let home = Home::new();
    let pad = FilePad::at(home.path("pad.json"));
    pad.hold(json!({}));
    let mut demo = home.command(PADFEEL);
    demo.arg("demo").env("PADFEEL_PROFILE", "fps").env("PADFEEL_RECORD", "run.padfeel");
    demo.env("PADFEEL_PROBE_INPUT_FILE", "pad.json").env("PADFEEL_REPORT", "report.json");
    let demo = demo.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the demo plays", || home.count("frames_heard") > 0);
    pad.hold(json!({ "buttons": ["A"] }));
    assert!(demo.wait_with_output().unwrap().status.success());

    let lines = printed(&home, &["replay", "run.padfeel", "--json"]);
    let outputs: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let count =
        |is_wanted: fn(&Value) -> bool| outputs.iter().filter(|output| is_wanted(output)).count() as u64;
    assert_eq!(count(|output| output["input"]["key"]["down"] == true), home.count("presses"));
    assert_eq!(count(|output| output["haptic"].is_object()), home.count("writes"));
    let list = printed(&home, &["replay", "run.padfeel"]);
    assert!(
        ["key     space down", "key     space up", "rumble  off"].iter().all(|line| list.contains(line)),
        "{list}"
    );

    let recording = home.read("run.padfeel");
    fs::write(home.path("cut.padfeel"), &recording[..recording.len() - 5]).unwrap();
    let cut = padfeel(&home, &["replay", "cut.padfeel"]);
    assert!(cut.status.success() && text(&cut.stderr).contains("cut short"));
    assert_eq!(text(&cut.stdout), list);

    fs::write(home.path("edited.padfeel"), recording.replace(r#""strength":1.0"#, r#""strength":0.5"#))
        .unwrap();
    assert!(refusal(&home, &["replay", "edited.padfeel"]).contains("differs from the recorded run"));
    assert!(refusal(&home, &["replay", "report.json"]).contains("not a padfeel recording"));
}
