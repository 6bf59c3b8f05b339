//! What passes between the audio thread and the others.

use std::time::Duration;

use padfeel_haptics::exchange::LEVEL_COUNT;
use padfeel_haptics::{DetectorKind, Exchange, Heard, Pulse};

use crate::pad::{BLAST, SHOT, WEAK, ms};
use crate::rig::Rig;

#[test]
fn the_mailbox_gives_the_strongest_pulse_once() {
    let exchange = Exchange::default();
    assert_eq!(exchange.take_pulse(ms(0)), None);
    let left = Pulse { pan: -0.25, ..BLAST };
    for (at_ms, pulse) in [(0, WEAK), (10, left), (20, SHOT)] {
        exchange.post_pulse(ms(at_ms), pulse);
    }
    assert_eq!(exchange.take_pulse(ms(30)), Some(Heard { at: ms(10), pulse: left }));
    assert_eq!(exchange.take_pulse(ms(30)), None);
}

#[test]
fn a_pulse_older_than_100_ms_is_dropped_and_blocks_nothing() {
    // The second start lies just before the point at which the mailbox's clock wraps.
    for start_ms in [0, (1 << 30) - 50] {
        let exchange = Exchange::default();
        exchange.post_pulse(ms(start_ms), BLAST);
        exchange.post_pulse(ms(start_ms + 101), WEAK);
        assert_eq!(exchange.take_pulse(ms(start_ms + 201)).map(|heard| heard.pulse), Some(WEAK));
        exchange.post_pulse(ms(start_ms + 300), BLAST);
        assert_eq!(exchange.take_pulse(ms(start_ms + 401)), None);
        let stats = exchange.stats();
        assert_eq!((stats.pulses_detected, stats.pulses_taken, stats.pulses_expired), (3, 1, 1));
    }
}

#[test]
fn a_pulse_stamped_just_after_the_takers_clock_reading_is_fresh() {
    let exchange = Exchange::default();
    exchange.post_pulse(ms(51), SHOT);
    assert_eq!(exchange.take_pulse(ms(50)), Some(Heard { at: ms(50), pulse: SHOT }));
}

#[test]
fn a_million_concurrent_posts_never_mix_two_pulses() {
    let exchange = Exchange::default();
    let pulse = |step: u32| {
        let value = step as f32 / 100.0;
        Pulse { intensity: value, sharpness: value, pan: value, body_s: value, ..SHOT }
    };
    std::thread::scope(|scope| {
        let poster =
            scope.spawn(|| (0..1_000_000).for_each(|index| exchange.post_pulse(ms(0), pulse(index % 101))));
        let mut finished = false;
        while !std::mem::replace(&mut finished, poster.is_finished()) {
            if let Some(heard) = exchange.take_pulse(ms(0)) {
                assert_eq!(heard.pulse, pulse((heard.pulse.intensity * 100.0).round() as u32));
            }
        }
    });
    assert!(exchange.stats().pulses_taken > 0);
}

#[test]
fn the_level_history_shows_sound_where_it_was_and_silence_once_it_stops() {
    let mut rig = Rig::standard(DetectorKind::default());
    rig.hear(&[[0.0; 2]; 48_128]);
    rig.hear(&vec![[0.1, -0.5]; 4096]);
    let levels = rig.exchange.levels(ms(1200));
    let loud: Vec<_> =
        (0..LEVEL_COUNT).filter(|&index| levels[index] > 0.0).map(|index| LEVEL_COUNT - 1 - index).collect();
    assert_eq!(loud, [10, 9, 8, 7, 6]);
    assert!((levels[LEVEL_COUNT - 8] - 0.5).abs() < 1e-3);
    assert_eq!(rig.exchange.levels(ms(7000)), [0.0; LEVEL_COUNT]);
}

#[test]
fn a_capture_is_the_mix_exactly_up_to_its_length() {
    let mut rig = Rig::standard(DetectorKind::default());
    let mut capture = rig.listener.capture(ms(100));
    let sound = crate::signals::mix(48_000, 0.2, crate::signals::bed);
    rig.hear(&sound[..1000]);
    let mut captured: Vec<_> = capture.drain().collect();
    assert!(!capture.is_finished());
    rig.hear(&sound[1000..]);
    captured.extend(capture.drain());
    assert!(captured == sound[..4800] && capture.is_finished());
}

#[test]
fn a_capture_that_is_not_drained_loses_sound_and_holds_nothing_up() {
    let mut rig = Rig::new(DetectorKind::default(), 8000, 512);
    let mut capture = rig.listener.capture(Duration::from_secs(60));
    rig.hear(&vec![[0.1; 2]; 5 * 8000]);
    drop(rig);
    assert_eq!(
        (capture.drain().count(), capture.frames_lost(), capture.is_finished()),
        (4 * 8000, 8000, true)
    );
}
