//! Keys follow the focus on a real X server, and are released however the game or padfeel ends.

use std::fs;

use rustix::process::{Signal, geteuid};
use serde_json::json;
use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{ConnectionExt, GrabMode, InputFocus};

use crate::desktop::*;
use crate::launch::*;

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn keys_reach_the_game_and_never_another_window() {
    let desktop = Desktop::start(&["--profile", "fps"]);
    assert_eq!(desktop.presses_for_a_button(), 0);
    desktop.walk_jump_and_fire();
    wait_until("the game has the keys", || desktop.home.read("xev.log").contains("keysym 0x77, w"));
    desktop.focus(desktop.other_window);
    desktop.wait_for_release();
    assert_eq!(desktop.presses_for_a_button(), 0);
    assert_eq!(desktop.take_leaked_presses(), [0; 0]);
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_browser_that_the_game_opens_gets_no_keys_and_is_not_waited_for() {
    let mut desktop = Desktop::start(&["--profile", "fps"]);
    desktop.walk_jump_and_fire();
    let browser = run_xev(&desktop.home, &mut desktop.game, "firefox");
    desktop.focus(browser);
    desktop.wait_for_release();
    assert_eq!(desktop.presses_for_a_button(), 0);
    desktop.x.kill_client(desktop.game_window).unwrap().check().unwrap();
    assert!(desktop.game.finish().success());
}

#[test]
#[ignore = "needs an X server and Openbox: cargo xtask test game"]
fn under_a_window_manager_alt_tab_takes_the_keys_away_and_brings_them_back() {
    let mut desktop = Desktop::start(&["--profile", "fps"]);
    desktop.start_window_manager();
    for _ in 0..2 {
        desktop.walk_jump_and_fire_once_focused();
        desktop.server.ask("xdotool keydown alt key Tab");
        desktop.wait_for("focused", false);
        desktop.server.ask("xdotool keyup alt");
        let focus = || desktop.x.get_input_focus().unwrap().reply().unwrap().focus;
        wait_until("the other window is in front", || focus() == desktop.other_window);
        desktop.wait_for_release();
        assert_eq!(desktop.presses_for_a_button(), 0);
        // Alt is the test's own.
        assert!(desktop.take_leaked_presses().iter().all(|&keycode| keycode == ALT));
        desktop.server.ask("xdotool key alt+Tab");
    }
    desktop.walk_jump_and_fire_once_focused();
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_screen_locker_gets_no_keys() {
    let desktop = Desktop::start(&["--profile", "fps"]);
    desktop.walk_jump_and_fire();
    let locker = open_window(&desktop.x, true);
    desktop
        .x
        .grab_keyboard(false, locker, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC)
        .unwrap()
        .reply()
        .unwrap();
    desktop.wait_for_release();
    assert_eq!(desktop.presses_for_a_button(), 0);
    assert_eq!(desktop.take_leaked_presses(), [0; 0]);
    desktop.x.destroy_window(locker).unwrap().check().unwrap();
    desktop.wait_for("focused", true);
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_game_that_gets_the_focus_during_a_grab_of_its_window_gets_keys() {
    let desktop = Desktop::start(&["--profile", "fps"]);
    desktop.home.fresh_report();
    let grab =
        desktop.x.grab_keyboard(false, desktop.game_window, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC);
    grab.unwrap().reply().unwrap();
    desktop.walk_jump_and_fire();
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn with_no_window_manager_the_window_under_the_pointer_has_the_keys() {
    let desktop = Desktop::start(&["--profile", "fps"]);
    desktop
        .x
        .set_input_focus(InputFocus::NONE, InputFocus::POINTER_ROOT, CURRENT_TIME)
        .unwrap()
        .check()
        .unwrap();
    desktop.wait_for("focused", true);
    let cover = open_window(&desktop.x, false);
    desktop.x.warp_pointer(x11rb::NONE, cover, 0, 0, 0, 0, 5, 5).unwrap().check().unwrap();
    desktop.wait_for("focused", false);
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn no_button_sticks_when_padfeel_is_killed_and_the_game_goes_on() {
    let mut desktop = Desktop::start(&["--profile", "fps"]);
    desktop.walk_jump_and_fire();
    desktop.game.signal(Signal::KILL);
    desktop.wait_for_release();
    desktop.game.tell("touch alive");
    wait_until("the game answers", || desktop.home.path("alive").exists());
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn no_button_sticks_on_ctrl_c_ctrl_z_or_the_games_exit() {
    for signal in [Some(Signal::INT), Some(Signal::TSTP), None] {
        let mut desktop = Desktop::start(&["--profile", "fps"]);
        desktop.walk_jump_and_fire();
        desktop.game.tell("trap '' INT TSTP");
        desktop.game.ask("true");
        match signal {
            Some(signal) => desktop.game.signal(signal),
            None => desktop.game.tell("kill $!; exit 3"),
        }
        desktop.wait_for_release();
        if signal == Some(Signal::TSTP) {
            desktop.game.signal(Signal::KILL);
        }
    }
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn with_no_profile_no_key_is_sent_and_the_real_mouse_opens_the_fire_window() {
    let mut desktop = Desktop::start(&[]);
    desktop.focus(desktop.game_window);
    assert_eq!(desktop.presses_for_a_button(), 0);
    assert!(desktop.home.report()["key_route"].is_null());
    for (action, firing) in [("mousedown", true), ("mouseup", false)] {
        desktop.game.ask(&format!("xdotool {action} 1"));
        desktop.wait_for("firing", firing);
    }
}

#[test]
#[ignore = "needs an X server and a sound server: cargo xtask test game"]
fn an_ordinary_user_gets_keys_and_haptics() {
    let home = Home::new();
    home.share();
    fs::copy(rig_script(PIPEWIRE), home.path(PIPEWIRE)).unwrap();
    write_bangs(&home);
    let mut command = home.command("env");
    if geteuid().is_root() {
        command.args(AS_NOBODY);
    }
    let mut user = Shell::start(command.arg("sh").arg(home.path(PIPEWIRE)), home.path("log"));
    assert_ne!(user.ask("id -u"), "0");
    start_display(&home, &mut user);
    user.tell("export DISPLAY=:$(cat display) PADFEEL_REPORT=report.json PADFEEL_PROBE_INPUT_FILE=pad.json");
    user.tell(&format!(
        "./padfeel run --profile fps -- sh -c '{PLAY_BANGS} & stdbuf -oL xev -geometry 320x240' >events &"
    ));

    wait_until("the game has focus", || home.report()["focused"] == true);
    let pad = FilePad::at(home.path("pad.json"));
    pad.hold(json!({ "buttons": ["A"] }));
    wait_until("the game has the key", || home.read("events").contains("keysym 0x20, space"));
    home.wait_for_more("pulses_played", 1);
    assert!(!user.log().contains("warning"));
}
