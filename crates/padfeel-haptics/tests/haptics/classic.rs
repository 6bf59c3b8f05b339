//! What the classic detector promises beyond the others.

use padfeel_haptics::detect::{Detection, MAX_BLOCK_FRAMES, VoiceTap};
use padfeel_haptics::mixer::VoiceParams;
use padfeel_haptics::{DetectorKind, PulseKind};
use proptest::prelude::*;

use crate::rig::{Rig, at_distance};
use crate::signals::{bed, burst, mix, ring, shot, thump};

fn rig() -> Rig {
    Rig::standard(DetectorKind::Classic)
}

fn quiet(volume_mb: i32, distance: f32) -> VoiceParams {
    VoiceParams { volume_mb, ..at_distance(distance) }
}

#[test]
fn holding_the_trigger_does_not_weaken_the_own_rifle() {
    let [idle, firing] = [false, true].map(|trigger| {
        let mut rig = rig();
        rig.exchange.set_trigger(trigger);
        let _rifle = rig.play(&ring(|time| 0.5 * burst(time)), quiet(-2000, 0.0), true);
        rig.render_until(1.5);
        rig.pulses
    });
    assert_eq!((idle.len(), &idle), (12, &firing));
}

#[test]
fn distant_fire_between_the_players_shots_is_not_felt() {
    let mut rig = rig();
    rig.exchange.set_trigger(true);
    let every_200_ms =
        |from: f64| ring(move |time| if time < from { 0.0 } else { shot((time - from) % 0.2) });
    let _rifles = [
        rig.play(&every_200_ms(0.1), quiet(0, 2.0), true),
        rig.play(&every_200_ms(0.2), quiet(0, 20.0), true),
    ];
    rig.render_until(0.85);
    assert_eq!(rig.pulses.len(), 4, "{:?}", rig.times());
}

#[test]
fn of_simultaneous_voices_the_louder_wins_in_either_slot() {
    let [weak, strong] = [quiet(-300, 1.0), VoiceParams { position: [-1.0, 0.0, 0.0], ..quiet(0, 1.0) }];
    for order in [[weak, strong], [strong, weak]] {
        let mut rig = rig();
        let _voices = order.map(|params| rig.play(&ring(shot), params, false));
        rig.render_until(0.5);
        assert_eq!(rig.pulses.iter().map(|heard| heard.pulse.pan).collect::<Vec<_>>(), [-1.0]);
    }
}

#[test]
fn a_weak_onset_does_not_hide_the_blast_just_after_it() {
    let mut rig = rig();
    let _tick = rig.play(&ring(|time| shot(time - 0.5)), quiet(-3300, 0.0), false);
    let _blast = rig.play(&ring(|time| thump(time - 0.515)), VoiceParams::default(), false);
    rig.render_until(1.0);
    let kinds: Vec<_> = rig.pulses.iter().map(|heard| heard.pulse.kind).collect();
    assert_eq!(kinds, [PulseKind::Shot, PulseKind::Blast], "{:?}", rig.pulses);
}

#[test]
fn the_trace_shows_rises_that_were_too_quiet_to_feel() {
    let mut rig = rig();
    let _marine = rig.play(&ring(burst), at_distance(4.0), true);
    rig.render_until(1.9);
    let [trace] = rig.exchange.voice_traces()[..] else { panic!("{:?}", rig.exchange.voice_traces()) };
    assert!(rig.pulses.is_empty() && trace.rises == 12 && (0.06..0.09).contains(&trace.loudest), "{trace:?}");
}

/// Shots in a voice that is left out while silent, and a thump, in blocks of the lengths in `cuts`.
fn detections(cuts: &[usize]) -> Vec<u64> {
    let click = |time: f64| if (1.5..1.502).contains(&time) { 0.5 } else { 0.0 };
    let voice: Vec<f32> =
        mix(44_100, 2.0, |time| burst(time) + click(time)).iter().map(|frame| frame[0]).collect();
    let sound = mix(44_100, 2.0, |time| thump(time - 1.7));
    let (mut detector, mut frames, mut start) = (DetectorKind::Classic.build(44_100, 1), Vec::new(), 0);
    for cut in cuts.iter().cycle() {
        let block = start..sound.len().min(start + cut);
        if block.is_empty() {
            break;
        }
        start = block.end;
        if voice[block.clone()].iter().any(|&sample| sample != 0.0) {
            detector.hear_voice(VoiceTap { slot: 0, samples: &voice[block.clone()], pan: 0.0, own: true });
        }
        detector.hear_mix(&sound[block], &mut |Detection { frame, .. }| frames.push(frame));
    }
    frames
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn pulses_fall_on_the_same_frames_wherever_blocks_are_cut(cuts in prop::collection::vec(1..=MAX_BLOCK_FRAMES, 1..5)) {
        let expected = detections(&[MAX_BLOCK_FRAMES]);
        prop_assert_eq!(expected.len(), 14);
        prop_assert_eq!(detections(&cuts), expected);
    }
}

#[test]
fn drums_that_fade_in_after_silence_are_felt_at_most_once() {
    let mut rig = rig();
    let kick = |time: f64| 0.2 * thump(time % 0.5);
    rig.hear(&mix(48_000, 5.0, |time| ((time - 1.0) / 0.3).clamp(0.0, 1.0) * (0.5 * bed(time) + kick(time))));
    assert!(rig.pulses.len() <= 1, "{:?}", rig.times());
}
