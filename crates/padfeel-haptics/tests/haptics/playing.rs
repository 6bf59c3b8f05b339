//! How pulses feel on each kind of pad.

use padfeel_haptics::ActuatorKind::{Coils, CoreHaptics, Motors};
use padfeel_haptics::Link::{Wired, Wireless};
use padfeel_haptics::player::{GuardConfig, Outcome};
use padfeel_haptics::{HapticCommand, MotorLevels, PlayerConfig, Pulse};
use proptest::prelude::*;

use crate::pad::{BLAST, Pad, SHOT, START_MS, WEAK, ms};

fn both(level: f32) -> MotorLevels {
    MotorLevels { low: level, high: level, triggers: [0.0; 2] }
}

fn with_interval(interval_ms: u64) -> PlayerConfig {
    let guard = GuardConfig { min_interval: Some(ms(interval_ms)), ..GuardConfig::default() };
    PlayerConfig { guard, ..PlayerConfig::default() }
}

#[test]
fn a_shot_drives_the_motors_at_once_and_long_enough_to_spin_them_up() {
    for (config, length_ms) in [
        (PlayerConfig::default(), 60),
        (PlayerConfig { pulse_length: ms(120), ..PlayerConfig::default() }, 120),
    ] {
        let mut pad = Pad::configured(Wired, Motors, config);
        pad.fire(1, 0);
        assert_eq!(pad.levels(), [(0, both(0.8)), (length_ms, MotorLevels::OFF)]);
    }
}

#[test]
fn a_thud_leans_on_the_heavy_motor_and_a_crack_on_the_light_one() {
    let [thud, crack] = [0.0, 1.0].map(|sharpness| {
        let mut pad = Pad::new(Wired, Motors);
        pad.offer(START_MS, Pulse { sharpness, ..SHOT });
        pad.levels()[0].1
    });
    assert!(thud.low > 2.0 * thud.high && crack.high > 2.0 * crack.low, "{thud:?} {crack:?}");
}

#[test]
fn a_blast_dies_away_over_its_body_and_a_weak_pulse_does_not_cut_it_short() {
    let mut pad = Pad::new(Wired, Motors);
    pad.offer(START_MS, BLAST);
    pad.offer(START_MS + 20, WEAK);
    pad.settle();
    let levels = pad.levels();
    assert!(levels.len() > 10 && levels.windows(2).all(|pair| pair[1].1.low <= pair[0].1.low), "{levels:?}");
    assert!(levels.iter().any(|&(at_ms, levels)| at_ms >= 300 && levels.low > 0.4), "{levels:?}");
    assert!(matches!(levels[levels.len() - 1], (600..=601, MotorLevels::OFF)), "{levels:?}");
}

#[test]
fn a_blast_keeps_its_body_beside_a_harder_shot() {
    let (shot, blast) = (Pulse { intensity: 1.0, ..SHOT }, Pulse { intensity: 0.9, ..BLAST });
    for pulses in [[(0, blast), (200, shot)], [(0, shot), (30, blast)]] {
        let mut pad = Pad::new(Wired, Motors);
        for (at_ms, pulse) in pulses {
            pad.offer(START_MS + at_ms, pulse);
        }
        pad.settle();
        let levels = pad.levels();
        assert!(levels.iter().any(|&(at_ms, levels)| at_ms >= 300 && levels.low > 0.2), "{levels:?}");
    }
}

#[test]
fn sixty_shots_are_felt_to_the_last_and_stop_within_100_ms() {
    for link in [Wired, Wireless] {
        let mut pad = Pad::new(link, Motors);
        let last_shot_ms = pad.fire(60, 70) - START_MS;
        let levels = pad.levels();
        assert_eq!(pad.stats().pulses_played, 60);
        let (stop_ms, last) = levels[levels.len() - 1];
        assert!(
            last == MotorLevels::OFF && (last_shot_ms + 50..=last_shot_ms + 100).contains(&stop_ms),
            "{levels:?}"
        );
        assert!(
            levels.windows(2).all(|pair| (pair[0].1.low - pair[1].1.low).abs() > 0.2),
            "not modulated: {levels:?}"
        );
    }
}

#[test]
fn sixty_shots_reach_voice_coils_one_by_one_on_any_link() {
    for link in [Wired, Wireless] {
        let mut pad = Pad::new(link, Coils);
        pad.fire(60, 70);
        assert_eq!(pad.pulses(), (0..60).map(|round| (70 * round, SHOT)).collect::<Vec<_>>());
        assert_eq!(pad.writes.len(), 60);
    }
}

#[test]
fn fire_too_fast_for_the_link_keeps_the_motors_running_until_it_ends() {
    for mut pad in [Pad::new(Wireless, Motors), Pad::configured(Wired, Motors, with_interval(250))] {
        let last_shot_ms = pad.fire(60, 70) - START_MS;
        let stops: Vec<_> =
            pad.levels().into_iter().filter(|&(at_ms, levels)| at_ms > 250 && levels.low < 0.5).collect();
        assert!(
            matches!(stops[..], [(at_ms, MotorLevels::OFF)] if (1..=100).contains(&(at_ms - last_shot_ms))),
            "{stops:?}"
        );
    }
}

#[test]
fn a_constant_motor_level_is_rewritten_before_the_500_ms_expiry() {
    for link in [Wired, Wireless] {
        let mut pad = Pad::configured(link, Motors, with_interval(2000));
        pad.fire(60, 70);
        let levels = pad.levels();
        let active_intervals_ms: Vec<_> = levels
            .array_windows()
            .filter(|[previous, _]| previous.1 != MotorLevels::OFF)
            .map(|[previous, next]| next.0 - previous.0)
            .collect();
        assert!(active_intervals_ms.iter().sum::<u64>() >= 2000, "the level is not sustained: {levels:?}");
        assert!(active_intervals_ms.iter().all(|&interval_ms| interval_ms <= 350), "{levels:?}");
        assert_eq!(levels.last().unwrap().1, MotorLevels::OFF);
    }
}

#[test]
fn fire_too_fast_for_core_haptics_is_held_from_pulse_to_pulse_and_then_stopped() {
    for shots in 56..=60 {
        let mut pad = Pad::new(Wireless, CoreHaptics);
        let last_shot_ms = pad.fire(shots, 70);
        let [_, held @ .., (stop_ms, HapticCommand::Stop)] = &pad.writes[..] else {
            panic!("{:?}", pad.writes)
        };
        assert!(
            held.iter().all(|(_, command)| matches!(command, HapticCommand::Pulse { hold_s: 0.25.., .. })),
            "{held:?}"
        );
        assert!((last_shot_ms..=last_shot_ms + 100).contains(stop_ms));
    }
}

#[test]
fn a_thousand_events_a_second_are_written_50_ms_apart_over_bluetooth_and_end_at_zero() {
    let mut pad = Pad::new(Wireless, Motors);
    pad.fire(3000, 1);
    assert!(pad.shortest_write_gap_ms() >= 50 && pad.writes.len() >= 60);
    assert_eq!(pad.levels().last().unwrap().1, MotorLevels::OFF);
}

#[test]
fn the_strongest_pulse_in_a_gap_takes_the_next_turn() {
    let mut pad = Pad::new(Wireless, CoreHaptics);
    for (at_ms, pulse) in [(0, WEAK), (170, WEAK), (190, SHOT), (240, WEAK)] {
        pad.offer(START_MS + at_ms, pulse);
    }
    pad.settle();
    assert_eq!(pad.pulses(), [(0, WEAK), (250, SHOT)]);
    let mut fates: Vec<_> = pad.player.recent().map(|record| (record.at, record.outcome)).collect();
    fates.sort_by_key(|&(at, _)| at);
    assert_eq!(
        fates.iter().map(|fate| fate.1).collect::<Vec<_>>(),
        [Outcome::Played, Outcome::Rate, Outcome::Played, Outcome::Rate]
    );
}

#[test]
fn a_shot_that_would_be_late_is_dropped_and_blocks_nothing() {
    let mut pad = Pad::new(Wireless, CoreHaptics);
    for (at_ms, pulse) in [(0, WEAK), (140, SHOT), (200, WEAK), (300, SHOT)] {
        pad.offer(START_MS + at_ms, pulse);
    }
    pad.settle();
    assert_eq!(pad.pulses(), [(0, WEAK), (250, WEAK)]);
}

#[test]
fn a_weak_pulse_does_not_hide_an_explosion_for_a_whole_gap() {
    let mut pad = Pad::new(Wireless, CoreHaptics);
    pad.offer(START_MS, WEAK);
    pad.offer(START_MS + 50, BLAST);
    pad.settle();
    let [_, (250, rest)] = pad.pulses()[..] else { panic!("{:?}", pad.writes) };
    assert!((rest.body_s - 0.4).abs() < 1e-3 && (0.6..0.7).contains(&rest.intensity), "{rest:?}");
}

#[test]
fn nothing_stale_plays_after_a_stall_or_a_reconnect() {
    let mut pad = Pad::new(Wired, Motors);
    pad.player.offer(ms(START_MS), SHOT);
    assert_eq!(pad.player.poll(ms(START_MS + 101)), None);
    pad.player.offer(ms(START_MS + 200), BLAST);
    pad.player.disconnect(ms(START_MS + 200));
    pad.player.connect(ms(START_MS + 210), Wired, Motors);
    pad.offer(START_MS + 220, WEAK);
    assert_eq!(pad.levels(), [(220, both(0.2))]);
}

#[test]
fn strength_changes_how_hard_and_never_which_events() {
    for strength in [0.05, 0.5, 1.0, 4.0] {
        let mut pad =
            Pad::configured(Wireless, CoreHaptics, PlayerConfig { strength, ..PlayerConfig::default() });
        let medium = Pulse { intensity: 0.5, pan: 1.0, ..SHOT };
        for (at_ms, pulse) in [(0, WEAK), (200, SHOT), (220, medium), (1000, WEAK)] {
            pad.offer(START_MS + at_ms, pulse);
        }
        let scaled = |pulse: Pulse| Pulse { intensity: (pulse.intensity * strength).min(1.0), ..pulse };
        assert_eq!(pad.pulses(), [(0, scaled(WEAK)), (250, scaled(SHOT)), (1000, scaled(WEAK))]);
    }
}

#[test]
fn strength_zero_plays_nothing_but_the_test_pulse() {
    let mut pad = Pad::configured(Wired, Motors, PlayerConfig { strength: 0.0, ..PlayerConfig::default() });
    pad.offer(START_MS, BLAST);
    pad.player.test_pulse(ms(START_MS));
    pad.settle();
    assert_eq!(pad.levels(), [(0, both(1.0)), (60, MotorLevels::OFF)]);
    assert_eq!((pad.stats().held_muted, pad.stats().pulses_played), (1, 1));
}

#[test]
fn only_own_shots_kick_and_only_the_trigger_that_is_held() {
    for (pulse, held, trigger_kick, kicks) in [
        (SHOT, [false, true], true, [0.0, 0.8]),
        (SHOT, [true, false], true, [0.8, 0.0]),
        (SHOT, [false, false], true, [0.0; 2]),
        (SHOT, [false, true], false, [0.0; 2]),
        (BLAST, [false, true], true, [0.0; 2]),
    ] {
        for actuator in [Motors, Coils] {
            let mut pad =
                Pad::configured(Wired, actuator, PlayerConfig { trigger_kick, ..PlayerConfig::default() });
            pad.player.set_fire_triggers(held);
            pad.offer(START_MS, pulse);
            let (HapticCommand::Pulse { triggers, .. } | HapticCommand::Motors(MotorLevels { triggers, .. })) =
                pad.writes[0].1
            else {
                panic!("{:?}", pad.writes)
            };
            assert_eq!(triggers, kicks);
        }
    }
}

#[test]
fn releasing_the_trigger_ends_its_kick_at_once() {
    let mut pad = Pad::new(Wired, Motors);
    pad.player.set_fire_triggers([false, true]);
    pad.offer(START_MS, SHOT);
    pad.run_until(START_MS + 10);
    pad.player.set_fire_triggers([false, false]);
    pad.settle();
    assert_eq!(pad.levels()[1..], [(10, both(0.8)), (60, MotorLevels::OFF)]);
}

#[test]
fn stopping_silences_a_blast_as_soon_as_the_link_allows() {
    for (link, actuator, stop_ms) in [(Wired, Motors, 10), (Wireless, Motors, 50), (Wireless, Coils, 10)] {
        let mut pad = Pad::new(link, actuator);
        pad.offer(START_MS, BLAST);
        pad.run_until(START_MS + 10);
        pad.player.stop(ms(START_MS + 10));
        pad.settle();
        assert!(
            matches!(pad.writes[..], [_, (at_ms, last)] if at_ms == START_MS + stop_ms && last.is_silent()),
            "{:?}",
            pad.writes
        );
    }
}

#[test]
fn the_end_of_fast_fire_does_not_cut_a_blast_short() {
    let mut pad = Pad::new(Wireless, CoreHaptics);
    for (at_ms, pulse) in [(0, Pulse { body_s: 1.0, ..BLAST }), (200, SHOT), (270, SHOT)] {
        pad.offer(START_MS + at_ms, pulse);
    }
    pad.settle();
    assert!(
        pad.writes.iter().all(|&(at_ms, command)| !command.is_silent() || at_ms >= START_MS + 1000),
        "{:?}",
        pad.writes
    );
}

#[test]
fn a_pulse_that_the_pad_refused_does_not_count_as_played() {
    let mut pad = Pad::new(Wireless, Coils);
    pad.offer(START_MS, SHOT);
    pad.player.note_failure();
    pad.player.note_failure();
    pad.player.disconnect(ms(START_MS + 1));
    let stats = pad.stats();
    assert_eq!((stats.pulses_played, stats.pulses_failed, stats.disconnects_after_pulses), (0, 1, 0));
}

fn any_pulse() -> impl Strategy<Value = Pulse> {
    let value = || prop_oneof![9 => 0.0..1.0f32, 1 => any::<u32>().prop_map(f32::from_bits)];
    (prop::sample::select(&[SHOT, WEAK, BLAST][..]), value(), value(), value())
        .prop_map(|(pulse, intensity, sharpness, body_s)| Pulse { intensity, sharpness, body_s, ..pulse })
}

proptest! {
    #[test]
    fn any_pulses_keep_to_the_pacing_are_all_accounted_for_and_leave_the_motors_at_rest(
        interval_ms in prop_oneof![Just(0), 0..600u64],
        actuator in prop::sample::select(&[Motors, CoreHaptics][..]),
        events in prop::collection::vec((0..200u64, any_pulse(), any::<[bool; 2]>()), 1..60),
    ) {
        let mut pad = Pad::configured(Wireless, actuator, with_interval(interval_ms));
        pad.run_until(START_MS);
        let mut played_at_s = Vec::new();
        for &(wait_ms, pulse, triggers) in &events {
            pad.player.set_fire_triggers(triggers);
            pad.offer(pad.now_ms + wait_ms, pulse);
            played_at_s.extend(pad.stats().last_played_s);
        }
        pad.settle();
        played_at_s.dedup();
        prop_assert!(played_at_s.windows(2).all(|pair| pair[1] - pair[0] >= interval_ms as f64 / 1000.0 - 1e-9));
        let stats = pad.stats();
        prop_assert_eq!(stats.pulses_played + stats.held_rate + stats.held_muted, events.len() as u64);
        if actuator == Motors {
            let levels = pad.levels();
            prop_assert!(pad.shortest_write_gap_ms() >= 50);
            prop_assert!(levels.last().is_none_or(|last| last.1 == MotorLevels::OFF));
            prop_assert!(levels.iter().all(|(_, at)| [at.low, at.high, at.triggers[0]].iter().all(|level| (0.0..=1.0).contains(level))));
        }
    }
}
