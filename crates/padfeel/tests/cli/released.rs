//! Files that padfeel 0.1.0 wrote, which every later version must open. Never regenerate those in `format-1/`.

use std::fs;
use std::path::Path;

use padfeel_core::Profile;
use serde_json::{Value, json};

use crate::launch::Home;
use crate::{padfeel, printed, text};

fn fixture(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/format-1").join(name).display().to_string()
}

#[test]
fn a_released_recording_replays_to_its_end() {
    for (name, summary) in [
        ("demo.padfeel", "replayed 0:04.0 of profile"),
        ("every-event.padfeel", "replayed 0:02.5 of profile"),
    ] {
        let output = padfeel(&Home::new(), &["replay", &fixture(name)]);
        assert!(output.status.success() && text(&output.stderr).contains(summary), "{output:?}");
        assert!(text(&output.stdout).contains("rumble  low"), "{output:?}");
    }
}

#[test]
fn a_released_recording_with_other_outputs_shows_the_first_difference() {
    let home = Home::new();
    let recording = fs::read_to_string(fixture("demo.padfeel")).unwrap();
    // An engine that produces no motor output stands in for a later release.
    fs::write(home.path("old.padfeel"), recording.replace(r#""haptics":true"#, r#""haptics":false"#))
        .unwrap();
    let output = padfeel(&home, &["replay", "old.padfeel"]);
    let message = text(&output.stderr);
    assert!(output.status.success() && message.contains("from another release"), "{message}");
    assert!(message.contains("The first difference is between 0:0"), "{message}");
}

#[test]
fn released_settings_all_apply() {
    let home = Home::new();
    fs::create_dir_all(home.path(".config/padfeel")).unwrap();
    fs::copy(fixture("settings.toml"), home.path(".config/padfeel/settings.toml")).unwrap();
    printed(&home, &["run", "--profile", "fps", "--record", "run.padfeel", "--", "true"]);
    let header: Value = serde_json::from_str(home.read("run.padfeel").lines().next().unwrap()).unwrap();
    let keys = ["strength", "sensitivity", "look_scale", "invert_look", "gyro_aim"];
    assert_eq!(json!(keys.map(|key| &header["settings"][key])), json!([1.1, 0.45, 50.5, true, "on"]));
}

#[test]
fn a_released_profile_opens_whole() {
    let path = fixture("halo.toml");
    let controls = printed(&Home::new(), &["profile", &path]);
    assert!(controls.starts_with("Halo PC 1.10") && controls.contains("mouse_left"), "{controls}");
    let Profile { layers, memory, probes, executable, pointer, .. } =
        Profile::parse("halo", &fs::read_to_string(path).unwrap()).unwrap();
    assert_eq!([&layers.gameplay, &layers.menu].map(|layer| layer.bindings.len()), [24, 11]);
    assert_eq!([memory.watch.len(), memory.write.len(), probes.len()], [10, 4, 4]);
    assert!(memory.menu.is_some() && memory.cursor.is_some() && executable.is_given());
    assert_eq!(pointer.max_counts, 75);
}

#[test]
fn a_released_install_is_undone() {
    let home = Home::new();
    fs::create_dir(home.path("game")).unwrap();
    fs::copy(fixture("padfeel-install.json"), home.path("game/padfeel-install.json")).unwrap();
    fs::copy(fixture("halo.toml"), home.path("game/padfeel.toml")).unwrap();
    fs::write(home.path("game/dsound.dll"), "padfeel_attach").unwrap();
    fs::write(home.path("game/dsoundHooked.dll"), "another mod").unwrap();
    printed(&home, &["uninstall", "game"]);
    assert_eq!(home.read("game/DSOUND.DLL"), "another mod");
    assert_eq!(home.path("game").read_dir().unwrap().count(), 1);
}
