//! padfeel's own SDL and XInput calls inside a game, with a mock XInput pad.

use crate::rig::{Game, sdl2, take_the_screen, widths};

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_game_s_sdl2_registers_for_raw_input_after_our_sdl_has_started() {
    let _screen = take_the_screen();
    for width in widths() {
        let game = Game::with_rumble(width, "xinput_pad");
        game.add(&sdl2(width), "SDL2.dll");
        game.run(&["starts_sdl2"]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_blocked_xinput_write_does_not_delay_input() {
    for width in widths() {
        let run = Game::with_rumble(width, "xinput_pad").run(&["blocks_a_write"]);
        assert_eq!(run.report["haptics_route"], "rumble through XInput", "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn an_xinput_pad_is_wireless_unless_its_battery_type_is_wired() {
    // BATTERY_TYPE_DISCONNECTED, BATTERY_TYPE_WIRED and BATTERY_TYPE_ALKALINE.
    let cases = [("0", "wireless", 50), ("1", "wired", 0), ("2", "wireless", 50)];
    for width in widths() {
        for (battery_type, link, min_interval_ms) in cases {
            let game = Game::with_rumble(width, "xinput_pad").env("XINPUT_BATTERY_TYPE", battery_type);
            let run = game.run(&["opens_the_pad"]);
            assert_eq!(run.report["controller"]["link"], link, "{run}");
            assert_eq!(run.report["min_interval_ms"], min_interval_ms, "{run}");
        }
    }
}
