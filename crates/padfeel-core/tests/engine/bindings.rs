use padfeel_core::pad::{Button, PadInfo, Snapshot};
use padfeel_core::{Event, FrameClock, Profile};

use crate::rig::Rig;

/// Halo's bindings, with the menu told by the cursor in place of the game's memory.
fn halo(settings: &[(&str, &str)]) -> Rig {
    let source = format!("menu_follows_cursor = true\n{}", Profile::bundled("halo").unwrap().source());
    let mut rig = Rig::new(&source, settings);
    rig.send(Event::CursorCaptured(true));
    rig
}

fn play(gameplay: &str, script: &str) -> String {
    Rig::new(&format!("[gameplay]\n{gameplay}"), &[]).play(script)
}

#[test]
fn each_button_presses_and_releases_halo_s_key() {
    for (button, keys) in [
        ("a", "+space -space"),
        ("b", "+left_ctrl -left_ctrl"),
        ("x", "+e +r -r -e"),
        ("y", "+tab -tab"),
        ("left_shoulder", "+mouse_right -mouse_right"),
        ("right_shoulder", "+f -f"),
        ("left_trigger", "+z -z"),
        ("right_trigger", "+mouse_left -mouse_left"),
        ("left_thumb", "+left_ctrl -left_ctrl"),
        ("right_thumb", "+z -z"),
        ("start", "+escape -escape"),
        ("back", "+f1 -f1"),
        ("dpad_up", "+q -q"),
        ("dpad_down", "+g -g"),
        ("dpad_left", "+r -r"),
        ("dpad_right", "+x -x"),
    ] {
        assert_eq!(halo(&[]).play(&format!("+{button} -{button}")), keys, "{button}");
    }
}

#[test]
fn a_key_that_two_buttons_share_stays_down_until_both_are_up() {
    assert_eq!(halo(&[]).play("+b +left_thumb -b 10"), "+left_ctrl");
}

#[test]
fn sticks_and_triggers_press_past_their_thresholds_without_chatter() {
    let mut rig = halo(&[]);
    for (stick, trigger, keys) in [
        ([0.34, 0.34], 0.24, ""),
        ([-0.36, 0.36], 0.26, "+mouse_left +w +a"),
        ([-0.33, 0.33], 0.23, ""),
        ([0.0, -1.0], 0.1, "-a -w -mouse_left +s"),
    ] {
        rig.change_pad(|pad| (pad.left_stick, pad.right_trigger) = (stick, trigger));
        assert_eq!(rig.take_keys(), keys);
    }
}

#[test]
fn menus_get_arrows_enter_and_escape_but_no_mouse_buttons() {
    let mut rig = halo(&[]);
    rig.send(Event::CursorCaptured(false));
    assert_eq!(rig.play("+a -a +b -b +x +right_trigger +dpad_left"), "+enter -enter +escape -escape +left");
    rig.change_pad(|pad| pad.left_stick = [0.5, -0.6]);
    assert_eq!(rig.take_keys(), "+down");
}

#[test]
fn opposite_directions_cancel_in_menus() {
    let mut rig = halo(&[]);
    rig.send(Event::CursorCaptured(false));
    rig.change_pad(|pad| pad.left_stick = [0.0, 1.0]);
    assert_eq!(rig.play("+dpad_down -dpad_down"), "+up -up +up");
}

#[test]
fn a_button_held_into_a_menu_and_back_presses_nothing_new() {
    let mut rig = halo(&[]);
    assert_eq!(rig.play("+a"), "+space");
    rig.send(Event::CursorCaptured(false));
    assert_eq!(rig.play("100"), "-space");
    assert_eq!(rig.play("-a +a"), "+enter");
    rig.send(Event::CursorCaptured(true));
    assert_eq!(rig.play("100 -a"), "-enter");
}

#[test]
fn the_pad_alone_opens_and_leaves_a_menu() {
    let mut rig = Rig::new("openarena", &[]);
    assert_eq!(
        rig.play("+start 50 -start +dpad_down -dpad_down +a -a"),
        "+escape -escape +down -down +enter -enter"
    );
    assert_eq!(rig.play("+right_trigger 50 -right_trigger +a"), "+space");
}

#[test]
fn a_tap_between_two_steps_is_not_lost() {
    assert_eq!(play("a = 'space'", "+a -a"), "+space -space");
}

#[test]
fn a_short_press_taps_and_a_long_one_holds() {
    let binding = "a = { tap = 'r', hold = 'e' }";
    assert_eq!(play(binding, "+a 200 -a 100"), "+r -r");
    assert_eq!(play(binding, "+a 300 -a 100"), "+e -e");
    assert_eq!(play(binding, "+a 10 -a 10 +a 10 -a 100"), "+r -r +r -r");
}

#[test]
fn a_toggle_lasts_until_the_next_press() {
    let mut rig = Rig::new("[gameplay]\nb = { toggle = 'c' }", &[]);
    assert_eq!(rig.play("+b -b 1000"), "+c");
    assert_eq!(rig.play("+b -b"), "-c");
}

#[test]
fn a_chord_replaces_its_members_in_either_order() {
    let bindings = "a = '1'\nb = '2'\n'a+b' = '3'";
    assert_eq!(play(bindings, "+a 20 +b 100 -a -b 100"), "+3 -3");
    assert_eq!(play(bindings, "+b +a 100 -a 100 -b"), "+3 -3");
    assert_eq!(play(bindings, "+a 100 +b -b -a"), "+1 -1 +3 -3");
    assert_eq!(play(bindings, "+a 5 -a 100"), "+1 -1");
}

#[test]
fn changing_layer_neither_drops_a_held_key_nor_invents_a_press() {
    let profile = "a = '1'\nb = '2'\nleft_shoulder = 'layer:alt'\n[layers.alt]\na = '9'";
    assert_eq!(play(profile, "+a +left_shoulder 50 -a +a +b -left_shoulder 50"), "+1 -1 +9 +2");
}

#[test]
fn the_wheel_turns_once_for_each_press() {
    assert_eq!(play("y = 'wheel_up'", "+y 500 -y +y"), "wheel_up wheel_up");
}

#[test]
fn no_key_sticks_on_unplug_swap_focus_loss_reload_or_exit() {
    let endings = [
        Event::PadDisconnected,
        Event::PadConnected(PadInfo::virtual_pad("another")),
        Event::Focus(false),
        Event::Profile(Box::new(Profile::bundled("fps").unwrap())),
        Event::Shutdown,
    ];
    for ending in endings {
        let mut rig =
            Rig::new("[gameplay]\na = '1'\nb = { toggle = '2' }\nx = { tap = '3' }\ny = 'mouse_left'", &[]);
        assert_eq!(rig.play("+a +b -b +x +y"), "+1 +2 +mouse_left");
        rig.send(ending.clone());
        assert_eq!(rig.play("500"), "-mouse_left -2 -1", "{ending:?}");
    }
}

#[test]
fn a_touchpad_click_ends_when_the_pad_is_unplugged() {
    let mut rig = Rig::new("fps", &[]);
    rig.play("+start -start +touchpad");
    rig.engine.frame(rig.now, FrameClock::Timer, None);
    assert_eq!(rig.play("1"), "+mouse_left");
    rig.send(Event::PadDisconnected);
    assert_eq!(rig.take_keys(), "-mouse_left");
}

#[test]
fn nothing_is_sent_to_another_window() {
    let mut rig = Rig::new("fps", &[]);
    rig.send(Event::Focus(false));
    rig.change_pad(|pad| (pad.left_stick, pad.right_stick) = ([1.0; 2], [1.0; 2]));
    assert_eq!((rig.play("+a +right_shoulder +start 500"), rig.take_motion()), (String::new(), [0, 0]));
}

#[test]
fn with_no_profile_the_game_gets_a_live_pad_and_no_keys() {
    let mut rig = Rig::new("", &[]);
    rig.change_pad(|pad| (pad.right_stick, pad.left_trigger, pad.right_trigger) = ([0.5, -1.0], 0.1, 1.0));
    assert_eq!((rig.play("+a +start 100"), rig.take_motion()), (String::new(), [0, 0]));
    assert_eq!(rig.gamepad(), Some(rig.pad.sanitised()));
    rig.send(Event::PadDisconnected);
    assert_eq!(rig.gamepad(), None);
}

#[test]
fn one_press_is_a_key_or_a_gamepad_button_and_never_both() {
    let mut keys = halo(&[]);
    keys.change_pad(|pad| pad.left_stick = [0.0, 1.0]);
    assert_eq!((keys.play("+a").as_str(), keys.gamepad()), ("+w +space", Some(Snapshot::default())));

    let mut analogue = halo(&[("pad_to_keys", "off")]);
    assert_eq!(analogue.play("+a +start"), "+escape");
    assert_eq!(analogue.gamepad().unwrap().buttons, [Button::A].into_iter().collect());
    analogue.send(Event::CursorCaptured(false));
    assert_eq!((analogue.play("-a +a").as_str(), analogue.gamepad()), ("+enter", Some(Snapshot::default())));
}

#[test]
fn a_profile_can_mix_analogue_sticks_with_keys() {
    let mut rig = Rig::new("[gameplay]\nleft_stick = 'gamepad'\na = 'space'", &[]);
    rig.change_pad(|pad| (pad.left_stick, pad.right_stick) = ([0.5, 0.0], [1.0, 0.0]));
    assert_eq!(rig.play("+a"), "+space");
    assert_eq!(rig.gamepad(), Some(Snapshot { left_stick: [0.5, 0.0], ..Snapshot::default() }));
}
