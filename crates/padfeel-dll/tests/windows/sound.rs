//! DirectSound through the proxy: the sound is unchanged, and it is felt on time.
//!
//! These tests run in real time, so the suite runs them one at a time, after the others.

use std::fs::{self, File};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::rig::{Failure, Game, Run, compile, retry_after_stall, sdl2, widths};

/// How far a pulse may be from its sound and count as on time. A longer stall can make one late.
const MAX_ERROR_MS: f64 = 10.0;
/// A shorter stall cannot change the number of pulses: one is dropped only when it is 100 ms old.
const MAX_STALL_FOR_COUNTS_MS: f64 = 50.0;

/// Runs `game`, and returns the run if `check` accepts it.
fn run_checked(
    game: &Game,
    arguments: &[&str],
    tolerated_stall_ms: f64,
    check: impl Fn(&Run) -> Result<(), String>,
) -> Run {
    retry_after_stall(tolerated_stall_ms, || {
        let run = game.run(arguments);
        match check(&run) {
            Ok(()) => Ok(run),
            Err(reason) => Err(Failure { message: format!("{reason}\n{run}"), stall_ms: run.get_stall_ms() }),
        }
    })
}

/// Runs a client that prints at least `min_step_count` lines of `step ACTUAL EXPECTED DESCRIPTION`, and checks that
/// the two pulse counts are equal in each.
fn run_steps(game: &Game, arguments: &[&str], min_step_count: usize) -> Run {
    run_checked(game, arguments, MAX_STALL_FOR_COUNTS_MS, |run| {
        let steps: Vec<_> = run.stdout.lines().filter_map(|line| line.strip_prefix("step ")).collect();
        assert!(steps.len() >= min_step_count, "expected {min_step_count} steps\n{run}");
        steps.iter().try_for_each(|step| {
            let mut counts = step.split(' ').map(|count| count.parse::<u32>().unwrap());
            let (actual, expected) = (counts.next().unwrap(), counts.next().unwrap());
            if actual == expected { Ok(()) } else { Err(format!("wrong pulse count in step `{step}`")) }
        })
    })
}

/// Checks that each sound had one pulse, and the timing of those pulses.
fn check_pulses(run: &Run) -> Result<(), String> {
    let (errors_ms, pulse_count) = (run.misses_ms(), run.numbers("pulse").len());
    eprintln!("errors in ms: {errors_ms:.1?}; longest stall: {} ms", run.get_stall_ms());
    if pulse_count != errors_ms.len() {
        return Err(format!("{pulse_count} pulses for {} sounds", errors_ms.len()));
    }
    check_timing(&errors_ms)
}

/// Checks that nine pulses in ten are on time, and that they have no common bias.
fn check_timing(errors_ms: &[f64]) -> Result<(), String> {
    let on_time_count = errors_ms.iter().filter(|error_ms| error_ms.abs() <= MAX_ERROR_MS).count();
    if 10 * on_time_count < 9 * errors_ms.len() {
        return Err(format!("{on_time_count} of {} pulses are within {MAX_ERROR_MS} ms", errors_ms.len()));
    }
    let mut sorted_ms = errors_ms.to_vec();
    sorted_ms.sort_by(f64::total_cmp);
    match sorted_ms[sorted_ms.len() / 4] {
        -3.0..4.0 => Ok(()),
        quartile_ms => Err(format!("the lower quartile of the errors is {quartile_ms:.1} ms")),
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn shots_streamed_through_three_second_rings_under_music_are_felt_on_the_sound() {
    for width in widths() {
        let run = run_checked(&Game::with_rumble(width, "halo"), &["5.2"], MAX_ERROR_MS, check_pulses);
        assert_eq!(run.report["lead_ms"], 20, "{run}");
        assert_eq!(run.report["sound_buffers_skipped"], 0, "{run}");
        assert_eq!(run.report["sound_buffers_playing"], 33, "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_game_that_mixes_in_software_like_quake_3_is_felt() {
    for width in widths() {
        let run = run_checked(&Game::with_rumble(width, "quake"), &["3.5"], MAX_ERROR_MS, check_pulses);
        assert_eq!(run.report["attached"]["directsound"], json!(["COM"]), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_game_on_sdl2_feels_its_explosions_and_not_its_music() {
    for width in widths() {
        let game = Game::with_rumble(width, "sdl");
        game.add(&sdl2(width), "SDL2.dll");
        run_checked(&game, &[], MAX_STALL_FOR_COUNTS_MS, |run| match run.numbers("pulses")[..] {
            [3.0] => Ok(()),
            _ => Err("expected 3 pulses".into()),
        });
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn static_buffers_are_felt_only_when_they_can_be_heard() {
    for width in widths() {
        let game = Game::with_rumble(width, "samples");
        run_steps(&game, &["secondary_buffers"], 13);
        run_steps(&game, &["primary_buffer"], 1);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn odd_formats_are_felt_and_garbage_in_a_float_buffer_is_not() {
    play_oddity("formats", 5);
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn shots_are_felt_among_thousands_of_buffers_and_after_releases_in_any_order() {
    play_oddity("crowd", 1);
    play_oddity("restarts", 1);
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn shots_are_felt_while_other_threads_make_and_release_buffers() {
    play_oddity("threads", 3);
}

fn play_oddity(scene: &str, min_step_count: usize) {
    for width in widths() {
        let run = run_steps(&Game::with_rumble(width, "oddities"), &[scene], min_step_count);
        assert!(run.report["sound_buffers_skipped"] == 0 && !run.log.contains("ERROR"), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_recorded_sound_is_the_same_with_and_without_the_proxy() {
    const SINK: &str = "recorded";
    let sink = ["load-module", "module-null-sink", &format!("sink_name={SINK}"), "rate=48000", "channels=2"];
    assert!(Command::new("pactl").args(sink).output().unwrap().status.success());
    for width in widths() {
        let game = || Game::without_padfeel(&compile(width, "sound/replay", &[])).env("PULSE_SINK", SINK);
        let (plain, proxied) = (game(), game().with_padfeel(width));
        retry_after_stall(MAX_ERROR_MS, || {
            let ((expected, plain_run), (recorded, run)) = (record(&plain, SINK), record(&proxied, SINK));
            assert_eq!(run.report["sound_buffers_shadowed"], 1, "{run}");
            // Wine's resampler rounds differently as the sound falls differently across its blocks.
            let is_close = expected.iter().zip(&recorded).all(|(a, b)| a.abs_diff(*b) <= 2);
            if expected.len() > 40_000 && expected.len().abs_diff(recorded.len()) < 16 && is_close {
                return Ok(());
            }
            Err(Failure {
                message: format!("the recordings differ: {} and {} samples", expected.len(), recorded.len()),
                stall_ms: plain_run.get_stall_ms().max(run.get_stall_ms()),
            })
        });
    }
}

/// The samples that reach `sink` while the game runs, without the silence before, after and in any gap.
fn record(game: &Game, sink: &str) -> (Vec<i16>, Run) {
    let path = game.dir().with_file_name("recording");
    let mut recorder = Command::new("parec");
    recorder.args([
        "--format=s16le",
        "--rate=48000",
        "--latency-msec=100",
        &format!("--device={sink}.monitor"),
    ]);
    let mut recorder = recorder.stdout(File::create(&path).unwrap()).spawn().unwrap();
    let wait_for_more = || {
        let (length, start) = (path.metadata().unwrap().len(), Instant::now());
        while path.metadata().unwrap().len() == length && start.elapsed().as_secs() < 30 {
            thread::sleep(Duration::from_millis(10));
        }
    };
    wait_for_more();
    let run = game.run(&[]);
    wait_for_more();
    recorder.kill().and_then(|()| recorder.wait()).unwrap();
    let bytes = fs::read(&path).unwrap();
    let samples = bytes.as_chunks().0.iter().map(|&sample| i16::from_le_bytes(sample));
    (samples.filter(|sample| sample.unsigned_abs() > 100).collect(), run)
}

/// Too long for every run, so the suite leaves it out unless it is named.
#[test]
#[ignore = "needs Wine and ten minutes: cargo xtask soak"]
fn soak() {
    const LENGTH: Duration = Duration::from_secs(600);
    let game = Game::with_rumble(widths().next().unwrap(), "halo");
    // The length is in sound played, which on a busy machine falls well behind the clock.
    let run = game.spawn(&[&LENGTH.as_secs().to_string()]).finish_after(2 * LENGTH);
    let (misses, memory) = (run.misses_ms(), run.numbers("memory"));
    let on_time = |misses: &[f64]| misses.iter().filter(|miss| miss.abs() <= 10.0).count();
    let (first, last) = (on_time(&misses[..300]), on_time(&misses[misses.len() - 300..]));
    println!("{} shots, {} pulses, {} on time", misses.len(), run.numbers("pulse").len(), on_time(&misses));
    println!("on time: {first} of the first 300 and {last} of the last; memory: {memory:?}");
    assert_eq!(check_timing(&misses[misses.len() - 300..]), Ok(()), "{}", run.log);
    assert!(run.numbers("pulse").len().abs_diff(misses.len()) < misses.len() / 20);
    assert!(memory[memory.len() - 1] < memory[2] + 2e6);
    assert!(game.left_motors_at_rest());
}
