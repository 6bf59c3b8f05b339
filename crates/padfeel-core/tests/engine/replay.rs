use std::time::Duration;

use padfeel_core::recording::{Replay, ReplayError};
use padfeel_core::{Engine, Output, Settings};
use proptest::prelude::*;

use crate::random_play::RandomPlay;

type Outputs = Vec<(Duration, Output)>;

fn record(seed: u64, events: usize) -> (Vec<u8>, Outputs) {
    let mut play = RandomPlay::new(seed);
    let mut engine = Engine::recording(play.profile(), Settings::default());
    let (mut now, mut file, mut outputs) = (Duration::ZERO, Vec::new(), Vec::new());
    for index in 0..events {
        now += play.pause();
        if index % 3 == 0 {
            engine.step(now)
        } else {
            engine.handle(now, play.event(now))
        }
        outputs.extend(std::iter::from_fn(|| engine.poll_output()).map(|output| (now, output)));
        if index % 100 == 99 {
            file.extend(engine.take_recording());
        }
    }
    (file, outputs)
}

#[test]
fn a_recording_replays_the_same_keys_and_pulses_exactly() {
    for seed in 0..4 {
        let (file, outputs) = record(seed, 5000);
        let mut replay = Replay::open(file.as_slice()).unwrap();
        assert!(outputs.iter().any(|(_, output)| matches!(output, Output::Haptic(_))));
        assert!(replay.by_ref().map(Result::unwrap).eq(outputs), "seed {seed}");
        assert_eq!((replay.first_difference(), replay.was_cut_short()), (None, false));
    }
}

#[test]
fn a_recording_cut_short_plays_as_far_as_it_goes() {
    let (file, outputs) = record(1, 2000);
    let middle = (file.len() / 2..).find(|&at| file[at - 1] != b'\n').unwrap();
    let mut replay = Replay::open(&file[..middle]).unwrap();
    let played: Outputs = replay.by_ref().map(Result::unwrap).collect();
    assert!(!played.is_empty() && outputs.starts_with(&played) && replay.was_cut_short());
}

#[test]
fn a_replay_that_differs_from_the_run_says_when() {
    let (file, _) = record(1, 2000);
    let edited = String::from_utf8(file).unwrap().replace(r#"{"focus":true}"#, r#"{"focus":false}"#);
    let mut replay = Replay::open(edited.as_bytes()).unwrap();
    assert!(replay.by_ref().all(|output| output.is_ok()) && replay.first_difference().is_some());
}

#[test]
fn other_files_and_newer_formats_are_named_as_such() {
    let open = |text: &'static str| Replay::open(text.as_bytes()).err().unwrap();
    assert!(matches!(open(""), ReplayError::NotARecording));
    assert!(matches!(open("RIFF....WAVE\n"), ReplayError::NotARecording));
    assert!(matches!(open("{\"padfeel_recording\": 2}\n"), ReplayError::Newer(2)));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn a_damaged_recording_plays_its_good_start_and_never_panics(
        at in any::<prop::sample::Index>(), junk in "-?[0-9]{0,22}|[e.,\"\\]\\[{}\n]{1,3}|1e38",
    ) {
        static RUN: std::sync::LazyLock<(Vec<u8>, Outputs)> = std::sync::LazyLock::new(|| record(2, 400));
        let mut file = RUN.0.clone();
        let at = at.index(file.len());
        file.splice(at..=at, junk.bytes());
        let played = |file| -> Outputs { Replay::open(file).into_iter().flatten().map_while(Result::ok).collect() };
        prop_assert!(played(&file[..]).starts_with(&played(&file[..at])));
    }
}
