//! What is felt and what is not. Every test here runs once for each detector.

use padfeel_haptics::detect::Tuning;
use padfeel_haptics::mixer::VoiceParams;
use padfeel_haptics::{DetectorKind, PulseKind};
use proptest::prelude::*;
use strum::VariantArray;

use crate::rig::{Rig, at_distance};
use crate::signals::{
    FIRST_SHOT_S, SHOT_SPACING_S, bed, burst, mix, ring, shot, thump, thumps_over_bed, tone,
};

/// Runs `test` on a fresh rig for each detector, naming the detector in the output of a failure.
fn for_each_detector(test: impl Fn(Rig)) {
    for &detector in DetectorKind::VARIANTS {
        println!("detector: {detector}");
        test(Rig::standard(detector));
    }
}

/// Loops `sound` in one voice for the length of its ring.
fn play_through(rig: &mut Rig, sound: impl Fn(f64) -> f64, params: VoiceParams) {
    let _voice = rig.play(&ring(sound), params, true);
    rig.render_until(1.95);
}

fn one_shot(time: f64) -> f64 {
    shot(time - FIRST_SHOT_S)
}

/// Twenty decibels down, as Halo plays its rifles.
fn rifle(distance: f32) -> VoiceParams {
    VoiceParams { volume_mb: -2000, ..at_distance(distance) }
}

/// Asserts that each of `onsets` has a pulse within 50 ms, and that there are no others.
#[track_caller]
fn assert_felt(rig: &Rig, onsets: &[f64]) {
    let times = rig.times();
    let on_time = |(time, onset): (&f64, &f64)| (-0.001..=0.05).contains(&(time - onset));
    assert!(times.len() == onsets.len() && times.iter().zip(onsets).all(on_time), "{times:?} for {onsets:?}");
}

#[track_caller]
fn assert_felt_at_least(rig: &Rig, count: usize, intensity: f32) {
    let felt = rig.pulses.iter().filter(|heard| heard.pulse.intensity >= intensity).count();
    assert!(felt >= count && rig.pulses.len() <= 12, "{:?}", rig.pulses);
}

#[test]
fn one_shot_on_the_listener_is_felt_once_hard_and_sharp() {
    for_each_detector(|mut rig| {
        play_through(&mut rig, one_shot, at_distance(0.0));
        assert_felt(&rig, &[FIRST_SHOT_S]);
        let pulse = rig.pulses[0].pulse;
        assert!(
            pulse.intensity >= 0.9 && pulse.sharpness >= 0.6 && pulse.kind == PulseKind::Shot,
            "{pulse:?}"
        );
    });
}

#[test]
fn a_shot_right_after_play_is_felt() {
    for_each_detector(|mut rig| {
        play_through(&mut rig, shot, at_distance(0.0));
        assert_felt(&rig, &[0.0]);
    });
}

#[test]
fn a_voice_that_is_played_again_is_felt_again() {
    for_each_detector(|mut rig| {
        let voice = rig.play(&ring(shot), at_distance(0.0), false);
        rig.render_until(0.06);
        voice.stop();
        voice.set_position(0);
        rig.control.play(&voice, false).unwrap();
        rig.render_until(0.5);
        assert_felt(&rig, &[0.0, 0.06]);
    });
}

#[test]
fn a_quiet_shot_far_away_is_not_felt() {
    for_each_detector(|mut rig| {
        play_through(&mut rig, one_shot, VoiceParams { volume_mb: -2500, ..at_distance(20.0) });
        assert_felt(&rig, &[]);
    });
}

#[test]
fn a_crack_in_a_flat_voice_is_not_felt() {
    for_each_detector(|mut rig| {
        play_through(&mut rig, one_shot, VoiceParams::default());
        assert_felt(&rig, &[]);
    });
}

#[test]
fn a_slow_swell_in_the_world_is_not_felt() {
    for_each_detector(|mut rig| {
        play_through(
            &mut rig,
            |time| 0.9 * (time - 0.3).clamp(0.0, 1.0) * tone(6000.0, time),
            at_distance(2.0),
        );
        assert_felt(&rig, &[]);
    });
}

#[test]
fn a_steady_tone_on_the_listener_is_felt_at_most_once() {
    for_each_detector(|mut rig| {
        play_through(&mut rig, |time| 0.9 * tone(6000.0, time), at_distance(0.0));
        assert!(rig.pulses.len() <= 1, "{:?}", rig.times());
    });
}

#[test]
fn a_burst_is_felt_shot_by_shot_and_counted() {
    for_each_detector(|mut rig| {
        play_through(&mut rig, burst, at_distance(0.0));
        assert_felt_at_least(&rig, 10, 0.5);
        let (stats, felt) = (rig.exchange.stats(), rig.pulses.len() as u64);
        assert_eq!((stats.pulses_detected, stats.haptic_onsets, stats.pulses_taken), (felt, felt, felt));
    });
}

#[test]
fn haptic_onsets_does_not_count_a_blast_in_the_mix_while_a_steady_voice_plays() {
    for_each_detector(|mut rig| {
        let _steady = rig.play(&ring(|time| 0.01 * tone(400.0, time)), at_distance(2.0), true);
        play_through(&mut rig, |time| thump(time - 1.5), VoiceParams::default());
        assert_felt(&rig, &[1.5]);
        assert_eq!(rig.exchange.stats().haptic_onsets, 0);
    });
}

#[test]
fn haptic_onsets_stays_zero_without_voice_onsets() {
    for_each_detector(|mut rig| {
        rig.exchange.set_tuning(Tuning { voice_onsets: false, ..Tuning::default() });
        play_through(&mut rig, |time| thump(time - 1.5), at_distance(1.0));
        assert_felt(&rig, &[1.5]);
        assert_eq!(rig.exchange.stats().haptic_onsets, 0);
    });
}

#[test]
fn a_burst_is_felt_over_a_firing_loop() {
    for_each_detector(|mut rig| {
        let firing_loop = |time: f64| if time < FIRST_SHOT_S { 0.0 } else { 0.3 * tone(6000.0, time) };
        play_through(&mut rig, |time| (burst(time) + firing_loop(time)).clamp(-1.0, 1.0), at_distance(0.0));
        assert_felt_at_least(&rig, 10, 0.5);
    });
}

#[test]
fn the_quiet_own_rifle_is_felt_firmly_with_or_without_the_trigger() {
    for (material, trigger) in [(1.0, false), (0.5, false), (1.0, true), (0.5, true)] {
        for_each_detector(|mut rig| {
            rig.exchange.set_trigger(trigger);
            play_through(&mut rig, |time| material * burst(time), rifle(0.0));
            assert_felt_at_least(&rig, 10, 0.5);
        });
    }
}

#[test]
fn a_quiet_rifle_nearby_is_felt_while_the_trigger_is_held() {
    for_each_detector(|mut rig| {
        rig.exchange.set_trigger(true);
        let _rifle = rig.play(&ring(burst), rifle(2.0), true);
        rig.render_until(0.5);
        assert_felt(&rig, &[0.0, 1.0, 2.0].map(|round| FIRST_SHOT_S + round * SHOT_SPACING_S));
        assert!(rig.pulses.iter().all(|heard| heard.pulse.pan > 0.5), "{:?}", rig.pulses);
    });
}

#[test]
fn a_marines_rifle_is_not_felt_once_the_fire_window_has_lapsed() {
    for_each_detector(|mut rig| {
        rig.exchange.set_trigger(true);
        rig.render_until(0.1);
        rig.exchange.set_trigger(false);
        rig.render_until(0.4);
        play_through(&mut rig, burst, rifle(3.0));
        assert_felt(&rig, &[]);
    });
}

#[test]
fn two_simultaneous_shots_are_one_pulse() {
    for_each_detector(|mut rig| {
        let _other = rig.play(&ring(one_shot), at_distance(0.0), true);
        play_through(&mut rig, one_shot, at_distance(0.0));
        assert_felt(&rig, &[FIRST_SHOT_S]);
    });
}

#[test]
fn the_fire_window_spans_a_game_at_five_frames_a_second() {
    for_each_detector(|mut rig| {
        let _rifle = rig.play(&ring(|time| shot(time - 0.38)), rifle(2.0), true);
        for frame_s in [0.2, 0.4, 0.6] {
            rig.exchange.set_trigger(true);
            rig.render_until(frame_s);
        }
        assert_felt(&rig, &[0.38]);
    });
}

#[test]
fn a_tap_between_two_audio_blocks_opens_the_fire_window() {
    for_each_detector(|mut rig| {
        let _rifle = rig.play(&ring(one_shot), rifle(2.0), true);
        rig.render_until(FIRST_SHOT_S - 0.05);
        rig.exchange.set_trigger(true);
        rig.exchange.set_trigger(false);
        rig.render_until(1.0);
        assert_felt(&rig, &[FIRST_SHOT_S]);
    });
}

#[test]
fn a_game_with_only_flat_voices_has_its_shots_felt_under_fire() {
    for_each_detector(|mut rig| {
        let _game = rig.play(&ring(|time| 0.5 * burst(time)), VoiceParams::default(), true);
        rig.render_until(FIRST_SHOT_S - 0.05);
        rig.exchange.set_trigger(true);
        rig.render_until(1.5);
        assert_felt_at_least(&rig, 10, 0.3);
    });
}

#[test]
fn each_thump_over_music_is_felt_once_within_50_ms() {
    for_each_detector(|mut rig| {
        rig.hear(&mix(48_000, 9.0, thumps_over_bed));
        assert_felt(&rig, &[2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    });
}

#[test]
fn one_thump_in_silence_is_one_blast_with_a_body() {
    for_each_detector(|mut rig| {
        rig.hear(&mix(48_000, 3.0, |time| thump(time - 2.0)));
        assert_felt(&rig, &[2.0]);
        let pulse = rig.pulses[0].pulse;
        assert!(pulse.kind == PulseKind::Blast && pulse.body_s > 0.1, "{pulse:?}");
    });
}

#[test]
fn steady_music_from_a_cold_start_and_silence_are_not_felt() {
    for sound in [bed, |_| 0.0] {
        for_each_detector(|mut rig| {
            rig.hear(&mix(48_000, 9.0, sound));
            assert_felt(&rig, &[]);
        });
    }
}

#[test]
fn turning_the_game_down_20_db_loses_no_thump() {
    for_each_detector(|mut rig| {
        rig.hear(&mix(48_000, 9.0, |time| 0.1 * thumps_over_bed(time)));
        assert_felt(&rig, &[2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    });
}

#[test]
fn the_lowest_sensitivity_leaves_only_the_own_shots() {
    for_each_detector(|mut rig| {
        rig.exchange.set_tuning(Tuning { sensitivity: 0.0, ..Tuning::default() });
        let _blast = rig.play(&ring(|time| thump(time - 1.0)), at_distance(1.0), true);
        play_through(&mut rig, one_shot, at_distance(0.0));
        assert_felt(&rig, &[FIRST_SHOT_S]);
    });
}

#[test]
fn without_voice_onsets_a_crack_is_not_felt() {
    for_each_detector(|mut rig| {
        rig.exchange.set_tuning(Tuning { voice_onsets: false, ..Tuning::default() });
        play_through(&mut rig, one_shot, rifle(0.0));
        assert_felt(&rig, &[]);
    });
}

#[test]
fn broken_samples_neither_buzz_nor_deafen() {
    for broken in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e30, 1e-40] {
        for sound in [bed, |_| 0.0] {
            for_each_detector(|mut rig| {
                println!("samples of {broken}");
                let is_broken = |time: f64| (1.0..1.0001).contains(&time) || (2.0..2.02).contains(&time);
                rig.hear(&mix(
                    48_000,
                    4.0,
                    |time| if is_broken(time) { broken } else { sound(time) } + thump(time - 3.0),
                ));
                assert_felt(&rig, &[3.0]);
            });
        }
    }
}

#[test]
fn a_dc_offset_or_clipped_music_neither_buzzes_nor_deafens() {
    for sound in [|_| 0.3, |time| bed(time) - 0.5, |time| (50.0 * bed(time)).clamp(-0.1, 0.1)] {
        for_each_detector(|mut rig| {
            rig.hear(&mix(48_000, 4.0, |time| sound(time) + thump(time - 3.0)));
            assert_felt(&rig, &[3.0]);
        });
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn a_burst_is_felt_at_any_rate_and_block_size(rate_hz in 16_000..=192_000u32, block_ms in 0.02..40.0f64) {
        for &detector in DetectorKind::VARIANTS {
            let mut rig = Rig::new(detector, rate_hz, (block_ms / 1000.0 * f64::from(rate_hz)).ceil() as usize);
            play_through(&mut rig, burst, rifle(0.0));
            assert_felt(&rig, &(0..12).map(|round| FIRST_SHOT_S + f64::from(round) * SHOT_SPACING_S).collect::<Vec<_>>());
        }
    }

    #[test]
    fn thumps_are_felt_at_any_rate_and_block_size(rate_hz in 8_000..=192_000u32, block_ms in 0.02..25.0f64) {
        let sound = mix(rate_hz, 3.5, thumps_over_bed);
        for &detector in DetectorKind::VARIANTS {
            let mut rig = Rig::new(detector, rate_hz, (block_ms / 1000.0 * f64::from(rate_hz)).ceil() as usize);
            rig.hear(&sound);
            assert_felt(&rig, &[2.0, 3.0]);
        }
    }
}
