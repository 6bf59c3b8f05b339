//! Other programs that a launch script starts get no keys and are not recorded, whatever they are called.

use x11rb::protocol::xproto::ConnectionExt;

use crate::desktop::*;
use crate::launch::*;

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_second_program_in_the_background_gets_no_keys_and_is_named() {
    let mut desktop = Desktop::start(&["--profile", "fps"]);
    desktop.walk_jump_and_fire();
    for program in ["notes", "gedit"] {
        let window = run_xev(&desktop.home, &mut desktop.game, program);
        desktop.focus(window);
        assert_eq!(desktop.presses_for_a_button(), 0);
        assert!(!desktop.home.read(&format!("{program}.log")).contains("KeyPress"));
        desktop.x.kill_client(window).unwrap().check().unwrap();
        desktop.walk_jump_and_fire();
    }
    assert!(
        desktop.game.log().contains("notes gets no keys and is not recorded: the game appears to be xev")
    );
}

#[test]
#[ignore = "needs a sound server: cargo xtask test game"]
fn a_helper_that_plays_first_is_dropped_for_the_game() {
    let home = Home::new();
    let mut server = sound_server(&home, PULSEAUDIO);
    server.ask("for name in game chat Discord; do cp $(command -v pacat) $name; done");
    let mut script = Shell::start(&mut home.padfeel_alone(&[]), home.path("log"));
    let play_bangs = "--file-format --latency-msec=100 bangs.wav";
    script.tell(&format!("./Discord {play_bangs} &"));
    wait_until("the known program plays", || server.ask("pactl list short sink-inputs | wc -l") == "1");
    home.fresh_report();
    assert_eq!(home.fresh_report()["sound_streams"], 0);

    script.tell(&format!("./chat {play_bangs} &"));
    home.wait_for_more("pulses_detected", 1);
    script.tell("./game --latency-msec=100 /dev/zero");
    wait_until("the helper is named", || script.log().contains("chat gets no keys and is not recorded"));
    let detected_count = home.fresh_report()["pulses_detected"].clone();
    home.wait_for_more("frames_heard", 2 * 48_000);
    assert_eq!((&home.report()["pulses_detected"], home.count("sound_streams")), (&detected_count, 1));
}
