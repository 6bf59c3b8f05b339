//! DirectInput: the pad in games that call it in different ways. The clients make most of the checks.

use std::fs;

use crate::rig::{Game, Width, compile, sdl2, take_the_screen, widths};

const MIXED_PROFILE: &str = r#"
format = 1
title = "Mixed"
menu_follows_cursor = true
gameplay = { a = "space", left_stick = "gamepad" }
menu = { a = "enter" }
"#;

fn with_pad(game: Game) -> Game {
    game.env("PADFEEL_PROBE_INPUT_FILE", "pad.json")
}

fn with_halo_keys(width: Width, client: &str) -> Game {
    with_pad(Game::new(width, client)).env("PADFEEL_PROFILE", "halo")
}

fn with_mixed_profile(width: Width, client: &str) -> Game {
    let game = with_pad(Game::new(width, client));
    fs::write(game.dir().join("mixed.toml"), MIXED_PROFILE).unwrap();
    game.env("PADFEEL_PROFILE", "mixed.toml")
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn one_press_is_one_action_across_keyboard_mouse_and_gamepad() {
    let _screen = take_the_screen();
    for width in widths() {
        let run = with_halo_keys(width, "dinput/halo").run(&["keys_and_mouse"]);
        assert_eq!(run.report["keyboard_events"], 6, "{run}");
        assert!(run.report["gamepad_reads"].as_u64() > Some(3), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn both_triggers_read_full_together_and_half_a_stick_reads_half() {
    let _screen = take_the_screen();
    for width in widths() {
        with_halo_keys(width, "dinput/halo").env("HALO_PAD2KEY", "0").run(&["analogue"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_profile_mixes_analogue_sticks_with_keys_and_its_menu_follows_the_cursor() {
    let _screen = take_the_screen();
    for width in widths() {
        with_mixed_profile(width, "dinput/halo").run(&["mixed"]);
        with_mixed_profile(width, "dinput/samples").run(&["action_map"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_real_keyboard_and_mouse_work_beside_the_pad_and_a_click_counts_as_firing() {
    let _screen = take_the_screen();
    for width in widths() {
        with_halo_keys(width, "dinput/halo").run(&["real_devices"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_key_script_counts_the_games_own_frames() {
    let _screen = take_the_screen();
    for width in widths() {
        let run = Game::new(width, "dinput/halo").env("PADFEEL_KEYSEQ", "5:7:11").run(&["script"]);
        assert_eq!(run.report["frames"], 20, "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn switching_to_another_window_lets_go_and_coming_back_works() {
    let _screen = take_the_screen();
    for width in widths() {
        with_halo_keys(width, "dinput/halo").run(&["focus"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn winmm_does_not_get_the_virtual_gamepad_and_does_not_keep_the_focus() {
    let _screen = take_the_screen();
    for width in widths() {
        with_halo_keys(width, "dinput/halo").run(&["winmm"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn an_unread_release_of_a_real_key_survives_unacquire() {
    let _screen = take_the_screen();
    for width in widths() {
        with_halo_keys(width, "dinput/halo").run(&["reacquire"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_gamepad_is_there_before_a_pad_is_plugged_in() {
    let _screen = take_the_screen();
    for width in widths() {
        let run = Game::new(width, "dinput/halo").run(&["no_pad"]);
        assert_eq!(run.report["dinput_acquire_lost"], 100, "{run}");
        assert_eq!(run.log.matches("waiting for a pad").count(), 1, "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_panic_releases_the_pads_keys_and_leaves_the_keyboard_working() {
    let _screen = take_the_screen();
    for width in widths() {
        with_halo_keys(width, "dinput/halo").run(&["failure"]);
        with_halo_keys(width, "dinput/halo").run(&["failure_in_a_read"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn games_written_like_the_sdk_samples_are_played_with_the_pad() {
    let _screen = take_the_screen();
    for width in widths() {
        with_halo_keys(width, "dinput/samples").run(&["keyboard_and_mouse"]);
        with_pad(Game::new(width, "dinput/samples")).run(&["joystick"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_gamepad_answers_every_method_with_the_documented_result() {
    let _screen = take_the_screen();
    for width in widths() {
        with_pad(Game::new(width, "dinput/conformance")).run(&[]);
        let wide = compile(width, "dinput/conformance", &["-DUNICODE", "-D_UNICODE"]);
        with_pad(Game::without_padfeel(&wide).with_padfeel(width)).env("PADFEEL_POLL_OK", "1").run(&[]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn behind_another_mod_the_wheel_keeps_its_force_feedback_and_the_physical_pad_is_hidden() {
    for width in widths() {
        let game = Game::new(width, "dinput/wheel");
        game.add(&compile(width, "dinput/other_mod", &["-shared", "-Wl,--kill-at"]), "dinput8Hooked.dll");
        // A pad that padfeel is not reading stays the game's.
        game.run(&["Xbox pad", "Wheel", "padfeel Gamepad"]);
        with_pad(game).run(&["padfeel Gamepad", "Wheel"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn sdl2_reads_the_gamepad() {
    let _screen = take_the_screen();
    for width in widths() {
        let game = with_pad(Game::new(width, "dinput/sdl"));
        game.add(&sdl2(width), "SDL2.dll");
        game.run(&[]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn wines_controller_panel_lists_the_gamepad_and_shows_a_press() {
    let _screen = take_the_screen();
    for width in widths() {
        let panel = compile(width, "dinput/control_panel", &["-lgdi32"]);
        with_pad(Game::without_padfeel(&panel).with_padfeel(width)).run(&[]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn an_engine_may_open_devices_in_dllmain_read_them_on_many_threads_and_release_them_at_exit() {
    for width in widths() {
        let game = with_pad(Game::new(width, "dinput/engine"));
        game.add(&compile(width, "dinput/engine", &["-shared", "-DENGINE"]), "engine.dll");
        let run = game.run(&["play"]);
        assert!(run.stdout.is_empty() && run.report["gamepad_reads"].as_u64() > Some(1000), "{run}");
        assert_eq!(game.run(&["block_in_read"]).stdout, "");
    }
}
