//! The game starts and ends as it would without padfeel. These need no rig.

use std::fs;

use rustix::process::Signal;

use crate::launch::{Home, Shell, wait_until};

fn code_of(script: &str) -> Option<i32> {
    Home::new().padfeel_alone(&[]).args(["sh", "-c", script]).output().unwrap().status.code()
}

#[test]
fn the_games_exit_status_is_returned() {
    assert_eq!(["exit 0", "exit 7", "kill -KILL $$"].map(code_of), [Some(0), Some(7), Some(137)]);
}

#[test]
fn the_games_arguments_and_output_pass_unchanged() {
    let home = Home::new();
    let output =
        home.padfeel_alone(&[]).args(["printf", "[%s]", "--profile", "café au lait", ""]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "[--profile][café au lait][]");
}

#[test]
fn a_game_that_is_not_there_is_named() {
    let output = Home::new().padfeel_alone(&[]).arg("no-such-game").output().unwrap();
    assert_eq!(output.status.code(), Some(127));
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot start no-such-game"));
}

#[test]
fn with_no_sound_server_or_display_the_game_starts_and_each_is_said_once() {
    let home = Home::new();
    let mut game = Shell::start(&mut home.padfeel_alone(&["--profile", "fps"]), home.path("log"));
    home.wait_for_more("controller_captures", 20);
    assert!(game.finish().success());
    let log = game.log();
    let warnings: Vec<_> = log.lines().filter(|line| line.contains("warning")).collect();
    assert_eq!(warnings.len(), 2, "{log}");
    assert!(warnings[0].contains("no keys") && warnings[1].contains("pipewire-pulse"), "{log}");
}

#[test]
fn a_mistake_in_the_profile_or_a_recording_in_the_way_stops_before_the_game() {
    let home = Home::new();
    fs::write(home.path("my game.toml"), "[gameplay]\na = \"spaec\"\n").unwrap();
    for (option, expected) in [("--profile", "line 2"), ("--record", "exists already")] {
        let output =
            home.padfeel_alone(&[option, "my game.toml"]).args(["touch", "started"]).output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains(expected));
        assert!(!output.status.success() && !home.path("started").exists());
    }
}

#[test]
fn a_request_to_end_reaches_the_game() {
    let home = Home::new();
    let mut game = Shell::start(&mut home.padfeel_alone(&[]), home.path("log"));
    game.tell("trap 'exit 9' TERM; touch trapped; while :; do sleep 0.1; done");
    wait_until("the game is listening", || home.path("trapped").exists());
    game.signal(Signal::TERM);
    assert_eq!(game.finish().code(), Some(9));
}

#[test]
fn a_daemon_that_the_game_leaves_behind_is_not_waited_for() {
    let home = Home::new();
    let mut game = Shell::start(&mut home.padfeel_alone(&[]), home.path("log"));
    game.tell("sleep 1000 &");
    assert!(game.finish().success());
    assert!(game.log().contains("sleep (process"), "the message names what was left running");
}

#[test]
fn a_script_that_starts_its_game_after_a_delay_is_waited_for() {
    let home = Home::new();
    let status =
        home.padfeel_alone(&[]).args(["sh", "-c", "(sleep 10; touch played; exit) &"]).status().unwrap();
    assert_eq!((status.code(), home.path("played").exists()), (Some(0), true));
}

#[test]
fn a_game_that_was_suspended_with_padfeel_resumes_with_it() {
    let home = Home::new();
    let mut game = Shell::start(&mut home.padfeel_alone(&[]), home.path("log"));
    let pids = [game.pid(), game.ask("echo $$").parse().unwrap()];
    let is_stopped = |pid| fs::read_to_string(format!("/proc/{pid}/status")).unwrap().contains("T (stopped)");
    game.signal(Signal::TSTP);
    wait_until("both are stopped", || pids.into_iter().all(is_stopped));
    game.signal(Signal::CONT);
    assert_eq!(game.ask("echo resumed"), "resumed");
}

#[test]
fn a_game_whose_launcher_ends_with_a_failing_status_is_still_followed() {
    let home = Home::new();
    let script = "(n=0; while [ $n -lt 200000 ]; do n=$((n + 1)); done; touch played) & exit 3";
    let status = home.padfeel_alone(&[]).args(["sh", "-c", script]).status().unwrap();
    assert_eq!((status.code(), home.path("played").exists()), (Some(3), true));
}
