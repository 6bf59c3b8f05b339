//! No key, click or motion reaches another window or the desktop, whatever happens to padfeel or the X server.

use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt, GrabMode, InputFocus, ModMask, StackMode, Window,
};
use x11rb::{CURRENT_TIME, NONE};

use crate::desktop::*;
use crate::launch::*;

const CTRL: u8 = 37;

const F4: u8 = 70;
const F12: u8 = 96;
const RIGHT: u8 = 114;
/// Longer than the server's delay of 660 ms before it repeats a key.
const REPEAT_WAIT: Duration = Duration::from_secs(1);

impl Desktop {
    fn start_with_bindings(bindings: &str) -> Self {
        Self::start_with(&["--profile", "profile.toml"], |home, _| {
            fs::write(home.path("profile.toml"), format!("[gameplay]\n{bindings}")).unwrap();
        })
    }

    /// Puts `window` in front, as a square of `size` pixels.
    fn move_window(&self, window: Window, [x, y]: [i32; 2], size: u32) {
        let geometry = ConfigureWindowAux::new().x(x).y(y).width(size).height(size).border_width(0);
        self.x.configure_window(window, &geometry.stack_mode(StackMode::ABOVE)).unwrap().check().unwrap();
    }

    /// Makes the game a window from 50 to 149 on both axes, over another that fills the screen.
    fn arrange_windowed_game(&self) {
        self.move_window(self.other_window, [0, 0], 320);
        self.move_window(self.game_window, [50, 50], 100);
        self.warp_pointer([100, 100]);
        self.focus(self.game_window);
        self.take_events();
    }

    fn warp_pointer(&self, [x, y]: [i16; 2]) {
        self.x.warp_pointer(NONE, self.other_window, 0, 0, 0, 0, x, y).unwrap().check().unwrap();
    }

    fn get_pointer(&self) -> [i16; 2] {
        let pointer = self.x.query_pointer(self.other_window).unwrap().reply().unwrap();
        [pointer.root_x, pointer.root_y]
    }

    /// Moves the focus without waiting for padfeel to notice.
    fn set_focus(&self, window: Window) {
        self.x.set_input_focus(InputFocus::NONE, window, CURRENT_TIME).unwrap().check().unwrap();
    }
}

fn send_signal(pid: &str, signal: Signal) {
    kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap(), signal).unwrap();
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn the_stick_cannot_carry_the_pointer_out_of_a_windowed_game() {
    let desktop = Desktop::start(&["--profile", "fps"]);
    desktop.arrange_windowed_game();
    for (index, (tilt, corner)) in [(1, [149, 149]), (-1, [50, 50])].into_iter().enumerate() {
        let sticks = json!({ "rx": tilt, "ry": -tilt });
        desktop.pad.hold(json!({ "sticks": sticks }));
        wait_until("the pointer is in the corner", || desktop.get_pointer() == corner);
        desktop.pad.hold(json!({ "sticks": sticks, "triggers": { "rt": 1 } }));
        wait_until("the game has the click", || desktop.count_game_events("ButtonPress") == index + 1);
    }
    let events = desktop.take_events();
    assert!(
        !events.iter().any(|event| matches!(event, Event::EnterNotify(_) | Event::ButtonPress(_))),
        "{events:?}"
    );
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_click_never_lands_on_another_window_that_is_under_the_pointer() {
    let desktop = Desktop::start(&["--profile", "fps"]);
    desktop.arrange_windowed_game();
    desktop.warp_pointer([200, 100]);
    desktop.pad.hold(json!({ "buttons": ["RSHOULDER"] }));
    wait_until("the game has the wheel", || desktop.count_game_events("ButtonPress") == 1);
    assert_eq!(desktop.get_pointer(), [149, 100]);

    let notification = open_window(&desktop.x, true);
    desktop.move_window(notification, [140, 90], 20);
    desktop.pad.hold(json!({ "buttons": ["B"], "triggers": { "rt": 1 } }));
    desktop.wait_for("firing", true);
    assert_eq!(desktop.held(), (vec![CTRL], false));
    desktop.x.destroy_window(notification).unwrap().check().unwrap();
    wait_until("the game has the click", || desktop.count_game_events("ButtonPress") == 2);
    assert_eq!(desktop.take_leaked_presses(), [0; 0]);
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_press_that_races_with_a_focus_change_does_not_reach_the_other_window() {
    let desktop = Desktop::start_with_bindings("a = \"left_ctrl\"\nb = \"w\"");
    for _ in 0..10 {
        desktop.set_focus(desktop.game_window);
        desktop.pad.hold(json!({ "buttons": ["A"] }));
        wait_until("the game has the keyboard", || desktop.held().0 == [CTRL]);
        // padfeel wakes to find both the press and the focus change waiting.
        desktop.game.signal(Signal::STOP);
        desktop.pad.hold(json!({ "buttons": ["B"] }));
        thread::sleep(Duration::from_millis(50));
        desktop.set_focus(desktop.other_window);
        desktop.game.signal(Signal::CONT);
        desktop.wait_for_release();
        thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(desktop.take_leaked_presses(), [0; 0]);
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_held_key_repeats_in_the_game_until_released_and_the_servers_repeat_settings_stay() {
    let mut desktop = Desktop::start(&["--profile", "fps"]);
    let get_repeats = || desktop.x.get_keyboard_control().unwrap().reply().unwrap().auto_repeats;
    let expected_repeats = get_repeats();
    desktop.focus(desktop.game_window);
    desktop.pad.hold(json!({ "sticks": { "ly": 1 } }));
    wait_until("the key repeats", || desktop.count_game_events("KeyPress") > 5);
    assert_eq!(get_repeats(), expected_repeats);

    // No repeat may follow a release from elsewhere, as nothing would end it.
    desktop.server.ask("xdotool keyup w");
    desktop.home.fresh_report();
    let press_count = desktop.count_game_events("KeyPress");
    desktop.home.fresh_report();
    assert_eq!(desktop.count_game_events("KeyPress"), press_count);
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn while_padfeel_is_stopped_its_keys_are_released_and_afterwards_pressed_again() {
    let desktop = Desktop::start(&["--profile", "fps"]);
    desktop.walk_jump_and_fire();
    desktop.game.signal(Signal::STOP);
    let start = Instant::now();
    desktop.wait_for_release();
    assert!(start.elapsed() < Duration::from_secs(3), "the release took {:?}", start.elapsed());
    desktop.game.signal(Signal::CONT);
    desktop.walk_jump_and_fire_once_focused();
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_held_key_does_not_repeat_into_another_window_even_with_the_watchdog_stopped() {
    let desktop = Desktop::start(&["--profile", "fps"]);
    desktop.walk_jump_and_fire();
    let watchdog = desktop.home.find_watchdog().to_string();
    send_signal(&watchdog, Signal::STOP);
    desktop.game.signal(Signal::STOP);
    desktop.set_focus(desktop.other_window);
    thread::sleep(REPEAT_WAIT);
    send_signal(&watchdog, Signal::CONT);
    desktop.game.signal(Signal::CONT);
    desktop.wait_for_release();
    assert_eq!(desktop.take_leaked_presses(), [0; 0]);
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn no_key_sticks_when_padfeel_and_all_its_children_are_killed() {
    let mut desktop = Desktop::start(&["--profile", "fps"]);
    desktop.walk_jump_and_fire();
    let children = desktop.server.ask(&format!("cat /proc/{}/task/*/children", desktop.game.pid()));
    desktop.game.signal(Signal::STOP);
    children.split_whitespace().for_each(|child| send_signal(child, Signal::KILL));
    desktop.game.signal(Signal::KILL);
    desktop.wait_for_release();
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_stalled_server_holds_up_neither_the_session_nor_the_release_at_its_end() {
    let mut desktop = Desktop::start(&["--profile", "fps"]);
    let server = desktop.server.ask("echo $!");
    desktop.walk_jump_and_fire();
    send_signal(&server, Signal::STOP);
    desktop.pad.hold(json!({ "buttons": ["B"], "sticks": { "ly": 1, "rx": 1 } }));
    desktop.home.wait_for_more("controller_captures", 500);
    desktop.game.signal(Signal::TERM);
    desktop.game.finish();
    send_signal(&server, Signal::CONT);
    desktop.wait_for_release();
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn the_display_does_not_stay_grabbed_when_padfeel_is_stopped_within_a_press() {
    let mut desktop = Desktop::start(&["--profile", "fps"]);
    let server = desktop.server.ask("echo $!");
    desktop.focus(desktop.game_window);
    // padfeel asks for the grab, and is stopped while it waits up to 250 ms for the server's reply.
    send_signal(&server, Signal::STOP);
    desktop.pad.hold(json!({ "buttons": ["B"] }));
    thread::sleep(Duration::from_millis(120));
    desktop.game.signal(Signal::STOP);
    send_signal(&server, Signal::CONT);
    thread::sleep(Duration::from_millis(100));
    assert_eq!(desktop.server.ask("timeout 10 xdotool getmouselocation >/dev/null; echo $?"), "0");
    desktop.game.signal(Signal::CONT);
    wait_until("the press is sent", || desktop.held().0 == [CTRL]);
}

#[test]
#[ignore = "needs an X server and Openbox: cargo xtask test game"]
fn bindings_that_are_held_together_form_no_standard_shortcut() {
    let bindings = "lb = \"left_alt\"\nrb = \"left_ctrl\"\na = \"f4\"\nb = \"right\"";
    let mut desktop = Desktop::start_with_bindings(bindings);
    desktop.start_window_manager();
    desktop.wait_for("focused", true);
    for (buttons, expected_keys) in [
        (json!(["LSHOULDER"]), vec![ALT]),
        (json!(["LSHOULDER", "A"]), vec![F4]),
        (json!(["LSHOULDER", "B"]), vec![ALT, RIGHT]),
        (json!(["LSHOULDER", "RSHOULDER", "B"]), vec![CTRL, RIGHT]),
    ] {
        desktop.pad.hold(json!({ "buttons": buttons }));
        wait_until(&format!("{expected_keys:?} are held"), || desktop.held().0 == expected_keys);
    }
    wait_until("the game has F4", || desktop.count_game_events("F4") > 0);
    assert_eq!(desktop.server.ask("xdotool get_desktop"), "0");
    assert!(desktop.game.log().contains("left_alt is withheld"));
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn a_key_that_another_program_has_as_a_global_shortcut_is_not_sent() {
    let desktop = Desktop::start_with_bindings("a = \"f12\"\nb = \"w\"");
    let root = desktop.x.query_tree(desktop.other_window).unwrap().reply().unwrap().root;
    let grab = desktop.x.grab_key(false, root, ModMask::default(), F12, GrabMode::ASYNC, GrabMode::ASYNC);
    grab.unwrap().check().unwrap();
    desktop.focus(desktop.game_window);
    desktop.pad.hold(json!({ "buttons": ["A", "B"] }));
    wait_until("the other key is held", || desktop.held().0 == [W]);
    wait_until("the key is named", || desktop.game.log().contains("f12 was not sent"));
    assert_eq!(desktop.take_leaked_presses(), [0; 0]);
}

#[test]
#[ignore = "needs an X server: cargo xtask test game"]
fn under_two_launchers_one_press_is_one_notch_of_the_wheel() {
    for outer_options in [&["--profile", "fps"][..], &[]] {
        let desktop = Desktop::start_with(outer_options, |_, padfeel| {
            padfeel.args(["env", "PADFEEL_REPORT=inner.json", PADFEEL, "run", "--profile", "fps", "--"]);
        });
        desktop.walk_jump_and_fire();
        desktop.pad.hold(json!({ "buttons": ["RSHOULDER"] }));
        desktop.wait_for_release();
        desktop.home.fresh_report();
        assert_eq!(desktop.count_game_events("ButtonPress"), 2, "the trigger's click and one notch");
    }
}
