use padfeel_core::pad::Button;
use padfeel_core::{Event, Profile};

use crate::halo::{Build, CURSOR, Halo, IN_SHELL};

fn in_menu(variables: &[(&str, &str)]) -> Halo {
    let mut halo = Halo::start(Build::Patched, variables);
    halo.set(IN_SHELL, 1, 1);
    halo
}

#[test]
fn key_and_look_scripts_play_on_their_frames() {
    let mut halo = Halo::start(Build::AnotherGame, &[("KEYSEQ", "2:3:11,oops"), ("LOOKSEQ", "1:4:3:-1")]);
    let frames = [(); 5].map(|()| {
        halo.run(1);
        halo.keys().concat()
    });
    assert_eq!(
        (frames, halo.engine.report().input.mouse_counts),
        (["", "+w", "", "-w", ""].map(String::from), [12, -4])
    );
}

#[test]
fn a_scripted_key_outlasts_the_pads_and_ends_with_focus() {
    let mut halo = Halo::start(Build::Patched, &[("KEYSEQ", "1:99:12")]).with_pad();
    halo.run(1);
    halo.hold(&[Button::X]);
    halo.hold(&[]);
    assert_eq!(halo.keys(), ["+e", "+r", "-r"]);
    halo.send(Event::Focus(false));
    assert_eq!(halo.keys(), ["-e"]);
}

#[test]
fn a_scripted_pad_is_connected_and_goes_through_the_bindings() {
    let mut halo = Halo::start(Build::Patched, &[("PADSEQ", "2:2:A"), ("STICKSEQ", "4:5:0:1:0:0")]);
    assert!(halo.engine.report().controller_connected);
    halo.hold(&[Button::Y]);
    halo.run(6);
    assert_eq!(halo.keys(), ["+space", "-space", "+w", "-w"]);
}

#[test]
fn each_probe_mode_presses_its_own_buttons_unless_told_not_to() {
    for (mode, presses) in [
        ("neutral", ""),
        ("dpad", "+down+up+right+left"),
        ("cross", "+enter"),
        ("down", "+down"),
        ("enter", "+enter"),
        ("back", "+enter+escape"),
        ("profile", "+enter"),
        ("difficulty", "+enter+enter+enter"),
        ("difficulty-key", "+enter+enter+enter"),
        ("launch", "+enter+enter+enter+enter+enter+escape+enter+escape"),
    ] {
        for (second, presses) in [("UNUSED", presses), ("NO_PROBE_INPUT", "")] {
            let mut halo = in_menu(&[("PROBE_MODE", mode), (second, "1")]);
            halo.run(1300);
            let pressed: String = halo.keys().into_iter().filter(|key| key.starts_with('+')).collect();
            assert_eq!((&*pressed, halo.engine.report().controller_connected), (presses, true), "{mode}");
        }
    }
}

#[test]
fn the_frame_limit_ends_the_probe_and_its_presses() {
    let mut halo = in_menu(&[("PROBE_FRAMES", "10"), ("KEYSEQ", "1:99:11")]);
    halo.run(9);
    assert!(!halo.engine.probe_has_ended());
    halo.run(1);
    assert!(halo.engine.probe_has_ended());
    halo.run(1);
    assert_eq!(halo.keys(), ["+w", "-w"]);
}

#[test]
fn the_mailbox_takes_over_at_its_frame_for_its_seconds_and_shuts_out_key_scripts() {
    let limits = [("PROBE_INPUT_FROM_FRAME", "10"), ("PROBE_LIVE_SECONDS", "1")];
    let variables =
        [("PROBE_INPUT_FILE", "pad.json"), ("KEYSEQ", "1:99:11"), ("PADSEQ", "2:3:B"), limits[0], limits[1]];
    let mut halo = in_menu(&variables).with_pad();
    halo.hold(&[Button::A]);
    halo.run(9);
    assert_eq!(halo.keys(), ["+escape", "-escape"]);
    halo.run(50);
    assert_eq!((halo.keys().concat(), halo.engine.probe_has_ended()), ("+enter".into(), false));
    halo.run(1);
    assert_eq!((halo.keys().concat(), halo.engine.probe_has_ended()), ("-enter".into(), true));
}

#[test]
fn ordinary_play_has_no_time_limit() {
    let mut halo = in_menu(&[]);
    halo.now = std::time::Duration::from_secs(100_000);
    halo.run(1);
    assert!(!halo.engine.probe_has_ended());
}

#[test]
fn the_pointer_probe_hovers_from_frame_300() {
    let mut halo = in_menu(&[("PROBE_POINTER", "0.75,0.5")]);
    halo.run(299);
    assert_eq!(halo.cursor(), [0, 0]);
    halo.run(4);
    assert_eq!((halo.cursor(), halo.clicks.len()), ([479, 240], 0));
}

#[test]
fn the_cursor_probes_write_the_sections_of_a_working_profile() {
    let mut halo =
        in_menu(&[("PROBE_FIND_CURSOR", "1"), ("PROBE_MOUSE_TRACE", "1"), ("PROBE_MOUSE_STAIR", "1")]);
    halo.run(1000);
    let found = halo.engine.cursor_measurement().unwrap();
    assert_eq!(found.cursor.unwrap().1, CURSOR);
    let pointer = Profile::parse("new", &found.to_string()).unwrap().pointer;
    assert_eq!((pointer.size, pointer.curve.linear_up_to, halo.memory.writes), ([640, 480], 5, 0));
    assert!((pointer.curve.acceleration - 0.047).abs() < 0.001, "{found}");
}
