//! The motors stop when the game exits, crashes or loses the focus, and when padfeel fails.

use std::time::Duration;

use crate::rig::{Game, Width, take_the_screen, widths};

fn ending_game(width: Width) -> Game {
    Game::with_rumble(width, "ends").env("PADFEEL_PULSE_MS", "200")
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_motors_stop_and_the_report_is_written_however_the_game_ends() {
    // Wine passes on the low byte of a status, which for a crash is the exception's code.
    let ends = [("exits", 77), ("terminates", 77), ("crashes", 0x05), ("has_a_filter", 0xfd)];
    for width in widths() {
        let game = ending_game(width);
        for (end, code) in ends {
            let (status, run) = game.spawn(&[end]).end_after(Duration::ZERO);
            assert_eq!(status.code(), Some(code), "{end}\n{run}");
            assert!(game.left_motors_at_rest(), "{end}\n{run}");
            assert!(run.report["pulses_played"].as_u64() > Some(0), "{end}\n{run}");
            assert_eq!(run.stdout.matches("own filter").count(), if end == "has_a_filter" { 2 } else { 0 });
        }
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_panic_in_a_directsound_call_stops_the_motors_and_the_call_succeeds() {
    for width in widths() {
        let run = ending_game(width).run(&["padfeel_panics"]);
        assert!(
            run.log.contains("passing through") && run.report["pulses_played"].as_u64() > Some(0),
            "{run}"
        );
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_game_with_only_directsound_is_not_felt_while_another_program_is_in_front() {
    let _screen = take_the_screen();
    for width in widths() {
        ending_game(width).run(&["goes_behind"]);
    }
}
